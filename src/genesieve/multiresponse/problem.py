"""The checked, joined and prepared input that screening, PVA and validation share."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Bools, Floats, Ints
from genesieve.errors import InputError, check_choice, check_count, counted
from genesieve.multiresponse.covariance import Covariance, shrunk_covariance
from genesieve.multiresponse.standardise import (
    CENTRES,
    Standardised,
    centred_basis,
    presence,
    standardise_responses,
    unit_columns,
)
from genesieve.multiresponse.strata import strata
from genesieve.prepare import Prepared, covariate_columns, prepare_expression, prepare_responses
from genesieve.resampling import workers
from genesieve.tables import Data, SampleMap, join, require_memory

_LEAST_SAMPLES = 4
_GAP_GENES = 500
_SQUARE_MATRICES = 6  # that thresholding and its eigenvectors hold at once
_MOST_THRESHOLDED = 10_000


@dataclass(frozen=True)
class Problem:
    genes: Prepared
    responses: Prepared
    sheet: pd.DataFrame | None
    covariates: list[Floats]  # model columns, for each column of the sheet
    values: Floats  # of the responses: transformed, with NaN at gaps
    rows: Ints | None  # the samples in use, if not all
    centre: str
    h: float
    options: dict[str, Any]
    inputs: dict[str, dict[str, str]]
    notes: list[str]

    @property
    def samples(self) -> int:
        return len(self.values)

    @property
    def room(self) -> int:
        """The most genes that can be fitted together, with one degree of freedom to spare."""
        return self.samples - 2 - self.basis.shape[1]

    @cached_property
    def columns(self) -> Floats:
        return np.hstack([np.empty((self.samples, 0)), *self.covariates])

    @cached_property
    def basis(self) -> Floats:
        """Orthonormal, centred columns that span the covariates."""
        return centred_basis(self.columns)

    @cached_property
    def standardised(self) -> Standardised:
        return standardise_responses(self.values, self.basis, self.centre)

    @cached_property
    def each_response(self) -> Floats:
        """Responses of mean 0 and deviation 1. Slopes are always on this scale, so that their signs can be read."""
        if self.centre == "each-response":
            return self.standardised.y
        return standardise_responses(self.values, self.basis, "each-response").y

    @cached_property
    def covariance(self) -> Covariance:
        return shrunk_covariance(self.standardised.z, self.h).without(self.basis)

    @cached_property
    def strata(self) -> Ints:
        gaps: list[Bools] = [np.isnan(self.values)]
        if self.genes.has_gaps:
            step = -(-len(self.genes.ids) // _GAP_GENES)
            gaps.append(np.isnan(self.gene_values(np.argsort(self.genes.ids.to_numpy())[::step])))
        return strata(self.samples, self.covariates, [mask for mask in gaps if mask.any()])

    def gene_values(self, part: slice | Ints) -> Floats:
        block = self.genes.block(part)
        return block if self.rows is None else block[self.rows]

    def unit_genes(self, part: slice | Ints) -> Floats:
        """Samples x genes: centred, free of the covariates, of length 1 and 0 at gaps."""
        block = self.gene_values(part)
        return unit_columns(block, self.basis, presence(block) if self.genes.has_gaps else None)

    def all_unit_genes(self) -> Floats:
        genes = np.empty((self.samples, len(self.genes.ids)))
        for part in self.genes.parts():
            genes[:, part] = self.unit_genes(part)
        return genes

    def require_copies(self, copies: float, job: str) -> None:
        size = f"{counted(self.samples, 'sample')} x {counted(len(self.genes.ids), 'gene')}"
        require_memory(copies * 8 * self.samples * len(self.genes.ids), f"{job} on {size}")

    def shuffling_notes(self, level: float | None) -> list[str]:
        groups, notes = int(self.strata.max()) + 1, []
        if groups > 1:
            notes.append(f"Samples were shuffled within {groups} groups that are alike in their covariates or gaps.")
        if level is not None and math.lgamma(self.samples + 1) < -math.log(level):
            notes.append(f"{self.samples} samples have too few orders for any gene to reach level={level:g}.")
        return notes

    def take(self, rows: Ints) -> "Problem":
        """The same problem on some of the samples, standardised afresh."""
        return replace(self, rows=rows, values=self.values[rows], covariates=[block[rows] for block in self.covariates])


def load_problem(
    expression: Data,
    responses: Data,
    *,
    covariates: Data,
    centre: str,
    h: float,
    transform: str,
    response_transform: str,
    sample_map: SampleMap | None,
    annotation: Data,
    layer: str | None,
    seed: int,
    n_jobs: int,
) -> Problem:
    check_choice("centre", centre, CENTRES)
    if isinstance(h, bool) or not isinstance(h, Real) or not 0 <= float(h) < math.inf:
        raise InputError(f"h must be a number of 0 or more, such as the published 0.005; got {h!r}.")
    if responses is None:
        raise InputError("No responses were given. Pass a table with a column for each drug or trait.")
    workers(n_jobs)
    options = {
        "centre": centre,
        "h": float(h),
        "transform": transform,
        "response_transform": response_transform,
        "layer": layer,
        "seed": check_count("seed", seed, least=0),
    }
    joined = join(
        expression,
        responses=responses,
        sheet=covariates,
        sheet_role="covariates",
        sample_map=sample_map,
        annotation=annotation,
        layer=layer,
        n_jobs=n_jobs,
    )
    assert joined.responses is not None
    sheet = joined.sheet
    blocks = [] if sheet is None else [covariate_columns(sheet.iloc[:, [i]])[0] for i in range(sheet.shape[1])]
    basis = centred_basis(np.hstack([np.empty((len(joined.expression.samples), 0)), *blocks]))
    _check_size(*basis.shape, h)
    prepared = _varying(prepare_responses(joined.responses, response_transform), basis)
    genes = prepare_expression(joined.expression, transform, n_jobs)
    notes = [*joined.notes, *genes.notes, *prepared.notes, *([] if sheet is None else covariate_columns(sheet)[1])]
    problem = Problem(
        genes, prepared, sheet, blocks, prepared.block(), None, centre, float(h), options, joined.inputs, notes
    )
    if not problem.standardised.z.any():
        raise InputError(
            "centre='each-sample' leaves nothing of one response, or of responses that differ only by a constant. "
            "Use centre='each-response'."
        )
    return problem


def _check_size(samples: int, covariates: int, h: float) -> None:
    if samples - covariates < _LEAST_SAMPLES:
        taken = f", of which the covariates use up {covariates}" if covariates else ""
        remedy = "Add samples, or use fewer covariates." if covariates else "Check that their sample names agree."
        raise InputError(
            f"The tables share {counted(samples, 'sample')}{taken}; at least {_LEAST_SAMPLES} must be left. {remedy}"
        )
    if h and samples > _MOST_THRESHOLDED:
        raise InputError(
            f"h={h:g} needs a samples x samples matrix and its eigenvectors, which is limited to "
            f"{_MOST_THRESHOLDED:,} samples; there are {samples:,}. Use h=0, which needs no such matrix."
        )
    if h:
        require_memory(_SQUARE_MATRICES * 8 * samples**2, f"The covariance of {samples:,} samples at h={h:g}")


def _varying(responses: Prepared, basis: Floats) -> Prepared:
    """Set aside the responses that the covariates explain completely."""
    if not basis.size:
        return responses
    values = responses.block()
    explained = np.zeros(len(responses.status), bool)
    explained[responses.kept] = ~unit_columns(values, basis, presence(values)).any(axis=0)
    if explained[responses.kept].all():
        raise InputError("The covariates explain every response completely. Check that no response is among them.")
    return responses.set_aside(explained, "constant")
