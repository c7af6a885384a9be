"""What the folder and the page ask of every job."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import pandas as pd

from genesieve import __version__
from genesieve.report.explorer import Explorer
from genesieve.report.jobs.sources import Cite, Source
from genesieve.results import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from genesieve.plots.canvas import Canvas

R = TypeVar("R", bound=Result, covariant=True)

BOXES = "Boxes hold the middle half of the data sets, and whiskers nine in ten."


@dataclass(frozen=True)
class Picture:
    """A figure that is not drawn yet. Neighbours with one title and caption stand together in the page."""

    name: str  # safe in a file's name
    title: str
    caption: str
    plot: Callable[["Canvas"], None]
    section: str | None = "figures"  # of the page, if it is shown there
    is_file: bool = True  # among the figures that are saved on request

    def figure(self) -> "Figure":
        from genesieve.plots.canvas import new_figure

        return new_figure(self.plot)


@dataclass(frozen=True)
class Paragraph:
    text: str
    sources: list[str]


class Presenter(ABC, Generic[R]):
    """Shows one kind of result. matplotlib is imported only within `pictures` and `explorer`."""

    def __init__(self, result: R) -> None:
        self.result = result

    @abstractmethod
    def title(self) -> str:
        """The page's heading."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """The folder's tables, by their paths without the suffix."""

    @abstractmethod
    def headline_tables(self) -> dict[str, pd.DataFrame]:
        """The small tables under the page's answer, by title."""

    @abstractmethod
    def explorer(self) -> Explorer:
        """The page's large table, and what its rows open to."""

    @abstractmethod
    def methods(self, cite: Cite) -> Iterator[str]:
        """The sentences of a methods paragraph, from the result's fields."""

    def abridged(self, tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """The tables to write as text. One that is too large to send may give way to its leading rows."""
        return tables

    def pictures(self) -> Iterator[Picture]:
        yield from ()

    def lists(self) -> dict[str, list[str]]:
        """Names to write one a line, by their paths without the suffix."""
        return {}

    def rankings(self) -> dict[str, pd.Series]:
        """Signed scores for enrichment tools, by name."""
        return {}

    def selected_names(self) -> list[str]:
        """What the command line names of the answer."""
        return []

    def cautions(self) -> list[str]:
        """What the reader must see beside the answer."""
        return []

    def paragraph(self) -> Paragraph:
        cited = set()

        def cite(source: Source) -> str:
            cited.add(source)
            return source.short

        software = f"The work was done with genesieve {__version__} (random seed {self.result.options['seed']})."
        text = " ".join([*self.methods(cite), software])
        return Paragraph(text, [source.full for source in sorted(cited)])
