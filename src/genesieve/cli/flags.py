"""The panels of --help, and the flags that most commands have."""

from typing import Annotated

from cyclopts import Group, Parameter

ANALYSIS = Group("Analysis", sort_key=2)
_READING = Group("Reading the files", sort_key=3)


def analysis(text: str) -> Parameter:
    return Parameter(group=ANALYSIS, help=text)


def reading(text: str) -> Parameter:
    return Parameter(group=_READING, help=text)


Seed = Annotated[int, analysis("The same seed gives the same result.")]
Jobs = Annotated[int, analysis("Workers; -1 is every core. It never changes the result.")]
Transform = Annotated[str, analysis("The expression values' scale: auto, none, log2 or counts.")]
