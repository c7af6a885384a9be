"""The figures of screening, PVA and their validation."""

from typing import TYPE_CHECKING

import pandas as pd

from genesieve.plotting.common import GeneSetPlots, Panels, SamplePlots, Target, draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class LinkedPlots(SamplePlots):
    covariates: pd.DataFrame

    def plot_slopes(self, top: int = 30, *, ax: Target = None) -> "Axes":
        """Draw a clustered map of the leading genes against the responses that they are most closely linked to.

        Parameters
        ----------
        top
            How many of the selected genes.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> result.plot_slopes(top=10)  # doctest: +SKIP
        """
        from genesieve.plots.heat_maps import slope_map

        return draw(ax, slope_map, self, top)

    def _sample_variables(self) -> pd.DataFrame:
        return self.covariates


class ScreenPlots(LinkedPlots, GeneSetPlots):
    def plot_scores(self, *, ax: Target = None) -> Panels:
        """Draw three panels: the sorted PII, SNR and LMS, each with its chord and elbow.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_scores()  # doctest: +SKIP
        """
        from genesieve.plots.screening import score_curves

        return draw(ax, score_curves, self)

    def plot_overlap(self, *, ax: Target = None) -> "Axes":
        """Draw a Venn diagram of the genes above the three elbows.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> result.plot_overlap()  # doctest: +SKIP
        """
        from genesieve.plots.screening import overlap

        return draw(ax, overlap, self)


class PvaPlots(LinkedPlots):
    def plot_steps(self, *, ax: Target = None) -> "Axes":
        """Draw each step's score against the best scores of shuffled data, or against the noise band.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> result.plot_steps()  # doctest: +SKIP
        """
        from genesieve.plots.principal import steps

        return draw(ax, steps, self)

    def plot_stability(self, *, ax: Target = None) -> "Axes":
        """Draw how often subsamples chose each gene. Needs `stability=`.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> result.plot_stability()  # doctest: +SKIP
        """
        from genesieve.plots.principal import stability

        return draw(ax, stability, self)

    def plot_prediction(self, *, ax: Target = None) -> "Axes":
        """Draw each response's cross-validated R2. Needs `cv=`.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> result.plot_prediction()  # doctest: +SKIP
        """
        from genesieve.plots.principal import prediction

        return draw(ax, prediction, self)


class ValidationPlots(SamplePlots):
    def plot_sensitivity(self, *, ax: Target = None) -> Panels:
        """Draw a panel for each score and number of planted genes: box plots of sensitivity, and the specificity.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_sensitivity()  # doctest: +SKIP
        """
        from genesieve.plots.screening import sensitivities

        return draw(ax, sensitivities, self)
