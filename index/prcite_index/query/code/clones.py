"""A clone that is open for one question: its files at a commit, and which commits are whose."""

import re
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from prcite_index.model.history import Node, Tie, iso_time
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.model.text import fingerprint, storable
from prcite_index.query.lookup import in_repo
from prcite_index.sources.git.clone import COMMITS_LIMIT
from prcite_index.sources.git.content import Blamed, Content, content_of
from prcite_index.sources.git.process import TimeLimit
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.histories import StoredHistory, histories
from prcite_index.store.sql import Clause, is_within
from prcite_index.store.terms import Term

_IGNORED = ".git-blame-ignore-revs"
_REBASE_SECONDS = 10  # GitHub commits all of a PR's commits anew, at once
_NEXT_MERGES = 5
_MERGES_ENTERED = 8  # for one range of lines; each is a call to git


class Span(NamedTuple):
    """The commits of one change."""

    head: str
    base: str | None = None  # None where it is the head's first parent
    commits: tuple[str, ...] = ()  # where there are several in a row


class Author(NamedTuple):
    """A commit, and the PR that it came in with, if the data knows of one."""

    sha: str
    at: str
    entry: Entry | None
    subject: str = ""  # of a commit with no PR


def clones_of(catalog: Catalog, repo: str | None = None) -> list[StoredHistory]:
    """One for each repository in the catalog's scope: the best that is still there."""
    best: dict[str, StoredHistory] = {}
    for history in sorted(histories(catalog), key=lambda history: not Path(history.path).is_dir()):
        if not repo or not history.repo_key or in_repo(history.repo_key, repo):
            best.setdefault(history.repo_key or history.summary.root, history)
    return list(best.values())


def clone_with(pull: PullRequest, catalog: Catalog) -> StoredHistory | None:
    """A clone that names no repository is known by the commits that it holds."""
    merge = value_of(pull.merge_commit) or ""
    own = (one for one in clones_of(catalog) if one.is_of(pull) or (not one.repo_key and one.commit(merge)))
    return next(own, None)


@contextmanager
def opened(history: StoredHistory, catalog: Catalog, limit: TimeLimit) -> Iterator["OpenClone"]:
    with content_of(Path(history.path), history.summary.refs[0].sha, limit) as content:
        yield OpenClone(history, content, catalog)


class OpenClone:
    """It goes by the commits that were indexed. Any other may be a fork's, and private."""

    def __init__(self, history: StoredHistory, content: Content, catalog: Catalog) -> None:
        self.history, self.content, self._catalog = history, content, catalog
        self.tip = history.summary.refs[0].sha

    @cached_property
    def tree(self) -> dict[str, str]:
        return self.content.tree(self.tip)

    @cached_property
    def ignored(self) -> list[str]:
        blob = self.tree.get(_IGNORED)
        lines = self.content.texts([blob]).get(blob or "", [])
        return re.findall(rf"^\s*([0-9a-f]{{{len(self.tip)}}})\b", "\n".join(lines), re.M)

    def former_paths(self) -> list[str]:
        """Those that the repository's PRs touched."""
        return self._catalog.within([self.history.repo_key]).values(Term.PATH)

    def paths_within(self, written: str) -> list[str]:
        return [path for path in self.tree if is_within(path, written)]

    def revision_of(self, written: str) -> str | None:
        """A branch, a tag, a version that just one tag has, or a hash."""
        if found := self.revision_in(f"{written}/"):
            return found[0]
        tags = self.history.tags
        named = {tag.sha for family in tags.families()[:1] for tag in tags.named(written, family)}
        return named.pop() if len(named) == 1 else None

    def revision_in(self, linked: str) -> tuple[str, str] | None:
        """The commit and the path in what follows "blob/". A branch's name may hold slashes too."""
        refs = {"HEAD": self.tip} | {ref.name: ref.sha for ref in self.history.summary.refs}
        linked = re.sub("^refs/(?:heads|tags)/", "", linked)
        if name := max((name for name in refs if linked.startswith(f"{name}/")), key=len, default=None):
            return refs[name], linked[len(name) + 1 :]
        start, _, path = linked.partition("/")
        return (node.sha, path) if (node := self.history.commit(start.lower())) else None

    def author_of(self, sha: str) -> Author:
        if not (node := self.history.commit(sha)):
            return Author(sha, "", None)
        entry = self.history.pull_of(node) or self._rebased_with(node)
        copied = (self.history.pull_named(name) for name in sorted(self.history.targets(Tie.PICKS, [sha])))
        if entry := entry or next(filter(None, copied), None):
            return Author(sha, iso_time(node.gist.at), entry)
        # A PR that the host had forgotten stays so.
        return Author(
            sha, iso_time(node.gist.at), None, "" if node.pull else storable(self.content.first_parents(sha, 1)[0][1])
        )

    def blame(self, sha: str, path: str, lines: range) -> Generator[Blamed, None, None]:
        """Along the main line, so what a branch changed and put back is no change. A merge may hold other PRs."""
        entered = 0
        with closing(self.content.blame(sha, path, lines, self.ignored)) as found:
            for one in found:
                node = self.history.commit(one.sha)
                if not (node and node.is_merge) or (entered := entered + 1) > _MERGES_ENTERED:
                    yield one
                    continue
                inner = list(self.content.blame(one.sha, one.path, one.lines, self.ignored, in_branches=True))
                owners = {other.pull for part in inner if (other := self.history.commit(part.sha))}
                if node.pull and owners <= {node.pull, None}:
                    yield one
                    continue
                shift = one.asked[0] - one.lines[0]
                yield from (
                    part._replace(asked=range(part.asked.start + shift, part.asked.stop + shift)) for part in inner
                )

    def _rebased_with(self, node: Node) -> Entry | None:
        """A dump names only the last commit of a PR that was rebased."""
        if node.pull or not self.history.repo_key:
            return None
        since = iso_time(max(node.gist.at - _REBASE_SECONDS, 0))
        later = Clause("repo_key = ? AND merged_at >= ?", [self.history.repo_key, since])
        ids = [row[0] for row in self._catalog.select("id", [later], f"ORDER BY merged_at LIMIT {_NEXT_MERGES}")]
        for entry in self._catalog.by_ids(ids):
            last = self.history.commit(value_of(entry.pull.merge_commit) or "")
            if last and not last.pull and node.sha in self._run_up_to(last, entry.pull).commits:
                return entry
        return None

    def span_of(self, pull: PullRequest) -> Span | None:
        """What landed; or for a PR that didn't, its branch, if the clone happens to have that."""
        if pull.outcome is not Outcome.MERGED:
            return self._branch_of(pull)
        named = [node for _, node in self.history.tied(Tie.LANDS, [f"#{pull.number}"])]
        best = max(named, key=lambda node: (node.reach & 1, node.gist.marker, node.gist.at), default=None)
        last = self.history.commit(value_of(pull.merge_commit) or "") or best
        if not last:
            return None
        return Span(last.sha) if last.pull and len(named) < 2 else self._run_up_to(last, pull)

    def _branch_of(self, pull: PullRequest) -> Span | None:
        head, refs = value_of(pull.head_commit) or "", {ref.name: ref.sha for ref in self.history.summary.refs}
        onto = refs.get(pull.base_branch.value) if pull.base_branch else self.tip
        if not onto or len(head) != len(self.tip) or self.content.lacking([head]):
            return None
        base = self.content.fork_point(head, onto)
        return Span(head, base) if base and base != head else None

    def _run_up_to(self, last: Node, pull: PullRequest) -> Span:
        """The commits before a PR's last that are its own too: by their messages, or by when they were made."""
        count = len(self.history.commits_of(last.pull)) if last.pull else value_of(pull.commit_count) or COMMITS_LIMIT
        if last.is_merge or count == 1:
            return Span(last.sha)
        subjects = {fingerprint(commit.message.partition("\n")[0]) for commit in pull.commits if commit.message}

        def is_own(commit: tuple[str, str]) -> bool:
            node = self.history.commit(commit[0])
            if not node or node.is_merge or node.pull or last.pull:
                return bool(node and not node.is_merge and node.pull == pull.number)
            is_listed = fingerprint(commit[1]) in subjects
            is_with_it = is_listed if subjects else abs(last.gist.at - node.gist.at) <= _REBASE_SECONDS
            return is_with_it and not self.history.pull_of(node)

        line = self.content.first_parents(last.sha, min(count, COMMITS_LIMIT) + 1)
        own = [last.sha, *(sha for sha, _ in takewhile(is_own, line[1:-1]))]
        return Span(last.sha, line[len(own)][0], tuple(own)) if len(own) > 1 else Span(last.sha)


def paths_meant(written: str, tree: Collection[str], is_installed: bool = False) -> list[str]:
    """The path itself; or those that end with it; or the longest that it ends with, as in a trace."""
    parts = written.replace("\\", "/").removeprefix("./").strip("/").split("/")
    if (whole := "/".join(parts)) in tree:
        return [whole]
    named = [path for path in tree if path.endswith(f"/{parts[-1]}") or path == parts[-1]]

    def shared(path: str) -> int:
        pairs = zip(reversed(path.split("/")), reversed(parts), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    # An installed copy has lost the top folders, such as src/. Its own folder must still agree.
    is_installed = is_installed or bool(re.match(r"[/\\~]|\.\.|\w:", written))

    def fits(path: str) -> bool:
        depth = path.count("/") + 1
        return shared(path) >= min(len(parts), *((2, depth) if is_installed else (max(depth, 2),)))

    fitting = list(filter(fits, named))
    most = max(map(shared, fitting), default=0)
    best = [path for path in fitting if shared(path) == most]
    return [path for path in best if path.count("/") + 1 == most] or best
