"""From a table's values to the scale on which they are analysed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.arrays import Floats

TRANSFORMS = ("auto", "none", "log2", "counts")
ZEROS = ("auto", "missing", "measured")

_WELL_READ = 20  # reads at the common depth, past which exp(-reads) is nothing
_MOST_READS = 30  # as a natural log


@dataclass(frozen=True)
class Transform:
    """A change of scale. Each sample's `shift`, the log2 of its size factor, is given when it is applied.

    Attributes
    ----------
    kind
        "none", "log2" for log2(x / factor + offset), or "counts" for log2 counts per million.
    offset
        What is added before the log.
    zeros_missing
        Whether 0 marks a gap. Before a log, so does a negative value; otherwise that counts as 0.
    linear
        Under "none": the values are amounts, which a size factor divides, rather than logs, from which it is taken.
    library
        Counts: the library size of a sample whose shift is 0.
    common
        Counts: the size factor of the depth to which all samples are thinned. With 0, none is thinned.
    base
        Counts: the table holds log(count + 1) to this base. With 0, it holds the counts themselves.
    by_totals
        Counts: a sample's library size is the sum of its reads.
    """

    kind: str = "none"
    offset: float = 0.0
    zeros_missing: bool = False
    linear: bool = False
    library: float = 1e6
    common: float = 0.0
    base: float = 0.0
    by_totals: bool = False

    @property
    def has_factors(self) -> bool:
        """Whether the table holds amounts, which a size factor divides. From logs, a shift is taken."""
        return self.kind != "none" or self.linear

    def cleaned(self, values: Floats) -> Floats:
        """Put NaN at what was not measured, and 0 at what lies below it, and undo the log of counts, in place."""
        if self.kind != "none":
            np.maximum(values, 0, out=values)
        if self.base:
            np.expm1(np.minimum(values * np.log(self.base), _MOST_READS), out=values)
        if self.zeros_missing:
            with np.errstate(invalid="ignore"):
                values *= values / values  # 0 / 0 is NaN, and several times quicker than a mask
        return values

    def analysed(self, values: Floats, shifts: Floats | None = None) -> Floats:
        """Transform `values` (samples x variables) in place, and take out the `shifts` (samples)."""
        values = self.cleaned(values)
        if self.kind == "counts":
            return self._log_counts(values, np.zeros(len(values)) if shifts is None else shifts)
        if shifts is not None and not self.has_factors:
            values -= shifts[:, None]
        elif shifts is not None:
            values *= np.exp2(-shifts)[:, None]
        if self.kind == "log2":
            values += self.offset
            np.log2(values, out=values)
        return values

    def _log_counts(self, counts: Floats, shifts: Floats) -> Floats:
        """The mean of log2(y* + 1/2), where y* is the count y thinned to the common depth, per million.

        With p the share of a sample's reads that thinning keeps, that mean is within 0.06 of

            log2(p y + p / 2 + (1 - p) exp(-p y) / 2)

        So a zero has the same, lowest, value in every sample, and a gene's expected value does not depend on depth.
        Well-read genes get the values of voom (Law et al. 2014).
        """
        if self.common:
            kept = self.common * np.exp2(-shifts)[:, None]
            fading = np.exp(-np.minimum(kept * counts, _WELL_READ))
            counts += fading * (self.offset * (1 / kept - 1))
        counts += self.offset
        np.log2(counts, out=counts)
        counts -= shifts[:, None] + np.log2(self.library / 1e6)
        return counts

    def shifts_against(self, values: Floats, anchors: Floats) -> Floats:
        """The shifts of new samples, each found without the others: its median log ratio to the `anchors`.

        `values` (samples x genes) are as in the table. `anchors` (genes) are those of `Prepared.anchors`.
        """
        if self.by_totals:
            return np.log2(np.maximum(np.nansum(self.cleaned(values.copy()), axis=1), 1) / self.library)
        analysed = self.analysed(values.copy())
        ratios = np.log2(np.where(analysed > 0, analysed / anchors, np.nan)) if self.linear else analysed - anchors
        return pd.DataFrame(ratios).median(axis=1).fillna(0).to_numpy()
