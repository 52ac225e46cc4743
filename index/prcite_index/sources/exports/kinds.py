"""Tell a PR from an issue, and both from the other things that have a number and a title."""

import re
from typing import Any

from prcite_index.model.text import PULL_URL
from prcite_index.sources.exports.spellings import Row, plain_key

ISSUE_MARK = "is_issue"  # put into a payload, since the file's name or its envelope may be all that told


def _keys(names: str) -> frozenset[str]:
    return frozenset(map(plain_key, names.split()))


_ONLY_PULLS_HAVE = _keys(
    "merged_at merged merge_commit_sha merge_commit head base head_ref_name base_ref_name is_draft reviews"
    " review_decision additions closing_issues_references mergeable pr_number merged_by source_branch pull_number"
    " pull_request_number pr merge_date merged_date"
)
_ISSUES_HAVE = _keys("state_reason pull_request is_pinned closed_by_pull_requests_references")
_GITLABS_ISSUES_HAVE = _keys("issue_type confidential")
_MILESTONES_HAVE = _keys("open_issues due_on")
# Discussions, projects, and the rows of Jira, Redmine and Sentry.
_STRANGERS_HAVE = _keys("answer_html_url answer_chosen_at is_answered short_description issue_key tracker culprit")
_ONLY_PARTS_HAVE = _keys(
    "comment comment_id comment_body review_id review_state submitted_at filename file file_path path sha commit_sha"
    " message event conclusion"
)
_NO_PULL_HAS = _ISSUES_HAVE | _MILESTONES_HAVE
_FACTS_OF_PULLS = ("merged_at", "merged_by", "closed_at", "additions", "changed_files", "base_branch", "head_branch")
_IS_PULL = {"pullrequest": True, "pull": True, "pr": True, "issue": False}
_PULLS_FILE = re.compile(r"pull|(?<![a-z])[pm]rs?(?![a-z])", re.I)
_ISSUES_FILE = re.compile(r"(?!.*(?:pull|(?<![a-z])prs?(?![a-z])(?<!not-prs))).*issue", re.I)
_ISSUE_NODE_ID = re.compile(r"I_|MDU6SXNzdWU|gid://gitlab/Issue/")
_OTHER_NODE_ID = re.compile(r"D_|MI_|PVT")
_ISSUE_PATH = re.compile(r"/(?P<gitlab>-/)?(?:issues|work_items)(?=/\d+/?$)")


def pull_number(row: Row) -> int | None:
    """An issue's too."""
    linked = address_in(row.text("url") or "")
    # A comment's URL holds its PR's number too, and goes on after it.
    is_whole = linked and not linked.string[linked.end() :].strip("/")
    is_own = row.text("title") or (is_whole and not isinstance(row.keys.get("pullrequest"), dict) and _is_own_row(row))
    number = row.count("number") or (int(linked["number"]) if linked and is_own else None)
    return number if number and number < 10**9 else None


def address_in(url: str) -> re.Match[str] | None:
    """GitLab's work items, and the issues of a Gitea below a folder, are parsed as their host's PRs would be."""
    return PULL_URL.match(url) or PULL_URL.match(
        _ISSUE_PATH.sub(lambda path: "/-/merge_requests" if path["gitlab"] else "/pulls", url)
    )


def _is_own_row(row: Row) -> bool:
    """Whether a row with no title is a PR's own, and not that of one of its comments, reviews, commits or files."""
    if is_of_a_part(row):
        return False
    state = (row.text("state") or "").lower()
    return state in ("open", "opened", "reopened", "closed", "merged", "draft") or any(
        row.values(name) for name in _FACTS_OF_PULLS
    )


def is_of_a_part(row: Row) -> bool:
    return not _ONLY_PARTS_HAVE.isdisjoint(row.keys)


def _says_pull(row: Row, linked: re.Match[str] | None) -> bool | None:
    """True for a PR and False for an issue, where the row names its own kind."""
    marker = row.keys.get("pullrequest")
    if isinstance(marker, dict):
        marker = any(marker.values())  # a table that went through Arrow gives issues an object of nulls
    if marker or (linked and linked["kind"] != "issues") or row.keys.get("typename") == "PullRequest":
        return True
    if row.keys.get(plain_key(ISSUE_MARK)) is True or row.keys.get("typename") == "Issue":
        return False
    said = row.flag("is_pull")
    return _IS_PULL.get(plain_key((row.text("type") or "")[:20])) if said is None else said


def is_pull(row: Row, source: str) -> bool:
    """Whether a numbered row is a PR. With only a number and a title, the file's name is all there is to go by."""
    url, node = row.text("url") or "", row.text("node_id") or ""
    if (said := _says_pull(row, PULL_URL.match(url))) is not None:
        return said and (bool(row.values("title")) or "head" in row.keys or _is_own_row(row))
    if url.startswith("http") or "typename" in row.keys or _ISSUE_NODE_ID.match(node) or _OTHER_NODE_ID.match(node):
        return False
    if not _NO_PULL_HAS.isdisjoint(row.keys):
        return False
    name = source.rpartition("/")[2]
    is_marked = (row.text("state") or "").lower() == "merged" or not _ONLY_PULLS_HAVE.isdisjoint(row.keys)
    if not row.text("title"):
        return _is_own_row(row) and (is_marked or bool(_PULLS_FILE.search(name)))
    return is_marked or not ("iid" in row.keys or _ISSUES_FILE.match(name))


def is_issue(row: Row, source: str = "") -> bool:
    """Whether a numbered row shows itself to be an issue. Not being a PR is not enough: nor is a milestone."""
    url, node = row.text("url") or "", row.text("node_id") or ""
    if said := _says_pull(row, PULL_URL.match(url)):
        return False
    if row.keys.get(plain_key(ISSUE_MARK)) is True:
        return True
    if not (row.text("title") or _is_own_row(row)) or not (_MILESTONES_HAVE | _STRANGERS_HAVE).isdisjoint(row.keys):
        return False
    if row.keys.get("typename", "Issue") != "Issue" or _OTHER_NODE_ID.match(node) or node.startswith("PR_"):
        return False
    if (row.text("state") or "").lower() == "merged" or row.scalars("merged_at"):
        return False
    if url.startswith("http"):
        return bool(address_in(url))
    telling = _GITLABS_ISSUES_HAVE if "iid" in row.keys else _ISSUES_HAVE
    if said is False or _ISSUE_NODE_ID.match(node) or not telling.isdisjoint(row.keys):
        return True
    return bool(row.text("title") and _ISSUES_FILE.match(source.rpartition("/")[2]))


def without_issue_prefix(value: dict[str, Any]) -> dict[str, Any]:
    """A table may say what it holds in each column's name: "Issue Number", `issue_title`."""
    return {re.sub(r"(?i)^issue[ _.-]?+(?!key)", "", name): cell for name, cell in value.items()}
