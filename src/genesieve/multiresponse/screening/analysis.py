"""Screening: judge every gene alone against all responses."""

import math
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Floats
from genesieve.cutoffs import elbow
from genesieve.cutoffs.fdr import benjamini_hochberg
from genesieve.enrichment.reading import GeneSets, read_gene_sets
from genesieve.enrichment.responses import screen_sets
from genesieve.labels import label_column
from genesieve.multiresponse.arguments import load_problem
from genesieve.multiresponse.linked import EVIDENCE, effect_names, shared_fields, top_columns, with_direction
from genesieve.multiresponse.options import (
    SCREEN_RULES,
    USUAL_LEVEL,
    check_shuffles,
    check_subject,
    rule_level,
    rule_statistic,
)
from genesieve.multiresponse.pairs import no_pairs
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.scores import STATISTICS, published_scale, scores_of_all, three_scores
from genesieve.multiresponse.screening.leaders import STRONGEST_RESPONSES
from genesieve.multiresponse.screening.result import ScreenResult, rule_notes, strongest_first
from genesieve.multiresponse.screening.testing import Screening, ScreenTests
from genesieve.multiresponse.slopes import leading_responses, marginal_slopes, mean_slope_weights, slope_frame
from genesieve.prepare.scan import in_parts
from genesieve.resampling import one_blas_thread, stream
from genesieve.tables import Data, SampleMap


@one_blas_thread()
def screen(
    expression: Data,
    responses: Data,
    *,
    rule: str = "fdr",
    level: float | None = None,
    statistic: str | None = None,
    shuffles: int | None = None,
    covariates: Data = None,
    subject: Any = None,
    gene_sets: GeneSets = None,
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
) -> ScreenResult:
    """Find every gene that is related to the responses, and which responses it acts on.

    A gene is tested for a broad effect on many responses, a common effect on all alike, and a narrow effect on one.
    docs/methods-responses.md has the equations.

    Parameters
    ----------
    expression, responses : path, File, DataFrame, AnnData or array
        Genes, and drugs or traits, measured on the same samples. Gaps are allowed. A response may also be yes/no, text
        or an ordered category.
    rule : {"fdr", "elbow"}
        "fdr" holds the false-discovery rate at `level`. "elbow" is the published rule, and holds none.
    level : float, optional
        The false-discovery rate, among the genes and among the pairs. By default 0.05.
    statistic : {"pii", "snr", "lms"}, optional
        The score of the broad test, or of the elbow. By default PII, or SNR under the elbow. The table has all three.
    shuffles : int, optional
        How many shuffles of the samples check the broad test. By default 999 for small data, down to 19 for large
        data. The elbow needs none; with some, the result has q-values and pairs all the same.
    covariates : path, DataFrame, Series or array, optional
        Tissues, batches or numbers to adjust genes and responses for.
    subject : str, Series or sequence, optional
        The person or animal that each sample comes from, where one gives several: a column of the covariates, or a
        value for each sample. The responses may vary within a subject or not.
    gene_sets : path, list of paths or dict, optional
        GMT files, or lists of genes by name, to test against the responses: see `.enrichment`.
    centre : {"each-response", "each-sample"}
        What is centred in the responses. The published "each-sample" hides a common effect.
    h : float
        The threshold on the responses' covariance. The published value is 0.005.
    transform : {"auto", "none", "log2", "counts"}
        The expression values' scale. "none" alone leaves them untouched.
    normalise : str or a size factor for each sample
        "auto" levels the samples on their unchanged genes, where they need it. Or "none", "mode", "median", "total",
        "quantile", "quotient", "clr", "tmm"; or your own factors, as a Series or a column's name.
    zeros : {"auto", "missing", "measured"}
        Whether 0 stands for "not measured" in the expression table.
    replicates : str or Series, optional
        Each run's specimen, as a column's name or by sample. Counts are added and other values averaged. "none"
        declares that samples which look like copies are independent.
    response_transform : {"auto", "none", "log2"}
        The responses' scale.
    sample_map : dict or path, optional
        A sample's name in one table, and in the other.
    join : {"name", "position"}
        Pair the tables' samples by name, or in the order in which they stand.
    annotation : path or DataFrame, optional
        Columns to add to the gene table, by gene id.
    label : str, optional
        The annotation column that names genes in figures, lists and the page. By default a column of symbols, if
        there is one; "none" keeps the ids.
    layer : str, optional
        The AnnData layer to read.
    seed, n_jobs : int
        The same seed gives the same result with any number of workers. -1 is every core.

    Returns
    -------
    ScreenResult
        `selected` and `table` for the genes, and `pairs` for which gene acts on which response.

    Examples
    --------
    >>> import genesieve as gs
    >>> mice = gs.datasets.nutrimouse()
    >>> result = gs.screen(mice.expression, mice.responses, covariates=mice.design[["genotype"]])
    >>> best_for_each_response = result.pairs.query("rank == 1")
    >>> len(best_for_each_response)
    21
    """
    level = rule_level(rule, level, SCREEN_RULES)
    statistic = rule_statistic(statistic, level, STATISTICS)
    shuffles = check_shuffles(shuffles)
    check_subject(subject, rule, level)
    collection = read_gene_sets(gene_sets)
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
    values = pd.DataFrame(problem.values, columns=problem.responses.ids, copy=False)
    enrichment, set_notes = screen_sets(
        collection, problem.genes, problem.unit_genes, values, problem.columns, problem.subjects, level or USUAL_LEVEL
    )
    columns, scores = _published_scores(problem, statistic)
    notes = [*problem.notes, *set_notes]

    screening = tests = None
    if level is not None or shuffles is not None:
        with problem.judging_samples():
            screening = Screening.of(problem, statistic)
        tests = screening.gene_tests(shuffles, stream(seed, "screen"))
        shuffles = tests.shuffles
        notes += problem.test_notes()
    columns = _test_columns(tests, genes) | columns
    score_name = statistic if level is None else EVIDENCE
    chosen = columns["above_elbow"].copy() if level is None else columns["q"] <= level

    positions = strongest_first(columns[score_name], chosen)
    found, order = marginal_slopes(problem, positions)
    slopes = slope_frame(problem, positions, found)
    pairs = no_pairs()
    if screening is not None and tests is not None:
        steepest = leading_responses(found, order, min(STRONGEST_RESPONSES, found.shape[1]))
        pairs = screening.pairs(tests.strengths, positions, steepest, level or USUAL_LEVEL)
    columns = {"selected": chosen, **columns, **top_columns(slopes, order, positions, genes)}
    options = {"rule": rule, "level": level, "statistic": statistic, "shuffles": shuffles, "subject": None}
    return ScreenResult(
        options={**options, "label": label, **problem.options},
        inputs=problem.inputs | (collection.inputs if collection else {}),
        notes=[*notes, *rule_notes(level)],
        data_notes=notes,
        selected=slopes.index.tolist(),
        **shared_fields(problem, with_direction(columns, None if tests is None else tests.directions)),
        pairs=pairs,
        slopes=slopes,
        response_order=order,
        p_any=None if tests is None else tests.p_any,
        score_name=score_name,
        tested_by=None if tests is None else EVIDENCE,
        scores=scores,
        enrichment=enrichment,
    )


def _test_columns(tests: ScreenTests | None, genes: int) -> dict[str, Any]:
    if tests is None:
        blank = {name: np.full(genes, np.nan) for name in (EVIDENCE, "p", "q")}
        return blank | {"effect": effect_names(np.full(genes, -1, np.int8))}
    p = np.exp(-tests.evidence)
    return {
        EVIDENCE: tests.evidence / math.log(10),
        "p": p,
        "q": benjamini_hochberg(p),
        "effect": effect_names(tests.effects),
    }


def _published_scores(problem: Problem, statistic: str) -> tuple[dict[str, Any], pd.DataFrame]:
    """The gene table's columns for the three scores and the mean slope, and a row about each score."""
    genes = len(problem.genes.ids)
    scorers = three_scores(problem.standardised, problem.covariance, problem.h)
    weights = mean_slope_weights(problem)
    scores = np.empty((len(scorers), genes))
    mean_slopes = np.empty(genes)

    def score_part(part: slice) -> Floats:
        block = problem.unit_genes(part)
        mean_slopes[part] = weights @ block
        scores[:, part], seconds = scores_of_all(scorers, block)
        return seconds

    seconds = np.sum(list(in_parts(score_part, problem.samples, genes, problem.n_jobs, "Scoring")), axis=0)
    scores *= published_scale(problem.samples)[:, None]
    elbows = np.array([elbow(row) for row in scores])
    above = scores > elbows[:, None]
    columns = dict(zip(STATISTICS, scores, strict=True))
    columns |= {"above_elbow": above[STATISTICS.index(statistic)], "mean_slope": mean_slopes}
    per_score = {"elbow": elbows, "kept": above.sum(axis=1), "seconds": seconds}
    return columns, pd.DataFrame(per_score, index=pd.Index(STATISTICS, name="score"))
