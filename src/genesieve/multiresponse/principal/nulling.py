"""Every gene's published score once chosen genes are nulled, kept up to date by rank-one changes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genesieve.arrays import Floats, squares
from genesieve.linalg import without
from genesieve.multiresponse.covariance import Covariance
from genesieve.multiresponse.scores import filter_score

_COLLINEAR = 1e-8  # of a gene's squared length


@dataclass(frozen=True)
class Nulling:
    """With A = floor C^-1 and W the chosen genes, P = A - AW (W'AW)^-1 W'A, and u is x with W projected out."""

    genes: Floats  # samples x genes, each of length 1, or 0 if it takes no part
    covariance: Covariance
    chosen: tuple[int, ...]
    lengths: Floats  # |u|^2
    forms: Floats  # x'Px
    filtered: Floats | None  # |Px|^2, which only SNR needs

    @classmethod
    def start(cls, genes: Floats, covariance: Covariance, statistic: str) -> "Nulling":
        """With no gene chosen, where P = A. The formulas are our reading of Zhang and Oftadeh's null-beamforming."""
        lengths = squares(genes)
        shares = covariance.shares
        on_axes = filter_score(statistic, covariance).squares(genes)
        filtered = lengths - (shares * (2 - shares)) @ on_axes if statistic == "snr" else None
        return cls(genes, covariance, (), lengths, lengths - shares @ on_axes, filtered)

    @cached_property
    def scores(self) -> Floats:
        """The nulled PII, |u|^2 / x'Px, or SNR, x'Px / |Px|^2, times the floor. 0 for genes collinear with W."""
        top = self.lengths if self.filtered is None else self.forms
        bottom = self.forms if self.filtered is None else self.filtered
        scores = self.covariance.floor * top / np.maximum(bottom, 1e-30)
        scores[(self.lengths <= _COLLINEAR) | (bottom <= 0)] = 0
        return scores

    def adding(self, gene: int) -> "Nulling":
        """P loses vv', where v = Px / sqrt(x'Px)."""
        column = self.genes[:, [gene]]
        plain = without(column, np.linalg.qr(self._columns)[0]) if self.chosen else column
        weighted = self._filter(column)
        weighted = weighted / np.sqrt(np.vdot(plain, weighted))
        on_plain, on_weighted, on_filtered = (
            np.hstack([plain / np.linalg.norm(plain), weighted, self._filter(weighted)]).T @ self.genes
        )
        filtered = None
        if self.filtered is not None:
            filtered = self.filtered + on_weighted * (np.vdot(weighted, weighted) * on_weighted - 2 * on_filtered)
        lengths = self.lengths - on_plain**2
        forms = self.forms - on_weighted**2
        return replace(self, chosen=(*self.chosen, gene), lengths=lengths, forms=forms, filtered=filtered)

    @cached_property
    def _columns(self) -> Floats:
        return self.genes[:, list(self.chosen)]

    def _filter(self, columns: Floats) -> Floats:
        """P columns."""
        solved = self.covariance.solve(columns)
        if not self.chosen:
            return solved
        chosen = self.covariance.solve(self._columns)
        return solved - chosen @ np.linalg.solve(self._columns.T @ chosen, self._columns.T @ solved)
