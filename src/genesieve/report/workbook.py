"""The xlsx export. Every cell is written with its type, so SEPT2 and =1+1 stay text.

XlsxWriter makes the workbook with its headings. It takes Python calls for each cell, so the rows below them are
formatted by Arrow, a column at a time, and put into each sheet's XML (ECMA-376 part 1, section 18.3.1).
"""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range

from genesieve.report.text_files import as_arrow, flat, joined_lines, row_batches
from genesieve.resampling import in_threads
from genesieve.results import Result

# Excel's limits, below a row of headings
_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_NAME = 31
_LONGEST_TEXT = 32_767

_MOST_CELLS = 5_000_000  # in any table but the genes
_ZIP64_CELLS = 10_000_000  # may take a sheet's XML past 2 GB
_NOT_XML = "[\x00-\x08\x0b-\x1f]"


def write_workbook(result: Result, tables: Mapping[str, pd.DataFrame], path: Path, n_jobs: int = 1) -> None:
    """`tables` are by their paths in the folder, without the suffix. The first sheet says which sheet holds which."""
    empty = io.BytesIO()
    sheets = {}
    with Workbook(empty, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "num_format": "@"})
        text = book.add_format({"num_format": "@"})
        front = book.add_worksheet("summary")
        front.set_column(0, 0, None, text)
        lines = [*result.summary().splitlines(), "", *result.notes, ""]
        for number, (file, whole) in enumerate(tables.items(), 1):
            table = flat(whole)
            name = file.rpartition("/")[2]
            is_large = table.size > _MOST_CELLS and name != "genes"
            if len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS or is_large:
                lines.append(f"The table {file} is too large for a sheet, and is left out.")
                continue
            if len(name) > _LONGEST_NAME or name.casefold() in {sheet.name.casefold() for sheet in book.worksheets()}:
                name = f"{name[: _LONGEST_NAME - 5]}~{number}"
            lines.append(f"Sheet {name} holds the table {file}.")
            _head(book.add_worksheet(name), table, heading)
            sheets[f"xl/worksheets/sheet{len(book.worksheets())}.xml"] = table
        for row, line in enumerate(lines):
            _write_text(front, row, 0, line, text)

    with ZipFile(empty) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            table = sheets.get(name)
            with target.open(name, "w", force_zip64=table is not None and table.size > _ZIP64_CELLS) as member:
                pieces = [source.read(name)] if table is None else _filled(source.read(name), table, text, n_jobs)
                for piece in pieces:
                    member.write(piece)


def _head(sheet: Any, table: pd.DataFrame, style: Any) -> None:
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), max(table.shape[1] - 1, 0))
    for column, name in enumerate(map(str, table.columns)):
        sheet.set_column(column, column, min(max(len(name) + 4, 14), 40))
        _write_text(sheet, 0, column, name, style)


def _write_text(sheet: Any, row: int, column: int, value: str, style: Any) -> None:
    if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    else:
        sheet.write_string(row, column, value, style)


def _filled(sheet: bytes, table: pd.DataFrame, text: Any, n_jobs: int) -> Iterator[bytes]:
    """A sheet's XML, in pieces, with the table's rows after the headings."""
    extent = xl_range(0, 0, len(table), max(table.shape[1] - 1, 0))
    sheet = re.sub(rb'<dimension ref="[^"]*"', f'<dimension ref="{extent}"'.encode(), sheet, count=1)
    before, end, after = sheet.partition(b"</sheetData>")
    columns = [as_arrow(column) for _, column in table.items()]
    numbers = pa.array(np.arange(len(table)) + 2).cast(pa.string())

    def rows(part: slice) -> bytes:
        cells = [
            _cells(values[part], xl_col_to_name(at), numbers[part], text.xf_index) for at, values in enumerate(columns)
        ]
        return joined_lines([_pasted('<row r="', numbers[part], '">'), *cells, "</row>"], "").to_pybytes()

    yield before
    if columns:
        yield from in_threads(rows, row_batches(table), n_jobs, "Writing")
    yield end + after


def _cells(values: pa.Array, letters: str, rows: pa.Array, text_style: int) -> pa.Array:
    """The XML of each cell, or null at a gap."""
    start = f'<c r="{letters}'

    def as_text(text: pa.Array) -> pa.Array:
        # Only where it is needed: R's openxlsx reads the attribute as part of the text.
        tag = pc.if_else(pc.match_substring_regex(text, r"^\s|\s$"), '<t xml:space="preserve">', "<t>")
        return _pasted(start, rows, f'" s="{text_style}" t="inlineStr"><is>', tag, _escaped(text), "</t></is></c>")

    if pa.types.is_string(values.type):
        return as_text(values)
    if pa.types.is_boolean(values.type):
        return _pasted(start, rows, pc.if_else(values, '" t="b"><v>1</v></c>', '" t="b"><v>0</v></c>'))
    digits = values.cast(pa.string())
    cells = _pasted(start, rows, '"><v>', digits, "</v></c>")
    infinite = pc.is_inf(values)
    return pc.if_else(infinite, as_text(digits), cells) if pc.any(infinite).as_py() else cells


def _escaped(text: pa.Array) -> pa.Array:
    """For XML. A character that XML cannot hold is written _x001B_, so text of that form is escaped too."""
    text = pc.utf8_slice_codeunits(text, 0, _LONGEST_TEXT)
    text = pc.replace_substring_regex(text, "_(x[0-9a-fA-F]{4})", r"_x005F_\1")
    text = pc.replace_substring_regex(text, "[\ufffe\uffff]", "\N{REPLACEMENT CHARACTER}")
    for sign, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        text = pc.replace_substring(text, sign, entity)
    unfit = text.filter(pc.match_substring_regex(text, _NOT_XML)).to_pylist()
    for sign in set(re.findall(_NOT_XML, "".join(unfit))):
        text = pc.replace_substring(text, sign, f"_x{ord(sign):04X}_")
    return text


def _pasted(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
