"""A statistic that gives extra weight to the patterns that responding genes share.

It is a Bayes factor against no response. The alternative is a mixture: one part for each pattern among the
clearest genes, and one that favours no direction, for genes with a pattern of their own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from genesieve.arrays import Floats, Ints
from genesieve.factorial.patterns import MOST_SEEDS, directions, find_patterns

LEAST_SEEDS = 10
SEED_LEVEL = 0.01  # strict, since false seeds would teach the patterns of the noise
_MOST_PATTERNS = 32
_LIKENESS = 0.75
_WORTH_A_LOOK = 0.1  # genes with a larger nominal p-value keep the order of their F
_LOWEST = 0.125  # and get statistics below this, where no Bayes factor's falls
_LARGEST_LOG = 80.0  # its exponential is finite in single precision
# A gain is the share of a responding gene's variance, in some direction, that is signal.
_GAIN, _OWN_GAIN = 0.7, 0.5  # along a pattern; in any direction, for a gene with its own
_OWN = 0.2  # the least weight of the part without direction


@dataclass(frozen=True)
class Mixture:
    sums: Floats  # patterns x model columns: the sum of each pattern's seeds, all at unit length
    counts: Floats
    seeds: Ints
    groups: Ints  # each seed's pattern, or -1
    residual_df: float

    def statistic(self, effects: Floats, f: Floats, real: bool = False) -> Floats:
        """From the genes' overall `f` and the direction of their `effects`, whose last two axes are columns x genes."""
        df, genes = effects.shape[-2:]
        result = np.minimum(f, self._least)
        result *= _LOWEST / self._least
        where = np.flatnonzero(f > self._least)
        units = directions(effects.take(where + where // genes * (genes * (df - 1)) + genes * np.arange(df)[:, None]))
        axes, stray, log_weight = self._parts
        along = axes @ units
        if real:  # a seed must not vouch for itself
            own = (self.groups >= 0) & (f[self.seeds] > self._least)
            rows, columns = self.groups[own], np.searchsorted(where, self.seeds[own])
            along[rows, columns] = np.sum(directions(self.sums[rows].T - units[:, columns]) * units[:, columns], axis=0)
            stray, log_weight = np.tile(stray, len(where)), np.tile(log_weight, len(where))
            stray[rows, columns], log_weight[rows, columns] = self._certainty(self.counts[rows] - 1)
        # Half the squared length of a normal vector about as improbable: heavy tails must not pass for evidence.
        half = (self.residual_df + df / 2) / 2 * np.log1p(f.take(where) * (df / self.residual_df))
        logs = np.square(np.maximum(along, 0, out=along), out=along)
        logs *= _GAIN - stray
        logs += stray
        logs *= half
        logs += log_weight
        factor = np.exp(np.minimum(logs, _LARGEST_LOG, out=logs), out=logs).sum(axis=0)
        factor += self._own_weight * np.exp(np.minimum(_OWN_GAIN * half, _LARGEST_LOG))
        result.reshape(-1)[where] = _LOWEST + np.log1p(factor)
        return result

    @cached_property
    def _least(self) -> float:
        return float(special.fdtri(self.sums.shape[1], self.residual_df, 1 - _WORTH_A_LOOK))

    @cached_property
    def _parts(self) -> list[Floats]:
        return [part.astype(np.float32) for part in (directions(self.sums.T).T, *self._certainty(self.counts[:, None]))]

    @cached_property
    def _own_weight(self) -> float:
        share = 1 - (1 - _OWN) * float(self.counts.sum()) / len(self.seeds)
        return share * (1 - _OWN_GAIN) ** (self.sums.shape[1] / 2)

    def _certainty(self, counts: Floats) -> tuple[Floats, Floats]:
        """The gain across each pattern, which few seeds give only roughly, and the log of its weight."""
        stray = 0.5 / (counts + 1) + 0.05
        share = 2 * (1 - _OWN) * counts / len(self.seeds)  # doubled, as a pattern has one sign
        return stray, np.log(share) + (np.log(1 - _GAIN) + (self.sums.shape[1] - 1) * np.log1p(-stray)) / 2


def fit_mixture(effects: Floats, f: Floats, candidates: Ints, residual_df: float) -> Mixture | None:
    """From the clearest of the `candidates`. None where they are too few, or share nothing."""
    if len(candidates) < LEAST_SEEDS:
        return None
    ordered = candidates[np.argsort(-f[candidates], kind="stable")]
    seeds = ordered[:: -(-len(ordered) // MOST_SEEDS)]
    sums, groups = find_patterns(directions(effects[:, seeds]), _LIKENESS, _MOST_PATTERNS)
    counts = np.bincount(groups + 1, minlength=len(sums) + 1)[1:]
    shared = counts >= 2
    if not shared.any():
        return None
    renumbered = np.append(np.where(shared, np.cumsum(shared) - 1, -1), -1)[groups]
    return Mixture(sums[shared], counts[shared].astype(float), seeds, renumbered, residual_df)
