"""Agreement with the authors' program, R's linear models and limma."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import genesieve as gs
from genesieve.factorial.decomposition import decompose
from genesieve.factorial.model.design import build_design
from genesieve.factorial.model.fit import fit_genes
from genesieve.factorial.shuffles import quantile_limits, shuffled_leverages
from genesieve.prepare import prepare_expression
from genesieve.tables import join_tables

JOINT = "time + time:group", {"time": 1, "time:group": 2}
SPLIT = "time * group", {"time": 1, "group": 2, "time:group": 2}


def fitted(expression, design, model, subject=None, blocks=(), numeric=()):
    joined = join_tables(expression, sheet=design)
    plan = build_design(joined.sheet, model, subject, blocks, numeric)
    return fit_genes(plan, prepare_expression(joined.expression, "none"), "none", 0, 1)


@pytest.mark.parametrize(("name", "call"), [("joint", JOINT), ("split", SPLIT)])
def test_scores_shares_and_box_limits_are_the_authors(stored, name, call):
    data = stored("reference/expression"), stored("reference/design")
    result = gs.asca(*data, call[0], components=call[1], rule="box", level=0.01)
    genes, limits = stored(f"reference/{name}_genes"), stored(f"reference/{name}_limits")
    assert_allclose(result.table[genes.columns], genes, rtol=1e-8, atol=1e-20)
    assert_allclose(result.terms["share"][limits.index], limits["share"], rtol=1e-8)
    real = limits.index.difference(["group"])
    assert_allclose(result.limits["spe"][real], limits["spe_box"][real], rtol=1e-8)


def test_shuffle_limits_are_the_authors(stored):
    expression, design = stored("reference/expression"), stored("reference/design")
    parts = decompose(fitted(expression, design, JOINT[0]), JOINT[1])
    orders = np.loadtxt(Path(__file__).parent / "reference/joint_shuffles.csv", int, delimiter=",")
    values = expression.to_numpy().T
    nulls = shuffled_leverages(values - values.mean(axis=0), parts, orders, False, 1)
    limits = [quantile_limits(null, "shuffle-per-gene", [0.01])[0] for null in nulls.values()]
    assert_allclose(limits, stored("reference/joint_limits")["leverage_shuffle_per_gene"], rtol=1e-8)
    pooled = quantile_limits(nulls["time"], "shuffle-samples", [0.013])
    assert_allclose(pooled, np.quantile(nulls["time"], 0.987))


def test_unbalanced_sums_with_a_block_a_slope_and_gaps_are_type_three(stored):
    data, sums = (
        (stored("frozen/unbalanced_expression"), stored("frozen/unbalanced_design")),
        stored("frozen/unbalanced_sums"),
    )
    options = {"blocks": ["batch"], "numeric": ["age"]}
    fit = fitted(*data, "age + time * group", **options)
    assert_allclose(np.transpose(list(fit.sums.values())), sums.drop(columns="total"), rtol=1e-7, atol=1e-9)
    shares = gs.asca(*data, "age + time * group", rule="box", **options).terms["share"]
    assert_allclose(shares, sums[shares.index].sum() / sums["total"].sum(), rtol=1e-8)


def test_repeated_measures_sums_are_those_of_r(stored):
    expression, sums = stored("frozen/repeated_expression"), stored("frozen/repeated_sums")
    result = gs.asca(expression.T, stored("frozen/repeated_design"), "group * time", subject="subject")
    total = expression.var(axis=1).sum() * 20
    assert_allclose(result.terms["share"], sums[result.terms.index].sum() / total, rtol=1e-8)


@pytest.fixture(scope="module")
def unbalanced(stored):
    return gs.asca(
        stored("frozen/unbalanced_expression"), stored("frozen/unbalanced_design"), "time * group", rule="box"
    )


def test_cell_means_are_limmas(stored, unbalanced):
    names = [f"{time}.{group}" for time, group in unbalanced.cells.to_numpy()]
    assert_allclose(unbalanced.means, stored("frozen/unbalanced_means")[names], atol=1e-8)


@pytest.mark.parametrize(
    ("name", "where"),
    [
        ("at_t3", {"at": {"time": "t3"}}),
        ("average", {}),
        ("change", {"at": {"time": "t3"}, "baseline": {"time": "t1"}}),
    ],
)
def test_contrasts_are_limmas(stored, unbalanced, name, where):
    ours, theirs = unbalanced.contrast("group", **where), stored("frozen/limma")
    assert_allclose(ours["difference"], theirs[name], atol=1e-8)
    assert_allclose(ours["t"], theirs[f"t.{name}"], rtol=1e-4)
    assert_allclose(ours["p"], theirs[f"p.{name}"], rtol=1e-3)
    if name == "at_t3":
        assert_allclose(ours[["lower", "upper"]], theirs[["CI.L", "CI.R"]], atol=1e-3)
