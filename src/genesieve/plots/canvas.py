"""Where a figure's panels go: on the caller's axes, or on a new figure whose margins fit its labels.

Margins come from estimated text widths, since matplotlib's layout engines would double the time to draw.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from genesieve.arrays import Floats
from genesieve.errors import InputError, counted
from genesieve.plots.style import FONT_SIZE, MUTED, number, plain, settings, text_width

PAGE_WIDTH = 9.4  # inches, as are all lengths here
_LINE = 1.35 * FONT_SIZE / 72
_NARROWEST = 1.6
_MOST_IN_LEGEND = 16
_DPI = 160


class Canvas:
    """A figure being drawn. `target` is the axes to draw on, or what makes a new figure."""

    def __init__(self, target: Callable[[], Figure] | Axes | Iterable[Axes]) -> None:
        self._target = target
        self.axes: list[Axes] = []
        self.columns = 1
        self._widest = self._height = 0.0  # of one panel's plotting area
        self.left = 0.7  # the margins around each panel
        self.bottom = 0.55
        self.top = 0.34
        self.right = 0.22  # those of the whole figure
        self._foot = 0.0
        self._gap: float | None = None  # between panels, where it is not `left`

    @property
    def figure(self) -> Figure:
        figure = self.axes[0].figure
        assert isinstance(figure, Figure)
        return figure

    def draw(self, plot: Callable[["Canvas"], None]) -> None:
        with rc_context(settings()):
            plot(self)
        if callable(self._target):
            self._arrange()

    def panel(self, width: float = 5.6, height: float = 3.0) -> Axes:
        return self.panels(1, width=width, height=height)[0]

    def panels(
        self, count: int, columns: int = 3, width: float = 4.6, height: float = 2.3, shared_rows: bool = False
    ) -> list[Axes]:
        """`width` is the most that a panel takes. With `shared_rows`, only the first column has names on its left."""
        self.columns = min(columns, count)
        self._gap = 0.4 if shared_rows else None
        self._widest = width
        self._height = height
        if callable(self._target):
            figure = self._target()
            self.axes = [figure.add_axes((0, 0, 1, 1)) for _ in range(count)]
        else:
            self.axes = list(np.ravel(np.array(self._target, object)))
            if not all(isinstance(ax, Axes) for ax in self.axes):
                raise InputError(f"ax must be matplotlib axes, or a list of them; got {self._target!r}.")
            if len(self.axes) != count:
                raise InputError(
                    f"This figure has {counted(count, 'panel')}, and ax holds {len(self.axes)}. "
                    "Give as many axes, or leave ax out."
                )
        for ax in self.axes:
            for axis in (ax.xaxis, ax.yaxis):
                axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3))
                axis.set_major_formatter(number)
        return self.axes

    def size_of(self, ax: Axes) -> Floats:
        """The width and height of a panel, with the margins that are known so far."""
        if not callable(self._target):
            return np.array(ax.bbox.size) / ax.figure.dpi
        fitting = (PAGE_WIDTH - self._margins()) / self.columns
        return np.array([min(max(fitting, _NARROWEST), self._widest), self._height])

    def message(self, text: str) -> None:
        """Stand in for a figure that has nothing to show."""
        ax = self.panel(4.0, 0.5)
        ax.set_axis_off()
        ax.text(0.5, 0.5, text, ha="center", va="center", color=MUTED, transform=ax.transAxes)

    def name_columns(self, ax: Axes, names: Iterable[object]) -> None:
        """Names along the x axis, at 0, 1, ...: slanted if they would touch, and thinned if they still do."""
        labels = [plain(name) for name in names]
        width = self.size_of(ax)[0]
        longest = max(map(text_width, labels))
        slanted = longest > 0.3 and (longest + 0.04) * len(labels) > width
        step = math.ceil(len(labels) * (_LINE if slanted else longest + 0.04) / width)
        slant: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        ax.set_xticks(range(0, len(labels), step), labels[::step], **slant)
        if slanted:
            self.bottom = max(self.bottom, 0.55 + 0.8 * longest)
            self.left = max(self.left, 0.66 * longest)

    def name_places(self, ax: Axes, places: Floats, names: Iterable[object]) -> None:
        """Names along the x axis, at rising places within its limits. One that would touch the last is left out."""
        low, high = ax.get_xlim()
        inches = (places - low) / (high - low) * self.size_of(ax)[0]
        named = {}
        free_from = -np.inf
        for place, inch, label in zip(places, inches, map(plain, names), strict=True):
            if inch - text_width(label) / 2 >= free_from:
                named[place] = label
                free_from = inch + text_width(label) / 2 + 0.04
        ax.set_xticks(list(named), list(named.values()))
        ax.set_xticks(places, minor=True)

    def name_rows(self, ax: Axes, names: Iterable[object]) -> None:
        """Names down the y axis, at 0, 1, ..."""
        labels = [plain(name, 40) for name in names]
        step = math.ceil(len(labels) * _LINE / self.size_of(ax)[1])
        ax.set_yticks(range(0, len(labels), step), labels[::step])
        ax.set_ylim(len(labels) - 0.5, -0.5)
        ax.tick_params(axis="y", length=0)
        self.left = max(self.left, 0.25 + max(map(text_width, labels)))

    def legend(self, entries: Iterable[tuple[Artist, object]], title: str = "", most: int = _MOST_IN_LEGEND) -> None:
        """To the right of the first row. Of very many entries an even sample is listed."""
        every = list(entries)
        listed = every[:: math.ceil(len(every) / most)]
        labels = [plain(name, 40) for _, name in listed]
        title = plain(title, 40) + ("" if len(listed) == len(every) else f" ({len(listed)} of {len(every):,})")
        legend = self.axes[self.columns - 1].legend(
            [artist for artist, _ in listed],
            ["?"] * len(listed),  # matplotlib would drop a label that starts with an underscore
            title=title,
            loc="upper left",
            bbox_to_anchor=(1.02, 1),
            borderaxespad=0,
            alignment="left",
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        overhang = (len(listed) + 1) * 1.6 * FONT_SIZE / 72 - self._height
        self.bottom = max(self.bottom, overhang + 0.1)
        self.right = max(self.right, 0.6 + max(map(text_width, labels)), 0.3 + text_width(title))

    def legend_below(self, entries: Sequence[tuple[Artist, str]]) -> None:
        """In one line under the last row, for a few names of our own."""
        ax = self.axes[(len(self.axes) - 1) // self.columns * self.columns]
        corner = (0, -self.bottom / self.size_of(ax)[1])
        ax.legend(
            *zip(*entries, strict=True),
            loc="upper left",
            bbox_to_anchor=corner,
            ncols=len(entries),
            borderaxespad=0,
            borderpad=0,
            markerscale=1.5,
            handlelength=1,
            handletextpad=0.4,
        )
        self._foot = 0.22

    def colour_bar(self, colours: ScalarMappable, label: str, ticks: Sequence[float] | None = None) -> None:
        """To the right of the first row."""
        ax = self.axes[self.columns - 1]
        self.right = 1.15
        width, height = self.size_of(ax)
        bar = ax.inset_axes((1 + 0.2 / width, 0, 0.12 / width, min(1.6 / height, 1)))
        ax.figure.colorbar(colours, bar, ticks=ticks, format=FuncFormatter(number), label=plain(label))

    def _margins(self) -> float:
        return self.left + (self.columns - 1) * (self._gap or self.left) + self.right

    def _arrange(self) -> None:
        for ax in self.axes:
            if ax.get_ylabel():
                ticks = ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks()))
                self.left = max(self.left, 0.34 + max(map(text_width, ticks)))
        rows = math.ceil(len(self.axes) / self.columns)
        width, height = self.size_of(self.axes[0])
        across = width + (self._gap or self.left)
        down = self.top + height + self.bottom
        whole = np.array([self._margins() + self.columns * width, rows * down + self._foot] * 2)
        self.figure.set_size_inches(*whole[:2])
        for at, ax in enumerate(self.axes):
            row, column = divmod(at, self.columns)
            corner = (self.left + column * across, (rows - 1 - row) * down + self.bottom + self._foot)
            ax.set_position(tuple(np.array([*corner, width, height]) / whole))


def new_figure(plot: Callable[[Canvas], None]) -> Figure:
    """A figure that pyplot knows nothing of."""
    canvas = Canvas(lambda: Figure(dpi=_DPI))
    canvas.draw(plot)
    return canvas.figure


def pyplot_figure() -> Figure:
    from matplotlib import pyplot  # only here: it starts a backend

    return pyplot.figure()
