"""Repeated-measures ANOVA of a balanced experiment, with post-hoc tests.

Values come as an array with an axis for each between factor, then one for the data sets of a scenario, then one for
each within factor. Every factor has at least two levels, and every scenario at least two data sets.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
from scipy import special

from genesieve.arrays import Floats

_ROUND_OFF = 1e-12


@dataclass(frozen=True)
class Effect:
    axes: tuple[int, ...]
    df: int
    df_error: int
    f: float
    epsilon: float  # Greenhouse and Geisser's factor on both degrees of freedom
    p: float
    eta_squared: float  # generalised: against the error of every stratum


@dataclass(frozen=True)
class Pairs:
    first: list[int]
    second: list[int]
    difference: Floats
    df: int
    t: Floats
    p: Floats  # adjusted by Holm's method


def effects(values: Floats, between: int) -> Iterator[Effect]:
    """Every main effect and interaction of `values`, whose first `between` axes are between factors.

    With E (data sets x k) the effect's errors on its k within contrasts:

        F       = (SS_effect / df) / (SS_error / df_error)
        epsilon = tr(E'E)^2 / (k tr((E'E)^2))          Greenhouse and Geisser's

    and p is that of F on epsilon df and epsilon df_error. An effect whose error has no variance gets no F.
    """
    from scipy.linalg import helmert  # slow to import, and every save loads this package

    # In a Helmert basis, position 0 of an axis is its mean and the rest are its contrasts. So each effect, and each
    # error, is a block of the array.
    rotated = values
    for axis, size in enumerate(values.shape):
        rotated = np.moveaxis(np.tensordot(helmert(size, full=True), rotated, (1, axis)), 0, axis)
    rotated = np.where(np.abs(rotated) > _ROUND_OFF * np.linalg.norm(values), rotated, 0)
    errors = rotated[(slice(None),) * between + (slice(1, None),)]
    all_error = float(np.sum(errors**2))

    factors = [axis for axis in range(values.ndim) if axis != between]
    for axes in chain.from_iterable(combinations(factors, count + 1) for count in range(len(factors))):
        where = tuple(slice(1, None) if axis in axes else slice(1) for axis in range(values.ndim))
        block = rotated[where]
        error = errors[(..., *where[between + 1 :])].reshape(math.prod(errors.shape[: between + 1]), -1)
        squares = float(np.sum(block**2))
        error_squares = float(np.sum(error**2))
        f = epsilon = math.nan
        if error_squares:
            f = squares / block.size / (error_squares / error.size)
            epsilon = float(1 / (error.shape[1] * np.sum((error.T @ error / error_squares) ** 2)))
        p = float(special.fdtrc(epsilon * block.size, epsilon * error.size, f))
        share = squares / (squares + all_error) if squares else 0.0
        yield Effect(axes, block.size, error.size, f, epsilon, p, share)


def pairs(values: Floats, between: int, axis: int) -> Pairs:
    """t tests of every two levels of the factor on `axis`, averaged over the other factors.

    With N data sets, t = difference / sqrt(w s^2), where s^2 is pooled within scenarios. For a between factor of L
    levels, s^2 is the variance of the data sets' means and w = 2 L / N. For a within factor, it is the variance of
    their differences and w = 1 / N.
    """
    first, second = np.triu_indices(values.shape[axis], 1)
    means = _mean_keeping(values, [axis])
    difference = means[first] - means[second]
    datasets = math.prod(values.shape[: between + 1])
    if axis < between:
        units = _mean_keeping(values, range(between + 1))[..., None]
        weight = 2 * len(means) / datasets
    else:
        by_level = _mean_keeping(values, [*range(between + 1), axis])
        units = by_level[..., first] - by_level[..., second]
        weight = 1 / datasets
    df = datasets - math.prod(values.shape[:between])
    deviations = units - units.mean(axis=between, keepdims=True)
    variance = np.sum(deviations.reshape(datasets, -1) ** 2, axis=0) / df
    error = np.sqrt(variance * weight)
    t = difference / np.where(error > _ROUND_OFF * np.abs(values).max(), error, np.nan)
    p = 2 * special.stdtr(df, -np.abs(t))
    return Pairs(first.tolist(), second.tolist(), difference, df, t, _holm(p))


def _mean_keeping(values: Floats, axes: Sequence[int]) -> Floats:
    return values.mean(axis=tuple(axis for axis in range(values.ndim) if axis not in axes))


def _holm(p: Floats) -> Floats:
    """Holm's adjustment: the i-th smallest of m p-values times m - i + 1, kept rising. NaN stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
