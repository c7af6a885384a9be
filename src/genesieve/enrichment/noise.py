"""The noise of the sets' scores in a design, kept so that any contrast can be tested later.

A result is made to be sent on. Scores by sample would give away genes' values, as soon as two sets differ by one gene
or sets outnumber genes. So a set keeps only sums of squares and products over the samples, or over the subjects.
"""

from dataclasses import dataclass

import numpy as np

from genesieve import linalg
from genesieve.arrays import Floats, Ints, squares
from genesieve.enrichment.scores import stacks_of
from genesieve.prepare.grouping import group_sums
from genesieve.resampling import batches

_CLEAR = 3.0  # median absolute deviations, which are two standard ones
_NOTHING = 1e-9
_TINY = 1e-200
_BATCH_VALUES = 1 << 20


@dataclass(frozen=True)
class Noise:
    """Of N (r x r), the covariance that noise gives to a set's r effects. Each field is by set, or shared."""

    trace: Floats  # tr(N)
    directions: Floats | float  # tr(N)^2 / tr(N^2)
    overlap: Floats  # tr(N T) / tr(N), for the covariance T of true effects between genes
    df: Floats | float  # of the estimate of tr(N)


@dataclass(frozen=True)
class SampleNoise:
    """Independent samples: N is a set's residual variance, times a matrix that all sets share."""

    set_variances: Floats
    sample_squares: Floats  # each sample's squared residuals, summed over the sets
    concentration: float  # tr(S^2) / tr(S)^2, for the residuals' products S (n x n) summed over the sets
    sandwich: Floats  # k x n: see `sandwich_of`
    basis: Floats  # n x parameters: the whole model, orthonormal

    @classmethod
    def of(cls, residuals: Floats, sandwich: Floats, basis: Floats) -> "SampleNoise":
        """`residuals` are n x sets."""
        variances = squares(residuals) / (len(basis) - basis.shape[1])
        return cls(variances, squares(residuals.T), linalg.concentration(residuals), sandwich, basis)

    def of_effects(self, rows: Floats, between: Floats) -> Noise:
        """For the combinations `rows` (r x k) of the coefficients, with T = `between` (r x r).

        The shared matrix is A diag(s) A', with A the rows of the sandwich and s the samples' relative variances.
        """
        maps = rows @ self.sandwich
        shape = maps * (self.sample_squares / max(self.set_variances.sum(), _TINY)) @ maps.T
        size = max(np.trace(shape), _TINY)
        directions = max(size**2 / max((shape**2).sum(), _TINY), 1)
        return Noise(self.set_variances * size, directions, (shape * between).sum() / size, self._df(squares(maps)))

    def _df(self, influence: Floats) -> float:
        """The residual degrees of freedom, less what unequal spreads take, and what it costs to estimate those.

        `influence` is each sample's squared weight in the effects. The shared matrix rests on the influential samples
        alone, but is averaged over sets, which are worth as many estimates as their scores have independent patterns.
        """
        basis = self.basis
        variances = self._by_cell(self.sample_squares) / np.maximum(self._by_cell(1 - squares(basis.T)), _NOTHING)
        # The residuals' covariance (I - H) V (I - H), as V + left right'.
        weighted = variances[:, None] * basis
        left = np.hstack([basis, weighted])
        right = np.hstack([basis @ (basis.T @ weighted) - weighted, -basis])
        pooled = _satterthwaite(np.ones(len(basis)), variances, left, right)
        own = _satterthwaite(influence, variances, left, right)
        if not own:
            return 1.0
        one_pattern = np.clip(self.concentration - 1 / pooled, 0, 1)
        return float(1 / (1 / pooled + one_pattern * max(1 / own - 1 / pooled, 0)))

    def _by_cell(self, values: Floats) -> Floats:
        """sum_j H_ij^2 values_j, for the hat matrix H. In a full factorial only the samples of i's cell count."""
        return ((self.basis @ (self.basis.T * values @ self.basis)) * self.basis).sum(axis=1)


@dataclass(frozen=True)
class SubjectNoise:
    """Subjects: N = sum_c g_c g_c', where g_c is the share of subject c's residuals in the effects.

    This is the bias-reduced sandwich of Bell and McCaffrey (2002), with their degrees of freedom. It allows any
    correlation between a subject's samples, and so any strata below the subject.
    """

    roots: Floats  # sets x at most k x k: triangular, with R'R = that sum for the coefficients themselves
    sandwich: Floats  # k x n: see `sandwich_of`
    basis: Floats  # n x parameters: the whole model, orthonormal
    subjects: Ints

    @classmethod
    def of(cls, residuals: Floats, sandwich: Floats, basis: Floats, subjects: Ints) -> "SubjectNoise":
        """`residuals` are n x sets."""
        stacks = stacks_of(subjects)
        roots = []
        for part in batches(residuals.shape[1], _BATCH_VALUES // (len(sandwich) * (subjects.max() + 1))):
            shares = np.concatenate([residuals[rows, part].swapaxes(1, 2) @ sandwich.T[rows] for rows in stacks])
            root = np.asarray(np.linalg.qr(shares.swapaxes(0, 1), mode="r"))
            signs = np.where(np.diagonal(root, axis1=1, axis2=2) < 0, -1, 1)  # they would tell of single subjects
            roots.append((root * signs[:, :, None]).astype(np.float32))
        return cls(np.concatenate(roots), sandwich, basis, subjects)

    def of_effects(self, rows: Floats, between: Floats) -> Noise:
        """As `SampleNoise.of_effects`."""
        trace, square, cross = np.empty((3, len(self.roots)))
        for part in batches(len(trace), _BATCH_VALUES // rows.size):
            roots = self.roots[part] @ rows.T
            noise = roots.swapaxes(1, 2) @ roots
            trace[part] = np.einsum("sii->s", noise)
            square[part] = np.einsum("sij,sij->s", noise, noise)
            cross[part] = np.einsum("sij,ij->s", noise, between)
        df = max(float(np.mean([self._df(row) for row in rows @ self.sandwich])), 1.0)
        # A few subjects hardly show in how many directions one set's noise lies, so the sets share that estimate. One
        # whose noise is clearly more concentrated keeps to its own.
        concentration = square / np.maximum(trace**2, _TINY)
        deviation = np.median(np.abs(concentration - np.median(concentration)))
        concentration = np.maximum(concentration.mean(), concentration - _CLEAR * deviation)
        # Huynh and Feldt's (1976) correction of its bias. With one degree of freedom there is nothing to correct from.
        if df >= 2:
            concentration = (df * concentration - 1) / (df + 1 - 2 * concentration)
        directions = 1 / np.clip(concentration, 1 / len(rows), 1)
        return Noise(trace, directions, cross / np.maximum(trace, _TINY), directions * df)

    def _df(self, weights: Floats) -> float:
        """Of the variance of one effect, which has these `weights` (n) in the sandwich."""
        fitted = group_sums(weights[:, None] * self.basis, self.subjects)
        own = group_sums(weights[:, None] ** 2, self.subjects)[:, 0]
        return _satterthwaite(np.ones(len(fitted)), own, fitted, -fitted)


def sandwich_of(estimator: Floats, basis: Floats, units: Ints) -> Floats:
    """Each unit's columns of the `estimator` (k x n) times (I - H)^(-1/2), with H its block of the hat matrix.

    That gives back what the fit on `basis` (n x parameters) takes from the unit's residuals.
    """
    sandwich = np.empty_like(estimator)
    for rows in stacks_of(units):
        sizes, vectors = np.linalg.eigh(np.eye(rows.shape[1]) - basis[rows] @ basis[rows].swapaxes(1, 2))
        scaled = vectors / np.sqrt(np.where(sizes > _NOTHING, sizes, np.inf))[:, None, :]
        sandwich.T[rows] = scaled @ vectors.swapaxes(1, 2) @ estimator.T[rows]
    return sandwich


def _satterthwaite(weights: Floats, diagonal: Floats, left: Floats, right: Floats) -> float:
    """The degrees of freedom of sum_i a_i e_i^2, for normal e of covariance C: (sum_i a_i C_ii)^2 / a'(C * C)a.

    a are the `weights` (n). C = diag(`diagonal`) + `left` `right`' (each n x b) is never formed.
    """
    low = (left * right).sum(axis=1)
    square = weights**2 @ (diagonal * (diagonal + 2 * low))
    square += np.sum((left.T * weights @ left) * (right.T * weights @ right))
    return float((weights @ (diagonal + low)) ** 2 / max(square, _TINY))
