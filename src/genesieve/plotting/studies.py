"""The figures of simulation studies."""

from typing import TYPE_CHECKING

from genesieve.plotting.common import Names, Panels, Target, draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class StudyPlots:
    def plot_methods(self, measures: Names = None, *, ax: Target = None) -> Panels:
        """Draw a box for each method, over the data sets in which some gene responds.

        Parameters
        ----------
        measures
            Names in `measures`, a panel for each.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> study.plot_methods("mcc")  # doctest: +SKIP
        """
        from genesieve.plots.studies import methods

        return draw(ax, methods, self, measures)

    def plot_null(self, *, ax: Target = None) -> "Axes":
        """Draw how many genes each method selects from the data sets in which none responds.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> study.plot_null()  # doctest: +SKIP
        """
        from genesieve.plots.studies import without_effects

        return draw(ax, without_effects, self)

    def plot_factors(self, family: str = "shuffles", measure: str = "mcc", *, ax: Target = None) -> Panels:
        """For "asca-1", draw a panel by method, by level and by each scenario factor.

        Parameters
        ----------
        family
            Which rules: "shuffles", "spe" or "minas".
        measure
            A name in `measures`.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> study.plot_factors("minas")  # doctest: +SKIP
        """
        from genesieve.plots.studies import factors

        return draw(ax, factors, self, family, measure)

    def plot_levels(self, *, ax: Target = None) -> Panels:
        """For "asca-1", draw two panels: the SPE rules' MCC and false-positive rate against their level.

        Parameters
        ----------
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> study.plot_levels()  # doctest: +SKIP
        """
        from genesieve.plots.studies import levels

        return draw(ax, levels, self)

    def plot_curves(self, against: str | None = None, measure: str | None = None, *, ax: Target = None) -> Panels:
        """Draw each method's mean against a setting. For "power" these are the power curves.

        Parameters
        ----------
        against
            A numeric column of `runs`. By default the one that the study is about.
        measure
            A name in `measures`.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> study.plot_curves("noise", "mcc")  # doctest: +SKIP
        """
        from genesieve.plots.studies import curves

        return draw(ax, curves, self, against, measure)
