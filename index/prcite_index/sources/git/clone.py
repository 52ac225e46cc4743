"""Read a clone: one payload for each PR, and the history that tells which releases hold them.

A dozen git processes serve the whole history, and none reads a file's content.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from prcite_index.errors import Unreadable
from prcite_index.model.history import Gist, History, Node, Ref, Summary, iso_time
from prcite_index.model.record import GITHUB
from prcite_index.model.text import storable
from prcite_index.model.versions import version_of
from prcite_index.sources.future import latest_of
from prcite_index.sources.git import layout
from prcite_index.sources.git.graph import Tracer, first_parents, reach_of
from prcite_index.sources.git.messages import gist_of, messages_of
from prcite_index.sources.git.process import Git
from prcite_index.sources.git.pulls import Change, Landed, login_in
from prcite_index.sources.git.refs import Tip, tips_of
from prcite_index.sources.git.remotes import Address, remotes_of
from prcite_index.sources.payload import Payload, Skipped, digest_of

# Raise it when the same commits would give another gist or payload: clones are then read whole again.
READING = 2
COMMITS_LIMIT = 250  # of one PR, as on GitHub; the others are found by their hashes, but their messages aren't kept

NO_PULLS = 'no commit in it names a PR, as "Title (#12)", "Merge pull request #12" and "Pull Request resolved:" do'

_Diff = tuple[str, ...]  # a commit, and its first parent if it has one


class Draft(NamedTuple):
    """The inputs of one payload. Commit hashes identify their content, so the digest is known before reading."""

    digest: str
    number: int
    at: int
    commits: list[str]
    diffs: list[_Diff]
    branch: str | None


class Clone:
    """A git clone. Opening it reads only its refs."""

    def __init__(self, folder: Path) -> None:
        if not (git_dir := layout.git_dir_of(folder)):
            raise Unreadable("it is no git clone")
        self.git, self.source = Git(git_dir), storable(layout.place_of(folder).name)
        is_bare = self.git.is_bare()  # first, since it has the clearest complaint about a damaged clone
        remotes = remotes_of(self.git)
        self.has_trees = not any("tree:" in remote.filter for remote in remotes)
        remote, self.tips = tips_of(self.git, remotes, is_bare)
        self.address = remote.address if remote else None
        shallow = layout.common_dir(git_dir) / "shallow"
        self.edge = frozenset(shallow.read_text("ascii", "replace").split() if shallow.is_file() else ())

    def fingerprint(self, *circumstances: object) -> str:
        state = (READING, self.source, self.address, self.tips, sorted(self.edge), self.has_trees, circumstances)
        return hashlib.sha256(ascii(state).encode()).hexdigest()[:32]

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        starts = dict.fromkeys(sha for tip in self.tips if tip.is_followed for sha in (tip.sha, tip.ahead) if sha)
        lines = self.git.lines("rev-list", "--topo-order", "--parents", "--stdin", given=starts)
        return {sha: parents for sha, *parents in map(str.split, lines)}

    def named(self, hint: str | None) -> Address | None:
        """The remote names the repository, but that of a fork gets the owner wrong."""
        own = self.address
        if hint and (not own or own.repo.partition("/")[2].lower() == hint.partition("/")[2].lower()):
            return Address(own.host if own else GITHUB, hint)
        return own


class Reading:
    """`known` holds the gists of an earlier run."""

    def __init__(self, clone: Clone, hint: str | None = None, known: Mapping[str, Gist] = {}) -> None:
        self._clone, self._hint, self._parents = clone, hint, clone.parents
        self._tips = [self._advanced(tip) for tip in clone.tips if tip.sha in self._parents]
        self._reach = reach_of(self._parents, [tip.sha for tip in self._tips])
        held = [sha for sha in self._parents if sha in self._reach]
        read = {said.sha: gist_of(said) for said in messages_of(clone.git, (sha for sha in held if sha not in known))}
        self._gists = {sha: read.get(sha) or known[sha] for sha in held}
        address = clone.named(hint)
        followed = [tip for tip in self._tips if tip.is_followed]
        self._tracer = Tracer(self._parents, self._gists, [tip.sha for tip in followed], address and address.repo)
        self._landings = self._tracer.landings()
        self._branches = {place: storable(tip.name) for place, tip in enumerate(followed) if tip.is_branch}
        usual = self._tracer.usual_repo
        self.address = address or (Address(GITHUB, usual) if usual else None)
        *_, self._root = first_parents(self._parents, self._tips[0].sha, {})
        # A shallow clone says nothing of what landed before this time.
        self.horizon = max((self._gists[sha].at for sha in clone.edge if sha in self._gists), default=-1)
        self.drafts = [self._draft(shas) for _, shas in sorted(self._landings.by_number.items())]

    def _advanced(self, tip: Tip) -> Tip:
        is_ahead = tip.ahead and tip.sha in reach_of(self._parents, [tip.ahead])
        return tip._replace(sha=tip.ahead) if tip.ahead and is_ahead else tip

    def _diffs(self, shas: Iterable[str]) -> list[_Diff]:
        """Where a shallow clone ends, a commit seems to add every file."""
        clone = self._clone
        return [(sha, *self._parents[sha][:1]) for sha in shas if clone.has_trees and sha not in clone.edge]

    def _draft(self, shas: list[str]) -> Draft:
        """If a PR landed twice, prefer the default branch to a copy, and the last landing to a reverted one."""
        ranks = {sha: (self._reach[sha] & 1, self._gists[sha].marker) for sha in shas}
        best = max(ranks.values())
        mains = [sha for sha in reversed(shas) if ranks[sha] == best]
        brought = self._landings.brought.get(mains[0], [])
        commits = [*mains, *brought][:COMMITS_LIMIT]
        diffs = self._diffs(mains if len(self._diffs(mains)) == len(mains) else [])
        branch, gist = self._branch_of(mains[0]), self._gists[mains[0]]
        identity = f"{READING} {self.address or self._root} {branch} {bool(diffs)} {mains} {brought}"
        return Draft(digest_of("git", identity), gist.number, gist.at, commits, diffs, branch)

    def _branch_of(self, sha: str) -> str | None:
        """Release branches that forked from each other leave it open which of them a PR was for."""
        line = self._landings.lines.get(sha)
        holders = self._reach[sha] & ((1 << len(self._branches)) - 1)
        name = self._branches.get(line) if line is not None and (line == 0 or holders == 1 << line) else None
        return None if name == "HEAD" else name

    def payloads(self, drafts: Sequence[Draft]) -> Iterator[Payload]:
        messages = messages_of(self._clone.git, (sha for draft in drafts for sha in draft.commits))
        touched = _files(self._clone.git, [diff for draft in drafts for diff in draft.diffs])
        host, repo = self.address or (GITHUB, None)
        for draft in drafts:
            commits = [
                Change(said.sha, iso_time(said.at), said.author, said.text, login_in(said.address), said.by_github)
                for said in islice(messages, len(draft.commits))
            ]
            files = sorted({path for paths in islice(touched, len(draft.diffs)) for path in paths})
            landed = Landed(
                commits, host, repo, None if repo else self._root, draft.branch, files if draft.diffs else None
            )
            yield Payload("git", msgspec.json.encode(landed).decode(), self._clone.source, identity=draft.digest)

    def history(self) -> History:
        gists, owners = self._gists, self._landings.owners
        pushed = [sha for sha, line in self._landings.lines.items() if line == 0 and not owners[sha]]
        unread = self._diffs(sha for sha in pushed if gists[sha].files is None and len(self._parents[sha]) < 2)
        for (sha, *_), paths in zip(unread, _files(self._clone.git, unread), strict=True):
            gists[sha] = replace(gists[sha], files=tuple(paths))
        nodes = [
            Node(sha, gists[owner].number if owner else None, len(self._parents[sha]) > 1, self._reach[sha], gists[sha])
            for sha, owner in ((sha, owners.get(sha)) for sha in gists)
        ]
        refs = self._refs()
        summary = Summary(
            source=self._clone.source,
            repo_key=self.address.key if self.address else "",
            root=self._root,
            as_of=latest_of(ref.at for ref in refs),
            refs=refs,
            is_shallow=self.horizon >= 0,
            hint=self._hint,
        )
        return History(summary, nodes, list(self._tracer.ties(self._reach)))

    def _refs(self) -> tuple[Ref, ...]:
        """A tag that was made after a later version's says nothing of when its own came out."""
        tips, refs, earlier = self._tips, {}, 0
        bits_at: dict[str, int] = defaultdict(int)
        for place in sorted(range(len(tips)), key=lambda at: tips[at].tagged_at or self._gists[tips[at].sha].at):
            tip, committed = tips[place], self._gists[tips[place].sha].at
            is_late = self._reach[tip.sha] & earlier & ~bits_at[tip.sha]
            at = committed if is_late else tip.tagged_at or committed
            refs[place] = Ref(storable(tip.name), tip.sha, iso_time(at), iso_time(committed), tip.is_branch)
            if not tip.is_branch and version_of(tip.name):
                earlier |= 1 << place
                bits_at[tip.sha] |= 1 << place
        return tuple(refs[place] for place in sorted(refs))


def clone_payloads(folder: Path, hint: str | None) -> Iterator[Payload | Skipped]:
    try:
        reading = Reading(clone := Clone(folder), hint)
        yield from reading.payloads(reading.drafts) if reading.drafts else [Skipped(clone.source, NO_PULLS)]
    except Unreadable as error:
        yield Skipped(storable(layout.place_of(folder).name), str(error))


def _files(git: Git, diffs: Sequence[_Diff]) -> Iterator[list[str]]:
    """The paths that each commit changes. A rename is two, since telling one would take the files' content."""
    if not diffs:
        return
    options = "--stdin -r -z --root --always --name-status --no-renames --no-ext-diff --no-textconv"
    fields = git.fields("diff-tree", *options.split(), given=map(" ".join, diffs))
    paths: list[str] = []
    next(fields, None)
    for field in fields:
        if len(field) == 1:  # a status, where a hash would start the next commit
            paths.append(next(fields, ""))
        else:
            yield paths
            paths = []
    yield paths
