"""What each answer was about, kept in `state.db` so that a reply still works after a restart."""

import time
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlite_utils import Database, Migrations

from prcite_bot.understand.question import Context
from prcite_index.store.database import open_database

_FOLLOW_UP_SECONDS = 30 * 60  # after this, "it" without a reply is too easily some other PR
_KEPT_SECONDS = 90 * 24 * 3600

migrations = Migrations("state")


@migrations()
def remember_contexts(db: Database) -> None:
    db.table("contexts").create({"key": str, "context": bytes, "saved_at": float}, pk="key")
    db.table("contexts").create_index(["saved_at"])


class Place(NamedTuple):
    channel: int
    user: int
    replied_to: int | None = None


class Conversations:
    def __init__(self, folder: Path) -> None:
        self._db = open_database(folder / "state.db", migrations)

    def context_at(self, place: Place) -> Context | None:
        if place.replied_to:
            return self._load(f"message {place.replied_to}")
        # A thread has the id of the message that it was started from.
        return self._load(f"channel {place.channel} {place.user}", _FOLLOW_UP_SECONDS) or self._load(
            f"message {place.channel}"
        )

    def note_question(self, place: Place, context: Context) -> None:
        self._save(f"channel {place.channel} {place.user}", context)

    def note_answer(self, message_id: int, context: Context) -> None:
        self._save(f"message {message_id}", context)
        self._db.table("contexts").delete_where("saved_at < ?", [time.time() - _KEPT_SECONDS])

    def _load(self, key: str, max_age: float = _KEPT_SECONDS) -> Context | None:
        rows = self._db.table("contexts").rows_where("key = ? AND saved_at > ?", [key, time.time() - max_age])
        return next((msgspec.json.decode(row["context"], type=Context) for row in rows), None)

    def _save(self, key: str, context: Context) -> None:
        row = {"key": key, "context": msgspec.json.encode(context), "saved_at": time.time()}
        self._db.table("contexts").insert(row, replace=True)

    def close(self) -> None:
        self._db.close()
