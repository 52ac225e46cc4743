"""The passes over an index that a query is made of.

A condition is evaluated once, to ids, and later passes read only those PRs. Whole columns leave SQLite as JSON,
which is several times quicker than rows, or than its own sorting into groups.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import json

from prcite_index.query.columns import Column, Terms
from prcite_index.query.expr import And, Expr, Not, Or, atoms, conjuncts
from prcite_index.query.fields import FIELDS
from prcite_index.query.narrowing import candidates
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Clause, among

Holders = dict[str, list[int]]  # by value, the ids of the PRs that have it


class Matches(NamedTuple):
    true: list[int]
    unknown: list[int]  # the data cannot tell


def sql_of(expr: Expr, scope: Catalog) -> Clause:
    """SQL's own AND, OR and NOT are three-valued, with NULL for unknown."""
    match expr:
        case And(items) | Or(items):
            return _joined(" AND " if isinstance(expr, And) else " OR ", [sql_of(item, scope) for item in items])
        case Not(item):
            inner = sql_of(item, scope)
            return Clause(f"NOT ({inner.sql})", inner.parameters)
        case _:
            return FIELDS[expr.field].source.test(expr, scope)


def _joined(operator: str, parts: list[Clause]) -> Clause:
    sql = operator.join(f"({part.sql})" for part in parts)
    return Clause(sql or "1", [parameter for part in parts for parameter in part.parameters])


def value_sql(key: str, scope: Catalog) -> str:
    source = FIELDS[key].source
    assert isinstance(source, Column)
    return source.value(scope)


def only(ids: Collection[int], scope: Catalog) -> list[Clause]:
    """The ids are of PRs in the scope, so as many as it has are all."""
    return [] if len(ids) == scope.size() else [among(ids)]


def matching(expr: Expr, scope: Catalog, ids: Collection[int] | None = None) -> Matches:
    """Of those PRs, or of all."""
    chosen = [] if ids is None else only(ids, scope)
    if ids is None and (few := candidates(expr, scope)) is not None:
        chosen = [among(few)]
    tests = [sql_of(part, scope) for part in sorted(conjuncts(expr), key=_is_slow)]
    # SQLite stops at a false part only in a WHERE. So the last test runs once, and only on the PRs that are left.
    possible = [Clause(f"({test.sql}) IS NOT FALSE", test.parameters) for test in tests[:-1]]
    whole = _joined(" AND ", tests)
    signed = f"group_concat(CASE ({whole.sql}) WHEN 1 THEN pulls.id WHEN 0 THEN NULL ELSE -pulls.id END)"
    ((found,),) = scope.select(Clause(signed, whole.parameters), chosen + possible)
    listed: list[int] = json.decode(f"[{found or ''}]")
    return Matches([one for one in listed if one > 0], [-one for one in listed if one < 0])


def _is_slow(expr: Expr) -> bool:
    sources = (FIELDS[atom.field].source for atom in atoms(expr))
    return any(isinstance(source, Column) and source.is_slow for source in sources)


def count_unknown(exprs: Sequence[Expr], ids: Collection[int], scope: Catalog) -> list[int]:
    """For each condition, of how many of those PRs the data cannot tell."""
    if not (exprs and ids):
        return [0] * len(exprs)
    tests = [sql_of(expr, scope) for expr in exprs]
    sums = ", ".join(f"sum(({test.sql}) IS NULL)" for test in tests)
    return list(scope.select(Clause(sums, [one for test in tests for one in test.parameters]), only(ids, scope))[0])


def column(sql: str, ids: Collection[int], scope: Catalog) -> Iterator[tuple[int, Any]]:
    """Each id with its value."""
    ((keys, values),) = scope.select(f"json_group_array(pulls.id), json_group_array({sql})", only(ids, scope))
    return zip(json.decode(keys), json.decode(values), strict=True)


def holders(key: str, ids: Collection[int], scope: Catalog) -> Holders:
    """Those PRs by each value of a field that they have. A date's value is its day."""
    found: Holders = defaultdict(list)
    if isinstance(source := FIELDS[key].source, Terms):
        wanted = None if scope.sees_every_row and len(ids) == scope.size() else set(ids)
        rows = "SELECT value, json_group_array(pull_id) FROM terms WHERE kind = ? GROUP BY value"
        for value, having in scope.db.execute(rows, [source.kinds[0]]):
            if held := json.decode(having) if wanted is None else list(wanted.intersection(json.decode(having))):
                found[value] = held
        return found
    for pull_id, day in column(f"substr({value_sql(key, scope)}, 1, 10)", ids, scope):
        if day:
            found[day].append(pull_id)
    return found
