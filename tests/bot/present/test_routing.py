"""With the real model: does a question about one PR get the field that it wants, and only then?"""

import pytest

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Lookup
from tests.builders import converse


def asked_for(engine, *turns):
    plan = converse(engine, *turns).context.plan
    assert isinstance(plan, Lookup), plan
    return [ask.intent for ask in plan.asks]


@pytest.mark.parametrize(
    "question",
    [
        "did #112 add docs",
        "did #112 update the docs?",
        "did #112 drop libuv",
        "did #112 fix the build",
        "when was #112 load tested?",
        "what distro does the #112 author run",
    ],
)
def test_what_no_field_holds_is_looked_for_in_the_thread(examples, question):
    assert asked_for(examples, question) == [Intent.DETAIL]


@pytest.mark.parametrize(
    ("turns", "wanted"),
    [
        (["Should I brew coffee before reading the whole saga? How many comments are on #112?"], Intent.COMMENT_COUNT),
        (["For the header of my Debian patch queue: when was #112 opened?"], Intent.CREATED_AT),
        (["writing the changelog, what labels does #112 have"], Intent.LABELS),
        (["#115 says closed on the page, so what is its real state?"], Intent.STATUS),
        (["Oh, I noticed that #109 got closed. When did that happen?"], Intent.CLOSED_AT),
        (["when was #116 merged?", "which release branch did that one go to?"], Intent.BRANCH),
        (["who wrote #112?", "k and opened when"], Intent.CREATED_AT),
        (["I'd like #130 in this week. What is holding it up?"], Intent.PROGRESS),
    ],
)
def test_a_remark_beside_a_question_asks_nothing(examples, turns, wanted):
    assert asked_for(examples, *turns) == [wanted]


@pytest.mark.parametrize(
    "question", ["git blame shows me 3de57f8, where does it come from", "bisect gave 3de57f8, what is it"]
)
def test_how_a_commit_was_found_is_no_question_about_regressions(examples, question):
    text = examples.answer(question).text
    assert text.startswith("3de57f8 is the merge commit of #112")
    assert "shows nothing" not in text


def test_that_it_was_merged_does_not_say_why_a_part_was_rejected(examples):
    assert examples.answer("in #112, why did they reject the zeppelin and the submarine?").status == "not_recorded"


def test_a_stale_ack_is_not_a_stale_pr(examples):
    assert asked_for(examples, "Has jun-takeda's ACK on #130 gone stale?") == [Intent.FRESH_ACKS]


def test_the_problem_that_it_fixes_is_its_purpose_whatever_describes_the_problem(examples):
    answer = examples.answer("What customer-facing problem does #112 fix?")
    assert (answer.status, answer.as_json()["citations"][0]["field"]) == ("answered", "description")
