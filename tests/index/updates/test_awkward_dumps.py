"""Dumps with dates in the future, thousands of events of one PR, or millions of useless rows."""

import gzip
import json
from contextlib import closing

import pytest

from prcite_index.derive import merge
from prcite_index.sources import junk
from prcite_index.store import sightings
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from prcite_index.store.histories import histories
from prcite_index.updates import ingest
from tests.builders import comment, index, jsonl, merged, page, read, rest, write
from tests.repos import Repo

FUTURE = "2099-01-01T00:00:00Z"


def only(data):
    with closing(open_index(data)) as db:
        catalog = Catalog(db, EVERY_REPOSITORY)
        (entry,) = catalog.by_ids(catalog.ids())
        return entry.pull


@pytest.mark.parametrize(
    "dated",
    [
        rest(updated_at=FUTURE),
        rest(updated_at=None, created_at="9999-12-31T23:59:59Z"),
        rest(updated_at=None, comment_regular_data=[comment("rev-a", "Hm.", created_at=FUTURE)]),
        page("rev-a\napproved these changes\nJan 4, 2099", state="Open"),
    ],
)
def test_a_date_in_the_future_masks_no_later_dump(tmp_path, dated):
    later = rest(state="closed", updated_at="2024-03-01T00:00:00Z")
    index(tmp_path, write(tmp_path, "wrong", dated), write(tmp_path, "right", later))
    assert (only(tmp_path).outcome, only(tmp_path).as_of) == ("closed", later["updated_at"])


def test_a_merge_in_the_future_is_a_merge_with_no_date(one):
    pull = one(merged(merged_at=FUTURE))
    assert (pull.outcome, pull.merged_at, "merged_at" in pull.complete) == ("merged", None, False)


def test_a_commit_in_the_future_dates_neither_its_pr_nor_its_clone(tmp_path):
    repo = Repo.new(tmp_path / "relay")
    repo.tag("v1.0")
    repo.commit("Cap the queue (#40)", GIT_COMMITTER_DATE=FUTURE, GIT_AUTHOR_DATE=FUTURE)
    index(data := tmp_path / "data", repo.path)
    with closing(open_index(data)) as db:
        (history,) = histories(Catalog(db, EVERY_REPOSITORY))
    assert (only(data).outcome, only(data).as_of, history.summary.as_of < "2090") == ("merged", None, True)


def test_a_trend_survives_the_year_9999(engine_over):
    engine = engine_over(rest(1), rest(2, created_at="9999-12-31T23:59:59Z"), vectors=False)
    answer = engine.answer("PRs opened per month").as_json()
    assert (answer["groups"], answer["as_of"]) == ([{"key": "2024-01", "value": 1}], "2024-01-03")


def events(count, **fields):
    for at in range(count):
        time = f"2024-01-05T00:{at // 60:02}:{at % 60:02}Z"
        said = comment("rev-a", f"Point {at}.", id=at + 1, created_at=time)
        yield {"pull_request": rest(updated_at=time, **fields), "comment": said if at % 3 else None}


@pytest.mark.parametrize("fields", [{}, {"html_url": None}], ids=["named", "with no repository"])
def test_the_work_on_one_prs_events_is_linear(tmp_path, monkeypatch, fields):
    """Counted in calls, which unlike time don't depend on the machine's load."""
    calls = []

    def count(holder, name):
        counted = getattr(holder, name)
        monkeypatch.setattr(holder, name, lambda *given: calls.append(name) or counted(*given))

    monkeypatch.setattr(ingest, "_BATCH_ROWS", 10)
    for spot in ((merge, "_identities"), (merge, "proofs_of"), (merge._Cover, "covers"), (sightings, "read_pull")):
        count(*spot)
    work = {}
    for size in (60, 480):
        calls.clear()
        index(data := tmp_path / str(size), write(tmp_path, "events.jsonl", jsonl(*events(size, **fields))))
        work[size] = len(calls) / size
        assert len(only(data).comments) == size * 2 // 3
    assert work[480] < 2 * work[60]


@pytest.mark.parametrize(
    ("start", "row"),
    [
        *((jsonl(rest(1), rest(1)), row) for row in ("\n", "{}\n", '{"number":\n', '{"number":"x","title":"a"}\n')),
        *((f"[{json.dumps(rest(1))},", row) for row in ("0,", "[],", "{},")),
        (f'{{"pulls": [{json.dumps(rest(1))},', '{"a":1},'),
        *(("number,title\n1,Retry\n", row) for row in ("\n", ",\n", "x\n", "x,y\n")),
    ],
)
def test_reading_stops_at_the_limit_of_useless_rows(tmp_path, monkeypatch, start, row):
    monkeypatch.setattr(junk, "JUNK_LIMIT", 50)
    found, skipped = read(write(tmp_path, "dump.gz", gzip.compress((start + row * 5000).encode())))
    assert ([pull.number for pull in found], len(skipped) < 60) == ([1], True)
    assert "limit of 50; the rest of the file was not read" in skipped[-1]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(jsonl(rest(number)) for number in range(1, 101)),
        jsonl(*({"number": at, "title": "Why?", "state_reason": None} for at in range(1, 200)), rest(100)),
        jsonl(*({"type": "WatchEvent", "actor": "x" * 200} for _ in range(200)), rest(100)),
        [rest(number, reactionGroups=[{"content": "EYES"}] * 8) for number in range(1, 101)],
    ],
    ids=["double spacing", "issues", "events", "small parts"],
)
def test_what_real_dumps_hold_besides_prs_is_within_that_limit(tmp_path, monkeypatch, content):
    monkeypatch.setattr(junk, "JUNK_LIMIT", 50)
    assert read(write(tmp_path, "dump", content))[0][-1].number == 100


def test_a_page_of_a_million_lines_is_refused_unread(tmp_path):
    found, (skip,) = read(write(tmp_path, "page.txt", page("x\n" * 1_000_000)))
    assert (found, "more lines and tags than the limit" in skip) == ([], True)
