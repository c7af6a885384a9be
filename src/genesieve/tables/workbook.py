"""One sheet of a workbook as a grid of cells."""

import re
import zipfile
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa

from genesieve.errors import InputError, listing
from genesieve.tables.grid import Grid, text_grid
from genesieve.tables.heading import HEAD_ROWS, find_heading
from genesieve.tables.limits import check_cells, check_unpacked
from genesieve.tables.names import cell_text
from genesieve.tables.opening import reporting_damage

_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def workbook_grid(path: Path, sheet: str | int | None, n_jobs: int = 1) -> Grid:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with reporting_damage(path.name, "a workbook"):
        _check_size(path)
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if sheet is None:
            shown = [found.name for found in book.sheets_metadata if found.visible == SheetVisibleEnum.Visible]
            chosen = next((name for name in shown if book.get_sheet_by_name(name).height), book.sheet_names[0])
        else:
            chosen = _named(path.name, book.sheet_names, sheet)
        rows = book.get_sheet_by_name(chosen).to_python(skip_empty_area=False)
    heading = find_heading(path.name, [[cell_text(cell).strip() for cell in row] for row in rows[:HEAD_ROWS]])
    body = rows[heading.row + 1 :]
    columns = [_as_text(column) for column in (zip(*body, strict=True) if body else [()] * len(heading.names))]
    grid = text_grid(path.name, heading, columns, np.arange(len(body)) + heading.row + 2, "row", "", n_jobs)
    if sheet is None and len(book.sheet_names) > 1:
        note = f"{path.name}: read the sheet {chosen!r} of {listing(book.sheet_names)}; sheet= chooses another."
        return replace(grid, notes=[note, *grid.notes])
    return grid


def _as_text(column: tuple[object, ...]) -> pa.Array:
    if set(map(type, column)) == {float}:
        numbers = np.array(column)
        if (numbers % 1).any():  # whole numbers may be ids, which Arrow would write as 1e+10
            return pa.array(numbers).cast(pa.string())
    return pa.array(map(cell_text, column), pa.string(), size=len(column))


def _named(name: str, names: list[str], sheet: str | int) -> str:
    for spelled in (str, lambda text: str(text).strip().casefold()):
        for known in names:
            if isinstance(sheet, str) and spelled(known) == spelled(sheet):
                return known
    if str(sheet).isdecimal() and int(sheet) < len(names):
        return names[int(sheet)]
    raise InputError(f"{name} has no sheet {sheet!r}. Name one of {listing(names, 20)}, or count them from 0.")


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away can ask for more memory than there is."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_unpacked(path.name, path.stat().st_size, sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if member.startswith("xl/worksheets/sheet"):
                with archive.open(member) as stream:
                    last = _LAST_CELL.search(stream.read(4096))
                if last:
                    columns = reduce(lambda count, letter: 26 * count + letter - ord("@"), last[1], 0)
                    check_cells(path.name, int(last[2]), columns, 100)
