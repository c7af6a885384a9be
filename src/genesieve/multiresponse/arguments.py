"""From the arguments of screening, PVA and validation to a checked problem."""

import math
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, check_choice, check_count, counted, option
from genesieve.multiresponse.problem import Problem, repeated
from genesieve.multiresponse.standardise import (
    CENTRES,
    centred_basis,
    presence,
    unit_columns,
)
from genesieve.prepare import (
    Measurements,
    Prepared,
    as_factor,
    covariate_columns,
    id_columns,
    measurements,
    prepare_responses,
)
from genesieve.resampling import workers
from genesieve.tables import Data, SampleMap, join_tables, require_memory

_LEAST_SAMPLES = 4
_LEAST_SUBJECTS = 3
_SQUARE_MATRICES = 6  # that thresholding and its eigenvectors hold at once
_MOST_THRESHOLDED = 10_000


def load_problem(
    expression: Data,
    responses: Data,
    *,
    covariates: Data,
    subject: Any = None,
    centre: str,
    h: float,
    transform: str,
    normalise: Any,
    zeros: str,
    replicates: Any,
    response_transform: str,
    sample_map: SampleMap | None,
    join: str,
    annotation: Data,
    layer: str | None,
    seed: int,
    n_jobs: int,
) -> Problem:
    """Read, join and prepare the tables. The options are those of `genesieve.screen`."""
    check_choice("centre", centre, CENTRES)
    if isinstance(h, bool) or not isinstance(h, Real) or not 0 <= float(h) < math.inf:
        raise InputError(
            f"{option('h', bare=True)} must be a number of 0 or more, such as the published 0.005; got {h!r}."
        )
    if responses is None:
        raise InputError("No responses were given. Pass a table with a column for each drug or trait.")
    workers(n_jobs)
    seed = check_count("seed", seed, least=0)
    joined = join_tables(
        expression,
        responses=responses,
        sheet=covariates,
        sheet_role="covariates",
        sample_map=sample_map,
        join=join,
        annotation=annotation,
        layer=layer,
        n_jobs=n_jobs,
    )
    needed = () if joined.sheet is None else list(joined.sheet.columns)
    measured = measurements(
        joined,
        transform=transform,
        normalise=normalise,
        zeros=zeros,
        replicates=replicates,
        needed=needed,
        n_jobs=n_jobs,
    )
    joined = measured.joined
    assert joined.responses is not None
    sheet, subjects, subject_option = _without_subjects(measured, subject)
    blocks = [] if sheet is None else [covariate_columns(sheet.iloc[:, [i]])[0] for i in range(sheet.shape[1])]
    basis = centred_basis(np.hstack([np.empty((len(joined.expression.samples), 0)), *blocks]))
    _check_size(*basis.shape, h)
    prepared = _varying(prepare_responses(joined.responses, response_transform), basis)
    genes = measured.prepare(blocks=[] if sheet is None else list(sheet.columns), subjects=subjects)
    options = {"centre": centre, "h": float(h), **measured.options, "response_transform": response_transform}
    options |= {"join": join, "layer": layer, "seed": seed}
    problem = Problem(
        genes=genes,
        responses=prepared,
        sheet=sheet,
        covariates=blocks,
        values=prepared.block(),
        rows=None,
        subjects=subjects,
        centre=centre,
        h=float(h),
        options=options | subject_option,
        inputs=joined.inputs,
        notes=[*joined.notes, *genes.notes, *prepared.notes, *([] if sheet is None else covariate_columns(sheet)[1])],
        n_jobs=n_jobs,
    )
    if not problem.standardised.z.any():
        raise InputError(
            f"{option('centre', 'each-sample')} leaves nothing of one response, or of responses that differ only by a "
            f"constant. Use {option('centre', 'each-response')}."
        )
    if subjects is not None:
        _check_subjects(problem)
    return problem


def _without_subjects(measured: Measurements, subject: Any) -> tuple[pd.DataFrame | None, Ints | None, dict[str, Any]]:
    """The covariates, less the subjects' column if it is among them; the subjects' codes; and the option to record."""
    sheet = measured.joined.sheet
    if subject is None:
        return sheet, None, {}
    factor = as_factor(measured.per_sample(subject, "subject"))
    named = isinstance(subject, str)
    if named and sheet is not None:
        # In "group:mouse" the group stays a covariate.
        sheet = sheet.drop(columns=id_columns(subject, list(sheet.columns), "subject")[-1])
    by_sample = dict(
        zip(measured.joined.expression.samples, np.array(factor.levels)[factor.codes].tolist(), strict=True)
    )
    is_left = sheet is not None and sheet.shape[1] > 0
    return sheet if is_left else None, repeated(factor.codes), {"subject": subject if named else by_sample}


def _check_subjects(problem: Problem) -> None:
    assert problem.subjects is not None
    count = int(problem.subjects.max()) + 1
    if count < _LEAST_SUBJECTS or problem.room + 2 < _LEAST_SAMPLES:
        raise InputError(
            f"The samples come from {counted(count, 'subject')}, which is too few to test a gene on. "
            f"Check that {option('subject')} names the people or animals, or use fewer covariates."
        )


def _check_size(samples: int, covariates: int, h: float) -> None:
    if samples - covariates < _LEAST_SAMPLES:
        taken = f", of which the covariates use up {covariates}" if covariates else ""
        remedy = "Add samples, or use fewer covariates." if covariates else "Check that their sample names agree."
        raise InputError(
            f"The tables share {counted(samples, 'sample')}{taken}; at least {_LEAST_SAMPLES} must be left. {remedy}"
        )
    if h and samples > _MOST_THRESHOLDED:
        raise InputError(
            f"{option('h', h)} needs a samples x samples matrix and its eigenvectors, which is limited to "
            f"{_MOST_THRESHOLDED:,} samples; there are {samples:,}. Use {option('h', 0)}."
        )
    if h:
        require_memory(_SQUARE_MATRICES * 8 * samples**2, f"The covariance of {samples:,} samples at {option('h', h)}")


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
