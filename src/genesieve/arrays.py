"""The array types, and the sum, that every kernel shares."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def squares(values: Floats) -> Floats:
    """Sums of squares down the columns, of one matrix or of each in a stack."""
    return np.einsum("...ij,...ij->...j", values, values)
