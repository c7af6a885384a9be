"""The command that repeats a run."""

import json
import shlex
from collections.abc import Iterator
from inspect import signature
from typing import Any

import pandas as pd

import genesieve
from genesieve.errors import flag, row
from genesieve.results import Result
from genesieve.tables import natural_key

_POSITIONAL = ("expression", "responses", "design")
_READING = ("samples", "sheet", "long", "layer", "columns")
_SUFFIXES = {"gene_sets": ".gmt"}
_BY_SAMPLE = ("normalise", "replicates", "subject")  # in Python, these also take a value for each sample


def repeat_command(result: Result) -> str:
    """The command that gives a result again, quoted for a POSIX shell, to be run where the input files are.

    Parameters
    ----------
    result : Result
        Of any job. What it was given in memory gets a name to save it under.

    Returns
    -------
    str

    Examples
    --------
    >>> mice = genesieve.datasets.nutrimouse()
    >>> repeat_command(genesieve.screen(mice.expression, mice.paths["responses"], rule="elbow"))
    'genesieve screen expression.csv responses.csv --rule elbow --statistic snr --seed 0 -o repeated'
    """
    options = dict(result.options)
    words = ["genesieve", result.job, *([options.pop("name")] if "name" in options else [])]
    defaults = {name: given.default for name, given in signature(_function(result)).parameters.items()}
    options = {name: value for name, value in options.items() if name in defaults and name not in result.inputs}
    if isinstance(options.get("rule"), list):
        options |= _published_rules(options["rule"], options["level"])
    for name in _BY_SAMPLE if result.job != "simulate" else ():
        if isinstance(options.get(name), dict | list):
            options[name] = f"given_{name}"  # a column to add to the sample sheet; until then, the command stops
    if "layer" in result.inputs.get("expression", {}):
        options["layer"] = None  # it stands with its file

    files, flags = _inputs(result)
    for name, value in options.items():
        if name == "seed" or value not in (None, [], {}, (), defaults.get(name)):
            flags += [word for text in _spelled(name, value) for word in _flag(name, text)]
    return shlex.join([*words, *files, *flags, "-o", "repeated"])


def _function(result: Result) -> Any:
    if result.job == "simulate":
        return getattr(genesieve.simulate, result.options["name"])
    return genesieve.studies.run if result.job == "study" else getattr(genesieve, result.job.replace("-", "_"))


def _inputs(result: Result) -> tuple[list[str], list[str]]:
    """The files that come first, and the flags that name the others and say how to read them all."""
    inputs = dict(result.inputs)
    paths = _paths(inputs)
    if levels := _design_levels(result):
        inputs["design"] = {**inputs.get("design", {}), "levels": json.dumps(levels)}
    files = []
    flags = []
    for key, source in inputs.items():
        role = source.get("role", key)  # several files of one role have numbered keys
        if key in paths or "levels" in source:  # levels go with a file, if only the expression table again
            path = paths[key if key in paths else "expression"]
            if role in _POSITIONAL and result.job != "study":
                files.append(path)
            else:
                flags += _flag(role, path)
        prefix = "" if role == "expression" else f"{role}_"
        for how in _READING:
            if how in source:
                flags += _flag(prefix + how, source[how])
        for column, (first, *rest) in json.loads(source.get("levels", "{}")).items():
            flags += _flag(f"{prefix}levels", row([f"{column}={first}", *rest]))
    return files, flags


def _paths(inputs: dict[str, dict[str, str]]) -> dict[str, str]:
    """By role, unless it is columns of the expression table. Different tables of one name get a folder each."""
    names = {
        role: source["name"] if "sha256" in source else role + source.get("suffix", _SUFFIXES.get(role, ".csv"))
        for role, source in inputs.items()
        if "sha256" in source or "columns" not in source
    }
    paths = {}
    for role, name in names.items():
        namesakes = (other for other in names if names[other].casefold() == name.casefold())
        if len({inputs[other].get("sha256", other) for other in namesakes}) > 1:
            paths[role] = f"{role.replace(' ', '_')}/{name}"
        else:
            paths[role] = f"./{name}" if name.startswith(("-", "~")) else name
    return paths


def _design_levels(result: Result) -> dict[str, list[str]]:
    """The factors whose order would be lost if a design from memory were saved as CSV."""
    design = getattr(result, "design", None)
    if not isinstance(design, pd.DataFrame) or "expression" not in result.inputs:
        return {}
    source = result.inputs.get("design", result.inputs["expression"])
    if "columns" in source and "sha256" not in source:
        source = result.inputs["expression"]
    if "sha256" in source or "suffix" in source:
        return {}
    levels = {name: column.cat.categories.tolist() for name, column in design.select_dtypes("category").items()}
    return {name: found for name, found in levels.items() if found != sorted(found, key=natural_key)}


def _published_rules(rules: list[Any], levels: list[float | None]) -> dict[str, Any]:
    """A minAS with options is its name, and a pair of values for each option."""
    default = vars(genesieve.MinAS())
    settings = [rule if isinstance(rule, dict) else default for rule in rules]
    return {
        "rule": ["minas" if isinstance(rule, dict) else rule for rule in rules],
        "level": levels if any(levels) else None,
        **{
            name: [one[name] for one in settings]
            for name in default
            if any(one[name] != default[name] for one in settings)
        },
    }


def _spelled(name: str, value: Any) -> Iterator[str | None]:
    """The text after each use of an option's flag."""
    if value is True:
        yield None
    elif name == "contrasts":
        yield from value
    elif name == "grid":
        yield from (f"{key}={json.dumps(item, separators=(',', ':'))}" for key, item in value.items())
    elif isinstance(value, dict):
        for key, item in value.items():
            first, *rest = item if isinstance(item, list) else [item]
            yield row([f"{key}={first}", *rest])
    elif isinstance(value, list | tuple):
        is_alike = name in ("rule", "level") and value[0] == value[1]
        yield row(value[:1] if is_alike else value)
    else:
        yield str(value)


def _flag(name: str, text: str | None) -> list[str]:
    if text is None:
        return [flag(name)]
    return [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
