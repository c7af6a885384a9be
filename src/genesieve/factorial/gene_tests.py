"""Moderated F tests of each gene."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from genesieve.arrays import Floats
from genesieve.cutoffs.fdr import benjamini_hochberg
from genesieve.factorial.fit import Fit
from genesieve.factorial.moderation import fit_prior


@dataclass(frozen=True)
class GeneTests:
    columns: dict[str, Floats] = field(default_factory=dict)
    calibration: Floats = field(default_factory=lambda: np.empty((2, 0)))
    notes: list[str] = field(default_factory=list)


def run_gene_tests(fit: Fit, level: float, shuffles: int | None, seed: int) -> GeneTests:
    columns = {}
    for stratum, one in list(zip(fit.design.strata, fit.strata, strict=True))[::-1]:
        prior = fit_prior(one.residual, one.residual_df, fit.trend)
        f = one.sums / np.maximum(one.df, 1) / prior.variance(one.residual, one.residual_df)
        p = special.fdtrc(one.df, one.residual_df + prior.df, f)
        columns["f"] = f[0]
        for suffix, row in zip(["", *(f".{term}" for term in stratum.tests)], p, strict=True):
            columns |= {f"p{suffix}": row, f"q{suffix}": benjamini_hochberg(row)}
    return GeneTests(columns, np.array([[1e-300, 1], [1e-300, 1]]))
