"""The test for a broad effect: how much of a gene all responses together leave unexplained."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse.cached import cached
from genesieve.multiresponse.covariance import shrunk_covariance
from genesieve.multiresponse.evidence.tails import beta_evidence

_TINY = np.float32(1e-7)
_LEAST_SHARE = 1e-3  # a direction with less is round-off, or as good as that
_LEAST_ROOM = 1e-3
_USUAL_LEVEL = 0.05


@dataclass(frozen=True)
class BroadTest:
    """A gene's miss is v = (1 - a'c) / (1 - b'c), with c its squared projections on the directions: equation 3."""

    directions: Floats  # orthonormal rows, at right angles to `basis`
    weights: Floats  # the row a, and for SNR the row b
    basis: Floats
    strata: Ints
    genes: int  # how many are tested in all
    credit: float  # the noise of a gene's own rows may lower its p-value by the number of rows to this power

    @classmethod
    def against(
        cls, responses: Floats, basis: Floats, strata: Ints, statistic: str, h: float, genes: int, credit: float = 0
    ) -> "BroadTest":
        """`responses` is rows x responses, at right angles to the orthonormal columns of `basis`."""
        covariance = shrunk_covariance(responses, h)
        if h:
            covariance = covariance.without(basis)
        kept = covariance.shares > _LEAST_SHARE
        excess = covariance.excess[kept].astype(float)
        shares = excess / (excess + covariance.floor)
        if statistic == "snr":
            weights = [shares * (2 - shares), shares]
        elif statistic == "lms":
            weights = [excess / (excess.max(initial=0) + covariance.floor)]
        else:
            weights = [shares]
        return cls(covariance.directions[kept], np.array(weights), basis, strata, genes, credit)

    def misses(self, genes: Floats) -> Floats:
        """Of genes of length 1 (rows x genes, float32)."""
        return _ratio(self._sums(genes))

    def guarded_misses(self, genes: Floats) -> tuple[Floats, Floats]:
        """The `misses`, and their guarded forms."""
        sums = self._sums(genes)
        return _ratio(sums), self.guarded(sums, self._diagonals, genes)

    def guarded(self, sums: Floats, diagonals: Floats, genes: Floats) -> Floats:
        """Equation 5, from the `sums` (..., weights, genes) and the `diagonals` (..., weights, rows)."""
        squared = np.square(genes)
        lifts = _odds((diagonals.reshape(-1, len(genes)) @ squared).reshape(sums.shape))
        lifts /= self._usual_odds * self._allowance
        least = _odds(self._by_stratum @ squared) / self._usual_odds if self.strata.any() else np.float32(1)
        np.maximum(lifts, np.maximum(least, 1), out=lifts)
        misses = _ratio(sums)
        lifts *= misses
        return lifts / (lifts + (1 - misses))

    def diagonals(self, directions: Floats) -> Floats:
        """(..., weights, rows): times a gene's squares, these give its sums if the rows were unrelated to each other.

        A row keeps only the share `room` of itself once the basis is projected out, in the responses and in a gene.
        """
        room = 1 - np.einsum("ij,ij->i", self.basis, self.basis)
        sums = self.weights.astype(np.float32) @ np.square(directions)
        usual = (self.weights.sum(axis=1, keepdims=True) / room.sum()).astype(np.float32)
        room = np.maximum(room, _LEAST_ROOM).astype(np.float32)
        return usual + (sums - usual * room) / room**2

    def evidence(self, misses: Floats) -> Floats:
        """-log p of these misses, under equation 4."""
        return beta_evidence(misses, *self._shape)

    def miss_at(self, p: Floats | float) -> Floats:
        return betaincinv(*self._shape, p)

    def _sums(self, genes: Floats) -> Floats:
        projections = self._single_directions @ genes
        return self.weights.astype(np.float32) @ np.square(projections, out=projections)

    @cached
    def _shape(self) -> tuple[float, float]:
        """Equation 4: the beta distribution with the mean and variance of a Gaussian gene's miss."""
        dimensions = len(self.basis) - self.basis.shape[1]
        rest = max(dimensions - len(self.directions), 0)
        above = 1 - self.weights[0]
        below = 1 - self.weights[1] if len(self.weights) > 1 else np.ones(len(above))
        total = below.sum() + rest
        mean = (above.sum() + rest) / total
        scatter = np.square(above - mean * below).sum() + rest * (1 - mean) ** 2
        variance = 2 * scatter / total**2 * dimensions / (dimensions + 2)
        size = np.clip(mean * (1 - mean) / max(variance, 1e-30) - 1, 1e-3, 1e9)
        return float(mean * size), float(max((1 - mean) * size, 1e-3))

    @cached
    def _usual_odds(self) -> np.float32:
        a, b = self._shape
        return np.float32(b / a)

    @cached
    def _allowance(self) -> np.float32:
        """The factor on a gene's odds that is worth the credit, at the usual limit of significance."""
        if not self.credit:
            return np.float32(1)
        usual = _USUAL_LEVEL / self.genes
        misses = self.miss_at(np.array([usual, min(usual * len(self.basis) ** self.credit, 0.5)]))
        strict, lenient = 1 / np.clip(misses, 1e-12, 1 - 1e-12) - 1
        return np.float32(min(strict / lenient, 1e12))

    @cached
    def _by_stratum(self) -> Floats:
        """The diagonals, averaged over each stratum. Shuffles leave these as they are, so they earn no credit."""
        means = np.array([np.bincount(self.strata, row) for row in self._diagonals]) / np.bincount(self.strata)
        return means[:, self.strata].astype(np.float32)

    @cached
    def _single_directions(self) -> Floats:
        return self.directions.astype(np.float32, copy=False)

    @cached
    def _diagonals(self) -> Floats:
        return self.diagonals(self._single_directions)


def _ratio(sums: Floats) -> Floats:
    """The misses (..., genes), from the sums a'c and b'c (..., weights, genes)."""
    left = np.maximum(1 - sums, _TINY)
    return left[..., 0, :] if left.shape[-2] == 1 else left[..., 0, :] / left[..., 1, :]


def _odds(sums: Floats) -> Floats:
    """(1 - v) / v of those misses v."""
    return 1 / _ratio(sums) - 1
