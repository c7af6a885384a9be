"""The strata of a design: which variation each piece of the model is judged against.

Without subjects there is one, of the samples. With subjects, a piece whose variables W vary within subjects is judged
against the interaction of subjects with W, as R's `aov` does with `Error(subject / W)`. That stratum has a row for each
subject and setting of W: the mean of its samples, adjusted for whatever varies among them.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, counted, listing
from genesieve.factorial.model.coding import Piece, Variables
from genesieve.factorial.model.stratum import Rows, Stratum, Summariser, build_stratum
from genesieve.linalg import indicators, span

Placed = list[tuple[Piece, Ints]]  # pieces, each with its coefficients' positions among the design's


def build_strata(
    placed: Placed, blocks: Mapping[str, Floats], variables: Variables, subject: str | None
) -> tuple[Stratum, list[Stratum]]:
    """The model of the samples, and the strata, of which the last has independent rows."""
    names = list(dict.fromkeys(name for piece, _ in placed for name in piece.variables))
    subjects = np.zeros(variables.samples, int) if subject is None else variables.cells([subject])[1]
    inside = [] if subject is None else [name for name in names if _varies(_values(variables, name), subjects)]
    # A subject's visits share one variance, as the visits' residuals cannot be told apart.
    groups = variables.cells([name for name in names if name not in inside and name not in variables.knots])[1]
    samples = Rows("sample", np.arange(variables.samples), None, subjects, groups)
    if subject is None:
        base = build_stratum(samples, placed, blocks)
        return base, [base]

    within = [entry for entry in placed if _varies(entry[0].columns, subjects)]
    base = build_stratum(samples, within, blocks)

    def stratum(own: Placed, varying: Sequence[str]) -> Stratum:
        units = _units(variables, subjects, varying)
        first = np.unique(units, return_index=True)[1]
        coarser = [_units(variables, subjects, [name for name in varying if name != out]) for out in varying]
        coarser.sort(key=np.max)
        levels = coarser.pop()[first] if coarser else np.zeros(len(first), int)
        if len(first) == variables.samples and len(varying) == 1 and len(own) == len(within):
            return base
        others = {":".join(p.variables): span(p.columns) for p, _ in within if not any(p is mine for mine, _ in own)}
        removed = {**blocks, **others, **{f"{subject} {i}": indicators(codes) for i, codes in enumerate(coarser)}}
        summariser = Summariser.of(units, np.hstack([np.empty((len(units), 0)), *blocks.values(), *others.values()]))
        name = ":".join([subject, *varying]) if varying else "subject"
        if len(first) == variables.samples:
            return build_stratum(Rows(name, samples.units, None, levels[units], groups), own, removed)
        return build_stratum(Rows(name, units, summariser, levels, groups[first]), own, removed)

    by_variables: dict[tuple[str, ...], Placed] = {}
    for entry in within:
        by_variables.setdefault(tuple(name for name in inside if name in entry[0].variables), []).append(entry)
    strata = [base] if within else []
    # Where subjects have too few of the settings, the strata within them cannot be told apart, and are pooled.
    for split in ({tuple(inside): within} if within else {}, by_variables):
        with suppress(InputError):
            strata = [stratum(own, varying) for varying, own in split.items()]
    between = [entry for entry in placed if not _varies(entry[0].columns, subjects)]
    return base, [*strata, stratum(between, ())]


def strata_note(strata: Sequence[Stratum], subject: str) -> str:
    *within, between = strata
    note = f"{counted(len(between.columns), 'subject')} in {subject!r}."
    note += f" Tested between subjects: {listing(between.terms) or 'none'}."
    tested = [f"{listing(stratum.terms)} against the variation of each {stratum.rows.name}" for stratum in within]
    return f"{note} Tested within subjects: {'; '.join(tested) or 'none'}."


def _values(variables: Variables, name: str) -> Floats | Ints:
    return variables.factors[name].codes if name in variables.factors else variables.numbers[name]


def _varies(values: Floats | Ints, subjects: Ints) -> bool:
    first = np.unique(subjects, return_index=True)[1]
    return bool(np.abs(values - values[first][subjects]).max(initial=0) > 1e-9 * np.abs(values).max(initial=0))


def _units(variables: Variables, subjects: Ints, names: Iterable[str]) -> Ints:
    settings = np.column_stack([subjects, *(_values(variables, name) for name in names)])
    return np.unique(settings, axis=0, return_inverse=True)[1].ravel()
