"""The defaults on a real drug screen: known markers, replication, prediction, error rates and speed.

python benchmarks/gdsc_responses.py ../shared/data/gdsc [markers|halves|predict|errors|speed]
"""

import sys
import timeit
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control
from threadpoolctl import threadpool_limits
from timing import milliseconds

import genesieve as gs

# Each is the drug's target, its transporter, or the enzyme that activates it.
MARKERS = {
    "ABCB1": ["Docetaxel", "Paclitaxel", "Vinblastine", "Vinorelbine"],
    "ALK": ["Crizotinib"],
    "BCL2": ["Navitoclax", "Venetoclax"],
    "DCK": ["Cytarabine"],
    "EGFR": ["Erlotinib", "Gefitinib"],
    "ERBB2": ["Afatinib", "Lapatinib"],
    "FGFR2": ["AZD4547", "PD173074"],
    "IGF1R": ["Linsitinib"],
    "MDM2": ["Nutlin-3a (-)"],
    "MET": ["Savolitinib"],
    "NAMPT": ["Daporinad"],
    "NQO1": ["Tanespimycin"],
    "SLC35F2": ["Sepantronium bromide"],
}
ERROR_RUNS = 40


def read(folder):
    names = ("expression.csv.gz", "responses.csv.gz", "ccle.csv.gz", "mutations.csv.gz", "design.csv")
    genes, drugs, ccle, mutations, design = (pd.read_csv(Path(folder) / name, index_col=0) for name in names)
    lines = drugs.index.intersection(genes.columns)
    tissue = design[["tissue"]]
    return SimpleNamespace(
        genes=genes.T.loc[lines], drugs=drugs.loc[lines], ccle=ccle, mutations=mutations, tissue=tissue
    )


def within_tissue(data, table):
    return table - table.groupby(data.tissue["tissue"]).transform("mean")


def correlation_z(data, lines):
    """Genes x drugs: each drug's correlations within tissues, as z scores."""
    x = within_tissue(data, data.genes.loc[lines])
    y = within_tissue(data, data.drugs.loc[lines])
    return (x.T @ (y / y.std()).fillna(0)) / np.sqrt((x * x).T @ y.notna().astype(float))


def typical_rank(ranks):
    """The markers' geometric mean, from ranks by gene and response, which count as 100 at most."""
    known = [(gene, drug) for gene, drugs in MARKERS.items() for drug in drugs]
    return np.exp(np.log(ranks.reindex(known).fillna(100).clip(upper=100).astype(float)).mean())


def pairs_of(data, lines):
    result = gs.screen(data.genes.loc[lines], data.drugs.loc[lines], covariates=data.tissue, n_jobs=1)
    return result, result.pairs.astype({"gene": str, "response": str}).set_index(["gene", "response"])


def markers(data):
    plain = correlation_z(data, data.genes.index).abs().rank(ascending=False).stack()
    print(
        f"pairs {typical_rank(pairs_of(data, data.genes.index)[1]['rank']):.2f}, correlation {typical_rank(plain):.2f}"
    )


def halves(data):
    """A finding replicates if the other half's plain correlation has the same sign, at a one-sided p of 0.05."""
    lines = np.random.default_rng(0).permutation(data.genes.index)
    rows = []
    for one, other in ((lines[::2], lines[1::2]), (lines[1::2], lines[::2])):
        result, pairs = pairs_of(data, one)
        here = correlation_z(data, one).stack().dropna()
        there = correlation_z(data, other).stack()
        their_pairs = pairs_of(data, other)[1]
        ranks = here.abs().groupby(level=1).rank(ascending=False)
        their_ranks = there.abs().groupby(level=1).rank(ascending=False)
        q = false_discovery_control(2 * ndtr(-here.abs().to_numpy()))
        links = result.links().set_index(["gene", "response"])["slope"]
        findings = {
            "pairs, selected": (pairs.loc[pairs["selected"], "slope"], their_pairs["rank"]),
            "correlation, BH": (here[q <= 0.05], their_ranks),
            "pairs, each drug's first": (pairs.loc[pairs["rank"] == 1, "slope"], their_pairs["rank"]),
            "correlation, each drug's first": (here[ranks == 1], their_ranks),
            "links": (links, their_ranks),
        }
        for name, (found, other_ranks) in findings.items():
            agrees = np.sign(found) * there.reindex(found.index) > 1.645
            rows.append((name, len(found), agrees.mean(), (other_ranks.reindex(found.index) <= 10).mean()))
    table = pd.DataFrame(rows, columns=["list", "pairs", "replicate", "in the other half's first 10"])
    print(table.groupby("list", sort=False).mean().round(2).to_string())


def predict(data):
    lines = np.random.default_rng(0).permutation(data.genes.index)
    for share in (0.5, 0.8):
        old, new = np.split(lines, [int(share * len(lines))])
        result = gs.pva(data.genes.loc[old], data.drugs.loc[old], covariates=data.tissue, n_jobs=1)
        drugs = data.drugs[result.slopes.columns]
        means = drugs.loc[old].groupby(data.tissue["tissue"]).mean().fillna(drugs.loc[old].mean())
        by_tissue = means.loc[data.tissue.loc[new, "tissue"]].set_axis(new)
        errors = [
            ((drugs.loc[new] - guess) ** 2).sum()
            for guess in (result.predict(data.genes.loc[new], data.tissue), by_tissue)
        ]
        r2 = 1 - errors[0] / errors[1]
        print(
            f"{len(old)} lines, {len(result.selected)} genes: "
            f"worse for {(r2 < 0).mean():.1%}, median R2 {r2.median():.3f}"
        )


def scrambled(data, rng, planted):
    """1,000 genes, and 60 drugs with their real gaps whose lines are shuffled within tissues. The first genes act."""
    x = data.genes.iloc[:, rng.choice(data.genes.shape[1], 1000, replace=False)]
    y = data.drugs.iloc[:, rng.choice(data.drugs.shape[1], 60, replace=False)]
    by_tissue = y.groupby(data.tissue["tissue"])
    y = by_tissue.sample(frac=1, random_state=rng).set_axis(by_tissue.sample(frac=1, random_state=rng).index)
    causes = x.iloc[:, :planted] / x.iloc[:, :planted].std()
    return x, y / y.std() + (causes @ rng.normal(0, 1, (planted, 60))).set_axis(y.columns, axis=1)


def extra_genes(data, job, planted, runs=ERROR_RUNS):
    """For each run, how many genes were selected beyond the planted number."""
    tables = (scrambled(data, np.random.default_rng(run), planted) for run in range(runs))
    return np.array(
        [len(job(x, y, covariates=data.tissue, shuffles=39, n_jobs=1).selected) - planted for x, y in tables]
    )


def errors(data):
    for job, planted in ((gs.screen, 0), (gs.pva, 0), (gs.pva, 5)):
        print(
            f"{job.__name__}, {planted} planted: {np.mean(extra_genes(data, job, planted) > 0):.1%} select more",
            flush=True,
        )


def speed(data):
    product = milliseconds(partial(np.matmul, data.genes.to_numpy().T, data.drugs.fillna(0).to_numpy()), 10)
    for job, repeats in ((gs.screen, 3), (gs.pva, 1)):
        call = partial(job, data.genes, data.drugs, covariates=data.tissue)
        time = milliseconds(partial(call, n_jobs=1), repeats)
        print(f"{job.__name__}: {time / 1000:.2f} s, {time / product:.0f} products X'Y of {product:.0f} ms", end="; ")
        print(f"two workers {min(timeit.repeat(partial(call, n_jobs=2), number=1, repeat=repeats)):.2f} s", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        gdsc = read(sys.argv[1])
        for name in sys.argv[2:] or ["markers"]:
            {job.__name__: job for job in (markers, halves, predict, errors, speed)}[name](gdsc)
