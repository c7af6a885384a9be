"""How classes of genes, and single genes, move over the design."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, check_count, counted, listing
from genesieve.plots.cells import Profiles, along, levels_of
from genesieve.plots.naming import gene_names
from genesieve.plots.sheet import Sheet
from genesieve.plots.style import plain

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult

_MOST_GENES = 60


def classes(sheet: Sheet, result: "AscaResult", top: int = 6, x: str | None = None) -> None:
    numbers = result.table["class"].to_numpy(int, na_value=0)[result.estimates.kept]
    shown = range(1, min(check_count("top", top), numbers.max()) + 1)
    if not shown:
        return sheet.message("No two selected genes share a pattern." if result.selected else "No gene was selected.")
    x = _along(result, x)
    profiles = Profiles(_settings(result, x), x)
    for ax, number in zip(profiles.panels(sheet, len(shown), 3.4, 1.7), shown, strict=True):
        fitted = _fitted(result, np.flatnonzero(numbers == number), x)
        shapes = (fitted - fitted.mean(axis=0)) / np.maximum(fitted.std(axis=0), 1e-150)
        mean, spread = shapes.mean(axis=1), shapes.std(axis=1)
        profiles.draw(sheet, ax, mean, mean - spread, mean + spread)
        ax.set_title(f"Class {number}: {counted(shapes.shape[1], 'gene')}")
    for ax in sheet.axes[:: sheet.columns]:
        ax.set_ylabel("Standardised mean")
    return None


def genes(sheet: Sheet, result: "AscaResult", ids: str | Sequence[str] | None = None, x: str | None = None) -> None:
    chosen = result.selected[:6] if ids is None else [ids] if isinstance(ids, str) else list(map(str, ids))
    if not chosen:
        return sheet.message("No gene was selected.")
    check_count("The number of genes in a figure", len(chosen), most=_MOST_GENES)
    positions = result.table.index[result.estimates.kept].get_indexer(chosen)
    if (positions < 0).any():
        absent = listing(np.array(chosen)[positions < 0])
        raise InputError(f"No analysed gene has the id {absent}. Take ids from the index of the result's table.")
    x = _along(result, x)
    profiles, noise = Profiles(_settings(result, x), x), result.estimates.noise[0]
    # The result's own means have gaps where a gene has no value in a cell.
    means = result.means.loc[chosen].to_numpy() if x in result.cells else _fitted(result, positions, x).T
    spreads = np.sqrt(noise.residual[positions] / np.maximum(noise.residual_df[positions], 1))
    axes = profiles.panels(sheet, len(chosen), 3.4, 1.7)
    for ax, name, mean, spread in zip(axes, gene_names(result.table, chosen), means, spreads, strict=True):
        profiles.draw(sheet, ax, mean, mean - spread, mean + spread)
        ax.set_title(plain(name, 25))
    for ax in axes[:: sheet.columns]:
        ax.set_ylabel("Fitted mean")
    return None


def _along(result: "AscaResult", given: str | None) -> str:
    """A numeric variable that stands alone beside factors is a covariate, and is held at its mean."""
    crossed = {name for names in result.estimates.variables if len(names) > 1 for name in names}
    names = [name for name in result.design if levels_of(result.design[name]) or name in crossed]
    return along(result.design if given or not names else result.design[names], given)


def _settings(result: "AscaResult", x: str) -> pd.DataFrame:
    """The cells; for a numeric x, at its least and then at its largest value."""
    if x in result.cells:
        return result.cells
    return pd.concat([result.cells.assign(**{x: end}) for end in result.design[x].agg(["min", "max"])])


def _fitted(result: "AscaResult", positions: Ints, x: str) -> Floats:
    """Settings x genes."""
    fit = result.estimates
    numbers = [{}] if x in result.cells else [{x: end} for end in result.design[x].agg(["min", "max"])]
    return fit.intercept[positions] + np.vstack([fit.rows(some) for some in numbers]) @ fit.coefficients[:, positions]
