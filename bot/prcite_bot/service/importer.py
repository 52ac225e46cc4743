"""Read arriving dumps in child processes. Each is either imported or reported once as failed."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from pathlib import Path

from prcite_bot.service import failures
from prcite_bot.service.children import run_child
from prcite_bot.service.reports import Reporter
from prcite_bot.service.watcher import Watcher
from prcite_bot.settings import Settings
from prcite_index.errors import Crashed, Hung, PrciteError

log = logging.getLogger(__name__)

_SMALL = 2 << 20  # bytes on disk; a few seconds of reading
_ATTEMPTS = 3


class Importer:
    """Small dumps have a queue of their own, so that none waits for the end of a large one."""

    def __init__(self, settings: Settings, reporter: Reporter, on_stored: Callable[[], None]) -> None:
        self._settings, self._reporter, self._on_stored = settings, reporter, on_stored
        self._has_looked, self._children = not settings.dumps, 0

    def is_reading(self) -> bool:
        return not self._has_looked or self._children > 0

    async def run(self) -> None:
        settings = self._settings
        if not settings.dumps:
            return
        small, large = asyncio.Queue[Path](), asyncio.Queue[Path]()
        watcher = Watcher(settings.dumps, settings.rescan_seconds, ignored=[settings.data, settings.cache])
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._read_queue(small))
            tasks.create_task(self._read_queue(large))
            async for sizes in watcher.arrivals():
                self._has_looked, total = True, 0
                for dump in sorted(sizes, key=sizes.__getitem__):
                    total += sizes[dump]
                    (small if total <= _SMALL else large).put_nowait(dump)

    async def _read_queue(self, queue: asyncio.Queue[Path]) -> None:
        while True:
            dumps = {await queue.get(), *(queue.get_nowait() for _ in range(queue.qsize()))}
            try:
                await self._read(await asyncio.to_thread(failures.worth_reading, self._settings.data, sorted(dumps)))
            except (PrciteError, sqlite3.Error) as error:  # the machine's fault, such as a full disk, so it may pass
                self._reporter.stalled("reading", str(error))
                await asyncio.sleep(self._settings.rescan_seconds)
                for dump in dumps:
                    queue.put_nowait(dump)

    async def _read(self, dumps: list[Path], attempt: int = 1) -> None:
        if not dumps:
            return
        self._children += 1
        try:
            purpose = f"read {dumps[0].name if len(dumps) == 1 else 'the dumps'}"
            told = await run_child(purpose, "prcite_bot.service.jobs:read", self._settings.tokenless, dumps)
            self._reporter.imported(dumps, *told)
        except Crashed as crash:
            if isinstance(crash, Hung):  # finding the file at fault takes many minutes then
                self._reporter.stalled("reading", str(crash))
            await self._recover(dumps, attempt, str(crash))
        finally:
            self._children -= 1
            self._on_stored()

    async def _recover(self, dumps: list[Path], attempt: int, cause: str) -> None:
        """Halving finds the file at fault. What was committed before the crash is not read again."""
        if len(dumps) == 1 and attempt == _ATTEMPTS:
            await asyncio.to_thread(failures.abandon, self._settings.data, dumps[0], cause)
            self._reporter.gave_up(f"{cause} That happened {_ATTEMPTS} times, so it is left alone until it changes.")
            return
        log.warning("%s Trying again.", cause)
        if len(dumps) == 1:
            await self._read(dumps, attempt + 1)
        else:
            await self._read(dumps[: len(dumps) // 2])
            await self._read(dumps[len(dumps) // 2 :])
