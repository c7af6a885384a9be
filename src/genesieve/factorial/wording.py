"""An ASCA result in plain words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from genesieve.errors import counted
from genesieve.factorial.rules import describe_cuts

_MOST_CONTRASTS = 12


def summarise(
    options: dict[str, Any],
    table: pd.DataFrame,
    terms: pd.DataFrame,
    samples: int,
    contrasts: Mapping[str, pd.DataFrame],
) -> str:
    found, analysed = int(table["selected"].sum()), int((table["status"] == "analysed").sum())
    lines = [f"Selected {found:,} of {counted(analysed, 'gene')} for {options['model']}, on {samples:,} samples."]
    lines.append(_standing(options, found, table["q"].min()))
    for term, share, p in zip(terms.index, terms["share"], terms["p"], strict=True):
        genes = counted(int(table[f"selected.{term}"].sum()), "gene")
        lines.append(f"{term}: {share:.1%} of the variance, p = {p:.2g} as a whole, {genes}.")
    for name, compared in list(contrasts.items())[:_MOST_CONTRASTS]:
        moved = compared["difference"][compared["selected"]]
        lines.append(f"{name}: {(moved > 0).sum():,} up, {(moved < 0).sum():,} down.")
    if len(contrasts) > _MOST_CONTRASTS:
        lines.append(f"And {counted(len(contrasts) - _MOST_CONTRASTS, 'more contrast')}.")
    return "\n".join(lines)


def _standing(options: dict[str, Any], found: int, smallest_q: float) -> str:
    if options["rule"] != "fdr":
        where = "These lie above" if found else "No gene lies above"
        return f"{where} the limits of {describe_cuts(options)}. That controls no error rate."
    rate = f"{100 * options['level']:g}%"
    if not found:
        return (
            f"No gene stands out from shuffled data at a false-discovery rate of {rate}: "
            f"the smallest q-value is {smallest_q:.2g}."
        )
    return (
        f"The false-discovery rate is held at {rate}: on average no more than that share of such a list responds to "
        "no term. Each term's own list holds the same rate."
    )
