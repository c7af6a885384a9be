"""Principal variable analysis: the few genes that together account for the responses."""

import math
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, check_count, counted, option
from genesieve.labels import label_column
from genesieve.multiresponse.arguments import load_problem
from genesieve.multiresponse.evidence.pair_tests import PairTests, pair_tests
from genesieve.multiresponse.linked import EVIDENCE, effect_names, shared_fields, top_columns, with_direction
from genesieve.multiresponse.options import (
    PVA_RULES,
    check_shuffles,
    check_subject,
    no_control_note,
    rule_level,
    rule_statistic,
)
from genesieve.multiresponse.pairs import no_pairs, pair_table
from genesieve.multiresponse.permutation.shuffles import shuffle_count
from genesieve.multiresponse.principal.choosing import find_path
from genesieve.multiresponse.principal.conditional import ConditionalTests, Genes, apart_from
from genesieve.multiresponse.principal.nulling import Nulling
from genesieve.multiresponse.principal.paths import Path, Step, Stopping
from genesieve.multiresponse.principal.refits import cross_validated_r2, frequencies
from genesieve.multiresponse.principal.regression import fit, linear_model
from genesieve.multiresponse.principal.result import PvaResult
from genesieve.multiresponse.principal.search import Search
from genesieve.multiresponse.principal.stand_ins import stand_ins
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.slopes import mean_slope_weights, slope_frame, strongest_responses
from genesieve.resampling import one_blas_thread, stream, workers
from genesieve.tables import Data, SampleMap

_BUDGET = 1e11  # multiplications for the shuffles of one close decision
_LEAST_SHUFFLES = 39
_USUAL_SUBSAMPLES = 50
_USUAL_FOLDS = 10
_NAMED = 10  # stand-ins in a row of the steps; the gene table has them all
_MOST_REPEATS = 100_000
_QUANTILES = {"5%": 0.05, "25%": 0.25, "50%": 0.5, "75%": 0.75, "95%": 0.95}


@one_blas_thread()
def pva(
    expression: Data,
    responses: Data,
    *,
    rule: str = "permutation",
    level: float | None = None,
    n_genes: int | None = None,
    statistic: str | None = None,
    shuffles: int | None = None,
    stability: int = 0,
    cv: int = 0,
    covariates: Data = None,
    subject: Any = None,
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
    label: str | None = None,
    layer: str | None = None,
    seed: int = 0,
    n_jobs: int = -1,
) -> PvaResult:
    """Find a short list of genes, each of which adds to what the others say about the responses.

    Parameters
    ----------
    expression, responses : path, File, DataFrame, AnnData or array
        Genes, and drugs or traits, measured on the same samples. Gaps are allowed.
    rule : {"permutation", "noise-band"}
        "permutation" holds at `level` the chance of going on when nothing is left. "noise-band" is the published
        rule, and holds no rate.
    level : float, optional
        By default 0.05.
    n_genes : int, optional
        Return this many genes, wherever the rule would have stopped.
    statistic : {"pii", "snr"}, optional
        The score of the broad test, or of the noise band. By default PII, or SNR under the noise band.
    shuffles : int, optional
        How many shuffles of the samples settle a close decision. By default 999 for small data, down to 39.
    stability : int or True
        Repeat the choice on this many subsamples (True: 50), for each gene's selection frequency.
    cv : int or True
        Cross-validate the whole choice with this many folds (True: 10), for each response's R2.
    covariates : path, DataFrame, Series or array, optional
        Tissues, batches or numbers to adjust genes and responses for.
    subject : str, Series or sequence, optional
        The person or animal that each sample comes from, where one gives several: a column of the covariates, or a
        value for each sample. Subsamples and folds then take whole subjects.
    centre, h, transform, normalise, zeros, replicates, response_transform
        How the values are prepared, as in `screen`.
    sample_map, join, annotation, label, layer
        How the tables are read and joined, and how genes are named, as in `screen`.
    seed, n_jobs : int
        The same seed gives the same result with any number of workers. -1 is every core.

    Returns
    -------
    PvaResult
        `selected` and `steps` for the list, `stand_ins` for genes that would do as well, `pairs` for the responses
        that each gene acts on, and `predict` for new samples.

    Examples
    --------
    >>> import genesieve as gs
    >>> made = gs.simulate.multiresponse(samples=60, genes=500, active=3)
    >>> sorted(gs.pva(made.expression, made.responses).selected) == sorted(made.active)
    True
    """
    level = rule_level(rule, level, PVA_RULES)
    statistic = rule_statistic(statistic, level, ("pii", "snr"))
    if level is None and shuffles is not None:
        raise InputError(
            f"The noise band makes no shuffles. Leave out {option('shuffles', bare=True)}, or use the default rule."
        )
    shuffles = check_shuffles(shuffles)
    check_subject(subject, rule, level)
    n_genes = None if n_genes is None else check_count(option("n_genes", bare=True), n_genes)
    stability = _repeats("stability", stability, _USUAL_SUBSAMPLES)
    folds = _repeats("cv", cv, _USUAL_FOLDS)
    problem = load_problem(
        expression,
        responses,
        covariates=covariates,
        subject=subject,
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
    label_column(problem.genes.matrix.annotation.columns, label)
    genes = len(problem.genes.ids)
    independent = problem.samples if problem.subjects is None else int(problem.subjects.max()) + 1
    folds = min(folds, independent) if cv is True else check_count("cv", folds, 0, independent)
    if n_genes is not None and n_genes > min(problem.room, genes):
        raise InputError(
            f"{option('n_genes', n_genes)} is too many: {counted(problem.samples, 'sample')} and "
            f"{counted(genes, 'gene')} leave room for {min(problem.room, genes)}."
        )
    problem.require_copies(1.5 * (1 + workers(n_jobs) * bool(stability or folds)), "PVA")
    with problem.judging_samples():
        search = Search(problem, statistic)
    broad = None if level is None else search.tests(()).given(()).broad
    shuffles = None if broad is None else shuffles or max(shuffle_count(broad, _BUDGET), _LEAST_SHUFFLES)
    settings = Stopping(statistic, level, shuffles, n_genes)
    alone, directions = _each_alone(search, settings)

    path = find_path(search, settings, stream(seed, "pva"))
    chosen = path.genes
    listed = tuple(chosen.tolist())
    substitutes = stand_ins(search.tests(listed), listed)
    fitted = fit(problem, chosen)
    slopes = slope_frame(problem, chosen, fitted.slopes)
    order = strongest_responses(fitted.t)
    columns = _list_columns(problem, path, substitutes) | alone | top_columns(slopes, order, chosen, genes)
    columns = with_direction(columns, directions)
    shares = frequencies(problem, settings, stability, seed) if stability else np.full((2, genes), np.nan)
    columns["frequency"], columns["frequency_with_stand_ins"] = shares
    r2 = cross_validated_r2(problem, settings, folds, seed) if folds else None

    ids = problem.genes.ids
    named = {ids[gene]: ids[substitutes[gene]].tolist() for gene in listed}
    tests, null = _tests(problem, [*path.steps, *([path.next_step] if path.next_step else [])])
    explained = _variance_explained(problem, chosen)
    steps = tests.iloc[: len(chosen)].assign(
        variance_explained=explained,
        cumulative_variance=explained.cumsum(),
        stand_ins=np.array([", ".join(others[:_NAMED]) for others in named.values()], object),
        **{name: columns[name][chosen] for name in ("top_response", "top_slope", "frequency")},
    )
    options = {"rule": rule, "level": level, "n_genes": n_genes, "statistic": statistic, "shuffles": shuffles}
    return PvaResult(
        options={**options, "stability": stability, "cv": folds, "subject": None, "label": label, **problem.options},
        inputs=problem.inputs,
        notes=[*problem.notes, *_notes(problem, settings, path)],
        selected=slopes.index.tolist(),
        **shared_fields(problem, columns),
        pairs=no_pairs() if level is None else _pairs(search.tests(listed), listed, level),
        slopes=slopes,
        response_order=order,
        p_any=path.p_any,
        score_name=statistic if level is None else EVIDENCE,
        steps=steps,
        next_step=tests.iloc[len(chosen) :],
        null=null,
        cv_r2=None if r2 is None else pd.Series(r2, slopes.columns, name="cv_r2"),
        stand_ins=named,
        model=linear_model(problem, chosen, fitted),
    )


def _repeats(what: str, value: int, usual: int) -> int:
    if value is True:
        return usual
    return check_count(what, value, least=2, most=_MOST_REPEATS) if value else 0


def _each_alone(search: Search, rule: Stopping) -> tuple[dict[str, Any], Floats | None]:
    """The gene table's columns that do not depend on the list, and the signs of any tested effects."""
    problem = search.problem
    count = len(problem.genes.ids)
    weights = mean_slope_weights(problem)
    if rule.level is None:
        genes = problem.all_unit_genes()
        scores = Nulling.start(genes, problem.covariance, rule.statistic).scores
        alone = {"score": np.where(scores > 0, scores, np.nan), "effect": effect_names(np.full(count, -1))}
        return alone | {"mean_slope": weights @ genes}, None
    first = search.tests(()).scan(())
    if problem.subjects is None:
        mean_slopes = (weights.astype(np.float32) @ search.pool.values).astype(float)
    else:
        mean_slopes = np.concatenate([weights @ problem.unit_genes(part) for part in problem.genes.parts()])
    return {
        "score": np.maximum(first.by_effect.max(axis=0), 0) / math.log(10),
        "effect": effect_names(first.by_effect.argmax(axis=0)),
        "mean_slope": mean_slopes,
    }, first.directions


def _list_columns(problem: Problem, path: Path, substitutes: dict[int, Ints]) -> dict[str, Any]:
    count = len(problem.genes.ids)
    step = np.full(count, np.nan)
    step[path.genes] = np.arange(1, len(path.steps) + 1)
    stands_in_for = np.full(count, None, object)
    for gene in path.genes[::-1]:
        stands_in_for[substitutes[gene]] = problem.genes.ids[gene]
    return {"selected": ~np.isnan(step), "step": step, "stands_in_for": stands_in_for}


def _pairs(tests: ConditionalTests, listed: Genes, level: float) -> pd.DataFrame:
    """Every listed gene with every response, given the rest of the list."""
    responses = np.arange(len(tests.pool.problem.responses.ids))

    def test(gene: int) -> PairTests:
        residuals = tests.given(apart_from(listed, gene))
        column = tests.pool.values[:, [gene]]
        free = residuals.free(column)
        return pair_tests(residuals, column, free, free, np.zeros_like(responses), responses)

    genes = np.repeat(np.array(listed, np.intp), len(responses))
    return pair_table(tests.pool.problem, genes, np.tile(responses, len(listed)), tests.each(test, listed), None, level)


def _tests(problem: Problem, steps: list[Step]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each step's test, and the quantiles of its null."""
    index = pd.Index(np.arange(1, len(steps) + 1), name="step")
    tests = {"gene": problem.genes.ids[[step.gene for step in steps]].array}
    for name in ("score", "tested_score", "limit", "p"):
        tests[name] = np.array([getattr(step, name) for step in steps], float)
    tests["effect"] = effect_names(np.array([step.effect for step in steps], np.intp))
    quantiles = np.full((len(steps), len(_QUANTILES)), np.nan)
    for row, step in zip(quantiles, steps, strict=True):
        if step.null is not None:
            row[:] = np.quantile(step.null, list(_QUANTILES.values()))
    return pd.DataFrame(tests, index), pd.DataFrame(quantiles, index, list(_QUANTILES))


def _variance_explained(problem: Problem, chosen: Ints) -> Floats:
    y = problem.each_response
    basis = np.linalg.qr(problem.unit_genes(chosen))[0] if len(chosen) else np.empty((len(y), 0))
    return np.square(basis.T @ y).sum(axis=1) / np.vdot(y, y)


def _notes(problem: Problem, rule: Stopping, path: Path) -> list[str]:
    notes = [no_control_note("noise-band", "permutation")] if rule.level is None else problem.test_notes()
    if rule.n_genes is not None and len(path.steps) < rule.n_genes:
        notes.append(f"Stopped at {counted(len(path.steps), 'gene')}: they fit exactly, or they span all other genes.")
    elif rule.n_genes is None and len(path.steps) == problem.room:
        notes.append(f"Stopped at {counted(problem.room, 'gene')}, the most that these samples can fit.")
    return notes
