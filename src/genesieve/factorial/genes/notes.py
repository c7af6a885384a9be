"""What the gene model found in the samples, as facts and in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Floats
from genesieve.errors import counted, listing
from genesieve.factorial.genes.fitting import StratumModel

_NOISY = 0.5  # the weight under which a sample is named


def weights_by_sample(models: Sequence[StratumModel]) -> Floats:
    """The least weight that any stratum gives each sample."""
    return np.min([model.sample_weights[model.stratum.rows.units] for model in models], axis=0)


def findings(models: Sequence[StratumModel]) -> dict[str, Any]:
    """How many `hidden_factors` were removed, and how many `samples_weighted` down."""
    return {
        "hidden_factors": max(len(model.hidden.factors) for model in models),
        "samples_weighted": int(np.sum(weights_by_sample(models) < _NOISY)),
    }


def model_notes(models: Sequence[StratumModel], samples: pd.Index) -> list[str]:
    found = findings(models)
    notes = []
    if found["samples_weighted"]:
        weights = pd.Series(weights_by_sample(models), samples).nsmallest(found["samples_weighted"])
        notes.append(
            f"{counted(len(weights), 'noisy sample')} got under half the weight in the tests and means, down to "
            f"{weights.min():.2g}: {listing(weights.index, 5)}."
        )
    if found["hidden_factors"]:
        factors = counted(found["hidden_factors"], "hidden factor")
        notes.append(f"The residuals show {factors}, such as batches, for which the effects and means are adjusted.")
    return notes
