"""Results of every kind, each made once and only when asked for."""

from functools import cache

import matplotlib
import numpy as np
import pandas as pd
import pytest

import genesieve as gs

matplotlib.use("agg")

ODD = ["<script>alert(1)</script>", "$x$", "_hidden", r"$\notacommand{$", "Ωμέγα", r"a\$b", "Жук & 50%"]


def _responses(job=gs.screen, shape=(30, 200, 6), active=3, **options):
    samples, genes, responses = shape
    made = gs.simulate.multiresponse(samples=samples, genes=genes, responses=responses, active=active, noise=0.3)
    return job(made.expression, made.responses, **options)


def _design(factors, model=None, responding=0.2, genes=200, **options):
    made = gs.simulate.factorial(factors=factors, genes=genes, responding=responding, classes=2, replicates=3)
    return gs.asca(made.expression, made.design, model or made.model, **options)


def _odd_pva():
    made = gs.simulate.multiresponse(samples=60, genes=40, responses=len(ODD), active=len(ODD), noise=0.05)
    expression = made.expression.rename(columns=dict(zip(made.active, ODD, strict=True)))
    expression.iloc[0] *= 30
    names = {made.expression.index[0]: "$sample$"}
    responses = made.responses.set_axis(ODD, axis=1)
    return gs.pva(expression.rename(index=names), responses.rename(index=names), n_genes=20, stability=4, cv=3)


def _odd_asca():
    made = gs.simulate.factorial(factors={"_t $y$": ODD[:4], "$g$": ODD[1:3]}, genes=60, responding=0.1, classes=1)
    expression = made.expression.rename(columns=dict(zip(made.active, ODD, strict=False)))
    return gs.asca(expression, made.design, "`_t $y$` * `$g$`", contrasts="$g$")


def _spectrum():
    made = gs.simulate.factorial(factors={"dose": 3}, genes=80, responding=0.1, classes=1)
    expression = made.expression.set_axis([f"{ppm:.2f}" for ppm in np.linspace(9.9, 2, 80)], axis=1)
    return gs.asca(expression, made.design, "dose", intervals="none")


def _ragged():
    """Gaps, a constant gene, an empty cell, and names too long for any margin."""
    made = gs.simulate.factorial(factors={"day": 3, "group": ["a" * 70, "b" * 70]}, genes=80, responding=0.2, classes=2)
    expression = made.expression.mask(np.random.default_rng(0).random(made.expression.shape) < 0.1)
    expression = expression.add_prefix("ENSG" * 15).assign(flat=1.0)
    return gs.asca(expression.iloc[4:], made.design.iloc[4:], "day + group", rule="minas", intervals="all")


def _mice(job, other, *arguments, **options):
    mice = gs.datasets.nutrimouse()
    return job(mice.expression, getattr(mice, other), *arguments, **options)


def _two_numbers():
    rng = np.random.default_rng(0)
    design = pd.DataFrame(rng.normal(size=(24, 2)), columns=["age", "weight"]).rename(index=str)
    expression = pd.DataFrame(rng.normal(size=(24, 50)), design.index).add_prefix("g")
    expression.iloc[:, :5] += 4 * design[["age"]].to_numpy()
    return gs.asca(expression, design, "age * weight", numeric=["age", "weight"])


def _study(name, **grid):
    return gs.studies.run(name, quick=True, grid={"genes": 300, **grid}, n_jobs=1)


CASES = {
    "screen": lambda: _mice(gs.screen, "responses"),
    "screen of one response": lambda: _responses(shape=(30, 200, 1), rule="elbow"),
    "screen of 900 responses": lambda: _responses(shape=(20, 100, 900)),
    "screen of one gene": lambda: _responses(shape=(20, 1, 3), active=1),
    "empty screen": lambda: _responses(active=0),
    "pva": lambda: _mice(gs.pva, "responses", stability=5, cv=3),
    "pva of 900 responses": lambda: _responses(gs.pva, (20, 100, 900), rule="noise-band", cv=2),
    "empty pva": lambda: _responses(gs.pva, active=0, stability=2),
    "odd pva": _odd_pva,
    "validation": lambda: _mice(gs.validate_screen, "responses", resamples=10),
    "asca": lambda: _mice(gs.asca, "design", "genotype * diet", rule="gamma", contrasts="diet=fish vs ref"),
    "time course": lambda: _design({"group": 2, "time": 10}, "time + time:group"),
    "one factor": lambda: _design({"group": 2}, rule="minas"),
    "three factors": lambda: _design({"time": 3, "group": 3, "sex": 2}),
    "numeric": lambda: _design({"dose": [1, 2, 4, 8], "group": 2}, numeric="dose"),
    "two numbers": _two_numbers,
    "empty asca": lambda: _design({"time": 2, "group": 20}, "time + group", responding=0),
    "odd asca": _odd_asca,
    "spectrum": _spectrum,
    "ragged": _ragged,
    "asca-1": lambda: _study("asca-1"),
    "asca-2": lambda: _study("asca-2"),
    "screening": lambda: _study("screening", structure="ar1"),
    "pva study": lambda: _study("pva"),
    "power": lambda: _study("power"),
}


@pytest.fixture(scope="session")
def case():
    return cache(lambda name: CASES[name]())


@pytest.fixture(params=CASES)
def any_result(request, case):
    return case(request.param)


@pytest.fixture
def odd_names():
    return ODD


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")
