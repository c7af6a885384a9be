import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import genesieve as gs
from genesieve.prepare import measurements, sample_quality
from genesieve.tables import join_tables

SPECIMEN = np.arange(16) // 2


@pytest.fixture
def run_twice(logs, rng):
    return logs(8, noise=0.5)[SPECIMEN] + rng.normal(0, 0.1, (16, 1000))


def test_counts_are_added(prepare, counts):
    values = counts(np.ones(16))
    prepared = prepare(values, sheet={"specimen": SPECIMEN}, replicates="specimen")
    assert_allclose(prepared.block(), prepare(values[::2] + values[1::2]).block())
    assert sample_quality(prepared)["runs"].tolist() == [2] * 8


@pytest.mark.parametrize("written", [np.positive, np.exp2])
def test_other_values_are_averaged_as_logs(prepare, run_twice, written):
    for given in ("specimen", SPECIMEN, pd.Series(SPECIMEN, [f"s{i}" for i in range(16)])[::-1]):
        prepared = prepare(written(run_twice), sheet={"specimen": SPECIMEN}, replicates=given)
        assert_allclose(prepared.block(), (run_twice[::2] + run_twice[1::2]) / 2)


def test_a_gap_in_the_weaker_run_does_not_raise_the_mean(prepare, run_twice):
    values = run_twice + np.tile([[1], [-1]], (8, 1))
    values[1, :100] = np.nan
    prepared = prepare(values, replicates=SPECIMEN)
    assert abs((prepared.block()[0, :100] - run_twice[0, :100]).mean()) < 0.05


def test_responses_and_the_sheet_follow(tables, run_twice):
    expression, design = tables(run_twice)
    sheet = design.assign(mouse=SPECIMEN % 4, lane=np.arange(16) % 2)
    joined = join_tables(expression, responses=expression.iloc[:, :2], sheet=sheet)
    measured = measurements(joined, replicates="group:mouse", needed=["group"])
    assert measured.joined.sheet.to_dict("list") == {"group": list("aaaabbbb"), "mouse": [0, 1, 2, 3] * 2}
    assert_allclose(measured.joined.responses.block(), (run_twice[::2, :2] + run_twice[1::2, :2]) / 2)
    assert measured.per_sample(design["group"], "subject").tolist() == list("aaaabbbb")
    with pytest.raises(gs.InputError, match=r"'s0', 's1', 's8', 's9' .* replicates='group:mouse'"):
        measurements(joined, replicates="mouse", needed=["group"])


@pytest.mark.parametrize("groups", [1, 2])
def test_undeclared_runs_are_refused_with_their_pairs(prepare, run_twice, counts, rng, groups):
    lanes = rng.poisson(counts(np.ones(8), dispersion=0.05)[SPECIMEN] * rng.uniform(0.3, 1, (16, 1)))
    gappy = np.where(rng.random(run_twice.shape) < 0.2, np.nan, run_twice)
    for values in (run_twice, lanes, gappy, run_twice[2 * SPECIMEN]):
        with pytest.raises(gs.InputError, match=r"'s0' and 's1', 's2' and 's3'.* replicates="):
            prepare(values, groups)
        prepare(values, groups, subjects=SPECIMEN)
        prepare(values, groups, replicates="none")


@pytest.mark.parametrize("copy", [3, 9])
def test_one_sample_entered_twice_is_refused(prepare, logs, copy):
    values = logs()
    values[copy] = values[2].round(2)
    with pytest.raises(gs.InputError, match=f"other: 's2' and 's{copy}'\\."):
        prepare(values)


def test_runs_in_a_sparse_table_are_refused_and_shallow_samples_are_not(prepare, counts, rng):
    specimens = counts(np.ones(8), level=-1, dispersion=5)
    with pytest.raises(gs.InputError, match="'s0' and 's1', 's2' and 's3'"):
        prepare(rng.poisson(specimens[SPECIMEN]))
    shallow = counts(np.tile([1, 1, 1, 1, 1, 1, 1e-3, 1e-3], 2), level=-1, dispersion=5)
    assert prepare(shallow).decisions["normalisation"] == "total"


def test_close_biological_replicates_are_accepted(prepare, logs, rng):
    tight = logs(8, noise=1)[SPECIMEN] + rng.normal(0, 0.05, (16, 1000))
    prepare(tight, groups=8)
    batches = logs(16, noise=0.1) + rng.standard_normal((2, 1000))[np.arange(16) % 2]
    prepare(batches)
    with_outliers = logs(6, noise=0.1)
    with_outliers[[0, 3]] += rng.standard_normal((2, 1000))
    assert len(prepare(with_outliers).kept) == 1000


def test_real_sparse_samples_are_accepted(prepare, shared_data, rng):
    otus = pd.read_csv(shared_data / "hmp/expression.csv.gz", index_col=0).T.to_numpy()
    for size in (6, 10, 20, 50) * 5:
        assert prepare(rng.permutation(otus)[:size]).decisions["replicates"] is None


def test_real_replicates_are_accepted(prepare, shared_data, rng):
    yeast = pd.read_csv(shared_data / "cohorts/yeast/expression.csv.gz", index_col=0).T.to_numpy()
    for size in (2, 3, 4, 6, 12) * 4:
        rows = np.append(rng.choice(48, size, replace=False), 48 + rng.choice(48, size, replace=False))
        assert all(prepare(yeast[rows], groups).decisions["replicates"] is None for groups in (1, 2))


def test_an_unused_column_is_pointed_out_by_its_data_and_not_by_its_name(prepare, logs, rng):
    values = logs(24) + rng.normal(0, 0.3, (8, 1000))[np.arange(24) // 3]
    sheet = {"source": np.arange(24) // 3, "patient": np.arange(24) % 6}
    hints = [note for note in prepare(values, sheet=sheet).notes if "subject=" in note]
    assert len(hints) == 1
    assert "subject='source'" in hints[0]
    assert not any("subject=" in note for note in prepare(values, sheet=sheet, blocks=["source"]).notes)


def test_identical_genes_get_a_note(prepare, logs):
    values = logs()
    assert not any("same values" in note for note in prepare(values).notes)
    values[:, [700, 900]] = values[:, [5]]
    assert any(note.startswith("3 genes have the same values") for note in prepare(values).notes)
