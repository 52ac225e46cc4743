"""The JSON inside a React page, from which the browser draws a PR's header or a whole issue."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from prcite_index.errors import NotAPullRequest
from prcite_index.model.record import PullRequest
from prcite_index.sources.exports.fields import read_export

_OWN_KEYS = (
    "id", "number", "url", "title", "body", "author", "state", "stateReason", "duplicateOf", "createdAt", "updatedAt",
    "closedAt", "labels", "assignees", "milestone", "repository", "closedByPullRequestsReferences",
)  # fmt: skip
_API_NAMES = {"assignedActors": "assignees", "linkedPullRequests": "closedByPullRequestsReferences"}


def embedded_pull(scripts: Iterable[str], source: str) -> PullRequest | None:
    return _first(scripts, lambda payload: payload.get("pullRequestsLayoutRoute", payload)["pullRequest"], source)


def embedded_issue(scripts: Iterable[str], source: str) -> PullRequest | None:
    return _first(scripts, _issue_row, source)


def _first(scripts: Iterable[str], row_in: Callable[[Any], dict[str, Any]], source: str) -> PullRequest | None:
    for script in scripts:
        try:
            return read_export(row_in(json.loads(script)["payload"]), source)
        except (ValueError, RecursionError, LookupError, TypeError, AttributeError, NotAPullRequest):
            continue  # another part of the page's data
    return None


def _issue_row(payload: Any) -> dict[str, Any]:
    """As the public API would give it. The page has only the two ends of a long timeline, with the comments in it."""
    results = (query["result"]["data"].get("repository") or {} for query in payload["preloadedQueries"])
    issue = [found["issue"] for found in results if "title" in (found.get("issue") or {})][0]  # noqa: RUF015
    front, back = (issue.get(f"{end}TimelineItems") or {} for end in ("front", "back"))
    nodes = [edge["node"] for end in (front, back) for edge in end.get("edges") or () if edge and edge["node"]]
    items = list({node.get("id") or place: node for place, node in enumerate(nodes)}.values())
    page = {"hasNextPage": (front.get("pageInfo") or {}).get("hasNextPage", True)}
    comments = [item | {"isMinimized": item.get("isHidden")} for item in items if item["__typename"] == "IssueComment"]
    own = {_API_NAMES.get(key, key): value for key, value in issue.items() if key in (*_OWN_KEYS, *_API_NAMES)}
    lists = {"comments": {"nodes": comments, "pageInfo": page}, "timelineItems": {"nodes": items, "pageInfo": page}}
    return own | lists | {"__typename": "Issue"}
