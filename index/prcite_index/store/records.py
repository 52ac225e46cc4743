"""Write merged records, with the rows that they are found by."""

import zlib
from typing import Literal

import msgspec
from sqlite_utils import Database

from prcite_index.record import PullRequest, value_of
from prcite_index.store.terms import carried, terms_of, texts_of

Change = Literal["new", "updated", "unchanged"]

DERIVED_TABLES = ("records", "texts", "terms", "pulls")

_ENCODER = msgspec.json.Encoder(order="deterministic")
_DECODER = msgspec.json.Decoder(PullRequest)


def decode(record: bytes) -> PullRequest:
    return _DECODER.decode(zlib.decompress(record))


def save(db: Database, key: str, pull: PullRequest) -> Change:
    record = _ENCODER.encode(pull)
    old = db.execute("SELECT id, record FROM pulls JOIN records USING (id) WHERE key = ?", [key]).fetchone()
    if old and zlib.decompress(old[1]) == record:
        return "unchanged"
    if old:
        delete(db, old[0])
    texts = texts_of(pull)
    times = [value_of(time) for time in (pull.created_at, pull.merged_at, pull.closed_at)]
    pull_id = db.execute(
        "INSERT INTO pulls (id, key, repo_key, repo, number, outcome, carries, text_hash, created_at, merged_at, closed_at, as_of)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            old and old[0],
            key,
            pull.repo_key,
            pull.repo,
            pull.number,
            pull.outcome,
            f" {' '.join(carried(pull))} ",
            texts.gist_hash,
            *times,
            pull.as_of,
        ],
    ).lastrowid
    db.execute("INSERT INTO records VALUES (?, ?)", [pull_id, zlib.compress(record, 1)])
    db.execute("INSERT INTO texts (id, title, description, discussion, gist) VALUES (?, ?, ?, ?, ?)", [pull_id, *texts])
    db.conn.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", ((*term, pull_id) for term in terms_of(pull)))
    return "updated" if old else "new"


def delete(db: Database, pull_id: int) -> None:
    for table in DERIVED_TABLES:
        db.execute(f"DELETE FROM {table} WHERE {'pull_id' if table == 'terms' else 'id'} = ?", [pull_id])
