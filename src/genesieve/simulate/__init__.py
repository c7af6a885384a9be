"""Seeded data sets whose truth is known."""

from genesieve.simulate.designs import FactorialSimulation, factorial
from genesieve.simulate.responses import MultiresponseSimulation, multiresponse

__all__ = ["FactorialSimulation", "MultiresponseSimulation", "factorial", "multiresponse"]
