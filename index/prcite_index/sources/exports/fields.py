"""One exported object becomes a record."""

import re
from base64 import urlsafe_b64decode
from contextlib import suppress
from typing import Any

import msgspec

from prcite_index.errors import NotAPullRequest
from prcite_index.model.record import GITHUB, Fact, Outcome, PullRequest, Remark, Verdict
from prcite_index.model.text import PULL_URL, REPO, clean_markdown, storable
from prcite_index.sources.exports import parts
from prcite_index.sources.exports.cells import date_order, time_in, whole_number
from prcite_index.sources.exports.checks import checks
from prcite_index.sources.exports.issues import ending
from prcite_index.sources.exports.kinds import address_in, is_issue, pull_number
from prcite_index.sources.exports.shapes import privacy, unwrap
from prcite_index.sources.exports.spellings import TIMES, Row

_STATES = {outcome.value: outcome for outcome in Outcome} | dict.fromkeys(("opened", "reopened"), Outcome.OPEN)
_TEXTS = ("title", "base_branch", "head_branch", "milestone", "mergeable", "association")
_LOGINS = ("author", "merged_by", "closed_by")
_COUNTS = ("additions", "deletions", "changed_files", "commit_count")
_NAME_LISTS = ("labels", "assignees", "requested_reviewers", "files")
_REMARK_ANCHORS = {"comments": "issuecomment-", "code_comments": "discussion_r", "reviews": "pullrequestreview-"}
_NOTE_ANCHORS = _REMARK_ANCHORS | {"comments": "note_", "code_comments": "note_"}
_TIMELINE_LISTS = {"comments": "commented", "reviews": "reviewed", "commits": "committed"}
_WRITTEN_DATE = re.compile(r"\d[/.-]\d+[/.-]\d")


def read_export(value: dict[str, Any], source: str) -> PullRequest:
    row = Row(unwrap(value))
    if not (number := pull_number(row)):
        raise NotAPullRequest("the row has no PR number")
    of_issue = is_issue(row)
    lists = _lists(row, of_issue)
    host, repo, link = _issue_home(row, lists, number) if of_issue else _repository(row, lists, number)
    fields = _values(row, source) | _listed(row, lists, repo, source)
    if of_issue:
        fields |= ending(row, number, repo, source)
    state, landed = _state(row, fields, source)
    description = clean_markdown(storable(row.text("description") or ""))
    head, merge_commit = parts.commit_hash(row, "head_commit"), parts.commit_hash(row, "merge_commit")
    events = tuple(parts.events(parts.items(row, "timeline").rows, source))
    closers = [event.actor for event in events if event.kind == "closed"]
    if closers and closers[-1] and state and state.value is Outcome.CLOSED:
        fields.setdefault("closed_by", Fact(closers[-1], source, closers[-1].removesuffix("[bot]")))
    return PullRequest(
        number=number,
        is_issue=of_issue,
        numbered_apart=of_issue and ("iid" in row.keys or "/-/" in (row.text("url") or "")),
        repo=repo,
        host=host,
        link=link,
        node_id=storable(node) if (node := row.text("node_id")) and not node.isdigit() else None,
        repo_id=_repository_id(row),
        private=privacy(row),
        author_is_bot=("author" in fields and (row.text("author_type") == "Bot" or row.flag("author_is_bot"))) or None,
        complete=_complete(row, lists, fields, description),
        description=Fact(description, source) if description else None,
        state=state,
        landed=landed,
        # An unmerged PR's hash is that of GitHub's trial merge, which is in no branch.
        merge_commit=Fact(merge_commit, source) if merge_commit and landed and landed.value else None,
        head_commit=Fact(head, source) if head else None,
        checks=checks(row, source),
        events=events,
        former_titles=tuple(Fact(event.before, source) for event in events if event.kind == "title" and event.before),
        **fields,
    )


def _values(row: Row, source: str) -> dict[str, Any]:
    fields: dict[str, Any] = {name: Fact(storable(text).strip(), source) for name in _TEXTS if (text := row.text(name))}
    if "milestone" in fields and re.fullmatch(r"https?://\S+/milestones/\d+", fields["milestone"].value):
        del fields["milestone"]  # a migration archive keeps its title in another file
    fields |= {name: found for name in _LOGINS if (found := parts.person(row, name, source))}
    fields |= {name: _count(row, name, source) for name in _COUNTS}
    times = {name: row.scalars(name) for name in TIMES}
    order = row.text("date_order") or date_order(cell for cells in times.values() for cell in cells)
    return fields | {name: _time(cells, order, source) for name, cells in times.items()}


def _listed(row: Row, lists: dict[str, parts.Items], repo: str | None, source: str) -> dict[str, Any]:
    anchors = _NOTE_ANCHORS if "iid" in row.keys else _REMARK_ANCHORS
    fields: dict[str, Any] = {name: parts.remarks(lists[name].rows, anchor, source) for name, anchor in anchors.items()}
    approvers = filter(None, map(parts.login, parts.items(row, "approved_by").rows))
    fields["reviews"] += tuple(Remark(source, author=login, verdict=Verdict.APPROVED) for login in approvers)
    hidden = (
        parts.anchor_of(said, anchor) for name, anchor in anchors.items() for said in lists[name].rows
        if parts.is_hidden(said)
    )  # fmt: skip
    requested = lists["requested_reviewers"].rows + parts.items(row, "requested_teams").rows
    return fields | {
        "hidden": tuple(Fact(anchor, source) for anchor in hidden if anchor),
        "labels": parts.labels(lists["labels"].rows, source),
        "files": parts.names(lists["files"].rows, source),
        "assignees": tuple(parts.people(lists["assignees"].rows, repo, source)),
        "requested_reviewers": tuple(parts.people(requested, repo, source)),
        "closes": tuple(parts.closed_issues(lists["closes"].rows, repo, source)),
        "commits": tuple(parts.commits(lists["commits"].rows, source)),
    }


def _complete(row: Row, lists: dict[str, parts.Items], fields: dict[str, Any], description: str) -> frozenset[str]:
    complete = {name for name, listed in lists.items() if listed.complete}
    if row.values("description") and (description or not row.text("description")):  # or else an unfilled template
        complete.add("description")
    # A whole REST object has `requested_teams`, and some backups drop its nulls.
    if "milestone" in fields or (
        not row.text("milestone") and (row.values("milestone") or row.values("requested_teams"))
    ):
        complete.add("milestone")
    if len(fields["requested_reviewers"]) < len(lists["requested_reviewers"].rows):  # one whom the source may not see
        complete.discard("requested_reviewers")
    if "duplicate_of" in fields and None in row.values("duplicate_of"):
        complete.add("duplicate_of")
    if "closers" in fields and not lists["comments"].rows and 0 in row.values("comments"):  # REST gives their number
        complete.add("comments")
    if "comments" in complete and any(said.values("hidden") for said in lists["comments"].rows[:1]):
        complete.add("hidden")
    return frozenset(complete)


def _lists(row: Row, of_issue: bool) -> dict[str, parts.Items]:
    lists = {name: parts.items(row, name) for name in (*_NAME_LISTS, *_REMARK_ANCHORS, "closes", "commits")}
    if of_issue:
        lists["closers"] = parts.items(row, "closers")
    if (
        (of_issue or "pullrequest" in row.keys)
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
    if not lists["comments"].rows and (discussions := parts.items(row, "discussions")).rows:  # GitLab's threads
        notes = [note for one in discussions.rows for note in parts.threaded(one, parts.items(one, "comments").rows)]
        lists["comments"] = parts.Items(notes, discussions.complete)
    if "iid" in row.keys:  # elsewhere, "reviewers" may as well be those who have reviewed
        lists["requested_reviewers"] = parts.items(row, "reviewers")
    if not lists["code_comments"].rows:
        threads = parts.items(row, "review_threads")
        nested = [parts.items(holder, "comments") for holder in threads.rows or lists["reviews"].rows]
        for thread, listed in zip(threads.rows, nested, strict=False):
            parts.threaded(thread, listed.rows)
        whole = threads.complete and (not threads.rows or all(listed.complete for listed in nested))
        if (comments := [comment for listed in nested for comment in listed.rows]) or whole:
            lists["code_comments"] = parts.Items(comments, whole)
    return lists


def _repository(row: Row, lists: dict[str, parts.Items], number: int) -> tuple[str, str | None, str | None]:
    """The host, the name, and the link if it is not of GitHub's form.

    From the PR's URL or a comment's. A closing issue's URL proves nothing: it may be another repository's.
    """
    urls = [row.text("url"), *(comment.text("url") for comment in lists["comments"].rows[:1])]
    for linked in filter(None, (PULL_URL.match(url) for url in urls if url)):
        if int(linked["number"]) == number:
            host = linked["host"].lower()
            is_other = linked["kind"] in ("pulls", "merge_requests") and not linked["api"] and host != GITHUB
            return host, linked["repo"], linked[0] if is_other else None
    named = (value for value in row.values("repo") if isinstance(value, str) and re.fullmatch(REPO, value))
    return GITHUB, next(named, None), None


def _issue_home(row: Row, lists: dict[str, parts.Items], number: int) -> tuple[str, str | None, str | None]:
    linked = address_in(url := row.text("url") or "")
    if not linked or int(linked["number"]) != number or linked["api"] or linked["host"].lower() == GITHUB:
        return _repository(row, lists, number)
    return linked["host"].lower(), linked["repo"], linked[0] if linked.string == url else url


def _repository_id(row: Row) -> int | None:
    """Only from the host's own objects: a table's `repo_id` may be anyone's number."""
    objects = (value for value in row.values("repo_object") if isinstance(value, dict))
    ids = [value.get("databaseId", value.get("id")) for value in objects]
    ids += row.values("project_id") if "iid" in row.keys else []
    if (node := row.text("node_id") or "").startswith(("PR_", "I_")):  # since 2021 it packs [0, repository, PR]
        with suppress(ValueError, msgspec.DecodeError):
            ids.append(
                msgspec.msgpack.decode(urlsafe_b64decode(f"{node.partition('_')[2]}=="), type=tuple[int, int, int])[1]
            )
    return next((found for found in ids if type(found) is int and 0 < found < 1 << 63), None)


def _count(row: Row, name: str, source: str) -> Fact[int] | None:
    for cell in row.scalars(name):
        written = cell.strip() if isinstance(cell, str) else cell
        unsigned = written.lstrip("-−") if isinstance(written, str) and name == "deletions" else written
        if (count := whole_number(unsigned)) is not None:
            return Fact(count, source, None if str(written) == str(count) else str(written))
    return None


def _time(cells: list[Any], order: str | None, source: str) -> Fact[str] | None:
    for cell in cells:
        if time := time_in(cell, order):
            return Fact(time, source, None if cell == time else storable(str(cell)))
    return None


def _state(row: Row, fields: dict[str, Any], source: str) -> tuple[Fact[Outcome] | None, Fact[bool] | None]:
    word = (row.text("state") or "").strip()
    state = _STATES.get(word.lower())
    merged = _dated(row, fields, "merged_at") or (word if state is Outcome.MERGED else None)
    if merged := merged or (str(row.scalars("merged")[0]).replace("True", "true") if row.flag("merged") else None):
        return Fact(Outcome.MERGED, source, storable(merged)), Fact(True, source, storable(merged))
    if not row.values("state"):
        state, word = _state_by_dates(row, fields)
    if state is None:
        return None, None
    if state is Outcome.OPEN and row.flag("draft"):
        state = Outcome.DRAFT
    # GraphQL's CLOSED excludes MERGED, as GitLab's does. A full REST object knows of merges without its nulls.
    can_tell = state is not Outcome.CLOSED or word == "CLOSED" or "iid" in row.keys or row.flag("merged") is False
    can_tell = can_tell or bool(row.values("merged_at") or row.values("mergeable"))
    return Fact(state, source, word), Fact(False, source, word) if can_tell else None


def _dated(row: Row, fields: dict[str, Any], name: str) -> str | None:
    """The words of a time. A spreadsheet's 01/02/2024 gives no date, but still says that the thing happened."""
    written = (storable(str(cell)) for cell in row.scalars(name) if _WRITTEN_DATE.search(str(cell)))
    return fields[name].quote if fields[name] else next((words for words in written if words[:4] != "0001"), None)


def _state_by_dates(row: Row, fields: dict[str, Any]) -> tuple[Outcome | None, str]:
    """A migration archive has no state, and nor have many tables. With an empty closing date, a PR is open."""
    if closed := _dated(row, fields, "closed_at"):
        return Outcome.CLOSED, closed
    is_open = row.values("closed_at") and not row.scalars("closed_at") and not row.scalars("merged_at")
    opened = _dated(row, fields, "created_at") or str(pull_number(row))
    return Outcome.OPEN if is_open else None, opened
