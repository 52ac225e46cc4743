"""Folders for unfinished copies of the databases. They may hold private PRs, so none is hidden or left for good."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

log = logging.getLogger(__name__)

_PREFIX, _LOCK = "prcite-unfinished-", "in-use.lock"
_PATTERNS = (f"{_PREFIX}????????", ".prcite-????????")  # earlier releases hid theirs
_COPIES = ("index.db", "state.db", "backup.zip")  # and their journals


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    clear_abandoned(folder)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=folder) as scratch, FileLock(Path(scratch, _LOCK)):
        yield Path(scratch)


def clear_abandoned(folder: Path) -> None:
    """Delete what killed runs left. A folder with no copy yet may be that of a run about to take its lock."""
    for scratch in (found for pattern in _PATTERNS for found in folder.glob(pattern)):
        with suppress(OSError, Timeout):  # another user's, or in use
            names = [path.name for path in scratch.iterdir() if path.name != _LOCK]
            if names and all(name.startswith(_COPIES) for name in names):
                FileLock(scratch / _LOCK).acquire(timeout=0).lock.release()
                shutil.rmtree(scratch)
                log.warning("Deleted %s, which a killed backup or restore had left.", scratch)
