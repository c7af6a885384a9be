"""Seeded runs on noise. At a true rate of 5%, one of the 50 counts here would pass 12 of 80 in 1 try of 100."""

import numpy as np
import pytest

import genesieve as gs

RUNS, MOST = 80, 12
GENES = 200


def balanced(rng, grid, noise):
    return noise(rng, 24, GENES), grid(4, a=3, b=2), {}


def unbalanced(rng, grid, noise):
    return noise(rng, 24, GENES), grid([2, 7, 3, 5, 1, 6], a=3, b=2), {}


def empty_cell(rng, grid, noise):
    return noise(rng, 20, GENES), grid([4, 4, 4, 4, 4, 0], a=3, b=2), {}


def blocks_and_slope(rng, grid, noise):
    design = grid(1, a=3, b=2, batch=4).assign(age=rng.standard_normal(24))
    values = (
        noise(rng, 24, GENES) + 4 * rng.standard_normal((4, GENES))[design["batch"]] + 3 * design[["age"]].to_numpy()
    )
    return values, design, {"blocks": ["batch", "age"], "numeric": ["age"]}


def three_factors(rng, grid, noise):
    return noise(rng, 24, GENES), grid(2, a=3, b=2, c=2), {"model": "a * b * c"}


def gaps(rng, grid, noise):
    return np.where(rng.random((24, GENES)) < 0.15, np.nan, noise(rng, 24, GENES)), grid(4, a=3, b=2), {}


def counts(rng, grid, noise):
    means = (
        rng.lognormal(4, 1.5, GENES) * rng.uniform(0.4, 2.5, (24, 1)) * np.exp(0.1 * noise(rng, 24, GENES).clip(-9, 9))
    )
    return rng.poisson(means), grid(4, a=3, b=2), {}


def subjects(rng, grid, noise):
    design = grid(1, subject=12, a=4).eval("b = subject % 2")
    drifting = noise(rng, 48, GENES).reshape(12, 4, GENES).cumsum(axis=1).reshape(48, GENES)
    stayed = ~((design["a"] == 3) & (design["subject"] < 3)).to_numpy()
    return drifting[stayed], design[stayed].reset_index(drop=True), {"subject": "subject"}


@pytest.mark.parametrize(
    "case", [balanced, unbalanced, empty_cell, blocks_and_slope, three_factors, gaps, counts, subjects]
)
def test_silent_terms_stay_silent_beside_a_strong_one(grid, rough_noise, case):
    alarms = []
    for run in range(RUNS):
        values, design, options = case(np.random.default_rng([1, run]), grid, rough_noise)
        if case is counts:
            values[:, :20] *= 4 ** design[["a"]].to_numpy()
        else:
            values[:, :20] += 8 * design[["a"]].to_numpy()
        result = gs.asca(values, design, **{"model": "a * b", **options}, shuffles=50, intervals="none")
        terms = result.overview()
        assert terms.loc["a", "genes"] >= 10
        alarms.append(
            [*(terms["p"].drop("a") <= 0.05), *(terms["genes"].drop("a") > 0), result.contrast("b")["selected"].any()]
        )
    assert np.sum(alarms, axis=0).max() <= MOST
    assert np.mean(alarms) <= 0.1


@pytest.mark.parametrize("replicates", [2, 3, 8])
def test_noise_gives_an_empty_list(grid, rough_noise, replicates):
    design = grid(replicates, a=2)
    noise = (rough_noise(np.random.default_rng([2, run]), len(design), GENES) for run in range(RUNS))
    assert sum(bool(gs.asca(values, design, "a", shuffles=50, intervals="none").selected) for values in noise) <= MOST


def test_faint_genes_are_found_under_hidden_structure_at_the_stated_rate(grid, rough_noise):
    design, found, plain, false = grid(4, a=3, b=3), 0, 0, []
    for run in range(20):
        rng = np.random.default_rng([3, run])
        values = rough_noise(rng, 36, 1000)
        values[:, :150] += rng.standard_normal((9, 3)).repeat(4, axis=0).repeat(50, axis=1)
        table = gs.asca(values, design, "a * b", shuffles=50, intervals="none").table
        chosen = table["selected"].to_numpy()
        found += chosen[:150].sum()
        false.append(chosen[150:].sum() / max(chosen.sum(), 1))
        # The plain F test, allowed as many false genes.
        plain += (table["f"][:150] > table["f"][150:].nlargest(chosen[150:].sum() + 1).min()).sum()
    assert np.mean(false) <= 0.07
    assert found >= 1.5 * plain


def test_one_outstanding_gene_is_enough(grid, rough_noise):
    design, values = grid(4, a=3, b=2), rough_noise(np.random.default_rng(4), 24, 2000)
    values[:, 7] += 30 * design["a"]
    assert gs.asca(values, design, "a * b").selected[0] == "7"


def test_a_small_design_says_what_it_cannot_support(grid):
    values = np.random.default_rng(5).standard_normal((6, 500))
    values[3:, :30] += 50
    result = gs.asca(values, grid(3, a=2), "a")
    assert {str(gene) for gene in range(30)} <= set(result.selected)
    assert result.table["p"].min() >= 1 / (9 * 500 + 1)
    assert any("too small" in note and "fewer than 3 genes" in note for note in result.notes)


@pytest.mark.parametrize("responding", [2, 600])
def test_shuffling_a_sample_of_the_genes_first_changes_little(grid, rough_noise, monkeypatch, responding):
    design, rng = grid(4, a=3, b=2), np.random.default_rng(6)
    values = rough_noise(rng, 24, 3000)
    values[:, :responding] += 4 * rng.standard_normal((6, responding)).repeat(4, axis=0)
    whole = set(gs.asca(values, design, "a * b").selected)
    monkeypatch.setattr("genesieve.factorial.genes.adjusted_nulls._FIRST_GENES", 600)
    sampled = set(gs.asca(values, design, "a * b").selected)
    assert len(whole) >= responding / 2
    assert len(whole ^ sampled) <= 0.03 * len(whole)
