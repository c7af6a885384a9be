"""The default screen: every gene's p-value, and the pairs that are worth a row."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse import constants
from genesieve.multiresponse.evidence.pair_tests import PairTests, pair_tests
from genesieve.multiresponse.evidence.residuals import BROAD, Residuals, Responses
from genesieve.multiresponse.pairs import pair_table
from genesieve.multiresponse.permutation.null import shuffled_null
from genesieve.multiresponse.permutation.shuffles import GeneSource, shuffle_count, shuffled_orders
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.screening.leaders import held_pairs
from genesieve.multiresponse.screening.programmes import Programmes
from genesieve.multiresponse.standardise import some_columns
from genesieve.tables import require_memory

_BUDGET = 2e10  # multiplications for the shuffles: a fraction of a second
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
        """Equation 10 for every gene, with the broad test checked against so many `shuffles`."""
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

        list(self._problem.in_blocks(test, "Testing"))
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
        """The table of the `held_pairs`."""
        gene, response, places = held_pairs(strengths, selected, steepest, self._problem.n_jobs)

        def test(part: slice) -> PairTests:
            some = slice(*np.searchsorted(gene, [part.start, part.stop]))
            used, at = np.unique(gene[some], return_inverse=True)
            genes = self._genes(used)
            free = self.residuals.free(genes)
            return pair_tests(self.residuals, genes, free, self.programmes.own_parts(free), at, response[some])

        tests = self._problem.in_blocks(test, "Testing pairs")
        return pair_table(self._problem, gene, response, tests, places, level)

    @property
    def _problem(self) -> Problem:
        return self.residuals.responses.problem

    def _genes(self, part: slice | Ints) -> Floats:
        return self._problem.row_genes(part) if self.held is None else some_columns(self.held, part)

    def _free(self, part: slice | Ints) -> Floats:
        return self.residuals.free(self._genes(part))
