"""The failures that the bot remembers: each source's last failed sync or fetch, and dumps that crash the reader."""

import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from prcite_bot.service.state import STATE_FILE, if_there_is_room, open_state
from prcite_index.store.database import require_index
from prcite_index.store.syncs import Failure


def save_failures(data: Path, failures: Mapping[str, Failure]) -> None:
    """Replaces all saved failures, so a source that has left the settings leaves none behind."""
    if not (data / STATE_FILE).exists():  # the folder has gone, which the health check tells
        return
    with closing(open_state(data)) as db, if_there_is_room(db, "note how a refresh went"):
        db.execute("DELETE FROM failures")  # `delete_where` reads first, and SQLite then won't wait for another writer
        rows = ({"source": source, "at": one.at, "message": one.message} for source, one in failures.items())
        db.table("failures").insert_all(rows)


def failures_in(data: Path) -> dict[str, Failure]:
    if not (data / STATE_FILE).exists():
        return {}
    with closing(open_state(data)) as db:
        return {row["source"]: Failure(row["at"], row["message"]) for row in db.table("failures").rows}


def _stamp(path: Path) -> str | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {version('prcite')}"


def abandon(data: Path, dump: Path, cause: str) -> None:
    """The dump is not read again until it changes, or prcite does."""
    require_index(data)
    with closing(open_state(data)) as db:
        row = {"path": os.fsencode(dump.absolute()), "stamp": _stamp(dump), "cause": cause}
        db.table("abandoned").insert(row, replace=True)


def abandoned(data: Path) -> dict[Path, str]:
    """The dumps that are still abandoned, each with the cause."""
    if not (data / STATE_FILE).exists():
        return {}
    with closing(open_state(data)) as db:
        rows = [(Path(os.fsdecode(row["path"])), row) for row in db.table("abandoned").rows]
    return {path: row["cause"] for path, row in rows if row["stamp"] and row["stamp"] == _stamp(path)}


def worth_reading(data: Path, dumps: Iterable[Path]) -> list[Path]:
    hopeless = abandoned(data)
    return [dump for dump in dumps if dump.absolute() not in hopeless]
