"""The model columns of each term.

A term's columns are orthogonal to its lower-order terms over the cells that have samples, each cell counted
once. With no empty cell they span what sum coding spans; with one, they are what can still be fitted.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, option
from genesieve.factorial.model.baseline import Baseline, arm_coding
from genesieve.factorial.model.curves import level_numbers, spline_basis
from genesieve.factorial.model.formula import Term
from genesieve.linalg import indicators, span
from genesieve.prepare import Factor
from genesieve.prepare.factors import combinations_of

MOST_COLUMNS = 2000


@dataclass(frozen=True)
class Variables:
    """The design's columns that a model uses."""

    samples: int
    factors: Mapping[str, Factor]
    numbers: Mapping[str, Floats]  # centred
    centres: Mapping[str, float]
    knots: Mapping[str, list[float]] = field(default_factory=dict)  # by factor that is fitted as a curve
    baselines: Sequence[Baseline] = ()

    @cached_property
    def codings(self) -> dict[str, Floats]:
        """Levels x columns, for the factors that do not get a column for each level."""
        codings = {one.arm: arm_coding(self.factors[one.arm].levels, one.label) for one in self.baselines if one.own}
        for name, knots in self.knots.items():
            codings[name] = spline_basis(np.asarray(level_numbers(self.factors[name].levels)), knots)
        return codings

    def spanning(self, names: Sequence[str], rows: Ints | slice = slice(None)) -> Floats:
        """For some samples, columns that span the factors among `names` with all their interactions."""
        columns = indicators(self.cells([name for name in names if name not in self.codings])[1][rows])
        for name in names:
            if name in self.codings:
                coded = self.codings[name][self.factors[name].codes[rows]]
                columns = (columns[:, :, None] * coded[:, None, :]).reshape(len(columns), -1)
        return columns

    def cells(self, names: Sequence[str]) -> tuple[Ints, Ints]:
        """The first sample of each filled cell of the factors among `names`, in order, and each sample's cell."""
        return combinations_of([self.factors[name] for name in names if name in self.factors], self.samples)

    def block_columns(self, names: Sequence[str]) -> Floats:
        """Columns that span the intercept and each of these variables alone."""
        return np.hstack(
            [np.ones((self.samples, 1)), *(self.spanning([name]) * self.product([name]) for name in names)]
        )

    def product(self, names: Sequence[str]) -> Floats:
        """One column: the numeric variables among `names`, multiplied."""
        chosen = [self.numbers[name] for name in names if name in self.numbers]
        return np.prod([np.ones(self.samples), *chosen], axis=0)[:, None]


@dataclass(frozen=True)
class Piece:
    """A main effect or a pure interaction. A merged term has several."""

    term: str
    variables: tuple[str, ...]
    pattern: Floats  # the columns before they are multiplied by the numeric variables
    columns: Floats


def pieces_of(terms: Sequence[Term], variables: Variables) -> list[Piece]:
    """Each term takes in the lower-order terms that no earlier term holds."""
    pieces: list[Piece] = []
    taken: set[frozenset[str]] = {frozenset()}
    for term in terms:
        own = list(_term_pieces(term, variables, taken))
        if not own:
            raise InputError(
                f"The term {term.name!r} adds nothing to the terms below it, as {_gap(term, variables)}. "
                "Leave it out of the model."
            )
        pieces += own
        taken.update(frozenset(subset) for subset in _subsets(term.variables))
    return pieces


def empty_cells(term: Term, variables: Variables) -> Iterator[str]:
    """A curve needs no sample at every value, and an arm none at the shared baseline."""
    factors = [variables.factors[name] for name in term.variables if name in variables.factors.keys() - variables.knots]
    filled = set(zip(*(factor.codes.tolist() for factor in factors), strict=True))
    for codes in np.ndindex(*(len(factor.levels) for factor in factors)):
        if not factors or codes in filled:
            continue
        cell = {factor.name: factor.levels[code] for factor, code in zip(factors, codes, strict=True)}
        if not any(one.explains_absence(cell) for one in variables.baselines):
            yield ", ".join(f"{name}={level}" for name, level in cell.items())


def _gap(term: Term, variables: Variables) -> str:
    return f"no sample has {next(empty_cells(term, variables), 'another combination')}"


def _subsets(names: Sequence[str]) -> list[tuple[str, ...]]:
    return [subset for size in range(len(names) + 1) for subset in combinations(names, size)]


def _term_pieces(term: Term, variables: Variables, taken: set[frozenset[str]]) -> Iterator[Piece]:
    first, cell = variables.cells(term.variables)
    if len(first) > MOST_COLUMNS:
        raise InputError(
            f"The term {term.name!r} has {len(first):,} cells, and the limit is {MOST_COLUMNS:,}. "
            f"If a column is a measurement, name it in {option('numeric')}."
        )
    factors = [name for name in term.variables if name in variables.factors]
    for numbers in _subsets([name for name in term.variables if name in variables.numbers]):
        covered = np.empty((len(first), 0))
        for subset in sorted(_subsets(factors), key=lambda subset: frozenset(subset + numbers) not in taken):
            added = span(variables.spanning(subset, first), covered)
            covered = np.hstack([covered, added])
            if added.size and frozenset(subset + numbers) not in taken:
                yield Piece(term.name, subset + numbers, added[cell], added[cell] * variables.product(numbers))
