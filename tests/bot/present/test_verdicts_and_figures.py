"""How a yes or a no, a list and a figure read."""

import re

import pytest

from prcite_bot.present.model import plain_words
from prcite_bot.present.restating import describe
from prcite_bot.present.sources import heading_of
from prcite_index.query.syntax import parse


def plain(answer):
    return re.sub(r" \[\d+\]", "", answer.text)


@pytest.mark.parametrize(
    ("question", "start"),
    [
        (
            "did tomas ack 130",
            "Yes, tomas-lindqvist ACKed #130 on 2025-05-13, but not its latest push: that was c46f846",
        ),
        ("did tomas approve #135?", "No, tomas-lindqvist requested changes on #135"),
        ("did lucas review #112?", "No, lucas-abara left no comment or review on #112."),
        ("did priya review #112?", "No, priya-venkat opened #112"),
        ("was #116 merged into main", "No, #116 was merged into release-1.4, on 2025-03-12."),
        ("was #130 merged into main", "No, #130 is still open"),
        ("is #112 labelled docs?", "No, #112 is not labelled docs: it has the labels bug and delivery."),
        ("does #109 replace #113?", "No, it is the other way round: #109 was superseded by #113"),
        ("does #112 revert #107?", "No, neither #112 nor #107 says so."),
        ("did #112 land before #107?", "No, #112 was merged on 2025-03-05, and #107 was merged on 2025-02-"),
        ("did both #112 and #105 land?", "No, #105 was closed"),
        ("did #105 or #112 land?", "Yes, #112 was merged"),
        ("is #132 by hana-novak?", "The data doesn't say whether #132 is by hana-novak: it lacks the author."),
        ("who wrote #138, and is it a draft?", "#138 was opened by lucas-abara.\nYes, #138 is open, as a draft"),
        ("who wrote #112 and when was #107 opened", "#112 was opened by priya-venkat.\n#107 was opened on"),
        ("how many comments does #135 have?", "#135 has 2 comments, 1 of them on code"),
        ("PRs labelled securty-fix", 'There is no label "securty-fix" in the data; the nearest is security.\n0 PRs'),
        ("is:open project:acme/1", "I can't use project:acme/1: the data doesn't hold that."),
        ("does lucas-abara have any drafts?", "Yes, there is 1 draft PR by lucas-abara:"),
        ("has lucas-abara more than 9 open PRs?", "No, there "),
        ("are there any open PRs from 2019?", "No, the data shows 0 open PRs opened in 2019."),
        ("were #112 and #107 merged on the same day?", "No, #112 was merged on 2025-03-05, and #107"),
        ("biggest merged PR", '#107 "Move undeliverable messages to a dead-letter queue" is the largest of the 21'),
        ("did priya-venkat open more PRs than hana-novak", "Yes: priya-venkat has the higher number of PRs, 5"),
    ],
)
def test_the_answer_comes_first(examples, question, start):
    assert plain(examples.answer(question)).startswith(start)


@pytest.mark.parametrize(
    "question",
    [
        "open PRs that are drafts or labelled security",
        "how long do delivery PRs take to merge",
        "who reviews the most?",
        "merge rate per month",
        "bug vs feature PRs",
        "how many PRs do you have",
    ],
)
def test_an_answers_query_gives_the_same_figures(examples, question):
    first = examples.answer(question).as_json()
    again = examples.answer(first["query"]).as_json()
    assert first["total"]
    assert [again[key] for key in ("total", "value", "groups")] == [first[key] for key in ("total", "value", "groups")]


def test_what_is_not_understood_gets_no_figure_until_the_partial_reading_is_accepted(examples):
    declined = examples.answer("how many open PRs are from people in Portugal")
    assert (declined.status, declined.total, re.findall(r"\d", declined.text)) == ("unsupported", None, [])
    assert ('"people in Portugal"' in declined.text.partition("\n")[0], declined.offer) == (True, "open PRs")
    assert examples.answer("go ahead", declined.context).total == 9


def test_the_face_and_not_the_text_says_which_pr(examples):
    fixed, overview = examples.answer("what did #112 fix?"), examples.answer("#112")
    assert [line.partition(":")[0] for line in fixed.text.split("\n")[:2]] == ["Problem", "Fix"]
    assert heading_of(fixed) == "acme/relay#112 Fix connection pool leak on delivery timeout · merged 2025-03-05"
    assert ("Fix connection pool" in fixed.text, "Fix connection pool" in overview.text) == (False, True)
    assert heading_of(overview) is None


def test_a_repository_has_one_date(examples):
    assert len({examples.answer(text).as_of for text in ("is #130 open?", "who wrote #112", "open PRs")}) == 1


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("is:pr", "PRs in the index"),
        ("is:open -is:draft no:milestone", "open, non-draft PRs with no milestone"),
        ("is:closed is:unmerged closed:2024-03", "PRs closed in 2024-03 with no merge recorded"),
        ("label:a,b -label:c", "PRs labelled a or b and not labelled c"),
        ("author:x OR size:<50", "PRs that are either by x or with fewer than 50 lines changed"),
        ("-(is:merged base:main)", "PRs not (merged and targeting main)"),
        ("is:stale no:reviewed-by", "open PRs reviewed by nobody idle for more than 90 days"),
    ],
)
def test_a_filter_in_words(query, words):
    assert describe(parse(query).where) == words


def test_a_quote_is_shown_as_plain_words():
    raw = "**Note:** see [the guide](https://example.org/a) and https://github.com/acme/dock/pull/7#issuecomment-1"
    assert plain_words(raw) == "Note: see the guide and acme/dock#7"
