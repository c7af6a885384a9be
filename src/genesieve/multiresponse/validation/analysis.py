"""Bootstrap validation: plant each score's top genes in simulated responses, and see which score finds them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, check_count, counted, option
from genesieve.multiresponse.arguments import load_problem
from genesieve.multiresponse.covariance import shrunk_covariance
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.scores import STATISTICS, scores_of_all, three_scores
from genesieve.multiresponse.standardise import standardise_responses
from genesieve.multiresponse.validation.result import ValidationResult
from genesieve.resampling import batches, in_threads, one_blas_thread, stream
from genesieve.tables import Data, SampleMap

_BATCH = 50
_THREADED_VALUES = 1 << 15  # of genes; with fewer, the calls are so short that threads only hinder each other
_MOST_RESAMPLES = 1_000_000


@dataclass(frozen=True)
class _Panel:
    source: str
    planted: Ints
    false_genes: int
    fitted: Floats
    deviation: float


@one_blas_thread()
def validate_screen(
    expression: Data,
    responses: Data,
    *,
    active: int | Iterable[int] = (5, 15, 30),
    resamples: int = 2000,
    false_genes: int | None = None,
    covariates: Data = None,
    centre: str = "each-response",
    h: float = 0.0,
    transform: str = "auto",
    normalise: Any = "auto",
    zeros: str = "auto",
    replicates: Any = None,
    response_transform: str = "auto",
    sample_map: SampleMap | None = None,
    join: str = "name",
    annotation: Data = None,
    layer: str | None = None,
    seed: int = 0,
    n_jobs: int = -1,
) -> ValidationResult:
    """Compare PII, SNR and LMS on responses simulated from the top genes of each.

    Parameters
    ----------
    expression, responses : path, File, DataFrame, AnnData or array
        Genes, and drugs or traits, measured on the same samples. Gaps are allowed.
    active : int or several
        How many top genes to plant. Each number makes a panel for each score.
    resamples : int
        Data sets in each panel.
    false_genes : int, optional
        Each list runs until it holds this many inactive genes, which fixes the specificity. By default as many
        as were planted.
    covariates : path, DataFrame, Series or array, optional
        Tissues, batches or numbers to adjust genes and responses for.
    centre, h, transform, normalise, zeros, replicates, response_transform
        How the values are prepared, as in `screen`.
    sample_map, join, annotation, layer
        How the tables are read and joined, as in `screen`.
    seed, n_jobs : int
        The same seed gives the same result with any number of workers. -1 is every core.

    Returns
    -------
    ValidationResult
        `best` names the most sensitive score, and `overview()` has each panel's means.

    Examples
    --------
    >>> import genesieve as gs
    >>> mice = gs.datasets.nutrimouse()
    >>> gs.validate_screen(mice.expression, mice.responses, active=5, resamples=20).overview().shape
    (3, 4)
    """
    given = active if isinstance(active, Iterable) and not isinstance(active, str) else [active]
    sizes = sorted({check_count("active", size) for size in given})
    if not sizes:
        raise InputError("active names no number of genes to plant. Give one or more, such as (5, 15, 30).")
    resamples = check_count("resamples", resamples, most=_MOST_RESAMPLES)
    false_genes = None if false_genes is None else check_count(option("false_genes", bare=True), false_genes)
    problem = load_problem(
        expression,
        responses,
        covariates=covariates,
        centre=centre,
        h=h,
        transform=transform,
        normalise=normalise,
        zeros=zeros,
        replicates=replicates,
        response_transform=response_transform,
        sample_map=sample_map,
        join=join,
        annotation=annotation,
        layer=layer,
        seed=seed,
        n_jobs=n_jobs,
    )
    _check_room(problem, sizes[-1], false_genes)
    problem.require_copies(2, "The validation")
    genes = problem.all_unit_genes()
    scores = scores_of_all(three_scores(problem.standardised, problem.covariance, problem.h), genes)[0]
    tops = dict(zip(STATISTICS, np.argsort(-scores, axis=1, kind="stable")[:, : sizes[-1]], strict=True))
    panels = [
        _panel(problem, genes, source, top[:size], false_genes or size)
        for source, top in tops.items()
        for size in sizes
    ]
    single = genes.astype(np.float32)

    def run(task: tuple[_Panel, slice]) -> Floats:
        panel, some = task
        rng = stream(seed, "validation", panel.source, len(panel.planted), some.start)
        return np.array([_screened(problem, single, panel, rng) for _ in range(some.start, some.stop)])

    tasks = [(panel, some) for panel in panels for some in batches(resamples, _BATCH)]
    jobs = n_jobs if genes.size > _THREADED_VALUES else 1
    measures = np.concatenate(list(in_threads(run, tasks, jobs, "Validating")))
    runs = pd.MultiIndex.from_product(
        [STATISTICS, sizes, range(1, resamples + 1), STATISTICS], names=["source", "active", "resample", "score"]
    ).to_frame(index=False)
    ranks = pd.Index(np.arange(1, sizes[-1] + 1), name="rank")
    return ValidationResult(
        options={"active": sizes, "resamples": resamples, "false_genes": false_genes, **problem.options},
        inputs=problem.inputs,
        notes=[*problem.notes, "The simulated noise is Gaussian and independent, which real responses seldom are."],
        runs=runs.assign(sensitivity=measures[:, 0].ravel(), specificity=measures[:, 1].ravel()),
        planted=pd.DataFrame({name: problem.genes.ids[top].array for name, top in tops.items()}, ranks),
        quality=problem.quality,
    )


def _check_room(problem: Problem, size: int, false_genes: int | None) -> None:
    genes = len(problem.genes.ids)
    if size > problem.room:
        raise InputError(
            f"{option('active', size)} is too many: {counted(problem.samples, 'sample')} can fit at most "
            f"{counted(problem.room, 'gene')} and still estimate the noise. Give smaller numbers."
        )
    if size + (false_genes or size) > genes:
        raise InputError(
            f"{size} active and {false_genes or size} inactive genes are more than the {counted(genes, 'gene')} "
            f"analysed. Give smaller numbers in {option('active', bare=True)} or {option('false_genes', bare=True)}."
        )


def _panel(problem: Problem, genes: Floats, source: str, planted: Ints, false_genes: int) -> _Panel:
    """The least-squares fit on the planted genes, and the residual deviation pooled over the responses."""
    y = problem.standardised.y
    present = ~np.isnan(problem.values)
    design = np.column_stack([np.ones(len(y)), problem.basis, genes[:, planted]])
    fitted = design @ np.linalg.lstsq(design, y, rcond=None)[0]
    freedom = (len(y) - design.shape[1]) / len(y) * present.sum()
    deviation = float(np.sqrt(np.square(y - fitted).sum(where=present) / freedom))
    return _Panel(source, planted, false_genes, np.where(present, fitted, np.nan), deviation)


def _screened(problem: Problem, genes: Floats, panel: _Panel, rng: np.random.Generator) -> Floats:
    """Each score's sensitivity and specificity on one simulated data set, which has the real one's gaps."""
    values = panel.fitted + panel.deviation * rng.standard_normal(panel.fitted.shape)
    simulated = standardise_responses(values, problem.basis, problem.centre)
    covariance = shrunk_covariance(simulated.z, problem.h).without(problem.basis)
    scores = scores_of_all(three_scores(simulated, covariance, problem.h), genes)[0]
    active = scores[:, panel.planted]
    scores[:, panel.planted] = -np.inf
    scores.partition(-panel.false_genes, axis=1)
    last = scores[:, [-panel.false_genes]]
    return np.array(
        [(active >= last).mean(axis=1), 1 - (scores >= last).sum(axis=1) / (genes.shape[1] - active.shape[1])]
    )
