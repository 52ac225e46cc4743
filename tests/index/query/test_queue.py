"""The review queue, and the links that lists filter by."""

from contextlib import closing

import pytest

from prcite_index.query.execute import execute
from prcite_index.query.syntax import parse
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index, writing
from prcite_index.updates import forgetting, linking
from tests.builders import comment, index, jsonl, merged, rest, review, write

HEAD, OLDER = "b" * 40, "c" * 40
RELEASE = {"base": {"ref": "release-1.4", "repo": {"full_name": "acme/relay"}}}


def reviewed(number, *reviews, title="Retry on timeout", labels=(), **fields):
    thread = {"reviews": list(reviews), "comments": [], "labels": [{"name": name} for name in labels]}
    return rest(number, title, **thread | {"head": {"ref": "retry", "sha": HEAD}} | fields)


def approval(login="bo", commit=HEAD, day=4):
    return review(login, "APPROVED", day, commit_id=commit)


def result(data, query):
    with closing(open_index(data)) as db:
        return execute(parse(query), Catalog(db, EVERY_REPOSITORY))


def numbers(data, query):
    return [entry.pull.number for entry in result(data, f"{query} limit:25").entries]


def indexed(folder, *rows):
    index(folder / "data", write(folder, f"{rows[0]['number']}.jsonl", jsonl(*rows)))
    return folder / "data"


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    nit = comment("cy", "Why twice?", 6, path="a.go", diff_hunk="@@")
    return indexed(
        tmp_path_factory.mktemp("queue"),
        reviewed(1, approval(), approval("cy", day=5)),
        reviewed(2, comments=[comment("bo", f"ACK {HEAD[:9]}")], labels=["needs backport", "needs review"]),
        reviewed(3, approval(commit=OLDER)),
        reviewed(4, approval(), draft=True),
        reviewed(5, approval(), comments=[comment("cy", "NACK, this loses messages.")]),
        reviewed(6, approval(), review("cy", "CHANGES_REQUESTED", 5)),
        reviewed(7, approval(), mergeable_state="dirty"),
        reviewed(8, approval(), labels=["do not merge"]),
        reviewed(9, approval(), body="Depends on #3."),
        reviewed(10, approval(), title="WIP: retry"),
        reviewed(11, review("cy", "CHANGES_REQUESTED", 5), comments=[comment("dev-a", "Done.", 6)]),
        reviewed(12, review_comments=[nit]),
        reviewed(13, approval("cy", day=6), review_comments=[nit]),
        reviewed(14, labels=["waiting for author"]),
        merged(15, reviews=[approval()], head={"ref": "retry", "sha": HEAD}),
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("is:ready", [1, 13, 2]),
        ("is:ready current-acks:>=2", [1]),
        ("is:waiting-on-author", [14, 12, 7, 6]),
        ("is:open current-acks:0 acks:1", [3]),
        ("is:for-backport", [2]),
    ],
)
def test_the_queue(queue, query, expected):
    assert numbers(queue, query) == expected


def test_a_list_is_sorted_by_whether_a_pr_has_something(queue):
    assert numbers(queue, "is:open sort:review:changes_requested")[:3] == [11, 6, 14]


def test_the_backlog_over_time_agrees_with_that_of_each_day(tmp_path):
    late = dict.fromkeys(("merged_at", "closed_at", "updated_at"), "2024-04-02T00:00:00Z")
    data = indexed(tmp_path, rest(1), merged(2), merged(3, **late), rest(4, created_at="2024-03-31T23:00:00Z"))
    groups = result(data, "measure:count group:open-on/month").groups
    ends = ("2024-01-31", "2024-02-29", "2024-03-31", "2024-04-30")
    assert [group.value for group in groups] == [result(data, f"open-on:{day}").total for day in ends] == [3, 2, 3, 2]


def test_without_reviews_nothing_is_said_of_readiness(tmp_path):
    data = indexed(tmp_path, rest(1), merged(2), merged(3), merged(4))
    assert result(data, "is:ready").blind_to == "is:ready"


def test_links_hold_whichever_pr_arrives_first_and_follow_its_changes(tmp_path):
    backport = rest(20, "[Backport release-1.4] Retry on timeout", body="Backport of #12.", **RELEASE)
    data = indexed(tmp_path, backport, merged(21, 'Revert "Log less"', body="Reverts #13"))
    indexed(tmp_path, merged(12), merged(13, "Log less"), merged(14, "Log more"))
    assert (numbers(data, "has:backports"), numbers(data, "has:backported-in")) == ([20], [])
    assert (numbers(data, "has:reverts"), numbers(data, "has:reverted-by")) == ([21], [13])
    indexed(tmp_path, merged(20, backport["title"], body="Backport of #12.", **RELEASE))
    assert numbers(data, "has:backported-in") == [12]
    with writing(data) as db:
        forgetting.forget(db, "21")
    assert numbers(data, "has:reverted-by") == []


def test_a_thread_may_tell_of_the_backport(tmp_path):
    told = merged(12, comments=[comment("bo", "Backported to 1.4 in #20.")])
    assert numbers(indexed(tmp_path, told, merged(20, "Fixes", **RELEASE)), "has:backported-in") == [12]


def test_links_that_a_killed_run_left_undone_are_unknown_until_the_next(tmp_path, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(linking, "link_changed", lambda db: None)
        data = indexed(tmp_path, merged(13, "Log less"), merged(21, "Undo it", body="Reverts #13"))
    assert result(data, "no:reverted-by").blind_to == "reverted-by"
    indexed(tmp_path, merged(30))
    assert numbers(data, "has:reverted-by") == [13]
