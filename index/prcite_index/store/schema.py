"""The tables of `index.db`. A migration is recorded by its function's name: add new ones, never rename or edit one."""

import json
import zlib

from sqlite_utils import Database, Migrations

from prcite_index.store.terms import CARRIED_FIELDS, carried_bit

# Raise it when a reader, the merge or the record changes what the same payloads give: indexes then rebuild themselves.
DERIVATION = 5

# The columns whose ranges an index finds. A further one needs a migration of its own.
RANGED = ("created_at", "merged_at", "closed_at", "updated_at", "size", "changed_files", "commits", "comments")

migrations = Migrations("index")


def derivation_of(db: Database) -> int:
    """Which readers made the records; 0 for none yet."""
    rows = db.table("meta").rows_where("key = 'derivation'")
    return next((int(row["value"]) for row in rows), 0)


def is_outdated(db: Database) -> bool:
    return derivation_of(db) < DERIVATION


@migrations()
def keep_what_sources_said(db: Database) -> None:
    """The durable tables. Everything else can be made again from these."""
    db.table("files").create({"id": int, "path": str, "name": str, "repo_hint": str}, pk="id")
    db.table("files").create_index(["path", "name"], unique=True)
    db.table("sightings").create(
        {"id": int, "digest": str, "number": int, "repo_key": str, "kind": str, "url": str, "payload": bytes}, pk="id"
    )
    db.table("sightings").create_index(["digest"], unique=True)
    db.table("sightings").create_index(["number", "repo_key"])
    db.execute(
        "CREATE TABLE sighting_files (sighting_id INTEGER, file_id INTEGER, PRIMARY KEY (sighting_id, file_id))"
        " WITHOUT ROWID"
    )
    db.table("forgotten").create({"mark": str, "target": str}, pk=("mark", "target"))
    db.table("meta").create({"key": str, "value": str}, pk="key")


@migrations()
def derive_records(db: Database) -> None:
    times = dict.fromkeys(("created_at", "merged_at", "closed_at", "as_of"), str)
    db.table("pulls").create(
        {
            "id": int,
            "key": str,
            "repo_key": str,
            "repo": str,
            "number": int,
            "outcome": str,
            "carries": str,
            "text_hash": str,
            "size": int,
            "remarks": int,
            **times,
        },
        pk="id",
    )
    db.table("pulls").create_index(["key"], unique=True)
    db.table("pulls").create_index(["number"])
    db.table("pulls").create_index(["text_hash"])
    db.table("records").create({"id": int, "record": bytes}, pk="id")
    db.execute(
        "CREATE TABLE terms (kind TEXT, value TEXT COLLATE NOCASE, pull_id INTEGER,"
        " PRIMARY KEY (kind, value, pull_id)) WITHOUT ROWID"
    )
    db.table("terms").create_index(["pull_id"])
    texts = db.table("texts").create(
        {"id": int, "title": str, "description": str, "discussion": str, "gist": str}, pk="id"
    )
    # No triggers: FTS5 writes out a segment for each statement that fires one. `records` keeps it in step.
    texts.enable_fts(["title", "description", "discussion"], tokenize="porter unicode61")
    db.execute("CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT, text_hash TEXT, vector BLOB)")
    db.table("vectors").create_index(["text_hash", "model"], unique=True)
    db.table("vectors").create_index(["model"])
    db.table("scans").create({"path": str, "fingerprint": str, "scan": bytes}, pk="path")


@migrations()
def mark_private(db: Database) -> None:
    """Filled now, not by the rebuild that follows: the bot answers meanwhile, and must know what to hide."""
    db.table("pulls").add_column("private", int, not_null_default=0)
    db.register_function(lambda record: bool(json.loads(zlib.decompress(record)).get("private")), name="is_private")
    db.execute("UPDATE pulls SET private = 1 WHERE id IN (SELECT id FROM records WHERE is_private(record))")


@migrations()
def keep_histories(db: Database) -> None:
    """Durable, as sightings are: what a clone said must outlast the clone."""
    db.table("clones").create({"id": int, "file_id": int, "repo_key": str, "reading": int, "summary": bytes}, pk="id")
    for table in (
        "clone_sightings (clone_id INTEGER, digest TEXT, at INTEGER, PRIMARY KEY (clone_id, digest))",
        "clone_commits (clone_id INTEGER, sha TEXT, pull INTEGER, is_merge INTEGER, reach_id INTEGER, gist BLOB,"
        " PRIMARY KEY (clone_id, sha))",
        "clone_reaches (clone_id INTEGER, id INTEGER, refs BLOB, PRIMARY KEY (clone_id, id))",
        "clone_ties (clone_id INTEGER, target TEXT, kind TEXT, sha TEXT, PRIMARY KEY (clone_id, target, kind, sha))",
    ):
        db.execute(f"CREATE TABLE {table} WITHOUT ROWID")
    db.table("clone_commits").create_index(["clone_id", "pull"])


@migrations()
def add_query_columns(db: Database) -> None:
    """The rebuild that follows fills them. Until then they are NULL, which a query reports as unknown."""
    texts = ("title", "updated_at", "responded_at", "checks")
    counts = ("comments", "responses", "changed_files", "commits", "additions", "deletions", "current_acks")
    flags = ("by_bot", "marked_first", "conflicts", "held_up", "awaits_author")
    for name, kind in (dict.fromkeys(texts, str) | dict.fromkeys(counts + flags, int)).items():
        db.table("pulls").add_column(name, kind)
    db.execute("ALTER TABLE pulls ADD COLUMN author TEXT COLLATE NOCASE")
    db.table("pulls").create_index(["author", "repo_key", "merged_at"])


@migrations()
def count_acks(db: Database) -> None:
    for name in ("acks", "approvals"):
        db.table("pulls").add_column(name, int)


@migrations()
def carry_as_bits(db: Database) -> None:
    """Filled now, since nearly every filter reads it. Searching the old text was the dearest part of a scan."""
    db.table("pulls").add_column("carried", int)
    bits = " + ".join(f"(instr(carries, ' {name} ') > 0) * {carried_bit(name)}" for name in CARRIED_FIELDS)
    db.execute(f"UPDATE pulls SET carried = {bits}, carries = NULL")


@migrations()
def mark_issues(db: Database) -> None:
    """Issues share the tables of PRs, and with them merging, renames, forgetting and scopes."""
    db.table("pulls").add_column("is_issue", int, not_null_default=0)
    db.table("pulls").add_column("close_reason", str)
    db.execute("CREATE INDEX issues ON pulls (repo_key) WHERE is_issue")
    # Only `scans` knows of a file that held nothing but issues, and a rebuild empties it.
    db.execute("INSERT INTO meta SELECT 'unread:' || path, fingerprint FROM scans")
    db.execute("INSERT OR IGNORE INTO meta SELECT 'unread:' || path, '' FROM files")


@migrations()
def index_ranges(db: Database) -> None:
    for column in RANGED:
        db.table("pulls").create_index([column], if_not_exists=True)
