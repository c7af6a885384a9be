"""How noisy each sample and group is, over all genes."""

import numpy as np

from genesieve.arrays import Floats, Ints, squares
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.pilot import Pilot
from genesieve.factorial.genes.variances import group_sums
from genesieve.factorial.model.fit import TINY
from genesieve.linalg import spectrum

_ROUNDS = 10
_ROUND_OFF = 1e-6


def sample_weights(pilot: Pilot) -> Floats:
    """By row: 1, or less for a row that the other rows predict badly (4).

    The effects are left in, so that of two replicates the bad one can be told, and no sample's cell sways its weight.
    """
    regression = pilot.regression
    values = pilot.fitted.residuals + regression.model @ pilot.fitted.coordinates
    dimensions = regression.residual_df + regression.effects
    values = values / np.sqrt(pilot.prior.variance(squares(values), dimensions) * values.shape[1])
    axes, sizes = spectrum(values)
    ridge = max(sizes.sum(), TINY) / values.shape[1]
    free = 1 - regression.leverage + squares(regression.model.T)
    outside = np.maximum(free - squares(axes), 0)
    precision = outside / ridge + (1 / (sizes + ridge)) @ axes**2
    judged = free > _ROUND_OFF
    variances = np.where(judged, free / np.maximum(precision, TINY), 0)
    return 1 / np.maximum(variances / (CONSTANTS.sound_sample * np.median(variances[judged])), 1)


def group_weights(pilot: Pilot, groups: Ints) -> Floats:
    """By row: one over its group's variance, shrunk by as much as so few independent genes leave it uncertain (5)."""
    sums, df = group_sums(pilot.regression.leverage, groups, pilot.fitted, pilot.present)
    df = df.mean(axis=1)
    known = (df > _ROUND_OFF) & sums.any(axis=1)
    if known.sum() < 2:
        return np.ones(len(groups))
    sums = sums[known]
    df = df[known]
    variances = np.ones(len(df))
    for _ in range(_ROUNDS):
        variances = sums @ (1 / ((1 / variances) @ sums + pilot.prior.sums + TINY)) / df
        variances /= np.average(variances, weights=df)
    errors = 2 / (df * pilot.sure_genes)
    spread = max(np.var(variances, ddof=1) - errors.mean(), 0)
    shrunk = np.ones(len(known))
    shrunk[known] += (variances - 1) * spread / (spread + errors)
    return 1 / shrunk[groups]
