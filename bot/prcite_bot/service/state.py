"""The tables of `state.db`, which holds what the bot itself remembers. Add migrations; never rename or edit one."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database, Migrations

from prcite_index.store.database import open_database

log = logging.getLogger(__name__)

STATE_FILE = "state.db"

_HOUR = 3600

migrations = Migrations("state")


@migrations()
def remember_contexts(db: Database) -> None:
    db.table("contexts").create({"key": str, "context": bytes, "saved_at": float}, pk="key")
    db.table("contexts").create_index(["saved_at"])


@migrations()
def remember_failures(db: Database) -> None:
    db.table("abandoned").create({"path": bytes, "stamp": str, "cause": str}, pk="path")
    db.table("starts").create({"at": float})


@migrations()
def remember_servers_and_people(db: Database) -> None:
    db.table("exchanges").create(
        {"question": int, "answer": int, "digest": str, "context": bytes, "saved_at": float}, pk="question"
    )
    db.table("exchanges").create_index(["saved_at"])
    db.table("servers").create({"id": int, "preferences": bytes}, pk="id")
    db.table("feedback").create({"answer": int, "question": str, "status": str, "reply": str, "at": float}, pk="answer")
    db.table("feedback").create_index(["at"])
    db.table("votes").create({"answer": int, "user": int, "liked": bool}, pk=("answer", "user"))
    db.table("failures").create({"source": str, "at": str, "message": str}, pk="source")
    # An id stands in menus, so none is used again.
    db.execute(
        "CREATE TABLE watches (id INTEGER PRIMARY KEY AUTOINCREMENT, user INTEGER, pull TEXT, event TEXT, at REAL)"
    )
    db.table("watches").create_index(["user", "pull", "event"], unique=True)


@migrations()
def remember_logins_and_digests(db: Database) -> None:
    db.table("logins").create({"user": int, "login": str}, pk="user")
    # An id stands in menus, so none is used again.
    db.execute(
        "CREATE TABLE digests (id INTEGER PRIMARY KEY AUTOINCREMENT, guild INTEGER, channel INTEGER, topic TEXT,"
        " question TEXT, days INTEGER, first_due INTEGER, due INTEGER, last TEXT, told TEXT)"
    )


@contextmanager
def if_there_is_room(db: Database, what: str) -> Iterator[None]:
    """A transaction whose failure is only logged, so that a full or damaged disk does not end the bot."""
    try:
        with db.atomic():
            yield
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):  # the others are our own bugs
            raise
        log.warning("Cannot %s: %s.", what, error)


def open_state(folder: Path) -> Database:
    return open_database(folder / STATE_FILE, migrations)


def count_start(folder: Path) -> int:
    """Returns how often the bot has started within the last hour, this time included."""
    with closing(open_state(folder)) as db:
        db.table("starts").delete_where("at < ?", [time.time() - _HOUR])
        return db.table("starts").insert({"at": time.time()}).count
