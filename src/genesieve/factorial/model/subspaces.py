"""Orthonormal bases."""

import numpy as np

from genesieve.arrays import Floats

_TOLERANCE = 1e-8


def span(columns: Floats, beside: Floats | None = None) -> Floats:
    """An orthonormal basis of what `columns` add to the orthonormal columns `beside`."""
    if not columns.size:
        return columns[:, :0]
    size = np.linalg.norm(columns, axis=0).max()
    if beside is not None:
        columns = without(columns, beside)
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > _TOLERANCE * size]


def without(values: Floats, basis: Floats) -> Floats:
    """The columns of `values`, with the orthonormal `basis` projected out."""
    return values - basis @ (basis.T @ values)


def squares(values: Floats) -> Floats:
    """Sums of squares down the columns, of one matrix or of each in a stack."""
    return np.einsum("...ij,...ij->...j", values, values)


def spectrum(values: Floats, beside: Floats, probes: Floats) -> tuple[Floats, Floats]:
    """With the orthonormal `beside` projected out of `values`: the probes' coordinates on the left singular vectors,
    and the squared singular values, largest first. It goes through the smaller Gram matrix."""
    tall, probes = len(values) > values.shape[1], without(probes, beside)
    gram: Floats
    if tall:
        taken = beside.T @ values
        gram = values.T @ values - taken.T @ taken
    else:
        gram = without(without(values @ values.T, beside).T, beside)
    sizes, axes = (found[..., ::-1] for found in np.linalg.eigh(gram))
    sizes = np.where(sizes > 1e-12 * max(sizes[0], 1), sizes, 0)
    if tall:
        return probes.T @ values @ axes / np.sqrt(np.where(sizes > 0, sizes, np.inf)), sizes
    return probes.T @ axes, sizes


def root(gram: Floats) -> Floats:
    """A matrix F with F F' = `gram`."""
    values, vectors = np.linalg.eigh(gram)
    return vectors * np.sqrt(np.maximum(values, 0))
