"""Gaps that follow low abundance, as values below the limit of detection."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx, ndtr, ndtri

from genesieve.arrays import Bools, Floats
from genesieve.linalg import indicators
from genesieve.prepare.detection import Detection, Tally, empties_cells, fit_detection, follows_level
from genesieve.prepare.grouping import Grouping

_LEAST_GENES = 20
_LEAST_SHARE = 0.05  # of a gap's chance that is due to its level; below this the gap is ignored
_LEAST_Z = 0.25  # an empty cell always has a sign
_BANDS = 12
_FAR = 30  # deviations above the limit, beyond which the chance of a loss would underflow
_FITTED_CELLS = 10_000  # cells x genes


@dataclass(frozen=True)
class Absences:
    """A sample's value is lost when it, with some noise, falls below the sample's limit."""

    detection: Detection
    grouping: Grouping
    limits: Floats  # samples x 1: the level at which half of the values are lost
    blur: float  # the deviation of that noise
    noise: float  # a typical gene's deviation within cells

    def weighed(self, logs: Floats) -> tuple[Floats, Floats]:
        """Put pseudo-values in the gaps of `logs` (samples x genes), in place. Also returns their extra variances.

        A gap stands at the mean of the lost values. Beside measured ones it has their variance and the blur's, over
        the chance that it is due to the level. In an empty cell its variance is such that the cell lies z standard
        errors below the gene's mean, where Phi(-z) is the chance of an empty cell at that mean.
        """
        extra = np.zeros(logs.shape)
        some = np.flatnonzero(np.isnan(logs).any(axis=0))
        values = logs.take(some, axis=1)
        gaps = np.isnan(values)
        cells = self.grouping.cells
        tally = Tally.of(values, self.grouping)
        noise = tally.noise(self.noise)
        width = np.hypot(noise, self.blur)
        level = self._level(gaps, tally.mean, noise)
        depth = width * _hazard((level - self.limits) / width)
        pseudo = level - depth
        due = self._due_to_level(ndtr((self.limits - np.maximum(level, tally.level)[cells]) / width))
        variance = width**2 / np.maximum(due, _LEAST_SHARE)
        pseudo[due < _LEAST_SHARE] = np.nan

        is_empty = ((tally.seen == 0) & (tally.size > 1))[cells]
        if (emptied := is_empty.any(axis=0)).any():
            chance = np.ones(tally.seen.shape)
            chance[:, emptied] = self.detection.chance_of_emptiness(Tally.of(values[:, emptied], self.grouping))
            z = np.maximum(-ndtri(np.maximum(chance, 1e-30)), _LEAST_Z)[cells]
            count = self.grouping.members.sum(axis=1)[cells, None]
            # Where the data rule out the gene's mean by z, the cell lies further below it than z errors of a change.
            drop = np.maximum(tally.mean - level + depth, z * np.maximum(noise, self.noise) * np.sqrt(4 / count))
            drop = np.maximum(drop, tally.mean - tally.level.min(axis=0) + noise)
            pseudo = np.where(is_empty, tally.mean - drop, pseudo)
            variance = np.where(is_empty, count * (drop / z) ** 2, variance)
        logs[:, some] = np.where(gaps, pseudo, values)
        extra[:, some] = (gaps & ~np.isnan(pseudo)) * np.maximum(variance - noise**2, 0.01 * noise**2)
        return logs, extra

    def filled(self, logs: Floats) -> Floats:
        """Put a value in those gaps of `logs` (samples x genes) that say something, in place, for unweighted tests.

        The expected lost value is sigma^2 / (sigma^2 + blur^2) of the way down to where the lost values lie. The more
        gaps a gene has, the likelier it is to be off in those samples, and the further they go.
        """
        some = np.flatnonzero(np.isnan(logs).any(axis=0))
        values = logs.take(some, axis=1)
        gaps = np.isnan(values)
        tally = Tally.of(values, self.grouping)
        noise = tally.noise(self.noise)
        width = np.hypot(noise, self.blur)
        level = self._level(gaps, tally.mean, noise)
        height = np.minimum((level - self.limits) / width, _FAR)
        lost = ndtr(-height)
        share = gaps.mean(axis=0)
        surplus = share - 2 * np.sqrt(self.detection.random / len(logs))
        due = np.maximum(self._due_to_level(lost), 1 - self.detection.random / np.maximum(surplus, 1e-12))
        due *= due >= 0.5
        mean_loss = np.exp(-0.5 * height**2) * (width / np.sqrt(2 * np.pi))  # the depth, times the chance of a loss
        reach = share + (1 - share) * (noise / width) ** 2
        np.copyto(values, tally.mean - due * (tally.mean - level + reach * mean_loss / lost), where=gaps & (due > 0))
        # Going further than expected would lower the samples whose limit is high, so each gets that much back.
        overreach = (reach - (noise / width) ** 2) * due * mean_loss
        logs[:, some] = values + (overreach - overreach.mean(axis=0))
        return logs

    def _level(self, gaps: Bools, mean: Floats, noise: Floats) -> Floats:
        """Each gene's level, from the `mean` of its values, allowing for the low values being the lost ones.

        With W^2 = sigma^2 + blur^2 and a = (limit - level) / W, a lost value's signal lies W phi(a) / Phi(a) below the
        level, and a measured value (sigma^2 / W) phi(a) / Phi(-a) above it. Samples of like limits are taken together.
        """
        ranks = np.unique(self.limits[:, 0], return_inverse=True)[1]
        bands = indicators(ranks * min(_BANDS, ranks.max() + 1) // (ranks.max() + 1)).T
        limits = bands @ self.limits / bands.sum(axis=1, keepdims=True)
        present = bands @ (1.0 - gaps)
        width = np.hypot(noise, self.blur)
        level = mean
        for _ in range(3):
            excess = (_hazard((limits - level) / width) * present).sum(axis=0) / present.sum(axis=0)
            level = mean - noise**2 / width * excess
        return level

    def _due_to_level(self, lost: Floats) -> Floats:
        """The chance that a gap is due to a low level, and is not one at random, if the level loses a share `lost`."""
        low = (1 - self.detection.random) * lost
        return low / (low + self.detection.random)


def _hazard(z: Floats) -> Floats:
    """phi(z) / Phi(-z), the mean of a standard normal beyond z."""
    return np.sqrt(2 / np.pi) / erfcx(np.maximum(z, -25) / np.sqrt(2))


def gaps_are_evidence(logs: Floats, grouping: Grouping) -> bool:
    """Whether the gaps of `logs` (samples x genes) follow the genes' levels, or fill whole cells beyond chance."""
    if logs.shape[1] < _LEAST_GENES:
        return False
    tally = Tally.of(logs, grouping)
    return follows_level(tally) or empties_cells(tally)


def fit_absences(logs: Floats, grouping: Grouping, shifts: Floats | None) -> Absences:
    """Fit the model of detection, and find each sample's limit.

    Parameters
    ----------
    logs : (samples, genes)
        Genes that stand for the table, normalised, with NaN at gaps. Each has a value.
    shifts : (samples,), optional
        What normalisation took from each sample. A limit of detection applies before that.
    """
    tally = Tally.of(logs, grouping)
    step = math.ceil(tally.seen.size / max(_FITTED_CELLS, 300 * len(tally.seen)))
    detection = fit_detection(Tally.of(logs[:, ::step], grouping))
    has_df = tally.residual_df > 0
    noise = np.sqrt(np.median(tally.residual[has_df] / tally.residual_df[has_df])) if has_df.any() else 0.0
    noise = float(noise or 0.1 * tally.mean.std() or 1.0)

    in_cell = np.zeros(len(logs))
    if shifts is not None:
        in_cell = shifts - (grouping.members @ shifts / grouping.members.sum(axis=1))[grouping.cells]

    # Without a trend the gaps do not show where the limit lies, but the lowest values do.
    lowest = np.nanquantile(logs, 0.01)
    limits = np.full((len(tally.seen), 1), lowest)
    blur = 0.0
    if follows_level(tally) and detection.slope > 0:
        # The curve of a whole cell is also blurred by its samples' own limits.
        blur = np.sqrt(max((1 + detection.spread**2) / detection.slope**2 - in_cell.var(), 0))
        blur = min(blur, 2 * tally.mean.std())
        # The model is of the means of measured values, which at the limit lie above the level.
        excess = np.sqrt(2 / np.pi) * noise**2 / np.hypot(noise, blur)
        halfway = detection.sensitivity[:, None] / detection.slope - excess
        limits = np.maximum(halfway, lowest - blur)
    return Absences(detection, grouping, limits[grouping.cells] - in_cell[:, None], float(blur), noise)
