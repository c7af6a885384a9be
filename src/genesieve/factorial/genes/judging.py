"""Every gene's test for each term and for the whole model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from genesieve.arrays import Floats
from genesieve.factorial.genes.constants import CONSTANTS
from genesieve.factorial.genes.fitting import StratumModel
from genesieve.factorial.genes.lists import either, f_tail, q_values, whole_p
from genesieve.linalg import span


@dataclass(frozen=True)
class GeneTests:
    columns: dict[str, Floats]  # of the gene table
    term_p: dict[str, float]  # each term as a whole


@dataclass(frozen=True)
class _Test:
    f: Floats
    p: Floats  # of F alone, by which the test is judged as a whole
    sharpened: Floats  # with the test along the leading directions, which were chosen by the data


def run_gene_tests(models: Sequence[StratumModel]) -> GeneTests:
    independent_genes = min(model.independent_genes for model in models)
    residual_df = min(model.noise.regression.residual_df for model in models)

    def judged(tests: Sequence[_Test], broad: int) -> tuple[Floats, Floats, float]:
        whole = whole_p(either([test.p for test in tests], broad, learn=False), independent_genes, residual_df)
        p = either([test.sharpened for test in tests], broad)
        return p, q_values(p, independent_genes, whole), whole

    wholes, narrow = [], []
    by_term: dict[str, list[_Test]] = {}
    for model in models:
        terms = model.stratum.tests(model.noise.solver[model.stratum.positions])
        rows = [*terms.values(), np.eye(len(model.coordinates))] if len(terms) > 1 else list(terms.values())
        tests = _tested(model, rows)
        wholes.append(tests[-1])
        narrow += tests[:-1]
        for term, test in zip(terms, tests, strict=False):
            by_term.setdefault(term, []).append(test)
    overall = judged([*wholes, *narrow], broad=len(wholes))
    columns = {"f": np.fmax.reduce([test.f for test in wholes]), "p": overall[0], "q": overall[1]}
    term_p = {}
    for term, tests in by_term.items():
        p, q, term_p[term] = overall if len(by_term) == 1 else judged(tests, broad=len(tests))
        columns |= {f"p.{term}": p, f"q.{term}": np.maximum(q, columns["q"])}
    return GeneTests(columns, term_p)


def _tested(model: StratumModel, tests: Sequence[Floats]) -> list[_Test]:
    """`tests` are orthonormal rows on the model's coordinates."""
    leading: Mapping[int, Floats] = {
        number: found for number, test in enumerate(tests) if (found := _leading(model, test)) is not None
    }
    statistics = model.noise.f_tests([*tests, *leading.values()], model.coordinates)
    calibrated = model.noise.calibrated
    p = [calibrated(f_tail(f, rank, df), f * rank) for f, rank, df in statistics[: len(tests)]]
    sharpened = list(p)
    for number, (f, rank, df) in zip(leading, statistics[len(tests) :], strict=True):
        # The directions were chosen for their size, to which correlated noise has added.
        along = calibrated(f_tail(f / _largest_deviation(model, tests[number]), rank, df), f * rank)
        sharpened[number] = either([p[number], along])
    return [_Test(statistics[number][0], p[number], sharpened[number]) for number in range(len(tests))]


def _leading(model: StratumModel, test: Floats) -> Floats | None:
    """The part of a test that holds more of the genes' effects than the rest does, and clearly more than noise."""
    genes = model.coordinates.shape[1]
    if len(test) == 1 or genes < CONSTANTS.least_genes:
        return None
    whitened = model.noise.whitened(test)
    scores = whitened @ model.coordinates / np.sqrt(model.noise.variances.mean(axis=0))
    sizes, axes = np.linalg.eigh(scores @ scores.T / genes)
    leads = sizes > max(sizes.mean(), CONSTANTS.leading_variance * _largest_deviation(model, test) ** 2)
    return span(whitened.T @ axes[:, leads]).T if leads.any() else None


def _largest_deviation(model: StratumModel, test: Floats) -> float:
    """That noise alone has in some direction of a test, by Marchenko and Pastur's law."""
    return float(1 + np.sqrt(len(test) / model.pilot.sure_genes))
