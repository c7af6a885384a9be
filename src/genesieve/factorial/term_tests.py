"""Tests of whole terms.

Without the term, the data's Gram matrix has no preferred direction within the space of the term plus the
residuals. So the term's part of it is compared with that of random subspaces of the same dimension.
Those are the term's own columns with rows shuffled and signs changed, which allows for samples that are noisier than
others. With rows too few to shuffle, or so many that it costs too much, they are uniform rotations.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.factorial.model.coding import Piece, Variables, indicators, pure_columns
from genesieve.factorial.model.design import varies_within
from genesieve.factorial.model.fit import TINY, Fit, sketches
from genesieve.factorial.model.gaps import fit_with_gaps
from genesieve.factorial.model.stratum import Stratum
from genesieve.factorial.model.subspaces import Spectra, root, span, squares
from genesieve.resampling import in_threads, permutations, stream

_SHUFFLED_ROWS = range(10, 301)
_ENOUGH = 50  # draws as extreme as the data, at which a test is decided
_KNEE = 0.25  # of the mean eigenvalue
_BATCH_VALUES = 1 << 18


def term_p_values(fit: Fit, draws: int, seed: int) -> dict[str, float]:
    """A term that is tested in several pieces gets the smallest p-value times their number."""
    design, whole = fit.design, Spectra(fit.unit_sketch)
    tasks = [(number, *one) for number, stratum in enumerate(design.strata) for one in _hypotheses(stratum)]

    def p_value(task: int) -> float:
        number, _, piece, test = tasks[task]
        stratum = design.strata[number]
        reduced = np.hstack([stratum.removed, stratum.model @ span(np.eye(test.shape[1]), test.T)])
        sketch = Spectra(_sketch(fit, number, reduced)) if number or fit.prepared.has_gaps else whole
        problem: tuple[Spectra, Floats, Floats] = (sketch, reduced, stratum.model @ test.T)
        if piece is not None and stratum.subjects is not None:
            problem = _by_subject(sketch.values, reduced, piece, design.variables, stratum.subjects)
        return _subspace_p(*problem, draws, stream(seed, "term", task))

    found: dict[str, list[float]] = {term.name: [] for term in design.terms}
    jobs = fit.n_jobs if design.variables.samples >= _SHUFFLED_ROWS.stop else 1
    for (_, term, *_), p in zip(tasks, in_threads(p_value, range(len(tasks)), jobs, "Testing terms"), strict=True):
        found[term].append(p)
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


def _sketch(fit: Fit, number: int, reduced: Floats) -> Floats:
    """A sketch of the genes, all weighing alike. Gaps hold what the model without the term would fit."""
    if not fit.prepared.has_gaps:
        return fit.design.on_samples(number, np.eye(len(reduced))) @ fit.unit_sketch

    def residuals(part: slice) -> list[Floats]:
        values = fit.observed(part, number)
        coordinates = reduced.T @ values
        some = fit.strata[number].incomplete[part]
        coordinates[:, some] = fit_with_gaps(reduced, reduced.shape[1], [], values[:, some])[0]
        return [np.nan_to_num(values - reduced @ coordinates) * np.maximum(fit.total[part], TINY) ** -0.5]

    return sketches(residuals, len(reduced), len(fit.mean), fit.n_jobs)[0]


def _by_subject(
    sketch: Floats, reduced: Floats, piece: Piece, variables: Variables, subjects: Ints
) -> tuple[Spectra, Floats, Floats]:
    """The same problem with a row for each subject's whole profile, so that visits may be correlated in any way."""
    values: dict[str, Any] = {**variables.numbers, **{name: factor.codes for name, factor in variables.factors.items()}}
    inside = [name for name in piece.variables if varies_within(values[name], subjects)]
    members = indicators(subjects).T
    visits = span(pure_columns(inside, variables), span(members.T))
    groups = pure_columns([name for name in piece.variables if name not in inside], variables)[members.argmax(axis=1)]
    gram, expected = np.zeros((2, len(members), len(members)))
    on_reduced = reduced.T @ sketch
    for contrast in visits.T:
        weights = members * contrast
        fitted = weights @ reduced
        profile = weights @ sketch - fitted @ on_reduced
        gram += profile @ profile.T
        expected += np.diag(squares(weights.T)) - fitted @ fitted.T
    # Whitening by what plain noise would give evens out dropouts, and drops what the other terms have used up.
    sizes, directions = np.linalg.eigh(expected)
    kept = sizes > 0.02 * sizes[-1]
    used, lengths = directions[:, kept], np.sqrt(sizes[kept])
    return Spectra(used / lengths @ used.T @ root(gram)), directions[:, ~kept], span(used * lengths @ used.T @ groups)


def _subspace_p(sketch: Spectra, reduced: Floats, tested: Floats, draws: int, rng: np.random.Generator) -> float:
    """The columns of `reduced` and `tested` together are orthonormal."""
    rows, width = tested.shape
    dimensions = rows - reduced.shape[1]
    shuffled = rows in _SHUFFLED_ROWS
    axes, sizes = (found[..., :dimensions] for found in sketch.beside(reduced, np.eye(rows) if shuffled else tested))
    if not 0 < width < dimensions or not sizes[0]:
        return 1.0
    # On a log scale, one batch or poor sample cannot drown the term. Any function of the sizes keeps the test valid.
    sizes = np.log1p(sizes / (_KNEE * sizes.mean()))
    observed = float(squares(tested.T @ axes if shuffled else axes) @ sizes) * (1 - 1e-6)  # ties count as extreme
    done = extreme = 0
    while done < draws:
        count = min(draws - done, max(2 * done, 128), max(_BATCH_VALUES // (rows * width), 1))
        if shuffled:
            signs = 2.0 * rng.integers(2, size=(count, 1, rows)) - 1
            flat = (tested[permutations(rng, rows, count)].swapaxes(1, 2) * signs).reshape(-1, rows)
            flat -= flat @ reduced @ reduced.T
            frames, on_axes = flat.reshape(count, width, rows), (flat @ axes).reshape(count, width, -1)
        else:
            frames = rng.standard_normal((count, width, dimensions))
            on_axes = frames[:, :, : len(sizes)]
        grams = frames @ frames.swapaxes(1, 2) + 1e-10 * np.eye(width)  # a shuffle may fall among the other terms
        shares = np.einsum("bii->b", np.linalg.solve(grams, on_axes * sizes @ on_axes.swapaxes(1, 2)))
        running = extreme + np.cumsum(shares >= observed)
        if running[-1] >= _ENOUGH:  # Besag and Clifford's sequential p-value
            return _ENOUGH / (done + 1 + int(np.argmax(running >= _ENOUGH)))
        done, extreme = done + count, int(running[-1])
    return (extreme + 1) / (draws + 1)
