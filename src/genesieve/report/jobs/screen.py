"""Screening."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from genesieve.report.explorer import Column, Explorer
from genesieve.report.jobs import gene_sets
from genesieve.report.jobs.genes import q_column
from genesieve.report.jobs.linked import LinkedPresenter
from genesieve.report.jobs.preparation import preparation_sentences
from genesieve.report.jobs.presenter import Picture
from genesieve.report.jobs.response_methods import screen_sentences
from genesieve.report.jobs.sources import Cite

if TYPE_CHECKING:
    from genesieve.multiresponse import ScreenResult  # noqa: F401 (named in the base class)

_SCORES = {
    "pii": "Predictive information index. For all three scores, larger is stronger.",
    "snr": "Signal-to-noise ratio.",
    "lms": "Likelihood-based marginal screening: the sum of the squared slopes.",
}


class ScreenPresenter(LinkedPresenter["ScreenResult"]):
    remark_on_pairs = (
        "The first 100 for this response, selected or not, and then any for which it is among the clearest."
    )

    def title(self) -> str:
        return f"{self.result.noun.capitalize()}s related to {self.responses()}"

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        return (
            super().tables()
            | gene_sets.tables(result)
            | {"scores": result.scores, "overlap": result.overlap.to_frame()}
        )

    def weakness(self) -> pd.Series:
        return -self.result.table[self.result.score_name]

    def explorer(self) -> Explorer:
        table = self.result.table
        own = [q_column(table["q"])]
        own += [Column(name.upper(), table[name], meaning) for name, meaning in _SCORES.items()]
        return self.linked_explorer(own, gene_sets.columns(self.result, {}))

    def pictures(self) -> Iterator[Picture]:
        from genesieve.plots import screening

        result = self.result
        noun = self.result.noun
        yield from self.linked_pictures(f"Each of the strongest {noun}s is fitted alone.")
        caption = "The elbow is the point farthest below the grey chord, which joins the highest and the lowest score."
        if result.score_name not in _SCORES:
            caption += " These are the published scores and their cut, for comparison: they did not make this list."
        yield Picture("scores", "Sorted scores", caption, partial(screening.score_curves, result=result))
        caption = f"How many {noun}s lie above the elbow of each score, and of which others."
        yield Picture("overlap", "Overlap of the three lists", caption, partial(screening.overlap, result=result))
        yield from gene_sets.pictures(result)

    def methods(self, cite: Cite) -> Iterator[str]:
        yield from preparation_sentences(self.result, cite)
        yield from screen_sentences(self.result, cite)
        yield from gene_sets.sentences(self.result, cite)
