"""The width of confidence intervals."""

import numpy as np
from scipy import special

from genesieve.arrays import Floats


def t_multiplier(df: Floats, level: float) -> Floats:
    """For each of `df`, the 1 - level / 2 quantile of Student's t: an interval's half-width in standard errors.

    Quantiles are slow, so degrees of freedom that agree to two decimals share one. Saved results rely on this rounding
    for their intervals.
    """
    distinct, where = np.unique(np.round(df, 2), return_inverse=True)
    return special.stdtrit(distinct, 1 - level / 2)[where]
