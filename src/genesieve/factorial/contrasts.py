"""Comparisons of levels: how far each gene moves, and in which direction."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special

from genesieve.arrays import Floats
from genesieve.errors import InputError, check_choice, listing
from genesieve.factorial.estimates import Estimates
from genesieve.factorial.model.fit import TINY
from genesieve.prepare import Factor

_CONTROL = re.compile(r"control|ctrl|ctl|untreated|vehicle|mock|placebo|none|wt|wild.?type|baseline|dmso", re.I)


@dataclass(frozen=True)
class Comparison:
    """Settings are levels, or values of numeric variables."""

    factor: str
    treated: object = None
    reference: object = None
    at: Mapping[str, object] = field(default_factory=dict)
    baseline: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    """What a comparison can name."""

    cells: pd.DataFrame
    numeric: Mapping[str, float]
    references: Mapping[str, object]

    def setting(self, name: str, value: object) -> str | float:
        check_choice("factor", name, [*self.cells, *self.numeric])
        if name in self.numeric:
            number = pd.to_numeric(str(value), errors="coerce")
            if not np.isfinite(number):
                raise InputError(f"{name!r} is numeric, so it takes a number; got {value!r}.")
            return float(number)
        levels = self.levels(name)
        return levels[Factor(name, levels, np.empty(0, int)).position(value)]

    def levels(self, name: str) -> list[str]:
        return list(self.cells[name].cat.categories)

    def reference(self, name: str, given: object = None) -> str | float:
        given = self.references.get(name) if given is None else given
        if given is not None:
            return self.setting(name, given)
        if name in self.numeric:
            return self.numeric[name]
        check_choice("factor", name, [*self.cells, *self.numeric])
        return next(filter(_CONTROL.fullmatch, self.levels(name)), self.levels(name)[0])

    def expand(self, asked: Comparison) -> Iterator[Comparison]:
        """With every setting spelled as in the design. No treated level stands for each level but the reference."""
        name, reference = asked.factor, self.reference(asked.factor, asked.reference)
        at, baseline = (
            {key: self.setting(key, value) for key, value in some.items()} for some in (asked.at, asked.baseline)
        )
        if name in at or name in baseline:
            raise InputError(f"{name!r} is the factor being compared, so it cannot also be held at a level.")
        if unset := [key for key in baseline if key not in at]:
            raise InputError(f"A baseline for {listing(unset)} needs a level to set against it. Give that in at=.")
        if asked.treated is not None:
            treated = [self.setting(name, asked.treated)]
        elif isinstance(reference, float):
            treated = [reference + 1]
        else:
            treated = [level for level in self.levels(name) if level != reference]
        if treated == [reference] or (baseline and baseline.items() <= at.items()):
            raise InputError(f"This contrast of {name!r} compares a level with itself. Name another reference.")
        return (Comparison(name, level, reference, at, baseline) for level in treated)

    def parse(self, text: str) -> Comparison:
        """'group', 'group=treated', 'group=treated vs control,time=24' or 'group=treated,time=24 vs 0'."""
        names = "|".join(map(re.escape, [*self.cells, *self.numeric]))
        settings = []
        for item in re.split(rf",\s*(?=(?:{names})\s*=)", str(text)):
            name, _, values = item.partition("=")
            value, _, against = values.partition(" vs ")
            settings.append((name.strip(), value.strip() or None, against.strip() or None))
        baseline = {name: against for name, _, against in settings[1:] if against}
        return Comparison(*settings[0], {name: value for name, value, _ in settings[1:]}, baseline)


def comparison_name(comparison: Comparison) -> str:
    """In the form that `Layout.parse` reads."""
    items = [(comparison.factor, comparison.treated, comparison.reference)]
    items += [(name, value, comparison.baseline.get(name)) for name, value in comparison.at.items()]
    return ",".join(
        f"{name}=" + " vs ".join(f"{v:.12g}" if isinstance(v, float) else str(v) for v in values if v is not None)
        for name, *values in items
    )


def weights_of(comparison: Comparison, cells: pd.DataFrame, estimates: Estimates) -> Floats:
    """The comparison as a weighted sum of the coefficients."""
    weights = _difference(comparison, comparison.at, cells, estimates)
    if comparison.baseline:
        weights -= _difference(comparison, {**comparison.at, **comparison.baseline}, cells, estimates)
    if np.abs(weights).max() < 1e-9 * np.abs(estimates.patterns).max():
        raise InputError(f"The model holds {comparison_name(comparison)!r} at 0. Add the interaction to the model.")
    return weights


def _difference(comparison: Comparison, at: Mapping[str, object], cells: pd.DataFrame, estimates: Estimates) -> Floats:
    """Averaged over the settings of interacting factors that both levels have; if they share none, over their own."""
    factor = comparison.factor
    involved = {name for names in estimates.variables if factor in names for name in names}
    others = [name for name in cells if name in involved and name != factor]
    settings = [tuple(row) for row in cells[others].to_numpy()]
    sides = []
    for level in (comparison.treated, comparison.reference):
        fixed = {name: value for name, value in {**at, factor: level}.items() if name in involved}
        numbers = {name: value for name, value in fixed.items() if isinstance(value, float)}
        chosen = np.ones(len(cells), bool)
        for name in fixed.keys() - numbers.keys():
            chosen &= (cells[name] == fixed[name]).to_numpy()
        if not chosen.any():
            place = ", ".join(f"{name}={value}" for name, value in fixed.items())
            raise InputError(f"No sample has {place}, so it cannot be compared. Choose other levels.")
        rows = estimates.rows(numbers)
        sides.append({settings[cell]: rows[cell] for cell in np.flatnonzero(chosen)})
    shared = [setting for setting in sides[0] if setting in sides[1]]
    treated, reference = (np.mean([side[setting] for setting in shared or side], axis=0) for side in sides)
    return (treated - reference) * [involved.issuperset(names) for names in estimates.variables]


def moderated_t(weights: Floats, estimates: Estimates, level: float) -> dict[str, Floats]:
    """Variances of the strata add up, with Satterthwaite's degrees of freedom."""
    used = [noise for noise in estimates.noise if np.abs(weights @ noise.solver).sum() > 1e-9 * np.abs(weights).sum()]
    parts = [np.maximum(noise.variance(weights), TINY) for noise in used]
    variance = np.sum(parts, axis=0)
    shares = [(noise, part / variance) for noise, part in zip(used, parts, strict=True)]
    df = 1 / np.sum([share**2 / np.maximum(noise.moderated[1], TINY) for noise, share in shares], axis=0)
    difference = np.where(np.isnan(variance), np.nan, weights @ estimates.coefficients)
    distinct, where = np.unique(df.round(2), return_inverse=True)
    margin = special.stdtrit(distinct, 1 - level / 2)[where] * np.sqrt(variance)
    t = difference / np.sqrt(variance)
    nominal = 2 * special.stdtr(df, -np.abs(t))
    p = np.prod([noise.calibrated(nominal) ** share for noise, share in shares], axis=0)
    return {"difference": difference, "lower": difference - margin, "upper": difference + margin, "t": t, "p": p}
