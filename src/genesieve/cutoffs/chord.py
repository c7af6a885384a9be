"""The elbow of a curve of sorted scores."""

import numpy as np

from genesieve.arrays import Floats

_ROUND_OFF = 1e-12


def elbow(scores: Floats) -> float:
    """The score that lies farthest below the chord of the sorted curve. Keep the scores strictly above it.

    A curve with no point below its chord has its elbow at the top, and keeps nothing. The rule is from
    Oftadeh's thesis; looking only below the chord is ours.

    Parameters
    ----------
    scores : (genes,)
        Those that are not finite take no part.

    Returns
    -------
    float
        The limit.

    Examples
    --------
    >>> elbow(np.array([10, 9, 2, 1.5, 1]))
    2.0
    """
    curve = np.sort(scores)
    curve = curve[np.searchsorted(curve, -np.inf, "right") : np.searchsorted(curve, np.inf)][::-1]
    if not len(curve):
        return np.inf
    top = float(curve[0])
    bottom = float(curve[-1])
    # The vertical gap is proportional to the distance from the chord, whatever the axes' units.
    gap = np.linspace(top, bottom, len(curve)) - curve
    farthest = gap.argmax()
    return float(curve[farthest]) if gap[farthest] > _ROUND_OFF * max(abs(top), abs(bottom)) else top
