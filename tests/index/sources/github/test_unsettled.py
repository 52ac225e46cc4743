"""What a token may not read, and what GitHub settles with no update to the PR."""

from datetime import timedelta

import httpx
import pytest

from prcite_index.derive.conventions import check_outcome
from prcite_index.store.syncs import timestamp
from tests.github_stand_in import Fails, remark, user

DENIED = Fails("FORBIDDEN", "Resource not accessible by personal access token")


def test_denied_check_runs_never_leave_an_older_result_standing(github, relay, data, caplog):
    pulls = [github.pull(relay, number, updatedAt=timestamp(timedelta(seconds=-5))) for number in range(1, 9)]
    for state in ("PENDING", "FAILURE"):
        for pull in pulls:
            rollup = github.node("StatusCheckRollup", state=state, contexts=[DENIED])
            pull["commits"] = [{"commit": {"oid": "ab12" * 10, "statusCheckRollup": rollup}}]
        caplog.clear()
        data.sync()
        assert {check_outcome(data.pull(number)) for number in data.numbers} == {state.lower()}
    assert data.db.table("sightings").count == len(pulls)
    (warning,) = caplog.messages
    assert "fine-grained token cannot" in warning and "classic token" in warning


def requests(github, *reviewers):
    return [github.node("ReviewRequest", requestedReviewer=reviewer) for reviewer in reviewers]


def requested(data, number=1):
    return [fact.value for fact in data.pull(number).requested_reviewers]


def team(slug="acme/net"):
    return {"__typename": "Team", "combinedSlug": slug}


def test_every_kind_of_reviewer_is_kept(github, relay, data):
    asked = requests(github, user("rev-a"), user("tidy", "Bot"), user("old-a", "Mannequin"), team())
    github.pull(relay, 1, reviewRequests=asked)
    github.pull(relay, 2, reviewRequests=requests(github, None))
    data.sync()
    assert requested(data) == ["rev-a", "tidy[bot]", "old-a", "acme/net"]
    assert ["requested_reviewers" in data.pull(number).complete for number in (1, 2)] == [True, False]


@pytest.mark.parametrize("refuses_the_query", [True, False])
def test_a_token_that_may_not_read_teams_syncs_the_rest(github, relay, data, caplog, refuses_the_query):
    for number in range(1, 23):
        github.pull(relay, number, reviewRequests=requests(github, user("rev-a"), team(DENIED)))
    refusal = {"errors": [{"type": "INSUFFICIENT_SCOPES", "message": "The field requires read:org."}]}
    github.fault = lambda sent: refuses_the_query and "requests" in sent and httpx.Response(200, json=refusal)
    data.sync()
    (warning,) = caplog.messages
    assert requested(data) == ["rev-a", "a team"] and "read:org" in warning
    data.sync()
    assert github.fetched == []


def test_a_teams_name_that_failed_is_asked_for_again(github, relay, data):
    github.pull(relay, 1, reviewRequests=requests(github, net := team(Fails())))
    data.sync()
    net.update(team())
    data.sync()
    assert requested(data) == ["acme/net"]


def test_unknown_mergeability_is_asked_for_until_it_is_known(github, relay, data):
    pull, _ = (github.pull(relay, number, mergeable="UNKNOWN") for number in (1, 2))
    github.pull(relay, 3, mergeable="UNKNOWN", state="CLOSED")
    data.sync()
    data.sync()
    assert github.fetched == [] and len(github.requests[-2]["variables"]["pulls"]) == 2
    pull["mergeable"] = "CONFLICTING"
    data.sync()
    assert (github.fetched, data.pull(1).mergeable.value) == ([1], "CONFLICTING")


def test_hidden_comments_are_left_out(github, relay, data):
    spam = remark("spam-a", "NACK, buy this", isMinimized=True)
    on_code = github.node("PullRequestReviewThread", comments=[spam | {"path": "a"}])
    said = [spam, remark("rev-a", "Why?", "issuecomment-2", isMinimized=False)]
    github.pull(relay, 1, comments=said, reviewThreads=[on_code], reviews=[spam | {"state": "COMMENTED"}])
    data.sync()
    assert [remark.body for remark in data.pull(1).remarks] == ["Why?"]
