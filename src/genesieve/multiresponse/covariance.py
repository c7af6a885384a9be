"""The samples x samples covariance of the responses, held as a multiple of the identity plus a low-rank part."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Floats
from genesieve.errors import InputError

_SHRINKAGE_BOUNDS = (0.01, 0.99)
_ROUND_OFF = 1e-12


@dataclass(frozen=True)
class Covariance:
    """C = floor I + directions' diag(excess) directions."""

    floor: float  # rho mu
    directions: Floats  # orthonormal rows, one value a sample
    excess: Floats

    @property
    def shares(self) -> Floats:
        """floor C^-1 = I - directions' diag(shares) directions."""
        return self.excess / (self.excess + self.floor)

    def solve(self, columns: Floats) -> Floats:
        """floor C^-1 columns."""
        return columns - self.directions.T @ (self.shares[:, None] * (self.directions @ columns))

    def without(self, basis: Floats) -> "Covariance":
        """The covariance once orthonormal columns are projected out of the responses. The floor stays."""
        if not basis.size:
            return self
        factor = self.directions.T * np.sqrt(self.excess)
        return Covariance(self.floor, *spectrum(factor - basis @ (basis.T @ factor)))


def spectrum(factor: Floats) -> tuple[Floats, Floats]:
    """The eigenvectors, as rows, and the positive eigenvalues of factor factor', from the smaller Gram matrix."""
    if len(factor) <= factor.shape[1]:
        return _positive(factor @ factor.T)
    vectors, values = _positive(factor.T @ factor)
    return (vectors / np.sqrt(values)[:, None]) @ factor.T, values


def _positive(symmetric: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(symmetric)
    kept = values > _ROUND_OFF * values.max(initial=0)
    return vectors.T[kept], values[kept]


def shrunk_covariance(z: Floats, h: float = 0.0) -> Covariance:
    """Threshold S = ZZ'/J at h sqrt(log(n) / J), and shrink it towards the identity as Ledoit and Wolf do."""
    samples, responses = z.shape
    squares = z * z
    if h:
        sample = z @ z.T / responses
        kept = np.abs(sample) > h * np.sqrt(np.log(samples) / responses)
        sample *= kept
        trace, norm, fourth = np.trace(sample), np.vdot(sample, sample), (squares @ squares.T).sum(where=kept)
        directions, values = _positive(sample)
    else:
        directions, values = spectrum(z / np.sqrt(responses))
        trace, norm, fourth = values.sum(), values @ values, np.square(squares.sum(axis=0)).sum()
    if not trace > 0:
        remedy = f"h={h:g} removes all of it; the published h is 0.005" if h else "the responses do not vary"
        raise InputError(f"The covariance of the responses is zero: {remedy}.")
    mu = trace / samples
    spread = norm / samples - mu**2
    noise = (fourth - responses * norm) / (samples * responses**2)
    rho = float(np.clip(noise / spread, *_SHRINKAGE_BOUNDS)) if spread > 0 else _SHRINKAGE_BOUNDS[1]
    return Covariance(rho * float(mu), directions, (1 - rho) * values)
