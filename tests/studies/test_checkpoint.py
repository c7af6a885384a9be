import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from genesieve import InputError
from genesieve.studies import checkpoint

# The header, three data sets and half of a fourth, as format version 1 wrote them. Never write it anew.
SAMPLE = Path(__file__).parent / "frozen" / "version_1.checkpoint.jsonl"

KILLED_AT_THE_FIFTH_DATASET = """
import itertools, json, os, signal, sys
from genesieve.studies import run, study

rows, count = study.Study.rows, itertools.count(1)
study.Study.rows = lambda *args: os.kill(os.getpid(), signal.SIGKILL) if next(count) == 5 else rows(*args)
run("screening", checkpoint=sys.argv[1], **json.loads(sys.argv[2]))
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.checkpoint.jsonl"


def test_a_killed_study_loses_no_finished_data_set(small_study, path, analysed, assert_unbroken):
    command = [sys.executable, "-c", KILLED_AT_THE_FIFTH_DATASET, path, json.dumps(small_study.keywords)]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert_unbroken(small_study(checkpoint=path))
    assert len(analysed) == 2


@pytest.mark.parametrize("share", [0, 0.002, 0.1, 0.4, 0.75, 0.9999, 1])
def test_a_file_cut_anywhere_resumes_to_the_same_tables(small_study, path, analysed, assert_unbroken, share):
    small_study(checkpoint=path)
    whole = path.read_bytes()
    kept = whole[: int(share * len(whole))]
    path.write_bytes(kept)
    analysed.clear()
    assert_unbroken(small_study(checkpoint=path))
    small_study(checkpoint=path)  # what followed the torn line is read back too
    assert len(analysed) == sum(line not in kept for line in whole.splitlines()[1:])


def test_the_sample_of_format_version_1_resumes_in_a_later_release(small_study, path, unbroken, analysed, monkeypatch):
    monkeypatch.setattr(checkpoint, "VERSION", "9.0")
    shutil.copy(SAMPLE, path)
    result = small_study(checkpoint=path)
    runs = result.runs
    assert any("begun by genesieve 0.1.0" in note for note in result.notes)
    assert analysed == runs["seed"].unique()[3:].tolist()
    pd.testing.assert_frame_equal(runs, unbroken.runs)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"seed": 1}, "seed was 0, and is now 1"), ({"repeats": 2}, "repeats was 3"), ({"grid": {}}, "grid was")],
)
def test_other_settings_are_refused_and_the_file_is_kept(small_study, path, change, message):
    small_study(checkpoint=path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        small_study(checkpoint=path, **change)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version":1', '"format_version":2', "has format version 2"),
        ('{"format"', "gene,sample", "is not a checkpoint"),
    ],
)
def test_a_file_of_another_kind_or_version_is_left_alone(small_study, path, old, new, message):
    text = SAMPLE.read_text().replace(old, new)
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        small_study(checkpoint=path)
    assert path.read_text() == text


def test_a_bad_setting_leaves_no_checkpoint_in_the_way(small_study, path):
    with pytest.raises(InputError, match="noise must be"):
        small_study(checkpoint=path, grid={**small_study.keywords["grid"], "noise": [1, -1]})
    assert not path.exists()


def test_a_folder_is_refused_before_any_work(small_study, tmp_path, analysed):
    with pytest.raises(InputError, match="Cannot write the checkpoint"):
        small_study(checkpoint=tmp_path)
    assert not analysed
