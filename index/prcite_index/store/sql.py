"""Conditions on PRs, and their SQL. Values only ever travel as parameters."""

import json
from dataclasses import dataclass
from typing import Literal, NamedTuple

from prcite_index.model.record import Outcome
from prcite_index.store.terms import TERM_FIELDS, Term

TimeField = Literal["created_at", "merged_at", "closed_at"]
Measure = Literal["size", "remarks"]  # lines changed; comments and reviews


class Condition(NamedTuple):
    term: Term
    values: tuple[str, ...]  # any of them
    negated: bool = False


class Period(NamedTuple):
    field: TimeField
    start: str | None  # days, the end excluded
    end: str | None


@dataclass(frozen=True)
class Filter:
    repos: tuple[str, ...] = ()
    outcomes: frozenset[Outcome] = frozenset()
    conditions: tuple[Condition, ...] = ()
    periods: tuple[Period, ...] = ()
    ids: tuple[int, ...] | None = None  # the PRs on a topic

    def clauses(self) -> list["Clause"]:
        found = []
        if self.repos:
            found.append(Clause(f"repo_key IN {ANY}", [json.dumps(self.repos)]))
        if self.ids is not None:
            found.append(Clause(f"pulls.id IN {ANY}", [json.dumps(self.ids)]))
        if self.outcomes:
            # Whether a closed PR landed matters only if the filter takes one of the two and not the other.
            splits = (Outcome.MERGED in self.outcomes) != (Outcome.CLOSED in self.outcomes)
            found.append(
                Clause(f"outcome IN {ANY}", [json.dumps(sorted(self.outcomes))], "landed" if splits else "state")
            )
        for term, values, negated in self.conditions:
            if term is Term.PATH:
                match = " OR ".join("instr('./' || value || '/', ?)" for _ in values)
                parameters = [_needle(value) for value in values]
            else:
                match, parameters = f"value IN {ANY}", [json.dumps(values)]
            sql = f"pulls.id {'NOT ' * negated}IN (SELECT pull_id FROM terms WHERE kind = ? AND ({match}))"
            known = f" AND instr(carries, ' {TERM_FIELDS[term]} ')" if negated else ""
            found.append(Clause(sql + known, [term, *parameters], TERM_FIELDS.get(term)))
        for field, start, end in self.periods:
            found.append(Clause(f"{field} >= ? AND {field} < ?", [start or "", end or "9"], field))
        return found


def _needle(path: str) -> str:
    return f"{'' if path.startswith('./') else '/'}{path.strip('/')}/"


def is_within(file: str, path: str) -> bool:
    """`path` is a file, a folder or the end of a path; with "./" before it, it starts at the top."""
    return _needle(path) in f"./{file}/"


class Clause(NamedTuple):
    sql: str
    parameters: list[str]
    needs: str | None = None  # the field that a record must carry for the clause to tell


ANY = "(SELECT value FROM json_each(?))"
EVERYTHING = Filter()
