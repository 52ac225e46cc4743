"""Who waits to hear of which PR or issue."""

import time
from typing import NamedTuple

from sqlite_utils import Database

from prcite_bot.plan.plans import Event
from prcite_bot.service.state import if_there_is_room

MOST_WATCHES = 25  # for each person; as many as a menu holds
EVENTS = {Event.LANDING: "lands", Event.RELEASING: "is released"}

_ISSUE_ENDS = {
    Event.LANDING: "is fixed, or is closed",
    Event.RELEASING: "is fixed in a release, or is closed with no fix",
}
_KEPT_SECONDS = 365 * 24 * 3600


class Watch(NamedTuple):
    id: int
    user: int
    pull: str
    awaited: Event


class Watches:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, user: int, pull: str, awaited: Event, of_issue: bool = False) -> str:
        """Returns what to tell them."""
        held = [(watch.pull, watch.awaited) for watch in self.of(user)]
        if (pull, awaited) not in held and len(held) >= MOST_WATCHES:
            return f"I can't watch it: you have {MOST_WATCHES} watches, which is the limit. Cancel one with /watches."
        with if_there_is_room(self._db, "keep this watch"):
            row = [user, pull, awaited, time.time()]
            self._db.execute("INSERT OR REPLACE INTO watches (user, pull, event, at) VALUES (?, ?, ?, ?)", row)
            ends = "closed" if awaited is Event.LANDING else "closed or reverted"
            when = _ISSUE_ENDS[awaited] if of_issue else f"{EVENTS[awaited]}, or is {ends}"
            return f"I'll send you a direct message when it {when}. /watches can cancel that."
        return "I can't watch it right now. My host's log has the details."

    def of(self, user: int | None) -> list[Watch]:
        """With no user, everyone's."""
        sql = "SELECT id, user, pull, event FROM watches WHERE ?1 IS NULL OR user = ?1 ORDER BY id"
        return [Watch(row[0], row[1], row[2], Event(row[3])) for row in self._db.execute(sql, [user])]

    def move(self, former_key: str, key: str) -> None:
        with if_there_is_room(self._db, "follow a rename"):
            self._db.execute("UPDATE OR REPLACE watches SET pull = ? WHERE pull = ?", [key, former_key])

    def drop(self, user: int, ids: list[int]) -> None:
        with self._db.atomic():
            self._db.conn.executemany("DELETE FROM watches WHERE user = ? AND id = ?", ([user, one] for one in ids))

    def expire(self) -> None:
        with if_there_is_room(self._db, "drop old watches"):
            self._db.execute("DELETE FROM watches WHERE at < ?", [time.time() - _KEPT_SECONDS])
