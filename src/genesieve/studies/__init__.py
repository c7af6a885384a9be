"""Simulation studies that compare the selection methods, and one that plans an experiment's size."""

from genesieve.studies.result import StudyResult
from genesieve.studies.runner import NAMES, run

__all__ = ["NAMES", "StudyResult", "run"]
