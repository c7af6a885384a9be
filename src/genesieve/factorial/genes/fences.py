"""Outlying values, pulled in."""

import numpy as np

from genesieve.arrays import Bools, Floats, squares

_FENCE = 2.5  # robust deviations from the median
_ROUNDS = 2  # the first fit still follows the outliers
_LEAST_SPREAD = 0.25  # of the ordinary deviation, for genes whose values mostly tie


def fences_of(values: Floats) -> Floats:
    """The bounds beyond which a centred gene's values are outliers. They ignore the design, so shuffles stay fair."""
    ordered = np.sort(np.ascontiguousarray(values.T))
    last = len(values) - 1
    low, median, high = ((ordered[:, last * k // 4] + ordered[:, -(-last * k // 4)]) / 2 for k in (1, 2, 3))
    reach = _FENCE * np.maximum((high - low) / 1.349, _LEAST_SPREAD * np.sqrt(squares(values) / last))
    return np.array([median - reach, median + reach])


def clipped(values: Floats, fences: Floats) -> Floats:
    raised = np.maximum(values, fences[0])
    return np.minimum(raised, fences[1], out=raised)


def clipped_around(values: Floats, basis: Floats, used: Bools) -> Floats:
    """Each gene pulled in around its fit on the columns of the orthonormal `basis` that it has `used`."""
    pulled = values
    for _ in range(_ROUNDS):
        fitted = basis @ (basis.T @ pulled * used)
        pulled = clipped(values - fitted, fences_of(values - fitted)) + fitted
    return pulled
