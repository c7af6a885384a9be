"""Some of the genes, fitted: what all genes share is learnt from these."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.moderation import Prior, fit_prior
from genesieve.factorial.model.regression import Fitted, Regression
from genesieve.factorial.model.stratum import Stratum
from genesieve.linalg import concentration

_PILOT_VALUES = 1 << 20
_LEAST_PILOT = 500


def pilot_genes(totals: Floats, samples: int) -> Ints:
    """Positions spread evenly over the genes' sums of squares, so that the order of the table does not matter."""
    count = min(CONSTANTS.pilot_genes, max(_PILOT_VALUES // samples, _LEAST_PILOT), len(totals))
    return np.sort(np.argsort(totals)[np.linspace(0, len(totals) - 1, count).round().astype(int)])


def sure_genes(independent_genes: float, residual_df: int) -> float:
    """How many independent genes can be relied on, given that few residual dimensions may miss a correlation (3b)."""
    return max(independent_genes / (1 + CONSTANTS.unsure_correlation / max(residual_df - 1, 1)), 1)


@dataclass(frozen=True)
class Pilot:
    stratum: Stratum
    weights: Floats  # by row
    values: Floats  # rows x genes, with NaN at gaps
    level: Floats

    def weighted(self, factors: Floats) -> "Pilot":
        return replace(self, weights=self.weights * factors) if np.ptp(factors) else self

    @cached_property
    def _weighted(self) -> tuple[Regression, Floats]:
        return self.stratum.weighted(self.weights)

    @property
    def regression(self) -> Regression:
        return self._weighted[0]

    @property
    def solver(self) -> Floats:
        return self._weighted[1]

    @cached_property
    def fitted(self) -> Fitted:
        return self.regression.fit(self.values)

    @cached_property
    def present(self) -> Bools:
        return ~np.isnan(self.values)

    @cached_property
    def sums(self) -> Floats:
        return squares(self.fitted.residuals)

    @cached_property
    def prior(self) -> Prior:
        return fit_prior(self.sums, self.fitted.df, self.level)

    @cached_property
    def variances(self) -> Floats:
        return self.prior.variance(self.sums, self.fitted.df)

    @cached_property
    def standardised(self) -> Floats:
        """The residuals, in each gene's own deviations."""
        return self.fitted.residuals / np.sqrt(self.variances)

    @cached_property
    def independent_genes(self) -> float:
        """One over the mean squared correlation of two genes (3), estimated after Bai and Saranadasa (1996)."""
        residuals = self.standardised
        df = self.regression.residual_df
        if df < 2 or not residuals.any():
            return 1.0
        mean_square = (concentration(residuals) - 1 / df) * df**2 / ((df - 1) * (df + 2))
        return float(1 / np.clip(mean_square, 1 / residuals.shape[1], 1))

    @property
    def sure_genes(self) -> float:
        return sure_genes(self.independent_genes, self.regression.residual_df)
