"""The few PRs that could meet a condition, found without a pass over all. So a query costs what it matches."""

from array import array
from collections.abc import Sequence

from msgspec import json

from prcite_index.query.columns import Column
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
    source = FIELDS[atom.field].source
    if isinstance(atom, Has) and not (isinstance(source, Column) and source.is_slow):
        kept = scope.remembered(atom, lambda: _by_a_pass(source.test(atom, scope), "IS NOT FALSE", scope))
        return set(kept) if len(kept) <= most else None
    if not (seek := source.seek(atom, scope)):
        return None
    kept = scope.remembered(seek.unknown, lambda: _by_a_pass(Clause(seek.unknown), "IS TRUE", scope))
    if len(kept) > most:
        return None
    listed = f"SELECT json_group_array(id) FROM ({seek.true.sql} LIMIT {most + 1})"
    true = json.decode(scope.db.execute(listed, seek.true.parameters).fetchone()[0])
    return {*kept, *true} if len(true) <= most else None


def _by_a_pass(test: Clause, verdict: str, scope: Catalog) -> Sequence[int]:
    """It stops as soon as they are too many."""
    wanted, limit = Clause(f"({test.sql}) {verdict}", test.parameters), scope.last_id() // _FEW + 1
    return array("i", (row[0] for row in scope.select("id", [wanted], f"LIMIT {limit}")))
