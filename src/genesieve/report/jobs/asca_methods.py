"""The methods of ASCA, sentence by sentence."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from genesieve.errors import counted
from genesieve.report.jobs import sources
from genesieve.report.jobs.sources import Cite
from genesieve.report.jobs.wording import joined

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult

_SCALES = {
    "none": "centred",
    "unit": "centred and scaled to unit variance",
    "pareto": "centred and Pareto-scaled",
    "residual": "centred and scaled by their residual standard deviation",
}
_LIMITS = {
    "shuffle-per-gene": "permutations of the samples, taken gene by gene",
    "shuffle-samples": "permutations of the samples, pooled over genes",
    "shuffle-genes": "permutations of the genes within each sample",
    "box": "Box's approximation",
    "jackson-mudholkar": "the Jackson-Mudholkar approximation",
    "gamma": "a fitted gamma distribution",
    "minas": "the first minimum of the kernel density after its peak (minAS)",
}


def asca_sentences(result: "AscaResult", cite: Cite) -> Iterator[str]:
    options = result.options
    analysed = int((result.table["status"] == "analysed").sum())
    yield (
        f"We analysed {counted(analysed, result.noun)} in {len(result.design):,} samples by "
        f"ANOVA-simultaneous component analysis (ASCA; {cite(sources.SMILDE)}) under the model {options['model']}, "
        f"fitted by least squares with sum coding. {result.noun.capitalize()}s were {_SCALES[options['scale']]}."
    )
    if options["numeric"]:
        yield f"The model took {joined(options['numeric'])} as numeric."
    for name, df in (options["smooth"] or {}).items():
        yield f"The effect of {name} was a natural cubic spline with {counted(df, 'degree')} of freedom."
    for baseline in result.geometry.baselines:
        yield f"The samples at {baseline.course} {baseline.start} were a baseline shared by every {baseline.arm}."
    if options["blocks"]:
        yield f"Effects of {joined(options['blocks'])} were removed as blocks."
    is_format_1 = result.gene_model is None
    if options["subject"]:
        within = "with subjects as blocks" if is_format_1 else "against their interaction with subjects"
        yield (
            f"Measures were repeated within {options['subject']}: terms constant within subjects were tested on one "
            f"summary per subject, and the others {within}."
        )
    kept = joined([f"{count} for {term}" for term, count in result.terms["components"].items()])
    how = "resampling" if is_format_1 else f"combining its {result.noun}s' p-values by Simes's rule and Brown's method"
    yield (
        f"Each term was tested as a whole by {how}, and its share of the variance is its type III sum of squares. "
        f"The components kept were {kept}."
    )
    if options["intervals"] != "none":
        yield "Their 95% intervals come from a wild bootstrap."
    yield from (_tests if options["rule"] == "fdr" else _limits)(result, cite)
    if options["min_change"]:
        yield f"The tests were for a change of more than {options['min_change']:g} ({cite(sources.MCCARTHY)})."
    if result.contrasts:
        yield (
            f"Contrasts were tested by moderated t statistics ({cite(sources.SMYTH)}), with the false-discovery rate "
            f"controlled within each ({cite(sources.BENJAMINI)})."
        )


def _tests(result: "AscaResult", cite: Cite) -> Iterator[str]:
    tested = f"Each {result.noun} was tested by F statistics with empirical-Bayes variances ({cite(sources.SMYTH)})"
    if (model := result.gene_model) is None:
        yield f"{tested}, calibrated against resampled data."
    else:
        yield f"{tested}, which follow the mean level and may differ between groups."
        if model["samples_weighted"]:
            yield f"{counted(model['samples_weighted'], 'noisy sample')} got less weight."
        if model["hidden_factors"]:
            factors = counted(model["hidden_factors"], "hidden factor")
            yield f"Effects were adjusted for {factors} found in the residuals."
        if not result.options["min_change"]:
            yield f"The distribution of effects was estimated as a scale mixture of normals ({cite(sources.STEPHENS)})."
            yield "Each p-value was weighted by twice the chance of a wrong sign under it."
    yield (
        f"A false-discovery rate of {100 * result.options['level']:g}% ({cite(sources.BENJAMINI)}) selected "
        f"{counted(len(result.selected), result.noun)}. Leverage and squared prediction error "
        f"({cite(sources.TARAZONA)}) describe whether a gene follows a term's main patterns."
    )


def _limits(result: "AscaResult", cite: Cite) -> Iterator[str]:
    scores = zip(("leverage", "squared prediction error"), result.options["rule"], result.options["level"], strict=True)
    cuts = [f"its {score} exceeded a limit from {_limit(rule, level)}" for score, rule, level in scores if rule]
    yield (
        f"A gene was selected if, in any term, {' or '.join(cuts)} ({cite(sources.TARAZONA)}, as reconstructed in "
        f"genesieve). This rule controls no error rate, and selected {counted(len(result.selected), result.noun)}."
    )


def _limit(rule: str | dict[str, Any], level: float | None) -> str:
    if isinstance(rule, str):
        return _LIMITS[rule] + (f" at level {level:g}" if level else "")
    unused = ("kernel", "bandwidth") if rule["fit"] else ("fit",)
    return f"{_LIMITS['minas']}, with " + joined([f"{name} {v}" for name, v in rule.items() if name not in unused])
