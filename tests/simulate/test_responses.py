import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag, toeplitz

from genesieve import InputError, datasets, simulate


def equal_correlation(size, value):
    return np.full((size, size), value) + (1 - value) * np.eye(size)


def gene_covariance(**options):
    return simulate.multiresponse(samples=20_000, genes=8, active=0, responses=1, **options).expression.cov()


def test_neighbouring_genes_are_autoregressive():
    np.testing.assert_allclose(gene_covariance(gene_correlation=0.7), toeplitz(0.7 ** np.arange(8)), atol=0.04)


def test_blocks_are_correlated_within_and_not_between():
    expected = block_diag(*(equal_correlation(size, 0.6) for size in (3, 3, 2)))
    found = gene_covariance(structure="blocks", block_size=3, gene_correlation=0.6)
    np.testing.assert_allclose(found, expected, atol=0.04)


def test_latent_factors_make_up_their_share():
    found = gene_covariance(structure="factors", latent_factors=2, gene_correlation=0.8)
    np.testing.assert_allclose(np.diag(found), 1, atol=0.04)
    np.testing.assert_allclose(np.linalg.eigvalsh(found)[:6], 0.2, atol=0.02)


def test_least_squares_recovers_the_coefficients_and_errors():
    made = simulate.multiresponse(samples=10_000, genes=12, responses=4, active=3, noise=2, error_correlation=0.5)
    slopes = np.linalg.lstsq(made.expression, made.responses, rcond=None)[0]
    np.testing.assert_allclose(slopes, made.coefficients.reindex(made.truth.index, fill_value=0), atol=0.1)
    assert list(made.coefficients.index) == made.active
    errors = made.responses - made.expression[made.active] @ made.coefficients
    np.testing.assert_allclose(errors.cov() / 4, equal_correlation(4, 0.5), atol=0.05)


def test_coefficients_are_correlated_between_responses():
    made = simulate.multiresponse(samples=2, genes=10_000, responses=3, active=10_000, coefficient_correlation=0.8)
    np.testing.assert_allclose(made.coefficients.cov(), equal_correlation(3, 0.8), atol=0.05)


def test_the_seed_fixes_the_data_and_the_signal_outlasts_other_sizes():
    made = simulate.multiresponse(genes=100, structure="factors", seed=3)
    pd.testing.assert_frame_equal(simulate.multiresponse(**made.options).responses, made.responses)
    pd.testing.assert_frame_equal(simulate.multiresponse(genes=100, samples=9, seed=3).coefficients, made.coefficients)
    assert simulate.multiresponse(genes=100, seed=4).active != made.active


def test_a_background_is_returned_as_it_is_and_drives_the_responses():
    genes = datasets.nutrimouse().expression
    genes.iloc[0, ::2] = np.nan
    made = simulate.multiresponse(background=genes, active=6, noise=0.001)
    np.testing.assert_array_equal(made.expression.loc[genes.index.astype(str)], genes)
    causes = made.expression[made.active]
    standard = ((causes - causes.mean()) / causes.std()).fillna(0)
    np.testing.assert_allclose(made.responses, standard @ made.coefficients, atol=0.01)
    assert simulate.multiresponse(background=genes, samples=12, genes=30).expression.shape == (12, 30)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"structure": "block"}, "Did you mean 'blocks'"),
        ({"genes": 5}, "active must be a whole number from 0 to 5"),
        ({"gene_correlation": 1.5}, "gene_correlation must be"),
        ({"error_correlation": "high"}, "error_correlation must be"),
        ({"responses": 10**13}, "memory"),
        ({"seed": -1}, "seed must be"),
        ({"background": datasets.nutrimouse().expression, "samples": 41}, "from 2 to 40"),
        ({"background": datasets.nutrimouse().expression, "gene_correlation": 0.2}, "their own correlation"),
        ({"transform": "log2"}, "is for a background"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        simulate.multiresponse(**options)
