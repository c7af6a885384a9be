"""One pass over a matrix, for the facts that decide how it is prepared."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.errors import InputError
from genesieve.prepare.transforms import Transform
from genesieve.resampling import batches, in_threads
from genesieve.tables.matrix import Matrix

Value = TypeVar("Value")

_BLOCK_VALUES = 1 << 17  # a megabyte of float64 stays in the cache
_LEAST_WIDTH = 128  # narrower blocks starve the matrix products when samples are many
_THREADED_VALUES = 1 << 22  # below this, starting threads costs more than they save
_LARGEST = 1e100  # squares and their sums stay finite
_LEAST_SAMPLED = 200
_SAMPLED_VALUES = 1 << 19


@dataclass(frozen=True)
class Scan:
    """Per variable, over the values that are present."""

    present: Ints
    mean: Floats
    variance: Floats
    constant: Bools
    fingerprint: Floats  # a fixed, irregular contrast of the samples, which only copies of a variable share
    smallest: float
    largest: float

    @cached_property
    def order(self) -> Ints:
        """The variables in an order that depends on their values alone."""
        return np.argsort(self.fingerprint)

    @cached_property
    def is_centred(self) -> bool:
        """Whether most variables lie about 0, as ratios and z-scores do, so that their levels say nothing."""
        return bool(np.mean(self.mean**2 < 0.25 * self.variance) > 0.5)

    def ordered(self, eligible: Bools) -> Ints:
        """The `eligible` variables, in `order`."""
        return self.order if eligible.all() else self.order[eligible[self.order]]

    def sampled(self, eligible: Bools, most: int) -> Ints:
        """Up to `most` of the `eligible` variables, fewer if the samples are many, whatever the table's order."""
        most = min(most, max(_SAMPLED_VALUES // max(int(self.present.max()), 1), _LEAST_SAMPLED))
        positions = self.ordered(eligible)
        if len(positions) <= most:
            return positions
        return positions[((np.arange(most) + 0.5) * (len(positions) / most)).astype(np.intp)]


def column_parts(samples: int, variables: int) -> list[slice]:
    """Slices over the variables, each of which fits in the cache."""
    return batches(variables, max(_BLOCK_VALUES // max(samples, 1), _LEAST_WIDTH))


def in_parts(
    function: Callable[[slice], Value], samples: int, variables: int, n_jobs: int, label: str
) -> Iterator[Value]:
    """Yield `function` of each of the `column_parts`, in order."""
    jobs = n_jobs if samples * variables > _THREADED_VALUES else 1
    return in_threads(function, column_parts(samples, variables), jobs, label)


def scan(matrix: Matrix, role: str, n_jobs: int = 1, transform: Transform | None = None) -> Scan:
    """The facts of a matrix, after `transform.cleaned` if one is given. Infinite values are refused."""
    contrast = np.sin(np.arange(1.0, len(matrix.samples) + 1) ** 2)
    contrast -= contrast.mean()

    def scan_part(part: slice) -> Scan:
        block = matrix.block(part) if transform is None else transform.cleaned(matrix.block(part))
        smallest = block.min()
        largest = block.max()
        has_gaps = bool(np.isnan(smallest))
        if has_gaps:
            smallest = np.fmin.reduce(block, axis=None)
            largest = np.fmax.reduce(block, axis=None)
        if max(-smallest, largest) > _LARGEST:
            row, column = np.argwhere(np.abs(block) > _LARGEST)[0]
            raise InputError(
                f"The {role} table holds {block[row, column]} for {matrix.ids[part][column]!r} in sample "
                f"{matrix.samples[row]!r}. Leave the value empty, or correct it (the log of 0 is a usual cause)."
            )
        return Scan(*_moments(block, has_gaps, contrast), smallest, largest)

    pieces = list(in_parts(scan_part, len(matrix.samples), len(matrix.ids), n_jobs, "Checking"))
    return Scan(
        present=np.concatenate([piece.present for piece in pieces]),
        mean=np.concatenate([piece.mean for piece in pieces]),
        variance=np.concatenate([piece.variance for piece in pieces]),
        constant=np.concatenate([piece.constant for piece in pieces]),
        fingerprint=np.concatenate([piece.fingerprint for piece in pieces]),
        smallest=float(np.fmin.reduce([piece.smallest for piece in pieces])),
        largest=float(np.fmax.reduce([piece.largest for piece in pieces])),
    )


def _moments(block: Floats, has_gaps: bool, contrast: Floats) -> tuple[Ints, Floats, Floats, Bools, Floats]:
    present = np.full(block.shape[1], len(block))
    # Distances from one of a variable's own values keep the variance exact under any offset.
    origin = np.nan_to_num(np.fmax.reduce(block, axis=0)) if has_gaps else block[0].copy()
    block -= origin
    if has_gaps:
        present -= np.isnan(block).sum(axis=0)
        np.fmin(block, 0, out=block)  # no value is above its origin, so only the gaps change
    count = np.maximum(present, 1)
    total, fingerprint = np.vstack([np.ones(len(block)), contrast]) @ block
    shift = total / count
    square = squares(block) / count
    return present, origin + shift, square - shift**2, square <= (1e-14 * origin) ** 2, fingerprint
