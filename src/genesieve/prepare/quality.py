"""A look at the samples themselves: their principal components, those unlike the rest, and what was done to each."""

import numpy as np
import pandas as pd

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.linalg import spectrum
from genesieve.prepare.prepared import Prepared

_GENES = 500
_FAR = 5.0  # robust deviations above the median distance


def sample_quality(prepared: Prepared, responses: Prepared | None = None) -> pd.DataFrame:
    """A row for each sample, judged on the 500 most variable genes.

    Parameters
    ----------
    prepared
        The genes.
    responses
        If given, they are judged too, each in its own standard deviations.

    Returns
    -------
    DataFrame
        `pc1` and `pc2`, scaled so that a column's sum of squares is its share of the variance; `distance`, `outlier`
        and `missing`. Where they apply: `depth`, `size_factor` or `shift`, `runs`, `response_distance`,
        `response_outlier` and `response_missing`.
    """
    block, gaps = _centred(prepared.measured(_most_variable(prepared)))
    distance, outlier = _distances(block, gaps)
    scores = _two_components(block)
    columns = {
        "pc1": scores[:, 0],
        "pc2": scores[:, 1],
        "distance": distance,
        "outlier": outlier,
        "missing": gaps.mean(axis=1),
    }
    if prepared.depths is not None:
        columns["depth"] = prepared.depths
    if prepared.shifts is not None and prepared.transform.has_factors:
        columns["size_factor"] = np.exp2(prepared.shifts)
    elif prepared.shifts is not None:
        columns["shift"] = prepared.shifts
    if prepared.runs is not None:
        columns["runs"] = prepared.runs
    if responses is not None:
        block, gaps = _centred(responses.block())
        block /= np.sqrt(squares(block) / (~gaps).sum(axis=0))
        columns["response_distance"], columns["response_outlier"] = _distances(block, gaps)
        columns["response_missing"] = gaps.mean(axis=1)
    return pd.DataFrame(columns, index=prepared.matrix.samples.rename("sample"), copy=False)


def _two_components(centred: Floats) -> Floats:
    """Samples x 2 principal-component scores, as roots of shares of the variance. The farthest score is positive."""
    vectors, variances = spectrum(centred, most=2)
    scores = np.zeros((len(centred), 2))
    scores[:, : len(variances)] = (vectors.T * np.sqrt(variances / squares(centred).sum()))[:, ::-1]
    return scores * np.where(scores.max(axis=0) >= -scores.min(axis=0), 1, -1)


def _most_variable(prepared: Prepared) -> Ints:
    if len(prepared.kept) <= _GENES:
        return np.arange(len(prepared.kept))
    spread = prepared.facts.variance[prepared.kept]
    if prepared.transform.kind != "none":  # on a log scale it is the relative spread that shows
        mean = prepared.facts.mean[prepared.kept]
        spread = spread / (mean + np.median(mean)) ** 2
    return np.sort(np.argpartition(-spread, _GENES)[:_GENES])


def _centred(block: Floats) -> tuple[Floats, Bools]:
    """The block about its columns' means, with 0 at the gaps; and the gaps."""
    gaps = np.isnan(block)
    if gaps.any():
        block -= np.nanmean(block, axis=0)
        block[gaps] = 0
    else:
        block -= block.mean(axis=0)
    return block, gaps


def _distances(centred: Floats, gaps: Bools) -> tuple[Floats, Bools]:
    """Each sample's root mean square, and whether that is far above the others'.

    Over few variables a root mean square varies widely by chance, which sets a least deviation.
    """
    present = np.maximum((~gaps).sum(axis=1), 1)
    distance = np.sqrt(squares(centred.T) / present)
    typical = np.median(distance)
    least = typical * np.maximum(0.1, (2 * present) ** -0.5)
    deviation = np.maximum(1.4826 * np.median(np.abs(distance - typical)), least)
    return distance, distance > typical + _FAR * deviation
