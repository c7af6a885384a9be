from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import genesieve as gs
from genesieve.prepare import as_analysed, sample_quality, shift_sentence

FROZEN = Path(__file__).parent / "frozen"
SECOND = np.repeat([0.0, 1.0], 6)[:, None]
ERROR = 0.3 * np.sqrt(2 / 6)  # of a typical gene's change


@pytest.fixture
def frozen_logs():
    genes = pd.read_csv(FROZEN / "normalised.csv", index_col=0).index
    return np.log2(pd.read_csv(FROZEN / "counts.csv", index_col=0).loc[genes].to_numpy().T)


@pytest.mark.parametrize("method", ["median", "total", "quotient", "pqn", "clr", "tmm"])
def test_named_methods_give_the_size_factors_of_r(prepare, frozen_logs, method):
    expected = np.log2(pd.read_csv(FROZEN / "factors.csv")[method.replace("pqn", "quotient")])
    prepared = prepare(np.exp2(frozen_logs), transform="log2", normalise=method)
    assert_allclose(prepared.block(), frozen_logs - (expected - expected.mean()).to_numpy()[:, None], atol=1e-7)


def test_quantile_normalisation_is_limmas(prepare, frozen_logs):
    expected = pd.read_csv(FROZEN / "normalised.csv", index_col=0).to_numpy().T
    values = np.where(np.isnan(expected), np.nan, frozen_logs)
    assert_allclose(prepare(values, transform="none", normalise="quantile").measured(), expected, rtol=1e-8)


@pytest.mark.parametrize("written", [np.positive, np.exp2])
@pytest.mark.parametrize(("share", "effect"), [(0, 0), (0.15, 0.5), (0.4, 1), (0.4, -0.8), (0.3, 3)])
@pytest.mark.parametrize("scatter", [0, 0.3])
def test_loading_is_taken_out_while_many_genes_move_one_way(
    prepare, logs, rng, change, written, share, effect, scatter
):
    values = logs() + 0.6 * SECOND + scatter * rng.standard_normal((12, 1))
    moved = int(1000 * share)
    values[:, :moved] += effect * SECOND * rng.uniform(0.6, 1.4, moved)
    assert abs(change(prepare(written(values)).block())[moved:].mean()) < 0.25 * ERROR


def test_a_small_shift_is_taken_out_where_the_design_would_show_it(prepare, logs, rng, change):
    subjects = np.arange(12) % 6
    paired = logs(noise=0.1) + rng.standard_normal((6, 1000))[subjects] + 0.12 * SECOND
    assert change(prepare(paired, subjects=subjects).shifts) == pytest.approx(0.12, abs=0.015)
    one_cell = logs(32) + 0.2 * (np.arange(32) < 4)[:, None]
    assert np.ptp(prepare(one_cell, groups=8).shifts) == pytest.approx(0.2, abs=0.06)


@pytest.mark.parametrize("genes", [60, 300])
def test_chance_differences_between_subjects_are_not_loading(prepare, rng, genes):
    subjects = np.arange(24) // 3
    for _ in range(10):
        values = rng.normal(0, 9, (8, genes))[subjects] + rng.standard_normal((24, genes))
        assert prepare(values, subjects=subjects).shifts is None


def test_a_counted_panel_of_even_depth_is_left_alone(prepare, rng, change):
    means = rng.lognormal(6, 1, 40) * np.exp2(SECOND * rng.uniform(1, 3, 40) * (np.arange(40) < 30))
    assert abs(change(prepare(rng.poisson(means * rng.gamma(30, 1 / 30, (12, 40)))).block())[30:].mean()) < 0.15


def test_without_a_design_the_genes_that_move_together_are_allowed_for(prepare, logs, rng, change):
    values = logs() + 0.4 * rng.standard_normal((12, 1))
    values[:, :350] += 1.5 * SECOND
    assert abs(change(prepare(values, groups=1).block())[350:].mean()) < 0.3 * ERROR


def test_scatter_counts_against_the_noise_within_subjects(prepare, logs, rng):
    subjects = np.arange(12) % 6
    loading = 0.12 * np.array([1, -1, 1, -1, 0, 0, -1, 1, -1, 1, 0, 0])
    paired = logs(noise=0.1) + rng.standard_normal((6, 1000))[subjects] + loading[:, None]
    assert prepare(paired, subjects=subjects).shifts is not None


@pytest.mark.parametrize(("gaps", "error"), [(0, 0.009), (0.2, 0.016)])
def test_shifts_are_precise_beside_changed_genes(prepare, logs, rng, gaps, error):
    errors = []
    for loading in rng.standard_normal((8, 12)):
        values = logs(genes=2000) + loading[:, None] + 2 * SECOND * (np.arange(2000) < 666)
        errors.append(np.std(prepare(np.where(rng.random(values.shape) < gaps, np.nan, values)).shifts - loading))
    assert np.mean(errors) < error


@pytest.mark.parametrize(("moved", "effect"), [(600, 1), (400, 0.8)])
def test_a_median_that_changed_genes_drew_aside_is_put_right(prepare, logs, change, moved, effect):
    values = logs(genes=2000)
    values[:, :moved] += effect * SECOND
    values -= np.median(values - values.mean(axis=0), axis=1, keepdims=True)
    assert abs(change(prepare(values).block())[moved:].mean()) < 0.2 * ERROR


@pytest.mark.parametrize(("genes", "share"), [(2000, 0), (2000, 0.4), (2000, 0.6), (15, 1), (30, 0.9), (96, 0.7)])
@pytest.mark.parametrize("effect", [0.3, 1.5])
def test_level_samples_and_small_panels_are_left_alone(prepare, logs, genes, share, effect):
    if share == 0.6 and effect < 1:
        share = 0.3  # a majority that moves by little cannot be told from loading
    values = logs(genes=genes)
    values[:, : int(genes * share)] += effect * SECOND
    assert_array_equal(prepare(values).block(), values)


def test_dilution_is_taken_out_of_a_few_dozen_metabolites(prepare, logs, rng, change):
    values = logs(60, 50, noise=0.8) + rng.standard_normal((60, 1)) + np.repeat([0, 1.5], 30)[:, None]
    assert abs(change(prepare(np.exp2(values)).block()).mean()) < 0.15


@pytest.mark.parametrize("features", [12, 18, 30])
def test_dilution_is_taken_out_of_a_small_panel(prepare, logs, rng, change, features):
    values = logs(30, features) + rng.standard_normal((30, 1)) + np.repeat([0, 1.5], 15)[:, None]
    assert abs(change(prepare(np.exp2(values)).block()).mean()) < 0.15


@pytest.mark.parametrize("features", [12, 30, 80])
def test_a_panel_that_follows_one_process_is_left_alone(prepare, logs, rng, features):
    inflammation = rng.standard_normal((30, 1)) + np.repeat([0, 3], 15)[:, None]
    values = logs(30, features) + inflammation * rng.uniform(0.2, 2, features)
    assert_array_equal(prepare(values).block(), values)


def test_many_genes_without_a_design_are_levelled_only_if_they_need_it(prepare, logs, rng):
    values = logs(genes=3000)
    loading = 0.15 * rng.standard_normal(12)
    assert prepare(values, groups=1).shifts is None
    assert_allclose(prepare(values + loading[:, None], groups=1).shifts, loading - loading.mean(), atol=0.03)


def test_standardised_genes_keep_what_they_share(prepare, rng):
    values = rng.standard_normal((40, 500)) + rng.standard_normal((40, 1))
    values -= values.mean(axis=0)
    assert_array_equal(prepare(values, groups=1).block(), values)


def test_a_shift_that_follows_the_design_is_told(prepare, logs, rng):
    assert "up to 2-fold. That was taken out" in shift_sentence(prepare(np.exp2(logs() + SECOND)).decisions)
    assert "kept as biology" in shift_sentence(prepare(logs(genes=15) + SECOND).decisions)
    assert shift_sentence(prepare(logs() + np.tile([[0], [1], [2]], (4, 1))).decisions) is None


def test_own_size_factors_come_by_name_by_position_or_from_a_column(prepare, logs, rng):
    values = logs()
    factors = np.exp2(np.linspace(-1, 1, 12))
    by_name = pd.Series(factors, [f"s{i}" for i in range(12)])[::-1]
    loaded = np.exp2(values) * factors[:, None]
    for given in (factors, by_name, by_name.to_dict(), "loading"):
        prepared = prepare(loaded, sheet={"loading": factors}, normalise=given)
        assert_allclose(prepared.block(), values)
        assert_allclose(sample_quality(prepared)["size_factor"], factors)
    for wrong, message in (
        (factors[1:], "12 samples"),
        (by_name[1:], "no value for sample 's11'"),
        (-factors, "above 0"),
    ):
        with pytest.raises(gs.InputError, match=message):
            prepare(loaded, normalise=wrong)


def test_the_order_of_the_genes_changes_nothing(prepare, logs, rng):
    values = logs(genes=5000) + rng.standard_normal((12, 1))
    assert_allclose(prepare(values).shifts, prepare(values[:, rng.permutation(5000)]).shifts, atol=1e-9)


@pytest.mark.parametrize("kind", ["counts", "sparse", "intensities", "logs"])
def test_new_samples_are_levelled_as_the_old_ones_were(prepare, logs, counts, rng, kind):
    depths = rng.lognormal(0, 0.5, 12)
    values = {
        "counts": counts(depths),
        "sparse": counts(depths, level=-1, dispersion=4),
        "intensities": np.exp2(logs()) * depths[:, None],
        "logs": logs() + depths[:, None],
    }[kind]
    prepared = prepare(values, groups=1)
    anchors = prepared.anchors()
    given = values[:, prepared.matrix.ids.get_indexer(anchors.index)]
    assert_allclose(prepared.transform.shifts_against(given, anchors.to_numpy()), prepared.shifts, atol=0.15)


@pytest.mark.parametrize("normalise", ["auto", "none", "quantile", "tmm"])
@pytest.mark.parametrize("replicates", [None, "specimen"])
def test_a_table_is_put_on_a_results_scale_again(prepare, counts, logs, rng, normalise, replicates):
    gappy = np.exp2(logs() + rng.standard_normal((12, 1))) * (rng.random((12, 1000)) > 0.1)
    for values in (counts(rng.lognormal(0, 0.5, 12)), gappy):
        prepared = prepare(values, sheet={"specimen": np.arange(12) // 2}, normalise=normalise, replicates=replicates)
        matrix = prepare(values).matrix
        again = as_analysed(matrix, prepared.decisions, sample_quality(prepared), prepared.ids)
        assert_allclose(again, prepared.measured(), atol=1e-9)


@pytest.mark.parametrize("base", [2, np.e, 10])
def test_loading_leaves_a_panel_whatever_the_base_of_its_logs(prepare, logs, change, base):
    values = (logs(genes=150) + 4 * ERROR * SECOND) / np.log2(base)
    assert abs(change(prepare(values).block()).mean()) < 0.5 * ERROR


def test_counts_of_which_few_are_tested_are_no_panel(prepare, rng):
    means = np.exp2(np.r_[np.full(30, 7.0), np.full(370, -3.0)]) * (1 + 4 * SECOND)
    assert prepare(rng.poisson(means * rng.gamma(2, 0.5, (12, 400)))).decisions["normalisation"] != "none"
