"""Every few minutes, sync the repositories in the settings and fetch the clones there."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from prcite_bot.present.wording import changes_in_words
from prcite_bot.service.children import run_child
from prcite_bot.service.failures import save_failures
from prcite_bot.service.metrics import Metrics
from prcite_bot.service.reports import Reporter
from prcite_bot.settings import Settings
from prcite_index.errors import PrciteError
from prcite_index.store.syncs import Failure, timestamp

log = logging.getLogger(__name__)

# A first sync may take hours. It is carried on in the next round, so the other repositories need not wait for its end.
_LONGEST_TURN = 15 * 60  # seconds


class Refresher:
    """One job at a time, since GitHub limits a token's parallel requests."""

    def __init__(self, settings: Settings, reporter: Reporter, metrics: Metrics, on_stored: Callable[[], None]) -> None:
        self._settings, self._reporter, self._metrics, self._on_stored = settings, reporter, metrics, on_stored
        self._unread = set(_sources(settings))  # until a first turn at each has ended
        self._failures: dict[str, Failure] = {}

    def is_reading(self) -> bool:
        return bool(self._unread)

    async def run(self) -> None:
        await asyncio.to_thread(save_failures, self._settings.data, {})
        while sources := _sources(self._settings):
            outcomes = [await self._refresh(source) for source in sources]
            if set(outcomes) == {"done"}:
                self._metrics.last_refresh.set_to_current_time()
            await asyncio.sleep(60 * self._settings.sync_minutes)

    async def _refresh(self, source: str | Path) -> str:
        work = f"refresh {source}"
        try:
            async with asyncio.timeout(_LONGEST_TURN if isinstance(source, str) else None):
                counts = await self._run_job(source)
        except TimeoutError:
            return "unfinished"
        except (PrciteError, sqlite3.Error) as error:
            self._failures[str(source)] = Failure(timestamp(), str(error))
            self._reporter.stalled(work, str(error) if str(source) in str(error) else f"Cannot sync {source}: {error}")
        else:
            self._failures.pop(str(source), None)
            self._reporter.resumed(work)
            if counts.get("new") or counts.get("updated"):
                log.info("Refreshed %s: %s.", source, changes_in_words(counts))
        finally:
            self._on_stored()
        self._unread.discard(source)
        await asyncio.to_thread(save_failures, self._settings.data, self._failures)
        self._metrics.refreshes.labels(outcome := "failed" if str(source) in self._failures else "done").inc()
        return outcome

    async def _run_job(self, source: str | Path) -> Any:
        if isinstance(source, Path):
            return await run_child(f"fetch {source}", "prcite_bot.service.jobs:fetch", self._settings.tokenless, source)
        settings = self._settings.model_copy(update={"discord_token": None})
        return await run_child(f"sync {source}", "prcite_bot.service.jobs:sync", settings, source)


def _sources(settings: Settings) -> list[str | Path]:
    return [*settings.sync, *settings.clones]
