"""The digests that servers have scheduled: what each tells of, when it is due, and what it has told."""

import asyncio
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sqlite_utils import Database

from prcite_bot.service.state import STATE_FILE, open_state

T = TypeVar("T")

MOST_DIGESTS = 25  # for each server; as many as a menu holds
DAY = 24 * 3600


class Topic(StrEnum):
    """The values are stored: never change one."""

    LANDED = auto()
    READY = auto()
    UNANSWERED = auto()
    QUESTION = auto()


class Turn(StrEnum):
    """How a digest's turn ended. The values are stored: never change one."""

    NONE_YET = auto()
    BEGUN = auto()  # and the bot stopped before it knew the end
    POSTED = auto()
    EMPTY = auto()
    UNANSWERED = auto()
    BLOCKED = auto()  # the channel is gone, or the bot may not post there


class Digest(NamedTuple):
    guild: int
    channel: int
    topic: Topic
    question: str  # a saved one; it is read anew each time, so that "last week" moves on
    days: int  # from one turn to the next
    first_due: int
    due: int
    last: Turn = Turn.NONE_YET
    told: tuple[str, ...] = ()  # the keys of the PRs whose landing it has told of lately
    id: int = 0

    def due_after(self, now: float) -> int:
        """Turns that were missed are not made up for."""
        period = self.days * DAY
        return self.due + period * (int(now - self.due) // period + 1)


def first_turn(now: float, hour: int, weekday: int | None) -> int:
    """In UTC. Monday is 0, and None is any day."""
    today = datetime.fromtimestamp(now, UTC).replace(hour=hour, minute=0, second=0, microsecond=0)
    turns = (today + timedelta(days) for days in range(8))
    return int(next(turn for turn in turns if turn.timestamp() > now and weekday in (None, turn.weekday())).timestamp())


class Digests:
    def __init__(self, data: Path) -> None:
        self._data = data

    async def add(self, digest: Digest) -> bool:
        """False at the limit. The same digest at the same time is kept once."""
        columns = "guild, channel, topic, question, days"
        same = f"({columns}, due) = (?1, ?2, ?3, ?4, ?5, ?7)"

        def insert(db: Database) -> bool:
            db.execute(
                f"INSERT INTO digests ({columns}, first_due, due, last, told)"
                " SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, '[]'"
                f" WHERE (SELECT count(*) < {MOST_DIGESTS} AND NOT total({same}) FROM digests WHERE guild = ?1)",
                digest[:8],
            )
            return bool(db.execute(f"SELECT 1 FROM digests WHERE {same}", digest[:7]).fetchall())

        return await self._with_state(insert)

    async def of(self, guild: int) -> list[Digest]:
        return await self._where("guild = ?", guild)

    async def due_at(self, now: float) -> list[Digest]:
        return await self._where("due <= ?", now)

    async def begin(self, digest: Digest, now: float) -> bool:
        """Take the turn before anything is sent, so that no restart repeats it. False if it was removed meanwhile."""
        row = [digest.due_after(now), Turn.BEGUN, digest.id, digest.due]
        return await self._change("UPDATE digests SET due = ?, last = ? WHERE id = ? AND due = ?", row)

    async def give_back(self, digest: Digest) -> None:
        """The turn is to be tried again."""
        await self._change("UPDATE digests SET due = ?, last = ? WHERE id = ?", [digest.due, digest.last, digest.id])

    async def end(self, digest: Digest, turn: Turn, told: Sequence[str]) -> None:
        await self._change("UPDATE digests SET last = ?, told = ? WHERE id = ?", [turn, json.dumps(told), digest.id])

    async def remove(self, guild: int, ids: Sequence[int]) -> None:
        sql = "DELETE FROM digests WHERE guild = ? AND id IN (SELECT value FROM json_each(?))"
        await self._change(sql, [guild, json.dumps(ids)])

    async def _where(self, condition: str, value: float) -> list[Digest]:
        def read(row: dict[str, Any]) -> Digest:
            typed: dict[str, Any] = {
                "topic": Topic(row["topic"]),
                "last": Turn(row["last"]),
                "told": tuple(json.loads(row["told"])),
            }
            return Digest(**row | typed)

        return await self._with_state(
            lambda db: [read(row) for row in db.table("digests").rows_where(condition, [value], order_by="id")]
        )

    async def _change(self, sql: str, parameters: Sequence[Any]) -> bool:
        return await self._with_state(lambda db: bool(db.execute(sql, parameters).rowcount))

    async def _with_state(self, work: Callable[[Database], T]) -> T:
        def run() -> T:
            if not (self._data / STATE_FILE).exists():  # a new one in its place would hide that
                raise FileNotFoundError(f"{self._data / STATE_FILE} is gone")
            with closing(open_state(self._data)) as db, db.atomic():
                return work(db)

        return await asyncio.to_thread(run)
