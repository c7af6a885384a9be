"""The F test after outliers are pulled in and hidden structure is removed.

Batches, cell composition and poor samples move many genes at once. Over thousands of genes that shows as a
covariance between samples, and generalised least squares under it takes out of each gene's effects what its own
residuals predict.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from genesieve.arrays import Bools, Floats, Ints
from genesieve.factorial.design import Stratum
from genesieve.factorial.fences import clipped, clipped_around, fences_of
from genesieve.factorial.fit import TINY
from genesieve.factorial.moderation import Prior, fit_prior, nominally_significant
from genesieve.factorial.plain import CLEAR_LEVEL, PlainTest
from genesieve.factorial.plain_nulls import as_f, as_single, projected
from genesieve.factorial.subspaces import squares, without
from genesieve.prepare.scan import column_parts, in_parts

LEAST_GENES, LEAST_DF, MOST_ROWS = 50, 4, 1000
_CLEAR_WEIGHT = 0.1
_STRONGER = 2.0  # times the F. Outliers that share a cell raise all terms about alike
_FEW = 0.005  # of the genes: too few to move the covariance


@dataclass(frozen=True)
class Filters:
    """For each of some designs."""

    explain: Floats  # takes a gene to orthonormal coordinates of its fit, after whitening
    unmix: Floats  # takes those to its effects, on the scale of the whitened noise


@dataclass(frozen=True)
class AdjustedTest:
    plain: PlainTest
    fences: Floats  # 2 x genes, for the quiet data
    whitener: Floats

    def filters(self, designs: Floats, dtype: type = float) -> Filters:
        """`designs` are draws x rows x model columns."""
        basis, triangle = np.linalg.qr(self.whitener @ designs)
        explain = basis.swapaxes(1, 2) @ self.whitener
        # The harmonic mean of the residual variances. The effects' own covariance would count faint signal as noise.
        precision = (np.sum(self.whitener**2) - np.sum(explain**2, axis=(1, 2))) / self.plain.stratum.residual_df
        unmix = np.linalg.inv(triangle) * np.sqrt(precision)[:, None, None]
        return Filters(explain.astype(dtype), unmix.astype(dtype))

    @cached_property
    def _real(self) -> Filters:
        return self.filters(self.plain.stratum.model[None])

    def _estimate(self, values: Floats) -> Floats:
        """A row for each effect, then the residual sums of squares."""
        explain, unmix, whitener = (
            m.astype(values.dtype) for m in (self._real.explain[0], self._real.unmix[0], self.whitener)
        )
        explained, total = explain @ values, squares(whitener @ values)
        left = np.maximum(total - squares(explained), 10 * np.finfo(values.dtype).eps * total)
        return np.vstack([unmix @ explained, left], dtype=float)

    @cached_property
    def _fitted(self) -> Floats:
        plain = self.plain

        def estimate(part: slice) -> Floats:
            found = self._estimate(clipped(plain.quiet(part), self.fences[:, part]))
            found[:-1] *= np.sqrt(plain.quiet_sums[part])
            found[-1] *= plain.quiet_sums[part]
            clear = np.flatnonzero(plain.clear[part])
            values = plain.unblocked(part.start + clear)
            found[:, clear] = self._estimate(clipped(values, fences_of(values)))
            return found

        return np.hstack(list(plain.fit.over_parts(estimate, "Adjusting")))

    @cached_property
    def prior(self) -> Prior:
        df = np.where(self.plain.fitted.incomplete, 0, self.plain.stratum.residual_df)
        return fit_prior(self._fitted[-1], df, self.plain.fit.trend)

    @property
    def residual_df(self) -> float:
        return self.plain.stratum.residual_df + self.prior.df

    @cached_property
    def effects(self) -> Floats:
        """Model columns x genes, in units of each gene's moderated deviation; NaN for genes with gaps."""
        return self._fitted[:-1] / np.sqrt(self.prior.variance(self._fitted[-1], self.plain.stratum.residual_df))

    @cached_property
    def overall(self) -> Floats:
        """F for the whole model."""
        return squares(self.effects) / self.plain.df[0]

    def by_term(self) -> Floats:
        """Terms x genes. A strong term widens a gene's fences, and clipping would bend it into the other terms. So
        a clear gene's term must also hold when it is fenced around its much stronger terms."""
        plain, stratum = self.plain, self.plain.stratum
        f, clear = plain.mean_squares(self.effects)[1:], np.flatnonzero(plain.clear & ~plain.fitted.incomplete)

        def refit(part: slice) -> None:
            genes = clear[part]
            values = plain.unblocked(genes)
            for row in range(len(f)):
                some = np.flatnonzero(plain.f[1:, genes].max(axis=0) > _STRONGER * plain.f[row + 1, genes])
                if not len(some):
                    continue
                stronger = plain.f[:, genes[some]][plain.owner] > _STRONGER * plain.f[row + 1, genes[some]]
                found = self._estimate(clipped_around(values[:, some], stratum.model, stronger))
                variance = Prior(self.prior.df, self.prior.sums[genes[some]]).variance(found[-1], stratum.residual_df)
                f[row, genes[some]] = np.minimum(
                    f[row, genes[some]], plain.mean_squares(found[:-1])[row + 1] / variance
                )

        list(in_parts(refit, len(stratum.basis), len(clear), plain.fit.n_jobs, "Adjusting"))
        return f

    def significant(self, level: float) -> Bools:
        return nominally_significant(self.overall, self.plain.df[0], self.residual_df, level)

    def null_f(
        self, filters: Filters, draws: list[slice], quiet: Floats, genes: Ints
    ) -> Iterator[tuple[Floats, Floats]]:
        """For each batch: draws x tests x genes without gaps, and their effects in any unit."""
        values = clipped(quiet, self.fences[:, genes])
        total = squares(self.whitener.astype(np.float32) @ values)
        total += as_single(self.prior.sums[genes] / self.plain.quiet_sums[genes])
        for batch in draws:
            explained = projected(filters.explain[batch], values)
            effects, left = filters.unmix[batch] @ explained, total - squares(explained)
            yield as_f(self.plain.mean_squares(effects), left, self.residual_df), effects


def adjusted_test(plain: PlainTest) -> AdjustedTest | None:
    """None where the covariance between samples cannot be estimated, or would be too large."""
    stratum, complete = plain.stratum, ~plain.fitted.incomplete
    if complete.sum() < LEAST_GENES or stratum.residual_df < LEAST_DF or len(stratum.basis) > MOST_ROWS:
        return None
    fences = np.empty((2, len(complete)), np.float32)

    def gram(genes: slice | Ints, weights: Floats) -> Floats:
        values = plain.quiet(genes)
        values = values if complete[genes].all() else np.nan_to_num(values)
        fences[:, genes] = fences_of(values)
        values = without(clipped(values, fences[:, genes]), stratum.removed.astype(np.float32))
        values *= np.sqrt(weights[genes] / np.maximum(squares(values), 1e-30)).astype(np.float32)
        return (values @ values.T).astype(float)

    weights = np.where(plain.clear, _CLEAR_WEIGHT, 1.0) * complete
    covariance = reduce(np.add, plain.fit.over_parts(lambda part: gram(part, weights), "Finding hidden structure"))
    first = AdjustedTest(plain, fences, _whitener(covariance, weights, stratum))
    # Responding genes that are co-expressed would lend their signal to the structure, and so to their neighbours.
    missed = np.flatnonzero(first.significant(CLEAR_LEVEL) & ~plain.clear)
    if len(missed) < _FEW * len(weights):
        return first
    lowered = weights * (1 - _CLEAR_WEIGHT)
    covariance -= sum(gram(missed[part], lowered) for part in column_parts(len(covariance), len(missed)))
    weights[missed] = _CLEAR_WEIGHT
    return AdjustedTest(plain, fences, _whitener(covariance, weights, stratum))


def _whitener(covariance: Floats, weights: Floats, stratum: Stratum) -> Floats:
    dimensions = len(covariance) - stratum.removed.shape[1]
    scaled = covariance * dimensions / max(np.trace(covariance), TINY)
    # The blocks get the lowest eigenvalues, and are dropped.
    sizes, axes = (found[..., -dimensions:] for found in np.linalg.eigh(scaled - stratum.removed @ stratum.removed.T))
    ridge = 2 * stratum.residual_df * np.sum(weights**2) / np.sum(weights) ** 2
    return (axes / np.sqrt(np.maximum(sizes, 0) + ridge)).T
