"""What the data lacks for a query, and whether that is so much that any figure would mislead."""

from prcite_index.query.columns import Terms
from prcite_index.query.expr import Atom, Between, Expr, Has, Query, all_of, atoms, conditions_of
from prcite_index.query.fields import FIELDS, Type
from prcite_index.query.matching import Matches, matching
from prcite_index.query.table import Mask, Table, count

_OF_OPEN_PULLS = ("is:ready", "is:waiting-on-author")  # false for all others, whatever the data lacks


def _presence(key: str) -> Atom:
    return {Type.DATE: Between(key, "0"), Type.NUMBER: Between(key, 0)}.get(FIELDS[key].type, Has(key))


def count_lacking(query: Query, needed: Expr, found: Matches, table: Table) -> dict[str, int]:
    """By field, the PRs that are neither in nor out, or that match and have no value to count or sort by."""

    def count_unknown(atom: Atom, among: Mask) -> int:
        return count(matching(atom, table, among).unknown) if among.any() else 0

    named = [atom for expr in filter(None, (needed, query.part)) for atom in atoms(expr)]
    tested = {atom.field: atom for atom in named}
    counts = {
        key: count(found.unknown) if len(named) == 1 else count_unknown(atom, found.unknown)
        for key, atom in tested.items()
    }
    # Where PRs lack a creation date, their numbers give the order.
    for key in (query.by, query.of, None if query.sort == "created" else query.sort):
        if key and key not in counts:
            counts[key] = count_unknown(_presence(key), found.true)
    return {key: lacking for key, lacking in counts.items() if lacking}


def misleads(key: str, query: Query, total: int, lacking: int, table: Table) -> bool:
    """Where most PRs carry the field, a caveat is enough."""
    if total and key in (query.by, query.sort):
        return lacking >= total and not matching(all_of([query.where, _presence(key)]), table).true.any()
    if not total and key in _OF_OPEN_PULLS:
        return _is_most(matching(Between("current-acks", 0), table).unknown)
    if 0 < total >= lacking:
        return False
    if isinstance(source := FIELDS[key].source, Terms):
        unknown = table.where(source.unknown)
    else:
        named = (atom for expr in conditions_of(query) for atom in atoms(expr))
        unknown = matching(next((atom for atom in named if atom.field == key), _presence(key)), table).unknown
    if total:
        return bool(unknown.all())
    return _is_most(unknown) or (isinstance(source, Terms) and not matching(Has(key), table).true.any())


def _is_most(mask: Mask) -> bool:
    return 2 * count(mask) >= len(mask)
