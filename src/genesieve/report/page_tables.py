"""The small tables that follow the answer at the top of the page."""

import math
from typing import Any

import numpy as np
import pandas as pd

from genesieve.plots.naming import gene_names

_MOST_ANNOTATIONS = 4
_MOST_ROWS = 40
_LONGEST_CELL = 160
_SHARES = ("share", "variance_explained", "frequency")
_PROBABILITIES = ("p", "q", "level")
_TOP_GENES = 10
_STRONGEST = "The strongest genes"
_TITLES = {
    "pva": "The genes, in the order chosen",
    "validate-screen": "Mean sensitivity, by the score whose top genes were planted and their number",
    "asca": "The terms",
    "study": "Means over the data sets",
    "simulate": "Some of the active genes",
}
_LEADING = {
    "screen": ("pii", "snr", "lms", "q", "top_response", "top_slope"),
    "asca": ("p", "q", "over_limit", "class"),
}


def leading_tables(result: Any) -> list[dict[str, Any]]:
    frames = {}
    if result.job in _TITLES:
        frames[_TITLES[result.job]] = _steps(result) if result.job == "pva" else result.overview()
    if result.job in _LEADING:
        columns = [*annotations(result.table), *_LEADING[result.job]]
        frames[_STRONGEST] = result.table.loc[result.selected[:_TOP_GENES], columns].copy()
    if result.job == "asca" and len(result.terms) > 1:
        chosen = result.table.loc[result.selected[:_TOP_GENES], "selected." + result.terms.index].to_numpy()
        frames[_STRONGEST]["responds to"] = [", ".join(result.terms.index[row]) for row in chosen]
    return [_shown(title, frame) for title, frame in frames.items() if len(frame)]


def annotations(table: pd.DataFrame) -> list[str]:
    """The first of the user's own columns, which follow `status`."""
    return list(table.columns[table.columns.get_loc("status") + 1 :][:_MOST_ANNOTATIONS])


def _steps(result: Any) -> pd.DataFrame:
    table, steps = result.table, result.steps
    own = table.loc[result.selected, annotations(table)].set_axis(steps.index)
    # An id that holds a comma falls apart here, and such a list stays as it is.
    lists = {text: text.split(", ") for text in steps["stand_ins"].fillna("")}
    named = {
        text: ", ".join(gene_names(table, ids, brief=True)) if all(gene in table.index for gene in ids) else text
        for text, ids in lists.items()
    }
    tested = steps[["score", "p", "variance_explained", "frequency"]]
    return pd.concat([steps["gene"], own, tested, steps["stand_ins"].map(named)], axis=1)


def _shown(title: str, frame: pd.DataFrame) -> dict[str, Any]:
    flat = frame.head(_MOST_ROWS).dropna(axis=1, how="all").reset_index(allow_duplicates=True)
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in flat.dtypes]
    columns = [_cells(str(name), column) for name, column in flat.items()]
    return {
        "title": title if len(frame) <= _MOST_ROWS else f"{title}: the first {_MOST_ROWS} of {len(frame):,}",
        "header": list(zip(map(str, flat.columns), numeric, strict=True)),
        "rows": [list(zip(row, numeric, strict=True)) for row in zip(*columns, strict=True)],
    }


def _cells(name: str, column: pd.Series) -> list[str]:
    """Numbers of like size get the same decimals, so that they line up."""
    values = column.dropna()
    if column.dtype.kind == "b":
        return ["yes" if value else "no" for value in column.fillna(False)]
    if column.dtype.kind != "f":
        return ["" if pd.isna(value) else _cut(str(value)) for value in column]
    largest = values.abs().replace(np.inf, 0).max()
    if name in _SHARES and largest <= 1:
        form = ".1%"
    elif (values == values.round()).all():
        form = ".0f"
    elif name in _PROBABILITIES or not 1e-3 < largest < 1e6:
        form = ".2g"
    else:
        near_one = values.between(0.9, 1).all()  # as specificities are
        form = f".{max(2 - math.floor(math.log10(0.999 * largest)), 0) + near_one}f"
    return ["" if pd.isna(value) else format(value, form) for value in column]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
