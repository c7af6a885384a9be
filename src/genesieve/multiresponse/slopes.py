"""Which responses a gene goes with, and in which direction."""

from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.standardise import LEAST_SPREAD, presence, unit_deviation
from genesieve.prepare.scan import in_parts
from genesieve.resampling import batches
from genesieve.tables import require_memory

_MOST_EXACT = 1 << 20  # more slopes than this are rounded, which makes a folder many times smaller
_CACHE_VALUES = 1 << 18
_ORDERED = 20  # responses whose order is kept for each gene


def marginal_slopes(problem: Problem, genes: Ints) -> tuple[Floats, Ints]:
    """Each standardised response on each standardised gene, over the samples that have both.

    Returns the slopes (genes x responses), and `strongest_responses` by their t statistics.
    """
    size = len(genes) * len(problem.responses.ids)
    require_memory(4 * size, f"The slopes of {len(genes):,} genes")
    dtype: type[np.floating[Any]] = np.float32 if size > _MOST_EXACT else np.float64
    y = problem.each_response.astype(dtype)
    has_y = (~np.isnan(problem.values)).astype(dtype)
    complete = has_y.all()
    slopes = np.empty((len(genes), y.shape[1]), dtype)
    # Without gaps all slopes of a gene have the same error, and their order needs no record.
    order = np.empty(
        (len(genes), 0 if complete and not problem.genes.has_gaps else min(_ORDERED, y.shape[1])), np.int32
    )

    def slopes_of(part: slice) -> None:
        x = problem.gene_values(genes[part])
        present = presence(x)
        x = unit_deviation(x, problem.basis, present).astype(dtype, copy=False)
        if not order.shape[1]:
            slopes[part] = x.T / (len(x) - 1) @ y
            return
        has_x = np.ones((1, len(x)), dtype) if present is None else present.T.astype(dtype)
        pairs = has_x @ has_y
        totals = x.T @ has_y
        means = totals / np.maximum(pairs, 1)
        spread = (x * x).T @ has_y - totals * means
        spread[(pairs < 3) | (spread <= LEAST_SPREAD * pairs)] = np.nan
        slopes[part] = (x.T @ y - means * (has_x @ y)) / spread
        order[part] = strongest_responses(slopes[part] * np.sqrt(spread), order.shape[1])

    list(in_parts(slopes_of, max(y.shape), len(genes), problem.n_jobs, "Fitting slopes"))
    return slopes if size <= _MOST_EXACT else slopes.round(2), order


def strongest_responses(t: Floats, count: int = _ORDERED) -> Ints:
    """Genes x `count`: the positions of each gene's responses with the largest |t|, in order. NaN comes last."""
    count = min(count, t.shape[1])
    order = np.empty((len(t), count), np.int32)
    for part in batches(len(t), _CACHE_VALUES // t.shape[1]):
        sizes = np.abs(t[part], order="C")
        sizes[np.isnan(sizes)] = -1
        if count > _ORDERED:
            order[part] = np.argsort(-sizes, axis=1, kind="stable")[:, :count]
            continue
        rows = np.arange(len(sizes))
        for place in range(count):  # a few passes for the largest are quicker than a partition
            order[part, place] = largest = sizes.argmax(axis=1)
            sizes[rows, largest] = -2
    return order


def leading_responses(slopes: Floats, order: Ints, count: int) -> Ints:
    """Genes x `count`: the responses in a gene's recorded `order`, and after those its steepest."""
    if count <= order.shape[1]:
        return order[:, :count]
    if order.size:
        slopes = slopes.copy()
        np.put_along_axis(
            slopes, order, np.fmax.reduce(np.abs(slopes), None) + np.arange(order.shape[1], 0, -1), axis=1
        )
    return strongest_responses(slopes, count)


def mean_slope_weights(problem: Problem) -> Floats:
    """Times a gene of length 1, these give its mean slope over the responses."""
    return problem.each_response.mean(axis=1) / np.sqrt(problem.samples - 1)


def slope_frame(problem: Problem, genes: Ints, slopes: Floats) -> pd.DataFrame:
    index = problem.genes.ids[genes].rename("gene")
    columns = problem.responses.ids.rename("response")
    return pd.DataFrame(slopes, index=index, columns=columns, copy=False)
