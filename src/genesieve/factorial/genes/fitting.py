"""Fit the gene model: learn what the genes share from a pilot, then give every gene its effects and variances."""

from dataclasses import dataclass, replace

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.hidden import Hidden, find_hidden
from genesieve.factorial.genes.moderation import fit_prior
from genesieve.factorial.genes.noise import Noise
from genesieve.factorial.genes.pilot import Pilot, pilot_genes
from genesieve.factorial.genes.samples import group_weights, sample_weights
from genesieve.factorial.genes.tails import fit_tail, one_group_sums
from genesieve.factorial.genes.variances import Spread, fit_spread, group_sums
from genesieve.factorial.genes.visits import Visits, covariance_with_levels, fit_visits
from genesieve.factorial.model.fit import Fit, stratum_values
from genesieve.factorial.model.regression import Presence
from genesieve.factorial.model.stratum import Stratum
from genesieve.prepare.scan import column_parts

_ROUND_OFF = 1e-14  # of a gene's sum of squares
_LEAST_PRESENCE = 1e-4  # far above what is taken for undetermined


@dataclass(frozen=True)
class StratumModel:
    stratum: Stratum
    coordinates: Floats  # effects x genes
    level: Floats  # each gene's weighted mean over the rows
    noise: Noise
    hidden: Hidden
    sample_weights: Floats  # by row
    pilot: Pilot

    @property
    def independent_genes(self) -> float:
        return self.pilot.independent_genes


@dataclass(frozen=True)
class _LeastSquares:
    """Every gene's weighted fit. Genes are on the last axis."""

    coordinates: Floats
    level: Floats
    owed: Floats  # by the coordinates to the hidden factors; empty without any
    sums: Floats  # of squares, by group
    df: Floats
    thinning: Floats  # how much gaps raise the variance that is expected of the gene's rows
    incomplete: Ints
    present: Presence  # rows x the incomplete genes


def fit_strata(fit: Fit) -> list[StratumModel]:
    """The gene model of each stratum: equations (1) to (8)."""
    *within, top = fit.design.strata
    between = _fit_stratum(fit, top, None)
    return [*(_fit_stratum(fit, stratum, between) for stratum in within), between]


def _fit_stratum(fit: Fit, stratum: Stratum, between: StratumModel | None) -> StratumModel:
    rows = len(stratum.columns)
    chosen = pilot_genes(fit.total, fit.design.variables.samples)
    pilot = Pilot(stratum, np.ones(rows), _rows(fit, stratum, fit.prepared.block(chosen), chosen), fit.mean[chosen])
    learns = len(fit.mean) >= CONSTANTS.least_genes and bool(stratum.pieces) and pilot.sums @ pilot.fitted.df > 0
    groups = stratum.rows.groups if learns else np.zeros(rows, int)
    by_sample = sample_weights(pilot) if learns else pilot.weights
    pilot = pilot.weighted(by_sample)
    pilot = pilot.weighted(group_weights(pilot, groups))
    regression = pilot.regression
    hidden = Hidden.none(rows, regression.effects)
    visits = Visits(np.eye(regression.effects))
    # Correlated visits would pass for hidden factors, and for correlated genes.
    if learns and between is not None and np.bincount(regression.subjects).max() > 2:
        visits = fit_visits(pilot, max(pilot.independent_genes, between.independent_genes))
    elif learns:
        hidden = find_hidden(pilot)

    plain = _fit_genes(fit, pilot, groups, hidden)
    # From the plain residuals: taking factors out mixes the groups, and would hide how far they differ.
    sums, df = group_sums(regression.leverage, groups, pilot.fitted, pilot.present)
    spread = fit_spread(sums, df * visits.sphericity)
    variances, df, gene_df = _variances(fit, plain, spread, hidden, visits)
    if fit.prepared.absences is not None:
        plain = _with_absences(fit, pilot, plain, variances, groups)
    coordinates = plain.coordinates - plain.owed if len(hidden.factors) else plain.coordinates

    solver = np.zeros((fit.design.columns.shape[1], regression.effects))
    solver[stratum.positions] = pilot.solver
    with_between = np.zeros(solver.T.shape)
    if learns and between is not None:
        with_between = covariance_with_levels(pilot, between.pilot) @ between.noise.solver.T
    noise = Noise(
        regression=regression,
        solver=solver,
        shape=visits.shape @ hidden.shape,  # one of the two is the identity
        with_between=with_between,
        groups=groups,
        variances=variances,
        group_df=df,
        gene_df=gene_df,
        spread=spread,
        incomplete=plain.incomplete,
        present=plain.present,
    )
    if learns and between is None:
        df = noise.variance_along(np.eye(regression.effects))[1]
        noise = replace(noise, calibration=fit_tail(pilot, float(np.nanmedian(1 / df - 1 / noise.gene_df))))
    if noise.calibration is not None:
        noise = replace(noise, one_group=one_group_sums(noise, coordinates))
    return StratumModel(stratum, coordinates, fit.mean + plain.level, noise, hidden, by_sample, pilot)


def _rows(fit: Fit, stratum: Stratum, values: Floats, genes: slice | Ints) -> Floats:
    values -= fit.mean[genes]
    return stratum_values(fit.design, stratum.rows, values, fit.on_base[:, genes])


def _fit_genes(fit: Fit, pilot: Pilot, groups: Ints, hidden: Hidden) -> _LeastSquares:
    stratum = pilot.stratum
    regression = pilot.regression
    genes = len(fit.mean)
    leverage = regression.leverage + hidden.leverage
    coordinates = np.empty((regression.effects, genes))
    owed = np.empty((regression.effects, genes if len(hidden.factors) else 0))
    sums, df = np.empty((2, groups.max() + 1, genes))
    level = np.empty(genes)
    thinning = np.ones(genes)

    def fit_part(part: slice) -> tuple[Ints, Presence]:
        block = fit.prepared.block(part)
        if fit.prepared.has_gaps and stratum.rows.summariser is not None:
            thinning[part] = stratum.rows.thinning(~np.isnan(block))
        values = _rows(fit, stratum, block, part)
        present = ~np.isnan(values) if fit.prepared.has_gaps else None
        fitted = regression.fit(values)
        coordinates[:, part] = fitted.coordinates
        level[part] = fitted.mean
        sums[:, part], df[:, part] = group_sums(regression.leverage, groups, fitted, present)
        if len(hidden.factors):
            shows_noise = df[:, part] > 0
            left, owed[:, part] = hidden.removed_from(fitted, present)
            sums[:, part], df[:, part] = (each * shows_noise for each in group_sums(leverage, groups, left, present))
        if present is None:
            return np.empty(0, int), np.empty((len(groups), 0), bool)
        thinning[part] *= hidden.thinning(present.mean(axis=0))
        gappy = np.flatnonzero(~present.all(axis=0))
        return part.start + gappy, present[:, gappy]

    positions, masks = zip(*fit.over_parts(fit_part, "Weighing"), strict=True)
    return _LeastSquares(coordinates, level, owed, sums, df, thinning, np.concatenate(positions), np.hstack(masks))


def _with_absences(fit: Fit, pilot: Pilot, plain: _LeastSquares, variances: Floats, groups: Ints) -> _LeastSquares:
    """Fit the genes with gaps again, with a low value at each absence, weighed by its known variance (2b)."""
    coordinates = plain.coordinates.copy()
    level = plain.level.copy()
    present = np.empty(plain.present.shape, np.float32)
    for part in column_parts(fit.design.variables.samples, len(plain.incomplete)):
        genes = plain.incomplete[part]
        values, known = fit.prepared.observations(genes)
        assert known is not None
        values = _rows(fit, pilot.stratum, values, genes)
        own = variances[:, genes][groups]
        weights = own / (own + pilot.weights[:, None] * pilot.stratum.rows.variances(known))
        present[:, part] = np.where(np.isnan(values), 0, np.maximum(weights, _LEAST_PRESENCE))
        fitted = pilot.regression.fit(values, present[:, part])
        coordinates[:, genes] = fitted.coordinates
        level[genes] = fitted.mean
    return replace(plain, coordinates=coordinates, level=level, present=present)


def _variances(
    fit: Fit, plain: _LeastSquares, spread: Spread, hidden: Hidden, visits: Visits
) -> tuple[Floats, Floats, Floats]:
    """Each gene's variance in each group (8), and their degrees of freedom by group and by gene.

    Where all genes have the same degrees of freedom, these are given for one.
    """
    df = plain.df[:, :1] if (plain.df == plain.df[:, :1]).all() else plain.df
    df = df * (visits.sphericity * hidden.evenness)
    sums = plain.sums * (visits.sphericity * hidden.evenness**2 * hidden.width / plain.thinning)
    residual = np.maximum(sums.sum(axis=0), _ROUND_OFF * fit.total)
    residual_df = df.sum(axis=0)
    prior = fit_prior(residual, np.broadcast_to(residual_df, residual.shape), fit.mean)
    variances = spread.ratios(sums, df)
    variances *= prior.variance(residual, residual_df) * plain.thinning
    return variances, df, residual_df + prior.df
