"""A table of numbers whose orientation is still open, and the ways in which its samples may be named."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.arrays import Ints
from genesieve.errors import InputError, check_choice, counted, listing
from genesieve.tables.matrix import Matrix
from genesieve.tables.names import has_repeats, text_index, told_apart, without_folders
from genesieve.tables.vocabulary import ANNOTATION, FACTOR, SAMPLE, VARIABLE

Axis: TypeAlias = Literal["rows", "columns"]
ACROSS: dict[Axis, Axis] = {"rows": "columns", "columns": "rows"}

_MANY_SAMPLES = 5000


class UndecidedError(InputError):
    """A sound file that can be read in more than one way."""


@dataclass(frozen=True)
class Side:
    """The rows or the columns of a table."""

    labels: pd.Index  # text; "0", "1", ... where there are none
    details: pd.DataFrame | None = None  # text that stands beside them, by position
    named: bool = True


@dataclass(frozen=True)
class Naming:
    """One guess at where a table's sample names are."""

    axis: Axis
    names: pd.Index
    column: str | None = None  # the column or row of details that holds them
    named: bool = True
    heading: str = ""  # what the table calls them


def numbered(count: int, details: pd.DataFrame | None = None) -> Side:
    return Side(text_index(pd.RangeIndex(count)), details, named=False)


def details_as_names(axis: Axis, details: pd.DataFrame | None) -> Iterator[Naming]:
    for name, column in () if details is None else details.items():
        if column.dtype.kind not in "bc" and column.nunique() > len(column) / 2:
            yield Naming(axis, text_index(column), name, heading=str(name))


@dataclass(frozen=True)
class Table:
    name: str  # for messages
    values: NDArray[Any]  # rows x columns as they stand in the source
    rows: Side
    columns: Side
    form: str = "table"
    samples: Axis | None = None  # where the user or the format says so
    corner: str = ""  # the heading of the row labels
    bare: bool = False  # an array, which is joined by position
    notes: list[str] = field(default_factory=list)
    in_memory: bool = True
    wanted: Sequence[str] | None = None  # the only variables to keep

    def side(self, axis: Axis) -> Side:
        return self.rows if axis == "rows" else self.columns

    def stated_axis(self) -> Axis | None:
        """Where the samples are, if the user, the format or the headings say so."""
        if self.samples:
            return self.samples
        if self.corner in VARIABLE or self.rows.labels[0] in FACTOR or _has_factors(self.columns):
            return "columns"
        # UCSC Xena heads its column of genes "sample".
        is_too_long = not self.in_memory and len(self.values) > max(self.values.shape[1], _MANY_SAMPLES)
        if (self.corner in SAMPLE and not is_too_long) or (not self.rows.named and _has_factors(self.rows)):
            return "rows"
        return None

    def likely_axis(self, role: str = "expression") -> Axis:
        if stated := self.stated_axis():
            return stated
        is_tall = role == "expression" and len(self.values) > self.values.shape[1]
        return "columns" if is_tall and (self.rows.named or self.columns.named) else "rows"

    def naming_alone(self) -> Naming:
        """Where the samples are when no other table tells."""
        rows, columns = self.values.shape
        if rows == columns > 1 and not self.in_memory and not self.stated_axis():
            raise UndecidedError(
                f"{self.name} has {rows:,} rows and {rows:,} columns of numbers, and nothing tells which are the "
                "samples. Say so with samples='rows' or 'columns', or head the first column 'sample' or 'gene'."
            )
        return self.naming(self.likely_axis())

    def namings(self, role: str = "expression") -> Iterator[Naming]:
        """The likeliest come first. A file's row numbers are never names."""
        likely = self.likely_axis(role)
        for axis in [likely] if self.samples else [likely, ACROSS[likely]]:
            if self.side(axis).named or (self.in_memory and axis == (self.samples or "rows")):
                yield self.naming(axis)
            yield from details_as_names(axis, self.side(axis).details)

    def naming(self, axis: Axis) -> Naming:
        side = self.side(axis)
        heading = self.corner if axis == "rows" else "sample" if self.corner in VARIABLE else ""
        return Naming(axis, side.labels, named=side.named, heading=heading)


def _has_factors(side: Side) -> bool:
    return side.details is not None and any(name in FACTOR for name in side.details.columns)


@dataclass(frozen=True)
class Oriented:
    """A table turned to samples x variables, with no value copied."""

    values: NDArray[Any]
    rows: Ints  # those that are samples, not numeric annotation
    names: list[str]  # of these rows
    ids: pd.Index  # each one once
    typed_ids: pd.Index
    annotation: pd.DataFrame | None
    factors: pd.DataFrame | None  # what the table says of every row
    notes: list[str]

    def matrix(self, chosen: Ints, samples: pd.Index) -> Matrix:
        annotation = pd.DataFrame(index=self.ids) if self.annotation is None else self.annotation.set_axis(self.ids)
        return Matrix(self.values, self.rows[chosen], samples, self.ids, annotation)


def orient(table: Table, naming: Naming, role: str, taken: Sequence[str] = (), known: Collection[str] = ()) -> Oriented:
    """`taken` are variables that describe the samples. `known` are samples, even if named like annotation."""
    values = table.values if naming.axis == "rows" else table.values.T
    samples, variables = table.side(naming.axis), table.side(ACROSS[naming.axis])
    ids, annotation, factors, notes = variables.labels, variables.details, samples.details, list(table.notes)
    names = [name.strip() for name in naming.names.tolist()]

    is_sample = np.ones(len(names), bool)
    if naming.axis == "columns" and naming.column is None:
        is_sample[:] = [name not in ANNOTATION or name.casefold() in known for name in names]
        found = {names[row]: _whole_if_possible(values[row]) for row in np.flatnonzero(~is_sample)}
        annotation = _with_columns(annotation, found)
    rows = np.flatnonzero(is_sample)
    names = without_folders([names[row] for row in rows.tolist()])

    may_lead = role == "expression" and table.form not in ("array", "AnnData")
    leading = list(takewhile(FACTOR.__contains__, ids[:20].tolist())) if may_lead else []
    moved = np.flatnonzero(ids.isin([*leading, *taken])) if taken else np.arange(len(leading))
    kept: slice | Ints | None = None
    if len(moved):
        factors = _with_columns(factors, {ids[column]: _whole_if_possible(values[:, column]) for column in moved})
        is_leading = moved[-1] == len(moved) - 1
        kept = slice(len(moved), None) if is_leading else np.delete(np.arange(len(ids)), moved)
    if table.wanted is not None:
        for name in pd.Index(table.wanted).difference(ids):
            check_choice(f"variable of {table.name}", name, ids.tolist())
        kept = np.setdiff1d(np.flatnonzero(ids.isin(table.wanted)), moved)
    if kept is not None:
        values, ids, annotation = values[:, kept], ids[kept], None if annotation is None else annotation.iloc[kept]
    if not len(rows) or not len(ids):
        raise InputError(
            f"{table.name} has no columns of measurements, only labels, factors and annotation. "
            "If it is the design, the tables are in the wrong order."
        )
    if naming.column is not None and factors is not None:
        factors = factors.drop(columns=naming.column)

    if table.form != "AnnData":
        for details, what in ((annotation, "annotation"), (factors, "facts about the samples")):
            if details is not None and details.shape[1]:
                notes.append(f"{table.name}: took {listing(details.columns)} as {what}, not as measurements.")
    distinct = told_apart(ids) if not table.bare and has_repeats(ids) else ids
    if distinct is not ids:
        again = ids[ids.duplicated()].unique()
        notes.append(
            f"{table.name}: {counted(len(again), 'id')} repeated ({listing(again, 5)}). All are kept, and told apart "
            f"as in {again[0] + '#2'!r}."
        )
    return Oriented(values, rows, names, distinct, ids, annotation, factors, notes)


def _whole_if_possible(numbers: NDArray[Any]) -> NDArray[Any]:
    is_whole = np.isfinite(numbers).all() and (np.abs(numbers) < 2**53).all() and not (numbers % 1).any()
    return np.array(numbers, np.int64 if is_whole else np.float64)


def _with_columns(frame: pd.DataFrame | None, columns: dict[str, NDArray[Any]]) -> pd.DataFrame | None:
    if not columns:
        return frame
    return pd.DataFrame(columns) if frame is None else frame.assign(**columns)
