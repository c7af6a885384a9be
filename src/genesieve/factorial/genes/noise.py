"""The uncertainty of one stratum's effects, and the tests that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genesieve.arrays import Floats, Ints, squares
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.variances import Spread
from genesieve.factorial.model.fit import TINY
from genesieve.factorial.model.regression import UNDETERMINED, Presence, Regression, wald_sums
from genesieve.linalg import indicators, span
from genesieve.resampling import batches

_BATCH_VALUES = 1 << 20


@dataclass(frozen=True)
class Noise:
    """A gene's effects have coordinates z, and coefficients `solver` z. Genes are on the last axis of an array."""

    regression: Regression
    solver: Floats  # all coefficients x effects
    shape: Floats  # effects x effects: the covariance of z without gaps, per unit of variance
    with_between: Floats  # effects x all coefficients: the covariance of z with those between subjects, likewise
    groups: Ints  # by row
    variances: Floats  # groups x genes
    group_df: Floats  # groups x genes, or x 1 where all genes have the same
    gene_df: Floats  # of a gene's variance over all groups, the prior's included; likewise
    spread: Spread
    incomplete: Ints  # the genes with gaps
    present: Presence  # rows x those genes
    calibration: Floats | None = None  # see `tails.fit_tail`
    one_group: Floats | None = None  # see `tails.one_group_sums`; None applies the calibration to every test

    def calibrated(self, p: Floats, wald: Floats) -> Floats:
        """The genes' p-values, raised to the null's true tail where one group could give their `wald` sums (11)."""
        if self.calibration is None:
            return p
        raised = np.maximum(p, np.exp(np.interp(np.log(p), *np.log(self.calibration))))
        if self.one_group is None:
            return raised
        return np.where(self.one_group > CONSTANTS.one_group_share * wald, raised, p)

    def f_tests(self, tests: Sequence[Floats], coordinates: Floats) -> list[tuple[Floats, Floats, Floats]]:
        """For each test, given as orthonormal rows on z: the genes' F (9) and its two degrees of freedom.

        F is NaN where a gene's values determine nothing of the test.
        """
        sums = [squares(self.whitened(test) @ coordinates) for test in tests]
        ranks = [np.full(coordinates.shape[1] if len(self.incomplete) else 1, float(len(test))) for test in tests]
        for part, covariances in self.regression.covariances(self.present):
            genes = self.incomplete[part]
            covariances = covariances + self._visits
            for test, total, rank in zip(tests, sums, ranks, strict=True):
                total[genes], rank[genes] = wald_sums(test, coordinates[:, genes], covariances)
        found: list[tuple[Floats, Floats, Floats]] = []
        for test, total, rank in zip(tests, sums, ranks, strict=True):
            variance, df = self.variance_along(test)
            found.append((total / np.where(rank > 0, rank, np.nan) / variance, rank, df))
        return found

    def size(self, weights: Floats) -> float:
        """The variance of a weighted sum of the coefficients, without gaps and per unit of variance."""
        row = weights @ self.solver
        return float(row @ self.shape @ row)

    def whitened(self, test: Floats) -> Floats:
        """The same test as rows whose values are independent, with unit variance."""
        return np.linalg.solve(np.linalg.cholesky(test @ self.shape @ test.T), test)

    def errors(self, weights: Floats) -> tuple[Floats, Floats]:
        """Sums x genes: the variance that this stratum gives each weighted sum of the coefficients, and its df.

        `weights` is sums x coefficients. The variance is NaN where a gene's values do not determine the sum.
        """
        rows = weights @ self.solver
        sizes = np.sum(rows @ self.shape * rows, axis=1)[:, None]
        factors = np.repeat(sizes, self.variances.shape[1], axis=1)
        for part, covariances in self.regression.covariances(self.present):
            factors[:, self.incomplete[part]] = np.sum(rows @ (covariances + self._visits) * rows, axis=2).T
        factors[factors > UNDETERMINED * sizes / rows.shape[1]] = np.nan
        df = np.ones(factors.shape)
        for number in np.flatnonzero(sizes):
            variance, df[number] = self.variance_along(span(rows[number, :, None]).T)
            factors[number] *= variance
        return factors, df

    def mean_variances(self, weights: Floats) -> Floats:
        """Sums x genes: the variance of a gene's level plus each weighted sum of the coefficients.

        The rows must be independent. Gaps count by each group's number of values, which is exact where
        each group has a mean of its own.
        """
        roots = self.regression.root_weights[:, None]
        loadings = roots / np.sum(roots**2) + self.regression.model @ (weights @ self.solver).T
        variances = self.variances * self._thinning[0] if len(self.incomplete) else self.variances
        return loadings.T**2 @ indicators(self.groups) @ variances

    def variance_along(self, test: Floats) -> tuple[Floats, Floats]:
        """Each gene's variance over the groups that a test leans on, and its degrees of freedom (10)."""
        loadings = self.regression.model @ test.T
        shares = np.bincount(self.groups, squares(loadings.T))[:, None] / len(test)
        estimated = np.ones(1)
        if len(self.incomplete):
            thinning, unknown = self._thinning
            # A single comparison leans on its thinnest group. Of several, each counts alike however uncertain it is.
            shares = shares * (thinning if len(test) == 1 else thinning > 0) + TINY
            shares /= shares.sum(axis=0)
            if len(test) == 1:
                estimated = np.sum(shares * unknown, axis=0)
        variance = np.einsum("cg,cg->g", shares, self.variances)
        pooled = self.group_df / np.maximum(self.group_df.sum(axis=0), TINY)
        unequal = np.sum((shares - pooled) ** 2 / (self.group_df + self.spread.df), axis=0)
        skewed = self.spread.skewness and self.spread.skewness * _cubes(loadings) / (2 * len(test) * (len(test) + 2))
        uncertainty = 1 / np.where(self.gene_df > 0, self.gene_df, np.nan) + unequal + skewed
        return variance, 1 / (estimated**2 * uncertainty)

    @cached_property
    def _visits(self) -> Floats:
        return self.shape - np.eye(len(self.shape))

    @cached_property
    def _thinning(self) -> tuple[Floats, Floats]:
        """Groups x genes: how much gaps raise the variance of the group's mean, or 0 where it has none; and the share
        of that variance which is the gene's own, and not the known one of absences."""
        members = indicators(self.groups).T
        left = members @ self.present
        seen = left > 0
        left[~seen] = np.inf
        thinning, own = np.ones((2, *self.variances.shape))
        thinning[:, self.incomplete] = members.sum(axis=1, keepdims=True) / left
        own[:, self.incomplete] = np.where(seen, members @ self.present**2 / left, 1)
        return thinning, own


def _cubes(loadings: Floats) -> float:
    """The sum of the cubed entries of L L', for L of rows x r, by whichever way is shorter."""
    rows, width = loadings.shape
    if width**2 <= rows:
        return float(sum(np.sum(((loadings.T * column) @ loadings) ** 2) for column in loadings.T))
    blocks = (loadings[part] @ loadings.T for part in batches(rows, _BATCH_VALUES // rows))
    return float(sum(np.vdot(block * block, block) for block in blocks))
