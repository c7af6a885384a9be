"""Figures with a mark for each gene of an ASCA: loadings, leverage against SPE, their densities, and contrasts."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genesieve.arrays import Floats
from genesieve.cutoffs import MinAS
from genesieve.errors import InputError, check_choice, check_count, counted
from genesieve.plots.canvas import Canvas
from genesieve.plots.marks import LIMIT, bars, cloud
from genesieve.plots.naming import gene_names, name_points
from genesieve.plots.style import BLUE, GREY, INK, ORANGE, number, plain
from genesieve.plots.terms import chosen_terms, is_significant, title_term
from genesieve.plots.units import units_of

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult

Terms = str | Sequence[str] | None
_SCORES = {"leverage": "Leverage", "spe": "SPE"}
_LEAST_IN_SPECTRUM = 50


def loadings(canvas: Canvas, result: "AscaResult", terms: Terms = None, component: int = 1, top: int = 10) -> None:
    names = chosen_terms(result, terms)
    check_count("component", component, most=int(result.terms.loc[names, "components"].max()))
    names = [term for term in names if result.terms.at[term, "components"] >= component]
    top = min(check_count("top", top), len(result.loadings.dropna(how="all")))
    positions = _spectrum(result.table.index)
    if positions is None:
        axes = canvas.panels(len(names), height=0.17 * max(top, 4))
    else:
        axes = canvas.panels(len(names), columns=1, width=8.4, height=1.3)
    for ax, term in zip(axes, names, strict=True):
        column = f"{term}.pc{component}"
        values = result.loadings[column]
        largest = values.loc[values.abs().nlargest(top).index]
        title_term(canvas, ax, result, term, f"{plain(term, 22)}, PC{component}")
        if positions is not None:
            ax.plot(positions, values.to_numpy(), color=BLUE, linewidth=0.9)
            ax.set(xlim=positions[[0, -1]], ylabel="Loading")
            ax.locator_params(axis="x", nbins=10)
            name_points(canvas, ax, largest.index[:5].astype(float), largest.iloc[:5], largest.index[:5])
            canvas.bottom = 0.32
            continue
        largest = largest.sort_values(ascending=False)
        bars(
            ax, largest, [ORANGE if value > 0 else BLUE for value in largest] if is_significant(result, term) else GREY
        )
        if f"{column}.lower" in result.loadings:
            ends = result.loadings.loc[largest.index, [f"{column}.lower", f"{column}.upper"]].to_numpy().T
            ax.hlines(range(len(largest)), *ends, color=INK, linewidth=1)
        canvas.name_rows(ax, gene_names(result, largest.index, brief=True))
        ax.locator_params(axis="x", nbins=3)
        ax.set_xlabel("Loading")


def leverage(canvas: Canvas, result: "AscaResult", terms: Terms = None, top: int = 6) -> None:
    names = chosen_terms(result, terms)
    table = result.table
    top = check_count("top", top, least=0)
    axes = canvas.panels(len(names), width=3.8, height=2.5)
    for ax, term in zip(axes, names, strict=True):
        x, y = (np.nan_to_num(table[f"{score}.{term}"].to_numpy()) for score in _SCORES)
        ax.set(xlabel="Leverage", ylabel="SPE")
        title_term(canvas, ax, result, term, plain(term))
        strength = np.maximum(x / (x.max() or 1), y / (y.max() or 1))
        if not y.any():
            y = np.empty(len(x))
            y[np.argsort(-x)] = -np.log10(np.arange(1, len(x) + 1))
            ax.set(ylabel="Rank (the term has no SPE)", yticks=-np.arange(len(str(len(x)))))
            ax.yaxis.set_major_formatter(lambda power, _: number(10.0**-power))
        chosen = table[f"selected.{term}"].to_numpy()
        own = (table[f"pattern.{term}"] == "own").to_numpy()
        groups = {
            "Not selected": (~chosen & (table["status"] == "analysed").to_numpy(), GREY),
            "Main pattern": (chosen & ~own, BLUE),
            "Own pattern": (chosen & own, ORANGE),
        }
        key = [(cloud(ax, x[some], y[some], colour, _size(len(x))), name) for name, (some, colour) in groups.items()]
        for line, limit in zip((ax.axvline, ax.axhline), result.limits.loc[term], strict=True):
            if np.isfinite(limit):
                line(limit, **LIMIT)
        ax.locator_params(axis="x", nbins=3)
        _name_strongest(canvas, ax, result, x, y, np.where(chosen, strength, 0), top)
    canvas.legend_below(key)


def densities(canvas: Canvas, result: "AscaResult", terms: Terms = None) -> None:
    """Under the result's own minAS settings; under any other rule, where the default minAS would cut."""
    rules = dict(zip(_SCORES, result.options["rule"], strict=True)) if uses_minas(result) else {}
    cuts = {
        score: MinAS(**rule) if isinstance(rule, dict) else MinAS() for score, rule in rules.items() if _minas(rule)
    }
    panels = [
        (term, score, minas, values)
        for term in chosen_terms(result, terms)
        for score, minas in (cuts or dict.fromkeys(_SCORES, MinAS())).items()
        if (values := result.table[f"{score}.{term}"].dropna().to_numpy()).any()
    ]
    if not panels:
        return canvas.message("These terms have no SPE.")
    for ax, (term, score, minas, values) in zip(canvas.panels(len(panels), 2, 3.8, 1.8), panels, strict=True):
        grid, density = minas.density(values)
        cut = minas.limit(values)
        ax.set(title=plain(term), xlabel=_SCORES[score], ylabel="Density, log10")
        shown = grid <= 3 * cut
        ax.plot(grid[shown], np.log10(np.maximum(density[shown], 1e-6 * density.max(initial=0))), color=BLUE)
        verdict = "No minimum"
        if np.isfinite(cut):
            ax.axvline(cut, **LIMIT)
            verdict = f"{counted(int((values > cut).sum()), result.noun)} above {cut:.3g}"
        ax.text(1, 1, verdict, transform=ax.transAxes, ha="right", va="top")
        ax.locator_params(axis="x", nbins=3)
    return None


def uses_minas(result: "AscaResult") -> bool:
    return result.options["rule"] != "fdr" and any(map(_minas, result.options["rule"]))


def volcanoes(canvas: Canvas, result: "AscaResult", contrast: Terms | pd.DataFrame = None, top: int = 6) -> None:
    tables = result.contrasts
    if isinstance(contrast, pd.DataFrame):
        tables = {contrast.attrs.get("name", ""): contrast}
    elif contrast is not None and tables:
        names = [contrast] if isinstance(contrast, str) else list(contrast)
        for name in names:
            check_choice("contrast", name, result.contrasts)
        tables = {name: result.contrasts[name] for name in names}
    elif not tables:
        raise InputError("This result holds no contrasts. Pass one, as in plot_contrast(result.contrast('group')).")
    for ax, (name, table) in zip(canvas.panels(len(tables), width=3.8, height=2.5), tables.items(), strict=True):
        x = table["difference"].to_numpy()
        y = -np.log10(np.maximum(table["p"].to_numpy(), 1e-300))
        chosen = table["selected"].to_numpy()
        for some, colour in ((~chosen, GREY), (chosen & (x < 0), BLUE), (chosen & (x > 0), ORANGE)):
            cloud(ax, x[some], y[some], colour, _size(len(x)))
        counts = f"{(x[chosen] < 0).sum():,} down, {(x[chosen] > 0).sum():,} up"
        ax.set(
            title=_in_lines(name),
            xlabel=f"{units_of(result).change}\n({counts})",
            ylabel="\N{MINUS SIGN}log10 p",
        )
        ax.margins(y=0.08)
        canvas.bottom = 0.7
        canvas.top = max(canvas.top, 0.34 + 0.16 * ax.get_title("left").count("\n"))
        _name_strongest(canvas, ax, result, x, y, np.where(chosen, y * np.abs(x), 0), check_count("top", top, 0))


def _in_lines(name: str) -> str:
    """Contrasts often differ only at the end of their names."""
    return "\n".join(plain(line) for line in textwrap.wrap(name.replace(",", ", "), 28, max_lines=4))


def _minas(rule: object) -> bool:
    return rule == "minas" or isinstance(rule, dict)


def _size(genes: int) -> float:
    return 3.0 if genes > 2000 else 4.5


def _name_strongest(canvas: Canvas, ax: Axes, result: "AscaResult", x: Floats, y: Floats, by: Floats, top: int) -> None:
    rows = pd.Series(by)[by > 0].nlargest(top).index.to_numpy()
    name_points(canvas, ax, x[rows], y[rows], gene_names(result, result.table.index[rows], brief=True))


def _spectrum(ids: pd.Index) -> Floats | None:
    """The ids as numbers, if they are positions in a spectrum: in order, and not all whole."""
    if len(ids) < _LEAST_IN_SPECTRUM:
        return None
    try:
        positions = ids.astype(float)
    except ValueError:
        return None
    in_order = positions.is_monotonic_increasing or positions.is_monotonic_decreasing
    return positions.to_numpy() if in_order and np.isfinite(positions).all() and (positions % 1).any() else None
