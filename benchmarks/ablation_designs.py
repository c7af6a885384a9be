"""Switch each part of the gene model off in turn, and show what is lost, for docs/rules-designs.md.

python benchmarks/ablation_designs.py DATA [PART ...]

DATA holds the folders cohorts, fission, flu, gdsc, nci60, potato and spikein.
Each part is tried where it should matter, and on real patients.
"""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from trials import (
    THIN_CELLS,
    Trial,
    dealt,
    drawn,
    equal_means,
    grid,
    one_group,
    planted,
    read,
    rows_of,
    shuffled_conditions,
    some_genes,
    tissues,
)

from genesieve.factorial.genes import fitting, hidden, judging, lists, moderation, variances, visits
from genesieve.factorial.genes.constants import CONSTANTS

PATIENTS = ("golub", "lung", "lymphoma", "prostate")
GENES = 2000


def cases(data):
    """By name: the number of runs, and what makes a trial from a random generator."""
    flu, flu_sheet = read(data / "flu")
    lines = read(data / "nci60")[0]
    fission = read(data / "fission")[0]
    potato = read(data / "potato")[0]

    def cohort(rng, names=PATIENTS):
        values, sheet = read(data / "cohorts" / rng.choice(names))
        cells = rows_of(sheet, "group")
        return some_genes(rng, values, GENES), [cells[number] for number in rng.permutation(2)]

    def split(rng, sizes, genes=GENES, names=PATIENTS):
        values, cells = cohort(rng, names)
        return one_group(rng, values[:, :genes], cells[0], sizes)

    def bad_replicate(rng):
        values, sheet = read(data / "cohorts/yeast")
        values = some_genes(rng, values, GENES)
        trial = drawn(rng, values, rows_of(sheet, "group"), 3)
        bad = rng.choice(sheet.index[sheet["quality"] == "bad"])
        trial.values[0 if sheet.at[bad, "group"] == "Snf2" else -1] = values[bad]
        return trial

    def spiked(rng):
        values, sheet = read(data / "spikein")
        truth = pd.read_csv(data / "spikein/genes.csv")["species"].to_numpy() == "E. coli"
        trial = drawn(rng, values, rows_of(sheet, "group", ["a", "e"]), 3)
        return replace(trial, truth=truth, held_back=None)

    def one_term(rng, design, share, size, genes=GENES):
        values = dealt(rng, flu, len(design), genes)
        truth = np.arange(genes) < share * genes
        effects = truth * rng.choice([-size, size], genes) * values.std(axis=0)
        return Trial(values + design[["a"]].to_numpy() * effects, design, truth=truth)

    def noisy_group(rng):
        trial = one_term(rng, grid([12, 4], a=2), 0.05, 3.0)
        trial.values[:12] += rng.normal(0, 1.5 * np.median(flu.std(axis=0)), (12, GENES))
        return trial

    flu_axes = np.linalg.svd((flu - flu.mean(axis=0)) / flu.std(axis=0), full_matrices=False)[0]

    def along_a_pathway(rng):
        """The sixth of the genes that best follow a leading axis of flu move along it, by cell."""
        values = some_genes(rng, flu, GENES)
        axis = flu_axes[:, rng.integers(3)] @ (values - values.mean(axis=0)) / values.std(axis=0)
        truth = np.abs(axis) > np.quantile(np.abs(axis), 5 / 6)
        design = grid(4, a=3, b=3)
        effects = np.outer(rng.standard_normal(9).repeat(4), truth * np.sign(axis)) * np.median(values.std(axis=0))
        return Trial(values[rng.choice(len(flu), len(design), replace=False)] + effects, design, truth=truth)

    def gappy(rng):
        trial = split(rng, (3, 3), 200)
        return replace(trial, values=np.where(rng.random(trial.values.shape) < 0.2, np.nan, trial.values))

    def two_tissues(rng):
        values, sheet = read(data / "gdsc")
        cells = rows_of(sheet, "tissue", list(rng.permutation(["breast", "large_intestine"])))
        return equal_means(rng, some_genes(rng, values, GENES), cells, (4, 12))

    def null_lines(rng, design):
        return Trial(dealt(rng, lines, len(design), GENES), design)

    return {
        "real: patients, 5 v 5": (60, lambda rng: drawn(rng, *cohort(rng), 5)),
        "real: patients, 10 v 10": (40, lambda rng: drawn(rng, *cohort(rng), 10)),
        "real: mice, 3 v 3": (30, lambda rng: drawn(rng, *cohort(rng, ["striatum"]), 3)),
        "real: mice, 5 v 5": (60, lambda rng: drawn(rng, *cohort(rng, ["striatum"]), 5)),
        "real: yeast, 3 v 3, one bad replicate": (20, bad_replicate),
        "real: spiked proteins, 3 v 3": (5, spiked),
        "real: 6 tissues x 3": (30, lambda rng: tissues(rng, data, 6, GENES)),
        "null: one group, 5 v 5": (200, lambda rng: split(rng, (5, 5))),
        "null: one group, 3 v 15": (200, lambda rng: split(rng, (3, 15))),
        "null: 200 genes with gaps, 3 v 3": (100, gappy),
        "null: unequal spread, 4 v 12": (200, lambda rng: equal_means(rng, *cohort(rng), (4, 12))),
        "null: nci60, cells of 1 to 6": (40, lambda rng: null_lines(rng, grid(THIN_CELLS, a=3, b=3))),
        "null: yeast, 3 v 3, dealt": (100, lambda rng: split(rng, (3, 3), names=["yeast"])),
        "null: two tissues, 4 v 12": (200, two_tissues),
        "null: potato's gaps": (200, lambda rng: Trial(dealt(rng, potato, 36, 1000), grid(4, a=3, b=3))),
        "null: fission, three factors": (
            200,
            lambda rng: Trial(dealt(rng, fission, 32, GENES), grid(4, a=2, b=2, c=2)),
        ),
        "null: flu's visits": (100, lambda rng: shuffled_conditions(rng, flu, flu_sheet, "a:b")),
        "planted: faint": (20, lambda rng: planted(rng, flu, GENES, noise=1.0)),
        "planted: one pattern": (20, lambda rng: planted(rng, flu, GENES, noise=1.0, responding=0.3, classes=1)),
        "planted: along a pathway": (20, along_a_pathway),
        "planted: two replicates in fission": (40, lambda rng: planted(rng, fission, GENES, 2, noise=0.35)),
        "planted: two replicates in nci60": (40, lambda rng: planted(rng, lines, GENES, 2, noise=0.35)),
        "planted: 12 noisy v 4": (20, noisy_group),
        "planted: one term of 2 x 6 cells": (20, lambda rng: one_term(rng, grid(3, a=2, b=6), 0.05, 1.0)),
        "planted: 60 genes, 5 v 5": (100, lambda rng: one_term(rng, grid(5, a=2), 0.1, 3.0, 60)),
    }


def constant(name, value):
    return patch.object(CONSTANTS, name, value)


def never_widened(pilot):
    return replace(hidden.find_hidden(pilot), width=1.0)


def without_terms(tests, broad=None, learn=True):
    return lists.either(tests) if broad is None else lists.either(tests[:broad], broad, learn)


def always_learnt(tests, broad=1, learn=True):
    return lists.either(tests, broad)


def equal_weights(pilot, groups):
    return np.ones(len(groups))


def independent_visits(pilot, genes):
    return visits.Visits(np.eye(pilot.regression.effects))


def one_variance(sums, df):
    return replace(variances.fit_spread(sums, df), df=np.inf)


# name: (the switch, words that pick its cases)
PARTS = {
    "trend": (constant("trend_knots", 1), ["mice, 3 v 3"]),
    "cautious prior": (patch.object(moderation.fit_prior, "__defaults__", (None, False)), ["genes with gaps"]),
    "sample weights": (constant("sound_sample", np.inf), ["bad replicate"]),
    "group weights": (patch.object(fitting, "group_weights", equal_weights), ["noisy", "6 tissues"]),
    "hidden factors": (constant("factor_share", 0), ["faint"]),
    "leaving them in": (constant("most_excess", np.inf), ["10 v 10"]),
    "dimensions left": (constant("least_dimensions_left", 0), ["yeast, 3 v 3, dealt"]),
    "responding_p": (constant("responding_p", 0), ["pathway"]),
    "slopes' noise": (patch.object(hidden.Hidden, "shape", property(lambda own: np.eye(len(own.slopes)))), ["faint"]),
    "width": (patch.object(fitting, "find_hidden", never_widened), ["pathway", "faint"]),
    "factors left by gaps": (patch.object(hidden.Hidden, "thinning", lambda *_: 1.0), ["potato"]),
    "unsure_correlation": (constant("unsure_correlation", 0), ["two replicates in fission"]),
    "visits": (patch.object(fitting, "fit_visits", independent_visits), ["visits"]),
    "absences": (patch.object(fitting, "_with_absences", lambda fit, pilot, plain, *_: plain), ["spiked"]),
    "group variances": (patch.object(fitting, "fit_spread", one_variance), ["unequal", "3 v 15"]),
    "skewness": (constant("most_skewness", 0), ["two tissues"]),
    "thin cells' tail": (patch.object(fitting, "fit_tail", lambda *_: None), ["cells of 1 to 6"]),
    "one_group_share": (constant("one_group_share", 0), ["two replicates in nci60"]),
    "leading directions": (constant("leading_variance", np.inf), ["one pattern", "6 tissues"]),
    "terms joined": (patch.object(judging, "either", without_terms), ["one term"]),
    "fixed shares": (patch.object(judging, "either", always_learnt), ["three factors"]),
    "mixture share": (patch.object(lists, "false_share", lambda rising, genes: 1.0), ["10 v 10"]),
    "chance_width": (constant("chance_width", 0), ["mice, 5 v 5"]),
    "null_genes": (constant("null_genes", 0), ["60 genes"]),
    "whole-test gate": (constant("best_genes_share", np.inf), ["group, 5 v 5"]),
    "its bulk half": (constant("best_genes_share", np.float64(1)), ["group, 5 v 5"]),
}


def ablate(data, parts):
    """Print each measure with the part on, then off, and the standard error of their difference."""
    made = cases(data)

    def scores(case):
        runs, make = made[case]
        with np.errstate(divide="ignore", invalid="ignore"):
            return pd.DataFrame([make(np.random.default_rng([4, run])).ours() for run in range(runs)])

    whole_model = cache(scores)
    print("| part | case | runs | true genes | wrong, % | a term is found, % |")
    for part in parts:
        switch, words = PARTS[part]
        for case in [name for name in made if any(word in name for word in [*words, "patients, 5 v 5"])]:
            on = whole_model(case) * [1, 100, 100]
            with switch:
                off = scores(case) * [1, 100, 100]
            cells = [f"{on[name].mean():.1f}, {off[name].mean():.1f} (±{(off - on)[name].sem():.1f})" for name in on]
            print(f"| {part} | {case} | {len(on)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    ablate(Path(sys.argv[1]), sys.argv[2:] or PARTS)
