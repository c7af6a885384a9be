"""The bootstrap validation of the screening scores."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from genesieve.report.explorer import Explorer, plain_explorer
from genesieve.report.jobs.presenter import BOXES, Picture, Presenter
from genesieve.report.jobs.response_methods import validation_sentences
from genesieve.report.jobs.samples import sample_cautions, sample_picture
from genesieve.report.jobs.sources import Cite

if TYPE_CHECKING:
    from genesieve.multiresponse import ValidationResult  # noqa: F401 (named in the base class)


class ValidationPresenter(Presenter["ValidationResult"]):
    def title(self) -> str:
        return "Which score suits these data"

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        return {
            "runs": result.runs,
            "planted": result.planted,
            "samples": result.quality,
            "sensitivity": result.overview(),
        }

    def headline_tables(self) -> dict[str, pd.DataFrame]:
        return {"Mean sensitivity, by the score whose top genes were planted and their number": self.result.overview()}

    def explorer(self) -> Explorer:
        return plain_explorer("The top genes of each score, which were planted", "planted.tsv", self.result.planted, {})

    def cautions(self) -> list[str]:
        return list(sample_cautions(self.result.quality))

    def pictures(self) -> Iterator[Picture]:
        from genesieve.plots.screening import sensitivities

        yield sample_picture(self.result.quality, pd.DataFrame())
        caption = f"The share of the planted genes that each score found. {BOXES} A score is favoured in its own row."
        yield Picture("sensitivity", "Sensitivity of each score", caption, partial(sensitivities, result=self.result))

    def methods(self, cite: Cite) -> Iterator[str]:
        return validation_sentences(self.result, cite)
