"""Options that hold a value for each sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from genesieve.errors import InputError, counted, listing, option
from genesieve.prepare.factors import id_columns, id_factor
from genesieve.tables.matrix import Joined


def per_sample(source: Any, joined: Joined, name: str) -> pd.Series:
    """The value of option `name` for each of the joined samples.

    `source` names a column of the sheet, or several with ":" between them. Or it is a Series or dict by sample name,
    or a sequence in the order of the expression table's samples.
    """
    samples = joined.expression.samples
    if isinstance(source, str):
        return _from_sheet(source, joined.sheet, name)
    if isinstance(source, Mapping):
        source = pd.Series(source)
    if isinstance(source, pd.Series) and not _is_by_position(source, samples):
        by_name = source.set_axis(source.index.map(str).str.strip())
        if by_name.index.has_duplicates:
            raise InputError(f"{option(name)} names sample {listing(by_name.index[by_name.index.duplicated()])} twice.")
        if len(lacking := samples.difference(by_name.index, sort=False)):
            raise InputError(f"{option(name)} has no value for sample {listing(lacking)}. Give one for each sample.")
        return by_name[samples].rename(name if source.name is None else str(source.name))
    values = np.asarray(source, object)
    expected = len(joined.expression.values)
    if values.shape != (expected,):
        raise InputError(
            f"{option(name)} needs a column's name, a Series by sample name, or one value for each of the table's "
            f"{counted(expected, 'sample')}; got {counted(values.size, 'value')}."
        )
    return pd.Series(values[joined.expression.rows], samples, name=name).infer_objects()


def _is_by_position(source: pd.Series, samples: pd.Index) -> bool:
    return isinstance(source.index, pd.RangeIndex) and not samples.isin(source.index.map(str)).all()


def _from_sheet(source: str, sheet: pd.DataFrame | None, name: str) -> pd.Series:
    if sheet is None:
        raise InputError(f"{option(name, source)} names a column, but no design or covariates were given.")
    columns = id_columns(source, list(map(str, sheet.columns)), name)
    if len(columns) == 1:
        return sheet[columns[0]]
    factor = id_factor(sheet, source, name)
    return pd.Series(np.array(factor.levels)[factor.codes], sheet.index, name=source)
