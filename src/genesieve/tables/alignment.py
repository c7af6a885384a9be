"""Which samples the tables share, and where each stands in each table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genesieve.arrays import Ints
from genesieve.errors import InputError, counted, listing
from genesieve.tables.matching import Match, best_matches, near_matches, pair_names, plain_names
from genesieve.tables.names import natural_key, spelling_key
from genesieve.tables.reading import refuse_repeated_samples
from genesieve.tables.sheets import Sheet
from genesieve.tables.table import Naming, Table
from genesieve.tables.vocabulary import ANNOTATION


@dataclass(frozen=True)
class Member:
    """A table whose samples have been found."""

    table: Table | Sheet
    naming: Naming
    names: list[str]

    @property
    def by_position(self) -> bool:
        return self.table.bare and not self.naming.named


def choose_namings(table: Table, others: Mapping[str, Table | Sheet], renames: Mapping[str, str]) -> dict[str, Naming]:
    """Where each table's sample names are, by role. The first labelled table is the one that the others must match."""
    if not others:
        return {"expression": table.naming_alone()}
    tables: dict[str, Table | Sheet] = {"expression": table, **others}
    namings = {role: _likely(found, role) for role, found in tables.items()}
    labelled = [role for role, found in tables.items() if not found.bare or namings[role].named]
    is_settled = False
    for role in labelled[1:]:
        lead = tables[labelled[0]]
        ours = [namings[labelled[0]]] if is_settled else lead.namings(labelled[0])
        matches = best_matches(ours, tables[role].namings(role), renames)
        # A few shared names along the genes are a panel of those genes, not samples.
        matches = [match for match in matches if match.ours.axis == namings[labelled[0]].axis or match.share > 0.1]
        if len(matches) > 1:
            raise _two_ways(lead, tables[role], matches)
        if matches:
            namings[labelled[0]], namings[role], _ = matches[0]
            is_settled = True
        elif not tables[role].bare:
            raise _nothing_shared(lead, namings[labelled[0]], tables[role], namings[role])
        else:
            namings[role] = Naming("rows", pd.RangeIndex(len(namings[role].names)).astype(str), named=False)
    for role, found in tables.items():
        bare = [len(naming.names) for other, naming in namings.items() if other not in labelled]
        if bare and not is_settled and role in labelled and isinstance(found, Table) and found.samples is None:
            sizes = found.values.shape
            if (sizes[0] == bare[0]) != (sizes[1] == bare[0]):  # only one way round fits the array
                namings[role] = found.naming("rows" if sizes[0] == bare[0] else "columns")
    return namings


def _likely(table: Table | Sheet, role: str) -> Naming:
    return table.likely_naming() if isinstance(table, Sheet) else table.naming(table.likely_axis(role))


def _two_ways(table: Table | Sheet, other: Table | Sheet, matches: list[Match]) -> InputError:
    first, second = (f"{_place(match.ours)} of the first with {_place(match.theirs)}" for match in matches[:2])
    return InputError(
        f"{table.name} and {_inside(other)} have numbers for sample names, which can be paired in two ways: {first}, "
        f"or {second}. Head the column of sample names 'sample', or a column of gene ids 'gene'."
    )


def _place(naming: Naming) -> str:
    return f"column {naming.column!r}" if naming.column else f"the {naming.axis.removesuffix('s')} names"


def _nothing_shared(table: Table | Sheet, naming: Naming, other: Table | Sheet, other_naming: Naming) -> InputError:
    for unnamed, found in ((other, other_naming), (table, naming)):
        if not found.named:
            return InputError(
                f"{unnamed.name} has only row numbers ({len(found.names):,} rows), and no column with the sample names "
                f"of {_inside(other if unnamed is table else table)}. Labelled tables are joined by name, never by "
                "position: put the names in a first column, or an index, called 'sample', or pass plain arrays."
            )
    ours, theirs = ([name for name in plain_names(found) if name not in ANNOTATION] for found in (naming, other_naming))
    advice = near_matches(ours, theirs) or " Name the samples alike, or pair their names with sample_map."
    return InputError(
        f"{table.name} and {_inside(other)} share no sample names. The first has {listing(ours, 4)}, and the second "
        f"{listing(theirs, 4)}.{advice}"
    )


def _inside(table: Table | Sheet) -> str:
    """A table's name in the middle of a sentence."""
    return table.name.replace("The ", "the ", 1) if table.name.endswith(" table") else table.name


def known_samples(namings: Mapping[str, Naming]) -> set[str]:
    """The names in the tables other than the expression table, whatever their case."""
    others = (naming for role, naming in namings.items() if role != "expression")
    return {name.casefold() for naming in others if naming.axis == "rows" for name in plain_names(naming)}


def align(members: Mapping[str, Member], renames: Mapping[str, str]) -> tuple[pd.Index, dict[str, Ints], list[str]]:
    """The shared samples in natural order, their positions in each table, and notes on the rest."""
    labelled = [member for member in members.values() if not member.by_position]
    lead = labelled[0] if labelled else members["expression"]
    notes: list[str] = []
    pairs: dict[str, Mapping[int, int] | range] = {}
    for role, member in members.items():
        refuse_repeated_samples(member.table.name, member.names)
        if member is lead or member.by_position:
            _check_position(member, lead, labelled)
            pairs[role] = range(len(lead.names))
        else:
            pairs[role] = found = pair_names(lead.names, member.names, renames)
            notes += _matching_notes(lead, member, found, renames)
    shared = [position for position in range(len(lead.names)) if all(position in found for found in pairs.values())]
    if not shared:
        tables = ", ".join(_inside(member.table) for member in members.values())
        raise InputError(f"No sample is in all of {tables}. {' '.join(notes)}")
    # The order decides the shuffles, so it must not depend on how R or Excel respelled the names.
    shared.sort(key=lambda position: (natural_key(spelling_key(lead.names[position], "_")), lead.names[position]))
    positions = {role: np.array([found[position] for position in shared]) for role, found in pairs.items()}
    return pd.Index([lead.names[position] for position in shared]), positions, notes


def _check_position(member: Member, lead: Member, labelled: list[Member]) -> None:
    if len(member.names) != len(lead.names):
        raise InputError(
            f"{member.table.name} has {counted(len(member.names), 'row')}, and {_inside(lead.table)} has "
            f"{counted(len(lead.names), 'sample')}. An array has no names, so it needs a row for each sample, in the "
            "same order. If its samples are columns, transpose it."
        )
    is_expression_bare = isinstance(member.table, Table) and member.table.name == "The expression table"
    if member is not lead and is_expression_bare and any(other.names != lead.names for other in labelled):
        raise InputError(
            f"{member.table.name} has no sample names, and the other tables list their samples in different orders. "
            "Give it names, or put the others in its order."
        )


def _matching_notes(lead: Member, member: Member, pairs: Mapping[int, int], renames: Mapping[str, str]) -> list[str]:
    notes = []
    changed = [(lead.names[i], member.names[j]) for i, j in sorted(pairs.items()) if lead.names[i] != member.names[j]]
    mapped = [(ours, theirs) for ours, theirs in changed if ours in renames or theirs in renames]
    respelled = [(ours, theirs) for ours, theirs in changed if ours not in renames and theirs not in renames]
    for found, how in (
        (mapped, "through sample_map"),
        (respelled, "despite case, punctuation, leading zeros or an X prefix"),
    ):
        if found:
            ours, theirs = min(found)
            count = counted(len(found), "sample name")
            notes.append(f"{member.table.name}: matched {count} {how}, as in {theirs!r} for {ours!r}.")
    if len(pairs) == len(lead.names) == len(member.names):
        return notes
    taken = set(pairs.values())
    only_ours = sorted((name for i, name in enumerate(lead.names) if i not in pairs), key=natural_key)
    only_theirs = sorted((name for j, name in enumerate(member.names) if j not in taken), key=natural_key)
    if member.naming.column in only_ours:
        raise InputError(
            f"{member.table.name} seems to have no header: its first row is the sample {member.naming.column!r}. "
            "Add a row of column names above it."
        )
    for names, owner, other in ((only_ours, lead, member), (only_theirs, member, lead)):
        if names:
            notes.append(
                f"Dropped {counted(len(names), 'sample')} of {_inside(owner.table)} that {_inside(other.table)} "
                f"lacks: {listing(names, 50)}."
            )
    notes[-1] += near_matches(only_ours, only_theirs)
    return notes
