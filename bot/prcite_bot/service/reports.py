"""Tell the host how imports went: in the log, in the metrics, and in a channel if one is set."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from prcite_bot.present.wording import changes_in_words, plural
from prcite_bot.service.metrics import Metrics

log = logging.getLogger(__name__)

_SKIPS_LOGGED, _SKIPS_POSTED = 100, 5
_OUTBOX = 50  # reports that wait for Discord; later ones are only logged


class Reporter:
    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._stalls: dict[str, str] = {}
        self._noticed: set[str] = set()
        self.outbox = asyncio.Queue[list[str]](_OUTBOX)  # each report as its lines

    def imported(
        self, dumps: Sequence[Path], counts: Mapping[str, int], skips: Sequence[str], issues: Mapping[str, int] = {}
    ) -> None:
        self.resumed("reading")
        self._metrics.imports.labels("skipped" if skips else "read").inc()
        self._metrics.last_import.set_to_current_time()
        what = dumps[0].name if len(dumps) == 1 else plural(len(dumps), "file")
        read = [f"{plural(sum(counts.values()), 'PR')} ({changes_in_words(counts)})"]
        if issues:
            read.append(f"{plural(sum(issues.values()), 'issue')} ({changes_in_words(issues)})")
        summary = f"Read {what}: {', '.join(read)}; {len(skips):,} skipped."
        log.info("%s", summary)
        for skip in skips[:_SKIPS_LOGGED]:
            log.warning("Skipped %s", skip)
        if skips or any(of.get("new") or of.get("updated") for of in (counts, issues)):  # a restart alone is no news
            self._post(summary, *(f"Skipped {skip}" for skip in skips[:_SKIPS_POSTED]))

    def noticed(self, what: str) -> None:
        """Only the log gets it, since it may name a repository that the report's channel is not to see."""
        if what not in self._noticed:
            self._noticed.add(what)
            log.warning("%s", what)

    def gave_up(self, why: str) -> None:
        self.resumed("reading")
        self._metrics.imports.labels("abandoned").inc()
        self.alert(why)

    def alert(self, what: str) -> None:
        log.error("%s", what)
        self._post(what)

    def stalled(self, work: str, why: str) -> None:
        """The work keeps being retried, so a repeated failure is reported only once."""
        if self._stalls.get(work) != why:
            self._stalls[work] = why
            self._metrics.stalled.set(len(self._stalls))
            self.alert(f"{why} I answer from what is stored, and keep trying.")

    def resumed(self, work: str) -> None:
        self._stalls.pop(work, None)
        self._metrics.stalled.set(len(self._stalls))

    def _post(self, *lines: str) -> None:
        with suppress(asyncio.QueueFull):
            self.outbox.put_nowait(list(lines))
