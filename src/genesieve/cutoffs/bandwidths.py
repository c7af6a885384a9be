"""Rules for the bandwidth of a kernel density estimate, with the constants and search ranges of R 4.2.

Each takes values that are not all equal, and gives the kernel's standard deviation.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial.hermite_e import hermeval

from genesieve.arrays import Floats

_BINS = 1000


def _spread(values: Floats, normal_iqr: float) -> float:
    """The smaller of the deviation and its estimate from the quartiles, unless those coincide."""
    deviation = float(values.std(ddof=1))
    low, high = np.quantile(values, [0.25, 0.75])
    return min(deviation, float(high - low) / normal_iqr) or deviation


def _silverman(values: Floats) -> float:
    return 0.9 * _spread(values, 1.34) * len(values) ** -0.2


def _scott(values: Floats) -> float:
    return 1.06 * _spread(values, 1.34) * len(values) ** -0.2


class _Pairs:
    """The distances between all pairs of values, binned so that a sum over pairs costs the same at any size."""

    def __init__(self, values: Floats) -> None:
        width = 1.01 * np.ptp(values) / _BINS
        bins = np.trunc(values / width)
        filled = np.bincount((bins - bins.min()).astype(np.intp)).astype(np.float64)
        self.counts = 2 * np.correlate(filled, filled, "full")[len(filled) - 1 :]
        self.counts[0] = self.counts[0] / 2 - len(values)
        self.distances = width * np.arange(len(filled))

    def total(self, order: int, deviation: float) -> float:
        """The sum, over ordered pairs of two values, of an even derivative of the normal density at their distance."""
        return float(self.counts @ _normal_derivative(self.distances, order, deviation))


def _normal_derivative(at: Floats | float, order: int, deviation: float) -> Floats:
    z = at / deviation
    return hermeval(z, [0] * order + [1]) * np.exp(-z * z / 2) / (math.sqrt(2 * math.pi) * deviation ** (order + 1))


def _roughness(size: int) -> float:
    """The normal kernel's integrated square over the sample size: the variance part of the error at bandwidth 1."""
    return 1 / (2 * math.sqrt(math.pi) * size)


def _oversmoothed(spread: float, size: int) -> float:
    return 1.144 * spread * size**-0.2


def _cross_validated(values: Floats, pair_term: Callable[[_Pairs, float], float]) -> float:
    from scipy.optimize import minimize_scalar

    size = len(values)
    pairs = _Pairs(values)
    widest = _oversmoothed(float(values.std(ddof=1)), size)
    found = minimize_scalar(
        lambda h: _roughness(size) / h + pair_term(pairs, h) / size**2,
        bounds=(widest / 10, widest),
        method="bounded",
        options={"xatol": widest / 100},
    )
    return float(found.x)


def _unbiased(values: Floats) -> float:
    return _cross_validated(values, lambda pairs, h: pairs.total(0, h * math.sqrt(2)) - 2 * pairs.total(0, h))


def _biased(values: Floats) -> float:
    return _cross_validated(values, lambda pairs, h: h**4 / 4 * pairs.total(4, h * math.sqrt(2)))


def _sheather_jones(values: Floats) -> float:
    """The bandwidth that equals the optimum under the curvature which a pilot of matching width estimates."""
    from scipy.optimize import brentq

    size = len(values)
    pairs = _Pairs(values)
    spread = _spread(values, 1.349)

    def functional(order: int, pilot: float) -> float:
        with_itself = size * float(_normal_derivative(0.0, order, pilot))
        return abs(pairs.total(order, pilot) + with_itself) / (size * (size - 1))

    ratio = functional(4, 1.24 * spread * size ** (-1 / 7)) / functional(6, 1.23 * spread * size ** (-1 / 9))

    def excess(h: float) -> float:
        return (_roughness(size) / functional(4, 1.357 * ratio ** (1 / 7) * h ** (5 / 7))) ** 0.2 - h

    high = _oversmoothed(spread, size)
    low = high / 10
    # The optimum grows as h^(5/7) at both extremes, so the excess is positive near 0 and negative far out.
    while excess(low) < 0:
        high = low
        low = low / 1.2
    while excess(high) > 0:
        low = high
        high = high * 1.2
    return float(brentq(excess, low, high, xtol=1e-10 * low))


_RULES = {"nrd0": _silverman, "nrd": _scott, "ucv": _unbiased, "bcv": _biased, "SJ": _sheather_jones}
BANDWIDTHS = tuple(_RULES)


def bandwidth(values: Floats, rule: str) -> float:
    """The bandwidth that the named rule gives."""
    unit = float(np.ptp(values))  # the rules take seventh powers, which tiny or huge values would not survive
    return unit * _RULES[rule](values / unit)
