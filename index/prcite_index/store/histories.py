"""Questions to what clones said of their histories. A catalog sees only the clones of the repositories in its scope."""

import json
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

import msgspec

from prcite_index.model.history import Gist, Node, Summary, Tie
from prcite_index.model.record import PullRequest
from prcite_index.model.tags import Tag, Tags
from prcite_index.store import repositories
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.sql import ANY, Clause, is_within
from prcite_index.store.terms import Term

_COMMITS = "clone_commits AS c JOIN clone_reaches AS r ON r.clone_id = c.clone_id AND r.id = reach_id"
_TIED = f"clone_ties AS t CROSS JOIN {_COMMITS} WHERE t.clone_id = ? AND c.clone_id = t.clone_id AND c.sha = t.sha"
_NODE = "c.sha, pull, is_merge, refs, gist"
_SHORT_HASH = 7


class StoredHistory:
    def __init__(self, catalog: Catalog, clone_id: int, path: str, repo_key: str, summary: Summary) -> None:
        self._catalog, self._id = catalog, clone_id
        self.path, self.repo_key, self.summary = path, repo_key, summary

    @cached_property
    def tags(self) -> Tags:
        return Tags(self.summary.refs, self.name.rpartition("/")[2].removesuffix(".git"), self._reach_of)

    @property
    def name(self) -> str:
        return self.repo_key.partition("/")[2] or self.summary.source

    def _reach_of(self, sha: str) -> int:
        return node.reach if (node := self.commit(sha)) else 0

    def reaches(self, later: Tag, earlier: Tag) -> bool:
        return bool(self._reach_of(earlier.sha) & later.bit)

    def is_of(self, pull: PullRequest) -> bool:
        return self.repo_key == pull.repo_key if self.repo_key else self.summary.root == pull.clone

    def _rows(self, sql: str, *parameters: object) -> list[tuple[str, Node]]:
        return [
            (key, Node(sha, pull, bool(is_merge), int.from_bytes(refs), msgspec.json.decode(gist, type=Gist)))
            for key, sha, pull, is_merge, refs, gist in self._catalog.db.execute(sql, [self._id, *parameters])
        ]

    def _nodes(self, condition: str, *parameters: object) -> list[Node]:
        sql = f"SELECT '', {_NODE} FROM {_COMMITS} WHERE c.clone_id = ? AND {condition}"
        return [node for _, node in self._rows(sql, *parameters)]

    def commit(self, sha: str) -> Node | None:
        """None too where the hash is so short that it fits several."""
        found = self._nodes("c.sha >= ? AND c.sha < ? LIMIT 2", sha, f"{sha}g") if len(sha) >= _SHORT_HASH else []
        return found[0] if len(found) == 1 else None

    def commits_of(self, number: int) -> list[Node]:
        return self._nodes("pull = ?", number)

    def tied(self, kind: Tie, targets: Collection[str]) -> list[tuple[str, Node]]:
        """Each commit that lands, picks or reverts one of the targets, after its target."""
        sql = f"SELECT target, {_NODE} FROM {_TIED} AND target IN {ANY} AND kind = ?"
        return self._rows(sql, json.dumps([*targets]), kind)

    def targets(self, kind: Tie, shas: Collection[str]) -> set[str]:
        sql = f"SELECT target FROM clone_ties WHERE clone_id = ? AND kind = ? AND sha IN {ANY}"
        return {row[0] for row in self._catalog.db.execute(sql, [self._id, kind, json.dumps([*shas])])}

    def pushes_to(self, path: str) -> list[Node]:
        """The commits on the default branch that name no PR and touch a path, newest first."""
        needle = path.removeprefix("./").strip("/")
        nodes = self._nodes("pull IS NULL AND instr(gist, ?)", json.dumps(needle, ensure_ascii=False)[1:-1])
        touching = (node for node in nodes if any(is_within(file, path) for file in node.gist.files or ()))
        return sorted(touching, key=lambda node: node.gist.at, reverse=True)

    def pull(self, number: int) -> Entry | None:
        return next((entry for entry in self._catalog.by_number(number) if self.is_of(entry.pull)), None)

    def pull_of(self, node: Node) -> Entry | None:
        """Where PRs are rebased onto the branch, only the dumps know which commit is whose."""
        if node.pull:
            return self.pull(node.pull)
        entries = self._catalog.by_hash(Term.MERGE_COMMIT, node.sha)
        return next((entry for entry in entries if not self.repo_key or self.is_of(entry.pull)), None)

    def pull_named(self, target: str) -> Entry | None:
        if target.startswith("#"):
            return self.pull(int(target[1:]))
        return self.pull_of(node) if (node := self.commit(target)) else None

    def pulls_between(self, old: int, new: int) -> tuple[list[int], int]:
        """The ids of the PRs that one ref has and another hasn't, by their bits, and how many commits name none."""
        added = self._where(lambda reach: bool(reach & new and not reach & old))
        unnamed = [sha for sha, is_named in added.items() if not is_named]
        # A cherry-pick that has a PR of its own is listed as that PR.
        names = {*added, *self.targets(Tie.PICKS, unnamed)}
        numbers = self.targets(Tie.LANDS, names) | {name for name in names if name[0] == "#"}
        landings = self.tied(Tie.LANDS, numbers)
        names |= numbers | {node.sha for _, node in landings}
        had = {target for target, node in self.tied(Tie.PICKS, names) + landings if node.reach & old}
        had |= {number for number, node in landings if node.sha in had}
        had |= {node.sha for number, node in landings if number in had}
        return self._ids_of(names - had), len(unnamed)

    def pulls_tied(self, kind: Tie) -> list[int]:
        """The ids of the PRs that were picked or reverted by a commit that is no PR itself."""
        sql = f"SELECT target FROM {_TIED} AND kind = ? AND pull IS NULL"
        names = {row[0] for row in self._catalog.db.execute(sql, [self._id, kind])}
        return self._ids_of(names | self.targets(Tie.LANDS, names))

    def pulls_off_trunk(self) -> list[int]:
        """The ids of the PRs that landed on other branches than the default one."""
        return self._ids_of(set(self._where(lambda reach: not reach & self.tags.trunk.bit)))

    def _where(self, is_wanted: Callable[[int], bool]) -> dict[str, bool]:
        """The commits of some reaches, each with whether it is a PR's or a merge."""
        db = self._catalog.db
        reaches = db.execute("SELECT id, refs FROM clone_reaches WHERE clone_id = ?", [self._id])
        wanted = [reach_id for reach_id, refs in reaches if is_wanted(int.from_bytes(refs))]
        sql = f"SELECT sha, pull OR is_merge FROM clone_commits WHERE clone_id = ? AND reach_id IN {ANY}"
        return dict(db.execute(sql, [self._id, json.dumps(wanted)]).fetchall())

    def _ids_of(self, names: set[str]) -> list[int]:
        shas = [spelling for name in names if name[0] != "#" for spelling in (name, name[:_SHORT_HASH])]
        by_commit = f"id IN (SELECT pull_id FROM terms WHERE kind = ? AND value IN {ANY})"
        clause = Clause(by_commit, [Term.MERGE_COMMIT, json.dumps(shas)])
        if self.repo_key:
            numbers = json.dumps([int(name[1:]) for name in names if name[0] == "#"])
            sql = f"repo_key = ? AND outcome = 'merged' AND ({by_commit} OR number IN {ANY})"
            clause = Clause(sql, [self.repo_key, *clause.parameters, numbers])
        return [row[0] for row in self._catalog.select("id", [clause])]


def histories(catalog: Catalog) -> list[StoredHistory]:
    """The best informed first: of two clones of one repository, the newer, and then the whole one."""

    def rank(history: StoredHistory) -> tuple[str, bool, int, str]:
        return history.summary.as_of, not history.summary.is_shallow, len(history.summary.refs), history.path

    return catalog.remembered("histories", lambda: sorted(_load(catalog), key=rank, reverse=True))


def _load(catalog: Catalog) -> Iterator[StoredHistory]:
    renamed = repositories.renamed(catalog.db)
    for clone_id, path, stated, summary in catalog.db.execute(
        "SELECT clones.id, path, repo_key, summary FROM clones JOIN files ON files.id = file_id"
        " WHERE summary IS NOT NULL"
    ).fetchall():
        repo_key = renamed.get(stated, stated)
        if catalog.scope is None or repo_key in catalog.scope:
            yield StoredHistory(catalog, clone_id, path, repo_key, msgspec.json.decode(summary, type=Summary))
