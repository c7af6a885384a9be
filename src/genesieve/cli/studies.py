"""The command that runs a simulation study."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

import genesieve
from genesieve.cli import values
from genesieve.cli.files import (
    DesignReading,
    ExpressionReading,
    Join,
    ResponsesReading,
    SampleMapFile,
    file,
    file_or_columns,
)
from genesieve.cli.flags import ANALYSIS, Jobs, Seed, Transform, count
from genesieve.cli.running import Output, run
from genesieve.errors import InputError

_POWER = Group("The study power", sort_key=2.5)


@Parameter(name="*", group=ANALYSIS)
@dataclass(kw_only=True)
class StudyOptions(SampleMapFile, ResponsesReading, DesignReading, ExpressionReading):
    quick: Annotated[bool, Parameter(help="A few small scenarios, to see what the study does.")] = False
    repeats: Annotated[int | None, count("Data sets in each scenario.")] = None
    grid: Annotated[list[str] | None, Parameter(help="Other scenarios, by simulator option: noise=0.5,1.")] = None
    scheduler: Annotated[str | None, Parameter(help="The address of a Dask scheduler to send the work to.")] = None
    checkpoint: Annotated[
        str | None, Parameter(help="Where finished work is kept; by default OUTPUT.checkpoint.jsonl, until the end.")
    ] = None
    seed: Seed = 0
    n_jobs: Jobs = -1
    simulator: Annotated[str | None, Parameter(group=_POWER, help="factorial or multiresponse.")] = None
    sizes: Annotated[list[str] | None, Parameter(group=_POWER, help="Replicates a cell, or samples: 2,3,5.")] = None
    level: Annotated[float | None, Parameter(group=_POWER, help="The error rate to hold; 0.05 unless given.")] = None
    expression: Annotated[str | None, Parameter(group=_POWER, help="A pilot's expression file.")] = None
    design: Annotated[str | None, Parameter(group=_POWER, help="The pilot's design file.")] = None
    model: Annotated[str | None, Parameter(group=_POWER, help="The pilot's formula.")] = None
    responses: Annotated[str | None, Parameter(group=_POWER, help="The pilot's responses file.")] = None
    join: Join = "name"
    transform: Transform = "auto"


def study(
    name: Annotated[str, Parameter(help="asca-1, asca-2, screening, pva or power.")],
    /,
    *,
    output: Output,
    options: StudyOptions | None = None,
) -> None:
    r"""Compare the methods on simulated data, or plan an experiment's size. The same command resumes a killed study.

    For example:

        genesieve study asca-1 --quick -o results
        genesieve study screening --grid noise=0.5,1 --repeats 20 -o results
        genesieve study power -o results \
            --expression pilot.csv --design design.csv --model "time * group"
    """
    options = options or StudyOptions()
    flags = vars(options)
    checkpoint = Path(options.checkpoint or f"{output.folder.resolve()}.checkpoint.jsonl")
    if checkpoint.resolve().is_relative_to(output.folder.resolve()):
        raise InputError("The output folder appears only at the end. Name a --checkpoint outside it.")
    as_given = ("quick", "repeats", "scheduler", "seed", "n_jobs", "simulator", "level", "model", "join", "transform")
    try:
        run(
            genesieve.studies.run,
            output,
            name=name,
            checkpoint=checkpoint,
            grid=values.grid(options.grid or ()) or None,
            sizes=None if options.sizes is None else values.numbers(options.sizes),
            expression=file(options.expression, "expression", flags),
            design=file_or_columns(options.design, "design", flags),
            responses=file_or_columns(options.responses, "responses", flags),
            sample_map=file(options.sample_map, "sample_map", flags),
            **{option: flags[option] for option in as_given},
        )
    except BaseException as error:  # an interrupt may arrive as any error
        if checkpoint.exists():
            error.add_note(f"The same command resumes from {checkpoint.name}.")
        raise
    if options.checkpoint is None:
        checkpoint.unlink(missing_ok=True)
