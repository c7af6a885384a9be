"""How PVA chooses its genes by permutation: add, swap and drop until the list agrees with its own null."""

import math
from dataclasses import dataclass, field

import numpy as np

from genesieve.arrays import Bools, Floats, Ints
from genesieve.multiresponse.null import Null, best_by_kind
from genesieve.multiresponse.nulling import Nulling
from genesieve.multiresponse.scores import filter_score
from genesieve.multiresponse.shuffles import null_sums

_BETTER = 1 + 1e-7


@dataclass(frozen=True)
class Shuffler:
    """Makes the null of any list, by shuffling what its genes leave of the responses."""

    covariates: Floats
    spiky: Bools
    orders: Ints
    level: float
    n_jobs: int
    _drawn: dict[frozenset[int], Floats] = field(default_factory=dict)

    def null(self, state: Nulling, pilot: bool = False) -> Null:
        """A pilot has the fewest shuffles that resolve the level."""
        count = math.ceil(1 / self.level - 1e-9) - 1 if pilot else len(self.orders)
        key = frozenset(state.chosen)
        drawn = self._drawn.get(key, np.empty((0, 2)))
        if len(drawn) < count:
            drawn = self._drawn[key] = np.vstack([drawn, self._draw(state, self.orders[len(drawn) : count])])
        return Null.from_draws(drawn[:count], state.scores, self.spiky, state.covariance.floor)

    def _draw(self, state: Nulling, orders: Ints) -> Floats:
        score = filter_score(state.statistic, state.covariance.without(state.basis))

        def largest(sums: Floats, part: slice) -> Floats:
            if len(score.weights) == 1:  # the score rises with its one sum, so only the largest are converted
                best = best_by_kind(sums, self.spiky[part])
                return np.where(best[:, 0] > 0, score.from_sums(best), 0)
            return best_by_kind(score.from_sums(sums), self.spiky[part])

        drawn = np.zeros((len(orders), 2))
        for some, best in null_sums(score, state.remaining(self.covariates), orders, largest, self.n_jobs):
            drawn[some] = np.maximum(drawn[some], best)
        return drawn


def by_permutation(start: Nulling, shuffler: Shuffler, most: int) -> tuple[Nulling, float]:
    """The chosen genes, and the p-value of the best single gene.

    A null costs far more than a step, so each serves until the list stops changing. Pilots lead the way, and
    the full null has the last word.
    """
    level, null = shuffler.level, shuffler.null(start)
    p_any = null.p_any(start.scores)
    if p_any > level:
        return start, p_any
    state, seen, pilot = start, set(), True
    while True:
        seen.add(frozenset(state.chosen))
        found = _improved(state, null.limits(level), most)
        if frozenset(found.chosen) not in seen:
            state = found
        elif pilot:
            pilot, seen = False, set()
        else:
            break
        null = shuffler.null(state, pilot)
    while len(state.chosen) > 1 and null.p(state.own_scores, state.positions).max() > level:
        state = state.dropping(int((state.own_scores / null.handicaps[state.positions]).argmin()))
        null = shuffler.null(state)
    if len(state.chosen) == 1:
        state = start.adding(shuffler.null(start).leader(start.scores))
    return state, p_any


def _improved(state: Nulling, limits: Floats, most: int) -> Nulling:
    """Settle, then try one gene more: two genes can each fall short of the limit until the other is nulled."""
    state, seen = _settled(state, limits, most)[0], set()
    while len(state.chosen) < most and frozenset(state.chosen) not in seen and state.scores.any():
        seen.add(frozenset(state.chosen))
        ratios = state.scores / limits
        trial, gain = _settled(state.adding(int(ratios.argmax())), limits, most)
        if gain + np.log(ratios.max()) > np.log(_BETTER):
            state = trial
    return state


def _settled(state: Nulling, limits: Floats, most: int) -> tuple[Nulling, float]:
    """Add, swap and drop genes until no single move gains. A move gains the log of a score over its limit."""
    gain, seen = 0.0, set()
    while frozenset(state.chosen) not in seen:
        seen.add(frozenset(state.chosen))
        while len(state.chosen) < most and (ratios := state.scores / limits).max() > 1:
            state, gain = state.adding(int(ratios.argmax())), gain + np.log(ratios.max())
        state, swaps = _swapped(state, limits)
        gain += swaps
        while len(state.chosen) > 1 and (ratios := state.own_scores / limits[state.positions]).min() <= 1:
            state, gain = state.dropping(int(ratios.argmin())), gain - np.log(ratios.min())
    return state, gain


def _swapped(state: Nulling, limits: Floats) -> tuple[Nulling, float]:
    """Swap chosen genes for better ones, given the others, until none is left."""
    gain, seen = 0.0, {frozenset(state.chosen)}
    while state.chosen:
        offers = state.exchanges / limits
        ratios = offers.max(axis=1) * limits[state.positions] / np.maximum(state.own_scores, state.covariance.floor)
        position = int(ratios.argmax())
        gene = int(offers[position].argmax())
        after = frozenset(state.chosen) - {state.chosen[position]} | {gene}
        if ratios[position] < _BETTER or after in seen:
            break
        seen.add(after)
        state, gain = state.dropping(position).adding(gene), gain + np.log(ratios[position])
    return state, gain
