from functools import cache

import numpy as np
import pandas as pd
import pytest

import genesieve as gs


@cache
def quick(name):
    return gs.studies.run(name, quick=True, n_jobs=1)


def remade(result, row, simulator):
    return simulator(**{**result.grid, **row[result.scenario_columns]}, seed=row["seed"])


@pytest.mark.parametrize("name", gs.studies.NAMES)
def test_a_quick_study_gives_tidy_tables(name):
    result = quick(name)
    runs, keys = result.runs, [*result.scenario_columns, *result.method_columns]
    assert list(runs) == [*result.scenario_columns, "repeat", "seed", *result.method_columns, *result.measures]
    assert not runs.duplicated([*keys, "repeat"]).any()
    assert len(runs) == 2 * len(result.summaries) == result.summaries["datasets"].sum()
    assert set(result.tests["test"]) == {"anova", "post-hoc"}
    assert result.tests["p"].dropna().between(0, 1).all()
    assert result.summary().startswith(f"Study {name}")
    assert "too small" in result.notes[-1]
    assert "<table" in result._repr_html_()


def test_asca_1_has_every_published_setting_and_the_default():
    settings = quick("asca-1").runs[["family", "method", "level"]].drop_duplicates()
    assert settings["family"].value_counts().to_dict() == {"shuffles": 6, "spe": 36, "minas": 6, "other": 2}


@pytest.mark.parametrize(
    ("name", "where", "options"),
    [
        *(
            ("asca-1", f"method == '{rule}' and level == 0.05", {"rule": (rule, "box"), "level": 0.05})
            for rule in ("shuffle-per-gene", "shuffle-samples", "shuffle-genes")
        ),
        ("asca-1", "method == 'jackson-mudholkar' and level == 0.02", {"rule": "jackson-mudholkar", "level": 0.02}),
        ("asca-1", "family == 'spe' and method == 'gamma' and level == 0.01", {"rule": (None, "gamma")}),
        ("asca-1", "method == 'minas-adjust-2'", {"rule": gs.MinAS(adjust=2)}),
        ("asca-1", "method == 'fdr'", {}),
        ("asca-2", "method == 'shuffle-genes,box'", {"rule": ("shuffle-genes", "box")}),
        ("asca-2", "method == 'gamma'", {"rule": "gamma"}),
    ],
)
def test_a_row_is_what_asca_gives_on_that_data_set(name, where, options):
    row = quick(name).runs.query(where).iloc[-1]
    made = remade(quick(name), row, gs.simulate.factorial)
    found = gs.asca(made.expression, made.design, "time + time:group", seed=row["seed"], **options)
    assert gs.metrics.score(found.selected, made.truth) == gs.metrics.Score(*row[["tp", "fp", "fn", "tn"]])


def test_a_screening_row_is_the_specificity_of_the_list_that_holds_every_active_gene():
    runs = quick("screening").runs.query("settings == 'thesis' and method == 'lms' and sensitivity == 1")
    row = runs.loc[runs["specificity"].idxmin()]
    made = remade(quick("screening"), row, gs.simulate.multiresponse)
    scores = gs.screen(made.expression, made.responses, rule="elbow", centre="each-sample", h=0.005).table["lms"]
    assert row["specificity"] == pytest.approx(np.mean(scores[~made.truth] < scores[made.truth].min()))


def test_screening_lists_the_correlates_that_pva_leaves_out():
    mean = quick("pva").summaries.query("gene_correlation == 0.9").set_index("method")
    assert mean.at["pva-permutation", "f1"] > 0.8 > 0.3 > mean.at["screen-fdr", "f1"]
    assert mean.loc[["pva-top", "screen-top"], "selected"].tolist() == [5, 5]


def test_a_data_set_does_not_depend_on_the_grid_around_it_but_on_the_seed(small_study, unbroken):
    grid = {**small_study.keywords["grid"], "noise": [3.0]}
    expected = unbroken.runs.query("noise == 3 and repeat == 1").reset_index(drop=True)
    alone = small_study(grid=grid, repeats=1)
    pd.testing.assert_frame_equal(alone.runs, expected, check_dtype=False)
    assert alone.tests.empty
    assert not small_study(grid=grid, repeats=1, seed=1).runs["specificity"].equals(expected["specificity"])


@pytest.mark.parametrize("name", ["asca-1", "asca-2"])
@pytest.mark.parametrize("responding", [0, 0.1, 1])
def test_a_single_scenario_of_the_users_own_runs(name, responding):
    grid = {"factors": {"dose": 4}, "genes": 50, "responding": responding, "classes": 2, "noise": 0.5}
    runs = gs.studies.run(name, grid=grid, repeats=2, n_jobs=1).runs
    assert (runs["tp"] + runs["fn"] == 50 * responding).all()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("asca1", {}, "Did you mean 'asca-1'"),
        ("asca-1", {"grid": {"gene": 10}}, "Did you mean 'genes'"),
        ("asca-1", {"grid": {"noise": [1, 1]}}, "different numbers"),
        ("asca-1", {"grid": [1]}, "grid must"),
        ("asca-1", {"repeats": 0}, "repeats must"),
        ("asca-1", {"repeats": 10**6}, "at most 100,000 data sets"),
        ("asca-1", {"seed": -1}, "seed must"),
        ("pva", {"sizes": [10]}, "Only the study 'power' takes sizes"),
        ("pva", {"grid": {"active": 0}}, "active must be at least 1"),
    ],
)
def test_bad_options_are_named(name, options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.studies.run(name, n_jobs=1, **options)
