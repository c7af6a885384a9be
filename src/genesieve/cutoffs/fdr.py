"""False-discovery rates from p-values."""

import numpy as np

from genesieve.arrays import Floats


def benjamini_hochberg(p: Floats) -> Floats:
    """The q-value of each p-value. NaN stands for a test that was not made, and stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    raw = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(raw[::-1])[::-1]
    return q
