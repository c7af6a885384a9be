"""The small tables that follow the answer at the top of the page."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

MOST_ANNOTATIONS = 4
_MOST_ROWS = 40
_LONGEST_CELL = 70
_TOP_GENES = 10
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
    frames = {_TITLES[result.job]: result.overview()} if result.job in _TITLES else {}
    if result.job in _LEADING:
        columns = [*annotations(result.table), *_LEADING[result.job]]
        frames["The strongest genes"] = result.table.loc[result.selected[:_TOP_GENES], columns]
    if result.job == "pva":
        steps = frames[_TITLES["pva"]]
        names = [name for name in steps if name not in result.steps][:MOST_ANNOTATIONS]
        frames[_TITLES["pva"]] = steps[["gene", *names, *(name for name in steps.columns[1:] if name in result.steps)]]
    return [_shown(title, frame) for title, frame in frames.items() if len(frame)]


def annotations(table: pd.DataFrame) -> list[str]:
    """The first of the user's own columns, which follow `status`."""
    return list(table.columns[table.columns.get_loc("status") + 1 :][:MOST_ANNOTATIONS])


def _shown(title: str, frame: pd.DataFrame) -> dict[str, Any]:
    flat = frame.head(_MOST_ROWS).dropna(axis=1, how="all").reset_index(allow_duplicates=True)
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in flat.dtypes]
    return {
        "title": title if len(frame) <= _MOST_ROWS else f"{title}: the first {_MOST_ROWS} of {len(frame):,}",
        "header": list(zip(map(str, flat.columns), numeric, strict=True)),
        "rows": [list(zip(map(_cell, row), numeric, strict=True)) for row in flat.itertuples(index=False, name=None)],
    }


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Real):
        whole = isinstance(value, Integral) or 1000 <= abs(float(value)) < 1e15
        return f"{value:.0f}" if whole else f"{value:.4f}" if 0.99 < float(value) < 1 else f"{value:.3g}"
    text = str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
