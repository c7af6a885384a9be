"""The results' `plot_*` methods. Each imports its figure when it is called, since matplotlib is slow to load.

A method draws on `ax`, which holds as many axes as the figure has panels, or else on a new pyplot figure. It returns
the axes: one, or an array of several.
"""

from genesieve.plotting.common import Colour
from genesieve.plotting.designs import AscaPlots
from genesieve.plotting.responses import PvaPlots, ScreenPlots, ValidationPlots
from genesieve.plotting.studies import StudyPlots

__all__ = ["AscaPlots", "Colour", "PvaPlots", "ScreenPlots", "StudyPlots", "ValidationPlots"]
