"""What each part of the default rules is worth: one measure with the part on, and with it switched off.

python benchmarks/parts_responses.py ../shared/data [words of a part's name]
"""

import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import accuracy_responses as planted
import gdsc_responses as gdsc
import numpy as np
import pandas as pd

import genesieve as gs
from genesieve.multiresponse import constants
from genesieve.multiresponse.evidence import broad
from genesieve.multiresponse.permutation.null import ShuffledNull
from genesieve.multiresponse.principal import regression

RUNS = 20
ERROR_RUNS = 60


def parts(folder):
    """By name: what switches the part off, and the measure."""
    expression, drugs, design = (
        pd.read_csv(folder / "nci60" / name, index_col=0)
        for name in ("expression.csv.gz", "responses.csv", "design.csv")
    )
    nci60 = (expression.T.loc[drugs.index].to_numpy(), drugs.dropna(axis=1).to_numpy())
    cases = planted.error_cases(design["tissue"].loc[drugs.index])
    screen = gdsc.read(folder / "gdsc")

    def f1(scenario):
        scenario = planted.SCENARIOS.get(scenario, scenario)
        truth = np.arange(planted.GENES) < scenario.active
        tables = (planted.draw(*nci60, scenario, np.random.default_rng(run)) for run in range(RUNS))
        return np.mean([gs.metrics.score(planted.ours(gs.pva, x, y), truth).f1 for x, y in tables])

    def false_runs(name, job=gs.pva):
        return planted.error_rates(*nci60, cases[name], [job], ERROR_RUNS)[job.__name__]

    def marker_rank():
        return gdsc.typical_rank(gdsc.pairs_of(screen, screen.genes.index)[1]["rank"])

    def ccle_genes():
        return len(gs.screen(screen.genes, screen.ccle, covariates=screen.tissue, shuffles=99).selected)

    def pairs_beside_three_planted():
        rng = np.random.default_rng(0)
        x = rng.standard_normal((200, 300))
        y = rng.standard_normal((200, 10)) + rng.standard_normal((200, 1))
        y[:, :3] += 2 * x[:, :1]
        return gs.screen(x, y).pairs["selected"].sum() - 3

    def genes_beside_three_planted():
        """GDSC's genes and gaps, with strong effects that meet a ceiling."""
        x = screen.genes.iloc[:, :1500]
        rng = np.random.default_rng(0)
        y = x.iloc[:, :3].to_numpy() @ rng.normal(0, 10, (3, 286)) + rng.standard_normal(screen.drugs.shape)
        y = screen.drugs * 0 + np.minimum(y, np.quantile(y, 0.7, axis=0))
        return len(gs.pva(x, y.iloc[:, :40], shuffles=19).selected) - 3

    def median_r2():
        made = gs.simulate.multiresponse(samples=40, genes=500, responses=100, active=8, noise=5)
        return gs.pva(made.expression, made.responses, n_genes=8, cv=5, shuffles=19).cv_r2.median()

    def off(**values):
        return patch.multiple(constants, **values)

    no_shuffles = patch.object(ShuffledNull, "_best_tail", lambda _, evidence: np.full(len(evidence), np.inf))
    unguarded = patch.object(broad.BroadTest, "guarded", lambda _, sums, *__: 1 - sums[..., 0, :])
    unshrunk = patch.object(regression, "shrunk_slopes", lambda a, b: np.linalg.solve(a, b[..., None])[..., 0])
    return {
        "broad test: F1, 5 genes": (off(SHARES=(0, 0.5, 0.5)), partial(f1, "5 genes")),
        "common test: F1, alike": (off(SHARES=(0.75, 0, 0.25)), partial(f1, "alike")),
        "narrow test: F1, one drug each": (off(SHARES=(0.75, 0.25, 0)), partial(f1, "one drug each")),
        "guard for noisy samples: genes on CCLE": (unguarded, ccle_genes),
        "PVA's credit: F1, 15 genes": (off(PVA_CREDIT=0), partial(f1, "15 genes")),
        "shuffles: false runs, ceilings": (no_shuffles, partial(false_runs, "60% of values at a ceiling")),
        "outlying samples alone: false runs": (
            off(OUTLYING_VARIANCE=np.inf),
            partial(false_runs, "a sample outlying in both tables"),
        ),
        "saddlepoint tails: false runs, 0/1 values": (
            off(PLAIN_Z=np.inf),
            partial(false_runs, "1 yes/no response, 0/1 genes"),
        ),
        "completion: extra genes with gaps and ceilings": (off(COMPLETION_ROUNDS=0), genes_beside_three_planted),
        "swaps: F1, 8 genes and 10 responses": (
            off(LEAST_CORRELATION=1 - 1e-9),
            partial(f1, planted.Scenario(8, 0.85, responses=10)),
        ),
        "general response: markers' rank": (off(LEAST_FOR_GENERAL=np.inf), marker_rank),
        "programmes: markers' rank": (off(PROGRAMME_SHARE=0), marker_rank),
        "exceptional slopes: false pairs": (off(EXCEPTIONAL_MARGIN=1e6), pairs_beside_three_planted),
        "shrinkage: median held-out R2": (unshrunk, median_r2),
    }


def main(folder, *words):
    for name, (switch, measure) in parts(Path(folder)).items():
        if not words or any(word in name for word in words):
            on = measure()
            with switch:
                print(f"{name:48} on {on:8.2f}   off {measure():8.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
