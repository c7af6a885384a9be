"""Each set as one variable, so that the correlation between its genes is part of that variable's noise."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from genesieve.arrays import Floats, Ints
from genesieve.enrichment.matching import Matched

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_LEADING = 25
_AS_NORMAL = 1e6  # degrees of freedom


@dataclass(frozen=True)
class Members:
    """The genes of the tested sets."""

    names: list[str]
    sizes: Ints
    background: float  # the number of genes that a set is compared with, its own included
    ids: list[str]  # of the genes that are in any set
    starts: Ints  # set s holds the genes at positions[starts[s]:starts[s + 1]]
    positions: Ints  # in `ids`
    found: dict[str, Any]  # see `Matched`

    def leading(self, sets: Ints, along: Callable[[Ints, Ints], Floats]) -> list[list[str]]:
        """For each of `sets`, its genes that go its way by more than its average gene does, farthest first.

        `along(rows, genes)` says how far each of some genes goes the way of the set at that row of `sets`.
        """
        counts = np.diff(self.starts)[sets]
        rows = np.repeat(np.arange(len(sets)), counts)
        genes = self.positions[np.arange(len(rows)) + (self.starts[sets] - np.cumsum(counts) + counts)[rows]]
        distance = along(rows, genes)
        ahead = distance > np.maximum(np.bincount(rows, distance) / counts, 0)[rows]
        rows = rows[ahead]
        genes = genes[ahead]
        distance = distance[ahead]
        # One key in place of a lexsort, which is several times slower.
        order = np.argsort(rows - distance / (2 * distance.max(initial=1e-300)))
        ranked = np.array(self.ids, object)[genes[order]].tolist()
        bounds = np.searchsorted(rows, np.arange(len(sets) + 1)).tolist()
        return [ranked[start : min(stop, start + _MOST_LEADING)] for start, stop in pairwise(bounds)]


def members_of(matched: Matched, ids: pd.Index) -> Members:
    """`ids` are those of the genes that the sets were matched to."""
    positions = (np.cumsum(matched.in_a_set) - 1)[matched.weights.indices].astype(np.int32)
    background = float(matched.background.sum())
    in_sets = ids[matched.in_a_set].tolist()
    return Members(matched.names, matched.sizes, background, in_sets, matched.weights.indptr, positions, matched.found)


class SetScores:
    """u_s = (the mean of z_g over set s) - (its mean over all other genes), gathered from blocks of genes."""

    def __init__(self, matched: Matched, rows: int) -> None:
        self._matched = matched
        self._weights = matched.weights.tocsc()
        self._sums = np.zeros((len(matched.names), rows))
        self._total = np.zeros(rows)

    def add(self, part: slice, block: Floats) -> None:
        """`block` is z for that `part` of the genes: rows x genes."""
        self._sums += self._weights[:, part] @ block.T
        self._total += block @ self._matched.background[part]

    def scores(self) -> Floats:
        """Rows x sets."""
        sizes = self._matched.sizes
        return self._sums.T / sizes - (self._total[:, None] - self._sums.T) / (self._matched.background.sum() - sizes)


class GeneSpread:
    """The covariance between genes of some rows, gathered from blocks of genes. Only rows of one group are paired."""

    def __init__(self, matched: Matched, groups: Ints) -> None:
        self._weights = matched.background
        self._stacks = stacks_of(groups)
        self._products = [np.zeros((*rows.shape, rows.shape[1])) for rows in self._stacks]
        self._total = np.zeros(len(groups))

    def add(self, part: slice, block: Floats) -> None:
        """`block` is rows x that `part` of the genes."""
        self._total += block @ self._weights[part]
        for rows, products in zip(self._stacks, self._products, strict=True):
            stack = block[rows]
            stack *= np.sqrt(self._weights[part])
            products += stack @ stack.swapaxes(1, 2)

    def covariance(self) -> "csr_array":
        """Rows x rows, with 0 between groups."""
        from scipy.sparse import csr_array

        first = np.concatenate([rows.repeat(rows.shape[1]) for rows in self._stacks])
        second = np.concatenate([np.tile(rows, rows.shape[1]).ravel() for rows in self._stacks])
        products = np.concatenate([products.ravel() for products in self._products])
        count = self._weights.sum()
        return csr_array(((products - self._total[first] * self._total[second] / count) / (count - 1), (first, second)))


def stacks_of(groups: Ints) -> list[Ints]:
    """For each size of group, the positions (groups x size) that have each code, so that one product serves them all.

    >>> [stack.tolist() for stack in stacks_of(np.array([0, 1, 2, 0, 2]))]
    [[[1]], [[0, 3], [2, 4]]]
    """
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def sampling(sizes: Ints, background: float) -> Floats:
    """1/m + 1/(G - m): the variance of a score, per unit of variance between genes, for m genes drawn at random."""
    return 1 / sizes + 1 / (background - sizes)


def set_p(
    sums: Floats, noise: Floats, total: Floats, df: tuple[Floats | float, Floats | float], residual_df: Floats | float
) -> Floats:
    """The larger of two p-values for a set's squared effect `sums`: against noise, and against a random set's.

    `noise` is what noise alone would give, estimated on `residual_df`. `total` adds the spread of true effects between
    genes, which raises those degrees of freedom as in Satterthwaite (1946). `df` are the numerator's, for each test.
    """
    against_noise = special.fdtrc(df[0], residual_df, sums / noise)
    against_others = special.fdtrc(df[1], np.minimum(residual_df * (total / noise) ** 2, _AS_NORMAL), sums / total)
    return np.maximum(against_noise, against_others)
