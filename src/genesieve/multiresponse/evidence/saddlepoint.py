"""The tail of a correlation under shuffling, by a saddlepoint approximation."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from genesieve.arrays import Bools, Floats, Ints
from genesieve.cutoffs.binning import linear_counts
from genesieve.resampling import batches

_STEP = 1.2  # between neighbouring points of both grids, so that their products lie on one grid too
_LEAST_VALUE = 0.2  # of a gene's grid, in standard deviations
_LEAST_TILT = 0.05
_FINENESS = 32  # points of a response's grid in a standard deviation
_BATCH_VALUES = 1 << 17


class ShuffledTails:
    """How far the tail of a correlation under shuffling lies beyond the Gaussian's: equation 9.

    With x a gene and s a response, both of variance 1 on n rows, z = sum(x_i s_i) / sqrt(n) has the cumulant function
    K(t) = sum_i K_s(t x_i / sqrt(n)), where K_s is that of one value drawn from s. At the saddlepoint t,

        w = sqrt(2 (t z - K(t))),    u = t sqrt(K''(t)),    w* = w + log(u / w) / w

    and w* is the Gaussian deviate with the same tail (Daniels 1954, Barndorff-Nielsen 1986). The values of x and of s
    are binned linearly on grids. That keeps their means and, as exp is convex, can only raise K.

    Parameters
    ----------
    responses : rows x responses
        Columns of length 1, with 0 where not `present`.
    """

    def __init__(self, responses: Floats, present: Bools | None) -> None:
        self._responses = responses
        self._present = present
        self._grids = _grids(len(responses))
        self._sizes = np.full(responses.shape[1], len(responses)) if present is None else present.sum(axis=0)
        self._known = np.zeros(len(self._sizes), bool)
        self._cumulants = np.empty((len(self._sizes), 2, len(self._grids.arguments)), np.float32)

    def ratios(self, genes: Floats, gene: Ints, response: Ints, z: Floats, shown: Floats) -> Floats:
        """min(w* / |z|, 1) for some pairs.

        `genes` is rows x genes of length 1, and the other arguments hold a value for each pair. `shown` is the share
        of the gene's sum of squares that lies in the response's rows.
        """
        # A gene that varies little in the response's rows has fewer of its extreme values there.
        shares = np.minimum(shown, self._sizes[response] / len(genes))
        totals = np.abs(z) * np.sqrt(shares)
        used, gene = _distinct(gene, genes.shape[1])
        sides = (z < 0)[:, None] ^ [False, True]
        counts = self._histograms(genes.take(used, axis=1))[gene[:, None], sides.astype(np.intp)]
        used, response = _distinct(response, len(self._sizes))
        summed = _sliding_sums(counts, self._cumulants_of(used), response)
        exponents = self._grids.tilts * totals[:, None] - shares[:, None] * summed
        return np.minimum(_deviates(exponents) / np.abs(z), 1)

    def _histograms(self, genes: Floats) -> Floats:
        """Genes x signs x points: how many of a gene's values lie at each point of its grid."""
        rows, count = genes.shape
        grid = self._grids.values
        sizes = np.abs(genes) * np.float32(math.sqrt(rows) / _LEAST_VALUE)
        below = (np.log(np.maximum(sizes, 0.9)) / np.float32(math.log(_STEP)) + 1).astype(np.intp)
        upper = (sizes - grid[below]) / np.diff(grid)[below]
        below += (genes < 0) * len(grid) + 2 * len(grid) * np.arange(count)
        counts = linear_counts(below, upper, 2 * len(grid) * count)
        return counts.reshape(count, 2, -1)[..., 1:].astype(np.float32)  # the point at 0 adds nothing to K

    def _cumulants_of(self, columns: Ints) -> Floats:
        """Columns x signs x arguments: K_s(a) = a max(s) + log mean exp(-a (max(s) - s)), for s and for -s."""
        rows = len(self._responses)
        decays = self._grids.decays
        new = columns[~self._known[columns]]
        for part in batches(len(new), _BATCH_VALUES // (2 * max(rows, len(decays)))):
            some = new[part]
            sizes = self._sizes[some]
            present = True if self._present is None else self._present[:, some]
            values = self._responses[:, some]
            values = (values - values.sum(axis=0) / sizes) * np.sqrt(sizes) * present
            values = np.stack([values, -values], axis=-1)
            tops = values.max(axis=0)
            places = (tops - values) * _FINENESS
            width = int(places.max()) + 2
            places += width * np.arange(tops.size).reshape(tops.shape)
            places = places if self._present is None else places[present]
            below = places.astype(np.intp)
            counts = linear_counts(below, places - below, width * tops.size).reshape(-1, width)
            means = (counts @ decays[:width]).reshape(len(some), 2, -1) / sizes[:, None, None]
            self._cumulants[some] = np.log(means) + tops[..., None] * self._grids.arguments
        self._known[new] = True
        return self._cumulants[columns]


@dataclass(frozen=True)
class _Grids:
    values: Floats  # of a gene, in units of _LEAST_VALUE, from 0
    tilts: Floats  # t
    arguments: Floats  # of K_s: every product of a tilt with a gene's value, over sqrt(n)
    decays: Floats  # distances d from a response's top x arguments a: exp(-a d)


@lru_cache(maxsize=4)
def _grids(rows: int) -> _Grids:
    """On n rows, standardised values are under sqrt(n), and under sqrt(2 n) apart."""
    root = math.sqrt(rows)
    points = math.ceil(math.log(root / _LEAST_VALUE, _STEP)) + 2
    tilts = _LEAST_TILT * _STEP ** np.arange(math.ceil(math.log(1.5 * root / _LEAST_TILT, _STEP)))
    arguments = _LEAST_TILT * _LEAST_VALUE / root * _STEP ** np.arange(points + len(tilts) - 1)
    distances = np.arange(math.ceil(math.sqrt(2 * rows) * _FINENESS) + 3) / _FINENESS
    decays = np.exp(np.maximum(-np.outer(distances, arguments), -200))  # denormal numbers are slow
    return _Grids(np.append(0, _STEP ** np.arange(points)).astype(np.float32), tilts, arguments, decays)


def _deviates(exponents: Floats) -> Floats:
    """w* for each pair, from t z - K(t) (pairs x tilts).

    At the top of that curve w^2 is twice its height, and u^2 = t^2 K''(t) is its curvature in log t.
    """
    pairs = np.arange(len(exponents))
    top = exponents.argmax(axis=1)
    w = np.sqrt(2 * np.maximum(exponents[pairs, top], 1e-12))
    inner = np.clip(top, 1, exponents.shape[1] - 2)
    bend = 2 * exponents[pairs, inner] - exponents[pairs, inner - 1] - exponents[pairs, inner + 1]
    # A flat top means that no shuffle exceeds z. The floor then gives Chernoff's bound, exp(-w^2 / 2).
    u = np.sqrt(np.maximum(bend / math.log(_STEP) ** 2, 1 / (2 * math.pi)))
    return np.maximum(w + np.log(u / w) / np.maximum(w, 1), 0)


def _distinct(codes: Ints, count: int) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse, without a sort, for codes under `count`."""
    is_used = np.zeros(count, bool)
    is_used[codes] = True
    return np.flatnonzero(is_used), is_used.cumsum()[codes] - 1


def _sliding_sums(counts: Floats, cumulants: Floats, response: Ints) -> Floats:
    """Pairs x tilts: the sum over signs s and points a of counts[pair, s, a] cumulants[response[pair], s, a + tilt].

    The pairs of one response are stacked in groups of one size, so that each group is one matrix product.
    """
    pairs, _, points = counts.shape
    sizes = np.bincount(response)
    height = math.ceil(pairs / len(sizes))
    groups = (sizes + height - 1) // height
    padding = groups * height - sizes
    slots = np.empty(pairs, np.intp)
    slots[np.argsort(response)] = np.arange(pairs) + np.repeat(padding.cumsum() - padding, sizes)
    owners = np.repeat(np.arange(len(sizes)), groups)
    stacked = np.zeros((len(owners), height, 2 * points), np.float32)
    stacked.reshape(-1, 2, points)[slots] = counts
    tilts = cumulants.shape[2] - points + 1
    windows = sliding_window_view(cumulants, tilts, axis=2)
    sums = np.empty((len(owners), height, tilts), np.float32)
    for part in batches(len(owners), _BATCH_VALUES // (2 * points * tilts)):
        np.matmul(stacked[part], windows[owners[part]].reshape(-1, 2 * points, tilts), out=sums[part])
    return sums.reshape(-1, tilts)[slots]
