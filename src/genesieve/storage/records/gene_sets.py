"""The record of the gene sets' fit in a design."""

from genesieve.enrichment.noise import SampleNoise, SubjectNoise
from genesieve.enrichment.scores import Members
from genesieve.enrichment.set_model import SetModel
from genesieve.storage.records.common import Format

_MEMBER_KEYS = {
    "names": "of the sets that were tested",
    "sizes": "by set: its genes that were found",
    "background": "the number of genes that a set is compared with",
    "ids": "of the genes that are in any set",
    "starts": "by set: where its genes begin in `positions`",
    "positions": "each set's genes, as places in `ids`",
    "found": "how many of the sets' ids matched, and by what",
}
_KEYS = {
    "members": "the sets' genes",
    "coefficients": "of each set's score: model columns x sets",
    "gene_variances": "by set: the mean residual sum of squares of its standardised genes",
    "correlations": "by set: its score's residual sum of squares, over that",
    "gene_coefficients": "of the standardised genes that are in any set",
    "gene_spread": "the covariance of the coefficients between genes",
    "gene_noise": "the part of it that is noise",
    "estimator": "takes a score to its coefficients",
    "sample_noise": "the scores' noise, without subjects",
    "subject_noise": "the scores' noise, with subjects",
}
_DESIGN_KEYS = {
    "sandwich": "the estimator, adjusted for leverage",
    "basis": "the whole model's orthonormal columns",
}
_SAMPLE_NOISE_KEYS = _DESIGN_KEYS | {
    "set_variances": "by set: its score's residual variance",
    "sample_squares": "by sample: its squared residuals, summed over the sets",
    "concentration": "how far the sets' residuals follow one pattern",
}
_SUBJECT_NOISE_KEYS = _DESIGN_KEYS | {
    "roots": "by set: a triangular root of its coefficients' covariance",
    "subjects": "each sample's subject, as a number",
}
_PARTS = {
    "members": Format(Members, _MEMBER_KEYS),
    "sample_noise": Format(SampleNoise, _SAMPLE_NOISE_KEYS),
    "subject_noise": Format(SubjectNoise, _SUBJECT_NOISE_KEYS),
}

SET_MODEL = Format(SetModel, _KEYS, _PARTS)
