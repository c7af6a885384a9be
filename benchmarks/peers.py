"""genesieve beside its peers, one thread each, on DataFrames in memory.

    python benchmarks/peers.py

It needs adelie (PyPI), and Rscript with limma and NOISeq. Times are the best of a few, in CPU time.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from accuracy_responses import lasso
from threadpoolctl import threadpool_limits
from timing import milliseconds, run

import genesieve as gs

R_PEERS = """
suppressMessages({library(limma); library(NOISeq)})
x <- matrix(readBin(commandArgs(TRUE), "double", 36 * 30000), ncol = 36)
time <- gl(3, 12)
group <- gl(3, 4, 36)
best <- function(call, repeats) 1000 * min(replicate(repeats, sum(system.time(call())[1:2])))
limma <- function() topTable(eBayes(lmFit(x, model.matrix(~ time * group))), 2:9, Inf)
asca <- function() NOISeq:::ASCA.2f(t(x), model.matrix(~ 0 + time), model.matrix(~ 0 + group), Join = FALSE)
cat(best(limma, 7), best(asca, 2))
"""


def show(job, ours, peer, theirs):
    print(f"{job:28}{ours:8.1f} ms   {peer:20}{theirs:8.1f} ms   {theirs / ours:6.2f} times as fast", flush=True)


def responses():
    made = gs.simulate.multiresponse(samples=42, genes=13_321, responses=131, active=10, structure="factors", seed=11)
    x, y = made.expression.to_numpy(), made.responses.to_numpy()
    pva, screen = (partial(job, made.expression, made.responses, n_jobs=1) for job in (gs.pva, gs.screen))
    print(f"PVA finds {len(set(pva().selected) & set(made.active))} of the 10 active genes")
    show("PVA", milliseconds(pva), "adelie", milliseconds(partial(lasso, x, y), 2))
    product = milliseconds(partial(np.matmul, x.T, y), 20)
    show("three scores and elbows", milliseconds(partial(screen, rule="elbow"), 20), "X'Y", product)


def designs():
    made = gs.simulate.factorial(genes=30_000, noise=0.6, seed=11)
    with tempfile.TemporaryDirectory() as folder:
        values, script = Path(folder, "values"), Path(folder, "peers.R")
        made.expression.to_numpy().tofile(values)
        script.write_text(R_PEERS)
        limma, noiseq = map(float, run(["env", "OPENBLAS_NUM_THREADS=1", "Rscript", script, values])[2].split()[-2:])
    asca = partial(gs.asca, made.expression, made.design, made.model, n_jobs=1)
    show("ASCA with Gamma", milliseconds(partial(asca, rule="gamma"), 10), "NOISeq:::ASCA.2f", noiseq)
    show("default ASCA", milliseconds(asca, 10), "limma", limma)


if __name__ == "__main__":
    with threadpool_limits(1):
        responses()
        designs()
