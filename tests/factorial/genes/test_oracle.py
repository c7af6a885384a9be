"""`asca` against the naive form of its equations, on experiments in which every part of the gene model acts."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pytest

import genesieve as gs
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.prepare import Prepared

from . import oracle

GENES = 240


def crossed(replicates, **levels):
    cells = pd.MultiIndex.from_product([range(count) for count in levels.values()], names=list(levels))
    return cells.repeat(replicates).to_frame(index=False)


def messy(rng, design, genes=GENES, hidden=0.8):
    """Shared factors, a bad sample, a noisy group, variances by level and by group, and effects of two shapes."""
    cells = design.groupby(["a", "b"]).ngroup().to_numpy()
    level = rng.normal(8, 2, genes)
    noise = rng.standard_normal((len(design), genes)) * rng.lognormal(0, 0.3, (cells.max() + 1, genes))[cells]
    noise[1] *= 3
    noise[cells == 2] *= 1.6
    noise += hidden * rng.standard_normal((len(design), 2)) @ rng.standard_normal((2, genes))
    noise[:, : genes // 4] += np.outer(design["a"], rng.normal(0, 3, genes // 4))
    noise[:, -genes // 10 :] += np.outer(design["b"] * (1 + (design["a"] == 1)), rng.normal(0, 3, -(-genes // 10)))
    return level + noise * rng.lognormal(-level / 8, 0.4)


def unequal_groups(rng):
    design = crossed([3, 6, 4, 5, 3, 4], a=3, b=2)
    return messy(rng, design), design, {}


def thin_cells_and_outliers(rng):
    design = crossed([2, 6, 3, 5, 1, 4], a=3, b=2)
    values = messy(rng, design)
    return values + (rng.random(values.shape) < 0.02) * rng.normal(0, 6, values.shape), design, {}


def few_genes(rng):
    design = crossed(3, a=3, b=2)
    return messy(rng, design, genes=40), design, {}


def blocks(rng):
    design = crossed(1, a=3, b=2, batch=4)
    return messy(rng, design) + rng.standard_normal((4, GENES))[design["batch"]], design, {"blocks": "batch"}


def effects_along_the_noise(rng):
    design = crossed(4, a=3, b=2)
    pathway = rng.standard_normal(GENES)
    activity = 1.5 * design["a"] + 0.6 * rng.standard_normal(len(design))
    return messy(rng, design, hidden=0) + np.outer(activity, pathway), design, {}


def most_genes_respond(rng):
    design = crossed(4, a=3, b=2)
    return messy(rng, design) + rng.normal(0, 0.4, (6, GENES)).repeat(4, axis=0), design, {}


def gaps(rng):
    design = crossed(5, a=3, b=2)
    values = messy(rng, design)
    lost = rng.random(values.shape) < 0.15
    lost[::5] = False
    lost[:, ::3] = False
    return np.where(lost, np.nan, values), design, {}


def absences(rng):
    design = crossed(5, a=3, b=2)
    values = messy(rng, design, genes=400) + 10
    lost = values + rng.normal(0, 0.5, values.shape) < 15.5
    lost[::5] = lost[1::5] = False
    return np.where(lost, np.nan, 2**values), design, {"transform": "log2"}


def counts(rng):
    design = crossed(4, a=3, b=2)
    logs = messy(rng, design)
    means = 2 ** (0.5 * logs + 1.5) * rng.uniform(0.5, 2, (len(design), 1))
    means[:4, 100:105] = 0
    return rng.poisson(means), design, {"transform": "counts"}


def drifting_visits(rng):
    design = crossed(1, subject=10, a=4).eval("b = subject // 6")
    drift = rng.normal(0, 0.6, (10, 4, GENES)).cumsum(axis=1).reshape(40, GENES)
    return messy(rng, design) + drift, design, {"subject": "subject"}


def pairs(rng):
    design = crossed(1, subject=12, a=2).eval("b = subject // 7")
    values = messy(rng, design, hidden=2) + rng.standard_normal((12, GENES))[design["subject"]]
    return values, design, {"subject": "subject"}


def three_residual_dimensions(rng):
    design = crossed([2, 2, 2, 1], a=2, b=2)
    return messy(rng, design), design, {}


CASES = [
    unequal_groups,
    thin_cells_and_outliers,
    three_residual_dimensions,
    few_genes,
    blocks,
    effects_along_the_noise,
    most_genes_respond,
    gaps,
    absences,
    counts,
    drifting_visits,
    pairs,
]


def term_columns(a, b, levels):
    first = np.vstack([np.eye(levels - 1), -np.ones(levels - 1)])[a]
    second = 1 - 2.0 * np.asarray(b)[:, None]
    return {"a": first, "b": second, "a:b": first * second}


@dataclass
class Both:
    result: gs.AscaResult
    models: list
    levels: int

    def weights(self, cells):
        """For each stratum, a weighted sum of the cells (a, b) as weights on the coefficients."""
        columns = term_columns(*np.transpose(list(cells)), self.levels)
        rows = [np.hstack([columns[term] for term in model.fit.layout.terms]) for model in self.models]
        return [list(cells.values()) @ own for own in rows]

    def analysed(self, table):
        return table[self.result.table["status"] == "analysed"]


@pytest.fixture(scope="module", autouse=True)
def _few_enough_shuffles_for_the_oracle():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CONSTANTS, "tail_draws", 1500)
        patch.setattr(CONSTANTS, "tail_share", 0.01)
        yield


def run_both(case):
    values, design, options = case(np.random.default_rng(1))
    # The oracle starts from the values on the analysed scale, which tests/prepare answers for.
    seen = []
    with pytest.MonkeyPatch.context() as patch:
        table = Prepared.table
        patch.setattr(Prepared, "table", lambda self, columns: seen.append(self) or table(self, columns))
        result = gs.asca(values, design, "a * b", **{"transform": "none", **options}, intervals="none")
    y = seen[0].measured()
    observed = seen[0].observations() if case is absences else None

    level = np.nanmean(y, axis=0)
    spread_evenly = np.linspace(0, len(level) - 1, min(CONSTANTS.pilot_genes, len(level))).round().astype(int)
    pilot = np.argsort(np.nansum((y - level) ** 2, axis=0))[spread_evenly]
    levels = design["a"].nunique()
    terms = term_columns(design["a"], design["b"], levels)
    if "subject" not in options:
        removed = pd.get_dummies(design.get("batch", np.zeros(len(y)))).to_numpy(float)
        layout = oracle.Layout(terms, removed, design.groupby(["a", "b"]).ngroup().to_numpy())
        return Both(result, [oracle.Model(layout, y, level, pilot, observed)], levels)
    subjects = design["subject"].to_numpy()
    members = pd.get_dummies(subjects).to_numpy(float)
    mean = members.T / levels
    groups = design["b"].to_numpy()
    layout = oracle.Layout({"b": mean @ terms.pop("b")}, np.ones((len(mean), 1)), groups[::levels])
    between = oracle.Model(layout, mean @ y, level, pilot)
    within = oracle.Model(oracle.Layout(terms, members, groups, subjects), y, level, pilot, between=between.independent)
    return Both(result, [within, between], levels)


both_of = cache(run_both)


def assert_agree(table, expected):
    for name, values in expected.items():
        if name[0] in "pq":
            np.testing.assert_allclose(np.log(table[name]), np.log(values), rtol=2e-4, atol=2e-4, err_msg=name)
        elif name in ("lower", "upper"):
            margin = table[name] - table["difference"]
            np.testing.assert_allclose(margin, values - expected["difference"], rtol=1e-3, err_msg=name)
        else:
            np.testing.assert_allclose(table[name], values, rtol=2e-4, atol=1e-5, err_msg=name)


def assert_tables_agree(both):
    columns, term_p = oracle.gene_table(both.models)
    assert_agree(both.analysed(both.result.table), columns)
    assert_agree(both.result.terms.loc[list(term_p)], {"p": list(term_p.values())})


@pytest.mark.parametrize("case", CASES)
def test_the_overall_test_and_each_term(case):
    assert_tables_agree(both_of(case))


@pytest.mark.parametrize("case", CASES)
def test_contrasts(case):
    both = both_of(case)
    result = both.result
    overall_q = both.analysed(result.table)["q"].to_numpy()
    last = both.levels - 1
    averaged = {(a, b): (2 * b - 1) / both.levels for a in range(both.levels) for b in range(2)}
    for table, cells, size in [
        (result.contrast("b", 1, 0), averaged, 0),
        (result.contrast("b", 1, 0, at={"a": 0}), {(0, 1): 1, (0, 0): -1}, 0),
        (result.contrast("b", 1, 0, at={"a": last}), {(last, 1): 1, (last, 0): -1}, 0),
        (result.contrast("a", 1, 0, at={"b": 0}, min_change=0.5), {(1, 0): 1, (0, 0): -1}, 0.5),
    ]:
        assert_agree(both.analysed(table), oracle.contrast(both.models, both.weights(cells), overall_q, size))


@pytest.mark.parametrize("case", CASES)
def test_the_samples_weights(case):
    both = both_of(case)
    samples = len(both.result.quality)
    expected = [model.sample_weights.repeat(samples // len(model.sample_weights)) for model in both.models]
    np.testing.assert_allclose(both.result.quality["weight"], np.min(expected, axis=0), rtol=1e-4)


def test_what_the_genes_share_is_learnt_from_the_pilot(monkeypatch):
    monkeypatch.setattr(CONSTANTS, "pilot_genes", 150)
    assert_tables_agree(run_both(unequal_groups))


def test_every_part_acts_in_some_case():
    """Otherwise a part could be lost from the package, and the oracle would agree all the same."""
    model = both_of(unequal_groups).models[0]
    assert model.sample_weights[1] < 0.4
    assert np.ptp(np.log(model.group_weights)) > 0.2
    assert len(model.hidden.factors) >= 2
    assert model.nu < 30
    assert model.gamma2 > 0.2
    assert model.leading(model.term_test("a"))[0] is not None
    assert not both_of(effects_along_the_noise).models[0].hidden
    assert not both_of(most_genes_respond).models[0].hidden
    assert any(model.hidden and model.hidden.width > 1.05 for case in CASES for model in both_of(case).models)
    assert both_of(thin_cells_and_outliers).models[0].raised(1e-8, 0).max() > 1e-7
    assert both_of(absences).models[0].hidden
    assert any(model.hidden for model in both_of(pairs).models)
    assert both_of(absences).result.preparation["absence"]
    assert (both_of(counts).models[0].group_df == 0).any()
    visits = both_of(drifting_visits).models[0]
    assert visits.epsilon < 0.9
    assert np.linalg.eigvalsh(visits.shape).max() > 1.2
