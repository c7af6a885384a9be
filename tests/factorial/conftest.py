from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def stored():
    return lambda name: pd.read_csv(Path(__file__).parent / f"{name}.csv", index_col=0)


@pytest.fixture(scope="session")
def grid():
    def make(replicates, **levels):
        cells = pd.MultiIndex.from_product([range(count) for count in levels.values()], names=list(levels))
        return cells.repeat(replicates).to_frame(index=False)

    return make


@pytest.fixture(scope="session")
def rough_noise():
    """Samples x genes with what makes real data hard: shared factors, unequal variances and heavy tails."""

    def make(rng, samples, genes):
        shared = rng.standard_normal((samples, 3)) @ (rng.standard_normal((3, genes)) * [[1.0], [0.6], [0.4]])
        return (shared + rng.standard_t(4, (samples, genes))) * rng.lognormal(0, 0.5, genes)

    return make


@pytest.fixture(scope="session")
def planted(grid):
    """3 x 2 x 4: genes 0 to 19 rise with time, 20 to 39 fall, and 40 to 59 rise in group 1 at time 2 alone."""
    design = grid(4, time=3, group=2).rename(index="s{}".format)
    values = np.random.default_rng(0).standard_normal((24, 400))
    values[:, :40] += np.outer(design["time"], np.repeat([3, -3], 20))
    values[:, 40:60] += 8 * ((design["time"] == 2) & (design["group"] == 1)).to_numpy()[:, None]
    return pd.DataFrame(values, design.index, [f"g{number}" for number in range(400)]), design
