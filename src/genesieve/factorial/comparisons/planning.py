"""From requests to named contrasts: levels spelled as in the design, defaults filled in, and '*' expanded."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from genesieve.arrays import Floats
from genesieve.errors import InputError, check_choice, listing
from genesieve.factorial.comparisons.geometry import Geometry
from genesieve.factorial.comparisons.request import EVERY, Comparison, Setting, Side, check_min_change
from genesieve.factorial.comparisons.syntax import name_of, parse
from genesieve.factorial.comparisons.weights import NotEstimable, weights_of
from genesieve.factorial.model.baseline import UNTREATED
from genesieve.factorial.model.curves import level_numbers
from genesieve.prepare import Factor

_CONTROL = re.compile(rf"{UNTREATED.pattern}|wt|wild.?type", re.IGNORECASE)


@dataclass(frozen=True)
class Contrast:
    """A comparison that can be estimated."""

    name: str
    weights: Floats  # on the model's coefficients
    min_change: float


@dataclass(frozen=True)
class Planner:
    """Reads requests against one model, with the run's reference levels and `min_change`."""

    geometry: Geometry
    references: Mapping[str, object]
    min_change: float = 0.0

    def read(self, texts: Iterable[str]) -> tuple[list[Contrast], list[str]]:
        """The contrasts that some texts ask for, and a note on each that a '*' passed over."""
        planned = [self.plan(parse(text, self.geometry.levels)) for text in texts]
        return [one for found, _ in planned for one in found], [note for _, notes in planned for note in notes]

    def plan(self, asked: Comparison) -> tuple[list[Contrast], list[str]]:
        """As `read`, for one request."""
        found = []
        refused = []
        asked = self._with_defaults(self._checked(asked))
        for comparison in self._expand(asked):
            try:
                weights = weights_of(comparison, self.geometry)
            except NotEstimable as error:
                if not self._wildcards(asked):
                    raise
                refused.append(error)
                continue
            min_change = self.min_change if comparison.min_change is None else comparison.min_change
            found.append(Contrast(name_of(comparison, self.geometry.levels), weights, min_change))
        if not found:
            raise refused[0]
        return found, [f"Left out: {error}" for error in refused]

    def of_term(self, term: Sequence[str]) -> list[Contrast]:
        """The simple contrasts that a main effect or a two-way interaction consists of. Other terms have none."""
        levels = self.geometry.levels
        # The compared variable is one that the term has taken in, or else a slope, or the factor with fewer levels.
        factor, *others = sorted(term, key=lambda name: ((name,) in self.geometry.terms, len(levels[name])))
        if len(others) > 1 or not all(levels[name] for name in others):
            return []
        baseline = {name: self.reference(name) for name in others if (factor,) in self.geometry.terms}
        try:
            return self.plan(Comparison.of_levels(factor, None, None, dict.fromkeys(others, EVERY), baseline, None))[0]
        except NotEstimable:
            return []

    def weights_of_term(self, term: Sequence[str]) -> list[Floats]:
        """Those of its simple contrasts; or else, of the term's own effect in each cell against the first."""
        if simple := self.of_term(term):
            return [contrast.weights for contrast in simple]
        unit_steps = {name: centre + 1 for name, centre in self.geometry.centres.items()}
        rows = self.geometry.rows(unit_steps) * [names == list(term) for names in self.geometry.variables]
        differences = np.unique((rows - rows[0]).round(12), axis=0)
        return [weights for weights in differences if weights.any()] or [rows[0]]

    def simple_effects(self) -> list[Floats]:
        """The weights of each level against its reference, at each setting of the factors that it interacts with."""
        found: list[Contrast] = []
        for name, levels in self.geometry.levels.items():
            held = [other for other in self.geometry.partners([name]) if self.geometry.levels[other]]
            if levels and held:
                at_every_setting = Comparison.of_levels(name, None, None, dict.fromkeys(held, EVERY), None, None)
                with suppress(NotEstimable):
                    found += self.plan(at_every_setting)[0]
        return [contrast.weights for contrast in found]

    def setting(self, name: str, value: object) -> Setting:
        """A level as the design spells it, or a number for a numeric variable or within a curve's range."""
        check_choice("factor", name, self.geometry.levels)
        levels = self.geometry.levels[name]
        number = float(pd.to_numeric(str(value), errors="coerce"))
        if not levels:
            if not np.isfinite(number):
                raise InputError(f"{name!r} is numeric, so it takes a number; got {value!r}.")
            return number
        if (knots := self.geometry.knots.get(name)) and np.isfinite(number):
            if not knots[0] <= number <= knots[-1]:
                raise InputError(f"The curve over {name!r} runs from {knots[0]:g} to {knots[-1]:g}; got {value!r}.")
            return next((level for level in levels if self.geometry.code(name, level) == number), number)
        return value if value in levels else levels[Factor(name, levels, np.empty(0, int)).position(value)]

    def reference(self, name: str) -> Setting:
        if self.references.get(name) is not None:
            return self.setting(name, self.references[name])
        if name in self.geometry.centres:
            return self.geometry.centres[name]
        levels = self._arms(name)
        if name in self.geometry.knots and (numbers := level_numbers(levels)) is not None:
            return levels[numbers.argmin()]
        starts = [baseline.start for baseline in self.geometry.baselines if baseline.course == name]
        return [*starts, *filter(_CONTROL.fullmatch, levels), *levels][0]

    def _arms(self, name: str) -> list[str]:
        """A factor's levels, without a label that only names the shared baseline."""
        labels = [baseline.label for baseline in self.geometry.baselines if baseline.own and baseline.arm == name]
        return [level for level in self.geometry.levels[name] if level not in labels]

    def _is_wildcard(self, name: str, values: tuple[object, ...]) -> bool:
        return values == (EVERY,) and EVERY not in self.geometry.levels[name]

    def _wildcards(self, asked: Comparison) -> list[str]:
        """The variables to go through. Where both sides have '*', they go through it together."""
        both = [*asked.treated.items(), *asked.reference.items()]
        return list(dict.fromkeys(name for name, values in both if self._is_wildcard(name, values)))

    def _expand(self, asked: Comparison) -> Iterator[Comparison]:
        wildcards = self._wildcards(asked)
        if numeric := [name for name in wildcards if name in self.geometry.centres]:
            raise InputError(f"{numeric[0]!r} is numeric, so it has no levels to go through. Give it a number.")
        made = False
        for levels in product(*map(self._arms, wildcards)):
            chosen = dict(zip(wildcards, levels, strict=True))
            comparison = self._filled(asked, chosen)
            same = [set(values) == set(comparison.treated[name]) for name, values in comparison.baseline.items()]
            if comparison.changed and not (same and all(same)):
                made = True
                yield comparison
        if not made:
            raise InputError(
                f"This contrast of {next(iter(asked.treated))!r} compares a level with itself. Name another reference."
            )

    def _checked(self, asked: Comparison) -> Comparison:
        """A `min_change` that equals the run's is dropped, so that it stays out of the name."""
        for name in [*asked.treated, *asked.reference, *asked.baseline]:
            check_choice("factor", name, self.geometry.levels)
        if not asked.treated or not asked.reference:
            raise InputError("Each side of a comparison names at least one factor, as in {'group': 'drug'}.")
        if unset := [name for name in asked.baseline if name not in asked.treated]:
            raise InputError(f"A baseline for {listing(unset)} needs a level to set against it. Give that in at=.")
        min_change = None if asked.min_change is None else check_min_change(asked.min_change)
        return replace(asked, min_change=None if min_change == self.min_change else min_change)

    def _with_defaults(self, asked: Comparison) -> Comparison:
        """Without a treated level, each level is compared; a numeric variable's is one unit above the reference."""
        factor = next(iter(asked.treated))
        if asked.reference.get(factor) == ():
            asked = replace(asked, reference=asked.reference | {factor: (self.reference(factor),)})
        if asked.treated[factor] == ():
            treated: object = EVERY
            if factor in self.geometry.centres:
                treated = float(self.setting(factor, asked.reference[factor][0])) + 1
            asked = replace(asked, treated=asked.treated | {factor: (treated,)})
        return asked

    def _filled(self, asked: Comparison, chosen: Mapping[str, str]) -> Comparison:
        treated = self._spelled(asked.treated, chosen)
        reference = self._spelled(asked.reference, chosen)
        names = list(treated | reference)
        return Comparison(
            self._completed(treated, names),
            self._completed(reference, names),
            self._spelled(asked.baseline, {}),
            asked.min_change,
        )

    def _spelled(self, side: Side, chosen: Mapping[str, str]) -> Side:
        spelled = {}
        for name, values in side.items():
            if not values:
                raise InputError(f"Give {name!r} a level, or {EVERY!r} for each of its levels in turn.")
            if name in chosen and self._is_wildcard(name, values):
                values = (chosen[name],)
            spelled[name] = tuple(self.setting(name, value) for value in values)
            if len(set(spelled[name])) < len(values):
                raise InputError(f"The mean of {listing(values)} names a level of {name!r} twice. Name each once.")
        return spelled

    def _completed(self, side: Side, names: list[str]) -> Side:
        """A side may leave out a factor that the other names, if its samples have just one level of it."""
        if len(side) < len(names):
            cells = self.geometry.cells
            for name in side.keys() & set(cells):
                cells = cells[cells[name].isin(side[name])]
            side = {str(name): (column.iloc[0],) for name, column in cells.items() if column.nunique() == 1} | side
        if missing := [name for name in names if name not in side]:
            raise InputError(
                f"Only one side of the comparison names {listing(missing)}. Give it on both, or on neither."
            )
        return {name: side[name] for name in names}
