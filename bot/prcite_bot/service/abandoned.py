"""The dumps that crash the reader every time. One is left alone until it changes, or prcite does."""

import os
from collections.abc import Iterable
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from prcite_bot.service.state import STATE_FILE, open_state


def _stamp(path: Path) -> str | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {version('prcite')}"


def abandon(data: Path, dump: Path, cause: str) -> None:
    with closing(open_state(data)) as db:
        row = {"path": os.fsencode(dump.absolute()), "stamp": _stamp(dump), "cause": cause}
        db.table("abandoned").insert(row, replace=True)


def abandoned(data: Path) -> dict[Path, str]:
    """Each with the cause."""
    if not (data / STATE_FILE).exists():
        return {}
    with closing(open_state(data)) as db:
        rows = [(Path(os.fsdecode(row["path"])), row) for row in db.table("abandoned").rows]
    return {path: row["cause"] for path, row in rows if row["stamp"] and row["stamp"] == _stamp(path)}


def worth_reading(data: Path, dumps: Iterable[Path]) -> list[Path]:
    hopeless = abandoned(data)
    return [dump for dump in dumps if dump.absolute() not in hopeless]
