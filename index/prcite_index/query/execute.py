"""Run a query, or check a condition on one PR. Results hold values and what the data lacked, and no English."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rapidfuzz import fuzz, process

from prcite_index.query.columns import ENDED, Column, Terms
from prcite_index.query.expr import (
    EVERY_PULL,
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
from prcite_index.query.spans import Resolved, resolve
from prcite_index.store import schema
from prcite_index.store.catalog import Catalog, Entry, Repository
from prcite_index.store.sql import Clause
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


def sql_of(expr: Expr, scope: Catalog) -> Clause:
    """SQL's own AND, OR and NOT are three-valued, with NULL for unknown."""
    match expr:
        case And(items) | Or(items):
            parts = [sql_of(item, scope) for item in items]
            sql = (" AND " if isinstance(expr, And) else " OR ").join(f"({part.sql})" for part in parts)
            return Clause(sql or "1", [parameter for part in parts for parameter in part.parameters])
        case Not(item):
            inner = sql_of(item, scope)
            return Clause(f"NOT ({inner.sql})", inner.parameters)
        case _:
            return FIELDS[expr.field].source.test(expr, scope)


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
    total, unknown = _count(needed, scope)
    lacking = _lacking(query, needed, scope) if unknown or query.by or query.of or query.sort else {}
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
        return _with_figures(result, needed, scope)
    return _with_entries(result, scope) if query.measure == "list" else result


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
    if query.part:
        needs.append(Or((query.part, Not(query.part))))
    return needs


def _count(expr: Expr, scope: Catalog) -> tuple[int, int]:
    """How many PRs match, and of how many the data cannot tell."""
    test = sql_of(expr, scope)
    possible = Clause(f"({test.sql}) IS NOT FALSE", test.parameters)  # which stops at the first part that fails
    counts = dict(scope.select(Clause(f"{test.sql}, count(*)", test.parameters), [possible], "GROUP BY 1"))
    return counts.get(1, 0), counts.get(None, 0)


def _presence(key: str) -> Atom:
    return {Type.DATE: Between(key, "0"), Type.NUMBER: Between(key, 0)}.get(FIELDS[key].type, Has(key))


def _lacking(query: Query, needed: Expr, scope: Catalog) -> dict[str, int]:
    def unknown(expr: Expr) -> Clause:
        test = sql_of(expr, scope)
        return Clause(f"({test.sql}) IS NULL", test.parameters)

    tests = {atom.field: [unknown(atom), unknown(needed)] for atom in atoms(needed)}
    for key in filter(None, (query.by, query.of, query.sort)):
        tests.setdefault(key, [sql_of(needed, scope), unknown(_presence(key))])
    counts = {key: scope.count(*clauses) for key, clauses in tests.items()}
    # Where PRs lack a creation date, their numbers give the order.
    if query.sort == "created" and all(atom.field != "created" for atom in atoms(needed)):
        del counts["created"]
    return {key: count for key, count in counts.items() if count}


def _blinds(key: str, query: Query, total: int, lacking: int, scope: Catalog) -> bool:
    """Where most PRs carry the field, a caveat is enough."""
    if total and key in (query.by, query.sort):
        return _count(all_of([query.where, _presence(key)]), scope)[0] == 0 and lacking >= total
    source, named = FIELDS[key].source, (atom for expr in conditions_of(query) for atom in atoms(expr))
    if not total and key in _OF_OPEN_PULLS:
        return 2 * _count(Between("current-acks", 0), scope)[1] >= scope.size()
    if isinstance(source, Terms):
        unknown = scope.count(Clause(f"NOT ({source.known})"))
    else:
        unknown = _count(next((atom for atom in named if atom.field == key), _presence(key)), scope)[1]
    if total:
        return unknown == scope.size() and lacking > total
    return 2 * unknown >= scope.size() or (isinstance(source, Terms) and not _count(Has(key), scope)[0])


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


def _value_of(key: str, scope: Catalog) -> str:
    source = FIELDS[key].source
    assert isinstance(source, Column)
    return source.value(scope)


def _with_entries(result: Result, scope: Catalog) -> Result:
    query = result.query
    return replace(result, entries=scope.by_ids(ids_in_order(query, scope)), order=order_of(query))


def ids_in_order(query: Query, scope: Catalog) -> list[int]:
    """Of one page of a list, with no record read."""
    scope = _narrowed(query.where, scope)
    where = sql_of(query.where, scope)
    key, way = order_of(query), "ASC" if query.ascending else "DESC"
    # Within a repository, numbers rise with time.
    is_undated = key == "created" and scope.select("1", [where, Clause("created_at IS NULL")], "LIMIT 1")
    # Of anything but a date or a number, what counts is whether a PR has it.
    is_amount = FIELDS[key].type in (Type.DATE, Type.NUMBER)
    value = Clause(_value_of(key, scope)) if is_amount else sql_of(Has(key), scope)
    order = "" if is_undated else f"2 {way} NULLS LAST, "
    page = f"LIMIT {int(query.limit or LISTED)} OFFSET {int(query.skip)}"
    columns = Clause(f"pulls.id, {value.sql}", value.parameters)
    rows = scope.select(columns, [where], f"ORDER BY {order}number {way if is_amount else 'DESC'}, key {page}")
    return [row[0] for row in rows]


def _values(query: Query, where: Expr, by: str | None, scope: Catalog) -> dict[str, Values]:
    """For each group, how many PRs have each value of the measure."""
    clauses, joined = [sql_of(where, scope)], ""

    def read(key: str, alias: str) -> str:
        nonlocal joined
        if not isinstance(source := FIELDS[key].source, Terms):
            return _value_of(key, scope)
        joined += f" JOIN terms AS {alias} ON {alias}.pull_id = pulls.id"
        clauses.append(Clause(f"+{alias}.kind = ?", [source.kinds[0]]))
        return f"{alias}.value"

    group = read(by, "grouped") if by else "''"
    if by and FIELDS[by].type is Type.DATE:
        group = f"substr({group}, 1, 10)"
    value = sql_of(query.part, scope) if query.part else Clause(read(query.of, "measured") if query.of else "1")
    found: dict[str, Values] = defaultdict(Counter)
    columns = Clause(f"min({group}), {value.sql} AS measure, count(*)", value.parameters)
    for key, measured, count in scope.select(columns, clauses, f"GROUP BY {group}, measure", joined):
        if key is not None:
            found[key][measured] += count
    return found


def _with_figures(result: Result, needed: Expr, scope: Catalog) -> Result:
    query = result.query
    if query.sides:
        sides = (_values(query, all_of([needed, side]), None, scope)[""] for side in query.sides)
        return replace(result, groups=[Group.of("", query.measure, values) for values in sides])
    if query.by == "open-on":
        return _with_backlog(result, scope)
    values = _values(query, needed, query.by, scope)
    if query.by and FIELDS[query.by].type is Type.DATE and values:
        first_day = min(_values(Query(), EVERY_PULL, query.by, scope))
        groups, step = over_time(query, values, first_day, (result.as_of or "")[:10])
        return replace(result, groups=groups, step=step)
    if query.by:
        return replace(result, groups=ranked(query, values))
    other = {"median": "mean", "mean": "median", "share": "sum"}.get(query.measure)
    return replace(
        result, value=figure(query.measure, values[""]), other_value=figure(other, values[""]) if other else None
    )


def _with_backlog(result: Result, scope: Catalog) -> Result:
    days, changes = f"substr(created_at, 1, 10), substr({ENDED}, 1, 10), count(*)", Counter[str]()
    for opened, ended, count in scope.select(days, [sql_of(result.query.where, scope)], "GROUP BY 1, 2"):
        if opened and ended:
            changes[opened] += count
            changes[max(opened, ended)] -= count
    del changes["~"]
    groups, step = backlog(result.query, changes, (result.as_of or "")[:10])
    return replace(result, groups=groups, step=step)
