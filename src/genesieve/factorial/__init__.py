"""Multifactorial designs: ASCA-genes, its published limits, and tests that hold an error rate."""

from genesieve.factorial.analysis import asca
from genesieve.factorial.result import AscaResult

__all__ = ["AscaResult", "asca"]
