"""The responses on the covariates and the listed genes, each response on the samples that have it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.linalg import least_squares, weighted_grams
from genesieve.multiresponse import constants
from genesieve.multiresponse.permutation.strata import is_factor
from genesieve.multiresponse.principal.linear_model import LinearModel
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.standardise import LEAST_SPREAD, adjust, inverse_root, presence
from genesieve.prepare import as_factor, as_numbers

_RIDGE = 1e-10  # lets what a response's samples cannot determine drop out of its fit
_LEAST_VARIANCE = 1e-12


@dataclass(frozen=True)
class ListFit:
    gene_means: Floats
    intercept: Floats  # at the genes' means
    covariates: Floats  # model columns x responses
    genes: Floats  # genes x responses: the shrunk slopes
    slopes: Floats  # by least squares, in standard deviations of each; NaN where a response's samples cannot tell
    t: Floats  # those over their standard errors

    def predict(self, columns: Floats, genes: Floats) -> Floats:
        return self.intercept + columns @ self.covariates + np.nan_to_num(genes - self.gene_means) @ self.genes


def fit(problem: Problem, chosen: Ints) -> ListFit:
    """Y = intercept + covariates + the `chosen` genes, each less its mean. A gene's gap takes its covariates' fit."""
    fixed = np.column_stack([np.full(problem.samples, problem.samples**-0.5), problem.basis])
    raw = problem.gene_values(chosen)
    genes, gene_means = _centred(raw)
    gaps = np.isnan(genes)
    genes[gaps] = 0
    genes[gaps] = (fixed @ least_squares(fixed, genes, ~gaps))[gaps]
    values, means = _centred(problem.values)
    present = ~np.isnan(values)
    per_gene = inverse_root(_variances(problem, raw))
    per_response = np.sqrt(_variances(problem, problem.values))
    slopes, t, shrunk = _slopes(fixed, genes * per_gene, problem.each_response, present)
    shrunk *= np.outer(per_gene, per_response)
    rest = np.where(present, values - genes @ shrunk, 0)
    base = np.column_stack([np.ones(problem.samples), problem.columns])
    effects = np.linalg.lstsq(base, fixed, rcond=None)[0] @ least_squares(fixed, rest, present)
    return ListFit(gene_means, means + effects[0], effects[1:], shrunk, slopes, t)


def _slopes(fixed: Floats, genes: Floats, responses: Floats, present: Bools) -> tuple[Floats, Floats, Floats]:
    """Genes x responses: the least-squares slopes, their t statistics, and the shrunk slopes.

    The `responses` are free of the orthonormal columns `fixed`, have deviation 1, and are 0 at gaps.
    """
    count = genes.shape[1]
    moments = responses.T @ genes
    whole = _adjusted_grams(fixed, genes, np.ones((len(genes), 1), bool))
    grams = whole if present.all() else _adjusted_grams(fixed, genes, present)
    ridge = _RIDGE * len(genes) * np.eye(count)
    inverses = np.linalg.inv(grams + ridge)
    slopes = (inverses @ moments[..., None])[..., 0]
    sizes = present.sum(axis=0)
    freedom = sizes - fixed.shape[1] - count
    left = (squares(responses) - (slopes * moments).sum(axis=1)) / np.maximum(freedom, 1)
    noise = np.where(freedom > 0, np.maximum(left, _LEAST_VARIANCE), 1)
    # A gene may stand out in one sample only. For a response that lacks the sample, its slope would be noise, and huge.
    factors = np.einsum("jgg->jg", inverses)
    is_known = factors * (LEAST_SPREAD * sizes / len(genes))[:, None] < np.diag(np.linalg.inv(whole[0] + ridge))
    slopes = np.where(is_known & (freedom > 0)[:, None], slopes, np.nan)
    t = slopes / np.sqrt(np.abs(factors) * noise[:, None])
    return slopes.T, t.T, shrunk_slopes(grams / noise[:, None, None], moments / noise[:, None]).T


def _adjusted_grams(fixed: Floats, genes: Floats, present: Bools) -> Floats:
    """Responses x genes x genes: the genes' products over each response's samples, with `fixed` projected out there."""
    width = fixed.shape[1]
    found = []
    for _, grams in weighted_grams(np.hstack([fixed, genes]), present):
        crossed = grams[:, :width, width:]
        explained = np.linalg.solve(grams[:, :width, :width] + _RIDGE * np.eye(width), crossed)
        found.append(grams[:, width:, width:] - crossed.transpose(0, 2, 1) @ explained)
    return np.concatenate(found)


def shrunk_slopes(precisions: Floats, scores: Floats) -> Floats:
    """Equation 14, responses x genes: posterior means, where gene g's slope on response j has the variance a_g c_j.

    `precisions` (responses x genes x genes) and `scores` (responses x genes) are X'X and X'y over the noise variance.
    a and c are fitted by the fixed point of MacKay (1992), and c is drawn towards 1 by one made-up slope.
    """
    responses, genes = scores.shape
    by_gene = np.full(genes, 1 / max(genes, 1))
    by_response = np.ones(responses)
    for _ in range(constants.SHRINKAGE_ROUNDS):
        prior = np.outer(by_response, by_gene)
        posterior = np.linalg.inv(precisions + np.eye(genes) / prior[:, None, :])
        slopes = (posterior @ scores[..., None])[..., 0]
        determined = np.maximum(1 - np.einsum("jgg->jg", posterior) / prior, _LEAST_VARIANCE)
        by_gene = np.maximum((slopes**2 / by_response[:, None]).sum(axis=0) / determined.sum(axis=0), _LEAST_VARIANCE)
        by_response = ((slopes**2 / by_gene).sum(axis=1) + 1) / (determined.sum(axis=1) + 1)
    return slopes


def _centred(values: Floats) -> tuple[Floats, Floats]:
    means = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    return values - means, means


def _variances(problem: Problem, values: Floats) -> Floats:
    """Of each column, after the covariates."""
    sums = adjust(values.copy(), problem.basis, presence(values))[1]
    return sums / np.maximum((~np.isnan(values)).sum(axis=0) - 1, 1)


def linear_model(problem: Problem, chosen: Ints, fitted: ListFit) -> LinearModel:
    """The fit with labels, and with the covariates' effects by level and by unit rather than by model column."""
    genes = problem.genes.ids[chosen].rename("gene")
    responses = problem.responses.ids.rename("response")
    intercept = fitted.intercept - fitted.gene_means @ fitted.genes
    level_effects = {}
    slopes = {}
    start = 0
    for (name, column), block in zip(
        () if problem.sheet is None else problem.sheet.items(), problem.covariates, strict=True
    ):
        effects = block @ fitted.covariates[start : start + block.shape[1]]
        start += block.shape[1]
        if is_factor(block):
            factor = as_factor(column)
            examples = np.unique(factor.codes, return_index=True)[1]
            level_effects[str(name)] = pd.DataFrame(effects[examples], pd.Index(factor.levels, name="level"), responses)
        else:
            numbers = as_numbers(column)
            slope = slopes[str(name)] = (effects[numbers.argmax()] - effects[numbers.argmin()]) / np.ptp(numbers)
            intercept = intercept + effects[0] - numbers[0] * slope
    slope_values = np.reshape(list(slopes.values()), (len(slopes), len(responses)))
    return LinearModel(
        intercept=pd.Series(intercept, responses, name="intercept"),
        coefficients=pd.DataFrame(fitted.genes, genes, responses),
        gene_means=pd.Series(fitted.gene_means, genes, name="mean"),
        level_effects=level_effects,
        covariate_slopes=pd.DataFrame(slope_values, pd.Index(list(slopes), dtype=str, name="covariate"), responses),
        transform=problem.genes.transform,
        response_transform=problem.responses.transform,
        logged=problem.responses.decisions.get("logged", []),
        anchors=problem.genes.anchors(),
    )
