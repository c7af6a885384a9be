"""The errors that genesieve raises, and the checks and wording that its messages share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real


class GenesieveError(Exception):
    """The root of every error that genesieve raises on purpose."""


class InputError(GenesieveError, ValueError):
    """The data or an option cannot be used. The message names the place, the value and the remedy."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names and count the rest."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """'1 gene', '2,400 genes'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the choices, and suggest the nearest."""
    if isinstance(value, str) and value in choices:
        return
    folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(str(value).casefold(), folded, n=1)
    hint = f" Did you mean {folded[near[0]]!r}?" if near else ""
    raise InputError(f"Unknown {what} {value!r}.{hint} Choose from {listing(choices, 20)}.")


def check_level(level: object, what: str = "level") -> float:
    """A probability strictly between 0 and 1."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise InputError(f"{what} must be a number between 0 and 1, such as 0.05; got {level!r}.")
    return float(level)


def check_count(what: str, value: object, least: int = 1, most: int | None = None) -> int:
    """A whole number within its bounds."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        count = int(value)
        if count >= least and (most is None or count <= most):
            return count
    bounds = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise InputError(f"{what} must be a whole number {bounds}; got {value!r}.")
