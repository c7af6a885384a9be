"""Columns of a sample sheet as factors or numbers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, check_choice, listing, option
from genesieve.tables import natural_key

_COLON_OUTSIDE_BACKTICKS = re.compile(r":(?=(?:[^`]*`[^`]*`)*[^`]*$)")


@dataclass(frozen=True)
class Factor:
    """A column of labels."""

    name: str
    levels: list[str]  # in natural order
    codes: Ints  # per sample, a position in `levels`

    def sum_coding(self) -> Floats:
        """Samples x (levels - 1) columns whose effects add up to 0 over the levels."""
        count = len(self.levels) - 1
        return np.vstack([np.eye(count), -np.ones(count)])[self.codes]

    def position(self, level: object) -> int:
        """Where a level stands, however a number is typed."""
        for spelling in (level_name(level), level_name(_number(level))):
            for position, name in enumerate(self.levels):
                if spelling in (name, level_name(_number(name))):
                    return position
        raise InputError(f"{self.name!r} has no level {str(level)!r}. Its levels are {listing(self.levels, 20)}.")


def level_name(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float | np.floating) else str(value).strip()


def _number(value: object) -> object:
    try:
        return float(str(value))
    except ValueError:
        return value


def _complete(column: pd.Series) -> list[str]:
    values = column.to_numpy(object)
    names = [level_name(value) for value in values]
    empty = pd.isna(values) | np.array([not name for name in names])
    if empty.any():
        raise InputError(
            f"Column {column.name!r} has no value for sample {listing(column.index[empty])}. "
            "Fill it in, or remove the sample's row."
        )
    return names


def as_factor(column: pd.Series) -> Factor:
    """A sheet's column as a factor. Every distinct value is a level, numbers too. A Categorical keeps its own order.

    Gaps are refused, and so are levels that differ only in case or spacing.

    >>> as_factor(pd.Series(["10h", "2h", "10h"], name="time")).levels
    ['2h', '10h']
    """
    names = _complete(column)
    seen = set(names)
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = [name for name in map(level_name, column.cat.categories) if name in seen]
        if not column.cat.ordered and levels == sorted(levels):  # the order pandas gives when nobody chose one
            levels.sort(key=natural_key)
    else:
        levels = sorted(sorted(seen), key=natural_key)
        _refuse_near_copies(column.name, levels)
    positions = {level: position for position, level in enumerate(levels)}
    return Factor(str(column.name), levels, np.array([positions[name] for name in names]))


def id_columns(ids: object, columns: Collection[str], name: str) -> list[str]:
    """Those of a sheet's `columns` that the value `ids` of option `name` stands for.

    "mouse" names one, and "group:mouse" two, for ids that restart in each group. Backticks may quote a name, as in a
    formula. A column's own name is never split.

    >>> id_columns("group : `mouse id`", ["group", "mouse id"], "subject")
    ['group', 'mouse id']
    """
    if not isinstance(ids, str):
        raise InputError(f"{option(name)} takes a column's name, or several as in 'group:mouse'; got {ids!r}.")
    names = [ids] if ids in columns else [part.strip().strip("`") for part in _COLON_OUTSIDE_BACKTICKS.split(ids)]
    for column in names:
        check_choice(f"column for {option(name, bare=True)}", column, columns)
    return names


def id_factor(sheet: pd.DataFrame, ids: str, name: str) -> Factor:
    """A level for each combination of values in the `id_columns` of a sheet.

    >>> id_factor(pd.DataFrame({"group": list("aab"), "mouse": [1, 2, 1]}), "group:mouse", "subject").levels
    ['a:1', 'a:2', 'b:1']
    """
    return crossed(ids, [as_factor(sheet[column]) for column in id_columns(ids, list(sheet.columns), name)])


def combinations_of(factors: Sequence[Factor], samples: int) -> tuple[Ints, Ints]:
    """The first sample of each combination of the factors' levels that occurs, in order, and each sample's."""
    first = np.zeros(1, np.intp)
    codes = np.zeros(samples, np.intp)
    for factor in factors:
        _, first, codes = np.unique(codes * len(factor.levels) + factor.codes, return_index=True, return_inverse=True)
    return first, codes


def crossed(name: str, factors: Sequence[Factor]) -> Factor:
    """A level, such as "ctrl:24", for each combination of the factors' levels that occurs."""
    first, codes = combinations_of(factors, len(factors[0].codes))
    levels = [":".join(factor.levels[factor.codes[sample]] for factor in factors) for sample in first]
    return Factor(name, levels, codes)


def _refuse_near_copies(name: object, levels: list[str]) -> None:
    spellings: dict[str, str] = {}
    for level in levels:
        other = spellings.setdefault("".join(level_name(_number(level)).casefold().split()).rstrip(".,;"), level)
        if other != level:
            raise InputError(
                f"Column {name!r} holds both {other!r} and {level!r}. If they are one level, spell them alike; "
                "if they are two, give them names that differ by more than case, spaces, zeros or a final stop."
            )


def as_numbers(column: pd.Series) -> Floats:
    """A sheet's column as finite numbers. A gap or a word is refused, with its sample.

    >>> as_numbers(pd.Series(["1.5", 2], name="dose")).tolist()
    [1.5, 2.0]
    """
    numbers = _numbers(_complete(column))
    if not np.isfinite(numbers).all():
        row = int(np.argmin(np.isfinite(numbers)))
        raise InputError(
            f"Column {column.name!r} is used as a number, but sample {column.index[row]!r} has "
            f"{column.iloc[row]!r}. Correct the value, or use the column as a factor."
        )
    return numbers


def _numbers(names: list[str]) -> Floats:
    return np.array([number if isinstance(number := _number(name), float) else np.nan for name in names])


def covariate_columns(sheet: pd.DataFrame) -> tuple[Floats, list[str]]:
    """Model columns for covariates, without an intercept, and a note on how each was taken.

    Numbers that each recur three times on average, such as batches 1, 2 and 3, are a factor. That is
    the safe reading, since a factor also takes out any slope.
    """
    blocks: list[Floats] = [np.empty((len(sheet), 0))]
    described = []
    for name, column in sheet.items():
        numbers = _numbers(_complete(column))
        categorical = isinstance(column.dtype, pd.CategoricalDtype)
        if not categorical and np.isfinite(numbers).all() and 3 * len(set(numbers)) > len(numbers):
            blocks.append(((numbers - numbers.mean()) / (numbers.std() or 1.0))[:, None])
            described.append(f"{name!r} (a slope)")
            continue
        factor = as_factor(column)
        if len(factor.levels) == len(sheet):
            raise InputError(
                f"Covariate {name!r} has another value in every sample, so nothing would be left. Leave it out."
            )
        blocks.append(factor.sum_coding())
        described.append(f"{name!r} (a factor with {len(factor.levels)} levels)")
    return np.hstack(blocks), [f"Adjusted for {', '.join(described)}."] if described else []
