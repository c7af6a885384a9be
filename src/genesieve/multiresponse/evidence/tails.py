"""Tails of the beta and t distributions, as evidence: -log p."""

from functools import lru_cache

import numpy as np
from scipy.special import betainc, betaincinv, betaln

from genesieve.arrays import Floats

_KNOTS = 256
_TABULATED = (1 - 1e-6, 1e-12)  # a larger probability counts as the first; smaller ones are rare, and computed singly


def beta_evidence(x: Floats, a: float | Floats, b: float) -> Floats:
    """-log P(X <= x) for X ~ Beta(a, b), also where P underflows. `a` is one number, or one for each x.

    Long arrays are interpolated in sqrt(-log x), for speed, which changes P by under 0.1%.
    """
    x = np.minimum(np.maximum(x, 1e-30, dtype=float), 1)
    shapes, shape = np.unique(a, return_inverse=True) if np.ndim(a) else ([a], 0)
    if 2 * x.size < _KNOTS * len(shapes):
        return _exact_beta_evidence(x, a, b)
    starts, steps, tables = zip(*(_beta_table(float(one), b) for one in shapes), strict=True)
    table = np.concatenate(tables)
    places = np.maximum(np.sqrt(-np.log(x)) - np.array(starts)[shape], 0) / np.array(steps)[shape]
    beyond = np.flatnonzero(places > _KNOTS)
    places[beyond] = 0
    places += shape * len(tables[0])
    below = places.astype(np.intp)
    evidence = table[below] + (places - below) * (table[below + 1] - table[below])
    if len(beyond):
        evidence[beyond] = _exact_beta_evidence(x[beyond], np.broadcast_to(a, x.shape)[beyond], b)
    return evidence


@lru_cache(maxsize=1024)
def _beta_table(a: float, b: float) -> tuple[float, float, Floats]:
    """The first knot in sqrt(-log x), the step between the knots, and the evidence at each."""
    start, end = np.sqrt(-np.log(np.clip(betaincinv(a, b, _TABULATED), 1e-30, 1)))
    step = max(end - start, 1e-9) / _KNOTS
    return start, step, _exact_beta_evidence(np.exp(-np.square(start + step * np.arange(_KNOTS + 2))), a, b)


def _exact_beta_evidence(x: Floats, a: float | Floats, b: float) -> Floats:
    p = betainc(a, b, x)
    evidence = -np.log(np.maximum(p, 1e-300))
    far = p < 1e-290
    if far.any():  # the tail's series is then as good as geometric
        x = x[far]
        a = np.broadcast_to(a, far.shape)[far]
        evidence[far] = np.log(a - x * (a + b) * a / (a + 1)) + betaln(a, b) - a * np.log(x) - b * np.log1p(-x)
    return evidence


def correlation_evidence(r: Floats, dimensions: float | Floats) -> Floats:
    """The two-sided t test of correlations between vectors in d `dimensions`: 1 - r^2 is Beta((d - 1) / 2, 1 / 2)."""
    return beta_evidence(1 - np.square(r, dtype=float), (dimensions - 1) / 2, 0.5)
