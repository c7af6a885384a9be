"""LMS, PII and SNR of genes of length 1. Each is a function of one or two weighted sums of squared projections."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Floats
from genesieve.multiresponse.covariance import Covariance, spectrum

STATISTICS = ("pii", "snr", "lms")

_LEAST_REMAINDER = 1e-12


@dataclass(frozen=True)
class Score:
    name: str
    directions: Floats  # rows, one value a sample
    weights: Floats  # sums x directions
    floor: float  # the score of a gene at right angles to every direction

    def __call__(self, genes: Floats) -> Floats:
        return self.from_squares(self.squares(genes))

    def squares(self, genes: Floats) -> Floats:
        projections = self.directions.astype(genes.dtype, copy=False) @ genes
        return np.square(projections, out=projections)

    def from_squares(self, squares: Floats) -> Floats:
        return self.from_sums(self.weights.astype(squares.dtype, copy=False) @ squares)

    def from_sums(self, sums: Floats) -> Floats:
        """Scores from (..., sums, genes). In float64, as a score can lie very near its floor."""
        first = sums[..., 0, :].astype(np.float64)
        if self.name == "lms":
            return first
        remainder = np.maximum(np.subtract(1, sums[..., -1, :], dtype=np.float64), _LEAST_REMAINDER)
        first /= remainder
        first += 1
        first *= self.floor
        return first

    def largest(self, sums: Floats) -> Floats:
        """The best score over the genes. A score of one sum rises with it, so only the largest is converted."""
        if len(self.weights) == 1:
            sums = sums.max(axis=-1, keepdims=True)
        return self.from_sums(sums).max(axis=-1)


def filter_score(name: str, covariance: Covariance) -> Score:
    """PII = 1 / x'C^-1 x and SNR = x'C^-1 x / x'C^-2 x, each written as floor (1 + first / (1 - last))."""
    shares = covariance.shares
    weights = shares[None] if name == "pii" else np.array([shares * (1 - shares), shares * (2 - shares)])
    return Score(name, covariance.directions, weights, covariance.floor)


def marginal_score(y: Floats) -> Score:
    """LMS = |Y'x|^2."""
    directions, values = spectrum(y)
    return Score("lms", directions, values[None], 0.0)


def three_scores(y: Floats, covariance: Covariance) -> list[Score]:
    """In the order of STATISTICS."""
    return [filter_score("pii", covariance), filter_score("snr", covariance), marginal_score(y)]


def published_scale(samples: int) -> Floats:
    """What takes each of the three scores from genes of length 1 to genes of deviation 1."""
    return np.array([1 / (samples - 1), 1, 1 / (samples - 1)])


def scores_of_all(scorers: list[Score], genes: Floats) -> Floats:
    """Scorers x genes."""
    return np.array([scorer(genes) for scorer in scorers])
