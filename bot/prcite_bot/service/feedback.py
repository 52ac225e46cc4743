"""Questions and their thumbs, kept only if the host opts in, and for as long as the host says."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from sqlite_utils import Database

from prcite_bot.present.model import Answer
from prcite_bot.service.state import if_there_is_room

_DAY = 24 * 3600


class Complaint(NamedTuple):
    at: str
    question: str
    status: str
    reply: str  # the answer's first line
    likes: int
    dislikes: int


class Feedback:
    def __init__(self, db: Database, days: int) -> None:
        self._db, self._days = db, days

    def note(self, message_id: int, question: str, answer: Answer) -> None:
        """Every answer, since its thumb may come later. An edited question starts afresh."""
        if self._days:
            self.drop(message_id)
            row = [message_id, question, answer.status, answer.write(answer.lines[0]), time.time()]
            with if_there_is_room(self._db, "keep this question for feedback"):
                self._db.execute("INSERT OR REPLACE INTO feedback VALUES (?, ?, ?, ?, ?)", row)

    def vote(self, message_id: int, user: int, liked: bool) -> bool:
        """Returns whether the host will see the question. A person's last vote counts."""
        with if_there_is_room(self._db, "keep this vote"):
            sql = "INSERT OR REPLACE INTO votes SELECT answer, ?, ? FROM feedback WHERE answer = ?"
            return bool(self._db.execute(sql, [user, liked, message_id]).rowcount)
        return False

    def drop(self, message_id: int) -> None:
        self._drop_where("answer = ?", message_id)

    def expire(self) -> None:
        """Opting out erases all of it."""
        self._drop_where("at < ?", time.time() - self._days * _DAY)

    def _drop_where(self, condition: str, value: float) -> None:
        with if_there_is_room(self._db, "drop feedback"):
            self._db.execute(
                f"DELETE FROM votes WHERE answer IN (SELECT answer FROM feedback WHERE {condition})", [value]
            )
            self._db.execute(f"DELETE FROM feedback WHERE {condition}", [value])

    def complaints(self) -> list[Complaint]:
        """The disliked first, then the declined; the newest of each first."""
        rows = self._db.execute(
            "SELECT at, question, status, reply, total(liked), total(NOT liked) AS dislikes"
            " FROM feedback LEFT JOIN votes USING (answer) WHERE at >= ? GROUP BY answer"
            " HAVING dislikes OR status != 'answered' ORDER BY dislikes > 0 DESC, at DESC",
            [time.time() - self._days * _DAY],
        )
        return [
            Complaint(
                f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}", question, status, reply, int(up), int(down)
            )
            for at, question, status, reply, up, down in rows
        ]
