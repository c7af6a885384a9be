"""The results' `plot_*` methods. matplotlib is imported only when one is called.

Each draws on `ax`, which holds as many axes as the figure has panels, or else on a new pyplot figure.
It returns the axes: one, or an array of several.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

Panels: TypeAlias = "Axes | NDArray[Any]"
Target: TypeAlias = "Axes | Sequence[Axes] | NDArray[Any] | None"
Names: TypeAlias = str | Sequence[str] | None


def _draw(name: str, ax: Target, *arguments: Any) -> Any:
    from genesieve.plots.sheet import Sheet

    module, function = name.split(".")
    sheet = Sheet(import_module("matplotlib.pyplot").figure if ax is None else ax)
    sheet.draw(getattr(import_module(f"genesieve.plots.{module}"), function), *arguments)
    return sheet.axes[0] if len(sheet.axes) == 1 else np.array(sheet.axes, object)


class SamplePlots:
    def plot_samples(self, *, ax: Target = None) -> Panels:
        """Two panels: the samples' principal components, and each one's distance from the mean sample."""
        return _draw("samples.samples", ax, self)


class LinkedPlots(SamplePlots):
    def plot_slopes(self, top: int = 30, *, ax: Target = None) -> "Axes":
        """A clustered map of the `top` selected genes x responses."""
        return _draw("slopes.slope_map", ax, self, top)


class ScreenPlots(LinkedPlots):
    def plot_scores(self, *, ax: Target = None) -> Panels:
        """Three panels: the sorted PII, SNR and LMS, each with its chord and elbow."""
        return _draw("screening.score_curves", ax, self)

    def plot_overlap(self, *, ax: Target = None) -> "Axes":
        """A Venn diagram of the genes above the three elbows."""
        return _draw("screening.overlap", ax, self)


class PvaPlots(LinkedPlots):
    def plot_steps(self, *, ax: Target = None) -> "Axes":
        """Each step's score against the best scores of shuffled data, or against the noise band."""
        return _draw("principal.steps", ax, self)

    def plot_stability(self, *, ax: Target = None) -> "Axes":
        """How often subsamples chose each gene. Needs `stability=`."""
        return _draw("principal.stability", ax, self)

    def plot_prediction(self, *, ax: Target = None) -> "Axes":
        """Each response's cross-validated R2. Needs `cv=`."""
        return _draw("principal.prediction", ax, self)


class ValidationPlots(SamplePlots):
    def plot_sensitivity(self, *, ax: Target = None) -> Panels:
        """A panel for each score and number of planted genes: box plots of sensitivity, and the specificity."""
        return _draw("screening.sensitivities", ax, self)


class AscaPlots(SamplePlots):
    def plot_variance(self, *, ax: Target = None) -> "Axes":
        """Each term's share of the variance, with its p-value."""
        return _draw("terms.variance", ax, self)

    def plot_scree(self, terms: Names = None, *, ax: Target = None) -> "Axes":
        """Each component's share of its term."""
        return _draw("terms.scree", ax, self, terms)

    def plot_scores(
        self, term: str | None = None, *, component: int | None = None, x: str | None = None, ax: Target = None
    ) -> Panels:
        """A panel for one or each kept component of a term, by default the largest: scores along `x`, by group."""
        return _draw("terms.scores", ax, self, term, component, x)

    def plot_loadings(self, terms: Names = None, *, component: int = 1, top: int = 10, ax: Target = None) -> Panels:
        """A panel for each term: the `top` largest loadings, or all of them where the ids lie along a spectrum."""
        return _draw("genes.loadings", ax, self, terms, component, top)

    def plot_leverage(self, terms: Names = None, *, top: int = 6, ax: Target = None) -> Panels:
        """A panel for each term: leverage against SPE, with the limits and the `top` genes named."""
        return _draw("genes.leverage", ax, self, terms, top)

    def plot_density(self, terms: Names = None, *, ax: Target = None) -> Panels:
        """A panel for each term's leverage and SPE: the minAS density with its cut."""
        return _draw("genes.densities", ax, self, terms)

    def plot_contrast(self, contrast: str | pd.DataFrame | None = None, *, top: int = 6, ax: Target = None) -> Panels:
        """Difference against p: for a table from `contrast`, a name in `contrasts`, or the first six of those."""
        return _draw("genes.volcanoes", ax, self, contrast, top)

    def plot_classes(self, top: int = 6, *, x: str | None = None, ax: Target = None) -> Panels:
        """A panel for each of the `top` largest classes: its mean profile along `x`, by group."""
        return _draw("profiles.classes", ax, self, top, x)

    def plot_genes(self, genes: Names = None, *, x: str | None = None, ax: Target = None) -> Panels:
        """A panel for each gene, by default the six strongest: its fitted means along `x`, by group."""
        return _draw("profiles.genes", ax, self, genes, x)


class StudyPlots:
    def plot_methods(self, measures: Names = None, *, ax: Target = None) -> Panels:
        """A panel for each measure: a box for each method, over the data sets in which some gene responds."""
        return _draw("studies.methods", ax, self, measures)

    def plot_null(self, *, ax: Target = None) -> "Axes":
        """How many genes each method selects from the data sets in which none responds."""
        return _draw("studies.without_effects", ax, self)

    def plot_factors(self, family: str = "shuffles", measure: str = "mcc", *, ax: Target = None) -> Panels:
        """For the "shuffles", "spe" or "minas" rules of "asca-1": a panel by method, level and scenario factor."""
        return _draw("studies.factors", ax, self, family, measure)

    def plot_levels(self, *, ax: Target = None) -> Panels:
        """For "asca-1", two panels: the SPE rules' MCC and false-positive rate against their level."""
        return _draw("studies.levels", ax, self)

    def plot_curves(self, against: str | None = None, measure: str | None = None, *, ax: Target = None) -> Panels:
        """Each method's mean against a column of `runs`. For "power" these are the power curves."""
        return _draw("studies.curves", ax, self, against, measure)
