"""Opening SQLite files: the index for reading or for writing, and any other database with migrations."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock
from sqlite_utils import Database, Migrations

from prcite_index.errors import EmptyIndex, PrciteError
from prcite_index.store import schema

log = logging.getLogger(__name__)

INDEX_FILE = "index.db"
MIGRATION_COPIES = "*.db.before-*"

_WRITER_CACHE_KB = 32_000
_LOG_KEPT_BYTES = 64 << 20  # a rebuild grows the write-ahead log to the size of the index


def open_database(path: Path, steps: Migrations) -> Database:
    """Open the file, creating or migrating it if need be. The connection belongs to the calling thread."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as on_failure:
            db = on_failure.enter_context(closing(Database(path)))
            refuse_newer(db, path, steps)
            if steps.pending(db):
                with FileLock(path.with_suffix(".migrating")):  # several commands may start together
                    _migrate(db, path, steps)
            # With WAL, a power cut can then lose the last batch, but never corrupts.
            db.execute("PRAGMA synchronous = NORMAL")
            on_failure.pop_all()
    except (OSError, sqlite3.OperationalError) as error:
        remedy = "Check the folder and the room on its disk, or name another with --data."
        raise PrciteError(f"Cannot open {path}: {error}. {remedy}") from error
    except sqlite3.DatabaseError as error:
        raise _damaged(path, error) from error
    return db


def _damaged(path: Path, error: sqlite3.DatabaseError) -> PrciteError:
    return PrciteError(f"{path} is damaged: {error}. `prcite doctor` says what to do.")


def refuse_newer(db: Database, path: Path, steps: Migrations) -> None:
    with closing(Database(memory=True)) as blank:
        known = {step.name for step in steps.pending(blank)}
    if {step.name for step in steps.applied(db)} - known or schema.derivation_of(db) > schema.DERIVATION:
        raise PrciteError(f"{path} was written by a newer prcite, and was left as it is. Upgrade prcite.")


def _migrate(db: Database, path: Path, steps: Migrations) -> None:
    if (pending := steps.pending(db)) and steps.applied(db):
        copy_database(db, kept := path.with_name(f"{path.name}.before-{pending[0].name}"))
        log.warning("Upgrading %s. The old version is kept as %s; delete it once all is well.", path, kept.name)
    db.enable_wal()
    with db.atomic():
        steps.apply(db)


def copy_database(db: Database, target: Path) -> None:
    """One moment of it, whatever is written meanwhile. The target is whole or absent."""
    part = target.with_name(f"{target.name}.part")
    part.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(part)) as copy:
            db.conn.backup(copy)
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)


def open_index(folder: Path) -> Database:
    return open_database(folder / INDEX_FILE, schema.migrations)


def has_index(folder: Path) -> bool:
    """Only a plain "not there" is a no. Opening it gives the cause of anything else."""
    try:
        (folder / INDEX_FILE).stat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return True


def require_index(folder: Path) -> None:
    """Opening creates an index, and one in a mistyped folder would pass for the real one."""
    if not has_index(folder):
        raise EmptyIndex(f"There is no index in {folder}. Name its folder with --data, or run `prcite index PATH`.")


def index_or_blank(folder: Path) -> Database:
    """For a reader that reports on an empty index where there is none. Nothing is created."""
    if has_index(folder):
        return open_index(folder)
    schema.migrations.apply(blank := Database(memory=True))
    return blank


@contextmanager
def writing(folder: Path, create: bool = True) -> Iterator[Database]:
    """The index for a writer, which takes its turns through `locks.transaction`."""
    path = folder / INDEX_FILE
    if not create:
        require_index(folder)
    with closing(open_index(folder)) as db:
        try:
            db.execute(f"PRAGMA cache_size = -{_WRITER_CACHE_KB}")
            db.execute(f"PRAGMA journal_size_limit = {_LOG_KEPT_BYTES}")
            yield db
        except BrokenPipeError:  # of the output, as in `prcite index | head`
            raise
        except (sqlite3.OperationalError, OSError) as error:
            raise PrciteError(f"Cannot write to {path}: {error}. What was stored before is intact.") from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # its subclasses are our own bugs
                raise
            raise _damaged(path, error) from error


def damage_in(db: Database, check: Literal["integrity_check", "quick_check"] = "integrity_check") -> str | None:
    try:
        verdict: str = db.execute(f"PRAGMA {check}(1)").fetchone()[0]
    except sqlite3.OperationalError:  # a full disk or a permission says nothing about the file
        raise
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]
