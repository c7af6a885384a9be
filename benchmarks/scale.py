"""Time and peak memory of the defaults on large inputs, with one worker and with two.

    python benchmarks/scale.py [JOB...]

Each case runs in a process of its own. Its memory includes the matrix, the interpreter and the libraries.
"""

import sys
import time

import numpy as np
import pandas as pd
from timing import run

import genesieve as gs

USUAL = (42, 13_321, 131)
DESIGNED = (36, 30_000, 0)


def tenfold(sizes):
    return [sizes, *(tuple(np.multiply(sizes, 1 + 9 * row)) for row in np.eye(3, dtype=int) if row @ sizes)]


# job, (samples, genes, responses), type of the matrix
CASES = [
    *(("asca", sizes, "float64") for sizes in [*tenfold(DESIGNED), (20_000, 2000, 0)]),
    ("asca", (200, 850_000, 0), "float32"),
    *(("screen", sizes, "float64") for sizes in [*tenfold(USUAL), (20_000, 2000, 20)]),
    ("screen", (200, 850_000, 20), "float32"),
    *(("pva", sizes, "float64") for sizes in [*tenfold(USUAL), (20_000, 2000, 20), (1000, 20_000, 400)]),
    ("validate_screen", USUAL, "float64"),
]


def one_case(job, dtype, samples, genes, responses, n_jobs):
    rng = np.random.default_rng(12)
    expression = rng.standard_normal((samples, genes), dtype)
    if job == "asca":
        design = pd.DataFrame({"time": np.arange(samples) % 3, "group": np.arange(samples) // 3 % 3})
        expression[:, : genes // 20] += design[["time"]].to_numpy(dtype)
        others = design, "time * group"
    else:
        others = (
            expression[:, :10] @ rng.standard_normal((10, responses)) + rng.standard_normal((samples, responses)),
        )
    call = getattr(gs, job)
    call(expression[:36, :100], others[0][:36], *others[1:], **({"resamples": 10} if job == "validate_screen" else {}))
    start = time.perf_counter()
    call(expression, *others, n_jobs=n_jobs)
    print(time.perf_counter() - start)


def main(jobs):
    print(f"{'':52}{'1 worker':>10}{'2 workers':>11}{'peak MB':>9}{'matrix MB':>11}")
    for job, sizes, dtype in CASES:
        if job in jobs or not jobs:
            one, two = (run([sys.executable, __file__, "case", job, dtype, *map(str, sizes), n]) for n in "12")
            name = f"{job} {' x '.join(f'{size:,}' for size in sizes if size)} {dtype}"
            matrix = sizes[0] * sizes[1] * np.dtype(dtype).itemsize / 2**20
            print(f"{name:52}{float(one[2]):10.2f}{float(two[2]):11.2f}{two[1]:9.0f}{matrix:11.0f}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["case"]:
        one_case(*sys.argv[2:4], *map(int, sys.argv[4:]))
    else:
        main(sys.argv[1:])
