"""What each answer was about, kept in `state.db` so that a reply still works after a restart."""

import logging
import sqlite3
import time
from pathlib import Path
from typing import NamedTuple

import msgspec

from prcite_bot.service.state import open_state
from prcite_bot.understand.question import Context

log = logging.getLogger(__name__)

_FOLLOW_UP_SECONDS = 30 * 60  # after this, "it" without a reply is too easily some other PR
_KEPT_SECONDS = 90 * 24 * 3600
_KEPT_ROWS = 50_000  # two for each answer


class Place(NamedTuple):
    channel: int
    user: int
    replied_to: int | None = None


class Conversations:
    def __init__(self, folder: Path) -> None:
        self._db = open_state(folder)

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

    def _load(self, key: str, max_age: float = _KEPT_SECONDS) -> Context | None:
        rows = self._db.table("contexts").rows_where("key = ? AND saved_at > ?", [key, time.time() - max_age])
        return next((msgspec.json.decode(row["context"], type=Context) for row in rows), None)

    def _save(self, key: str, context: Context) -> None:
        """A full disk costs the follow-up, not the answer."""
        row = [key, msgspec.json.encode(context), now := time.time()]
        try:
            with self._db.atomic():
                newest = self._db.execute("INSERT OR REPLACE INTO contexts VALUES (?, ?, ?)", row).lastrowid or 0
                self._db.execute("DELETE FROM contexts WHERE saved_at < ?", [now - _KEPT_SECONDS])
                self._db.execute("DELETE FROM contexts WHERE rowid <= ?", [newest - _KEPT_ROWS])
        except sqlite3.OperationalError as error:
            log.warning("Cannot remember this answer for follow-ups: %s.", error)

    def close(self) -> None:
        self._db.close()
