import numpy as np
import pandas as pd
import pytest


def _labelled(values, prefix):
    rows, columns = values.shape
    return pd.DataFrame(values, [f"s{i:03}" for i in range(rows)], [f"{prefix}{j}" for j in range(columns)])


def _planted(seed=0, samples=40, genes=200, responses=12, active=3, noise=0.5):
    """Expression, responses and slopes. The first genes are the active ones, and no slope is near 0."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((samples, genes))
    slopes = rng.choice([-1, 1], (active, responses)) * rng.uniform(0.8, 1.2, (active, responses))
    y = x[:, :active] @ slopes + noise * rng.standard_normal((samples, responses))
    return _labelled(x, "g"), _labelled(y, "r"), slopes


def _dense(covariance):
    directions = covariance.directions
    return covariance.floor * np.eye(directions.shape[1]) + (directions.T * covariance.excess) @ directions


@pytest.fixture(scope="session")
def planted():
    return _planted


@pytest.fixture(scope="session")
def dense():
    """A covariance as a plain samples x samples matrix."""
    return _dense


@pytest.fixture(scope="session")
def nci60(shared_data):
    folder = shared_data / "nci60"
    expression, responses, design = (
        pd.read_csv(folder / name, index_col=0) for name in ("expression.csv.gz", "responses.csv", "design.csv")
    )
    return expression.T, responses, design[["tissue"]]
