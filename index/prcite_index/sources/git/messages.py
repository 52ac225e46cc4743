"""What a commit message says: the PR that it lands, the commits that it copies, and those that it takes back."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from prcite_index.model.history import Gist, Marker
from prcite_index.model.text import NUMBER, REPO
from prcite_index.sources.git.process import Git

MESSAGE_LIMIT = 65_536  # characters; GitHub's own limit on a description

_LATEST_TIME = 253_402_300_799  # the year 9999; a commit may claim any
_GITHUBS_ADDRESS = "noreply@github.com"
_FORMAT = "%H%x00%ct%x00%at%x00%an%x00%ae%x00%ce%x00%B%x00"
_SQUASH = re.compile(rf"\((?P<repo>{REPO})?(?:#|GH-)(?P<number>{NUMBER})\)(?: ?\[(?:skip.ci|ci.skip)\])?\.?$", re.I)
_MERGE = re.compile(
    rf"(?:Merge|Merged|Auto merge of|Rollup merge of)(?: pull request| PR)? ?(?P<repo>{REPO})?#(?P<number>{NUMBER})"
    r"(?:(?: from| -) (?P<head>[^\s,]+)(?:, r=.*| into \S+)?$|(?! #)\b[: -]*(?P<title>.*))",
    re.I,
)
_TRAILER = re.compile(
    r"^[ \t]*(?:Pull[ -]Request[ -]resolved|PR-URL|GitHub-Pull-Request):[ \t]*"
    rf"(?:https?://[\w.:-]+/(?P<linked>{REPO})/pull/|(?P<repo>{REPO})?[\w.-]*#)(?P<number>{NUMBER})\b",
    re.I | re.M,
)
_SHA = "([0-9a-f]{7,64})"
_PICKED = re.compile(rf"(?:\(cherry[ -]picked from(?: commit)?|^Rebased-From:) {_SHA}\b", re.M)
_PICKED_PULL = re.compile(rf"^Github-Pull: (?:{REPO})?(#{NUMBER})\b", re.I | re.M)
_REVERTED = re.compile(rf"This reverts commit\s{_SHA}\b")
# "Partially revert" leaves the change in, and a squash may list a revert among its many commits.
_ANNOUNCES_REVERT = re.compile(r"(?i)(?:\[[^\]]*\] *|[\w-]+(?:\([^)]*\))?!?: *)* *(?:revert|reapply|back ?out|undo)")
# Under a subject of its own, git's line still opens the body.
_REWORDED_REVERT = re.compile(r"(?!.*(?i:\bpart)).*\n\nThis reverts commit [0-9a-f]{40}\.(?:\n|\Z)")


class Message(NamedTuple):
    sha: str
    at: int
    written_at: int
    author: str
    address: str
    by_github: bool
    text: str


class Naming(NamedTuple):
    """How a message names its PR."""

    marker: Marker
    number: int
    repo: str
    words: str
    title: str | None
    head: str | None = None


def seconds_in(written: str) -> int:
    return min(int(written[:20]), _LATEST_TIME) if written.isdecimal() else 0


def messages_of(git: Git, shas: Iterable[str]) -> Iterator[Message]:
    """In the order asked for, from one process."""
    if not (wanted := list(shas)):
        return
    arguments = ("rev-list", "--no-walk=unsorted", "--stdin", "--encoding=UTF-8", f"--format={_FORMAT}")
    fields = git.fields(*arguments, given=wanted)
    for head, at, written_at, author, address, committer, text in zip(*[fields] * 7, strict=False):
        text = text[:MESSAGE_LIMIT].replace("\r\n", "\n").strip()
        sha = head.rpartition("\n")[2]
        yield Message(sha, seconds_in(at), seconds_in(written_at), author, address, committer == _GITHUBS_ADDRESS, text)


def naming_in(text: str, by_github: bool) -> Naming | None:
    subject, _, body = text.partition("\n")
    subject = subject.strip()
    # A backport's own number is added last: "Merge pull request #12 from a/b (#15)".
    if found := _SQUASH.search(subject, max(len(subject) - 200, 0)):
        marker = Marker.SQUASH if by_github else Marker.SUBJECT
        title = subject[: found.start()].strip()
        if not by_github and (trailer := _trailer(body, title)) and trailer.number == int(found["number"]):
            return trailer
        return Naming(marker, int(found["number"]), found["repo"] or "", subject, title or None)
    if found := _MERGE.match(subject):
        title = (found["title"] or "").strip("' ") or body.strip().partition("\n")[0].strip()
        head = re.split("[/:]", found["head"], maxsplit=1)[-1] if found["head"] else None
        return Naming(Marker.MERGE, int(found["number"]), found["repo"] or "", subject, title or None, head)
    return _trailer(body, subject)


def _trailer(body: str, title: str) -> Naming | None:
    """The last matching trailer, since a reland quotes that of the first landing."""
    if "#" not in body and "/pull/" not in body:
        return None
    for found in reversed(list(_TRAILER.finditer(body))):
        repo = found["linked"] or found["repo"] or ""
        return Naming(Marker.TRAILER, int(found["number"]), repo, found[0].strip(), title or None)
    return None


def gist_of(message: Message) -> Gist:
    text, subject = message.text, message.text.partition("\n")[0]
    identity = f"{message.address} {subject}".encode()
    change = message.written_at % (1 << 31) << 32 | zlib.crc32(identity)
    picks = _PICKED.findall(text) + _PICKED_PULL.findall(text) if "picked" in text or "-From:" in text else []
    is_revert = _ANNOUNCES_REVERT.match(subject[:300]) or _REWORDED_REVERT.match(text)
    reverts = _REVERTED.findall(text) if is_revert else []
    if not (naming := naming_in(text, message.by_github)):
        return Gist(message.at, change, picks=tuple(picks), reverts=tuple(reverts))
    if not is_revert and naming.words == subject.strip() and (inner := naming_in(naming.title or "", by_github=False)):
        picks.append(f"#{inner.number}")  # "Title (#12) (#15)"
    return Gist(message.at, change, naming.marker, naming.number, naming.repo, tuple(picks), tuple(reverts))
