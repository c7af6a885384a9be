"""P-values from the same statistic under shuffles, pooled over genes.

Null values are only counted, in bins that the leading bits of their float32 form give, so memory does not grow
with genes times shuffles. A null value in the same bin as a gene's counts as more extreme.
"""

import numpy as np

from genesieve.arrays import Floats, Ints

_PER_DOUBLING = 6  # 2^6 bins
_SHIFT = 23 - _PER_DOUBLING
_FIRST = (127 - 6) << _PER_DOUBLING  # the bin of 2^-6
BINS = 22 << _PER_DOUBLING


def bins_of(statistics: Floats) -> Ints:
    found = statistics.astype(np.float32, copy=False).view(np.int32) >> _SHIFT
    found -= _FIRST
    return np.clip(found, 0, BINS - 1, out=found)


def bin_starts() -> Floats:
    return ((np.arange(BINS, dtype=np.int32) + _FIRST) << _SHIFT).view(np.float32).astype(float)


def count_draws(statistics: Floats) -> Ints:
    """Draws x genes in, draws x bins out."""
    found = bins_of(statistics)
    found += np.arange(len(found), dtype=np.int32)[:, None] * BINS
    return np.bincount(found.ravel(), minlength=len(found) * BINS).reshape(-1, BINS)


def tail(counts: Ints) -> Floats:
    """The p-value of each bin."""
    above = _above(counts.sum(axis=0))
    return (above + 1) / (above[0] + 1)


def p_of_any(statistics: Floats, counts: Ints) -> float:
    """How often a shuffle would give as small a q-value as the data do, each judged against all the others.

    Correlated genes stand out together by chance, which p-values pooled over genes do not show.
    """
    above = _above(np.vstack([np.bincount(bins_of(statistics), minlength=BINS), counts]))
    smallest_q = ((above.sum(axis=0) - above + 1) / np.maximum(above, 1e-9)).min(axis=1)
    return float(np.mean(smallest_q <= smallest_q[0]))


def _above(counts: Ints) -> Ints:
    return counts[..., ::-1].cumsum(axis=-1)[..., ::-1]


def either(first: Floats, second: Floats, weight: float) -> Floats:
    """Simes's p-value for two tests of one hypothesis, with `weight` on the first."""
    return np.minimum(np.minimum(first / weight, second / (1 - weight)), np.maximum(first, second))
