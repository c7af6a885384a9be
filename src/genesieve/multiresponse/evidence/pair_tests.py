"""Does one gene move one response, beyond what it does to all?"""

import math
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse import constants
from genesieve.multiresponse.evidence.coverage import Coverage
from genesieve.multiresponse.evidence.residuals import Residuals
from genesieve.multiresponse.evidence.targets import Correlations, Targets
from genesieve.multiresponse.standardise import inverse_root

PairTests: TypeAlias = dict[str, NDArray[Any]]  # columns, with a value for each pair

_LEAST_SCATTER = 2e-7  # of 1 - r^2: float32 tells no less


def pair_tests(residuals: Residuals, genes: Floats, free: Floats, own: Floats, gene: Ints, response: Ints) -> PairTests:
    """Slopes and tests of the pairs (`gene[i]`, `response[i]`), for genes of length 1: equations 12 and 13.

    `genes`, their `free` forms and their `own` parts are rows x genes. The pairs are sorted by gene.
    """
    narrow = residuals.narrow.correlations(own, gene, response)
    whole = residuals.whole.correlations(free, gene, response)
    deviations = residuals.deviations[response]
    per_r = _slope_per_r(residuals.narrow, narrow, genes, own) * deviations
    marginal_slope = whole.r * _slope_per_r(residuals.whole, whole, genes, free) * deviations
    # A response's slope on the mean of the others can be large, and would extrapolate the correction without bound.
    bounds = np.array([np.zeros(len(gene)), narrow.r, marginal_slope / per_r])
    moved = np.clip(
        narrow.r + _exceptional_part(residuals, own, narrow), np.fmin.reduce(bounds), np.fmax.reduce(bounds)
    )
    # Moving a slope leaves the scatter about the line, and so the error, as it is.
    scatter = np.maximum(1 - np.square(narrow.r, dtype=float), _LEAST_SCATTER)
    dimensions = residuals.narrow.dimensions[response]
    return {
        "slope": moved * per_r,
        "error": per_r * np.sqrt(scatter / (dimensions - 1)),
        "guarded_r": residuals.narrow.guarded(own, replace(narrow, r=moved / np.sqrt(moved**2 + scatter))),
        "dimensions": dimensions,
        "marginal_slope": marginal_slope,
        "marginal_r": whole.r,
        "marginal_dimensions": residuals.whole.dimensions[response],
    }


def _slope_per_r(targets: Targets, found: Correlations, genes: Floats, tested: Floats) -> Floats:
    """The slope of a target s on a gene x is u's / u'x over the target's rows, where u is what was `tested` of x."""
    overlaps = np.einsum("ij,ij->j", tested, genes)[found.gene]
    lengths = targets.lengths[found.target]
    is_known = (overlaps > 0) & (lengths > 0) & np.isfinite(found.shown)
    with np.errstate(all="ignore"):
        return np.where(is_known, np.sqrt(found.variance) * lengths / (overlaps * found.shown), np.nan)


def _exceptional_part(residuals: Residuals, own: Floats, found: Correlations) -> Floats:
    """Equation 13: what to add to each pair's r, so that a gene's exceptional slopes are no part of the general one.

    Otherwise a gene that acts on a few responses would seem to act on all others the opposite way.
    """
    if not residuals.loadings.any():
        return np.zeros_like(found.r)
    narrow = residuals.narrow
    sizes = narrow.coverage.sizes
    values = residuals.values * narrow.coverage.mask
    of_others = np.zeros(len(found.r))
    for tile in narrow.tiles(own.shape[1]):
        genes, excess = _exceptional_slopes(own[:, tile], values, narrow.coverage)
        place = np.full(tile.stop - tile.start, -1)
        place[genes] = np.arange(len(genes))
        pairs = np.arange(*np.searchsorted(found.gene, [tile.start, tile.stop]))
        pairs = pairs[place[found.gene[pairs] - tile.start] >= 0]
        rows = place[found.gene[pairs] - tile.start]
        target = found.target[pairs]
        totals = excess @ sizes.astype(np.float32)
        of_others[pairs] = (totals[rows] - excess[rows, target] * sizes[target]) / (sizes.sum() - sizes[target])
    shown = np.where(np.isfinite(found.shown), found.shown, 0)
    per_slope = shown / np.sqrt(found.variance) * inverse_root(narrow.lengths**2)[found.target]
    return (residuals.loadings[found.target] * of_others * per_slope).astype(np.float32)


def _exceptional_slopes(genes: Floats, responses: Floats, coverage: Coverage) -> tuple[Ints, Floats]:
    """The genes that may have any, and for those (genes x responses) b_k - median(b) where it is exceptional, or 0."""
    limit = (math.sqrt(2 * math.log(coverage.targets)) + constants.EXCEPTIONAL_MARGIN) ** 2
    products = responses.T @ genes
    shown = np.maximum(coverage.shown(np.square(genes), guarded=False), 1e-12)
    some = np.flatnonzero((np.square(products) / shown).max(axis=0) > limit)
    shown = shown.T[some]
    excess = products.T[some] / shown
    middle = np.sort(excess)[:, [(coverage.targets - 1) // 2, coverage.targets // 2]]  # quicker than np.median
    excess -= middle.mean(axis=1, keepdims=True)
    return some, excess * (np.square(excess) * shown > limit)
