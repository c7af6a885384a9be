"""What to call a gene in a figure."""

import re
from collections.abc import Iterable

import pandas as pd

_SYMBOL_COLUMN = re.compile(r"(gene|hgnc|mgi)?[ ._]?symbols?|(external_)?gene[ ._]?names?", re.IGNORECASE)


def gene_names(table: pd.DataFrame, genes: Iterable[str], brief: bool = False) -> list[str]:
    """The ids, behind their symbols where the annotation has some. `brief` gives the symbol alone."""
    ids = list(genes)
    column = next(filter(_SYMBOL_COLUMN.fullmatch, table.columns), None)
    if column is None:
        return ids
    return [
        gene if pd.isna(symbol) or symbol in ("", gene) else str(symbol) if brief else f"{symbol} ({gene})"
        for gene, symbol in zip(ids, table[column].loc[ids], strict=True)
    ]
