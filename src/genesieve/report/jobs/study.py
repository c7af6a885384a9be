"""Simulation studies."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from genesieve.errors import counted
from genesieve.report.explorer import Explorer, plain_explorer
from genesieve.report.jobs import sources
from genesieve.report.jobs.presenter import BOXES, Picture, Presenter
from genesieve.report.jobs.simulation import settings
from genesieve.report.jobs.sources import Cite

if TYPE_CHECKING:
    from genesieve.studies import StudyResult  # noqa: F401 (named in the base class)

_STUDIES = {
    "asca-1": (
        "ASCA's selection rules were compared in a published experiment ({}), on genesieve's own generator.",
        [sources.TARAZONA],
    ),
    "asca-2": (
        "ASCA's selection rules were compared at their best published settings ({}), on genesieve's own generator and "
        "grid.",
        [sources.TARAZONA],
    ),
    "screening": (
        "LMS, PII and SNR ({}) were compared by their specificity at fixed sensitivities, on genesieve's own "
        "generator.",
        [sources.OFTADEH],
    ),
    "pva": (
        "Principal variable analysis ({}) was compared with screening ({}), on genesieve's own generator.",
        [sources.ZHANG, sources.OFTADEH],
    ),
    "power": (
        "Power was taken as the number of true genes that the default analysis found in simulated experiments.",
        [],
    ),
}
_CURVES = {
    "asca-2": "As the effects grow fainter",
    "screening": "Specificity at each sensitivity",
    "pva": "As genes grow more correlated",
    "power": "Power",
}
_MEANINGS = {
    "tp": "True genes selected; fp, fn and tn count the false, the missed and the rightly omitted.",
    "mcc": "Matthews correlation of the selection with the truth: 1 is perfect, 0 is chance.",
    "sensitivity": "The share of the true genes that was selected.",
    "specificity": "The share of the other genes that was left out.",
    "fdp": "The share of the selected genes that is false.",
    "datasets": "How many were averaged. A column that ends in _se holds a mean's standard error.",
}
_MEANS = "Each line is a mean over data sets and the other scenarios, in a band of two standard errors."
_FOLLOWERS = " A screen also lists genes that are correlated with the active ones; they count as false here."


class StudyPresenter(Presenter["StudyResult"]):
    def title(self) -> str:
        return f"Simulation study: {self.result.name}"

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        return {"runs": result.runs, "summaries": result.summaries, "tests": result.tests, "averages": result.averages}

    def headline_tables(self) -> dict[str, pd.DataFrame]:
        return {"Means over the data sets": self.result.overview()}

    def explorer(self) -> Explorer:
        return plain_explorer("Every scenario and method", "summaries.tsv", self.result.summaries, _MEANINGS)

    def pictures(self) -> Iterator[Picture]:
        from genesieve.plots import studies
        from genesieve.studies.study import lacks_effects

        result = self.result
        followers = _FOLLOWERS if result.runs["method"].str.startswith("screen").any() else ""
        if result.name == "asca-1":
            factors = partial(studies.factors, result=result)
            caption = f"MCC by strategy, level and scenario. {BOXES}"
            yield Picture("strategies", "Shuffling strategies with Box's limit", caption, factors)
            caption = f"{_MEANS} On the dashed line, the false-positive rate equals the level."
            yield Picture("levels", "SPE rules against their level", caption, partial(studies.levels, result=result))
            yield Picture("minas", "minAS by density and scenario", BOXES, partial(factors, family="minas"))
        if result.name in ("asca-1", "asca-2", "pva"):
            caption = f"Where some genes respond. {BOXES}{followers}"
            yield Picture("methods", "The methods side by side", caption, partial(studies.methods, result=result))
        if lacks_effects(result.runs).any():
            plot = partial(studies.without_effects, result=result)
            yield Picture("no-effect", "Where no gene responds", f"Every gene selected here is false. {BOXES}", plot)
        if result.name in _CURVES:
            yield Picture("curves", _CURVES[result.name], _MEANS + followers, partial(studies.curves, result=result))

    def methods(self, cite: Cite) -> Iterator[str]:
        result = self.result
        opening, cited = _STUDIES[result.name]
        yield opening.format(*map(cite, cited))
        varied = {name: result.runs[name].unique().tolist() for name in result.scenario_columns}
        repeats = counted(result.runs["repeat"].max(), "data set")
        yield f"Each scenario had {repeats}" + (f", and the scenarios crossed {settings(varied)}." if varied else ".")
        if len(result.tests):
            yield "Differences were tested by ANOVA, with scenario factors between data sets and methods within them."
