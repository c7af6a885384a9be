"""The genes that each set names, found by id or through the annotation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from genesieve.arrays import Bools, Floats, Ints
from genesieve.enrichment.reading import Collection
from genesieve.errors import InputError, counted, listing, option

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEAST_GENES = 5  # in a set, and outside it
_LEAST_MATCHED = 0.05  # of the sets' ids or of the genes, whichever are fewer: under that, matches are coincidences
_NUMERIC_IDS = re.compile(r"entrez|ncbi|gene.?id", re.IGNORECASE)  # other numbers, such as lengths, match by chance
_SEVERAL = ";|///"
_VERSIONED = r"^(?:(ENS[A-Z]*\d+|[NX][MRP]_\d+)\.\d+|(\d+)\.0)$"
_NO_NAME = ["", "-", "---", "NA", "NAN", "NONE", "<NA>"]


@dataclass(frozen=True)
class Matched:
    """The sets that can be tested. Rows that bear one name, such as a gene's probes, share that gene's weight."""

    names: list[str]
    sizes: Ints  # by set: its distinct names that were found
    weights: "csr_array"  # sets x genes: each row adds up to the set's size
    background: Floats  # by gene: its weight among all genes that have a name
    found: dict[str, Any]  # `matched` of the sets' `listed` ids; `matched_by` "id" or a column of the annotation
    note: str

    @cached_property
    def in_a_set(self) -> Bools:
        return np.bincount(self.weights.indices, minlength=len(self.background)) > 0


def match_sets(collection: Collection, ids: pd.Index, annotation: pd.DataFrame) -> Matched:
    """Match by the genes' `ids` or by one column of their `annotation`, whichever finds most, ignoring case."""
    from scipy.sparse import csr_array

    written = np.fromiter(chain.from_iterable(collection.members.values()), object)
    codes, spellings = pd.factorize(written)
    wanted, spelled_as = _keys(spellings)
    listed = pd.Index(pd.unique(wanted), object)
    columns: dict[str | None, Any] = {None: ids} | {
        str(name): column
        for name, column in annotation.items()
        if _NUMERIC_IDS.search(str(name)) or not pd.api.types.is_numeric_dtype(column)
    }
    keyed = {source: _keys(column.tolist()) for source, column in columns.items()}
    found = {source: int(listed.isin(keys).sum()) for source, (keys, _) in keyed.items()}
    source = max(found, key=found.__getitem__)
    if not found[source] or found[source] < _LEAST_MATCHED * min(len(listed), len(ids)):
        raise InputError(
            f"Only {found[source]:,} of the {counted(len(listed), 'id')} in the gene sets are among the analysed "
            f"genes. The sets have {listing(spellings[:3])}, and the genes {listing(ids[:3])}. Use sets for this "
            f"species and kind of id, or give a table of the genes' symbols with {option('annotation')}."
        )

    keys, rows = keyed[source]
    key_codes, known = pd.factorize(keys)
    by_key = csr_array((1 / np.bincount(key_codes)[key_codes], (key_codes, rows)), shape=(len(known), len(ids)))
    owners = np.repeat(np.arange(len(collection.members)), [len(genes) for genes in collection.members.values()])
    by_spelling = np.full(len(spellings) + 1, -1)  # the last is for a missing value's code, -1
    np.maximum.at(by_spelling, spelled_as, pd.Index(known, object).get_indexer(pd.Index(wanted, object)))
    places = by_spelling[codes]
    present = places >= 0
    # With the sets as columns, each row's entries are in order already and need no sorting.
    shape = len(known), len(collection.members)
    members = csr_array((np.ones(present.sum(), bool), (places[present], owners[present])), shape=shape).T.tocsr()
    sizes = np.diff(members.indptr)
    testable = np.flatnonzero(np.minimum(sizes, len(known) - sizes) >= _LEAST_GENES)
    by = "id" if source is None else f"the column {source!r}"
    note = f"Gene sets: {found[source]:,} of their {len(listed):,} ids match analysed genes, by {by}."
    if not len(testable):
        raise InputError(f"{note} But no set has {_LEAST_GENES} such genes and leaves out as many. Use other sets.")
    if small := len(sizes) - len(testable):
        note += f" Not tested, with fewer than {_LEAST_GENES} genes in or outside them: {counted(small, 'set')}."
    names = np.array(list(collection.members), object)[testable].tolist()
    facts = {"matched": found[source], "listed": len(listed), "matched_by": source or "id"}
    weights = members[testable] @ by_key
    return Matched(names, sizes[testable], weights, by_key.sum(axis=0), facts, note)


def _keys(cells: Iterable[object]) -> tuple[NDArray[np.object_], Ints]:
    """Each name in some cells, in capitals and without a version, and its cell.

    A protein group or a probe may have several names. Whole numbers that were read as floats lose their '.0'.
    """
    parts = pc.split_pattern_regex(pa.array(map(str, cells), pa.string()), _SEVERAL)
    keys = pc.replace_substring_regex(pc.utf8_upper(pc.utf8_trim_whitespace(parts.flatten())), _VERSIONED, r"\1\2")
    named = pc.invert(pc.is_in(keys, pa.array(_NO_NAME)))
    return keys.filter(named).to_numpy(zero_copy_only=False), pc.list_parent_indices(parts).filter(named).to_numpy()
