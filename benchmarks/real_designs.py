"""Real effects, checked in held-back samples, beside limma, sva and edgeR, for docs/rules-designs.md.

python benchmarks/real_designs.py DATA [cohorts|others|factors|nulls]

DATA holds the folders cohorts, files, fission, flu, gdsc, hypoxia and nci60. The other tools need Rscript.
A cell of the output has the replicated genes, and the share of the list that points the wrong way in held-back samples.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from trials import (
    Trial,
    cell_means,
    drawn,
    equal_means,
    is_counts,
    main,
    one_group,
    peers,
    read,
    rows_of,
    some_genes,
    tissues,
    worded,
)

import genesieve as gs

COHORTS = ("golub", "lung", "lymphoma", "prostate", "striatum", "yeast")
TOOLS = ("limma", "sva", "edgeR")
GENES = 3000  # drawn afresh in each run
RUNS = 15
NULL_RUNS = 40
_ADDED = 10  # to each count in a ratio, so that lists of next to nothing do not decide it
_LEAST_HELD_BACK = 3


def compared(cases, runs=RUNS):
    """Print a row for each case, which makes a trial from a random generator, and the geometric mean of the gains."""
    names = np.repeat(list(cases), runs)
    trials = [
        make(np.random.default_rng([5, number, run]))
        for number, make in enumerate(cases.values())
        for run in range(runs)
    ]
    scores = {"genesieve": [trial.ours() for trial in trials], **peers(trials, TOOLS)}
    means = {tool: pd.DataFrame(found).groupby(names, sort=False).mean() for tool, found in scores.items()}
    means = {tool: table.dropna() for tool, table in means.items() if table.notna().any(axis=None)}
    cells = {tool: table.apply(worded, axis=1) for tool, table in means.items()}
    print(pd.DataFrame(cells, list(cases)).to_string(na_rep=""))
    for tool, table in means.items():
        ratio = np.exp(np.log((means["genesieve"]["true"] + _ADDED) / (table["true"] + _ADDED)).mean())
        print(f"{tool}: wrong {table['wrong'].mean():.1%}; genesieve has {ratio:.2f} times its genes", flush=True)


def two_groups(studies, sizes=(3, 5, 10)):
    def case(values, cells, size):
        return lambda rng: drawn(rng, some_genes(rng, values, GENES), cells, size)

    return {
        f"{name}, {size} v {size}": case(values, cells, size)
        for name, (values, cells) in studies.items()
        for size in sizes
        if min(map(len, cells)) >= size + _LEAST_HELD_BACK
    }


def study(folder, column, levels=None):
    values, sheet = read(folder)
    return values, rows_of(sheet, column, levels)


def development_studies(data):
    return {name: study(data / "cohorts" / name, "group") for name in COHORTS}


def other_studies(data):
    flu, visits = read(data / "flu")
    return {
        "Armstrong's leukaemias": leukaemias(data),
        "GDSC, breast and colon": study(data / "gdsc", "tissue", ["breast", "large_intestine"]),
        "GDSC, two lung cancers": study(data / "gdsc", "tissue", ["lung_NSCLC", "lung_SCLC"]),
        "GDSC, leukaemia and lymphoma": study(data / "gdsc", "tissue", ["leukemia", "lymphoma"]),
        "GDSC, kidney and pancreas": study(data / "gdsc", "tissue", ["kidney", "pancreas"]),
        "nci60, melanoma and kidney": study(data / "nci60", "tissue", ["ME", "RE"]),
        "flu, ill and well at 69 h": (flu, rows_of(visits[visits["Hours"] == 69], "Condition")),
    }


def leukaemias(data):
    """The probes whose median is over 100, floored at 20, logged and centred on each array's median."""
    table = gs.read(data / "files/Leukemia_hgu95av2.gct.gz")
    logs = np.log2(table.loc[:, table.median() > 100].clip(lower=20).to_numpy())
    logs -= np.median(logs - logs.mean(axis=0), axis=1, keepdims=True)
    return logs, [np.flatnonzero(table.index.str.startswith(name)) for name in ("ALL", "AML")]


def cohorts(data):
    """The studies on which the model was developed."""
    compared(two_groups(development_studies(data)))


def others(data):
    """Comparisons on which it was not."""
    compared(two_groups(other_studies(data)))


def factors(data):
    """Factors of several levels, and interactions."""
    flu, visits = read(data / "flu")
    visits = visits[visits["Hours"].isin([0, 45, 69, 93])].sort_values(["Subject", "Hours"])
    subjects = [part.index.to_numpy().reshape(-1, 4) for _, part in visits.groupby("Condition")]

    def people(rng, term):
        values = some_genes(rng, flu, GENES)
        shuffled = [rng.permutation(rows) for rows in subjects]
        taken = np.vstack([rows[:4] for rows in shuffled])
        held_back = cell_means(values, [column for rows in shuffled for column in rows[4:].T])
        design = pd.DataFrame({"a": np.repeat([0, 1], 16), "b": np.tile(range(4), 8), "who": np.repeat(range(8), 4)})
        return Trial(values[taken.ravel()], design, term, held_back=held_back, options={"subject": "who"})

    def crossed(rng, name, columns, size, term):
        values, sheet = read(data / name)
        cells = list(sheet.groupby(columns).indices.values())
        levels = dict(zip("ab", sheet[columns].nunique(), strict=True))
        return drawn(rng, some_genes(rng, values, GENES), cells, size, term, **levels)

    def hypoxia(rng, term):
        return replace(crossed(rng, "hypoxia", ["days", "oxygen"], 1, term), options={"model": "a+b"})

    def fission(rng, term):
        return crossed(rng, "fission", ["strain", "minute"], 2, term)

    compared(
        {
            "GDSC, 3 tissues x 3": lambda rng: tissues(rng, data, 3, GENES),
            "GDSC, 6 tissues x 3": lambda rng: tissues(rng, data, 6, GENES),
            "flu, time": lambda rng: people(rng, "b"),
            "flu, condition x time": lambda rng: people(rng, "a:b"),
            "fission, strain": lambda rng: fission(rng, "a"),
            "fission, time": lambda rng: fission(rng, "b"),
            "fission, strain x time": lambda rng: fission(rng, "a:b"),
            "hypoxia, oxygen": lambda rng: hypoxia(rng, "b"),
        },
        runs=10,
    )


def nulls(data):
    """The share of runs that select any gene where no mean differs."""
    cases = {
        "one group, 3 v 3": lambda rng, values, cells: one_group(rng, values, cells[0], (3, 3)),
        "one group, 5 v 5": lambda rng, values, cells: one_group(rng, values, cells[0], (5, 5)),
        "equal means, 4 v 12": lambda rng, values, cells: equal_means(rng, values, cells, (4, 12)),
        "equal medians, 4 v 12": lambda rng, values, cells: equal_means(rng, values, cells, (4, 12), np.median),
    }
    for kind, studies in (("cohorts", development_studies(data)), ("others", other_studies(data))):
        for case, make in cases.items():
            names, trials = [], []
            for number, (name, (values, cells)) in enumerate(studies.items()):
                if min(map(len, cells)) < 10 or (case.startswith("equal") and is_counts(values)):
                    continue
                for run in range(NULL_RUNS):
                    rng = np.random.default_rng([6, number, run])
                    names.append(name)
                    trials.append(make(rng, some_genes(rng, values, GENES), cells[:: 1 if run % 2 else -1]))
            scores = {"genesieve": [trial.ours() for trial in trials], **peers(trials, ["limma"])}
            alarms = pd.DataFrame({tool: pd.DataFrame(found)["wrong"] for tool, found in scores.items()})
            rates = alarms.groupby(np.array(names), sort=False).mean()
            rates.loc[f"all {len(trials)} runs"] = alarms.mean()
            print(f"\n{kind}: {case}\n{rates.round(3).to_string()}", flush=True)


if __name__ == "__main__":
    main(__doc__, cohorts, others, factors, nulls)
