"""What each answer was about and which message asked it, kept so that replies and edits work after a restart."""

import time
from pathlib import Path
from typing import NamedTuple

import msgspec

from prcite_bot.plan.plans import Context
from prcite_bot.service.state import if_there_is_room, open_state

_FOLLOW_UP_SECONDS = 30 * 60  # after this, "it" without a reply is too easily some other PR
_KEPT_SECONDS = 90 * 24 * 3600
_KEPT_ANSWERS = 25_000


class Place(NamedTuple):
    channel: int
    user: int
    replied_to: int | None = None  # or the answer whose control was used
    guild: int | None = None
    parent: int | None = None  # of a thread
    private: bool = False  # only the asker sees the answer

    @property
    def ids(self) -> tuple[int, ...]:
        """What a rule can name it by, the narrowest first. No rule names a direct message."""
        return tuple(filter(None, (self.channel, self.parent, self.guild))) if self.guild else ()


class Exchange(NamedTuple):
    """A message that was answered."""

    question: int
    answer: int
    digest: str  # of its text, to tell an edit from a link's preview
    context: Context  # the one that it was asked in, which its edits are asked in too


class Conversations:
    def __init__(self, folder: Path) -> None:
        self.db = open_state(folder)

    def context_at(self, place: Place) -> Context | None:
        if place.replied_to:
            return self._of_message(place.replied_to)
        own = self._load(f"channel {place.channel} {place.user}", _FOLLOW_UP_SECONDS)
        if own or not place.parent:
            return own
        # A thread has the id of the message that it was started from.
        return self._load(f"thread {place.channel}") or self._of_message(place.channel)

    def _of_message(self, message_id: int) -> Context | None:
        """Of an answer, or of the question of one."""
        exchange = self.exchange(message_id)
        return self._load(f"message {exchange.answer if exchange else message_id}")

    def note_question(self, place: Place, context: Context) -> None:
        if not context.is_empty:
            self._save(f"channel {place.channel} {place.user}", context)
            if place.parent and not place.private:
                self._save(f"thread {place.channel}", context)

    def note_answer(self, message_id: int, context: Context) -> None:
        self._save(f"message {message_id}", context)

    def note_exchange(self, exchange: Exchange) -> None:
        row = [*exchange[:3], msgspec.json.encode(exchange.context), time.time()]
        with if_there_is_room(self.db, "remember this answer for edits"):
            self.db.execute("INSERT OR REPLACE INTO exchanges VALUES (?, ?, ?, ?, ?)", row)

    def exchange(self, question: int) -> Exchange | None:
        row = self.db.execute("SELECT answer, digest, context FROM exchanges WHERE question = ?", [question]).fetchone()
        return Exchange(question, row[0], row[1], msgspec.json.decode(row[2], type=Context)) if row else None

    def withdraw(self, exchange: Exchange, channel: int) -> None:
        """The question is gone, and so is what was kept of it."""
        keys = {
            "answer": f"message {exchange.answer}",
            "thread": f"thread {channel}",
            "own": f"channel {channel} *",
            "question": exchange.question,
        }
        with if_there_is_room(self.db, "forget a deleted question"):
            holds_it = "context = (SELECT context FROM contexts WHERE key = :answer)"
            self.db.execute(f"UPDATE exchanges SET context = '{{}}' WHERE question > :question AND {holds_it}", keys)
            self.db.execute(
                f"DELETE FROM contexts WHERE (key IN (:answer, :thread) OR key GLOB :own) AND {holds_it}", keys
            )
            self.db.execute("DELETE FROM exchanges WHERE question = :question", keys)

    def expire(self) -> None:
        with if_there_is_room(self.db, "drop old conversations"):
            for table, rows in (("contexts", 2 * _KEPT_ANSWERS), ("exchanges", _KEPT_ANSWERS)):
                oldest_kept = f"SELECT saved_at FROM {table} ORDER BY saved_at DESC LIMIT 1 OFFSET {rows - 1}"
                self.db.execute(
                    f"DELETE FROM {table} WHERE saved_at < max(?, coalesce(({oldest_kept}), 0))",
                    [time.time() - _KEPT_SECONDS],
                )

    def _load(self, key: str, max_age: float = _KEPT_SECONDS) -> Context | None:
        rows = self.db.table("contexts").rows_where("key = ? AND saved_at > ?", [key, time.time() - max_age])
        return next((msgspec.json.decode(row["context"], type=Context) for row in rows), None)

    def _save(self, key: str, context: Context) -> None:
        with if_there_is_room(self.db, "remember this answer for follow-ups"):
            self.db.execute(
                "INSERT OR REPLACE INTO contexts VALUES (?, ?, ?)", [key, msgspec.json.encode(context), time.time()]
            )

    def close(self) -> None:
        self.db.close()
