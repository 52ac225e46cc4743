"""Run a query, or check a condition on one PR. Results hold values and what the data lacked, and no English."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from rapidfuzz import fuzz, process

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
from prcite_index.query.fields import FIELDS, PERSON_TERMS, Type
from prcite_index.query.figures import Group, Values, backlog, figure, over_time, ranked
from prcite_index.query.matching import Holders, Matches, column, count_unknown, holders, matching, sql_of, value_sql
from prcite_index.query.spans import Resolved, resolve
from prcite_index.store import schema
from prcite_index.store.catalog import Catalog, Entry, Repository
from prcite_index.store.sql import Clause, among
from prcite_index.store.terms import Term

LISTED = 10

_OF_OPEN_PULLS = ("is:ready", "is:waiting-on-author")  # false for all others, whatever the data lacks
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


def execute(query: Query, scope: Catalog) -> Result:
    """Raises `UnknownSpan` or `UnknownPull` where the query names a version or a PR that the scope lacks."""
    scope = _narrowed(query.where, scope)
    named = [atom for expr in conditions_of(query) for atom in atoms(expr) if isinstance(atom, Is)]
    resolved = {atom.value: resolve(atom.value, scope) for atom in named if atom.field == "release"}
    as_of = max((span.history.summary.as_of for span in resolved.values()), default=scope.as_of())
    needed = all_of([query.where, *_prerequisites(query)])
    found, inside = matching(needed, scope), set[int]()
    if query.part:
        found, inside = _with_part(query.part, found, scope)
    grouped = holders(query.by, found.true, scope) if query.by and query.by != "open-on" else {}
    total, lacking = len(found.true), _lacking(query, needed, found, grouped, scope)
    starts = (part.low for part in conjuncts(query.where) if isinstance(part, Between))
    result = Result(
        query,
        total,
        as_of,
        scope.repositories(),
        lacking=lacking,
        blind_to=next((key for key in lacking if _blinds(key, query, total, lacking[key], scope)), None),
        is_too_early=any(isinstance(start, str) and as_of and start > as_of for start in starts),
        awaits_rebuild=bool(lacking) and schema.is_outdated(scope.db),
        strangers=[stranger for atom in dict.fromkeys(named) if (stranger := _stranger(atom, scope))],
        spans=resolved,
    )
    if result.blind_to or result.is_too_early or not total:
        return result
    if query.by or query.sides or query.measure not in ("list", "count"):
        return _with_figures(result, found.true, inside, grouped, scope)
    if query.measure == "count":
        return result
    return replace(result, entries=scope.by_ids(_page(query, found.true, scope)), order=order_of(query))


def _narrowed(where: Expr, scope: Catalog) -> Catalog:
    """A query on one repository goes by that one's dates, labels and clones. PRs of no known one stay, as unknown."""
    names = {part.value.lower() for part in conjuncts(where) if isinstance(part, Is) and part.field == "repo"}
    keys = {repo.key for repo in scope.repositories() if names <= repo.names}
    return scope.within(keys | {""}) if names and keys else scope


def _prerequisites(query: Query) -> list[Expr]:
    """A figure is computed over the PRs that have its value, or that fall on one of its sides."""
    needs: list[Expr] = [Or(query.sides)] if query.sides else []
    if query.of and FIELDS[query.of].type is Type.NUMBER:
        needs.append(Between(query.of, 0))
    return needs


def _with_part(part: Expr, found: Matches, scope: Catalog) -> tuple[Matches, set[int]]:
    """The PRs of which a share can be told, and those of them that are in it."""
    inside = matching(part, scope, found.true)
    untold = set(inside.unknown)
    return Matches([one for one in found.true if one not in untold], found.unknown + inside.unknown), set(inside.true)


def _presence(key: str) -> Atom:
    return {Type.DATE: Between(key, "0"), Type.NUMBER: Between(key, 0)}.get(FIELDS[key].type, Has(key))


def _lacking(query: Query, needed: Expr, found: Matches, grouped: Holders, scope: Catalog) -> dict[str, int]:
    named = [atom for expr in filter(None, (needed, query.part)) for atom in atoms(expr)]
    tested = {atom.field: atom for atom in named}
    unknown = [len(found.unknown)] if len(named) == 1 else count_unknown([*tested.values()], found.unknown, scope)
    counts = dict(zip(tested, unknown, strict=True))
    # Where PRs lack a creation date, their numbers give the order.
    for key in (query.by, query.of, None if query.sort == "created" else query.sort):
        if key and key not in counts:
            unplaced = set(found.true).difference(*grouped.values()) if key == query.by else found.true
            (counts[key],) = count_unknown([_presence(key)], unplaced, scope)
    return {key: count for key, count in counts.items() if count}


def _blinds(key: str, query: Query, total: int, lacking: int, scope: Catalog) -> bool:
    """Where most PRs carry the field, a caveat is enough."""
    if total and key in (query.by, query.sort):
        return lacking >= total and not _is_any(sql_of(all_of([query.where, _presence(key)]), scope), scope)
    if not total and key in _OF_OPEN_PULLS:
        return 2 * len(matching(Between("current-acks", 0), scope).unknown) >= scope.size()
    source, named = FIELDS[key].source, (atom for expr in conditions_of(query) for atom in atoms(expr))
    if isinstance(source, Terms):
        known = Clause(source.known)
    else:
        test = sql_of(next((atom for atom in named if atom.field == key), _presence(key)), scope)
        known = Clause(f"({test.sql}) IS NOT NULL", test.parameters)
    if total:
        return lacking > total and not _is_any(known, scope)
    is_mostly_unknown = 2 * scope.count(Clause(f"NOT ({known.sql})", known.parameters)) >= scope.size()
    return is_mostly_unknown or (isinstance(source, Terms) and not _is_any(sql_of(Has(key), scope), scope))


def _is_any(test: Clause, scope: Catalog) -> bool:
    return bool(scope.select("1", [test], "LIMIT 1"))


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
    return next(dated, "closed" if {Has("is:closed"), Not(Has("is:merged"))} <= set(parts) else "created")


def _usual_order(where: Expr) -> str:
    return "current-acks" if Has("is:ready") in conjuncts(where) else date_field(where)


def order_of(query: Query) -> str:
    return query.sort or _usual_order(query.where)


def ids_in_order(query: Query, scope: Catalog) -> list[int]:
    """Of one page of a list, with no record read."""
    scope = _narrowed(query.where, scope)
    return _page(query, matching(query.where, scope).true, scope)


def _page(query: Query, ids: list[int], scope: Catalog) -> list[int]:
    where = among(ids)
    key, way = order_of(query), "ASC" if query.ascending else "DESC"
    # Within a repository, numbers rise with time.
    is_undated = key == "created" and scope.select("1", [where, Clause("created_at IS NULL")], "LIMIT 1")
    # Of anything but a date or a number, what counts is whether a PR has it.
    is_amount = FIELDS[key].type in (Type.DATE, Type.NUMBER)
    value = Clause(value_sql(key, scope)) if is_amount else sql_of(Has(key), scope)
    order = "" if is_undated else f"2 {way} NULLS LAST, "
    page = f"LIMIT {int(query.limit or LISTED)} OFFSET {int(query.skip)}"
    columns = Clause(f"pulls.id, {value.sql}", value.parameters)
    rows = scope.select(columns, [where], f"ORDER BY {order}number {way if is_amount else 'DESC'}, key {page}")
    return [row[0] for row in rows]


def _measurer(query: Query, ids: list[int], inside: set[int], scope: Catalog) -> Callable[[list[int]], Values]:
    """What gives, for any of those PRs, how many have each value of the measure."""
    if query.part:
        return lambda some: Counter(map(inside.__contains__, some))
    if not query.of:
        return lambda some: Counter({1: len(some)} if some else {})
    if not isinstance(FIELDS[query.of].source, Terms):
        values = column(value_sql(query.of, scope), ids, scope)
        return lambda some: Counter(map(values.__getitem__, some))
    named: dict[int, list[str]] = defaultdict(list)
    for name, having in holders(query.of, ids, scope).items():
        for pull_id in having:
            named[pull_id].append(name)
    return lambda some: Counter(chain.from_iterable(filter(None, map(named.get, some))))


def _with_figures(result: Result, ids: list[int], inside: set[int], grouped: Holders, scope: Catalog) -> Result:
    query = result.query
    if query.by == "open-on":
        return _with_backlog(result, ids, scope)
    values_of = _measurer(query, ids, inside, scope)
    if query.sides:
        sides = (values_of(matching(side, scope, ids).true) for side in query.sides)
        return replace(result, groups=[Group.of("", query.measure, values) for values in sides])
    if not query.by:
        values, other = values_of(ids), {"median": "mean", "mean": "median", "share": "sum"}.get(query.measure)
        return replace(
            result, value=figure(query.measure, values), other_value=figure(other, values) if other else None
        )
    by_key = {key: values for key, some in grouped.items() if (values := values_of(some))}
    if FIELDS[query.by].type is not Type.DATE or not by_key:
        return replace(result, groups=ranked(query, by_key))
    earliest = f"substr(min({value_sql(query.by, scope)}), 1, 10)"
    first_day = scope.remembered(earliest, lambda: scope.select(earliest, [])[0][0])
    groups, step = over_time(query, by_key, first_day, (result.as_of or "")[:10])
    return replace(result, groups=groups, step=step)


def _with_backlog(result: Result, ids: list[int], scope: Catalog) -> Result:
    days, changes = f"substr(created_at, 1, 10) || substr({ENDED}, 1, 10)", Counter[str]()
    for both, count in Counter(filter(None, column(days, ids, scope).values())).items():
        opened, ended = both[:10], both[10:]
        changes[opened] += count
        changes[max(opened, ended)] -= count
    del changes["~"]
    groups, step = backlog(result.query, changes, (result.as_of or "")[:10])
    return replace(result, groups=groups, step=step)
