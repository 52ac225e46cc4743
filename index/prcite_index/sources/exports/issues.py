"""How an exported issue ended: why, by which PRs, or as a duplicate of what."""

import re
from typing import Any

from prcite_index.model.record import CloseReason, Fact
from prcite_index.sources.exports import parts
from prcite_index.sources.exports.spellings import PART, Row

_REASONS = {reason.value: reason for reason in CloseReason}
_GITLAB_ISSUE = re.compile(r"/projects/(?P<project>\d+)/issues/(?P<number>\d{1,9})$")


def ending(row: Row, number: int, repo: str | None, source: str) -> dict[str, Any]:
    """The record's fields. The row's own words come before its timeline's."""
    reason: Fact[CloseReason] | None = None
    closer: list[Fact[str]] = []
    originals: list[Fact[str]] = []
    for event in parts.items(row, "timeline").rows:
        word = (event.text("event") or "").lower().replace("_", "").removesuffix("event")
        if word == "reopened":
            reason, closer, originals = None, [], []
        elif word == "unmarkedasduplicate":
            originals = []
        else:
            reason = _reason(event, source) or reason
            closer = _named(event, "closer", repo, source) or closer
            # The original's timeline has the same event, and names itself.
            others = [one for one in _named(event, "duplicate_of", repo, source) if one.value != f"#{number}"]
            originals = others or originals
    originals = _named(row, "duplicate_of", repo, source) or _gitlab_original(row, source) or originals
    closers = [*closer, *parts.closed_issues(parts.items(row, "closers").rows, repo, source)]
    return {
        "close_reason": _reason(row, source) or reason,
        "duplicate_of": next(iter(originals), None),
        "closers": tuple({one.value: one for one in closers}.values()),
    }


def _reason(row: Row, source: str) -> Fact[CloseReason] | None:
    word = (row.text("close_reason") or "").strip()
    reason = _REASONS.get(re.sub("[ -]", "_", word.lower()))
    return Fact(reason, source, word) if reason else None


def _named(row: Row, name: str, repo: str | None, source: str) -> list[Fact[str]]:
    """A closer may be a commit, which has no number, or a project, whose number is no PR's."""
    objects = (Row(value, PART) for value in row.values(name) if isinstance(value, dict))
    return list(parts.closed_issues([one for one in objects if one.text("kind") != "ProjectV2"], repo, source))


def _gitlab_original(row: Row, source: str) -> list[Fact[str]]:
    """It is given by its project's id, which tells the repository only if that is the issue's own."""
    linked = _GITLAB_ISSUE.search(row.text("duplicate_of") or "")
    if not linked or int(linked["project"][:20]) != row.count("project_id"):
        return []
    return [Fact(f"#{linked['number']}", source, linked["number"])]
