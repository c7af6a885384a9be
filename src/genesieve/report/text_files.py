"""Tables and lists as text. Arrow formats whole columns, many times faster than `DataFrame.to_csv`."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genesieve.resampling import batches, in_threads

_BATCH_CELLS = 1 << 19
_LEAST_ROWS = 1024  # or the calls for each column of a wide table would cost more than its values
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_SIGNED_NUMBER = r"^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_BREAKS = re.compile(r"[\t\r\n]")


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """With a named index as the first columns, and one line of headings."""
    if table.columns.nlevels > 1:
        table = table.set_axis([":".join(map(str, levels)) for levels in table.columns], axis=1)
    if table.index.dtype.kind == "i" and table.index.name is None:
        return table
    return pd.concat([table.index.to_frame(index=False), table.reset_index(drop=True)], axis=1)


def write_table(table: pd.DataFrame, path: Path, n_jobs: int = 1, *, exact: bool = False) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe, unless the table must be `exact`."""
    table, separator = flat(table), "," if path.suffix == ".csv" else "\t"

    def cells(column: pa.Array) -> pa.Array:
        if pa.types.is_boolean(column.type):
            return pc.if_else(column, "True", "False")
        if pa.types.is_string(column.type):
            return _quoted(column if exact else _defused(column), separator)
        return column.cast(pa.string())

    def lines(columns: Iterable[pa.Array]) -> pa.Buffer:
        rows = pc.binary_join_element_wise(*columns, separator, null_handling="replace")
        return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")[0].as_buffer()

    columns = [_arrow(column) for _, column in table.items()]
    parts = batches(len(table), max(_BATCH_CELLS // max(len(columns), 1), _LEAST_ROWS))
    with path.open("wb") as stream:
        stream.write(separator.join(cells(pa.array(map(str, table.columns), pa.string())).to_pylist()).encode() + b"\n")
        for text in in_threads(lambda part: lines(cells(column[part]) for column in columns), parts, n_jobs, "Writing"):
            stream.writelines([text, b"\n"])


def write_ids(ids: list[str], path: Path) -> None:
    _write_lines(_on_one_line(ids), path)


def write_ranking(scores: pd.Series, path: Path) -> None:
    """GSEA's .rnk: an id, a tab and a score on each line, with no header."""
    numbers = pa.array(scores.to_numpy(float)).cast(pa.string()).to_pylist()
    _write_lines(list(map("\t".join, zip(_on_one_line(scores.index.tolist()), numbers, strict=True))), path)


def _on_one_line(ids: list[str]) -> list[str]:
    return [_BREAKS.sub(" ", name) for name in ids] if _BREAKS.search("".join(ids)) else ids


def _write_lines(lines: list[str], path: Path) -> None:
    path.write_bytes("\n".join([*lines, ""]).encode())


def _arrow(column: pd.Series) -> pa.Array:
    """Numbers, truth values or text, with nulls at the gaps."""
    if column.dtype.kind in "fiub":
        return pa.array(column.to_numpy() if column.dtype.kind == "f" else column, from_pandas=True)
    text = pa.array(column.astype("string[pyarrow]")).cast(pa.string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _defused(text: pa.Array) -> pa.Array:
    runs = pc.match_substring_regex(text, _FORMULA)
    if not pc.any(runs).as_py():
        return text
    runs = pc.and_not(runs, pc.match_substring_regex(text, _SIGNED_NUMBER))
    return pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)


def _quoted(text: pa.Array, separator: str) -> pa.Array:
    needed = pc.match_substring_regex(text, f'[{separator}"\r\n]')
    if not pc.any(needed).as_py():
        return text
    return pc.if_else(needed, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text)
