import os
import signal
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest

from genesieve import studies
from genesieve.studies import runner

SMALL = {"genes": 60, "active": 3, "samples": 20, "responses": 4, "structure": "ar1", "coefficient_correlation": 0.1}


@pytest.fixture(scope="session")
def small_study():
    """Six tiny data sets."""
    return partial(studies.run, "screening", grid={**SMALL, "noise": [1, 3]}, repeats=3, n_jobs=1)


@pytest.fixture(scope="session")
def unbroken(small_study):
    return small_study()


@pytest.fixture
def assert_unbroken(unbroken):
    def check(result):
        for table in ("runs", "summaries", "tests"):
            pd.testing.assert_frame_equal(getattr(result, table), getattr(unbroken, table), check_exact=True)

    return check


@pytest.fixture
def before_each_dataset(monkeypatch):
    """Have a function called with each data set's seed, in the process that analyses it."""
    study = runner._FIXED["screening"]

    def install(hook):
        def analyse(made, seed):
            hook(seed)
            return study.analyse(made, seed)

        monkeypatch.setitem(runner._FIXED, "screening", replace(study, analyse=analyse))

    return install


@pytest.fixture
def analysed(before_each_dataset):
    """The seeds of the data sets that this process analyses."""
    seeds = []
    before_each_dataset(seeds.append)
    return seeds


@pytest.fixture
def kill_one_worker(before_each_dataset, unbroken, tmp_path):
    """The first worker to reach the fourth data set dies on the spot."""
    fatal, marker, parent = unbroken.runs["seed"].unique()[3], tmp_path / "killed", os.getpid()

    def die_once(seed):
        if seed == fatal and os.getpid() != parent and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    before_each_dataset(die_once)
