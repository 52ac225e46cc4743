"""Who should review a PR."""

from contextlib import ExitStack, closing

import pytest

from prcite_bot.present.model import Answer
from prcite_bot.present.suggestions import suggested_reviewers
from prcite_index.query.reviewers import suggest
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.builders import comment, index, jsonl, merged, rest, review, write


def about(files=(), labels=()):
    return {"files": [{"filename": path} for path in files], "labels": [{"name": name} for name in labels]}


def past(number, *reviewers, files=(), labels=(), **fields):
    reviews = [review(login, "APPROVED") for login in reviewers]
    return merged(number, **{"user": {"login": "dev-z"}, "reviews": reviews} | about(files, labels) | fields)


@pytest.fixture
def holding(tmp_path):
    """The PR #99 among some rows, and their catalog."""

    def build(*rows):
        index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*rows)))
        catalog = Catalog(held.enter_context(closing(open_index(tmp_path / "data"))), EVERY_REPOSITORY)
        return catalog.by_number(99)[0].pull, catalog

    with ExitStack() as held:
        yield build


def answer(pull, catalog):
    found = suggested_reviewers(pull, catalog)
    return Answer(found.status, tuple(found.lines))


def test_requests_come_first_then_files_then_labels(holding):
    asked = [{"login": "rev-asked"}, {"login": "Copilot"}]
    ours = rest(99, **about(["pool.c"], ["net"]), requested_reviewers=asked, reviews=[review("rev-done", "COMMENTED")])
    rows = [
        past(1, "rev-file", "rev-asked", "rev-done", "dev-a", "lint[bot]", files=["pool.c"]),
        past(2, "rev-label", labels=["net"]),
        past(3, labels=["net"], comments=[comment("rev-label", "ACK abc1234"), comment("passer-by", "Nice")]),
        past(4, "rev-other", files=["gui.c"], labels=["gui"]),
        past(5, "rev-elsewhere", files=["pool.c"], repo="acme/other"),
    ]
    said = answer(*holding(ours, *rows))
    assert said.text.split("\n") == [
        "rev-asked [1] was asked to review #99.",
        "rev-file [2] and rev-label [3] could review it too, going by the last year's reviews of the same files or"
        " labels:",
        "• rev-file reviewed #1 [2] (pool.c [4])",
        "• rev-label reviewed #3 [3] (net [5]) and #2 [6] (net [7])",
        "It has been reviewed by rev-done [8] already.",
    ]
    assert [(cited.number, cited.quote) for cited in said.markers][2] == (3, "ACK abc1234")


def test_a_rare_file_says_more_than_one_that_every_pr_touches(holding):
    busy = [past(number, f"rev-{number % 2}", files=["NEWS"]) for number in range(1, 7)]
    pull, catalog = holding(rest(99, **about(["NEWS", "pool.c"])), past(7, "rev-pool", files=["pool.c"]), *busy)
    assert suggest(pull, catalog, "2024-02-01")[0].login == "rev-pool"


@pytest.mark.parametrize(("now", "logins"), [("2024-01-03", []), ("2024-06-01", ["rev-a"]), ("2025-01-20", [])])
def test_only_the_year_before_counts(holding, now, logins):
    pull, catalog = holding(rest(99, **about(labels=["net"])), past(1, "rev-a", labels=["net"]))
    assert [one.login for one in suggest(pull, catalog, now)] == logins


@pytest.mark.parametrize(
    ("ours", "status", "words"),
    [
        (rest(99), "not_recorded", "neither its files nor a label"),
        (rest(99, **about(labels=["needs rebase"])), "not_recorded", "neither its files nor a label"),
        (rest(99, **about(labels=["gui"])), "not_recorded", "reviewed a PR with the same labels"),
        (merged(99, **about(labels=["net"])), "answered", "#99 needs no reviewer: it was merged on 2024-02-01"),
        (rest(99, state="closed", **about(labels=["net"])), "answered", "#99 needs no reviewer: it was closed"),
    ],
)
def test_nobody_is_suggested(holding, ours, status, words):
    said = answer(*holding(ours, past(1, "rev-a", labels=["net", "needs rebase"])))
    assert (said.status, words in said.text, "rev-a" in said.text) == (status, True, False)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("who should review #135?", "could review #135"),
        ("any thoughts on who I could get to look at #135?", "could review #135"),
        ("know a good reviewer for 135?", "could review #135"),
        ("who reviewed #135?", "#135 was reviewed by"),
        ("who has been reviewing #135?", "#135 was reviewed by"),
        ("who was asked to review #130?", "awaits a review from"),
    ],
)
def test_who_should_review_is_not_who_did(examples, question, words):
    assert words in examples.answer(question).text.split("\n")[0]
