"""The rows of the page's searchable table, packed by column for templates/table.js."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps

from genesieve.report.page_glossary import glossary
from genesieve.report.page_tables import annotations

_MOST_ROWS = 65_000
_MOST_TERMS = 7
_MOST_CONTRASTS = 3
_LONGEST_ANNOTATION = 60
_OTHER_TABLES = {
    "validate-screen": ("The top genes of each score, which were planted", "planted"),
    "study": ("Every scenario and method", "summaries"),
    "simulate": ("Genes", "truth"),
}


def searchable(result: Any, room: int) -> dict[str, Any]:
    """As many of the leading rows as fit in `room` bytes."""
    if result.job in _OTHER_TABLES:
        title, name = _OTHER_TABLES[result.job]
        whole = getattr(result, name)
        frame = whole.sort_values("active", ascending=False, kind="stable") if name == "truth" else whole
        frame = frame.head(_MOST_ROWS).reset_index(drop=frame.index.names == [None])
    else:
        title, name, whole, frame = "Genes", "genes", result.table, _genes(result)
    own = annotations(whole) if name == "genes" else []
    frame = frame.dropna(axis=1, how="all")
    packed = [_packed(column) for _, column in frame.items()]
    while sum(map(len, packed)) > room and len(frame) > 1:
        frame = frame.head(int(0.97 * len(frame) * max(room, 0) / sum(map(len, packed))) or 1)
        packed = [_packed(column) for _, column in frame.items()]
    return {
        "title": title,
        "file": f"{name}.tsv",
        "shown": len(frame),
        "total": len(whole),
        "can_filter": name == "genes" and bool(result.selected),
        "columns": packed,
        "glossary": {} if name == "planted" else glossary(frame.columns.difference(own)),
    }


def _genes(result: Any) -> pd.DataFrame:
    """The selected genes in their order, then the others from the strongest down."""
    table = result.table
    if result.job == "asca":
        by_fdr = result.options["rule"] == "fdr"
        weakness = table["p"] if by_fdr else -table["over_limit"]
        terms = result.terms.index[:_MOST_TERMS]
        per_term = [f"{name}.{term}" for term in terms for name in (["q"] if by_fdr else ["leverage", "spe"])]
        names = ["selected", "p", "q", "over_limit", "class", *per_term]
    else:
        weakness = -table["score" if result.job == "pva" else result.options["statistic"]]
        names = list(table.loc[:, :"status"].columns[:-1])
    key = weakness.rank(method="first", na_option="bottom").to_numpy(copy=True)
    key[table.index.get_indexer(result.selected)] = np.arange(-len(result.selected), 0)
    order = np.argsort(key)[:_MOST_ROWS]

    own = {name: _brief(table[name].take(order)) for name in annotations(table)}
    compared = {
        f"{name}: {column}": contrast[column].take(order)
        for name, contrast in list(getattr(result, "contrasts", {}).items())[:_MOST_CONTRASTS]
        for column in ("difference", "q")
    }
    status = ["status"] if (table["status"] != "analysed").any() else []
    columns = {**own, **{name: table[name].take(order) for name in [*names, *status]}, **compared}
    return pd.DataFrame({"gene": table.index[order], **{name: column.array for name, column in columns.items()}})


def _brief(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    text = column.astype("string")
    return text.mask(text.str.len().fillna(0) > _LONGEST_ANNOTATION, text.str[: _LONGEST_ANNOTATION - 1] + "…")


def _packed(column: pd.Series) -> str:
    """Fractions as the upper half of each double, which keeps six digits and the full range. The rest as levels."""
    packed: dict[str, Any] = {"name": str(column.name)}
    values = column.to_numpy("<f8", na_value=np.nan) if column.dtype.kind == "f" else None
    if values is not None and not (np.isnan(values) | ((values == values.round()) & (np.abs(values) < 2**53))).all():
        packed["halves"] = base64.b64encode(np.ascontiguousarray(values).view("<u4")[1::2].tobytes()).decode()
    else:
        codes, levels = pd.factorize(column)
        packed["levels"] = (levels if column.dtype.kind in "fiub" else levels.astype(str)).tolist()
        if len(levels) < len(column):
            packed["codes"] = codes.tolist()
    return htmlsafe_json_dumps(packed, separators=(",", ":"))
