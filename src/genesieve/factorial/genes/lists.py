"""From the p-values of one test of every gene to a list that holds its error rate."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import special

from genesieve.arrays import Floats
from genesieve.cutoffs.fdr import step_up
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.pilot import sure_genes
from genesieve.factorial.model.fit import TINY

_SCORES = np.linspace(0, 12, 61)  # the edges of the bins of normal scores
_SCALES = 10
_EM_STEPS = 200
_DISCOVERY_LEVEL = 0.05
_TABLE_POINTS = 2048
_LEAST_FOR_TABLE = 2 * _TABLE_POINTS


def f_tail(f: Floats, df: Floats, residual_df: Floats) -> Floats:
    """P(F > f) for each gene. The degrees of freedom are by gene, or one number for all."""
    if np.size(df) > 1 or np.size(residual_df) > 1 or len(f) < _LEAST_FOR_TABLE or not np.isfinite(f).all():
        return np.maximum(special.fdtrc(df, residual_df, f), TINY)
    # The log of the tail is nearly a parabola in this measure of F, so a table gives it to five digits.
    roots = np.sqrt(np.log1p(f * (df / residual_df)))
    step = max(min(roots.max(), np.sqrt(np.log1p(1e3 * df / residual_df) - 2 * np.log(TINY) / residual_df)[0]), TINY)
    step /= _TABLE_POINTS - 1
    nodes = np.expm1((step * np.arange(_TABLE_POINTS + 1)) ** 2) * (residual_df / df)
    logs = np.log(np.maximum(special.fdtrc(df, residual_df, nodes), TINY))
    places = np.minimum(roots / step, _TABLE_POINTS - 1)
    below = places.astype(np.intp)
    return np.exp(logs[below] + (places - below) * np.diff(logs)[below])


def either(tests: Sequence[Floats], broad: int = 1, learn: bool = True) -> Floats:
    """One p-value from several tests of the same genes, of which the first `broad` are the broadest (12).

    If shares are to `learn`, the test that finds most genes gets one for each, and the others for each that they add.
    """
    if len(tests) == 1:
        return tests[0]
    credit = np.where(np.arange(len(tests)) < broad, CONSTANTS.broad_credit, 1)
    if learn:
        found = np.array([p <= _largest_discovery(p) for p in tests])
        best = np.argmax(credit + found.sum(axis=1))
        credit = credit + np.sum(found & ~found[best], axis=1)
        credit[best] += found[best].sum()
    stacked = np.array(tests)
    return np.minimum(np.fmin.reduce(stacked * (credit.sum() / credit)[:, None]), np.fmax.reduce(stacked))


def _largest_discovery(p: Floats) -> float:
    small = np.sort(p[p <= _DISCOVERY_LEVEL])
    passing = step_up(small, int(np.count_nonzero(~np.isnan(p)))) <= _DISCOVERY_LEVEL
    return float(small[passing].max(initial=0))


def whole_p(best: Floats, bulk: Floats, independent_genes: float, residual_df: int) -> float:
    """The p-value of a test as a whole (14), from its genes'. NaN is a gene without a test.

    The `best` are judged by Simes's rule, and the `bulk` by Brown's (1975) form of Fisher's sum.
    """
    rising = np.sort(best)[: np.count_nonzero(~np.isnan(best))]
    if not len(rising):
        return 1.0
    if residual_df < CONSTANTS.least_residual_df:
        rising = _beside_the_bulk(rising)
    simes = step_up(rising)[0]
    shape = sure_genes(min(independent_genes, CONSTANTS.most_independent, len(rising)), residual_df)
    brown = special.gammaincc(shape, -shape * np.nanmean(np.log(bulk)))
    share = CONSTANTS.best_genes_share
    return float(np.clip(min(simes / share, brown / (1 - share)), TINY, 1))


def q_values(p: Floats, independent_genes: float, whole: float) -> Floats:
    """Each gene's q-value (15), in a test whose p-value as a `whole` is given."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    q = np.full(len(p), np.nan)
    if len(order):
        rising = p[order]
        independent = min(independent_genes, CONSTANTS.most_independent, len(rising))
        q[order] = np.maximum(step_up(rising * false_share(rising, independent)), np.maximum(rising, whole))
    return q


def _beside_the_bulk(rising: Floats) -> Floats:
    """Sorted p-values with their normal scores narrowed towards the null's median, if they are wider."""
    scores = special.ndtri(rising / 2)
    return 2 * special.ndtr(scores / np.clip(np.median(scores) / special.ndtri(0.25), 1, CONSTANTS.widest_null))


def false_share(rising: Floats, independent_genes: float) -> Floats:
    """At each of the sorted p-values: the false genes to expect, over the number if no gene responded (13).

    The genes' normal scores are fitted as a scale mixture of normals, by EM. A gene is false with twice the chance
    that its sign is wrong, which for a null gene is 1 (Stephens 2017).
    """
    edges, chances, false = _mixture(CONSTANTS.least_effect)
    widened = _SCORES * np.sqrt(1 + CONSTANTS.chance_width * np.sqrt(2 / independent_genes))
    counts = -np.diff(np.searchsorted(rising, 2 * special.ndtr(-widened), side="right"), append=0)
    fractions = chances * (counts / (counts.sum() + CONSTANTS.null_genes))[:, None]
    added = CONSTANTS.null_genes / (counts.sum() + CONSTANTS.null_genes)
    shares = np.r_[0.9, np.full(_SCALES, 0.1 / _SCALES)]
    for _ in range(_EM_STEPS):
        shares *= np.reciprocal(chances.dot(shares)).dot(fractions)
        shares[0] += added
    return np.interp(rising, edges[::-1], (false @ shares)[::-1])


@cache
def _mixture(least_effect: float) -> tuple[Floats, Floats, Floats]:
    """The bins' p-values; and bins x scales: the chance of the bin, and the false share beyond its lower edge."""
    variances = least_effect * 2.0 ** np.arange(_SCALES)
    beyond = 2 * special.ndtr(-_SCORES[:, None] / np.sqrt(1 + np.r_[0, variances]))
    step = 0.01
    effects = np.arange(step / 2, 6, step)[:, None]
    densities = np.exp(-(effects**2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    wrong = special.ndtr(-_SCORES[:, None] - effects.T) @ densities * step
    false = np.column_stack([np.ones(len(_SCORES)), 4 * wrong / beyond[:, :1]])
    return beyond[:, 0], -np.diff(beyond, axis=0, append=0), false
