"""The default screen: every gene's p-value, and the pairs that are worth a row."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse import constants
from genesieve.multiresponse.evidence.residuals import BROAD, Residuals, Responses
from genesieve.multiresponse.pairs import PairTests, pair_table, pair_tests
from genesieve.multiresponse.permutation.null import shuffled_null
from genesieve.multiresponse.permutation.shuffles import GeneSource, shuffle_count, shuffled_orders
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.screening.programmes import Programmes
from genesieve.multiresponse.slopes import strongest_responses
from genesieve.multiresponse.standardise import some_columns
from genesieve.resampling import batches, in_threads
from genesieve.tables import require_memory

Value = TypeVar("Value")

FIRST_GENES = 100  # that the pairs hold for each response
STRONGEST_RESPONSES = 3  # that they hold for each selected gene, by each of the two slopes

_BUDGET = 2e10  # multiplications for the shuffles: a fraction of a second
_BLOCK_VALUES = 1 << 17  # of genes
_LEAST_WIDTH = 128  # narrower blocks starve the matrix products
_THREADED_VALUES = 1 << 20  # below this, starting threads costs more than they save
_SORTED_VALUES = 1 << 19  # strengths that one task sorts
_HELD_VALUES = 1 << 23  # more than this are made again for each pass


@dataclass(frozen=True)
class ScreenTests:
    evidence: Floats  # -log p
    effects: Ints  # positions in EFFECTS
    directions: Floats
    p_any: float
    shuffles: int | None
    strengths: Floats  # responses x genes: z^2 of the narrow test


@dataclass(frozen=True)
class Screening:
    residuals: Residuals  # given no gene
    programmes: Programmes
    held: Floats | None  # rows x all genes, if they are few enough

    @classmethod
    def of(cls, problem: Problem, statistic: str) -> "Screening":
        residuals = Responses.of(problem, statistic, constants.SCREEN_CREDIT).given()
        rows, fitted = residuals.basis.shape
        programmes = Programmes.of(residuals.free(problem.many_row_genes(problem.reference_genes)), rows - fitted)
        held = problem.many_row_genes() if problem.samples * len(problem.genes.ids) <= _HELD_VALUES else None
        return cls(residuals, programmes, held)

    def gene_tests(self, shuffles: int | None, rng: np.random.Generator) -> ScreenTests:
        residuals = self.residuals
        count = len(self._problem.genes.ids)
        require_memory(4 * count * residuals.values.shape[1], f"The pairs of {count:,} genes with the responses")
        guarded = np.empty((3, count))
        directions = np.empty(count)
        strengths = np.empty((residuals.values.shape[1], count), np.float32)

        def test(part: slice) -> None:
            free = self._free(part)
            found = residuals.evidence(free, own=self.programmes.own_parts(free), strengths=strengths[:, part])[1]
            guarded[:, part] = found.by_effect
            directions[part] = found.directions

        list(self._in_parts(test, "Testing"))
        effects = guarded.argmax(axis=0)
        best = guarded.max(axis=1) - math.log(count)
        if residuals.broad is None:
            shuffles = None
        else:
            shuffles = shuffles or shuffle_count(residuals.broad, _BUDGET)
            orders = shuffled_orders(rng, self._problem.units.strata, shuffles)
            null = shuffled_null(
                residuals.broad, GeneSource(count, self._free), orders, self._problem.n_jobs, pooled=True
            )
            share = residuals.responses.log_shares[BROAD]
            broad = guarded[BROAD] - share
            guarded[BROAD] = null.per_gene(broad) + share
            best[BROAD] = null.familywise(broad.max(keepdims=True))[0] + share
        p_any = math.exp(-max(best.max(), 0))
        return ScreenTests(np.maximum(guarded.max(axis=0), 0), effects, directions, p_any, shuffles, strengths)

    def pairs(self, strengths: Floats, selected: Ints, steepest: Ints, level: float) -> pd.DataFrame:
        """`steepest` is selected genes x some responses, which are to have a row whatever their `strengths`."""
        gene, response, places = _held_pairs(strengths, selected, steepest, self._problem.n_jobs)

        def test(part: slice) -> PairTests:
            some = slice(*np.searchsorted(gene, [part.start, part.stop]))
            used, at = np.unique(gene[some], return_inverse=True)
            genes = self._genes(used)
            free = self.residuals.free(genes)
            return pair_tests(self.residuals, genes, free, self.programmes.own_parts(free), at, response[some])

        tests = self._in_parts(test, "Testing pairs")
        return pair_table(self._problem, gene, response, tests, places, level)

    def _in_parts(self, function: Callable[[slice], Value], label: str) -> Iterator[Value]:
        problem = self._problem
        count = len(problem.genes.ids)
        jobs = problem.n_jobs if count * sum(problem.values.shape) > _THREADED_VALUES else 1
        return in_threads(function, batches(count, max(_BLOCK_VALUES // problem.samples, _LEAST_WIDTH)), jobs, label)

    @property
    def _problem(self) -> Problem:
        return self.residuals.responses.problem

    def _genes(self, part: slice | Ints) -> Floats:
        return self._problem.row_genes(part) if self.held is None else some_columns(self.held, part)

    def _free(self, part: slice | Ints) -> Floats:
        return self.residuals.free(self._genes(part))


def _held_pairs(strengths: Floats, selected: Ints, steepest: Ints, n_jobs: int) -> tuple[Ints, Ints, Ints]:
    """Genes, responses and places, by gene. A response's first genes have the place 0: they are ranked later."""
    responses, genes = strengths.shape
    first = min(FIRST_GENES, genes)
    strongest = strongest_responses(strengths.take(selected, axis=1).T, STRONGEST_RESPONSES)
    wanted = np.sort(np.hstack([strongest, steepest]).astype(np.intp) * genes + selected[:, None], axis=None)
    wanted = wanted[np.diff(wanted, prepend=-1) > 0]

    def held(some: slice) -> tuple[Ints, Ints]:
        """Cells of `strengths`, counted along its rows, and their places."""
        rows = strengths[some]
        ordered = np.sort(rows)
        leaders = np.flatnonzero(rows >= ordered[:, [-first]])
        if len(leaders) > first * len(rows):  # of genes that tie for the last place, the earliest stay
            leaders = leaders[np.lexsort((-rows.take(leaders), leaders // genes))]
            leaders = leaders[np.arange(len(leaders)) - np.searchsorted(leaders // genes, leaders // genes) < first]
        bounds = np.searchsorted(wanted, genes * np.arange(some.start, some.stop + 1))
        others = wanted[bounds[0] : bounds[-1]] - genes * some.start
        values = np.split(rows.take(others), bounds[1:-1] - bounds[0])
        weaker = np.concatenate([row.searchsorted(own, "right") for row, own in zip(ordered, values, strict=True)])
        is_other = ~np.isin(others, leaders)
        places = np.maximum(genes + 1 - weaker[is_other], first + 1)
        return np.append(leaders, others[is_other]) + genes * some.start, np.append(np.zeros_like(leaders), places)

    jobs = n_jobs if strengths.size > _THREADED_VALUES else 1
    pieces = in_threads(held, batches(responses, _SORTED_VALUES // genes), jobs, "Ranking")
    cells, places = (np.concatenate(piece) for piece in zip(*pieces, strict=True))
    response, gene = np.divmod(cells, genes)
    order = np.argsort(gene * responses + response)
    return gene[order], response[order], places[order]
