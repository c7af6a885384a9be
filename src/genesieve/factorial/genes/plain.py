"""The moderated F test of one stratum, and the same data with their clear effects quietened for shuffling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.factorial.genes.fences import clipped, fences_of
from genesieve.factorial.model.fit import TINY, Fit, StratumFit
from genesieve.factorial.model.moderation import Prior, equivalent_f, fit_prior, nominally_significant
from genesieve.factorial.model.stratum import Stratum
from genesieve.prepare.scan import column_parts, in_parts

CLEAR_LEVEL = 0.05
_STRONG_LEVEL = 0.01
_KEPT_VALUES = 1 << 23  # a larger matrix is made again in parts, and never held


@dataclass(frozen=True)
class PlainTest:
    fit: Fit
    number: int

    @property
    def stratum(self) -> Stratum:
        return self.fit.design.strata[self.number]

    @property
    def fitted(self) -> StratumFit:
        return self.fit.strata[self.number]

    @cached_property
    def members(self) -> Floats:
        """A row for the whole model and for each term, with 1 over its df at each of its columns."""
        owners = self.stratum.owners
        marks = np.array([np.ones(len(owners)), *(owners == term for term in self.stratum.tests)])
        return marks / marks.sum(axis=1, keepdims=True)

    @cached_property
    def df(self) -> list[int]:
        return np.count_nonzero(self.members, axis=1).tolist()

    @cached_property
    def _type_three(self) -> Floats | None:
        """None in a balanced design, where each term's own coordinates are its test."""
        tests, shared = np.vstack(list(self.stratum.tests.values())), self.members[1:].T @ self.members[1:] > 0
        return tests if np.abs(tests[~shared]).max(initial=0) > 1e-9 else None

    def mean_squares(self, effects: Floats) -> Floats:
        """Model coordinates x genes in, tests x genes out; also for a stack."""
        members = self.members.astype(effects.dtype)
        if self._type_three is None:
            return members @ np.square(effects)
        means = members @ np.square(self._type_three.astype(effects.dtype) @ effects)
        means[..., 0, :] = squares(effects) / self.df[0]
        return means

    @cached_property
    def prior(self) -> Prior:
        return fit_prior(self.fitted.residual, self.fitted.residual_df, self.fit.trend)

    @property
    def residual_df(self) -> float:
        return self.stratum.residual_df + self.prior.df

    @cached_property
    def variance(self) -> Floats:
        return self.prior.variance(self.fitted.residual, self.fitted.residual_df)

    @cached_property
    def f(self) -> Floats:
        """Tests x genes."""
        fitted, some = self.fitted, np.flatnonzero(self.fitted.incomplete)
        f = fitted.sums / self.variance / np.array(self.df)[:, None]
        left = np.maximum(fitted.residual[some] + self.prior.sums[some], TINY)
        f[:, some] = self.f_with_gaps(fitted.sums[:, some] / left, some)
        return f

    def f_with_gaps(self, ratios: Floats, genes: Ints) -> Floats:
        """From each test's sum of squares over the moderated residual one: the F that would be as improbable without
        gaps. NaN where the values allow no test."""
        df, residual_df = self.fitted.df[:, genes], self.fitted.residual_df[genes]
        df = np.where((df > 0) & (residual_df > 0), df, np.nan)
        return equivalent_f(ratios, df, residual_df + self.prior.df, np.array(self.df)[:, None], self.residual_df)

    @cached_property
    def clear(self) -> Bools:
        """Genes that respond to anything by the F distribution."""
        pairs = zip(self.f, self.df, strict=True)
        return np.any([nominally_significant(f, df, self.residual_df, CLEAR_LEVEL) for f, df in pairs], axis=0)

    @cached_property
    def complete(self) -> Ints:
        return np.flatnonzero(~self.fitted.incomplete)

    @cached_property
    def _by_noise(self) -> Ints:
        return self.complete[np.argsort(self.fitted.residual[self.complete])]

    def sample_of_genes(self, least: int) -> Ints:
        """Genes without gaps, spread evenly over their noise, so that the choice does not depend on their order."""
        return np.sort(self._by_noise[:: max(len(self.complete) // least, 1)])

    @cached_property
    def owner(self) -> Ints:
        """For each model column, the row of its term among the tests."""
        return self.members[1:].argmax(axis=0) + 1

    @cached_property
    def taken(self) -> Floats:
        """The coordinates to subtract before shuffling: blocks, and what a clear gene's strong terms hold beyond its
        noise. A term that rests on outliers stays, since those are what the shuffles have to show."""
        stratum, removed, clear = self.stratum, self.stratum.removed.shape[1], np.flatnonzero(self.clear)
        taken = np.zeros(self.fitted.coordinates.shape)
        taken[:removed] = self.fitted.coordinates[:removed]
        least = special.fdtri(self.df, self.residual_df, 1 - _STRONG_LEVEL)[:, None]

        def take(part: slice) -> None:
            genes = clear[part]
            values = np.nan_to_num(self.unblocked(genes))
            values = clipped(values, fences_of(values))
            pulled = stratum.basis.T @ values
            left = squares(values) - squares(pulled) + self.prior.sums[genes]
            strong = self.members @ pulled[removed:] ** 2 * self.residual_df > least * left
            effects = self.fitted.coordinates[removed:, genes]
            f = np.maximum(self.members @ effects**2 / self.variance[genes], 1)
            taken[removed:, genes] = effects * (strong * (1 - f**-0.5))[self.owner]

        list(in_parts(take, len(stratum.basis), len(clear), self.fit.n_jobs, "Quietening"))
        return taken

    @cached_property
    def quiet_sums(self) -> Floats:
        sums = self.fitted.residual + squares(self.fitted.coordinates - self.taken)
        some = np.flatnonzero(self.fitted.incomplete)
        for part in column_parts(len(self.stratum.basis), len(some)):
            values = self.fit.observed(some[part], self.number) - self.stratum.basis @ self.taken[:, some[part]]
            sums[some[part]] = np.nansum(values**2, axis=0)
        return np.maximum(sums, TINY)

    def unblocked(self, genes: slice | Ints) -> Floats:
        """The genes' values less their blocks."""
        removed = self.stratum.removed
        block = self.fit.observed(genes, self.number)
        block -= removed @ self.fitted.coordinates[: removed.shape[1], genes]
        return block

    def quiet(self, genes: slice | Ints) -> Floats:
        """Genes at unit length with no clear effect, which would otherwise leak into the shuffles. Read only.

        `genes` must be in rising order.
        """
        if not isinstance(genes, slice) and genes[-1] - genes[0] == len(genes) - 1:
            genes = slice(genes[0], genes[-1] + 1)  # much quicker to read
        return self._quietened(genes) if self._all_quiet is None else self._all_quiet[:, genes]

    @cached_property
    def _all_quiet(self) -> Floats | None:
        if len(self.stratum.basis) * len(self.clear) > _KEPT_VALUES:
            return None
        return np.hstack(list(self.fit.over_parts(self._quietened, "Quietening")))

    def _quietened(self, genes: slice | Ints) -> Floats:
        block = self.fit.observed(genes, self.number)
        block -= self.stratum.basis @ self.taken[:, genes]
        block *= self.quiet_sums[genes] ** -0.5
        return block.astype(np.float32)
