"""The command that repeats a run."""

import csv
import io
import json
import shlex
from collections.abc import Iterable, Iterator
from inspect import signature
from typing import Any

import genesieve
from genesieve.results import Result

_POSITIONAL = ("expression", "responses", "design")
_READING = ("samples", "sheet", "long", "layer", "columns")


def repeat_command(result: Result) -> str:
    """Quoted for a POSIX shell, to be run where the input files are. A table from memory gets a name to save it as."""
    options = dict(result.options)
    words = ["genesieve", result.job, *([options.pop("name")] if "name" in options else [])]
    defaults = {name: given.default for name, given in signature(_function(result)).parameters.items()}
    options = {name: value for name, value in options.items() if name in defaults}
    if isinstance(options.get("rule"), list):
        options |= _published_rules(options["rule"], options["level"])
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
    files, flags = [], []
    for role, source in result.inputs.items():
        is_file = "sha256" in source
        name = source["name"] if is_file else f"{role}.csv"
        name = f"./{name}" if name.startswith(("-", "~")) else name
        if is_file or "columns" not in source:  # or else the columns are the expression table's own
            if role in _POSITIONAL and result.job != "study":
                files.append(name)
            else:
                flags += _flag(role, name)
        for how in _READING:
            if how in source:
                flags += _flag(how if role == "expression" else f"{role}_{how}", source[how])
    return files, flags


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


def row(items: Iterable[object]) -> str:
    """A list as it is typed after a flag."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow("none" if item is None else item for item in items)
    return text.getvalue()


def _flag(name: str, text: str | None) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if text is None:
        return [flag]
    return [f"{flag}={text}"] if text.startswith("-") else [flag, text]
