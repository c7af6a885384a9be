"""The clustered map of selected genes x responses."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.ticker import FuncFormatter

from genesieve.arrays import Floats, Ints
from genesieve.errors import check_count
from genesieve.plots.naming import gene_names
from genesieve.plots.sheet import Sheet
from genesieve.plots.style import DIVERGING, GREY, MUTED, number

if TYPE_CHECKING:
    from genesieve.multiresponse.linked import LinkedResult

_MOST_RESPONSES = 2000
_MOST_NAMED = 45
_MOST_FORKS = 60
_TREE = 0.45  # inches


def slope_map(sheet: Sheet, result: "LinkedResult", top: int = 30) -> None:
    slopes = result.slopes.head(check_count("top", top, most=_MOST_RESPONSES)).dropna(how="all")
    if slopes.empty:
        return sheet.message("No gene was selected." if not result.selected else "These genes' slopes were not kept.")
    strength = np.nansum(np.square(slopes.to_numpy()), axis=0)
    slopes = slopes.iloc[:, np.sort(np.argsort(-strength, kind="stable")[:_MOST_RESPONSES])]
    values = slopes.to_numpy()
    reach = float(f"{np.nanquantile(np.abs(values), 0.99):.2g}") or 1.0
    bounded = np.clip(np.nan_to_num(values), -reach, reach)
    (rows, row_forks), (columns, column_forks) = _clustered(bounded), _clustered(bounded.T)

    width, height = float(np.clip(0.3 * len(columns), 0.8, 6)), float(np.clip(0.2 * len(rows), 0.8, 8))
    ax = sheet.panel(width + _TREE, height + _TREE)
    colours = colormaps[DIVERGING].with_extremes(bad=GREY)
    ordered = values[np.ix_(rows, columns)]
    image = ax.imshow(ordered, colours, vmin=-reach, vmax=reach, aspect="auto", interpolation="nearest")
    across, down = _TREE * len(columns) / width, _TREE * len(rows) / height
    beside = row_forks[..., ::-1] * (across, 1) + (len(columns) - 0.5, 0)
    above = column_forks * (1, -down) - (0, 0.5)
    ax.add_collection(LineCollection([*beside, *above], colors=MUTED, linewidths=0.7, clip_on=False))

    if len(columns) <= _MOST_NAMED:
        sheet.name_columns(ax, slopes.columns[columns])
    else:
        some = "" if len(columns) == result.slopes.shape[1] else f" with the steepest slopes, of {len(strength):,}"
        ax.set(xticks=[], xlabel=f"{len(columns):,} responses{some}")
    sheet.name_rows(ax, gene_names(result.table, slopes.index[rows]))
    ax.set(xlim=(-0.5, len(columns) - 0.5 + across), ylim=(len(rows) - 0.5, -0.5 - down), frame_on=False)
    sheet.right, sheet.top = 1.15, 0.12
    wide, high = sheet.size_of(ax)
    bar = ax.inset_axes((1 + 0.2 / wide, 0, 0.12 / wide, min(height, 1.6) / high))
    ax.figure.colorbar(image, bar, ticks=[-reach, 0, reach], format=FuncFormatter(number), label="Slope")
    return None


def _clustered(points: Floats) -> tuple[Ints, Floats]:
    """Ward's order of the rows, and the tree's highest forks as lines of (place, height), the root at height 1."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(points) < 2:
        return np.arange(len(points)), np.empty((0, 4, 2))
    tree = linkage(points, "ward")
    order = leaves_list(tree)
    places, heights = np.argsort(order).tolist(), [0.0] * len(points)
    forks = []
    for left, right, height in zip(*tree[:, :2].T.astype(int), tree[:, 2] / (tree[-1, 2] or 1), strict=True):
        one, other = places[left], places[right]
        forks.append([(one, heights[left]), (one, height), (other, height), (other, heights[right])])
        places.append((one + other) / 2)
        heights.append(height)
    return order, np.array(forks[-_MOST_FORKS:])
