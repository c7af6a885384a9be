"""Read counts: which genes have enough reads."""

from dataclasses import replace

import numpy as np

from genesieve.arrays import Bools, Floats
from genesieve.errors import InputError, listing
from genesieve.prepare.prepared import Prepared
from genesieve.prepare.scan import column_parts

_LEAST_READS = 10
_LEAST_TOTAL = 15
_LARGE_GROUP = 10


def well_read(prepared: Prepared, smallest_group: int, sparse: bool) -> Prepared:
    """Set aside the genes with too few reads, and record the samples' depths."""
    matrix = prepared.matrix
    parts = column_parts(len(matrix.samples), len(matrix.ids))

    def counts(part: slice) -> Floats:
        return prepared.transform.cleaned(matrix.block(part))

    depths = np.sum([np.nansum(counts(part), axis=1) for part in parts], axis=0)
    if not depths.all():
        raise InputError(f"No reads at all in sample {listing(matrix.samples[depths == 0])}. Remove it from the table.")
    enough = np.concatenate([_enough_reads(counts(part), depths, smallest_group, sparse) for part in parts])
    return replace(prepared.set_aside(~enough, "too few reads"), depths=depths)


def _enough_reads(counts: Floats, totals: Floats, smallest_group: int, sparse: bool) -> Bools:
    """Genes with 15 reads in all, and 10 at the median depth in about as many samples as the smallest group has.

    That is the rule of Chen, Lun and Smyth (2016). In a `sparse` table, where a feature is in few samples even where
    it thrives, one read is enough, in a quarter as many samples: at least 3, and at most 10.

    Parameters
    ----------
    counts : (samples, genes)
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
    return (is_read.sum(axis=0) >= needed - 1e-9) & (np.nansum(counts, axis=0) >= _LEAST_TOTAL)
