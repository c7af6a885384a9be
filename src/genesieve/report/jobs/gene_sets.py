"""Gene sets in the folder and the page, for the analyses that test them."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from genesieve.report.explorer import Column
from genesieve.report.jobs import sources
from genesieve.report.jobs.genes import q_column
from genesieve.report.jobs.presenter import Picture
from genesieve.report.jobs.sources import Cite
from genesieve.report.rounding import shortened

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult
    from genesieve.multiresponse import ScreenResult

Tested: TypeAlias = "AscaResult | ScreenResult"

_LEADING_SETS = 50  # of each test, in the page, beside those selected
_MOST_IN_PAGE = 3000


def tables(result: Tested) -> dict[str, pd.DataFrame]:
    table = result.enrichment
    return {} if table is None else {"enrichment": shortened(table.assign(leading=_named(result, table["leading"])))}


def columns(result: Tested, titles: Mapping[str, str]) -> list[Column]:
    """`titles` are what the page calls the tests, where that is not their name."""
    table = result.enrichment
    if table is None:
        return []
    place = table.groupby("test", sort=False, observed=True).cumcount()
    place = place[table["selected"] | (place < _LEADING_SETS)]
    table = table.loc[place.nsmallest(_MOST_IN_PAGE).index].sort_values("p", kind="stable")
    noun = result.noun
    return [
        Column("set", table["set"]),
        Column("test", table["test"].map(lambda test: titles.get(test, test)), role="test"),
        Column("direction", table["direction"], "Which way the set moves where it moves most."),
        q_column(table["q"]),
        Column("size", table["size"], f"How many of the set's {noun}s were analysed."),
        Column(f"leading {noun}s", _named(result, table["leading"]), "Those that weigh most, strongest first."),
        Column("strongest in", table["strongest"]),
        Column("p", table["p"], role="p"),
        Column("selected", table["selected"], role="selected"),
        Column("ids", table["leading"].map("\n".join), role="members"),
    ]


def pictures(result: Tested) -> Iterator[Picture]:
    from genesieve.plots.gene_sets import leading_sets

    if result.enrichment is not None:
        caption = "The leading sets of up to six tests. Coloured sets pass the false-discovery rate of their test."
        yield Picture("enrichment", "", caption, partial(leading_sets, result=result), "pathways")


def sentences(result: Tested, cite: Cite) -> Iterator[str]:
    if result.enrichment is not None:
        noun = result.noun
        yield (
            f"Each gene set was scored in each sample as the mean of its standardised {noun}s less that of the others, "
            f"and that score was tested in the same model, which keeps the correlation between its {noun}s. A set also "
            f"had to exceed what as many {noun}s drawn at random would give. The false-discovery rate was controlled "
            f"over the sets ({cite(sources.BENJAMINI)})."
        )


def _named(result: Tested, leading: pd.Series) -> pd.Series:
    labels = result.labels.to_dict()
    return leading.map(lambda genes: ", ".join(dict.fromkeys(labels[gene] for gene in genes)))
