"""Simulators that imitate a user's pilot data, at any size."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, update_wrapper
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, check_count, counted
from genesieve.factorial.model.design import build_design
from genesieve.factorial.patterns import directions
from genesieve.multiresponse import pva
from genesieve.prepare import prepare_expression, prepare_responses
from genesieve.resampling import one_blas_thread, stream
from genesieve.simulate import factorial, multiresponse
from genesieve.simulate.base import check_size
from genesieve.studies.imitation import Effects, ImitatedNoise
from genesieve.tables import Data, SampleMap, join_tables

_NOISE_ALONE = "To plant a simulator's signal in noise like the pilot's, give its expression alone."


@dataclass(frozen=True)
class PilotSimulator:
    simulator: Callable[..., Any]
    digest: str  # of its values as they were read, so that a checkpoint knows its pilot in any release
    inputs: dict[str, dict[str, str]]
    notes: list[str]


def _digest(*arrays: Floats | Ints) -> str:
    # Single precision, as the last digits differ between ways of saving a table.
    return hashlib.sha256(b"".join(array.astype("<f4").tobytes() for array in arrays)).hexdigest()[:16]


def _centred(values: Floats) -> Floats:
    return values - np.nanmean(values, axis=0)


def _noise_note(noise: ImitatedNoise) -> str:
    shared = f" and its {counted(len(noise.loadings), 'hidden factor')}" if len(noise.loadings) else ""
    return f"Simulated genes are Gaussian and have no gaps. They keep the pilot's variances{shared}."


@one_blas_thread()
def noise_pilot(expression: Data, transform: str, kind: str) -> PilotSimulator:
    """A public simulator, with noise like the pilot's as its background."""
    joined = join_tables(expression)
    genes = prepare_expression(joined.expression, transform)
    values = genes.block()
    noise = ImitatedNoise.like(_centred(values), len(values) - 1)
    generator = factorial if kind == "factorial" else multiresponse
    notes = [*joined.notes, *genes.notes, _noise_note(noise), "The pilot's own effects count as noise."]
    simulator = update_wrapper(partial(_planted, noise, generator), generator)
    return PilotSimulator(simulator, _digest(joined.expression.block()), joined.inputs, notes)


def _planted(noise: ImitatedNoise, generator: Callable[..., Any], /, *, seed: int, **options: Any) -> Any:
    # A simulation of one gene checks the options and counts the samples.
    samples = len(
        generator(**{**options, "genes": 1, **({"active": 0} if generator is multiresponse else {})}).expression
    )
    check_size(samples, len(noise.df))
    return generator(background=noise.draw(stream(seed, "pilot"), samples), transform="none", seed=seed, **options)


@one_blas_thread()
def factorial_pilot(
    expression: Data, design: Data, model: str, sample_map: SampleMap | None, join: str, transform: str, n_jobs: int
) -> PilotSimulator:
    """The pilot's cells, with effects in the directions that were fitted and of sizes that allow for the noise."""
    joined = join_tables(expression, sheet=design, sample_map=sample_map, join=join, n_jobs=n_jobs)
    if joined.sheet is None:
        raise InputError("A pilot's model needs a design: a table with each sample's level of each factor.")
    layout = build_design(joined.sheet, model, subject=None, blocks=(), numeric=())
    first, cell = layout.variables.cells(list(layout.variables.factors))
    genes = prepare_expression(joined.expression, transform, n_jobs, smallest_group=int(np.bincount(cell).min()))
    regression = layout.base.regression
    values = _centred(genes.block())
    fitted = regression.fit(values)
    noise = ImitatedNoise.like(np.where(np.isnan(values), np.nan, fitted.residuals), regression.residual_df)
    # Gaps make the coordinates noisier, which the sums of squares allow for.
    [(sums, df)] = regression.test_sums([np.eye(regression.effects)], fitted.coordinates, np.isnan(values))
    coordinates = directions(fitted.coordinates) * np.sqrt(sums)
    effects = Effects.like(coordinates, np.maximum(df, 1), noise, regression.residual_df)
    cells = pd.DataFrame({name: factor.codes[first] for name, factor in layout.variables.factors.items()})
    truth = (
        f"The {counted(len(cells), 'cell')} of the pilot get equal numbers of independent replicates. Effects have the "
        "directions that were fitted, and sizes that allow for the noise in the fit."
    )
    simulator = partial(_replicated, noise, effects, regression.model[first], cells, model)
    notes = [*joined.notes, *genes.notes, *layout.notes, _noise_note(noise), truth]
    return PilotSimulator(simulator, _digest(joined.expression.block(), cells.to_numpy()[cell]), joined.inputs, notes)


def _replicated(
    noise: ImitatedNoise,
    effects: Effects,
    basis: Floats,
    cells: pd.DataFrame,
    model: str,
    *,
    replicates: int,
    seed: int,
) -> Any:
    rows = np.repeat(np.arange(len(cells)), check_count("A size", replicates, most=10**6))
    check_size(len(rows), len(noise.df))
    rng = stream(seed, "pilot")
    coordinates = effects.draw(rng)
    deviations = noise.deviations(rng)
    values = noise.draw(rng, len(rows), deviations) + (basis @ coordinates * deviations)[rows]
    design = cells.iloc[rows].reset_index(drop=True)
    return SimpleNamespace(expression=values, design=design, model=model, truth=coordinates.any(axis=0))


@one_blas_thread()
def multiresponse_pilot(
    expression: Data,
    responses: Data,
    sample_map: SampleMap | None,
    join: str,
    transform: str,
    level: float,
    seed: int,
    n_jobs: int,
) -> PilotSimulator:
    """The genes that PVA finds in the pilot, with their joint slopes, are the truth."""
    joined = join_tables(expression, responses=responses, sample_map=sample_map, join=join, n_jobs=n_jobs)
    assert joined.responses is not None
    genes = prepare_expression(joined.expression, transform, n_jobs)
    outcomes = prepare_responses(joined.responses)
    x = genes.block()
    y = outcomes.block()
    found = pva(x, y, level=level, transform="none", response_transform="none", seed=seed, n_jobs=n_jobs)
    active = np.array(found.selected, np.intp)
    if not len(active):
        raise InputError(f"PVA finds no gene in the pilot at level {level:g}, so it shows no effects. {_NOISE_ALONE}")
    causes = np.nan_to_num(_centred(x[:, active]))
    slopes = np.linalg.lstsq(causes, np.nan_to_num(_centred(y)), rcond=None)[0]
    noise = ImitatedNoise.like(_centred(x), len(x) - 1)
    errors = ImitatedNoise.like(_centred(y) - causes @ slopes, len(y) - 1 - len(active))
    truth = (
        f"The truth is the {counted(len(active), 'gene')} that PVA finds in the pilot, with their fitted slopes. That "
        "flatters the power, since chance helped these genes to be found, and genes that the pilot missed are absent."
    )
    notes = [*joined.notes, *genes.notes, *outcomes.notes, _noise_note(noise), truth]
    digest = _digest(joined.expression.block(), joined.responses.block())
    return PilotSimulator(partial(_sampled, noise, errors, active, slopes), digest, joined.inputs, notes)


def _sampled(
    noise: ImitatedNoise, errors: ImitatedNoise, active: Ints, slopes: Floats, *, samples: int, seed: int
) -> Any:
    check_size(check_count("A size", samples), len(noise.df) + len(errors.df))
    rng = stream(seed, "pilot")
    x = noise.draw(rng, samples)
    y = x[:, active] @ slopes + errors.draw(rng, samples)
    return SimpleNamespace(expression=x, responses=y, truth=np.isin(np.arange(x.shape[1]), active))
