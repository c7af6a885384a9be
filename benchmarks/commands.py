"""Each command from files to its folder, beside the same job through the API, with peak memory.

    python benchmarks/commands.py DATA

DATA holds the real data sets. Times are the best of three, on the clock, with every core. Python's
bytecode is cached, as it is in an installed package.
"""

import os
import shlex
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

from timing import run

HYPOXIA = "days + days:oxygen"
JOBS = [
    ("screen", "nutrimouse", {}),
    ("screen", "nci60", {}),
    ("screen", "nci60", {"rule": "elbow"}),
    ("pva", "nutrimouse", {}),
    ("pva", "nci60", {}),
    ("pva", "nci60", {"rule": "noise-band"}),
    ("validate-screen", "nutrimouse", {}),
    ("asca", "nutrimouse", {"model": "genotype * diet"}),
    ("asca", "hypoxia", {"model": HYPOXIA}),
    ("asca", "hypoxia", {"model": HYPOXIA, "rule": "gamma"}),
    ("asca", "hypoxia", {"model": HYPOXIA, "rule": "shuffle-genes"}),
    ("asca", "potato", {"model": "time * treatment"}),
    ("asca", "fission", {"model": "strain * minute"}),
    ("asca", "flu", {"model": "Condition * Hours", "subject": "Subject"}),
]
OTHERS = [
    "demo",
    "simulate factorial",
    "simulate multiresponse",
    *(f"study {name} --quick" for name in ("asca-1", "asca-2", "screening", "pva", "power")),
]


def command(*words, output=True):
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(run([sys.executable, "-m", "genesieve", *words, *["-o", f"{folder}/result"] * output]))
    return min(runs)[:2]


def api(job, options, files):
    # Imported late: a process that this one starts would otherwise count them in its peak memory.
    import pandas as pd

    import genesieve as gs

    call = partial(getattr(gs, job.replace("-", "_")), gs.read(files[0]), pd.read_csv(files[1], index_col=0), **options)
    return min(timeit.repeat(call, number=1, repeat=3))


def main(data):
    print(f"{'':72}{'no report':>11}{'command':>9}{'MB':>6}")
    calls = {}
    for job, name, options in JOBS:
        files = data / name / "expression.csv.gz", data / name / ("design.csv" if job == "asca" else "responses.csv")
        flags = [word for option, value in options.items() for word in (f"--{option}", value)]
        label = shlex.join([job, name, *flags])
        calls[label] = partial(api, job, options, files)
        bare = command(job, *files, *flags, "--no-report")[0]
        seconds, memory = command(job, *files, *flags)
        print(f"{label:72}{bare:11.2f}{seconds:9.2f}{memory:6.0f}", flush=True)
    plain = [(["--help"], False), (["inspect", data / "nci60" / "expression.csv.gz"], False)]
    for words, output in [*plain, *((line.split(), True) for line in OTHERS)]:
        seconds, memory = command(*words, output=output)
        print(f"{' '.join(Path(word).name for word in words):83}{seconds:9.2f}{memory:6.0f}", flush=True)
    for label, call in calls.items():
        print(f"API: {label:72}{call():8.3f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as cache:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = cache
        main(Path(sys.argv[1]))
