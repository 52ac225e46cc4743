"""Dumps into a real SQLite file: merging, repeating, rebuilding and forgetting."""

import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prcite_index import PrciteError
from prcite_index.sources.parsing import as_json
from prcite_index.store import vectors
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index, writing
from prcite_index.updates import embedding, forgetting, ingest
from tests.builders import FIXTURES, ROOT, comment, index, jsonl, merged, page, rest, review, write


def records(data):
    with closing(open_index(data)) as db:
        catalog = Catalog(db, EVERY_REPOSITORY)
        return {entry.key: entry.pull for entry in catalog.by_ids(catalog.ids())}


def only(data):
    (pull,) = records(data).values()
    return as_json(pull)


def count(data, table):
    with closing(open_index(data)) as db:
        return db.table(table).count


def forget(data, target):
    with writing(data) as db:
        forgetting.forget(db, str(target))


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def add(tmp_path, data):
    return lambda name, content, **options: index(data, write(tmp_path, name, content), **options)


def test_indexing_twice_changes_nothing(data):
    def dump():
        with closing(sqlite3.connect(data / "index.db")) as connection:
            return list(connection.iterdump())

    assert index(data, ROOT / "examples", FIXTURES).counts == {"new": 35}
    before = dump()
    assert index(data, ROOT / "examples", FIXTURES).counts == {"unchanged": 35}
    assert dump() == before


def test_the_report_tells_new_updated_unchanged_and_skipped(add):
    add("old.jsonl", jsonl(rest(1), rest(2)))
    report = add("z-new.jsonl", jsonl(rest(1), merged(2), rest(3)) + "{oops\n")
    assert report.counts == {"unchanged": 1, "updated": 1, "new": 1}
    assert [(skip.source, skip.line) for skip in report.skipped] == [("z-new.jsonl", 4)]


def test_the_newest_wins_and_a_thin_sighting_blanks_nothing(add, data):
    add(
        "new.json",
        {
            "number": 12,
            "url": rest()["html_url"].upper().replace("HTTPS", "https"),
            "title": "Retry twice",
            "updatedAt": "2024-06-01T00:00:00Z",
        },
    )
    add("old.json", rest(labels=[{"name": "bug"}]))
    record = only(data)
    assert (record["title"], record["former_titles"], record["author"], record["labels"]) == (
        "Retry twice",
        ["Retry on timeout"],
        "dev-a",
        ["bug"],
    )


@pytest.mark.parametrize("cut", range(2, 8))
def test_a_whole_page_replaces_one_that_was_read_half_written(add, data, cut):
    add("page.txt", page()[:-cut])
    add("page.txt", page())
    assert only(data)["description"] == "Send it again."


def test_only_a_complete_newer_list_removes_items(add, data):
    add("a.json", rest(labels=[{"name": "bug"}], comment_regular_data=[comment("rev-a", "First.")]))
    add(
        "b.json",
        {"pull_request": rest(updated_at="2024-03-01T00:00:00Z", labels=[]), "comment": comment("rev-b", "Second.", 9)},
    )
    record = only(data)
    assert (record["labels"], [said["body"] for said in record["comments"]]) == ([], ["First.", "Second."])


def test_evidence_of_landing_beats_a_newer_closed(add, data):
    add("page.txt", page("| This pull request has been merged in abc1234. |"))
    add("export.json", rest(state="closed", updated_at="2025-01-01T00:00:00Z"))
    assert (only(data)["outcome"], only(data)["merge_commit"]) == ("merged", "abc1234")


@pytest.mark.parametrize(
    ("text", "joins"),
    [
        (page(), True),
        (page(title="Something else #12"), False),
        (page("| This pull request has been merged in c000000. |", title="An older title #12"), True),
    ],
)
def test_a_page_with_no_repository_joins_only_on_a_second_proof(add, data, text, joins):
    add("page.txt", text)
    add("export.json", merged())
    assert sorted(pull.name for pull in records(data).values()) == ["#12", "acme/relay#12"][joins:]


def test_a_page_adds_who_merged_to_an_export_that_knows_the_merge(add, data):
    add("export.json", merged())
    add("page.txt", page("| @dev-b merged this pull request in c000000. |"))
    assert (only(data)["merged_by"], only(data)["merge_commit"]) == ("dev-b", merged()["merge_commit_sha"])


def test_a_page_that_fits_two_repositories_joins_neither(add, data):
    add("page.txt", page())
    add("export.jsonl", jsonl(rest(), rest(repo="acme/dock")))
    assert len(records(data)) == 3


def test_a_repo_hint_moves_a_page_and_is_kept(add, data):
    add("page.txt", page())
    add("page.txt", page(), repo="acme/dock")
    add("page.txt", page())
    add("named.json", rest(34), repo="acme/dock")
    assert sorted(pull.name for pull in records(data).values()) == ["acme/dock#12", "acme/relay#34"]


def test_nightly_dumps_do_not_pile_up(add, data):
    for day in range(10, 15):
        add(
            f"{day}.json",
            rest(
                updated_at=f"2024-01-{day}T00:00:00Z",
                comment_regular_data=[comment("rev-a", "Hm.", past) for past in range(4, day)],
            ),
        )
    assert (count(data, "sightings"), len(only(data)["comments"])) == (1, 10)


SIGHTINGS = [
    page("rev-a\napproved these changes\nJan 4, 2024"),
    page("| This pull request has been merged in c000000. |", title="An older title #12"),
    page(title="Unrelated #12", state="Open"),
    rest(review_data=[review("rev-a", "APPROVED")], labels=[{"name": "bug"}]),
    rest(title="Same time, other title", milestone={"title": "v1"}),
    rest(updated_at="2024-01-05T00:00:00Z", review_data=[review("rev-a", "APPROVED")], labels=[]),
    merged(milestone=None),
    merged(body=None, updated_at="2024-05-01T00:00:00Z"),
    rest(repo="acme/dock", title="Another project"),
    {"pull_request": rest(), "comment": comment("rev-b", "Why?")},
    {"number": 12, "title": "Retry on timeout", "state": "closed"},
]


@given(st.lists(st.sampled_from(range(len(SIGHTINGS))), min_size=2, max_size=7, unique=True))
def test_the_result_is_the_same_in_every_order(tmp_path_factory, order):
    folder = tmp_path_factory.mktemp("orders")
    files = [write(folder, f"dumps/{position}", SIGHTINGS[position]) for position in order]
    for file in files:
        index(folder / "one-by-one", file)
    index(folder / "together", folder / "dumps")
    assert records(folder / "one-by-one") == records(folder / "together")


def test_rebuild_needs_no_dumps(tmp_path, data):
    index(data, shutil.copytree(ROOT / "examples", tmp_path / "dumps"))
    before = records(data)
    shutil.rmtree(tmp_path / "dumps")
    with writing(data) as db:
        db.table("records").delete_where()
        assert ingest.rebuild(db) == 32
        assert len(Catalog(db, EVERY_REPOSITORY).holding(["jitter"])) == 1
    assert records(data) == before


def test_unchanged_text_is_not_embedded_again(add, data, embedder):
    add("a.jsonl", jsonl(rest(1), rest(2, "Cap the queue")), embedder=embedder)
    add("b.jsonl", jsonl(merged(1), merged(2, "Cap the queue at ten")))
    with writing(data) as db:
        assert vectors.count(db, embedder.name) == 1
        assert embedding.embed_pending(db, embedder) == 1
        assert db.table("vectors").count == 2


@pytest.mark.parametrize(
    "target", ["12", "relay#12", "https://github.com/acme/relay/pull/12", "acme/relay", "secret.json"]
)
def test_forget_erases_and_survives_a_rescan(tmp_path, data, embedder, target):
    write(tmp_path, "dumps/secret.json", rest(title="Rotate xyzzyplugh", body="The key is xyzzyplugh."))
    write(tmp_path, "dumps/other.json", rest(34, repo="acme/dock"))
    index(data, tmp_path / "dumps", embedder=embedder)
    with closing(open_index(data)) as db:
        (payload,) = db.execute("SELECT payload FROM sightings WHERE number = 12").fetchone()
    assert b"xyzzyplugh" in zlib.decompress(payload)

    forget(data, target)
    stored = b"".join(path.read_bytes() for path in data.iterdir())
    assert b"xyzzyplugh" not in stored
    assert payload not in stored
    assert count(data, "vectors") == 1
    assert index(data, tmp_path / "dumps").forgotten == 1
    assert only(data)["number"] == 34


def test_a_forgotten_pr_does_not_come_back_as_a_page_until_allowed(add, data):
    add("export.json", rest())
    forget(data, "acme/relay#12")
    add("page.txt", page())
    assert not records(data)
    with writing(data) as db:
        forgetting.allow_again(db, "acme/relay#12")
    assert add("export.json", rest()).counts == {"new": 1}


def test_forgetting_a_file_keeps_what_others_say(add, data, tmp_path):
    add("export.json", rest())
    add("page.txt", page("rev-a\napproved these changes\nJan 4, 2024"))
    forget(data, tmp_path / "page.txt")
    assert (only(data)["author"], only(data)["approvers"]) == ("dev-a", None)


@pytest.mark.parametrize(
    ("target", "message"),
    [("12", "acme/dock#12 or acme/relay#12"), ("99", "not in the index"), ("nothing.txt", "no PR, repository or file")],
)
def test_forget_never_guesses(add, data, target, message):
    add("export.jsonl", jsonl(rest(), rest(repo="acme/dock")))
    with pytest.raises(PrciteError, match=message):
        forget(data, target)
    assert len(records(data)) == 2
