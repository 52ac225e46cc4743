"""One exported object becomes a record."""

import re
from typing import Any

from prcite_index.errors import NotAPullRequest
from prcite_index.model.record import GITHUB, Fact, Outcome, PullRequest
from prcite_index.model.text import PULL_URL, REPO, clean_markdown, storable
from prcite_index.sources.dates import utc_time
from prcite_index.sources.exports import parts
from prcite_index.sources.exports.shapes import privacy, pull_number, unwrap
from prcite_index.sources.exports.spellings import Row

_STATES = {outcome.value: outcome for outcome in Outcome} | {"opened": Outcome.OPEN}
_TEXTS = ("title", "base_branch", "head_branch", "milestone", "mergeable", "association")
_LOGINS = ("author", "merged_by", "closed_by")
_TIMES = ("created_at", "updated_at", "merged_at", "closed_at")
_COUNTS = ("additions", "deletions", "changed_files", "commit_count")
_NAME_LISTS = ("labels", "assignees", "requested_reviewers", "files")
_REMARK_ANCHORS = {"comments": "issuecomment-", "code_comments": "discussion_r", "reviews": "pullrequestreview-"}
_TIMELINE_LISTS = {"comments": "commented", "reviews": "reviewed", "commits": "committed"}


def read_export(value: dict[str, Any], source: str) -> PullRequest:
    row = Row(unwrap(value))
    if not (number := pull_number(row)):
        raise NotAPullRequest("the row has no PR number")
    lists = _lists(row)
    host, repo = _repository(row, lists, number)
    fields: dict[str, Any] = {name: Fact(storable(text).strip(), source) for name in _TEXTS if (text := row.text(name))}
    fields |= {name: Fact(found, source) for name in _LOGINS if (found := parts.login(row, name))}
    fields |= {name: Fact(count, source) for name in _COUNTS if (count := row.count(name)) is not None}
    fields |= {name: _time(row, name, source) for name in _TIMES}
    fields |= {name: parts.names(lists[name].rows, source) for name in _NAME_LISTS}
    fields |= {name: parts.remarks(lists[name].rows, anchor, source) for name, anchor in _REMARK_ANCHORS.items()}
    state, landed = _state(row, fields["merged_at"], source)
    description = clean_markdown(storable(row.text("description") or ""))
    head, merge_commit = parts.commit_hash(row, "head_commit"), parts.commit_hash(row, "merge_commit")
    events = tuple(parts.events(parts.items(row, "timeline").rows, source))
    closers = [event.actor for event in events if event.kind == "closed"]
    if closers and closers[-1] and state and state.value is Outcome.CLOSED:
        fields.setdefault("closed_by", Fact(closers[-1], source))
    complete = {name for name, listed in lists.items() if listed.complete}
    complete |= {name for name in ("description", "milestone") if row.values(name)}
    if row.values("rest_only"):  # a whole REST object, whose nulls some backups drop
        complete.add("milestone")
    if row.text("description") and not description:  # an unfilled template: the PR's purpose was never written down
        complete.remove("description")
    return PullRequest(
        number=number,
        repo=repo,
        host=host,
        node_id=storable(node) if (node := row.text("node_id")) and not node.isdigit() else None,
        repo_id=_repository_id(row),
        private=privacy(row),
        author_is_bot=row.text("author_type") == "Bot" or row.flag("author_is_bot") or None,
        complete=frozenset(complete),
        description=Fact(description, source) if description else None,
        state=state,
        landed=landed,
        # An unmerged PR's hash is that of GitHub's trial merge, which is in no branch.
        merge_commit=Fact(merge_commit, source) if merge_commit and landed and landed.value else None,
        head_commit=Fact(head, source) if head else None,
        closes=tuple(parts.closed_issues(lists["closes"].rows, repo, source)),
        commits=tuple(parts.commits(lists["commits"].rows, source)),
        checks=parts.checks(row, source),
        events=events,
        former_titles=tuple(Fact(event.before, source) for event in events if event.kind == "title" and event.before),
        **fields,
    )


def _lists(row: Row) -> dict[str, parts.Items]:
    lists = {name: parts.items(row, name) for name in (*_NAME_LISTS, *_REMARK_ANCHORS, "closes", "commits")}
    if (
        "pullrequest" in row.keys
        and "commentregulardata" not in row.keys
        and not any(c.text("path") for c in lists["code_comments"].rows)
        and lists["code_comments"].rows
    ):
        # A backup of /issues keeps the conversation under the key that a backup of /pulls uses for code comments.
        lists["comments"], lists["code_comments"] = lists["code_comments"], parts.Items([])
    timeline = parts.items(row, "timeline").rows
    for name, event in _TIMELINE_LISTS.items():
        if not lists[name].rows and (found := [entry for entry in timeline if entry.text("event") == event]):
            lists[name] = parts.Items(found, complete=True)
    if not lists["code_comments"].rows:
        threads = parts.items(row, "review_threads")
        nested = [parts.items(holder, "comments") for holder in threads.rows or lists["reviews"].rows]
        whole = threads.complete and (not threads.rows or all(listed.complete for listed in nested))
        if (comments := [comment for listed in nested for comment in listed.rows]) or whole:
            lists["code_comments"] = parts.Items(comments, whole)
    return lists


def _repository(row: Row, lists: dict[str, parts.Items], number: int) -> tuple[str, str | None]:
    """From the PR's URL or a comment's. A closing issue's URL proves nothing: it may be another repository's."""
    urls = [row.text("url"), *(comment.text("url") for comment in lists["comments"].rows[:1])]
    for linked in filter(None, (PULL_URL.match(url) for url in urls if url)):
        if int(linked["number"]) == number:
            return linked["host"].lower(), linked["repo"]
    named = (value for value in row.values("repo") if isinstance(value, str) and re.fullmatch(REPO, value))
    return GITHUB, next(named, None)


def _repository_id(row: Row) -> int | None:
    """Only from GitHub's own object: a table's `repo_id` may be anyone's number."""
    objects = (value for value in row.values("repo_object") if isinstance(value, dict))
    ids = (value.get("databaseId", value.get("id")) for value in objects)
    return next((found for found in ids if type(found) is int and 0 < found < 1 << 63), None)


def _time(row: Row, name: str, source: str) -> Fact[str] | None:
    for raw in row.scalars(name):
        if time := utc_time(raw):
            return Fact(time, source, None if raw == time else storable(str(raw)))
    return None


def _state(row: Row, merged_at: Fact[str] | None, source: str) -> tuple[Fact[Outcome] | None, Fact[bool] | None]:
    word = (row.text("state") or "").strip()
    state = _STATES.get(word.lower())
    # A spreadsheet's 01/02/2024 gives no date, but still says that the PR was merged.
    written = next((str(raw) for raw in row.scalars("merged_at") if re.search(r"\d[/.]\d+[/.]\d", str(raw))), None)
    merged = merged_at.quote if merged_at else word if state is Outcome.MERGED else written
    if merged := merged or (str(row.scalars("merged")[0]).replace("True", "true") if row.flag("merged") else None):
        return Fact(Outcome.MERGED, source, storable(merged)), Fact(True, source, storable(merged))
    if state is None:
        return None, None
    if state is Outcome.OPEN and row.flag("draft"):
        state = Outcome.DRAFT
    # GraphQL's CLOSED excludes MERGED. A full REST object knows of merges even if its nulls were dropped.
    can_tell = state is not Outcome.CLOSED or word == "CLOSED" or row.values("merged_at") or row.flag("merged") is False
    return Fact(state, source, word), Fact(False, source, word) if can_tell or row.values("mergeable") else None
