"""PVA repeated on parts of the samples: how often each gene is chosen, and how well the choice predicts."""

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, option
from genesieve.multiresponse.principal.choosing import find_path
from genesieve.multiresponse.principal.paths import Path, Stopping
from genesieve.multiresponse.principal.regression import fit
from genesieve.multiresponse.principal.search import Search
from genesieve.multiresponse.principal.stand_ins import stand_ins
from genesieve.multiresponse.problem import Problem
from genesieve.resampling import in_threads, stream

_LEFT_OUT = 5  # a subsample lacks one sample in so many


def folds(problem: Problem, count: int, rng: np.random.Generator) -> Ints:
    """Each sample's fold. Whole subjects are dealt, evenly within the strata."""
    subjects = np.arange(problem.samples) if problem.subjects is None else problem.subjects
    strata = problem.strata[np.unique(subjects, return_index=True)[1]]
    fold = np.empty(len(strata), np.intp)
    fold[np.argsort(strata + rng.random(len(strata)))] = (np.arange(len(strata)) + rng.integers(count)) % count
    return fold[subjects]


def _refit(part: Problem, rule: Stopping, rng: np.random.Generator) -> tuple[Search, Path]:
    if part.room < max(rule.n_genes or 0, 2):
        raise InputError(
            f"A resample of {part.samples} samples is too small to choose genes from. Leave out "
            f"{option('stability', bare=True)} and {option('cv', bare=True)}, or use more folds, fewer covariates or "
            f"a smaller {option('n_genes', bare=True)}."
        )
    search = Search(part, rule.statistic)
    return search, find_path(search, rule, rng)


def frequencies(problem: Problem, rule: Stopping, resamples: int, seed: int) -> tuple[Floats, Floats]:
    """Each gene's share of the subsamples that choose it, and of those that choose it or name it as a stand-in.

    Subsamples, because a bootstrap's repeated samples would pass for evidence in the shuffles.
    """

    def choose(number: int) -> tuple[Ints, Ints]:
        rng = stream(seed, "stability", number)
        search, path = _refit(problem.take(np.flatnonzero(folds(problem, _LEFT_OUT, rng))), rule, rng)
        listed = tuple(path.genes.tolist())
        near = stand_ins(search.tests(listed), listed)
        return path.genes, np.unique(np.concatenate([path.genes, *near.values()]))

    counts = np.zeros((2, len(problem.genes.ids)))
    for chosen, near in in_threads(choose, range(resamples), problem.n_jobs, "Resampling"):
        counts[0, chosen] += 1
        counts[1, near] += 1
    return counts[0] / resamples, counts[1] / resamples


def cross_validated_r2(problem: Problem, rule: Stopping, count: int, seed: int) -> Floats:
    """Per response, the share of the held-out squared error that the genes remove. Each fold chooses its own."""
    fold = folds(problem, count, stream(seed, "folds"))

    def errors(number: int) -> Floats:
        training, held_out = (problem.take(np.flatnonzero(rows)) for rows in (fold != number, fold == number))
        chosen = _refit(training, rule, stream(seed, "fold", number))[1].genes
        misses = np.array(
            [
                held_out.values - fit(training, genes).predict(held_out.columns, held_out.gene_values(genes))
                for genes in (chosen, chosen[:0])
            ]
        )
        return np.square(misses).sum(axis=1, where=~np.isnan(misses[0]))

    with_genes, without = np.sum(list(in_threads(errors, range(count), problem.n_jobs, "Cross-validating")), axis=0)
    return 1 - with_genes / np.where(without > 0, without, np.nan)
