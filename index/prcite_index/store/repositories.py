"""What GitHub last said of each synced repository: its name, its former names, and whether it is private.

Payloads stay as they came. Their records are restated by these facts whenever they are derived.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from prcite_index.model.record import Known, PullRequest

SYNC_SOURCE = "GitHub API"  # what citations name in the place of a file


def known(db: Database) -> tuple[Known, ...]:
    row = db.execute("SELECT value FROM meta WHERE key = 'repositories'").fetchone()
    return _decoded(row[0]) if row else ()


@lru_cache(maxsize=1)  # they are asked for once for each PR that is derived
def _decoded(text: str) -> tuple[Known, ...]:
    return msgspec.json.decode(text, type=tuple[Known, ...])


def save(db: Database, repositories: Sequence[Known]) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES ('repositories', ?)", [msgspec.json.encode(repositories).decode()])


def restate(db: Database, pull: PullRequest, source: str = "") -> PullRequest:
    """One sighting, under its repository's present name. Only the sync's own sightings are ever made public again."""
    if not (home := _home_of(pull, known(db))):
        return pull
    private = home.private if home.private or source == SYNC_SOURCE else pull.private
    return replace(pull, repo=home.name, private=private)


def _home_of(pull: PullRequest, repositories: Sequence[Known]) -> Known | None:
    """Of all that have borne the name, the one with the sighting's id, or else the one that bore it at its time."""
    key = pull.repo_key
    bearers = [one for one in _bearers(key, repositories) if not (pull.repo_id and one.id) or one.id == pull.repo_id]
    earlier = (one for one in bearers[:-1] if (pull.as_of or "") <= one.former.get(key, ""))
    return next(earlier, bearers[-1]) if bearers else None


def _bearers(key: str, repositories: Sequence[Known]) -> list[Known]:
    """The earliest first."""
    named = (repository for repository in repositories if key == repository.key or key in repository.former)
    return sorted(named, key=lambda repository: (key == repository.key, repository.former.get(key, "")))


def in_a_rename(db: Database, repo_key: str) -> bool:
    """Whether the key's sightings may be stored under another one, or belong to another one."""
    return any(repository.former for repository in _bearers(repo_key, known(db)))


def renamed(db: Database) -> dict[str, str]:
    """The present key for each former one. A name that another repository has taken means that one, and is left out."""
    holds_pulls = "SELECT 1 FROM pulls WHERE key > :key || '#' AND key < :key || '$'"
    return {
        key: repository.key
        for repository in known(db)
        for key in repository.former
        if _bearers(key, known(db))[-1] == repository and not db.execute(holds_pulls, {"key": key}).fetchone()
    }


def with_present_name(db: Database, reference: str) -> str:
    """A repository's or a PR's name or URL, as it is written since the rename."""
    for old, new in renamed(db).items():
        host, _, name = map(re.escape, old.partition("/"))
        if found := re.match(rf"(?:(?:https?://)?{host}/)?({name})(?=/?$|#|/pull/|/issues/)", reference, re.I):
            return reference[: found.start(1)] + new.partition("/")[2] + reference[found.end(1) :]
    return reference


def staying_private(db: Database) -> set[str]:
    """The keys of the repositories that forgotten PRs had marked private.

    While one of them has no PR left, it includes "": a PR with no repository could still be one of its.
    """
    marked = {row[0] for row in db.execute("SELECT value FROM meta WHERE key GLOB 'private:*'")}
    present = renamed(db) if marked else {}
    holds_pulls = "SELECT 1 FROM pulls WHERE repo_key = ?"
    is_emptied = any(not db.execute(holds_pulls, [present.get(key, key)]).fetchone() for key in marked)
    return marked | {""} if is_emptied else marked


def keep_private(db: Database, keys: Iterable[str]) -> None:
    db.conn.executemany("INSERT OR IGNORE INTO meta VALUES ('private:' || ?1, ?1)", ([key] for key in keys))


@contextmanager
def keeping_privacy(db: Database) -> Iterator[None]:
    """Erasing the PRs that mark a repository private must not publish its others, stored or yet to come."""
    marking = "SELECT DISTINCT repo_key FROM pulls WHERE private"
    before = {row[0] for row in db.execute(marking)}
    yield
    keep_private(db, before - {row[0] for row in db.execute(marking)})
