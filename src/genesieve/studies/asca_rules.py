"""The two experiments on ASCA's selection rules, after Tarazona et al. (2012)."""

import math
from typing import Any

import pandas as pd

from genesieve.cutoffs import MinAS
from genesieve.factorial import AscaResult, asca
from genesieve.simulate import FactorialSimulation, factorial
from genesieve.studies.comparisons import Comparison, means
from genesieve.studies.study import Rows, Study, scored

_SHUFFLES = ("shuffle-per-gene", "shuffle-samples", "shuffle-genes")
_SPE_RULES = ("box", "jackson-mudholkar", "gamma")
_SPE_LEVELS = (0.001, 0.005, *(hundredths / 100 for hundredths in range(1, 11)))
_MINAS = {
    "minas": MinAS(),
    "minas-max": MinAS(fit="max"),
    "minas-mean": MinAS(fit="mean"),
    **{f"minas-adjust-{adjust}": MinAS(adjust=adjust) for adjust in (2, 3, 5)},
}
_MEASURES = ("mcc", "fpr")


def _fit(made: FactorialSimulation, rule: Any, seed: int) -> AscaResult:
    """The published submodels: the first factor, and the others merged with their interactions."""
    factors = made.model.split(" * ")
    model = " + ".join(dict.fromkeys([factors[0], ":".join(factors)]))
    return asca(made.expression, made.design, model, rule=rule, transform="none", seed=seed, n_jobs=1)


def _row(method: str, level: float, result: AscaResult, made: FactorialSimulation) -> dict[str, Any]:
    return {"method": method, "level": level, **scored(result.table["selected"], made.truth)}


def _every_rule(made: FactorialSimulation, seed: int) -> Rows:
    rows = []

    def add(family: str, method: str, level: float, result: AscaResult) -> None:
        rows.append({"family": family, **_row(method, level, result, made)})

    for shuffle in _SHUFFLES:
        fit = _fit(made, (shuffle, "box"), seed)
        for level in (0.01, 0.05):
            add("shuffles", shuffle, level, fit.select((shuffle, "box"), level))
    for rule in _SPE_RULES:
        for level in _SPE_LEVELS:
            add("spe", rule, level, fit.select((None, rule), level))
    for name, minas in _MINAS.items():
        add("minas", name, math.nan, fit.select(minas))
    add("other", "gamma", 0.01, fit.select("gamma", 0.01))
    add("other", "fdr", 0.05, _fit(made, "fdr", seed))
    return rows


def _whole_rules(runs: pd.DataFrame) -> pd.DataFrame:
    """The rules that use leverage too, with the shuffles at their published level."""
    return runs[runs["family"].isin(["minas", "other"]) | (runs["family"].eq("shuffles") & runs["level"].eq(0.01))]


def _families(runs: pd.DataFrame) -> list[Comparison]:
    family = dict(list(runs.groupby("family")))
    return [
        Comparison("shuffles", family["shuffles"], ["method", "level"], _MEASURES),
        Comparison("spe", family["spe"], ["method", "level"], _MEASURES),
        Comparison("minas", family["minas"], ["method"], _MEASURES),
        Comparison("default minas", runs[runs["method"] == "minas"], [], _MEASURES),
        Comparison("whole rules", _whole_rules(runs), ["method"], _MEASURES),
    ]


def _described(method: str, level: float, mean: pd.Series) -> str:
    at = "" if math.isnan(level) else f" at {level:g}"
    return f"{method}{at}, with MCC {mean['mcc']:.2f} and {mean['fpr']:.2%} of the other genes selected"


def _best_of_each(runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    mean = means(runs, ["family", "method", "level"], ["mcc", "sensitivity", "fpr", "fdp"]).reset_index()
    best = mean.loc[mean.groupby(["family", "method"], sort=False)["mcc"].idxmax()]
    leaders = best.loc[best.groupby("family")["mcc"].idxmax()].set_index("family")
    lines = {
        "Best shuffle with Box": leaders.loc["shuffles"],
        "Best on SPE alone": leaders.loc["spe"],
        "Best minAS": leaders.loc["minas"],
        "The default": best[best["method"] == "fdr"].iloc[0],
    }
    findings = [f"{title}: {_described(row['method'], row['level'], row)}." for title, row in lines.items()]
    return best.set_index(["family", "method"]), findings


EXPERIMENT_1 = Study(
    question="how well does each ASCA rule find the responding genes?",
    simulator=factorial,
    grid={"genes": [3000, 15000, 30000], "responding": [0.01, 0.05, 0.15], "classes": [5, 10, 25], "noise": [0.1, 0.3]},
    repeats=10,
    quick_grid={"genes": [1000], "responding": [0.05], "classes": [5, 25], "noise": [0.3]},
    analyse=_every_rule,
    method_columns=("family", "method", "level"),
    comparisons=_families,
    conclude=_best_of_each,
)


def _best_settings(made: FactorialSimulation, seed: int) -> Rows:
    """Each method at the setting that its source found best, so that none is chosen on our own simulations."""
    fit = _fit(made, ("shuffle-genes", "box"), seed)
    results = {
        ("shuffle-genes,box", 0.01): fit.select(("shuffle-genes", "box"), (0.01, 0.03)),
        ("shuffle-genes,jackson-mudholkar", 0.01): fit.select(("shuffle-genes", "jackson-mudholkar"), 0.01),
        ("gamma", 0.01): fit.select("gamma", 0.01),
        ("minas", math.nan): fit.select(_MINAS["minas"]),
        ("minas-adjust-3", math.nan): fit.select(_MINAS["minas-adjust-3"]),
        ("fdr", 0.05): _fit(made, "fdr", seed),
    }
    return [_row(method, level, result, made) for (method, level), result in results.items()]


def _with_and_without_effects(runs: pd.DataFrame) -> list[Comparison]:
    some = runs["responding"] > 0 if "responding" in runs else runs["tp"] + runs["fn"] > 0
    return [
        Comparison("some effect", runs[some], ["method"], [*_MEASURES, "fdp"]),
        Comparison("no effect", runs[~some], ["method"], ["fpr"]),
    ]


def _power_and_errors(runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    some, none = (comparison.runs for comparison in _with_and_without_effects(runs))
    mean = means(some, ["method"], ["mcc", "sensitivity", "fpr", "fdp"])
    null = means(none.assign(any_selected=none["selected"] > 0), ["method"], ["selected", "any_selected"])
    findings = []
    if len(mean):
        ranking = ", ".join(f"{method} {mcc:.2f}" for method, mcc in mean["mcc"].nlargest(len(mean)).items())
        findings.append(f"MCC where genes respond: {ranking}.")
    if len(null):
        counts = ", ".join(f"{method} {count:,.1f}" for method, count in null["selected"].items())
        findings.append(f"Genes selected where none responds: {counts}.")
    return pd.concat([mean, null.add_prefix("null_")], axis=1), findings


EXPERIMENT_2 = Study(
    question="how do the rules' best settings fare on clear, faint and absent effects?",
    simulator=factorial,
    grid={"genes": [3000, 15000], "responding": [0.0, 0.01, 0.05, 0.15], "classes": [5, 25], "noise": [0.3, 0.6, 1.2]},
    repeats=10,
    quick_grid={"genes": [1000], "responding": [0.0, 0.05], "classes": [5], "noise": [0.3, 1.2]},
    analyse=_best_settings,
    method_columns=("method", "level"),
    comparisons=_with_and_without_effects,
    conclude=_power_and_errors,
)
