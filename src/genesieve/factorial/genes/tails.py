"""How much heavier than the F distribution's the null's tail is, where an outlier or two can fill a cell.

Quiet genes are shuffled, each on its own and always in the same way, so that their outliers meet the thin cells by
chance. A curve is fitted to the tail, which therefore has no floor.
"""

from functools import reduce

import numpy as np
from scipy import special

from genesieve.arrays import Floats, squares
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.moderation import Prior
from genesieve.factorial.genes.noise import Noise
from genesieve.factorial.genes.pilot import Pilot
from genesieve.factorial.model.fit import TINY
from genesieve.linalg import indicators
from genesieve.prepare.scan import column_parts
from genesieve.resampling import stream

_MOST_VALUES = 1 << 22
_CURVE_POINTS = 400
_SHAPES = np.geomspace(100, 1e-7, 2000)


def fit_tail(pilot: Pilot, uncertainty: float) -> Floats | None:
    """Two rising rows, between which logs are interpolated: p-values by the F distribution, and in truth (11).

    `uncertainty` is what unequal groups and skewness add to 1 / df. None stands for cells that are full enough.
    """
    regression = pilot.regression
    thinnest = squares(regression.model.T).max() + 1 / len(pilot.values)
    if thinnest * CONSTANTS.thin_cell < 1 and pilot.present.all():
        return None
    values = pilot.fitted.residuals + regression.model @ pilot.fitted.coordinates
    values = np.where(pilot.present, values, np.nan)
    quiet = np.flatnonzero(_p_values(pilot, values, pilot.prior, uncertainty) > CONSTANTS.tail_share)
    if len(quiet) < CONSTANTS.least_genes:
        return None
    draws = min(CONSTANTS.tail_draws, _MOST_VALUES // len(values))
    genes = np.resize(quiet[np.argsort(pilot.sums[quiet])], draws)
    prior = Prior(pilot.prior.df, pilot.prior.sums[genes])
    return _curve(np.sort(-np.log(_p_values(pilot, _shuffled(values[:, genes]), prior, uncertainty))))


def _curve(depths: Floats) -> Floats:
    """Fit a generalised Pareto tail to the null's rising `depths`, -log p. True p-values give it the shape 0."""
    count = max(round(CONSTANTS.tail_share * len(depths)), 2)
    bulk = -np.log(CONSTANTS.bulk_p)
    start = max(depths[-count - 1], bulk)

    def true_excess(depths: Floats, shape: Floats | float) -> Floats:
        return np.log((1 + shape * depths) / (1 + shape * start)) / shape

    means = true_excess(depths[-count:], _SHAPES[:, None]).mean(axis=1)
    shape = float(np.interp(1, means, _SHAPES))  # a true excess is exponential, with a mean of 1
    deepest = -np.log(TINY)
    nominal = np.geomspace(deepest, start, _CURVE_POINTS)
    true = np.minimum(np.log(len(depths) / count) + true_excess(nominal, shape), deepest)
    return np.exp(-np.array([[*nominal, bulk, 0], [*true, bulk, 0]]))


def one_group_sums(noise: Noise, coordinates: Floats) -> Floats:
    """By gene: the largest sum of squares that its effects have in any one group, in units of its variance."""
    model = noise.regression.model
    members = indicators(noise.groups).T
    largest = reduce(np.maximum, (squares(model[rows > 0] @ coordinates) for rows in members))
    roots = noise.regression.root_weights[:, None]
    for part in column_parts(len(model), len(noise.incomplete)):
        genes = noise.incomplete[part]
        present = noise.present[:, part]
        effects = model @ coordinates[:, genes]
        effects -= roots * (np.sum(present * roots * effects, axis=0) / np.sum(present * roots**2, axis=0))
        largest[genes] = np.max(members @ (present * effects**2), axis=0)
    return largest / (noise.variances.mean(axis=0) * np.diag(noise.shape).mean())


def _shuffled(values: Floats) -> Floats:
    """Each column's values in a new order, among the rows where it has one."""
    by_gene = np.ascontiguousarray(values.T)
    present = ~np.isnan(by_gene)
    order = np.argsort(np.where(present, stream(0, "tail").random(by_gene.shape), 2), axis=1)
    moved = np.take_along_axis(by_gene, order, axis=1)
    by_gene[present] = moved[~np.isnan(moved)]
    return np.ascontiguousarray(by_gene.T)


def _p_values(pilot: Pilot, weighted: Floats, prior: Prior, uncertainty: float) -> Floats:
    """Of the moderated F for the whole model; 1 where there is no test."""
    regression = pilot.regression
    fitted = regression.fit(weighted / regression.root_weights[:, None])
    [(sums, ranks)] = regression.test_sums([np.eye(regression.effects)], fitted.coordinates, np.isnan(weighted))
    f = sums / np.maximum(ranks, 1) / prior.variance(squares(fitted.residuals), fitted.df)
    df = 1 / (1 / (fitted.df + prior.df) + uncertainty)
    return np.maximum(np.nan_to_num(special.fdtrc(ranks, df, f), nan=1), TINY)
