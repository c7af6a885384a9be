"""The tables of one analysis, joined by sample."""

import os
import re
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.tables.matrix import Joined, Matrix
from genesieve.tables.source import Data, File, SampleMap


def natural_key(name: object) -> Any:
    return [(0, float(p), "") if i % 2 else (1, 0.0, p) for i, p in enumerate(re.split(r"(\d+\.?\d*)", str(name))) if p]


def require_memory(size: float, what: str) -> None:
    if size > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"):
        raise InputError(f"{what} does not fit in memory.")


def read(source: Data, samples: str | None = None) -> pd.DataFrame:
    source = source.path if isinstance(source, File) else source
    if isinstance(source, str | os.PathLike):
        return pd.read_csv(source, index_col=0, sep="\t" if ".tsv" in str(source) else ",", low_memory=False)
    return pd.DataFrame(source, copy=False)


def join(
    expression: Data, *, responses: Data = None, sheet: Data = None, sheet_role: str = "design",
    sample_map: SampleMap | None = None, annotation: Data = None, layer: str | None = None, n_jobs: int = -1,
) -> Joined:
    x, y, s = (None if t is None else read(t) for t in (expression, responses, sheet))
    assert x is not None
    others = [t for t in (y, s) if t is not None]
    if any(isinstance(t, np.ndarray) for t in (expression, responses, sheet)):
        for t in others:
            t.index = x.index
    elif others and x.columns.isin(others[0].index).sum() > x.index.isin(others[0].index).sum():
        x = x.T
    names = pd.Index(sorted(set(x.index).intersection(*(t.index for t in others)), key=natural_key))

    def matrix(t: pd.DataFrame) -> Matrix:
        ids = t.columns.astype(str)
        return Matrix(t.to_numpy(), t.index.get_indexer(names), names.astype(str), ids, pd.DataFrame(index=ids))

    joined_sheet = None if s is None else s.loc[names].set_axis(names.astype(str))
    return Joined(matrix(x), None if y is None else matrix(y), joined_sheet, [], {"expression": {"name": "in memory"}})
