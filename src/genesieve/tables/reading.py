"""One table on its own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genesieve.errors import InputError, listing
from genesieve.tables.loading import load_table
from genesieve.tables.names import repeated
from genesieve.tables.source import Data
from genesieve.tables.table import Axis, orient


def read(
    source: Data,
    samples: Axis | None = None,
    *,
    sheet: str | int | None = None,
    long: Sequence[str] | None = None,
    layer: str | None = None,
) -> pd.DataFrame:
    """Read a table of measurements as samples x variables, with both in the order of the source.

    `samples` is "rows" or "columns"; by default the format or the first heading tells, or else the genes are on the
    longer axis. `sheet` chooses a workbook's sheet, `long` names a long table's sample, variable and value columns,
    and `layer` chooses an AnnData's layer. What was assumed is in the frame's `attrs["notes"]`.
    """
    table = load_table(source, "given", -1, samples=samples, sheet=sheet, long=long, layer=layer)
    found = orient(table, table.naming_alone(), "expression")
    refuse_repeated_samples(table.name, found.names)
    matrix = found.matrix(np.arange(len(found.names)), pd.Index(found.names))
    values = matrix.values if len(matrix.rows) == len(matrix.values) else matrix.values[matrix.rows]
    frame = pd.DataFrame(values, matrix.samples, matrix.ids, copy=False)
    frame.attrs["notes"] = found.notes
    return frame


def refuse_repeated_samples(name: str, samples: list[str]) -> None:
    if samples.count("") > 1:
        raise InputError(f"{name} has {samples.count('')} rows with no sample name. Name them, or remove them.")
    if len(set(samples)) < len(samples):
        raise InputError(
            f"{name} has the sample name {listing(repeated(samples))} more than once. Give each sample its own name. "
            "If these are no samples, say where the samples are with samples='rows' or 'columns'."
        )
