"""Write a result's folder."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from genesieve import __version__
from genesieve.errors import check_choice
from genesieve.report.command import repeat_command
from genesieve.report.file_names import file_names
from genesieve.report.jobs import presenter_for
from genesieve.report.text_files import write_ids, write_ranking, write_table
from genesieve.resampling import alongside
from genesieve.results import GeneResult, Result
from genesieve.storage.archive import ARCHIVE, plain, write_archive
from genesieve.storage.checksums import write_checksums
from genesieve.storage.folder import (
    SUMMARY,
    as_folder,
    files_in,
    input_in_the_way,
    replaced_files,
    staged,
)
from genesieve.storage.records import FORMAT_VERSION, format_of
from genesieve.tables import checksum

_FIGURE_FORMATS = ("png", "svg", "pdf")


def save(
    result: Result,
    folder: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    report: bool = True,
    xlsx: bool = False,
    figures: str | Iterable[str] = (),
    n_jobs: int = -1,
) -> Path:
    """See `Result.save`."""
    path = as_folder(folder)
    formats = figure_formats(figures)
    with staged(path, overwrite) as new:
        # A result knows no paths, only its inputs' names and checksums.
        inputs = {(source["name"], source.get("sha256")) for source in result.inputs.values()}
        for file in (path / name for name in replaced_files(path, overwrite)):
            if any(file.name == name and checksum(file) == digest for name, digest in inputs):
                raise input_in_the_way(path, file.name)
        fill(new, result, report=report, xlsx=xlsx, figures=formats, n_jobs=n_jobs)
    return path


def figure_formats(figures: str | Iterable[str]) -> list[str]:
    formats = list(figures) if isinstance(figures, Iterable) and not isinstance(figures, str) else [figures]
    for name in formats:
        check_choice("figure format", name, _FIGURE_FORMATS)
    return formats


def fill(
    folder: Path,
    result: Result,
    *,
    report: bool,
    xlsx: bool,
    figures: list[str],
    n_jobs: int,
    data: Mapping[str, pd.DataFrame] | None = None,
) -> None:
    """Write every file into an empty folder. `data` are simulated tables, by file name, to be read back as input."""

    def file(name: str) -> Path:
        (folder / name).parent.mkdir(exist_ok=True)
        return folder / name

    presenter = presenter_for(result)
    tables = presenter.tables()
    rankings = presenter.rankings()
    writers = [
        partial(write_archive, format_of(result.job).record(result), file(ARCHIVE)),
        *(
            partial(write_table, table, file(f"{name}.tsv"), n_jobs)
            for name, table in presenter.abridged(tables).items()
        ),
        *(partial(write_table, table, file(name), n_jobs, exact=True) for name, table in (data or {}).items()),
        *(partial(write_ids, names, file(f"{name}.txt")) for name, names in presenter.lists().items()),
        *(
            partial(write_ranking, rankings[name], file(f"ranked/{stem}.rnk"))
            for name, stem in file_names(rankings).items()
        ),
    ]
    # Compressing and formatting release the interpreter's lock, which drawing holds.
    with alongside(writers, n_jobs):
        if xlsx:
            from genesieve.report.workbook import write_workbook

            write_workbook(result, tables, file("results.xlsx"), n_jobs)
        if figures:
            from genesieve import plots

            for name, figure in plots.figures(result).items():
                for suffix in figures:
                    figure.savefig(file(f"figures/{name}.{suffix}"))
        if report:
            from genesieve.report.html.page import render

            file("report.html").write_bytes(render(result).encode(errors="replace"))  # a file's name may be no Unicode
    write_checksums(folder, files_in(folder))
    _write_summary(result, folder)


def _write_summary(result: Result, folder: Path) -> None:
    summary = {
        "package": "genesieve",
        "package_version": __version__,
        "format_version": FORMAT_VERSION,
        "job": result.job,
        "summary": result.summary().splitlines(),
        **({"n_selected": len(result.selected)} if isinstance(result, GeneResult) else {}),
        "options": result.options,
        "seed": result.options["seed"],
        "inputs": result.inputs,
        "notes": result.notes,
        "command": repeat_command(result),
        "files": files_in(folder),
    }
    (folder / SUMMARY).write_bytes(json.dumps(summary, indent=2, default=plain).encode() + b"\n")
