"""Keep each payload once, with the files that it came from, and derive records from what is kept."""

import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sqlite_utils import Database

from prcite_index.child_process import note_progress
from prcite_index.derive.merge import Sighting, group_sightings, merge, uncovered
from prcite_index.model.record import APART, PullRequest
from prcite_index.sources.payload import Payload
from prcite_index.sources.reading import read_pull, with_repo
from prcite_index.store import records, repositories
from prcite_index.store.sql import ANY


class File(NamedTuple):
    id: int
    name: str
    repo_hint: str | None


class Derived(NamedTuple):
    key: str
    change: records.Change
    digests: set[str]


def note_file(db: Database, path: str, name: str, repo_hint: str | None) -> File:
    """A hint once given is kept until another replaces it, since `serve` reads the same files with none."""
    db.execute(
        "INSERT INTO files (path, name, repo_hint) VALUES (?, ?, ?)"
        " ON CONFLICT (path, name) DO UPDATE SET repo_hint = coalesce(excluded.repo_hint, repo_hint)",
        [path, name, repo_hint],
    )
    return File(
        *db.execute("SELECT id, name, repo_hint FROM files WHERE path = ? AND name = ?", [path, name]).fetchone()
    )


def settled_key(db: Database, digest: str, file: File) -> str | None:
    """The key of the PR that already holds this payload, if coming from this file too changes nothing about it."""
    row = db.execute(
        "SELECT sightings.id, repo_key || '#' || number FROM sightings JOIN sighting_files ON sighting_id ="
        " sightings.id"
        " JOIN files ON files.id = file_id WHERE digest = ? AND repo_key != '' AND name <= ? AND NOT EXISTS"
        # Where an issue is numbered apart, the number doesn't tell whose payload this is.
        f" (SELECT 1 FROM pulls WHERE key = sightings.repo_key || '#{APART}' || sightings.number) LIMIT 1",
        [digest, file.name],
    ).fetchone()
    if not row or repositories.in_a_rename(db, row[1].rpartition("#")[0]):
        return None
    db.execute("INSERT OR IGNORE INTO sighting_files VALUES (?, ?)", [row[0], file.id])
    return str(row[1])


def is_kept(db: Database, digest: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sightings WHERE digest = ?", [digest]).fetchone())


def keep(db: Database, payload: Payload, digest: str, pull: PullRequest, file: File) -> None:
    db.execute(
        "INSERT OR IGNORE INTO sightings (digest, number, repo_key, kind, url, payload) VALUES (?, ?, ?, ?, ?, ?)",
        [digest, pull.number, pull.repo_key, payload.kind, payload.url, zlib.compress(payload.text.encode(), 1)],
    )
    db.execute("INSERT OR IGNORE INTO sighting_files SELECT id, ? FROM sightings WHERE digest = ?", [file.id, digest])


def drop(db: Database, digests: Collection[str]) -> None:
    chosen = f"FROM sightings WHERE digest IN {ANY}"
    db.execute(f"DELETE FROM sighting_files WHERE sighting_id IN (SELECT id {chosen})", [json.dumps(list(digests))])
    db.execute(f"DELETE {chosen}", [json.dumps(list(digests))])


def drop_files(db: Database, file_ids: Collection[int]) -> None:
    db.table("sighting_files").delete_where(f"file_id IN {ANY}", [json.dumps(list(file_ids))])
    db.table("files").delete_where(f"id IN {ANY}", [json.dumps(list(file_ids))])


def relocate(db: Database) -> None:
    """Note each sighting's number and repository again: a better reader may find others."""
    for (digest,) in db.execute("SELECT digest FROM sightings").fetchall():
        if isinstance(pull := read_pull(_payload(db, digest, "")), PullRequest):
            db.execute(
                "UPDATE sightings SET number = ?, repo_key = ? WHERE digest = ?", [pull.number, pull.repo_key, digest]
            )


def _payload(db: Database, digest: str, source: str) -> Payload:
    note_progress()
    kind, url, packed = db.execute("SELECT kind, url, payload FROM sightings WHERE digest = ?", [digest]).fetchone()
    return Payload(kind, zlib.decompress(packed).decode(), source, url=url)


def load(
    db: Database, number: int, repo_key: str = "", parsed: Mapping[tuple[str, str], PullRequest] = {}
) -> Iterator[Sighting]:
    """Read the sightings of a number, in one repository or in all. `parsed` spares reading a payload twice."""
    files: dict[tuple[str, str], list[File]] = defaultdict(list)
    for digest, kind, *file in db.execute(
        "SELECT digest, kind, files.id, name, repo_hint FROM sightings JOIN sighting_files ON sighting_id ="
        " sightings.id"
        " JOIN files ON files.id = file_id WHERE number = :number AND :repo IN ('', repo_key)",
        {"number": number, "repo": repo_key},
    ):
        files[digest, kind].append(File(*file))
    for (digest, kind), found_in in files.items():
        # The least name, so that the source doesn't depend on which file came first.
        source = min(file.name for file in found_in)
        pull = parsed.get((digest, source)) or read_pull(_payload(db, digest, source))
        if isinstance(pull, PullRequest):
            hints: set[str | None] = set() if pull.repo else {file.repo_hint for file in found_in if file.repo_hint}
            for hint in hints or [None]:
                yield Sighting(repositories.restate(db, with_repo(pull, hint), source), digest, kind)


def derive(
    db: Database, number: int, repo_key: str = "", parsed: Mapping[tuple[str, str], PullRequest] = {}
) -> list[Derived]:
    """Make the records of one number again. A sighting with no repository may belong to any, so then all are made."""
    if repo_key and db.execute("SELECT 1 FROM sightings WHERE number = ? AND repo_key = ''", [number]).fetchone():
        repo_key = ""
    if repositories.in_a_rename(db, repo_key):  # sightings are stored under the name that they state
        repo_key = ""
    groups = group_sightings(load(db, number, repo_key, parsed))
    for pull_id, key in db.execute(
        "SELECT id, key FROM pulls WHERE number = ? AND ? IN ('', repo_key)", [number, repo_key]
    ).fetchall():
        if key not in groups:
            records.delete(db, pull_id)
    needed = {sighting.digest for group in groups.values() for sighting in uncovered(group)}
    if spare := {sighting.digest for group in groups.values() for sighting in group} - needed:
        drop(db, spare)
    return [
        Derived(key, records.save(db, key, merge(group)), {sighting.digest for sighting in group})
        for key, group in groups.items()
    ]


def derive_kept(
    db: Database, parsed: Mapping[tuple[str, str], PullRequest], alone: Mapping[tuple[str, str], records.Rows]
) -> Iterator[Derived]:
    """For a batch that was just kept. Most PRs of a first run have one sighting, and need no queries to find it.

    `alone` has the rows that some of the payloads give by themselves.
    """
    numbers = json.dumps([pull.number for pull in parsed.values()])
    rows = db.execute(
        "SELECT digest, name, kind FROM sightings JOIN sighting_files ON sighting_id = sightings.id"
        f" JOIN files ON files.id = file_id WHERE number IN {ANY} AND number NOT IN"
        f" (SELECT number FROM pulls WHERE number IN {ANY}) GROUP BY number HAVING count(*) = 1 AND repo_hint IS NULL",
        [numbers, numbers],
    )
    lone = {(digest, source): kind for digest, source, kind in rows}
    done = set()
    for (digest, source), pull in parsed.items():
        if kind := lone.get((digest, source)):
            sighting = Sighting(repositories.restate(db, pull, source), digest, kind)
            (key,) = group_sightings([sighting])
            made = alone.get((digest, source)) if sighting.pull == pull else None
            records.insert(db, key, made or records.rows_of(merge([sighting])))
            yield Derived(key, "new", {digest})
        elif (pull.number, pull.repo_key) not in done:
            done.add((pull.number, pull.repo_key))
            yield from derive(db, pull.number, pull.repo_key, parsed)
