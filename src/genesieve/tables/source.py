"""What a data argument may be."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True)
class File:
    """A path with instructions for reading it, which goes wherever a path does.

    `columns` keeps only some columns of a sample sheet, or some variables of a table. The rest are as in `read`.
    """

    path: str | os.PathLike[str]
    _: KW_ONLY
    samples: Literal["rows", "columns"] | None = None
    sheet: str | int | None = None
    long: tuple[str, str, str] | None = None
    layer: str | None = None
    columns: tuple[str, ...] | None = None


Data: TypeAlias = Any
SampleMap: TypeAlias = Mapping[str, str] | str | os.PathLike[str] | File
