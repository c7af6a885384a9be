"""What every result has."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ABC):
    """Fields hold only what can be stored without pickle.

    That is JSON values, DataFrames, Series, NumPy arrays, frozen dataclasses of these, and lists or
    text-keyed dicts of any of them. No field holds the input matrix or a path.
    """

    job: ClassVar[str]  # the command's name

    options: dict[str, Any]  # the call's options by their Python names, the seed included
    inputs: dict[str, dict[str, str]]
    notes: list[str]

    @abstractmethod
    def summary(self) -> str:
        """The answer, in a few lines of plain words."""

    @abstractmethod
    def overview(self) -> pd.DataFrame:
        """The few rows that best show the answer."""

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False, report: bool = True) -> Path:
        """Write the result folder, whole or not at all. `overwrite` replaces only an earlier result."""
        from genesieve.report import save

        return save(self, folder, overwrite=overwrite, report=report)

    def __repr__(self) -> str:
        return f"{type(self).__name__}\n{self.summary()}"

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in self.summary().splitlines())
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return f'<div class="tex2jax_ignore mathjax_ignore">{lines}{self.overview().to_html()}<ul>{notes}</ul></div>'


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class GeneResult(Result):
    """A selection of genes."""

    selected: list[str]  # strongest first
    table: pd.DataFrame  # a row for every input gene
    quality: pd.DataFrame  # a row for every sample: see `prepare.sample_quality`

    @abstractmethod
    def rankings(self) -> dict[str, pd.Series]:
        """Signed scores of every analysed gene, largest first, by name: the lists for enrichment tools."""

    def overview(self) -> pd.DataFrame:
        return self.table.loc[self.selected[:10]]
