"""Values over a design: one variable along the x axis, and a series for each combination of the other factors."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genesieve.arrays import Floats, Ints
from genesieve.errors import check_choice
from genesieve.plots.sheet import Sheet
from genesieve.plots.style import plain, series_styles

_TIME = re.compile(r"(?<![a-z])(time|hour|minute|day|week|month|year|visit|stage)", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D?|day ?|week ?)\d", re.IGNORECASE)
_DASHES = ("-", "--", ":", "-.")
_MANY_LEVELS = 8
_MANY_SERIES = 12
_MOST_VECTORS = 150


def along(design: pd.DataFrame, given: str | None = None) -> str:
    """The variable for the x axis: a time, or else a number, or numbered levels, or the factor with most levels."""
    if given is not None:
        check_choice("variable", given, list(design))
        return given

    def fitness(name: str) -> tuple[bool, bool, float]:
        levels = levels_of(design[name])
        return bool(_TIME.search(name)) and len(levels) != 2, _ordered(name, levels), len(levels) or np.inf

    return max(design, key=fitness)


def levels_of(variable: pd.Series) -> list[str]:
    """A numeric variable has none."""
    return list(variable.cat.categories) if isinstance(variable.dtype, pd.CategoricalDtype) else []


class Profiles:
    """Draws values that come in the order of the rows of `settings`, which has a column for each variable."""

    def __init__(self, settings: pd.DataFrame, x: str) -> None:
        self._x, self._levels = x, levels_of(settings[x])
        self._places = (settings[x].cat.codes if self._levels else settings[x]).to_numpy(float)
        self._factors = [name for name in settings if name != x and levels_of(settings[name])]
        # A second numeric variable scatters the values, so that a line through them would mean nothing.
        self._joined = _ordered(x, self._levels) and len(self._factors) + 1 == settings.shape[1]
        order = np.argsort(self._places, kind="stable")
        self._groups = [
            (name, order[rows], style) for name, rows, style in groups_of(settings[self._factors].take(order))
        ]

    def panels(self, sheet: Sheet, count: int, width: float, height: float) -> list[Axes]:
        """Levels without an order must all be named, which may take wider panels and fewer to a row."""
        needed = 0 if self._joined else len(self._levels) * max(0.17, 0.07 * len(self._groups))
        return sheet.panels(count, 3 if needed < 2 else 2 if needed < 3.2 else 1, max(width, needed), height)

    def draw(self, sheet: Sheet, ax: Axes, values: Floats, lower: Floats, upper: Floats) -> None:
        crowded = not 0 < len(self._levels) <= _MANY_LEVELS
        spread = 0 if not self._levels or (self._joined and crowded) else 0.25 if self._joined else 0.7
        shifts = spread * ((np.arange(len(self._groups)) + 0.5) / len(self._groups) - 0.5)
        size = 5 if not (crowded and self._joined) else 3 if self._levels else 0
        weight = 1 if len(self._groups) <= _MANY_SERIES else 0.5
        key = []
        for (name, rows, style), shift in zip(self._groups, shifts, strict=True):
            x = self._places[rows] + shift
            if self._joined and crowded:
                ax.fill_between(x, lower[rows], upper[rows], color=style["color"], alpha=0.16, linewidth=0)
            else:  # one broken line is much cheaper than a collection
                ends = np.column_stack([lower[rows], upper[rows], np.full(len(rows), np.nan)])
                ax.plot(x.repeat(3), ends.ravel(), color=style["color"], linewidth=weight * 1.1, alpha=0.6)
            lines: dict[str, Any] = style if self._joined else {**style, "linestyle": "none"}
            key.append((ax.plot(x, values[rows], markersize=weight * size, linewidth=weight * 1.5, **lines)[0], name))
        for artist in (*ax.lines, *ax.collections):
            artist.set_rasterized(len(values) > _MOST_VECTORS)
        if self._levels:
            sheet.name_columns(ax, self._levels)
            ax.set_xlim(-0.5, len(self._levels) - 0.5)
        ax.set_xlabel(plain(self._x))
        if self._factors and ax is sheet.axes[sheet.columns - 1]:
            sheet.legend(key, " / ".join(self._factors))


def groups_of(factors: pd.DataFrame) -> Iterable[tuple[str, Ints, dict[str, Any]]]:
    """The name, rows and style of each combination of levels. Without factors, all rows are one group."""
    codes = np.column_stack([np.zeros(len(factors), int), *(factors[name].cat.codes for name in factors)])
    _, first, group = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    names = [" / ".join(levels) for levels in factors.to_numpy()[first]]
    rows = [np.flatnonzero(group.ravel() == number) for number in range(len(first))]
    return zip(names, rows, _styles(codes[first, 1:]), strict=True)


def _ordered(name: str, levels: list[str]) -> bool:
    return bool(_TIME.search(name)) or all(map(_NUMBERED.match, levels))


def _styles(codes: Ints) -> Iterable[dict[str, Any]]:
    """Colour stands for the first factor. Marker and dashes stand for the others, or else for the first as well."""
    if not codes.shape[1]:
        return series_styles(1)
    colours = series_styles(codes[:, 0].max() + 1)
    if codes.shape[1] == 1:
        return (colours[code] for code in codes[:, 0])
    rest = np.unique(codes[:, 1:], axis=0, return_inverse=True)[1].ravel()
    markers = series_styles(rest.max() + 1)
    return (
        {**colours[code], "marker": markers[other]["marker"], "linestyle": _DASHES[other % len(_DASHES)]}
        for code, other in zip(codes[:, 0], rest, strict=True)
    )
