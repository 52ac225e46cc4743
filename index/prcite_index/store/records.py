"""Write merged records, with the rows that they are found by."""

import zlib
from typing import Literal, NamedTuple

import msgspec
from sqlite_utils import Database

from prcite_index.derive.stances import standing_stances
from prcite_index.model.record import PullRequest, value_of
from prcite_index.store.terms import Texts, carried, columns_of, terms_of, texts_of

Change = Literal["new", "updated", "unchanged"]

_TABLES = ("records", "texts", "terms", "pulls")
_SEARCHED = "title, description, discussion"

_ENCODER = msgspec.json.Encoder(order="deterministic")
_DECODER = msgspec.json.Decoder(PullRequest)


def decode(record: bytes) -> PullRequest:
    return _DECODER.decode(zlib.decompress(record))


class Rows(NamedTuple):
    """All that is stored of a record but its id and key. Making them needs no database."""

    columns: dict[str, str | bool | int | None]
    record: bytes
    texts: Texts
    terms: list[tuple[str, str]]


def rows_of(pull: PullRequest) -> Rows:
    texts, held = texts_of(pull), [] if pull.is_issue else standing_stances(pull)
    columns = {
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
    return Rows(columns, zlib.compress(_ENCODER.encode(pull), 1), texts, list(terms_of(pull, held)))


def save(db: Database, key: str, pull: PullRequest) -> Change:
    old = db.execute("SELECT id, record FROM pulls JOIN records USING (id) WHERE key = ?", [key]).fetchone()
    if old and zlib.decompress(old[1]) == _ENCODER.encode(pull):
        return "unchanged"
    if old:
        delete(db, old[0])
    insert(db, key, rows_of(pull), old and old[0])
    return "updated" if old else "new"


def insert(db: Database, key: str, rows: Rows, former_id: int | None = None) -> None:
    # Plain SQL, since `Table.insert` reads the schema again for every row.
    values, texts = [former_id, key, *rows.columns.values()], rows.texts
    sql = f"INSERT INTO pulls (id, key, {', '.join(rows.columns)}) VALUES (?, ?{', ?' * len(rows.columns)})"
    pull_id = db.execute(sql, values).lastrowid
    db.execute("INSERT INTO records VALUES (?, ?)", [pull_id, rows.record])
    db.execute("INSERT INTO texts (id, title, description, discussion, gist) VALUES (?, ?, ?, ?, ?)", [pull_id, *texts])
    db.execute(f"INSERT INTO texts_fts (rowid, {_SEARCHED}) VALUES (?, ?, ?, ?)", [pull_id, *texts[:3]])
    db.conn.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", [(*term, pull_id) for term in rows.terms])


def delete(db: Database, pull_id: int) -> None:
    for texts in db.execute(f"SELECT id, {_SEARCHED} FROM texts WHERE id = ?", [pull_id]).fetchall():
        db.execute(f"INSERT INTO texts_fts (texts_fts, rowid, {_SEARCHED}) VALUES ('delete', ?, ?, ?, ?)", texts)
    for table in _TABLES:
        db.execute(f"DELETE FROM {table} WHERE {'pull_id' if table == 'terms' else 'id'} = ?", [pull_id])


def clear(db: Database) -> None:
    db.execute("INSERT INTO texts_fts (texts_fts) VALUES ('delete-all')")
    for table in _TABLES:
        db.table(table).delete_where()
