"""Linear binning: a histogram that keeps the values' mean."""

import numpy as np

from genesieve.arrays import Floats, Ints


def linear_counts(below: Ints, upper: Floats, points: int) -> Floats:
    """The weight at each of so many `points`.

    Each value gives the share `upper` to the point above it, and the rest to the point `below` it. Both arrays have
    one shape, and no value lies at the last point.
    """
    raised = np.bincount(below.ravel(), upper.ravel(), points)
    counts = np.subtract(np.bincount(below.ravel(), minlength=points), raised, dtype=float)
    counts[1:] += raised[:-1]
    return counts
