"""A backup is a zip of the data folder's two databases, each as it was at one moment."""

import sqlite3
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from sqlite_utils import Database

from prcite_bot.service import state
from prcite_index.errors import PrciteError
from prcite_index.store import schema
from prcite_index.store.database import INDEX_FILE, copy_database, damage_in, refuse_newer
from prcite_index.store.scratch import scratch_in

DATABASES = {INDEX_FILE: schema.migrations, state.STATE_FILE: state.migrations}


def back_up(data: Path, target: Path) -> int:
    """Returns the number of PRs. An earlier backup is never replaced by a damaged or an empty one."""
    if not (data / INDEX_FILE).exists():
        raise PrciteError(f"There is no index in {data}. Name its folder with --data.")
    if target.exists() and not _is_backup(target):
        raise PrciteError(f"{target} exists and is no prcite backup, so it was left alone. Name a new file.")
    try:
        with scratch_in(target.parent) as scratch:
            part = scratch / "backup.zip"
            part.touch(0o600)  # it may hold private repositories
            with zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in filter(lambda name: (data / name).exists(), DATABASES):
                    with closing(Database(data / name)) as db:
                        copy_database(db, scratch / name)
                    archive.write(scratch / name, name)
            count = _count_if_sound(scratch, data)
            if not count and not issues_in(scratch) and target.exists():
                raise PrciteError(
                    f"The index in {data} is empty, so {target} was left alone. Check --data, or name a new file."
                )
            part.replace(target)
    except (OSError, sqlite3.OperationalError) as error:
        raise PrciteError(f"Cannot write {target}: {getattr(error, 'strerror', None) or error}.") from error
    return count


def restore(backup: Path, data: Path) -> int:
    """Returns the number of PRs. It replaces no database that holds anything, or that a running bot has open."""
    if not _is_backup(backup):
        raise PrciteError(f"{backup} is {'no prcite backup, or is cut short' if backup.exists() else 'not there'}.")
    if any(path for name in DATABASES for path in data.glob(f"{name}*")) and not _is_blank(data):
        raise PrciteError(
            f"{data} holds an index. Stop the bot and move that folder away, or name another with --data."
        )
    try:
        data.mkdir(parents=True, exist_ok=True)
        with scratch_in(data) as scratch, zipfile.ZipFile(backup) as archive:
            names = [name for name in DATABASES if name in archive.namelist()]
            archive.extractall(scratch, names)
            count = _count_if_sound(scratch, backup)
            for name in reversed(names):  # the index last, so that half a restore never passes for a whole one
                (scratch / name).replace(data / name)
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
        return db.table("pulls").count - issues_in(folder)


def issues_in(data: Path) -> int:
    """It leaves an older release's index as it is."""
    with closing(Database(data / INDEX_FILE)) as db:
        pulls = db.table("pulls")
        return pulls.count_where("is_issue") if "is_issue" in pulls.columns_dict else 0


def _is_blank(data: Path) -> bool:
    """Whether the folder's one database is an index that nothing was ever stored in, and that nobody has open."""
    if [path.name for name in DATABASES for path in data.glob(f"{name}*")] != [INDEX_FILE]:
        return False
    with suppress(sqlite3.Error), closing(Database(data / INDEX_FILE)) as db:
        return not any(db.table(name).exists() and db.table(name).count for name in ("files", "forgotten"))
    return False
