"""Directions that many genes' effects share."""

import numpy as np

from genesieve.arrays import Floats, Ints, squares

MOST_SEEDS = 600


def directions(effects: Floats) -> Floats:
    return effects / np.sqrt(np.maximum(squares(effects), np.finfo(effects.dtype).tiny))


def find_patterns(seeds: Floats, likeness: float, most: int) -> tuple[Floats, Ints]:
    """Group unit columns whose cosine with a common direction is at least `likeness`, the densest group first.

    Returns the sum of each group's columns, one a row, and each column's group, or -1.
    """
    single = seeds.astype(np.float32)
    near = single.T @ single >= likeness
    neighbours, free = near.sum(axis=1), np.ones(seeds.shape[1], bool)
    centres: list[Floats] = []
    while free.any() and len(centres) < most:
        first = int(np.argmax(neighbours * free))
        centre = seeds @ (near[first] & free)
        members = free & (centre @ seeds >= likeness * np.linalg.norm(centre))
        members[first] = True
        centres.append(seeds @ members)
        free &= ~members
        neighbours -= near[members].sum(axis=0)
    sums = np.array(centres)
    for _ in range(3):
        groups = nearest_pattern(sums, seeds, likeness)
        sums = (groups == np.unique(groups[groups >= 0])[:, None]) @ seeds.T
    groups = nearest_pattern(sums, seeds, likeness)
    return (groups == np.arange(len(sums))[:, None]) @ seeds.T, groups


def nearest_pattern(patterns: Floats, units: Floats, likeness: float) -> Ints:
    if not len(patterns):
        return np.full(units.shape[1], -1)
    cosines = units.T @ directions(patterns.T)
    nearest = cosines.argmax(axis=1)
    return np.where(cosines[np.arange(len(nearest)), nearest] >= likeness, nearest, -1)
