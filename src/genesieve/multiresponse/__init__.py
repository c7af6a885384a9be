"""Genes against many responses: screening, principal variable analysis and bootstrap validation."""

from genesieve.multiresponse.linear_model import LinearModel
from genesieve.multiresponse.principal import pva
from genesieve.multiresponse.pva_result import PvaResult
from genesieve.multiresponse.screen_result import ScreenResult
from genesieve.multiresponse.screening import screen
from genesieve.multiresponse.validation import validate_screen
from genesieve.multiresponse.validation_result import ValidationResult

__all__ = ["LinearModel", "PvaResult", "ScreenResult", "ValidationResult", "pva", "screen", "validate_screen"]
