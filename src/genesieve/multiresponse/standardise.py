"""Genes and responses on a common scale, free of covariates, with 0 at the gaps."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.linalg import least_squares, span

CENTRES = ("each-response", "each-sample")

LEAST_SPREAD = 0.1  # of a gene's variance, that the samples of a response must show for a slope between them

_NOTHING_LEFT = 1e-14  # of a variable's sum of squares


@dataclass(frozen=True)
class Standardised:
    """Samples x responses."""

    y: Floats  # what LMS regresses on each gene
    z: Floats  # what the covariance is estimated from


def centred_basis(columns: Floats) -> Floats:
    """Orthonormal columns that span the centred `columns`."""
    if not columns.size:
        return columns
    return span(columns - columns.mean(axis=0), scale=float(np.linalg.norm(columns, axis=0).max()))


def adjust(values: Floats, basis: Floats, present: Bools | None) -> tuple[Floats, Floats]:
    """Take each column's mean and its fit on `basis` out of it, in place, and put 0 at the gaps.

    Returns the means and the remaining sums of squares, which are 0 where only round-off is left.
    """
    samples = len(values)
    if present is None:
        means = np.full(samples, 1 / samples) @ values
        values -= means
    else:
        values[~present] = 0
        means = values.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
        values -= means
        values *= present
    before = left = squares(values)
    if basis.size:
        if present is None:
            values -= basis @ (basis.T @ values)
        else:
            design = np.column_stack([np.ones(samples), basis])
            values -= (design @ least_squares(design, values, present)) * present
        left = squares(values)
    return means, np.where(left > _NOTHING_LEFT * before + samples * (1e-14 * means) ** 2, left, 0)


def unit_columns(values: Floats, basis: Floats, present: Bools | None) -> Floats:
    """Adjust the columns and bring them to length 1, in place. A column with nothing left becomes 0."""
    values *= inverse_root(adjust(values, basis, present)[1])
    return values


def inverse_root(sums: Floats) -> Floats:
    """1 / sqrt(sums), and 0 where a sum is not positive."""
    return 1 / np.sqrt(np.where(sums > 0, sums, np.inf))


def some_columns(values: Floats, columns: slice | Ints) -> Floats:
    """`values[:, columns]`, which would come transposed in memory for an array of positions, and be slow to work on."""
    return values[:, columns] if isinstance(columns, slice) else values.take(columns, axis=1)


def presence(values: Floats) -> Bools | None:
    """Where values are present, or None if that is everywhere."""
    gaps = np.isnan(values)
    return ~gaps if gaps.any() else None


def unit_deviation(values: Floats, basis: Floats, present: Bools | None) -> Floats:
    """Adjust the columns and give the values that are present a deviation of 1, in place."""
    count = len(values) if present is None else np.maximum(present.sum(axis=0), 1)
    unit_columns(values, basis, present)
    values *= np.sqrt(count - 1)
    return values


def standardise_responses(responses: Floats, basis: Floats, centre: str) -> Standardised:
    """From samples x responses with NaN at gaps, after the covariates' `basis`.

    "each-response" gives each column mean 0 and deviation 1. "each-sample" (Oftadeh's thesis) takes each row's mean
    out, and divides each column by its deviation without centring it.
    """
    values = responses.copy()
    present = presence(responses)
    if centre == "each-response":
        y = unit_deviation(values, basis, present)
        return Standardised(y, y)
    means, _ = adjust(values, basis, present)
    counted = np.ones(values.shape, bool) if present is None else present
    size = np.abs(values).max()
    values -= counted * (values.sum(axis=1) / np.maximum(counted.sum(axis=1), 1))[:, None]
    variance = squares(values) / np.maximum(counted.sum(axis=0) - 1, 1)
    y = (values + means - means.mean()) * inverse_root(np.where(variance > (1e-10 * size) ** 2, variance, 0))
    return Standardised(y, y - y.mean(axis=1, keepdims=True))
