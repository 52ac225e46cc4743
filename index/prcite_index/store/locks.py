"""Who may write, and who is at work. The system frees these locks when their process dies, so none goes stale."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from sqlite_utils import Database

from prcite_index.child_process import note_progress, waiting

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]  # done, total

_QUIET_WAIT = 3  # seconds; another writer's batch takes less
_POLL = 0.01  # short enough to get in between another writer's batches


class Activity(msgspec.Struct):
    doing: str
    pid: int
    percent: int = 0

    def __str__(self) -> str:
        return f"{self.doing.lower()}, {self.percent}% (process {self.pid})"


def folder_of(db: Database) -> Path:
    return Path(db.execute("PRAGMA database_list").fetchone()[2]).parent


@contextmanager
def holding(folder: Path, name: str) -> Iterator[None]:
    lock = FileLock(folder / f"{name}.lock", poll_interval=_POLL, is_singleton=True)
    try:
        lock.acquire(timeout=_QUIET_WAIT)
    except Timeout:
        others = "; ".join(str(other) for other in activities(folder) if other.pid != os.getpid())
        log.warning("Waiting for another prcite that is writing to %s%s.", folder, others and f": {others}")
        with waiting():
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
        note_progress()


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """Writers take turns by the batch, so a small dump never waits for the end of a large one. Readers never wait."""
    with holding(folder_of(db), "index"), db.atomic():
        yield


@contextmanager
def announcing(folder: Path, doing: str) -> Iterator[Progress]:
    """Let `status`, and whoever waits for a lock, see this work and its progress."""
    activity, note = Activity(doing, os.getpid()), folder / f"activity-{os.getpid()}-{time.time_ns()}.json"
    activities(folder)  # which clears away the notes of killed processes

    def write() -> None:
        with suppress(OSError):  # a full disk will be reported by the work itself
            note.with_suffix(".part").write_bytes(msgspec.json.encode(activity))
            note.with_suffix(".part").replace(note)

    def progress(done: int, total: int) -> None:
        if (percent := 100 * done // max(total, 1)) != activity.percent:
            activity.percent = percent
            write()

    try:
        with FileLock(note.with_suffix(".lock")):
            write()
            yield progress
    finally:
        _remove(note)


def activities(folder: Path) -> list[Activity]:
    found = []
    for note in sorted(folder.glob("activity-*.json")):
        with suppress(OSError):  # it may end meanwhile
            try:
                FileLock(note.with_suffix(".lock")).acquire(timeout=0).lock.release()
            except Timeout:
                found.append(msgspec.json.decode(note.read_bytes(), type=Activity))
            else:  # its process was killed
                _remove(note)
    return found


def _remove(note: Path) -> None:
    for suffix in (".json", ".part", ".lock"):
        note.with_suffix(suffix).unlink(missing_ok=True)
