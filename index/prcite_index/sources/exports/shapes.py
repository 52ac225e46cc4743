"""Find the pull requests and the issues in a JSON value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from prcite_index.sources.exports.kinds import (
    ISSUE_MARK,
    is_issue,
    is_of_a_part,
    is_pull,
    pull_number,
    without_issue_prefix,
)
from prcite_index.sources.exports.migration import as_part_of_pull
from prcite_index.sources.exports.spellings import Row

_REPO_KEYS = ("repository", "repo", "repo_name", "public", "private", "is_private", "visibility")
_IS_HIDDEN = {"private": True, "internal": True, "public": False}
_CONNECTION_KEYS = (None, "nodes", "edges", "node")


def unwrap(value: dict[str, Any]) -> dict[str, Any]:
    """Flatten a webhook, an Events API event or a tool's wrapper into its PR, with what came beside it."""
    if part := as_part_of_pull(value):
        return part
    body = value.get("payload") if isinstance(value.get("payload"), dict) else value
    assert isinstance(body, dict)
    inner = next((body[key] for key in ("pull_request", "pull", "pr", "issue") if _is_numbered(body.get(key))), None)
    if inner is None or "title" in body:
        return value
    beside = {key: outer[key] for outer in (value, body) for key in (*_REPO_KEYS, ISSUE_MARK) if key in outer}
    beside |= {key: body[key] for key in ("events", "reviews", "commits", "files") if isinstance(body.get(key), list)}
    if isinstance(body.get("comments"), list):
        beside["comment_data" if "events" in body else "comments"] = body["comments"]
    if body.get("action") != "deleted":
        for key in ("comment", "review"):
            if isinstance(part := body.get(key), dict):
                field = (
                    "review_data" if key == "review" else "comment_data" if "path" in part else "comment_regular_data"
                )
                beside[field] = {"nodes": [part]}  # one of many: not the complete list
    if body.get("action") == "merged" or ("title" not in inner and not {"comment", "review"} & body.keys()):
        beside |= _told_by_action(str(body.get("action")), value)
    return {"updated_at": value.get("created_at"), **inner} | {
        key: part for key, part in beside.items() if part is not None
    }


def _told_by_action(action: str, event: dict[str, Any]) -> dict[str, Any]:
    """All that a trimmed event says of its PR's life."""
    at = event.get("created_at")
    told: dict[str, dict[str, Any]] = {
        "opened": {"state": action, "created_at": at, "user": event.get("actor")},
        "closed": {"state": action, "closed_at": at},
        "reopened": {"state": action},
        "merged": {"state": action, "merged_at": at},
    }
    return told.get(action, {})


def _is_numbered(value: object) -> bool:
    return isinstance(value, dict) and "number" in value


def number_fault(value: Any) -> str | None:
    """A row with a title and a spoilt number is a loss to report, unlike a milestone among the PRs."""
    row = Row(value if isinstance(value, dict) else {})
    if row.values("issue_number") and not row.values("number") and not pull_number(row):
        row = Row(without_issue_prefix(value))
    if not (row.text("title") and (written := row.values("number"))) or pull_number(row):
        return None
    return f"the row's number is {written[0]!r:.40}, not a whole number"


def privacy(row: Row) -> bool | None:
    """Whether a PR, an event or an envelope says that its repository is private. Any "private" outweighs a "public"."""
    said = row.flags("private") + row.flags("visibility", _IS_HIDDEN) + [not public for public in row.flags("public")]
    return any(said) if said else None


def why_no_pull(value: Any) -> str:
    """The cause to give for a file in which no row is a PR, from one of its rows."""
    row = Row(unwrap(value) if isinstance(value, dict) else {})
    if pull_number(row) and _is_confidential(row):
        return "it holds no pull request, and its issues are confidential"
    if pull_number(row) and row.text("title"):
        return "it holds no pull request, and nothing shows its rows to be issues, as their URLs would"
    if pull_number(row):
        return "it holds no pull request: its rows have a number, but no title, state, branch, size or date of merge"
    if row.text("title"):
        return "it holds no pull request: what has a title in it has no PR's number or URL"
    return "it holds no pull request: nothing in it has a PR's number or URL"


def page_in(value: dict[str, Any]) -> tuple[str, str | None] | None:
    """The content and URL of a crawled page, if this is a row of a crawl dump."""
    if "number" in value or "iid" in value:
        return None
    content = next(
        (value[key] for key in ("text", "markdown", "html", "content") if isinstance(value.get(key), str)), None
    )
    places = [place for place in (value, value.get("metadata"), value.get("meta")) if isinstance(place, dict)]
    url = next((place[key] for place in places for key in ("url", "sourceURL", "source") if key in place), None)
    url = url if isinstance(url, str) and url.startswith("http") else None
    return (content, url) if content and (url or "\n" in content) else None  # a reaction has a "content" too


class Envelope(NamedTuple):
    """What the objects around a PR say of its repository."""

    repo: str | None = None
    private: bool = False

    def around(self, value: dict[str, Any]) -> "Envelope":
        """The envelope that applies to the PRs inside `value`."""
        names = (value.get(key) for key in ("nameWithOwner", "full_name", "repository", "repo"))
        repo = next((name for name in names if isinstance(name, str)), None)
        return Envelope(repo or self.repo, self.private or bool(privacy(Row(value))))

    def stamp(self, pull: dict[str, Any]) -> dict[str, Any]:
        return ({"repository": self.repo} if self.repo else {}) | pull | ({"is_private": True} if self.private else {})


NO_ENVELOPE = Envelope()


def find_pulls(value: Any, source: str, envelope: Envelope = NO_ENVELOPE) -> Iterator[dict[str, Any]]:
    """Yield each object that stands for one PR or issue, however deep an envelope or a GraphQL query buried it."""
    if isinstance(value, list):
        for item in value:
            yield from find_pulls(item, source, envelope)
    elif isinstance(value, dict):
        row = Row(unwrap(value))
        if not pull_number(row):
            yield from _inside(value, row, source, envelope)
        elif is_pull(row, source):
            yield envelope.stamp(value)
        elif is_issue(row, source) and not _is_confidential(row):
            yield envelope.stamp(value) | {ISSUE_MARK: True}


def _inside(value: dict[str, Any], row: Row, source: str, envelope: Envelope) -> Iterator[dict[str, Any]]:
    if row.values("issue_number") and not is_of_a_part(row):
        plain = Row(renamed := without_issue_prefix(value))
        if pull_number(plain) and plain.text("title") and is_issue(plain, "issues"):
            yield envelope.stamp(renamed) | {ISSUE_MARK: True}
    if inside := {key: inner for key, inner in value.items() if key != "milestone" and isinstance(inner, dict | list)}:
        envelope = envelope.around(value)
        for key, inner in inside.items():
            yield from find_pulls(inner, name_under([key], source), envelope)


def name_under(keys: list[str | None], source: str) -> str:
    """A list called `issues` says as much of its rows as a file of that name does."""
    key = next((key for key in reversed(keys) if key not in _CONNECTION_KEYS), None)
    return key if key == "issues" else source


def _is_confidential(row: Row) -> bool:
    """GitLab shows such an issue to members only, even in a public project."""
    return bool(row.flag("confidential"))


def stub_of(pull: dict[str, Any]) -> dict[str, Any]:
    """Only the fields that the merge needs to identify the PR."""
    row = Row(unwrap(pull))
    named = {name: text for name in ("url", "repo", "title", "node_id") if (text := row.text(name))}
    if pull.get(ISSUE_MARK) is True:
        return named | {"iid" if "iid" in row.keys else "number": pull_number(row), ISSUE_MARK: True}
    return named | {"number": pull_number(row), "__typename": "PullRequest", "head": None}
