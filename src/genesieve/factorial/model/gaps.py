"""Least squares on the values that are present, gene by gene."""

from collections.abc import Iterator, Sequence

import numpy as np

from genesieve.arrays import Bools, Floats
from genesieve.resampling import batches

# What a gene's values cannot determine is set to 0, effects sooner than blocks, by a ridge too small to move the rest.
_BLOCK_RIDGE, _EFFECT_RIDGE = 1e-12, 1e-10
UNDETERMINED = 1e6  # a variance this many times that of complete data comes from the ridge alone
_BATCH_VALUES = 1 << 19


def covariances(basis: Floats, removed: int, present: Bools) -> Iterator[tuple[slice, Floats]]:
    """For batches of genes, the covariance of the coordinates on the orthonormal `basis`, per unit of noise."""
    width = basis.shape[1]
    ridge = np.diag(np.where(np.arange(width) < removed, _BLOCK_RIDGE, _EFFECT_RIDGE))
    for part in batches(present.shape[1], _BATCH_VALUES // basis.size):
        yield part, np.linalg.inv((basis.T * present[:, part].T[:, None, :]) @ basis + ridge)


def fit_with_gaps(
    basis: Floats, removed: int, tests: Sequence[Floats], values: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Coordinates, each test's sums of squares and degrees of freedom, and the residual degrees of freedom."""
    present = ~np.isnan(values)
    filled = np.where(present, values, 0)
    coordinates = np.empty((basis.shape[1], values.shape[1]))
    sums, df = np.empty((2, len(tests), values.shape[1]))
    residual_df = present.sum(axis=0) - float(basis.shape[1])
    for part, covariance in covariances(basis, removed, present):
        estimate = covariance @ (filled[:, part].T @ basis)[:, :, None]
        # One step of refinement takes out the ridge's bias and the inverse's round-off.
        left = (filled[:, part] - basis @ estimate[:, :, 0].T) * present[:, part]
        estimate += covariance @ (left.T @ basis)[:, :, None]
        coordinates[:, part] = estimate[:, :, 0].T
        short = np.flatnonzero(np.einsum("gii->g", covariance) > UNDETERMINED)
        residual_df[part.start + short] += _undetermined(covariance[short])
        for row, test in enumerate(tests):
            effect, spread = test @ estimate[:, removed:], test @ covariance[:, removed:, removed:] @ test.T
            sums[row, part] = np.maximum((effect * np.linalg.solve(spread, effect)).sum(axis=(1, 2)), 0)
            df[row, part] = len(test)
            df[row, part.start + short] -= _undetermined(spread[short])
    return coordinates, sums, df, residual_df


def _undetermined(covariance: Floats) -> Floats:
    return (np.abs(np.linalg.eigvalsh(covariance)) > UNDETERMINED).sum(axis=1)
