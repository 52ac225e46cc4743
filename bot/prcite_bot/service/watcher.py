"""Notice new and changed files and clones in a folder, and hand each over once it is whole.

Events only say when to look. What is there is always found by looking, since network and Docker mounts send none.
"""

import asyncio
import logging
import signal
import sys
import time
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import watchfiles

from prcite_index.sources.finding import sources_under
from prcite_index.sources.git.layout import git_dir_of, stamp_of

log = logging.getLogger(__name__)

_QUIET = 1.5  # seconds without a change
_PATIENCE = 600  # seconds; a file that a scraper appends to for ever is then read as it is
_UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp", "~")
_CLONE_SIZE = 1 << 30  # a clone is handed over as a large file: its history may be long, and no small dump should wait


class _Stamp(NamedTuple):
    size: int
    modified: int
    changed: int  # a copy can keep the other time, but not this one


class _Settling(NamedTuple):
    stamp: _Stamp
    noticed: float
    still_since: float


class Watcher:
    def __init__(self, folder: Path, rescan_seconds: float, ignored: Collection[Path] = ()) -> None:
        self._folder, self._rescan_seconds = folder.absolute(), rescan_seconds
        root = folder.resolve()
        inside = [path for path in map(Path.resolve, ignored) if root in path.parents]
        self._ignored = [self._folder / path.relative_to(root) for path in inside]
        self._handed_over: dict[Path, _Stamp] = {}
        self._settling: dict[Path, _Settling] = {}
        self._unlisted: set[str] = set()
        self._stirred = asyncio.Event()

    async def arrivals(self) -> AsyncIterator[dict[Path, int]]:
        """Yield the files that are ready, with their sizes, after each scan that could have found some."""
        listening = asyncio.create_task(self._listen())
        try:
            while True:
                self._stirred.clear()
                began = time.monotonic()
                whole = await asyncio.to_thread(self.look, began)
                if whole or not self._settling:
                    yield whole
                # A folder of many files must not keep a core busy.
                await asyncio.sleep(max(_QUIET / 3, 2 * (time.monotonic() - began)))
                if not self._settling:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._stirred.wait(), self._rescan_seconds)
        finally:
            listening.cancel()

    async def _listen(self) -> None:
        def matters(_change: watchfiles.Change, path: str) -> bool:
            return not self._is_ignored(Path(path))

        try:
            async for _ in watchfiles.awatch(self._folder, watch_filter=matters, ignore_permission_denied=True):
                self._stirred.set()
        except (OSError, RuntimeError) as error:
            log.warning("Cannot watch %s (%s); looking every %d s.", self._folder, error, self._rescan_seconds)

    def look(self, now: float) -> dict[Path, int]:
        handed_over, settling, whole = {}, {}, {}
        for path, stamp in self._stamps():
            earlier = self._settling.get(path) or _Settling(stamp, now, now)
            still_since = earlier.still_since if earlier.stamp == stamp else now
            if self._handed_over.get(path) == stamp:
                handed_over[path] = stamp
            elif now - earlier.noticed >= _PATIENCE or (now - still_since >= _QUIET and not _is_being_written(path)):
                handed_over[path], whole[path] = stamp, stamp.size
            else:
                settling[path] = _Settling(stamp, earlier.noticed, still_since)
        self._handed_over, self._settling = handed_over, settling
        return whole

    def _stamps(self) -> Iterator[tuple[Path, _Stamp]]:
        for path in sources_under([self._folder]):
            if not isinstance(path, Path):
                if path.source not in self._unlisted:
                    self._unlisted.add(path.source)
                    log.warning("Cannot look into %s.", path)
            elif not self._is_ignored(path):
                with suppress(OSError):  # it has gone meanwhile, or is a broken link
                    if stamp := _stamp_of_clone(path) if path.is_dir() else _stamp_of_file(path):
                        yield path, stamp

    def _is_ignored(self, path: Path) -> bool:
        return path.name.endswith(_UNFINISHED) or any(map(path.is_relative_to, self._ignored))


def _stamp_of_file(path: Path) -> _Stamp:
    status = path.stat()
    return _Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _stamp_of_clone(folder: Path) -> _Stamp | None:
    """Git writes a ref once its commits are all there."""
    refs = stamp_of(git_dir) if (git_dir := git_dir_of(folder)) else None
    return None if refs is None else _Stamp(_CLONE_SIZE, refs, refs)


def _is_being_written(path: Path) -> bool:
    """A download may pause for longer than we wait. Linux refuses a read lease on a file that is open for writing."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a writer's arrival would send SIGIO, which kills
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:  # other errors say that the system cannot tell, as for another user's file
        return isinstance(error, BlockingIOError)
    return False
