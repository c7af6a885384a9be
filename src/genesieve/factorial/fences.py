"""Outlying values, pulled in."""

import numpy as np

from genesieve.arrays import Floats
from genesieve.factorial.subspaces import squares

_FENCE = 2.5  # robust deviations from the median
_LEAST_SPREAD = 0.25  # of the ordinary deviation, for genes whose values mostly tie


def fences_of(values: Floats) -> Floats:
    """The bounds beyond which a centred gene's values are outliers. They ignore the design, so shuffles stay fair."""
    ordered = np.sort(np.ascontiguousarray(values.T))
    last = len(values) - 1
    low, median, high = ((ordered[:, last * k // 4] + ordered[:, -(-last * k // 4)]) / 2 for k in (1, 2, 3))
    reach = _FENCE * np.maximum((high - low) / 1.349, _LEAST_SPREAD * np.sqrt(squares(values) / last))
    return np.array([median - reach, median + reach])


def clipped(values: Floats, fences: Floats) -> Floats:
    """In place."""
    return np.minimum(np.maximum(values, fences[0], out=values), fences[1], out=values)
