"""Start the bot and what works beside it, and stop them all on a signal or a failure."""

import asyncio
import logging
import os
import signal
import sqlite3
from contextlib import nullcontext, suppress

from prcite_bot.faces.discord.client import PrciteClient
from prcite_bot.faces.discord.connecting import connect
from prcite_bot.faces.discord.digest_posts import DigestPoster
from prcite_bot.faces.discord.watching import Notifier
from prcite_bot.service import state
from prcite_bot.service.admission import Admission
from prcite_bot.service.engine import Engine
from prcite_bot.service.health import Health
from prcite_bot.service.importer import Importer
from prcite_bot.service.metrics import Metrics, serving_http
from prcite_bot.service.refresher import Refresher
from prcite_bot.service.reports import Reporter
from prcite_bot.service.upkeep import Upkeep
from prcite_bot.service.worker import Worker
from prcite_bot.settings import Settings
from prcite_index.errors import PrciteError

log = logging.getLogger(__name__)

# Seconds, under ten in all: for the answers in flight, for Discord's goodbye, and for the worker thread.
_ANSWERS_GRACE, _GOODBYE_GRACE, _THREAD_GRACE = 5.5, 1.5, 1
# Discord resets a token at 1,000 logins a day, and not every supervisor can be told to wait.
_FREE_STARTS, _START_SPACING = 10, 90  # in an hour; seconds


class Service:
    def __init__(self, settings: Settings, token: str) -> None:
        self._settings, self._token = settings, token
        self._metrics = Metrics()
        self._reporter = Reporter(self._metrics)
        self._upkeep = Upkeep(settings, self._reporter, self._metrics)
        self._importer = Importer(settings, self._reporter, self._upkeep.note_change)
        self._refresher = Refresher(settings, self._reporter, self._metrics, self._upkeep.note_change)
        self._worker = Worker(lambda: Engine(settings), settings, self._is_reading)
        self._health = Health(settings, self._worker, self._reporter)
        self._admission = Admission(settings.questions_per_minute, self._metrics)
        self._client = PrciteClient(self._worker, settings, self._admission, self._metrics)

    def _is_reading(self) -> bool:
        return self._importer.is_reading() or self._refresher.is_reading()

    async def run(self) -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            try:
                loop.add_signal_handler(number, stop.set)
            except NotImplementedError:  # Windows
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        working, stopping = asyncio.create_task(self._work()), asyncio.create_task(stop.wait())
        await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
        failure = None if stop.is_set() else _first_cause(working.exception())
        if not failure:
            log.info("Stopping.")
            if self._worker.assistant:
                self._worker.assistant.stop()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._admission.drain(), _ANSWERS_GRACE)
        working.cancel()
        await asyncio.wait([working, asyncio.create_task(self._client.close())], timeout=_GOODBYE_GRACE)
        try:
            await asyncio.wait_for(self._worker.close(), _THREAD_GRACE)
        except TimeoutError:
            # A thread that is loading a model cannot be interrupted, and Python would wait for it.
            if failure:
                log.error("%s", failure, exc_info=None if isinstance(failure, PrciteError) else failure)
            os._exit(1 if failure else 0)
        if failure:
            raise failure

    async def _work(self) -> None:
        await self._worker.open()
        if not (await self._worker.repositories(None) or self._settings.dumps or self._refresher.is_reading()):
            data = self._settings.data
            log.warning("The index in %s is empty. Run `prcite index PATH`, or start with --dumps DIR.", data)
        address = self._settings.http
        listening = serving_http(address, self._metrics, self._trouble) if address else nullcontext()
        async with listening, asyncio.TaskGroup() as tasks:
            tasks.create_task(self._connect())
            tasks.create_task(self._health.run())
            tasks.create_task(self._importer.run())
            tasks.create_task(self._refresher.run())
            tasks.create_task(Notifier(self._client.responder).run())
            tasks.create_task(DigestPoster(self._client.responder).run())
            tasks.create_task(self._worker.keep_tidy())
            if channel := self._settings.report_channel:
                tasks.create_task(self._client.post_reports(channel, self._reporter.outbox))
            await self._worker.warm_up()  # before any embedding, so that one model at a time is being exported
            log.info("Ready to answer.")
            await self._upkeep.run()

    async def _connect(self) -> None:
        try:
            starts = await asyncio.to_thread(state.count_start, self._settings.data)
        except sqlite3.Error as error:
            log.warning("Cannot note this start (%s), so it may be one of many.", error)
            starts = _FREE_STARTS + 1
        if starts > _FREE_STARTS:
            log.warning(
                "Waiting %d s before logging in: Discord resets a token that is used too often.", _START_SPACING
            )
            await asyncio.sleep(_START_SPACING)
        await connect(self._client, self._token)

    def _trouble(self) -> str | None:
        if self._admission.is_stopping:
            return "stopping"
        if not self._client.is_connected:
            return "not connected to Discord"
        return self._health.trouble()


def _first_cause(error: BaseException | None) -> BaseException | None:
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
