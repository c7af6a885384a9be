"""Gene sets in designs."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats

import genesieve as gs
from genesieve.storage.records.gene_sets import SET_MODEL

HALVES = slice(6), slice(6, 12)


def run(values, design, model, sets, **options):
    design = design.set_axis(values.index)
    return gs.asca(values, design, model, gene_sets=sets, rule="box", intervals="none", transform="none", **options)


def groups(first, second):
    return pd.DataFrame({"group": ["a"] * first + ["b"] * second})


def naive_scores(values, members):
    z = (values - values.mean()) / values.std(ddof=0)
    return z[members].mean(axis=1) - z.drop(columns=members).mean(axis=1)


def test_two_groups_follow_the_equations(correlated, sets):
    values = correlated(12, 0)
    values.iloc[6:] += np.random.default_rng(1).normal(0, 1.5, 600)
    z = (values - values.mean()) / values.std(ddof=0)
    changes = z[6:].mean() - z[:6].mean()
    residuals = z - z.groupby(np.repeat([0, 1], 6)).transform("mean")
    between = changes.var() - residuals.var(axis=1).sum() / 10 / 3
    table = run(values, groups(6, 6), "group", sets).enrichment.set_index("set")
    first, second = (sum(naive_scores(values, genes)[half].var() for genes in sets.values()) for half in HALVES)
    df = 5 * (first + second) ** 2 / (first**2 + second**2)
    scores = pd.DataFrame({name: naive_scores(values, members) for name, members in sets.items()})
    change = scores[6:].mean() - scores[:6].mean()
    own = (scores[6:].var() + scores[:6].var()) / 6
    of_genes = pd.Series({name: (residuals[members] ** 2).sum().mean() / 30 for name, members in sets.items()})
    prior_df = min(1 + 2 / np.log(own / of_genes).var(ddof=0), df)
    noise = (prior_df * stats.gmean(own / of_genes) * of_genes + df * own) / (prior_df + df)
    df = 1 / (noise / of_genes / df + (1 - noise / of_genes) / (prior_df + df))
    total = noise + between * (1 / 20 + 1 / 580)
    t = abs(change) / np.sqrt(total)
    p = 2 * np.maximum(stats.t.sf(abs(change) / np.sqrt(noise), df), stats.t.sf(t, df * (total / noise) ** 2))
    assert_allclose(table["score"][list(sets)], t, rtol=1e-5)
    assert_allclose(table["p"][list(sets)], p, rtol=1e-4)
    assert (table["direction"][list(sets)] == np.where(change > 0, "up", "down")).all()


def test_a_few_sets_in_pairs_get_the_paired_t_test(correlated, sets):
    sets = dict(list(sets.items())[:10])
    values = correlated(16, 2) + np.tile(correlated(8, 3), (2, 1))
    values.iloc[8:] += 0.2 * (values[:8].mean() - values[8:].mean()).to_numpy()  # so that no true spread is seen
    table = run(values, groups(8, 8).assign(donor=[*range(8)] * 2), "group", sets, subject="donor").enrichment
    scores = [naive_scores(values, sets[name]).to_numpy() for name in table["set"]]
    assert_allclose(table["p"], [stats.ttest_rel(one[8:], one[:8]).pvalue for one in scores], rtol=1e-4)


def test_a_moved_set_is_found_with_its_direction_and_its_leading_genes(correlated, sets, tmp_path):
    design = pd.DataFrame(list(product(["none", "drug"], [0, 6, 24])) * 6, columns=["group", "time"])
    values = correlated(36, 4)
    moved = ((design["group"] == "drug") & (design["time"] == 24)).to_numpy()
    values.iloc[moved, 60:80] -= np.repeat([12, 3], [10, 10])
    result = run(values, design, "group * time", sets, contrasts="group,time=6")
    best = result.enrichment.query("test == 'group:time'").iloc[0]
    assert best[["set", "size", "direction", "selected"]].tolist() == ["set3", 20, "down", True]
    assert best["strongest"] == "group=drug vs none,time=24 vs 0"
    assert set(best["leading"][:8]) < set(sets["set3"][:10])
    assert not result.enrichment.query("test == 'group=drug vs none,time=6'")["selected"].any()

    later = gs.load(result.save(tmp_path / "out", report=False)).with_contrasts("group,time=24")
    at_once = run(values, design, "group * time", sets, contrasts=["group,time=6", "group,time=24"])
    pd.testing.assert_frame_equal(later.enrichment, at_once.enrichment)
    assert later.enrichment.query("test == 'group=drug vs none,time=24' and selected")["set"].tolist()[0] == "set3"


@pytest.mark.parametrize("subject", [None, "donor"])
def test_a_folder_does_not_tell_the_samples_values(correlated, tmp_path, subject):
    """Mixing the donors changes every value, and nothing that is saved of any set or gene."""
    values = correlated(16, 6).iloc[:, :40]
    rng = np.random.default_rng(7)
    sets = {f"set{number}": rng.choice(values.columns, 8, replace=False).tolist() for number in range(100)}
    contrasts = linalg.helmert(8)
    mixing = contrasts.T @ stats.ortho_group.rvs(7, random_state=8) @ contrasts + 1 / 8
    mixed = pd.DataFrame(np.kron(np.eye(2), mixing) @ values.to_numpy(), values.index, values.columns)
    design = groups(8, 8).assign(donor=[*range(8)] * 2)
    saved = []
    for name, table in {"plain": values, "mixed": mixed}.items():
        folder = run(table, design, "group", sets, subject=subject).save(tmp_path / name, report=False)
        record = SET_MODEL.record(gs.load(folder).set_model)
        noise = record.pop("subject_noise") or record.pop("sample_noise")
        noise.pop("sample_squares", None)  # one number for each sample, over all sets
        saved.append([value for value in (record | noise).values() if isinstance(value, np.ndarray)])
    assert len(saved[0]) > 5
    for one, other in zip(*saved, strict=True):
        assert_allclose(one, other, atol=1e-5)


def test_sets_lend_each_other_their_variance_in_a_small_study(correlated, sets):
    def found(seed, given):
        values = correlated(6, seed)
        values.iloc[3:, :20] += 5
        return run(values, groups(3, 3), "group", given).enrichment.set_index("set").at["set0", "p"] < 0.0025

    alone = {"set0": sets["set0"]}
    assert sum(found(seed, sets) for seed in range(20)) > sum(found(seed, alone) for seed in range(20)) + 3


def null_p(make, runs=25):
    return np.concatenate([make(seed).enrichment.query("test != 'time'")["p"] for seed in range(runs)])


@pytest.mark.parametrize("case", ["plain", "unequal spread", "gaps", "others respond"])
def test_correlated_sets_hold_their_level(correlated, sets, case):
    def make(seed):
        values = correlated(20, seed)
        rng = np.random.default_rng(seed + 100)
        if case == "unequal spread":
            values.iloc[:5] = 2 * values[:5] - 8
        if case == "gaps":
            values = values.mask(rng.random(values.shape) < 0.25)
        if case == "others respond":
            values.iloc[:5] += 4 * rng.standard_t(3, 600)
        return run(values, groups(5, 15), "group", sets)

    assert 0.015 < np.mean(null_p(make) < 0.05) < 0.08


def test_absences_in_a_weakly_loaded_group_hold_the_level(correlated, sets):
    def make(seed):
        rng = np.random.default_rng(seed + 100)
        values = 0.25 * correlated(12, seed) + rng.normal(18, 1.5, 30).repeat(20) + rng.normal(0, 1.3, 600)
        values.iloc[6:] -= 1
        values = values.mask(values + rng.normal(0, 0.5, values.shape) < 18)
        result = gs.asca(values, groups(6, 6).set_axis(values.index), "group", gene_sets=sets, intervals="none")
        assert result.preparation["absence"]
        return result

    assert 0.015 < np.mean(null_p(make, 15) < 0.05) < 0.08


def test_subjects_that_drift_hold_the_level(correlated, sets):
    design = pd.DataFrame(list(product(range(10), range(4))), columns=["subject", "time"]).eval("group = subject % 2")

    def make(seed):
        slopes = (correlated(10, seed + 100) - 8).to_numpy()[design["subject"]]
        values = correlated(40, seed) + slopes * design[["time"]].to_numpy()
        return run(values[:-2], design[:-2], "group * time", sets, subject="subject")

    assert 0.015 < np.mean(null_p(make) < 0.05) < 0.08


def test_one_gene_cannot_carry_a_set(correlated, sets):
    values = correlated(20, 5)
    values.iloc[10:, 0] += 1000
    assert not run(values, groups(10, 10), "group", sets).enrichment["selected"].any()


def test_interferon_leads_the_interaction_in_flu(shared_data):
    files = shared_data / "flu/expression.csv.gz", shared_data / "flu/design.csv"
    result = gs.asca(
        *files, "Condition * Hours", subject="Subject", gene_sets=shared_data / "files/hallmarks.gmt", rule="box"
    )
    best = result.enrichment.query("test == 'Condition:Hours'")[:2]
    assert best["set"].str.contains("INTERFERON").all()
    assert best["selected"].all()
    assert (best["direction"] == "up").all()
