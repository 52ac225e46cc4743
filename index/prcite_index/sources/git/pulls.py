"""What a clone says of one PR: the commits that landed it, as they are stored, and the record that they give."""

import re
from typing import Literal

import msgspec
from msgspec.structs import replace

from prcite_index.derive.conventions import apply_conventions
from prcite_index.errors import Unreadable
from prcite_index.model.history import Marker
from prcite_index.model.record import GITHUB, Commit, Fact, Outcome, PullRequest
from prcite_index.model.text import LOGIN
from prcite_index.sources.git.messages import naming_in

_PRIVATE_ADDRESS = re.compile(rf"(?:\d+\+)?({LOGIN})@users\.noreply\.github\.com")


class Change(msgspec.Struct, omit_defaults=True):
    sha: str
    at: str
    author: str
    message: str
    login: str | None = None
    by_github: bool = False


class Landed(msgspec.Struct, omit_defaults=True):
    commits: list[Change]  # the one that landed it, then any other that names it, then those of its branch
    host: str = GITHUB
    repo: str | None = None
    clone: str | None = None
    branch: str | None = None
    files: list[str] | None = None


_DECODER = msgspec.json.Decoder(Landed)


def login_in(address: str) -> str | None:
    """A name is no login, but GitHub's private addresses hold one. No address is stored."""
    return found[1] if (found := _PRIVATE_ADDRESS.fullmatch(address)) else None


def _commit(change: Change, source: str) -> Commit:
    """The messages that GitHub and git write for a merge say nothing of what a PR does."""
    is_stock = change.message.startswith(("Merge pull request #", "Merge branch '", "Merge remote-tracking branch '"))
    place: Literal["history", "own"] = "history" if is_stock else "own"
    return Commit(source, change.message, change.sha, change.at, author=change.author, place=place)


def read_landed(text: str, source: str) -> PullRequest:
    landed = _DECODER.decode(text)
    main = landed.commits[0]
    if not (naming := naming_in(main.message, main.by_github)):
        raise Unreadable(f"the commit {main.sha[:7]} names no PR")

    def fact(value: str | None) -> Fact[str] | None:
        return Fact(value, source) if value else None

    # GitHub makes the PR's author the author of a squash, and whoever pressed the button that of a merge.
    person = fact(main.login if main.by_github else None)
    pull = PullRequest(
        number=naming.number,
        repo=landed.repo,
        host=landed.host,
        clone=landed.clone,
        complete=frozenset() if landed.files is None else frozenset({"files"}),
        title=fact(naming.title),
        author=person if naming.marker is Marker.SQUASH else None,
        merged_by=person if naming.marker is Marker.MERGE else None,
        state=Fact(Outcome.MERGED, source, naming.words),
        landed=Fact(True, source, naming.words),
        merge_commit=fact(main.sha),
        merged_at=fact(main.at),
        closed_at=fact(main.at),
        base_branch=fact(landed.branch),
        head_branch=fact(naming.head),
        files=tuple(Fact(path, source) for path in landed.files or ()),
        commits=tuple(_commit(commit, source) for commit in landed.commits),
    )
    # The message is not the PR's description, but follows the same conventions.
    described = replace(pull, description=fact(main.message.partition("\n")[2].strip()))
    return replace(apply_conventions(described), description=None)
