"""Figures of ASCA's terms: their shares, components and scores."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from genesieve.errors import check_choice, check_count
from genesieve.plots.cells import Profiles, along, levels_of
from genesieve.plots.marks import bars
from genesieve.plots.sheet import Sheet
from genesieve.plots.style import BLUE, GREY, MUTED, percent, plain, series_styles

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult

_MOST_BARS = 31
_MOST_IN_SCREE = 15


def chosen_terms(result: "AscaResult", terms: str | Sequence[str] | None) -> list[str]:
    names = list(result.terms.index)
    chosen = [terms] if isinstance(terms, str) else names if terms is None or not len(terms) else list(terms)
    for term in chosen:
        check_choice("term", term, names)
    return chosen


def variance(sheet: Sheet, result: "AscaResult") -> None:
    terms = result.terms.nlargest(_MOST_BARS, "share") if len(result.terms) > _MOST_BARS else result.terms
    shares = [*terms["share"], max(1 - terms["share"].sum(), 0)]
    ax = sheet.panel(3.1, max(0.26 * len(shares), 1.7))
    bars(ax, shares, [BLUE] * len(terms) + [GREY])
    for row, (share, p) in enumerate(zip(shares, [*terms["p"], np.nan], strict=True)):
        label = f"{share:.1%}" + ("" if np.isnan(p) else f", p = {p:.2g}")
        ax.annotate(label, (share, row), (4, 0), textcoords="offset points", va="center", color=MUTED)
    sheet.name_rows(ax, [*terms.index, "All else"])
    ax.set(xlim=(0, 1.6 * max(shares)), xlabel="Share of the variance")
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(1, 1.6 * max(shares))])
    ax.xaxis.set_major_formatter(percent)
    sheet.top = 0.12


def scree(sheet: Sheet, result: "AscaResult", terms: str | Sequence[str] | None = None) -> None:
    names = chosen_terms(result, terms)
    ax, key = sheet.panel(2.4, 1.7), []
    for term, style in zip(names, series_styles(len(names)), strict=True):
        rows = result.scree[result.scree["term"] == term].head(_MOST_IN_SCREE)
        x, y, kept = (rows[name].to_numpy() for name in ("component", "share", "kept"))
        ax.plot(x, y, markerfacecolor="white", markersize=5.5, **style)
        key.append((ax.plot(x[kept], y[kept], markersize=5.5, **style)[0], term))
    last = min(int(result.terms.loc[names, "df"].max()), _MOST_IN_SCREE)
    ax.set(xlabel="Component", ylabel="Share of the term", ylim=(0, 1.06), xlim=(0.6, last + 0.4))
    ax.set_xticks(range(1, last + 1, 1 + last // 9))
    ax.yaxis.set_major_formatter(percent)
    sheet.legend(key)
    sheet.top = 0.12


def scores(
    sheet: Sheet,
    result: "AscaResult",
    term: str | None = None,
    component: int | None = None,
    x: str | None = None,
    most: int = 6,
) -> None:
    (term,) = chosen_terms(result, term or result.terms["share"].idxmax())
    variables = next(names for names in result.estimates.variables if ":".join(names) == term)
    design = result.design[variables]
    x = along(design, x or next((name for name in variables if not levels_of(design[name])), None))
    # Samples with the same settings have the same score.
    first = ~design.duplicated().to_numpy()
    profiles = Profiles(design[first], x)
    shares = result.scree.loc[result.scree["term"] == term, "share"].to_numpy()
    components = list(result.scores[result.scores["term"] == term].groupby("component"))
    if component is not None:
        components = [components[check_count("component", component, most=len(components)) - 1]]
    components = components[:most]
    for ax, (number, rows) in zip(profiles.panels(sheet, len(components), 2.1, 1.9), components, strict=True):
        ax.axhline(0, color=GREY, linewidth=0.6)
        profiles.draw(sheet, ax, *rows[["score", "lower", "upper"]].to_numpy()[first].T)
        ax.set_title(f"{plain(term, 24)}\nPC{number}, {shares[number - 1]:.0%} of the term")
    sheet.axes[0].set_ylabel("Score")
    sheet.top = 0.5
