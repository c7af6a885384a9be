"""Figures from results. In Python, the results' `plot_*` methods are the way in."""

from typing import TYPE_CHECKING

from genesieve.plots.catalogue import entries

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from genesieve.results import Result

__all__ = ["entries", "figures"]


def figures(result: "Result") -> dict[str, "Figure"]:
    """Every figure of a result, by a name that is safe for a file. pyplot is not involved."""
    return {entry.name: entry.figure(result) for entry in entries(result)}
