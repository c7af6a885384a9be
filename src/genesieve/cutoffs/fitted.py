"""Limits from a distribution fitted to the scores. Each is infinite where the scores allow no fit."""

import math

import numpy as np

from genesieve.arrays import Floats

# Below this squared coefficient of variation, values differ by round-off alone.
_NO_SPREAD = 1e-13


def gamma_limit(values: Floats, level: float) -> float:
    """The upper `level` quantile of a gamma with location 0, fitted by maximum likelihood to the positive values.

    Our reading of the Gamma rule of Tarazona et al. (2012).

    Parameters
    ----------
    values : (genes,)
        Leverage or SPE.
    level : float
        The share of the fitted distribution that lies above the limit.

    Returns
    -------
    float
        Genes strictly above it are selected. Infinity where the values allow no fit.

    Examples
    --------
    >>> round(gamma_limit(np.arange(1.0, 11), 0.01), 1)
    16.0
    """
    from scipy import special

    positive = values[values > 0].astype(np.float64, copy=False)
    if len(positive) < 2:
        return np.inf
    mean = float(positive.mean())
    spread = math.log(mean) - float(np.log(positive, out=positive).mean())
    if not spread > _NO_SPREAD:
        return np.inf
    shape = _gamma_shape(spread)
    return float(special.gammainccinv(shape, level)) * mean / shape


def _gamma_shape(spread: float) -> float:
    """Solve log(shape) - digamma(shape) = spread, by Newton steps on 1 / shape from a start within 1.5%."""
    from scipy import special

    shape = (3 - spread + math.sqrt((spread - 3) ** 2 + 24 * spread)) / (12 * spread)
    if shape > 1e5:  # the start is exact to 1e-10 here, and the steps would only add cancellation
        return shape
    for _ in range(4):
        excess = math.log(shape) - special.digamma(shape) - spread
        shape = 1 / (1 / shape + excess / (shape - shape**2 * special.zeta(2, shape)))
    return float(shape)


def box_limit(spe: Floats, level: float) -> float:
    """The upper `level` quantile of the scaled chi-square that has the mean and variance of `spe`.

    With m and v for those, it is v / 2m times that of chi-square with 2 m^2 / v degrees (Tarazona et al. 2012).

    Parameters
    ----------
    spe : (genes,)
    level : float
        The share of the fitted distribution that lies above the limit.

    Returns
    -------
    float
        Genes strictly above it are selected. Infinity where the values allow no fit.

    Examples
    --------
    >>> round(box_limit(np.arange(1.0, 11), 0.03), 1)
    12.4
    """
    from scipy import special

    if len(spe) < 2:
        return np.inf
    mean = float(spe.mean(dtype=np.float64))
    if not mean > 0:
        return np.inf
    spread = float((spe / mean).var(ddof=1, dtype=np.float64))
    if not spread > _NO_SPREAD:
        return np.inf
    return mean * spread / 2 * float(special.chdtri(2 / spread, level))


def jackson_mudholkar_limit(eigenvalues: Floats, level: float) -> float:
    """The upper `level` quantile of SPE, by the normal approximation to SPE^h0 that Tarazona et al. (2012) name.

        limit = t1 (1 + z h0 sqrt(2 t2) / t1 + t2 h0 (h0 - 1) / t1^2)^(1 / h0),    h0 = 1 - 2 t1 t3 / (3 t2^2)

    t_i is the sum of the eigenvalues' i-th powers, and z the normal quantile.

    Parameters
    ----------
    eigenvalues : (components,)
        The discarded components' squared singular values, over the number of genes.
    level : float
        The share of the fitted distribution that lies above the limit.

    Returns
    -------
    float
        Genes strictly above it are selected. Infinity where the values allow no fit.

    Examples
    --------
    >>> round(jackson_mudholkar_limit(np.ones(4), 0.01), 1)
    13.3
    """
    from scipy import special

    total = float(eigenvalues.sum())
    if not total > 0:
        return np.inf
    t2, t3 = (float(np.sum((eigenvalues / total) ** power)) for power in (2, 3))
    h0 = 1 - 2 * t3 / (3 * t2**2)
    slope = -float(special.ndtri(level)) * math.sqrt(2 * t2) + t2 * (h0 - 1)
    if h0 * slope <= -1:  # the normal quantile lies outside the range of SPE^h0
        return np.inf if h0 < 0 else 0.0
    return total * math.exp(math.log1p(h0 * slope) / h0 if h0 else slope)
