"""The moderated F test of one stratum, and the same data with their clear effects quietened for shuffling."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from genesieve.arrays import Bools, Floats, Ints
from genesieve.factorial.design import Stratum
from genesieve.factorial.fit import TINY, Fit, StratumFit
from genesieve.factorial.moderation import Prior, equivalent_f, fit_prior, nominally_significant
from genesieve.factorial.subspaces import squares

CLEAR_LEVEL = 0.05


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
        """Tests x genes. A gene with gaps gets the F that would be as improbable without them; NaN if it has none."""
        fitted = self.fitted
        f = fitted.sums / self.variance / np.maximum(fitted.df, 1)
        some = np.flatnonzero(fitted.incomplete)
        left = fitted.residual_df[some] + self.prior.df
        for row, df in enumerate(self.df):
            own = fitted.df[row, some]
            testable = (own > 0) & (fitted.residual_df[some] > 0)
            f[row, some] = equivalent_f(f[row, some], np.where(testable, own, np.nan), left, df, self.residual_df)
        return f

    @cached_property
    def clear(self) -> Bools:
        """Genes that respond to anything by the F distribution."""
        lists = [
            nominally_significant(f, df, self.residual_df, CLEAR_LEVEL) for f, df in zip(self.f, self.df, strict=True)
        ]
        return np.any(lists, axis=0)

    @cached_property
    def _taken(self) -> Floats:
        """The coordinates to subtract: blocks, and what a clear gene's strong terms hold beyond its noise."""
        removed, clear = self.stratum.removed.shape[1], np.flatnonzero(self.clear)
        taken = np.zeros_like(self.fitted.coordinates)
        taken[:removed] = self.fitted.coordinates[:removed]
        effects = self.fitted.coordinates[removed:, clear]
        f = self.members[1:] @ effects**2 / self.variance[clear]
        strong = f > special.fdtri(self.df[1:], self.residual_df, 1 - CLEAR_LEVEL)[:, None]
        taken[removed:, clear] = effects * ((self.members[1:] > 0).T @ (strong * (1 - np.maximum(f, 1) ** -0.5)))
        return taken

    @cached_property
    def quiet_sums(self) -> Floats:
        return np.maximum(self.fitted.residual + squares(self.fitted.coordinates - self._taken), TINY)

    def quiet(self, part: slice | Ints) -> Floats:
        """Genes at unit length with no clear effect, which would otherwise leak into the shuffles. Gaps are 0."""
        block = self.fit.observed(part, self.number)
        block -= self.stratum.basis @ self._taken[:, part]
        if not self.fitted.incomplete[part].any():
            return (block * self.quiet_sums[part] ** -0.5).astype(np.float32)
        block = np.nan_to_num(block, copy=False)
        block -= self.stratum.removed @ (self.stratum.removed.T @ block)
        return (block * np.maximum(squares(block), TINY) ** -0.5).astype(np.float32)

    def null_f(self, designs: Floats, draws: list[slice], quiet: Floats, part: slice) -> Iterator[Floats]:
        """For each batch of `designs` (draws x model columns x rows): draws x tests x genes."""
        total = as_single(1 + self.prior.sums[part] / self.quiet_sums[part] * self._seen[part])
        members = self.members.astype(np.float32)
        for batch in draws:
            effects = projected(designs[batch], quiet)
            means = members @ np.square(effects, out=effects)
            yield as_f(means, total - means[:, 0] * self.df[0], self.residual_df)

    @cached_property
    def _seen(self) -> Floats:
        """The share of the degrees of freedom that a gene's gaps leave."""
        return (self.fitted.residual_df + self.fitted.df[0]) / (self.stratum.residual_df + self.df[0])


def projected(maps: Floats, values: Floats) -> Floats:
    """A stack of maps applied in one product."""
    return (maps.reshape(-1, len(values)) @ values).reshape(*maps.shape[:2], values.shape[1])


def as_single(sums: Floats) -> Floats:
    return np.minimum(sums, 1e30).astype(np.float32)


def as_f(means: Floats, left: Floats, df: float) -> Floats:
    """Mean squares (draws x tests x genes) over the moderated variances, from the sums that are `left`; in place."""
    means *= np.divide(np.float32(df), np.maximum(left, 1e-12, out=left), out=left)[:, None]
    return means
