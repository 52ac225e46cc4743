"""Every question to the index goes through a catalog, which sees only the repositories in its scope."""

import json
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from sqlite_utils import Database

from prcite_index.model.record import PullRequest
from prcite_index.store import records, repositories, syncs
from prcite_index.store.sql import ANY, WITH_TERMS, Clause, text_match
from prcite_index.store.terms import Term

T = TypeVar("T")

Scope = frozenset[str] | None  # repository keys, "" for PRs of no known repository; None is all

Holds = Literal["pulls", "issues", "both"]

EVERY_REPOSITORY: Scope = None


class Entry(NamedTuple):
    id: int  # changes in a rebuild; `key` doesn't
    key: str
    pull: PullRequest


class Repository(NamedTuple):
    key: str
    name: str | None
    pull_requests: int
    as_of: str | None
    highest_number: int
    is_private: bool  # any of its dumps says so
    issues: int = 0
    sync: syncs.SyncStatus | None = None
    former_keys: tuple[str, ...] = ()  # another repository may have taken one since

    @property
    def names(self) -> set[str]:
        """How people write it, in lower case: `owner/name`, `name`, or as in ghstack's trailers, `owner`."""
        return repository_names(self.key)

    @property
    def synced_at(self) -> str | None:
        return self.sync.synced_at if self.sync else None


def repository_names(key: str) -> set[str]:
    parts = key.split("/")[1:]
    return {key, "/".join(parts), *parts} - {""}


class Catalog:
    """Kept between questions, it remembers what takes a scan of the index, until another process writes.

    It holds PRs alone, unless it is asked for issues. One that hides them has none even then.
    """

    def __init__(self, db: Database, scope: Scope, holds: Holds = "pulls", hides_issues: bool = False) -> None:
        self.db, self.scope, self.holds, self.hides_issues = db, scope, holds, hides_issues
        self._memory: dict[Hashable, Any] = {}
        self._memory_of: tuple[int, int] | None = None

    @cached_property
    def pulls(self) -> "Catalog":
        return self._of("pulls")

    @cached_property
    def issues(self) -> "Catalog":
        return self._of("issues")

    @cached_property
    def both(self) -> "Catalog":
        return self._of("both")

    def _of(self, holds: Holds) -> "Catalog":
        return self if holds == self.holds else Catalog(self.db, self.scope, holds, self.hides_issues)

    @property
    def sees_every_row(self) -> bool:
        return self.scope is None and not self._kind()

    def _kind(self) -> list[Clause]:
        """Where there is no issue, a query is spared the test, and with it a visit to each row of an index."""
        if self.holds == "issues":
            return [Clause("0" if self.hides_issues else "pulls.is_issue")]
        if self.holds == "both" and not self.hides_issues:
            return []
        found = self.remembered("an issue", lambda: self.db.execute("SELECT 1 FROM pulls WHERE is_issue").fetchone())
        return [Clause("NOT pulls.is_issue")] if found else []

    def remembered(self, name: Hashable, find: Callable[[], T]) -> T:
        if self._memory_of != (state := self.state()):
            self._memory, self._memory_of = {}, state
        if name not in self._memory:
            self._memory[name] = find()
        found: T = self._memory[name]
        return found

    def within(self, keys: Collection[str]) -> "Catalog":
        """Those of the repositories that this one sees."""
        seen = {repository.key for repository in self.repositories()}
        if seen <= set(keys):
            return self
        scope = frozenset(seen & set(keys))
        return self.remembered(scope, lambda: Catalog(self.db, scope, self.holds, self.hides_issues))

    def version(self) -> int:
        """Changes whenever another process has written to the index."""
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])

    def state(self) -> tuple[int, int]:
        """Changes whenever anyone has written, this connection too."""
        return self.version(), self.db.conn.total_changes

    def select(self, columns: str | Clause, clauses: Sequence[Clause], rest: str = "", joined: str = "") -> list[Any]:
        clauses = [*clauses, *self._kind()]
        if self.scope is not None:
            clauses.append(Clause(f"repo_key IN {ANY}", [json.dumps(sorted(self.scope))]))
        where = " AND ".join(f"({clause.sql})" for clause in clauses) or "1"
        columns = Clause(columns) if isinstance(columns, str) else columns
        parameters = [parameter for clause in (columns, *clauses) for parameter in clause.parameters]
        return self.db.execute(f"SELECT {columns.sql} FROM pulls {joined} WHERE {where} {rest}", parameters).fetchall()

    def _entries(self, clauses: Sequence[Clause], rest: str = "ORDER BY key") -> list[Entry]:
        return self.by_ids([row[0] for row in self.select("pulls.id", clauses, rest)])

    def by_ids(self, ids: Sequence[int]) -> list[Entry]:
        rows = self.select(
            "id, key, record", [Clause(f"id IN {ANY}", [json.dumps(ids)])], joined="JOIN records USING (id)"
        )
        entries = {row[0]: Entry(row[0], row[1], records.decode(row[2])) for row in rows}
        return [entries[pull_id] for pull_id in ids if pull_id in entries]

    def keys_of(self, ids: Sequence[int]) -> dict[int, str]:
        """In the order given."""
        keys = dict(self.select("id, key", [Clause(f"id IN {ANY}", [json.dumps(ids)])]))
        return {pull_id: keys[pull_id] for pull_id in ids if pull_id in keys}

    def by_key(self, key: str) -> Entry | None:
        return next(iter(self._entries([Clause("key = ?", [self.present_key(key)])])), None)

    def by_number(self, number: int, in_repo: Callable[[str], bool] = lambda _: True) -> list[Entry]:
        """`in_repo` is asked about each repository's key, which spares decoding the others' PRs."""
        rows = self.select("id, repo_key", [Clause("number = ?", [str(number)])], "ORDER BY key")
        return self.by_ids([pull_id for pull_id, repo_key in rows if in_repo(repo_key)])

    def by_term(self, term: Term, *values: str, limit: int = 10) -> list[Entry]:
        match = f"id IN (SELECT pull_id FROM terms WHERE kind = ? AND value IN {ANY})"
        return self._entries([Clause(match, [term, json.dumps(values)])], f"ORDER BY number DESC, key LIMIT {limit}")

    def by_hash(self, term: Term, sha: str) -> list[Entry]:
        """The stored hash may be longer or shorter than the one asked for."""
        shorter = json.dumps([sha[:length] for length in range(7, len(sha))])
        longer = "SELECT pull_id FROM terms WHERE kind = ? AND value >= ? AND value < ?"
        match = f"id IN ({longer} UNION SELECT pull_id FROM terms WHERE kind = ? AND value IN {ANY})"
        return self._entries([Clause(match, [term, sha, f"{sha}g", term, shorter])], "ORDER BY number, key LIMIT 10")

    def holding(self, phrases: Sequence[str], columns: str = "title description") -> list[int]:
        """The ids of the PRs whose text holds every phrase."""
        return [row[0] for row in self.select("id", [text_match(phrases, columns)], "ORDER BY number")]

    def count_holding(self, phrases: Sequence[str], columns: str = "title description", up_to: int = -1) -> int:
        return len(self.select("1", [text_match(phrases, columns)], f"LIMIT {int(up_to)}"))

    def known(self, terms: Sequence[Term], values: Sequence[str]) -> list[str]:
        """Those of the values that some PR has under one of the terms, as the PR spells them."""
        # One row for each is enough, however many PRs a person has.
        matches = (Clause(f"kind IN {ANY} AND terms.value = ?", [json.dumps(terms), value]) for value in values)
        return list(dict.fromkeys(value for match in matches for value in self._values(match, "LIMIT 1")))

    def _values(self, match: Clause, rest: str = "") -> list[str]:
        rows = self.select("DISTINCT terms.value", [match], rest, WITH_TERMS)
        return [row[0] for row in rows]

    def frequencies(self, term: Term) -> dict[str, int]:
        """Every value that the term has, with its number of PRs, the commonest first."""
        return self.remembered(term, lambda: dict(self._frequencies(term)))

    def _frequencies(self, term: Term) -> list[tuple[str, int]]:
        columns, order = "terms.value, count(*)", "GROUP BY terms.value ORDER BY count(*) DESC, terms.value"
        if self.sees_every_row:  # which spares a visit to each PR
            return self.db.execute(f"SELECT {columns} FROM terms WHERE kind = ? {order}", [term]).fetchall()
        return self.select(columns, [Clause("kind = ?", [term])], order, WITH_TERMS)

    def values(self, term: Term) -> list[str]:
        return list(self.frequencies(term))

    def repositories(self) -> list[Repository]:
        return self.remembered("repositories", lambda: list(self._repositories()))

    def _repositories(self) -> Iterator[Repository]:
        """A sync shows that nothing happened after the newest PR, so the data is as of then.

        One that has only issues is listed too. Where it has both, a dump of the one doesn't date the other.
        """
        synced = {status.key: status for status in syncs.statuses(self.db)}
        former = {known.key: tuple(known.former) for known in repositories.known(self.db)}
        stay_private = repositories.staying_private(self.db)
        if self.hides_issues:  # what they say of their repository's privacy still holds
            stay_private |= {row[0] for row in self.db.execute("SELECT repo_key FROM pulls WHERE is_issue AND private")}
        own = {"pulls": "NOT is_issue", "issues": "is_issue", "both": "1"}[self.holds]
        as_of = f"coalesce(max(as_of) FILTER (WHERE {own}), max(as_of))"
        columns = f"repo_key, max(repo), sum(NOT is_issue), {as_of}, max(number), max(private), sum(is_issue)"
        for row in self.both.select(columns, [], "GROUP BY repo_key ORDER BY 3 DESC, repo_key"):
            found = Repository(*row)._replace(sync=synced.get(row[0]), former_keys=former.get(row[0], ()))
            synced_at = found.sync.issues_synced_at if found.sync and self.holds == "issues" else found.synced_at
            yield found._replace(
                as_of=max(filter(None, (found.as_of, synced_at)), default=None),
                is_private=bool(found.is_private or stay_private & {found.key, *found.former_keys}),
            )

    def _renamed(self) -> dict[str, str]:
        return self.remembered("renamed", lambda: repositories.renamed(self.db))

    def present_key(self, key: str) -> str:
        """Of a repository or a PR. Keys are kept outside the index, and their repository may be renamed since."""
        repo_key, sign, number = key.partition("#")
        return self._renamed().get(repo_key, repo_key) + sign + number

    def as_of(self) -> str | None:
        """The newest time in the data. A PR of no known repository dates it only where there are no others."""
        dated = [repository for repository in self.repositories() if repository.as_of]
        return max((repo.as_of or "" for repo in [repo for repo in dated if repo.key] or dated), default=None)

    def size(self) -> int:
        return self.remembered("size", self.count)

    def last_id(self) -> int:
        """Of the whole index."""
        return self.remembered("last id", lambda: self.db.execute("SELECT max(id) FROM pulls").fetchone()[0] or 0)

    def embedded(self, model: str) -> int:
        """How many PRs have a vector."""
        return int(
            self.select("count(*)", [Clause("model = ?", [model])], joined="JOIN vectors USING (text_hash)")[0][0]
        )

    def ids(self) -> list[int]:
        return [row[0] for row in self.select("id", [])]

    def count(self, *clauses: Clause) -> int:
        return int(self.select("count(*)", clauses)[0][0])
