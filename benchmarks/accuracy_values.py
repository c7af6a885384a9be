"""True and false genes on real counts and proteins, beside edgeR, voom, DESeq2 and limma, for docs/values.md.

python benchmarks/accuracy_values.py DATA [counts|proteins|normalisation|panels]

DATA holds the folders cohorts, hmp, spikein and ubilength. The other tools need Rscript.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import genesieve as gs

RUNS = 10
METHODS = ("auto", "tmm", "quotient", "median", "quantile", "total", "none")
# name: (study, group, samples in a group, the second group's depth, the share of genes that fall in it)
THINNED = {
    "yeast, no change, a tenth of the depth": ("cohorts/yeast", "WT", 4, 0.1, 0),
    "yeast, 30% fall, half the depth": ("cohorts/yeast", "WT", 4, 0.5, 0.3),
    "mouse, 15% fall": ("cohorts/striatum", None, 5, 1, 0.15),
    "16S, no change, a fifth of the depth": ("hmp", "Subgingival_plaque", 27, 0.2, 0),
}


def read(data, name):
    expression = gs.read(data / name / "expression.csv.gz")
    design = pd.read_csv(data / name / "design.csv", dtype=str).pipe(lambda sheet: sheet.set_index(sheet.columns[0]))
    return expression, design.loc[expression.index]


def ours(table, **options):
    """The sign of each selected gene, else 0, for samples x genes with two equal groups in order."""
    result = gs.asca(table, {"group": np.repeat(["a", "b"], len(table) // 2)}, "group", intervals="none", **options)
    contrast = result.contrast("group", "b", "a").reindex(result.table.index)
    return np.where(result.table["selected"], np.sign(contrast["difference"]), 0)


def theirs(tool, tables):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(number)) for number in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            pd.DataFrame(table.T).to_csv(path, header=False, index=False)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), tool, *paths], check=True)
        return [np.loadtxt(f"{path}.out") for path in paths]


def scored(lists, truths):
    """The mean number of true genes and of false ones, and the mean share of false ones. `truths` are signs."""
    true = np.array([np.sum(signs * truth > 0) for signs, truth in zip(lists, truths, strict=True)])
    false = np.array([np.count_nonzero(signs) for signs in lists]) - true
    return f"{true.mean():,.0f} / {false.mean():,.0f} ({np.mean(false / np.maximum(true + false, 1)):.0%})"


def thinned(data, study, group, size, depth, share):
    """Real samples of one group, dealt into two. Reads are dropped at random from the second: 1.5 to 3-fold."""
    counts, design = read(data, study)
    labels = design["site" if "site" in design else "group"]
    is_good = design["quality"] == "good" if "quality" in design else True
    counts = counts[(labels == (group or labels.iloc[0])) & is_good].to_numpy(int)
    for run in range(RUNS):
        rng = np.random.default_rng(run)
        table = counts[rng.permutation(len(counts))[: 2 * size]]
        falls = rng.random(table.shape[1]) < share
        table[size:] = rng.binomial(table[size:], depth / np.where(falls, rng.uniform(1.5, 3, len(falls)), 1))
        yield table, -1 * falls


def between_groups(data, study, size):
    """The real groups. A gene's true sign is the one in the samples left over."""
    counts, design = read(data, study)
    is_good = design["quality"] == "good" if "quality" in design else True
    groups = [np.flatnonzero((design["group"] == name) & is_good) for name in design["group"].unique()]
    counts = counts.to_numpy(int)
    logs = np.log2(counts + 0.5)
    common = logs[:, counts.min(axis=0) >= 10]
    logs -= np.median(common - common.mean(axis=0), axis=1, keepdims=True)
    for run in range(RUNS):
        first, second = (np.random.default_rng(run).permutation(group) for group in groups)
        truth = np.sign(logs[second[size:]].mean(axis=0) - logs[first[size:]].mean(axis=0))
        yield counts[np.append(first[:size], second[:size])], truth


def compared(cases, tools):
    tables, truths = zip(*cases, strict=True)
    lists = {"genesieve": [ours(table) for table in tables], **{tool: theirs(tool, tables) for tool in tools}}
    return {tool: scored(found, truths) for tool, found in lists.items()}


def counts(data):
    cases = {name: thinned(data, *settings) for name, settings in THINNED.items()}
    cases["yeast, the real mutant, 3 v 3"] = between_groups(data, "cohorts/yeast", 3)
    cases["mouse, the real strains, 3 v 3"] = between_groups(data, "cohorts/striatum", 3)
    return {name: compared(draws, ("edgeR", "voom", "DESeq2")) for name, draws in cases.items()}


def spiked(data, loading=0.0):
    logs, design = read(data, "spikein")
    is_spiked = pd.read_csv(data / "spikein/genes.csv", index_col=0)["species"][logs.columns] == "E. coli"
    for low, high in ("ab", "bc", "cd", "de", "ae"):
        table = np.vstack([logs[design["group"] == low], logs[design["group"] == high] + loading])
        yield table, is_spiked.to_numpy(int)


def proteins(data):
    tools = ("limma", "imputed")
    rows = {
        "spike-in": compared(spiked(data), tools),
        "spike-in, 1.5 times loaded": compared(spiked(data, 0.585), tools),
    }
    logs = np.log2(gs.read(data / "ubilength/proteinGroups.txt.gz"))
    for bait in ("Ubi4", "Ubi6"):
        table = np.vstack([logs.filter(like=name, axis=0) for name in ("Ctrl", bait)])
        only = np.isnan(table[:3]).all(axis=0) & ~np.isnan(table[3:]).any(axis=0)
        lists = {"genesieve": ours(table), **{tool: theirs(tool, [table])[0] for tool in tools}}
        rows[f"of {only.sum()} only in {bait}"] = {tool: np.sum(signs[only] > 0) for tool, signs in lists.items()}
    files = data / "ubilength/proteinGroups.txt.gz", data / "ubilength/design.csv"
    contrast = gs.asca(*files, "condition").contrast("condition", "Ubi6", "Ctrl").loc[logs.columns[only]]
    rows["the same, with all four conditions"] = {"genesieve": len(contrast.query("selected and difference > 0"))}
    return rows


def normalisation(data):
    cases = {f"yeast, {share:.0%} fall": thinned(data, "cohorts/yeast", "WT", 4, 0.5, share) for share in (0.15, 0.4)}
    cases["spike-in, 1.5 times loaded"] = spiked(data, 0.585)
    rows = {}
    for name, draws in cases.items():
        tables, truths = zip(*draws, strict=True)
        rows[name] = {how: scored([ours(table, normalise=how) for table in tables], truths) for how in METHODS}
    return rows


def panel_kinds(logs, groups, size, rng):
    """5 or 15 samples of each real group. Markers and a module move together by biology; the others hardly change."""
    standard = (logs - logs.mean(axis=0)) / logs.std(axis=0)
    changes = standard[groups[1]].mean(axis=0) - standard[groups[0]].mean(axis=0)
    ranked = np.argsort(changes * rng.choice([-1, 1]))
    each = rng.choice([5, 15])
    table = logs[np.concatenate([rng.permutation(group)[:each] for group in groups])]
    quiet = table[:, rng.permutation(np.argsort(np.abs(changes))[: len(changes) // 3])[:size]]
    dilution = rng.standard_normal((2 * each, 1)) + np.repeat([[0], [1]], each, axis=0)
    return {
        "diluted": quiet + dilution,
        "quiet": quiet,
        "markers": table[:, rng.permutation(ranked[: 2 * size])[:size]],
        "module": table[:, np.argsort(-standard[:, rng.choice(ranked[:200])] @ standard)[:size]],
    }


def panels(data):
    """The share of panels that "auto" normalises."""
    rng = np.random.default_rng(0)
    found = []
    for study in ("golub", "lung", "lymphoma", "prostate"):
        logs, design = read(data, f"cohorts/{study}")
        groups = list(design.groupby("group").indices.values())
        for size in np.repeat([12, 30, 80], 25):
            for kind, table in panel_kinds(logs.to_numpy(), groups, size, rng).items():
                sheet = {"group": np.repeat(["a", "b"], len(table) // 2)}
                result = gs.asca(table, sheet, "group", intervals="none", replicates="none")
                found.append((kind, size, result.preparation["normalisation"] != "none"))
    return pd.DataFrame(found, columns=["kind", "size", "share"]).pivot_table("share", "size", "kind")


if __name__ == "__main__":
    jobs = {"counts": counts, "proteins": proteins, "normalisation": normalisation, "panels": panels}
    for job in sys.argv[2:] or jobs:
        print(f"\n{job}\n{pd.DataFrame(jobs[job](Path(sys.argv[1]))).T.to_string()}", flush=True)
