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
_WORTH_A_LOOK = 0.1  # genes with a larger nominal p-value are left to the part without direction
_LARGEST_LOG = 80.0  # its exponential is finite in single precision
_GAIN = 0.7  # the share of a responding gene's variance, along its pattern, that is signal
_OWN = 0.2


@dataclass(frozen=True)
class Mixture:
    sums: Floats  # patterns x model columns: the sum of each pattern's seeds, all at unit length
    counts: Floats
    seeds: Ints
    groups: Ints  # each seed's pattern, or -1
    residual_df: float

    def statistic(self, effects: Floats, f: Floats, real: bool = False) -> Floats:
        """From the genes' overall `f` and the direction of their `effects`, whose last two axes are columns x genes."""
        df = effects.shape[-2]
        result = np.minimum(f, self._least) / (8 * self._least)
        where = np.flatnonzero(f > self._least)
        starts = where + where // f.shape[-1] * (f.shape[-1] * (df - 1))
        units = directions(effects.take(starts + f.shape[-1] * np.arange(df)[:, None]))
        # As long as a normal vector that is as improbable, nearly: heavy tails must not pass for strong evidence.
        length = np.sqrt((self.residual_df + df / 2) * np.log1p(f.take(where) * (df / self.residual_df)))
        axes, (signal, share) = directions(self.sums.T).T, self._parts(self.counts)
        along = axes.astype(f.dtype) @ units
        signal, share = signal[:, None].astype(f.dtype), share[:, None].astype(f.dtype)
        if real:  # a seed must not vouch for itself
            own = (self.groups >= 0) & (f[self.seeds] > self._least)
            rows, columns = self.groups[own], np.searchsorted(where, self.seeds[own])
            along[rows, columns] = np.sum(directions(self.sums[rows].T - units[:, columns]) * units[:, columns], axis=0)
            signal, share = np.tile(signal, len(length)), np.tile(share, len(length))
            signal[rows, columns], share[rows, columns] = self._parts(self.counts[rows] - 1)
        result.reshape(-1)[where] = 1 / 8 + np.log1p(self._bayes_factor(along, length, signal, share, df))
        return result

    @cached_property
    def _least(self) -> float:
        return float(special.fdtri(self.sums.shape[1], self.residual_df, 1 - _WORTH_A_LOOK))

    def _parts(self, counts: Floats) -> tuple[Floats, Floats]:
        """How much signal strays from each pattern, which few seeds give only roughly, and its log weight."""
        stray = 0.5 / (counts + 1) + 0.05
        return stray, np.log((1 - _OWN) * counts / len(self.seeds)) + (self.sums.shape[1] - 1) / 2 * np.log1p(-stray)

    def _bayes_factor(self, along: Floats, length: Floats, stray: Floats, share: Floats, df: int) -> Floats:
        half = length**2 / 2
        logs = np.square(np.maximum(along, 0, out=along), out=along)
        logs *= _GAIN - stray
        logs += stray
        logs *= half
        logs += share + np.float32(np.log(2 * np.sqrt(1 - _GAIN)))
        own = (1 - (1 - _OWN) * self.counts.sum() / len(self.seeds)) * 0.5 ** (df / 2)
        patterns = np.exp(np.minimum(logs, _LARGEST_LOG, out=logs), out=logs).sum(axis=0)
        return patterns + float(own) * np.exp(np.minimum(0.5 * half, _LARGEST_LOG))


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
