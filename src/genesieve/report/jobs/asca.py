"""ASCA: its tables, lists and figures."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genesieve.plots.units import units_of
from genesieve.report.explorer import Explorer
from genesieve.report.file_names import file_names
from genesieve.report.jobs import asca_explorer, gene_sets
from genesieve.report.jobs.asca_methods import asca_sentences
from genesieve.report.jobs.genes import GenePresenter
from genesieve.report.jobs.preparation import preparation_sentences
from genesieve.report.jobs.presenter import Picture
from genesieve.report.jobs.samples import sample_picture
from genesieve.report.jobs.sources import Cite
from genesieve.report.jobs.wording import joined, term_question, term_title
from genesieve.report.rounding import shortened

if TYPE_CHECKING:
    from genesieve.factorial import AscaResult  # noqa: F401 (named in the base class)

_MOST_TERMS_DRAWN = 6  # in the page
_CONTRASTS_IN_A_FIGURE = 12


class AscaPresenter(GenePresenter["AscaResult"]):
    def title(self) -> str:
        return f"{self.result.noun.capitalize()}s that respond to {joined(list(self.result.design))}"

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        computed = result.table.drop(columns=result.annotation)
        first = ["selected", "p", "q"]
        with_changes = pd.concat([computed[first], result.changes, computed.drop(columns=first)], axis=1)
        tables = {"genes": self.gene_table(with_changes), "terms": result.terms}
        about = computed.filter(["absent"]).dropna(axis=1, how="all").assign(mean_level=result.means.mean(axis=1))
        for name, file in file_names(result.contrasts).items():
            contrast = pd.concat([result.contrasts[name], about], axis=1)
            tables[f"contrasts/{file}"] = self.annotated(_strongest_first(contrast))
        return tables | {
            **gene_sets.tables(result),
            "limits": result.limits,
            "means": shortened(result.means),
            "scores": result.scores,
            "loadings": shortened(result.loadings),
            "scree": result.scree,
            "classes": result.classes,
            "profiles": result.profiles,
            "samples": result.quality,
        }

    def lists(self) -> dict[str, list[str]]:
        result = self.result
        lists = super().lists()

        def add(name: str, changes: pd.Series) -> None:
            for suffix, some in (("", changes), ("-up", changes[changes > 0]), ("-down", changes[changes < 0])):
                lists[f"lists/{name}{suffix}"] = self.names(some.index)

        order = self.order()
        table = result.table.take(order)
        changes = result.changes.take(order)
        add("selected", changes["change"][table["selected"]])
        for term, file in file_names(result.terms.index).items():
            add(f"term-{file}", changes[f"change.{term}"][table[f"selected.{term}"]])
        for name, file in file_names(result.contrasts).items():
            contrast = result.contrasts[name]
            add(f"contrast-{file}", _strongest_first(contrast[contrast["selected"]])["difference"])
        for number, members in table["class"].groupby(table["class"]):
            lists[f"lists/class-{number}"] = self.names(members.index)
        return lists

    def weakness(self) -> pd.Series:
        table = self.result.table
        return table["p"] if self.result.options["rule"] == "fdr" else -table["over_limit"]

    def headline_tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        terms = result.overview()
        shown = {
            "asks whether": [term_question(result, term) for term in terms.index],
            "share of the variance": terms["share"],
            "p": terms["p"],
            f"{result.noun}s": terms["genes"],
        }
        titles = pd.Index([term_title(result, term) for term in terms.index], name="term")
        return {"The terms": pd.DataFrame(shown).set_axis(titles)}

    def explorer(self) -> Explorer:
        from genesieve.plots.profiles import GeneProfiles

        result = self.result
        return Explorer(
            title=f"{result.noun.capitalize()}s",
            file="genes.tsv",
            columns=list(self.columns_around(asca_explorer.gene_columns(result))),
            order=self.order(),
            noun=result.noun,
            fold=units_of(result).fold,
            findings=[asca_explorer.by_term(result), *asca_explorer.by_contrast(result)],
            profiles=GeneProfiles(result),
            gene_sets=gene_sets.columns(result, {term: term_title(result, term) for term in result.terms.index}),
        )

    def pictures(self) -> Iterator[Picture]:
        from genesieve.plots import genes, heat_maps, profiles

        result = self.result
        noun = self.result.noun
        yield sample_picture(result.quality, result.design, noun)
        if result.selected:
            caption = f"The strongest {noun}s, by their fitted means. Red is above a {noun}'s own mean, and blue below."
            if len(result.cells) > 1:
                yield Picture("heatmap", f"The leading {noun}s", caption, partial(heat_maps.mean_map, result=result))
            caption = f"Fitted means of the strongest {noun}s, with 95% intervals."
            yield Picture("genes", "Their profiles", caption, partial(profiles.genes, result=result))
        yield from self._term_pictures()
        # The page draws every contrast and class itself.
        names = list(result.contrasts)
        for number, first in enumerate(range(0, len(names), _CONTRASTS_IN_A_FIGURE), 1):
            plot = partial(genes.volcanoes, result=result, contrast=names[first : first + _CONTRASTS_IN_A_FIGURE])
            yield Picture("contrasts" if number == 1 else f"contrasts-{number}", "", "", plot, section=None)
        if len(result.classes):
            yield Picture("classes", "", "", partial(profiles.classes, result=result), section=None)
        yield from gene_sets.pictures(result)

    def _term_pictures(self) -> Iterator[Picture]:
        from genesieve.plots import genes, terms

        result = self.result
        noun = self.result.noun
        every = list(result.terms.index)
        significant = result.terms.loc[[term for term in every if terms.is_significant(result, term)]]
        clearest = significant.sort_values(["p", "share"], ascending=[True, False]).index[:_MOST_TERMS_DRAWN]
        drawn = [term for term in every if term in clearest]

        caption = "All else is noise and whatever the model leaves out or removes. Each p is for the whole term."
        if len(significant) < len(every):
            caption += " A grey term is not significant (n.s.). Its patterns may be noise, and are not drawn."
        if len(drawn) < len(significant):
            caption += f" The patterns of the {len(drawn)} clearest terms follow."
        yield Picture("variance", "Variance by term", caption, partial(terms.variance, result=result))

        def for_terms(name: str, title: str, caption: str, plot: partial[None]) -> Iterator[Picture]:
            """The file has every term, and the page those that are drawn."""
            yield Picture(name, title, caption, plot, section=None)
            if drawn:
                yield Picture(name, title, caption, partial(plot, terms=drawn), is_file=False)

        if result.terms["df"].max() > 1:
            caption = "How each term's variance divides among its components. Filled marks were kept."
            yield from for_terms("scree", "Components", caption, partial(terms.scree, result=result))
        intervals = "" if result.options["intervals"] == "none" else ", with 95% bootstrap intervals"
        caption = (
            f"The main patterns of each term{intervals}. A pattern's sign is arbitrary: read it with the loadings."
        )
        for number, term in enumerate(every, 1):
            name = "-".join(["scores", str(number), *re.findall(r"[a-z0-9]+", term.lower()[:40])])
            plot = partial(terms.scores, result=result, term=term)
            yield Picture(name, "Score profiles", caption, plot, "figures" if term in drawn else None)
        caption = f"A {noun} with a positive loading follows the term's first pattern, and a negative one mirrors it."
        yield from for_terms("loadings", "Largest loadings", caption, partial(genes.loadings, result=result))
        caption = f"High leverage: the {noun} follows the term's main patterns. High SPE: it responds in its own way."
        if result.options["rule"] != "fdr":
            caption += " Dashed lines are the limits."
        yield from for_terms("leverage", "Leverage against SPE", caption, partial(genes.leverage, result=result))
        if genes.uses_minas(result):
            caption = "minAS cuts at the first minimum of the density after its highest peak."
            yield from for_terms("density", "minAS densities", caption, partial(genes.densities, result=result))

    def methods(self, cite: Cite) -> Iterator[str]:
        yield from preparation_sentences(self.result, cite)
        yield from asca_sentences(self.result, cite)
        yield from gene_sets.sentences(self.result, cite)


def _strongest_first(contrast: pd.DataFrame) -> pd.DataFrame:
    return contrast.take(np.lexsort((-contrast["t"].abs(), contrast["p"], contrast["q"])))
