"""Genes that could take a listed gene's place."""

from functools import partial

import numpy as np

from genesieve.arrays import Ints
from genesieve.multiresponse import constants
from genesieve.multiresponse.principal.conditional import ConditionalTests, Genes


def stand_ins(tests: ConditionalTests, listed: Genes) -> dict[int, Ints]:
    """For each listed gene, best first: its rivals that fit nearly as well, given the rest of the list."""
    rivals = tests.pool.rivals(listed)
    found = {}
    for gene, fits in zip(listed, tests.each(partial(tests.in_place_of, listed, rivals), listed), strict=True):
        own = fits[0]
        near = np.flatnonzero(fits[1:] >= min(constants.STAND_IN_EVIDENCE * own, own))
        found[gene] = rivals[gene][near[np.argsort(-fits[1:][near], kind="stable")]]
    return found
