"""Standard errors of scores and loadings, by the wild bootstrap.

A resample keeps the fitted values and gives each sample's residuals, or each subject's, a random sign. That is a
linear map of the samples, so no resample is ever made gene by gene.
"""

from collections.abc import Mapping

import numpy as np

from genesieve.arrays import Floats, squares
from genesieve.factorial.decomposition import Components
from genesieve.factorial.model.design import Design
from genesieve.factorial.model.fit import TINY, Fit
from genesieve.resampling import batches, random_signs, stream

RESAMPLES = 200
MARGIN = 1.96  # standard errors either side, for 95%
_BATCH_VALUES = 1 << 22


def standard_errors(
    fit: Fit, parts: Mapping[str, Components], loadings: bool, seed: int
) -> dict[str, tuple[Floats, Floats | None]]:
    """By term: of the scores (samples x kept) and, if asked, of the loadings (kept x genes).

    With U D V' a resample's kept components, and R the rotation that takes its scores U D nearest to the data's
    (orthogonal Procrustes), the errors are the deviations of U D R and of V R over the resamples. Ours.
    """
    return {term: _errors(fit, part, loadings, stream(seed, "bootstrap", term)) for term, part in parts.items()}


def _errors(fit: Fit, components: Components, loadings: bool, rng: np.random.Generator) -> tuple[Floats, Floats | None]:
    kept = components.kept
    largest_first = slice(None, -kept - 1, -1)
    scores = []
    filters = []  # take the data to a resample's loadings
    for batch in batches(RESAMPLES, _BATCH_VALUES // components.maps.size):
        maps = components.maps + _resampled_noise(fit.design, components.maps, batch.stop - batch.start, rng)
        variances, axes = np.linalg.eigh(fit.grams(maps))
        axes = axes[..., largest_first]
        lengths = np.sqrt(np.maximum(variances[:, None, largest_first], TINY))
        unrotated = axes * lengths
        # Components of a resample come with any sign and may trade places: rotate them onto the data's.
        left, _, right = np.linalg.svd(unrotated[:, :kept].swapaxes(1, 2) * np.sqrt(components.variances[:kept]))
        scores.append(unrotated @ left @ right)
        if loadings:
            filters.append(((axes / lengths) @ left @ right).swapaxes(1, 2) @ maps)
    score_errors = np.sqrt(squares(_deviations(scores).transpose(2, 0, 1) @ components.axes.T)).T
    if not loadings:
        return score_errors, None
    spread = _deviations(filters).swapaxes(0, 1)
    blocks = fit.over_parts(lambda part: squares(spread @ fit.completed(part)), "Resampling loadings")
    return score_errors, np.sqrt(np.hstack(list(blocks))) * fit.scale


def _deviations(resamples: list[Floats]) -> Floats:
    """Scaled so that their sums of squares over the first axis are variances."""
    values = np.concatenate(resamples)
    return (values - values.mean(axis=0)) / np.sqrt(len(values) - 1)


def _resampled_noise(design: Design, maps: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Resamples x df x samples: what takes the data to each resample's noise in the `maps` (df x samples).

    In each stratum that noise is s_i e_i / sqrt(1 - h_i), for the residual e_i, its leverage h_i and a random sign s_i.
    """
    noise = np.zeros((count, *maps.shape))
    for stratum in design.strata:
        rows = stratum.rows
        regression = stratum.regression
        on_rows = maps @ design.columns[:, stratum.positions] @ stratum.solver @ regression.model.T
        repeated = rows.subjects.any()
        units = rows.subjects if repeated else np.arange(len(rows.subjects))
        signs = random_signs(rng, count, 1, units.max() + 1)[:, :, units]
        # Residuals are smaller than the noise by what the fit took. A subject's own level takes nothing from contrasts.
        taken = squares(regression.model.T) if repeated else regression.leverage
        flipped = (on_rows / np.sqrt(np.maximum(1 - taken, 1e-9)) * signs).reshape(-1, len(units))
        noise += rows.on_samples(regression.residuals(flipped.T).T).reshape(noise.shape)
    return noise
