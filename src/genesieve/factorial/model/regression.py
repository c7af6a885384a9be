"""Weighted least squares of many genes on one design, each gene on the rows where it has a value.

Each subject's own level is taken out by subtracting means, so the work grows with the subjects and not their square.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.linalg import span, weighted_grams, without
from genesieve.resampling import batches

# What a gene's values cannot determine is set to 0, effects sooner than blocks, by a ridge too small to move the rest.
_BLOCK_RIDGE = 1e-12
_EFFECT_RIDGE = 1e-10
UNDETERMINED = 1e6  # a variance this many times that of complete data comes from the ridge alone
_DENSE_LEVELS = 32
_BATCH_VALUES = 1 << 18

Presence: TypeAlias = Bools | Floats  # rows x genes: 0 at a gap, and under 1 for a value that counts less


@dataclass(frozen=True)
class Fitted:
    """Some genes' fit. Every array has the genes on its last axis."""

    coordinates: Floats  # of the effects, on `Regression.model`
    nuisance: Floats  # on the other columns of the basis
    mean: Floats  # of the fitted values over all rows, weighted, on the scale of the values
    residuals: Floats  # weighted, and 0 at the gaps
    df: Floats  # of the residuals


@dataclass(frozen=True)
class Regression:
    """The model sqrt(w_i) y_i = sqrt(w_i) a_s(i) + q_i' c + e_i, for row i of subject s(i)."""

    basis: Floats  # rows x columns, orthonormal and free of the subjects' levels: nuisance, then effects
    effects: int  # how many of the columns are effects
    subjects: Ints  # by row. One subject for all rows is the intercept
    root_weights: Floats  # by row

    @classmethod
    def of(cls, columns: Floats, nuisance: Floats, subjects: Ints, weights: Floats) -> tuple["Regression", Floats]:
        """The regression on `columns`, and the matrix that takes its coordinates to their coefficients.

        The `nuisance` columns are of a length near 1, or round-off.
        """
        levels = cls(columns[:, :0], 0, subjects, np.sqrt(weights))
        roots = levels.root_weights[:, None]
        removed = span(levels.within(nuisance * roots), scale=1)
        model, triangle = np.linalg.qr(without(levels.within(columns * roots), removed))
        basis = np.hstack([removed, model])
        return cls(basis, model.shape[1], subjects, levels.root_weights), np.linalg.inv(triangle)

    @property
    def model(self) -> Floats:
        return self.basis[:, self._first_effect :]

    @property
    def residual_df(self) -> int:
        return len(self.basis) - self.basis.shape[1] - self._levels.shape[0]

    @cached_property
    def leverage(self) -> Floats:
        """By row, the diagonal of the hat matrix."""
        return squares(self.basis.T) + self._unit_levels**2

    def within(self, weighted: Floats) -> Floats:
        """Rows x anything, less each subject's level."""
        return weighted - self._levels.T @ (self._levels @ weighted)

    def residuals(self, weighted: Floats) -> Floats:
        """Rows x anything without gaps, less its fit."""
        return without(self.within(weighted), self.basis)

    def fit(self, values: Floats, presence: Floats | None = None) -> Fitted:
        """`values` are rows x genes, with NaN at the gaps. `presence` gives each value a weight of its own, up to 1."""
        residuals = values * self.root_weights[:, None]
        if presence is None and not np.isnan(residuals.sum()):
            coordinates, levels = self._take_out_fit(residuals)
            df = np.full(values.shape[1], float(self.residual_df))
        else:
            present = ~np.isnan(residuals) if presence is None else presence
            coordinates, levels, df = self._take_out_fit_with_gaps(residuals, present)
        mean = (self._levels @ self.root_weights) @ levels / np.sum(self.root_weights**2)
        return Fitted(coordinates[self._first_effect :], coordinates[: self._first_effect], mean, residuals, df)

    def covariances(self, present: Presence) -> Iterator[tuple[slice, Floats]]:
        """For batches of genes with the rows `present`: the covariance of `Fitted.coordinates`, per unit of noise."""
        for part, inverse in self._inverse_grams(present):
            yield part, inverse[:, self._first_effect :, self._first_effect :]

    def test_sums(
        self, tests: Sequence[Floats], coordinates: Floats, gaps: Bools | None
    ) -> list[tuple[Floats, Floats]]:
        """For each test, the genes' `wald_sums` and ranks, given their `gaps` (rows x genes), if there are any."""
        found = [(squares(test @ coordinates), np.full(coordinates.shape[1], float(len(test)))) for test in tests]
        if gaps is not None:
            gappy = np.flatnonzero(gaps.any(axis=0))
            for part, covariances in self.covariances(~gaps[:, gappy]):
                genes = gappy[part]
                for test, (sums, ranks) in zip(tests, found, strict=True):
                    sums[genes], ranks[genes] = wald_sums(test, coordinates[:, genes], covariances)
        return found

    @property
    def _first_effect(self) -> int:
        return self.basis.shape[1] - self.effects

    @cached_property
    def _unit_levels(self) -> Floats:
        return self.root_weights / np.sqrt(np.bincount(self.subjects, self.root_weights**2))[self.subjects]

    @cached_property
    def _levels(self) -> Any:
        """Subjects x rows, orthonormal."""
        return self.by_subject(self._unit_levels[:, None])

    @cached_property
    def _level_products(self) -> Any:
        """(Subjects x columns) x rows: takes a gene's presence to each subject's level times each column."""
        return self.by_subject(self._unit_levels[:, None] * self.basis)

    def by_subject(self, columns: Floats) -> Any:
        """(Subjects x columns) x rows: takes values to each subject's own products with the `columns`."""
        return sums_by(self.subjects, columns)

    def _shares(self, present: Presence) -> Floats:
        """Subjects x genes: the share of each subject's weight that is present, or infinity if none is."""
        shares = self._levels @ (present * self._unit_levels[:, None])
        return np.where(shares > 0, shares, np.inf)

    def _inverse_grams(self, present: Presence) -> Iterator[tuple[slice, Floats]]:
        width = self.basis.shape[1]
        ridge = np.diag(np.where(np.arange(width) < self._first_effect, _BLOCK_RIDGE, _EFFECT_RIDGE))
        for some in batches(present.shape[1], _BATCH_VALUES // max(len(present), self._level_products.shape[0])):
            weights = np.ascontiguousarray(present[:, some], float)
            shares = self._shares(weights)
            products = (self._level_products @ weights).reshape(len(shares), width, weights.shape[1])
            products = np.ascontiguousarray((products / np.sqrt(shares)[:, None]).T)
            for part, grams in weighted_grams(self.basis, weights):
                grams -= products[part] @ products[part].swapaxes(1, 2)
                inverse = np.linalg.inv(grams + ridge)
                # Round-off in undetermined directions is large and lopsided, and would pass for further ones.
                yield slice(some.start + part.start, some.start + part.stop), (inverse + inverse.swapaxes(1, 2)) / 2

    def _take_out_fit(self, weighted: Floats) -> tuple[Floats, Floats]:
        """Leave the residuals in `weighted`, and return the coordinates on the basis and on the subjects' levels."""
        if not isinstance(self._levels, np.ndarray):
            coordinates = self.basis.T @ weighted
            levels = self._levels @ weighted
            weighted -= self.basis @ coordinates + self._levels.T @ levels
            return coordinates, levels
        whole = np.vstack([self.basis.T, self._levels])  # one product is much quicker than two thin ones
        coordinates = whole @ weighted
        weighted -= whole.T @ coordinates
        return coordinates[: self.basis.shape[1]], coordinates[self.basis.shape[1] :]

    def _take_out_fit_with_gaps(self, weighted: Floats, present: Presence) -> tuple[Floats, Floats, Floats]:
        """As `_take_out_fit`, and the residual degrees of freedom."""
        weights = np.ascontiguousarray(present, float)
        np.copyto(weighted, 0, where=weights == 0)
        shares = self._shares(weights)
        levels = np.zeros(shares.shape)

        def take_out_levels() -> None:
            steps = self._levels @ (weighted * weights) / shares
            levels[:] += steps
            weighted[:] -= self._levels.T @ steps

        take_out_levels()
        moments = self.basis.T @ (weighted * weights)
        coordinates = moments.copy()  # which is the answer for a gene without gaps
        df = np.count_nonzero(present, axis=0) - np.isfinite(shares).sum(axis=0) - float(self.basis.shape[1])
        gappy = np.flatnonzero(weights.min(axis=0) < 1)
        for part, inverse in self._inverse_grams(present[:, gappy]):
            genes = gappy[part]
            coordinates[:, genes] = (inverse @ moments.T[genes, :, None])[:, :, 0].T
            df[genes] += _undetermined(inverse)
        weighted -= self.basis @ coordinates
        take_out_levels()
        weighted *= weights > 0
        return coordinates, levels, df


def sums_by(codes: Ints, columns: Floats | None = None) -> Any:
    """(Levels x columns) x rows: takes values to the sums of their products with `columns` within each level.

    By default they are the plain sums. The matrix is sparse where the levels are many.
    """
    columns = np.ones((len(codes), 1)) if columns is None else columns
    rows, width = columns.shape
    places = (codes[:, None] * width + np.arange(width)).ravel(), np.arange(rows).repeat(width)
    shape = (codes.max() + 1) * width, rows
    if codes.max() < _DENSE_LEVELS:
        matrix = np.zeros(shape)
        matrix[places] = columns.ravel()
        return matrix
    from scipy import sparse

    return sparse.csr_array((columns.ravel(), places), shape)


def wald_sums(test: Floats, coordinates: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    """Each gene's (T z)' (T C T')^-1 (T z), and the rank of what its values determine of it.

    The `test` T is r x effects, the `coordinates` z are effects x genes, and `covariances` holds each gene's C.
    """
    tested = (test @ coordinates).T[:, :, None]
    spread = test @ covariances @ test.T
    sums = (tested * np.linalg.solve(spread, tested)).sum(axis=(1, 2))
    return np.maximum(sums, 0), len(test) - _undetermined(spread)


def _undetermined(covariances: Floats) -> Floats:
    count = np.zeros(len(covariances))
    short = np.flatnonzero(np.abs(np.einsum("gii->g", covariances)) > UNDETERMINED)
    count[short] = (np.abs(np.linalg.eigvalsh(covariances[short])) > UNDETERMINED).sum(axis=1)
    return count
