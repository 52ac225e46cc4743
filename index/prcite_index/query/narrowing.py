"""The few PRs that could meet a condition, found without a pass over all. So a query costs what it matches."""

from functools import partial

from prcite_index.query.columns import Column
from prcite_index.query.expr import And, Atom, Expr, Has, Not, Or
from prcite_index.query.fields import FIELDS
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Clause

_FEW = 20  # one PR in so many; for more, a pass over all is as quick


def candidates(expr: Expr, scope: Catalog) -> set[int] | None:
    """For every other PR the condition is false. None if they are many, or only a pass could tell."""
    return _at_most(scope.size() // _FEW, expr, scope)


def _at_most(most: int, expr: Expr, scope: Catalog) -> set[int] | None:
    found: set[int] | None = None
    match expr:
        case Not() | Or(()):
            return None
        case And(items):
            for item in items:
                if (fewer := _at_most(most, item, scope)) is not None:
                    found, most = fewer, len(fewer)
        case Or(items):
            found = set()
            for item in items:
                if (more := _at_most(most, item, scope)) is None:
                    return None
                found |= more
        case _:
            found = _of_atom(most, expr, scope)
    return found if found is not None and len(found) <= most else None


def _of_atom(most: int, atom: Atom, scope: Catalog) -> set[int] | None:
    """What no index holds takes one pass, and is kept until the index changes."""
    source, kept = FIELDS[atom.field].source, scope.size() // _FEW
    if isinstance(atom, Has) and not (isinstance(source, Column) and source.is_slow):
        return scope.remembered(atom, lambda: _ids(kept, _not_false(source.test(atom, scope)), scope))
    if not (seek := source.seek(atom, scope)):
        return None
    unknown = scope.remembered(seek.unknown, partial(_ids, kept, Clause(seek.unknown), scope))
    return None if len(unknown) > most else unknown | _ids(most, seek.true, scope, seek.joined)


def _not_false(test: Clause) -> Clause:
    return Clause(f"({test.sql}) IS NOT FALSE", test.parameters)


def _ids(most: int, clause: Clause, scope: Catalog, joined: str = "") -> set[int]:
    """One more than `most` stands for too many."""
    return {row[0] for row in scope.select("DISTINCT pulls.id", [clause], f"LIMIT {most + 1}", joined)}
