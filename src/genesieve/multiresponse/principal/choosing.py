"""One run of either rule."""

import numpy as np

from genesieve.multiresponse.principal.noise_band import noise_band_path
from genesieve.multiresponse.principal.nulling import Nulling
from genesieve.multiresponse.principal.paths import Path, Stopping
from genesieve.multiresponse.principal.permutation import permutation_path
from genesieve.multiresponse.principal.search import Search


def find_path(search: Search, rule: Stopping, rng: np.random.Generator) -> Path:
    """By the default rule if `rule` has a level, and otherwise by the published one."""
    if rule.level is not None:
        return permutation_path(search, rule, rng)
    problem = search.problem
    start = Nulling.start(problem.all_unit_genes(), problem.covariance, rule.statistic)
    return noise_band_path(start, problem.room, rule.n_genes)
