"""Opening SQLite files: the index for reading or for writing, and any other database with migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database, Migrations

from prcite_index.errors import PrciteError
from prcite_index.store.schema import migrations

INDEX_FILE = "index.db"

_WRITER_CACHE_KB = 32_000


def open_database(path: Path, steps: Migrations) -> Database:
    """Open the file, creating or migrating it if need be. The connection belongs to the calling thread."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        db = Database(path)
        if steps.pending(db):
            with FileLock(path.with_suffix(".migrating")):  # `serve` and its indexer start together
                db.enable_wal()
                steps.apply(db)
        known = len(steps.pending(Database(memory=True)))
        if len(steps.applied(db)) > known:
            raise PrciteError(f"{path} was written by a newer prcite, and was left as it is. Upgrade prcite.")
    except (OSError, sqlite3.Error) as error:
        raise PrciteError(f"Cannot open {path}: {error}. Check the folder, or name another with --data.") from error
    return db


def open_index(folder: Path) -> Database:
    return open_database(folder / INDEX_FILE, migrations)


@contextmanager
def writing(folder: Path) -> Iterator[Database]:
    """The index for a writer, which takes its turns through `locks.transaction`."""
    with closing(open_index(folder)) as db:
        try:
            db.execute("PRAGMA synchronous = NORMAL")  # with WAL, a crash can lose the last batch but never corrupts
            db.execute(f"PRAGMA cache_size = -{_WRITER_CACHE_KB}")
            yield db
        except (sqlite3.OperationalError, OSError) as error:
            raise PrciteError(
                f"Cannot write to {folder / INDEX_FILE}: {error}. What was stored before is intact."
            ) from error
