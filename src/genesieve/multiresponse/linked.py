"""What the results of screening and PVA share: selected genes, each with a slope for every response."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.arrays import Floats, Ints
from genesieve.errors import check_count, counted
from genesieve.multiresponse.evidence.residuals import EFFECTS
from genesieve.multiresponse.permutation.strata import is_factor
from genesieve.multiresponse.problem import Problem
from genesieve.multiresponse.slopes import leading_responses
from genesieve.prepare import as_factor, as_numbers
from genesieve.results import GeneResult

EVIDENCE = "evidence"  # the `score_name` of the default rules


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LinkedResult(GeneResult):
    pairs: pd.DataFrame  # tests of single genes against single responses; no rows under a published rule
    slopes: pd.DataFrame  # selected genes x responses, in standard deviations of each
    response_order: Ints  # selected genes x some columns of `slopes`, by falling |t|; none if |slope| gives that order
    p_any: float | None  # of the best gene, allowing for the number of genes; None under a published rule
    score_name: str  # what the genes were selected by: "evidence", "pii", "snr" or "lms"
    covariates: pd.DataFrame  # by sample, with factors as categories

    def links(self, top: int = 5) -> pd.DataFrame:
        """Each selected gene's strongest responses.

        They are ordered by the slope over its standard error, so that a barely measured response does not lead by
        chance. For what a gene does to one response in particular, see `pairs`.

        Parameters
        ----------
        top : int
            How many responses to give for each gene. Past the twentieth, they follow by their slopes.

        Returns
        -------
        pandas.DataFrame
            `gene`, `response`, `slope`, and `direction`: "up" or "down".

        Examples
        --------
        >>> import genesieve as gs
        >>> mice = gs.datasets.nutrimouse()
        >>> list(gs.screen(mice.expression, mice.responses).links(top=2).columns)
        ['gene', 'response', 'slope', 'direction']
        """
        slopes = self.slopes.to_numpy()
        top = min(check_count("top", top), slopes.shape[1])
        columns = leading_responses(slopes, self.response_order, top).ravel()
        rows = np.repeat(np.arange(len(slopes)), top)
        links = {
            "gene": self.slopes.index[rows],
            "response": self.slopes.columns[columns],
            "slope": slopes[rows, columns],
            "direction": np.where(slopes[rows, columns] > 0, "up", "down"),
        }
        return pd.DataFrame(links).dropna(ignore_index=True)

    def _ranking(self, scores: pd.Series) -> pd.Series:
        """Scores measured from the lowest, with the sign of each gene's strongest effect."""
        is_recorded = "direction" in self.table and "direction" not in self.annotation  # format 1 has none
        signs = self.table["direction" if is_recorded else "mean_slope"]
        signed = (scores - scores.min()) * np.where(signs < 0, -1, 1)
        return signed.dropna().sort_values(ascending=False, kind="stable")

    def _selection(self) -> str:
        genes = counted(int((self.table["status"] == "analysed").sum()), self.preparation.get("noun", "gene"))
        sizes = f"{counted(self.slopes.shape[1], 'response')} in {counted(len(self.quality), 'sample')}"
        return f"Selected {len(self.selected):,} of {genes}, against {sizes}."


def shared_fields(problem: Problem, columns: dict[str, Any]) -> dict[str, Any]:
    """The fields that describe the data, and the gene table with these `columns`."""
    return {
        "table": problem.genes.table(columns),
        "annotation": problem.genes.annotation_columns(columns),
        "quality": problem.quality,
        "preparation": problem.genes.decisions | {"logged_responses": problem.responses.decisions.get("logged", [])},
        "covariates": _covariates(problem),
    }


def _covariates(problem: Problem) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for (name, column), block in zip(
        () if problem.sheet is None else problem.sheet.items(), problem.covariates, strict=True
    ):
        if is_factor(block):
            factor = as_factor(column)
            columns[str(name)] = pd.Categorical.from_codes(factor.codes, factor.levels)
        else:
            columns[str(name)] = as_numbers(column)
    return pd.DataFrame(columns, problem.genes.matrix.samples.rename("sample"))


def effect_names(effects: Ints) -> pd.Categorical:
    """From positions in EFFECTS, with -1 for none."""
    return pd.Categorical.from_codes(effects, EFFECTS, validate=False)


def with_direction(columns: dict[str, Any], tested: Floats | None) -> dict[str, Any]:
    """Add `direction`: the sign of a gene's strongest tested effect, or else of its top slope, or its mean slope."""
    if tested is None:
        tested = np.where(np.isnan(columns["top_slope"]), columns["mean_slope"], columns["top_slope"])
    return columns | {"direction": np.where(tested < 0, -1, 1)}


def top_columns(slopes: pd.DataFrame, order: Ints, positions: Ints, genes: int) -> dict[str, NDArray[Any]]:
    """`top_response` and `top_slope` over all genes, from the slopes of those at `positions`."""
    values = slopes.to_numpy()
    strongest = leading_responses(values, order, 1)[:, 0]
    tops = np.full(genes, np.nan)
    tops[positions] = values[np.arange(len(values)), strongest]
    names = np.full(genes, None, object)
    names[positions] = np.where(np.isnan(tops[positions]), np.array(None), slopes.columns.to_numpy(object)[strongest])
    return {"top_response": names, "top_slope": tops}
