"""From a joined expression table to `Prepared`, in two steps: what needs no design, then what does."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genesieve.arrays import Floats, Ints
from genesieve.errors import InputError, check_choice, counted, listing, option
from genesieve.prepare.absences import fit_absences, gaps_are_evidence
from genesieve.prepare.counts import well_read
from genesieve.prepare.factors import Factor, as_factor, as_numbers
from genesieve.prepare.grouping import Grouping
from genesieve.prepare.likeness import identical_genes, refuse_copies, standard_genes, unused_labels
from genesieve.prepare.normalisation import NORMALISATIONS, normalised
from genesieve.prepare.per_sample import per_sample
from genesieve.prepare.prepared import Prepared
from genesieve.prepare.replicates import combined_runs, combined_sheet, specimen_means
from genesieve.prepare.scale import Scale, judge_scale
from genesieve.prepare.scan import Scan, scan
from genesieve.prepare.transforms import TRANSFORMS, ZEROS, Transform
from genesieve.tables.matrix import Joined, Matrix

_DETECTION_GENES = 10_000


@dataclass(frozen=True)
class Measurements:
    """Joined tables whose scale is settled, and whose technical replicates are combined. See `measurements`."""

    joined: Joined  # build the design from this one
    options: dict[str, Any]  # transform, normalise, zeros and replicates, as JSON
    scale: Scale
    facts: Scan
    normalise: str | Floats  # a method, or each sample's size factor
    n_jobs: int
    specimens: Factor | None = None  # of the runs, if they were combined
    runs: Joined | None = None  # the tables before that

    def per_sample(self, source: Any, name: str) -> pd.Series:
        """Option `name`, given as a column's name, a Series or a sequence, for the samples of `joined`."""
        if self.runs is None or self.specimens is None:
            return per_sample(source, self.joined, name)
        given = per_sample(source, self.runs, name).to_frame()
        return combined_sheet(given, self.specimens, given.columns)[0].iloc[:, 0]

    def prepare(
        self,
        *,
        columns: Floats | None = None,
        factors: Sequence[str] = (),
        blocks: Sequence[str] = (),
        subjects: Ints | None = None,
    ) -> Prepared:
        """Set unusable genes aside, normalise the samples, and check that they are independent.

        Parameters
        ----------
        columns : (samples, k), optional
            The model's columns, without an intercept.
        factors
            The sheet's columns whose combinations are the design's cells.
        blocks
            The sheet's columns that are removed: blocks, or covariates.
        subjects : (samples,), optional
            Codes that the samples of one subject share.

        Raises
        ------
        InputError
            If samples are copies of each other, and neither replicates nor subjects say so.
        """
        sheet = self.joined.sheet
        grouping = Grouping.of(len(self.joined.expression.samples), sheet, columns, factors, blocks, subjects)
        prepared = self.prepared(grouping)
        if self.scale.units != "other":
            genes = standard_genes(prepared)
            if self.options["replicates"] != "none":
                refuse_copies(prepared, genes, self.scale.sparse)
            if sheet is not None and grouping.has_model:
                unused = {name: sheet[name] for name in sheet.columns if name not in (*factors, *blocks)}
                prepared = prepared.noted(*unused_labels(prepared, genes, unused))
        return prepared.noted(*identical_genes(prepared))

    def prepared(self, grouping: Grouping, smallest_group: int | None = None) -> Prepared:
        """As `prepare`, without the checks."""
        matrix = self.joined.expression
        status = np.zeros(len(matrix.ids), np.int8)
        prepared = Prepared(matrix, "gene", self.facts, status, self.scale.transform, grouping, self.scale.notes)
        prepared = self._with_runs(prepared.decided(units=self.scale.units))
        smallest_group = smallest_group or grouping.smallest
        # A gene may be present in one group only. Which group must not matter, or the filter would pick the hits.
        enough = None
        if self._gaps_are_evidence(grouping):
            enough = int(np.clip(smallest_group / 2, 2 if smallest_group < 3 else 3, 10))
        prepared = prepared.usable(enough)
        if prepared.transform.kind == "counts":
            prepared = well_read(prepared, smallest_group, self.scale.sparse, self.n_jobs)
        prepared = normalised(prepared, self.scale, grouping, self.normalise)
        if enough:
            logs = prepared.quantiles
            if logs is None:
                logs = prepared.transform.analysed(self._sampled(), prepared.shifts)
            prepared = replace(prepared, absences=fit_absences(logs, grouping, prepared.shifts))
        return prepared.gaps_noted()

    def _gaps_are_evidence(self, grouping: Grouping) -> bool:
        is_untouched = [self.options[name] for name in ("transform", "normalise", "zeros")] == ["none", "auto", "auto"]
        if is_untouched or self.scale.transform.kind == "counts" or self.scale.units not in ("log", "log2"):
            return False
        present = self.facts.present
        if (present[present > 0] == len(grouping.cells)).all() or (self.scale.units == "log" and self.facts.is_centred):
            return False
        return gaps_are_evidence(self.scale.transform.analysed(self._sampled()), grouping)

    def _sampled(self) -> Floats:
        return self.joined.expression.block(self.facts.sampled(self.facts.present > 0, _DETECTION_GENES))

    def _with_runs(self, prepared: Prepared) -> Prepared:
        if self.runs is None or self.specimens is None:
            return prepared
        runs = np.bincount(self.specimens.codes)
        combined = "sum" if prepared.transform.kind == "counts" else "mean"
        facts = {
            "column": self.specimens.name,
            "runs": int(runs.sum()),
            "samples": len(runs),
            "combined": combined,
            "specimens": _by_run(self.specimens, self.runs),
        }
        how = "their counts were added" if combined == "sum" else "they were averaged on the analysed scale"
        note = f"{counted(int(runs.sum()), 'run')} are technical replicates of {counted(len(runs), 'sample')}: {how}."
        return replace(prepared, runs=runs).decided(replicates=facts).noted(note)


def measurements(
    joined: Joined,
    *,
    transform: str = "auto",
    normalise: Any = "auto",
    zeros: str = "auto",
    replicates: Any = None,
    needed: Collection[str] = (),
    n_jobs: int = 1,
) -> Measurements:
    """Settle the expression table's scale and zeros, and combine technical replicates.

    Parameters
    ----------
    joined
        The tables of one analysis.
    transform, normalise, zeros, replicates
        As in `genesieve.asca`. A column of the sheet that holds size factors or specimens leaves the sheet.
    needed
        The sheet's columns that the analysis uses, in which the runs of one specimen must agree.
    n_jobs
        Threads for a large table.

    Returns
    -------
    Measurements
        Build the design from its `joined`, then call its `prepare`.

    Examples
    --------
    >>> from genesieve.tables import join_tables
    >>> runs = np.random.default_rng(0).poisson(np.arange(1, 1000), (8, 999))
    >>> measured = measurements(join_tables(runs, sheet={"mouse": list("aabbccdd")}), replicates="mouse")
    >>> prepared = measured.prepare()
    >>> prepared.decisions["scale"], len(prepared.block())
    ('counts', 4)
    """
    check_choice("transform", transform, TRANSFORMS)
    check_choice("choice for zeros", zeros, ZEROS)
    how, used_up = _normalisation(normalise, joined)
    options = {"transform": transform, "normalise": normalise, "zeros": zeros, "replicates": replicates}
    if not isinstance(normalise, str):
        options["normalise"] = dict(zip(joined.expression.samples, np.asarray(how).tolist(), strict=True))
    if transform == "none" and isinstance(how, str) and how == "auto":
        how = "none"

    matrix = joined.expression
    facts = scan(matrix, "expression", n_jobs)
    scale = judge_scale(matrix, facts, transform, zeros)
    extremes = np.array([facts.smallest, max(facts.smallest, 0), facts.largest])
    if (scale.transform.cleaned(extremes.copy()) != extremes).any():
        facts = scan(matrix, "expression", n_jobs, scale.transform)
    measured = Measurements(joined, options, scale, facts, how, n_jobs)
    if replicates is not None and not (isinstance(replicates, str) and replicates == "none"):
        specimens = as_factor(per_sample(replicates, joined, "replicates"))
        if not isinstance(replicates, str):
            options["replicates"] = _by_run(specimens, joined)
        if isinstance(replicates, str) and joined.sheet is not None and specimens.name in joined.sheet:
            used_up.append(specimens.name)
        measured = _combined(measured, specimens, [name for name in needed if name not in used_up])
    return replace(measured, joined=_without_columns(measured.joined, used_up))


def prepare_expression(
    matrix: Matrix, transform: str = "auto", n_jobs: int = 1, smallest_group: int | None = None
) -> Prepared:
    """A table without a design on the scale that an analysis would use, for simulations that start from real data.

    `smallest_group` is the number of samples in which a counted gene must be seen; by default a tenth, or 3.
    """
    measured = measurements(Joined(matrix, None, None, [], {}), transform=transform, n_jobs=n_jobs)
    return measured.prepared(Grouping.of(len(matrix.samples)), smallest_group)


def _normalisation(normalise: Any, joined: Joined) -> tuple[str | Floats, list[str]]:
    """A method's name or the samples' size factors, and the sheet's column that they came from, if any."""
    is_column = isinstance(normalise, str) and joined.sheet is not None and normalise in joined.sheet
    if isinstance(normalise, str) and (normalise in NORMALISATIONS or not is_column):
        check_choice("normalisation", normalise, NORMALISATIONS)
        return normalise, []
    if not is_column and not pd.api.types.is_list_like(normalise):
        check_choice("normalisation", normalise, NORMALISATIONS)
    factors = as_numbers(per_sample(normalise, joined, "normalise"))
    if (wrong := factors <= 0).any():
        raise InputError(
            f"A size factor in {option('normalise')} must be above 0, but sample "
            f"{joined.expression.samples[wrong][0]!r} has {factors[wrong][0]:g}. Give factors, not their logs."
        )
    return factors, [normalise] if is_column else []


def _combined(measured: Measurements, specimens: Factor, needed: Collection[str]) -> Measurements:
    runs = measured.joined
    transform = measured.scale.transform
    sheet = None
    notes = list(runs.notes)
    if runs.sheet is not None:
        sheet, dropped = combined_sheet(runs.sheet, specimens, needed)
        notes += [f"Left out, as they differ between the runs of a specimen: {listing(dropped)}."] if dropped else []
    expression = combined_runs(runs.expression, specimens, transform, measured.facts)
    responses = None if runs.responses is None else combined_runs(runs.responses, specimens, Transform())
    how = measured.normalise
    if not isinstance(how, str) and transform.kind == "counts":
        how = np.bincount(specimens.codes, how).astype(float)
    elif not isinstance(how, str):
        how = np.exp2(specimen_means(np.log2(how)[:, None], specimens)[:, 0])
    joined = replace(runs, expression=expression, responses=responses, sheet=sheet, notes=notes)
    facts = scan(expression, "expression", measured.n_jobs, transform)
    return replace(measured, joined=joined, facts=facts, normalise=how, specimens=specimens, runs=runs)


def _by_run(specimens: Factor, runs: Joined) -> dict[str, str]:
    return {run: specimens.levels[code] for run, code in zip(runs.expression.samples, specimens.codes, strict=True)}


def _without_columns(joined: Joined, used_up: Collection[str]) -> Joined:
    if joined.sheet is None or not used_up:
        return joined
    sheet = joined.sheet.drop(columns=list(used_up), errors="ignore")
    return replace(joined, sheet=sheet if sheet.shape[1] else None)
