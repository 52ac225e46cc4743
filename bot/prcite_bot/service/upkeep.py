"""Keep what is derived up to date: records after a change of reader, issues that were passed over, and vectors."""

import asyncio
import logging
import sqlite3
from contextlib import closing, suppress
from typing import NamedTuple

from prcite_bot.present.wording import plural
from prcite_bot.service.access import access_notes
from prcite_bot.service.children import run_child
from prcite_bot.service.metrics import Metrics
from prcite_bot.service.reports import Reporter
from prcite_bot.settings import Settings
from prcite_index.errors import PrciteError
from prcite_index.store import schema, unread, vectors
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog, Repository
from prcite_index.store.database import open_index, require_index

log = logging.getLogger(__name__)

_SHORTEST_TURN = 60  # seconds of embedding, before newer PRs may go first
_LONGEST_PAUSE = 3600  # seconds after a failure


class _IndexState(NamedTuple):
    lacks_vectors: bool
    has_unread_issues: bool
    is_outdated: bool
    repositories: list[Repository]


class Upkeep:
    def __init__(self, settings: Settings, reporter: Reporter, metrics: Metrics) -> None:
        self._settings, self._reporter, self._metrics = settings.tokenless, reporter, metrics
        self._stored = asyncio.Event()

    def note_change(self) -> None:
        self._stored.set()

    async def run(self) -> None:
        """It also looks now and then, for what commands outside the bot have stored."""
        pause = usual = self._settings.rescan_seconds
        while True:
            self._stored.clear()
            try:
                await self._catch_up()
            except (PrciteError, sqlite3.Error) as error:
                self._reporter.stalled("upkeep", str(error))
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                self._reporter.resumed("upkeep")
                pause = usual
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stored.wait(), usual)

    async def _catch_up(self) -> None:
        state = await asyncio.to_thread(self._inspect_index)
        for note in access_notes(self._settings, state.repositories) if state.repositories else ():
            self._reporter.noticed(note)
        if state.repositories and state.is_outdated:
            await run_child("rebuild the index", "prcite_bot.service.jobs:rebuild", self._settings)
            state = await asyncio.to_thread(self._inspect_index)
        if state.lacks_vectors:
            await self._embed()
            await asyncio.to_thread(self._inspect_index)
        if state.has_unread_issues:  # last, so that a dump which crashes its reader holds nothing else up
            if count := await run_child("read issues", "prcite_bot.service.jobs:read_issues", self._settings):
                log.info("Read %s from dumps that were indexed before.", plural(count, "issue"))
            self.note_change()

    async def _embed(self) -> None:
        """A first embedding may take hours, and the PRs that arrive meanwhile should not wait for its end."""
        child = asyncio.create_task(run_child("embed", "prcite_bot.service.jobs:embed", self._settings))
        try:
            while not (await asyncio.wait([child], timeout=_SHORTEST_TURN))[0]:
                if self._stored.is_set():
                    return
                await asyncio.to_thread(self._inspect_index)
            log.info("Embedded %s.", plural(child.result(), "text"))
        finally:
            child.cancel()
            await asyncio.wait([child])

    def _inspect_index(self) -> _IndexState:
        model = self._settings.model_spec.vector_name()
        require_index(self._settings.data)
        with closing(open_index(self._settings.data)) as db, db.atomic():
            repositories = Catalog(db, EVERY_REPOSITORY).repositories()
            pulls, embedded = sum(repository.pull_requests for repository in repositories), vectors.count(db, model)
            issues = sum(repository.issues for repository in repositories) if self._settings.issues else 0
            lacks_vectors = embedded < pulls or vectors.count(db, model, of_issues=True) < issues
            has_unread = self._settings.issues and bool(unread.files(db))
            state = _IndexState(lacks_vectors, has_unread, schema.is_outdated(db), repositories)
        self._metrics.pull_requests.set(pulls)
        self._metrics.vectors.set(embedded)
        self._metrics.issues.set(issues)
        return state
