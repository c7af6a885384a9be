"""Raw read counts: which genes have enough reads, and each sample's effective library size."""

import numpy as np
import pandas as pd

from genesieve.arrays import Bools, Floats

_LEAST_READS = 10
_LEAST_TOTAL = 15


def enough_reads(counts: Floats, totals: Floats, smallest_group: int) -> Bools:
    """Genes with 10 reads, at the median depth, in about as many samples as the smallest group has."""
    needed = smallest_group if smallest_group <= 10 else 10 + 0.7 * (smallest_group - 10)
    deep = counts * (np.median(totals) / totals)[:, None] >= _LEAST_READS
    return (deep.sum(axis=0) >= needed - 1e-9) & (np.nansum(counts, axis=0) >= _LEAST_TOTAL)


def library_sizes(counts: Floats) -> Floats:
    """Totals corrected by the trimmed mean of M-values (Robinson and Oshlack 2010)."""
    totals = np.maximum(np.nansum(counts, axis=1), 1)
    upper_quartile = np.array([np.quantile(np.nan_to_num(row), 0.75) for row in counts]) / totals
    if np.median(upper_quartile) > 0:
        reference = np.argmin(np.abs(upper_quartile - upper_quartile.mean()))
    else:
        reference = np.argmax([np.nansum(np.sqrt(row)) for row in counts])
    log_factors = np.array(
        [
            _trimmed_log_ratio(row, total, counts[reference], totals[reference])
            for row, total in zip(counts, totals, strict=True)
        ]
    )
    return totals * 2 ** (log_factors - log_factors.mean())


def _trimmed_log_ratio(sample: Floats, total: float, reference: Floats, reference_total: float) -> float:
    both = (sample > 0) & (reference > 0)
    sample, reference = sample[both], reference[both]
    ratio = np.log2((sample / total) / (reference / reference_total))
    abundance = np.log2(sample / total) + np.log2(reference / reference_total)
    variance = (total - sample) / total / sample + (reference_total - reference) / reference_total / reference
    central = _central(ratio, 0.3) & _central(abundance, 0.05) & (variance > 0)
    return float(np.average(ratio[central], weights=1 / variance[central])) if central.any() else 0.0


def _central(values: Floats, trim: float) -> Bools:
    ranks = pd.Series(values).rank().to_numpy()
    cut = np.floor(len(values) * trim)
    return (ranks >= cut + 1) & (ranks <= len(values) - cut)
