"""The adjusted test, judged against shuffles."""

import numpy as np

from genesieve.arrays import Ints, squares
from genesieve.factorial.genes.adjusted import AdjustedTest
from genesieve.factorial.genes.calibration import BINS, Judged, count_draws, judge
from genesieve.factorial.genes.fences import clipped
from genesieve.factorial.genes.mixture import LEAST_SEEDS, SEED_LEVEL, Mixture, fit_mixture
from genesieve.factorial.genes.null_designs import NullDesigns
from genesieve.factorial.genes.plain import CLEAR_LEVEL
from genesieve.factorial.genes.plain_nulls import as_f, as_single, draw_batches, projected, summed

_FIRST_GENES = 6000  # at least so many, and a fifth, are shuffled first
_ENOUGH = 20  # null values beyond a list's cut


def judge_adjusted(test: AdjustedTest, designs: NullDesigns, level: float) -> list[Judged]:
    """For the whole model and each term. Of many genes a sample is shuffled first, which often decides every list."""
    candidates = np.flatnonzero(test.significant(SEED_LEVEL))
    mixture = fit_mixture(test.effects, test.overall, candidates, test.residual_df)
    statistics, complete = [test.overall, *test.by_term()], test.plain.complete
    pooled = test.plain.sample_of_genes(max(_FIRST_GENES, len(complete) // 5))
    counts = _null_counts(test, mixture, designs, pooled)

    def judged() -> list[Judged]:
        return [judge(f, null, designs.shuffles, pooled) for f, null in zip(statistics, counts[:-1], strict=True)]

    found, values = judged(), len(pooled) * designs.shuffles
    if len(pooled) < len(complete) and not all(_decided(one, level, values, len(complete)) for one in found):
        counts += _null_counts(test, mixture, designs, np.setdiff1d(complete, pooled, assume_unique=True))
        pooled = complete
        found = judged()
    # Patterns learnt from noise would be found again in the same noise, so the seeds must stand without them.
    if mixture is not None and found[0].least_q <= CLEAR_LEVEL and found[0].found(CLEAR_LEVEL).sum() >= LEAST_SEEDS:
        found[0] = judge(mixture.statistic(test.effects, test.overall, real=True), counts[-1], designs.shuffles, pooled)
    if len(found) == 2:  # the one term is the whole model
        found[1] = found[0]
    return found


def _decided(test: Judged, level: float, null_values: int, genes: int) -> bool:
    long = test.found(level).sum() * level / genes * null_values >= _ENOUGH and not test.least_q
    empty = np.nanmin(test.p) * null_values > 2 and not test.found(2 * level).any()
    return bool(long or empty)


def _null_counts(test: AdjustedTest, mixture: Mixture | None, designs: NullDesigns, chosen: Ints) -> Ints:
    """Statistics x draws x bins: the tests, then the mixture."""
    plain, draws = test.plain, len(designs.columns)
    filters, whitener = test.filters(designs.columns, np.float32), test.whitener.astype(np.float32)

    def count(genes: Ints) -> Ints:
        counts = np.zeros((len(plain.df) + 1, draws, BINS), np.int32)
        values = clipped(plain.quiet(genes), test.fences[:, genes])
        total = squares(whitener @ values) + as_single(test.prior.sums[genes] / plain.quiet_sums[genes])
        for batch in draw_batches(designs, len(genes)):
            explained = projected(filters.explain[batch], values)
            effects = filters.unmix[batch] @ explained
            f = as_f(plain.mean_squares(effects), total - squares(explained), test.residual_df)
            counts[:-1, batch] = count_draws(f).swapaxes(0, 1)
            if mixture is not None:
                counts[-1, batch] = count_draws(mixture.statistic(effects, f[:, 0]))
        return counts

    return summed(count, chosen, plain)
