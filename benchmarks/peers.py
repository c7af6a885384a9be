"""genesieve beside its peers, one thread each, on DataFrames in memory.

    python benchmarks/peers.py DATA

DATA holds the real data sets. It needs adelie (PyPI), and Rscript with limma, edgeR, DESeq2 and NOISeq.
Times are the best of a few, in CPU time.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy_responses import lasso
from threadpoolctl import threadpool_limits
from timing import milliseconds, run

import genesieve as gs

R_TIMER = "best <- function(call, repeats) 1000 * min(replicate(repeats, sum(system.time(call())[1:2])))"
R_REAL_PEERS = """
suppressMessages({library(edgeR); library(DESeq2)})
read <- function(name, file) read.csv(file.path(commandArgs(TRUE), name, file), row.names = 1, check.names = FALSE)
sheet <- transform(read("fission", "design.csv"), strain = factor(strain), minute = factor(minute))
counts <- as.matrix(read("fission", "expression.csv.gz"))[, rownames(sheet)]
model <- model.matrix(~ strain * minute, sheet)
filtered <- function() calcNormFactors(DGEList(counts[filterByExpr(counts, model), ]))
by_voom <- function() topTable(eBayes(lmFit(voom(filtered(), model), model)), 2:12, Inf)
by_edger <- function() topTags(glmQLFTest(glmQLFit(estimateDisp(filtered(), model), model), 2:12), Inf)
by_deseq <- function() {
  fit <- DESeq(DESeqDataSetFromMatrix(counts, sheet, ~ strain * minute), "LRT", reduced = ~ 1, quiet = TRUE)
  results(fit)
}
visits <- read("flu", "design.csv")
logs <- as.matrix(read("flu", "expression.csv.gz"))[, rownames(visits)]
course <- model.matrix(~ Condition * factor(Hours), visits)
repeated <- function() {
  within <- duplicateCorrelation(logs, course, block = visits$Subject)$consensus
  topTable(eBayes(lmFit(logs, course, block = visits$Subject, correlation = within)), 2:30, Inf)
}
cat(best(by_voom, 3), best(by_edger, 1), best(by_deseq, 1), best(repeated, 1))
"""
R_PEERS = """
suppressMessages({library(limma); library(NOISeq)})
x <- matrix(readBin(commandArgs(TRUE), "double", 36 * 30000), ncol = 36)
time <- gl(3, 12)
group <- gl(3, 4, 36)
limma <- function() topTable(eBayes(lmFit(x, model.matrix(~ time * group))), 2:9, Inf)
asca <- function() NOISeq:::ASCA.2f(t(x), model.matrix(~ 0 + time), model.matrix(~ 0 + group), Join = FALSE)
cat(best(limma, 7), best(asca, 2))
"""


def show(job, ours, peer, theirs):
    print(f"{job:28}{ours:8.1f} ms   {peer:20}{theirs:8.1f} ms   {theirs / ours:6.2f} times as fast", flush=True)


def responses():
    made = gs.simulate.multiresponse(samples=42, genes=13_321, responses=131, active=10, structure="factors", seed=11)
    x = made.expression.to_numpy()
    y = made.responses.to_numpy()
    pva, screen = (partial(job, made.expression, made.responses, n_jobs=1) for job in (gs.pva, gs.screen))
    print(f"PVA finds {len(set(pva().selected) & set(made.active))} of the 10 active genes")
    show("PVA", milliseconds(pva), "adelie", milliseconds(partial(lasso, x, y), 2))
    product = milliseconds(partial(np.matmul, x.T, y), 20)
    show("three scores and elbows", milliseconds(partial(screen, rule="elbow"), 20), "X'Y", product)


def in_r(script, argument, count):
    """The last numbers that a script prints."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "peers.R")
        path.write_text(R_TIMER + script)
        return map(float, run(["env", "OPENBLAS_NUM_THREADS=1", "Rscript", path, argument])[2].split()[-count:])


def designs():
    made = gs.simulate.factorial(genes=30_000, noise=0.6, seed=11)
    with tempfile.NamedTemporaryFile() as values:
        made.expression.to_numpy().tofile(values.name)
        limma, noiseq = in_r(R_PEERS, values.name, 2)
    asca = partial(gs.asca, made.expression, made.design, made.model, n_jobs=1)
    show("ASCA with Gamma", milliseconds(partial(asca, rule="gamma"), 10), "NOISeq:::ASCA.2f", noiseq)
    show("default ASCA", milliseconds(asca, 10), "limma", limma)


def real_designs(data):
    def ours(name, model, **options):
        tables = gs.read(data / name / "expression.csv.gz"), pd.read_csv(data / name / "design.csv", index_col=0)
        return milliseconds(partial(gs.asca, *tables, model, n_jobs=1, **options))

    *counted, repeated = in_r(R_REAL_PEERS, data, 4)
    fission = ours("fission", "strain * minute")
    for peer, theirs in zip(("voom", "edgeR", "DESeq2"), counted, strict=True):
        show("fission's counts", fission, peer, theirs)
    show("flu with subjects", ours("flu", "Condition * Hours", subject="Subject"), "duplicateCorrelation", repeated)


def pairs_with_gaps():
    rng = np.random.default_rng(13)
    for pairs in (200, 400, 800):
        design = pd.DataFrame({"person": np.arange(2 * pairs) // 2, "visit": np.arange(2 * pairs) % 2})
        values = rng.standard_normal((2 * pairs, 10_000)) + rng.standard_normal((pairs, 10_000))[design["person"]]
        gappy = np.where(rng.random(values.shape) < 0.1, np.nan, values)
        asca = partial(gs.asca, design=design, model="visit", subject="person", n_jobs=1)
        times = [milliseconds(partial(asca, table), 2) for table in (gappy, values)]
        show(f"{pairs} pairs, 10% gaps", times[0], "without gaps", times[1])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with threadpool_limits(1):
        responses()
        designs()
        real_designs(Path(sys.argv[1]))
        pairs_with_gaps()
