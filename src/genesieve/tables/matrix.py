"""Labelled matrices, and the tables of one analysis joined by sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.arrays import Floats, Ints


@dataclass(frozen=True)
class Matrix:
    """Samples x variables. `values` is the caller's own array, perhaps on disk, and is never written to."""

    values: NDArray[Any]  # any real dtype and memory order, NaN at gaps
    rows: Ints  # the rows of `values` in use, in the order of `samples`
    samples: pd.Index
    ids: pd.Index  # text, each one once
    annotation: pd.DataFrame  # a row for each id, often with no columns
    noun: str = "gene"  # what the format or the heading shows a variable to be, such as "protein"
    symbols: str | None = None  # the column of `annotation` that holds symbols or short names

    def block(self, columns: slice | Ints = slice(None)) -> Floats:
        """A new float64 array of some variables, with its rows in the order of `samples`."""
        # `take` is four times as quick on scattered columns in C order, but would copy any other layout whole.
        if not isinstance(columns, slice) and self.values.flags.c_contiguous:
            chosen = self.values.take(columns, axis=1)
        else:
            chosen = self.values[:, columns]
        return chosen[self.rows].astype(np.float64, copy=False)


@dataclass(frozen=True)
class Joined:
    """Tables with the same samples in the same order, which never depends on the order they came in."""

    expression: Matrix
    responses: Matrix | None
    sheet: pd.DataFrame | None  # the design or the covariates
    notes: list[str]
    inputs: dict[str, dict[str, str]]  # by role: a file's name and sha256, and how it was read
