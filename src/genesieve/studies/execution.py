"""Numbered tasks on this machine's cores, or on a Dask cluster. Results come as they finish."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from importlib import metadata
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from genesieve.errors import GenesieveError, InputError, option
from genesieve.resampling import one_blas_thread, workers

Task = TypeVar("Task")
Value = TypeVar("Value")

VERSION = metadata.version("genesieve")  # all that work on one study must have the same

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 60
_WATCH_SECONDS = 0.2
_RESUME = "With a checkpoint, the same command goes on from here."


def _numbered(work: Callable[[Task], Value], item: tuple[int, Task]) -> tuple[int, Value]:
    with one_blas_thread():
        return item[0], work(item[1])


def _end_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so each watches for that itself."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _workers_deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal signals the workers too, and one that is starting would print a traceback. Their parent ends them."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # now, since its start unblocks the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # a new process inherits this
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def locally(
    work: Callable[[Task], Value], tasks: Mapping[int, Task], n_jobs: int
) -> Generator[tuple[int, Value], None, None]:
    """In processes, since much of a small analysis is spent in Python."""
    from joblib import Parallel, delayed
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    pool = Parallel(
        min(workers(n_jobs), len(tasks)),
        return_as="generator_unordered",
        batch_size=1,
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    with pool:
        with _workers_deaf_to_ctrl_c():
            results = pool(delayed(_numbered)(work, item) for item in tasks.items())
        try:
            for result in results:  # noqa: UP028 (`yield from` would close the results before the warning is silenced)
                yield result
        except TerminatedWorkerError as error:
            raise GenesieveError(
                f"A worker was killed, perhaps for lack of memory: try fewer {option('n_jobs', bare=True)}. {_RESUME}"
            ) from error
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of the tasks that an interrupt cancels
                results.close()


def on_cluster(
    work: Callable[[Task], Value], tasks: Mapping[int, Task], address: str
) -> Generator[tuple[int, Value], None, None]:
    """Through Dask's own client: joblib's Dask backend waits for ever on a task that the scheduler gives up."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise InputError("A scheduler needs Dask: install genesieve's `dask` extra, or dask[distributed].") from error

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` prints, "
            "such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        try:
            _check_workers(client, address)
            futures = client.map(partial(_numbered, work), list(tasks.items()), key="genesieve-study", pure=False)
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except (KilledWorker, CancelledError, OSError) as error:
            raise GenesieveError(f"The cluster at {address} stopped working ({error}). {_RESUME}") from error


def _check_workers(client: Any, address: str) -> None:
    try:
        client.submit(int, pure=False).result(timeout=_FIRST_WORKER_SECONDS)  # a task wakes an adaptive cluster
    except TimeoutError as error:
        raise InputError(f"No worker is free at {address}. Start one with `dask worker {address}`.") from error
    for worker, version in client.run(metadata.version, "genesieve", on_error="return").items():
        if version != VERSION and not isinstance(version, OSError):  # a worker that just left is no obstacle
            found = f"genesieve {version}" if isinstance(version, str) else "no genesieve"
            raise InputError(f"The worker at {worker} has {found}. Install genesieve {VERSION} on every worker.")
