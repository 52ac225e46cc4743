"""Each run fetches what the index lacks, and no more, however the earlier ones ended."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from prcite_index.store import syncs
from prcite_index.store.syncs import timestamp
from prcite_index.updates import forgetting
from tests.github_stand_in import NOT_FOUND, Fails, hour

COUNT = 130
ALL = list(range(1, COUNT + 1))


@pytest.fixture
def pulls(github, relay):
    return {number: github.pull(relay, number) for number in ALL}


def interrupt(github, data, after, **options):
    def fault(_variables):
        if len(github.requests) > after:
            raise KeyboardInterrupt

    github.fault = fault
    with pytest.raises(KeyboardInterrupt):
        data.sync(**options)
    github.fault = lambda _: None


def test_the_last_updated_come_first_and_the_progress_reaches_its_end(github, data, pulls):
    shown, began = [], timestamp()
    assert data.sync(progress=lambda *step: shown.append(step)).counts == {"new": COUNT}
    assert github.fetched == ALL[::-1]
    assert shown[:3] == [(0, COUNT), (20, COUNT), (40, COUNT)]
    assert shown == sorted(shown) and shown[-1][0] == shown[-1][1]
    assert data.status.synced_at >= began and data.status.failure is None


def test_later_runs_fetch_only_what_changed(github, relay, data, pulls):
    data.sync()
    assert not data.sync().counts and len(github.requests) == 3
    pulls[3].update(title="Retitled", updatedAt=hour(200))
    github.pull(relay, 131, updatedAt=hour(COUNT).replace("10:00:00", "09:55:00"))  # it reached the list late
    assert data.sync().counts == {"updated": 1, "new": 1}
    assert (github.fetched, data.pull(3).title.value) == ([3, 131], "Retitled")


def test_a_second_change_within_one_second_is_not_missed(github, relay, data):
    pull = github.pull(relay, 1, updatedAt=timestamp())
    data.sync()
    pull["title"] = "Retitled"
    assert data.sync().counts == {"updated": 1}


def test_a_time_in_the_future_does_not_hide_what_comes_before_it(github, relay, data):
    github.pull(relay, 1, updatedAt="2999-01-01T00:00:00Z")
    data.sync()
    github.pull(relay, 2, updatedAt=timestamp())
    data.sync()
    assert data.numbers == [1, 2]


def test_a_repository_with_no_prs_is_synced(github, relay, data):
    assert not data.sync().counts and data.status.synced_at
    github.pull(relay, 1)
    assert data.sync().counts == {"new": 1}


@pytest.mark.parametrize("after", [1, 2, 4, 7, 9])
def test_an_interrupted_run_resumes_without_a_gap_or_a_second_fetch(github, data, pulls, after):
    interrupt(github, data, after)
    stored = data.numbers
    assert len(stored) < COUNT and not any(status.synced_at for status in syncs.statuses(data.db))
    for number in (5, 125):
        pulls[number].update(title="Retitled", updatedAt=hour(200 + number))
    data.sync()
    assert sorted(github.fetched) == sorted({*ALL} - {*stored} | {5, 125})
    assert data.numbers == ALL and data.pull(5).title.value == data.pull(125).title.value == "Retitled"


def test_an_interrupted_later_run_resumes_too(github, data, pulls):
    data.sync()
    for number in range(1, 51):
        pulls[number].update(title="Retitled", updatedAt=hour(200 + number))
    interrupt(github, data, 3)
    assert data.sync().counts == {"updated": 30}
    assert list(data.titles.values()).count("Retitled") == 50


def test_a_pr_that_moves_up_the_list_during_a_run_is_in_that_run(github, data, pulls):
    github.fault = lambda _: pulls[2].update(updatedAt=hour(300)) if len(github.requests) == 3 else None
    assert data.sync().counts == {"new": COUNT}


def test_since_limits_the_work_and_an_earlier_one_fills_in(github, data, pulls):
    data.sync(since=date(2024, 1, 5))
    assert (data.numbers, data.status.since) == (ALL[95:], "2024-01-05")
    data.sync(since=date(2024, 1, 6))
    assert (github.fetched, data.status.since) == ([], "2024-01-05")
    interrupt(github, data, 3, since=date(2024, 1, 3))
    assert data.status.since == "2024-01-05"
    data.sync(since=date(2024, 1, 3))
    assert (data.numbers, data.status.since) == (ALL[47:], "2024-01-03")
    data.sync()
    assert (sorted(github.fetched), data.status.since) == (ALL[:47], None)


def test_what_a_later_since_skipped_is_not_taken_for_synced(github, data, pulls):
    data.sync()
    pulls[1].update(title="Skipped", updatedAt=hour(200))
    pulls[2].update(updatedAt=hour(400))
    data.sync(since=date(2024, 1, 15))
    assert (github.fetched, data.status.since) == ([2], "2024-01-15")
    data.sync()
    assert github.fetched == [1]


def test_a_blank_in_the_list_is_looked_at_again_but_not_for_ever(github, data, pulls):
    pulls[7]["blank"] = pulls[8]["blank"] = Fails()
    data.sync()
    assert data.status.synced_at is None
    del pulls[7]["blank"]
    assert data.sync().counts == {"new": 1}
    for _ in range(3):
        data.sync()
    assert len(github.requests) == 3 and data.status.synced_at


def test_a_pr_that_github_fails_to_give_is_asked_for_again_with_growing_pauses(github, data, pulls, monkeypatch):
    pulls[7]["fails"] = pulls[9]["fails"] = Fails()
    assert data.sync().missing == data.status.missing == (7, 9)
    for asked in ([9, 7], []):
        data.sync()
        assert github.fetched == asked
    pulls[7]["fails"], pulls[9]["fails"] = None, NOT_FOUND  # it was deleted
    monkeypatch.setattr(
        "prcite_index.updates.sync.timestamp",
        lambda by=timedelta(), start=None: timestamp(by + timedelta(hours=1), start),
    )
    report = data.sync()
    assert (report.counts, report.missing) == ({"new": 1}, ())


def test_two_syncs_at_once_fetch_each_pr_once(github, data, pulls):
    both_began, asked = threading.Barrier(2), []

    def fault(variables):
        asked.extend(variables.get("ids", ()))
        if "owner" in variables:
            both_began.wait(60)

    github.fault = fault
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(data.sync, ["acme/relay", "ACME/Relay"]))
    assert sorted(report.counts.total() for report in reports) == [0, COUNT]
    assert len(asked) == COUNT and data.numbers == ALL


def test_a_missing_pr_that_is_forgotten_is_no_longer_waited_for(github, relay, data):
    pull = github.pull(relay, 1)
    data.sync()
    pull.update(updatedAt=hour(5), fails=Fails())
    assert data.sync().missing == (1,)
    forgetting.forget(data.db, "1")
    assert data.sync().missing == data.status.missing == ()
