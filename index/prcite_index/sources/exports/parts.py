"""The lists inside an exported PR: comments, reviews, commits, labels and timeline events."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from prcite_index.model.record import Commit, Event, Fact, Remark, Verdict
from prcite_index.model.text import PULL_URL, SHA, clean_markdown, is_bot, storable
from prcite_index.sources.dates import utc_time
from prcite_index.sources.exports.spellings import PART, Row

_PAGE_SIZE = 100  # `gh pr list` cuts each list here without saying so
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_FAILED = ("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE")
_EVENT_KINDS = {
    "head_ref_force_pushed": "push",
    "renamed": "title",
    "closed": "closed",
    "reopened": "reopened",
    "unlabeled": "unlabeled",
    "HeadRefForcePushedEvent": "push",
    "RenamedTitleEvent": "title",
    "ClosedEvent": "closed",
    "ReopenedEvent": "reopened",
    "UnlabeledEvent": "unlabeled",
}


class Items(NamedTuple):
    rows: list[Row]
    complete: bool = False


def items(row: Row, name: str) -> Items:
    """A list as REST gives it, as a GraphQL connection, or as the names in one cell."""
    for value in row.values(name):
        if isinstance(value, list):
            return Items(_rows(value), len(value) != _PAGE_SIZE)
        if isinstance(value, dict) and isinstance(nodes := value.get("nodes", value.get("edges")), list):
            page = value.get("pageInfo")
            last_page = isinstance(page, dict) and page.get("hasNextPage") is False and not page.get("hasPreviousPage")
            nodes = [node.get("node", node) if isinstance(node, dict) else node for node in nodes]
            # GitHub ends some lists at a cap as if that were all, and leaves a null for an item that it failed on.
            total = value.get("totalCount")
            is_whole = total == len(nodes) if isinstance(total, int) else last_page
            return Items(_rows(nodes), is_whole and None not in nodes)
        if isinstance(value, str) and name in ("labels", "assignees") and "{" not in value:
            return Items(_rows([part.strip(" []'\"") for part in re.split("[,;|]", value)]))
    return Items([])


def _rows(values: list[Any]) -> list[Row]:
    objects = ({"name": value, "body": value} if isinstance(value, str) else value for value in values)
    return [Row(value, PART) for value in objects if isinstance(value, dict)]


def login(row: Row, name: str = "author") -> str | None:
    found = row.text(name)
    return storable(found).strip() if found and "{" not in found else None


def commit_hash(row: Row, name: str) -> str | None:
    found = (row.text(name) or "").strip().lower()
    return found if re.fullmatch(SHA, found) else None


def time_of(row: Row, name: str) -> str | None:
    return next(filter(None, map(utc_time, row.scalars(name))), None)


def names(rows: list[Row], source: str) -> tuple[Fact[str], ...]:
    return tuple(Fact(storable(name), source) for row in rows if (name := row.text("name")))


def closed_issues(rows: list[Row], repo: str | None, source: str) -> Iterator[Fact[str]]:
    for row in rows:
        linked = PULL_URL.match(row.text("url") or "")
        home = linked["repo"] if linked else storable(row.text("repo") or "")
        if number := row.count("number"):
            yield Fact(f"{'' if home.lower() == (repo or '').lower() else home}#{number}", source, str(number))


def remarks(rows: list[Row], anchor_prefix: str, source: str) -> tuple[Remark, ...]:
    """Oldest first. `anchor_prefix` makes GitHub's link to one from its id, and says whether they are reviews."""
    found = []
    for row in rows:
        state = row.text("state") if anchor_prefix == "pullrequestreview-" else None
        verdict = _VERDICTS.get(state.lower()) if state else None
        body = clean_markdown(storable(row.text("body") or ""))
        if verdict or (body and not state and row.keys.get("state") != "PENDING"):  # that is a private draft
            author, identifier = login(row), row.count("id")
            fragment = re.search(r"#([a-z_-]{1,30}[0-9]{1,20})$", row.text("url") or "")
            found.append(
                Remark(
                    source,
                    body,
                    author,
                    time_of(row, "at"),
                    anchor=fragment[1] if fragment else f"{anchor_prefix}{identifier}" if identifier else None,
                    bot=row.text("author_type") == "Bot" or is_bot(author),
                    outsider=row.text("association") == "NONE",
                    path=storable(row.text("path") or "") or None,
                    verdict=verdict,
                    verdict_words=state,
                    commit=commit_hash(row, "reviewed_commit") if verdict else None,
                )
            )
    return tuple(sorted(found, key=lambda remark: (remark.at or "", len(remark.anchor or ""), remark.anchor or "")))


def commits(rows: list[Row], source: str) -> Iterator[Commit]:
    for row in rows:
        message = storable("\n\n".join(filter(None, (row.text("message"), row.text("message_body")))))
        if (sha := commit_hash(row, "sha")) or message:
            yield Commit(source, clean_markdown(message), sha, time_of(row, "at"))


def events(rows: list[Row], source: str) -> Iterator[Event]:
    for row in rows:
        word = row.text("event") or ""
        kind: Any = _EVENT_KINDS.get(word)
        if kind:
            title = storable(row.text("old_title") or "")
            before = title or commit_hash(row, "old_head")
            after = storable(row.text("new_title") or row.text("label") or "") or commit_hash(row, "event_commit")
            yield Event(kind, source, title or after or word, login(row), time_of(row, "at"), before, after)


def checks(pull: Row, source: str) -> Fact[str] | None:
    """One line for the check runs, quoting a failing one's name or else the result; or else GitHub's own verdict."""
    runs, overall = items(pull, "check_runs"), storable(pull.text("checks") or "").strip()
    results = [
        (storable(row.text("check_name") or ""), storable(row.text("check_result") or ""))
        for row in _latest_runs(runs.rows)
    ]
    failed = [name or result for name, result in results if result.upper() in _FAILED]
    passed = [result for _, result in results if result.upper() == "SUCCESS"]
    # Without start times, the list cannot tell that a failed run was repeated.
    if overall and not (runs.complete and (failed or passed) and bool(failed) == (overall.upper() in _FAILED)):
        return Fact(overall, source)
    summary = f"{len(failed)} failed and {len(passed)} passed, of {len(results)} checks"
    return Fact(summary, source, (failed or passed)[0]) if failed or passed else None


def _latest_runs(rows: list[Row]) -> list[Row]:
    """A check that was run again is listed once for each run."""
    dated = sorted((row for row in rows if row.text("check_started")), key=lambda row: row.text("check_started") or "")
    latest = {(row.text("check_workflow"), row.text("check_name")): row for row in dated}
    return [row for row in rows if not row.text("check_started") or row in latest.values()]
