"""Vectors, keyed by model and by the text's hash, so that unchanged text is never embedded again.

They are kept as float16, which changes a cosine by less than 0.001. A row never changes, and its id is never reused.
"""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence

from sqlite_utils import Database

from prcite_index.store.sql import ANY

DTYPE = "<f2"

_MISSING = "NOT EXISTS (SELECT 1 FROM vectors WHERE model = ? AND vectors.text_hash = pulls.text_hash)"


def pending(db: Database, model: str, issues: bool = True) -> Sequence[int]:
    """One record's id for each text that lacks a vector. PRs come first, and the newest: those are asked about most."""
    order = "min(is_issue), max(created_at) DESC, max(number) DESC"
    sql = f"SELECT max(id) FROM pulls WHERE {_MISSING} AND (? OR NOT is_issue) GROUP BY text_hash ORDER BY {order}"
    rows = db.execute(sql, [model, issues])
    return array("q", (row[0] for row in rows))


def gists(db: Database, pull_ids: Sequence[int]) -> dict[str, str]:
    """The texts to embed, by their hashes."""
    sql = f"SELECT text_hash, gist FROM pulls JOIN texts USING (id) WHERE id IN {ANY}"
    return dict(db.execute(sql, [json.dumps(list(pull_ids))]).fetchall())


def save(db: Database, model: str, vectors: Iterable[tuple[str, bytes]]) -> None:
    """A text that was forgotten while it was being embedded leaves nothing behind."""
    db.conn.executemany(
        "INSERT OR IGNORE INTO vectors (model, text_hash, vector) SELECT ?1, ?2, ?3"
        " WHERE EXISTS (SELECT 1 FROM pulls WHERE text_hash = ?2)",
        ((model, text_hash, vector) for text_hash, vector in vectors),
    )


def count(db: Database, model: str, of_issues: bool = False) -> int:
    """Of the PRs that have a vector, or of the issues."""
    return db.table("pulls").count_where(f"is_issue = ? AND NOT {_MISSING}", [of_issues, model])


def stored(db: Database, model: str) -> int:
    return db.table("vectors").count_where("model = ?", [model])


def ids(db: Database, model: str) -> Iterator[int]:
    return (row[0] for row in db.execute("SELECT id FROM vectors WHERE model = ?", [model]))


def batches_after(db: Database, model: str, last_id: int) -> Iterator[list[tuple[int, bytes]]]:
    rows = db.execute("SELECT id, vector FROM vectors WHERE model = ? AND id > ? ORDER BY id", [model, last_id])
    return iter(lambda: rows.fetchmany(512), [])


def drop_unused(db: Database) -> None:
    db.execute(
        "DELETE FROM vectors WHERE id IN (SELECT id FROM vectors AS stored"
        " WHERE NOT EXISTS (SELECT 1 FROM pulls WHERE pulls.text_hash = stored.text_hash))"
    )


def drop_other_models(db: Database, model: str) -> None:
    db.table("vectors").delete_where("model != ?", [model])
