"""The record of an ASCA result."""

from genesieve.factorial import AscaResult
from genesieve.factorial.comparisons.geometry import Geometry
from genesieve.factorial.estimates import Estimates
from genesieve.factorial.genes.noise import Noise
from genesieve.factorial.genes.variances import Spread
from genesieve.factorial.model.baseline import Baseline
from genesieve.factorial.model.regression import Regression
from genesieve.storage.records.asca_format_1 import from_format_1
from genesieve.storage.records.common import GENE_KEYS, Format
from genesieve.storage.records.gene_sets import SET_MODEL

_REGRESSION_KEYS = {
    "basis": "rows x orthonormal columns: those removed, then the effects",
    "effects": "how many are effects",
    "subjects": "by row, whose own level is removed",
    "root_weights": "by row",
}
_SPREAD_KEYS = {"df": "of the prior on a group's variance about its gene's", "skewness": "of the noise, squared"}
_NOISE_KEYS = {
    "regression": "the stratum's weighted design",
    "solver": "all coefficients x effects",
    "shape": "effects x effects: their covariance per unit of variance",
    "with_between": "effects x all coefficients: their covariance with those between subjects, likewise",
    "groups": "by row, the group whose variance it has",
    "variances": "groups x genes",
    "group_df": "groups x genes, or x 1: the residual degrees of freedom",
    "gene_df": "by gene, or one for all: those of the moderated variance",
    "spread": "how far a gene's variance differs between groups",
    "incomplete": "the genes with gaps",
    "present": "rows x those genes",
    "one_group": "by gene: the most that one group holds of its effects; nothing, if every test is calibrated",
    "calibration": "p-values by the F distribution, and what shuffles made of them; or nothing",
}
_ESTIMATES_KEYS = {
    "kept": "the analysed genes' rows in the table",
    "intercept": "by gene",
    "coefficients": "model columns x genes",
    "centre": "the model's mean row",
    "level_variance": "by gene, of its fitted value at that row; nothing, where the last stratum gives it",
    "absent": "cells x genes: the gene has no value there, or no read",
    "bounded": "whether an absence is evidence of a low level",
    "metric": "takes coefficients to coordinates in which a gene's squared length is its weighted variation",
    "noise": "each stratum's share in the uncertainty",
    "independent_genes": "how many independent genes the genes are worth; nothing, from format 1",
}
_BASELINE_KEYS = {
    "course": "the time or dose",
    "start": "its level, or value, at the baseline",
    "arm": "the factor whose levels share the baseline",
    "label": "that factor's level in the baseline's samples",
    "own": "whether no other sample has that label",
}
_GEOMETRY_KEYS = {
    "cells": "the combinations of levels that have samples",
    "patterns": "cells x coefficients: the model's rows, before they are multiplied by numeric variables",
    "variables": "of each coefficient's term",
    "multipliers": "the numeric variables in each coefficient's column",
    "centres": "the mean of each numeric variable",
    "knots": "by factor that is fitted as a curve: the knots of its natural cubic spline",
    "baselines": "those that all arms share",
}
_KEYS = GENE_KEYS | {
    "terms": "a row for each term",
    "limits": "a published rule's limits, by term",
    "scores": "a row for each term, component and sample",
    "scree": "a row for each term and component",
    "design": "the model's variables by sample",
    "geometry": "the model's cells and rows",
    "contrasts": "by name: the comparisons that were asked for",
    "set_model": "what gives the tests of gene sets, where there are any",
    "estimates": "what gives means and further comparisons",
    "term_loadings": "by term: kept components x analysed genes",
    "loading_errors": "their standard errors, where they were asked for",
    "gene_model": "what the gene model found in the samples; nothing, from format 1",
    "data_notes": "the notes that hold under any rule",
    "shuffled_limits": "by shuffle rule: levels x terms",
}


_GEOMETRY = Format(Geometry, _GEOMETRY_KEYS, {"baselines": Format(Baseline, _BASELINE_KEYS)})
_NOISE = Format(
    Noise, _NOISE_KEYS, {"regression": Format(Regression, _REGRESSION_KEYS), "spread": Format(Spread, _SPREAD_KEYS)}
)
_ESTIMATES = Format(Estimates, _ESTIMATES_KEYS, {"noise": _NOISE})
ASCA = Format(
    AscaResult, _KEYS, {"geometry": _GEOMETRY, "estimates": _ESTIMATES, "set_model": SET_MODEL}, from_format_1
)
