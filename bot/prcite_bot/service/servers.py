"""What each server's admins have set. They can only narrow, or pick from, what the host allows."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgspec

from prcite_bot.service.conversations import Place
from prcite_bot.service.state import STATE_FILE, open_state


class Preferences(msgspec.Struct, frozen=True, omit_defaults=True):
    repositories: dict[int, str] = {}  # the default one's key, by channel or by the server's own id
    speaks: frozenset[int] = frozenset()  # channels; none means all
    cards: frozenset[int] = frozenset()
    forums: frozenset[int] = frozenset()  # where a new post may get a suggestion
    acks: int = 1  # on the latest push, for a PR to be ready

    def home_at(self, place: Place) -> str | None:
        return next((self.repositories[where] for where in place.ids if where in self.repositories), None)

    def speaks_at(self, place: Place) -> bool:
        return not self.speaks or not self.speaks.isdisjoint(place.ids)

    def shows_cards_at(self, place: Place) -> bool:
        return not self.cards.isdisjoint(place.ids)


class Servers:
    """Held in memory, since a command must know within three seconds whether to answer in public."""

    def __init__(self, data: Path) -> None:
        self._data, self._saving = data, asyncio.Lock()
        self._held: dict[int | None, Preferences] = {}

    def of(self, guild: int | None) -> Preferences:
        return self._held.get(guild) or Preferences()

    async def load(self) -> None:
        self._held = await asyncio.to_thread(self._read)

    async def change(self, guild: int, edit: Callable[[Preferences], Preferences]) -> None:
        async with self._saving:
            await asyncio.to_thread(self._write, guild, changed := edit(self.of(guild)))
            self._held[guild] = changed

    def _read(self) -> dict[int | None, Preferences]:
        with closing(open_state(self._data)) as db:
            rows = db.table("servers").rows
            return {row["id"]: msgspec.json.decode(row["preferences"], type=Preferences) for row in rows}

    def _write(self, guild: int, preferences: Preferences) -> None:
        if not (self._data / STATE_FILE).exists():  # a new one would lack the other servers' settings
            raise FileNotFoundError(f"{self._data / STATE_FILE} is gone")
        with closing(open_state(self._data)) as db:
            db.table("servers").insert({"id": guild, "preferences": msgspec.json.encode(preferences)}, replace=True)
