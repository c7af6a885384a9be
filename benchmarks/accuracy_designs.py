"""Error rates and true genes of every ASCA rule and of limma, for docs/rules-designs.md.

python benchmarks/accuracy_designs.py DATA [planted|designs|hypoxia]

DATA holds the folders fission, flu, hypoxia, nci60 and potato. limma needs Rscript.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import genesieve as gs

GENES = 4000
# name: (runs, options of the simulator)
SCENARIOS = {
    "no effect": (200, {"responding": 0}),
    "faint": (90, {"responding": 0.05, "noise": 1.0}),
    "clear": (90, {"responding": 0.05, "noise": 0.35}),
    "dense": (30, {"responding": 0.4, "noise": 0.6}),
    "two replicates": (90, {"responding": 0.05, "noise": 0.35, "replicates": 2}),
}
SHUFFLES = ("shuffle-per-gene", "shuffle-samples", "shuffle-genes")
LIMMA = """
suppressMessages(library(limma))
for (path in commandArgs(TRUE)) {
  x <- matrix(readBin(path, "double", file.size(path) / 8), ncol = as.integer(sub(".*-", "", path)))
  fit <- eBayes(lmFit(x, model.matrix(~ factor(rep(1:9, each = ncol(x) / 9)))))
  writeBin(topTable(fit, 2:9, Inf, sort.by = "none")$adj.P.Val, path)
}
"""


def limma(tables):
    """Its list for each table, whose samples come in the order of nine equal cells."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}-{len(table)}") for number, table in enumerate(tables)]
        for path, table in zip(paths, tables, strict=True):
            np.asarray(table, float).tofile(path)
        subprocess.run(["Rscript", "-e", LIMMA.replace("{\n", "{").replace("\n", ";").strip(";"), *paths], check=True)
        return [np.fromfile(path) <= 0.05 for path in paths]


def read(data, name):
    expression = gs.read(data / name / "expression.csv.gz")
    return expression, pd.read_csv(data / name / "design.csv", index_col=0).loc[expression.index]


def scored(chosen, truth):
    found = int(np.sum(chosen & truth))
    return {"true": found, "false": 1 - found / np.sum(chosen) if np.any(chosen) else 0.0}


def lists(made, seed, published):
    result = gs.asca(made.expression, made.design, made.model, transform="none", intervals="none", seed=seed)
    yield "fdr", result
    if published:
        yield from ((rule, result.select(rule)) for rule in ("gamma", "minas", "box", "jackson-mudholkar"))
        for rule in SHUFFLES:
            yield rule, gs.asca(made.expression, made.design, made.model, rule=rule, transform="none", intervals="none")


def planted(data):
    """Cells hold the mean number of true genes, of 200 (1,600 if dense), and the mean false share of the list."""
    counts = read(data, "fission")[0]
    backgrounds = {"gaussian": None, "flu": read(data, "flu")[0], "nci60": read(data, "nci60")[0], "fission": counts}
    for background, table in backgrounds.items():
        rows = []
        for scenario, (runs, options) in SCENARIOS.items():
            settings = {"replicates": 4, "genes": GENES, "background": table, **options}
            cases = [gs.simulate.factorial(seed=1000 + run, **settings) for run in range(runs)]
            for run, (made, theirs) in enumerate(zip(cases, limma([case.expression for case in cases]), strict=True)):
                chosen = {name: result.table["selected"].to_numpy() for name, result in lists(made, run, run < 10)}
                for name, genes in {**chosen, "limma": theirs}.items():
                    rows.append({"rule": name, "scenario": scenario, **scored(genes, made.truth.to_numpy())})
        means = pd.DataFrame(rows).groupby(["rule", "scenario"], sort=False).mean()
        cells = means.apply(lambda row: f"{row['true']:,.0f} ({row['false']:.0%})", axis=1)
        print(
            f"\n{background}\n{cells.reset_index().pivot(index='rule', columns='scenario')[0].to_string()}", flush=True
        )


def designs(data, runs=600):
    """The share of runs in which a silent term is found as a whole, and in which its list has any gene."""
    (flu, visits), lines, potato, counts = (
        read(data, "flu"),
        *(read(data, n)[0] for n in ("nci60", "potato", "fission")),
    )

    def grid(replicates, **levels):
        cells = pd.MultiIndex.from_product([range(count) for count in levels.values()], names=list(levels))
        return cells.repeat(replicates).to_frame(index=False)

    def dealt(rng, table, design, strong=True, gaps=0.0):
        values = (
            table.sample(len(design), random_state=rng).sample(1000, axis=1, random_state=rng).to_numpy(float, True)
        )
        if strong:
            values[:, :100] += 3 * np.median(values.std(axis=0)) * design[["a"]].to_numpy()
        return np.where(rng.random(values.shape) < gaps, np.nan, values), design

    def reassigned(rng):
        conditions = visits.groupby("Subject")["Condition"].first()
        shuffled = dict(zip(conditions.index, rng.permutation(conditions), strict=True))
        return flu, visits.assign(a=visits["Hours"], b=visits["Subject"].map(shuffled))

    cases = {
        "flu, conditions shuffled between subjects": (reassigned, {"subject": "Subject"}),
        "flu, cells of 1 to 6": (lambda rng: dealt(rng, flu, grid([1, 2, 6, 3, 5, 2, 4, 1, 6], a=3, b=3)), {}),
        "nci60, 20% gaps": (lambda rng: dealt(rng, lines, grid(4, a=3, b=3), gaps=0.2), {}),
        "nci60, three factors, 2 replicates": (
            lambda rng: dealt(rng, lines, grid(2, a=3, b=3, c=2)),
            {"model": "a*b*c"},
        ),
        "flu, blocks": (lambda rng: dealt(rng, flu, grid(1, a=3, b=2, batch=5)), {"blocks": "batch"}),
        "potato, its own gaps": (lambda rng: dealt(rng, potato, grid(4, a=3, b=3), strong=False), {}),
        "fission, counts": (lambda rng: dealt(rng, counts, grid(3, a=6, b=2), strong=False), {}),
        "nci60, 3 against 3": (lambda rng: dealt(rng, lines, grid(3, b=2), strong=False), {"model": "b"}),
    }
    for name, (make, options) in cases.items():
        alarms = []
        for run in range(runs):
            result = gs.asca(
                *make(np.random.default_rng([2, run])), **{"model": "a*b", **options}, intervals="none", seed=run
            )
            terms = result.overview().drop("a", errors="ignore")
            alarms.append(pd.DataFrame({"term": terms["p"] <= 0.05, "list": terms["genes"] > 0}))
        print(f"\n{name}\n{pd.concat(alarms).groupby(level=0, sort=False).mean().T.round(3).to_string()}", flush=True)


def hypoxia(data, runs=60):
    """Signal planted in noise with hypoxia's structure: its arrays dealt at random, or its residuals' covariance."""
    expression, design = read(data, "hypoxia")
    design = design.sort_values(["days", "oxygen"])
    values = expression.loc[design.index].to_numpy()
    ours = gs.asca(expression, design, "days * oxygen").table["selected"].to_numpy()
    (theirs,) = limma([values])
    print(f"ours {ours.sum():,}; limma {theirs.sum():,}, of which ours holds {ours[theirs].mean():.1%}")
    _, lengths, axes = np.linalg.svd((values[::2] - values[1::2]) / np.sqrt(2), full_matrices=False)
    loadings = axes * lengths[:, None] / 3

    def like_residuals(rng, genes, outlier):
        scores = rng.standard_normal((18, 9)) * ([1, 1] + [0.7] * 7)
        if outlier:
            scores[:, 0] = rng.permutation(np.eye(18)[0]) * np.sqrt(18)
        own = 0.7 * np.linalg.norm(loadings[2:, genes], axis=0)
        return scores @ loadings[:, genes] + own * rng.standard_normal((18, len(genes)))

    kinds = {
        "arrays dealt at random": lambda rng, genes: rng.permutation(values[:, genes]),
        "the residuals' components": lambda rng, genes: like_residuals(rng, genes, False),
        "the same, the first in one sample": lambda rng, genes: like_residuals(rng, genes, True),
    }
    truth = np.arange(GENES) < 0.4 * GENES
    for kind, make in kinds.items():
        tables = []
        for run in range(runs):
            rng = np.random.default_rng([3, run])
            noise = make(rng, rng.choice(values.shape[1], GENES, replace=False))
            patterns = rng.standard_normal((9, 10)).repeat(2, axis=0)[:, np.arange(GENES) % 10]
            tables.append(noise + truth * patterns * rng.uniform(0.4, 2, GENES) * np.median(noise.std(axis=0)))
        sheet = design.reset_index(drop=True)
        chosen = [gs.asca(table, sheet, "days * oxygen").table["selected"].to_numpy() for table in tables]
        for name, found in (("ours", chosen), ("limma", limma(tables))):
            print(
                kind,
                name,
                pd.DataFrame([scored(genes, truth) for genes in found]).mean().round(3).to_dict(),
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for job in (planted, designs, hypoxia):
        if job.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            job(Path(sys.argv[1]))
