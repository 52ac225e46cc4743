"""Store the reverts, backports and dependencies between PRs, so that a query over many need read no record.

A link is kept as a term of the PR that states it. Saving a record marks it as unlinked, so a killed run loses nothing.
"""

import json
from collections.abc import Iterator

from sqlite_utils import Database

from prcite_index.child_process import note_progress
from prcite_index.query.links import keys_naming, stated_by
from prcite_index.store import locks
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog, Entry
from prcite_index.store.sql import ANY, Clause
from prcite_index.store.terms import LINK_TERMS, Term

_CHANGED, _DUE = "", "due"  # the values of the mark
_BATCH = 500
_MOST_TRACED = 2000  # changed PRs; with more, it is quicker to do their repositories again


def link_changed(db: Database) -> None:
    with locks.transaction(db):
        _choose(db)
    while _marked(db, _DUE, limit=1):
        with locks.transaction(db):
            _link(db, _marked(db, _DUE, _BATCH))


def link_at_once(db: Database) -> None:
    """Inside the caller's transaction."""
    _choose(db)
    while ids := _marked(db, _DUE, _BATCH):
        _link(db, ids)


def _marked(db: Database, mark: str, limit: int) -> list[int]:
    sql = "SELECT pull_id FROM terms WHERE kind = ? AND value = ? LIMIT ?"
    return [row[0] for row in db.execute(sql, [Term.UNLINKED, mark, limit])]


def _choose(db: Database) -> None:
    """Of the PRs that may state links, those are due that have changed, or that name one that has."""
    if not (changed := _marked(db, _CHANGED, _MOST_TRACED + 1)):
        return
    ids = f"SELECT pull_id FROM terms WHERE kind = '{Term.UNLINKED}' AND value = '{_CHANGED}'"
    if len(changed) > _MOST_TRACED:
        affected = Clause(f"SELECT id FROM pulls WHERE repo_key IN (SELECT repo_key FROM pulls WHERE id IN ({ids}))")
    else:
        keys = [key for entry in _entries(db, changed) for key in keys_naming(entry.pull)]
        naming = f"SELECT pull_id FROM terms WHERE kind IN {ANY} AND value IN {ANY}"
        affected = Clause(f"{ids} UNION {naming}", [json.dumps([Term.NAMED, Term.NAMED_IN_THREAD]), json.dumps(keys)])
    db.execute(
        f"INSERT OR IGNORE INTO terms SELECT ?, ?, pull_id FROM terms WHERE kind = ? AND pull_id IN ({affected.sql})",
        [Term.UNLINKED, _DUE, Term.LINKING, *affected.parameters],
    )
    db.execute("DELETE FROM terms WHERE kind = ? AND value = ?", [Term.UNLINKED, _CHANGED])


def _entries(db: Database, ids: list[int]) -> Iterator[Entry]:
    for start in range(0, len(ids), 100):  # few at a time, since a record may be large
        yield from Catalog(db, EVERY_REPOSITORY).by_ids(ids[start : start + 100])


def _link(db: Database, ids: list[int]) -> None:
    catalog, rows = Catalog(db, EVERY_REPOSITORY), []
    for entry in _entries(db, ids):
        note_progress()
        for link in stated_by(entry.pull, catalog):
            other = link.actor if link.statement.passive else link.subject
            if term := LINK_TERMS.get((link.kind, link.statement.passive)):
                rows.append((term, str(other.number) if other else "", entry.id))
    db.execute(
        f"DELETE FROM terms WHERE pull_id IN {ANY} AND (+kind IN {ANY} OR (+kind = ? AND +value = ?))",
        [json.dumps(ids), json.dumps([*LINK_TERMS.values()]), Term.UNLINKED, _DUE],
    )
    db.conn.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", rows)
