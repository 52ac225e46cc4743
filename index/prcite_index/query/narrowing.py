"""The few PRs that could meet a condition, found without a pass over all. So a query costs what it matches."""

from array import array
from collections.abc import Sequence
from functools import partial

from msgspec import json

from prcite_index.query.columns import Column, rows_where
from prcite_index.query.expr import And, Atom, Expr, Has, Not, Or
from prcite_index.query.fields import FIELDS
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Clause

_FEW = 5  # one row in so many; for more, a pass over all is as quick
_PER_ROW = 10  # ids that an index lists in the time that it takes to test one row


def candidates(expr: Expr, scope: Catalog) -> set[int] | None:
    """For every other row the condition is false. None if they are many. Some may lie outside the scope."""
    return _at_most(scope.last_id() // _FEW, expr, scope)


def _at_most(most: int, expr: Expr, scope: Catalog) -> set[int] | None:
    found: set[int] | None = None
    match expr:
        case Not() | Or(()):
            return None
        case And(items):
            for item in items:
                worthwhile = most if found is None else min(most, _PER_ROW * len(found))
                if (own := _at_most(worthwhile, item, scope)) is not None:
                    found = own if found is None else found & own
        case Or(items):
            found = set()
            for item in items:
                if (own := _at_most(most, item, scope)) is None:
                    return None
                found |= own
        case _:
            found = _of_atom(most, expr, scope)
    return found


def _of_atom(most: int, atom: Atom, scope: Catalog) -> set[int] | None:
    """What no index holds takes one pass, and is kept until the index changes."""
    source, by_a_pass = FIELDS[atom.field].source, partial(_ids, scope, scope.last_id() // _FEW)
    if isinstance(atom, Has) and not (isinstance(source, Column) and source.is_slow):
        kept = scope.remembered(atom, lambda: by_a_pass(rows_where(source.test(atom, scope), "IS NOT FALSE")))
        return None if kept is None or len(kept) > most else set(kept)
    if not (seek := source.seek(atom, scope)):
        return None
    kept = scope.remembered(seek.unknown, lambda: by_a_pass(rows_where(Clause(seek.unknown))))
    if kept is None or len(kept) > most or (true := _ids(scope, most, seek.true)) is None:
        return None
    return {*kept, *true}


def _ids(scope: Catalog, most: int, select: Clause) -> Sequence[int] | None:
    """None if there are more."""
    listed = f"SELECT json_group_array(id) FROM ({select.sql} LIMIT {most + 1})"
    ids = array("i", json.decode(scope.db.execute(listed, select.parameters).fetchone()[0]))
    return ids if len(ids) <= most else None
