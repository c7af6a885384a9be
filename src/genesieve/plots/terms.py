"""Figures of ASCA's terms: their shares, components and scores."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from genesieve.errors import check_choice, check_count
from genesieve.plots.canvas import Canvas
from genesieve.plots.cells import Profiles, along, levels_of
from genesieve.plots.marks import bars
from genesieve.plots.style import BLUE, GREY, MUTED, percent, plain, series_styles

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult

_MOST_BARS = 31
_MOST_IN_SCREE = 15
_MOST_COMPONENTS = 6


def chosen_terms(result: "AscaResult", terms: str | Sequence[str] | None) -> list[str]:
    names = list(result.terms.index)
    chosen = [terms] if isinstance(terms, str) else names if terms is None or not len(terms) else list(terms)
    for term in chosen:
        check_choice("term", term, names)
    return chosen


def is_significant(result: "AscaResult", term: str) -> bool:
    """As a whole, at the result's false-discovery rate, or at 5% under a published rule."""
    level = result.options["level"] if result.options["rule"] == "fdr" else 0.05
    return bool(result.terms.at[term, "p"] <= level)


def title_term(canvas: Canvas, ax: Axes, result: "AscaResult", term: str, title: str) -> None:
    """Noise has main patterns too, so the title says where a term is not significant."""
    if is_significant(result, term):
        ax.set_title(title)
    else:
        ax.set_title(f"{title}\n(not significant)", color=MUTED)
    canvas.top = max(canvas.top, 0.34 + 0.16 * ax.get_title("left").count("\n"))


def variance(canvas: Canvas, result: "AscaResult") -> None:
    terms = result.terms.nlargest(_MOST_BARS, "share") if len(result.terms) > _MOST_BARS else result.terms
    shares = [*terms["share"], max(1 - terms["share"].sum(), 0)]
    ax = canvas.panel(3.1, max(0.26 * len(shares), 1.7))
    significant = [is_significant(result, term) for term in terms.index]
    bars(ax, shares, [BLUE if passed else GREY for passed in [*significant, False]])
    verdicts = [f", p = {p:.2g}" + " (n.s.)" * (not passed) for p, passed in zip(terms["p"], significant, strict=True)]
    for row, (share, verdict) in enumerate(zip(shares, [*verdicts, ""], strict=True)):
        ax.annotate(f"{share:.1%}{verdict}", (share, row), (4, 0), textcoords="offset points", va="center", color=MUTED)
    canvas.name_rows(ax, [*terms.index, "All else"])
    ax.set(xlim=(0, 1.9 * max(shares)), xlabel="Share of the variance")
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(1, 1.9 * max(shares))])
    ax.xaxis.set_major_formatter(percent)
    canvas.top = 0.12


def scree(canvas: Canvas, result: "AscaResult", terms: str | Sequence[str] | None = None) -> None:
    names = chosen_terms(result, terms)
    ax = canvas.panel(2.4, 1.7)
    key = []
    for term, style in zip(names, series_styles(len(names)), strict=True):
        rows = result.scree[result.scree["term"] == term].head(_MOST_IN_SCREE)
        x, y, kept = (rows[name].to_numpy() for name in ("component", "share", "kept"))
        ax.plot(x, y, markerfacecolor="white", markersize=5.5, **style)
        key.append((ax.plot(x[kept], y[kept], markersize=5.5, **style)[0], term))
    last = min(int(result.terms.loc[names, "df"].max()), _MOST_IN_SCREE)
    ax.set(xlabel="Component", ylabel="Share of the term", ylim=(0, 1.06), xlim=(0.6, last + 0.4))
    ax.set_xticks(range(1, last + 1, 1 + last // 9))
    ax.yaxis.set_major_formatter(percent)
    canvas.legend(key)
    canvas.top = 0.12


def scores(
    canvas: Canvas, result: "AscaResult", term: str | None = None, component: int | None = None, x: str | None = None
) -> None:
    (term,) = chosen_terms(result, term or result.terms["share"].idxmax())
    variables = result.term_variables[term]
    design = result.design[variables]
    x = along(design, x or next((name for name in variables if not levels_of(design[name])), None))
    # Samples with the same settings have the same score.
    first = ~design.duplicated().to_numpy()
    profiles = Profiles(design[first], x)
    shares = result.scree.loc[result.scree["term"] == term, "share"].to_numpy()
    components = list(result.scores[result.scores["term"] == term].groupby("component"))
    if component is not None:
        components = [components[check_count("component", component, most=len(components)) - 1]]
    components = components[:_MOST_COMPONENTS]
    for ax, (number, rows) in zip(profiles.panels(canvas, len(components), 2.1, 1.9), components, strict=True):
        ax.axhline(0, color=GREY, linewidth=0.6)
        profiles.draw(canvas, ax, *rows[["score", "lower", "upper"]].to_numpy()[first].T)
        title_term(canvas, ax, result, term, f"{plain(term, 24)}\nPC{number}, {shares[number - 1]:.0%} of the term")
        if not is_significant(result, term):
            for artist in (*ax.lines, *ax.collections):
                artist.set_alpha(0.35 * (artist.get_alpha() or 1))
    canvas.axes[0].set_ylabel("Score")
