import numpy as np
import pytest

from genesieve.studies.imitation import Noise, Strengths


def centred(values):
    return values - np.nanmean(values, axis=0)


def test_noise_keeps_each_variance_and_a_shared_factor_at_full_rank():
    rng = np.random.default_rng(0)
    scale = rng.lognormal(size=400)
    pilot = scale * (rng.standard_normal((30, 400)) + rng.standard_normal((30, 1)) * (np.arange(400) < 200))
    pilot[0, ::3] = np.nan
    noise = Noise.like(centred(pilot), 29)
    drawn = noise.draw(rng, 4000)
    assert len(noise.loadings) == 1
    np.testing.assert_allclose(drawn.std(axis=0), np.nanstd(pilot, axis=0, ddof=1), rtol=0.06)
    correlation = np.corrcoef(drawn.T) - np.eye(400)
    in_pilot = np.corrcoef(pilot[1:, :200].T) - np.eye(200)
    assert np.linalg.eigvalsh(correlation)[-1] == pytest.approx(200 * in_pilot.mean(), rel=0.06)
    assert correlation[:200, :200].mean() > 0.8 * in_pilot.mean()
    assert abs(correlation[200:, 200:].mean()) < 0.02
    assert np.linalg.matrix_rank(drawn[:100]) == 100


def test_independent_genes_share_nothing():
    assert not len(Noise.like(centred(np.random.default_rng(0).standard_normal((12, 2000))), 11).loadings)


def test_strengths_recover_the_share_and_size_of_faint_effects():
    rng = np.random.default_rng(0)
    f = np.r_[rng.noncentral_f(8, 18, 20, 2000), rng.f(8, 18, 18_000)]
    drawn = Strengths.like(f, 8, 18).draw(rng) ** 2 * f * 8
    assert np.mean(drawn > 0) == pytest.approx(0.1, abs=0.03)
    assert drawn.mean() == pytest.approx(2, rel=0.1)
    assert np.mean(drawn[:2000] > 0) > 8 * np.mean(drawn[2000:] > 0)


def test_a_huge_effect_stays_as_it_was_fitted():
    rng = np.random.default_rng(0)
    factors = Strengths.like(np.r_[np.full(50, 1e9), rng.f(3, 10, 1000)], 3, 10).draw(rng)
    np.testing.assert_allclose(factors[:50], 1, atol=0.15)
