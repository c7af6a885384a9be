"""Responses, each on a scale of its own."""

from dataclasses import replace

import numpy as np

from genesieve.arrays import Bools, Floats
from genesieve.errors import check_choice, counted, listing
from genesieve.prepare.ceilings import piled_ends
from genesieve.prepare.grouping import Grouping
from genesieve.prepare.prepared import Prepared
from genesieve.prepare.scale import judge_scale
from genesieve.prepare.scan import scan
from genesieve.prepare.transforms import Transform
from genesieve.tables.matrix import Matrix

_LEAST_OFF_CEILING = 5
_WIDE = 10
_LEAST_PEERS = 3


def prepare_responses(matrix: Matrix, transform: str = "auto") -> Prepared:
    """Log the responses that need it, and set aside those with too little to say.

    Parameters
    ----------
    matrix
        Samples x responses.
    transform : {"auto", "none", "log2"}
        "auto" judges each response on its own.

    Returns
    -------
    Prepared
        Its `decisions["logged"]` names the responses that were logged.
    """
    check_choice("response transform", transform, ("auto", "none", "log2"))
    facts = scan(matrix, "response")
    status = np.zeros(len(matrix.ids), np.int8)
    prepared = Prepared(matrix, "response", facts, status, Transform(), Grouping.of(len(matrix.samples)), [])
    prepared = prepared.usable().gaps_noted()
    if transform == "auto":
        prepared = _logged_where_needed(prepared)
    else:
        scale = judge_scale(matrix, facts, transform, "measured", "response")
        logged = np.full(len(status), transform == "log2")
        prepared = replace(prepared, transform=scale.transform, logged=logged).noted(*scale.notes)
    prepared = _without_ceilings(prepared)
    assert prepared.logged is not None
    return prepared.decided(logged=prepared.ids[prepared.logged[prepared.kept]].tolist())


def _logged_where_needed(prepared: Prepared) -> Prepared:
    logged = needs_log(prepared.matrix.block()) & (prepared.status == 0)
    if not logged.any():
        return replace(prepared, logged=logged).noted("The response values were not transformed.")
    which = "The response values were"
    if logged.sum() < len(prepared.kept):
        which = f"{logged.sum():,} of {len(prepared.kept):,} responses ({listing(prepared.matrix.ids[logged], 5)})"
        which += " was" if logged.sum() == 1 else " were"
    note = f"{which} transformed by log2, being positive, skewed and wide in range."
    return replace(prepared, transform=Transform("log2"), logged=logged).noted(note)


def needs_log(values: Floats) -> Bools:
    """Which responses are concentrations or the like. `values` are samples x responses, with NaN at gaps.

    A response must be positive and have more than two values. It takes the log if its own values ask for it. A
    screen's responses share a unit, so it also does if those that span a factor of 10 are many and together ask for
    it, and it lies within their range. A ceiling hides the skew, so the values at one are left out.
    """
    lowest = np.fmin.reduce(values, axis=0)
    highest = np.fmax.reduce(values, axis=0)
    if not (lowest > 0).any():
        return np.zeros(values.shape[1], bool)
    is_graded = ((values > lowest) & (values < highest)).any(axis=0)
    is_positive = is_graded & (lowest > 0)
    is_wide = is_positive & (highest >= _WIDE * lowest)
    below = np.where(piled_ends(values)[0], np.nan, values)
    logged = np.zeros(values.shape[1], bool)
    logged[is_wide] = [_asks_for_log(column) for column in below.T[is_wide]]
    is_screen = 3 * is_positive.sum() >= 2 * is_graded.sum() and is_wide.sum() >= max(is_graded.sum() / 4, _LEAST_PEERS)
    if is_screen and _asks_for_log(below[:, is_wide]):
        logged |= is_positive & (lowest >= lowest[is_wide].min()) & (highest <= highest[is_wide].max())
    return logged


def _asks_for_log(values: Floats) -> bool:
    """Whether positive values span orders of magnitude, and their mean is well above their median.

    Quantiles would understate the span of a few values. Logs of deviation 1 put 100-fold between the 1% and the 99%,
    and it must be passed by two standard errors.
    """
    values = values[~np.isnan(values)]
    return bool(np.log(values).std() >= 1 + np.sqrt(2 / len(values)) and values.mean() >= 1.5 * np.median(values))


def _without_ceilings(prepared: Prepared) -> Prepared:
    present = prepared.facts.present
    at_ceiling, at_floor = piled_ends(prepared.matrix.block())
    pile = np.maximum(at_ceiling.sum(axis=0), at_floor.sum(axis=0))
    piled = (pile > 0) & (prepared.status == 0)
    if not piled.any():
        return prepared
    noted = prepared.noted(
        f"{counted(int(piled.sum()), 'response')} with a fifth or more of the values piled at a ceiling or floor: "
        f"{listing(prepared.matrix.ids[piled], 25)}."
    )
    return noted.set_aside(piled & (present - pile < np.minimum(_LEAST_OFF_CEILING, present / 3)), "at a ceiling")
