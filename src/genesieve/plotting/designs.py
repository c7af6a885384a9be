"""The figures of ASCA."""

from typing import TYPE_CHECKING

import pandas as pd

from genesieve.plotting.common import GeneSetPlots, Names, Panels, SamplePlots, Target, draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from genesieve.tables import Data


class AscaPlots(SamplePlots, GeneSetPlots):
    design: pd.DataFrame

    def plot_variance(self, *, ax: Target = None) -> "Axes":
        """Draw each term's share of the variance, with its p-value.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> result.plot_variance()  # doctest: +SKIP
        """
        from genesieve.plots.terms import variance

        return draw(ax, variance, self)

    def plot_scree(self, terms: Names = None, *, ax: Target = None) -> "Axes":
        """Draw each component's share of its term.

        Parameters
        ----------
        terms
            A term's name, or a list of them. By default all.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> result.plot_scree()  # doctest: +SKIP
        """
        from genesieve.plots.terms import scree

        return draw(ax, scree, self, terms)

    def plot_scores(
        self, term: str | None = None, *, component: int | None = None, x: str | None = None, ax: Target = None
    ) -> Panels:
        """Draw a term's main patterns over the design, a panel for each component.

        Parameters
        ----------
        term
            By default the one with the largest share.
        component
            Only this one, from 1. By default those kept, up to six.
        x
            The variable along the x axis. By default a time, or else a number, or the factor with most levels.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_scores("time:group", component=1)  # doctest: +SKIP
        """
        from genesieve.plots.terms import scores

        return draw(ax, scores, self, term, component, x)

    def plot_loadings(self, terms: Names = None, *, component: int = 1, top: int = 10, ax: Target = None) -> Panels:
        """Draw each term's largest loadings, or all of them where the ids lie along a spectrum.

        Parameters
        ----------
        terms
            A term's name, or a list of them. By default all.
        component
            From 1.
        top
            How many genes a panel shows.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_loadings("time", top=20)  # doctest: +SKIP
        """
        from genesieve.plots.genes import loadings

        return draw(ax, loadings, self, terms, component, top)

    def plot_leverage(self, terms: Names = None, *, top: int = 6, ax: Target = None) -> Panels:
        """Draw leverage against SPE, with a published rule's limits: a panel for each term.

        Parameters
        ----------
        terms
            A term's name, or a list of them. By default all.
        top
            How many genes to name.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_leverage("time:group")  # doctest: +SKIP
        """
        from genesieve.plots.genes import leverage

        return draw(ax, leverage, self, terms, top)

    def plot_density(self, terms: Names = None, *, ax: Target = None) -> Panels:
        """Draw the minAS density with its cut: a panel for each term's leverage and SPE.

        Parameters
        ----------
        terms
            A term's name, or a list of them. By default all.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_density()  # doctest: +SKIP
        """
        from genesieve.plots.genes import densities

        return draw(ax, densities, self, terms)

    def plot_contrast(self, contrast: Names | pd.DataFrame = None, *, top: int = 6, ax: Target = None) -> Panels:
        """Draw volcano plots: each gene's difference against its p-value.

        Parameters
        ----------
        contrast
            A table from `contrast` or `compare`, or names in `contrasts`. By default all of those.
        top
            How many genes to name.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_contrast(result.contrast("group"))  # doctest: +SKIP
        """
        from genesieve.plots.genes import volcanoes

        return draw(ax, volcanoes, self, contrast, top)

    def plot_classes(self, top: int = 6, *, x: str | None = None, ax: Target = None) -> Panels:
        """Draw the mean profile of each class of selected genes.

        Parameters
        ----------
        top
            How many of the largest classes.
        x
            The variable along the x axis. By default a time, or else a number, or the factor with most levels.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_classes(len(result.classes))  # doctest: +SKIP
        """
        from genesieve.plots.profiles import classes

        return draw(ax, classes, self, top, x)

    def plot_genes(
        self, genes: Names = None, *, data: "Data" = None, x: str | None = None, ax: Target = None
    ) -> Panels:
        """Draw genes' fitted means with 95% intervals, a panel for each.

        Parameters
        ----------
        genes
            Ids or symbols, up to 60. By default the six strongest.
        data
            The expression table that was analysed, to draw each sample too. A result does not hold it.
        x
            The variable along the x axis. By default a time, or else a number, or the factor with most levels.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_genes(["IFI27", "ACTB"], data="expression.csv")  # doctest: +SKIP
        """
        from genesieve.plots.profiles import genes as profiles

        return draw(ax, profiles, self, genes, x, data)

    def plot_heatmap(self, genes: Names = None, *, top: int = 40, ax: Target = None) -> "Axes":
        """Draw a clustered map of genes' fitted means over the design, each gene less its own mean.

        Parameters
        ----------
        genes
            Ids or symbols. By default the strongest.
        top
            How many of the strongest.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> result.plot_heatmap(top=25)  # doctest: +SKIP
        """
        from genesieve.plots.heat_maps import mean_map

        return draw(ax, mean_map, self, genes, top)

    def _sample_variables(self) -> pd.DataFrame:
        return self.design
