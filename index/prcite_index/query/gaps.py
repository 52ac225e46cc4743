"""What the data lacks for a query, and whether that is so much that any figure would mislead."""

from prcite_index.query.columns import NEVER, Column, Terms
from prcite_index.query.expr import Atom, Between, Expr, Has, Query, all_of, atoms, conditions_of
from prcite_index.query.fields import FIELDS, Type
from prcite_index.query.matching import Holders, Matches, count_unknown, matching, sql_of
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Clause, among

_OF_OPEN_PULLS = ("is:ready", "is:waiting-on-author")  # false for all others, whatever the data lacks


def _presence(key: str) -> Atom:
    return {Type.DATE: Between(key, "0"), Type.NUMBER: Between(key, 0)}.get(FIELDS[key].type, Has(key))


def count_lacking(
    query: Query, needed: Expr, found: Matches, held: dict[str, Holders], scope: Catalog
) -> dict[str, int]:
    """By field, the PRs that are neither in nor out, or that match and have no value to count or sort by."""
    named = [atom for expr in filter(None, (needed, query.part)) for atom in atoms(expr)]
    tested = {atom.field: atom for atom in named}
    unknown = [len(found.unknown)] if len(named) == 1 else count_unknown([*tested.values()], found.unknown, scope)
    counts = dict(zip(tested, unknown, strict=True))
    # Where PRs lack a creation date, their numbers give the order.
    for key in (query.by, query.of, None if query.sort == "created" else query.sort):
        if key and key not in counts:
            counts[key] = _count_without(key, found.true, held.get(key), scope)
    return {key: count for key, count in counts.items() if count}


def _count_without(key: str, ids: list[int], held: Holders | None, scope: Catalog) -> int:
    """Of PRs that match, those whose value of a field is unknown."""
    if held is None:
        return count_unknown([_presence(key)], ids, scope)[0]
    source = FIELDS[key].source
    if isinstance(source, Column) and source.absent == NEVER:
        return len(ids) - sum(map(len, held.values()))
    without = set(ids).difference(*held.values())
    if isinstance(source, Terms):
        return scope.count(Clause(f"NOT ({source.known})"), among(without))
    return count_unknown([_presence(key)], without, scope)[0]


def misleads(key: str, query: Query, total: int, lacking: int, scope: Catalog) -> bool:
    """Where most PRs carry the field, a caveat is enough."""
    if total and key in (query.by, query.sort):
        return lacking >= total and not _is_any(sql_of(all_of([query.where, _presence(key)]), scope), scope)
    if not total and key in _OF_OPEN_PULLS:
        return 2 * len(matching(Between("current-acks", 0), scope).unknown) >= scope.size()
    source, named = FIELDS[key].source, (atom for expr in conditions_of(query) for atom in atoms(expr))
    atom = next((atom for atom in named if atom.field == key), _presence(key))
    if isinstance(source, Terms):
        known = Clause(source.known)
    else:
        test = sql_of(atom, scope)
        known = Clause(f"({test.sql}) IS NOT NULL", test.parameters)
    if total:
        return lacking > total and not _is_any(known, scope)

    def is_lacking() -> bool:
        is_mostly_unknown = 2 * scope.count(Clause(f"NOT ({known.sql})", known.parameters)) >= scope.size()
        return is_mostly_unknown or (isinstance(source, Terms) and not _is_any(sql_of(Has(key), scope), scope))

    # That takes a pass, and is the same for any login or range.
    is_lasting = isinstance(source, Terms) or isinstance(atom, Between)
    return scope.remembered(("is lacking", key), is_lacking) if is_lasting else is_lacking()


def _is_any(test: Clause, scope: Catalog) -> bool:
    return bool(scope.select("1", [test], "LIMIT 1"))
