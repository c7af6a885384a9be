"""Seeded streams, batches, workers and progress.

Work is cut into batches whose size never depends on the number of workers, each batch has its own
stream, and BLAS runs on one thread. So a seed gives one result, however many workers there are.
"""

import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, check_count, option

Task = TypeVar("Task")
Value = TypeVar("Value")

_QUIET_SECONDS = 1.0
_bar_lock = threading.Lock()
_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


def stream(seed: int, *key: str | int) -> np.random.Generator:
    """The random stream that `seed` gives to the purpose named by `key`."""
    words = [zlib.crc32(part.encode()) if isinstance(part, str) else int(part) for part in key]
    return np.random.default_rng(np.random.SeedSequence(check_count("seed", seed, least=0), spawn_key=words))


def permutations(rng: np.random.Generator, size: int, count: int) -> Ints:
    """`count` random orders of `size` items, one a row."""
    return rng.permuted(np.tile(np.arange(size), (count, 1)), axis=1)


def random_signs(rng: np.random.Generator, *shape: int) -> Floats:
    """An array of -1 and 1, each as likely as the other."""
    return 2.0 * rng.integers(2, size=shape) - 1


def batches(total: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `total` items."""
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


@cache
def _cores() -> int:
    from joblib import cpu_count

    return cpu_count()


def workers(n_jobs: int) -> int:
    """The number of workers that `n_jobs` asks for: -1 is every core, -2 all but one."""
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(
            f"{option('n_jobs', bare=True)} must be a positive whole number, or -1 for every core; got {n_jobs!r}."
        )
    return int(n_jobs) if n_jobs > 0 else max(_cores() + 1 + int(n_jobs), 1)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread. The limit is process-wide, so only its last user lifts it."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_blas().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


def progress(items: Iterable[Value], total: int, label: str) -> Iterator[Value]:
    """Pass the items on. On a terminal, show one bar at a time once the work has proved long."""
    iterator = iter(items)
    start = time.monotonic()
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    for done, item in enumerate(iterator, 1):
        yield item
        if on_terminal and time.monotonic() - start > _QUIET_SECONDS and _bar_lock.acquire(blocking=False):
            from rich.console import Console
            from rich.progress import Progress

            try:
                with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
                    yield from bar.track(iterator, total=total, completed=done, description=label)
            finally:
                _bar_lock.release()


def in_threads(
    function: Callable[[Task], Value], tasks: Sequence[Task], n_jobs: int, label: str = "Working"
) -> Iterator[Value]:
    """Yield `function` of each task, in order. For array work, which releases the interpreter's lock."""
    count = min(workers(n_jobs), len(tasks))
    with one_blas_thread():
        if count <= 1:
            yield from progress(map(function, tasks), len(tasks), label)
            return
        pool = ThreadPoolExecutor(count)
        try:
            yield from progress(pool.map(function, tasks), len(tasks), label)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def alongside(tasks: Iterable[Callable[[], object]], n_jobs: int) -> Iterator[None]:
    """Do the tasks in order, in one more thread, while the block runs; with one worker, before it."""
    if workers(n_jobs) == 1:
        for task in tasks:
            task()
        yield
        return
    pool = ThreadPoolExecutor(1)
    try:
        with one_blas_thread():
            futures = [pool.submit(task) for task in tasks]
            yield
            for future in futures:
                future.result()
    finally:
        pool.shutdown(cancel_futures=True)
