"""The checked, joined and prepared input that screening, PVA and validation share."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.errors import counted, listing
from genesieve.multiresponse import constants
from genesieve.multiresponse.cached import cached
from genesieve.multiresponse.covariance import Covariance, shrunk_covariance
from genesieve.multiresponse.permutation.strata import strata, with_outlying_alone
from genesieve.multiresponse.standardise import (
    Standardised,
    centred_basis,
    inverse_root,
    presence,
    standardise_responses,
    unit_columns,
)
from genesieve.multiresponse.units import Units, subject_units
from genesieve.prepare import Prepared, sample_quality
from genesieve.prepare.scan import in_parts
from genesieve.resampling import alongside, batches, in_threads
from genesieve.tables import require_memory

Value = TypeVar("Value")

_LEAST_BLOCKS = 8
_WIDENING = 4

# Below these, starting threads costs more than they save.
_MANY_SAMPLES = 300
_THREADED_VALUES = 1 << 21  # of the genes, and of their products with the responses


@dataclass(frozen=True)
class Problem:
    """The genes are never held whole here: each block is standardised when it is asked for."""

    genes: Prepared
    responses: Prepared
    sheet: pd.DataFrame | None
    covariates: list[Floats]  # model columns, for each column of the sheet
    values: Floats  # of the responses: transformed, with NaN at gaps
    rows: Ints | None  # the samples in use, if not all
    subjects: Ints | None  # by sample, from 0, if some subject has several
    centre: str
    h: float
    options: dict[str, Any]
    inputs: dict[str, dict[str, str]]
    notes: list[str]
    n_jobs: int

    @property
    def samples(self) -> int:
        return len(self.values)

    @property
    def room(self) -> int:
        """The most genes that can be fitted together, with one degree of freedom to spare."""
        if self.subjects is None:
            return self.samples - 2 - self.basis.shape[1]
        rows, fitted = self.units.fixed.shape
        return rows - fitted - 1

    @cached
    def columns(self) -> Floats:
        return np.hstack([np.empty((self.samples, 0)), *self.covariates])

    @cached
    def basis(self) -> Floats:
        """Orthonormal, centred columns that span the covariates."""
        return centred_basis(self.columns)

    @cached
    def standardised(self) -> Standardised:
        return standardise_responses(self.values, self.basis, self.centre)

    @cached
    def each_response(self) -> Floats:
        """Responses of mean 0 and deviation 1. Slopes are always on this scale, so that their signs can be read."""
        if self.centre == "each-response":
            return self.standardised.y
        return standardise_responses(self.values, self.basis, "each-response").y

    @cached
    def covariance(self) -> Covariance:
        return shrunk_covariance(self.standardised.z, self.h).without(self.basis)

    @cached
    def reference_genes(self) -> Ints:
        """Genes from all over the table, to learn about the samples from."""
        genes = self.genes
        ordered = genes.facts.order[genes.status[genes.facts.order] == 0]
        count = min(len(ordered), constants.REFERENCE_GENES)
        return np.searchsorted(genes.kept, ordered[np.arange(count) * len(ordered) // count])

    @cached
    def strata(self) -> Ints:
        """By sample: a code that those with the same factors and similar gaps share."""
        gaps: list[Bools] = [np.isnan(self.values)]
        if self.genes.has_gaps:
            gaps.append(np.isnan(self.gene_values(self.reference_genes)))
        return strata(np.zeros(self.samples, np.intp), self.covariates, [mask for mask in gaps if mask.any()])

    @cached
    def units(self) -> Units:
        precision = np.float32 if self.subjects is None else np.float64
        genes = self._gathered(self.unit_genes, self.samples, self.reference_genes, precision)
        if self.subjects is None:
            fixed = np.column_stack([np.full(self.samples, self.samples**-0.5), self.basis])
            return Units(fixed, with_outlying_alone(self.strata, genes))
        units = subject_units(self.subjects, self.basis, genes, self.values, self.each_response)
        examples = np.unique(self.subjects, return_index=True)[1]
        by_subject = [block[examples] for block in self.covariates if (block == block[examples][self.subjects]).all()]
        codes = strata(units.ranks, [block[units.owners] for block in by_subject], [])
        rows = units.rows(genes, None)
        rows *= inverse_root(np.bincount(units.ranks, squares(rows.T)) / np.bincount(units.ranks))[units.ranks, None]
        return replace(units, strata=with_outlying_alone(codes, rows))

    @cached
    def quality(self) -> pd.DataFrame:
        return sample_quality(self.genes, self.responses)

    def judging_samples(self) -> AbstractContextManager[None]:
        """Compute `quality` meanwhile. Neither it nor the other work on the samples can be cut into blocks of genes."""
        return alongside([lambda: self.quality], self.n_jobs if self.samples >= _MANY_SAMPLES else 1)

    def gene_values(self, part: slice | Ints) -> Floats:
        block = self.genes.block(part)
        return block if self.rows is None else block[self.rows]

    def unit_genes(self, part: slice | Ints) -> Floats:
        """Samples x genes: centred, free of the covariates, of length 1 and 0 at gaps."""
        block = self.gene_values(part)
        return unit_columns(block, self.basis, presence(block) if self.genes.has_gaps else None)

    def all_unit_genes(self) -> Floats:
        return self._gathered(self.unit_genes, self.samples, None, np.float64)

    def row_genes(self, part: slice | Ints, dtype: type = np.float32) -> Floats:
        """`unit_genes` on the rows of `units`."""
        genes = self.unit_genes(part)
        if self.subjects is not None:
            genes = self.units.rows(genes, np.isnan(self.gene_values(part)) if self.genes.has_gaps else None)
        return genes.astype(dtype, copy=False)

    def many_row_genes(self, genes: Ints | None = None) -> Floats:
        """`row_genes` of these genes, or of all."""
        return self._gathered(partial(self.row_genes, dtype=np.float64), len(self.units.strata), genes, np.float32)

    def _gathered(self, block: Callable[[slice | Ints], Floats], rows: int, genes: Ints | None, dtype: type) -> Floats:
        """A block at a time, so that the working copies stay small."""
        values: Floats = np.empty((rows, len(self.genes.ids if genes is None else genes)), dtype)

        def fill(part: slice) -> None:
            values[:, part] = block(part if genes is None else genes[part])

        list(in_parts(fill, self.samples, values.shape[1], self.n_jobs, "Standardising"))
        return values

    def in_blocks(self, test: Callable[[slice], Value], label: str) -> Iterator[Value]:
        """Yield a test of each block of genes against the responses, in order."""
        count = len(self.genes.ids)
        least = self.genes.parts()[0].stop
        # A test makes many short calls, for which threads take turns. So a long job has fewer, wider blocks.
        width = min(max(count // _LEAST_BLOCKS, least), _WIDENING * least)
        is_long = count * sum(self.values.shape) > _THREADED_VALUES
        return in_threads(test, batches(count, width), self.n_jobs if is_long else 1, label)

    def require_copies(self, copies: float, job: str) -> None:
        size = f"{counted(self.samples, 'sample')} x {counted(len(self.genes.ids), 'gene')}"
        require_memory(copies * 8 * self.samples * len(self.genes.ids), f"{job} on {size}")

    def test_notes(self) -> list[str]:
        """How the default rules grouped the samples."""
        sizes = np.bincount(self.units.strata)
        if self.subjects is not None:
            subjects = counted(int(self.subjects.max()) + 1, "subject")
            if len(self.units.strata) < self.samples:
                return [f"No response varies within a subject, so the means of the {subjects} were tested."]
            return [f"The samples come from {subjects}. Their means and the changes within them were tested together."]
        notes = []
        if (groups := int(self.strata.max()) + 1) > 1:
            notes.append(f"Samples were compared within {groups} groups that are alike in their covariates or gaps.")
        alone = (sizes[self.units.strata] == 1) & (np.bincount(self.strata)[self.strata] > 1)
        if alone.any():
            notes.append(
                f"{counted(int(alone.sum()), 'sample')} far from the others in expression can carry no finding alone: "
                f"{listing(self.genes.matrix.samples[alone], 5)}."
            )
        return notes

    def take(self, rows: Ints) -> "Problem":
        """The same problem on some of the samples, standardised afresh. Each such part gets one worker."""
        subjects = None if self.subjects is None else repeated(self.subjects[rows])
        covariates = [block[rows] for block in self.covariates]
        return replace(self, rows=rows, values=self.values[rows], covariates=covariates, subjects=subjects, n_jobs=1)


def repeated(subjects: Ints) -> Ints | None:
    """Codes from 0, or None if no subject has two samples."""
    levels, codes = np.unique(subjects, return_inverse=True)
    return codes if len(levels) < len(subjects) else None
