"""Binned kernel density estimates that agree with R 4.2's `density`."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from genesieve.arrays import Floats
from genesieve.cutoffs.binning import linear_counts

_POINTS = 512


def _bounded(shape: Callable[[Floats], Floats], variance: float) -> Callable[[Floats], Floats]:
    """A density on (-1, 1), given for distances from 0, stretched to variance 1."""
    deviation = math.sqrt(variance)
    return lambda z: np.where(z * deviation < 1, deviation * shape(z * deviation), 0.0)


_KERNELS: dict[str, Callable[[Floats], Floats]] = {
    "gaussian": lambda z: np.exp(-z * z / 2) / math.sqrt(2 * math.pi),
    "epanechnikov": _bounded(lambda u: 3 / 4 * (1 - u * u), 1 / 5),
    "rectangular": _bounded(lambda u: np.full_like(u, 1 / 2), 1 / 3),
    "triangular": _bounded(lambda u: 1 - u, 1 / 6),
    "biweight": _bounded(lambda u: 15 / 16 * (1 - u * u) ** 2, 1 / 7),
    "cosine": _bounded(lambda u: (1 + np.cos(np.pi * u)) / 2, 1 / 3 - 2 / math.pi**2),
    "optcosine": _bounded(lambda u: np.pi / 4 * np.cos(np.pi * u / 2), 1 - 8 / math.pi**2),
}
KERNELS = tuple(_KERNELS)


def densities(values: Floats, bandwidth: float, kernels: Iterable[str]) -> Iterator[tuple[Floats, Floats]]:
    """For each kernel, 512 points that reach 3 bandwidths past the values, and the density there."""
    least = values.min()
    most = values.max()
    grid = np.linspace(least - 3 * bandwidth, most + 3 * bandwidth, _POINTS)
    bins, step = np.linspace(least - 7 * bandwidth, most + 7 * bandwidth, _POINTS, retstep=True)

    position = (values - bins[0]) / step
    left = np.minimum(position.astype(np.intp), _POINTS - 2)
    mass = linear_counts(left, position - left, _POINTS) / len(values)

    # R 4.2 samples the kernel at steps 0.1% shorter than the bins', and published lists depend on it.
    lags = np.abs(np.arange(1 - _POINTS, _POINTS)) * (step / bandwidth * (2 * _POINTS - 2) / (2 * _POINTS - 1))
    for kernel in kernels:
        # A direct sum, because an FFT fills empty stretches with round-off that has minima of its own.
        binned = np.convolve(_KERNELS[kernel](lags), mass, "valid") / bandwidth
        yield grid, np.interp(grid, bins, binned)
