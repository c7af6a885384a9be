"""Empirical-Bayes variances, after Smyth (2004) and Sartor et al. (2006)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from genesieve.arrays import Bools, Floats
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.model.fit import TINY

_LEAST_GENES = 5
_LEAST_DF = 0.25
_GENES_PER_KNOT = 25
_MOST_DF = 1000.0  # as good as infinite
_LEAST_VARIANCE = 1e-5  # of the median, so that an exact fit has a logarithm


@dataclass(frozen=True)
class Prior:
    df: float
    sums: Floats  # per gene: df times the prior variance

    def variance(self, residual: Floats, residual_df: Floats | float) -> Floats:
        """Equation (2)."""
        return np.maximum((residual + self.sums) / np.maximum(residual_df + self.df, 1e-3), TINY)


def fit_prior(residual: Floats, df: Floats, level: Floats | None = None, cautious: bool = True) -> Prior:
    """The scaled inverse chi-square prior whose moments match those of the genes' log variances.

    `residual` holds each gene's sum of squares, on `df`. With `level`, the prior variance follows it. Unless it is
    `cautious`, or where genes are few, this is limma's estimate.
    """
    has_variance = (df > _LEAST_DF) & (residual > 0)
    if has_variance.sum() < _LEAST_GENES:
        return Prior(0.0, np.zeros(len(residual)))
    usable: Bools | slice = slice(None) if has_variance.all() else has_variance
    variances = residual[usable] / df[usable]
    bias, scatter = log_variance_moments(df[usable])
    logs = np.log(np.maximum(variances, _LEAST_VARIANCE * np.median(variances))) - bias
    many = len(logs) >= CONSTANTS.least_genes
    centre = _trend(level, usable, logs) if many and level is not None else np.full(len(residual), logs.mean())
    deviations = logs - centre[usable]
    excesses = (deviations - deviations.mean()) ** 2 * (len(logs) / (len(logs) - 1)) - scatter
    excess = excesses.mean()
    if cautious and many:
        # Too firm a prior makes every noisy gene significant. So genes with few values count less, and the scatter
        # is raised by its standard error.
        weights = np.broadcast_to((scatter + max(excess, 0)) ** -2.0, excesses.shape)
        weights = weights / weights.sum()
        excess = weights @ excesses
        excess = max(excess, 0) + np.linalg.norm(weights * (excesses - excess))
    prior_df = df_of_scatter(float(excess))
    return Prior(prior_df, prior_df * np.exp(centre + log_variance_moments(np.array([prior_df]))[0]))


def log_variance_moments(df: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of log(chi-square / df)."""
    distinct, where = np.unique(df, return_inverse=True) if np.ptp(df) else (df.ravel()[:1], np.zeros(1, int))
    half = distinct / 2
    where = where.reshape(df.shape if np.ptp(df) else -1)
    return (special.digamma(half) - np.log(half))[where], special.zeta(2, half)[where]


def df_of_scatter(scatter: float) -> float:
    """The degrees of freedom at which log(chi-square) has this variance."""
    if scatter <= 2 / _MOST_DF:
        return _MOST_DF
    return float(2 * np.exp(np.interp(np.log(scatter), *_log_trigamma())))


@cache
def _log_trigamma() -> tuple[Floats, Floats]:
    halves = np.geomspace(1e-3, _MOST_DF, 2000)[::-1]
    return np.log(special.zeta(2, halves)), np.log(halves)


def _trend(level: Floats, usable: Bools | slice, values: Floats) -> Floats:
    """At every `level`: the least-squares line through the `usable` genes' `values`, bent at their quantiles."""
    count = min(CONSTANTS.trend_knots, len(values) // _GENES_PER_KNOT + 1)
    ordered = np.sort(level[usable])
    knots = np.unique(np.interp(np.linspace(0, len(ordered) - 1, count), np.arange(len(ordered)), ordered))
    if len(knots) == 1:
        return np.full(len(level), values.mean())
    below = np.sum(level >= knots[1:-1, None], axis=0)
    rise = np.clip((level - knots[below]) / np.diff(knots)[below], 0, 1)

    def by_knot(at_below: Floats, at_above: Floats) -> Floats:
        lower, upper = (np.bincount(below[usable], weights, len(knots)) for weights in (at_below, at_above))
        return np.add(lower, np.roll(upper, 1), dtype=float)

    up = rise[usable]
    down = 1 - up
    beside = np.diag(np.bincount(below[usable], up * down, len(knots) - 1), 1)
    gram = np.diag(by_knot(down**2, up**2)) + beside + beside.T
    heights = np.linalg.lstsq(gram, by_knot(down * values, up * values), rcond=None)[0]
    return heights[below] + rise * np.diff(heights)[below]
