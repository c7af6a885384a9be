"""What the results of screening and PVA share: selected genes, each with a slope for every response."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.arrays import Ints
from genesieve.errors import check_count, counted
from genesieve.resampling import batches
from genesieve.results import GeneResult


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LinkedResult(GeneResult):
    slopes: pd.DataFrame  # selected genes x responses, in standard deviations of each
    p_any: float | None  # of the best gene, against shuffles; None if there were none

    def links(self, top: int = 5) -> pd.DataFrame:
        """For each selected gene, its `top` steepest responses: `gene`, `response`, `slope` and `direction`."""
        slopes = self.slopes.to_numpy()
        top, flatness = min(check_count("top", top), slopes.shape[1]), -np.abs(slopes)
        columns = np.sort(np.argpartition(flatness, top - 1, axis=1)[:, :top], axis=1)
        order = np.argsort(np.take_along_axis(flatness, columns, axis=1), axis=1, kind="stable")
        columns = np.take_along_axis(columns, order, axis=1)
        rows = np.repeat(np.arange(len(slopes)), top)
        steepest = slopes[rows, columns.ravel()]
        links = {
            "gene": self.slopes.index[rows],
            "response": self.slopes.columns[columns.ravel()],
            "slope": steepest,
            "direction": np.where(steepest > 0, "up", "down"),
        }
        return pd.DataFrame(links).dropna(ignore_index=True)

    def _ranking(self, scores: pd.Series) -> pd.Series:
        """Scores measured from the lowest, with the sign of each gene's mean slope."""
        signed = (scores - scores.min()) * np.where(self.table["mean_slope"] < 0, -1, 1)
        return signed.dropna().sort_values(ascending=False, kind="stable")

    def _selection(self) -> str:
        genes = counted(int((self.table["status"] == "analysed").sum()), "gene")
        sizes = f"{counted(self.slopes.shape[1], 'response')} in {counted(len(self.quality), 'sample')}"
        return f"Selected {len(self.selected):,} of {genes}, against {sizes}."


def top_columns(slopes: pd.DataFrame, positions: Ints, genes: int) -> dict[str, NDArray[Any]]:
    """`top_response` and `top_slope` over all genes, from the slopes of those at `positions`."""
    values = slopes.to_numpy()
    steepest = np.empty(len(values), np.intp)
    for part in batches(len(values), 1024):
        steepest[part] = np.fmax(np.abs(values[part]), -1).argmax(axis=1)
    names, tops = np.full(genes, None, object), np.full(genes, np.nan)
    tops[positions] = values[np.arange(len(values)), steepest]
    names[positions] = np.where(np.isnan(tops[positions]), np.array(None), slopes.columns.to_numpy(object)[steepest])
    return {"top_response": names, "top_slope": tops}
