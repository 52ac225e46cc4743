"""Show long work: as a bar on a terminal, as lines in a log, and to `prcite status`."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rich.console
import rich.progress

from prcite_index.store.locks import Progress, announcing

log = logging.getLogger(__name__)

_LOG_EVERY = 20  # seconds


@contextmanager
def showing_progress(data: Path, label: str) -> Iterator[Progress]:
    console = rich.console.Console(stderr=True)
    is_terminal = console.is_terminal  # which asks the system each time
    with (
        announcing(data, label) as announce,
        rich.progress.Progress(console=console, transient=True, disable=not is_terminal) as bar,
    ):
        task, logged = bar.add_task(label, total=None), time.monotonic()

        def progress(done: int, total: int) -> None:
            nonlocal logged
            announce(done, total)
            if is_terminal:
                bar.update(task, completed=done, total=total)
            elif done < total and time.monotonic() > logged + _LOG_EVERY:
                logged = time.monotonic()
                log.info("%s: %d%%", label, 100 * done // total)

        yield progress
