import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.special import expit, ndtr
from scipy.stats import betabinom

from genesieve.prepare.detection import Detection, Tally, _Kinds, fit_detection
from genesieve.prepare.grouping import Grouping


@pytest.fixture
def detected(rng):
    """Values are lost below a blurred limit, and at random."""

    def lose(values, blur=1.0, random=0.02):
        is_low = values + blur * rng.standard_normal(values.shape) < 18
        return np.where(is_low | (rng.random(values.shape) < random), np.nan, values)

    return lose


def z_scores(prepared, noise=0.3):
    """Weighted changes, and those over their errors, with the true noise."""
    values, extra = prepared.observations()
    weights = ~np.isnan(values) / (noise**2 + (0 if extra is None else extra))
    totals = prepared.grouping.members @ weights + 1e-12
    means = prepared.grouping.members @ (weights * np.nan_to_num(values)) / totals
    return means[1] - means[0], (means[1] - means[0]) / np.sqrt((1 / totals).sum(axis=0))


def even_logs(rng, samples, genes=2000):
    return rng.normal(20, 2, genes) + rng.normal(0, 0.3, (samples, genes))


@pytest.mark.parametrize(("blur", "random"), [(0, 0), (1, 0), (1, 0.03)])
@pytest.mark.parametrize("size", [3, 8])
def test_a_protein_in_one_group_only_gets_a_sign_and_a_bound(prepare, detected, rng, blur, random, size):
    values = even_logs(rng, 2 * size)
    values[size:, :100] = rng.uniform(21, 25, 100) + rng.normal(0, 0.3, (size, 100))
    values[:size, :100] = 14
    prepared = prepare(detected(values, blur, random))
    planted = prepared.kept < 100
    changes, z = (column[planted] for column in z_scores(prepared))
    assert planted.sum() > 75
    assert np.median(z) > 3
    assert (changes > 0).all()
    assert (changes < values[-1, prepared.kept[planted]] - 14).all()
    assert set(prepared.absent()[planted]) == {"a"}


def test_absences_are_evidence_in_a_table_without_other_gaps(prepare, rng):
    values = even_logs(rng, 6)
    values[3:, :30] = np.nan
    assert (z_scores(prepare(values))[1][:30] < -3).all()


@pytest.mark.parametrize(("blur", "random", "loading"), [(0, 0, 0), (0, 0.05, 1), (1, 0, 1), (1, 0.1, 0)])
@pytest.mark.parametrize("size", [3, 8])
def test_absences_by_chance_give_no_large_scores(prepare, detected, rng, blur, random, loading, size):
    values = even_logs(rng, 2 * size, 4000)
    values[size:] += loading
    prepared = prepare(detected(values, blur, random))
    z = z_scores(prepared)[1][np.isnan(prepared.measured()).any(axis=0)]
    assert prepared.decisions["absence"]
    assert np.mean(np.abs(z) > 2.58) < 0.02
    assert np.abs(z).max() < 4.2


@pytest.mark.parametrize("kind", ["even", "by gene", "by sample", "by group", "by subject"])
@pytest.mark.parametrize("seed", range(3))
def test_gaps_at_random_are_no_evidence(prepare, kind, seed):
    rng = np.random.default_rng(seed)
    values = even_logs(rng, 8)
    rate = {"by gene": rng.beta(0.5, 2, 2000), "by sample": rng.uniform(0, 0.5, (8, 1))}.get(kind, 0.25)
    lost = rng.random(values.shape) < (np.repeat([[0.4], [0.1]], 4, axis=0) if kind == "by group" else rate)
    subjects = np.arange(8) // 2 if kind == "by subject" else None
    values[lost if subjects is None else lost[2 * subjects]] = np.nan
    prepared = prepare(values, subjects=subjects)
    observed, extra = prepared.observations()
    assert extra is None
    assert_array_equal(observed, values[:, prepared.kept])


def test_a_stray_gap_in_an_abundant_protein_is_ignored(prepare, detected, rng):
    values = detected(even_logs(rng, 12), random=0.05)
    for groups in (1, 2):
        prepared = prepare(values, groups)
        high = (prepared.facts.mean[prepared.kept] > 23) & (prepared.facts.present[prepared.kept] == 11)
        given = prepared.block() if groups == 1 else prepared.observations()[0]
        assert high.sum() > 20
        assert_array_equal(given[:, high], values[:, prepared.kept[high]])


def test_without_a_design_a_switch_shows_in_the_values(prepare, detected, rng):
    values = even_logs(rng, 30)
    is_on = np.arange(30) % 3 == 0
    values[:, :50] = np.where(is_on[:, None], 22 + rng.normal(0, 0.3, (30, 50)), 12)
    block = prepare(detected(values), groups=1).block()[:, :50]
    assert np.corrcoef(is_on, block.T)[0, 1:].min() > 0.75


def test_without_a_design_filled_values_do_not_follow_the_loading(prepare, detected, rng):
    loading = rng.standard_normal(100)
    prepared = prepare(detected(even_logs(rng, 100) + loading[:, None], blur=0.5, random=0), groups=1)
    block = prepared.block()[:, np.isnan(prepared.measured()).mean(axis=0) > 0.2]
    correlations = pd.DataFrame(block).corrwith(pd.Series(loading))
    assert abs(correlations.mean()) < 0.05
    assert correlations.std() < 0.15


def test_the_model_of_detection_is_recovered(rng):
    grouping = Grouping(np.empty((12, 0)), np.arange(12) // 4, list("abc"), np.empty((12, 0)), None)
    levels = rng.normal(20, 2, 6000)
    probit = np.array([18, 18, 19])[grouping.cells, None] - levels + 0.8 * rng.standard_normal(6000)
    lost = rng.random(probit.shape) < 0.05 + 0.95 * ndtr(probit)
    lost |= (rng.random((3, 6000)) < 0.03)[grouping.cells]
    found = fit_detection(Tally.of(np.where(lost, np.nan, levels)[:, ~lost.all(axis=0)], grouping))
    assert found.sensitivity[2] - found.sensitivity[0] == pytest.approx(1, abs=0.2)
    assert_allclose([found.slope, found.spread, found.random, found.off], [1, 0.8, 0.05, 0.03], rtol=0.3)


def test_genes_that_are_off_in_several_cells_do_not_pass_for_hard_to_detect(rng):
    grouping = Grouping(np.empty((18, 0)), np.arange(18) // 3, list("abcdef"), np.empty((18, 0)), None)
    levels = rng.normal(20, 2, 2000)
    lost = rng.random((18, 2000)) < ndtr(18 - levels + 0.5 * rng.standard_normal(2000))
    lost |= ((rng.random((6, 2000)) < 0.5) & (np.arange(2000) < 500))[grouping.cells]
    found = fit_detection(Tally.of(np.where(lost, np.nan, levels)[:, ~lost.all(axis=0)], grouping))
    assert_allclose([found.spread, found.switched], [0.5, 0.25], rtol=0.3)


def test_other_genes_being_off_never_makes_an_empty_cell_less_likely_by_chance():
    grouping = Grouping(np.empty((8, 0)), np.arange(8) // 4, list("ab"), np.empty((8, 0)), None)
    tally = Tally.of(np.repeat([[np.nan], [19.0]], 4, axis=0), grouping)
    models = (Detection(np.full(2, 18.0), 1, 0, 1e-9, off, 0.2, 0) for off in (0.001, 0.01, 0.2))
    chances = [model.chance_of_emptiness(tally)[0, 0] for model in models]
    plain = betabinom.pmf(4, 4, ndtr(-1) / 0.2, ndtr(1) / 0.2)
    assert_allclose(chances, [10 * plain, plain, plain], rtol=1e-5)


def test_the_derivatives_are_those_of_the_deviance(detected, rng):
    grouping = Grouping(np.empty((6, 0)), np.arange(6) // 3, list("ab"), np.empty((6, 0)), None)
    values = detected(even_logs(rng, 6, 300))
    tally = Tally.of(values[:, ~np.isnan(values).all(axis=0)], grouping)
    kinds = _Kinds.of(tally, (tally.level - 20) / 2)

    def deviance(p):
        return Detection(p[:2], p[2], p[3], expit(p[4]), expit(p[5]), np.exp(p[6]), expit(p[7])).deviance(kinds)

    point = np.array([-1, -1.3, 1.5, 0.6, -3, -3.5, -2.5, -2])
    assert_allclose(deviance(point)[1], approx_fprime(point, lambda p: deviance(p)[0], 1e-6), atol=1e-3, rtol=1e-3)
