"""The records of screening, PVA and validation."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from genesieve.multiresponse import LinearModel, PvaResult, ScreenResult, ValidationResult
from genesieve.multiresponse.pairs import no_pairs
from genesieve.prepare import Transform
from genesieve.storage.archive import Record
from genesieve.storage.records.common import GENE_KEYS, RUN_KEYS, Format, genes_from_format_1

_TRANSFORM_KEYS = {
    "kind": "none, log2 or counts",
    "offset": "what is added before the log",
    "zeros_missing": "whether 0 marks a gap",
    "linear": "whether a size factor divides values that are not logged",
    "library": "for counts: the library size of a sample with a size factor of 1",
    "common": "for counts: the size factor of the depth to which samples are thinned",
    "base": "the base of logs that are taken back to counts, or 0",
    "by_totals": "whether a new sample's size factor comes from its total",
}
_TRANSFORM = Format(Transform, _TRANSFORM_KEYS)
_MODEL_KEYS = {
    "intercept": "by response",
    "coefficients": "genes x responses",
    "gene_means": "what stands in for a gap",
    "level_effects": "for each factor among the covariates: levels x responses",
    "covariate_slopes": "numeric covariates x responses",
    "transform": "the genes' scale",
    "response_transform": "the responses' scale",
    "logged": "the responses that take that scale",
    "anchors": "if the samples were normalised: the mean analysed values of some well-measured genes",
}
_MODEL = Format(LinearModel, _MODEL_KEYS, {"transform": _TRANSFORM, "response_transform": _TRANSFORM})

_LINKED_KEYS = GENE_KEYS | {
    "slopes": "selected genes x responses, in standard deviations of each",
    "pairs": "a row for each tested gene and response that is kept",
    "response_order": "for each selected gene: columns of the slopes, by falling |t|",
    "p_any": "the best gene's p-value, allowing for the number of genes",
    "score_name": "what the genes were selected by",
    "covariates": "by sample",
}
_SCREEN_KEYS = _LINKED_KEYS | {
    "tested_by": "the column that the q-values rest on, or nothing",
    "enrichment": "the tests of gene sets, or nothing",
    "data_notes": "the notes that hold under any rule",
    "scores": "a row for each score: its elbow, the genes above it, and the seconds taken",
}
_PVA_KEYS = _LINKED_KEYS | {
    "steps": "a row for each selected gene",
    "next_step": "the best gene left out",
    "null": "for each step: quantiles of the best score in shuffled data",
    "cv_r2": "by response, or nothing",
    "stand_ins": "for each selected gene, those that could take its place",
    "model": "the fit that predicts",
}
_VALIDATION_KEYS = RUN_KEYS | {
    "runs": "a row for each data set and score",
    "planted": "by rank: the top genes of each score",
    "quality": "a row for every sample",
}


# Format 1 kept these among the notes on the data.
_RULE_NOTES = ("The published rule 'elbow' controls no error rate", "Slopes were kept for the first selection only.")


def _linked_from_format_1(old: Record) -> Record:
    """It tested no pairs, ordered a gene's responses by their slopes, and kept no covariates."""
    return genes_from_format_1(old) | {
        "pairs": no_pairs(),
        "response_order": np.empty((len(old["slopes"]), 0), np.int32),
        "score_name": old["options"]["statistic"],
        "covariates": pd.DataFrame(index=old["quality"].index),
    }


def _screen_from_format_1(old: Record) -> Record:
    return _linked_from_format_1(old) | {
        "tested_by": old["options"]["statistic"] if old["options"]["shuffles"] else None,
        "data_notes": [note for note in old["notes"] if not note.startswith(_RULE_NOTES)],
        "enrichment": None,
    }


def _pva_from_format_1(old: Record) -> Record:
    model = dict(old["model"])
    for key in ("transform", "response_transform"):
        model[key] = asdict(Transform()) | model[key]
    model["logged"] = list(model["intercept"].index) if model["response_transform"]["kind"] == "log2" else []
    return _linked_from_format_1(old) | {"model": model, "stand_ins": _stand_ins_from_format_1(old)}


def _stand_ins_from_format_1(old: Record) -> dict[str, list[str]]:
    """The steps named each gene's best ten, joined by commas, and the table marked the others."""
    table = old["table"]
    found = {}
    for gene, text in zip(old["steps"]["gene"], old["steps"]["stand_ins"], strict=True):
        best = []
        waiting: list[str] = []
        for piece in text.split(", "):  # an id may hold a comma itself
            waiting.append(piece)
            if (name := ", ".join(waiting)) in table.index:
                best.append(name)
                waiting = []
        found[gene] = list(dict.fromkeys([*best, *table.index[table["stands_in_for"] == gene]]))
    return found


FORMATS = {
    "screen": Format(ScreenResult, _SCREEN_KEYS, from_format_1=_screen_from_format_1),
    "pva": Format(PvaResult, _PVA_KEYS, {"model": _MODEL}, _pva_from_format_1),
    "validate-screen": Format(ValidationResult, _VALIDATION_KEYS),
}
