"""GitHub's migration archives, which keep a PR's comments, reviews and events, and its privacy, in other files."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from prcite_index.model.text import PULL_URL
from prcite_index.sources.exports.kinds import ISSUE_MARK
from prcite_index.sources.payload import RECORD_LIMIT, Payload, Skipped

_LISTS = {
    "issue_comment": "comment_regular_data",
    "pull_request_review_comment": "comment_data",
    "pull_request_review": "review_data",
    "issue_event": "events",
}
_EVENTS = ("merged", "closed", "reopened")
_REPOSITORIES = re.compile(r"(?:.*/)?repositories_0\d{5}\.json")
_PULLS = re.compile(r"(?:.*/)?(?:pull_requests|issues)_0\d{5}\.json")
_OTHER_FILES = re.compile(
    r"(?:.*/)?(?:(?:attachments|bots|commit_comments|discussion\w*|labels|mannequins|milestones|organizations"
    r"|projects|protected_branches|pull_request_review_threads|releases|repository_files|teams|users)_0\d{5}\.json"
    r"|(?<=/)(?:schema|urls)\.json|(?<=/)attachments/[0-9a-f-]{36}/.+|repositories/[^/]+/[^/]+\.git/.+)"
)


def as_part_of_pull(value: dict[str, Any]) -> dict[str, Any] | None:
    """A comment, a review or an event, as a sighting of its PR or issue that says nothing else."""
    url, kind = value.get("pull_request") or value.get("issue"), value.get("type")
    if not (isinstance(url, str) and isinstance(kind, str) and kind in _LISTS and (linked := PULL_URL.match(url))):
        return None
    pull = _stub(linked)
    if kind == "issue_event" and value.get("event") not in _EVENTS:
        return None
    if value.get("event") == "merged":
        merge = {"merged_at": "created_at", "merged_by": "actor", "merge_commit_sha": "commit_id"}
        return pull | {name: value.get(key) for name, key in merge.items()}
    return pull | {_LISTS[kind]: {"nodes": [value]}}


def _stub(linked: re.Match[str]) -> dict[str, Any]:
    kind = {ISSUE_MARK: True} if linked["kind"] == "issues" else {"head": None}
    return {"number": int(linked["number"]), "url": linked.string} | kind


class Archive:
    """Follows the reading of one file on disk, which may be an archive or a file unpacked from one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_private: dict[str, bool] = {}  # by the repository's URL
        self.is_broken = False
        self._first: dict[str, tuple[str, str]] = {}  # for each repository, a PR's or an issue's URL and source

    def takes(self, name: str, stream: IO[bytes]) -> bool:
        """Whether a member is one of those that hold no PR. A real archive has thousands."""
        if _REPOSITORIES.fullmatch(name):
            self._read_repositories(stream)
            return True
        return bool(_OTHER_FILES.fullmatch(name))

    def _read_repositories(self, stream: IO[bytes]) -> None:
        with suppress(ValueError, RecursionError, TypeError, AttributeError):  # then their privacy is unknown
            rows = json.loads(stream.read(RECORD_LIMIT))
            self._is_private |= {row.get("url"): bool(row.get("private")) for row in rows}

    def note(self, payload: Payload | Skipped) -> None:
        if isinstance(payload, Payload) and payload.kind == "export" and _PULLS.fullmatch(payload.source):
            url = str(json.loads(payload.text).get("url"))
            self._first.setdefault(url.rsplit("/", 2)[0], (url, payload.source))

    def look_beside(self) -> None:
        """An unpacked archive has its repositories in the same folder."""
        if _PULLS.fullmatch(self._path.name):
            for beside in self._path.parent.glob("repositories_0*.json"):
                with beside.open("rb") as stream:
                    self._read_repositories(stream)

    def privacy(self) -> Iterator[Payload]:
        """One PR that says so makes its repository private. So is one whose archive broke off before it told."""
        for repository, (url, source) in self._first.items():
            if self._is_private.get(repository, self.is_broken) and (linked := PULL_URL.match(url)):
                yield Payload("export", json.dumps(_stub(linked) | {"is_private": True}), source)
