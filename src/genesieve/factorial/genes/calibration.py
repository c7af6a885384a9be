"""P-values from the same statistic under shuffles, pooled over genes.

Null values are only counted, in bins that the leading bits of their float32 form give, so memory does not grow
with genes times shuffles. A null value in the same bin as a gene's counts as more extreme.
"""

import math
from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Bools, Floats, Ints

_PER_DOUBLING = 6  # 2^6 bins
_SHIFT = 23 - _PER_DOUBLING
_LOWEST, _HIGHEST = np.float32(2**-6), np.float32(2**12 - 1)
_FIRST = int(_LOWEST.view(np.int32)) >> _SHIFT
BINS = (int(_HIGHEST.view(np.int32)) >> _SHIFT) - _FIRST + 1


def bins_of(statistics: Floats, offsets: Ints | int = 0) -> Ints:
    found = statistics.astype(np.float32, copy=False).clip(_LOWEST, _HIGHEST).view(np.int32)
    found >>= _SHIFT
    found += offsets - _FIRST
    return found


def bin_starts() -> Floats:
    return ((np.arange(BINS, dtype=np.int32) + _FIRST) << _SHIFT).view(np.float32).astype(float)


def count_draws(statistics: Floats) -> Ints:
    """The last axis, of genes, becomes one of bins."""
    shape = statistics.shape[:-1]
    size = math.prod(shape) * BINS
    found = bins_of(statistics, np.arange(0, size, BINS, dtype=np.int32).reshape(*shape, 1))
    return np.bincount(found.ravel(), minlength=size).reshape(*shape, BINS)


def tail(counts: Ints, shuffles: int) -> Floats:
    """The p-value of each bin, from draws x bins. Where rotations follow the `shuffles`, the larger of the two."""
    pools = [_above(pool.sum(axis=0)) for pool in (counts[:shuffles], counts[shuffles:]) if len(pool)]
    return np.max([(above + 1) / (above[0] + 1) for above in pools], axis=0)


@dataclass(frozen=True)
class Judged:
    p: Floats  # NaN where no test was made
    least_q: float  # how often a shuffle gives a list as convincing as the data's; 0 if none did

    def found(self, level: float) -> Bools:
        """Benjamini and Hochberg's list."""
        small = np.sort(self.p[self.p <= level])
        passing = small[small * np.sum(~np.isnan(self.p)) <= level * np.arange(1, len(small) + 1)]
        return self.p <= passing.max(initial=0)


def judge(statistics: Floats, counts: Ints, shuffles: int, pooled: Ints | slice = slice(None)) -> Judged:
    """`counts` come from the `pooled` genes."""
    untested = np.isnan(statistics)
    bins = bins_of(np.where(untested, 0, statistics).clip(max=_HIGHEST))
    # Correlated genes stand out together by chance, which p-values pooled over genes do not show. So each shuffle,
    # like the data, gets its smallest q-value against all the others.
    above = _above(np.vstack([np.bincount(bins[pooled][~untested[pooled]], minlength=BINS), counts]))
    smallest_q = ((above.sum(axis=0) - above + 1) / np.maximum(above, 1e-9)).min(axis=1)
    rank, reach = int(np.sum(smallest_q <= smallest_q[0])), np.count_nonzero(above, axis=1)
    unmatched = rank == 1 or reach[0] > reach[1:].max()  # one gene beyond every shuffle needs no company
    return Judged(np.where(untested, np.nan, tail(counts, shuffles)[bins]), 0.0 if unmatched else rank / len(above))


def _above(counts: Ints) -> Ints:
    return counts[..., ::-1].cumsum(axis=-1)[..., ::-1]


def either(first: Judged, second: Judged, weight: float) -> Judged:
    """Simes's p-value for two tests of one hypothesis, with `weight` on the first. One test alone keeps its own."""
    both = np.minimum(first.p / weight, second.p / (1 - weight))
    low, high = sorted((first.least_q, second.least_q))
    return Judged(np.fmin(both, np.fmax(first.p, second.p)), min(2 * low, high))
