"""From words to a condition on one PR."""

from datetime import date

import pytest

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Check
from prcite_bot.plan.yes_no import read_check
from prcite_index.query.expr import conjuncts
from prcite_index.query.syntax import parse


@pytest.mark.parametrize(
    ("turns", "number", "condition"),
    [
        (["did #112 land?"], 112, "is:merged"),
        (["wasn't #112 merged into main?"], 112, "is:merged base:main"),
        (["is #112 in main yet"], 112, "is:merged base:main"),
        (["#130 is for 1.6, right?"], 130, "milestone:v1.6"),
        (["is #130 for 9.9?"], 130, "milestone:9.9"),
        (["did tomas ack #130"], 130, "acked-by:tomas-lindqvist"),
        (["was #112 approved by mira or hana"], 112, "acked-by:mira-okafor,hana-novak"),
        (["is jun one of the reviewers of #113?"], 113, "reviewed-by:jun-takeda"),
        (["could you tell me whether #112 has the bug label"], 112, "label:bug"),
        (["is #112 bigger than 100 lines"], 112, "size:>100"),
        (["was #112 merged before April 2025"], 112, "is:merged merged:<2025-04"),
        (["does #113 replace #109"], 113, "replaces:acme/relay#109"),
        (["was #109 superseded by #113?"], 109, "replaced-by:acme/relay#113"),
        (["was #118 opened before #112 was merged"], 118, "created:<acme/relay#112/merged"),
        (["do #112 and #116 have the same author"], 112, "author:=acme/relay#116"),
        (["were #112 and #116 merged on the same day?"], 112, "is:merged merged:=acme/relay#116"),
        (["is #113 the replacment for #109"], 113, "replaces:acme/relay#109"),
        (["I lost track of #112 over the summer, did it ever make it in?"], 112, "is:merged"),
        (["I saw #130 today, is it still open?"], 130, "is:open"),
        (["we came across #112 in 2024. Was it merged?"], 112, "is:merged"),
        (["wait was #130 for 1.6"], 130, "milestone:v1.6"),
        (["was it hana-novak who wrote #112?"], 112, "author:hana-novak"),
        (["is mira the one who merged #112"], 112, "is:merged merged-by:mira-okafor"),
        (["does #112 target release-1.4"], 112, "base:release-1.4"),
        (["did #112 get merged during 2024?"], 112, "is:merged merged:2024"),
        (["does #104 fix #83?"], 104, "closes:83"),
        (["did #112 land?", "did tomas review it"], 112, "reviewed-by:tomas-lindqvist"),
    ],
)
def test_a_yes_or_no_question_is_a_check(plan, turns, number, condition):
    made = plan(*turns)
    (check,) = made.asks
    assert made.pulls[0].value.rpartition("#")[2] == str(number)
    assert set(conjuncts(check.where)) == set(conjuncts(parse(condition).where))


@pytest.mark.parametrize(
    "masked",
    [
        "who approved #N",
        "labels on #N?",
        "is #N merged or closed?",
        "are the acks on #N current?",
        "is #N in 1.5?",
        "did #N break anything?",
        "does #N have docs?",
        "did tomas like #N",
        "is tomas against #N",
        "is #N about retries?",
    ],
)
def test_other_questions_are_no_checks(catalog, masked):
    assert read_check(masked, catalog.by_number(130)[0].pull, [], catalog, date(2025, 7, 10)) is None


def test_each_of_two_questions_is_planned(plan):
    made = plan("is #138 a draft, and did anyone replace it?")
    assert (made.asks[0], made.asks[1].intent) == (Check(parse("is:draft").where), Intent.SUCCESSORS)
