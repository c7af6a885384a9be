import numpy as np
import pytest
from scipy import stats

import genesieve as gs


@pytest.fixture(scope="module")
def run(shared_data):
    return lambda name, model, **options: gs.asca(
        shared_data / name / "expression.csv.gz", shared_data / name / "design.csv", model, **options
    )


def test_hypoxia_lists(run):
    result = run("hypoxia", "days + days:oxygen")
    assert len(result.select("gamma").selected) == 2488
    assert len(result.select("minas").selected) == 4952
    nominal = stats.f.sf(result.table["f"], 8, result.estimates.noise[0].moderated[1])
    limma = stats.false_discovery_control(nominal) <= 0.05
    assert limma.sum() == 4770
    assert result.table["selected"][limma].mean() >= 0.9


@pytest.mark.parametrize(("term", "peaks"), [("Hippurate", [3.98, 7.56, 7.65, 7.84]), ("Citrate", [2.55, 2.68])])
def test_uch_has_its_spiked_peaks(run, term, peaks):
    table = run("uch", "Hippurate * Citrate + Time").table
    leading = table[table[f"selected.{term}"]].nlargest(15, f"leverage.{term}").index.astype(float).to_numpy()
    assert np.abs(leading[:, None] - peaks).min(axis=0).max() < 0.03


@pytest.mark.parametrize(
    ("name", "model", "options", "term", "note"),
    [
        ("potato", "time * treatment", {}, "treatment", "missing"),
        ("fission", "strain * minute", {}, "minute", "raw counts"),
        ("flu", "Condition * Hours", {"subject": "Subject"}, "Condition:Hours", "17 subjects"),
    ],
)
def test_real_designs_run_on_defaults(run, name, model, options, term, note):
    result = run(name, model, **options)
    assert result.terms["p"][term] < 0.02
    assert result.table[f"selected.{term}"].sum() > 300
    assert note in " ".join(result.notes)
