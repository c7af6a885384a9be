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
from genesieve.factorial.fit import TINY
from genesieve.factorial.moderation import Prior, fit_prior, nominally_significant
from genesieve.factorial.plain import CLEAR_LEVEL, PlainTest
from genesieve.factorial.plain_nulls import as_f, as_single, projected
from genesieve.factorial.subspaces import squares, without
from genesieve.prepare.scan import column_parts

LEAST_GENES, LEAST_DF, MOST_ROWS = 50, 4, 1000
_FENCE = 2.5  # robust deviations from the median
_LEAST_SPREAD = 0.25  # of the ordinary deviation, for genes whose values mostly tie
_CLEAR_WEIGHT = 0.1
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
    def _fitted(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Effects and residual sums of squares of all genes, then of the clear genes with their outliers left in."""
        plain, filters = self.plain, self.filters(self.plain.stratum.model[None])
        removed = plain.stratum.removed

        def estimate(values: Floats) -> Floats:
            explained, total = filters.explain[0] @ values, squares(self.whitener @ values)
            return np.vstack([filters.unmix[0] @ explained, np.maximum(total - squares(explained), 1e-14 * total)])

        def estimate_part(part: slice) -> tuple[Floats, Floats]:
            values = plain.fit.completed(part, plain.number)
            values -= removed @ plain.fitted.coordinates[: removed.shape[1], part]
            bounds = self.fences[:, part] * np.sqrt(plain.quiet_sums[part])
            clear = values[:, plain.clear[part]]
            bounds[:, plain.clear[part]] = fences_of(clear)
            return estimate(_clipped(values, bounds)), estimate(clear)

        pulled, whole = map(np.hstack, zip(*plain.fit.over_parts(estimate_part, "Adjusting"), strict=True))
        return pulled[:-1], pulled[-1], whole[:-1], whole[-1]

    @cached_property
    def prior(self) -> Prior:
        df = np.where(self.plain.fitted.incomplete, 0, self.plain.stratum.residual_df)
        return fit_prior(self._fitted[1], df, self.plain.fit.trend)

    @property
    def residual_df(self) -> float:
        return self.plain.stratum.residual_df + self.prior.df

    @cached_property
    def effects(self) -> Floats:
        """Model columns x genes, in units of each gene's moderated deviation."""
        return self._fitted[0] / np.sqrt(self.prior.variance(self._fitted[1], self.plain.stratum.residual_df))

    @cached_property
    def f(self) -> Floats:
        """Tests x genes; NaN for genes with gaps."""
        plain, (*_, whole, residual) = self.plain, self._fitted
        variance = Prior(self.prior.df, self.prior.sums[plain.clear]).variance(residual, plain.stratum.residual_df)
        f, unclipped = (self._f(effects) for effects in (self.effects, whole / np.sqrt(variance)))
        # Pulling in the values of a gene with two strong main effects can look like their interaction.
        f[1:, plain.clear] = np.minimum(f[1:, plain.clear], unclipped[1:])
        f[:, plain.fitted.incomplete] = np.nan
        return f

    def significant(self, level: float) -> Bools:
        return nominally_significant(self.f[0], self.plain.df[0], self.residual_df, level)

    def _f(self, effects: Floats) -> Floats:
        sums = [squares(effects), *(squares(test @ effects) for test in self.plain.stratum.tests.values())]
        return np.array(sums) / np.array(self.plain.df)[:, None]

    def null_f(
        self, filters: Filters, draws: list[slice], quiet: Floats, genes: Ints
    ) -> Iterator[tuple[Floats, Floats]]:
        """For each batch: draws x tests x genes without gaps, and their effects in any unit. Overwrites `quiet`."""
        values = _clipped(quiet, self.fences[:, genes])
        total = squares(self.whitener.astype(np.float32) @ values)
        total += as_single(self.prior.sums[genes] / self.plain.quiet_sums[genes])
        members = self.plain.members.astype(np.float32)
        for batch in draws:
            explained = projected(filters.explain[batch], values)
            effects, left = filters.unmix[batch] @ explained, total - squares(explained)
            yield as_f(members @ np.square(effects, out=explained), left, self.residual_df), effects


def adjusted_test(plain: PlainTest) -> AdjustedTest | None:
    """None where the covariance between samples cannot be estimated, or would be too large."""
    stratum, complete = plain.stratum, ~plain.fitted.incomplete
    if complete.sum() < LEAST_GENES or stratum.residual_df < LEAST_DF or len(stratum.basis) > MOST_ROWS:
        return None
    fences = np.empty((2, len(complete)), np.float32)

    def gram(genes: slice | Ints, weights: Floats) -> Floats:
        values = plain.quiet(genes)
        values[:, ~complete[genes]] = 0
        fences[:, genes] = fences_of(values)
        values = without(_clipped(values, fences[:, genes]), stratum.removed.astype(np.float32))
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


def fences_of(values: Floats) -> Floats:
    """The bounds beyond which a centred gene's values are outliers. They ignore the design, so shuffles stay fair."""
    ordered = np.sort(np.ascontiguousarray(values.T))
    last = len(values) - 1
    low, median, high = ((ordered[:, last * k // 4] + ordered[:, -(-last * k // 4)]) / 2 for k in (1, 2, 3))
    reach = _FENCE * np.maximum((high - low) / 1.349, _LEAST_SPREAD * np.sqrt(squares(values) / last))
    return np.array([median - reach, median + reach])


def _clipped(values: Floats, fences: Floats) -> Floats:
    return np.minimum(np.maximum(values, fences[0], out=values), fences[1], out=values)
