"""The default selection: each gene's plain and adjusted test, judged against shuffles and combined."""

import math
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from scipy import special

from genesieve.arrays import Floats
from genesieve.cutoffs.fdr import benjamini_hochberg
from genesieve.errors import counted
from genesieve.factorial.genes.adjusted import AdjustedTest
from genesieve.factorial.genes.adjusted_nulls import judge_adjusted
from genesieve.factorial.genes.calibration import Judged, bin_starts, either, judge, tail
from genesieve.factorial.genes.hidden import LEAST_DF, LEAST_GENES, MOST_ROWS, adjusted_test
from genesieve.factorial.genes.null_designs import NullDesigns, null_designs
from genesieve.factorial.genes.plain import CLEAR_LEVEL, PlainTest
from genesieve.factorial.genes.plain_nulls import plain_null_counts
from genesieve.factorial.model.fit import TINY, Fit
from genesieve.resampling import stream

_LEAST_SHUFFLES, _FEW_GENE_SHUFFLES, _MOST_SHUFFLES = 40, 200, 2000
_POOL = 200_000  # null values; few genes get more shuffles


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
        counts = plain_null_counts(plain, designs)
        judged = [judge(statistics, null, designs.shuffles) for statistics, null in zip(plain.f, counts, strict=True)]
        if adjusted is not None:
            pairs = zip(judge_adjusted(adjusted, designs, level), judged, strict=True)
            judged = [either(one, other, _weight(one, other)) for one, other in pairs]
        for suffix, one in zip(["", *(f".{term}" for term in stratum.tests)], judged, strict=True):
            found.setdefault(suffix, []).append(one)
        f.append(plain.f[0])
        nominal = special.fdtrc(plain.df[0], plain.residual_df, bin_starts())
        calibrations[number] = np.maximum([nominal, tail(counts[0], designs.shuffles)], TINY)[:, ::-1]
        notes.append(_note(plain, adjusted, designs, level))
    columns = {"f": np.fmax.reduce(f)}
    for suffix, parts in found.items():
        one = reduce(lambda first, second: either(first, second, 0.5), parts)
        columns |= {
            f"p{suffix}": one.p,
            f"q{suffix}": np.maximum(benjamini_hochberg(one.p), one.least_q),
        }
    return GeneTests(columns, calibrations, notes)


def _weight(first: Judged, second: Judged) -> float:
    """Each test's share of the error rate follows the genes that it alone finds."""
    one, other = first.found(CLEAR_LEVEL), second.found(CLEAR_LEVEL) & ~np.isnan(first.p)
    return float(np.clip((np.sum(one & ~other) + 2) / (np.sum(one ^ other) + 4), 0.1, 0.9))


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
