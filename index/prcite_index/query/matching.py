"""Which PRs meet a condition, and which have each value of a field.

The parts of a condition are taken cheapest first, each only for the PRs that are still undecided. So a query costs
what it matches wherever an index lists one of its parts.
"""

from datetime import date
from typing import NamedTuple

import numpy as np

from prcite_index.query.columns import Column, Listed, Seek, Terms
from prcite_index.query.expr import And, Atom, Between, Expr, Has, Not, Or, atoms
from prcite_index.query.fields import FIELDS
from prcite_index.query.table import FALSE, TRUE, UNKNOWN, Mask, Numbers, Places, Table, Truths, count, table_of
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Clause, integers

Holders = dict[str, Places]  # by value, the PRs that have it

_PER_ROW = 10  # ids that an index lists in the time that it takes to test one row
_JULIAN_DAY_ZERO = 1721424.5  # that of the day before `date.min`


class Matches(NamedTuple):
    true: Mask
    unknown: Mask  # the data cannot tell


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


def _column(key: str) -> Column:
    source = FIELDS[key].source
    assert isinstance(source, Column)
    return source


def value_sql(key: str, scope: Catalog) -> str:
    return _column(key).value(scope)


def matching_ids(expr: Expr, scope: Catalog) -> list[int]:
    table = table_of(scope)
    return list(table.ids[matching(expr, table).true].tolist())


def matching(expr: Expr, table: Table, wanted: Mask | None = None) -> Matches:
    """Of those PRs, or of all."""
    wanted = table.everything if wanted is None else wanted
    truths = _truths(expr, wanted, table)
    return Matches((truths == TRUE) & wanted, (truths == UNKNOWN) & wanted)


def _truths(expr: Expr, wanted: Mask, table: Table) -> Truths:
    """Right only for the PRs that are wanted."""
    match expr:
        case And(items) | Or(items):
            join, decisive = (np.minimum, FALSE) if isinstance(expr, And) else (np.maximum, TRUE)
            truths = np.full(len(wanted), TRUE - decisive if items else TRUE)
            for item in sorted(items, key=lambda item: max(map(_cost, atoms(item)), default=0)):
                truths = join(truths, _truths(item, wanted & (truths != decisive), table))
            return truths
        case Not(item):
            return TRUE - _truths(item, wanted, table)
        case Has() if not _is_slow(expr):
            return table.kept(expr, lambda: _of_atom(expr, table.everything, table))
        case _:
            return _of_atom(expr, wanted, table)


def _is_slow(atom: Atom) -> bool:
    return isinstance(source := FIELDS[atom.field].source, Column) and source.is_slow


def _cost(atom: Atom) -> int:
    source = FIELDS[atom.field].source
    if _is_slow(atom):
        return 3
    if isinstance(atom, Has) or isinstance(source, Terms | Listed):
        return 0
    return 1 if isinstance(source, Column) and source.has_index else 2


def _of_atom(atom: Atom, wanted: Mask, table: Table) -> Truths:
    source, scope = FIELDS[atom.field].source, table.scope
    if isinstance(source, Terms | Listed):
        seek = source.seek(atom, scope)
        return _with_true(_ids(seek.true, table), seek, table)
    if isinstance(source, Column) and isinstance(atom, Between):
        if not source.has_index:
            return _in_range(atom, wanted, table)
        # A range may hold far more PRs than are left to test.
        seek, too_many = source.seek(atom, scope), _PER_ROW * count(wanted)
        if len(ids := _ids(Clause(f"{seek.true.sql} LIMIT {too_many}", seek.true.parameters), table)) < too_many:
            return _with_true(ids, seek, table)
    return table.tested(source.test(atom, scope), wanted)


def _ids(listing: Clause, table: Table) -> Places:
    listed = table.scope.db.execute(f"SELECT group_concat(id) FROM ({listing.sql})", listing.parameters)
    return integers(listed.fetchone()[0])


def _with_true(ids: Places, seek: Seek, table: Table) -> Truths:
    truths = table.where(seek.unknown) * UNKNOWN
    truths[table.locate(ids)[0]] = TRUE
    return truths


def _in_range(atom: Between, wanted: Mask, table: Table) -> Truths:
    """From the values themselves, since a figure of them often follows."""
    values = amounts(atom.field, wanted, table)
    is_inside = (values >= float(atom.low or 0)) & (values <= (np.inf if atom.high is None else float(atom.high)))
    return np.where(np.isnan(values), UNKNOWN, is_inside * TRUE)


def amounts(key: str, wanted: Mask, table: Table) -> Numbers:
    """Negative where a PR is known to have none."""
    column = _column(key)
    return table.numbers(f"coalesce({column.value(table.scope)}, CASE WHEN {column.absent} THEN -1 END)", wanted)


def days(time_sql: str, wanted: Mask, table: Table) -> Numbers:
    """As `date.toordinal` counts them."""
    return table.numbers(f"CAST(julianday({time_sql}) - {_JULIAN_DAY_ZERO} AS INTEGER)", wanted)


def day_named(day: float) -> str:
    return date.fromordinal(int(day)).isoformat()


def holders(key: str, wanted: Mask, table: Table) -> Holders:
    """Those PRs by each value of a field that they have. A date's value is its day."""
    if not isinstance(source := FIELDS[key].source, Terms):
        values = days(value_sql(key, table.scope), wanted, table)
        places = np.flatnonzero(wanted & (values >= 1))
        places = places[np.argsort(values[places])]
        return {day_named(day): some for day, some in _runs(values[places], places)}
    sql = "SELECT value, count(*), group_concat(pull_id) FROM terms WHERE kind = ? GROUP BY value"
    rows = table.scope.db.execute(sql, [source.kinds[0]]).fetchall()
    places, is_here = table.locate(integers(",".join(row[2] for row in rows)))
    owners = np.repeat(np.arange(len(rows)), [row[1] for row in rows])[is_here]
    return {rows[owner][0]: some for owner, some in _runs(owners[wanted[places]], places[wanted[places]])}


def _runs(keys: Numbers | Places, places: Places) -> list[tuple[int, Places]]:
    """The places of each key. Equal keys are neighbours."""
    starts = np.flatnonzero(np.diff(keys, prepend=-1)).tolist()
    return [(int(keys[at]), places[at:end]) for at, end in zip(starts, [*starts[1:], len(keys)], strict=False)]
