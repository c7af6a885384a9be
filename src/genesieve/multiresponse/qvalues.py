"""False-discovery rates from the scores of all genes, pooled over shuffles."""

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse.scores import Score
from genesieve.multiresponse.shuffles import GeneSource, exceedance_p, lowered, null_sums

_DROPPED_BITS = 13  # of a float32, which leaves 1,024 bins to each doubling of a score
_BINS = 1 << (31 - _DROPPED_BITS)


def q_values(observed: Floats, score: Score, genes: GeneSource, orders: Ints, n_jobs: int) -> tuple[Floats, float]:
    """Each gene's q-value, and the p-value of the best gene against each shuffle's best.

    Correlated genes reach high scores together, so pooling alone selects from noise too often. No q-value is
    therefore smaller than that p-value, which is exact.
    """

    def tally(sums: Floats) -> tuple[Ints, Floats]:
        scores = score.from_sums(sums)
        return np.bincount(_bins(scores, score.floor).ravel()), scores.max(axis=1)

    counts, best = np.zeros(_BINS, np.int64), np.zeros(len(orders))
    for some, (found, largest) in null_sums(score, genes, orders, tally, n_jobs):
        counts[: len(found)] += found
        best[some] = np.maximum(best[some], largest)
    p_any = float(exceedance_p(observed.max(), best, score.floor))

    rising = np.argsort(observed)
    expected = np.cumsum(counts[::-1])[::-1][_bins(lowered(observed[rising], score.floor), score.floor)] / len(orders)
    q = np.empty(len(observed))
    q[rising] = np.minimum.accumulate(expected / np.arange(len(observed), 0, -1))
    return q.clip(p_any, 1), p_any


def _bins(scores: Floats, floor: float) -> Ints:
    """Positive floats sort as their bits do, so the leading bits are bins of equal relative width."""
    gains = np.subtract(scores, floor, out=np.empty(scores.shape, np.float32), casting="same_kind")
    bits = np.abs(gains, out=gains).view(np.int32)
    return np.right_shift(bits, _DROPPED_BITS, dtype=np.intp)
