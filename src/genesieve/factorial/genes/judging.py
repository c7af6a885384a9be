"""Every gene's test for each term and for the whole model."""

from collections.abc import Sequence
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
    p: Floats  # of F alone. A test as a whole is judged by these, as the data chose nothing in them
    sharpened: Floats  # joined with the p-values along the leading directions


def run_gene_tests(models: Sequence[StratumModel]) -> GeneTests:
    """Equations (12) to (15), over the strata that have effects."""
    independent_genes = min(model.independent_genes for model in models)
    residual_df = min(model.noise.regression.residual_df for model in models)

    def judged(broad: Sequence[_Test], narrow: Sequence[_Test] = ()) -> tuple[Floats, Floats, float]:
        """The genes' p and q, and the p of the whole."""
        tests = [*broad, *narrow]
        best = either([test.p for test in tests], len(broad), learn=False)
        bulk = either([test.p for test in broad], len(broad), learn=False)
        whole = whole_p(best, bulk, independent_genes, residual_df)
        p = either([test.sharpened for test in tests], len(broad))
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
    overall = judged(wholes, narrow)
    columns = {"f": np.fmax.reduce([test.f for test in wholes]), "p": overall[0], "q": overall[1]}
    term_p = {}
    for term, tests in by_term.items():
        p, q, term_p[term] = overall if len(by_term) == 1 else judged(tests)
        columns |= {f"p.{term}": p, f"q.{term}": np.maximum(q, columns["q"])}
    return GeneTests(columns, term_p)


def _tested(model: StratumModel, tests: Sequence[Floats]) -> list[_Test]:
    """`tests` are orthonormal rows on the model's coordinates."""
    genes = model.coordinates.shape[1]
    scatter = (model.coordinates / model.noise.variances.mean(axis=0)) @ model.coordinates.T / genes
    leading = {
        number: found
        for number, test in enumerate(tests)
        if genes >= CONSTANTS.least_genes and (found := _leading(model, test, scatter)) is not None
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


def _leading(model: StratumModel, test: Floats, scatter: Floats) -> Floats | None:
    """The part of a test that holds more of the genes' effects than the rest does, and clearly more than noise.

    `scatter` (effects x effects) is the mean product of the genes' coordinates, each gene in its own deviations.
    """
    whitened = model.noise.whitened(test)
    sizes, axes = np.linalg.eigh(whitened @ scatter @ whitened.T)
    leads = sizes > max(sizes.mean(), CONSTANTS.leading_variance * _largest_deviation(model, test) ** 2)
    return span(whitened.T @ axes[:, leads]).T if leads.any() else None


def _largest_deviation(model: StratumModel, test: Floats) -> float:
    """That noise alone has in some direction of a test, by Marchenko and Pastur's law."""
    return float(1 + np.sqrt(len(test) / model.pilot.sure_genes))
