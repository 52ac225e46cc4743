"""How far each repository is synced, and what went wrong last. Cheap to read, and free of any HTTP client."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple, TypeVar

import msgspec
from sqlite_utils import Database

from prcite_index.model.record import Known
from prcite_index.store import repositories

T = TypeVar("T")

_STATE, _FAILURE = "sync:", "sync-failure:"


class Revisit(msgspec.Struct):
    """A PR or an issue to fetch again although GitHub lists no update: it came in part, or changes without one."""

    number: int
    after: str
    tries: int
    missing: bool  # GitHub gave nothing of it


class Reach(msgspec.Struct):
    """How far the PRs, or the issues, are synced."""

    # Each one last updated from `since` ("" is the beginning) to `watermark` is stored, forgotten or to be revisited.
    watermark: str | None = None
    since: str = ""
    synced_at: str | None = None
    revisits: dict[str, Revisit] = {}  # by node id
    relistings: int = 0  # runs in a row whose list had a blank in it

    @property
    def missing(self) -> tuple[int, ...]:
        return tuple(sorted(revisit.number for revisit in self.revisits.values() if revisit.missing))


class State(Reach):
    """Its own reach is that of the PRs."""

    issues: Reach = msgspec.field(default_factory=Reach)
    why_no_issues: str | None = None  # that GitHub gave the last run none


class Failure(msgspec.Struct, frozen=True):
    at: str
    message: str  # one line, with the remedy


class SyncStatus(NamedTuple):
    name: str
    key: str | None  # None until GitHub has answered for it
    synced_at: str | None  # when the last complete sync began
    since: str | None  # PRs last updated before this day were left out
    missing: tuple[int, ...]  # the PRs that GitHub failed to give, which later runs try again
    failure: Failure | None  # of the last run
    issues_synced_at: str | None = None
    why_no_issues: str | None = None


def timestamp(offset: timedelta = timedelta(), start: str | None = None) -> str:
    """A time as GitHub writes it, so that the two compare as text. `start` is now unless given."""
    return f"{(datetime.fromisoformat(start) if start else datetime.now(UTC)) + offset:%Y-%m-%dT%H:%M:%SZ}"


def statuses(db: Database) -> list[SyncStatus]:
    """One for each repository that a sync was tried for, whatever the scope."""
    states, failures = _rows(db, _STATE, State), _rows(db, _FAILURE, Failure)
    found = []
    for repository in repositories.known(db):
        state = states.get(repository.key, State())
        failed = [failures.pop(name) for name in _names(db, repository) if name in failures]
        failure = max(failed, key=lambda failure: failure.at, default=None)
        if repository.key in states or failure:
            synced = state.synced_at, state.since or None, state.missing
            issues = state.issues.synced_at, state.why_no_issues
            found.append(SyncStatus(repository.name, repository.key, *synced, failure, *issues))
    found += [SyncStatus(name, None, None, None, (), failure) for name, failure in failures.items()]
    return sorted(found, key=lambda status: status.name.lower())


def state_of(db: Database, key: str) -> State:
    return _rows(db, _STATE, State).get(key, State())


def save(db: Database, key: str, state: State) -> None:
    _put(db, _STATE + key, state)


def drop(db: Database, key: str) -> None:
    db.execute("DELETE FROM meta WHERE key = ?", [_STATE + key])


def list_again(db: Database) -> None:
    """Have the next syncs look through every PR and issue, and fetch those that are not stored."""
    for key, state in _rows(db, _STATE, State).items():
        state.watermark = state.issues.watermark = None
        save(db, key, state)


def note_failure(db: Database, name: str, message: str) -> None:
    _put(db, _FAILURE + name.lower(), Failure(timestamp(), message))


def clear_failures(db: Database, repository: Known) -> None:
    db.conn.executemany("DELETE FROM meta WHERE key = ?", ([_FAILURE + name] for name in _names(db, repository)))


def _names(db: Database, repository: Known) -> list[str]:
    """Failures are kept by the name that was asked for, since one may come before GitHub has given the host."""
    keys = [repository.key, *(old for old, new in repositories.renamed(db).items() if new == repository.key)]
    return [key.partition("/")[2] for key in keys]


def _rows(db: Database, prefix: str, kind: type[T]) -> dict[str, T]:
    rows = db.execute("SELECT key, value FROM meta WHERE key GLOB ?", [f"{prefix}*"]).fetchall()
    return {key.removeprefix(prefix): msgspec.json.decode(value, type=kind) for key, value in rows}


def _put(db: Database, key: str, value: msgspec.Struct) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, msgspec.json.encode(value).decode()])
