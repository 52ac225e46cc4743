"""The tables of `state.db`, which holds what the bot itself remembers. Add migrations; never rename or edit one."""

import time
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database, Migrations

from prcite_index.store.database import open_database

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


def open_state(folder: Path) -> Database:
    return open_database(folder / STATE_FILE, migrations)


def count_start(folder: Path) -> int:
    """Returns how often the bot has started within the last hour, this time included."""
    with closing(open_state(folder)) as db:
        db.table("starts").delete_where("at < ?", [time.time() - _HOUR])
        return db.table("starts").insert({"at": time.time()}).count
