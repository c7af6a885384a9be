"""Principal variable analysis."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from genesieve.report.explorer import Column, Explorer
from genesieve.report.jobs.linked import LinkedPresenter
from genesieve.report.jobs.preparation import preparation_sentences
from genesieve.report.jobs.presenter import Picture
from genesieve.report.jobs.response_methods import pva_sentences
from genesieve.report.jobs.sources import Cite

if TYPE_CHECKING:
    from genesieve.multiresponse import PvaResult  # noqa: F401 (named in the base class)


class PvaPresenter(LinkedPresenter["PvaResult"]):
    remark_on_pairs = "The short list. Each slope holds the rest of the list fixed."

    def title(self) -> str:
        return f"A short list of {self.result.noun}s for {self.responses()}"

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        tables = super().tables() | {"steps": self.labelled(result.steps)}
        return tables if result.cv_r2 is None else tables | {"cv_r2": result.cv_r2.to_frame()}

    def weakness(self) -> pd.Series:
        return -self.result.table["score"]

    def headline_tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        steps = self.result.steps
        shown = {
            result.noun: steps["gene"].map(result.labels),
            "id": steps["gene"] if self.label else None,
            "score": steps["score"],
            "p": steps["p"],
            "variance explained": steps["variance_explained"],
            "frequency": steps["frequency"],
            "stand-ins": [", ".join(self.names(result.stand_ins.get(gene, ()))) or None for gene in steps["gene"]],
        }
        return {
            f"The {result.noun}s, in the order chosen": pd.DataFrame(shown, steps.index)
        } | super().headline_tables()

    def explorer(self) -> Explorer:
        table = self.result.table
        noun = self.result.noun
        replaced = table["stands_in_for"].map(self.result.labels)
        own = [
            Column("step", table["step"], "The place in the list."),
            Column("stands in for", replaced, f"A selected {noun} that this one could replace."),
            Column("score", table["score"], f"Before any {noun} was chosen."),
            Column("frequency", table["frequency"], "The share of subsamples that chose it."),
        ]
        return self.linked_explorer(own, [])

    def pictures(self) -> Iterator[Picture]:
        from genesieve.plots import principal

        result = self.result
        noun = self.result.noun
        yield from self.linked_pictures(f"The {noun}s are fitted together, so each slope holds the others fixed.")
        line = f"A {noun} to the right of the dashed line adds more than chance would."
        if result.options["level"] is None:
            line = "The dashed line is five deviations above the scores below the elbow."
        caption = f"In the order chosen. {line}"
        yield Picture("steps", "Each step against its null", caption, partial(principal.steps, result=result))
        if result.options["stability"]:
            caption = f"One that is seldom chosen itself, but often through a stand-in, marks correlated {noun}s."
            yield Picture("stability", "Stability", caption, partial(principal.stability, result=result))
        if result.cv_r2 is not None:
            caption = "The list was chosen afresh in each fold. At 0 or below, it predicts no better than the mean."
            plot = partial(principal.prediction, result=result)
            yield Picture("prediction", "Prediction of left-out samples", caption, plot)

    def methods(self, cite: Cite) -> Iterator[str]:
        yield from preparation_sentences(self.result, cite)
        yield from pva_sentences(self.result, cite)
