"""Write merged records, with the rows that they are found by."""

import zlib
from typing import Literal

import msgspec
from sqlite_utils import Database

from prcite_index.derive.stances import standing_stances
from prcite_index.model.record import PullRequest, value_of
from prcite_index.store.terms import carried, columns_of, terms_of, texts_of

Change = Literal["new", "updated", "unchanged"]

_TABLES = ("records", "texts", "terms", "pulls")
_SEARCHED = "title, description, discussion"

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
    texts, held = texts_of(pull), [] if pull.is_issue else standing_stances(pull)
    row = {
        "id": old and old[0],
        "key": key,
        "repo_key": pull.repo_key,
        "repo": pull.repo,
        "number": pull.number,
        "is_issue": pull.is_issue,
        "outcome": pull.outcome,
        "close_reason": value_of(pull.close_reason),
        "private": bool(pull.private),
        "carried": carried(pull),
        "text_hash": texts.gist_hash,
        "as_of": pull.as_of,
    } | columns_of(pull, held)
    # Plain SQL, since `Table.insert` reads the schema again for every row.
    pull_id = db.execute(f"INSERT INTO pulls ({', '.join(row)}) VALUES (:{', :'.join(row)})", row).lastrowid
    db.execute("INSERT INTO records VALUES (?, ?)", [pull_id, zlib.compress(record, 1)])
    db.execute("INSERT INTO texts (id, title, description, discussion, gist) VALUES (?, ?, ?, ?, ?)", [pull_id, *texts])
    db.execute(f"INSERT INTO texts_fts (rowid, {_SEARCHED}) VALUES (?, ?, ?, ?)", [pull_id, *texts[:3]])
    terms = ((*term, pull_id) for term in terms_of(pull, held))
    db.conn.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", terms)
    return "updated" if old else "new"


def delete(db: Database, pull_id: int) -> None:
    for texts in db.execute(f"SELECT id, {_SEARCHED} FROM texts WHERE id = ?", [pull_id]).fetchall():
        db.execute(f"INSERT INTO texts_fts (texts_fts, rowid, {_SEARCHED}) VALUES ('delete', ?, ?, ?, ?)", texts)
    for table in _TABLES:
        db.execute(f"DELETE FROM {table} WHERE {'pull_id' if table == 'terms' else 'id'} = ?", [pull_id])


def clear(db: Database) -> None:
    db.execute("INSERT INTO texts_fts (texts_fts) VALUES ('delete-all')")
    for table in _TABLES:
        db.table(table).delete_where()
