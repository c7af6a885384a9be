"""The check for ids that restart in each group."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.errors import InputError, listing, option
from genesieve.factorial.model.coding import Variables
from genesieve.linalg import least_squares, span
from genesieve.prepare import Prepared

_MOST_GENES = 2000  # evenly spaced; more would hardly sharpen a mean correlation
_MOST_SAMPLES = 500  # for the check of blocks, whose cost grows with their square
_LEAST_LIKENESS = 0.05  # a smaller correlation within subjects moves no test by much
_CLEAR = 3.0  # standard errors
_SHARED = 1 / 3  # of the likeness within a level: with few subjects, what shows them to be the same across levels


def refuse_restarting_ids(
    prepared: Prepared, variables: Variables, columns: Floats, subject: str, blocks: Sequence[str]
) -> None:
    """Stop where mouse 1 of one group is not mouse 1 of the other. `columns` are the model's."""
    if restarting := _restarting_in(prepared, variables, columns, subject, blocks):
        remedy = option("subject", ":".join([*restarting, subject]))
        raise InputError(
            f"{_seen(subject, restarting)} Give {remedy}. That is also valid if they are the same subjects, since the "
            "data show no link between their levels."
        )


def restarting_block_notes(
    prepared: Prepared, variables: Variables, columns: Floats, blocks: Sequence[str]
) -> Iterator[str]:
    """The same check on blocks. It cannot stop the run: true batches with a faint effect fail it one time in ten."""
    if variables.samples > _MOST_SAMPLES:
        return
    for block in filter(variables.factors.__contains__, blocks):
        others = [name for name in blocks if name != block]
        if restarting := _restarting_in(prepared, variables, columns, block, others):
            remedy = option("subject", ":".join([*restarting, block]))
            yield (
                f"{_seen(block, restarting)} If one id stands for other animals, cages or batches in each level, the "
                f"lists are too long: give {remedy} in place of {option('blocks', block)}."
            )


def _seen(ids: str, restarting: list[str]) -> str:
    return (
        f"The ids in {ids!r} seem to restart in each level of {listing(restarting)}: samples with one id are alike "
        "within a level, and unrelated across levels."
    )


def _restarting_in(
    prepared: Prepared, variables: Variables, columns: Floats, column: str, blocks: Sequence[str]
) -> list[str]:
    """The factors within whose levels the samples of one id are alike, though not from one level to the next.

    With one sample for each id and level there is nothing to check: pairing independent samples costs degrees of
    freedom, and is valid.
    """
    ids = variables.factors[column].codes
    units = {name: variables.cells([column, name])[1] for name in variables.factors}
    suspects = [name for name, unit in units.items() if ids.max() < unit.max() < len(ids) - 1]
    if not suspects:
        return []
    likeness = _likeness(prepared, span(np.hstack([columns, variables.block_columns(blocks)])))
    return [name for name in suspects if _restarts(likeness, ids, variables.factors[name].codes)]


def _likeness(prepared: Prepared, model: Floats) -> Floats:
    """Samples x samples: the correlation of the residuals, averaged over genes, less what the fit alone causes."""
    genes = len(prepared.kept)
    values = prepared.block(np.arange(0, genes, math.ceil(genes / _MOST_GENES)))
    present = ~np.isnan(values)
    values = np.nan_to_num(values - np.nanmean(values, axis=0))
    residuals = (values - model @ least_squares(model, values, present)) * present
    sizes = squares(residuals)
    noisy = sizes > 1e-12 * squares(values)
    scaled = residuals[:, noisy] / np.sqrt(sizes[noisy])
    independent = np.eye(len(model)) - model @ model.T
    return len(model) * (scaled @ scaled.T / max(noisy.sum(), 1) - independent / np.trace(independent))


def _restarts(likeness: Floats, ids: Ints, levels: Ints) -> bool:
    pairs = np.triu(np.ones(likeness.shape, bool), 1)
    same_level = levels[:, None] == levels
    within, within_error = _excess(likeness, ids, levels, pairs & same_level)
    across, across_error = _excess(likeness, ids, levels, pairs & ~same_level)
    alike_within = within > max(_CLEAR * within_error, _LEAST_LIKENESS)
    alike_across = across > min(_CLEAR * across_error, _SHARED * within)
    return alike_within and not alike_across


def _excess(likeness: Floats, ids: Ints, levels: Ints, pairs: Bools) -> tuple[float, float]:
    """How much more alike these pairs of samples are where they share an id, and the standard error of that.

    Pairs of samples from the same two units, each an id at a level, count as one observation.
    """
    first, second = np.nonzero(pairs)
    units = ids * (levels.max() + 1) + levels
    keys = np.minimum(units[first], units[second]) * (units.max() + 1) + np.maximum(units[first], units[second])
    _, example, which = np.unique(keys, return_index=True, return_inverse=True)
    means = np.bincount(which, likeness[pairs]) / np.bincount(which)
    matched = ids[first[example]] == ids[second[example]]
    if matched.all() or not matched.any():
        return 0.0, np.inf
    others = means[~matched]
    return float(means[matched].mean() - others.mean()), float(others.std() / np.sqrt(matched.sum()))
