"""The published ways to normalise samples. Each takes samples x genes, with NaN at gaps."""

import numpy as np
import pandas as pd

from genesieve.arrays import Bools, Floats
from genesieve.prepare.shifts import row_medians


def median_shifts(logs: Floats) -> Floats:
    """s_i = median_g x_ig."""
    return row_medians(logs)


def total_shifts(logs: Floats) -> Floats:
    """s_i = log2 sum_g 2^x_ig."""
    return np.logaddexp2.reduce(np.nan_to_num(logs, nan=-np.inf), axis=1)


def quotient_shifts(logs: Floats) -> Floats:
    """s_i = median_g (x_ig - r_g), the probabilistic quotient (Dieterle et al. 2006).

    The reference r is the median sample, once all have the same total.
    """
    reference = row_medians((logs - total_shifts(logs)[:, None]).T)
    return row_medians(logs - reference)


def log_ratio_shifts(logs: Floats) -> Floats:
    """s_i = mean_g x_ig, which leaves centred log-ratios (Aitchison 1982)."""
    return pd.DataFrame(logs).mean(axis=1).to_numpy()


def quantile_normalised(values: Floats) -> Floats:
    """Give every sample the mean of the samples' distributions (Bolstad et al. 2003), in place.

    Ties share the value of their mean rank. A sample with gaps is stretched over the whole distribution.
    """
    grid = np.linspace(0, 1, values.shape[1])
    rows = [row for row in values if not np.isnan(row).all()]
    reference = np.zeros(len(grid))
    for row in rows:
        ordered = np.sort(row[~np.isnan(row)])
        reference += np.interp(grid, np.linspace(0, 1, len(ordered)), ordered) / len(rows)
    for row in rows:
        ranks = pd.Series(row).rank()
        row[:] = np.interp((ranks - 1) / max(ranks.count() - 1, 1), grid, reference)
    return values


def tmm_sizes(counts: Floats) -> Floats:
    """The samples' totals, corrected by the trimmed mean of M-values (Robinson and Oshlack 2010).

    For `counts` of samples x genes, a sample's correction is the precision-weighted mean of its log ratios to a
    reference sample, without the outer 30% of the ratios and the outer 5% of the abundances at each end.
    """
    totals = np.maximum(np.nansum(counts, axis=1), np.finfo(float).tiny)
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
    share = sample[both] / total
    reference_share = reference[both] / reference_total
    ratio = np.log2(share / reference_share)
    abundance = np.log2(share) + np.log2(reference_share)
    variance = (1 - share) / sample[both] + (1 - reference_share) / reference[both]
    central = _central(ratio, 0.3) & _central(abundance, 0.05) & (variance > 0)
    return float(np.average(ratio[central], weights=1 / variance[central])) if central.any() else 0.0


def _central(values: Floats, trim: float) -> Bools:
    ranks = pd.Series(values).rank().to_numpy()
    cut = np.floor(len(values) * trim)
    return (ranks >= cut + 1) & (ranks <= len(values) - cut)
