"""How PVA chooses its genes: by permutation, or by the published noise band."""

import math
from dataclasses import dataclass, field

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse.nulling import Nulling
from genesieve.multiresponse.scores import filter_score
from genesieve.multiresponse.shuffles import best_null_scores, exceedance_p

_LOOK_AHEAD = 3
_BETTER = 1 + 1e-7


@dataclass(frozen=True)
class Null:
    """The best gene's score against shuffles of what the chosen genes leave of the responses."""

    covariates: Floats
    orders: Ints
    level: float
    n_jobs: int
    _drawn: dict[frozenset[int], Floats] = field(default_factory=dict)

    def best(self, state: Nulling, count: int | None = None) -> Floats:
        key = frozenset(state.chosen)
        drawn = self._drawn.get(key, np.empty(0))
        orders = self.orders[len(drawn) : count]
        if len(orders):
            score = filter_score(state.statistic, state.covariance.without(state.basis))
            more = best_null_scores(score, state.remaining(self.covariates), orders, self.n_jobs)
            drawn = self._drawn[key] = np.concatenate([drawn, more])
        return drawn[:count]

    def p(self, state: Nulling, scores: Floats, count: int | None = None) -> Floats:
        return exceedance_p(scores, self.best(state, count), state.covariance.floor)


def critical(null: Floats, level: float) -> float:
    """The score above which p is at most `level`."""
    return float(np.sort(null)[-max(int(level * (len(null) + 1) + 1e-9), 1)])


def pilot_count(level: float) -> int:
    """The fewest shuffles that resolve `level`."""
    return math.ceil(1 / level - 1e-9) - 1


def by_permutation(start: Nulling, null: Null, most: int) -> tuple[Nulling, float]:
    """The chosen genes, and the p-value of the best single gene."""
    level = null.level
    top = start.scores[start.best]
    first = float(null.p(start, top))
    if first > level:
        return start, first
    state, seen, count = start, set(), pilot_count(level)
    limit = critical(null.best(start), level)
    while True:
        seen.add(frozenset(state.chosen))
        found = _improved(state, limit, most)
        if frozenset(found.chosen) in seen:
            if count is None:
                break
            count, seen = None, set()
        else:
            state = found
        limit = critical(null.best(state, count), level)
    while len(state.chosen) > 1 and null.p(state, state.own_scores).max() > level:
        state = state.dropping(int(state.own_scores.argmin()))
    return state, first


def _improved(state: Nulling, limit: float, most: int) -> Nulling:
    state, _ = _settled(state, limit, most)
    seen = {frozenset(state.chosen)}
    trial, gain, ahead = state, 0.0, 0
    while ahead < _LOOK_AHEAD and len(trial.chosen) < most and trial.scores[trial.best] > 0:
        gain += np.log(trial.scores[trial.best] / limit)
        trial, swaps = swapped(trial.adding(trial.best))
        gain += swaps
        ahead += 1
        settled, more = _settled(trial, limit, most)
        if gain + more > 1e-9 and frozenset(settled.chosen) not in seen:
            state, trial, gain, ahead = settled, settled, 0.0, 0
            seen.add(frozenset(state.chosen))
    return state


def _settled(state: Nulling, limit: float, most: int) -> tuple[Nulling, float]:
    """Add, swap and drop genes until no single move gains."""
    gain, seen = 0.0, set()
    while frozenset(state.chosen) not in seen:
        seen.add(frozenset(state.chosen))
        while len(state.chosen) < most and (score := state.scores[state.best]) > limit:
            state, gain = state.adding(state.best), gain + np.log(score / limit)
        state, swaps = swapped(state)
        gain += swaps
        while len(state.chosen) > 1 and (score := state.own_scores.min()) <= limit:
            state, gain = state.dropping(int(state.own_scores.argmin())), gain - np.log(score / limit)
    return state, gain


def swapped(state: Nulling) -> tuple[Nulling, float]:
    """Swap chosen genes for better ones, given the others, until none is left. Also the log of the gain."""
    gain, seen = 0.0, {frozenset(state.chosen)}
    while state.chosen:
        ratios = state.exchanges.max(axis=1) / np.maximum(state.own_scores, state.covariance.floor)
        position = int(ratios.argmax())
        gene = int(state.exchanges[position].argmax())
        after = frozenset(state.chosen) - {state.chosen[position]} | {gene}
        if ratios[position] < _BETTER or after in seen:
            break
        seen.add(after)
        state, gain = state.dropping(position).adding(gene), gain + np.log(ratios[position])
    return state, gain
