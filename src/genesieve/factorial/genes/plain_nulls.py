"""The moderated F test on shuffled data."""

import operator
from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from genesieve.arrays import Floats, Ints, squares
from genesieve.factorial.genes.calibration import BINS, count_draws
from genesieve.factorial.genes.null_designs import NullDesigns
from genesieve.factorial.genes.plain import PlainTest
from genesieve.factorial.model.fit import all_tests
from genesieve.factorial.model.gaps import covariances
from genesieve.prepare.scan import column_parts
from genesieve.resampling import batches, in_threads

_PILOT_GENES = 500
_CACHE_VALUES, _BATCH_VALUES = 1 << 17, 1 << 21


def plain_null_counts(plain: PlainTest, designs: NullDesigns) -> Ints:
    """Tests x draws x bins."""
    counts = []
    if len(plain.complete):
        rows = np.ascontiguousarray(designs.columns.swapaxes(1, 2), np.float32)
        count = partial(_count_complete, plain, designs, rows, _prior_scales(plain, rows))
        counts.append(summed(count, plain.complete, plain))
    if len(incomplete := np.flatnonzero(plain.fitted.incomplete)):
        counts.append(summed(partial(_count_with_gaps, plain, designs), incomplete, plain))
    return reduce(operator.iadd, counts).swapaxes(0, 1)


def _prior_scales(plain: PlainTest, rows: Floats) -> Floats:
    """A shuffle that happens to fit a batch leaves smaller residuals, and would have had a smaller prior."""
    quiet = plain.quiet(plain.sample_of_genes(_PILOT_GENES))
    logs = [np.log(np.maximum(1 - squares(one @ quiet), 1e-4)).mean() for one in (plain.stratum.model.T, *rows)]
    return np.exp(np.array(logs[1:]) - logs[0]).astype(np.float32)[:, None]


def _count_complete(plain: PlainTest, designs: NullDesigns, rows: Floats, scales: Floats, genes: Ints) -> Ints:
    counts = np.empty((len(rows), len(plain.df), BINS), np.int32)
    quiet, prior = plain.quiet(genes), as_single(plain.prior.sums[genes] / plain.quiet_sums[genes])
    for batch in draw_batches(designs, len(genes)):
        means = plain.mean_squares(projected(rows[batch], quiet))
        left = 1 + prior * scales[batch] - means[:, 0] * plain.df[0]
        counts[batch] = count_draws(as_f(means, left, plain.residual_df))
    return counts


def _count_with_gaps(plain: PlainTest, designs: NullDesigns, genes: Ints) -> Ints:
    """A gene's values are shuffled among the samples where it has one, so the cells that its gaps leave thin, where
    one outlier can pass for an effect, are as thin in the shuffles."""
    basis, removed = plain.stratum.basis, plain.stratum.removed.shape[1]
    counts = np.zeros((len(designs.orders), len(plain.df), BINS), np.int32)
    for some in batches(len(genes), _BATCH_VALUES // (len(counts) * basis.shape[1])):
        values = np.ascontiguousarray(plain.quiet(genes[some]).T, float)
        sums = _shuffled_sums(values, basis, designs)
        for part, covariance in covariances(basis, removed, ~np.isnan(values.T)):
            chosen, products = genes[some][part], sums[:, part].transpose(1, 2, 0)
            estimate = covariance @ products
            left = np.maximum(1 - np.einsum("gkd,gkd->dg", estimate, products), 1e-12)
            left += plain.prior.sums[chosen] / plain.quiet_sums[chosen]
            explained = []
            for test in all_tests(plain.stratum):
                effect, spread = test @ estimate[:, removed:], test @ covariance[:, removed:, removed:] @ test.T
                explained.append(np.einsum("gkd,gkd->dg", effect, np.linalg.inv(spread) @ effect))
            f = plain.f_with_gaps(np.maximum(np.stack(explained, axis=1), 0) / left[:, None], chosen)
            counts += count_draws(np.nan_to_num(f, copy=False))
    return counts


def _shuffled_sums(values: Floats, basis: Floats, designs: NullDesigns) -> Floats:
    """Genes x rows in, draws x genes x columns of the basis out."""
    present, values = ~np.isnan(values), np.nan_to_num(values)
    sums = np.empty((len(designs.orders), len(values), basis.shape[1]))
    for draw, (order, signs) in enumerate(zip(designs.orders, designs.signs, strict=True)):
        # Values that land on a gap move to the places left empty. The rest keep the genes correlated.
        shuffled, filled = values.take(order, axis=1), present.take(order, axis=1)
        holes, spare = np.flatnonzero(present > filled), np.flatnonzero(present < filled)
        shuffled.put(holes, shuffled.take(spare))
        shuffled.put(spare, 0)
        sums[draw] = shuffled @ (basis * signs[:, None])
    return sums


def summed(count: Callable[[Ints], Ints], genes: Ints, plain: PlainTest) -> Ints:
    parts = [genes[part] for part in column_parts(len(plain.stratum.basis), len(genes))]
    return reduce(operator.iadd, in_threads(count, parts, plain.fit.n_jobs, "Shuffling"))


def draw_batches(designs: NullDesigns, genes: int) -> list[slice]:
    return batches(len(designs.columns), _CACHE_VALUES // (designs.columns.shape[2] * genes))


def projected(maps: Floats, values: Floats) -> Floats:
    """A stack of maps applied in one product."""
    return (maps.reshape(-1, len(values)) @ values).reshape(*maps.shape[:2], values.shape[1])


def as_single(sums: Floats) -> Floats:
    return np.minimum(sums, 1e30).astype(np.float32)


def as_f(means: Floats, left: Floats, df: float) -> Floats:
    """Mean squares (draws x tests x genes) over the moderated variances, from the sums that are `left`; in place."""
    means *= np.divide(np.float32(df), np.maximum(left, 1e-12, out=left), out=left)[:, None]
    return means
