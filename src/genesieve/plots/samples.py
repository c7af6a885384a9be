"""The quality of the samples."""

from typing import TYPE_CHECKING

import numpy as np

from genesieve.plots.marks import LIMIT, cloud, name_points
from genesieve.plots.sheet import Sheet
from genesieve.plots.style import BLUE, ORANGE, percent

if TYPE_CHECKING:
    from genesieve.multiresponse import ValidationResult
    from genesieve.results import GeneResult

_NAMED = 8


def samples(sheet: Sheet, result: "GeneResult | ValidationResult") -> None:
    quality = result.quality
    components, distances = sheet.panels(2, width=3.9, height=2.7)
    ranked = quality.sort_values("distance", ascending=False, kind="stable")
    ranked = ranked.assign(rank=np.arange(1.0, len(ranked) + 1))
    outlier = ranked["outlier"].to_numpy(bool)
    named = ranked.head(int(np.clip(outlier.sum(), 3, _NAMED)))
    size = 5.5 if len(ranked) < 150 else 3.5

    first, second = (percent(round(float(np.square(quality[name]).sum()), 2)) for name in ("pc1", "pc2"))
    components.set(title="Principal components", xlabel=f"PC1 ({first})", ylabel=f"PC2 ({second})")
    distances.set(title="Distance from the mean sample", xlabel="Samples, farthest first", ylabel="Root mean square")
    distances.axhline(ranked["distance"].median(), **LIMIT)
    distances.set_ylim(0, 1.1 * ranked["distance"].max() or 1)
    distances.locator_params(axis="x", integer=True)
    for ax, (x, y) in ((components, ("pc1", "pc2")), (distances, ("rank", "distance"))):
        cloud(ax, ranked[x].to_numpy()[~outlier], ranked[y].to_numpy()[~outlier], BLUE, size)
        ax.plot(ranked[x].to_numpy()[outlier], ranked[y].to_numpy()[outlier], "D", color=ORANGE, markersize=size)
    name_points(sheet, components, named["pc1"], named["pc2"], named.index)
    name_points(sheet, distances, named["rank"], named["distance"], named.index)
