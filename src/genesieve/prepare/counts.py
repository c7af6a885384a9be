"""Read counts: which genes have enough reads."""

from dataclasses import replace

import numpy as np

from genesieve.arrays import Bools, Floats
from genesieve.errors import InputError, listing
from genesieve.prepare.prepared import Prepared
from genesieve.prepare.scan import in_parts

_LEAST_READS = 10
_LEAST_TOTAL = 15
_LARGE_GROUP = 10


def well_read(prepared: Prepared, smallest_group: int, sparse: bool, n_jobs: int) -> Prepared:
    """Set aside the genes with too few reads, and record the samples' depths."""
    matrix = prepared.matrix
    sizes = len(matrix.samples), len(matrix.ids), n_jobs
    has_gaps = prepared.facts.present.min() < len(matrix.samples)

    def counts(part: slice) -> Floats:
        block = prepared.transform.cleaned(matrix.block(part))
        return np.nan_to_num(block) if has_gaps else block

    depths = np.sum(list(in_parts(lambda part: counts(part).sum(axis=1), *sizes, "Counting")), axis=0)
    if not depths.all():
        raise InputError(f"No reads at all in sample {listing(matrix.samples[depths == 0])}. Remove it from the table.")
    enough = in_parts(lambda part: _enough_reads(counts(part), depths, smallest_group, sparse), *sizes, "Filtering")
    return replace(prepared.set_aside(~np.concatenate(list(enough)), "too few reads"), depths=depths)


def _enough_reads(counts: Floats, totals: Floats, smallest_group: int, sparse: bool) -> Bools:
    """Genes with 15 reads in all, and 10 at the median depth in about as many samples as the smallest group has.

    That is the rule of Chen, Lun and Smyth (2016). In a `sparse` table, where a feature is in few samples even where
    it thrives, one read is enough, in a quarter as many samples: at least 3, and at most 10.

    Parameters
    ----------
    counts : (samples, genes), with 0 at gaps
    totals : (samples,)
        The reads in each sample, over all genes.
    """
    needed = float(min(smallest_group, _LARGE_GROUP))
    if sparse:
        needed = min(needed, max(smallest_group / 4, 3))
        is_read = counts > 0
    else:
        needed += 0.7 * (smallest_group - needed)
        is_read = counts >= (_LEAST_READS * totals / np.median(totals))[:, None]
    return (is_read.sum(axis=0) >= needed - 1e-9) & (counts.sum(axis=0) >= _LEAST_TOTAL)
