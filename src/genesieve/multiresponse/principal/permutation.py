"""PVA's default rule, step by step: the search's list, checked against shuffles."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genesieve.arrays import Ints
from genesieve.multiresponse.evidence.residuals import BROAD
from genesieve.multiresponse.permutation.null import ShuffledNull, shuffled_null
from genesieve.multiresponse.permutation.shuffles import FEWEST_SHUFFLES, GeneSource, shuffled_orders
from genesieve.multiresponse.principal.conditional import Candidate, ConditionalTests, Genes, Limit, apart_from
from genesieve.multiresponse.principal.paths import Path, Step, Stopping
from genesieve.multiresponse.principal.search import Search

_STAGES = (FEWEST_SHUFFLES, 199)  # after so many shuffles, a clear case needs no more
_CLEAR = 2.5  # standard errors of log p from the level
_NATS = math.log(10)  # in a unit of -log10 p


@dataclass(frozen=True)
class Calibration:
    """Turns a gene's evidence into the chance that the best of all genes reaches it."""

    genes: int
    level: float
    share: float  # the log of the broad test's share of the level
    null: ShuffledNull | None = None

    @cached_property
    def limit(self) -> Limit:
        usual = math.log(self.genes / self.level)
        if self.null is None:
            return Limit(usual, usual)
        return Limit(usual, self.null.limit(-math.log(self.level) - self.share) + self.share)

    def p(self, candidate: Candidate) -> float:
        evidence = candidate.guarded - math.log(self.genes)
        if self.null is not None:
            evidence[BROAD] = self.null.familywise(candidate.guarded[[BROAD]] - self.share)[0] + self.share
        return math.exp(-max(evidence.max(), 0))

    def step(self, candidate: Candidate, score: float) -> Step:
        """With the gene's `score` given the earlier steps."""
        limit = self.limit
        effect = int((candidate.guarded - limit.by_effect).argmax())
        tested = max(float(candidate.guarded[effect]), 0)
        return Step(
            candidate.gene,
            score=max(score, 0) / _NATS,
            tested_score=tested / _NATS,
            limit=limit.by_effect[effect] / _NATS,
            p=self.p(candidate),
            null=None if self.null is None else (self.null.best + self.share) / _NATS,
            effect=effect,
        )


def permutation_path(search: Search, rule: Stopping, rng: np.random.Generator) -> Path:
    """The search is free of chance. The shuffles can only shorten its list, so the seed decides no more than where."""
    assert rule.level is not None
    raw = search.tests(())
    calibration = Calibration(search.pool.count, rule.level, float(raw.responses.log_shares[BROAD]))
    orders = shuffled_orders(rng, search.problem.units.strata, rule.shuffles or 0)
    limit = calibration.limit
    first = raw.next_gene((), limit)
    if first is None:
        return Path([], None, 1.0)
    calibration = _calibrated(raw, (), first, calibration, orders)
    if not calibration.limit.passes(first):
        first = raw.next_gene((), calibration.limit) or first
    p_any = calibration.p(first)
    listed: Genes = ()
    if calibration.limit.passes(first):
        listed, calibration = _checked_list(search, first, calibration, limit, orders)
    tests = search.tests(listed)
    if len(listed) == 1:  # it was tested before anything was completed
        steps = _in_forward_order(raw, raw.members(listed, listed), calibration)
    else:
        steps = _in_forward_order(tests, search.members(listed, limit, thorough=True), calibration)
    return _carried_on(tests, steps, calibration, rule.n_genes, p_any)


def _checked_list(
    search: Search, first: Candidate, at_first: Calibration, limit: Limit, orders: Ints
) -> tuple[Genes, Calibration]:
    """Settle the list, and test its weakest gene as if it were the last step: on responses completed without it."""
    listed = search.settled(limit)
    without_broad = replace(limit, broad=np.inf)
    calibration = replace(at_first, null=None)
    search.members(listed, limit, thorough=search.is_censored)  # the search's own tests were not `checked`
    while len(listed) > 1:
        weakest = min(search.members(listed, limit), key=lambda gene: (without_broad.passes(gene), limit.margin(gene)))
        others = apart_from(listed, weakest.gene)
        without = search.tests(others)
        weakest = search.checked(listed, limit, weakest.gene)
        if calibration.limit.passes(weakest):
            calibration = _calibrated(without, others, weakest, at_first, orders)
        if calibration.limit.passes(weakest):
            weakest = min(search.members(listed, limit, thorough=True), key=calibration.limit.margin)
        if calibration.limit.passes(weakest):
            return listed, calibration
        listed = apart_from(listed, weakest.gene)
    is_enough = listed and at_first.limit.passes(search.tests(()).member(listed, listed[0]))
    return listed if is_enough else (first.gene,), at_first


def _calibrated(
    tests: ConditionalTests, listed: Genes, candidate: Candidate, start: Calibration, orders: Ints
) -> Calibration:
    """From shuffles of what the list leaves: a few, or all if they could decide the candidate's fate."""
    residuals = tests.given(listed)
    unshuffled = replace(start, null=None)
    if residuals.broad is None:
        return unshuffled
    source = GeneSource(start.genes, lambda part: residuals.free(tests.pool.values[:, part]))
    null = None
    for some in filter(len, np.split(orders, _STAGES)):
        more = shuffled_null(residuals.broad, source, some, tests.n_jobs)
        null = more if null is None else null.with_more(more)
        p = replace(start, null=null).p(candidate)
        error = 1 / math.sqrt(len(null.best) * start.level)
        if not unshuffled.limit.passes(candidate) or abs(math.log(max(p, 1e-300) / start.level)) > _CLEAR * error:
            break
    return replace(start, null=null)


def _in_forward_order(tests: ConditionalTests, tested: list[Candidate], calibration: Calibration) -> list[Step]:
    """The list in the order in which forward steps would take it, each gene tested given all the others."""
    members = {member.gene: member for member in tested}
    steps: list[Step] = []
    while members:
        waiting = np.array(list(members))
        fits = tests.fits(tuple(step.gene for step in steps), waiting)
        steps.append(calibration.step(members.pop(int(waiting[fits.argmax()])), float(fits.max())))
    return steps


def _carried_on(
    tests: ConditionalTests, steps: list[Step], calibration: Calibration, count: int | None, p_any: float
) -> Path:
    """The path with its next step, and cut or carried on to `count` genes."""
    if count is not None and count < len(steps):
        return Path(steps[:count], steps[count], p_any)
    least_p = 0.0
    while found := tests.next_gene(tuple(step.gene for step in steps), calibration.limit):
        step = calibration.step(found, found.plain)
        least_p = max(step.p, least_p)  # a step is no more significant than those that led to it
        step = replace(step, p=least_p)
        if count is None or count == len(steps):
            return Path(steps, step, p_any)
        steps = [*steps, step]
    return Path(steps, None, p_any)
