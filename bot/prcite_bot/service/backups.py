"""A backup is a zip of the data folder's two databases, each as it was at one moment."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database

from prcite_bot.service import state
from prcite_index.errors import PrciteError
from prcite_index.store import schema
from prcite_index.store.database import INDEX_FILE, copy_database, refuse_newer

DATABASES = {INDEX_FILE: schema.migrations, state.STATE_FILE: state.migrations}


def back_up(data: Path, target: Path) -> int:
    """Returns the number of PRs. An earlier backup is replaced only by a whole one, and never by a damaged one."""
    if not (data / INDEX_FILE).exists():
        raise PrciteError(f"There is no index in {data}. Name its folder with --data.")
    if target.exists() and not _is_backup(target):
        raise PrciteError(f"{target} exists and is no prcite backup, so it was left alone. Name a new file.")
    try:
        with tempfile.TemporaryDirectory(prefix=".prcite-", dir=target.parent) as scratch:
            part = Path(scratch, "backup.zip")
            part.touch(0o600)  # it may hold private repositories
            with zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in filter(lambda name: (data / name).exists(), DATABASES):
                    with closing(Database(data / name)) as db:
                        copy_database(db, Path(scratch, name))
                    archive.write(Path(scratch, name), name)
            count = _count_if_sound(Path(scratch), data)
            part.replace(target)
    except (OSError, sqlite3.OperationalError) as error:
        raise PrciteError(f"Cannot write {target}: {getattr(error, 'strerror', None) or error}.") from error
    return count


def restore(backup: Path, data: Path) -> int:
    """Returns the number of PRs. It never replaces a database, which a running bot might have open."""
    if not _is_backup(backup):
        raise PrciteError(f"{backup} is {'no prcite backup, or is cut short' if backup.exists() else 'not there'}.")
    if any(path for name in DATABASES for path in data.glob(f"{name}*")):
        raise PrciteError(
            f"{data} holds an index. Stop the bot and move that folder away, or name another with --data."
        )
    try:
        data.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".prcite-", dir=data) as scratch, zipfile.ZipFile(backup) as archive:
            names = [name for name in DATABASES if name in archive.namelist()]
            archive.extractall(scratch, names)
            count = _count_if_sound(Path(scratch), backup)
            for name in names:
                shutil.move(Path(scratch, name), data / name)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise PrciteError(f"{backup} is damaged: {error}.") from error
    except (OSError, sqlite3.OperationalError) as error:
        raise PrciteError(f"Cannot restore into {data}: {getattr(error, 'strerror', None) or error}.") from error
    return count


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return INDEX_FILE in archive.namelist()
    except (zipfile.BadZipFile, OSError):
        return False


def _count_if_sound(folder: Path, origin: Path) -> int:
    for name, steps in DATABASES.items():
        if (folder / name).exists():
            with closing(Database(folder / name)) as db:
                if damage := damage_in(db):
                    raise PrciteError(f"{name} in {origin} is damaged ({damage}), so nothing was written.")
                refuse_newer(db, origin, steps)
    with closing(Database(folder / INDEX_FILE)) as db:
        return db.table("pulls").count


def damage_in(db: Database) -> str | None:
    try:
        verdict: str = db.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except sqlite3.OperationalError:  # a full disk or a permission says nothing about the file
        raise
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]
