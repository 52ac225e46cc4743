"""Vectors, keyed by model and by the text's hash, so that unchanged text is never embedded again."""

from collections.abc import Iterable, Iterator

from sqlite_utils import Database

_MISSING = "NOT EXISTS (SELECT 1 FROM vectors WHERE model = ? AND vectors.text_hash = pulls.text_hash)"


def pending(db: Database, model: str) -> list[tuple[int, str]]:
    """A PR's id and the hash for each text that lacks a vector, newest first: those are asked about most."""
    return db.execute(
        f"SELECT max(id), text_hash FROM pulls WHERE {_MISSING} GROUP BY text_hash ORDER BY max(number) DESC", [model]
    ).fetchall()


def gist(db: Database, pull_id: int) -> str:
    return str(db.execute("SELECT gist FROM texts WHERE id = ?", [pull_id]).fetchone()[0])


def save(db: Database, model: str, vectors: Iterable[tuple[str, bytes]]) -> None:
    with db.atomic():
        rows = ({"model": model, "text_hash": text_hash, "vector": vector} for text_hash, vector in vectors)
        db.table("vectors").insert_all(rows, replace=True)


def count(db: Database, model: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM pulls WHERE NOT {_MISSING}", [model]).fetchone()[0])


def batches(db: Database, model: str) -> Iterator[list[tuple[int, bytes]]]:
    rows = db.execute("SELECT id, vector FROM pulls JOIN vectors USING (text_hash) WHERE model = ?", [model])
    return iter(lambda: rows.fetchmany(4096), [])


def drop_unused(db: Database) -> None:
    db.execute("DELETE FROM vectors WHERE NOT EXISTS (SELECT 1 FROM pulls WHERE pulls.text_hash = vectors.text_hash)")
