"""The F test after outliers are pulled in and hidden structure is removed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genesieve.arrays import Bools, Floats, squares
from genesieve.factorial.genes.fences import clipped, clipped_around, fences_of
from genesieve.factorial.genes.plain import PlainTest
from genesieve.factorial.model.moderation import Prior, fit_prior, nominally_significant
from genesieve.prepare.scan import in_parts

_STRONGER = 2.0  # times the F. Outliers that share a cell raise all terms about alike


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
    def _fitted(self) -> tuple[Floats, Prior]:
        plain = self.plain
        effects, residual = np.empty((plain.df[0], len(plain.clear)), np.float32), np.empty(len(plain.clear))

        def estimate(part: slice) -> None:
            found = self._estimate(clipped(plain.quiet(part), self.fences[:, part]))
            clear = np.flatnonzero(plain.clear[part])
            values = plain.unblocked(part.start + clear) * plain.quiet_sums[part][clear] ** -0.5
            found[:, clear] = self._estimate(clipped(values, fences_of(values)))
            effects[:, part], residual[part] = found[:-1], found[-1] * plain.quiet_sums[part]

        list(plain.fit.over_parts(estimate, "Adjusting"))
        df = plain.stratum.residual_df
        prior = fit_prior(residual, np.where(plain.fitted.incomplete, 0, df), plain.fit.trend)
        effects *= np.sqrt(plain.quiet_sums / prior.variance(residual, df))
        return effects, prior

    @property
    def prior(self) -> Prior:
        return self._fitted[1]

    @property
    def residual_df(self) -> float:
        return self.plain.stratum.residual_df + self.prior.df

    @property
    def effects(self) -> Floats:
        """Model columns x genes, in units of each gene's moderated deviation; NaN for genes with gaps."""
        return self._fitted[0]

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
