"""Find the pull requests in a JSON value, and tell them from issues and everything else."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from prcite_index.model.text import PULL_URL
from prcite_index.sources.exports.migration import as_part_of_pull
from prcite_index.sources.exports.spellings import Row, plain_key

_ONLY_PULLS_HAVE = frozenset(
    map(
        plain_key,
        ("merged_at", "merged", "merge_commit_sha", "merge_commit", "head", "base", "head_ref_name", "base_ref_name",
         "is_draft", "reviews", "review_decision", "additions", "closing_issues_references", "mergeable", "pr_number",
         "merged_by", "source_branch", "pull_number", "pull_request_number", "pr", "merge_date", "merged_date"),
    )
)  # fmt: skip
_ONLY_OTHERS_HAVE = frozenset(map(plain_key, ("state_reason", "pull_request", "open_issues", "due_on", "is_pinned")))
_ONLY_PARTS_HAVE = frozenset(
    map(plain_key, ("comment", "comment_id", "comment_body", "review_id", "review_state", "submitted_at",
                    "filename", "file", "file_path", "path", "sha", "commit_sha", "message", "event", "conclusion"))
)  # fmt: skip
_FACTS_OF_PULLS = ("merged_at", "merged_by", "closed_at", "additions", "changed_files", "base_branch", "head_branch")
_PULLS_FILE = re.compile(r"pull|(?<![a-z])[pm]rs?(?![a-z])", re.I)
_REPO_KEYS = ("repository", "repo", "repo_name", "public", "private", "is_private", "visibility")
_IS_HIDDEN = {"private": True, "internal": True, "public": False}
_OTHER_NODE_ID = re.compile(r"I_|MDU6SXNzdWU|D_|MI_")
_ISSUES_FILE = re.compile(r"(?!.*(?:pull|(?<![a-z])prs?(?![a-z])(?<!not-prs))).*issue", re.I)


def unwrap(value: dict[str, Any]) -> dict[str, Any]:
    """Flatten a webhook, an Events API event or a tool's wrapper into its PR, with what came beside it."""
    if part := as_part_of_pull(value):
        return part
    body = value.get("payload") if isinstance(value.get("payload"), dict) else value
    assert isinstance(body, dict)
    inner = next((body[key] for key in ("pull_request", "pull", "pr", "issue") if _is_numbered(body.get(key))), None)
    if inner is None or "title" in body:
        return value
    beside = {key: outer[key] for outer in (value, body) for key in _REPO_KEYS if key in outer}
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


def pull_number(row: Row) -> int | None:
    linked = PULL_URL.match(url := row.text("url") or "")
    # A comment's URL holds its PR's number too, and goes on after it.
    is_whole = linked and linked.end() == len(url.rstrip("/")) and not isinstance(row.keys.get("pullrequest"), dict)
    is_own = row.text("title") or (is_whole and _tells_of_a_pull(row))
    number = row.count("number") or (int(linked["number"]) if linked and is_own else None)
    return number if number and number < 10**9 else None


def _tells_of_a_pull(row: Row) -> bool:
    """Whether a row with no title is a PR's own, and not that of one of its comments, reviews, commits or files."""
    if not _ONLY_PARTS_HAVE.isdisjoint(row.keys):
        return False
    state = (row.text("state") or "").lower()
    return state in ("open", "opened", "reopened", "closed", "merged", "draft") or any(
        row.values(name) for name in _FACTS_OF_PULLS
    )


def number_fault(value: Any) -> str | None:
    """A row with a title and a spoilt number is a loss to report, unlike an issue among the PRs."""
    row = Row(value if isinstance(value, dict) else {})
    if not (row.text("title") and (written := row.values("number"))) or pull_number(row):
        return None
    return f"the row's number is {written[0]!r:.40}, not a whole number"


def privacy(row: Row) -> bool | None:
    """Whether a PR, an event or an envelope says that its repository is private. Any "private" outweighs a "public"."""
    said = row.flags("private") + row.flags("visibility", _IS_HIDDEN) + [not public for public in row.flags("public")]
    return any(said) if said else None


def is_pull(row: Row, source: str) -> bool:
    """Whether a numbered row is a PR. With only a number and a title, the file's name is all there is to go by."""
    url = row.text("url") or ""
    linked = PULL_URL.match(url)
    marker = row.keys.get("pullrequest")
    if isinstance(marker, dict):
        marker = any(marker.values())  # a table that went through Arrow gives issues an object of nulls
    if marker or (linked and linked["kind"] != "issues") or row.keys.get("typename") == "PullRequest":
        return bool(row.values("title")) or "head" in row.keys or _tells_of_a_pull(row)
    if url.startswith("http") or "typename" in row.keys or _OTHER_NODE_ID.match(row.text("node_id") or ""):
        return False
    if not _ONLY_OTHERS_HAVE.isdisjoint(row.keys):
        return False
    name = source.rpartition("/")[2]
    is_marked = (row.text("state") or "").lower() == "merged" or not _ONLY_PULLS_HAVE.isdisjoint(row.keys)
    if not row.text("title"):
        return _tells_of_a_pull(row) and (is_marked or bool(_PULLS_FILE.search(name)))
    return is_marked or not ("iid" in row.keys or _ISSUES_FILE.match(name))


def is_issue(row: Row) -> bool:
    """Whether a numbered row says that it is an issue. Not being a PR is not enough: nor is a milestone."""
    linked = PULL_URL.match(row.text("url") or "")
    says_so = row.keys.get("typename") == "Issue" or bool(linked and linked["kind"] == "issues")
    return says_so and not is_pull(row, "") and bool(row.values("title"))


def why_no_pull(value: Any) -> str:
    """The cause to give for a file in which no row is a PR, from one of its rows."""
    row = Row(unwrap(value) if isinstance(value, dict) else {})
    if pull_number(row) and (row.text("title") or "/issues/" in (row.text("url") or "")):
        return "it holds no pull request, only issues"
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
    """Yield each object that stands for one PR, however deep an envelope or a GraphQL query buried it."""
    if isinstance(value, list):
        for item in value:
            yield from find_pulls(item, source, envelope)
    elif isinstance(value, dict):
        row = Row(unwrap(value))
        if pull_number(row):
            if is_pull(row, source) or is_issue(row):
                yield envelope.stamp(value)
        elif inside := [inner for key, inner in value.items() if key != "milestone" and isinstance(inner, dict | list)]:
            yield from find_pulls(inside, source, envelope.around(value))


def stub_of(pull: dict[str, Any]) -> dict[str, Any]:
    """Only the fields that the merge needs to identify the PR."""
    row = Row(unwrap(pull))
    named = {name: text for name in ("url", "repo", "title", "node_id") if (text := row.text(name))}
    return named | {"number": pull_number(row), "__typename": "PullRequest", "head": None}
