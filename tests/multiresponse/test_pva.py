from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import genesieve as gs

ACTIVE = {"g0", "g1", "g2"}


@pytest.mark.parametrize("statistic", ["pii", "snr"])
@pytest.mark.parametrize("responses", [1, 2, 5, 100])
def test_planted_genes_are_found(responses, statistic, planted):
    result = gs.pva(*planted(samples=60, responses=responses)[:2], statistic=statistic, level=0.01, shuffles=199)
    assert set(result.selected) == ACTIVE
    assert (result.steps["p"] <= 0.01).all()
    assert (result.steps["tested_score"] > result.steps["limit"]).all()
    assert result.next_step["p"].item() > 0.01


@given(st.integers(0, 10_000))
def test_the_order_of_samples_and_genes_changes_nothing(planted, seed):
    rng = np.random.default_rng(seed)
    x, y, _ = planted(seed, samples=20, genes=40, noise=1.5)
    first = gs.pva(x, y, shuffles=39)
    second = gs.pva(x.iloc[rng.permutation(20), rng.permutation(40)] + 5, y.iloc[::-1], shuffles=39, n_jobs=1)
    pd.testing.assert_frame_equal(second.steps, first.steps, rtol=1e-3)


@given(st.integers(4, 9), st.integers(1, 6), st.integers(1, 4), st.sampled_from([0, 0.01, 1]), st.integers(0, 99))
def test_tiny_and_exact_data_give_a_consistent_list(planted, samples, genes, responses, noise, seed):
    x, y, _ = planted(seed, samples, genes, responses, min(genes, 2), noise)
    result = gs.pva(x, y, shuffles=39)
    assert len(result.selected) <= samples - 2
    assert (result.steps["p"] <= 0.05).all()
    assert bool(result.selected) == (result.p_any <= 0.05)


def test_a_swap_removes_a_gene_that_only_blends_two_true_ones(planted):
    x, y, _ = planted(samples=120, active=0, noise=0.3)
    y = y.add(x["g0"] + x["g1"], axis=0)
    x["g2"] = x["g0"] + x["g1"] + x["g2"]
    result = gs.pva(x, y, level=0.01)
    assert result.table["score"].idxmax() == "g2"
    assert set(result.selected) == {"g0", "g1"}


def test_a_near_copy_stands_in(planted):
    x, y, _ = planted()
    x["g50"] = x["g1"] + 0.1 * x["g50"]
    result = gs.pva(x, y)
    assert result.table["stands_in_for"].dropna().to_dict() == {"g50": "g1"}
    assert result.steps.set_index("gene").loc["g1", "stand_ins"] == "g50"
    assert result.stand_ins == {"g0": [], "g1": ["g50"], "g2": []}


def test_slopes_and_variance_are_those_of_least_squares(planted):
    x, y, _ = planted()
    result = gs.pva(x, y)
    genes, y = (((frame - frame.mean()) / frame.std()).to_numpy() for frame in (x[result.selected], y))
    slopes = np.linalg.lstsq(genes, y, rcond=None)[0]
    np.testing.assert_allclose(result.slopes, slopes, atol=1e-7)
    assert result.steps["cumulative_variance"].iloc[-1] == pytest.approx(
        np.square(genes @ slopes).sum() / (y * y).sum()
    )


@pytest.mark.parametrize("rule", ["permutation", "noise-band"])
@pytest.mark.parametrize("count", [2, 6])
def test_a_fixed_number_of_genes(count, rule, planted):
    result = gs.pva(*planted()[:2], n_genes=count, rule=rule)
    assert len(result.selected) == count
    assert set(result.selected[:3]) <= ACTIVE
    assert "no error rate" in result.summary()


def test_gaps_in_both_tables_keep_the_genes_and_signs(planted):
    x, y, slopes = planted(samples=60)
    rng = np.random.default_rng(1)
    result = gs.pva(x.mask(rng.random(x.shape) < 0.05), y.mask(rng.random(y.shape) < 0.15))
    assert set(result.selected) == ACTIVE
    assert (np.sign(result.slopes.sort_index()) == np.sign(slopes)).all(axis=None)


def test_noise_gives_an_empty_list_that_says_why(planted):
    x, y, _ = planted(active=0)
    result = gs.pva(x, y)
    assert result.selected == []
    assert "No gene stands out" in result.summary()
    assert result.links().empty
    np.testing.assert_allclose(result.predict(x).iloc[0], y.mean())


def test_predict_is_near_least_squares_for_strong_genes_and_takes_the_covariates(planted):
    x, y, _ = planted(samples=50)
    sheet = pd.DataFrame({"batch": ["a", "b"] * 25, "age": np.linspace(20, 70, 50)}, x.index)
    y = y.add(2 * (sheet["batch"] == "b") + 0.1 * sheet["age"], axis=0)
    result = gs.pva(x[:40], y[:40], covariates=sheet[:40])
    design = np.column_stack([np.ones(50), sheet["batch"] == "b", sheet["age"], x[result.selected]])
    expected = design[40:] @ np.linalg.lstsq(design[:40], y[:40], rcond=None)[0]
    np.testing.assert_allclose(result.predict(x[40:].T, sheet), expected, atol=0.1)
    with pytest.raises(gs.InputError, match="Pass covariates="):
        result.predict(x)
    with pytest.raises(gs.InputError, match="lacks 1 gene: 'g0'"):
        result.predict(x.drop(columns="g0"), sheet)


def test_predictions_from_counts_ignore_the_depth_and_come_in_the_original_units(planted):
    x, y, _ = planted(noise=0.2)
    counts = (2000 * 2**x).round()
    result = gs.pva(counts, 2**y, response_transform="log2")
    assert set(result.selected) == ACTIVE
    np.testing.assert_allclose(result.predict(counts * 5), result.predict(counts), rtol=0.02)
    assert np.abs(np.log2(result.predict(counts)) - y).mean(axis=None) < 0.3


def test_stability_and_cross_validation_reward_only_real_genes(planted):
    options = {"stability": 8, "cv": 4, "shuffles": 39}
    x, y, _ = planted()
    result, serial = (gs.pva(x, y, n_jobs=jobs, **options) for jobs in (2, 1))
    assert set(result.table.index[result.table["frequency"] > 0.5]) == ACTIVE
    assert result.cv_r2.min() > 0.8
    pd.testing.assert_frame_equal(result.table, serial.table)
    assert gs.pva(*planted(active=0)[:2], n_genes=5, **options).cv_r2.mean() < 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_genes": 39}, "leave room for 38"),
        ({"statistic": "lms"}, "Choose from 'pii', 'snr'"),
        ({"cv": 41}, "cv must be"),
        ({"stability": 10**20}, "stability must be"),
        ({"rule": "noise-band", "shuffles": 99}, "makes no shuffles"),
    ],
)
def test_bad_options_are_named(options, message, planted):
    with pytest.raises(gs.InputError, match=message):
        gs.pva(*planted()[:2], **options)


def test_nci60_yields_the_efflux_pump_from_all_drugs(nci60):
    x, y, tissue = nci60
    result = gs.pva(x, y, covariates=tissue)
    assert result.slopes.shape[1] == 1429
    assert result.table.loc["209993_at", "selected"]
    assert result.table.loc["209993_at", "top_slope"] < 0


def test_slopes_with_gaps_come_from_the_samples_present(planted):
    x, y, _ = planted()
    y.iloc[:12, 0] = np.nan
    result = gs.pva(x, y)
    design = np.column_stack([np.ones(28), x[result.selected][12:]])
    expected = np.linalg.lstsq(design, y["r0"][12:], rcond=None)[0]
    np.testing.assert_allclose(result.slopes["r0"] * y["r0"].std() / x[result.selected].std(), expected[1:], atol=1e-8)


@pytest.mark.parametrize("job", [gs.pva, gs.screen])
def test_a_response_that_lacks_a_genes_only_high_sample_gets_no_wild_slope(job, planted):
    x, y, _ = planted(active=0)
    x["g0"] = (np.arange(40) == 0) + 0.001 * x["g0"]
    y.iloc[0] = [np.nan] + [9] * 11
    result = job(
        x, y, statistic="pii", **({"rule": "elbow"} if job is gs.screen else {"rule": "noise-band", "n_genes": 1})
    )
    assert result.selected[0] == "g0"
    assert not abs(result.slopes.loc["g0", "r0"]) > 0.5
    assert result.table.loc["g0", "top_response"] != "r0"


@pytest.mark.parametrize("responses", [1, 3, 30])
def test_an_exact_fit_ends_the_list(responses, planted):
    result = gs.pva(*planted(samples=60, responses=responses, noise=0)[:2])
    assert set(result.selected) == ACTIVE
    assert result.next_step.empty


def test_blocks_of_gaps_draw_no_correlates_into_the_list(planted):
    x, y, _ = planted(samples=300, responses=40)
    x.iloc[:, 3:60] += 0.5 * x.iloc[:, :3].to_numpy().repeat(19, axis=1)
    y.iloc[100:, :10] = np.nan
    y.iloc[:80, 10:25] = np.nan
    assert set(gs.pva(x, y, level=0.01).selected) == ACTIVE


def test_the_seed_can_only_shorten_the_list(planted):
    x, y, _ = planted(samples=40, responses=30, active=12, noise=3)
    lists = sorted((set(gs.pva(x, y, shuffles=19, seed=seed).selected) for seed in range(5)), key=len)
    assert lists[0]
    assert all(shorter <= longer for shorter, longer in pairwise(lists))


def test_shrunk_predictions_beat_least_squares_where_genes_explain_little(planted):
    x, y, _ = planted(samples=540, responses=60, active=0, noise=1)
    y.iloc[:, :6] += 2 * x.iloc[:, :6].to_numpy()
    result = gs.pva(x[:40], y[:40])
    design = np.column_stack([np.ones(540), x[result.selected]])
    least_squares = design[40:] @ np.linalg.lstsq(design[:40], y[:40], rcond=None)[0]
    shrunk, plain = (((y[40:] - guess) ** 2).mean() for guess in (result.predict(x[40:]), least_squares))
    assert (shrunk < plain).mean() > 0.85
    assert shrunk[:6].max() < 2


@pytest.mark.parametrize("job", [gs.screen, gs.pva])
def test_threads_change_nothing(job, monkeypatch):
    for name in ("problem._MANY_SAMPLES", "problem._THREADED_VALUES", "principal.conditional._THREADED_RESPONSES"):
        monkeypatch.setattr(f"genesieve.multiresponse.{name}", 0)
    made = gs.simulate.multiresponse(samples=50, genes=6000, responses=30, active=6, structure="factors")
    gappy = made.responses.mask(np.random.default_rng(0).random(made.responses.shape) < 0.1)
    one, three = (job(made.expression, gappy, shuffles=19, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert len(one.selected) > 3
    pd.testing.assert_frame_equal(one.table, three.table, check_exact=True)
    pd.testing.assert_frame_equal(one.pairs, three.pairs, check_exact=True)
