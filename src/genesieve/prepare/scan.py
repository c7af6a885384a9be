"""One pass over a matrix, for the facts that decide how it is prepared."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.errors import InputError
from genesieve.resampling import batches, in_threads
from genesieve.tables.matrix import Matrix

Value = TypeVar("Value")

_BLOCK_VALUES = 1 << 17  # a megabyte of float64 stays in the cache
_LEAST_WIDTH = 128  # narrower blocks starve the matrix products when samples are many
_THREADED_VALUES = 1 << 22  # below this, starting threads costs more than they save
_LARGEST = 1e100  # squares and their sums stay finite


@dataclass(frozen=True)
class Scan:
    """Per variable, over the values that are present."""

    present: Ints
    mean: Floats
    variance: Floats
    constant: Bools
    smallest: float
    largest: float


def column_parts(samples: int, variables: int) -> list[slice]:
    return batches(variables, max(_BLOCK_VALUES // max(samples, 1), _LEAST_WIDTH))


def in_parts(
    function: Callable[[slice], Value], samples: int, variables: int, n_jobs: int, label: str
) -> Iterator[Value]:
    """Yield `function` of each of the `column_parts`, in order."""
    jobs = n_jobs if samples * variables > _THREADED_VALUES else 1
    return in_threads(function, column_parts(samples, variables), jobs, label)


def scan(matrix: Matrix, role: str, n_jobs: int = 1) -> Scan:
    samples, variables = len(matrix.samples), len(matrix.ids)
    pieces = in_parts(lambda part: _scan_part(matrix, part, role), samples, variables, n_jobs, "Checking")
    present, mean, variance, constant, smallest, largest = zip(*pieces, strict=True)
    return Scan(
        np.concatenate(present),
        np.concatenate(mean),
        np.concatenate(variance),
        np.concatenate(constant),
        float(np.fmin.reduce(smallest)),
        float(np.fmax.reduce(largest)),
    )


def _scan_part(matrix: Matrix, part: slice, role: str) -> tuple[Ints, Floats, Floats, Bools, float, float]:
    block = matrix.block(part)
    present = np.full(block.shape[1], len(block))
    smallest, largest = block.min(), block.max()
    has_gaps = np.isnan(smallest)
    if has_gaps:
        smallest, largest = np.fmin.reduce(block, axis=None), np.fmax.reduce(block, axis=None)
    if max(-smallest, largest) > _LARGEST:
        row, column = np.argwhere(np.abs(block) > _LARGEST)[0]
        raise InputError(
            f"The {role} table holds {block[row, column]} for {matrix.ids[part][column]!r} in sample "
            f"{matrix.samples[row]!r}. Leave the value empty, or correct it (the log of 0 is a usual cause)."
        )
    # Distances from one of a variable's own values keep the variance exact under any offset.
    origin = np.nan_to_num(np.fmax.reduce(block, axis=0)) if has_gaps else block[0].copy()
    block -= origin
    if has_gaps:
        gaps = np.isnan(block)
        present -= gaps.sum(axis=0)
        block[gaps] = 0
    count = np.maximum(present, 1)
    shift = np.ones(len(block)) @ block / count
    square = squares(block) / count
    return present, origin + shift, square - shift**2, square <= (1e-14 * origin) ** 2, smallest, largest
