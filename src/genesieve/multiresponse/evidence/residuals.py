"""What a list of genes leaves of the responses, and any other gene's evidence against that."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.linalg import least_squares, span, without
from genesieve.multiresponse import constants
from genesieve.multiresponse.cached import cached
from genesieve.multiresponse.evidence.broad import BroadTest
from genesieve.multiresponse.evidence.coverage import Coverage
from genesieve.multiresponse.evidence.targets import Correlations, Targets, specific_parts
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.standardise import inverse_root, standardise_responses, unit_deviation

EFFECTS = ("broad", "common", "narrow")
BROAD, COMMON, NARROW = range(3)

_COLLINEAR = 1e-5  # of a gene's squared length; under it float32's error would show
_NOTHING_LEFT = 1e-10  # of a response's variance


@dataclass(frozen=True)
class Responses:
    """The responses on the independent rows of `problem.units`, with deviation 1 and 0 at gaps."""

    problem: Problem
    statistic: str
    credit: float  # see `BroadTest`
    values: Floats
    present: Bools | None
    centred: Floats | None  # what the broad test takes under centre="each-sample"

    @classmethod
    def of(cls, problem: Problem, statistic: str, credit: float, completed: Floats | None = None) -> "Responses":
        """`completed` takes the place of the problem's values: see `principal.completion`."""
        units = problem.units
        values = problem.each_response if completed is None else unit_deviation(completed.copy(), problem.basis, None)
        gaps = np.isnan(problem.values)
        centred = None
        if problem.centre == "each-sample":
            whole = problem.values if completed is None else completed
            centred = units.rows(standardise_responses(whole, problem.basis, problem.centre).z, gaps)
        return cls(
            problem,
            statistic,
            credit,
            units.rows(values, gaps).astype(np.float32),
            units.present(problem.values),
            centred,
        )

    def given(self, listed: Floats | None = None) -> "Residuals":
        """Equation 1. `listed` is rows x genes."""
        basis = self.problem.units.fixed
        if listed is not None and listed.size:
            basis = np.hstack([basis, np.linalg.qr(listed)[0]])
        if self.problem.subjects is not None and self.present is not None:
            # Completing the samples does not reach the rows that a response lacks, such as all contrasts of a trait.
            fitted = basis @ least_squares(basis, self.values * self.present, self.present)
            values: Floats = (self.values - fitted).astype(np.float32)
        else:
            values = without(self.values, basis.astype(np.float32))
        if self.present is not None:
            values *= self.whole.mask
        variances = squares(values) / np.maximum(self.whole.sizes - basis.shape[1], 1).astype(np.float32)
        variances *= variances > _NOTHING_LEFT
        values *= inverse_root(variances)
        return Residuals(self, basis, values, np.sqrt(variances))

    @cached
    def log_shares(self) -> Floats:
        """Equation 10: the log of each effect's share of the error rate. One response has just one test."""
        shares = np.array(constants.SHARES if self.values.shape[1] > 1 else (0.0, 1.0, 0.0))
        if self.problem.centre == "each-sample":
            shares[COMMON] = 0
        return np.log(shares / shares.sum(), out=np.full(3, -np.inf), where=shares > 0)

    @cached
    def log_weights(self) -> Floats:
        """The same, with the narrow effect's share divided among the responses."""
        return self.log_shares - [0, 0, math.log(self.values.shape[1])]

    @cached
    def alone(self) -> Ints:
        """The rows that are alone in their strata. They can be compared with no other, and count as gaps."""
        strata = self.problem.units.strata
        return np.flatnonzero(np.bincount(strata)[strata] == 1)

    @cached
    def whole(self) -> Coverage:
        """For the ordinary regression of each response, which knows no strata."""
        return Coverage(self.values.shape[1], self.present, np.zeros(len(self.values), np.intp))

    @cached
    def common(self) -> Coverage:
        return self._coverage(1, None)

    @cached
    def narrow(self) -> Coverage:
        return self._coverage(self.values.shape[1], self.present)

    def _coverage(self, targets: int, present: Bools | None) -> Coverage:
        if len(self.alone):
            present = np.ones((len(self.values), targets), bool) if present is None else present.copy()
            present[self.alone] = False
        return Coverage(targets, present, self.problem.units.strata)


@dataclass(frozen=True)
class Evidence:
    by_effect: Floats  # effects x genes: -log(p / share). An effect that is not tested has -inf
    signs: Floats  # 2 x genes: of the common and the narrow effect

    @classmethod
    def joined(cls, parts: Iterable["Evidence"]) -> "Evidence":
        parts = list(parts)
        return cls(np.hstack([part.by_effect for part in parts]), np.hstack([part.signs for part in parts]))

    @property
    def directions(self) -> Floats:
        """By gene, the sign of the stronger of those two."""
        return np.where(self.by_effect[NARROW] > self.by_effect[COMMON], self.signs[1], self.signs[0])


@dataclass(frozen=True)
class Residuals:
    responses: Responses
    basis: Floats  # orthonormal columns: the mean, the covariates and the list
    values: Floats  # rows x responses, with deviation 1 again
    deviations: Floats  # before that

    @cached
    def broad(self) -> BroadTest | None:
        if self.responses.log_shares[BROAD] == -np.inf or not self.deviations.any():
            return None
        responses = self.responses
        values = self.values if responses.centred is None else responses.centred
        if responses.present is not None or responses.centred is not None:
            values = without(values, self._single_basis)
        problem = responses.problem
        return BroadTest.against(
            values,
            self.basis,
            problem.units.strata,
            responses.statistic,
            problem.h,
            len(problem.genes.ids),
            responses.credit,
        )

    @cached
    def common(self) -> Targets:
        return self._targets(self.values.mean(axis=1, keepdims=True), self.responses.common)

    @cached
    def whole(self) -> Targets:
        """For the ordinary regression of each response."""
        return Targets(self.values, self.responses.whole, self.basis.shape[1])

    @cached
    def narrow(self) -> Targets:
        return self._targets(self._specific[0], self.responses.narrow)

    @property
    def loadings(self) -> Floats:
        return self._specific[1]

    def free(self, genes: Floats) -> Floats:
        """Genes (rows x genes, float32) with the basis projected out, at length 1; 0 if the list spans them."""
        problem = self.responses.problem
        if problem.subjects is None and self.basis is problem.units.fixed:  # standardising has done it
            return genes
        left = self._single_basis @ (self._single_basis.T @ genes)
        np.subtract(genes, left, out=left)
        lengths = squares(left)
        left *= inverse_root(lengths * (lengths > _COLLINEAR))
        return left

    def plain_evidence(self, genes: Floats) -> Evidence:
        """Of free genes (rows x genes), as if the values were Gaussian. That says how well a gene fits."""
        broad = None if self.broad is None else self.broad.misses(genes)
        return self._weighted(broad, self.common.best(genes), self.narrow.best(genes))

    def evidence(
        self, genes: Floats, least: float = 0, own: Floats | None = None, strengths: Floats | None = None
    ) -> tuple[Evidence, Evidence]:
        """The plain evidence, and the guarded evidence that is tested, which is never more.

        A common or narrow effect with no more plain evidence than `least` is left as it is. The narrow test takes the
        genes' `own` parts if they are given, and fills any `strengths`: see `Targets.best`.
        """
        own = genes if own is None else own
        common = self.common.best(genes)
        narrow = self.narrow.best(own, strengths)
        misses = (None, None) if self.broad is None else self.broad.guarded_misses(genes)
        plain = self._weighted(misses[0], common, narrow)
        guarded = plain.by_effect.copy()
        weights = self.responses.log_weights
        if self.broad is not None and misses[1] is not None:
            guarded[BROAD] = self.broad.evidence(misses[1]) + weights[BROAD]
        for effect, targets, values, found in (
            (COMMON, self.common, genes, common),
            (NARROW, self.narrow, own, narrow),
        ):
            if len(gene := np.flatnonzero(guarded[effect] > least)):
                pairs = found.take(gene)
                guarded[effect, gene] = targets.evidence(targets.guarded(values, pairs), pairs.target) + weights[effect]
        return plain, Evidence(np.minimum(guarded, plain.by_effect), plain.signs)

    def _weighted(self, misses: Floats | None, common: Correlations, narrow: Correlations) -> Evidence:
        """Equation 10's three terms."""
        evidence = np.zeros((3, len(common.r)))
        if self.broad is not None and misses is not None:
            evidence[BROAD] = self.broad.evidence(misses)
        evidence[COMMON] = self.common.evidence(common.r, common.target)
        evidence[NARROW] = self.narrow.evidence(narrow.r, narrow.target)
        return Evidence(evidence + self.responses.log_weights[:, None], np.sign([common.r, narrow.r]))

    @cached
    def _specific(self) -> tuple[Floats, Floats]:
        return specific_parts(self.values, self.responses.present)

    @cached
    def _single_basis(self) -> Floats:
        return self.basis.astype(np.float32)

    @cached
    def _alone_basis(self) -> Floats:
        """What the rows that are alone add to the basis."""
        indicators = (np.arange(len(self.values))[:, None] == self.responses.alone).astype(float)
        return span(indicators, self.basis).astype(np.float32)

    def _targets(self, values: Floats, coverage: Coverage) -> Targets:
        if len(self.responses.alone):
            values = without(values, self._alone_basis) * coverage.mask
        return Targets(values, coverage, self.basis.shape[1])
