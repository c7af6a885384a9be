"""The xlsx export. Every cell is written with its type, so SEPT2 and =1+1 stay text."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from genesieve.report.text_files import flat
from genesieve.resampling import progress
from genesieve.results import Result

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_NAME = 1_048_575, 16_384, 31  # Excel's, below a row of headings
_MOST_CELLS = 1_000_000  # in any table but the genes


def write_workbook(result: Result, tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """`tables` are by the names of their files. The first sheet says which sheet holds which."""
    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    heading, text = book.add_format({"bold": True, "num_format": "@"}), book.add_format({"num_format": "@"})
    front, lines = book.add_worksheet("summary"), [*result.summary().splitlines(), "", *result.notes, ""]
    for number, (file, table) in enumerate(tables.items(), 1):
        table, name = flat(table), Path(file).stem
        if len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS or (table.size > _MOST_CELLS and name != "genes"):
            lines.append(f"{file} is too large for a sheet, and is left out.")
            continue
        if len(name) > _LONGEST_NAME or book.get_worksheet_by_name(name):
            name = f"{name[: _LONGEST_NAME - 5]}~{number}"
        lines.append(f"Sheet {name} holds {file}.")
        _fill(book.add_worksheet(name), table, heading, text)
    for row, line in enumerate(lines):
        _write_text(front, row, 0, line, None)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps


def _fill(sheet: Any, table: pd.DataFrame, heading: Any, text: Any) -> None:
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), max(table.shape[1] - 1, 0))
    for column, name in enumerate(map(str, table.columns)):
        sheet.set_column(column, column, min(max(len(name) + 4, 14), 40))
        _write_text(sheet, 0, column, name, heading)
    rows = zip(*(column.to_numpy(object, na_value=None).tolist() for _, column in table.items()), strict=True)
    for row, values in enumerate(progress(rows, len(table), f"Writing sheet {sheet.name}"), 1):
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(row, column, value)
            elif value is not None:
                _write_text(sheet, row, column, str(value), text)


def _write_text(sheet: Any, row: int, column: int, value: str, style: Any) -> None:
    if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    else:
        sheet.write_string(row, column, value, style)
