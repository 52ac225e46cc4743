"""How REST, GraphQL, `gh`, webhooks, backups, GitLab, Gitea and spreadsheets spell the same fields.

Keys are compared without case and punctuation, so `merged_at` also stands for `mergedAt` and "Merged At".
A dot steps into an object. The first spelling that has a value is used.
"""

import re
from functools import lru_cache
from typing import Any

from prcite_index.sources.exports.cells import GAPS, whole_number

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_REPO_OBJECTS = "base.repo base_repository repository repo"


def _of_repository(keys: str) -> str:
    """In the repository's object, or in the row itself, which may be a table's or an envelope."""
    return " ".join(f"{holder}.{key}" for holder in _REPO_OBJECTS.split() for key in keys.split()) + f" {keys}"


TIMES = ("created_at", "updated_at", "merged_at", "closed_at")
PULL = {
    "number": "number pr_number pull_number pull_request_number pr pr_no pull_request_no"
    " iid mr_number mr_iid pull_request",
    "url": "html_url web_url url permalink pr_url link pr_link pull_request.html_url pull_request.url pr pull_request",
    "repo": "base.repo.full_name base_repository.name_with_owner repository.full_name repository.name_with_owner"
    " repo.full_name repo.name repository repo repo_name repo_full_name full_name",
    "repo_object": _REPO_OBJECTS,
    "project_id": "target_project_id project_id",
    "private": _of_repository("private is_private"),
    "visibility": _of_repository("visibility"),
    "public": "public",
    "requested_teams": "requested_teams requested_reviewers_teams",
    "node_id": "node_id id",
    "title": "title pr_title pull_request_title",
    "description": "body description body_text pr_body pr_description",
    "author": "user.login author.login author.username user author author_login user_login creator created_by"
    " pr_author opened_by",
    "author_type": "user.type author.__typename",
    "author_is_bot": "author.is_bot",
    "association": "author_association",
    "state": "state status pr_state",
    "draft": "draft is_draft work_in_progress",
    "merged": "merged is_merged",
    "merged_at": "merged_at merged_time pull_request.merged_at merge_date merged_date date_merged merged_on merged",
    "merged_by": "merged_by.login merge_user.username merged_by.username merged_username merged_by",
    "merged_by_is_bot": "merged_by.is_bot",
    "merged_by_type": "merged_by.__typename",
    "merge_commit": "merge_commit_sha merge_commit.oid merge_commit squash_commit_sha",
    "closed_by": "closed_by.login closed_by.username closed_by",
    "created_at": "created_at created_time created created_date date_created opened_at created_on opened",
    "updated_at": "updated_at updated last_updated",
    "closed_at": "closed_at closed_time closed_date date_closed closed_on closed",
    "date_order": "date_order",
    "base_branch": "base.ref base_ref_name base_ref.name base_ref base_branch target_branch",
    "head_branch": "head.ref head_ref_name head_ref.name head_ref head_branch source_branch",
    "head_commit": "head.sha head_ref_oid head_sha diff_refs.head_sha",
    "milestone": "milestone.title milestone",
    "additions": "additions lines_added",
    "deletions": "deletions lines_deleted",
    "changed_files": "changed_files files_changed number_of_files_changed files.total_count changes_count",
    "commit_count": "commits.total_count commits commits_count number_of_commits",
    "mergeable": "mergeable_state merge_state_status mergeable detailed_merge_status merge_status",
    "checks": "status_check_rollup.state head_pipeline.status pipeline.status",
    "check_runs": "status_check_rollup status_check_rollup.contexts check_runs check_runs.check_runs",
    "labels": "labels",
    "assignees": "assignees",
    "requested_reviewers": "requested_reviewers review_requests requested_reviewers.users",
    "files": "files files_data",
    "closes": "closing_issues_references",
    "close_reason": "state_reason close_reason",
    "closers": "closed_by_pull_requests_references",
    "duplicate_of": "duplicate_of _links.closed_as_duplicate_of",
    "issue_number": "issue_number issue_no",
    "is_pull": "is_pull_request is_pr",
    "type": "type kind",
    "confidential": "confidential",
    "comments": "comment_regular_data comments issue_comments comments_data notes",
    "code_comments": "comment_data review_comments_data review_comments",
    "review_threads": "review_threads",
    "reviewers": "reviewers",
    "discussions": "discussions",
    "approved_by": "approved_by approvals.approved_by",
    "reviews": "review_data reviews_data reviews latest_opinionated_reviews latest_reviews",
    "commits": "commit_data commits",
    "timeline": "events event_data timeline timeline_items",
}
PART = {
    "author": "user.login author.login actor.login author.username user.username user author actor",
    "author_type": "user.type author.__typename actor.type actor.__typename",
    "author_is_bot": "author.is_bot",
    "hidden": "is_minimized system internal",  # GitLab's last two: its own notices, and notes for members only
    "hidden_for": "minimized_reason minimized.reason",
    "dismissed": "dismissed",
    "association": "author_association",
    "body": "body body_text",
    "at": "submitted_at created_at commit.committer.date committer.date commit.committed_date committed_date",
    "url": "html_url url",
    "id": "database_id id",
    "path": "path position.new_path",
    "line": "line original_line position.new_line",
    "hunk": "diff_hunk",
    "reply_to": "in_reply_to_id reply_to.database_id",
    "resolved": "is_resolved resolved",
    "state": "state",
    "comments": "comments notes",
    "reviewed_commit": "commit_id commit.oid head_sha",
    "authors": "authors commit.authors",
    "login": "login user.login",
    "commit_author": "author.login author.user.login commit.author.user.login",
    "sha": "sha oid commit.oid",
    "message": "commit.message message message_headline commit.message_headline",
    "message_body": "message_body commit.message_body",
    "name": "login username name path filename requested_reviewer.login reviewer",
    "kind": "__typename requested_reviewer.__typename",
    "team": "combined_slug slug requested_reviewer.combined_slug requested_reviewer.slug requested_reviewer.name",
    "number": "number",
    "repo": "repository.name_with_owner",
    "check_result": "conclusion state status",
    "check_name": "name context",
    "check_workflow": "workflow_name check_suite.workflow_run.workflow.name",
    "check_started": "started_at created_at completed_at",
    "rollup": "commit.status_check_rollup",
    "event": "event __typename",
    "old_head": "before_commit.oid",
    "event_commit": "commit_id after_commit.oid closer.oid",
    "close_reason": "state_reason",
    "closer": "closer",
    "duplicate_of": "duplicate_of canonical",
    "label": "label.name",
    "old_title": "rename.from previous_title",
    "new_title": "rename.to current_title",
}


@lru_cache(maxsize=4096)
def plain_key(key: str) -> str:
    return re.sub(r"[^a-z0-9]", "", key.lower().replace("#", " number").removesuffix("(utc)"))


def _steps(path: str) -> tuple[str, tuple[str, ...], str]:
    """Its first key, the others, and its name as a flattened column, such as "user.login"."""
    first, *others = keys = [plain_key(key) for key in path.split(".")]
    return first, tuple(others), "".join(keys)


_PATHS = {id(table): {name: [*map(_steps, paths.split())] for name, paths in table.items()} for table in (PULL, PART)}


class Row:
    """A JSON object or a CSV row, read by field name whatever its spelling."""

    def __init__(self, values: dict[str, Any], spellings: dict[str, str] = PULL) -> None:
        self.keys = {plain_key(key): value for key, value in values.items()}
        if spellings is PULL:
            gaps = (key for key, value in self.keys.items() if type(value) is str and len(value) < 5 and value in GAPS)
            self.keys |= {key: None for key in gaps if "title" not in key}
        self._paths = _PATHS[id(spellings)]

    def values(self, name: str) -> list[Any]:
        """The value under each spelling that is there, nulls included."""
        found, keys = [], self.keys
        for first, others, flat in self._paths[name]:
            if others and first in keys:
                found += _descend(keys[first], others)
            elif flat in keys:
                found.append(keys[flat])
        return found

    def text(self, name: str) -> str | None:
        for value in self.values(name):
            if isinstance(value, str) and value.strip():
                return value
        return None

    def count(self, name: str) -> int | None:
        return next((number for number in map(whole_number, self.scalars(name)) if number is not None), None)

    def flag(self, name: str) -> bool | None:
        return next(iter(self.flags(name)), None)

    def flags(self, name: str, words: dict[str, bool] = _FLAGS) -> list[bool]:
        return [words[word] for value in self.scalars(name) if (word := str(value).strip().lower()) in words]

    def scalars(self, name: str) -> list[str | int | float]:
        return [value for value in self.values(name) if isinstance(value, str | int | float) and value != ""]


def _descend(value: Any, path: tuple[str, ...]) -> list[Any]:
    if not path:
        return [value]
    if isinstance(value, dict):
        for key, inner in value.items():
            if plain_key(key) == path[0]:
                return _descend(inner, path[1:])
    return []
