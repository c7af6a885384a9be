"""PVA's default rule: a list in which every gene fits best and is significant, given the others. Equation 11."""

from functools import partial

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse import constants
from genesieve.multiresponse.cached import cached
from genesieve.multiresponse.evidence.residuals import Responses
from genesieve.multiresponse.principal.completion import completed_responses
from genesieve.multiresponse.principal.conditional import (
    Candidate,
    ConditionalTests,
    GenePool,
    Genes,
    Limit,
    apart_from,
)
from genesieve.multiresponse.problem import Problem
from genesieve.prepare import piled_ends

_SHORTLIST = 256  # genes that are tested again after each step; all are, once none of these passes
_BETTER = 1e-4  # in evidence: more than float32's error
_SAFE_MARGIN = 3  # a gene that passed by this much is tested again only once the list is settled
_REMEMBERED = 2  # versions of the responses


class Search:
    """The moves between lists of genes, and the tests that each list gives."""

    def __init__(self, problem: Problem, statistic: str) -> None:
        self.problem = problem
        self.statistic = statistic
        self.pool = GenePool(problem)
        self._raw = ConditionalTests(self.pool, Responses.of(problem, statistic, constants.PVA_CREDIT))
        self._completed: dict[frozenset[int], ConditionalTests] = {}
        self._without: dict[tuple[frozenset[int], int], Candidate] = {}  # see `checked`
        self._tested: dict[int, Candidate] = {}  # each gene's last test as a member of a list

    def tests(self, listed: Genes) -> ConditionalTests:
        """Against the responses with their gaps and ceilings completed from this list."""
        key = frozenset(listed)
        if listed and key not in self._completed:
            self._completed = dict([*self._completed.items(), (key, self._completed_from(listed))][-_REMEMBERED:])
        return self._completed[key] if listed else self._raw

    def _completed_from(self, listed: Genes) -> ConditionalTests:
        if frozenset(listed) in self._completed:
            return self._completed[frozenset(listed)]
        values = completed_responses(self.problem, np.array(listed)) if listed else None
        if values is None:
            return self._raw
        return ConditionalTests(self.pool, Responses.of(self.problem, self.statistic, constants.PVA_CREDIT, values))

    def settled(self, limit: Limit) -> Genes:
        """From no gene: make the first kind of move that changes the list, until none does or a list comes up again."""
        listed: Genes = ()
        entry = limit
        seen = set()
        while frozenset(listed) not in seen:
            seen.add(frozenset(listed))
            moved = self._grown(listed, entry)
            for move in (self._swapped, self._pruned):
                if set(moved) == set(listed):
                    moved = move(listed, limit)
            if len(moved) < len(listed):
                entry = limit.raised(constants.ENTRY_MARGIN)
            listed = moved
        return listed

    def members(self, listed: Genes, limit: Limit, thorough: bool = False) -> list[Candidate]:
        """Each listed gene's test given the others. Unless `thorough`, one far above the limit may be stale.

        Values completed beyond a ceiling hold the listed genes' fit, and count as data. There each test is `checked`.
        """
        if stale := [gene for gene in listed if thorough or self._is_doubtful(gene, limit)]:
            tests = self.tests(listed)
            test = partial(self.checked, listed, limit) if self.is_censored else partial(tests.member, listed)
            self._tested.update(zip(stale, tests.each(test, stale), strict=True))
        return [self._tested[gene] for gene in listed]

    def checked(self, listed: Genes, limit: Limit, gene: int) -> Candidate:
        """The weaker of a listed gene's tests on responses completed with it, and without it."""
        key = (frozenset(listed), gene)
        if key not in self._without:
            self._without[key] = self._completed_from(apart_from(listed, gene)).member(listed, gene)
        return min(self.tests(listed).member(listed, gene), self._without[key], key=limit.margin)

    @cached
    def is_censored(self) -> bool:
        return any(ends.any() for ends in piled_ends(self.problem.values))

    def _is_doubtful(self, gene: int, limit: Limit) -> bool:
        return gene not in self._tested or limit.margin(self._tested[gene]) < _SAFE_MARGIN

    def _grown(self, listed: Genes, limit: Limit) -> Genes:
        """Add the best gene while it passes."""
        tests = self.tests(listed)
        found = tests.next_gene(listed, limit)
        if found is None or not limit.passes(found):
            return listed
        fits = tests.scan(listed).by_effect.max(axis=0)
        shortlist = np.sort(np.argpartition(-fits, min(_SHORTLIST, len(fits)) - 1)[:_SHORTLIST])
        while found is not None and limit.passes(found):
            listed = (*listed, found.gene)
            has_room = len(listed) < self.problem.room
            found = tests.best(listed, shortlist, tests.fits(listed, shortlist), limit) if has_room else None
        return listed

    def _swapped(self, listed: Genes, limit: Limit) -> Genes:
        """Put in each gene's place the rival that fits best, until none fits better."""
        tests = self.tests(listed)
        seen = set()
        while frozenset(listed) not in seen:
            seen.add(frozenset(listed))
            rivals = self.pool.rivals(listed)
            waiting = list(listed)
            while waiting:
                # The next few are tested at once. A swap wastes those that follow it.
                fits = tests.each(partial(tests.in_place_of, listed, rivals), waiting[: tests.workers])
                for own in fits:
                    gene = waiting.pop(0)
                    if (rival := _better_rival(tests, listed, gene, rivals[gene], own, limit)) is not None:
                        listed = tuple(rival if member == gene else member for member in listed)
                        break
        return listed

    def _pruned(self, listed: Genes, limit: Limit) -> Genes:
        """Drop the weakest gene for as long as one fails. Genes that were far above the limit are not looked at."""
        failing = [gene for gene in listed if self._is_doubtful(gene, limit)]
        tests = self.tests(listed)
        kept = listed
        while failing:
            members = sorted(tests.members(kept, failing), key=limit.margin)
            self._tested |= {member.gene: member for member in members}
            failing = [member.gene for member in members if not limit.passes(member)]
            if failing:
                kept = apart_from(kept, failing.pop(0))
        return kept


def _better_rival(
    tests: ConditionalTests, listed: Genes, gene: int, rivals: Ints, fits: Floats, limit: Limit
) -> int | None:
    """The rival that should take a gene's place, if any. `fits` are those of `in_place_of`."""
    better = fits[1:] > fits[0] + _BETTER
    rival = tests.best(apart_from(listed, gene), rivals[better], fits[1:][better], limit) if better.any() else None
    if rival is not None and (limit.passes(rival) or not limit.passes(tests.member(listed, gene))):
        return rival.gene
    return None
