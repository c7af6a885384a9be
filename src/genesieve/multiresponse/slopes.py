"""Which responses a gene goes with, and in which direction."""

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.standardise import presence, unit_deviation
from genesieve.resampling import batches

_BLOCK_VALUES = 1 << 18


def marginal_slopes(problem: Problem, genes: Ints) -> Floats:
    """Genes x responses: each standardised response on each standardised gene, over the samples that have both."""
    y, y_present = problem.each_response, presence(problem.values)
    slopes = np.empty((len(genes), y.shape[1]))
    for part in batches(len(genes), max(_BLOCK_VALUES // max(y.shape), 128)):
        x = problem.gene_values(genes[part])
        x_present = presence(x)
        unit_deviation(x, problem.basis, x_present)
        if x_present is None and y_present is None:
            np.matmul(x.T / (len(x) - 1), y, out=slopes[part])
            continue
        has_x = np.ones(x.shape) if x_present is None else x_present.astype(float)
        has_y = np.ones(y.shape) if y_present is None else y_present.astype(float)
        pairs, totals = has_x.T @ has_y, x.T @ has_y
        means = totals / np.maximum(pairs, 1)
        spread = (x * x).T @ has_y - totals * means
        slopes[part] = (x.T @ y - means * (has_x.T @ y)) / np.where((pairs >= 3) & (spread > 1e-9), spread, np.nan)
    return slopes


def mean_slope_weights(problem: Problem) -> Floats:
    """Times a gene of length 1, these give its mean slope over the responses."""
    return problem.each_response.mean(axis=1) / np.sqrt(problem.samples - 1)


def slope_frame(problem: Problem, genes: Ints, slopes: Floats) -> pd.DataFrame:
    index, columns = problem.genes.ids[genes].rename("gene"), problem.responses.ids.rename("response")
    return pd.DataFrame(slopes, index=index, columns=columns, copy=False)
