"""The methods of screening, PVA and the bootstrap validation, sentence by sentence."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from genesieve.errors import counted
from genesieve.report.jobs import sources
from genesieve.report.jobs.sources import Cite

if TYPE_CHECKING:
    from genesieve.multiresponse import LinkedResult, PvaResult, ScreenResult, ValidationResult

_SCORES = {
    "pii": "predictive information index (PII)",
    "snr": "signal-to-noise ratio (SNR)",
    "lms": "likelihood-based marginal screening score (LMS)",
}
_SPIKY = "Genes dominated by one sample were held to a higher limit where the permutations called for it."
_RECONSTRUCTED = "The formulas of the covariance, PII and SNR are genesieve's reconstruction of the published ones."


def screen_sentences(result: "ScreenResult", cite: Cite) -> Iterator[str]:
    options = result.options
    by_evidence = result.score_name not in _SCORES
    if by_evidence:
        yield f"{_sizes(result)} one at a time."
    else:
        yield f"{_sizes(result)} one at a time, by the {_SCORES[options['statistic']]} ({cite(sources.OFTADEH)})."
    yield from _standardising(result, cite, covariance=options["statistic"] != "lms")
    found = counted(len(result.selected), result.noun)
    if options["level"] is None:
        yield f"The elbow of the sorted scores, a rule that controls no error rate, selected {found}."
    elif by_evidence:
        yield from _evidence(result, cite)
        yield f"A false-discovery rate of {100 * options['level']:g}% ({cite(sources.BENJAMINI)}) selected {found}."
    else:  # format 1
        yield (
            f"The false-discovery rate was estimated from the scores of all genes, pooled over {options['shuffles']:,} "
            "permutations of the samples, and no q-value was allowed below the permutation p-value of the best gene. "
            f"{_SPIKY} The threshold q \u2264 {options['level']:g} selected {found}."
        )


def pva_sentences(result: "PvaResult", cite: Cite) -> Iterator[str]:
    options = result.options
    by_evidence = result.score_name not in _SCORES
    best = "the strongest evidence" if by_evidence else f"the largest {_SCORES[options['statistic']]}"
    yield (
        f"{_sizes(result)} by principal variable analysis ({cite(sources.ZHANG)}), which adds at each step the gene "
        f"with {best} once the genes already chosen are nulled."
    )
    yield from _standardising(result, cite)
    if by_evidence:
        yield from _evidence(result, cite)
    if options["n_genes"] is not None:
        yield f"The number of genes was fixed at {options['n_genes']:,}, so no error rate was controlled."
    elif options["level"] is None:
        yield (
            "Selection stopped when the largest score lay within five standard deviations of the mean of the scores "
            "below their elbow, a rule that controls no error rate."
        )
    elif by_evidence:
        yield (
            "Genes were added, swapped and dropped until each, given the others, was significant at "
            f"{options['level']:g} after allowing for the number of genes, and no further gene was."
        )
    else:  # format 1
        yield (
            "Genes were added, swapped and dropped until each, given the others, was significant at "
            f"{options['level']:g} against the best gene in each of {options['shuffles']:,} permutations of the "
            f"samples, and no further gene was. {_SPIKY}"
        )
    yield f"This selected {counted(len(result.selected), result.noun)}."
    if options["stability"]:
        yield f"Selection frequencies come from repeating the whole selection on {options['stability']:,} subsamples."
    if options["cv"]:
        yield f"R\u00b2 was estimated by {options['cv']}-fold cross-validation, selecting afresh in each fold."


def validation_sentences(result: "ValidationResult", cite: Cite) -> Iterator[str]:
    options = result.options
    false_genes = "m" if options["false_genes"] is None else f"{options['false_genes']:,}"
    yield (
        f"PII, SNR and LMS were compared by a parametric bootstrap ({cite(sources.OFTADEH)}) on "
        f"{len(result.quality):,} samples. For each score and m = {', '.join(map(str, options['active']))}, the "
        f"responses were regressed on its top m genes, and {counted(options['resamples'], 'data set')} generated from "
        "the fit with Gaussian noise of the pooled residual variance. Each was screened by all three scores, and "
        f"sensitivity was taken where a list first held {false_genes} inactive genes."
    )
    yield from _standardising(result, cite)


def _evidence(result: "LinkedResult", cite: Cite) -> Iterator[str]:
    options = result.options
    noun = result.noun
    t_tests = "whose tails allow for skewed values by a saddlepoint approximation"
    if result.slopes.shape[1] == 1:
        yield f"Each {noun} had a t test, {t_tests}."
    else:
        yield (
            f"Each {noun} was tested for a broad effect, by its {options['statistic'].upper()} "
            f"({cite(sources.OFTADEH)}) against a beta distribution that was checked by {options['shuffles']:,} "
            "permutations of the samples; for a common effect, on the mean response; and for a narrow effect, on one "
            f"response beyond the mean of the others. The last two were t tests {t_tests}. The three were combined by "
            "a weighted Bonferroni rule."
        )
    if options["subject"]:
        yield "Samples were split into subjects' means and contrasts within subjects, each permuted among its like."


def _sizes(result: "LinkedResult") -> str:
    genes = counted(int((result.table["status"] == "analysed").sum()), result.noun)
    return (
        f"In {len(result.quality):,} samples, we tested {genes} against {counted(result.slopes.shape[1], 'response')}"
    )


def _standardising(result: "LinkedResult | ValidationResult", cite: Cite, covariance: bool = True) -> Iterator[str]:
    options = result.options
    adjusted = " after adjustment for the covariates" if "covariates" in result.inputs else ""
    if options["centre"] == "each-sample":
        yield f"Genes were standardised{adjusted}; responses were centred within each sample, then scaled."
    else:
        yield f"Genes and responses were standardised{adjusted}."
    if covariance:
        thresholded = f"thresholded at h = {options['h']:g} and " if options["h"] else ""
        yield (
            f"The samples' covariance over the responses was {thresholded}shrunk towards a multiple of the identity "
            f"({cite(sources.LEDOIT)}). {_RECONSTRUCTED}"
        )
