"""The moderated F test on shuffled data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.factorial.genes.null_designs import NullDesigns
from genesieve.factorial.genes.plain import PlainTest
from genesieve.factorial.model.fit import all_tests
from genesieve.factorial.model.gaps import covariances
from genesieve.factorial.model.subspaces import squares
from genesieve.resampling import batches

_PILOT_GENES = 1000
_BATCH_VALUES = 1 << 21


@dataclass(frozen=True)
class PlainNulls:
    plain: PlainTest
    designs: NullDesigns

    @cached_property
    def _rows(self) -> Floats:
        return np.ascontiguousarray(self.designs.columns.swapaxes(1, 2), np.float32)

    @cached_property
    def _prior_scales(self) -> Floats:
        """A shuffle that happens to fit a batch leaves smaller residuals, and would have had a smaller prior."""
        plain = self.plain
        usable = np.flatnonzero(~plain.fitted.incomplete)
        if not len(usable):
            return np.ones((len(self._rows), 1), np.float32)
        pilot = usable[np.argsort(plain.quiet_sums[usable])][:: -(-len(usable) // _PILOT_GENES)]
        quiet = plain.quiet(pilot)
        designs = [plain.stratum.model.T, *self._rows]
        logs = np.array([np.log(np.maximum(1 - squares(rows @ quiet), 1e-4)).mean() for rows in designs])
        return np.exp(logs[1:, None] - logs[0]).astype(np.float32)

    def complete(self, draws: list[slice], quiet: Floats, genes: Ints) -> Iterator[Floats]:
        """For each batch of draws: draws x tests x genes without gaps."""
        plain = self.plain
        prior = as_single(plain.prior.sums[genes] / plain.quiet_sums[genes])
        for batch in draws:
            means = plain.mean_squares(projected(self._rows[batch], quiet))
            yield as_f(means, 1 + prior * self._prior_scales[batch] - means[:, 0] * plain.df[0], plain.residual_df)

    def with_gaps(self, genes: Ints) -> Iterator[Floats]:
        """For each batch of genes: draws x tests x genes.

        A gene's values are shuffled among the samples where it has one, so the cells that its gaps leave thin, where
        one outlier can pass for an effect, are as thin in the shuffles.
        """
        plain, stratum = self.plain, self.plain.stratum
        removed, orders = stratum.removed.shape[1], self.designs.orders
        for some in batches(len(genes), _BATCH_VALUES // (len(orders) * stratum.basis.shape[1])):
            values = np.ascontiguousarray(plain.quiet(genes[some]).T, float)
            present = ~np.isnan(values)
            values[~present] = 0
            sums = np.empty((len(orders), len(values), stratum.basis.shape[1]))
            for draw, (order, signs) in enumerate(zip(orders, self.designs.signs, strict=True)):
                # Values that land on a gap move to the places left empty. The rest keep the genes correlated.
                shuffled, filled = values.take(order, axis=1), present.take(order, axis=1)
                holes, spare = np.flatnonzero(present > filled), np.flatnonzero(present < filled)
                shuffled.put(holes, shuffled.take(spare))
                shuffled.put(spare, 0)
                sums[draw] = shuffled @ (stratum.basis * signs[:, None])
            for part, covariance in covariances(stratum.basis, removed, present.T):
                chosen, products = genes[some][part], sums[:, part].transpose(1, 2, 0)
                estimate = covariance @ products
                left = np.maximum(1 - np.einsum("gkd,gkd->dg", estimate, products), 1e-12)
                explained = []
                for test in all_tests(stratum):
                    effect, spread = test @ estimate[:, removed:], test @ covariance[:, removed:, removed:] @ test.T
                    explained.append(np.einsum("gkd,gkd->dg", effect, np.linalg.inv(spread) @ effect))
                prior = plain.prior.sums[chosen] / plain.quiet_sums[chosen]
                yield plain.f_with_gaps(np.maximum(np.stack(explained, axis=1), 0) / (left + prior)[:, None], chosen)


def projected(maps: Floats, values: Floats) -> Floats:
    """A stack of maps applied in one product."""
    return (maps.reshape(-1, len(values)) @ values).reshape(*maps.shape[:2], values.shape[1])


def as_single(sums: Floats) -> Floats:
    return np.minimum(sums, 1e30).astype(np.float32)


def as_f(means: Floats, left: Floats, df: float) -> Floats:
    """Mean squares (draws x tests x genes) over the moderated variances, from the sums that are `left`; in place."""
    means *= np.divide(np.float32(df), np.maximum(left, 1e-12, out=left), out=left)[:, None]
    return means
