"""What a study is: a grid of scenarios, the methods tried on each data set, and how they are compared."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import signature
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from genesieve.errors import InputError, check_choice
from genesieve.metrics import score
from genesieve.resampling import stream
from genesieve.studies.comparisons import ComparedRuns

Rows: TypeAlias = list[dict[str, Any]]
Grid: TypeAlias = dict[str, Any]  # by simulator option: a list of values to cross, or one value for every scenario

SELECTION_MEASURES = ("selected", "tp", "fp", "fn", "tn", "mcc", "sensitivity", "specificity", "fpr", "fdp", "f1")

_MOST_DATASETS = 100_000
_NOT_IN_A_GRID = ("seed", "background", "transform")


@dataclass(frozen=True, kw_only=True)
class Study:
    question: str
    simulator: Callable[..., Any]  # takes a scenario's options and a seed
    grid: Grid
    repeats: int  # data sets a scenario
    quick_grid: Grid  # what `quick` changes in the grid
    analyse: Callable[[Any, int], Rows]  # a simulation and its seed in, a row for each method out
    method_columns: tuple[str, ...]
    measures: tuple[str, ...] = SELECTION_MEASURES
    comparisons: Callable[[pd.DataFrame], list[ComparedRuns]]
    # The runs and their scenario columns in, averages and findings out.
    conclude: Callable[[pd.DataFrame, list[str]], tuple[pd.DataFrame, list[str]]]
    options: dict[str, Any] = field(default_factory=dict)  # the study's own
    pilot: str | None = None  # a digest of the data that the simulator imitates
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def rows(self, dataset: dict[str, Any]) -> Rows:
        """Make one data set and try every method on it."""
        return self.analyse(self.simulator(**dataset), dataset["seed"])


def scored(selected: Any, truth: Any) -> dict[str, Any]:
    """The SELECTION_MEASURES of a selection."""
    found = score(selected, truth)
    return {"selected": found.tp + found.fp, **found.as_dict()}


def lacks_effects(runs: pd.DataFrame) -> pd.Series:
    """Which runs are on a data set in which no gene responds."""
    return runs["tp"] + runs["fn"] == 0 if "tp" in runs else pd.Series(False, runs.index)


def checked_grid(given: object, simulator: Callable[..., Any]) -> Grid:
    """A user's grid as plain JSON values. The simulator checks the values themselves."""
    if not isinstance(given, Mapping):
        raise InputError(f"grid must give simulator options their values, as {{'noise': [0.5, 1]}}; got {given!r}.")
    named = [p.name for p in signature(simulator).parameters.values() if p.kind is p.KEYWORD_ONLY]
    options = [name for name in named if name not in _NOT_IN_A_GRID]
    for name in given:
        check_choice("grid option", name, options)
    try:
        grid: Grid = json.loads(json.dumps(dict(given), default=_plain))
    except (TypeError, ValueError) as error:
        raise InputError(f"grid may hold only numbers, text and lists of them; got {given!r}.") from error
    for name, values in grid.items():
        if isinstance(values, list):
            plain = all(isinstance(value, int | float | str) for value in values)
            if not (values and plain and len(set(values)) == len(values)):
                raise InputError(f"{name} must be one value, or a list of different numbers or words; got {values!r}.")
    return grid


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return list(value)


def datasets(name: str, grid: Grid, repeats: int, seed: int) -> list[tuple[int, dict[str, Any]]]:
    """Each data set's repeat and simulator options. The first pass meets every scenario, and so any bad value."""
    axes = [values if isinstance(values, list) else [values] for values in grid.values()]
    total = math.prod(map(len, axes)) * repeats
    if total > _MOST_DATASETS:
        raise InputError(f"A study has at most {_MOST_DATASETS:,} data sets; the grid and repeats give {total:,}.")
    scenarios = [dict(zip(grid, values, strict=True)) for values in product(*axes)]

    def seed_of(scenario: dict[str, Any], repeat: int) -> int:
        # It depends on the scenario and not on the grid around it, and has few enough digits for a spreadsheet.
        alike = {option: float(value) if isinstance(value, int) else value for option, value in scenario.items()}
        return int(stream(seed, "study", name, json.dumps(alike, sort_keys=True), repeat).integers(10**11))

    return [
        (repeat, {**scenario, "seed": seed_of(scenario, repeat)})
        for repeat in range(1, repeats + 1)
        for scenario in scenarios
    ]
