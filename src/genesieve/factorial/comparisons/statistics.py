"""The statistics of a contrast, given its weights on the coefficients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from genesieve.arrays import Floats
from genesieve.cutoffs.fdr import benjamini_hochberg
from genesieve.factorial.estimates import Estimates
from genesieve.factorial.genes.lists import either, f_tail, q_values, whole_p
from genesieve.factorial.genes.noise import Noise
from genesieve.factorial.model.fit import TINY
from genesieve.intervals import t_multiplier


@dataclass(frozen=True)
class _Tested:
    difference: Floats
    error: Floats
    df: Floats  # by gene, or one for all
    p: Floats


def contrast_statistics(
    weights: Floats, estimates: Estimates, level: float, min_change: float, overall_q: Floats | float
) -> dict[str, Floats]:
    """By analysed gene: `difference`, `lower`, `upper`, `t`, `p`, `q` and `selected`. No q is under `overall_q`."""
    tested = _t_test(weights, estimates, min_change)
    if min_change or estimates.independent_genes is None:
        q = benjamini_hochberg(tested.p)
    else:
        residual_df = min(noise.regression.residual_df for noise in estimates.noise)
        whole = whole_p(tested.p, tested.p, estimates.independent_genes, residual_df)
        q = q_values(tested.p, estimates.independent_genes, whole)
    q = np.maximum(q, overall_q)
    margin = t_multiplier(tested.df, level) * tested.error
    difference = tested.difference
    interval = {"lower": difference - margin, "upper": difference + margin}
    statistics: dict[str, Any] = {"t": difference / tested.error, "p": tested.p, "q": q, "selected": q <= level}
    return {"difference": difference, **interval, **statistics}


def exceeding(
    contrasts: Mapping[str, Sequence[Floats]],
    further: Sequence[Floats],
    estimates: Estimates,
    min_change: float,
    overall_q: Floats,
) -> dict[str, Floats]:
    """The gene table's p and q for the claim that one of a term's `contrasts` exceeds a size.

    The overall claim is that one of any term's does, or one of the `further` contrasts.
    """

    def any_of(some: Sequence[Floats]) -> Floats:
        return either([_t_test(weights, estimates, min_change).p for weights in some], broad=0)

    by_term = {term: any_of(own) for term, own in contrasts.items()}
    overall = either([*by_term.values(), *([any_of(further)] if further else [])], broad=0)
    columns = {"p": overall, "q": np.maximum(benjamini_hochberg(overall), overall_q)}
    for term, p in by_term.items():
        columns |= {f"p.{term}": p, f"q.{term}": np.maximum(benjamini_hochberg(p), columns["q"])}
    return columns


def _t_test(weights: Floats, estimates: Estimates, min_change: float) -> _Tested:
    """Variances of the strata add up, with Satterthwaite's degrees of freedom.

    With d the difference, s its standard error and m = `min_change`,
    p = P(T > (|d| - m) / s) + P(T > (|d| + m) / s) (McCarthy and Smyth 2009).
    """
    parts = [(noise, np.maximum(part[0], TINY), df[0]) for noise, part, df in estimates.errors(weights[None])]
    variance = np.sum([part for _, part, _ in parts], axis=0)
    df = 1 / np.sum([(part / variance) ** 2 / own_df for _, part, own_df in parts], axis=0)
    error = np.where(np.isnan(df), np.nan, np.sqrt(variance + _between_strata(weights, parts)))
    df = df[:1] if (df == df[0]).all() else df
    difference = np.where(np.isnan(error), np.nan, weights @ estimates.coefficients)
    t = np.abs(difference) / error
    wald = np.minimum(t, 1e150) ** 2
    if min_change:
        shift = min_change / error
        nominal = np.maximum(special.stdtr(df, shift - t) + special.stdtr(df, -shift - t), TINY)
    else:
        nominal = f_tail(wald, np.ones(1), df)
    p = np.prod([noise.calibrated(nominal, wald) ** (part / variance) for noise, part, _ in parts], axis=0)
    return _Tested(difference, error, df, p)


def _between_strata(weights: Floats, parts: Sequence[tuple[Noise, Floats, Floats]]) -> Floats | float:
    """Twice the covariance of a contrast's parts within and between subjects (7b). Only the last can be between."""
    *within, (last, between, _) = parts
    total: Floats | float = 0.0
    for noise, variance, _ in within:
        covariance = weights @ noise.solver @ noise.with_between @ weights
        correlation = np.clip(covariance / np.sqrt(noise.size(weights) * last.size(weights)), 0, 1)
        total = total + 2 * correlation * np.sqrt(variance) * np.sqrt(between)
    return total
