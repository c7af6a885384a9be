import numpy as np
import pandas as pd
import pytest
from scipy import stats

import genesieve as gs


@pytest.fixture
def drugs(planted):
    """Drugs that share a general sensitivity. g0 moves them all, and g1 three of them."""
    x, y, _ = planted(samples=150, genes=300, active=0, noise=1)
    y = y.add(np.random.default_rng(1).standard_normal(150) + x["g0"], axis=0)
    y[["r0", "r1", "r2"]] -= 1.5 * x[["g1"]].to_numpy()
    return x, y


@pytest.mark.parametrize("job", [gs.screen, gs.pva])
def test_pairs_tell_particular_effects_from_general_ones(job, drugs):
    result = job(*drugs, level=0.01)
    assert set(result.selected) == {"g0", "g1"}
    assert result.table.loc["g0", ["effect", "direction"]].tolist() == ["common", 1]
    found = result.pairs.query("selected")
    assert found[["gene", "response", "rank"]].to_numpy().tolist() == [["g1", f"r{j}", 1] for j in range(3)]
    assert (found["slope"] < -3 * found["error"]).all()
    assert (result.pairs.query("gene == 'g0'")["marginal_p"] < 1e-4).all()


@pytest.mark.parametrize("job", [gs.screen, gs.pva])
def test_shares_of_a_total_give_no_slope_that_the_data_do_not_show(job):
    """The fatty acids nearly cancel in their mean, so each one's slope on that mean is large."""
    mice = gs.datasets.nutrimouse()
    pairs = job(mice.expression, mice.responses).pairs
    assert pairs["error"].min() > 0.02
    assert pairs["p"].min() > 1e-15
    assert not (pairs["selected"] & (pairs["slope"] * pairs["marginal_slope"] < 0) & (pairs["marginal_p"] < 0.01)).any()


@pytest.mark.parametrize("general", [0, 1])
def test_strong_effects_on_a_few_responses_get_their_true_slopes_and_errors(general):
    rng = np.random.default_rng(4)
    errors = []
    for _ in range(20):
        x = rng.standard_normal((200, 50))
        y = rng.standard_normal((200, 12)) + general * rng.standard_normal((200, 1))
        y[:, :3] += 2 * x[:, :1]
        rows = gs.screen(x, y, shuffles=19).pairs.query("gene == '0'")
        truth = np.where(np.arange(12) < 3, 2 * x[:, 0].std() / y.std(axis=0), 0)
        assert rows["selected"][:3].all()
        errors.append((rows["slope"] - truth) / rows["error"])
    assert 0.6 < np.sqrt(np.mean(np.square(errors))) < 1.3


def test_each_response_lists_its_first_hundred_and_each_selected_gene_its_strongest(drugs):
    result = gs.screen(*drugs, level=0.9)
    for _, rows in result.pairs.groupby("response", observed=True):
        assert rows["rank"][:100].tolist() == list(range(1, 101))
        assert rows["p"][:100].is_monotonic_increasing
        assert rows["rank"].is_unique
    held = set(zip(result.pairs["gene"], result.pairs["response"], strict=True))
    assert held >= set(result.table.loc[result.selected, "top_response"].items())
    assert result.select(level=1e-300).pairs["selected"].sum() == 0


def test_with_one_response_a_pair_is_an_ordinary_regression(planted):
    x, y, _ = planted(samples=200, genes=60, responses=1, active=1, noise=4)
    pairs = gs.screen(x, y).pairs.set_index("gene")
    for gene in ("g0", "g1", "g2"):
        line = stats.linregress(x[gene] / x[gene].std(), y["r0"] / y["r0"].std())
        expected = [200, line.slope, line.stderr, line.slope, line.pvalue]
        np.testing.assert_allclose(
            pairs.loc[gene, ["n", "slope", "error", "marginal_slope", "marginal_p"]].astype(float), expected, rtol=1e-3
        )
        assert line.pvalue * 0.999 <= pairs.at[gene, "p"] <= line.pvalue * 1.5


def test_n_counts_the_samples_that_have_both_values(drugs):
    x, y = drugs
    x.iloc[:10, 1] = np.nan
    y.iloc[5:30, 0] = np.nan
    assert gs.screen(x, y).pairs.query("gene == 'g1' and response == 'r0'")["n"].item() == 120


@pytest.mark.parametrize("job", [gs.screen, gs.pva])
def test_a_barely_measured_response_does_not_lead_by_chance(job, planted):
    x, y, _ = planted(samples=600, genes=30, responses=30, active=0, noise=1)
    y.iloc[:, :3] += 0.4 * x[["g0"]].to_numpy()
    y.iloc[10:, 10:] = np.nan
    result = job(x, y)
    assert result.slopes.loc["g0"].abs().idxmax() not in ("r0", "r1", "r2")
    assert set(result.links(3).query("gene == 'g0'")["response"]) == {"r0", "r1", "r2"}
    assert result.links(30).query("gene == 'g0'")["response"].is_unique


def test_a_ranked_list_takes_the_sign_of_the_strongest_effect(planted):
    x, y, _ = planted(samples=150, responses=40, active=0, noise=1)
    y = y.add(np.random.default_rng(1).standard_normal(150) + 0.3 * x["g0"], axis=0)
    y["r0"] -= 2 * x["g0"]
    for result in (gs.screen(x, y), gs.pva(x, y), gs.screen(x, y, rule="elbow")):
        assert result.table.at["g0", "mean_slope"] > 0
        assert all(ranking["g0"] < 0 for ranking in result.rankings().values())


def test_phenotypes_serve_as_responses(planted):
    x, _, _ = planted(samples=120, active=0)
    grade = pd.qcut(x["g2"], 3, ["low", "mid", "high"])
    phenotypes = pd.DataFrame({"cured": x["g0"] > 0, "kind": np.where(x["g1"] > 0, "b", "a"), "grade": grade})
    assert gs.screen(x, phenotypes).pairs.query("rank == 1")["gene"].sort_values().tolist() == ["g0", "g1", "g2"]


def test_a_long_screen_is_rounded_and_comes_back_from_a_folder_as_it_was(drugs, tmp_path, monkeypatch):
    x, y = drugs
    exact = gs.screen(x, y)
    monkeypatch.setattr("genesieve.multiresponse.slopes._MOST_EXACT", 10)
    monkeypatch.setattr("genesieve.multiresponse.pairs._MOST_EXACT", 10)
    rounded = gs.screen(x, y)
    np.testing.assert_allclose(rounded.slopes, exact.slopes, atol=0.00501)
    np.testing.assert_allclose(rounded.pairs["p"], exact.pairs["p"], rtol=1e-3)
    rounded = rounded.select(level=0.99)
    assert rounded.slopes.isna().any(axis=None)
    loaded = gs.load(rounded.save(tmp_path / "out", report=False))
    pd.testing.assert_frame_equal(loaded.slopes, rounded.slopes, check_exact=True)
    pd.testing.assert_frame_equal(loaded.pairs, rounded.pairs, check_exact=True)


def test_ccle_yields_its_textbook_markers_despite_a_few_very_sensitive_lines(shared_data):
    folder = shared_data / "gdsc"
    tissue = pd.read_csv(folder / "design.csv", index_col=0)[["tissue"]]
    result = gs.screen(folder / "expression.csv.gz", folder / "ccle.csv.gz", covariates=tissue, shuffles=19)
    assert {"ERBB2", "SLFN11", "NQO1"} <= set(result.selected)
    leaders = (
        result.pairs.query("rank <= 3").groupby("response", observed=True)["gene"].agg(lambda genes: " ".join(genes))
    )
    assert "ERBB2" in leaders["Lapatinib"]
    assert leaders["Topotecan"].startswith("SLFN11")


def test_an_outlying_sample_neither_makes_a_pair_nor_hides_one(planted):
    x, y, _ = planted(samples=50, responses=20, active=0, noise=1)
    y = y.add(np.random.default_rng(1).standard_normal(50), axis=0)
    x.iloc[0] *= 6
    y.iloc[0] *= 6
    x.iloc[0, 0] = 9
    y["r0"] += 2 * x["g0"]
    found = gs.screen(x, y, transform="none").pairs.query("selected")
    assert found[["gene", "response"]].to_numpy().tolist() == [["g0", "r0"]]
