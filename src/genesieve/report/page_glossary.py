"""What the table's columns mean, for a reader who has only the page."""

from collections.abc import Iterable

_MEANINGS = {
    "p": "The chance of so strong a result if the gene responded to no term.",
    "q": "The smallest false-discovery rate at which the gene is selected.",
    "q.<term>": "The same for one term.",
    "over_limit": "The gene's largest ratio of leverage or SPE to its limit. Above 1 it is selected.",
    "class": "Selected genes with the same number share a pattern; class 1 is the largest.",
    "leverage.<term>": "How much of the term's main patterns the gene carries.",
    "spe.<term>": "Squared prediction error: how much the gene responds to the term outside those patterns.",
    "pii": "Predictive information index. For all three scores, larger is stronger.",
    "snr": "Signal-to-noise ratio.",
    "lms": "Likelihood-based marginal screening: the sum of the squared slopes.",
    "above_elbow": "Whether the score in use lies above the elbow of its sorted values.",
    "step": "The gene's place in the list.",
    "stands_in_for": "A selected gene that this one could replace.",
    "score": "The gene's score before any gene was chosen.",
    "mean_slope": "The gene's slope, in standard deviations, averaged over the responses.",
    "top_response": "The response with the steepest slope, which is top_slope.",
    "frequency": "The share of subsamples that chose the gene.",
    "status": "Whether the gene was analysed, or else why not.",
    "tp": "True genes selected; fp, fn and tn count the false, the missed and the rightly omitted.",
    "mcc": "Matthews correlation of the selection with the truth: 1 is perfect, 0 is chance.",
    "sensitivity": "The share of the true genes that was selected.",
    "specificity": "The share of the other genes that was left out.",
    "fdp": "The share of the selected genes that is false.",
    "datasets": "How many were averaged. A column that ends in _se holds a mean's standard error.",
}


def glossary(columns: Iterable[str]) -> dict[str, str]:
    kinds = {f"{name.partition('.')[0]}.<term>" if "." in name else name for name in columns}
    return {name: meaning for name, meaning in _MEANINGS.items() if name in kinds}
