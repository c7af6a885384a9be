"""Numbers cut to their significant digits, a whole array at a time."""

import numpy as np
import pandas as pd

from genesieve.arrays import Floats

_EXACT_POWERS = 22  # ten to no higher power is a double
_MANY_CELLS = 100_000  # past which all their digits would make a folder too large to send
_FEW_DIGITS = 4


def significant(values: Floats, digits: int, upward: bool = False) -> Floats:
    """The doubles that print with at most `digits` digits. `upward` keeps a q-value on its side of a limit."""
    rounded = np.array(values, float)
    some = np.isfinite(rounded) & (np.abs(rounded) > 1e-300)
    numbers = rounded[some]
    decimals = digits - 1 - np.floor(np.log10(np.abs(numbers)))
    power = 10.0 ** np.abs(decimals)
    scaled = np.where(decimals > 0, numbers * np.where(decimals > 0, power, 1), numbers / power)
    whole = np.ceil(scaled - 1e-9) if upward else np.round(scaled)
    numbers = np.where(decimals > 0, whole / power, whole * np.where(decimals > 0, 1, power))
    inexact = np.abs(decimals) > _EXACT_POWERS
    numbers[inexact] = [float(f"{number:.{digits}g}") for number in numbers[inexact].tolist()]
    rounded[some] = numbers
    return rounded


def shortened(table: pd.DataFrame) -> pd.DataFrame:
    """A small table stays as it is."""
    return table if table.size <= _MANY_CELLS else in_few_digits(table)


def in_few_digits(table: pd.DataFrame) -> pd.DataFrame:
    floats = np.flatnonzero([dtype.kind == "f" for dtype in table.dtypes])
    rounded = table.copy(deep=False)
    if len(floats):
        rounded.isetitem(floats, significant(table.iloc[:, floats].to_numpy(float), _FEW_DIGITS))
    return rounded
