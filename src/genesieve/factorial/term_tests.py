"""Tests of whole terms, by rotation.

Without the term, the data's Gram matrix has no preferred direction within the space of the term plus the
residuals. So the term's part of it is compared with that of random subspaces of the same dimension.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.factorial.coding import Piece, Variables, indicators, pure_columns
from genesieve.factorial.design import Stratum, varies_within
from genesieve.factorial.fit import TINY, Fit, sketches
from genesieve.factorial.gaps import fit_with_gaps
from genesieve.factorial.subspaces import principal_axes, span, squares, without
from genesieve.resampling import stream

_ENOUGH = 50  # rotations as extreme as the data, at which a test is decided
_KNEE = 0.25  # of the mean eigenvalue
_BATCH_VALUES = 1 << 18


def term_p_values(fit: Fit, rotations: int, seed: int) -> dict[str, float]:
    """A term that is tested in several pieces gets the smallest p-value times their number."""
    found: dict[str, list[float]] = {term.name: [] for term in fit.design.terms}
    for number, stratum in enumerate(fit.design.strata):
        for term, piece, test in _hypotheses(stratum):
            reduced = np.hstack([stratum.removed, stratum.model @ span(np.eye(test.shape[1]), test.T)])
            residuals = _reduced_residuals(fit, number, reduced)
            tested: Floats
            if piece is None or stratum.subjects is None:
                tested, dimensions = stratum.model @ test.T, stratum.residual_df + len(test)
            else:
                residuals, tested = _by_subject(residuals, reduced, piece, fit.design.variables, stratum.subjects)
                dimensions = len(residuals)
            rng = stream(seed, "term", term, len(found[term]))
            found[term].append(_rotation_p(residuals, tested, dimensions, rotations, rng))
    return {term: min(1.0, len(values) * min(values)) for term, values in found.items()}


def _hypotheses(stratum: Stratum) -> Iterator[tuple[str, Piece | None, Floats]]:
    if stratum.subjects is None:
        yield from ((term, None, test) for term, test in stratum.tests.items())
        return
    start = 0
    for piece in stratum.pieces:
        stop = start + piece.columns.shape[1]
        yield piece.term, piece, span(stratum.solver[start:stop].T).T
        start = stop


def _reduced_residuals(fit: Fit, number: int, reduced: Floats) -> Floats:
    """A sketch of what the model without the term leaves, with every gene weighing alike."""
    if not fit.prepared.has_gaps:
        summariser = fit.design.summariser
        return without(summariser @ fit.unit_sketch if number and summariser is not None else fit.unit_sketch, reduced)

    def residuals(part: slice) -> list[Floats]:
        values = fit.observed(part, number)
        coordinates = reduced.T @ values
        some = fit.strata[number].incomplete[part]
        coordinates[:, some] = fit_with_gaps(reduced, reduced.shape[1], [], values[:, some])[0]
        return [np.nan_to_num(values - reduced @ coordinates) * np.maximum(fit.total[part], TINY) ** -0.5]

    return sketches(residuals, len(reduced), len(fit.mean), fit.n_jobs)[0]


def _by_subject(
    residuals: Floats, reduced: Floats, piece: Piece, variables: Variables, subjects: Ints
) -> tuple[Floats, Floats]:
    """The same problem with a row for each subject's whole profile, so that visits may be correlated in any way."""
    values: dict[str, Any] = {**variables.numbers, **{name: factor.codes for name, factor in variables.factors.items()}}
    inside = [name for name in piece.variables if varies_within(values[name], subjects)]
    members = indicators(subjects).T
    visits = span(pure_columns(inside, variables), span(members.T))
    groups = pure_columns([name for name in piece.variables if name not in inside], variables)[members.argmax(axis=1)]
    gram, expected = np.zeros((2, len(members), len(members)))
    for contrast in visits.T:
        weights = members * contrast
        profile, fitted = weights @ residuals, weights @ reduced
        gram += profile @ profile.T
        expected += np.diag(squares(weights.T)) - fitted @ fitted.T
    # Whitening by what plain noise would give evens out dropouts, and drops what the other terms have used up.
    sizes, directions = np.linalg.eigh(expected)
    kept = sizes > 0.02 * sizes[-1]
    whitener = directions[:, kept] / np.sqrt(sizes[kept])
    spread, axes = np.linalg.eigh(whitener.T @ gram @ whitener)
    return axes * np.sqrt(np.maximum(spread, 0)), span(whitener.T @ expected @ groups)


def _rotation_p(residuals: Floats, tested: Floats, dimensions: int, rotations: int, rng: np.random.Generator) -> float:
    width = tested.shape[1]
    axes, sizes = principal_axes(residuals)
    axes, sizes = axes[:, :dimensions], sizes[:dimensions]
    if not 0 < width < dimensions or sizes[0] < 1e-12:
        return 1.0
    # On a log scale, one batch or poor sample cannot drown the term. Any function of the sizes keeps the test exact.
    sizes = np.log1p(sizes / (_KNEE * sizes.mean()))
    observed = float(squares(tested.T @ axes) @ sizes) * (1 - 1e-9)  # ties count as extreme
    done = extreme = 0
    while done < rotations:
        count = min(rotations - done, max(2 * done, 128), max(_BATCH_VALUES // (dimensions * width), 1))
        frames = rng.standard_normal((count, width, dimensions))
        weighted = frames[:, :, : len(sizes)] * sizes @ frames[:, :, : len(sizes)].swapaxes(1, 2)
        shares = np.einsum("bii->b", np.linalg.solve(frames @ frames.swapaxes(1, 2), weighted))
        running = extreme + np.cumsum(shares >= observed)
        if running[-1] >= _ENOUGH:  # Besag and Clifford's sequential p-value
            return _ENOUGH / (done + 1 + int(np.argmax(running >= _ENOUGH)))
        done, extreme = done + count, int(running[-1])
    return (extreme + 1) / (rotations + 1)
