"""The shape of a fitted model, apart from any gene: its cells, their rows, and what the samples determine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genesieve.arrays import Floats
from genesieve.factorial.comparisons.request import Setting
from genesieve.factorial.model.baseline import Baseline, arm_coding
from genesieve.factorial.model.curves import level_numbers, spline_basis
from genesieve.factorial.model.design import Design
from genesieve.linalg import positive_eigen

Place = Mapping[str, Setting]  # a setting for each of some variables
Codes = dict[str, Floats]  # by factor, for some places: its level's position, or a curve's number

_UNDETERMINED = 1e-8  # the share of a combination's squared length that may lie outside the cells' span
_ROUND_OFF = 1e-11


@dataclass(frozen=True)
class Geometry:
    """What a comparison can name, and how it maps to the coefficients.

    Attributes
    ----------
    cells
        The combinations of levels that have samples, a categorical column for each factor.
    patterns
        Cells x coefficients: the model's rows, before they are multiplied by numeric variables.
    variables
        For each coefficient, the variables of its term.
    multipliers
        For each coefficient, the numeric variables in its column.
    centres
        The mean of each numeric variable.
    knots
        By factor that is fitted as a curve.
    baselines
        Those that all arms share.
    """

    cells: pd.DataFrame
    patterns: Floats
    variables: list[list[str]]
    multipliers: list[list[str]]
    centres: dict[str, float]
    knots: dict[str, list[float]]
    baselines: list[Baseline]

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """By variable. A numeric one has none."""
        factors = {str(name): list(column.cat.categories) for name, column in self.cells.items()}
        return factors | {name: [] for name in self.centres}

    @cached_property
    def terms(self) -> list[tuple[str, ...]]:
        """Each term's variables."""
        return list(dict.fromkeys(map(tuple, self.variables)))

    def partners(self, names: Sequence[str]) -> list[str]:
        """The other variables that share a term with any of these."""
        crossed = {name for term in self.terms if not set(term).isdisjoint(names) for name in term}
        return [name for name in self.levels if name in crossed and name not in names]

    def rows(self, numbers: Mapping[str, float] | None = None) -> Floats:
        """Cells x coefficients: the model's rows, with numeric variables at these values or else at their means."""
        return self.patterns * [self._multiplier(names, numbers or {}) for names in self.multipliers]

    def code(self, name: str, setting: Setting) -> float:
        """A factor's setting as a number: the level's position, or on a curve its value."""
        return setting if isinstance(setting, float) else self._level_codes[name][setting]

    @cached_property
    def cell_codes(self) -> Codes:
        return {str(name): np.array([self.code(str(name), level) for level in self.cells[name]]) for name in self.cells}

    def weights(self, places: Sequence[Place], shares: Floats) -> Floats | None:
        """The weights on the coefficients that give sum_i shares_i mean(place_i), or None where that is not estimable.

        The shares add up to 0, and a variable that no place names must cancel. With x(u) the row of place u in the
        model that has a column for every combination of levels in each term, and X the cells' rows, l = sum_i shares_i
        x(u_i) is estimable if l = a'X for some a. The weights are then
        a' `patterns`. Only inner products of rows are formed, since there can be far more such columns than cells.
        Each product of numeric variables has columns of its own, and is solved apart.
        """
        codes = {
            name: np.array([self.code(name, place[name]) if name in place else of_cells[0] for place in places])
            for name, of_cells in self.cell_codes.items()
        }
        weights = np.zeros(len(self.variables))
        for numeric, (columns, whitener) in self._blocks.items():
            scaled = shares * [self._multiplier(numeric, place) for place in places]
            length = scaled @ self._overlap(numeric, codes, codes, (len(places), len(places))) @ scaled
            with_cells = self._overlap(numeric, self.cell_codes, codes, (len(self.cells), len(places)))
            reached = whitener @ with_cells.dot(scaled)
            if length - reached @ reached > _UNDETERMINED * (length + scaled @ scaled):
                return None
            found = (reached @ whitener @ self.patterns)[columns]
            weights[columns] = np.where(np.abs(found) > _ROUND_OFF * np.abs(scaled).max(), found, 0)
        return weights

    def _multiplier(self, numeric: Sequence[str], place: Place) -> float:
        return float(np.prod([float(place.get(name, self.centres[name])) - self.centres[name] for name in numeric]))

    @cached_property
    def _level_codes(self) -> dict[str, dict[str, float]]:
        codes = {}
        for name, levels in self.levels.items():
            numbers = level_numbers(levels) if name in self.knots else None
            codes[name] = dict(zip(levels, map(float, range(len(levels)) if numbers is None else numbers), strict=True))
        return codes

    @cached_property
    def _blocks(self) -> dict[tuple[str, ...], tuple[list[int], Floats]]:
        """By product of numeric variables: its coefficients, and W with W'W the pseudo-inverse of XX'."""
        columns: dict[tuple[str, ...], list[int]] = {}
        for column, names in enumerate(self.multipliers):
            columns.setdefault(tuple(sorted(names)), []).append(column)
        blocks: dict[tuple[str, ...], tuple[list[int], Floats]] = {}
        for numeric, own in columns.items():
            overlap = self._overlap(numeric, self.cell_codes, self.cell_codes, (len(self.cells), len(self.cells)))
            vectors, values = positive_eigen(overlap)
            blocks[numeric] = own, vectors / np.sqrt(values)[:, None]
        return blocks

    def _overlap(self, numeric: Sequence[str], first: Codes, second: Codes, shape: tuple[int, int]) -> Floats:
        """x(u)'x(v) for each place u of `first` and v of `second`."""
        by_factor = {name: self._agreement(name, first[name], second[name]) for name in first}
        overlap = np.zeros(shape)
        for term in self.terms:
            if set(numeric) <= set(term):
                overlap += np.prod([by_factor[name] for name in term if name in by_factor], axis=0)
        return overlap

    def _agreement(self, name: str, first: Floats, second: Floats) -> Floats:
        """The inner products of one factor's columns."""
        if name in self.knots:
            # Columns that are orthonormal over the cells keep unevenly spaced knots from costing digits.
            triangle = np.linalg.qr(spline_basis(self.cell_codes[name], self.knots[name]))[1]
            left, right = (spline_basis(codes, self.knots[name]) @ np.linalg.inv(triangle) for codes in (first, second))
            return left @ right.T * len(self.cells) / len(triangle)
        for baseline in self.baselines:
            if baseline.own and baseline.arm == name:
                coding = arm_coding(self.levels[name], baseline.label)
                return coding[first.astype(int)] @ coding[second.astype(int)].T
        return (first[:, None] == second).astype(float)


def geometry_of(design: Design, sheet: pd.DataFrame) -> Geometry:
    """`sheet` holds the model's variables by sample. Cells are named as in 'time=24, group=treated'."""
    variables = design.variables
    first = variables.cells(design.factors)[0]
    factors = [variables.factors[name] for name in design.factors]
    names = [", ".join(f"{f.name}={f.levels[f.codes[sample]]}" for f in factors) or "all" for sample in first]
    of_column = [piece for piece in design.pieces for _ in piece.columns.T]
    terms = {term.name: list(term.variables) for term in design.terms}
    return Geometry(
        cells=sheet[design.factors].take(first).set_axis(pd.Index(names, name="cell")),
        patterns=np.hstack([piece.pattern[first] for piece in design.pieces]),
        variables=[terms[piece.term] for piece in of_column],
        multipliers=[[name for name in piece.variables if name in variables.numbers] for piece in of_column],
        centres={name: variables.centres[name] for name in design.names if name in variables.numbers},
        knots=dict(variables.knots),
        baselines=list(variables.baselines),
    )
