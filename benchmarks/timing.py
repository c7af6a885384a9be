"""The two ways in which the benchmarks take a time."""

import os
import subprocess
import time


def milliseconds(function, repeats=5):
    """The best CPU time of a few calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def run(command, **options):
    """A process's seconds on the clock, its peak memory in MB, and what it printed."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(printed)
    return time.perf_counter() - start, usage.ru_maxrss / 1024, printed
