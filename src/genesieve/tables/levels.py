"""Columns that describe samples or genes: numbers where nothing is lost by that, and otherwise text."""

import re
from itertools import product

import pandas as pd

from genesieve.tables.names import told_apart
from genesieve.tables.vocabulary import Headings

# Far fewer than among measurements: None, null, ND and - are names of levels.
_GAPS = ["", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "#N/A", "NULL"]
_PLAIN_NUMBER = r"[-+]?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+][0-9]+)?"  # neither 0012 nor 1e5
_DECIMAL_COMMA = r"[-+]?(?:0|[1-9][0-9]*)(?:,[0-9]+)?"
_DATE = r"\d\d?[-/. ](?:\d\d?|[A-Za-z]{3})[-/. ](?:\d\d)?\d\d"
_PLACE = Headings(r".*(region|continent|country|origin|population|site|location)s?")


def typed(frame: pd.DataFrame, decimal_comma: bool = False) -> pd.DataFrame:
    names = told_apart(frame.columns)
    columns = {name: _typed(name, frame.iloc[:, j], decimal_comma) for j, name in enumerate(names)}
    return pd.DataFrame(columns, index=frame.index)


def _typed(name: str, text: pd.Series, decimal_comma: bool) -> pd.Series:
    gaps = text.isin(_GAPS)
    if gaps.any() and _is_na_a_level(name, text, text[~gaps]):
        gaps &= text != "NA"
    column = text.mask(gaps)
    levels = pd.Series(text[~gaps].unique(), dtype=text.dtype)
    if 1 < len(levels) < 1000 and re.fullmatch(_DATE, levels[0]) and (order := _by_date(levels)):
        return column.astype(pd.CategoricalDtype(order, ordered=True))
    if decimal_comma and levels.str.fullmatch(_DECIMAL_COMMA).all():
        column = column.str.replace(",", ".")
    elif not (levels[:20].str.fullmatch(_PLAIN_NUMBER).all() and levels.str.fullmatch(_PLAIN_NUMBER).all()):
        return column
    numbers = column.astype(float)
    if numbers.nunique() < len(levels):  # 1.1 and 1.10 may be two subjects
        return column
    if (numbers.dropna() % 1).any():
        return numbers
    return column if gaps.any() else numbers.astype("int64")


def _by_date(levels: pd.Series) -> list[str] | None:
    """Dates as typed, in order of time, unless that depends on whether the day or the month comes first."""
    spaced, orders = levels.str.replace(r"[-/.]", " ", regex=True), set()
    for start, year in product(("%d %m", "%m %d", "%d %b"), ("%Y", "%y")):
        dates = pd.to_datetime(spaced, format=f"{start} {year}", errors="coerce")
        if dates.notna().all() and dates.is_unique:
            orders.add(tuple(levels[dates.argsort()]))
    return list(orders.pop()) if len(orders) == 1 else None


def _is_na_a_level(name: str, text: pd.Series, others: pd.Series) -> bool:
    """NA is North America among EU and AS, if the heading says so or it is as common as another level."""
    counts, found = others.value_counts(), int((text == "NA").sum())
    if not found or counts.empty or not counts.index.str.fullmatch(r"[A-Z]{2,5}").all():
        return False
    return name in _PLACE or found >= max(counts.min(), 2)
