"""Which tables a result's folder holds, and what its files are called."""

import re
from collections.abc import Iterable

import pandas as pd

from genesieve.results import Result

# By job: the attributes that become tables.
_TABLES = {
    "screen": ("table", "slopes", "scores", "overlap", "quality"),
    "pva": ("table", "steps", "slopes", "cv_r2", "quality"),
    "validate-screen": ("runs", "planted", "quality"),
    "asca": ("table", "terms", "limits", "means", "scores", "loadings", "scree", "classes", "profiles", "quality"),
    "study": ("runs", "summaries", "tests", "averages"),
    "simulate": ("truth", "patterns", "coefficients"),
}
_RENAMED = {"table": "genes", "quality": "samples"}
_MANY_SLOPES = 100_000  # past which all their digits would make a folder too large to send
_LONGEST_NAME = 60


def tables_of(result: Result) -> dict[str, pd.DataFrame]:
    """By the path of each table's file within the folder."""
    found = {_RENAMED.get(name, name): getattr(result, name) for name in _TABLES[result.job]}
    if result.job in ("screen", "pva"):
        found["links"] = result.links()  # type: ignore[attr-defined]
        if found["slopes"].size > _MANY_SLOPES:
            found["slopes"] = found["slopes"].round(3)
    if result.job == "validate-screen":
        found["sensitivity"] = result.overview()
    if result.job == "asca":
        contrasts = result.contrasts  # type: ignore[attr-defined]
        found |= {f"contrasts/{file}": contrasts[name] for name, file in file_names(contrasts).items()}
    return {f"{name}.tsv": pd.DataFrame(table) for name, table in found.items() if table is not None}


def file_names(names: Iterable[str]) -> dict[str, str]:
    """A name for each that every file system takes, and that differs from the others by more than case."""
    files: dict[str, str] = {}
    taken = {"con", "prn", "aux", "nul", *(f"{port}{digit}" for port in ("com", "lpt") for digit in range(10))}
    for name in names:
        words = re.sub(r"[^\w+.-]+", "_", name.replace(":", "_x_")).strip("_.-")
        stem = file = words[:_LONGEST_NAME] or "unnamed"
        copy = 1
        while file.casefold() in taken:
            file = f"{stem}_{(copy := copy + 1)}"
        taken.add(file.casefold())
        files[name] = file
    return files
