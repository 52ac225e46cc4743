"""Steps of updating the index that the commands and the bot's background jobs share."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich.console
import rich.progress
from sqlite_utils import Database

from prcite_bot.service.failures import abandoned
from prcite_bot.settings import Settings
from prcite_index.child_process import note_progress
from prcite_index.store import schema, unread
from prcite_index.store.locks import Progress, announcing
from prcite_index.updates import ingest

if TYPE_CHECKING:
    from prcite_index.updates.sync import Report

log = logging.getLogger(__name__)

_LOG_EVERY = 20  # seconds


@contextmanager
def showing_progress(data: Path, label: str) -> Iterator[Progress]:
    """Show long work as a bar on a terminal or as lines in a log, and to `prcite status`."""
    console = rich.console.Console(stderr=True)
    is_terminal = console.is_terminal  # which asks the system each time
    with (
        announcing(data, label) as announce,
        rich.progress.Progress(console=console, transient=True, disable=not is_terminal) as bar,
    ):
        task, logged = bar.add_task(label, total=None), time.monotonic()

        def progress(done: int, total: int) -> None:
            nonlocal logged
            note_progress()
            announce(done, total)
            if is_terminal:
                bar.update(task, completed=done, total=total)
            elif done < total and time.monotonic() > logged + _LOG_EVERY:
                logged = time.monotonic()
                log.info("%s: %d%%", label, 100 * done // total)

        yield progress


def rebuild_if_outdated(db: Database, settings: Settings) -> None:
    if schema.is_outdated(db) and db.table("pulls").count:
        log.info("This prcite reads dumps better than the one that made the index, which is now rebuilt.")
        with showing_progress(settings.data, "Rebuilding") as progress:
            ingest.rebuild_if_outdated(db, progress)


def read_unread_issues(db: Database, settings: Settings) -> int:
    """Returns how many issues came from dumps that had been read without them."""
    if not (settings.issues and unread.files(db)):
        return 0
    crashing = {dump.resolve() for dump in abandoned(settings.data)}
    with showing_progress(settings.data, "Reading issues") as progress:
        return ingest.read_unread_issues(db, progress, but=crashing).issue_counts.total()


def sync_repository(
    db: Database, settings: Settings, repository: str, since: date | None = None, **options: Any
) -> "Report":
    """`options` are those of `Api`."""
    # Imported here, since the other steps need no HTTP client.
    from prcite_index.sources.github.client import Api
    from prcite_index.updates.sync import sync

    rebuild_if_outdated(db, settings)
    api = Api(
        settings.github_api, settings.github_token.get_secret_value() if settings.github_token else None, **options
    )
    with showing_progress(settings.data, "Syncing") as progress:
        return sync(db, repository, api, since, progress, settings.issues)
