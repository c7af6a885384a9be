"""Tests of genes given a list of others, remembered so that a search repeats none."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeVar

import numpy as np

from genesieve.arrays import Floats, Ints, squares
from genesieve.multiresponse import constants
from genesieve.multiresponse.cached import cached
from genesieve.multiresponse.evidence.residuals import Evidence, Residuals, Responses
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.standardise import some_columns
from genesieve.resampling import batches, in_threads, workers

Genes = tuple[int, ...]
Value = TypeVar("Value")

_GUARDED_AT_ONCE = 8
_HELD_VALUES = 1 << 21  # of residuals, over the lists that are remembered
_BLOCK_VALUES = 1 << 18  # of projections
_THREADED_RESPONSES = 1 << 16  # of residuals, from which the tests of single genes gain from threads


@dataclass(frozen=True)
class Candidate:
    """A gene, tested against what other genes leave."""

    gene: int
    plain: float
    guarded: Floats  # by effect


@dataclass(frozen=True)
class Limit:
    usual: float  # log(genes / level)
    broad: float  # the same, unless the shuffles ask for more

    @property
    def by_effect(self) -> list[float]:
        return [self.broad, self.usual, self.usual]

    def raised(self, margin: float) -> "Limit":
        return Limit(self.usual + margin, self.broad + margin)

    def margin(self, candidate: Candidate) -> float:
        return float((candidate.guarded - self.by_effect).max())

    def passes(self, candidate: Candidate) -> bool:
        return self.margin(candidate) > 0


class GenePool:
    """All genes, on the problem's independent rows."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.values = problem.many_row_genes()
        self.count = len(problem.genes.ids)
        self._columns: dict[int, Floats] = {}

    def columns(self, listed: Genes) -> Floats:
        """Rows x genes in float64, so that an exact fit leaves nothing."""
        for gene in set(listed) - set(self._columns):  # singly, so that round-off does not depend on its company
            self._columns[gene] = self.problem.row_genes(np.array([gene]), np.float64)[:, 0]
        return np.array([self._columns[gene] for gene in listed]).T

    def rivals(self, listed: Genes) -> dict[int, Ints]:
        """For each listed gene, the others that resemble it, given the rest of the list."""
        if not listed:
            return {}
        basis, triangle = np.linalg.qr(self.columns(listed))
        duals = np.linalg.inv(triangle)
        duals /= np.linalg.norm(duals, axis=1, keepdims=True)
        single_basis = basis.T.astype(np.float32)
        single_duals = duals.astype(np.float32)
        least = constants.LEAST_CORRELATION**2
        alike = np.empty((len(listed), self.count), bool)
        for part in batches(self.count, _BLOCK_VALUES // len(listed)):
            projections = single_basis @ self.values[:, part]
            left = np.maximum(self._lengths[part] - squares(projections), 0)
            alike[:, part] = np.square(single_duals @ projections) > left * np.float32(least / (1 - least)) + 1e-5
        alike[:, listed] = False
        return {gene: np.flatnonzero(row) for gene, row in zip(listed, alike, strict=True)}

    @cached
    def _lengths(self) -> Floats:
        return squares(self.values)


class ConditionalTests:
    """Against one version of the responses."""

    def __init__(self, pool: GenePool, responses: Responses) -> None:
        self.pool = pool
        self.n_jobs = pool.problem.n_jobs
        self.responses = responses
        self._residuals = lru_cache(2 + _HELD_VALUES // responses.values.size)(
            lambda listed: responses.given(pool.columns(listed) if listed else None)
        )
        self._scans: dict[frozenset[int], Evidence] = {}
        self._members: dict[tuple[frozenset[int], int], Candidate] = {}
        self._rivals: dict[tuple[frozenset[int], int, bytes], Floats] = {}

    def given(self, listed: Genes) -> Residuals:
        return self._residuals(tuple(sorted(listed)))

    def each(self, test: Callable[[int], Value], genes: Sequence[int]) -> list[Value]:
        """A test of each gene, where each needs residuals of its own."""
        if self.workers == 1:
            return [test(gene) for gene in genes]
        return list(in_threads(test, genes, self.workers, "Testing"))

    @cached
    def workers(self) -> int:
        """How many such tests run at once."""
        return workers(self.n_jobs) if self.responses.values.size > _THREADED_RESPONSES else 1

    def plain(self, listed: Genes, genes: Ints | slice) -> Evidence:
        """With -inf for a gene that the list spans."""
        residuals = self.given(listed)
        free = residuals.free(some_columns(self.pool.values, genes))
        found = residuals.plain_evidence(free)
        found.by_effect[:, squares(free) == 0] = -np.inf
        return found

    def fits(self, listed: Genes, genes: Ints) -> Floats:
        """Each gene's plain evidence for its strongest effect."""
        return self.plain(listed, genes).by_effect.max(axis=0)

    def scan(self, listed: Genes) -> Evidence:
        """`plain` of all genes."""
        key = frozenset(listed)
        if key not in self._scans:
            self.given(listed)  # once, before any threads ask for it
            found = Evidence.joined(self.pool.problem.in_blocks(partial(self.plain, listed), "Testing"))
            self._scans = {key: found}
        return self._scans[key]

    def candidates(self, listed: Genes, genes: Ints) -> list[Candidate]:
        residuals = self.given(listed)
        plain, guarded = residuals.evidence(
            residuals.free(some_columns(self.pool.values, genes)), math.log(self.pool.count)
        )
        fits = plain.by_effect.max(axis=0)
        return [Candidate(int(gene), float(fits[at]), guarded.by_effect[:, at]) for at, gene in enumerate(genes)]

    def best(self, listed: Genes, genes: Ints, fits: Floats, limit: Limit) -> Candidate | None:
        """Of these genes, the one that fits best among those that pass; if none does, the nearest to passing."""
        places = np.flatnonzero(fits > limit.usual if fits.max() > limit.usual else fits == fits.max())
        hopeful = genes[places[np.argsort(-fits[places], kind="stable")]]
        found: list[Candidate] = []
        for some in np.split(hopeful, [1, _GUARDED_AT_ONCE]) if np.isfinite(fits.max()) else []:
            found += self.candidates(listed, some) if len(some) else []
            if passing := next(filter(limit.passes, found), None):
                return passing
        return max(found, key=limit.margin, default=None)

    def next_gene(self, listed: Genes, limit: Limit) -> Candidate | None:
        """The best gene that is left out; None if the list can take no other."""
        if len(listed) >= self.pool.problem.room or not self.given(listed).deviations.any():
            return None
        return self.best(listed, np.arange(self.pool.count), self.scan(listed).by_effect.max(axis=0), limit)

    def member(self, listed: Genes, gene: int) -> Candidate:
        """A listed gene, tested given the others."""
        key = (frozenset(listed), gene)
        if key not in self._members:
            self._members[key] = self.candidates(apart_from(listed, gene), np.array([gene]))[0]
        return self._members[key]

    def members(self, listed: Genes, genes: Sequence[int]) -> list[Candidate]:
        return self.each(partial(self.member, listed), genes)

    def in_place_of(self, listed: Genes, rivals: dict[int, Ints], gene: int) -> Floats:
        """How well each of a listed gene's rivals would fit given the others, with the gene's own fit in front."""
        if not len(rivals[gene]):
            return np.zeros(1)
        key = (frozenset(listed), gene, rivals[gene].tobytes())
        if key not in self._rivals:
            self._rivals[key] = self.fits(apart_from(listed, gene), np.append(gene, rivals[gene]))
        return self._rivals[key]


def apart_from(listed: Genes, gene: int) -> Genes:
    return tuple(member for member in listed if member != gene)
