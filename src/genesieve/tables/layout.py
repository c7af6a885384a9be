"""What the rows and columns of a grid hold: ids, annotation, factor rows and measurements."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genesieve.arrays import Bools, Ints
from genesieve.errors import InputError, listing
from genesieve.tables.cells import NUMBER, TEXT
from genesieve.tables.grid import Grid
from genesieve.tables.levels import typed
from genesieve.tables.table import Side, Table, numbered
from genesieve.tables.vocabulary import ANNOTATION, IDENTIFIER, TOTAL, UNNAMED

_MOST_FACTOR_ROWS = 20
_COUNTER_ROWS = r"^(__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)|N_(unmapped|multimapping|noFeature|ambiguous))$"  # noqa: E501


def text_columns(grid: Grid) -> Bools:
    """Columns of text, as against columns of numbers with a factor row above or a slip in them."""
    texts, numbers = (grid.kinds == TEXT).sum(axis=0), (grid.kinds >= NUMBER).sum(axis=0)
    is_text = texts > numbers
    for column in np.flatnonzero((texts > 0) & ~is_text):
        is_text[column] = grid.header[column] in ANNOTATION or grid.header[column] in IDENTIFIER
    return is_text


def counts_rows(grid: Grid) -> bool:
    """Whether the first column holds only the row numbers that R and pandas write."""
    first = grid.numbers[:, 0]
    return grid.header[0] in UNNAMED and first[0] in (0, 1) and bool((np.diff(first) == 1).all())


def id_column(grid: Grid, is_text: Bools) -> int | None:
    texts = np.flatnonzero(is_text)[:50].tolist()
    if texts == [0]:
        return 0
    distinct = [column for column in texts if 2 * grid.distinct(column) > len(grid.lines)]
    if is_text[0]:
        return 0 if 0 in distinct or not distinct or grid.header[0] in IDENTIFIER else distinct[0]
    if grid.header[0] in IDENTIFIER and not (counts_rows(grid) and distinct):
        return 0
    if distinct:
        return next((column for column in distinct if grid.header[column] in IDENTIFIER), distinct[0])
    first = grid.numbers[:, 0]
    # Distinct whole numbers before fractions are ids. Before more whole numbers they may be one sample's counts.
    is_whole = np.isfinite(first).all() and not (first % 1).any()
    rest = grid.numbers[:100, 1:]
    stands_out = (np.diff(first) > 0).all() or (np.nan_to_num(rest, posinf=0, neginf=0) % 1).any()
    return 0 if is_whole and stands_out and grid.unit != "position" and grid.distinct(0) == len(first) else None


def wide_table(grid: Grid, key: int | None, is_text: Bools, factor_rows: int | None = None) -> Table:
    """`key` is the column of ids."""
    is_value = ~is_text
    if key is not None:
        is_value[key] = False
    if key != 0 and counts_rows(grid):
        is_value[0] = False
    if factor_rows is None:
        factor_rows = _count_factor_rows(grid, is_value) if key is not None else 0
    columns = np.flatnonzero(is_value)
    if not len(columns):
        raise InputError(
            f"{grid.name} has no column of numbers: {grid.unit} {grid.lines[-1]} holds "
            f"{listing((grid.cell(-1, column)[:40] for column in range(min(len(grid.header), 4))), 4)}. A table of "
            "measurements is needed here, with its cells separated by tabs, commas or semicolons."
        )
    names = [grid.header[column] for column in columns.tolist()]
    _check_header(grid, names, columns, key)
    _refuse_spoiled_columns(grid, is_text, columns, key)
    above = None
    if factor_rows:
        cells = [grid.text(column)[:factor_rows].to_pylist() for column in columns.tolist()]
        headings = [grid.cell(row, key or 0).lstrip("#") or f"row {grid.lines[row]}" for row in range(factor_rows)]
        above = typed(pd.DataFrame(cells, columns=headings))
        grid = grid.keep(np.arange(len(grid.lines)) >= factor_rows)
    if key is not None:
        grid = _without_summaries(grid, key)
    values, notes = grid.values(columns)
    beside = [column for column in np.flatnonzero(is_text).tolist() if column != key]
    details = typed(grid.frame(beside)) if beside else None
    rows = numbered(len(values), details) if key is None else Side(_ids(grid, key), details)
    table = Table(grid.name, values, rows, Side(pd.Index(names), above), notes=grid.notes + notes)
    return table if key is None else replace(table, corner=grid.header[key])


def _count_factor_rows(grid: Grid, is_value: Bools) -> int:
    """The rows from the top down to the last one that has text under most of the headings."""
    top = grid.kinds[: min(_MOST_FACTOR_ROWS, len(grid.lines) - 1), is_value]
    texts, numbers = (top == TEXT).sum(axis=1), (top >= NUMBER).sum(axis=1)
    found = (texts > numbers) & (texts > 1)
    return int(np.argmin(np.append(found, False)))


def _check_header(grid: Grid, names: list[str], columns: Ints, key: int | None) -> None:
    if "" in names:
        raise InputError(
            f"{grid.name}: column {columns[names.index('')] + 1} has values but no name in the header. "
            "Name it or remove it; a number with a decimal comma needs quotes in a comma-separated file."
        )
    if key is not None and grid.header[key] in IDENTIFIER:
        return
    # Names may be numbers, as in a spectrum, but then they run in order.
    numbers = pd.to_numeric(pd.Series(names[:200]), errors="coerce").to_numpy(float)
    steps = np.diff(numbers)
    if grid.unit != "position" and np.isfinite(numbers).all() and not ((steps > 0).all() or (steps < 0).all()):
        raise InputError(
            f"{grid.name} seems to have no header: its first row holds {listing(grid.header, 4)}. "
            "Add a row of names above it or, if these are the names, head the first column 'id'."
        )


def _refuse_spoiled_columns(grid: Grid, is_text: Bools, columns: Ints, key: int | None) -> None:
    """Text that is nearly numbers, such as 12% or 3.5 mM, is a sample gone wrong and not annotation."""
    for column in np.flatnonzero(is_text).tolist():
        if column != key and columns[0] < column and grid.header[column] not in ANNOTATION:
            is_among_values = column < columns[-1] and (grid.kinds[:, column] >= NUMBER).any()
            nearly = pc.match_substring_regex(grid.text(column)[:100], r"^[-+(]?\d*[.,]\d+( ?%|\)|-)?$")
            if is_among_values or pc.mean(nearly).as_py() > 0.5:
                grid.values(np.array([column]))


def _without_summaries(grid: Grid, key: int) -> Grid:
    last = grid.cell(-1, key)
    if last in TOTAL and len(grid.lines) > 1:
        grid = grid.keep(grid.lines != grid.lines[-1], f"{grid.name}: left out the last row, {last!r}.")
    if grid.cell(-1, key).startswith("__") or grid.cell(0, key).startswith("N_"):
        counters = pc.match_substring_regex(grid.text(key), _COUNTER_ROWS).to_numpy(zero_copy_only=False)
        names = listing(grid.text(key).filter(counters))
        grid = grid.keep(~counters, f"{grid.name}: left out the counts of unassigned reads, {names}.")
    return grid


def _ids(grid: Grid, key: int) -> pd.Index:
    ids, blank = grid.labels(key), grid.kinds[:, key] == 0
    return ids.where(~blank, pd.Index([f"{grid.unit} {line}" for line in grid.lines])) if blank.any() else ids
