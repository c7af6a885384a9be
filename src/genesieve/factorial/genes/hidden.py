"""Hidden factors: batches, cell composition and the like, which move many genes at once.

A gene's residuals show how it follows each factor, and the quiet genes show what each factor lent to the effects by
chance. That much is taken out of every gene's effects, after Leek and Storey (2007) and Gagnon-Bartsch et al. (2013).
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from genesieve.arrays import Bools, Floats, squares
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.moderation import fit_prior
from genesieve.factorial.genes.pilot import Pilot
from genesieve.factorial.model.regression import Fitted
from genesieve.linalg import spectrum

_ROUNDS = 3  # the first knows the responding genes only by their plain F


@dataclass(frozen=True)
class Hidden:
    factors: Floats  # factors x rows, orthonormal, among the residuals
    slopes: Floats  # effects x factors: what a gene's effects owe to each unit of its scores
    precisions: Floats  # of the residual dimensions, the factors' first: 1 where there is no factor
    width: float = 1.0  # what the variances are multiplied by, for factors that the residuals do not show

    @classmethod
    def none(cls, rows: int, effects: int) -> "Hidden":
        return cls(np.empty((0, rows)), np.empty((effects, 0)), np.ones(1))

    @property
    def shape(self) -> Floats:
        """Effects x effects: the covariance of the adjusted effects, to which the noise of the scores adds."""
        return np.eye(len(self.slopes)) + self.slopes @ self.slopes.T

    @property
    def leverage(self) -> Floats:
        """By row: the degrees of freedom that the factors take."""
        return self._taken @ self.factors**2

    @property
    def evenness(self) -> float:
        """Satterthwaite's factor on the degrees of freedom that are left, as they are of unequal weight."""
        return float(self.precisions.sum() / np.sum(self.precisions**2))

    def removed_from(self, fitted: Fitted, present: Bools | None) -> tuple[Fitted, Floats]:
        """The genes' fit, with residuals that hold of each factor what the effects do; and what the effects owe (6c).

        `present` marks the rows that have a value; None is all.
        """
        scores = self.factors @ fitted.residuals
        residuals = fitted.residuals - (self.factors.T * self._taken) @ scores
        if present is not None:
            residuals *= present
        return replace(fitted, residuals=residuals, df=fitted.df * self.precisions.mean()), self.slopes @ scores

    def thinning(self, shares: Floats) -> Floats:
        """How much more noise is left in genes that have only these `shares` of their values and scores."""
        stays = 1 - np.outer(shares, 1 - self.precisions)
        return stays**2 @ (1 / self.precisions) / self.precisions.sum()

    @property
    def _taken(self) -> Floats:
        return 1 - self.precisions[: len(self.factors)]


def find_hidden(pilot: Pilot) -> Hidden:
    """The factors (6a), or none where real effects seem to run along them (6b), or removing them gains nothing."""
    residuals = pilot.standardised
    effects = pilot.fitted.coordinates / np.sqrt(pilot.variances)
    df = pilot.regression.residual_df
    none = Hidden.none(len(residuals), len(effects))
    most = min(int(CONSTANTS.factor_share * df), df - CONSTANTS.least_dimensions_left)
    if most < 1:
        return none
    per_effect = pilot.present.mean(axis=0) / len(effects)  # gaps make a gene's effects noisier
    f = squares(effects) * per_effect
    responding = special.fdtri(len(effects), df, 1 - CONSTANTS.responding_p)
    for _ in range(_ROUNDS):
        weights = 1 / (1 + np.minimum(f / responding, 1e30) ** 3)  # an exact fit has no bound on its F
        axes, sizes = spectrum(residuals * np.sqrt(weights))
        sizes = sizes[-df:]
        edge = (1 + np.sqrt(df * np.sum(weights**2)) / weights.sum()) ** 2  # Marchenko and Pastur's
        edge *= df / pilot.fitted.df.mean()  # gaps thin out some dimensions more than others
        count = min(_count_beyond(edge, sizes, df), most)
        if count < 1:
            return none
        scores = axes[-count:] @ residuals
        precisions = np.r_[sizes[:-count].sum() / (df - count) / sizes[-count:], np.ones(df - count)]
        hidden = Hidden(axes[-count:], (effects * weights) @ scores.T / sizes[-count:], precisions)
        left, owed = hidden.removed_from(pilot.fitted, pilot.present)
        sums = squares(left.residuals) * hidden.evenness**2
        left_df = left.df * hidden.evenness
        prior = fit_prior(sums, left_df, pilot.level)
        whitened = np.linalg.inv(np.linalg.cholesky(hidden.shape)) @ (left.coordinates - owed)
        f = squares(whitened) * per_effect / prior.variance(sums, left_df)
    # Real effects run along the same pathways as noise, and would be removed with it. They are suspected of it where
    # the slopes are steeper than chance makes them, or where most genes still respond.
    steepness = np.sum(hidden.slopes**2) / len(effects) / (np.mean(precisions**2) / precisions.mean() ** 2 - 1)
    null = partial(special.fdtri, len(effects), left_df.mean() + prior.df)
    response = np.median(f) / null(0.5)
    excess = np.average([steepness, response], weights=[hidden.slopes.size, CONSTANTS.slopes_of_the_bulk])
    if excess > CONSTANTS.most_excess:
        return none
    # A factor can lie almost wholly among the effects. It then widens the quiet genes' tests, which shows its size.
    quiet = 1 - CONSTANTS.responding_p
    width = max(float(np.median(f[f <= max(null(quiet), f.min())]) / null(quiet / 2)), 1)
    gain = np.mean(1 / precisions) * precisions.mean()  # the plain effects' variance over the adjusted ones'
    return replace(hidden, width=width) if gain > width else none


def _count_beyond(edge: float, sizes: Floats, dimensions: int) -> int:
    """How many of the rising eigenvalues, from the top, pass `edge` times the mean of those not yet taken."""
    means = np.cumsum(sizes) / np.arange(dimensions - len(sizes) + 1, dimensions + 1)
    return int(np.cumprod((sizes > edge * means)[:0:-1]).sum())
