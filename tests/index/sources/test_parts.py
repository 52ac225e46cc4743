"""Checks, hidden comments and people, as exports give them."""

import pytest

from prcite_index.derive.conventions import check_outcome, outcome_of_checks
from prcite_index.derive.people import co_authors
from prcite_index.derive.stances import stances
from prcite_index.store.terms import columns_of
from tests.builders import comment, jsonl, rest, review


def run(name, end, minute=None, **fields):
    started = {"startedAt": f"2025-03-13T10:{minute:02}:00Z"} if minute else {}
    return {"name": name, "status": "COMPLETED", "conclusion": end} | started | fields


QUEUED = run("unit", "", status="QUEUED", startedAt="0001-01-01T00:00:00Z")


@pytest.mark.parametrize(
    ("runs", "outcome", "quote"),
    [
        ([run("unit", "SUCCESS", 20), run("unit", "FAILURE", 1)], "success", "SUCCESS"),
        ([run("unit", "CANCELLED", 1), run("unit", "SUCCESS", 20)], "success", "SUCCESS"),
        ([run("unit", "SUCCESS", 1), run("unit", "failure", 20)], "failure", "unit"),
        ([run("unit", "FAILURE", 1), QUEUED], "pending", "unit"),
        ([run("unit", "FAILURE", 1, workflowName="Linux"), run("unit", "SUCCESS", 2)], "failure", "unit"),
        ([run("unit", "FAILURE"), run("unit", "SUCCESS")], "failure", "unit"),
        (
            [
                {"context": "ci", "state": state, "createdAt": f"2025-03-1{day}"}
                for day, state in enumerate(["ERROR", "SUCCESS"])
            ],
            "success",
            "SUCCESS",
        ),
        *(([run("lint", "SUCCESS"), run("unit", end)], "failure", "unit") for end in ("STARTUP_FAILURE", "TIMED_OUT")),
        *(([run("lint", "SUCCESS"), run("unit", end)], "failure", "unit") for end in ("CANCELLED", "ACTION_REQUIRED")),
        *(([run("lint", "SUCCESS"), run("unit", end)], "success", "SUCCESS") for end in ("SKIPPED", "NEUTRAL")),
        ([run("lint", "SUCCESS"), run("unit", None, status="IN_PROGRESS")], "pending", "unit"),
        ([run("unit", "SKIPPED")], None, "unit"),
    ],
)
def test_the_latest_run_of_each_check_counts(one, runs, outcome, quote):
    pull = one(rest(statusCheckRollup=runs))
    assert (check_outcome(pull), pull.checks.quote) == (outcome, quote)


def test_checks_are_found_under_the_last_commit(one):
    commits = [{"commit": {"statusCheckRollup": {"state": state}}} for state in ("FAILURE", "SUCCESS")]
    assert check_outcome(one(rest(commits={"nodes": commits}))) == "success"


def test_the_summaries_of_older_records_are_understood():
    summaries = [f"{failed} failed and {passed} passed, of 2 checks" for failed, passed in ((1, 1), (0, 1), (0, 2))]
    assert list(map(outcome_of_checks, summaries)) == ["failure", "pending", "success"]


@pytest.mark.parametrize("padding", "abcdef")  # which changes the digests
def test_of_two_dumps_with_one_update_time_the_one_whose_checks_ended_wins(one, padding):
    rows = [rest(title=padding, statusCheckRollup=[last]) for last in (QUEUED, run("unit", "SUCCESS"))]
    assert check_outcome(one(jsonl(*rows))) == "success"


@pytest.mark.parametrize("mark", [{"isMinimized": True, "minimizedReason": "spam"}, {"minimized": {"reason": "abuse"}}])
def test_hidden_comments_are_neither_quoted_nor_counted(one, mark):
    said = [comment("spam-a", "NACK, buy this", 4, **mark), comment("rev-a", "Why?", 5, isMinimized=False)]
    pull = one(rest(comments=said, reviews=[review("rev-b", "APPROVED", body="Rude words.", **mark)]))
    assert ([remark.body for remark in pull.remarks], stances(pull)) == (["Why?"], [])
    assert (columns_of(pull, [])["comments"], [one.author for one in pull.approvals]) == (1, ["rev-b"])


@pytest.mark.parametrize(("later", "shown"), [({}, 0), ({"isMinimized": False}, 1)])
def test_a_comment_stays_hidden_until_a_source_says_that_it_is_not(one, later, shown):
    hidden = rest(comments=[comment("spam-a", "Buy this", isMinimized=True)])
    newer = rest(comments=[comment("spam-a", "Buy this", **later)], updated_at="2024-05-01T00:00:00Z")
    assert len(one(jsonl(hidden, newer)).comments) == shown


@pytest.mark.parametrize(
    ("author", "login"),
    [
        ({"login": "tidy[bot]", "type": "Bot"}, "tidy[bot]"),
        ({"login": "app/tidy", "is_bot": True}, "tidy[bot]"),
        ({"login": "tidy", "__typename": "Bot"}, "tidy[bot]"),
        ({"login": "tidy", "is_bot": True}, "tidy[bot]"),
        ({"login": "dependabot"}, "dependabot[bot]"),
        ({"login": "Copilot", "type": "Bot"}, "Copilot"),
        ({"login": "tidy"}, "tidy"),
    ],
)
def test_an_app_has_one_login(one, author, login):
    pull = one(rest(user=None, author=author))
    assert (pull.author.value, pull.author.quote, columns_of(pull, [])["author"]) == (login, author["login"], login)


def test_gh_marks_neither_a_commenting_app_nor_a_deleted_account(one):
    assert one(rest(user={"login": "app/tidy"}, comments=[comment("tidy", "Rebased.")])).responses == []
    deleted = one(rest(user=None, author={"login": "app/", "is_bot": True}))
    assert (deleted.author, deleted.author_is_bot) == (None, None)


@pytest.mark.parametrize(
    "fields",
    [
        {"requested_reviewers": [{"login": "tidy[bot]"}], "requested_teams": [{"name": "Net Folk", "slug": "net"}]},
        {"reviewRequests": [{"__typename": "Bot", "login": "tidy"}, {"name": "Net Folk", "slug": "acme/net"}]},
    ],
)
def test_teams_and_apps_are_asked_to_review(one, fields):
    assert [fact.value for fact in one(rest(**fields)).requested_reviewers] == ["tidy[bot]", "acme/net"]


PRIVATE = "Co-authored-by: Bo T. <1+bo-tran@users.noreply.github.com>"


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        (
            {"commits": [{"message": f"Retry\n\n{PRIVATE}"}, {"message": "Co-Authored-By: Bo T. <bo@mail.test>"}]},
            ["bo-tran"],
        ),
        ({"commits": [{"message": "co-authored-by: Cy Ruiz <cy@mail.test>"}]}, ["Cy Ruiz"]),
        (
            {"commits": [{"message": PRIVATE, "authors": [{"name": "Ann"}, {"login": "bo-tran"}, {"name": "Di"}]}]},
            ["bo-tran", "Di"],
        ),
        ({"commits": [{"commit": {"message": "Retry"}, "author": {"login": "bo-tran"}}]}, ["bo-tran"]),
        ({"commits": [{"commit": {"message": "Merge branch 'main'"}, "author": {"login": "bo-tran"}}]}, []),
        ({"body": "Co-authored-by: @bo-tran\nCo-authored-by: Dev A <a@mail.test>"}, ["bo-tran"]),
    ],
)
def test_co_authors_are_named_once_and_with_no_address(one, fields, names):
    found = [helper.name for helper in co_authors(one(rest(**fields)))]
    assert [name.value for name in found] == names
    assert not any("mail.test" in name.quote for name in found)
