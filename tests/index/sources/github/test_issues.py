"""Syncing a repository's issues."""

import json
import logging
from datetime import date

import httpx
import pytest

from prcite_index.errors import PrciteError
from prcite_index.model.record import CloseReason, value_of
from prcite_index.store import syncs
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing
from tests.github_stand_in import Fails, hour, remark, user

DENIED = Fails("FORBIDDEN", "Resource not accessible by personal access token")


def issue_in(data, number):
    (entry,) = Catalog(data.db, EVERY_REPOSITORY).issues.by_number(number)
    return entry.pull


def event(kind, **fields):
    return {"__typename": f"{kind}Event", "createdAt": hour(3), "actor": user("dev-b")} | fields


def closed(reason, *events):
    return {"state": "CLOSED", "closedAt": hour(3), "stateReason": reason, "timelineItems": list(events)}


def test_an_issue_comes_whole_and_after_the_prs(data, github, relay):
    fix, attempt = github.pull(relay, 1), github.pull(relay, 2)
    comments = [remark("user-b", f"Seen {count} times.", f"issuecomment-{count}") for count in range(130)]
    lists = {"comments": comments, "labels": [{"name": "bug"}], "closedByPullRequestsReferences": [attempt]}
    github.issue(relay, 7, **closed("COMPLETED", event("Closed", closer=fix)), **lists)
    report, issue = data.sync(), issue_in(data, 7)
    assert (github.fetched, report.counts, report.issue_counts) == ([2, 1, 7], {"new": 2}, {"new": 1})
    assert (issue.url, issue.outcome) == ("https://github.com/acme/relay/issues/7", "closed")
    assert (issue.close_reason.value, issue.closed_by.value, issue.labels[0].value) == ("completed", "dev-b", "bug")
    assert (len(issue.comments), "comments" in issue.complete) == (130, True)
    assert {closer.value for closer in issue.closers} == {"#1", "#2"}


def test_a_duplicate_names_its_original_until_the_mark_is_taken_back(data, github, relay):
    original = github.issue(relay, 7)
    mark, unmark = (event(kind, canonical=original) for kind in ("MarkedAsDuplicate", "UnmarkedAsDuplicate"))
    original |= closed("NOT_PLANNED", mark)
    github.issue(relay, 8, **closed(lambda enableDuplicate: "DUPLICATE", mark))
    github.issue(relay, 9, **closed("NOT_PLANNED", mark, unmark))
    data.sync()
    assert [value_of(issue_in(data, number).duplicate_of) for number in (7, 8, 9)] == [None, "#7", None]
    assert issue_in(data, 8).close_reason.value is CloseReason.DUPLICATE


def test_later_runs_fetch_only_the_issues_that_changed(data, github, relay):
    first, *_ = (github.issue(relay, number) for number in range(1, 151))
    data.sync()
    data.sync()
    assert (github.fetched, len(github.requests)) == ([], 3)
    first |= closed("NOT_PLANNED") | {"updatedAt": hour(200)}
    assert (data.sync().issue_counts, github.fetched) == ({"updated": 1}, [1])
    assert issue_in(data, 1).close_reason.value is CloseReason.NOT_PLANNED


def test_a_repository_that_was_synced_without_its_issues_gets_them_all(data, github, relay):
    github.pull(relay, 90), github.issue(relay, 1), github.issue(relay, 30)
    data.sync(issues=False)
    assert (data.numbers, len(github.requests), data.status.issues_synced_at) == ([90], 3, None)
    with writing(data.folder) as db, db.atomic():  # as the last release wrote it
        db.execute("UPDATE meta SET value = json_remove(value, '$.issues', '$.why_no_issues') WHERE key GLOB 'sync:*'")
    data.sync(since=date(2024, 1, 2))
    assert github.fetched == [30]
    data.sync()
    assert (github.fetched, bool(data.status.issues_synced_at)) == ([1], True)


def test_a_run_that_is_cut_short_keeps_the_prs_and_is_carried_on(data, github, relay):
    github.pull(relay, 200)
    for number in range(1, 101):
        github.issue(relay, number)
    spent = httpx.Response(403, headers={"retry-after": "99999"}, json={"message": "API rate limit exceeded"})
    github.fault = lambda _: spent if len(github.fetched) > 41 else None
    with pytest.raises(PrciteError, match="rate limit"):
        data.sync()
    assert (len(data.numbers), bool(data.status.synced_at), data.status.issues_synced_at) == (41, True, None)
    github.fault = lambda _: None
    data.sync()
    assert (github.fetched, data.status.failure) == (list(range(60, 0, -1)), None)


@pytest.mark.parametrize(
    ("obstacle", "words"), [("list", "may not read"), ("each", "may not read"), ("disabled", "turned off")]
)
def test_prs_are_synced_where_issues_cannot_be(data, github, relay, caplog, obstacle, words):
    github.pull(relay, 9)
    issues = [github.issue(relay, number, fails=DENIED if obstacle == "each" else None) for number in range(1, 6)]
    relay |= {"issues": DENIED if obstacle == "list" else issues, "hasIssuesEnabled": obstacle != "disabled"}
    with caplog.at_level(logging.INFO, "prcite_index"):
        reports = [data.sync(), data.sync()]
    assert [words in report.why_no_issues for report in reports] == [True, True]
    assert (data.numbers, data.status.failure, [words in line for line in caplog.messages]) == ([9], None, [True])
    for issue in issues:
        del issue["fails"]
    relay |= {"issues": issues, "hasIssuesEnabled": True}
    assert (data.sync().why_no_issues, len(data.numbers), data.status.why_no_issues) == (None, 6, None)


def test_an_issue_that_github_fails_to_give_is_asked_for_again(data, github, relay):
    github.issue(relay, 1)
    failing = github.issue(relay, 2, fails=Fails())
    report = data.sync()
    assert (report.missing, report.missing_issues, data.numbers) == ((), (2,), [1])
    del failing["fails"]
    assert (data.sync().missing_issues, data.numbers) == ((), [1, 2])


@pytest.mark.parametrize(
    ("lacked", "refusal", "reason"),
    [
        ("enableDuplicate", "Field 'stateReason' doesn't accept argument 'enableDuplicate'", "completed"),
        ("stateReason", "Field 'stateReason' doesn't exist on type 'Issue'", None),
        ("closedByPull", "Field 'closedByPullRequestsReferences' doesn't exist on type 'Issue'", "completed"),
    ],
)
def test_a_server_that_lacks_a_field_gives_the_rest(data, github, relay, lacked, refusal, reason):
    github.issue(relay, 7, **closed("COMPLETED"))
    refused = httpx.Response(200, text=json.dumps({"errors": [{"message": refusal}]}))
    github.fault = lambda _: refused if lacked in github.requests[-1]["query"] else None
    data.sync()
    assert (issue_in(data, 7).outcome, value_of(issue_in(data, 7).close_reason)) == ("closed", reason)


def test_listing_again_covers_issues(data, github, relay):
    github.issue(relay, 7)
    data.sync()
    assert syncs.state_of(data.db, "github.com/acme/relay").issues.watermark
    with writing(data.folder) as db, db.atomic():
        syncs.list_again(db)
    assert not syncs.state_of(data.db, "github.com/acme/relay").issues.watermark
