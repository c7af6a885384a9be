"""The ordinary least-squares fit of every gene, which ASCA decomposes, in one pass over the matrix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import numpy as np

from genesieve.arrays import Floats, Ints, squares
from genesieve.errors import counted
from genesieve.factorial.model.design import Design
from genesieve.factorial.model.regression import sums_by
from genesieve.factorial.model.stratum import Rows
from genesieve.prepare import Prepared
from genesieve.prepare.scan import in_parts
from genesieve.tables import require_memory

Value = TypeVar("Value")

SCALES = ("none", "unit", "pareto", "residual")
TINY = 1e-290


@dataclass(frozen=True)
class Fit:
    """Every array but `gram` has the analysed genes on its last axis."""

    design: Design
    prepared: Prepared
    n_jobs: int
    coefficients: Floats
    on_base: Floats  # coordinates on the basis of the samples' model, by which gaps are filled; empty without gaps
    sums: dict[str, Floats]  # of squares, by term: what it adds to all others
    mean: Floats
    total: Floats  # the centred sum of squares
    scale: Floats  # what each gene is multiplied by before it is decomposed
    gram: Floats | None  # samples x samples, of the scaled genes; None where it would cost more than it saves

    def completed(self, part: slice) -> Floats:
        """The samples' centred values, with fitted values at the gaps."""
        return _completed(self.design, self.prepared.block(part) - self.mean[part], self.on_base[:, part])

    def grams(self, maps: Floats) -> Floats:
        """For each M of `maps` (any number x k x samples), M X X' M', with X the completed and scaled genes."""
        stacked = maps.reshape(-1, maps.shape[2])
        if self.gram is not None:
            return (stacked @ self.gram).reshape(maps.shape) @ maps.swapaxes(1, 2)

        def of_part(part: slice) -> Floats:
            mapped = (stacked @ self.completed(part) * self.scale[part]).reshape(*maps.shape[:2], -1)
            return mapped @ mapped.swapaxes(1, 2)

        return reduce(np.add, self.over_parts(of_part, "Resampling"))

    def over_parts(self, function: Callable[[slice], Value], label: str) -> Iterator[Value]:
        return in_parts(function, self.design.variables.samples, len(self.mean), self.n_jobs, label)


def fit_genes(design: Design, prepared: Prepared, scale: str, resamples: int, n_jobs: int) -> Fit:
    """`resamples` is how many resamples of the effects `Fit.grams` will be asked for."""
    samples = design.variables.samples
    genes = len(prepared.kept)
    # The coefficients are held in several forms, and each term adds columns to the table.
    held = 8 * design.columns.shape[1] + 12 * len(design.terms)
    with_gram = samples <= min(2 * resamples * design.columns.shape[1], genes)
    require_memory(8.0 * (genes * held + 4 * with_gram * samples**2), f"This model on {counted(genes, 'gene')}")
    mean, total, factor = np.empty((3, genes))
    coefficients = np.empty((design.columns.shape[1], genes))
    sums: dict[str, Floats] = {term: np.zeros(genes) for term in design.spans}
    base = design.base.regression
    on_base = np.empty((base.basis.shape[1] if prepared.has_gaps else 0, genes))
    tested = [(stratum, stratum.tests(stratum.solver)) for stratum in design.strata if stratum.pieces]

    def fit_part(part: slice) -> Floats:
        block = prepared.block(part)
        mean[part] = np.nanmean(block, axis=0) if prepared.has_gaps else np.full(samples, 1 / samples) @ block
        block -= mean[part]
        total[part] = squares(np.where(np.isnan(block), 0, block) if prepared.has_gaps else block)
        fitted = base.fit(block) if prepared.has_gaps else None
        if fitted is not None:
            on_base[:, part] = np.vstack([fitted.nuisance, fitted.coordinates])
        for stratum, tests in tested:
            values = stratum_values(design, stratum.rows, block, on_base[:, part])
            coordinates: Floats
            if fitted is None:
                coordinates = stratum.regression.model.T @ values
            else:
                coordinates = (fitted if stratum is design.base else stratum.regression.fit(values)).coordinates
            coefficients[stratum.positions, part] = stratum.solver @ coordinates
            gaps = np.isnan(values) if prepared.has_gaps else None
            by_term = stratum.regression.test_sums(list(tests.values()), coordinates, gaps)
            for term, (found, _) in zip(tests, by_term, strict=True):
                sums[term][part] += found * (samples / len(values))
        factor[part] = 1.0 if scale == "none" else _scale(scale, design, block, total[part])
        if not with_gram:
            return np.empty(0)
        if prepared.has_gaps:
            block[:] = _completed(design, block, on_base[:, part])
        if scale != "none":
            block *= factor[part]
        return block @ block.T

    gram = reduce(np.add, in_parts(fit_part, samples, genes, n_jobs, "Fitting"))
    return Fit(design, prepared, n_jobs, coefficients, on_base, sums, mean, total, factor, gram if with_gram else None)


def stratum_values(design: Design, rows: Rows, values: Floats, on_base: Floats) -> Floats:
    """Samples x genes as a stratum's rows x genes. A row is NaN if all of its samples are."""
    if rows.summariser is None or not np.isnan(values.sum()):
        return rows.summaries(values)
    filled, counts = _filled(values, design.base.regression.basis @ on_base, rows.units)
    return np.where(counts > 0, rows.summaries(filled), np.nan)


def _completed(design: Design, values: Floats, on_base: Floats) -> Floats:
    base = design.base.regression
    return _filled(values, base.basis @ on_base, base.subjects)[0] if np.isnan(values.sum()) else values


def _filled(values: Floats, effects: Floats, units: Ints) -> tuple[Floats, Floats]:
    """Give each gap its `effects` plus the level of its unit's other samples. Also count those, units x genes."""
    gaps = np.isnan(values)
    members = sums_by(units)
    counts = members @ (1.0 - gaps)
    levels = members @ np.where(gaps, 0, values - effects) / np.maximum(counts, 1)
    return np.where(gaps, effects + levels[units], values), counts


def _scale(kind: str, design: Design, values: Floats, total: Floats) -> Floats:
    variance = total / (np.sum(~np.isnan(values), axis=0) - 1)
    if kind == "residual":
        fitted = design.base.regression.fit(values)
        noise = squares(fitted.residuals) / np.maximum(fitted.df, 1)
        # A gene that the model fits exactly would otherwise outweigh all others.
        variance = np.where(noise > 1e-10 * variance, noise, variance)
    return np.maximum(variance, TINY) ** (-0.25 if kind == "pareto" else -0.5)
