"""Figures of the simulation studies. A user's grid may fix or add any scenario column, so none is taken for granted."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genesieve.errors import InputError, check_choice
from genesieve.plots.canvas import Canvas
from genesieve.plots.marks import BOX_QUANTILES, LIMIT, boxes
from genesieve.plots.style import BLUE, ORANGE, percent, plain, series_styles
from genesieve.studies.asca_rules import whole_rules
from genesieve.studies.study import lacks_effects

if TYPE_CHECKING:
    from genesieve.studies import StudyResult

_NAMES = {
    "mcc": "MCC",
    "f1": "F1",
    "fpr": "False-positive rate",
    "fdp": "False share of the list",
    "tp": "True genes found",
    "fp": "False genes selected",
    "fn": "True genes missed",
    "tn": "Other genes left out",
    "selected": "Genes selected",
    "responding": "Responding share",
}
_SHARES = ("fpr", "fdp", "sensitivity", "specificity", "responding")
_DEFAULTS = ("fdr", "pva-permutation", "screen-fdr")
_MOST_FACETS = 6
_BY_FACTOR = {"shuffles": "Shuffling strategy", "spe": "SPE rule", "minas": "minAS density"}


def methods(canvas: Canvas, result: "StudyResult", measures: Sequence[str] | None = None) -> None:
    runs = whole_rules(result.runs) if "family" in result.runs else result.runs
    usual = ["f1" if result.name == "pva" else "mcc", "sensitivity", "fdp"] if "tp" in runs else result.measures
    _method_boxes(canvas, _with_effects(runs), _checked(result, measures or usual))


def without_effects(canvas: Canvas, result: "StudyResult") -> None:
    null = lacks_effects(result.runs)
    if not null.any():
        raise InputError("Some gene responds in every data set of this run. The study 'asca-2' has data sets without.")
    _method_boxes(canvas, result.runs[null], ["selected"])


def factors(canvas: Canvas, result: "StudyResult", family: str = "shuffles", measure: str = "mcc") -> None:
    _require_families(result)
    check_choice("family", family, _BY_FACTOR)
    _checked(result, [measure])
    runs = result.runs[result.runs["family"] == family]
    columns = [name for name in ("method", "level", *result.scenario_columns) if runs[name].nunique() > 1]
    for at, (ax, column) in enumerate(zip(canvas.panels(len(columns), height=1.9), columns, strict=True)):
        groups = runs.groupby(column, sort=column != "method")[measure]
        boxes(ax, [values.quantile(BOX_QUANTILES) for _, values in groups], [BLUE] * groups.ngroups)
        levels = [_level(column, level).removeprefix("shuffle-").removeprefix("minas-") for level, _ in groups]
        canvas.name_columns(ax, levels)
        ax.set_title(_BY_FACTOR[family] if column == "method" else _name(column))
        if not at % canvas.columns:
            ax.set_ylabel(_name(measure))
    _same_scale(canvas.axes)


def levels(canvas: Canvas, result: "StudyResult") -> None:
    _require_families(result)
    runs = result.runs[result.runs["family"] == "spe"]
    for ax, measure in zip(canvas.panels(2, height=2.6), ("mcc", "fpr"), strict=True):
        _mean_lines(canvas, ax, runs, "level", measure)
    span = runs["level"].agg(["min", "max"]).to_numpy()
    canvas.axes[1].plot(span, span, **LIMIT)


def curves(canvas: Canvas, result: "StudyResult", against: str | None = None, measure: str | None = None) -> None:
    """A panel for each measure, within each kind of setting and gene structure, or each scenario of a power study."""
    runs = result.runs
    axes = [*result.scenario_columns, *result.method_columns]
    usual_axis, *usual_measures = {
        "screening": ("sensitivity", "specificity"),
        "pva": ("gene_correlation", "f1"),
        "power": ("samples" if "samples" in runs else "replicates", "tp", "sensitivity", "fdp"),
    }.get(result.name, ("noise", "mcc", "fdp"))
    choices = [name for name in axes if pd.api.types.is_numeric_dtype(runs[name])]
    if against is None and usual_axis not in choices:
        return canvas.message(f"This run did not vary {usual_axis}.")
    against = against or usual_axis
    check_choice("axis", against, choices)
    measures = _checked(result, [measure] if measure else usual_measures)
    if against != "responding":
        runs = _with_effects(runs)
    facets: list[str] = [name for name in ("settings", "structure") if name in axes]
    if result.name == "power":
        facets = [name for name in result.scenario_columns if name != against]
    if len(runs[facets].drop_duplicates()) > _MOST_FACETS:
        facets = []
    parts = list(runs.groupby(facets)) if facets else [((), runs)]
    panels = [(key, part, name) for key, part in parts for name in measures]
    for ax, (key, part, name) in zip(canvas.panels(len(panels)), panels, strict=True):
        _mean_lines(canvas, ax, part, against, name)
        ax.set_title(
            ", ".join(v if isinstance(v, str) else f"{facet} {v:g}" for facet, v in zip(facets, key, strict=True))
        )
        if name == "fdp" and "level" in result.options:
            ax.axhline(result.options["level"], **LIMIT)
    if len(measures) == 1:
        _same_scale(canvas.axes)
    return None


def _with_effects(runs: pd.DataFrame) -> pd.DataFrame:
    null = lacks_effects(runs)
    return runs if null.all() else runs[~null]


def _method_boxes(canvas: Canvas, runs: pd.DataFrame, measures: Sequence[str]) -> None:
    groups = list(runs.groupby("method", sort=False))
    names = [name for name, _ in groups]
    axes = canvas.panels(len(measures), height=0.3 * max(len(groups), 3), shared_rows=True)
    for ax, measure in zip(axes, measures, strict=True):
        colours = [ORANGE if name in _DEFAULTS else BLUE for name in names]
        boxes(ax, [part[measure].quantile(BOX_QUANTILES) for _, part in groups], colours, lying=True)
        ax.set(xlabel=_name(measure), yticks=[], ylim=(len(names) - 0.5, -0.5))
        if measure in _SHARES:
            ax.xaxis.set_major_formatter(percent)
    for ax in axes[:: canvas.columns]:
        canvas.name_rows(ax, [f"{name} (default)" if name in _DEFAULTS else name for name in names])
    canvas.top = 0.12


def _mean_lines(canvas: Canvas, ax: Axes, runs: pd.DataFrame, against: str, measure: str) -> None:
    """Each method's mean, in a band of two standard errors."""
    groups = sorted(runs.groupby("method", sort=False), key=lambda group: group[0] == "lms")  # coloured as in a screen
    key = []
    for (method, part), style in zip(groups, series_styles(len(groups)), strict=True):
        found = part.groupby(against)[measure].agg(["mean", "sem"])
        x = found.index.to_numpy(float)
        mean, error = found.fillna({"sem": 0}).to_numpy(float).T
        band = np.clip([mean - 2 * error, mean + 2 * error], part[measure].min(), part[measure].max())
        ax.fill_between(x, *band, color=style["color"], alpha=0.15, linewidth=0)
        key.append((ax.plot(x, mean, **style)[0], method))
    ax.set(xlabel=_name(against), ylabel=_name(measure))
    for axis, name in ((ax.xaxis, against), (ax.yaxis, measure)):
        if name in _SHARES:
            axis.set_major_formatter(percent)
    if pd.api.types.is_integer_dtype(runs[against]):
        ax.locator_params(axis="x", integer=True)
    if ax is canvas.axes[canvas.columns - 1]:
        canvas.legend(key)


def _same_scale(axes: list[Axes]) -> None:
    lows, highs = zip(*(ax.get_ylim() for ax in axes), strict=True)
    for ax in axes:
        ax.set_ylim(min(lows), max(highs))


def _checked(result: "StudyResult", measures: Sequence[str]) -> Sequence[str]:
    measures = [measures] if isinstance(measures, str) else measures
    for measure in measures:
        check_choice("measure", measure, result.measures)
    return measures


def _require_families(result: "StudyResult") -> None:
    if "family" not in result.runs:
        raise InputError(f"This figure belongs to the study 'asca-1', not {result.name!r}. Try plot_curves().")


def _name(column: str) -> str:
    return _NAMES.get(column, column.replace("_", " ").capitalize())


def _level(column: str, level: float | str) -> str:
    return percent(level) if column in _SHARES and not isinstance(level, str) else plain(level)
