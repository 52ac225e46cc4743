"""Wipe what was deleted from the data folder. That follows the deletion's commit, so it is noted until it is done."""

import logging
import sqlite3

from sqlite_utils import Database

from prcite_index.errors import PrciteError
from prcite_index.store import locks, scratch
from prcite_index.store.database import INDEX_FILE, MIGRATION_COPIES

log = logging.getLogger(__name__)

UNFINISHED = "A `prcite forget` was cut short, so its text may still be on the disk. Run it again."


def begin(db: Database) -> None:
    """Call it in the transaction that deletes."""
    db.execute("INSERT OR REPLACE INTO meta VALUES ('erasing', '')")


def is_unfinished(db: Database) -> bool:
    return bool(db.execute("SELECT 1 FROM meta WHERE key = 'erasing'").fetchone())


def finish(db: Database) -> None:
    """Deleted words stay in FTS5's segments, in free pages and in the log until each is written anew."""
    folder = locks.folder_of(db)
    still_there = f"It is out of all answers, but its text may still be in {folder / INDEX_FILE}"
    try:
        for copy in folder.glob(MIGRATION_COPIES):
            log.warning("Deleting %s, which holds what is to be forgotten too.", copy.name)
            copy.unlink()
        scratch.clear_abandoned(folder)
        db.table("texts").optimize()
        db.vacuum()
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise PrciteError(f"{still_there}: a reader kept the log from being erased. Run this again.")
        db.execute("DELETE FROM meta WHERE key = 'erasing'")
    except (sqlite3.OperationalError, OSError) as error:
        raise PrciteError(f"{still_there}: {error}. Make room for twice its size, and run this again.") from error
