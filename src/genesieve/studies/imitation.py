"""What a pilot says about noise and effects, in a form from which any number of samples can be drawn."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from genesieve.arrays import Floats, Ints

_SURE_F = 200.0  # an effect this clear is found at any size, and needs no shrinking
_F_BINS = 60
_STRENGTHS = 25
_EM_STEPS = 1000


@dataclass(frozen=True)
class Noise:
    """Gaussian noise with each variable's own variance, and the factors that the variables clearly share.

    Resampling the pilot instead would keep its rank, so that a larger experiment would look free of noise.
    """

    loadings: Floats  # factors x variables
    own: Floats  # each variable's deviation apart from the factors

    @classmethod
    def like(cls, residuals: Floats, df: int) -> "Noise":
        """From samples x variables with NaN at gaps, which would have `df` degrees of freedom without gaps."""
        deviation = np.sqrt(np.nansum(residuals**2, axis=0) / np.maximum(df - np.isnan(residuals).sum(axis=0), 1))
        standard = np.nan_to_num(residuals)
        standard /= np.maximum(np.linalg.norm(standard, axis=0), np.finfo(float).tiny)
        eigenvalues, vectors = np.linalg.eigh(standard @ standard.T)
        shared = eigenvalues > (1 + math.sqrt(standard.shape[1] / df)) ** 2  # the Marchenko-Pastur edge
        # Noise alone adds about as much to a shared factor's eigenvalue as the other eigenvalues are on average.
        by_chance = eigenvalues[~shared].sum() / (df - shared.sum())
        loadings = np.sqrt(1 - by_chance / eigenvalues[shared])[:, None] * (vectors[:, shared].T @ standard)
        return cls(loadings * deviation, np.sqrt(1 - np.sum(loadings**2, axis=0)) * deviation)

    def draw(self, rng: np.random.Generator, samples: int) -> Floats:
        values = rng.standard_normal((samples, len(self.own))) * self.own
        values += rng.standard_normal((samples, len(self.loadings))) @ self.loadings
        return values


@dataclass(frozen=True)
class Strengths:
    """How strong each gene's true effect may be, given its F statistic and those of all the other genes.

    The fitted effects would not do: those that stand out in a small pilot owe much of their size to noise, and the
    faint ones that more replicates would find would be missing.
    """

    noncentralities: Floats  # a grid that starts at 0
    cumulative: Floats  # bins of F x the grid: the chance of that noncentrality or a smaller one
    bins: Ints  # per gene
    fitted: Floats  # per gene: the noncentrality that its fitted effect has

    @classmethod
    def like(cls, f: Floats, df: int, df_error: int) -> "Strengths":
        """Fit the share of the genes at each noncentrality by maximum likelihood."""
        f = np.clip(f, 1e-6, _SURE_F)
        # An effect below one deviation of the null's chi-square cannot be told from none.
        grid = np.r_[0, np.geomspace(math.sqrt(2 * df), _SURE_F * df, _STRENGTHS)]
        edges = np.geomspace(0.1, _SURE_F, _F_BINS)[:-1]
        below = special.ncfdtr(df, df_error, np.maximum(grid, 1e-9), edges[:, None])
        # SciPy gives NaN where the chance underflows.
        chance = np.maximum(np.diff(np.nan_to_num(below), axis=0, prepend=0, append=1), 1e-100)
        bins = np.searchsorted(edges, f)
        observed = np.bincount(bins, minlength=_F_BINS) / len(f)
        shares = np.r_[0.5, np.full(_STRENGTHS, 0.5 / _STRENGTHS)]
        for _ in range(_EM_STEPS):
            shares *= (observed / (chance @ shares)) @ chance
        cumulative = np.cumsum(chance * shares, axis=1)
        return cls(grid, cumulative / cumulative[:, -1:], bins, f * df)

    def draw(self, rng: np.random.Generator) -> Floats:
        """For each gene, a factor on its fitted effect; 0 where it does not respond."""
        drawn = (rng.random((len(self.bins), 1)) > self.cumulative[self.bins]).sum(axis=1)
        return np.sqrt(self.noncentralities[drawn] / self.fitted)
