"""The files whose issues were passed over: they were indexed before prcite read issues, or with issues turned off."""

from sqlite_utils import Database

PREFIX = "unread:"


def files(db: Database) -> dict[str, str]:
    """Each one's fingerprint when it was read, or "" where that is unknown, by its path."""
    rows = db.execute("SELECT key, value FROM meta WHERE key GLOB ? ORDER BY key", [f"{PREFIX}*"])
    return {key.removeprefix(PREFIX): fingerprint for key, fingerprint in rows}


def holds(db: Database, path: str) -> bool:
    return bool(db.execute("SELECT 1 FROM meta WHERE key = ?", [PREFIX + path]).fetchone())


def add(db: Database, path: str, fingerprint: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [PREFIX + path, fingerprint])


def drop(db: Database, path: str) -> None:
    db.execute("DELETE FROM meta WHERE key = ?", [PREFIX + path])
