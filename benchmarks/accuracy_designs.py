"""Planted effects and none: error rates and true genes of every ASCA rule and of limma, for docs/rules-designs.md.

python benchmarks/accuracy_designs.py DATA [signal|published|silent_terms|thin_cells]

DATA holds the folders fission, flu, nci60 and potato. limma needs Rscript.
"""

import numpy as np
import pandas as pd
from trials import THIN_CELLS, Trial, dealt, grid, main, peers, planted, read, shuffled_conditions, worded

# name: (runs, options of the simulator)
SCENARIOS = {
    "no effect": (60, {"responding": 0}),
    "faint": (20, {"responding": 0.05, "noise": 1.0}),
    "clear": (20, {"responding": 0.05, "noise": 0.35}),
    "dense": (10, {"responding": 0.4, "noise": 0.6}),
    "two replicates": (20, {"responding": 0.05, "noise": 0.35, "replicates": 2}),
}
PUBLISHED_RUNS = 2
NULL_RUNS = 200


def backgrounds(data):
    return {"Gaussian": None} | {name: read(data / name)[0] for name in ("flu", "nci60", "fission")}


def simulated(background, runs, options):
    return [planted(np.random.default_rng([1, run]), background, **options) for run in range(runs)]


def signal(data):
    """The mean number of true genes, of 200 (1,600 if dense), and the mean false share of the list."""
    for name, background in backgrounds(data).items():
        cells = {}
        for scenario, (runs, options) in SCENARIOS.items():
            trials = simulated(background, runs, options)
            scores = {"fdr": [trial.ours() for trial in trials], **peers(trials, ["limma"])}
            cells[scenario] = {tool: worded(pd.DataFrame(found).mean()) for tool, found in scores.items()}
        print(f"\n{name}\n{pd.DataFrame(cells).to_string()}", flush=True)


def published(data):
    """The same for the published rules, over all backgrounds."""

    def results(trial):
        result = trial.fit()
        yield "fdr", result
        for rule in ("gamma", "minas", "box", "jackson-mudholkar"):
            yield rule, result.select(rule)
        for rule in ("shuffle-per-gene", "shuffle-samples", "shuffle-genes"):
            yield rule, trial.fit(rule=rule)

    cells = {}
    for scenario, (_, options) in SCENARIOS.items():
        scores = {}
        for background in backgrounds(data).values():
            for trial in simulated(background, PUBLISHED_RUNS, options):
                for rule, result in results(trial):
                    scores.setdefault(rule, []).append(trial.scored(result.table["selected"].to_numpy()))
        cells[scenario] = {rule: worded(pd.DataFrame(found).mean()) for rule, found in scores.items()}
    print(pd.DataFrame(cells).to_string(), flush=True)


def silent_terms(data):
    """The share of runs in which a silent term is found as a whole, and in which its list has any gene."""
    flu, visits = read(data / "flu")
    lines, potato, counts = (read(data / name)[0] for name in ("nci60", "potato", "fission"))

    def case(table, design, strong=True, gaps=0.0, **options):
        def make(rng):
            values = dealt(rng, table, len(design), 1000)
            if strong:
                values[:, :100] += 3 * np.median(values.std(axis=0)) * design[["a"]].to_numpy()
            return Trial(np.where(rng.random(values.shape) < gaps, np.nan, values), design, options=options)

        return make

    cases = {
        "flu, conditions shuffled between subjects": lambda rng: shuffled_conditions(rng, flu, visits),
        "flu, blocks": case(flu, grid(1, a=3, b=2, batch=5), blocks="batch"),
        "flu, cells of 1 to 6": case(flu, grid(THIN_CELLS, a=3, b=3)),
        "nci60, 20% gaps": case(lines, grid(4, a=3, b=3), gaps=0.2),
        "nci60, three factors, 2 replicates": case(lines, grid(2, a=3, b=3, c=2)),
        "potato, its own gaps": case(potato, grid(4, a=3, b=3), strong=False),
        "fission, counts": case(counts, grid(3, a=6, b=2), strong=False),
    }
    for name, make in cases.items():
        terms = pd.concat(make(np.random.default_rng([2, run])).fit().overview() for run in range(NULL_RUNS)).drop("a")
        alarms = pd.DataFrame({"term": terms["p"] <= 0.05, "list": terms["genes"] > 0})
        print(f"\n{name}\n{alarms.groupby(level=0, sort=False).mean().T.round(3).to_string()}", flush=True)


def thin_cells(data):
    """The share of runs whose overall list has any gene, where nothing responds and cells have few samples."""
    rates = {}
    for name in ("flu", "nci60", "fission"):
        for cells, replicates in {"2 replicates": 2, "3 replicates": 3, "cells of 1 to 6": THIN_CELLS}.items():
            design = grid(replicates, a=3, b=3)
            streams = (np.random.default_rng([3, run]) for run in range(NULL_RUNS // 2))
            trials = [Trial(dealt(rng, read(data / name)[0], len(design), 2000), design) for rng in streams]
            scores = {"fdr": [trial.ours() for trial in trials], **peers(trials, ["limma"])}
            rates[f"{name}, {cells}"] = {tool: pd.DataFrame(found)["wrong"].mean() for tool, found in scores.items()}
    print(pd.DataFrame(rates).T.to_string(), flush=True)


if __name__ == "__main__":
    main(__doc__, signal, published, silent_terms, thin_cells)
