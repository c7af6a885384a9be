"""Drawing on the caller's axes, and the figures that several analyses have."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from genesieve.plots.canvas import Canvas

Panels: TypeAlias = "Axes | NDArray[Any]"
Target: TypeAlias = "Axes | Sequence[Axes] | NDArray[Any] | None"
Names: TypeAlias = str | Sequence[str] | None
Colour: TypeAlias = "str | pd.Series | Mapping[str, object] | None"

_P = ParamSpec("_P")


def draw(
    ax: Target, plot: Callable[Concatenate["Canvas", Any, _P], None], shown: object, *more: _P.args, **named: _P.kwargs
) -> Any:
    from genesieve.plots.canvas import Canvas, pyplot_figure

    canvas = Canvas(pyplot_figure if ax is None else ax)
    canvas.draw(lambda on: plot(on, shown, *more, **named))
    return canvas.axes[0] if len(canvas.axes) == 1 else np.array(canvas.axes, object)


class SamplePlots:
    quality: pd.DataFrame

    def plot_samples(self, *, colour: Colour = None, ax: Target = None) -> Panels:
        """Draw two panels: the samples' principal components, and each one's distance from the mean sample.

        Parameters
        ----------
        colour
            A variable of the model, a covariate, a column of `quality`, or any values by sample name. By default the
            factors that best explain the components.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_samples(colour=design["batch"])  # doctest: +SKIP
        """
        from genesieve.plots.samples import samples

        return draw(ax, samples, self.quality, self._sample_variables(), colour)

    def _sample_variables(self) -> pd.DataFrame:
        return pd.DataFrame()


class GeneSetPlots:
    def plot_enrichment(self, tests: Names = None, *, top: int = 10, ax: Target = None) -> Panels:
        """Draw the leading gene sets of each test. Needs `gene_sets=`.

        Parameters
        ----------
        tests
            Names in the `test` column of `enrichment`. By default up to six, those with the clearest sets.
        top
            How many sets a panel shows.
        ax
            Axes to draw on, one for each panel. By default a new figure.

        Returns
        -------
        matplotlib.axes.Axes, or an array of them

        Examples
        --------
        >>> result.plot_enrichment("time:group")  # doctest: +SKIP
        """
        from genesieve.plots.gene_sets import leading_sets

        return draw(ax, leading_sets, self, tests, top)
