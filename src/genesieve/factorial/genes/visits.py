"""How a subject's visits go together: a drift makes distant ones differ more, and spreads the subjects out."""

from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Floats
from genesieve.factorial.genes.pilot import Pilot
from genesieve.factorial.model.fit import TINY
from genesieve.factorial.model.regression import sums_by

_ROUND_OFF = 1e-6


@dataclass(frozen=True)
class Visits:
    shape: Floats  # effects x effects: the covariance of the coordinates, per unit of residual variance
    sphericity: float = 1.0  # Greenhouse and Geisser's epsilon: what is left of the residual degrees of freedom


def fit_visits(pilot: Pilot, independent_genes: float) -> Visits:
    """The sandwich estimate over subjects (Liang and Zeger 1986), averaged over the genes (7).

    No direction is credited with less than the residual variance, since not every gene drifts.
    """
    regression = pilot.regression
    residuals = pilot.standardised
    identity = np.eye(regression.effects)
    subjects = regression.subjects.max() + 1
    by_subject = regression.by_subject(regression.model)

    def sandwich(values: Floats) -> Floats:
        scores = (by_subject @ values).reshape(subjects, regression.effects, -1)
        return np.sum(scores @ scores.swapaxes(1, 2), axis=0)

    observed = sandwich(residuals) * (regression.residual_df / np.sum(residuals**2))
    expected = identity - sandwich(regression.basis)
    excess = (observed - expected) / max(np.trace(expected) / len(identity), _ROUND_OFF)
    error = len(identity) * (len(identity) + 1) / (subjects * independent_genes)
    sizes, axes = np.linalg.eigh(excess * max(1 - error / max(np.sum(excess**2), TINY), 0))

    blocks = [residuals[regression.subjects == subject] for subject in range(subjects)]
    grams = [block @ block.T for block in blocks if len(block) > 1]
    spherical = sum(np.trace(gram) ** 2 / (len(gram) - 1) for gram in grams)
    sphericity = spherical / sum(np.sum(gram**2) for gram in grams)
    return Visits(axes * (1 + np.maximum(sizes, 0)) @ axes.T, float(min(sphericity, 1)))


def covariance_with_levels(within: Pilot, between: Pilot) -> Floats:
    """Effects within x effects between subjects: the sandwich covariance of the two strata's coordinates (7b).

    It is in units of each gene's two deviations, and is 0 where subjects are equally spread at every visit.
    """
    subjects = np.empty(len(within.values), int)
    subjects[within.stratum.rows.units] = between.stratum.rows.units
    scores = sums_by(subjects, within.regression.model) @ within.standardised
    scores = scores.reshape(len(between.values), within.regression.effects, -1)
    by_subject = np.einsum("seg,sg->es", scores, between.standardised) / scores.shape[2]
    return by_subject @ between.regression.model * (len(between.values) / max(between.regression.residual_df, 1))
