"""Trends, default repositories, and the requests that can be typed."""

import pytest

from prcite_bot.present.model import Status
from tests.builders import comment, merged, rest

DOCK = {"repo": "acme/dock", "user": {"login": "dev-b"}}


def landed(number, day, **fields):
    return merged(number, **dict.fromkeys(("merged_at", "closed_at", "updated_at"), f"{day}T12:00:00Z") | fields)


@pytest.fixture
def history(engine_over):
    days = ["2024-11-30", "2025-01-01", "2025-01-31", "2025-03-15", "2025-05-02"]
    return engine_over(*(landed(20 + at, day) for at, day in enumerate(days)), rest(30, "Fix the weekly graph job"))


@pytest.mark.parametrize(
    ("question", "figures"),
    [
        ("merged PRs per month this year", "2025-01: 2 · 2025-02: 0 · 2025-03: 1 · 2025-04: 0 · 2025-05: 1 (part)"),
        ("monthly merges in 2024", "2024-11: 1 (part) · 2024-12: 0"),  # the dumps don't reach the months before
        ("how many PRs landed each year?", "2024: 1 · 2025: 4 (part)"),
        ("plot merged PRs by quarter", "2024 Q4: 1 · 2025 Q1: 3 · 2025 Q2: 1 (part)"),
        ("which year had the most PRs opened?", "2024: 6 · 2025: 0 (part)"),
    ],
)
def test_a_trend_gives_each_figure_in_its_text_and_its_chart(history, question, figures):
    answer = history.answer(question)
    assert (answer.chart.figures, answer.text.split("\n")[1]) == (figures, figures)
    assert sum(count for _, count in answer.chart.points) == answer.total


def test_a_trend_picks_its_step_and_can_be_followed_up(history):
    answer = history.answer("merged PRs over time")
    assert "in the week of" in answer.text
    assert history.answer("and per year?", answer.context).chart.points == (("2024", 1), ("2025", 4))
    assert len(history.answer("merged PRs per day").chart.points) == 60


@pytest.mark.parametrize(
    "question", ["how many PRs mention the weekly job?", "which PR fixed the weekly graph job?", "how many PRs landed?"]
)
def test_other_questions_get_no_chart(history, question):
    answer = history.answer(question)
    assert (answer.status, answer.chart) == (Status.ANSWERED, None)


def test_an_average_leaves_out_what_is_cut_short(history):
    answer = history.answer("merged PRs per month since 2025-01-15")
    assert answer.chart.partial == {0, 4}
    assert "the average of the 3 whole months is 0.3." in answer.text
    assert history.answer("by year", answer.context).total == answer.total == 3


@pytest.mark.parametrize(
    "question",
    [
        "cumulative merged PRs per month",
        "which day of the week has the most merged PRs?",
        "how many PRs were open each month this year?",
        "PRs opened and closed per month",
        "top authors per month",
    ],
)
def test_a_figure_that_cannot_be_worked_out_is_declined(history, question):
    answer = history.answer(question)
    assert (answer.text.startswith("I can't tell: I didn't understand"), answer.total) == (True, None)


def test_such_a_word_may_still_be_a_topic_and_the_largest_prs_are_no_people(engine_over):
    engine = engine_over(rest(12, "Take the median", additions=9, deletions=1), rest(13, additions=90, deletions=1))
    assert engine.answer("how many PRs mention the median?").total == 1
    assert [pull.number for pull in engine.answer("biggest PRs").pulls] == [13, 12]


def test_a_trend_says_when_the_dates_are_missing(engine_over):
    undated = [rest(number, created_at=None) for number in (12, 13)]
    assert engine_over(*undated).answer("PRs opened per month").status is Status.NOT_RECORDED


def test_a_default_repository_settles_only_what_a_question_leaves_open(engine_over):
    rows = merged(12), merged(13), merged(12, **DOCK), merged(20, "Paint the hull", body="It was rusty.", **DOCK)
    engine = engine_over(*rows)

    def ask(question, context=None):
        return engine.answer(question, context, home="github.com/acme/relay")

    def repo(question, context=None):
        return ask(question, context).pulls[0].repo

    assert [repo(text) for text in ("who wrote #12?", "who wrote dock#12?", "who wrote #12 in dock?")] == [
        "acme/relay",
        "acme/dock",
        "acme/dock",
    ]
    assert repo("who wrote it?", ask("what did dock#12 do?").context) == "acme/dock"
    assert [repo(f"which PR {did}?") for did in ("retried on timeout", "painted the hull")] == [
        "acme/relay",
        "acme/dock",
    ]
    assert ask("who wrote #20?").text.startswith("acme/relay#20 is not in the data")
    assert ask("how many PRs were merged?").text.startswith("2 merged PRs in acme/relay")
    assert repo("who wrote #12? it broke our dock") == "acme/relay"
    assert [pull.repo for pull in ask("who wrote #13 and dock#12?").pulls] == ["acme/relay", "acme/dock"]
    assert "in acme/relay mentioning" in ask("how many PRs mention dock?").text
    everywhere = ask("how many PRs were merged in all repos?")
    assert (everywhere.total, ask("and in 2024?", everywhere.context).total) == (4, 4)
    assert ask("more", ask("list the last 2 merged PRs in both repos").context).total == 4


@pytest.mark.parametrize(
    "question", ["similar PRs", "anything similar?", "PRs like #112", "show me PRs similar to 112"]
)
def test_similar_prs_can_be_asked_for_in_words(examples, question):
    answer = examples.answer(question, examples.answer("who wrote #112?").context)
    assert answer.text.startswith("The PRs that read most like #112")
    assert 112 not in [pull.number for pull in answer.pulls]
    assert examples.answer("who wrote the second one?", answer.context).pulls[0] == answer.pulls[1]


@pytest.mark.parametrize("more", ["show more", "next 5", "10 more please", "show the rest"])
def test_more_ends_with_the_list(examples, more):
    answer, seen = examples.answer("list the merged PRs"), []
    total = answer.total
    while answer.status is Status.ANSWERED:
        seen += [pull.number for pull in answer.pulls]
        answer = examples.answer(more, answer.context)
    assert (len(set(seen)), len(seen), answer.text) == (total, total, "There are no more results to show.")


@pytest.mark.parametrize(
    "question", ["which PR mentions quokkas?", "what PR talks about quokkas", "which PR is about quokkas"]
)
def test_one_pr_on_a_topic_is_searched_for_in_comments_too(engine_over, question):
    engine = engine_over(rest(12, comments=[comment("rev-a", "The quokkas still need a test.")]), rest(13, "Cap it"))
    answer = engine.answer(question)
    assert (answer.status, answer.pulls[0].number, answer.total) == (Status.ANSWERED, 12, None)
