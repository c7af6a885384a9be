"""Which figures each kind of result has, and how to read them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.figure import Figure

from genesieve.plots import genes, principal, profiles, samples, screening, slopes, studies, terms
from genesieve.plots.sheet import Sheet

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult
    from genesieve.multiresponse import PvaResult, ScreenResult, ValidationResult
    from genesieve.results import Result
    from genesieve.studies import StudyResult

_DPI = 160
_BOXES = "Boxes hold the middle half of the data sets, and whiskers nine in ten."
_MEANS = "Each line is a mean over data sets and the other scenarios, in a band of two standard errors."


@dataclass(frozen=True)
class Entry:
    name: str  # safe in a file's name
    title: str
    caption: str
    plot: Callable[[Sheet, Any], None]

    def figure(self, result: "Result") -> Figure:
        sheet = Sheet(partial(Figure, dpi=_DPI))
        sheet.draw(self.plot, result)
        return sheet.figure


def entries(result: "Result", brief: bool = False) -> Iterator[Entry]:
    """`brief` keeps to the leading terms of a large model."""
    if hasattr(result, "quality"):
        caption = (
            "From the most variable genes, up to 500. The dashed line is the median distance. Any outliers are ringed."
        )
        yield Entry("samples", "Samples", caption, samples.samples)
    kinds: dict[str, Callable[[Any], Iterator[Entry]]] = {
        "screen": _screen,
        "pva": _pva,
        "validate-screen": _validation,
        "asca": partial(_asca, brief=brief),
        "study": _study,
    }
    if result.job in kinds:
        yield from kinds[result.job](result)


def _screen(result: "ScreenResult") -> Iterator[Entry]:
    caption = "The elbow is the point farthest below the grey chord, which joins the highest and the lowest score."
    yield Entry("scores", "Sorted scores", caption, screening.score_curves)
    caption = "How many genes lie above the elbow of each score, and of which others."
    yield Entry("overlap", "Overlap of the three lists", caption, screening.overlap)
    if result.selected:
        yield _slope_map("Each of the strongest genes is fitted alone.")


def _pva(result: "PvaResult") -> Iterator[Entry]:
    caption = "Genes in the order chosen. A gene to the right of the dashed line adds more than chance would."
    if result.options["level"] is None:
        caption = "Genes in the order chosen. The dashed line is five deviations above the scores below the elbow."
    yield Entry("steps", "Each step against its null", caption, principal.steps)
    if result.selected:
        yield _slope_map("The genes are fitted together, so each slope holds the other genes fixed.")
    if result.options["stability"]:
        caption = (
            "A gene that is seldom chosen itself, but often through a stand-in, marks a group of correlated genes."
        )
        yield Entry("stability", "Stability", caption, principal.stability)
    if result.cv_r2 is not None:
        caption = "Genes were chosen afresh in each fold. At 0 or below, they predict no better than the mean."
        yield Entry("prediction", "Prediction of left-out samples", caption, principal.prediction)


def _slope_map(fitted: str) -> Entry:
    caption = f"Red: the response rises with the gene. Blue: it falls. Slopes are in standard deviations. {fitted}"
    return Entry("slopes", "Genes and responses", caption, slopes.slope_map)


def _validation(_: "ValidationResult") -> Iterator[Entry]:
    caption = f"The share of the planted genes that each score found. {_BOXES} A score is favoured in its own row."
    yield Entry("sensitivity", "Sensitivity of each score", caption, screening.sensitivities)


def _asca(result: "AscaResult", brief: bool) -> Iterator[Entry]:
    names = _leading_terms(result.terms) if brief else list(result.terms.index)
    some = "" if len(names) == len(result.terms) else f" The figures that follow show the {len(names)} clearest terms."
    caption = f"All else is noise and whatever the model leaves out or removes. Each p is for the whole term.{some}"
    yield Entry("variance", "Variance by term", caption, terms.variance)
    if result.terms.loc[names, "df"].max() > 1:
        caption = "How each term's variance divides among its components. Filled marks were kept."
        yield Entry("scree", "Components", caption, partial(terms.scree, terms=names))
    intervals = "" if result.options["intervals"] == "none" else ", with 95% bootstrap intervals"
    caption = f"The main patterns of each term{intervals}. A pattern's sign is arbitrary: read it with the loadings."
    for number, term in enumerate(names, 1):
        name = "-".join(["scores", str(number), *re.findall(r"[a-z0-9]+", term.lower()[:40])])
        yield Entry(name, "Score profiles", caption, partial(terms.scores, term=term, most=3 if brief else 6))
    caption = (
        "A gene with a positive loading follows the term's first pattern, and one with a negative loading mirrors it."
    )
    yield Entry("loadings", "Largest loadings", caption, partial(genes.loadings, terms=names))
    limits = "" if result.options["rule"] == "fdr" else " Dashed lines are the limits."
    caption = f"High leverage: the gene follows the term's main patterns. High SPE: it responds in its own way.{limits}"
    yield Entry("leverage", "Leverage against SPE", caption, partial(genes.leverage, terms=names))
    if genes.uses_minas(result):
        caption = "minAS cuts at the first minimum of the density after its highest peak."
        yield Entry("density", "minAS densities", caption, partial(genes.densities, terms=names))
    if result.contrasts:
        caption = (
            "Differences are on the analysed scale. Coloured genes pass the false-discovery rate of their contrast."
        )
        yield Entry("contrasts", "Contrasts", caption, genes.volcanoes)
    if result.table["class"].notna().any():
        caption = (
            "The largest classes of selected genes: their mean profile, and one standard deviation among the genes."
        )
        yield Entry("classes", "Class profiles", caption, profiles.classes)
    if result.selected:
        caption = "Fitted means of the strongest genes, with one residual standard deviation on either side."
        yield Entry("genes", "Gene profiles", caption, profiles.genes)


def _leading_terms(table: pd.DataFrame) -> list[str]:
    """The significant terms, but at least three and at most six, in the model's order."""
    count = min(max(int((table["p"] <= 0.05).sum()), 3), 6)
    leading = table.sort_values(["p", "share"], ascending=[True, False]).index[:count]
    return [term for term in table.index if term in leading]


def _study(result: "StudyResult") -> Iterator[Entry]:
    screens = result.runs["method"].str.startswith("screen").any()
    followers = " A screen also lists genes that are correlated with the active ones; they count as false here." * int(
        screens
    )
    if result.name == "asca-1":
        title = "Shuffling strategies with Box's limit"
        yield Entry("strategies", title, f"MCC by strategy, level and scenario. {_BOXES}", studies.factors)
        caption = f"{_MEANS} On the dashed line, the false-positive rate equals the level."
        yield Entry("levels", "SPE rules against their level", caption, studies.levels)
        yield Entry("minas", "minAS by density and scenario", _BOXES, partial(studies.factors, family="minas"))
    if result.name in ("asca-1", "asca-2", "pva"):
        yield Entry(
            "methods", "The methods side by side", f"Where some genes respond. {_BOXES}{followers}", studies.methods
        )
    if studies.lacks_effects(result.runs).any():
        caption = f"Every gene selected here is false. {_BOXES}"
        yield Entry("no-effect", "Where no gene responds", caption, studies.without_effects)
    titles = {
        "asca-2": "As the effects grow fainter",
        "screening": "Specificity at each sensitivity",
        "pva": "As genes grow more correlated",
        "power": "Power",
    }
    if result.name in titles:
        yield Entry("curves", titles[result.name], _MEANS + followers, studies.curves)
