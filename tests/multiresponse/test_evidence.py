"""The default test against the equations of docs/methods-responses.md, written out with dense matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn.covariance import ledoit_wolf

import genesieve as gs
from genesieve.multiresponse.evidence.coverage import Coverage
from genesieve.multiresponse.evidence.saddlepoint import ShuffledTails
from genesieve.multiresponse.evidence.tails import beta_evidence, correlation_evidence
from genesieve.multiresponse.evidence.targets import Targets


def unit(columns):
    return columns / np.linalg.norm(columns, axis=0)


def naive_correlation_p(u, s, dimensions):
    """Equations 8 and 9."""
    rows = len(u)
    r = u @ unit(s)
    z = abs(r) * np.sqrt(rows)
    if z > 2:
        products = np.sign(r) * np.outer(u, unit(s)) * np.sqrt(rows)

        def minus_exponent(t):
            return (special.logsumexp(t * products, axis=1) - np.log(rows)).sum() - t * z

        top = optimize.minimize_scalar(minus_exponent, bounds=(0, 1.5 * np.sqrt(rows)), method="bounded")
        w = np.sqrt(-2 * top.fun)
        tilted = special.softmax(top.x * products, axis=1)
        variance = ((tilted * products**2).sum(axis=1) - (tilted * products).sum(axis=1) ** 2).sum()
        r *= min((w + np.log(top.x * np.sqrt(variance) / w) / w) / z, 1)
    return 2 * stats.t.sf(abs(r) * np.sqrt((dimensions - 1) / (1 - r * r)), dimensions - 1)


def naive_p(gene, responses, fixed):
    """Equation 10, before any shuffles, for a screen."""
    rows, count = responses.shape
    projector = np.eye(rows) - fixed @ np.linalg.pinv(fixed)
    dimensions = rows - fixed.shape[1]
    u = unit(projector @ gene)
    y = unit(projector @ responses)

    covariance, shrinkage = ledoit_wolf(y.T, assume_centered=True)
    assert 0.01 < shrinkage < 0.99
    a = projector @ np.linalg.inv(covariance) @ projector * shrinkage * np.trace(covariance) / rows
    mean = np.trace(a) / dimensions
    variance = 2 * (np.trace(a @ a) / dimensions - mean**2) / (dimensions + 2)
    size = mean * (1 - mean) / variance - 1
    room = np.diag(projector)
    expected = u**2 @ (mean + (np.diag(a) - mean * room) / room**2)
    lift = max((1 / expected - 1) / (1 / mean - 1), 1)
    miss = 1 / (1 + (1 / (u @ a @ u) - 1) / lift)
    broad = stats.beta.cdf(miss, mean * size, (1 - mean) * size)

    common = naive_correlation_p(u, y.mean(axis=1), dimensions)
    others = (y.sum(axis=1, keepdims=True) - y) / (count - 1)
    specific = y - others * np.maximum((others * y).sum(axis=0), 0) / (others**2).sum(axis=0)
    narrow = naive_correlation_p(u, specific[:, np.abs(u @ unit(specific)).argmax()], dimensions)
    return min(broad / 0.6, common / 0.2, count * narrow / 0.2, 1)


@pytest.mark.parametrize("responses", [8, 70])
def test_p_values_follow_the_equations(responses, monkeypatch):
    monkeypatch.setattr("genesieve.multiresponse.permutation.null.ShuffledNull.per_gene", lambda _, evidence: evidence)
    monkeypatch.setattr("genesieve.multiresponse.constants.PROGRAMME_SHARE", 0)
    rng = np.random.default_rng(1)
    x = rng.standard_t(8, (50, 40))
    age = rng.standard_normal((50, 1))
    y = rng.standard_t(5, (50, responses)) + rng.standard_normal((50, 1)) + age
    y += 0.5 * np.outer(x[:, 0], rng.standard_normal(responses)) + 0.7 * x[:, [1]]
    y[:, 3] += 1.5 * x[:, 2]
    table = gs.screen(x, y, covariates=age, transform="none", shuffles=19).table
    expected = [naive_p(gene, y, np.column_stack([np.ones(50), age])) for gene in x.T]
    np.testing.assert_allclose(table["evidence"], -np.log10(expected), rtol=0.04, atol=0.05)
    assert table["effect"][:3].tolist() == ["broad", "common", "narrow"]


@given(st.floats(0.5, 5000), st.floats(0.5, 200))
def test_beta_tails_match_scipy_and_go_on_where_it_underflows(a, b):
    x = np.linspace(1e-3, 1, 3000)
    found = beta_evidence(x, a, b)
    expected = special.betainc(a, b, x)
    np.testing.assert_allclose(found[expected > 1e-280], -np.log(expected[expected > 1e-280]), rtol=1e-6, atol=1e-3)
    assert np.isfinite(found).all()
    assert (np.diff(found) <= 1e-6).all()


@pytest.mark.parametrize("groups", [1, 3])
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_correlations_with_gaps_and_strata_follow_equation_8(groups, gaps, monkeypatch):
    monkeypatch.setattr("genesieve.multiresponse.evidence.targets._TILE_VALUES", 1)
    rng = np.random.default_rng(5)
    strata = np.arange(45) % groups
    present = (rng.random((45, 4)) >= gaps)[:, [0, 1, 1, 2, 3, 0, 3]]
    values = rng.standard_normal(present.shape) * (1 + strata[:, None]) * present
    genes = unit(rng.standard_t(3, (45, 600)))
    expected = np.empty((7, 600))
    for target, (s, has) in enumerate(zip(unit(values).T, present.T, strict=True)):
        variances = np.array([np.mean(s[has & (strata == stratum)] ** 2) for stratum in strata]) * has.sum()
        shown = has @ genes**2
        r = s @ genes / np.sqrt(np.maximum(shown, (has * variances) @ genes**2))
        expected[target] = np.where(shown > 0.1 * has.mean(), r, 0)
    squared_z = expected**2 * (present.sum(axis=0) - 2)[:, None]

    targets = Targets(values.astype(np.float32), Coverage(7, present if gaps else None, strata), fitted=2)
    strengths = np.empty((7, 600), np.float32)
    best = targets.best(genes.astype(np.float32), strengths)
    np.testing.assert_allclose(strengths, squared_z, atol=1e-4)
    np.testing.assert_array_equal(best.target, squared_z.argmax(axis=0))
    np.testing.assert_allclose(best.r, expected[best.target, np.arange(600)], atol=1e-6)
    gene = np.sort(rng.integers(600, size=900))
    target = rng.integers(7, size=900)
    found = targets.correlations(genes.astype(np.float32), gene, target)
    np.testing.assert_allclose(found.r, expected[target, gene], atol=1e-6)


def test_correlations_in_several_dimensions_match_the_t_test():
    rng = np.random.default_rng(2)
    r = rng.uniform(-0.99, 0.99, 5000)
    dimensions = rng.choice([3.0, 20, 21, 200], len(r))
    expected = -np.log(2) - stats.t.logsf(np.abs(r) * np.sqrt((dimensions - 1) / (1 - r * r)), dimensions - 1)
    np.testing.assert_allclose(correlation_evidence(r, dimensions), expected, atol=1e-3)


def test_tails_of_many_pairs_are_those_of_each_alone():
    rng = np.random.default_rng(3)
    present = rng.random((80, 9)) > 0.2
    responses = unit(rng.standard_t(3, present.shape) * present).astype(np.float32)
    genes = unit(rng.standard_t(3, (80, 30))).astype(np.float32)
    pairs = rng.integers(30, size=200), rng.integers(9, size=200) ** 2 // 8, rng.choice([-4, -2.5, 3, 5], 200)
    shown = rng.uniform(0.5, 1, 200)
    together = ShuffledTails(responses, present).ratios(genes, *pairs, shown)
    alone = [ShuffledTails(responses, present).ratios(genes, *(x[[i]] for x in (*pairs, shown))) for i in range(200)]
    assert together.min() < 0.8
    np.testing.assert_allclose(together, np.ravel(alone), rtol=1e-5)


@pytest.mark.parametrize("carriers", [2, 4, 6])
def test_tails_of_rare_values_are_near_the_exact_ones(carriers):
    rows = 400
    gene = unit((np.arange(rows) < carriers) - carriers / rows).astype(np.float32)[:, None]
    response = unit((np.arange(rows) < 20) - 20 / rows).astype(np.float32)[:, None]
    z = (gene.T @ response)[0] * np.sqrt(rows)
    first = np.zeros(1, int)
    deviate = z * ShuffledTails(response, None).ratios(gene, first, first, z, np.ones(1))
    exact = stats.hypergeom.sf(carriers - 1, rows, 20, carriers)
    assert 2 * stats.norm.sf(z) < exact / 1e4
    assert 0.5 < 2 * stats.norm.sf(deviate) / exact < 5
