"""What a design says about which samples should be alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.linalg import indicators, span, without
from genesieve.prepare.factors import Factor, as_factor, covariate_columns, crossed


def group_sums(values: Floats, codes: Ints) -> Floats:
    """The sums of the rows of a matrix that share a code. Every code from 0 to the largest occurs."""
    order = np.argsort(codes, kind="stable")
    sizes = np.bincount(codes)
    if sizes.min() == sizes.max():  # as for pairs; reduceat is several times slower
        return values[order].reshape(len(sizes), sizes[0], -1).sum(axis=1)
    return np.add.reduceat(values[order], np.cumsum(sizes) - sizes, axis=0)


@dataclass(frozen=True)
class Grouping:
    columns: Floats  # samples x the model's columns, without an intercept; none where there is no model
    cells: Ints  # per sample, a position in `cell_names`
    cell_names: list[str]
    blocks: Floats  # samples x the columns of blocks or covariates
    subjects: Ints | None

    @classmethod
    def of(
        cls,
        samples: int,
        sheet: pd.DataFrame | None = None,
        columns: Floats | None = None,
        factors: Sequence[str] = (),
        blocks: Sequence[str] = (),
        subjects: Ints | None = None,
    ) -> "Grouping":
        """The cells are the combinations of the sheet's `factors` that occur."""
        nothing = np.empty((samples, 0))
        cells = Factor("", [""], np.zeros(samples, np.intp))
        block_columns: Floats = nothing
        if sheet is not None:
            by_name = {str(name): name for name in sheet.columns}
            if len(factors):
                cells = crossed("", [as_factor(sheet[by_name[name]]) for name in factors])
            if len(blocks):
                block_columns = covariate_columns(sheet[[by_name[name] for name in blocks]])[0]
        return cls(nothing if columns is None else columns, cells.codes, cells.levels, block_columns, subjects)

    @property
    def has_model(self) -> bool:
        return self.columns.shape[1] > 0

    @cached_property
    def members(self) -> Floats:
        """Cells x samples: 1 where the sample is in the cell."""
        return np.ascontiguousarray(indicators(self.cells).T)

    @cached_property
    def effects(self) -> Floats:
        """An orthonormal basis of the centred model columns."""
        return span(self.columns - self.columns.mean(axis=0))

    @cached_property
    def explained(self) -> Floats:
        """An orthonormal basis of the intercept, the model and the blocks."""
        return span(np.column_stack([np.ones(len(self.cells)), self.effects, self.blocks]))

    def residuals(self, values: Floats) -> tuple[Floats, int]:
        """What the model, the blocks and the subjects leave of `values` (samples x genes), and its degrees of freedom.

        Subjects stay in if they would leave nothing.
        """
        if self.subjects is not None:
            varying = self._within_subjects(self.explained)
            basis = span(varying[:, np.linalg.norm(varying, axis=0) > 1e-9])
            df = len(values) - len(np.unique(self.subjects)) - basis.shape[1]
            if df > 0:
                return without(self._within_subjects(values), basis), df
        return without(values, self.explained), len(values) - self.explained.shape[1]

    def _within_subjects(self, values: Floats) -> Floats:
        codes = np.unique(np.asarray(self.subjects), return_inverse=True)[1]
        return values - (group_sums(values, codes) / np.bincount(codes)[:, None])[codes]

    @cached_property
    def smallest(self) -> int:
        """One over the largest leverage, which in a full factorial is the smallest cell's size. Else a tenth, or 3."""
        if not self.has_model:
            return max(3, len(self.cells) // 10)
        return round(1 / (1 / len(self.cells) + (self.effects**2).sum(axis=1).max()))

    @cached_property
    def units(self) -> Ints:
        """Codes that samples share when they are of one subject in one cell."""
        if self.subjects is None:
            return np.arange(len(self.cells))
        return np.unique(self.subjects * len(self.cell_names) + self.cells, return_inverse=True)[1]
