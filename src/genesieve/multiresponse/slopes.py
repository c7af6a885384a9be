"""Which responses a gene goes with, and in which direction."""

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.standardise import LEAST_SPREAD, presence, unit_deviation
from genesieve.prepare.scan import in_parts
from genesieve.tables import require_memory

_MOST_DOUBLES = 1 << 24  # more slopes than this are kept in float32


def marginal_slopes(problem: Problem, genes: Ints, n_jobs: int) -> Floats:
    """Genes x responses: each standardised response on each standardised gene, over the samples that have both."""
    y, has_y = problem.each_response, (~np.isnan(problem.values)).astype(float)
    complete, size = has_y.all(), len(genes) * y.shape[1]
    require_memory(4 * size, f"The slopes of {len(genes):,} genes")
    slopes = np.empty((len(genes), y.shape[1]), np.float32 if size > _MOST_DOUBLES else np.float64)

    def slopes_of(part: slice) -> None:
        x = problem.gene_values(genes[part])
        present = presence(x)
        unit_deviation(x, problem.basis, present)
        if complete and present is None:
            slopes[part] = x.T / (len(x) - 1) @ y
            return
        has_x = np.ones((1, len(x))) if present is None else present.T.astype(float)
        pairs, totals = has_x @ has_y, x.T @ has_y
        means = totals / np.maximum(pairs, 1)
        spread = (x * x).T @ has_y - totals * means
        slopes[part] = (x.T @ y - means * (has_x @ y)) / np.where(
            (pairs >= 3) & (spread > LEAST_SPREAD * pairs), spread, np.nan
        )

    list(in_parts(slopes_of, max(y.shape), len(genes), n_jobs, "Fitting slopes"))
    return slopes


def mean_slope_weights(problem: Problem) -> Floats:
    """Times a gene of length 1, these give its mean slope over the responses."""
    return problem.each_response.mean(axis=1) / np.sqrt(problem.samples - 1)


def slope_frame(problem: Problem, genes: Ints, slopes: Floats) -> pd.DataFrame:
    index, columns = problem.genes.ids[genes].rename("gene"), problem.responses.ids.rename("response")
    return pd.DataFrame(slopes, index=index, columns=columns, copy=False)
