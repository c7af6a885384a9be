"""A sample sheet and a formula as the linear models that are fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from genesieve.arrays import Floats
from genesieve.errors import InputError, check_choice, counted, listing, option
from genesieve.factorial.model.baseline import find_baselines
from genesieve.factorial.model.coding import MOST_COLUMNS, Piece, Variables, empty_cells, pieces_of
from genesieve.factorial.model.curves import place_knots
from genesieve.factorial.model.formula import Term, parse_model
from genesieve.factorial.model.strata import build_strata, strata_note
from genesieve.factorial.model.stratum import Stratum, columns_of
from genesieve.linalg import span
from genesieve.prepare import as_factor, as_numbers, id_columns, id_factor


@dataclass(frozen=True)
class Design:
    terms: list[Term]
    variables: Variables
    pieces: list[Piece]
    base: Stratum  # the model of the samples themselves, which fills their gaps
    strata: list[Stratum]  # where the pieces are estimated and tested. The last one's rows are independent
    notes: list[str]

    @cached_property
    def names(self) -> list[str]:
        """The variables in the model."""
        return list(dict.fromkeys(name for term in self.terms for name in term.variables))

    @cached_property
    def factors(self) -> list[str]:
        return [name for name in self.names if name in self.variables.factors]

    @cached_property
    def columns(self) -> Floats:
        return columns_of(self.pieces, self.variables.samples)

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Each term's columns."""
        widths = [sum(p.columns.shape[1] for p in self.pieces if p.term == term.name) for term in self.terms]
        ends = np.cumsum(widths).tolist()
        return {term.name: slice(end - width, end) for term, width, end in zip(self.terms, widths, ends, strict=True)}

    @cached_property
    def estimator(self) -> Floats:
        """Takes the samples' values to all coefficients."""
        estimator = np.empty(self.columns.shape[::-1])
        for stratum in self.strata:
            estimator[stratum.positions] = stratum.rows.on_samples(stratum.solver @ stratum.regression.model.T)
        return estimator


def build_design(
    sheet: pd.DataFrame,
    model: str,
    subject: str | None,
    blocks: Sequence[str],
    numeric: Sequence[str],
    curves: Mapping[str, int | None] | None = None,
) -> Design:
    sheet = sheet.rename(columns=str)
    terms = parse_model(model, list(sheet.columns))
    variables = _variables(sheet, terms, subject, blocks, numeric, curves or {})
    pieces = pieces_of(terms, variables)
    ends = np.cumsum([piece.columns.shape[1] for piece in pieces])
    placed = [(piece, np.arange(end - piece.columns.shape[1], end)) for piece, end in zip(pieces, ends, strict=True)]
    removed = {name: _block_columns(name, variables) for name in blocks}
    notes = [f"Removed and not reported on: {listing(blocks)}."] if blocks else []
    notes += [baseline.note() for baseline in variables.baselines]
    notes += [
        f"{name!r} was fitted as a curve: a natural cubic spline with {counted(len(knots) - 1, 'degree')} of freedom."
        for name, knots in variables.knots.items()
    ]
    notes += [
        f"The term {term.name!r} was fitted on the cells that have samples. Empty: {listing(empty, 5)}."
        for term in terms
        if (empty := list(islice(empty_cells(term, variables), MOST_COLUMNS)))
    ]
    base, strata = build_strata(placed, removed, variables, subject)
    if subject is not None:
        notes.append(strata_note(strata, subject))
    return Design(terms, variables, pieces, base, strata, notes)


def columns_used(sheet: pd.DataFrame, model: str, subject: str | None, blocks: Sequence[str]) -> list[str]:
    """The sheet's columns that a design is built from."""
    columns = list(map(str, sheet.columns))
    in_model = [name for term in parse_model(model, columns) for name in term.variables]
    return [*in_model, *blocks, *([] if subject is None else id_columns(subject, columns, "subject"))]


def _variables(
    sheet: pd.DataFrame,
    terms: list[Term],
    subject: str | None,
    blocks: Sequence[str],
    numeric: Sequence[str],
    curves: Mapping[str, int | None],
) -> Variables:
    in_model = list(dict.fromkeys(name for term in terms for name in term.variables))
    subjects = {} if subject is None else {subject: id_factor(sheet, subject, "subject")}
    aside = [*blocks, *subjects]
    for name in [*blocks, *numeric, *curves]:
        check_choice("design column", name, list(sheet.columns))
    for name in curves:
        if name not in in_model:
            raise InputError(f"{option('smooth')} names {name!r}, which is not in the model. Add it there.")
    # A curve takes the place of a slope, so a column may be named as both.
    numeric = [name for name in numeric if name not in curves]
    for name in [*aside, *numeric]:
        if (in_model + aside).count(name) > 1:
            raise InputError(
                f"Column {name!r} has two roles. Name it once: in the model, in {option('blocks')} "
                f"or as {option('subject')}."
            )
        if name in numeric and name not in [*in_model, *blocks]:
            raise InputError(
                f"{option('numeric')} names {name!r}, which is in neither the model nor {option('blocks')}. "
                "Add it to one."
            )
    factors = {name: as_factor(sheet[name]) for name in [*in_model, *blocks] if name not in numeric} | subjects
    numbers = {name: as_numbers(sheet[name]) for name in numeric}
    for name in in_model:
        if len(factors[name].levels) < 2 if name in factors else np.ptp(numbers[name]) == 0:
            raise InputError(
                f"Factor {name!r} has one level, {str(sheet[name].iloc[0])!r}, among the {len(sheet)} matched samples. "
                "Leave it out of the model."
            )
    for name, factor in factors.items():
        if len(factor.levels) > MOST_COLUMNS:
            raise InputError(
                f"Column {name!r} has {len(factor.levels):,} levels, and the limit is {MOST_COLUMNS:,}. "
                f"If it is a measurement, round it or name it in {option('numeric')}."
            )
    centres = {name: float(values.mean()) for name, values in numbers.items()}
    centred = {name: values - centres[name] for name, values in numbers.items()}
    knots = {name: place_knots(factors[name], df) for name, df in curves.items()}
    baselines = find_baselines(
        {name: factors[name] for name in in_model if name in factors},
        {name: numbers[name] for name in in_model if name in numbers},
    )
    return Variables(len(sheet), factors, centred, centres, knots, baselines)


def _block_columns(name: str, variables: Variables) -> Floats:
    columns = variables.factors[name].sum_coding() if name in variables.factors else variables.product([name])
    return span(columns - columns.mean(axis=0))
