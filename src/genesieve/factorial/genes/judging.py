"""The default selection: each gene's plain and adjusted test, judged against shuffles and combined."""

import math
import operator
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from scipy import special

from genesieve.arrays import Floats, Ints
from genesieve.cutoffs.fdr import benjamini_hochberg
from genesieve.errors import counted
from genesieve.factorial.genes.adjusted import AdjustedTest
from genesieve.factorial.genes.calibration import BINS, Judged, bin_starts, count_draws, either, judge, tail
from genesieve.factorial.genes.hidden import LEAST_DF, LEAST_GENES, MOST_ROWS, adjusted_test
from genesieve.factorial.genes.mixture import LEAST_SEEDS, SEED_LEVEL, Mixture, fit_mixture
from genesieve.factorial.genes.null_designs import NullDesigns, null_designs
from genesieve.factorial.genes.plain import CLEAR_LEVEL, PlainTest
from genesieve.factorial.genes.plain_nulls import PlainNulls
from genesieve.factorial.model.fit import TINY, Fit
from genesieve.prepare.scan import column_parts
from genesieve.resampling import batches, in_threads, stream

_LEAST_SHUFFLES, _FEW_GENE_SHUFFLES, _MOST_SHUFFLES = 40, 200, 2000
_POOL = 200_000  # null values; few genes get more shuffles
_BATCH_VALUES = 1 << 17


@dataclass(frozen=True)
class GeneTests:
    columns: dict[str, Floats] = field(default_factory=dict)
    calibrations: dict[int, Floats] = field(default_factory=dict)  # by stratum: see `Noise.calibration`
    notes: list[str] = field(default_factory=list)


def run_gene_tests(fit: Fit, level: float, shuffles: int | None, seed: int) -> GeneTests:
    wanted = max(_LEAST_SHUFFLES, 2 / level, min(_POOL / len(fit.mean), _FEW_GENE_SHUFFLES))
    count = shuffles or math.ceil(min(wanted, _MOST_SHUFFLES))
    found: dict[str, list[Judged]] = {}
    notes, f, calibrations = [], [], {}
    for number, stratum in enumerate(fit.design.strata):
        if not stratum.pieces:
            continue
        designs = null_designs(stratum, count, stream(seed, "genes", number))
        plain = PlainTest(fit, number)
        adjusted = adjusted_test(plain)
        judged, counts = _judge_stratum(plain, adjusted, designs)
        for suffix, one in zip(["", *(f".{term}" for term in stratum.tests)], judged, strict=True):
            found.setdefault(suffix, []).append(one)
        f.append(plain.f[0])
        nominal = special.fdtrc(plain.df[0], plain.residual_df, bin_starts())
        calibrations[number] = np.maximum([nominal, tail(counts, designs.shuffles)], TINY)[:, ::-1]
        notes.append(_note(plain, adjusted, designs, level))
    columns = {"f": np.fmax.reduce(f)}
    for suffix, parts in found.items():
        one = reduce(lambda first, second: either(first, second, 0.5), parts)
        columns |= {
            f"p{suffix}": one.p,
            f"q{suffix}": np.maximum(benjamini_hochberg(one.p), one.least_q),
        }
    return GeneTests(columns, calibrations, notes)


def _judge_stratum(plain: PlainTest, adjusted: AdjustedTest | None, designs: NullDesigns) -> tuple[list[Judged], Ints]:
    """For the whole model and each term; and the null counts of the plain overall test."""
    mixture = None
    if adjusted is not None:
        candidates = np.flatnonzero(adjusted.significant(SEED_LEVEL))
        mixture = fit_mixture(adjusted.effects, adjusted.overall, candidates, adjusted.residual_df)
    counts = _null_counts(plain, adjusted, mixture, designs)
    second = [judge(f, null, designs.shuffles) for f, null in zip(plain.f, counts, strict=False)]
    if adjusted is None:
        return second, counts[0]
    first = [
        judge(f, null, designs.shuffles)
        for f, null in zip([adjusted.overall, *adjusted.by_term()], counts[len(second) : -1], strict=True)
    ]
    # Patterns learnt from noise would be found again in the same noise, so the seeds must stand without them.
    if mixture is not None and first[0].least_q <= CLEAR_LEVEL and first[0].found(CLEAR_LEVEL).sum() >= LEAST_SEEDS:
        first[0] = judge(mixture.statistic(adjusted.effects, adjusted.overall, real=True), counts[-1], designs.shuffles)
    if len(first) == 2:  # the one term is the whole model
        first[1] = first[0]
    return [either(one, other, _weight(one, other)) for one, other in zip(first, second, strict=True)], counts[0]


def _weight(first: Judged, second: Judged) -> float:
    """Each test's share of the error rate follows the genes that it alone finds."""
    one, other = first.found(CLEAR_LEVEL), second.found(CLEAR_LEVEL) & ~np.isnan(first.p)
    return float(np.clip((np.sum(one & ~other) + 2) / (np.sum(one ^ other) + 4), 0.1, 0.9))


def _null_counts(
    plain: PlainTest, adjusted: AdjustedTest | None, mixture: Mixture | None, designs: NullDesigns
) -> Ints:
    """Statistics x draws x bins: the plain tests, the adjusted ones, then the mixture."""
    nulls, tests, total = PlainNulls(plain, designs), len(plain.df), len(designs.columns)
    filters = None if adjusted is None else adjusted.filters(designs.columns, np.float32)

    def count_part(part: slice) -> Ints:
        counts = np.zeros((2 * tests + 1, total, BINS), np.int32)
        positions, incomplete = np.arange(part.start, part.stop), plain.fitted.incomplete[part]
        for f in nulls.with_gaps(positions[incomplete]):
            counts[:tests] += count_draws(np.nan_to_num(f, copy=False)).swapaxes(0, 1)
        genes = positions[~incomplete]
        if not len(genes):
            return counts
        quiet = plain.quiet(genes if incomplete.any() else part)
        draws = batches(total, _BATCH_VALUES // (plain.df[0] * len(genes)))
        for batch, f in zip(draws, nulls.complete(draws, quiet, genes), strict=True):
            counts[:tests, batch] += count_draws(f).swapaxes(0, 1)
        if adjusted is not None and filters is not None:
            for batch, (f, effects) in zip(draws, adjusted.null_f(filters, draws, quiet, genes), strict=True):
                counts[tests:-1, batch] = count_draws(f).swapaxes(0, 1)
                if mixture is not None:
                    counts[-1, batch] = count_draws(mixture.statistic(effects, f[:, 0]))
        return counts

    parts = column_parts(len(plain.stratum.basis), len(plain.clear))
    return reduce(operator.iadd, in_threads(count_part, parts, plain.fit.n_jobs, "Shuffling"))


def _note(plain: PlainTest, adjusted: AdjustedTest | None, designs: NullDesigns, level: float) -> str:
    tests = "Tests between subjects" if plain.number else "Gene tests"
    note = f"{tests} were calibrated on {counted(designs.shuffles, 'shuffle')}"
    if adjusted is None:
        note += (
            f". Hidden structure was left in: removing it takes {LEAST_GENES} genes without gaps, {LEAST_DF} residual "
            f"degrees of freedom and at most {MOST_ROWS:,} samples."
        )
    else:
        note += ", with and without hidden structure and outliers."
    if rotations := len(designs.columns) - designs.shuffles:
        note += (
            f" The design is too small for more, so {rotations:,} rotations, which assume normal noise, were a second "
            "check. More replicates would make the error rate surer."
        )
    if 0 < level * designs.shuffles < 1:
        shortest = math.ceil(1 / (level * designs.shuffles))
        note += f" So few shuffles cannot support a list of fewer than {shortest:,} genes at the level {level:g}."
    return note
