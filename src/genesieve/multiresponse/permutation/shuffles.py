"""The broad test of every gene against shuffled responses."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse.evidence.broad import BroadTest
from genesieve.resampling import batches, in_threads

Value = TypeVar("Value")

FEWEST_SHUFFLES = 19
_USUAL_SHUFFLES = (39, 99, 199, 999)
_HELD_VALUES = 1 << 23  # shuffled directions held at once
_CACHE_VALUES = 1 << 18
_TASK_VALUES = 1 << 18  # scores that one task holds
_THREADED_PRODUCTS = 2e8
_PAIRING_COST = 24  # making the products of a gene's values takes as long as using them in so many shuffles
_MOST_PAIRED = 128  # rows; the products of more do not fit in the cache


def shuffle_count(test: BroadTest, budget: float) -> int:
    """As many shuffles as the budget of multiplications buys."""
    products = test.directions.size * test.genes
    return max([FEWEST_SHUFFLES, *(count for count in _USUAL_SHUFFLES if count * products <= budget)])


def shuffled_orders(rng: np.random.Generator, strata: Ints, count: int) -> Ints:
    """`count` orders of the samples, one a row, in which each sample stays in its stratum."""
    orders = np.empty((count, len(strata)), np.intp)
    orders[:, np.argsort(strata, kind="stable")] = np.argsort(strata + rng.random(orders.shape), axis=1)
    return orders


def shuffled_directions(directions: Floats, basis: Floats, orders: Ints) -> Floats:
    """Shuffles x directions x samples in float32: permuted, then moved the least to lie at right angles to `basis`.

    Projecting instead would shrink some directions, and with them every null score. Reflecting each
    principal vector of the permuted basis onto its partner keeps all lengths and angles.
    """
    single = directions.astype(np.float32)
    moved = np.empty((len(orders), *directions.shape), np.float32)
    for order, rows in zip(orders, moved, strict=True):
        single.take(order, axis=1, out=rows, mode="clip")
    if basis.shape[1] > 1 or np.ptp(basis) > 1e-12:  # a shuffle leaves the mean alone
        left, cosines, right = np.linalg.svd(basis.T @ basis[orders])
        fixed = basis @ left
        mirrors = (fixed + basis[orders] @ right.transpose(0, 2, 1)) / (1 + cosines[:, None, :])
        moved -= (moved @ fixed.astype(np.float32)) @ mirrors.transpose(0, 2, 1).astype(np.float32)
    return moved


@dataclass(frozen=True)
class GeneSource:
    """Genes of length 1 in float32, made when they are needed."""

    count: int
    block: Callable[[slice], Floats]


def shuffled_misses(
    test: BroadTest, genes: GeneSource, orders: Ints, reduce: Callable[[Floats], Value], n_jobs: int
) -> Iterator[tuple[slice, Value]]:
    """For some shuffles and genes at a time, yield the shuffles and `reduce` of the misses (shuffles x genes)."""
    rank, rows = test.directions.shape
    jobs = n_jobs if len(orders) * rank * rows * genes.count > _THREADED_PRODUCTS else 1
    for some in batches(len(orders), min(_HELD_VALUES // (rows * max(rank, 4 * test.basis.shape[1])), 1000)):
        moved = shuffled_directions(test.directions, test.basis, orders[some])
        by_pairs = rows / 2 * (len(moved) * len(test.weights) + _PAIRING_COST)
        paired = by_pairs < len(moved) * rank and rows <= _MOST_PAIRED
        sums = (_by_pairs if paired else _by_projections)(moved, test.weights.astype(np.float32))
        diagonals = test.diagonals(moved)
        width = max(min(_TASK_VALUES // max(len(moved), rows), math.ceil(genes.count / 4)), 256)

        def task(part: slice, sums: Callable[[Floats], Floats] = sums, diagonals: Floats = diagonals) -> Value:
            block = np.ascontiguousarray(genes.block(part))
            return reduce(test.guarded(sums(block), diagonals, block))

        for value in in_threads(task, batches(genes.count, width), jobs, "Shuffling"):
            yield some, value


def _by_projections(moved: Floats, weights: Floats) -> Callable[[Floats], Floats]:
    """From genes (rows x genes) to shuffles x weights x genes: each row of `weights` times the squared projections.

    `moved` is shuffles x directions x rows, and `weights` is weights x directions.
    """
    count, rank, samples = moved.shape

    def sums(genes: Floats) -> Floats:
        result = np.empty((count, len(weights), genes.shape[1]), np.float32)
        for some in batches(count, max(2 * _CACHE_VALUES // max(rank * genes.shape[1], 1), 512 // max(rank, 1))):
            projections = moved[some].reshape(-1, samples) @ genes
            projections *= projections
            np.matmul(weights, projections.reshape(some.stop - some.start, rank, genes.shape[1]), out=result[some])
        return result

    return sums


def _by_pairs(moved: Floats, weights: Floats) -> Callable[[Floats], Floats]:
    """The same sums, as x'Ax with A = D' diag(w) D: one product of A's entries with x_i x_(i + lag).

    By symmetry half of the lags are enough, and so half the multiplications.
    """
    count, _, samples = moved.shape
    lags = np.arange(samples // 2 + 1)[:, None]
    first = np.arange(samples)
    forms = (moved.transpose(0, 2, 1)[:, None] * weights[:, None, :]) @ moved[:, None]
    times = np.where((lags == 0) | (2 * lags == samples), 1, 2).astype(np.float32)
    entries = (forms[..., first, (first + lags) % samples] * times).reshape(count * len(weights), -1)

    def sums(genes: Floats) -> Floats:
        result = np.empty((len(entries), genes.shape[1]), np.float32)
        for part in batches(genes.shape[1], max(_CACHE_VALUES // entries.shape[1], 256)):
            twice = np.concatenate([genes[:, part], genes[:, part]])
            lagged = sliding_window_view(twice, samples, axis=0)[: len(lags)].transpose(0, 2, 1)
            result[:, part] = entries @ (lagged * twice[:samples]).reshape(entries.shape[1], -1)
        return result.reshape(count, len(weights), -1)

    return sums
