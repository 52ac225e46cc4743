from datetime import date

import pytest

from prcite_bot.plan.plans import Await, Check, Search, Similar
from prcite_bot.plan.search_filters import with_filter
from prcite_bot.plan.searches import wanted_by
from prcite_index.query.expr import Query
from prcite_index.query.syntax import parse
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index


@pytest.mark.parametrize(
    ("question", "words", "seeks"),
    [
        ("which PR mentions quokkas?", "quokkas", "any"),
        ("any PR that talks about the retry budget", "retry budget", "any"),
        ("Hi! Could someone point me to the pull request that introduced dark mode?", "dark mode", "addition"),
        ("the XML exporter is gone, who got rid of it?", "the XML exporter is gone", "removal"),
        ("is anybody working on batch replay", "batch replay", "ongoing"),
        ("has sharding by topic ever been proposed", "sharding by topic", "attempt"),
        ("which PR fixed this: Cannot remove the last subscriber", "Cannot remove the last subscriber", "fix"),
        ("No retry when the endpoint is down", "No retry when the endpoint is down", "any"),
        ("pull based delivery", "pull based delivery", "any"),
    ],
)
def test_the_frame_of_a_search_says_what_it_seeks_and_is_left_out(question, words, seeks):
    wanted = wanted_by(question)
    assert (wanted.words, wanted.seeks) == (words, seeks)


def test_one_line_of_a_log_is_a_paste_and_a_complaint_is_not():
    assert wanted_by("relay: pool.go:88: Assertion `idle <= open' failed.").errors
    assert not wanted_by("deliveries fail after an hour").errors


@pytest.mark.parametrize(
    ("question", "rest", "condition"),
    [
        ("mira-okafor's old PR about signing", "PR about signing", "author:mira-okafor"),
        ("the closed 2025 PR for redis", "the PR for redis", "is:closed -is:merged created:2025"),
        ("the signing PR reviewed by jun-takeda", "the signing PR ", "reviewed-by:jun-takeda"),
        ("the redis PR that is still open", "the redis PR", "is:open"),
        ("pool leak base:main", "pool leak ", "base:main"),
        ("which PR keeps closed connections open", "which PR keeps closed connections open", None),
        ("the broker stops since yesterday", "the broker stops since yesterday", None),
    ],
)
def test_a_condition_counts_only_where_it_hangs_on_the_pr(examples_data, question, rest, condition):
    left, where = with_filter(question, Catalog(open_index(examples_data), EVERY_REPOSITORY), date(2025, 7, 10))
    assert (left.strip(), where) == (rest.strip(), parse(condition).where if condition else Query().where)


@pytest.mark.parametrize(
    ("question", "topic", "asked"),
    [
        ("who approved the token bucket PR?", "token bucket", "approvers"),
        ("who approved the PR that added rate limiting?", "rate limiting", "approvers"),
        ("why was redis closed", "redis", "why_closed"),
        ("is the TLS reload PR still a draft?", "TLS reload", parse("is:draft").where),
        ("who removed the XML exporter", "XML exporter", "author"),
        ("when did we drop gzip?", "gzip", None),
        ("how do I sign webhooks with HMAC", "sign webhooks with HMAC", None),
    ],
)
def test_a_topic_stands_where_a_number_would(examples, question, topic, asked):
    plan = examples.answer(question).context.plan
    assert plan.wanted.words.removeprefix("the ") == topic
    assert [ask.where if isinstance(ask, Check) else ask.intent for ask in plan.asks] == [asked] * bool(asked)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("mira-okafor's old PR about signing", Search),
        ("who wrote pool.release", Search),
        ("is there a fix for this? open PRs show the wrong webhook signature count", Search),
        ("I love the token bucket! Who do I thank for it?", Search),
        ("which PR dropped the fan/out code", Search),
        ("mira-okafor's PRs about signing", Query),
        ("who approved the security PR?", Search),
        ("the oldest open PR", Query),
        ("open PRs like #112", Similar),
        ("PRs like the token bucket PR", Similar),
        ("ping me when the TLS certificate reload PR lands", Await),
    ],
)
def test_one_pr_is_searched_for_and_many_are_listed(examples, question, kind):
    assert isinstance(examples.answer(question).context.plan, kind)


@pytest.mark.parametrize(
    ("question", "is_declined"),
    [
        ("compare the token bucket PR and #112", True),
        ("was the token bucket PR merged before #112?", True),
        ("is #112 bigger than the token bucket PR?", True),
        ("who wrote the token bucket PR #113?", False),
        ("does #109 matter after the token bucket PR landed?", False),
        ("who wrote #113 and the follow-up PR?", False),
    ],
)
def test_a_topic_beside_a_number_is_not_passed_over(examples, question, is_declined):
    assert examples.answer(question).text.startswith("For two PRs at once I need both numbers") == is_declined


def test_a_courtesy_is_no_question(examples):
    assert examples.answer("Excuse me, who has opened #138?").text.startswith("#138 was opened by lucas-abara")


def test_a_search_for_nothing_asks_what_it_is_about(examples):
    assert examples.answer("which PR fixed this?").text.startswith("Tell me what it is about")
