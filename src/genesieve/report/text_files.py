"""Tables and lists as text. Arrow formats whole columns, many times faster than `DataFrame.to_csv`."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genesieve.resampling import batches, in_threads

_BATCH_CELLS = 1 << 18
_LEAST_ROWS = 1024  # or the calls for each column of a wide table would cost more than its values
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_SIGNED_NUMBER = r"^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """With a named index as the first columns, and one line of headings."""
    if table.columns.nlevels > 1:
        table = table.set_axis([":".join(map(str, levels)) for levels in table.columns], axis=1)
    if table.index.dtype.kind == "i" and table.index.name is None:
        return table
    return pd.concat([table.index.to_frame(index=False), table.reset_index(drop=True)], axis=1)


def row_batches(table: pd.DataFrame) -> list[slice]:
    """The rows that are formatted at once."""
    return batches(len(table), max(_BATCH_CELLS // max(table.shape[1], 1), _LEAST_ROWS))


def write_table(table: pd.DataFrame, path: Path, n_jobs: int = 1, *, exact: bool = False) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe, unless the table must be `exact`."""
    table = flat(table)
    separator = "," if path.suffix == ".csv" else "\t"

    def cells(column: pa.Array) -> pa.Array:
        if pa.types.is_boolean(column.type):
            return pc.if_else(column, "True", "False")
        if pa.types.is_string(column.type):
            return _quoted(column if exact else _defused(column), separator)
        return column.cast(pa.string())

    def text(part: slice) -> pa.Buffer:
        return joined_lines([cells(column[part]) for column in columns], separator)

    columns = [as_arrow(column) for _, column in table.items()]
    with path.open("wb") as stream:
        stream.write(separator.join(cells(pa.array(map(str, table.columns), pa.string())).to_pylist()).encode() + b"\n")
        stream.writelines(in_threads(text, row_batches(table), n_jobs, "Writing"))


def write_ids(ids: list[str], path: Path) -> None:
    on_one_line = pc.replace_substring_regex(pa.array(ids, pa.string()), r"[\t\r\n]", " ")
    path.write_bytes(joined_lines([on_one_line], ""))


def write_ranking(scores: pd.Series, path: Path) -> None:
    """GSEA's .rnk: an id, a tab and a score on each line, with no header.

    gseapy and R's read.table take "#" for a comment, and R splits at spaces and pairs quotes, so those become "_".
    """
    ids = pc.replace_substring_regex(as_arrow(scores.index.to_series()), r"""[#\s'"]|^$""", "_")
    path.write_bytes(joined_lines([ids, as_arrow(scores).cast(pa.string())], "\t"))


def joined_lines(columns: list[pa.Array | str], separator: str) -> pa.Buffer:
    rows = pc.binary_join_element_wise(*columns, separator, null_handling="replace")
    rows = pa.concat_arrays([rows, pa.array([""])])  # for the last line's end
    return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")[0].as_buffer()


def as_arrow(column: pd.Series) -> pa.Array:
    """Numbers, truth values or text, with nulls at the gaps."""
    if column.dtype.kind in "fiub":
        return pa.array(column.to_numpy() if column.dtype.kind == "f" else column, from_pandas=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return as_arrow(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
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
