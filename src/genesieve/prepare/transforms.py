"""Changes of scale, and the rule by which `transform="auto"` chooses one."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Floats
from genesieve.errors import InputError
from genesieve.prepare.scan import Scan, column_parts
from genesieve.tables.matrix import Matrix

TRANSFORMS = ("auto", "none", "log2", "counts")

_ABOVE_ANY_LOG = 50  # no instrument's log2 value comes near this
_GLANCE_VALUES = 200_000


@dataclass(frozen=True)
class Transform:
    """`log2` is log2(x + offset). `counts` is log2 counts per million, with half a read added."""

    kind: str = "none"
    offset: float = 0.0

    def apply(self, values: Floats, library_sizes: Floats | None = None) -> Floats:
        """Transform samples x variables in place. Counts need each sample's library size."""
        if self.kind == "none":
            return values
        values += self.offset
        np.log2(values, out=values)
        if library_sizes is not None:
            values -= np.log2((library_sizes[:, None] + 1) / 1e6)
        return values


def choose_for_expression(matrix: Matrix, facts: Scan) -> str:
    if not (facts.smallest >= 0 and facts.largest > _ABOVE_ANY_LOG):
        return "none"
    values = _glance(matrix)
    # Whole numbers that stop at 100 may be percentages; those in the millions are a spectrometer's intensities.
    read_like = (facts.largest > 100 or _skewed(values)) and np.median(values) < 100_000
    if read_like and len(matrix.ids) >= 20 and _whole_numbers(matrix):
        return "counts"
    return "log2" if _skewed_and_wide(values[values > 0]) else "none"


def choose_for_responses(matrix: Matrix, facts: Scan) -> str:
    if not facts.smallest > 0 or facts.largest < 100 * facts.smallest:
        return "none"
    block = matrix.block()
    lowest, highest = np.fmin.reduce(block, axis=0), np.fmax.reduce(block, axis=0)
    # Responses in different units span orders of magnitude only between columns. A ceiling hides the skew.
    wide_alone = np.mean(highest >= 10 * lowest) >= 0.25
    return "log2" if wide_alone and _skewed_and_wide(block[block < highest]) else "none"


def fit_transform(kind: str, matrix: Matrix, facts: Scan, role: str) -> Transform:
    if kind == "none":
        return Transform()
    if facts.smallest < 0:
        raise InputError(
            f"transform={kind!r} needs values of 0 or more, but the {role} table holds {facts.smallest:g}. "
            "If the values are logs already, use transform='none'."
        )
    if kind == "counts":
        return Transform(kind, 0.5)
    if facts.smallest > 0:
        return Transform(kind)
    values = _glance(matrix)
    positive = values[values > 0]
    return Transform(kind, float(f"{np.quantile(positive, 0.05):.2g}") if len(positive) else 1.0)


def _glance(matrix: Matrix) -> Floats:
    """The values present in evenly spaced variables; of a small matrix, all of them."""
    step = -(-len(matrix.samples) * len(matrix.ids) // _GLANCE_VALUES)
    block = matrix.block(np.argsort(matrix.ids.to_numpy())[::step] if step > 1 else slice(None))
    return block[~np.isnan(block)]


def _whole_numbers(matrix: Matrix) -> bool:
    blocks = (matrix.block(part) for part in column_parts(len(matrix.samples), len(matrix.ids)))
    return not any((block > np.floor(block)).any() for block in blocks)


def _skewed(values: Floats) -> bool:
    return bool(values.mean() >= 1.5 * np.median(values))


def _skewed_and_wide(positive: Floats) -> bool:
    if not len(positive):
        return False
    low, high = np.quantile(positive, [0.01, 0.99])
    return bool(high >= 100 * low) and _skewed(positive)
