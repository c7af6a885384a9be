"""What the command line prints, with the library's advice put in terms of flags."""

import re
import shlex
import sys
from collections.abc import Mapping
from typing import TextIO

READING = ("samples", "sheet", "long", "layer", "columns")  # the options of a File

_OPTIONS = (
    f"{'|'.join(READING)}|rule|level|statistic|shuffles|n_genes|centre|h|transform|response_transform|sample_map|annotation|"
    "covariates|active|overwrite|model|components|subject|blocks|numeric|scale|intervals|reference|contrasts|n_jobs|"
    "design|responses|simulator|sizes|grid|structure|fit|adjust|cv|stability"
)
_PYTHON_ONLY = "sample_map|n_genes|n_jobs|false_genes|response_transform|gene_correlation|block_size|latent_factors"
# Quoted text comes first, so that it is passed over: it is the user's.
_ADVICE = re.compile(
    rf"""(?<!\w)'[^']*'|(?<![\w./\\-])(?:(?P<name>{_OPTIONS})=(?P<value>True|'[^']*'|\d[\d.e-]*\d|\d|[(\[](?:'[^']*'|[^][()'])*[)\]])?"""
    rf"""|(?P<bare>{_PYTHON_ONLY})(?![\w/\\]|\.\w))"""
)


def say(text: str, stream: TextIO | None = None) -> None:
    """On standard error unless told. A name from a file cannot move the cursor, nor fail to be encoded."""
    stream = stream or sys.stderr
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")


def with_flags(message: str, files: Mapping[str, str]) -> str:
    """rule='fdr' becomes --rule fdr. `files` are names by role: advice on reading is for the file named first."""
    from genesieve.report.command import row

    named = {role: message.index(name) for role, name in files.items() if name in message}
    role = min(named, key=named.__getitem__, default="expression")

    def flag(found: re.Match[str]) -> str:
        name, value = found["name"] or found["bare"], found["value"]
        if name is None:
            return found[0]
        if name in READING and role != "expression":
            name = f"{role}_{name}"
        name = "--" + name.replace("_", "-")
        if value in (None, "True"):
            return name
        quoted = re.findall(r"'([^']*)'", value)
        parts = quoted or re.findall(r"[^][(),\s]+", value)
        return f"{name} {shlex.quote(row(parts) if value[0] in '([' else parts[0])}"

    return _ADVICE.sub(flag, message)
