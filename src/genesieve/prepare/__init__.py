"""From joined tables to analysable numbers: scale, normalisation, gaps, replicates, ceilings and covariates."""

from genesieve.prepare.again import as_analysed
from genesieve.prepare.ceilings import piled_ends
from genesieve.prepare.expression import Measurements, measurements, prepare_expression
from genesieve.prepare.factors import Factor, as_factor, as_numbers, covariate_columns, id_columns, id_factor
from genesieve.prepare.normalisation import shift_sentence
from genesieve.prepare.prepared import Prepared, widen
from genesieve.prepare.quality import sample_quality
from genesieve.prepare.responses import prepare_responses
from genesieve.prepare.transforms import Transform

__all__ = [
    "Factor",
    "Measurements",
    "Prepared",
    "Transform",
    "as_analysed",
    "as_factor",
    "as_numbers",
    "covariate_columns",
    "id_columns",
    "id_factor",
    "measurements",
    "piled_ends",
    "prepare_expression",
    "prepare_responses",
    "sample_quality",
    "shift_sentence",
    "widen",
]
