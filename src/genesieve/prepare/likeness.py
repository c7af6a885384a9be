"""What is more alike than it should be: copies of samples or genes, and samples that share an unused label."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints, squares
from genesieve.errors import InputError, counted, listing, option
from genesieve.linalg import indicators, span, without
from genesieve.prepare.prepared import Prepared

_GENES = 500
_LEAST_GENES = 20
_MOST_DISTANCES = 1 << 18  # past 512 samples, evenly spaced ones are checked against all
_MOST_RUNS = 12
# Ratios of mean squared differences. docs/values.md has the smallest that real biological replicates reach.
_RUNS_THROUGHOUT = 0.2
_LONE_COPY = 0.02
_EXACT_COPY = 1e-3
_LEAST_CORRELATION = 0.1


def standard_genes(prepared: Prepared) -> Floats:
    """Samples x up to 500 of the better-measured genes, with mean 0 and deviation 1, and NaN at gaps."""
    facts = prepared.facts
    eligible = prepared.status == 0
    if prepared.transform.offset and eligible.sum() > 4 * _LEAST_GENES:  # counting noise hides a likeness
        eligible &= facts.mean >= np.quantile(facts.mean[eligible], 0.75)
    if prepared.has_gaps:
        eligible &= facts.present >= np.median(facts.present[eligible])
    block = prepared.measured(np.searchsorted(prepared.kept, facts.sampled(eligible, _GENES)))
    block -= np.nanmean(block, axis=0) if prepared.has_gaps else block.mean(axis=0)
    block /= np.maximum(np.sqrt(squares(np.nan_to_num(block) if prepared.has_gaps else block) / len(block)), 1e-300)
    return block


def refuse_copies(prepared: Prepared, genes: Floats, sparse: bool) -> None:
    """Stop at samples that are runs of one specimen, unless the design knows of them. `genes` are `standard_genes`."""
    if genes.shape[1] < _LEAST_GENES or len(genes) < 4:
        return
    pairs = _copies(prepared, _profiles(genes) if sparse else genes)
    if not pairs:
        return
    names = prepared.matrix.samples
    shown = ", ".join(f"{names[one]!r} and {names[other]!r}" for one, other in pairs[:8])
    rest = f", and {counted(len(pairs) - 8, 'more pair')}" if len(pairs) > 8 else ""
    raise InputError(
        f"Some samples are copies or near copies of each other: {shown}{rest}. Taken as independent, they would give "
        f"false genes. If they are runs of one specimen, name each sample's specimen in {option('replicates')} (or "
        f"in {option('subject')}). If one is there by mistake, remove it. If they are independent, use "
        f"{option('replicates', 'none')}."
    )


def _profiles(genes: Floats) -> Floats:
    """Each sample of a sparse table, from 0 and of one length: samples are not alike just because they hold little."""
    heights = genes - np.nanmin(genes, axis=0)
    lengths = np.sqrt(np.nansum(heights**2, axis=1) / genes.shape[1])
    is_telling = np.count_nonzero(heights > 1e-6, axis=1) >= _LEAST_GENES / 2
    return heights / np.where(is_telling, lengths, np.nan)[:, None]


def _copies(prepared: Prepared, genes: Floats) -> list[tuple[int, int]]:
    """Pairs of samples that are far closer to each other than to any other.

    Runs throughout a study show as a step in most samples' sorted distances, with several such clusters in a cell.
    A lone copy must be much closer still, against the usual distance to a nearest neighbour.
    """
    grouping = prepared.grouping
    checked = np.arange(0, len(genes), math.ceil(len(genes) ** 2 / _MOST_DISTANCES))
    distances = _distances(genes, checked)
    count = min(_MOST_RUNS, len(genes) - 1)
    nearest = np.argsort(distances, axis=1)[:, :count]
    near = np.take_along_axis(distances, nearest, axis=1)

    # A step must leave three quarters of the samples beyond it: a few large clusters are batches or subtypes.
    is_step = (near[:, :-1] < _RUNS_THROUGHOUT * near[:, 1:]) & (np.arange(2, count + 1) <= len(genes) / 4)
    runs = np.where(is_step.any(axis=1), is_step.argmax(axis=1) + 1, 0)
    is_run = np.arange(count) < runs[:, None]
    setting = grouping.cells
    if grouping.blocks.size:
        setting = np.unique(np.column_stack([setting, grouping.blocks]), axis=0, return_inverse=True)[1].ravel()
    alike = setting[nearest] == setting[checked, None]
    is_run &= alike
    # A cluster that fills its cell is that cell's biological replicates.
    is_run &= (is_run.sum(axis=1) + 1 < np.bincount(setting)[setting[checked]])[:, None]
    if is_run.any(axis=1).mean() < 0.5:
        is_run[:] = False
    usual = np.median(near[np.arange(len(near)), runs])
    is_copy = is_run | (alike & (near < _LONE_COPY * np.median(near[:, 0])))
    is_copy |= near < _EXACT_COPY * min(usual, np.median(near[:, 0])) + 1e-12 * usual * alike
    if grouping.subjects is not None:
        is_copy &= grouping.subjects[nearest] != grouping.subjects[checked, None]
    rows, ranks = np.nonzero(is_copy)
    return sorted({(min(pair), max(pair)) for pair in zip(checked[rows], nearest[rows, ranks], strict=True)})


def _distances(genes: Floats, checked: Ints) -> Floats:
    """Mean squared differences (checked x all samples) over the genes that both have. Infinite to oneself."""
    present = ~np.isnan(genes)
    if present.all():
        lengths = squares(genes.T)
        distances = (lengths[checked, None] + lengths - 2 * (genes[checked] @ genes.T)) / genes.shape[1]
    else:
        filled = np.where(present, genes, 0)
        cross = filled[checked] @ filled.T
        seen = present.astype(float)
        shared = seen[checked] @ seen.T
        sums = filled[checked] ** 2 @ seen.T + seen[checked] @ (filled**2).T - 2 * cross
        distances = np.where(shared >= _LEAST_GENES / 2, sums / np.maximum(shared, 1), 2.0)
    distances[np.arange(len(checked)), checked] = np.inf
    return np.maximum(distances, 0)


def unused_labels(prepared: Prepared, genes: Floats, columns: Mapping[str, pd.Series]) -> list[str]:
    """Notes on a sheet's `columns` whose labels mark samples that are alike beyond what the model explains.

    With R the residuals (samples x genes, of unit length) and Z the labels' indicators less the model, the share of
    R in the span of Z is k / df for independent samples, k being its rank. The excess gives a correlation.
    """
    grouping = prepared.grouping
    basis = grouping.explained
    candidates = {name: pd.factorize(column, use_na_sentinel=False)[0] for name, column in columns.items()}
    candidates = {name: codes for name, codes in candidates.items() if 2 <= codes.max() < 0.75 * len(codes)}
    if not candidates or grouping.subjects is not None:
        return []
    residuals = without(np.nan_to_num(genes), basis)
    residuals /= np.maximum(np.sqrt(squares(residuals)), 1e-9)
    df = len(basis) - basis.shape[1]
    notes = []
    for name, codes in candidates.items():
        labels = span(indicators(codes), beside=basis)
        rank = labels.shape[1]
        if rank < 2 or rank >= df:
            continue
        share = squares(labels.T @ residuals).mean()
        ratio = (share / rank) / max((1 - share) / (df - rank), 1e-12)
        correlation = (ratio - 1) / (ratio - 1 + len(codes) / (codes.max() + 1))
        # Genes move together, so chance is judged as if there were only a few of them.
        if correlation > _LEAST_CORRELATION and np.log(ratio) > 3 * np.sqrt((2 / rank + 2 / (df - rank)) / 10):
            notes.append(
                f"Samples that share a value of {name!r} are alike (correlation {correlation:.2f}), but the column "
                f"was not used: the samples were taken as independent. If they are repeated measures, the error rate "
                f"holds only with {option('subject', str(name))}. If it is a batch, use {option('blocks', str(name))}."
            )
    return notes


def identical_genes(prepared: Prepared) -> list[str]:
    """A note on the analysed genes whose values equal another's in every sample."""
    facts = prepared.facts
    order = facts.ordered(prepared.status == 0)
    prints = facts.fingerprint[order]
    neighbours = np.flatnonzero(np.diff(prints) <= 1e-12 * np.abs(prints[1:]))
    if not len(neighbours):
        return []
    first = order[neighbours]
    second = order[neighbours + 1]
    same = np.isclose(facts.mean[first], facts.mean[second], rtol=1e-12, atol=0)
    same &= np.isclose(facts.variance[first], facts.variance[second], rtol=1e-9, atol=0)
    if not same.any():
        return []
    pairs = np.sort(np.column_stack([first[same], second[same]]), axis=1)
    example = prepared.matrix.ids[pairs[pairs[:, 0].argmin()]]
    return [
        f"{counted(len(np.unique(pairs)), prepared.word)} have the same values as another in every sample, such as "
        f"{listing(example)}. Each is tested, and counted, on its own."
    ]
