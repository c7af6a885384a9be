"""A table of numbers whose orientation is still open, and the ways in which its samples may be named."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.arrays import Ints
from genesieve.errors import InputError, counted, listing
from genesieve.tables.matrix import Matrix
from genesieve.tables.names import text_index, told_apart, without_folders
from genesieve.tables.vocabulary import ANNOTATION, FACTOR, SAMPLE, VARIABLE

Axis: TypeAlias = Literal["rows", "columns"]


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


def numbered(count: int, details: pd.DataFrame | None = None) -> Side:
    return Side(text_index(pd.RangeIndex(count)), details, named=False)


def details_as_names(axis: Axis, details: pd.DataFrame | None) -> Iterator[Naming]:
    for name, column in () if details is None else details.items():
        if column.dtype.kind not in "bc" and column.nunique() > len(column) / 2:
            yield Naming(axis, text_index(column), name)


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

    def side(self, axis: Axis) -> Side:
        return self.rows if axis == "rows" else self.columns

    def likely_axis(self, role: str = "expression") -> Axis:
        """Where the samples are when no other table tells."""
        if self.samples:
            return self.samples
        if self.corner in SAMPLE or self.corner in VARIABLE:
            return "rows" if self.corner in SAMPLE else "columns"
        if role != "expression" or not (self.rows.named or self.columns.named):
            return "rows"
        return "rows" if self.values.shape[0] <= self.values.shape[1] else "columns"

    def namings(self) -> Iterator[Naming]:
        """The likeliest and cheapest come first."""
        is_tall = self.values.shape[0] > self.values.shape[1] and self.columns.named
        axes: Sequence[Axis] = (
            [self.samples] if self.samples else ["columns", "rows"] if is_tall else ["rows", "columns"]
        )
        for axis in axes:
            if self.side(axis).named or axis == (self.samples or "rows"):
                yield self.naming(axis)
            if self.side(axis).details is not None:
                yield from details_as_names(axis, self.side(axis).details)

    def naming(self, axis: Axis) -> Naming:
        side = self.side(axis)
        return Naming(axis, side.labels, named=side.named)


@dataclass(frozen=True)
class Oriented:
    """A table turned to samples x variables, with no value copied."""

    values: NDArray[Any]
    rows: Ints  # those that are samples, not numeric annotation
    names: list[str]  # of these rows
    ids: pd.Index  # as typed
    annotation: pd.DataFrame | None
    factors: pd.DataFrame | None  # what the table says of every row
    notes: list[str]

    def matrix(self, chosen: Ints, samples: pd.Index) -> Matrix:
        ids = self.ids if self.ids.is_unique else told_apart(self.ids)
        annotation = pd.DataFrame(index=ids) if self.annotation is None else self.annotation.set_axis(ids)
        return Matrix(self.values, self.rows[chosen], samples, ids, annotation)


def orient(table: Table, naming: Naming, role: str, taken: Sequence[str] = ()) -> Oriented:
    """`taken` names variables that describe the samples, whatever their values."""
    values = table.values if naming.axis == "rows" else table.values.T
    samples, variables = table.side(naming.axis), table.side("columns" if naming.axis == "rows" else "rows")
    ids, annotation, factors, notes = variables.labels, variables.details, samples.details, list(table.notes)
    names = [name.strip() for name in naming.names.tolist()]

    is_sample = np.ones(len(names), bool)
    if naming.axis == "columns" and naming.column is None:
        is_sample[:] = [name not in ANNOTATION for name in names]
        found = {names[row]: _whole_if_possible(values[row]) for row in np.flatnonzero(~is_sample)}
        annotation = _with_columns(annotation, found)
    rows = np.flatnonzero(is_sample)
    names = without_folders([names[row] for row in rows.tolist()])

    leading = (
        list(takewhile(FACTOR.__contains__, ids[:20].tolist()))
        if role == "expression" and table.form != "array"
        else []
    )
    moved = np.flatnonzero(ids.isin([*leading, *taken])) if taken else np.arange(len(leading))
    if len(moved):
        factors = _with_columns(factors, {ids[column]: _whole_if_possible(values[:, column]) for column in moved})
        is_leading = moved[-1] == len(moved) - 1
        kept = slice(len(moved), None) if is_leading else np.delete(np.arange(len(ids)), moved)
        values, ids, annotation = values[:, kept], ids[kept], None if annotation is None else annotation.iloc[kept]
    if not len(rows) or not len(ids):
        raise InputError(f"{table.name} has no columns of measurements, only labels and annotation. Check the file.")
    if naming.column is not None and factors is not None:
        factors = factors.drop(columns=naming.column)

    if table.form != "AnnData":
        for details, what in ((annotation, "annotation"), (factors, "facts about the samples")):
            if details is not None and details.shape[1]:
                notes.append(f"{table.name}: took {listing(details.columns)} as {what}, not as measurements.")
    if not ids.is_unique:
        again = ids[ids.duplicated()].unique()
        notes.append(
            f"{table.name}: {counted(len(again), 'id')} repeated ({listing(again, 5)}). All are kept, and told apart "
            f"as in {again[0] + '#2'!r}."
        )
    return Oriented(values, rows, names, ids, annotation, factors, notes)


def _whole_if_possible(numbers: NDArray[Any]) -> NDArray[Any]:
    is_whole = np.isfinite(numbers).all() and (np.abs(numbers) < 2**53).all() and not (numbers % 1).any()
    return np.array(numbers, np.int64 if is_whole else np.float64)


def _with_columns(frame: pd.DataFrame | None, columns: dict[str, NDArray[Any]]) -> pd.DataFrame | None:
    if not columns:
        return frame
    return pd.DataFrame(columns) if frame is None else frame.assign(**columns)
