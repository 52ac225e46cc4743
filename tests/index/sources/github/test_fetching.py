"""What a synced PR holds."""

import zlib
from datetime import timedelta

import pytest

from prcite_index.derive.stances import formal_stances, stances
from prcite_index.errors import PrciteError
from prcite_index.model.record import value_of
from prcite_index.sources.parsing import as_json
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.syncs import timestamp
from prcite_index.updates import forgetting, ingest
from tests.builders import comment, merged, rest, review
from tests.github_stand_in import Fails, hour, remark, user

OLD, NEW = "ab12" * 10, "cd34" * 10


def event(kind, login="dev-a", **fields):
    return {"__typename": kind, "actor": user(login), "createdAt": hour(1)} | fields


def run(name, conclusion):
    status = "COMPLETED" if conclusion else "IN_PROGRESS"
    return {"__typename": "CheckRun", "name": name, "conclusion": conclusion, "status": status}


def checked(github, state, *runs):
    rollup = github.node("StatusCheckRollup", state=state, contexts=list(runs))
    return [{"commit": {"oid": NEW, "message": "Retry", "statusCheckRollup": rollup}}]


def thread(github, *comments):
    return github.node("PullRequestReviewThread", comments=list(comments))


def test_a_synced_pr_equals_the_same_pr_in_a_dump(github, relay, data, one):
    times = {"createdAt": "2024-01-02T03:04:05Z"} | dict.fromkeys(("mergedAt", "closedAt", "updatedAt"), hour(99))
    note = remark("rev-b", "Off by one?", "discussion_r106", hour(120), path="src/send.py", state="SUBMITTED")
    github.pull(
        relay, 12, **times, title="Retry on timeout", body="Fixes #3.", state="MERGED", mergeCommit={"oid": OLD},
        mergedBy=user("lead-a"), baseRefName="main", headRefName="retry", headRefOid=NEW, milestone={"title": "v1"},
        additions=5, deletions=2, changedFiles=1, labels=[{"name": "bug"}], files=[{"path": "src/send.py"}],
        closingIssuesReferences=[{"number": 3, "url": "https://github.com/acme/relay/issues/3"}],
        comments=[remark("rev-a", f"ACK {OLD[:7]}", "issuecomment-104")],
        reviews=[remark("rev-b", "", "pullrequestreview-205", hour(96), state="APPROVED", commit={"oid": NEW})],
        reviewThreads=[thread(github, note)], commits=[{"commit": {"oid": NEW, "message": "Retry"}}],
    )  # fmt: skip
    dumped = one(merged(
        **dict.fromkeys(("merged_at", "closed_at", "updated_at"), hour(99)), body="Fixes #3.", merge_commit_sha=OLD,
        merged_by={"login": "lead-a"}, base={"ref": "main"}, head={"ref": "retry", "sha": NEW},
        milestone={"title": "v1"}, additions=5, deletions=2, changed_files=1, labels=[{"name": "bug"}],
        files=[{"filename": "src/send.py"}], comment_regular_data=[comment("rev-a", f"ACK {OLD[:7]}")],
        review_data=[review("rev-b", "APPROVED", 5, commit_id=NEW)],
        comment_data=[comment("rev-b", "Off by one?", 6, path="src/send.py")],
        commit_data=[{"sha": NEW, "commit": {"message": "Retry"}}],
    ))  # fmt: skip
    assert data.sync().counts == {"new": 1}
    pull = data.pull(12)
    assert as_json(pull) == as_json(dumped)
    assert [said.anchor for said in pull.remarks] == ["issuecomment-104", "discussion_r106"]
    assert [stance.is_current(pull) for stance in stances(pull) + formal_stances(pull)] == [False, True]
    assert (pull.title.source, pull.private, pull.repo_id) == ("GitHub API", False, relay["databaseId"])


def test_every_nested_list_is_followed_to_its_end(github, relay, data):
    def many(anchor, count, **fields):
        return [remark(f"rev-{n}", f"Point {n}", f"{anchor}{n}", **fields) for n in range(count)]

    threads = [thread(github, remark("rev-a", "Why?", f"discussion_r{1000 + n}", path="a")) for n in range(140)]
    github.pull(
        relay, 1, comments=many("issuecomment-", 250), reviews=many("pullrequestreview-", 101, state="APPROVED"),
        reviewThreads=[*threads, thread(github, *many("discussion_r", 130, path="a"))],
        files=[{"path": f"f{n}"} for n in range(200)], labels=[{"name": f"l{n}"} for n in range(101)],
        commits=[{"commit": {"oid": f"{n:07}" + "a" * 33, "message": "Step"}} for n in range(149)]
        + checked(github, "FAILURE", *(run(f"job{n}", "SUCCESS") for n in range(110)), run("lint", "FAILURE")),
        timelineItems=[event("HeadRefForcePushedEvent", afterCommit={"oid": f"{n:040}"}) for n in range(105)],
    )  # fmt: skip
    data.sync()
    pull = data.pull(1)
    sizes = {"comments": 250, "reviews": 101, "code_comments": 270, "files": 200, "labels": 101, "commits": 150}
    assert {name: len(getattr(pull, name)) for name in pull.complete & sizes.keys()} == sizes
    assert len(pull.events) == 105
    assert (pull.checks.value, pull.checks.quote) == ("1 failed and 110 passed, of 111 checks", "lint")


def test_the_timeline_gives_pushes_titles_and_a_landing_by_a_bot(github, relay, data):
    github.pull(relay, 1, state="CLOSED", timelineItems=[
        event("HeadRefForcePushedEvent", beforeCommit={"oid": OLD}, afterCommit={"oid": NEW}),
        event("HeadRefForcePushedEvent", None, beforeCommit=None, afterCommit=None),
        event("RenamedTitleEvent", previousTitle="WIP", currentTitle="Change 1"),
        event("ClosedEvent", actor=user("lander", "Bot"), closer={"__typename": "Commit", "oid": NEW}),
    ])  # fmt: skip
    data.sync()
    pull, record = data.pull(1), as_json(data.pull(1))
    assert record["pushes"][0] == {"by": "dev-a", "at": hour(1), "from": OLD, "to": NEW}
    assert (record["former_titles"], record["outcome"], record["merge_commit"]) == (["WIP"], "merged", NEW)
    assert pull.closed_by.value == "lander[bot]"


def test_null_authors_and_odd_text_are_accepted(github, relay, data):
    said = [remark(None, "Half \ud83d a pair, and a \0")]
    github.pull(relay, 1, author=None, comments=said, reviews=[remark(None, "", state="APPROVED")], files=None)
    data.sync()
    pull = data.pull(1)
    assert (pull.author, pull.approvals, pull.comments[0].body) == (None, [], "Half \ufffd a pair, and a")
    assert "files" not in pull.complete


def test_the_token_owners_drafts_are_never_stored(github, relay, data):
    draft = remark("host-a", "Unsent thought", "discussion_r1", path="a", state="PENDING")
    github.pull(relay, 1, reviews=[draft], reviewThreads=[thread(github, draft)])
    data.sync()
    (payload,) = (zlib.decompress(row["payload"]).decode() for row in data.db.table("sightings").rows)
    assert "Change 1" in payload and "Unsent" not in payload


def test_a_field_that_failed_is_unknown_not_empty_and_is_asked_for_again(github, relay, data, caplog):
    whole = {
        "milestone": {"title": "v1"},
        "comments": [remark("rev-a", "One"), remark("rev-b", "Two", "issuecomment-2")],
    }
    pull = github.pull(relay, 1, **whole)
    github.pull(relay, 2, milestone=Fails(), comments=[whole["comments"][0], Fails()])
    data.sync()
    assert not {"milestone", "comments"} & data.pull(2).complete and len(data.pull(2).comments) == 1
    assert "GitHub left out milestone of #2" in caplog.text

    relay["pullRequests"][1].update(whole)
    pull.update(updatedAt=hour(9), milestone=Fails(), comments=[Fails(), whole["comments"][1]])
    data.sync()
    for number in (1, 2):
        assert (data.pull(number).milestone.value, len(data.pull(number).comments)) == ("v1", 2)


def test_what_the_token_may_not_read_is_said_once_and_not_asked_for_again(github, relay, data, caplog):
    denied = Fails("FORBIDDEN", "Resource not accessible by personal access token")
    for number in (1, 2):
        github.pull(relay, number, commits=[{"commit": {"oid": NEW, "message": "Retry", "statusCheckRollup": denied}}])
    assert data.sync().counts == {"new": 2}
    (warning,) = caplog.messages
    assert "checks" in warning and "GITHUB_TOKEN" in warning
    data.sync()
    assert github.fetched == []


def test_checks_that_end_with_no_update_are_picked_up(github, relay, data):
    pull = github.pull(relay, 1, updatedAt=timestamp(timedelta(hours=-1)))
    for state, conclusion, expected in [("PENDING", None, "1 is unfinished"), ("FAILURE", "FAILURE", "1 failed")]:
        pull["commits"] = checked(github, state, run("lint", conclusion))
        data.sync()
        assert data.pull(1).checks.value.startswith(expected)
    data.sync()
    assert github.fetched == [] and data.db.table("sightings").count == 1


def test_githubs_verdict_outranks_a_failed_run_that_was_repeated(github, relay, data):
    github.pull(relay, 1, commits=checked(github, "SUCCESS", run("lint", "FAILURE"), run("lint", "SUCCESS")))
    data.sync()
    assert data.pull(1).checks.value == "SUCCESS"


def test_it_merges_with_dumps_and_rebuilds_offline(github, relay, data):
    data.index(rest(1, "Older", additions=7), rest(2, "Newer", updated_at="2025-01-01T00:00:00Z"))
    github.pull(relay, 1, updatedAt=hour(200))
    github.pull(relay, 2, labels=[{"name": "bug"}])
    assert data.sync().counts == {"updated": 2}
    pulls = [data.pull(1), data.pull(2)]
    assert [(pull.title.value, value_of(pull.additions), len(pull.labels)) for pull in pulls] == [
        ("Change 1", 7, 0),
        ("Newer", None, 1),
    ]
    ingest.rebuild(data.db)
    assert [data.pull(1), data.pull(2)] == pulls


def test_a_forgotten_pr_is_not_fetched_until_that_is_undone(github, relay, data):
    pulls = [github.pull(relay, number) for number in (1, 2, 30)]
    data.sync()
    forgetting.forget(data.db, "1")
    forgetting.forget(data.db, "2")
    pulls[1]["updatedAt"] = hour(40)
    data.sync()
    assert (github.fetched, data.numbers) == ([], [30])
    forgetting.allow_again(data.db, "acme/relay#1")
    data.sync()
    assert (github.fetched, data.numbers) == ([1], [1, 30])


@pytest.mark.parametrize("target", ["acme/relay", "GitHub API"])
def test_a_forgotten_repository_is_refused(github, relay, data, target):
    github.pull(relay, 1)
    data.sync()
    forgetting.forget(data.db, target)
    with pytest.raises(PrciteError, match=f"prcite forget '?{target}'? --undo"):
        data.sync()
    assert data.numbers == []
    forgetting.allow_again(data.db, target)
    assert data.sync().counts == {"new": 1}


@pytest.mark.parametrize("hidden", [{"isPrivate": True, "visibility": "PRIVATE"}, {"visibility": "INTERNAL"}])
def test_privacy_follows_the_repository_though_no_pr_changes(github, relay, data, hidden):
    public = {"base": {"repo": {"private": False}}, "updated_at": "2025-01-01T00:00:00Z"}
    data.index(rest(1, **public), rest(7, **public))
    github.pull(relay, 1), github.pull(relay, 2)
    data.sync()
    for said, private in [(hidden, True), ({"isPrivate": False, "visibility": "PUBLIC"}, False)]:
        relay.update(said)
        data.sync()
        assert github.fetched == []
        assert [data.pull(number).private for number in (1, 2, 7)] == [private] * 3
        assert Catalog(data.db, EVERY_REPOSITORY).repositories()[0].is_private == private


def test_a_dump_that_says_private_is_never_overruled_by_an_earlier_sync(github, relay, data):
    github.pull(relay, 1)
    data.sync()
    data.index(rest(2, base={"repo": {"private": True}}))
    assert data.pull(2).private


@pytest.mark.parametrize("base", ["api", "api/", "api/v3", "api/graphql"])
def test_enterprise_prs_get_their_own_host(github, data, base):
    github.pull(github.repository(host="git.acme.test", isPrivate=True), 1)
    data.index(rest(1))
    data.sync("https://git.acme.test/acme/relay/pulls", github.api(f"https://git.acme.test/{base}"))
    assert {sent["url"] for sent in github.requests} == {"https://git.acme.test/api/graphql"}
    assert [(entry.pull.url, entry.pull.private) for entry in Catalog(data.db, EVERY_REPOSITORY).by_number(1)] == [
        ("https://git.acme.test/acme/relay/pull/1", True),
        ("https://github.com/acme/relay/pull/1", None),
    ]
