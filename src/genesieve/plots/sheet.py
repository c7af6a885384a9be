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
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genesieve.errors import InputError, counted
from genesieve.plots.style import FONT_SIZE, MUTED, number, plain, settings, text_width

PAGE_WIDTH = 9.4  # inches, as are all lengths here
_LINE = 1.35 * FONT_SIZE / 72
_MOST_IN_LEGEND = 16


class Sheet:
    """A figure being drawn. `target` is the axes to draw on, or what makes a new figure."""

    def __init__(self, target: Callable[[], Figure] | Axes | Iterable[Axes]) -> None:
        self._target = target
        self.axes: list[Axes] = []
        self.columns = 1
        self.width = self.height = 0.0  # of one panel's plotting area
        self.left, self.bottom, self.top = 0.72, 0.55, 0.34  # around each panel
        self.right = 0.22  # of the whole figure
        self._gap: float | None = None  # between panels, where it is not `left`

    def draw(self, plot: Callable[..., None], *arguments: Any) -> None:
        with rc_context(settings()):
            plot(self, *arguments)
        if callable(self._target):
            self._arrange()

    def panel(self, width: float = 5.6, height: float = 3.0) -> Axes:
        return self.panels(1, width=width, height=height)[0]

    def panels(
        self, count: int, columns: int = 3, width: float = 4.6, height: float = 2.3, shared_rows: bool = False
    ) -> list[Axes]:
        """`width` is the most that a panel takes. With `shared_rows`, only the first column has names on its left."""
        self.columns, self._gap = min(columns, count), 0.4 if shared_rows else None
        self.width, self.height = min(width, (PAGE_WIDTH - self.right) / self.columns - self.left), height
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
                axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
                axis.set_major_formatter(number)
        return self.axes

    def message(self, text: str) -> None:
        """Stand in for a figure that has nothing to show."""
        ax = self.panel(4.0, 0.5)
        ax.set_axis_off()
        ax.text(0.5, 0.5, text, ha="center", va="center", color=MUTED, transform=ax.transAxes)

    def name_columns(self, ax: Axes, names: Iterable[object], places: Sequence[float] | None = None) -> None:
        """Names along the x axis, at 0, 1, ... by default: slanted if they would touch, and thinned if they still do."""
        labels = [plain(name) for name in names]
        at = np.arange(len(labels)) if places is None else np.array(places)
        longest = max(map(text_width, labels), default=0)
        slanted = longest > 0.4 and (longest + 0.04) * len(labels) > self.width
        step = max(math.ceil(len(labels) * (1.15 * _LINE if slanted else longest + 0.04) / self.width), 1)
        slant: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        ax.set_xticks(at[::step], labels[::step], **slant)
        if slanted:
            self.bottom = max(self.bottom, 0.45 + 0.77 * longest)
            self.left = max(self.left, 0.64 * longest)

    def name_rows(self, ax: Axes, names: Iterable[object]) -> None:
        """Names down the y axis, at 0, 1, ..."""
        labels = [plain(name, 40) for name in names]
        step = max(math.ceil(len(labels) * _LINE / self.height), 1)
        ax.set_yticks(range(0, len(labels), step), labels[::step])
        ax.set_ylim(len(labels) - 0.5, -0.5)
        ax.tick_params(axis="y", length=0)
        self.left = max(self.left, 0.2 + max(map(text_width, labels)))

    def legend(self, entries: Iterable[tuple[Artist, object]], title: str = "") -> None:
        """To the right of the first row. Of very many entries an even sample is listed."""
        listed = list(entries)
        listed = listed[:: math.ceil(len(listed) / _MOST_IN_LEGEND)]
        labels, title = [plain(name, 40) for _, name in listed], plain(title, 40)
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
        self.right = max(self.right, 0.6 + max(map(text_width, labels)), 0.3 + text_width(title))

    def _arrange(self) -> None:
        rows, gap = math.ceil(len(self.axes) / self.columns), self._gap or self.left
        margins = self.left + (self.columns - 1) * gap + self.right
        width = float(np.clip((PAGE_WIDTH - margins) / self.columns, 0.7 * self.width, self.width))
        down = self.top + self.height + self.bottom
        whole = np.array([margins + self.columns * width, rows * down] * 2)
        figure = self.axes[0].figure
        assert isinstance(figure, Figure)
        figure.set_size_inches(*whole[:2])
        for at, ax in enumerate(self.axes):
            row, column = divmod(at, self.columns)
            corner = (self.left + column * (gap + width), (rows - 1 - row) * down + self.bottom)
            ax.set_position(tuple(np.array([*corner, width, self.height]) / whole))
