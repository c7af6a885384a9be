"""Empirical-Bayes variances (Smyth 2004), and the F distribution that goes with them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from genesieve.arrays import Bools, Floats
from genesieve.factorial.model.fit import TINY

_LEAST_GENES = 5
_MOST_DF = 1000.0  # as good as infinite, and safe in single precision
_GRID = np.geomspace(1, 1e8, 400)


@dataclass(frozen=True)
class Prior:
    df: float
    sums: Floats  # per gene: df times the prior variance

    def variance(self, residual: Floats, residual_df: Floats | float) -> Floats:
        return np.maximum((residual + self.sums) / np.maximum(residual_df + self.df, 1e-3), TINY)


def fit_prior(residual: Floats, df: Floats, level: Floats | None = None) -> Prior:
    """Match the moments of the log variances. With `level`, the prior variance follows it smoothly."""
    usable = (df > 0) & (residual > 0)
    if usable.sum() < _LEAST_GENES:
        return Prior(0.0, np.zeros(len(residual)))
    whole = df[usable].astype(int)
    variances = residual[usable] / whole
    half = np.maximum(np.arange(whole.max() + 1), 1) / 2
    logs = np.log(np.maximum(variances, 1e-5 * np.median(variances))) - (special.digamma(half) - np.log(half))[whole]
    centre = np.full(len(residual), logs.mean())
    if level is not None and len(logs) >= 50:
        # Piecewise linear in the level, with knots at its quantiles.
        knots = np.unique(np.quantile(level[usable], np.linspace(0, 1, min(8, len(logs) // 25 + 1))))
        hats = np.column_stack([np.interp(level, knots, row) for row in np.eye(len(knots))])
        centre = hats @ np.linalg.lstsq(hats[usable], logs, rcond=None)[0]
    excess = float(np.var(logs - centre[usable], ddof=1) - special.zeta(2, half)[whole].mean())
    half_df = _inverse_trigamma(excess) if excess > 2 / _MOST_DF else _MOST_DF / 2
    return Prior(2 * half_df, 2 * half_df * np.exp(centre + special.digamma(half_df) - np.log(half_df)))


def _inverse_trigamma(value: float) -> float:
    guesses = np.geomspace(1e-3, _MOST_DF, 2000)[::-1]
    return float(np.exp(np.interp(np.log(value), np.log(special.zeta(2, guesses)), np.log(guesses))))


def equivalent_f(ratio: Floats, df: Floats, residual_df: Floats, new_df: Floats, new_residual_df: float) -> Floats:
    """From a ratio of sums of squares, an F about as improbable under other degrees of freedom.

    It goes through Bartlett's chi-square and Wilson and Hilferty's cube root. Shuffles correct what these miss.
    """
    cube_root = np.cbrt((residual_df + df / 2 - 1) / df * np.log1p(ratio))
    spread, new_spread = 2 / (9 * df), 2 / (9 * new_df)
    moved = np.maximum(1 - new_spread + (cube_root - 1 + spread) * np.sqrt(new_spread / spread), 0)
    exponent = moved * moved * moved * (new_df / (new_residual_df + new_df / 2 - 1))
    return np.expm1(np.minimum(exponent, 50)) * (new_residual_df / new_df)


def nominally_significant(f: Floats, df: float, residual_df: float, level: float) -> Bools:
    """Benjamini and Hochberg's list under the F distribution, found on a grid of thresholds."""
    ordered = np.sort(f[~np.isnan(f)])
    above = len(ordered) - np.searchsorted(ordered, _GRID)
    passing = special.fdtrc(df, residual_df, _GRID) * len(ordered) < level * above
    return f >= (_GRID[passing][0] if passing.any() else np.inf)
