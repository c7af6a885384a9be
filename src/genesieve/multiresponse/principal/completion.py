"""The responses as some genes would have them without gaps and ceilings.

A gap filled with 0, or a ceiling, bends the listed genes' straight lines, and a correlate of theirs can fit the bend.
That gene's line is bent in turn, so that a list would feed its own growth.
"""

import numpy as np

from genesieve.arrays import Bools, Floats, Ints
from genesieve.multiresponse import constants
from genesieve.multiresponse.problem import Problem
from genesieve.prepare import piled_ends

_LEAST_VARIANCE = 1e-4  # of a standardised response


def completed_responses(problem: Problem, genes: Ints) -> Floats | None:
    """Samples x responses, by expectation-maximisation; None if there is nothing to complete.

    A gap takes its fitted value, and a value at a ceiling its expected one beyond it. The part of a response
    that comes from a gene's missing value is taken out.
    """
    absent = np.isnan(problem.values)
    unseen = np.isnan(problem.gene_values(genes))
    sides = _censored_sides(problem, 1 + problem.basis.shape[1] + len(genes))
    if not (constants.COMPLETION_ROUNDS and (absent.any() or unseen.any() or sides.any())):
        return None
    design = np.column_stack([np.ones(problem.samples), problem.basis, problem.unit_genes(genes)])
    gappy = unseen.any(axis=1)
    completed = problem.values.copy()
    bent = np.flatnonzero((absent | (sides != 0)).any(axis=0) | gappy.any())
    absent = absent[:, bent]
    sides = sides[:, bent]
    means = np.nansum(completed[:, bent], axis=0) / np.maximum((~absent).sum(axis=0), 1)
    y = np.nan_to_num(completed[:, bent] - means)
    scales = np.sqrt(np.square(y).mean(axis=0))
    y /= np.where(scales > 0, scales, 1)

    filled = y.copy()
    guesses = np.zeros(unseen.shape)
    last = slice(-len(genes), None)
    piled = np.nonzero(sides)
    holes = np.flatnonzero(absent)
    freedom = np.maximum((~absent & (sides == 0)).sum(axis=0) - design.shape[1], 1)
    solver = np.linalg.pinv(design)
    for _ in range(constants.COMPLETION_ROUNDS):
        slopes = solver @ filled
        fitted = design @ slopes
        filled.put(holes, fitted.take(holes))
        if not (len(piled[0]) or gappy.any()):
            continue
        # With the censored values' distances from their bounds, this is the likelihood's equation for the variance.
        variance = np.maximum(np.einsum("ij,ij->j", y - fitted, filled - fitted) / freedom, _LEAST_VARIANCE)
        spread = sides[piled] * np.sqrt(3 * variance[piled[1]]) / np.pi
        filled[piled] = fitted[piled] + spread * _mean_beyond((y[piled] - fitted[piled]) / spread)
        if gappy.any():
            residuals = (filled - fitted)[gappy]
            change = _towards_likeliest(guesses[gappy], unseen[gappy], residuals, slopes[last], variance, len(y))
            guesses[gappy] += change
            design[gappy, last] += change
            solver = np.linalg.pinv(design)
    completed[:, bent] = means + scales * (filled - guesses @ slopes[last])
    return completed


def _towards_likeliest(
    guesses: Floats, unseen: Bools, residuals: Floats, slopes: Floats, variance: Floats, samples: int
) -> Floats:
    """The change, for some samples x genes, that takes guesses at a gene's gaps to their posterior means."""
    weighted = slopes / variance
    prior = samples * np.eye(len(slopes))  # a gene has length 1
    precision = weighted @ slopes.T * unseen[:, None] * unseen[..., None] + prior
    pull = residuals @ weighted.T * unseen - samples * guesses
    return np.linalg.solve(precision, pull[..., None])[..., 0]


def _censored_sides(problem: Problem, parameters: int) -> Ints:
    """1 at a response's ceiling, -1 at its floor; 0 throughout if too few other values are left to fit."""
    sides = np.subtract(*piled_ends(problem.values), dtype=np.int8)
    return sides * (((sides == 0) & ~np.isnan(problem.values)).sum(axis=0) > parameters + 1)


def _mean_beyond(bounds: Floats) -> Floats:
    """E(X | X > c) = c + (1 + e^c) log(1 + e^-c) for a logistic X, whose tails suit real responses."""
    near = np.minimum(bounds, 30)  # further out the excess is 1
    return bounds + np.logaddexp(0, -near) * (1 + np.exp(near))
