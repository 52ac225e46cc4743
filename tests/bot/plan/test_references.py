import pytest

from prcite_bot.plan.plans import Lookup, Search
from prcite_bot.plan.references import find_references
from tests.builders import merged, rest


@pytest.mark.parametrize(
    ("question", "certain"),
    [
        ("who signed off on #4821?", ["#4821"]),
        ("is PR 77 a follow-up to pull request #75", ["#77", "#75"]),
        ("pr#5, relay#6 and acme/dock#7", ["#5", "relay#6", "acme/dock#7"]),
        ("did <https://github.com/acme/relay/pull/912/files> land", ["acme/relay#912"]),
        ("d31415926?", ["D31415926"]),
        ("what about `#12`", ["#12"]),
        ("who wrote #12?\n```\nx = 1 #34\n```", ["#12"]),
        ("who wrote #12? `x = 1 #34`", ["#12"]),
        ("which PR set the border to #12ab9f?", []),
        ("is there an issue #12 resolves", ["#12"]),
        ("colour #000034", []),
        ("which PR mentions https://example.org/guide#12", []),
        ("crash:\n#1 0x55d1 in pool_get pool.c:40\n#2 0x55d2 in main", []),
        ("bad argument #1 to 'insert'", []),
    ],
)
def test_certain_references(question, certain):
    assert [reference.text for reference in find_references(question) if reference.certain] == certain


@pytest.mark.parametrize(
    "question",
    ["is it in 1.12", "error 404 on port 8080", "took 300 ms", "12 * 34", "last 30 days", "x86_64", "pool.c:40"],
)
def test_measurements_are_not_even_candidates(question):
    assert not [reference for reference in find_references(question) if reference.kind == "number"]


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("who wrote 12", [12]),
        ("merge commit for 34", [34]),
        ("what files did 34 touch", [34]),
        ("who wrote #12? asked in <#123456789012345678>", [12]),
        ("<@123456789012345678> <@&123456789012345678> who wrote #12?", [12]),
        ("https://github.com/acme/relay/pull/12#issuecomment-34 #12", [12]),
        ("who wrote #12?\n```\nx = 1 #34\n```", [12]),
        ("who wrote #12 and #34", [12, 34]),
    ],
)
def test_the_prs_that_a_question_is_about(engine_over, question, numbers):
    answer = engine_over(rest(12), rest(34, "Cap the queue"), vectors=False).answer(question)
    assert isinstance(answer.context.plan, Lookup)
    assert [pull.number for pull in answer.pulls] == numbers


@pytest.mark.parametrize(
    "question",
    [
        "which PR set the border to #12ab9f?",
        "which PR set the colour #000034",
        "which PR mentions https://example.org/guide#12",
        "swift 12 won't link on my laptop, any fix?",
    ],
)
def test_look_alikes_run_as_searches(engine_over, question):
    answer = engine_over(rest(12), rest(34, "Cap the queue"), vectors=False).answer(question)
    assert isinstance(answer.context.plan, Search)


def test_a_year_is_no_pr(engine_over):
    assert engine_over(merged(12), rest(2024), vectors=False).answer("how many PRs got merged in 2024").total == 1
