"""Whether the samples need normalising, and by how much."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import fdtrc

from genesieve.arrays import Floats
from genesieve.errors import InputError, listing, option
from genesieve.prepare import named_methods
from genesieve.prepare.grouping import Grouping
from genesieve.prepare.prepared import Prepared
from genesieve.prepare.scale import Scale
from genesieve.prepare.shifts import NOTABLE_SCATTER, Shifts, common_shifts, unevenness
from genesieve.tables import require_memory

METHODS = {
    "mode": "on their unchanged genes (the mode of the changes)",
    "median": "by their medians",
    "total": "by their totals",
    "quantile": "to one distribution, by quantiles",
    "quotient": "by probabilistic quotients",
    "clr": "to centred log-ratios",
    "tmm": "by the trimmed mean of M-values (TMM)",
}
NORMALISATIONS = ("auto", "none", *METHODS, "pqn")

_ANCHORS = 2000
_LEAST_ANCHORS = 8
_FIRST_ANCHORS = 300
_SMALL_PANEL = 40
_LARGEST_PANEL = 200
_LARGEST_COUNTED_PANEL = 100  # depth is a surer cause of a shift than loading is
_PANEL_SHIFT = 0.25  # log2: dilution moves samples by far more, and what normalised arrays leave by far less
_NOTABLE_ALONG = 0.6  # standard errors: 40% of the genes, moving one way, draw the mode aside by up to 0.4
_LEAST_ALONG = 0.3  # where they draw it towards no shift, so that the true one is larger still
_FOLLOWS_DESIGN = 0.01  # the p-value
_AGREE = "they agree already"


def normalised(prepared: Prepared, scale: Scale, grouping: Grouping, how: str | Floats) -> Prepared:
    """Add the samples' shifts. `how` is one of `NORMALISATIONS`, or a size factor for each sample."""
    if not isinstance(how, str):
        return _shifted(prepared, grouping, np.log2(how), "given", "by the size factors given")
    if how == "auto":
        return _where_needed(prepared, scale, grouping)
    if how == "none":
        return _unshifted(prepared, "")
    if how == "quantile":
        return _by_quantiles(prepared)
    how = "quotient" if how == "pqn" else how
    return _shifted(prepared, grouping, _named_shifts(prepared, grouping, how), how, METHODS[how])


def shift_sentence(decisions: Mapping[str, Any]) -> str | None:
    """For a summary: that whole samples shift with the design, if they do. `decisions` are `Prepared.decisions`."""
    shift = decisions.get("shift_follows_design")
    if not shift:
        return None
    size = f"up to {shift['fold']:.2g}-fold" if shift["log2"] else f"by up to {shift['fold']:.2g}"
    if shift["removed"]:
        remedy = f"That was taken out as depth or loading. If it is the biology, use {option('normalise', 'none')}."
    else:
        remedy = f"That was kept as biology. If it is loading, use {option('normalise', 'mode')}."
    return f"Whole samples differ with the design, {size}. {remedy}"


def _where_needed(prepared: Prepared, scale: Scale, grouping: Grouping) -> Prepared:
    if _agree_at_a_glance(prepared, scale, grouping):
        return _unshifted(prepared, _AGREE)
    logs = _anchor_logs(prepared)
    has_anchors = logs.shape[1] >= _LEAST_ANCHORS and len(logs) >= 3
    is_sparse = scale.sparse or logs.shape[1] < min(len(prepared.status) / 2, 50)
    if prepared.depths is not None and (is_sparse or not has_anchors):
        reason = "by their totals, as few features have reads in nearly every sample"
        return _shifted(prepared, grouping, np.log2(prepared.depths), "total", reason)
    if scale.units == "other" or (scale.sparse and prepared.transform.linear) or not has_anchors:
        return _unshifted(prepared, "")
    shifts = common_shifts(logs, grouping)
    reason = _reason_to_leave(prepared, logs, shifts, grouping)
    if not reason:
        return _shifted(prepared, grouping, shifts.values, "mode", METHODS["mode"])
    unshifted = _unshifted(prepared, reason)
    if shifts.along > _NOTABLE_ALONG and shifts.unchanged > 0.5:
        return unshifted.decided(shift_follows_design=_along_design(prepared, shifts.values, grouping, removed=False))
    return unshifted


def _agree_at_a_glance(prepared: Prepared, scale: Scale, grouping: Grouping) -> bool:
    """Without a model only the shifts' scatter decides, and a few genes show where it is far from notable."""
    if grouping.has_model or scale.units != "log" or prepared.has_gaps or len(prepared.kept) <= _ANCHORS:
        return False
    logs = _anchor_logs(prepared, _FIRST_ANCHORS)
    return len(logs) >= 3 and common_shifts(logs, grouping).scatter < NOTABLE_SCATTER / 2


def _reason_to_leave(prepared: Prepared, logs: Floats, shifts: Shifts, grouping: Grouping) -> str:
    """Why the samples are better left as they are, if they are."""
    features = len(prepared.kept)
    scatters = shifts.scatter > NOTABLE_SCATTER
    # A table of counts is no panel just because few of its features have enough reads.
    if prepared.depths is not None and (scatters or len(prepared.status) >= _LARGEST_COUNTED_PANEL):
        return ""
    notable = max(_LEAST_ALONG, 8 / np.sqrt(features)) if shifts.overshot else np.inf
    if not scatters and (shifts.along < min(notable, _NOTABLE_ALONG) or shifts.settled_at_zero):
        return _AGREE
    if not grouping.has_model and prepared.facts.is_centred:
        return "the values are centred, so what the genes share may be biology"
    if features < _LARGEST_PANEL and not _is_dilution(logs, shifts, grouping, features):
        return f"in a panel of {features} most features may truly change"
    return ""


def _is_dilution(logs: Floats, shifts: Shifts, grouping: Grouping, features: int) -> bool:
    """Whether a panel's shifts are large and show the signs of dilution, rather than of features that move together.

    Dilution scatters the samples of a group, in all features alike. And it leaves nearly all features unchanged once
    it is out. A small panel must show both signs.
    """
    leaves_unchanged = shifts.unchanged > 0.85
    # The base of a log is unknown, so shifts also count as large where they are so beside the noise.
    beside_noise = leaves_unchanged and (shifts.along > 2 or shifts.scatter > 1)
    if shifts.values.std() < _PANEL_SHIFT and not beside_noise:
        return False
    uneven = unevenness(logs, shifts.values, grouping) if shifts.scatter > NOTABLE_SCATTER else 0.0
    # The fewer the features, the likelier they are to follow one process alike.
    scatters_evenly = shifts.scatter > 0.5 and uneven < min(np.sqrt(features) / 20, 1 / 3)
    if features < _SMALL_PANEL:
        return scatters_evenly and leaves_unchanged
    return scatters_evenly or (leaves_unchanged and grouping.has_model and uneven < 1 / 2)


def _anchor_logs(prepared: Prepared, most: int = _ANCHORS) -> Floats:
    """Samples x up to `most` genes that are measured well in nearly every sample, as logs with NaN at gaps."""
    transform = prepared.transform
    facts = prepared.facts
    eligible = prepared.status == 0
    if prepared.has_gaps:  # a gene near the limit of detection is seen only when it is high
        present = np.sort(facts.present[eligible])
        eligible &= facts.present >= present[-min(max(_LARGEST_PANEL, len(present) // 10), len(present))]
    if transform.offset:
        eligible &= facts.mean >= 20 * transform.offset
    elif transform.linear:
        eligible &= facts.mean >= np.quantile(facts.mean[eligible], 0.25)
    chosen = facts.sampled(eligible, most)
    logs = _logs(prepared, prepared.matrix.block(chosen))
    if not transform.offset and not transform.linear:
        return logs
    return logs[:, np.count_nonzero(~np.isnan(logs), axis=0) >= 0.9 * facts.present[chosen]]


def _logs(prepared: Prepared, values: Floats) -> Floats:
    """Logs without an offset, so that a size factor is an exact shift. A measured 0 has none."""
    values = prepared.transform.cleaned(values)
    if not prepared.transform.has_factors:
        return values
    values[values <= 0] = np.nan
    return np.log2(values, out=values)


def _named_shifts(prepared: Prepared, grouping: Grouping, method: str) -> Floats:
    if method == "mode" and (anchors := _anchor_logs(prepared)).shape[1] >= 3 and len(anchors) >= 3:
        return common_shifts(anchors, grouping).values
    if method == "total" and prepared.depths is not None:
        return np.log2(prepared.depths)
    logs = _logs(prepared, _whole(prepared))
    if (empty := np.isnan(logs).all(axis=1)).any():
        raise InputError(f"Sample {listing(prepared.matrix.samples[empty])} has no value to normalise by. Remove it.")
    transform = prepared.transform
    if method == "clr" and transform.offset:  # a measured 0 counts towards the mean
        logs = np.log2(transform.cleaned(_whole(prepared)) + transform.offset)
    if method == "tmm" and transform.kind == "counts":
        return np.log2(named_methods.tmm_sizes(transform.cleaned(_whole(prepared))) + 1)
    if method == "tmm":
        return np.log2(named_methods.tmm_sizes(np.exp2(np.maximum(logs - np.nanmax(logs), -200))))
    by_name = {
        "median": named_methods.median_shifts,
        "total": named_methods.total_shifts,
        "clr": named_methods.log_ratio_shifts,
    }
    return by_name.get(method, named_methods.quotient_shifts)(logs)


def _whole(prepared: Prepared) -> Floats:
    require_memory(3 * 8.0 * len(prepared.matrix.samples) * len(prepared.kept), "This normalisation")
    return prepared.matrix.block(prepared.kept)


def _by_quantiles(prepared: Prepared) -> Prepared:
    start = prepared if prepared.depths is None else _with_shifts(prepared, np.log2(prepared.depths), True)
    values = named_methods.quantile_normalised(start.transform.analysed(_whole(prepared), start.shifts))
    noted = start.noted(f"The samples were normalised {METHODS['quantile']}.")
    return replace(noted, quantiles=values).decided(normalisation="quantile")


def _unshifted(prepared: Prepared, reason: str) -> Prepared:
    if prepared.depths is not None:
        prepared = _with_shifts(prepared, np.zeros(len(prepared.depths)), False)
    return prepared.noted(f"The samples were not normalised: {reason}.") if reason else prepared


def _with_shifts(prepared: Prepared, shifts: Floats, are_libraries: bool) -> Prepared:
    """Shifts of mean 0. Counts also get a library size to go with them, and the depth to which they are thinned."""
    centre = shifts.mean()
    shifts = shifts - centre
    if prepared.depths is None:
        return replace(prepared, shifts=shifts)
    library = np.exp2(centre if are_libraries else np.log2(prepared.depths).mean())
    # A failed sample or two must not blur the low counts of all others.
    lowest = np.sort(shifts)
    common = np.exp2(max(lowest[0], lowest[min(1 + len(lowest) // 20, len(lowest) - 1)] - 1))
    transform = replace(prepared.transform, library=float(library), common=float(common))
    return replace(prepared, shifts=shifts, transform=transform)


def _shifted(prepared: Prepared, grouping: Grouping, shifts: Floats, method: str, how: str) -> Prepared:
    prepared = _with_shifts(prepared, shifts, are_libraries=method in ("tmm", "total"))
    if method == "total" and prepared.depths is not None:
        prepared = replace(prepared, transform=replace(prepared.transform, by_totals=True))
    shifts = shifts - shifts.mean()
    if prepared.transform.has_factors:
        extent = f"Their size factors run from {2 ** shifts.min():.3g} to {2 ** shifts.max():.3g}."
    else:
        extent = f"Their shifts run from {shifts.min():.3g} to {shifts.max():.3g}."
    follows = _along_design(prepared, shifts, grouping, removed=True)
    noted = prepared.noted(f"The samples were normalised {how}. {extent}")
    return noted.decided(normalisation=method, shift_follows_design=follows)


def _along_design(prepared: Prepared, shifts: Floats, grouping: Grouping, removed: bool) -> dict[str, Any] | None:
    """How far the shifts follow the model, if an F test is sure that they do and they span a tenth or more."""
    df = grouping.effects.shape[1]
    residual_df = len(shifts) - 1 - df
    if not df or residual_df < 1:
        return None
    fitted = grouping.effects @ (grouping.effects.T @ shifts)
    noise = max(((shifts - fitted) ** 2).sum() / residual_df, 1e-300)
    extent = float(np.ptp(fitted))
    if extent < np.log2(1.1) or fdtrc(df, residual_df, fitted @ fitted / df / noise) > _FOLLOWS_DESIGN:
        return None
    return {
        "fold": 2**extent if prepared.transform.has_factors else extent,
        "log2": prepared.transform.has_factors,
        "removed": removed,
    }
