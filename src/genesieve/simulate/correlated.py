"""Standard normal variables, samples x variables, with a chosen correlation among the variables."""

import math

import numpy as np

from genesieve.arrays import Floats


def autoregressive(rng: np.random.Generator, rows: int, columns: int, correlation: float) -> Floats:
    """Variables d apart have the correlation to the power d."""
    from scipy.linalg.lapack import dtbtrs

    shocks = rng.standard_normal((rows, columns))
    shocks[:, 1:] *= math.sqrt(1 - correlation**2)
    # x[j] - correlation * x[j - 1] = shock[j] is a bidiagonal system.
    bands = np.repeat([[1.0], [-correlation]], columns, axis=1)
    return dtbtrs(bands, shocks.T, uplo="L", overwrite_b=True)[0].T


def in_blocks(rng: np.random.Generator, rows: int, columns: int, correlation: float, size: int) -> Floats:
    """Any two variables within a run of `size` have the correlation, and different runs have none."""
    block = np.arange(columns) // size
    values = rng.normal(0, math.sqrt(1 - correlation), (rows, columns))
    values += rng.normal(0, math.sqrt(correlation), (rows, block[-1] + 1))[:, block]
    return values


def with_factors(rng: np.random.Generator, rows: int, share: float, directions: Floats) -> Floats:
    """Latent factors make up `share` of each variable's variance. `directions` is factors x variables."""
    loadings = directions * (math.sqrt(share) / np.linalg.norm(directions, axis=0))
    values = rng.normal(0, math.sqrt(1 - share), (rows, directions.shape[1]))
    values += rng.standard_normal((rows, len(directions))) @ loadings
    return values
