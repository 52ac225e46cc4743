"""Dumps from before and after a rename hold one repository under two names. Its id, or a PR's, shows that."""

import json
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace
from sqlite_utils import Database

from prcite_index.model.record import Known, PullRequest, value_of
from prcite_index.store import locks, repositories, scans, sightings
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.sql import ANY
from prcite_index.store.terms import Term
from prcite_index.updates import renames
from prcite_index.updates.forgetting import Forgotten

_COMPARED = 20  # PRs that two names both hold

_SHARED = """
    SELECT value, repo_key, max(as_of), count(*), max(pulls.id) FROM terms JOIN pulls ON pulls.id = pull_id
    WHERE kind = :kind AND value IN (
        SELECT value FROM terms JOIN pulls ON pulls.id = pull_id WHERE kind = :kind
        GROUP BY value HAVING min(repo_key) != max(repo_key)
    ) GROUP BY value, repo_key
"""


class _Name(NamedTuple):
    """In the order in which names are taken for the present one."""

    as_of: str
    pulls: int
    key: str
    sample: int  # the id of one of its PRs


def join_renamed(db: Database) -> dict[str, str]:
    """Move the PRs to the name with the newest data, or to the one that a sync gave. Returns each old key's new one."""
    moves: dict[str, str] = {}
    for kind in (Term.REPO_ID, Term.NODE):
        if _sharing(db, kind):
            with locks.transaction(db):
                for names in _sharing(db, kind):  # again, since another writer may have had a turn
                    moves |= _join(db, names) if moves.keys().isdisjoint(name.key for name in names) else {}
    return moves


def _sharing(db: Database, kind: Term) -> list[list[_Name]]:
    """The sets of names that share an id."""
    by_id: dict[str, list[_Name]] = defaultdict(list)
    for value, key, as_of, count, sample in db.execute(_SHARED, {"kind": kind}):
        by_id[value].append(_Name(as_of or "", count, key, sample))
    newest_last = sorted(by_id.values(), key=max)
    return list({frozenset(name.key for name in names): names for names in newest_last}.values())


def _join(db: Database, names: list[_Name]) -> dict[str, str]:
    keys = {name.key for name in names}
    catalog = Catalog(db, EVERY_REPOSITORY).both
    samples = [entry.pull for entry in catalog.by_ids([name.sample for name in sorted(names)])]
    ids = {pull.repo_id for pull in samples} - {None}
    if len(samples) < len(names) or len(ids) > 1 or _disagree(db, keys):
        return {}
    newest, repo_id = samples[-1], next(iter(ids), None)
    known = [one for one in repositories.known(db) if one.host == newest.host]
    synced = [one for one in known if one.created_at and (one.id == repo_id if repo_id else one.key in keys)]
    home = synced[0] if synced else Known(newest.host, newest.repo or "", newest.node_id or "", repo_id, False, "")
    if earlier := next((one for one in known if not one.created_at and not one.id and one.key in keys), None):
        home = home if synced else replace(home, id=None, node_id=earlier.node_id)  # so that it keeps its former names
    if any(one.key == home.key and not one.is_same(home) for one in known if one is not earlier):
        return {}  # the name is another repository's by now, and only a sync can tell where this one went
    renames.record(db, [(home, keys - {home.key})])
    _drop_forgotten(db, keys)
    scans.clear(db)  # they list each file's PRs by key
    return dict.fromkeys(keys - {home.key}, home.key)


def _disagree(db: Database, keys: set[str]) -> bool:
    """Whether a number means two PRs, as in dumps that were made up or anonymised with one id for everything."""
    rows = db.execute(
        f"SELECT number, is_issue FROM pulls WHERE repo_key IN {ANY} GROUP BY number, is_issue HAVING count(*) > 1"
        f" LIMIT {_COMPARED}",
        [json.dumps(sorted(keys))],
    )
    catalog = Catalog(db, EVERY_REPOSITORY)
    copies = (
        [entry.pull for entry in (catalog.issues if is_issue else catalog).by_number(number, keys.__contains__)]
        for number, is_issue in rows.fetchall()
    )
    return any(len(set(filter(None, map(_opened_on, pulls)))) > 1 for pulls in copies)


def _opened_on(pull: PullRequest) -> str:
    return (value_of(pull.created_at) or "")[:10]


def _drop_forgotten(db: Database, keys: set[str]) -> None:
    """What was forgotten under one name has just been read under the other."""
    if not db.table("forgotten").count:
        return
    forgotten = Forgotten(db)
    rows = db.execute(f"SELECT DISTINCT number FROM sightings WHERE repo_key IN {ANY}", [json.dumps(sorted(keys))])
    for (number,) in rows.fetchall():
        if digests := [one.digest for one in sightings.load(db, number) if one.pull.repo and forgotten.holds(one.pull)]:
            sightings.drop(db, digests)
            sightings.derive(db, number)
