"""Which of tens of thousands of genes matter, from a few dozen samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from genesieve import datasets, metrics, plots, simulate, studies
    from genesieve.cutoffs import MinAS
    from genesieve.errors import GenesieveError, InputError
    from genesieve.factorial import AscaResult, asca
    from genesieve.multiresponse import PvaResult, ScreenResult, ValidationResult, pva, screen, validate_screen
    from genesieve.storage import load
    from genesieve.tables import File, read

__all__ = [
    "AscaResult",
    "File",
    "GenesieveError",
    "InputError",
    "MinAS",
    "PvaResult",
    "ScreenResult",
    "ValidationResult",
    "asca",
    "datasets",
    "load",
    "metrics",
    "plots",
    "pva",
    "read",
    "screen",
    "simulate",
    "studies",
    "validate_screen",
]

# Names load on first use, so that `genesieve --help` does not wait for NumPy and pandas.
_SUBMODULES = ("datasets", "metrics", "plots", "simulate", "studies")
_HOMES = {
    "cutoffs": ("MinAS",),
    "errors": ("GenesieveError", "InputError"),
    "factorial": ("AscaResult", "asca"),
    "multiresponse": ("PvaResult", "ScreenResult", "ValidationResult", "pva", "screen", "validate_screen"),
    "storage": ("load",),
    "tables": ("File", "read"),
}


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"genesieve.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"genesieve.{home}"), name)
    raise AttributeError(f"module 'genesieve' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
