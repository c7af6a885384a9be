"""The noise of the sets' scores, against its equations written out with samples x samples matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

from genesieve.enrichment.noise import SampleNoise, SubjectNoise, sandwich_of


def fitted(columns, units, scores):
    basis = linalg.orth(columns)
    left = np.eye(len(basis)) - basis @ basis.T
    return left @ scores, sandwich_of(np.linalg.pinv(columns)[1:], basis, units), basis, left


@pytest.mark.parametrize("patterns", [1, 3, 40])
def test_a_small_noisy_group_costs_degrees_of_freedom_as_far_as_the_sets_are_alike(patterns):
    rng = np.random.default_rng(patterns)
    is_small = np.arange(23) < 3
    scores = rng.standard_normal((23, patterns)) @ rng.standard_normal((patterns, 40)) * (1 + is_small[:, None])
    residuals, sandwich, basis, left = fitted(np.column_stack([np.ones(23), is_small]), np.arange(23), scores)
    products = residuals @ residuals.T
    variances = np.where(is_small, np.trace(products[:3, :3]) / 2, np.trace(products[3:, 3:]) / 19)
    covariance = left @ np.diag(variances) @ left
    pooled, own = (
        np.trace(weighted) ** 2 / np.trace(weighted @ weighted) for weighted in (covariance, covariance * sandwich**2)
    )
    one_pattern = max((products**2).sum() / np.trace(products) ** 2 - 1 / pooled, 0)
    found = SampleNoise.of(residuals, sandwich, basis).of_effects(np.eye(1), np.eye(1))
    assert 1 / found.df == pytest.approx(1 / pooled + one_pattern * (1 / own - 1 / pooled))


def test_subjects_get_the_bias_reduced_sandwich_and_a_drifting_set_its_own_directions():
    rng = np.random.default_rng(0)
    subjects, times = np.divmod(np.arange(57), 6)
    columns = np.column_stack([np.ones(57), np.eye(6)[times, 1:]])
    scores = rng.standard_normal((57, 12))
    scores[:, 0] += 3 * rng.standard_normal(10)[subjects] * (times - 2.5)
    residuals, sandwich, basis, left = fitted(columns, subjects, scores)
    estimator = np.linalg.pinv(columns)[1:]
    rows = linalg.inv(linalg.sqrtm(estimator @ estimator.T))
    shares = [
        rows @ estimator[:, own] @ linalg.inv(linalg.sqrtm(left[own][:, own])) @ residuals[own]
        for own in subjects == np.arange(10)[:, None]
    ]
    found = SubjectNoise.of(residuals, sandwich, basis, subjects).of_effects(rows, np.eye(5))
    assert_allclose(found.trace, np.sum(np.square(shares), axis=(0, 1)), rtol=1e-5)
    assert found.directions[0] < 1.5
    assert found.directions[1:].min() > 3
