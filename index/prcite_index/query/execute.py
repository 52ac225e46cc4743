"""Run a query, or check a condition on one PR. Results hold values and what the data lacked, and no English."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import structs
from rapidfuzz import fuzz, process

from prcite_index.gc_tuning import fewer_collections
from prcite_index.query.columns import ENDED, Terms
from prcite_index.query.expr import (
    And,
    Atom,
    Between,
    Expr,
    Has,
    Is,
    Not,
    Or,
    Query,
    Step,
    all_of,
    atoms,
    conditions_of,
    conjuncts,
)
from prcite_index.query.fields import FIELDS, ISSUE, PERSON_TERMS, REASONS, Type, is_of_issues
from prcite_index.query.figures import Group, Measurer, backlog, figure, over_time, ranked
from prcite_index.query.gaps import count_lacking, misleads
from prcite_index.query.matching import Matches, amounts, day_named, days, holders, matching, sql_of, value_sql
from prcite_index.query.spans import Resolved, resolve
from prcite_index.query.table import Mask, Places, Table, count, table_of
from prcite_index.store import schema
from prcite_index.store.catalog import Catalog, Entry, Repository
from prcite_index.store.sql import Clause
from prcite_index.store.terms import Term

LISTED = 10

_NEAR = 60  # of 100


class Stranger(NamedTuple):
    """A label, a login or the like that no PR has."""

    atom: Is
    nearest: str | None


@dataclass(frozen=True)
class Result:
    query: Query
    total: int  # the PRs that match, and for a figure also have its value
    as_of: str | None
    repositories: list[Repository]  # those that it is about
    entries: list[Entry] = field(default_factory=list)
    order: str = "created"
    value: float | None = None
    other_value: float | None = None  # the mean beside a median, or the reverse; a share's count
    groups: list[Group] = field(default_factory=list)
    step: Step | None = None
    lacking: dict[str, int] = field(default_factory=dict)  # by field, the PRs that are neither in nor out
    blind_to: str | None = None  # the field for lack of which any figure would mislead
    is_too_early: bool = False  # the data ends before the days that are asked about
    awaits_rebuild: bool = False
    strangers: list[Stranger] = field(default_factory=list)
    spans: dict[str, Resolved] = field(default_factory=dict)


class Verdict(NamedTuple):
    holds: bool | None  # None where the data doesn't say
    reasons: dict[Atom, bool | None]  # the comparisons that decide it, each with its own truth


def check(expr: Expr, entry: Entry, scope: Catalog) -> Verdict:
    scope = scope.issues if entry.pull.is_issue else scope

    def truth(part: Expr) -> bool | None:
        ((value,),) = scope.select(sql_of(part, scope), [Clause("pulls.id = ?", [entry.id])])
        return None if value is None else bool(value)

    def reasons(part: Expr) -> Iterator[tuple[Atom, bool | None]]:
        if isinstance(part, And | Or):
            yield from (reason for item in part.items if truth(item) == truth(part) for reason in reasons(item))
        elif isinstance(part, Not):
            yield from reasons(part.item)
        else:
            yield part, truth(part)

    return Verdict(truth(expr), dict(reasons(expr)))


@fewer_collections()
def execute(query: Query, scope: Catalog) -> Result:
    """Raises `UnknownSpan` or `UnknownPull` where the query names a version or a PR that the scope lacks."""
    query = with_kind(query)
    scope = _narrowed(query.where, scope)
    named = [atom for expr in conditions_of(query) for atom in atoms(expr) if isinstance(atom, Is)]
    resolved = {atom.value: resolve(atom.value, scope) for atom in named if atom.field == "release"}
    as_of = max((span.history.summary.as_of for span in resolved.values()), default=scope.as_of())
    needed = all_of([query.where, *_prerequisites(query)])
    table = table_of(scope)
    found = matching(needed, table)
    inside = matching(query.part, table, found.true) if query.part else None
    if inside:  # a share is of the PRs of which it can be told
        found = Matches(found.true & ~inside.unknown, found.unknown | inside.unknown)
    total, lacking = count(found.true), count_lacking(query, needed, found, table)
    starts = (part.low for part in conjuncts(query.where) if isinstance(part, Between))
    result = Result(
        query,
        total,
        as_of,
        scope.repositories(),
        lacking=lacking,
        blind_to=next((key for key in lacking if misleads(key, query, total, lacking[key], table)), None),
        is_too_early=any(isinstance(start, str) and as_of and start > as_of for start in starts),
        awaits_rebuild=bool(lacking) and schema.is_outdated(scope.db),
        strangers=[stranger for atom in dict.fromkeys(named) if (stranger := _stranger(atom, scope))],
        spans=resolved,
    )
    if not scope.size() and ISSUE in conjuncts(query.where):
        return replace(result, blind_to=ISSUE.field)
    if result.blind_to or result.is_too_early or not total:
        return result
    if query.by or query.sides or query.measure not in ("list", "count"):
        return _with_figures(result, found.true, inside, table)
    if query.measure == "count":
        return result
    return replace(result, entries=scope.by_ids(_page(query, found.true, table)), order=order_of(query))


def with_kind(query: Query) -> Query:
    """`reason:completed` alone is of issues, and then says so."""
    return structs.replace(query, where=all_of([ISSUE, query.where])) if is_of_issues(query) else query


def _narrowed(where: Expr, scope: Catalog) -> Catalog:
    """A query on one repository goes by that one's dates, labels and clones. PRs of no known one stay, as unknown."""
    scope = scope.issues if ISSUE in conjuncts(where) else scope
    names = {part.value.lower() for part in conjuncts(where) if isinstance(part, Is) and part.field == "repo"}
    keys = {repo.key for repo in scope.repositories() if names <= repo.names}
    return scope.within(keys | {""}) if names and keys else scope


def _prerequisites(query: Query) -> list[Expr]:
    """A figure is computed over the PRs that have its value, or that fall on one of its sides."""
    needs: list[Expr] = [Or(query.sides)] if query.sides else []
    if query.of and FIELDS[query.of].type is Type.NUMBER:
        needs.append(Between(query.of, 0))
    return needs


def _stranger(atom: Is, scope: Catalog) -> Stranger | None:
    row = FIELDS[atom.field]
    if atom.field == "repo":
        is_known = any(atom.value.lower() in repo.names for repo in scope.repositories())
        values = [repo.name for repo in scope.repositories() if repo.name]
    elif isinstance(row.source, Terms) and row.source.kinds[0] not in (Term.PATH, Term.CLOSES):
        kinds = PERSON_TERMS if row.type is Type.PERSON else row.source.kinds
        is_known = bool(scope.known(kinds, row.source.spellings(atom.value)))
        values = [] if is_known else scope.values(row.source.kinds[0])
    else:
        return None
    if is_known:
        return None
    near = process.extractOne(atom.value, values, scorer=fuzz.WRatio, processor=str.lower, score_cutoff=_NEAR)
    return Stranger(atom, near[0] if near else None)


def date_field(where: Expr) -> str:
    """The date that a list is ordered by, and a trend counted by, where the question names none."""
    parts = conjuncts(where)
    dated = (part.field for part in parts if isinstance(part, Between) and FIELDS[part.field].type is Type.DATE)
    if Has("is:merged") in parts:
        return next(dated, "merged")
    is_closed = Has("is:closed") in parts and (Not(Has("is:merged")) in parts or ISSUE in parts)
    has_reason = any(isinstance(part, Has) and part.field in REASONS for part in parts)
    return next(dated, "closed" if is_closed or has_reason else "created")


def _usual_order(where: Expr) -> str:
    return "current-acks" if Has("is:ready") in conjuncts(where) else date_field(where)


def order_of(query: Query) -> str:
    return query.sort or _usual_order(query.where)


def ids_in_order(query: Query, scope: Catalog) -> list[int]:
    """Of one page of a list, with no record read."""
    query = with_kind(query)
    table = table_of(_narrowed(query.where, scope))
    return _page(query, matching(query.where, table).true, table)


def _page(query: Query, found: Mask, table: Table) -> list[int]:
    where, scope = table.only(found), table.scope
    key, way = order_of(query), "ASC" if query.ascending else "DESC"
    # Within a repository, numbers rise with time.
    is_undated = key == "created" and scope.select("1", [*where, Clause("created_at IS NULL")], "LIMIT 1")
    # Of anything but a date or a number, what counts is whether a PR has it.
    is_amount = FIELDS[key].type in (Type.DATE, Type.NUMBER)
    value = Clause(value_sql(key, scope)) if is_amount else sql_of(Has(key), scope)
    order = "" if is_undated else f"2 {way} NULLS LAST, "
    page = f"LIMIT {int(query.limit or LISTED)} OFFSET {int(query.skip)}"
    columns = Clause(f"pulls.id, {value.sql}", value.parameters)
    rows = scope.select(columns, where, f"ORDER BY {order}number {way if is_amount else 'DESC'}, key {page}")
    return [row[0] for row in rows]


def _measurer(query: Query, found: Mask, inside: Matches | None, table: Table) -> Measurer:
    if inside:
        return lambda some: inside.true[some].astype(int)
    if not query.of:
        return np.ones_like
    if not FIELDS[query.of].is_groupable:
        return amounts(query.of, found, table).__getitem__
    held = holders(query.of, found, table).values()
    places = np.concatenate([*held] or [np.array([], int)])
    names = np.repeat(np.arange(len(held)), [*map(len, held)])[np.argsort(places)]
    counts = np.bincount(places, minlength=len(found))
    ends = np.cumsum(counts)

    def names_of(some: Places) -> Places:
        """Each PR's are a run in `names`."""
        lengths = counts[some]
        return names[np.repeat(ends[some] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())]

    return names_of


def _with_figures(result: Result, found: Mask, inside: Matches | None, table: Table) -> Result:
    query, scope = result.query, table.scope
    if query.by == "open-on":
        return _with_backlog(result, found, table)
    values_of = _measurer(query, found, inside, table)
    if query.sides:
        sides = (values_of(np.flatnonzero(matching(side, table, found).true)) for side in query.sides)
        return replace(result, groups=[Group.of("", query.measure, values) for values in sides])
    if not query.by:
        values = values_of(np.flatnonzero(found))
        other = {"median": "mean", "mean": "median", "share": "sum"}.get(query.measure)
        return replace(
            result, value=figure(query.measure, values), other_value=figure(other, values) if other else None
        )
    grouped = holders(query.by, found, table)
    if FIELDS[query.by].type is not Type.DATE or not grouped:
        by_key = {key: values for key, some in grouped.items() if len(values := values_of(some))}
        return replace(result, groups=ranked(query, by_key))
    earliest = f"substr(min({value_sql(query.by, scope)}), 1, 10)"
    first_day = partial(scope.remembered, earliest, lambda: str(scope.select(earliest, [])[0][0]))
    groups, step = over_time(query, grouped, values_of, first_day, (result.as_of or "")[:10])
    return replace(result, groups=groups, step=step)


def _with_backlog(result: Result, found: Mask, table: Table) -> Result:
    opened = days(value_sql("created", table.scope), found, table)
    ended = np.where(matching(Has("is:open"), table).true, np.inf, days(ENDED, found, table))
    is_dated, changes = found & (opened >= 1) & (ended >= 1), Counter[str]()
    for sign, times in ((1, opened), (-1, np.maximum(opened, ended))):
        for day, pulls in zip(*np.unique(times[is_dated & np.isfinite(times)], return_counts=True), strict=True):
            changes[day_named(day)] += sign * int(pulls)
    if not changes:
        return replace(result, blind_to="open-on")
    groups, step = backlog(result.query, changes, (result.as_of or "")[:10])
    return replace(result, groups=groups, step=step)
