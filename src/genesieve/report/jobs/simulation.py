"""Simulated data sets."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import pandas as pd

from genesieve.report.explorer import Explorer, plain_explorer
from genesieve.report.jobs.presenter import Presenter
from genesieve.report.jobs.sources import Cite

if TYPE_CHECKING:
    from genesieve.simulate.result import SimulationRecord  # noqa: F401 (named in the base class)

_MEANINGS = {
    "active": "Whether a signal was planted in the gene.",
    "class": "Which of the planted patterns it follows.",
}


class SimulationPresenter(Presenter["SimulationRecord"]):
    def title(self) -> str:
        return f"Simulated {self.result.options['name']} data"

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        tables = {"truth": result.truth, "patterns": result.patterns, "coefficients": result.coefficients}
        return {name: table for name, table in tables.items() if table is not None}

    def headline_tables(self) -> dict[str, pd.DataFrame]:
        return {}

    def explorer(self) -> Explorer:
        truth = self.result.truth.sort_values("active", ascending=False, kind="stable")
        return plain_explorer("Genes", "truth.tsv", truth, _MEANINGS)

    def methods(self, cite: Cite) -> Iterator[str]:
        options = self.result.options
        given = {name: value for name, value in options.items() if name not in ("name", "seed", "transform")}
        where = ", planted in the given expression data" if self.result.inputs else ""
        yield f"Data came from genesieve's {options['name']} simulator{where}, with {settings(given)}."


def settings(options: Mapping[str, object]) -> str:
    """A simulator's options, for a sentence."""

    def spelled(value: object) -> str:
        if isinstance(value, dict):
            return settings(value)
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    return ", ".join(f"{name.replace('_', ' ')} ({spelled(v)})" for name, v in options.items() if v is not None)
