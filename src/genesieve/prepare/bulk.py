"""The bulk of a table's values. Every rule looks at quantiles and shares, so no single cell decides."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genesieve.arrays import Floats

_ABOVE_ANY_LOG = 50  # no instrument's log2 value comes near this
_ABOVE_ANY_COUNT = 100_000  # for the median: whole numbers in the millions are a spectrometer's intensities
_DEEP = 2000  # from the 5% to the 99% quantile: sequencing reaches further down than a spectrometer
_BACKGROUND = 0.05  # of the top of the range: negative values this small are left by background subtraction


@dataclass(frozen=True)
class Bulk:
    """Some variables that stand for a table: samples x variables, with NaN at gaps."""

    block: Floats

    @cached_property
    def values(self) -> Floats:
        """Those present, sorted."""
        values = np.sort(self.block, axis=None)
        return values[: np.searchsorted(values, np.inf)]

    @cached_property
    def positive(self) -> Floats:
        return self.values[np.searchsorted(self.values, 0, side="right") :]

    @cached_property
    def top(self) -> float:
        return _quantile(self.positive, 0.99)

    @property
    def is_large(self) -> bool:
        """Too large for logs."""
        return self.top > _ABOVE_ANY_LOG

    @property
    def has_negatives(self) -> bool:
        return _quantile(self.values, 0.01) < 0

    def is_background(self, negative: float) -> bool:
        """Whether a negative value is as small as background subtraction leaves them."""
        return -negative <= _BACKGROUND * self.top

    @cached_property
    def share_unmeasured(self) -> float:
        """The share of the values that are 0 or less."""
        return 1 - len(self.positive) / max(len(self.values), 1)

    @cached_property
    def is_unsigned(self) -> bool:
        """Amounts go below 0 only by a stray cell, or by the little that background subtraction leaves."""
        lowest = _quantile(self.values, 0.01)
        return self.top > 0 and (lowest >= 0 or (self.is_background(lowest) and self.spread_follows_level))

    @cached_property
    def is_skewed(self) -> bool:
        capped = np.minimum(self.positive, _quantile(self.positive, 0.999))
        return bool(capped.mean() >= 1.5 * _quantile(self.positive, 0.5))

    @cached_property
    def is_wide(self) -> bool:
        return self.top >= 100 * _quantile(self.positive, 0.01)

    @cached_property
    def is_coded(self) -> bool:
        """A few distinct values, as in genotypes and scores."""
        return bool(np.count_nonzero(np.diff(self.values)) < min(20, len(self.values) / 4))

    @cached_property
    def is_sparse(self) -> bool:
        """Even among the genes that add up to more than a few low values, most values are 0."""
        if np.searchsorted(self.values, 0) + len(self.positive) == len(self.values):
            return False
        read = self.block[:, np.nansum(self.block, axis=0) >= 15 * _quantile(self.positive, 0.05)]
        return bool(2 * np.count_nonzero(read == 0) > read.size)

    @cached_property
    def profile(self) -> tuple[Floats, Floats, Floats]:
        """Of each variable's positive values, the mean and the deviation; and the share of its values that are 0."""
        is_positive = self.block > 0
        count = np.maximum(is_positive.sum(axis=0), 1)
        positive = np.where(is_positive, self.block, 0)
        mean = positive.sum(axis=0) / count
        variance = np.einsum("ij,ij->j", positive, positive) / count - mean**2
        return mean, np.sqrt(np.maximum(variance, 0)), (self.block <= 0).mean(axis=0)

    @cached_property
    def spread_follows_level(self) -> bool:
        """Whether the higher half of the variables vary in proportion to their level, as amounts do and logs don't."""
        mean, deviation, _ = self.profile
        usable = np.flatnonzero(deviation > 1e-7 * mean)
        ranked = usable[np.argsort(mean[usable])]
        if len(ranked) < 8:
            return False
        middle, high = np.array_split(ranked[len(ranked) // 2 :], 2)
        rise = np.log(np.median(mean[high]) / np.median(mean[middle]))
        spread_rise = np.log(np.median(deviation[high]) / np.median(deviation[middle]))
        return bool(rise > np.log(1.5) and spread_rise > 0.6 * rise)

    @cached_property
    def is_linear(self) -> bool:
        """Too large for logs, or with peaks far above the rest, or with a spread that follows the level."""
        return self.top > min(_ABOVE_ANY_LOG, 15 * _quantile(self.positive, 0.5)) or self.spread_follows_level

    @cached_property
    def noise_floor(self) -> float:
        """An offset for the log: a low positive value, or the size of the background's noise if that is more."""
        negative = self.values[: np.searchsorted(self.values, 0)]
        noise = -_quantile(negative, 0.05) if len(negative) > 0.01 * len(self.values) else 0.0
        return float(f"{max(_quantile(self.positive, 0.05), noise):.2g}") or 1.0

    def why_counts(self) -> str:
        """The reason to take the values for counts, if there is one."""
        # Whole numbers that stop at 100 may be percentages.
        is_read_like = self.top > 100 or (self.is_skewed and self.top > 5)
        if not is_read_like or _quantile(self.positive, 0.5) >= _ABOVE_ANY_COUNT:
            return ""
        # Counts that reach 0 pass through 1, 2 and 3 on the way; rounded intensities fall off a cliff.
        gaps = 1 - len(self.positive) / self.block.size
        if gaps > 0.01 and _quantile(self.positive, 0.002) > 20 and not self._has_poisson_noise():
            return ""
        low = self.positive[: max(len(self.positive) // 2, 1)]  # large values lose their decimals when written
        whole = np.mean(low == np.floor(low))
        if whole > 0.99:
            return "they are whole numbers"
        if whole > 0.25 or self._has_poisson_zeros():
            return "they behave as estimated counts do"
        return ""

    def base_of_logged_counts(self) -> float:
        """2, e or 10, if the low values are log(count + 1) to that base. Otherwise 0."""
        if not len(self.values) or _quantile(self.values, 0.001) != 0 or self.is_large:
            return 0.0
        for base in (2.0, np.e, 10.0):
            low = base ** self.positive[: np.searchsorted(self.positive, np.log(11.5) / np.log(base))] - 1
            whole = np.round(low[(np.abs(low - np.round(low)) < 0.05) & (low > 0.5)])
            if 2 * len(whole) > len(low) and len(np.unique(whole)) == 10 and 100 < base**self.top < 1e9:
                return base
        return 0.0

    def _has_poisson_noise(self) -> bool:
        """Whether the lowest genes are about as noisy as counting makes them."""
        mean, deviation, _ = self.profile
        ranked = np.argsort(mean)[np.count_nonzero(mean == 0) :]
        lowest = ranked[: max(len(ranked) // 10, 1)]
        return bool(np.median(deviation[lowest] ** 2 / mean[lowest]) < 3)

    def _has_poisson_zeros(self) -> bool:
        """Whether genes with a mean near 1 are 0 as often as counts would be. In TPM, such genes are well read."""
        mean, _, zeros = self.profile
        level = mean * (1 - zeros)
        near_one = (level > 0.5) & (level < 3)
        if np.count_nonzero(near_one) < 10 or _quantile(self.positive, 0.05) < 0.2:
            return False
        return bool(0.7 < zeros[near_one].mean() / np.exp(-level[near_one]).mean() < 3)

    def zeros_are_gaps(self, kind: str) -> bool:
        """Whether zeros stand apart from the measured values, rather than at the end of their range."""
        if kind == "counts" or not self.is_unsigned or self.is_coded:
            return False
        mean, deviation, zeros = self.profile
        if kind == "none":
            if not zeros.any() or self.spread_follows_level:
                return False
            is_varied = deviation > 0
            distance = np.average(mean, weights=zeros * (mean > 0) + 1e-12)
            return bool(is_varied.any() and distance > 6 * np.median(deviation[is_varied]))
        if self.share_unmeasured < 0.01:
            return True
        is_high = mean > np.median(mean)
        only_low_genes = zeros[is_high].mean() < 0.1 * zeros[~is_high].mean() if is_high.any() else False
        low = _quantile(self.positive, 0.05)
        if self.share_unmeasured > 0.5:
            return low > 2
        # A few reads vary by half their number, which no spectrometer's values do.
        has_both = (zeros > 0) & (deviation > 0)
        is_noisy = has_both.any() and np.median(deviation[has_both] / mean[has_both]) > 0.35
        reaches_zero = (low <= 2 and (is_noisy or self.top > _DEEP * low)) or self.has_negatives
        return not (reaches_zero and only_low_genes)


def _quantile(ordered: Floats, share: float) -> float:
    """One of the sorted values, and never the first or the last of several. 0 if there are none."""
    if not len(ordered):
        return 0.0
    margin = int(len(ordered) > 2)
    last = len(ordered) - 1
    return float(ordered[min(max(round(share * last), margin), last - margin)])
