"""Linear algebra that several methods share: orthonormal bases, spectra, and least squares with weights or gaps."""

from collections.abc import Iterator

import numpy as np

from genesieve.arrays import Bools, Floats, Ints
from genesieve.resampling import batches

_RANK_TOLERANCE = 1e-8  # of the longest column
_ROUND_OFF = 1e-12  # of the largest eigenvalue
_RIDGE = 1e-10  # lets a column that a variable's gaps leave empty drop out of its fit
_BATCH_VALUES = 1 << 19


def indicators(codes: Ints) -> Floats:
    """Rows x levels: 1 where a row has that level. The `codes` count the levels from 0."""
    return (codes[:, None] == np.arange(codes.max() + 1)).astype(float)


def span(columns: Floats, beside: Floats | None = None, scale: float | None = None) -> Floats:
    """An orthonormal basis (n x rank) of what `columns` (n x k) add to the orthonormal columns `beside`.

    Round-off is judged against `scale`, by default the length of the longest column.
    """
    if not columns.size:
        return columns[:, :0]
    size = np.linalg.norm(columns, axis=0).max() if scale is None else scale
    if beside is not None:
        columns = without(columns, beside)
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > _RANK_TOLERANCE * size]


def without(values: Floats, basis: Floats) -> Floats:
    """(I - B B') V: the columns of `values` (n x k), with the orthonormal `basis` (n x b) projected out."""
    return values - basis @ (basis.T @ values)


def positive_eigen(symmetric: Floats) -> tuple[Floats, Floats]:
    """The eigenvectors, as rows, and the eigenvalues that are more than round-off, smallest first."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = values > _ROUND_OFF * values.max(initial=0)
    return vectors.T[kept], values[kept]


def spectrum(factor: Floats, most: int | None = None) -> tuple[Floats, Floats]:
    """`positive_eigen` of F F', for F of n x m, from the smaller Gram matrix. With `most`, only so many of the largest.

    Where m < n, an eigenvector v of F'F with eigenvalue l gives F v / sqrt(l).
    """
    is_wide = len(factor) <= factor.shape[1]
    vectors, values = positive_eigen(factor @ factor.T if is_wide else factor.T @ factor)
    if most is not None:
        vectors = vectors[-most:]
        values = values[-most:]
    return (vectors if is_wide else (vectors / np.sqrt(values)[:, None]) @ factor.T), values


def concentration(factor: Floats) -> float:
    """tr(S^2) / tr(S)^2 for S = F F', from the smaller Gram matrix: 1 if F has one pattern, and 0 if F is 0."""
    gram = factor @ factor.T if len(factor) <= factor.shape[1] else factor.T @ factor
    return float(np.sum(np.square(gram / np.trace(gram)))) if gram.any() else 0.0


def weighted_grams(design: Floats, weights: Floats | Bools) -> Iterator[tuple[slice, Floats]]:
    """X' diag(w) X for each column w of `weights` (n x variables), with X the `design` (n x k).

    Yields a slice of the variables at a time, with their matrices (variables x k x k).
    """
    rows, width = design.shape
    if rows * width**2 > 8 * _BATCH_VALUES:
        for part in batches(weights.shape[1], _BATCH_VALUES // design.size):
            yield part, (design.T * weights.T[part, None, :]) @ design
        return
    # With each row's outer product at hand, a whole batch is one matrix product.
    outer = (design[:, :, None] * design[:, None, :]).reshape(rows, width**2)
    for part in batches(weights.shape[1], _BATCH_VALUES // max(width**2, 1)):
        yield part, (weights.T[part] @ outer).reshape(part.stop - part.start, width, width)


def least_squares(design: Floats, values: Floats, present: Bools) -> Floats:
    """Coefficients (k x variables) on the `design` (n x k), each variable fitted on the rows where it is `present`.

    `values` (n x variables) is 0 at the gaps. What a variable's rows cannot determine is set to 0.
    """
    gram = design.T @ design
    gram = gram + _RIDGE * np.diag(np.where(np.diag(gram) > 0, np.diag(gram), 1))
    moments = design.T @ values
    coefficients = np.linalg.solve(gram, moments)
    gappy = np.flatnonzero(~present.all(axis=0))
    for part, lost in weighted_grams(design, ~present[:, gappy]):
        columns = gappy[part]
        coefficients[:, columns] = np.linalg.solve(gram - lost, moments.T[columns, :, None])[..., 0].T
    return coefficients
