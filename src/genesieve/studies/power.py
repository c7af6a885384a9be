"""True genes found against the size of the experiment."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from genesieve.errors import InputError, check_choice, check_level, option
from genesieve.multiresponse import pva, screen
from genesieve.simulate import factorial, multiresponse
from genesieve.studies import pilots
from genesieve.studies.asca_rules import default_selection
from genesieve.studies.comparisons import ComparedRuns, means
from genesieve.studies.many_responses import analysis
from genesieve.studies.study import Grid, Rows, Study, checked_grid, scored
from genesieve.tables import Data, SampleMap

_ENOUGH = 0.8


def _asca(made: Any, seed: int, level: float) -> Rows:
    return [{"method": "asca", **scored(default_selection(made, made.model, level, seed), made.truth)}]


def _pva_and_screen(made: Any, seed: int, level: float) -> Rows:
    return [
        {"method": job.__name__, **scored(analysis(job, made, seed, level=level).table["selected"], made.truth)}
        for job in (pva, screen)
    ]


@dataclass(frozen=True)
class _Job:
    generator: Callable[..., Any]
    size: str  # the generator's option that a size sets
    usual_sizes: list[int]
    noise: float  # at which those sizes span low to high power
    analyse: Callable[..., Rows]


_JOBS = {
    "factorial": _Job(factorial, "replicates", [2, 3, 4, 6, 8, 12], 1.0, _asca),
    "multiresponse": _Job(multiresponse, "samples", [20, 30, 45, 60, 90, 135], 3.0, _pva_and_screen),
}


def power_study(
    *,
    simulator: str | None = None,
    sizes: Iterable[int] | None = None,
    level: float = 0.05,
    expression: Data = None,
    design: Data = None,
    model: str | None = None,
    responses: Data = None,
    sample_map: SampleMap | None = None,
    join: str = "name",
    transform: str = "auto",
    seed: int,
    n_jobs: int,
) -> Study:
    level = check_level(level)
    kind = _kind(simulator, expression, design, model, responses)
    if expression is None and transform != "auto":
        raise InputError(f"{option('transform', transform)} is for a pilot, and none is given. Leave it out.")
    if (sample_map is not None or join != "name") and design is None and responses is None:
        given = option("join", join) if sample_map is None else option("sample_map", bare=True)
        raise InputError(f"{given} joins a pilot to its design or responses, and neither is given. Leave it out.")
    job = _JOBS[kind]
    size = job.size
    grid: Grid = {size: job.usual_sizes}
    if sizes is not None:
        grid = checked_grid({size: sizes if pd.api.types.is_list_like(sizes) else [sizes]}, job.generator)
    quick_grid: Grid = {size: job.usual_sizes[:4:2]} if sizes is None else {}

    pilot = None
    if model is not None:
        pilot = pilots.factorial_pilot(expression, design, model, sample_map, join, transform, n_jobs)
    elif responses is not None:
        pilot = pilots.multiresponse_pilot(expression, responses, sample_map, join, transform, level, seed, n_jobs)
    else:
        grid["noise"] = job.noise
        if expression is None:
            quick_grid["genes"] = 1000
        else:
            pilot = pilots.noise_pilot(expression, transform, kind)
    options = {
        "simulator": kind if model is None and responses is None else None,
        "sizes": None if sizes is None else grid[size],
        "level": level,
        "model": model,
        "transform": transform,
        "join": None if join == "name" else join,  # a checkpoint that lacks a setting agrees with None
    }
    return Study(
        question=f"how many true genes are found at level {level:g}, for each number of {size}?",
        simulator=job.generator if pilot is None else pilot.simulator,
        grid=grid,
        repeats=20,
        quick_grid=quick_grid,
        analyse=partial(job.analyse, level=level),
        method_columns=("method",),
        comparisons=_each_method,
        conclude=partial(_size_needed, size=size),
        options=options,
        pilot=None if pilot is None else pilot.digest,
        inputs={} if pilot is None else pilot.inputs,
        notes=[] if pilot is None else pilot.notes,
    )


def _kind(simulator: str | None, expression: Data, design: Data, model: str | None, responses: Data) -> str:
    if design is not None and model is None:
        raise InputError("A pilot's design needs a model, such as 'time * group'.")
    if model is None and responses is None:
        check_choice("simulator", simulator or "factorial", _JOBS)
        return simulator or "factorial"
    if expression is None:
        raise InputError("A pilot needs its expression table too.")
    if model is not None and responses is not None:
        raise InputError("A pilot has a design or responses, not both. Run the study once with each.")
    if simulator is not None:
        raise InputError(
            "A pilot's design or responses give the effects, and so does a simulator. Leave out one or the other."
        )
    return "factorial" if responses is None else "multiresponse"


def _each_method(runs: pd.DataFrame) -> list[ComparedRuns]:
    return [ComparedRuns(method, part, [], ["tp"]) for method, part in runs.groupby("method", sort=False)]


def _size_needed(runs: pd.DataFrame, scenario: list[str], size: str) -> tuple[pd.DataFrame, list[str]]:
    curves = ["method", *(name for name in scenario if name != size)]
    counted = runs.assign(active=runs["tp"] + runs["fn"], **({} if size in scenario else {size: "the given"}))
    mean = means(counted, [*curves, size], ["active", "tp", "sensitivity", "fdp"]).sort_index()
    findings = []
    for key, curve in mean.reset_index().groupby(curves):
        name = ", ".join([key[0], *(f"{column} {value}" for column, value in zip(curves[1:], key[1:], strict=True))])
        found = ", ".join(f"{tp:,.1f} with {count}" for count, tp in zip(curve[size], curve["tp"], strict=True))
        enough = curve.loc[curve["sensitivity"] >= _ENOUGH, size]
        verdict = f"{enough.iloc[0]} {size} find" if len(enough) else "No size tried finds"
        findings.append(
            f"{name}: of {curve['active'].mean():,.0f} true genes it finds {found} {size}. "
            f"{verdict} {_ENOUGH:.0%} of them."
        )
    return mean, findings
