"""Gene sets against many responses: each set's score is correlated with each response.

The equations are in docs/pathways.md.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from genesieve.arrays import Bools, Floats, Ints, squares
from genesieve.cutoffs.fdr import benjamini_hochberg
from genesieve.enrichment.matching import Matched, match_sets
from genesieve.enrichment.reading import Collection
from genesieve.enrichment.scores import GeneSpread, SetScores, members_of, sampling, set_p
from genesieve.enrichment.table import set_table
from genesieve.linalg import least_squares, span
from genesieve.prepare import Prepared
from genesieve.prepare.grouping import group_sums

ALL_RESPONSES = "all responses"

_PAIR_ROWS = 20_000  # for all single responses together
_LEAST_LISTED = 10


def screen_sets(
    collection: Collection | None,
    genes: Prepared,
    unit_genes: Callable[[slice], Floats],
    responses: pd.DataFrame,
    covariates: Floats,
    subjects: Ints | None,
    level: float,
) -> tuple[pd.DataFrame | None, list[str]]:
    """Test every set against all responses together, and against each. Returns the table, and notes.

    `unit_genes(part)` gives samples x genes, free of the `covariates` (samples x columns), of length 1 and 0 at gaps.
    `responses` is samples x responses, with NaN at gaps. For single responses, q is taken over all pairs of a set
    and a response.
    """
    if collection is None:
        return None, []
    matched = match_sets(collection, genes.ids, genes.matrix.annotation.take(genes.kept))
    members = members_of(matched, genes.ids)
    t, p, slopes = _tests(matched, genes, unit_genes, responses, covariates, subjects)
    in_sets = np.flatnonzero(matched.in_a_set)
    names = np.array(responses.columns, object)

    def rows(which: Ints, sets: Ints, test: str | list[str], p: Floats, q: Floats) -> pd.DataFrame:
        signs = np.sign(t[which, sets])
        leading = members.leading(sets, lambda owners, at: signs[owners] * slopes[which[owners], in_sets[at]])
        described = {"signs": signs, "strongest": names[which].tolist(), "score": np.abs(t[which, sets])}
        return set_table(members, sets, test=test, p=p, q=q, leading=leading, level=level, **described)

    simes = (np.sort(p, axis=0) * len(p) / np.arange(1, len(p) + 1)[:, None]).min(axis=0)
    table = rows(p.argmin(axis=0), np.arange(len(simes)), ALL_RESPONSES, simes, benjamini_hochberg(simes))
    q = benjamini_hochberg(p.ravel()).reshape(p.shape)
    best = np.argsort(p, axis=1, kind="stable")[:, : max(_PAIR_ROWS // len(p), _LEAST_LISTED)]
    which = np.repeat(np.arange(len(p)), best.shape[1])
    sets = best.ravel()
    pairs = rows(which, sets, names[which].tolist(), p[which, sets], q[which, sets])
    table = pd.concat([table, pairs.sort_values("test", kind="stable")], ignore_index=True)
    notes = [matched.note]
    if best.shape[1] < len(simes):
        notes.append(f"For each single response, the table of gene sets lists the best {best.shape[1]:,}.")
    return table, notes


def _tests(
    matched: Matched,
    genes: Prepared,
    unit_genes: Callable[[slice], Floats],
    responses: pd.DataFrame,
    covariates: Floats,
    subjects: Ints | None,
) -> tuple[Floats, Floats, Floats]:
    """t and p (responses x sets) for the effects y'u of the scores u, and the genes' own y'z (responses x genes)."""
    basis = span(np.column_stack([np.ones(len(responses)), covariates]))
    present = responses.notna().to_numpy()
    y = _normal_scores(responses, basis, present)

    sets = SetScores(matched, len(y))
    value_spread = GeneSpread(matched, np.arange(len(y)) if subjects is None else subjects)
    effect_spread = GeneSpread(matched, np.arange(y.shape[1]))
    slopes = np.empty((y.shape[1], len(genes.kept)), np.float32)
    for part in genes.parts():
        values = unit_genes(part)
        slopes[:, part] = y.T @ values
        sets.add(part, values)
        value_spread.add(part, values)
        effect_spread.add(part, slopes[:, part].astype(float))
    scores = sets.scores()
    effects = y.T @ scores
    spread = effect_spread.covariance().diagonal()
    within = value_spread.covariance()

    # The same estimate of noise serves each set's score and the average gene.
    if subjects is None:
        df = np.maximum(present.sum(axis=0) - basis.shape[1] - 1.0, 1)
        sums = present.T @ scores**2
        gene_sums = within.diagonal() @ present
    else:  # a one-sample t test on the subjects' shares in each effect
        df = np.maximum((group_sums(present.astype(float), subjects) > 0).sum(axis=0), 2) - 1.0
        sums = np.array([squares(group_sums(column[:, None] * scores, subjects)) for column in y.T]) * (df + 1)[:, None]
        gene_sums = ((within @ y) * y).sum(axis=0) * (df + 1)
    noise = (sums - effects**2) / df[:, None]
    between = np.maximum(spread - (gene_sums - spread) / df, 0)
    noise = np.maximum(noise, 1e-50)
    total = noise + np.outer(between, sampling(matched.sizes, matched.background.sum()))
    return effects / np.sqrt(total), set_p(effects**2, noise, total, (1, 1), df[:, None]), slopes


def _normal_scores(responses: pd.DataFrame, basis: Floats, present: Bools) -> Floats:
    """The normal quantiles of each response's ranks, free of the covariates, of length 1 and 0 at gaps.

    The t test of a correlation is exact if either variable is normal, and a set's score has outlying samples.
    """
    values = np.nan_to_num(special.ndtri((responses.rank().to_numpy() - 0.5) / present.sum(axis=0)))
    values = (values - basis @ least_squares(basis, values, present)) * present
    sums = squares(values)
    return values / np.sqrt(np.where(sums > 1e-10, sums, np.inf))
