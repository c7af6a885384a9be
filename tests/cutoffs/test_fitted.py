import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from genesieve.cutoffs import box_limit, gamma_limit, jackson_mudholkar_limit

SEEDS = st.integers(0, 10**6)
LEVELS = st.sampled_from([0.001, 0.01, 0.1])


@given(SEEDS, st.sampled_from([0.05, 0.5, 3, 400, 1e6]), LEVELS)
def test_gamma_matches_scipys_fit_to_the_positive_values(seed, shape, level):
    values = np.random.default_rng(seed).gamma(shape, 1e-4, 400)
    expected = stats.gamma.isf(level, *stats.gamma.fit(values, floc=0))
    with_zeros = np.r_[values, 0, 0]
    assert gamma_limit(with_zeros, level) == pytest.approx(expected, rel=1e-8)
    np.testing.assert_array_equal(with_zeros[:-2], values)


@given(SEEDS, LEVELS)
def test_box_is_the_chi_square_with_the_same_moments(seed, level):
    spe = np.random.default_rng(seed).lognormal(size=200)
    mean, variance = spe.mean(), spe.var(ddof=1)
    expected = variance / (2 * mean) * stats.chi2.isf(level, 2 * mean**2 / variance)
    assert box_limit(spe, level) == pytest.approx(expected, rel=1e-10)


def published_jackson_mudholkar(eigenvalues, level):
    t1, t2, t3 = (np.sum(eigenvalues**power) for power in (1, 2, 3))
    h0 = 1 - 2 * t1 * t3 / (3 * t2**2)
    return t1 * (1 + stats.norm.isf(level) * h0 * np.sqrt(2 * t2) / t1 + t2 * h0 * (h0 - 1) / t1**2) ** (1 / h0)


@given(SEEDS, st.integers(1, 12), LEVELS)
def test_jackson_mudholkar_matches_the_plain_formula(seed, count, level):
    eigenvalues = np.random.default_rng(seed).gamma(1, size=count)
    assert jackson_mudholkar_limit(eigenvalues, level) == pytest.approx(published_jackson_mudholkar(eigenvalues, level))


def test_jackson_mudholkar_holds_its_level_on_normal_residuals():
    eigenvalues = np.array([3, 2, 1.5, 1, 0.5])
    spe = np.random.default_rng(0).chisquare(1, (200_000, 5)) @ eigenvalues
    assert np.mean(spe > jackson_mudholkar_limit(eigenvalues, 0.05)) == pytest.approx(0.05, abs=0.005)


def test_jackson_mudholkar_is_smooth_where_h0_passes_zero():
    def spectrum(small):
        return np.r_[1, np.full(20, small)]

    def h0(small):
        return 1 - 2 * spectrum(small).sum() * np.sum(spectrum(small) ** 3) / (3 * np.sum(spectrum(small) ** 2) ** 2)

    root = optimize.brentq(h0, 0.001, 0.1, xtol=1e-16)
    beside = [published_jackson_mudholkar(spectrum(root + step), 0.01) for step in (-1e-6, 1e-6)]
    assert jackson_mudholkar_limit(spectrum(root), 0.01) == pytest.approx(np.mean(beside), rel=1e-7)


@pytest.mark.parametrize("limit", [gamma_limit, box_limit])
@pytest.mark.parametrize("values", [[], [1.0], [0.0] * 5, [0.1] * 7])
def test_scores_without_spread_select_nothing(limit, values):
    assert limit(np.array(values), 0.01) == np.inf


@pytest.mark.parametrize("eigenvalues", [[], [0.0, 0.0]])
def test_no_discarded_variance_selects_nothing(eigenvalues):
    assert jackson_mudholkar_limit(np.array(eigenvalues), 0.01) == np.inf
