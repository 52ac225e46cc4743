"""Write what each clone said: its history, and which sightings are its own."""

import json
from collections.abc import Collection, Container, Iterable
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from prcite_index.model.history import Gist, History, Summary
from prcite_index.store import sightings
from prcite_index.store.sql import ANY

_HISTORY_TABLES = ("clone_commits", "clone_reaches", "clone_ties")
_GISTS = msgspec.json.Decoder(Gist)


class Earlier(NamedTuple):
    id: int
    repo_key: str
    reading: int | None  # None until it has been read through
    summary: Summary | None

    def shares_commits(self, commits: Container[str]) -> bool:
        ends = [self.summary.root, *(ref.sha for ref in self.summary.refs)] if self.summary else []
        return any(sha in commits for sha in ends)


def earlier(db: Database, path: str) -> list[Earlier]:
    """Several repositories may have been cloned to one path in turn."""
    sql = "SELECT clones.id, repo_key, reading, summary FROM clones JOIN files ON files.id = file_id WHERE path = ?"
    return [
        Earlier(clone_id, repo_key, reading, summary and msgspec.json.decode(summary, type=Summary))
        for clone_id, repo_key, reading, summary in db.execute(sql, [path])
    ]


def add(db: Database, file_id: int, repo_key: str) -> int:
    return int(db.execute("INSERT INTO clones (file_id, repo_key) VALUES (?, ?)", [file_id, repo_key]).lastrowid or 0)


def gists(db: Database, clone_id: int) -> dict[str, Gist]:
    rows = db.execute("SELECT sha, gist FROM clone_commits WHERE clone_id = ?", [clone_id])
    return {sha: _GISTS.decode(gist) for sha, gist in rows}


def stored_digests(db: Database, clone_id: int) -> set[str]:
    sql = "SELECT digest FROM clone_sightings JOIN sightings USING (digest) WHERE clone_id = ?"
    return {row[0] for row in db.execute(sql, [clone_id])}


def claim(db: Database, clone_id: int, sighted: Iterable[tuple[str, int]]) -> None:
    """Each digest comes with the time at which its PR landed."""
    db.conn.executemany("INSERT OR IGNORE INTO clone_sightings VALUES (?, ?, ?)", ((clone_id, *at) for at in sighted))


def withdraw(db: Database, clone_id: int, kept: Container[str], horizon: int) -> set[int]:
    """Take back what the clone no longer says, unless it is too old for it to see. Returns the PRs' numbers."""
    claimed = db.execute("SELECT digest FROM clone_sightings WHERE clone_id = ? AND at > ?", [clone_id, horizon])
    given = {"clone": clone_id, "digests": json.dumps([digest for (digest,) in claimed if digest not in kept])}
    chosen = "digest IN (SELECT value FROM json_each(:digests))"
    numbers = {row[0] for row in db.execute(f"SELECT number FROM sightings WHERE {chosen}", given)}
    db.execute(f"DELETE FROM clone_sightings WHERE clone_id = :clone AND {chosen}", given)
    db.execute(
        "DELETE FROM sighting_files WHERE file_id = (SELECT file_id FROM clones WHERE id = :clone)"
        f" AND sighting_id IN (SELECT id FROM sightings WHERE {chosen})",
        given,
    )
    unheld = f"SELECT digest FROM sightings WHERE {chosen} AND id NOT IN (SELECT sighting_id FROM sighting_files)"
    sightings.drop(db, [row[0] for row in db.execute(unheld, given)])
    return numbers


def save(db: Database, clone_id: int, history: History, reading: int) -> None:
    """A new tag changes which tags hold nearly every commit, so all is written anew."""
    summary, encode = history.summary, msgspec.json.Encoder().encode
    db.execute(
        "UPDATE clones SET repo_key = ?, reading = ?, summary = ? WHERE id = ?",
        [summary.repo_key, reading, encode(summary), clone_id],
    )
    _clear(db, _HISTORY_TABLES, [clone_id])
    reaches = {reach: place for place, reach in enumerate({node.reach for node in history.nodes})}
    db.conn.executemany(
        "INSERT INTO clone_reaches VALUES (?, ?, ?)",
        ((clone_id, place, reach.to_bytes(reach.bit_length() // 8 + 1)) for reach, place in reaches.items()),
    )
    db.conn.executemany(
        "INSERT INTO clone_commits VALUES (?, ?, ?, ?, ?, ?)",
        (
            (clone_id, sha, pull, is_merge, reaches[reach], encode(gist).decode())
            for sha, pull, is_merge, reach, gist in sorted(history.nodes)
        ),
    )
    db.conn.executemany(
        "INSERT OR IGNORE INTO clone_ties VALUES (?, ?, ?, ?)",
        ((clone_id, target, kind, sha) for sha, kind, target in history.ties),
    )


def ids_of(db: Database, column: str, values: Collection[object]) -> list[int]:
    return [row[0] for row in db.execute(f"SELECT id FROM clones WHERE {column} IN {ANY}", [json.dumps([*values])])]


def drop(db: Database, clone_ids: Collection[int]) -> None:
    _clear(db, (*_HISTORY_TABLES, "clone_sightings"), clone_ids)
    db.execute(f"DELETE FROM clones WHERE id IN {ANY}", [json.dumps([*clone_ids])])


def _clear(db: Database, tables: Iterable[str], clone_ids: Collection[int]) -> None:
    for table in tables:
        db.execute(f"DELETE FROM {table} WHERE clone_id IN {ANY}", [json.dumps([*clone_ids])])
