"""A matrix ready for analysis: which variables take part, on what scale, handed out block by block."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Bools, Floats, Ints
from genesieve.errors import InputError, counted, listing
from genesieve.prepare.absences import Absences
from genesieve.prepare.grouping import Grouping
from genesieve.prepare.scan import Scan, column_parts
from genesieve.prepare.transforms import Transform
from genesieve.tables.matrix import Matrix

STATUSES = ("analysed", "constant", "too few values", "too few reads", "at a ceiling")

_ANCHORS = 500


@dataclass(frozen=True)
class Prepared:
    """The input matrix is never copied: each block is read from it and transformed when it is asked for."""

    matrix: Matrix
    noun: str  # "gene" or "response"
    facts: Scan  # of the values before any transform
    status: Ints  # per input variable, a position in STATUSES
    transform: Transform
    grouping: Grouping
    notes: list[str]
    choices: dict[str, Any] = field(default_factory=dict)  # see `decisions`
    shifts: Floats | None = None  # per sample, the log2 of its size factor; None if the samples were left alone
    depths: Floats | None = None  # counts: each sample's reads
    runs: Ints | None = None  # the technical replicates in each sample
    quantiles: Floats | None = None  # samples x analysed variables, under quantile normalisation
    absences: Absences | None = None  # where gaps are evidence
    logged: Bools | None = None  # per input variable, where only some take the transform

    @cached_property
    def kept(self) -> Ints:
        """The input positions of the variables that are analysed."""
        return np.flatnonzero(self.status == 0)

    @cached_property
    def ids(self) -> pd.Index:
        return self.matrix.ids if self._all_kept else self.matrix.ids[self.kept]

    @cached_property
    def has_gaps(self) -> bool:
        return bool(((self.facts.present < len(self.matrix.samples)) & (self.status == 0)).any())

    @property
    def word(self) -> str:
        """What the notes call a variable: "response", or the table's own noun, such as "protein"."""
        return self.matrix.noun if self.noun == "gene" else self.noun

    @property
    def decisions(self) -> dict[str, Any]:
        """What was done to the values, as JSON. docs/values.md lists the keys."""
        defaults = {"normalisation": "none", "replicates": None, "shift_follows_design": None}
        return {
            "scale": self.transform.kind,
            "offset": self.transform.offset,
            "zeros": "missing" if self.transform.zeros_missing else "measured",
            "absence": self.absences is not None,
            "transform": asdict(self.transform),
            "noun": self.matrix.noun,
            "symbols": self.matrix.symbols,
            **defaults,
            **self.choices,
        }

    @property
    def _all_kept(self) -> bool:
        return len(self.kept) == len(self.status)

    def parts(self) -> list[slice]:
        """Cache-sized slices over the analysed variables."""
        return column_parts(len(self.matrix.samples), len(self.kept))

    def block(self, part: slice | Ints = slice(None)) -> Floats:
        """A new float64 array, samples x some analysed variables, transformed and normalised, with NaN at gaps.

        Without a model, a gap that is evidence holds a low value. With one, `observations` gives such values.
        """
        values = self.measured(part)
        return values if self.absences is None or self.grouping.has_model else self.absences.filled(values)

    def measured(self, part: slice | Ints = slice(None)) -> Floats:
        """As `block`, with NaN at every gap."""
        if self.quantiles is not None:
            return self.quantiles[:, part].copy()
        values = self._as_given(part)
        if self.logged is None:
            return self.transform.analysed(values, self.shifts)
        logged = self.logged[self.kept[part]]
        values[:, logged] = self.transform.analysed(values[:, logged])
        return values

    def observations(self, part: slice | Ints = slice(None)) -> tuple[Floats, Floats | None]:
        """Values for a test that can weigh them, and the variance that each has on top of its gene's own.

        Returns
        -------
        values : (samples, genes)
            As `measured`, with a pseudo-value at each gap that is evidence. NaN carries no information.
        extra_variance : (samples, genes), or None where it is 0 throughout
            Above 0 at the pseudo-values, and only there.
        """
        values = self.measured(part)
        return (values, None) if self.absences is None else self.absences.weighed(values)

    def absent(self) -> pd.Categorical:
        """For each analysed variable, the design's cells in which it has no value, or no read: "ctrl:0; ctrl:24"."""
        names = self.grouping.cell_names
        empty = self.empty_cells(self.grouping.members)
        some = empty.any(axis=0)
        patterns, found = np.unique(empty.T[some], axis=0, return_inverse=True)
        codes = np.full(len(self.kept), -1, np.int32)
        codes[some] = found.ravel()
        texts = ["; ".join(compress(names, pattern)) for pattern in patterns]
        return pd.Categorical.from_codes(codes, pd.Index(texts, dtype=str), validate=False)

    def empty_cells(self, members: Floats) -> Bools:
        """Cells x analysed variables: where there is no value, or no read. `members` is cells x samples, of 0 and 1."""
        empty = np.zeros((len(members), len(self.kept)), bool)
        suspects = np.flatnonzero(self._may_be_absent(members.sum(axis=1).min())[self.kept])
        for part in column_parts(len(self.matrix.samples), len(suspects)):
            empty[:, suspects[part]] = members @ self._is_seen(suspects[part]) == 0
        return empty

    def _may_be_absent(self, smallest_cell: float) -> Bools:
        """Per input variable. Counts that are 0 in a share f of the samples have a variance over f times mean^2."""
        facts = self.facts
        samples = len(self.matrix.samples)
        if self.transform.kind == "counts":
            return (facts.present < samples) | (facts.variance > smallest_cell / samples * facts.mean**2)
        return facts.present <= samples - smallest_cell

    def anchors(self) -> pd.Series:
        """The mean analysed values of some well-measured genes, for `Transform.shifts_against`. Empty if unshifted."""
        if self.transform.by_totals:  # every read counts, and no gene's level does
            return pd.Series(0.0, self.matrix.ids.rename(self.noun))
        positions = np.empty(0, np.intp)
        if self.decisions["normalisation"] != "none":
            upper = np.argsort(self.facts.mean[self.kept], kind="stable")[len(self.kept) // 2 :]
            positions = upper[:: math.ceil(len(upper) / _ANCHORS)]
        return pd.Series(
            pd.DataFrame(self.measured(positions)).mean().to_numpy(), self.ids[positions].rename(self.noun)
        )

    def _as_given(self, part: slice | Ints) -> Floats:
        return self.matrix.block(part if self._all_kept else self.kept[part])

    def _is_seen(self, part: slice | Ints) -> Bools:
        values = self.transform.cleaned(self._as_given(part))
        return values > 0 if self.transform.kind == "counts" else ~np.isnan(values)

    def noted(self, *notes: str) -> "Prepared":
        return replace(self, notes=[*self.notes, *notes])

    def decided(self, **choices: Any) -> "Prepared":
        return replace(self, choices={**self.choices, **choices})

    def set_aside(self, unusable: Bools, status: str) -> "Prepared":
        """Leave out the input variables marked, with a note that names them."""
        unusable = unusable & (self.status == 0)
        if not unusable.any():
            return self
        names = listing(self.matrix.ids[unusable], 5)
        note = f"Set aside {counted(int(unusable.sum()), self.word)} ({status}): {names}."
        codes = np.where(unusable, STATUSES.index(status), self.status)
        if codes.all():
            raise InputError(f"No {self.word} is left to analyse. {' '.join([*self.notes, note])} Check the table.")
        return replace(self, status=codes, notes=[*self.notes, note])

    def usable(self, enough: int | None = None) -> "Prepared":
        """Set aside the constant variables, and those with fewer than `enough` values: by default half, or 10."""
        samples = len(self.matrix.samples)
        enough = enough or min(int(np.clip(math.ceil(samples / 2), 3, 10)), samples)
        prepared = self.set_aside(self.facts.present < enough, "too few values")
        return prepared.set_aside(self.facts.constant, "constant")

    def gaps_noted(self) -> "Prepared":
        if not self.has_gaps:
            return self
        treatment = "Only the values that are present count as evidence."
        if self.absences is not None:
            treatment = "Gaps follow low abundance, so they count as evidence of a low level."
        samples = len(self.matrix.samples)
        missing = samples - self.facts.present[self.kept]
        return self.noted(
            f"{counted(int(missing.sum()), 'value')} ({missing.mean() / samples:.1%}) missing in "
            f"{counted(int(np.count_nonzero(missing)), self.word)}. {treatment}"
        )

    def annotation_columns(self, columns: Iterable[str]) -> list[str]:
        """The names that the annotation has in `table(columns)`: its own, unless a computed column has that name."""
        taken = {*columns, "status", self.noun}
        return [f"annotation.{name}" if name in taken else str(name) for name in self.matrix.annotation.columns]

    def table(self, columns: Mapping[str, Any]) -> pd.DataFrame:
        """Columns over the analysed variables, as a table of every input variable with its status and annotation."""
        data: dict[str, Any] = {name: widen(values, self.kept, len(self.status)) for name, values in columns.items()}
        data["status"] = pd.Categorical.from_codes(self.status, STATUSES, validate=False)
        for name, (_, values) in zip(self.annotation_columns(columns), self.matrix.annotation.items(), strict=True):
            data[name] = values.array
        return pd.DataFrame(data, index=self.matrix.ids.rename(self.noun), copy=False)


def widen(values: Any, kept: Ints, size: int) -> Any:
    """An array over the `kept` variables as one over all, with the others missing, or false."""
    if len(kept) == size:
        return values
    source = np.full(size, -1)
    source[kept] = np.arange(len(kept))
    return pd.api.extensions.take(values, source, allow_fill=True, fill_value=False if values.dtype == bool else np.nan)
