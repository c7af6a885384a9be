"""From a data argument to a table or a sheet, by the kind of file or object."""

import csv
import io
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from genesieve.errors import InputError, check_choice
from genesieve.tables.delimited import delimited_grid
from genesieve.tables.formats import check_geo_is_whole, grid_table
from genesieve.tables.frames import is_anndata, memory_table
from genesieve.tables.grid import Grid
from genesieve.tables.limits import check_cells
from genesieve.tables.opening import checksum, local_file, read_text, reporting_damage
from genesieve.tables.sheets import Sheet, grid_sheet, memory_sheet
from genesieve.tables.source import Data, File
from genesieve.tables.table import Table
from genesieve.tables.workbook import workbook_grid


def is_path(source: Data) -> bool:
    return isinstance(source, str | os.PathLike | File)


def instructions(source: Data, **given: Any) -> File:
    """How to read a source. For data in memory the path is empty."""
    how = source if isinstance(source, File) else File(source if is_path(source) else "")
    how = replace(how, **{option: value for option, value in given.items() if value is not None})
    if how.samples is not None:
        check_choice("place for the samples", how.samples, ("rows", "columns"))
    return replace(how, columns=(how.columns,)) if isinstance(how.columns, str) else how


def load_table(source: Data, role: str, n_jobs: int = 1, **given: Any) -> Table:
    if isinstance(source, Table):
        return source
    how = instructions(source, **given)
    name, content = _content(source, role, how, n_jobs)
    table = grid_table(content, how) if isinstance(content, Grid) else memory_table(name, content, how)
    samples = table.samples if how.samples is None or table.form == "long table" else how.samples
    return replace(table, samples=samples, in_memory=table.bare or not is_path(source), wanted=how.columns)


def load_sheet(source: Data, role: str) -> Sheet:
    how = instructions(source)
    name, content = _content(source, role, how, 1)
    sheet = grid_sheet(content) if isinstance(content, Grid) else memory_sheet(name, content)
    return replace(sheet, samples=how.samples, wanted=how.columns)


def provenance(source: Data, **given: Any) -> dict[str, str]:
    """A file's name, checksum and instructions, which are enough to repeat a run and give away no folder."""
    how = instructions(source, **given)
    record = {"name": "in memory"}
    if is_path(source):
        path = local_file(how.path)
        record = {"name": path.name, "sha256": checksum(path)}
    for option in ("samples", "sheet", "layer", "long", "columns"):
        if (value := getattr(how, option)) is not None:
            record[option] = as_row(value) if option in ("long", "columns") else str(value)
    return record


def as_row(names: Sequence[str]) -> str:
    """Names as one row of CSV, so that a comma within one survives."""
    text = io.StringIO()
    csv.writer(text).writerow(names)
    return text.getvalue().rstrip("\r\n")


def _content(source: Data, role: str, how: File, n_jobs: int) -> tuple[str, Any]:
    """A name for messages, and a grid or an object in memory."""
    name, content, is_workbook = f"The {role} table", source, False
    if is_path(source):
        path = local_file(how.path)
        name = path.name
        with reporting_damage(name, "a table"), path.open("rb") as stream:
            start = stream.read(8)
        # Instruments often write plain text into a file named .xls.
        is_workbook = start.startswith((b"PK", b"\xd0\xcf\x11\xe0")) and path.suffix.lower() != ".zip"
        content = workbook_grid(path, how.sheet, n_jobs) if is_workbook else _file_content(path, start, n_jobs)
    if how.sheet is not None and not is_workbook:
        raise InputError(f"{name} is no workbook, so it has no sheet {how.sheet!r}. Leave the option out.")
    if how.layer is not None and not is_anndata(content):
        raise InputError(f"{name} is no AnnData, so it has no layer {how.layer!r}. Leave the option out.")
    return name, content


def _file_content(path: Path, start: bytes, n_jobs: int) -> Any:
    if start.startswith(b"\x93NUMPY"):
        with reporting_damage(path.name, "a NumPy array of numbers"):
            return np.load(path, mmap_mode="r", allow_pickle=False)
    if start.startswith(b"PAR1") and path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        return _parquet(path)
    if start.startswith(b"\x89HDF"):
        return _h5ad(path)
    if path.suffix.lower() in (".rds", ".rdata", ".rda", ".pkl", ".pickle", ".mtx", ".pdf", ".json", ".npz"):
        raise InputError(f"{path.name}: genesieve does not read {path.suffix} files. Export the table as CSV.")
    data = read_text(path)
    check_geo_is_whole(path.name, data)
    return delimited_grid(path.name, data, n_jobs)


def _parquet(path: Path) -> Any:
    from pyarrow import parquet

    with reporting_damage(path.name, "Parquet"), path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        check_cells(path.name, file.metadata.num_rows, file.metadata.num_columns, 16)
        return file.read().to_pandas()


def _h5ad(path: Path) -> Any:
    try:
        import anndata
        import h5py
    except ImportError:
        raise InputError(f"Reading {path.name} needs anndata: pip install anndata.") from None
    with reporting_damage(path.name, "h5ad"):
        with h5py.File(path) as file:
            if "X" in file:
                rows, columns = file["X"].attrs.get("shape", getattr(file["X"], "shape", (0, 0)))
                check_cells(path.name, int(rows), int(columns), 4)
        return anndata.read_h5ad(path)
