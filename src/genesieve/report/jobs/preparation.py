"""What was done to the values before the analysis, for a methods paragraph."""

from collections.abc import Iterator

from genesieve.errors import counted
from genesieve.report.jobs import sources
from genesieve.report.jobs.sources import Cite
from genesieve.results import GeneResult

_NORMALISED = {
    "mode": "Samples were normalised by size factors that put the mode of the {noun}s' changes at zero",
    "median": "Samples were normalised by their medians",
    "total": "Samples were normalised by their totals",
    "quantile": "Samples were quantile-normalised",
    "quotient": "Samples were normalised by probabilistic quotients",
    "clr": "Values were taken as centred log-ratios",
    "tmm": "Samples were normalised by the trimmed mean of M-values",
    "given": "Samples were normalised by the size factors supplied",
}
_PUBLISHED = {
    "quantile": sources.BOLSTAD,
    "quotient": sources.DIETERLE,
    "clr": sources.AITCHISON,
    "tmm": sources.ROBINSON,
}


def preparation_sentences(result: GeneResult, cite: Cite) -> Iterator[str]:
    facts = result.preparation
    if runs := facts["replicates"]:
        yield f"{runs['runs']:,} technical runs became {runs['samples']:,} samples by their {runs['combined']}."
    if facts["zeros"] == "missing":
        yield "Zeros were taken as not measured."
    if facts["scale"] == "counts":
        thinned = ", with low counts thinned to a common depth" if facts.get("transform", {}).get("common") else ""
        yield f"Counts were taken as log2 counts per million{thinned}."
    elif facts["scale"] == "log2":
        formula = f"log2(x + {facts['offset']:g})" if facts["offset"] else "log2"
        yield f"The expression values were transformed by {formula}."
    if (method := facts["normalisation"]) != "none":
        credit = f" ({cite(_PUBLISHED[method])})" if method in _PUBLISHED else ""
        yield f"{_NORMALISED[method].format(noun=result.noun)}{credit}."
    if facts["absence"]:
        yield "Missing values followed low abundance, and counted as evidence through a probit model of detection."
    if logged := facts.get("logged_responses"):
        yield f"We took log2 of {counted(len(logged), 'response')}."
    aside = result.table["status"].value_counts().drop("analysed")
    if aside.any():
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in aside.items() if count)
        total = len(result.table)
        yield f"Of {counted(total, result.noun)}, {total - aside.sum():,} were analysed ({reasons})."
