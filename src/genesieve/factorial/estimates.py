"""What a result keeps of the gene model, so that it can give means and contrasts without the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from genesieve.arrays import Bools, Floats, Ints
from genesieve.factorial.genes.fitting import StratumModel
from genesieve.factorial.genes.noise import Noise
from genesieve.factorial.genes.notes import weights_by_sample
from genesieve.factorial.model.fit import Fit
from genesieve.linalg import indicators

_ROUND_OFF = 1e-9


@dataclass(frozen=True)
class Estimates:
    """Arrays have the analysed genes on their last axis."""

    kept: Ints  # their rows in the table
    intercept: Floats
    coefficients: Floats
    centre: Floats  # the model's mean row, at which a gene's fitted value is its level
    level_variance: Floats | None  # of that level; None where the last of `noise` gives it
    absent: Bools  # cells x genes: the gene has no value there, or no read
    bounded: bool  # an absence is evidence, so that the gene has a mean there all the same
    metric: Floats  # takes coefficients to coordinates in which a gene's squared length is its weighted variation
    noise: list[Noise]
    independent_genes: float | None  # None in results of format 1, whose contrasts take Benjamini and Hochberg's rule

    def means(self, rows: Floats) -> Floats:
        """Cells x genes, from the model's row for each cell."""
        means = self.intercept + rows @ self.coefficients
        return means if self.bounded else np.where(self.absent, np.nan, means)

    def mean_errors(self, rows: Floats) -> Floats:
        """The standard errors of `means`."""
        centred = rows - self.centre
        if self.level_variance is None:
            *others, last = self.noise
            variances = last.mean_variances(centred)
        else:
            others = self.noise
            variances = np.tile(self.level_variance, (len(rows), 1))
        # What a gene's values do not determine is 0 in its means, and adds no error.
        return np.sqrt(sum((np.nan_to_num(noise.errors(centred)[0]) for noise in others), variances))

    def errors(self, weights: Floats) -> list[tuple[Noise, Floats, Floats]]:
        """For weighted sums of the coefficients: each stratum that they involve, with its `Noise.errors`."""
        sizes = [np.abs(weights @ noise.solver).sum() for noise in self.noise]
        involved = [noise for noise, size in zip(self.noise, sizes, strict=True) if size > _ROUND_OFF * sum(sizes)]
        return [(noise, *noise.errors(weights)) for noise in involved]


def estimates_of(fit: Fit, models: Sequence[StratumModel], top: StratumModel) -> Estimates:
    """`models` are the strata that have effects. The rows of `top` are independent, and give each gene's level."""
    design = fit.design
    prepared = fit.prepared
    coefficients = reduce(np.add, (model.noise.solver @ model.coordinates for model in models))
    weights = top.noise.regression.root_weights**2
    centre = np.zeros(len(coefficients))
    centre[top.stratum.positions] = np.average(top.stratum.columns, axis=0, weights=weights)
    members = indicators(design.variables.cells(design.factors)[1]).T
    is_counts = prepared.transform.kind == "counts"
    by_sample = weights_by_sample(models)
    centred = design.columns - np.average(design.columns, axis=0, weights=by_sample)
    return Estimates(
        kept=prepared.kept,
        intercept=top.level - centre @ coefficients,
        coefficients=coefficients,
        centre=centre,
        level_variance=None if top.stratum.pieces else top.noise.variances.mean(axis=0) / weights.sum(),
        absent=prepared.empty_cells(members),
        bounded=is_counts or prepared.absences is not None,
        metric=np.linalg.qr(centred * np.sqrt(by_sample)[:, None])[1],
        noise=[model.noise for model in models],
        independent_genes=min(model.independent_genes for model in models),
    )
