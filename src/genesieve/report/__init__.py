"""The result folder and its page."""

from genesieve.report.loading import load
from genesieve.report.saving import save

__all__ = ["load", "save"]
