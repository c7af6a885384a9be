"""Which rows each target has, and how the rows are grouped. Neither changes with the list of genes."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Bools, Floats, Ints
from genesieve.multiresponse.cached import cached
from genesieve.multiresponse.standardise import LEAST_SPREAD


@dataclass(frozen=True)
class Coverage:
    targets: int
    present: Bools | None  # rows x targets; None if there are no gaps
    strata: Ints  # by row. A row that is alone in its stratum must be a gap

    @cached
    def sizes(self) -> Ints:
        """By target: its number of rows."""
        return np.full(self.targets, len(self.strata)) if self.present is None else self.present.sum(axis=0)

    @cached
    def mask(self) -> Floats:
        """Rows x targets: 1 where a value is present, and 0 at gaps."""
        return (
            np.ones((len(self.strata), self.targets), np.float32)
            if self.present is None
            else self.present.astype(np.float32)
        )

    @cached
    def is_stratified(self) -> bool:
        return int(np.count_nonzero(np.bincount(self.strata) > 1)) > 1

    def shown(self, squared: Floats, guarded: bool = True) -> Floats:
        """Targets x genes: the sum of each gene's squares (rows x genes) over each target's rows.

        Where the rows show too little of a gene for a slope, the `guarded` sum is infinite.
        """
        masks, least, pattern = self._patterns
        sums = masks @ squared
        if guarded:
            sums[sums <= least] = np.inf
        return sums.take(pattern, axis=0)

    def stratum_variances(self, unit: Floats) -> Floats:
        """Rows x targets of length 1: the mean square in the row's stratum over that in all rows, and 0 at gaps."""
        order, starts, weights = self._by_stratum
        return (np.add.reduceat(np.square(unit)[order], starts) * weights)[self.strata] * self.mask

    @cached
    def _patterns(self) -> tuple[Floats, Floats, Ints]:
        """Responses were often measured together, so each distinct pattern of gaps is summed over once."""
        packed = np.ascontiguousarray(np.packbits(self.mask.T > 0, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, examples, pattern = np.unique(keys, return_index=True, return_inverse=True)
        least = LEAST_SPREAD * self.sizes[examples, None] / len(self.strata)
        return self.mask.T[examples], least.astype(np.float32), pattern

    @cached
    def _by_stratum(self) -> tuple[Ints, Ints, Floats]:
        order = np.argsort(self.strata, kind="stable")
        starts = np.flatnonzero(np.diff(self.strata[order], prepend=-1))
        counts = np.add.reduceat(self.mask[order], starts)
        return order, starts, self.sizes.astype(np.float32) / np.maximum(counts, 1)
