"""One linear model: its rows, what is removed, what is tested, and whether the rows can tell them apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from genesieve.arrays import Bools, Floats, Ints
from genesieve.errors import InputError, listing, option
from genesieve.factorial.model.coding import Piece
from genesieve.factorial.model.regression import Regression, sums_by
from genesieve.linalg import indicators, span


@dataclass(frozen=True)
class Summariser:
    """Each unit's mean, less some effects as the differences within units estimate them: M - L B'."""

    means: Any  # M, units x samples: sparse where the units are many
    shares: Floats  # L, units x effects
    basis: Floats  # B, samples x effects

    @classmethod
    def of(cls, units: Ints, effects: Floats) -> "Summariser":
        means = sums_by(units, 1 / np.bincount(units)[units, None])
        deviations = effects - (means @ effects)[units]
        basis = span(deviations, scale=1)
        return cls(means, means @ effects @ np.linalg.pinv(basis.T @ deviations), basis)


@dataclass(frozen=True)
class Rows:
    """The units whose differences are one stratum's noise: samples, subjects, or a subject's specimens."""

    name: str
    units: Ints  # each sample's row
    summariser: Summariser | None  # None where the rows are the samples
    subjects: Ints  # by row: a level of its own is removed for each. All 0 where the rows are independent
    groups: Ints  # by row: rows of one group are taken to be equally noisy

    def summaries(self, values: Floats) -> Floats:
        if (parts := self.summariser) is None:
            return values
        return parts.means @ values - parts.shares @ (parts.basis.T @ values)

    def variances(self, by_sample: Floats) -> Floats:
        """Of the rows' means of independent samples."""
        return by_sample if self.summariser is None else self.summariser.means**2 @ by_sample

    def thinning(self, present: Bools) -> Floats:
        """By gene: the mean, over its rows with a value, of their samples over those that are `present`."""
        counts = sums_by(self.units) @ present.astype(float)
        ratios = np.bincount(self.units)[:, None] / np.maximum(counts, 1)
        return np.mean(ratios, axis=0, where=counts > 0)

    def on_samples(self, maps: Floats) -> Floats:
        """Linear maps of the rows as maps of the samples."""
        if (parts := self.summariser) is None:
            return maps
        return maps @ parts.means - maps @ parts.shares @ parts.basis.T


@dataclass(frozen=True)
class Stratum:
    rows: Rows
    pieces: list[Piece]
    positions: Ints  # of the pieces' coefficients among all of the design's
    columns: Floats  # the pieces' columns, by row
    nuisance: Floats  # further columns to remove, such as blocks

    def weighted(self, weights: Floats) -> tuple[Regression, Floats]:
        """The regression with these weights on the rows, and what takes its coordinates to coefficients."""
        return Regression.of(self.columns, self.nuisance, self.rows.subjects, weights)

    @cached_property
    def _unweighted(self) -> tuple[Regression, Floats]:
        return self.weighted(np.ones(len(self.columns)))

    @property
    def regression(self) -> Regression:
        return self._unweighted[0]

    @property
    def solver(self) -> Floats:
        return self._unweighted[1]

    @cached_property
    def owners(self) -> np.ndarray:
        """The term of each column."""
        return np.repeat([piece.term for piece in self.pieces], [piece.columns.shape[1] for piece in self.pieces])

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(piece.term for piece in self.pieces))

    def tests(self, solver: Floats) -> dict[str, Floats]:
        """By term: orthonormal rows that take coordinates to what the term adds to all others (type III)."""
        return {term: span(solver[self.owners == term].T).T for term in self.terms}


def columns_of(pieces: Sequence[Piece], samples: int) -> Floats:
    return np.hstack([np.empty((samples, 0)), *(piece.columns for piece in pieces)])


def build_stratum(rows: Rows, placed: list[tuple[Piece, Ints]], blocks: Mapping[str, Floats]) -> Stratum:
    """`placed` holds the pieces with their coefficients' positions, and `blocks` the columns to remove, by sample."""
    pieces = [piece for piece, _ in placed]
    columns = rows.summaries(columns_of(pieces, len(rows.units)))
    nuisance = rows.summaries(np.hstack([np.empty((len(rows.units), 0)), *blocks.values()]))
    count = len(columns)
    unit = rows.name
    removed = Regression.of(columns[:, :0], nuisance, rows.subjects, np.ones(count))[0]
    rank = span(removed.residuals(columns / np.linalg.norm(columns, axis=0)), scale=1).shape[1]
    if pieces and rank >= removed.residual_df:
        raise InputError(
            f"No residual degrees of freedom: the model has as many parameters as there are {unit}s ({count}), so "
            "noise cannot be told from effects. Drop the highest interaction or a block, add replicates, fit a time or "
            f"dose as a curve with {option('smooth')}, or name a measurement in {option('numeric')}."
        )
    if rank < columns.shape[1]:
        terms = list(dict.fromkeys(piece.term for piece in pieces))
        named = {term: columns_of([p for p in pieces if p.term == term], len(rows.units)) for term in terms}
        summarised = {name: rows.summaries(values) for name, values in {**blocks, **named}.items()}
        levels = {"subject": indicators(rows.subjects)} if rows.subjects.any() else {}
        raise _confounding(levels | summarised, terms)
    positions = np.concatenate([np.empty(0, int), *(where for _, where in placed)])
    return Stratum(rows, pieces, positions, columns, nuisance)


def _confounding(columns: dict[str, Floats], terms: list[str]) -> InputError:
    bases = {name: span(values - values.mean(axis=0)) for name, values in columns.items()}
    culprits = list(columns)
    for one, other in combinations(bases, 2):
        if other in terms and span(bases[other], bases[one]).shape[1] < columns[other].shape[1]:
            culprits = [one, other]
            break
    names = f"{listing(culprits[:-1], 20)} and {culprits[-1]!r}" if culprits[1:] else f"The parts of {culprits[0]!r}"
    return InputError(
        f"{names} are confounded: these samples cannot tell their effects apart. Leave one out. If one of them names "
        f"animals, donors or cell lines that were measured repeatedly, give it as {option('subject')}. If some samples "
        "are a baseline that all arms share, give them the time or dose 0."
    )
