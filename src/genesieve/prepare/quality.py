"""A look at the samples themselves: their principal components, and those unlike the rest."""

import numpy as np
import pandas as pd

from genesieve.prepare.prepared import Prepared

_GENES = 500
_FAR = 5.0  # robust deviations above the median distance


def sample_quality(prepared: Prepared) -> pd.DataFrame:
    """Per sample, on the 500 most variable genes: `pc1`, `pc2`, `distance`, `outlier` and `missing`.

    The scores are scaled so that a column's sum of squares is its component's share of the variance.
    """
    facts, kept = prepared.facts, prepared.kept
    spread = facts.variance[kept]
    if prepared.transform.kind != "none":  # on a log scale it is the relative spread that shows
        spread = spread / (facts.mean[kept] + np.median(facts.mean[kept])) ** 2
    chosen = np.sort(np.argpartition(-spread, _GENES)[:_GENES]) if len(kept) > _GENES else np.arange(len(kept))
    block = prepared.block(chosen)
    gaps = np.isnan(block)
    block -= np.nanmean(block, axis=0) if prepared.has_gaps else block.mean(axis=0)
    block[gaps] = 0
    distance = np.sqrt(np.einsum("ij,ij->i", block, block) / np.maximum((~gaps).sum(axis=1), 1))
    block /= np.linalg.norm(block) or 1.0

    scores = np.zeros((len(block), 2))
    if len(block) <= block.shape[1]:
        shares, vectors = np.linalg.eigh(block @ block.T)
        leading = (vectors * np.sqrt(np.maximum(shares, 0)))[:, :-3:-1]
    else:
        leading = block @ np.linalg.eigh(block.T @ block)[1][:, :-3:-1]
    scores[:, : leading.shape[1]] = leading
    scores *= np.where(scores.max(axis=0) >= -scores.min(axis=0), 1, -1)

    typical = np.median(distance)
    deviation = max(1.4826 * np.median(np.abs(distance - typical)), 0.1 * typical)
    columns = {
        "pc1": scores[:, 0],
        "pc2": scores[:, 1],
        "distance": distance,
        "outlier": distance > typical + _FAR * deviation,
        "missing": gaps.mean(axis=1),
    }
    return pd.DataFrame(columns, index=prepared.matrix.samples.rename("sample"))
