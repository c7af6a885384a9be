"""Gene sets as users give them: GMT files, or a dict."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from genesieve.errors import InputError, option
from genesieve.tables import local_file, provenance, read_text

_GmtFile = str | os.PathLike[str]
GeneSets = _GmtFile | Sequence[_GmtFile] | Mapping[str, Iterable[object]] | None

_GMT = "A GMT file has a set on each line: its name, a description and its genes, with tabs between them."


@dataclass(frozen=True)
class Collection:
    members: dict[str, list[Any]]  # by set, as they were written
    inputs: dict[str, dict[str, str]]  # by role, for the result


def read_gene_sets(source: GeneSets) -> Collection | None:
    """Sets of one name must hold the same genes."""
    if source is None:
        return None
    if isinstance(source, Mapping):
        members = {str(name): _listed(name, genes) for name, genes in source.items()}
        return Collection(members, {"gene_sets": {"name": "in memory"}})
    paths = list(source) if isinstance(source, list | tuple) else [source]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError(
            f"{option('gene_sets')} takes the path of a GMT file, a list of paths, or a dict from each set's name to "
            f"its genes; got {type(source).__name__}."
        )
    members = {}
    inputs = {}
    for number, path in enumerate(paths, 1):
        _add_file(path, members)
        inputs["gene_sets" if number == 1 else f"gene_sets {number}"] = provenance(path) | {"role": "gene_sets"}
    return Collection(members, inputs)


def _listed(name: object, genes: Any) -> list[Any]:
    if isinstance(genes, str) or not isinstance(genes, Iterable):
        raise InputError(f"The gene set {name!r} must be a list of ids or symbols; got {genes!r}.")
    return list(genes)


def _add_file(path: Any, members: dict[str, list[str]]) -> None:
    file = local_file(path)
    lines = [(number, line) for number, line in enumerate(read_text(file).decode().split("\n"), 1) if line.strip()]
    if not lines:
        raise InputError(f"{file.name} is empty. {_GMT}")
    for number, line in lines:
        # A spreadsheet pads short rows with tabs, and may quote a cell.
        cells = line.replace('"', "").split("\t")
        name = cells[0].strip()
        if len(cells) < 2 or not name:
            raise InputError(f"{file.name}, line {number}, is no gene set: {line[:60]!r}. {_GMT}")
        genes = list(filter(None, cells[2:]))
        if members.setdefault(name, genes) is not genes and set(members[name]) != set(genes):
            raise InputError(f"{file.name}, line {number}: an earlier set is also named {name!r}. Rename one.")
