import shlex
import shutil
from typing import NamedTuple

import pytest

import genesieve as gs
from genesieve.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def mice(tmp_path, monkeypatch):
    """The bundled data, with its three files in the working directory."""
    data = gs.datasets.nutrimouse()
    for path in data.paths.values():
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    return data


@pytest.fixture
def run(mice, capsys):
    def run_command(line, status=0):
        finished = Run(main(shlex.split(line.removeprefix("genesieve "))), *capsys.readouterr())
        assert finished.status == status, finished.err
        return finished

    return run_command
