"""What the presenters of gene lists share: names, lists, and the columns that say which gene a row is."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from genesieve.arrays import Ints
from genesieve.labels import label_column
from genesieve.report.explorer import Column
from genesieve.report.jobs.presenter import Presenter
from genesieve.report.jobs.samples import sample_cautions
from genesieve.report.rounding import shortened, significant
from genesieve.results import GeneResult

G = TypeVar("G", bound=GeneResult, covariant=True)

_MOST_ANNOTATIONS = 4
_LONGEST_ANNOTATION = 80
_RANKING_DIGITS = 6  # enrichment tools warn of ties


class GenePresenter(Presenter[G]):
    @abstractmethod
    def weakness(self) -> pd.Series:
        """By gene, smallest for the strongest."""

    def lists(self) -> dict[str, list[str]]:
        table = self.result.table
        return {
            "selected": self.result.selected,
            "lists/background": self.names(table.index[table["status"] == "analysed"]),
            "lists/selected": self.selected_names(),
        }

    def rankings(self) -> dict[str, pd.Series]:
        """By label. Of the genes that share one, the score farthest from 0 stands, as a name may occur only once."""
        ranked = {}
        for name, scores in self.result.rankings().items():
            named = pd.Series(significant(scores.to_numpy(), _RANKING_DIGITS), self.result.labels.loc[scores.index])
            farthest = np.argsort(-np.abs(scores.to_numpy()), kind="stable")
            ranked[name] = named.take(np.sort(farthest[~named.index[farthest].duplicated()]))
        return ranked

    def selected_names(self) -> list[str]:
        return self.names(self.result.selected)

    def cautions(self) -> list[str]:
        return list(sample_cautions(self.result.quality))

    def names(self, genes: Sequence[str] | pd.Index) -> list[str]:
        """The labels of these genes, each once."""
        labels = self.result.labels
        return pd.unique(labels.to_numpy()[labels.index.get_indexer(genes)]).tolist()

    def order(self) -> Ints:
        """The table's rows: the selected genes in their order, then the others from the strongest down."""
        key = self.weakness().rank(method="first", na_option="bottom").to_numpy(copy=True)
        key[self.result.table.index.get_indexer(self.result.selected)] = np.arange(-len(self.result.selected), 0)
        return np.argsort(key)

    def gene_table(self, computed: pd.DataFrame | None = None) -> pd.DataFrame:
        """For genes.tsv. The user's annotation keeps every digit."""
        table = self.result.table
        annotation = self.result.annotation
        computed = table.drop(columns=annotation) if computed is None else computed
        return _beside(shortened(computed), table[annotation])

    def annotated(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table by gene, with the label column in front and the other annotation behind."""
        annotation = self.result.table[self.result.annotation].loc[table.index]
        whole = _beside(shortened(table), annotation)
        if self.label is None:
            return whole
        place = table.shape[1] + self.result.annotation.index(self.label)
        return whole.iloc[:, [place, *(at for at in range(whole.shape[1]) if at != place)]]

    @cached_property
    def label(self) -> str | None:
        return label_column(self.result.annotation, self.result.options.get("label"))

    def columns_around(self, findings: Iterable[Column]) -> Iterator[Column]:
        """For the explorer: the name first and the findings next, so that a narrow screen shows both."""
        table = self.result.table
        noun = self.result.noun
        yield Column(noun, self.result.labels, role="label")
        yield from findings
        yield Column("selected", table["selected"], role="selected")
        if self.label is not None:
            yield Column("id", table.index.to_series(), role="id")
        for name in self.result.annotation[:_MOST_ANNOTATIONS]:
            given = table[name]
            if name != self.label or (given.notna() & (given.astype(str) != self.result.labels)).any():
                yield Column(name, _brief(given), role="annotation")
        aside = table["status"].where(table["status"] != "analysed")
        yield Column("set aside", aside, f"Why a {noun} was not analysed.")


def q_column(values: pd.Series) -> Column:
    return Column("q", values, "The smallest false-discovery rate at which the row would be selected.", "q")


def _beside(computed: pd.DataFrame, annotation: pd.DataFrame) -> pd.DataFrame:
    taken = {name: f"annotation.{name}" for name in annotation if name in computed}
    return pd.concat([computed, annotation.rename(columns=taken)], axis=1)


def _brief(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    text = column.astype("string[pyarrow]")
    return text.mask(text.str.len().fillna(0) > _LONGEST_ANNOTATION, text.str[: _LONGEST_ANNOTATION - 1] + "…")
