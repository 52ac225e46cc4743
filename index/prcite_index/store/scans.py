"""What reading each file gave, so that a file which hasn't changed is not read again."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from sqlite_utils import Database

from prcite_index.model.text import REPO
from prcite_index.sources.payload import Skipped


class Scan(msgspec.Struct):
    fingerprint: str | None  # None for what can be read only once, or not at all
    numbers: dict[str, list[int]] = {}  # of the PRs in the file, by the rest of their keys
    skipped: list[Skipped] = []
    forgotten: int = 0
    issues_left_out: int = 0

    def add(self, key: str) -> None:
        prefix, _, number = key.rpartition("#")
        self.numbers.setdefault(prefix, []).append(int(number))

    def keys(self) -> Iterator[str]:
        return (f"{prefix}#{number}" for prefix, numbers in self.numbers.items() for number in numbers)


def fingerprint(path: Path, *circumstances: object) -> str | None:
    """Of the content, since copies and restores change a file's times or keep them at will."""
    with suppress(OSError):  # reading it will give the reason
        if path.is_file():
            with path.open("rb") as file:
                return f"{hashlib.file_digest(file, 'sha256').hexdigest()[:32]} {circumstances!r}"
    return None


def hint_in(fingerprint: str) -> str | None:
    """The repository that a file was read under, which is the last of its circumstances."""
    return found[1] if (found := re.search(rf", '({REPO})'\)$", fingerprint)) else None


def is_same_content(one: str, other: str) -> bool:
    return one.partition(" ")[0] == other.partition(" ")[0]


def earlier(db: Database, path: str, fingerprint: str | None) -> Scan | None:
    row = db.execute("SELECT scan FROM scans WHERE path = ? AND fingerprint = ?", [path, fingerprint]).fetchone()
    if not row:
        return None
    scan = msgspec.json.decode(zlib.decompress(row[0]), type=Scan)
    # A page that stood alone may since have joined its PR, under another key.
    missing = (
        "SELECT 1 FROM json_each(?) AS numbers"
        " WHERE NOT EXISTS (SELECT 1 FROM pulls WHERE pulls.key = ? || '#' || numbers.value)"
    )
    moved = (db.execute(missing, [json.dumps(numbers), prefix]).fetchone() for prefix, numbers in scan.numbers.items())
    return None if any(moved) else scan


def save(db: Database, path: str, scan: Scan) -> None:
    if scan.fingerprint:
        packed = zlib.compress(msgspec.json.encode(scan))
        db.execute("INSERT OR REPLACE INTO scans VALUES (?, ?, ?)", [path, scan.fingerprint, packed])


def drop(db: Database, path: str) -> None:
    db.execute("DELETE FROM scans WHERE path = ?", [path])


def clear(db: Database) -> None:
    db.table("scans").delete_where()
