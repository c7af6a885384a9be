import numpy as np
import pandas as pd
import pytest

from genesieve import InputError, datasets, simulate


def test_the_default_is_the_published_design():
    made = simulate.factorial()
    assert made.expression.shape == (36, 3000)
    assert made.design.value_counts().tolist() == [4] * 9
    assert made.design.index.equals(made.expression.index)
    assert made.model == "time * group"
    assert made.classes.value_counts().sort_index().tolist() == [2850] + [15] * 10
    assert made.active == list(made.classes.index[made.classes > 0])
    assert repr(made) == "FactorialSimulation(36 samples x 3,000 genes, 150 of them active)"


def test_cell_means_follow_the_patterns_and_the_rest_is_noise():
    factors = {"dose": ["low", "high"], "cell line": 2, "day": 3}
    made = simulate.factorial(factors=factors, replicates=200, genes=50, responding=0.4, classes=3, noise=0.2)
    assert made.model == "dose * `cell line` * day"
    assert list(made.design["dose"].cat.categories) == ["low", "high"]
    cells = made.expression.groupby([made.design[name] for name in factors], observed=True)
    expected = made.patterns.reindex(columns=made.classes, fill_value=0)
    np.testing.assert_allclose(cells.mean().loc[list(expected.index)], expected, atol=0.06)
    assert cells.std().to_numpy().mean() == pytest.approx(0.2, rel=0.01)
    np.testing.assert_allclose(made.patterns.abs().max(), 1)
    np.testing.assert_allclose(made.patterns.mean(), 0, atol=1e-15)


def test_the_seed_fixes_the_data_and_the_signal_outlasts_other_sizes():
    made = simulate.factorial(genes=200, seed=3)
    pd.testing.assert_frame_equal(simulate.factorial(**made.options).expression, made.expression)
    assert simulate.factorial(genes=200, seed=3, replicates=2, noise=2).active == made.active
    assert simulate.factorial(genes=200, seed=4).active != made.active


def test_no_gene_need_respond():
    assert simulate.factorial(genes=20, responding=0).active == []


def test_a_background_keeps_its_values_but_for_the_planted_signal():
    mice = datasets.nutrimouse()
    before = mice.expression.copy()
    made = simulate.factorial(background=mice.paths["expression"], responding=0.25, noise=0.5)
    assert made.expression.shape == (36, 120)
    original = before.set_axis(before.index.astype(str)).loc[made.expression.index]
    assert list(original.index) != list(before.index.astype(str)[:36])
    added = made.expression - original
    np.testing.assert_allclose(added.loc[:, ~made.truth], 0, atol=1e-12)
    np.testing.assert_allclose(added[made.active].abs().max(), original[made.active].std() / 0.5)

    shuffled = simulate.factorial(background=mice.expression[::-1], responding=0.25, noise=0.5)
    np.testing.assert_allclose(shuffled.expression, made.expression)
    pd.testing.assert_frame_equal(mice.expression, before)


def test_counts_are_planted_in_on_the_log_scale_and_constant_genes_are_left_out():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(500, (18, 60))).add_prefix("g").assign(g0=0)
    made = simulate.factorial(background=counts, genes=40)
    assert made.expression.shape == (18, 40)
    assert "g0" not in made.truth.index
    assert made.expression.to_numpy().max() < 20
    assert any("counts" in note for note in made.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"responding": 5}, "responding must be a number from 0 to 1"),
        ({"noise": float("nan")}, "noise must be"),
        ({"genes": 0}, "genes must be"),
        ({"replicates": 0}, "replicates must be"),
        ({"classes": 2.5}, "classes must be"),
        ({"factors": ["time"]}, "factors must name"),
        ({"factors": {"time": 1}}, "levels of 'time'"),
        ({"factors": {"time": ["a", "a"]}}, "each named once"),
        ({"genes": 10**13}, "memory"),
        ({"background": datasets.nutrimouse().expression, "replicates": 5}, "need 45 samples"),
        ({"background": datasets.nutrimouse().expression, "genes": 500}, "from 1 to 120"),
        ({"transform": "log2"}, "is for a background"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        simulate.factorial(**options)
