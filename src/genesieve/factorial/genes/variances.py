"""Each gene's variance in each group of samples."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Bools, Floats, Ints
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.moderation import df_of_scatter, log_variance_moments
from genesieve.factorial.model.fit import TINY
from genesieve.factorial.model.regression import Fitted
from genesieve.linalg import indicators

_ROUND_OFF = 1e-16  # of a gene's residual sum of squares
_LEAST_RATIO = 1e-4  # of a group's variance to its gene's, so that values that nearly tie have a logarithm


def group_sums(leverage: Floats, groups: Ints, fitted: Fitted, present: Bools | None) -> tuple[Floats, Floats]:
    """Groups x genes: the residual sums of squares, and their degrees of freedom.

    `present` marks the rows that have a value; None is all. A group whose values all tie, as zeros do, shows no noise.
    """
    members = indicators(groups).T
    sums = members @ fitted.residuals**2
    df = (members @ (1 - leverage))[:, None]
    if present is not None:
        df = np.maximum(df - members @ ~present, _ROUND_OFF)
        df = df * (fitted.df / df.sum(axis=0))
    return sums, np.maximum(df, 0).round(9) * (sums >= _ROUND_OFF * sums.sum(axis=0))


@dataclass(frozen=True)
class Spread:
    """How far one gene's variance differs between groups."""

    df: float = np.inf  # of the prior on a group's variance about its gene's
    skewness: float = 0.0  # squared: that of gamma-distributed noise which would scatter the variances as much

    def ratios(self, sums: Floats, df: Floats) -> Floats:
        """Groups x genes: each group's variance over its gene's (8)."""
        pooled = np.maximum(sums.sum(axis=0) / np.maximum(df.sum(axis=0), TINY), TINY)
        ratios = sums / pooled  # then in place, as fresh memory costs more than the arithmetic
        ratios -= df
        ratios *= df > 0
        ratios /= df + self.df
        ratios += 1
        return ratios


def fit_spread(sums: Floats, df: Floats) -> Spread:
    """Match the scatter of the groups' log variances within genes. Both arrays are groups x genes."""
    usable = (df > 0.5) & (sums > 0)
    usable &= usable.sum(axis=0) > 1
    genes = usable.any(axis=0)
    if genes.sum() < CONSTANTS.least_genes:
        return Spread()
    usable = usable[:, genes]
    df = np.where(usable, df[:, genes], df[:, genes].max(axis=1, initial=1, keepdims=True))
    variances = sums[:, genes] / df
    bias, scatter = log_variance_moments(df)
    logs = np.log(np.maximum(variances, _LEAST_RATIO * variances.mean(axis=0))) - bias
    deviations = logs - logs.mean(axis=0, where=usable)
    observed = np.sum(deviations**2, where=usable) / (usable.sum() - genes.sum())
    prior_df = df_of_scatter(float(observed - np.broadcast_to(scatter, df.shape).mean(where=usable)))
    size = 1 + 1 / np.mean(1 / df, where=usable)
    return Spread(prior_df, float(min(4 * size / (3 * prior_df), CONSTANTS.most_skewness)))
