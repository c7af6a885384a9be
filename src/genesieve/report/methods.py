"""A methods paragraph for a paper, worded from a result's options, with the sources that it cites."""

from collections.abc import Callable, Iterator
from typing import Any

from genesieve import __version__
from genesieve.errors import counted
from genesieve.report.methods_designs import asca_sentences
from genesieve.report.methods_responses import pva_sentences, screen_sentences, validation_sentences
from genesieve.results import Result

# By the words that cite each in a sentence.
_SOURCES = {
    "Benjamini and Hochberg, 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical "
    "and powerful approach to multiple testing. Journal of the Royal Statistical Society B 57:289-300.",
    "Ledoit and Wolf, 2004": "Ledoit O, Wolf M (2004). A well-conditioned estimator for large-dimensional covariance "
    "matrices. Journal of Multivariate Analysis 88:365-411.",
    "Oftadeh, thesis": "Oftadeh E. PhD thesis, University of Kent, chapters 3 and 4.",
    "Robinson and Oshlack, 2010": "Robinson MD, Oshlack A (2010). A scaling normalization method for differential "
    "expression analysis of RNA-seq data. Genome Biology 11:R25.",
    "Smilde et al., 2005": "Smilde AK, Jansen JJ, Hoefsloot HCJ, Lamers RAN, van der Greef J, Timmerman ME (2005). "
    "ANOVA-simultaneous component analysis (ASCA): a new tool for analyzing designed metabolomics data. "
    "Bioinformatics, doi:10.1093/bioinformatics/bti476.",
    "Smyth, 2004": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression "
    "in microarray experiments. Statistical Applications in Genetics and Molecular Biology 3:3.",
    "Tarazona et al., 2012": "Tarazona S, et al. (2012). Variable selection for multifactorial genomic data. "
    "Chemometrics and Intelligent Laboratory Systems 110:113-122.",
    "Zhang and Oftadeh": "Zhang J, Oftadeh E. Multivariate variable selection by means of null-beamforming.",
}
_STUDIES = {
    "asca-1": "ASCA's selection rules were compared in the first experiment of Tarazona et al., 2012, on genesieve's "
    "own generator.",
    "asca-2": "ASCA's selection rules were compared at the settings that Tarazona et al., 2012, found best, on "
    "genesieve's own generator and grid.",
    "screening": "LMS, PII and SNR (Oftadeh, thesis) were compared by their specificity at fixed sensitivities, on "
    "genesieve's own generator.",
    "pva": "Principal variable analysis (Zhang and Oftadeh) was compared with screening (Oftadeh, thesis), on "
    "genesieve's own generator.",
    "power": "Power was taken as the number of true genes that the default analysis found in simulated experiments.",
}


def describe(result: Result) -> tuple[str, list[str]]:
    writers: dict[str, Callable[[Any], Iterator[str]]] = {
        "screen": screen_sentences,
        "pva": pva_sentences,
        "validate-screen": validation_sentences,
        "asca": asca_sentences,
        "study": _study_sentences,
        "simulate": _simulation_sentences,
    }
    software = f"The work was done with genesieve {__version__} (random seed {result.options['seed']})."
    paragraph = " ".join([*_preparation(result), *writers[result.job](result), software])
    return paragraph, [source for cited, source in _SOURCES.items() if cited in paragraph]


def _preparation(result: Result) -> Iterator[str]:
    """Only the notes say what transform="auto" chose."""
    for note in result.notes:
        if note.startswith("The expression values were taken as raw counts"):
            yield "Counts became log2 counts per million, with TMM library sizes (Robinson and Oshlack, 2010)."
        elif note.startswith(("The expression values were transformed", "The response values were transformed")):
            yield note
    if (table := getattr(result, "table", None)) is not None:
        aside = table["status"].value_counts().drop("analysed")
        if aside.any():
            reasons = ", ".join(f"{reason}: {count:,}" for reason, count in aside.items() if count)
            yield f"Of {counted(len(table), 'gene')}, {len(table) - aside.sum():,} were analysed ({reasons})."


def _study_sentences(result: Any) -> Iterator[str]:
    yield _STUDIES[result.name]
    varied = {name: result.runs[name].unique().tolist() for name in result.scenario_columns}
    repeats = counted(result.runs["repeat"].max(), "data set")
    yield f"Each scenario had {repeats}" + (f", and the scenarios crossed {_settings(varied)}." if varied else ".")
    if len(result.tests):
        yield "Differences were tested by ANOVA, with scenario factors between data sets and methods within them."


def _simulation_sentences(result: Any) -> Iterator[str]:
    given = {name: value for name, value in result.options.items() if name not in ("name", "seed", "transform")}
    where = ", planted in the given expression data" if result.inputs else ""
    yield f"Data came from genesieve's {result.options['name']} simulator{where}, with {_settings(given)}."


def _settings(options: dict[str, Any]) -> str:
    def spelled(value: Any) -> str:
        if isinstance(value, dict):
            return _settings(value)
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    return ", ".join(f"{name.replace('_', ' ')} ({spelled(v)})" for name, v in options.items() if v is not None)
