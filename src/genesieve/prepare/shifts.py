"""How far each sample is shifted as a whole, judged by the genes that do not change."""

import math
from dataclasses import dataclass, replace

import numpy as np

from genesieve.arrays import Floats, squares
from genesieve.linalg import spectrum, without
from genesieve.prepare.grouping import Grouping

NOTABLE_SCATTER = 0.3  # such shifts add a tenth to a typical gene's variance

_PRIOR_DF = 4  # the weight of the typical variance in each gene's own
_DIRECTIONS = 3  # principal components that stand in for a design
_COMPONENT_GENES = 200
_STEPS = 60
_SETTLED = 2e-3  # of the kernel's width
_NORMAL_THIRD = 0.8615  # the length of the middle third of a standard normal
_MODE_VARIANCE = 8  # of a mode found among G normal values, times G


@dataclass(frozen=True)
class Shifts:
    values: Floats  # per sample, with mean 0
    scatter: float  # their deviation about the model, over a typical gene's noise
    along: float = 0.0  # their length along the model beyond chance, in standard errors of an unchanged gene's effect
    unchanged: float = 1.0  # the share of the genes that follow the shifts and have no effect of their own
    overshot: bool = False  # the genes' mean lies towards no shift from their mode, as after a plain normalisation
    settled_at_zero: bool = False  # nearly as large a cluster is unchanged without any shifts


def common_shifts(logs: Floats, grouping: Grouping) -> Shifts:
    """Estimate s in  x_ig = m_g + s_i + (Q b_g)_i + noise,  where b_g = 0 for the largest cluster of genes.

    Q (samples x k) is an orthonormal basis of the model. Off the model, s is a weighted mean of the residuals over the
    genes. Along it a mean or a median would be drawn aside by genes that move one way, so there s = Q c, with c the
    mode of the genes' coordinates Q'x_g. Without a model, the leading principal components take its place.

    Parameters
    ----------
    logs : (samples, genes), with NaN at gaps
    """
    start, centred = _median_polish(logs, grouping.effects)
    shifts, variance = _off_model(start, centred, grouping)
    if grouping.effects.shape[1]:
        return _along_model(shifts, start, centred, variance, grouping.effects)
    count = min(_DIRECTIONS, (len(logs) - 1) // 3)
    if shifts.scatter <= NOTABLE_SCATTER or not count:
        return shifts
    axes, _ = spectrum(centred[:, :: math.ceil(centred.shape[1] / _COMPONENT_GENES)])
    if not len(axes):
        return shifts
    return replace(shifts, values=common_shifts(logs, replace(grouping, columns=axes[::-1][:count].T)).values)


def unevenness(logs: Floats, shifts: Floats, grouping: Grouping) -> float:
    """How unequally the genes follow the `shifts` (samples). Dilution moves all alike, and biology each in its own way.

    It is the deviation, beyond sampling error, of the slopes b_g in  e_g = b_g u + noise,  where e_g and u are what
    the model leaves of gene g's `logs` (samples x genes) and of the shifts. The slopes are about 1 on average.
    """
    start, centred = _median_polish(logs, grouping.effects)
    residuals, df = grouping.residuals(centred + (start - shifts)[:, None])
    scatter = grouping.residuals(shifts[:, None])[0][:, 0]
    length = scatter @ scatter
    if df < 2 or not length:
        return 0.0
    slopes = scatter @ residuals / length
    errors = (squares(residuals) / length - slopes**2) / (df - 1)
    return float(np.sqrt(max(slopes.var(ddof=1) - errors.mean(), 0)))


def row_medians(values: Floats) -> Floats:
    """Of the values present. NumPy's own is ten times slower, and warns of an empty row."""
    ordered = np.sort(values, axis=1)
    has_gaps = np.isnan(ordered[:, -1]).any()
    count = np.count_nonzero(~np.isnan(ordered), axis=1) if has_gaps else values.shape[1]
    rows = np.arange(len(values))
    return (ordered[rows, (count - 1) // 2] + ordered[rows, count // 2]) / 2


def _off_model(start: Floats, centred: Floats, grouping: Grouping) -> tuple[Shifts, Floats]:
    """The shifts less their part along the model; and each gene's variance after blocks and subjects."""
    effects = grouping.effects
    residuals = without(centred, effects) if effects.size else centred
    df = max(len(start) - 1 - effects.shape[1], 1)
    variance = _moderated(squares(residuals), df)
    shifts = without(start + _weighted_centre(residuals, variance), effects)
    shifts -= shifts.mean()
    scatter = _beyond_error(float(shifts @ shifts) / df, variance)

    if grouping.blocks.size or grouping.subjects is not None or len(start) - 1 == effects.shape[1]:
        residuals, df = grouping.residuals(centred)
        variance = _moderated(squares(residuals), df) if df else _moderated(squares(centred), len(start) - 1)
    if grouping.subjects is not None and df:  # a shift that is small between subjects may matter within
        within = squares(grouping.residuals(shifts[:, None])[0]).item() / df
        scatter = max(scatter, _beyond_error(within, variance))
    return Shifts(shifts, scatter), variance


def _along_model(off_model: Shifts, start: Floats, centred: Floats, variance: Floats, effects: Floats) -> Shifts:
    """Add Q c to the shifts, with c the mode of the genes' coordinates, and judge that mode."""
    deviation = np.sqrt(variance)
    centre: Floats = effects.T @ start
    coordinates = effects.T @ centred + centre[:, None]
    size, genes = coordinates.shape
    for steps in (4, _STEPS):
        axes, spread = _axes((coordinates - centre[:, None]) / deviation)
        kernel = axes / (_width(size, genes) * spread)[:, None]
        centre, height = _climb(coordinates, deviation, centre, kernel, steps)

    in_errors = axes / (_median(deviation) * np.maximum(spread, 1))[:, None]
    by_chance = 2 * (size - 1) * off_model.scatter**2 + (2 * size + 4) * _MODE_VARIANCE / genes
    along = float(np.sqrt(max(np.sum((in_errors @ centre) ** 2) - by_chance, 0)))
    is_unchanged = squares(coordinates - centre[:, None]) / variance < size + 3 * np.sqrt(2 * size)
    mean = coordinates @ (1 / variance) / (1 / variance).sum()
    settled_at_zero = False
    if along > 1:
        local, local_height = _climb(coordinates, deviation, np.zeros(size), kernel, _STEPS)
        settled_at_zero = bool(np.sum((in_errors @ local) ** 2) < 0.25 + by_chance and local_height > 0.6 * height)
    return Shifts(
        values=off_model.values + effects @ centre,
        scatter=off_model.scatter,
        along=along,
        unchanged=float(is_unchanged.mean()),
        overshot=bool(centre @ (mean - centre) < 0),
        settled_at_zero=settled_at_zero,
    )


def _median(values: Floats) -> float:
    return float(row_medians(values[None])[0])


def _beyond_error(mean_square: float, variance: Floats) -> float:
    """The shifts' deviation over that of a typical gene, less twice the variance of a mean over the genes."""
    return float(np.sqrt(max(mean_square / _median(variance) - 2 / len(variance), 0)))


def _median_polish(logs: Floats, effects: Floats) -> tuple[Floats, Floats]:
    """First shifts, and what they and the genes' means leave. A gap gets the value that the model gives it."""
    gaps = np.isnan(logs)
    if not gaps.any():
        centred = logs - logs.mean(axis=0)
        start = row_medians(centred)
        start -= start.mean()
        centred -= start[:, None]
        return start, centred
    start = np.zeros(len(logs))
    for _ in range(2):
        start = np.nan_to_num(row_medians(logs - np.nanmean(logs - start[:, None], axis=0)))
    start -= start.mean()
    centred = logs - start[:, None]
    centred -= np.nanmean(centred, axis=0)
    centred[gaps] = 0
    for _ in range(4 if effects.size else 0):
        np.copyto(centred, centred.mean(axis=0) + effects @ (effects.T @ centred), where=gaps)
    return start, centred - centred.mean(axis=0)


def _moderated(sums: Floats, df: int) -> Floats:
    """Variances from sums of squares on `df` degrees of freedom, drawn towards their median."""
    typical = _median(sums) / df or sums.mean() / df or 1.0
    return (sums + _PRIOR_DF * typical) / (df + _PRIOR_DF)


def _weighted_centre(residuals: Floats, variance: Floats) -> Floats:
    """One Newton step from 0 towards each row's centre under Student's t on 4 degrees of freedom.

    A weighted mean alone would go 5/7 of the way.
    """
    weights = 1 / (4 * variance + residuals**2)
    return 7 / 5 * np.einsum("ij,ij->i", weights, residuals) / weights.sum(axis=1)


def _axes(distances: Floats) -> tuple[Floats, Floats]:
    """The principal axes (k x k) of the genes' standardised distances (k x genes), and the spread along each.

    The spread follows the shortest interval that holds a third of the genes, which changed genes hardly lengthen.
    It is 1 where unchanged genes hold only their noise.
    """
    axes = np.linalg.eigh(distances @ distances.T)[1].T
    ordered = np.sort(axes @ distances, axis=1)
    third = max(distances.shape[1] // 3, 1)
    return axes, np.maximum((ordered[:, third:] - ordered[:, :-third]).min(axis=1) / _NORMAL_THIRD, 1e-6)


def _width(size: int, genes: int) -> float:
    """The width that suits a mode falls as genes^(-1/7). In more dimensions it must grow, to keep as many genes."""
    return float(np.sqrt((1 + 2.25 * genes ** (-2 / 7)) * size**0.5 - 1))


def _climb(coordinates: Floats, deviation: Floats, centre: Floats, kernel: Floats, steps: int) -> tuple[Floats, float]:
    """Mean shift from `centre` (k) towards a mode of the `coordinates` (k x genes), with the `kernel` H (k x k).

        c <- sum_g w_g z_g / sum_g w_g,    w_g = exp(-|H (z_g - c)|^2 / (2 v_g)) / v_g

    Returns the mode, and the sum of the kernel's values there.
    """
    for _ in range(steps):
        distances = (coordinates - centre[:, None]) / deviation
        far = squares(kernel @ distances)
        nearness = np.exp(-0.5 * (far - far.min()))
        precision = nearness / deviation
        move = distances @ precision / (precision @ (1 / deviation))
        # A step falls far short of the mode, and nothing makes one of under twice its length overshoot.
        centre = centre + 1.9 * move
        if np.linalg.norm(kernel @ move) < _SETTLED * deviation.mean():
            break
    return centre, float(nearness.sum() * np.exp(-0.5 * far.min()))
