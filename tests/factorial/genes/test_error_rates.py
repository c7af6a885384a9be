"""The promised error rates, over seeded experiments whose truth is known.

A count of false alarms is taken over 300 trials, and may reach 22. A true rate of 10% passes that in 7 tries of 100,
and one of 5% fails in 3. A mean share is allowed half as much again as was
promised, and its standard error is asserted to be small enough for twice the promise to lie two of them beyond that.
To see the tests fail, set LEVEL to 0.1.
"""

import numpy as np
import pytest

import genesieve as gs
from genesieve.factorial.genes.constants import CONSTANTS

LEVEL = 0.05  # what is asked for
PROMISED = 0.05
TRIALS = 300
MOST_ALARMS = 22
GENES = 150
STRONG = 15


@pytest.fixture(autouse=True)
def _fewer_shuffles(monkeypatch):
    """They take most of the time on so few genes. With fewer the tail of (11) is less sure, so no test gets easier."""
    monkeypatch.setattr(CONSTANTS, "tail_draws", 5000)


def analyse(values, design, **options):
    return gs.asca(values, design, **{"model": "a * b", **options}, level=LEVEL, intervals="none", n_jobs=1)


def assert_share_holds(shares):
    assert np.mean(shares) <= 1.5 * PROMISED
    assert np.std(shares) / np.sqrt(len(shares)) <= PROMISED / 4


def false_share(selected, real):
    selected = selected.to_numpy()
    return np.sum(selected & ~real) / max(selected.sum(), 1)


def thin_cells(rng, grid, noise):
    return noise(rng, 24, GENES), grid([2, 7, 3, 5, 2, 5], a=3, b=2), {}


def lone_sample(rng, grid, noise):
    """Samples differ in quality, and nothing tells the lone one's noise from an effect."""
    return noise(rng, 24, GENES) * rng.lognormal(0, 0.3, (24, 1)), grid([2, 7, 3, 5, 1, 6], a=3, b=2), {}


def unnamed_clusters(rng, grid, noise):
    """Each sample is of one of six kinds, which differ far more than samples of one kind do."""
    kinds = noise(rng, 6, GENES)[rng.integers(6, size=24)]
    return kinds + 0.3 * noise(rng, 24, GENES), grid(4, a=3, b=2), {}


def empty_cell(rng, grid, noise):
    return noise(rng, 20, GENES), grid([4, 4, 4, 4, 4, 0], a=3, b=2), {}


def blocks_and_slope(rng, grid, noise):
    design = grid(1, a=3, b=2, batch=4).assign(age=rng.standard_normal(24))
    batches = 4 * rng.standard_normal((4, GENES))[design["batch"]]
    values = noise(rng, 24, GENES) + batches + np.outer(design["age"], rng.normal(0, 3, GENES))
    return values, design, {"blocks": ["batch", "age"], "numeric": ["age"]}


def three_factors(rng, grid, noise):
    return noise(rng, 24, GENES), grid(2, a=3, b=2, c=2), {"model": "a * b * c"}


def gaps(rng, grid, noise):
    return np.where(rng.random((24, GENES)) < 0.15, np.nan, noise(rng, 24, GENES)), grid(4, a=3, b=2), {}


def counts(rng, grid, noise):
    depths = rng.uniform(0.4, 2.5, (24, 1))
    means = rng.lognormal(4, 1.5, GENES) * depths * np.exp(0.1 * noise(rng, 24, GENES).clip(-9, 9))
    return rng.poisson(means), grid(4, a=3, b=2), {}


def pairs(rng, grid, noise):
    design = grid(1, subject=10, a=2).eval("b = subject % 2")
    return noise(rng, 20, GENES) + noise(rng, 10, GENES)[design["subject"]], design, {"subject": "subject"}


def drift_and_dropouts(rng, grid, noise):
    design = grid(1, subject=12, a=4).eval("b = subject % 2")
    drifting = noise(rng, 48, GENES).reshape(12, 4, GENES).cumsum(axis=1).reshape(48, GENES)
    stayed = ~((design["a"] == 3) & (design["subject"] < 3)).to_numpy()
    return drifting[stayed], design[stayed].reset_index(drop=True), {"subject": "subject"}


DESIGNS = [
    thin_cells,
    lone_sample,
    unnamed_clusters,
    empty_cell,
    blocks_and_slope,
    three_factors,
    gaps,
    counts,
    pairs,
    drift_and_dropouts,
]


@pytest.mark.parametrize("case", DESIGNS)
def test_silent_terms_stay_silent_beside_a_strong_one(grid, rough_noise, case):
    """Each silent term of a run is a trial. Its list is empty unless its p is under the level, by (15)."""
    alarms, small_p, found = [], [], []
    while len(alarms) < TRIALS:
        values, design, options = case(np.random.default_rng([1, len(alarms)]), grid, rough_noise)
        if case is counts:
            values[:, :STRONG] *= 4 ** design[["a"]].to_numpy()
        else:
            values[:, :STRONG] += 8 * design[["a"]].to_numpy()
        result = analyse(values, design, **options)
        table = result.table
        found.append(table["selected.a"].sum())
        for term, p in result.terms["p"].drop("a").items():
            assert p <= LEVEL or not table[f"selected.{term}"].any()
            alarms.append(p <= LEVEL)
            small_p.append(np.mean(table[f"p.{term}"].dropna() <= LEVEL))
    assert np.median(found) >= 0.8 * STRONG
    assert sum(alarms) <= MOST_ALARMS
    assert_share_holds(small_p)


def test_a_stray_value_alone_in_its_cell_is_no_interaction_of_a_gene_that_responds(grid):
    """Such genes are silent but for a few samples, as in a panel of cell lines. All of them rise with `a`."""
    design = grid([4, 4, 4, 4, 4, 4, 4, 4, 1], a=3, b=3)
    alarms = 0
    for run in range(40):
        rng = np.random.default_rng([5, run])
        values = rng.standard_normal((33, 400)) + (rng.random((33, 400)) < 0.01) * rng.lognormal(2, 0.7, (33, 400))
        values[:, :200] += 20 * design[["a"]].to_numpy()
        alarms += analyse(values, design, transform="none").table["selected.a:b"].any()
    assert alarms <= 5


def three_against_three(rng, grid, noise):
    return noise(rng, 6, GENES), grid(3, a=2)


def two_against_two(rng, grid, noise):
    return noise(rng, 4, GENES), grid(2, a=2)


def few_variable_patients(rng, grid, noise):
    """Four against twenty. All genes vary twice as much in the patients, and some far more."""
    values = noise(rng, 24, GENES)
    values[20:] *= 2 * rng.lognormal(0, 0.3, GENES)
    return values, grid([20, 4], a=2)


@pytest.mark.parametrize("case", [three_against_three, two_against_two, few_variable_patients])
def test_noise_gives_an_empty_list_and_intervals_that_cover(grid, rough_noise, case):
    alarms, found_as_a_whole, missed = [], [], []
    for run in range(TRIALS):
        result = analyse(*case(np.random.default_rng([2, run]), grid, rough_noise), model="a")
        alarms.append(bool(result.selected))
        found_as_a_whole.append(result.terms.loc["a", "p"] <= LEVEL)
        if run % 3 == 0:
            table = result.contrast("a", level=LEVEL)
            missed.append(np.mean((table["lower"] > 0) | (table["upper"] < 0)))
    assert sum(alarms) <= MOST_ALARMS
    assert_share_holds(missed)
    assert sum(found_as_a_whole) <= MOST_ALARMS


@pytest.mark.parametrize("responding", [0.1, 0.4])
def test_the_false_share_of_each_list_under_signal(grid, rough_noise, responding):
    """The genes that answer to one term are null for the other, which the overall list does not guard against."""
    design = grid(4, a=3, b=2)
    overall, by_term, found = [], [], []
    for run in range(50):
        rng = np.random.default_rng([3, run])
        values = rough_noise(rng, 24, 600)
        real = {term: rng.random(600) < responding / 2 for term in "ab"}
        for term, genes in real.items():
            values += rng.normal(0, 2.5, (3, 600))[design[term]] * genes
        table = analyse(values, design).table
        overall.append(false_share(table["selected"], real["a"] | real["b"]))
        by_term += [false_share(table[f"selected.{term}"], genes) for term, genes in real.items()]
        found.append(table["selected"][real["a"] | real["b"]].mean())
    assert np.mean(found) > 0.5
    assert_share_holds(overall)
    assert_share_holds(by_term)


def test_a_least_change_holds_its_claim(grid, rough_noise):
    """The hardest case: most genes change by just that size, and so are false."""
    design = grid(5, a=2)
    real = np.arange(600) < 60
    shares, small_p = [], []
    for run in range(50):
        rng = np.random.default_rng([4, run])
        changes = np.where(real, 9, 3) * rng.choice([-1, 1], 600)
        values = rough_noise(rng, 10, 600) + np.outer(design["a"], changes)
        table = analyse(values, design, model="a", min_change=3, transform="none").table
        assert table["selected"].sum() >= 20
        shares.append(false_share(table["selected"], real))
        small_p.append(np.mean(table["p"][~real] <= LEVEL))
    assert_share_holds(shares)
    assert_share_holds(small_p)
