"""The two experiments on ASCA's selection rules, after Tarazona et al. (2012)."""

import math
from functools import partial
from typing import Any

import pandas as pd

from genesieve.cutoffs import MinAS
from genesieve.factorial import asca
from genesieve.factorial.rules import SHUFFLE_RULES, Level, Rule
from genesieve.simulate import FactorialSimulation, factorial
from genesieve.studies.comparisons import ComparedRuns, means
from genesieve.studies.published_rules import published_model, selections
from genesieve.studies.study import Rows, Study, lacks_effects, scored

Method = tuple[dict[str, Any], Rule, Level]  # the columns that name it in the runs, and its options to `asca`

_MEASURES = ("mcc", "fpr")
_DEFAULT = {"method": "fdr", "level": 0.05}
_SPE_LEVELS = (0.001, 0.005, *(hundredths / 100 for hundredths in range(1, 11)))
_MINAS = {
    "minas": MinAS(),
    "minas-max": MinAS(fit="max"),
    "minas-mean": MinAS(fit="mean"),
    **{f"minas-adjust-{adjust}": MinAS(adjust=adjust) for adjust in (2, 3, 5)},
}
_EVERY_RULE: list[Method] = [
    *(
        ({"family": "shuffles", "method": rule, "level": level}, (rule, "box"), level)
        for rule in SHUFFLE_RULES
        for level in (0.01, 0.05)
    ),
    *(
        ({"family": "spe", "method": rule, "level": level}, (None, rule), level)
        for rule in ("box", "jackson-mudholkar", "gamma")
        for level in _SPE_LEVELS
    ),
    *(({"family": "minas", "method": name, "level": math.nan}, rule, None) for name, rule in _MINAS.items()),
    ({"family": "other", "method": "gamma", "level": 0.01}, "gamma", 0.01),
]
# The settings that the source found best, so that none is chosen on our own simulations.
_BEST_SETTINGS: list[Method] = [
    ({"method": "shuffle-genes,box", "level": 0.01}, ("shuffle-genes", "box"), (0.01, 0.03)),
    ({"method": "shuffle-genes,jackson-mudholkar", "level": 0.01}, ("shuffle-genes", "jackson-mudholkar"), 0.01),
    ({"method": "gamma", "level": 0.01}, "gamma", 0.01),
    *(({"method": name, "level": math.nan}, _MINAS[name], None) for name in ("minas", "minas-adjust-3")),
]


def default_selection(made: FactorialSimulation, model: str, level: float, seed: int) -> pd.Series:
    """Whether ASCA's default rule selects each gene."""
    fit = asca(
        made.expression, made.design, model, level=level, intervals="none", transform="none", seed=seed, n_jobs=1
    )
    return fit.table["selected"]


def _beside_the_default(made: FactorialSimulation, seed: int, methods: list[Method], default: dict[str, Any]) -> Rows:
    names = [*(columns for columns, _, _ in methods), default]
    found = [
        *selections(made, [(rule, level) for _, rule, level in methods], seed),
        default_selection(made, published_model(made), default["level"], seed),
    ]
    return [{**columns, **scored(selected, made.truth)} for columns, selected in zip(names, found, strict=True)]


def whole_rules(runs: pd.DataFrame) -> pd.DataFrame:
    """The rules that use leverage too, with the shuffles at their published level."""
    return runs[runs["family"].isin(["minas", "other"]) | (runs["family"].eq("shuffles") & runs["level"].eq(0.01))]


def _families(runs: pd.DataFrame) -> list[ComparedRuns]:
    family = dict(list(runs.groupby("family")))
    return [
        ComparedRuns("shuffles", family["shuffles"], ["method", "level"], _MEASURES),
        ComparedRuns("spe", family["spe"], ["method", "level"], _MEASURES),
        ComparedRuns("minas", family["minas"], ["method"], _MEASURES),
        ComparedRuns("default minas", runs[runs["method"] == "minas"], [], _MEASURES),
        ComparedRuns("whole rules", whole_rules(runs), ["method"], _MEASURES),
    ]


def _described(method: str, level: float, mean: pd.Series) -> str:
    at = "" if math.isnan(level) else f" at {level:g}"
    return f"{method}{at}, with MCC {mean['mcc']:.2f} and {mean['fpr']:.2%} of the other genes selected"


def _best_of_each(runs: pd.DataFrame, _scenario: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Each method at its best level, and the best method of each family in words."""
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
    analyse=partial(_beside_the_default, methods=_EVERY_RULE, default={"family": "other", **_DEFAULT}),
    method_columns=("family", "method", "level"),
    comparisons=_families,
    conclude=_best_of_each,
)


def _with_and_without_effects(runs: pd.DataFrame) -> list[ComparedRuns]:
    null = lacks_effects(runs)
    return [
        ComparedRuns("some effect", runs[~null], ["method"], [*_MEASURES, "fdp"]),
        ComparedRuns("no effect", runs[null], ["method"], ["fpr"]),
    ]


def _power_and_errors(runs: pd.DataFrame, _scenario: list[str]) -> tuple[pd.DataFrame, list[str]]:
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
    analyse=partial(_beside_the_default, methods=_BEST_SETTINGS, default=_DEFAULT),
    method_columns=("method", "level"),
    comparisons=_with_and_without_effects,
    conclude=_power_and_errors,
)
