"""Whether answers work: the databases are in place and sound, and the worker thread answers a trial question."""

import asyncio
import logging
import math
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from sqlite_utils import Database

from prcite_bot.service.reports import Reporter
from prcite_bot.service.state import STATE_FILE
from prcite_bot.service.worker import Worker
from prcite_bot.settings import Settings
from prcite_index.errors import PrciteError
from prcite_index.store.database import INDEX_FILE, damage_in

log = logging.getLogger(__name__)

_LOOK_EVERY = 1  # seconds
_SCAN_EVERY = 6 * 3600  # seconds; a scan reads both files whole
_SCAN_REST = 10  # times as long as the last scan took, before a failure may cause another


class Health:
    """The reasons name no path, since `/healthz` asks for no login."""

    def __init__(self, settings: Settings, worker: Worker, reporter: Reporter) -> None:
        self._settings, self._worker, self._reporter = settings, worker, reporter
        self._identities: dict[str, tuple[int, int] | None] = {}
        self._missing: str | None = None
        self._damaged: str | None = None
        self._is_failing = self._is_suspect = False
        self._scanned_at, self._scan_seconds = -math.inf, 0.0

    def trouble(self) -> str | None:
        if self._missing:
            return f"{self._missing} is gone from the data folder"
        if self._damaged:
            return f"{self._damaged} is damaged"
        if not self._worker.is_warm:
            return "loading the models"
        if self._worker.busy_seconds > self._settings.stall_seconds:
            return "an answer hangs"
        return "questions fail" if self._is_failing else None

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch())
            tasks.create_task(self._keep_trying())

    async def _watch(self) -> None:
        """Apart from the trials, which a hung thread would hold up."""
        told = None
        while True:
            await asyncio.to_thread(self._look_at_files)
            if self._worker.is_warm and (why := self.trouble()) != told:
                if told := why:
                    self._reporter.alert(f"I cannot answer: {why}. Run `prcite doctor --data {self._settings.data}`.")
                else:
                    log.info("Answers work again.")
            await asyncio.sleep(_LOOK_EVERY)

    async def _keep_trying(self) -> None:
        """A failed question is only a reason to look, or anyone who found a bug could make the bot unhealthy."""
        tried_at, failures = -math.inf, 0
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            if self._worker.is_warm and not self._missing:
                if self._worker.failures > failures or time.monotonic() - tried_at >= self._settings.rescan_seconds:
                    self._is_suspect |= self._worker.failures > failures
                    failures = self._worker.failures
                    await self._try_answering()
                    tried_at = time.monotonic()
                await self._scan_if_due()

    async def _try_answering(self) -> None:
        try:
            await self._worker.try_answering()
        except Exception:
            if not self._is_failing:
                log.exception("A trial question failed.")
            self._is_failing = self._is_suspect = True
        else:
            self._is_failing = False

    def _look_at_files(self) -> None:
        """An open connection keeps reading a file that was moved, while imports would go to the one in its place."""
        data = self._settings.data
        found = {name: _identity(data / name) for name in (INDEX_FILE, STATE_FILE)}
        for name, identity in found.items():
            if identity and self._identities.setdefault(name, identity) != identity:
                raise PrciteError(f"{data / name} was replaced while the bot ran. Start it again to use the new one.")
        self._missing = next((name for name, identity in found.items() if not identity), None)

    async def _scan_if_due(self) -> None:
        """A damaged page fails only the questions that need it, which the trial may not."""
        began, rest = time.monotonic(), _SCAN_REST * self._scan_seconds if self._is_suspect else _SCAN_EVERY
        if began - self._scanned_at >= rest:
            self._damaged = await _damaged_in(self._settings.data.absolute())
            self._is_suspect, self._scanned_at = bool(self._damaged), time.monotonic()
            self._scan_seconds = self._scanned_at - began


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


async def _damaged_in(data: Path) -> str | None:
    for name in (INDEX_FILE, STATE_FILE):
        try:
            if await _damage(data / name):
                return name
        except sqlite3.Error as error:  # a full disk, or a file that has just gone
            log.warning("Cannot check %s: %s.", data / name, error)
    return None


async def _damage(path: Path) -> str | None:
    """On a connection of its own, since the worker's has pages in its cache."""
    connection = sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, check_same_thread=False)

    def scan() -> str | None:
        with closing(connection):
            return damage_in(Database(connection, recursive_triggers=False), "quick_check")

    try:
        return await asyncio.to_thread(scan)
    except asyncio.CancelledError:
        with suppress(sqlite3.ProgrammingError):  # it has just ended
            connection.interrupt()  # or stopping would wait for the scan
        raise
