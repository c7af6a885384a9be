"""Reopen a result folder."""

import os
from typing import Any

import genesieve
from genesieve.errors import InputError
from genesieve.report.folder import FORMAT_VERSION, SUMMARY, as_folder, read_summary
from genesieve.report.saving import STORED
from genesieve.report.simulation import SimulationRecord
from genesieve.report.storing import read_stored

# Each is looked up when it is needed, so that opening one job's result does not import the others.
_KINDS = {
    "screen": lambda: genesieve.ScreenResult,
    "pva": lambda: genesieve.PvaResult,
    "validate-screen": lambda: genesieve.ValidationResult,
    "asca": lambda: genesieve.AscaResult,
    "study": lambda: genesieve.studies.StudyResult,
    "simulate": lambda: SimulationRecord,
}


def load(folder: str | os.PathLike[str]) -> Any:
    """The result that was saved in `folder`, whole: ready to plot, or to select from at another level.

    Nothing in the folder is run or unpickled.
    """
    path = as_folder(folder)
    if not os.path.isfile(path / SUMMARY):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise InputError(f"{path} is no result folder: it has no {SUMMARY}. Give the folder that a run wrote.")
    summary = read_summary(path) or {}
    version, job = summary.get("format_version"), str(summary.get("job"))
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, from genesieve {summary.get('package_version')}. This is genesieve "
            f"{genesieve.__version__}, which reads version {FORMAT_VERSION}. Upgrade genesieve to open it."
        )
    if version != FORMAT_VERSION or job not in _KINDS:
        raise InputError(f"{path / SUMMARY} is damaged, or was not written by genesieve. Copy the whole folder again.")
    kind = _KINDS[job]()
    try:
        result = read_stored(kind, path / STORED)
    except Exception as error:  # zipfile, NumPy, JSON and pandas each have their own for a broken file
        raise InputError(
            f"{path / STORED} is missing, damaged or cut short. Copy the whole folder again, or repeat the run."
        ) from error
    if not isinstance(result, kind):
        raise InputError(f"{path / STORED} does not belong with its {SUMMARY}. Copy the whole folder again.")
    return result
