"""Selected genes in classes that share a pattern."""

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.factorial.patterns import MOST_SEEDS, directions, find_patterns, nearest_pattern

_MOST_CLASSES = 30
_CORE_LIKENESS, _MEMBER_LIKENESS = 0.8, 0.6  # cosines


def classify(effects: Floats) -> Ints:
    """The class of each column, from 1 for the largest, or 0 for a gene like no other. Strongest genes come first."""
    if not effects.shape[1]:
        return np.empty(0, int)
    units = directions(effects)
    seeds = units[:, : 4 * MOST_SEEDS][:, :: -(-min(units.shape[1], 4 * MOST_SEEDS) // MOST_SEEDS)]
    patterns, groups = find_patterns(seeds, _CORE_LIKENESS, _MOST_CLASSES)
    shared = np.bincount(groups + 1, minlength=len(patterns) + 1)[1:] >= max(2, seeds.shape[1] // 100)
    nearest = nearest_pattern(patterns[shared], units, _MEMBER_LIKENESS) + 1
    by_size = np.argsort(-np.bincount(nearest)[1:], kind="stable")
    return np.concatenate([[0], np.argsort(by_size) + 1])[nearest]
