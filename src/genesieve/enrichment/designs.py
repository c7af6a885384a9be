"""Gene sets in a design: each set's score is fitted once, and can then be tested without the data."""

import numpy as np

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.enrichment.matching import match_sets
from genesieve.enrichment.noise import SampleNoise, SubjectNoise, sandwich_of
from genesieve.enrichment.reading import Collection
from genesieve.enrichment.scores import GeneSpread, SetScores, members_of
from genesieve.enrichment.set_model import SetModel
from genesieve.errors import counted
from genesieve.linalg import least_squares, span, weighted_grams, without
from genesieve.prepare import Prepared
from genesieve.prepare.grouping import group_sums
from genesieve.resampling import batches

_WORKING_CORRELATION = 0.5  # within subjects: it weighs subjects with missed visits, and the test is valid at any value
_NOTHING = 1e-9
_BATCH_VALUES = 1 << 20
_LEAST_WIDTH = 128


def fit_sets(
    collection: Collection | None, prepared: Prepared, columns: Floats, blocks: Floats, subjects: Ints | None
) -> tuple[SetModel | None, list[str]]:
    """Fit each set's score on the model's `columns` (n x k) beside `blocks`, which span the intercept.

    Returns the fit, and notes.
    """
    if collection is None:
        return None, []
    samples, width = columns.shape
    units = np.arange(samples) if subjects is None else subjects
    removed = span(blocks)
    plain = np.hstack([removed, span(columns, removed)])
    basis = span(_whitened(plain, subjects))
    estimator = np.linalg.pinv(without(_whitened(columns, subjects), span(_whitened(removed, subjects))))
    usable = np.concatenate([_determined(prepared, part, plain) for part in prepared.parts()])
    positions = np.flatnonzero(usable)
    ids = prepared.ids[positions]
    matched = match_sets(collection, ids, prepared.matrix.annotation.take(prepared.kept[positions]))

    sets = SetScores(matched, samples)
    coefficient_spread = GeneSpread(matched, np.zeros(width, np.intp))
    residual_spread = GeneSpread(matched, units)
    gene_coefficients = []
    gene_squares = np.empty(len(positions))
    for part in batches(len(positions), max(_BATCH_VALUES // samples, _LEAST_WIDTH)):
        values = _whitened(_standardised(_values(prepared, positions[part]), plain, removed), subjects)
        coefficients = estimator @ values
        gene_residuals = without(values, basis)
        gene_squares[part] = squares(gene_residuals)
        sets.add(part, values)
        coefficient_spread.add(part, coefficients)
        residual_spread.add(part, gene_residuals)
        gene_coefficients.append(coefficients[:, matched.in_a_set[part]].astype(np.float32))

    scores = sets.scores()
    residuals = without(scores, basis)
    gene_variances = matched.weights @ gene_squares / matched.sizes
    sandwich = sandwich_of(estimator, basis, units)
    model = SetModel(
        members=members_of(matched, ids),
        coefficients=estimator @ scores,
        gene_variances=gene_variances,
        correlations=squares(residuals) / np.maximum(gene_variances, _NOTHING),
        gene_coefficients=np.hstack(gene_coefficients),
        gene_spread=coefficient_spread.covariance().toarray(),
        gene_noise=sandwich @ (residual_spread.covariance() @ sandwich.T),
        estimator=estimator,
        sample_noise=SampleNoise.of(residuals, sandwich, basis) if subjects is None else None,
        subject_noise=None if subjects is None else SubjectNoise.of(residuals, sandwich, basis, subjects),
    )
    notes = [matched.note]
    if left_out := len(usable) - len(positions):
        notes.append(f"Gene sets leave out {counted(left_out, 'gene')} whose gaps leave an effect undetermined.")
    return model, notes


def _whitened(values: Floats, subjects: Ints | None) -> Floats:
    """`values` (n x columns) with independent rows, if those of one subject have the working correlation r.

    Of the mean of a subject's m samples, the share (1 + m r / (1 - r))^(-1/2) stays.
    """
    if subjects is None:
        return values
    counts = np.bincount(subjects)
    kept = (1 + counts * _WORKING_CORRELATION / (1 - _WORKING_CORRELATION)) ** -0.5
    return values - (group_sums(values, subjects) * ((1 - kept) / counts)[:, None])[subjects]


def _values(prepared: Prepared, genes: slice | Ints) -> Floats:
    """With a low value at each gap that is evidence. It ignores the design, so the null stays as it is."""
    values = prepared.block(genes)
    return values if prepared.absences is None else prepared.absences.filled(values)


def _determined(prepared: Prepared, part: slice, basis: Floats) -> Bools:
    """Whether each gene's values determine the whole model, with a degree of freedom to spare."""
    if not prepared.has_gaps:
        return np.ones(part.stop - part.start, bool)
    gaps = np.isnan(_values(prepared, part))
    determined = len(basis) - gaps.sum(axis=0) > basis.shape[1]
    gappy = np.flatnonzero(gaps.any(axis=0))
    for some, lost in weighted_grams(basis, gaps[:, gappy]):
        determined[gappy[some]] &= np.linalg.eigvalsh(lost)[:, -1] < 1 - _NOTHING
    return determined


def _standardised(values: Floats, basis: Floats, removed: Floats) -> Floats:
    """Each gene without the blocks, and with unit deviation, its effects included.

    A weight that depends on the total sum of squares alone leaves the t and F tests of a weighted sum of genes exact
    (Läuter 1996), and no one gene can carry a set. A gap takes the fitted value, and the gene's residuals grow by the
    degrees of freedom that it lost, so that they still show how uncertain its coefficients are.
    """
    present = ~np.isnan(values)
    values = np.where(present, values - np.nanmean(values, axis=0), 0)
    before = squares(values)
    growth = None
    if not present.all():
        fitted = basis @ least_squares(basis, values, present)
        residuals = (values - fitted) * present
        values = fitted + residuals
        growth = (len(basis) - basis.shape[1]) / (present.sum(axis=0) - basis.shape[1])
    values = without(values, removed)
    total = squares(values * present)
    if growth is not None:
        values += residuals * (growth - 1)
    return values * np.sqrt(present.sum(axis=0) / np.where(total > _NOTHING * before, total, np.inf))
