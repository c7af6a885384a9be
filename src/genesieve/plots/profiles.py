"""How classes of genes, and single genes, move over the design."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genesieve.arrays import Floats
from genesieve.errors import check_count, counted
from genesieve.factorial.changes import FittedMeans, fitted_along, with_baseline_in_every_arm
from genesieve.intervals import t_multiplier
from genesieve.plots.canvas import Canvas
from genesieve.plots.cells import Profiles, along, levels_of
from genesieve.plots.naming import find_genes, gene_names
from genesieve.plots.observed import observed_values
from genesieve.plots.style import plain
from genesieve.plots.units import ValueUnits, units_of

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult

_MOST_GENES = 60
_LEAST_LOG_SPAN = 2.0


@dataclass(frozen=True)
class GeneProfiles:
    """Every gene's fitted means along one variable, as the figures and the page both draw them."""

    result: "AscaResult"
    asked: str | None = None

    @cached_property
    def x(self) -> str:
        """A numeric variable that stands alone beside factors is a covariate, and is held at its mean."""
        design = self.result.design
        crossed = {name for names in self.result.term_variables.values() if len(names) > 1 for name in names}
        names = [name for name in design if levels_of(design[name]) or name in crossed]
        return along(design if self.asked or not names else design[names], self.asked)

    @cached_property
    def fitted(self) -> FittedMeans:
        return fitted_along(self.result, [self.x])

    @cached_property
    def layout(self) -> Profiles:
        return Profiles(self.fitted.settings, self.x)

    @cached_property
    def margins(self) -> Floats:
        """Genes x settings: half the width of each mean's 95% interval."""
        return t_multiplier(np.array([self.result.mean_df]), 0.05) * self.fitted.errors

    @property
    def units(self) -> ValueUnits:
        return units_of(self.result)

    @property
    def least_span(self) -> float:
        """Of the y axis. Without it a change of a tenth would look like a twentyfold one."""
        return _LEAST_LOG_SPAN if self.units.is_log else 0.0

    def of_class(self, number: int) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of its genes' profiles, each centred and with unit deviation."""
        means = pd.DataFrame(self.fitted.means[self.result.table["class"].to_numpy(int, na_value=0) == number].T)
        shapes = (means - means.mean()) / means.std(ddof=0).clip(lower=1e-150)
        return shapes.mean(axis=1).to_numpy(), shapes.std(axis=1, ddof=0).to_numpy()


def classes(canvas: Canvas, result: "AscaResult", top: int | None = None, x: str | None = None) -> None:
    sizes = result.classes["genes"].head(None if top is None else check_count("top", top))
    if sizes.empty:
        noun = result.noun
        return canvas.message(
            f"No two selected {noun}s share a pattern." if result.selected else f"No {noun} was selected."
        )
    profiles = GeneProfiles(result, x)
    for ax, (number, size) in zip(profiles.layout.panels(canvas, len(sizes), 3.4, 1.7), sizes.items(), strict=True):
        mean, spread = profiles.of_class(number)
        profiles.layout.draw(canvas, ax, mean, mean - spread, mean + spread)
        ax.set_title(f"Class {number}: {counted(size, result.noun)}")
    for ax in canvas.axes[:: canvas.columns]:
        ax.set_ylabel("Standardised mean")
    return None


def genes(
    canvas: Canvas,
    result: "AscaResult",
    names: str | Sequence[str] | None = None,
    x: str | None = None,
    data: object = None,
) -> None:
    chosen = result.selected[:6] if names is None else find_genes(result, names)
    if not chosen:
        return canvas.message(f"No {result.noun} was selected.")
    check_count("The number of genes in a figure", len(chosen), most=_MOST_GENES)
    profiles = GeneProfiles(result, x)
    layout = profiles.layout
    observed = None if data is None else observed_values(result, data, chosen)
    axes = layout.panels(canvas, len(chosen), 3.4, 1.7)
    for ax, gene, title in zip(axes, chosen, gene_names(result, chosen), strict=True):
        row = result.table.index.get_loc(gene)
        mean = profiles.fitted.means[row]
        margin = profiles.margins[row]
        absent = profiles.fitted.absent[row]
        layout.draw(canvas, ax, mean, mean - margin, mean + margin)
        if absent.any():
            _mark_absent(canvas, ax, layout, np.where(absent, mean, np.nan))
        if observed is not None:
            _draw_samples(ax, profiles, observed[gene])
        low, high = ax.get_ylim()
        lacking = max(profiles.least_span - (high - low), 0)
        ax.set(title=plain(title, 25), ylim=(low - lacking / 2, high + lacking / 2))
    for ax in axes[:: canvas.columns]:
        ax.set_ylabel(profiles.units.level)
    return None


def _mark_absent(canvas: Canvas, ax: Axes, layout: Profiles, bounds: Floats) -> None:
    for _, rows, style in layout.series:
        ax.plot(layout.places[rows], bounds[rows], "v", color=style["color"], markerfacecolor="white", markersize=8)
    ax.set_xlabel(f"{ax.get_xlabel()} (\N{WHITE DOWN-POINTING TRIANGLE} not detected)")


def _draw_samples(ax: Axes, profiles: GeneProfiles, values: pd.Series) -> None:
    """Each sample as a faint dot, beside the mean of its cell."""
    design, sample_rows = with_baseline_in_every_arm(profiles.result, profiles.result.design.loc[values.index])
    values = values.take(sample_rows)
    layout = profiles.layout
    settings = profiles.fitted.settings
    for _, rows, style in layout.series:
        inside = (design[layout.factors].to_numpy() == settings[layout.factors].to_numpy()[rows[0]]).all(axis=1)
        places = design.loc[inside, profiles.x].to_numpy()
        if layout.levels:
            of_level = dict(zip(settings[profiles.x].to_numpy()[rows], layout.places[rows], strict=True))
            places = np.array([of_level[level] for level in places])
        ax.plot(
            places, values[inside], "o", color=style["color"], markersize=3, markeredgewidth=0, alpha=0.45, zorder=1
        )
