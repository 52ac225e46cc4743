"""Introductions, and whom "me" means."""

from datetime import date

import pytest

from prcite_bot.plan.asker import about_asker, login_typed
from prcite_bot.plan.planner import Planner
from prcite_bot.plan.plans import Check, Context, Identify, NotUnderstood, Refusal
from prcite_index.query.syntax import condition, show
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing
from tests.bot.plan.conftest import NoModel
from tests.builders import index, jsonl, rest, write


@pytest.fixture
def as_hana(catalog):
    planner = Planner(NoModel(), lambda: date(2025, 7, 10))

    def of(*turns):
        made = None
        for turn in turns:
            made = planner.plan(turn, Context(plan=made), catalog, login="hana-novak")
        return made

    return of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm hana-novak", Identify("hana-novak")),
        ("hi, I’m Hana-Novak!", Identify("hana-novak")),
        ("im @newcomer", Identify("newcomer")),
        ("I am newcomer on GitHub", Identify("newcomer")),
        ("my github login is newcomer.", Identify("newcomer")),
        ("I'm @confused", Identify("confused")),
        ("I'm zorkle", Refusal("no such login", ("zorkle",))),
        ("forget me", Identify("")),
        ("please erase my GitHub login", Identify("")),
        ("who am I?", Refusal("who is me")),
    ],
)
def test_what_people_say_of_themselves(plan, text, expected):
    assert plan(text) == expected


def test_a_mood_is_no_login_even_where_someone_has_it(tmp_path):
    rows = (rest(number, user={"login": login}) for number, login in enumerate(("confused", "back", "ana"), start=1))
    index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*rows)))
    with writing(tmp_path / "data") as db:
        catalog = Catalog(db, EVERY_REPOSITORY)
        assert about_asker("I'm ana", catalog) == (Identify("ana"), "")
        moods = ("I'm confused", "I'm back!", "I'm flabbergasted", "I'm sorry, who wrote #1?", "I'm not ana", "I'm 25")
        others = ("I'm ana's manager", "my login is broken in #1", "I'm new on GitHub")
        assert [text for text in (*moods, *others) if about_asker(text, catalog)] == []


@pytest.mark.parametrize(
    ("typed", "login"), [(" @ana ", "ana"), ("https://github.com/ana/", "ana"), ("ana bo", None), ("<@1>", None)]
)
def test_a_command_takes_only_a_login(typed, login):
    assert login_typed(typed) == (Identify(login) if login else Refusal("not a login"))


@pytest.mark.parametrize(
    ("turns", "query"),
    [
        (["my open PRs"], "author:hana-novak is:open"),
        (["is:open -author:@me"], "is:open -author:hana-novak"),
        (["PRs I haven't reviewed"], "-reviewed-by:hana-novak"),
        (["PRs that mention me"], "mentions:hana-novak"),
        (["how many PRs did I open?"], "author:hana-novak measure:count"),
        (["how many open PRs do I have?"], "is:open author:hana-novak measure:count"),
        (["PRs I'm assigned to"], "assignee:hana-novak"),
        (["PRs with me as assignee"], "assignee:hana-novak"),
        (["PRs I need to review"], "is:open review-requested:hana-novak"),
        (["PRs waiting for me"], "is:open review-requested:hana-novak"),
        (["can I have the open PRs for me please"], "is:open"),
        (["show me the open PRs"], "is:open"),
        (["PRs by lucas-abara", "and mine?"], "author:hana-novak"),
        (["my open PRs", "what needs my review?"], "review-requested:hana-novak is:open"),
        (["lucas-abara here. my open PRs?"], "author:lucas-abara is:open"),
    ],
)
def test_me_is_the_askers_login(as_hana, turns, query):
    assert sorted(show(as_hana(*turns)).split()) == sorted(query.split())


def test_an_introduction_holds_for_the_question_that_it_comes_with(as_hana):
    made = as_hana("I'm lucas-abara, how many of my PRs are open?")
    assert (made.login, "author:lucas-abara" in show(made.then)) == ("lucas-abara", True)


@pytest.mark.parametrize(
    ("question", "checked"),
    [
        ("did I ack #130?", "acked-by:hana-novak"),
        ("am I the author of #130?", "author:hana-novak"),
        ("is my PR #130 a draft?", "is:draft"),
    ],
)
def test_me_in_a_yes_or_no(as_hana, question, checked):
    assert as_hana(question).asks == (Check(condition(checked)),)


def test_what_i_should_review_is_not_what_i_have_reviewed(examples):
    answer = examples.answer("which open PRs should I review?", login="hana-novak")
    assert isinstance(answer.context.plan, NotUnderstood)
