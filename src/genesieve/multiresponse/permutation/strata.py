"""Groups of samples that may be shuffled with each other."""

import math

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.linalg import spectrum
from genesieve.multiresponse import constants

_LEAST_SHUFFLES = 1e4
_LEAST_GAP_GROUP = 4
_LEAST_GAP_CONTRAST = 0.1  # root mean square, over a table's variables, of the difference in the share missing


def is_factor(columns: Floats) -> bool:
    """Whether a covariate's model columns are sum coding, rather than a slope."""
    return bool(np.isin(columns, (-1, 0, 1)).all())


def strata(codes: Ints, covariates: list[Floats], gaps: list[Bools]) -> Ints:
    """Divide the groups in `codes`, so that the rows of each share their factors' levels and have similar gaps.

    Tissues and batches differ in spread as well as in mean, and a sample with many gaps looks quiet in both
    tables. Shuffling across such groups would make that likeness look like evidence.
    """
    for columns in filter(is_factor, covariates):
        crossed = np.unique(np.column_stack([codes, columns]), axis=0, return_inverse=True)[1].ravel()
        if _enough_shuffles(crossed):
            codes = crossed
    if not gaps:
        return codes
    pattern = np.hstack([mask[:, mask.any(axis=0)] / math.sqrt(mask.shape[1]) for mask in gaps])
    waiting = list(range(codes.max() + 1))
    while waiting:
        code = waiting.pop(0)
        members = np.flatnonzero(codes == code)
        finer = codes.copy()
        finer[members[_split(pattern[members])]] = codes.max() + 1
        if finer.max() > codes.max() and _enough_shuffles(finer):
            codes = finer
            waiting += [code, codes.max()]
    return codes


def _enough_shuffles(codes: Ints) -> bool:
    sizes = np.bincount(codes)
    return 2 * len(sizes) <= len(codes) and sum(math.lgamma(size + 1) for size in sizes) >= math.log(_LEAST_SHUFFLES)


def _split(pattern: Floats) -> Bools:
    """One side of the main division in the samples' gaps; no sample if chance could explain that division."""
    nobody = np.zeros(len(pattern), bool)
    centred = pattern - pattern.mean(axis=0)
    if len(pattern) < 2 * _LEAST_GAP_GROUP or not centred.any():
        return nobody
    leading = spectrum(centred)[0][-1]
    side = leading * np.sign(leading[np.abs(leading).argmax()]) > 1e-9
    smaller = min(side.sum(), (~side).sum())
    if smaller < _LEAST_GAP_GROUP:
        return nobody
    contrast = np.square(centred[side].mean(axis=0) - centred[~side].mean(axis=0)).sum()
    by_chance = np.square(centred).sum() / (len(pattern) - 1) * (1 / side.sum() + 1 / (~side).sum())
    return side if contrast > max(_LEAST_GAP_CONTRAST**2, 2 * by_chance) else nobody


def with_outlying_alone(codes: Ints, genes: Floats) -> Ints:
    """Give a stratum of its own to each row that is outlying in `genes` (rows x genes, with 0 at gaps).

    If it is outlying in the responses too, every gene gains from that, and must gain in the shuffles as well.
    """
    variances = squares(genes.T) / np.maximum(np.count_nonzero(genes, axis=1), 1)
    typical = np.median(variances)
    by_chance = typical * math.sqrt(2 / genes.shape[1])
    deviation = max(1.4826 * np.median(np.abs(variances - typical)), by_chance)
    limit = max(constants.OUTLYING_VARIANCE * typical, typical + constants.OUTLYING_DEVIATIONS * deviation)
    alone = np.where(variances > limit, codes.max() + 1 + np.arange(len(codes)), codes)
    return np.unique(alone, return_inverse=True)[1]
