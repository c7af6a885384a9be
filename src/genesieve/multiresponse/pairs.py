"""The table of pairs: which gene acts on which response."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.cutoffs.fdr import benjamini_hochberg
from genesieve.multiresponse.evidence.pair_tests import PairTests
from genesieve.multiresponse.evidence.tails import correlation_evidence
from genesieve.multiresponse.problem import Problem

_COLUMNS = {
    "gene": "category",
    "response": "category",
    "rank": "int32",
    "n": "int32",
    "slope": "float32",
    "error": "float32",
    "p": "float64",
    "q": "float64",
    "selected": "bool",
    "marginal_slope": "float32",
    "marginal_p": "float64",
}
_MOST_EXACT = 100_000  # rows; a longer table is rounded, which halves it in a folder


def no_pairs() -> pd.DataFrame:
    return _empty_table().copy()


@cache
def _empty_table() -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in _COLUMNS.items()})


def pair_table(
    problem: Problem, gene: Ints, response: Ints, tests: Iterable[PairTests], places: Ints | None, level: float
) -> pd.DataFrame:
    """The table of the pairs (`gene[i]`, `response[i]`), whose `tests` come in pieces.

    A pair with a positive place has that rank, and the others are ranked by p ahead of those. q counts every gene
    with every response, and takes the p of a pair that is not in the table for 1.
    """
    tests = list(tests)
    if not len(gene):
        return no_pairs()
    found = {name: np.concatenate([piece[name] for piece in tests]) for name in tests[0]}
    places = np.zeros(len(gene), np.intp) if places is None else places
    found["evidence"] = correlation_evidence(found["guarded_r"], found["dimensions"])
    order = np.argsort(-found["evidence"], kind="stable")
    for key in (places, response):  # NumPy sorts small integers by radix, which is far quicker than `lexsort`
        order = order[np.argsort(key[order].astype(np.min_scalar_type(key.max())), kind="stable")]
    order = order[~np.isnan(found["slope"][order])]
    gene = gene[order]
    response = response[order]
    found = {name: values[order] for name, values in found.items()}
    in_table = np.arange(len(order)) - np.searchsorted(response, np.arange(len(problem.responses.ids)))[response] + 1
    p = np.exp(-found["evidence"])
    all_pairs = len(problem.genes.ids) * len(problem.responses.ids)
    q = np.minimum(benjamini_hochberg(p) * all_pairs / max(len(p), 1), 1)
    per_deviation = 1 / np.sqrt(problem.genes.facts.present[problem.genes.kept[gene]] - 1)
    held, codes = np.unique(gene, return_inverse=True)
    columns = {
        "gene": pd.Categorical.from_codes(codes, problem.genes.ids[held].rename(None)),
        "response": pd.Categorical.from_codes(response, problem.responses.ids.rename(None)),
        "rank": np.maximum(places[order], in_table),
        "n": _shared_samples(problem, held, codes, response),
        "slope": found["slope"] * per_deviation,
        "error": found["error"] * per_deviation,
        "p": p,
        "q": q,
        "marginal_slope": found["marginal_slope"] * per_deviation,
        "marginal_p": np.exp(-correlation_evidence(found["marginal_r"], found["marginal_dimensions"])),
    }
    if len(p) > _MOST_EXACT:
        columns |= {name: _shortened(columns[name]) for name, dtype in _COLUMNS.items() if dtype.startswith("float")}
    columns["selected"] = columns["q"] <= level
    return pd.DataFrame({name: columns[name].astype(dtype, copy=False) for name, dtype in _COLUMNS.items()})


def _shortened(values: Floats) -> Floats:
    """Rounded to 12 binary digits, between three and four decimal ones."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.round(fractions * 4096) / 4096, exponents)


def _shared_samples(problem: Problem, held: Ints, gene: Ints, response: Ints) -> Ints:
    """For the pairs (`held[gene[i]]`, `response[i]`)."""
    has_response = ~np.isnan(problem.values)
    if not problem.genes.has_gaps:
        return has_response.sum(axis=0)[response]
    has_gene = ~np.isnan(problem.gene_values(held))
    return (has_gene.T.astype(np.float32) @ has_response.astype(np.float32))[gene, response].astype(np.intp)
