import json
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from genesieve import GenesieveError, InputError
from genesieve.studies import execution

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_a_killed_local_worker_stops_the_study_and_it_resumes(small_study, kill_one_worker, assert_unbroken, tmp_path):
    with pytest.raises(GenesieveError, match="A worker was killed"):
        small_study(n_jobs=2, checkpoint=tmp_path / "checkpoint")
    assert_unbroken(small_study(n_jobs=2, checkpoint=tmp_path / "checkpoint"))


def test_workers_end_with_a_parent_that_is_killed():
    work = "import time; from genesieve.studies.execution import locally\n"
    work += "for _ in locally(time.sleep, {0: 0, 1: 600, 2: 600}, 2): print(flush=True)"
    with subprocess.Popen([sys.executable, "-c", work], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        try:
            parent.communicate(timeout=60)  # the pipe closes when the last process that shares it has ended
        finally:
            for child in filter(psutil.Process.is_running, children):
                child.kill()
    assert len(children) >= 2


def test_ctrl_c_does_not_reach_the_workers():
    work = "import signal; from genesieve.studies.execution import locally\n"
    work += "list(locally(signal.raise_signal, dict.fromkeys(range(4), signal.SIGINT), 2))"
    finished = subprocess.run(
        [sys.executable, "-c", work],
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (finished.returncode, finished.stderr) == (0, b"")


@pytest.fixture
def dask(tmp_path):
    """Starts `dask scheduler` or `dask worker`, which meet through a file."""
    pytest.importorskip("distributed")
    started = []

    def start(role, *options):
        command = [sys.executable, "-m", "dask", role, *LOOPBACK, "--scheduler-file", "scheduler.json", *options]
        started.append(subprocess.Popen(command, cwd=tmp_path))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def address_in(folder):
    for _ in range(1200):
        try:
            return json.loads((folder / "scheduler.json").read_text())["address"]
        except (FileNotFoundError, ValueError):
            time.sleep(0.05)
    raise TimeoutError("the scheduler did not start")


def test_a_cluster_that_loses_a_worker_gives_the_same_tables(
    dask, small_study, kill_one_worker, assert_unbroken, tmp_path, monkeypatch
):
    dask("scheduler", "--port", "0")
    address = address_in(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(execution, "_FIRST_WORKER_SECONDS", 0.1)
        with pytest.raises(InputError, match="No worker is free"):
            small_study(scheduler=address)

    workers = [dask("worker", "--no-nanny", "--nthreads", "1", "--local-directory", ".") for _ in range(2)]
    assert_unbroken(small_study(scheduler=address, checkpoint=tmp_path / "checkpoint"))
    assert {worker.poll() for worker in workers} == {-signal.SIGKILL, None}
    assert len((tmp_path / "checkpoint").read_text().splitlines()) == 1 + 6

    with pytest.raises(InputError, match="noise must be"):
        small_study(scheduler=address, grid={"noise": -1}, repeats=1)
    monkeypatch.setattr(execution, "VERSION", "99")
    with pytest.raises(InputError, match="Install genesieve 99 on every worker"):
        small_study(scheduler=address)


def test_an_address_without_a_scheduler_is_refused(small_study, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(execution, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            small_study(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_without_dask_the_message_names_the_extra(small_study, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="`dask` extra"):
        small_study(scheduler="unused")
