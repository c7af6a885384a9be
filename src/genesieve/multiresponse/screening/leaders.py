"""Which of a screen's pairs get a row, and their places in their responses' lists."""

import numpy as np

from genesieve.arrays import Floats, Ints
from genesieve.multiresponse.slopes import strongest_responses
from genesieve.resampling import batches, in_threads

FIRST_GENES = 100  # that the pairs hold for each response
STRONGEST_RESPONSES = 3  # that they hold for each selected gene, by each of the two slopes

_SORTED_VALUES = 1 << 19  # strengths that one task sorts


def held_pairs(strengths: Floats, selected: Ints, steepest: Ints, n_jobs: int) -> tuple[Ints, Ints, Ints]:
    """Genes, responses and places, sorted by gene. A response's first genes have the place 0: they are ranked later.

    `strengths` is responses x genes. `steepest` is `selected` genes x some responses, which get a row in any case.
    """
    responses, genes = strengths.shape
    first = min(FIRST_GENES, genes)
    strongest = strongest_responses(strengths.take(selected, axis=1).T, STRONGEST_RESPONSES)
    wanted = np.sort(np.hstack([strongest, steepest]).astype(np.intp) * genes + selected[:, None], axis=None)
    wanted = wanted[np.diff(wanted, prepend=-1) > 0]

    def held(some: slice) -> tuple[Ints, Ints]:
        """Cells of `strengths`, counted along its rows, and their places."""
        rows = strengths[some]
        ordered = np.sort(rows)
        leaders = np.flatnonzero(rows >= ordered[:, [-first]])
        if len(leaders) > first * len(rows):  # of genes that tie for the last place, the earliest stay
            leaders = leaders[np.lexsort((-rows.take(leaders), leaders // genes))]
            leaders = leaders[np.arange(len(leaders)) - np.searchsorted(leaders // genes, leaders // genes) < first]
        bounds = np.searchsorted(wanted, genes * np.arange(some.start, some.stop + 1))
        others = wanted[bounds[0] : bounds[-1]] - genes * some.start
        values = np.split(rows.take(others), bounds[1:-1] - bounds[0])
        weaker = np.concatenate([row.searchsorted(own, "right") for row, own in zip(ordered, values, strict=True)])
        is_other = ~np.isin(others, leaders)
        places = np.maximum(genes + 1 - weaker[is_other], first + 1)
        return np.append(leaders, others[is_other]) + genes * some.start, np.append(np.zeros_like(leaders), places)

    pieces = in_threads(held, batches(responses, _SORTED_VALUES // genes), n_jobs, "Ranking")
    cells, places = (np.concatenate(piece) for piece in zip(*pieces, strict=True))
    response, gene = np.divmod(cells, genes)
    order = np.argsort(gene * responses + response)
    return gene[order], response[order], places[order]
