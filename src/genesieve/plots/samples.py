"""The quality of the samples."""

from typing import Any

import numpy as np
import pandas as pd

from genesieve.plots.cells import groups_of, levels_of
from genesieve.plots.marks import LIMIT, cloud
from genesieve.plots.naming import name_points
from genesieve.plots.sheet import Sheet
from genesieve.plots.style import GREY, INK, ORANGE, PALETTE, percent

_NAMED = 8
_MOST_GROUPS = 12


def samples(sheet: Sheet, result: Any) -> None:
    components, distances = sheet.panels(2, width=3.9, height=2.6)
    order = np.argsort(-result.quality["distance"].to_numpy(), kind="stable")
    ranked = result.quality.take(order).assign(rank=np.arange(1.0, len(order) + 1))
    factors = _telling_factors(result).take(order)
    size = 5.5 if len(ranked) < 150 else 3.5

    first, second = (percent(round(float(np.square(ranked[name]).sum()), 2)) for name in ("pc1", "pc2"))
    components.set(title="Principal components", xlabel=f"PC1 ({first})", ylabel=f"PC2 ({second})")
    distances.set(title="Distance from the mean sample", xlabel="Samples, farthest first", ylabel="Root mean square")
    distances.axhline(ranked["distance"].median(), **{**LIMIT, "color": GREY})
    distances.set_ylim(0, 1.15 * ranked["distance"].max() or 1)
    distances.locator_params(axis="x", integer=True)
    views = {components: ranked[["pc1", "pc2"]].to_numpy(), distances: ranked[["rank", "distance"]].to_numpy()}
    for ax, points in views.items():
        key = []
        for name, rows, style in groups_of(factors):
            marks = cloud(ax, points[rows, 0], points[rows, 1], style["color"], size)
            marks.set_marker(style["marker"])
            key.append((marks, name))
        ring: dict[str, Any] = {
            "color": INK if factors.shape[1] else ORANGE,
            "markerfacecolor": "none",
            "markersize": size + 5,
        }
        ax.plot(*points[ranked["outlier"]].T, "o", **ring)
    if factors.shape[1]:
        sheet.legend(key, " / ".join(factors))
    for ax, points in views.items():
        x, y = points[ranked["outlier"]][:_NAMED].T
        name_points(sheet, ax, x, y, ranked.index[ranked["outlier"]][:_NAMED])


def _telling_factors(result: Any) -> pd.DataFrame:
    """Of a design: the factor that best explains the two components, and the next if the legend stays short."""
    design = getattr(result, "design", result.quality[[]])
    scores = result.quality[["pc1", "pc2"]]
    explained = {
        name: np.square(scores.groupby(design[name].to_numpy()).transform("mean").to_numpy()).sum()
        for name in design
        if 0 < len(levels_of(design[name])) <= 2 * len(PALETTE) + 2
    }
    names = sorted(explained, key=explained.__getitem__, reverse=True)[:2]
    return design[names if len(design[names].drop_duplicates()) <= _MOST_GROUPS else names[:1]]
