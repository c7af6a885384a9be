import numpy as np
import pytest

from genesieve.errors import InputError
from genesieve.multiresponse.covariance import shrunk_covariance


def responses(samples, count):
    rng = np.random.default_rng(count)
    return rng.standard_normal((samples, count)) + rng.standard_normal((samples, 2)) @ rng.standard_normal((2, count))


@pytest.mark.parametrize("count", [5, 20, 90])
def test_without_a_threshold_it_is_ledoit_wolf(count, dense):
    oracle = pytest.importorskip("sklearn.covariance").ledoit_wolf
    z = responses(20, count)
    np.testing.assert_allclose(dense(shrunk_covariance(z)), oracle(z.T, assume_centered=True)[0], atol=1e-10)


@pytest.mark.parametrize("h", [0.005, 0.5, 3.0])
def test_a_threshold_follows_the_plain_formulas(h, dense):
    n, count = 15, 30
    z = responses(n, count)
    sample = z @ z.T / count
    kept = np.abs(sample) > h * np.sqrt(np.log(n) / count)
    thresholded = sample * kept
    mu = np.trace(thresholded) / n
    d2 = np.square(thresholded - mu * np.eye(n)).sum() / n
    b2 = sum((kept * (np.outer(column, column) - sample) ** 2).sum() for column in z.T) / (n * count**2)
    rho = np.clip(b2 / d2, 0.01, 0.99)
    values, vectors = np.linalg.eigh(thresholded)
    expected = rho * mu * np.eye(n) + (1 - rho) * (vectors * values.clip(0)) @ vectors.T
    np.testing.assert_allclose(dense(shrunk_covariance(z, h)), expected, atol=1e-10)


def test_one_response_leaves_it_invertible(dense):
    z = responses(10, 1)
    assert np.linalg.eigvalsh(dense(shrunk_covariance(z))).min() == pytest.approx(0.01 * np.square(z).mean())


def test_a_threshold_that_removes_everything_is_refused():
    with pytest.raises(InputError, match="h=1000 removes all"):
        shrunk_covariance(responses(10, 5), 1000)
