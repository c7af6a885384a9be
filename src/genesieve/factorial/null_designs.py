"""Designs that have nothing to do with the data: the real one, shuffled."""

import numpy as np

from genesieve.arrays import Floats
from genesieve.factorial.design import Stratum
from genesieve.resampling import permutations

LEAST_SHUFFLES = 39  # with the data themselves, the fewest that resolve 0.025
_SPARE = 20


def null_designs(stratum: Stratum, count: int, rng: np.random.Generator) -> tuple[Floats, int | None]:
    """Orthonormal model columns, count x rows x df, each different from the real ones and from the others.

    Rows are shuffled. Where they belong to subjects, whole subjects change sign, which keeps the likeness of their
    visits. A design with too few such shuffles is rotated instead, and their number is returned.
    """
    model, subjects = stratum.model, stratum.subjects
    tries = 3 * count + _SPARE if len(model if subjects is None else set(subjects)) < 30 else count
    if subjects is None:
        shuffled = model[permutations(rng, len(model), tries)]
    else:
        shuffled = model * (2.0 * rng.integers(2, size=(tries, subjects.max() + 1, 1)) - 1)[:, subjects]
    # Two shuffles that span the same columns give a random probe the same length.
    lengths = np.sum((rng.standard_normal(len(model)) @ np.concatenate([model[None], shuffled])) ** 2, axis=1)
    distinct = np.sort(np.unique(lengths.round(9), return_index=True)[1])[1:] - 1
    if len(distinct) >= min(count, LEAST_SHUFFLES):
        return _orthonormal(shuffled[distinct[:count]], stratum, rng), None
    if subjects is None:
        rotated = rng.standard_normal((count, *model.shape))
    else:
        rotated = model * rng.standard_normal((count, subjects.max() + 1, 1))[:, subjects]
    return _orthonormal(rotated, stratum, rng), len(distinct) + 1


def _orthonormal(columns: Floats, stratum: Stratum, rng: np.random.Generator) -> Floats:
    # A shuffled column may fall wholly among the blocks. The jitter leaves a random direction in its place.
    columns = columns + 1e-7 * rng.standard_normal(columns.shape[1:])
    return np.linalg.qr(columns - stratum.removed @ (stratum.removed.T @ columns))[0]
