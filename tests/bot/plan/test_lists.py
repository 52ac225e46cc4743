"""From words to a query, which each case spells in the query syntax."""

from datetime import date

import msgspec
import pytest

from prcite_bot.plan.listing import ListReader
from prcite_bot.plan.plans import Context, More, NotUnderstood, Pick, Refusal, Several
from prcite_index.query.expr import conjuncts
from prcite_index.query.syntax import parse, show
from tests.builders import merged, rest


def unordered(query):
    return set(conjuncts(query.where)), msgspec.structs.replace(query, where=None, is_polar=False)


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("how many PRs are there?", "measure:count"),
        ("I was wondering, for a slide: how many oepn prs", "is:open measure:count"),
        ("how many did Jun-Takeda open", "author:jun-takeda measure:count"),
        ("jun-takeda's merged PRs in 2025", "author:jun-takeda is:merged merged:2025"),
        ("merged PRs opened since March", "is:merged created:>=2025-03-01"),
        ("PRs from 2024 that got merged", "created:2024 is:merged"),
        ("PRs opened in February but merged in March", "created:2025-02 is:merged merged:2025-03"),
        ("PRs opened and merged in May", "created:2025-05 is:merged merged:2025-05"),
        ("PRs closed without merging in 2025", "is:closed -is:merged closed:2025"),
        ("PRs that are neither closed nor merged", "is:open"),
        ("PRs by hana-novak or jun-takeda, open or closed", "author:hana-novak,jun-takeda"),
        ("what did mira-okafor merge", "is:merged merged-by:mira-okafor"),
        ("what did mira-okafor get merged", "is:merged author:mira-okafor"),
        ("PRs reviewed by mira-okafor but not by hana-novak", "reviewed-by:mira-okafor -reviewed-by:hana-novak"),
        ("PRs that jun-takeda hasn't approved", "-approved-by:jun-takeda"),
        ("how many reviews did jun-takeda do", "reviewed-by:jun-takeda measure:count"),
        ("hana-novak here. Which PRs need my review?", "is:open review-requested:hana-novak"),
        ("open PRs that have at least one assignee", "is:open has:assignee"),
        ("PRs with no comment or review from anyone except the author and bots", "is:unanswered"),
        ('PRs with word "retry" in title', "title:retry"),
        ('PRs titled "ci:" something', "title-starts:ci:"),
        ("how many drafts are open today?", "is:draft is:open measure:count"),
        ("how long do people usually wait for a first reply?", "median:time-to-response"),
        ("mean time until first response", "mean:time-to-response"),
        ("I'm about to open my first PR. How many PRs are open?", "is:open measure:count"),
        ("open pr numbers by jun-takeda", "is:open author:jun-takeda"),
        ("open PRs with two or more ACKs", "is:open acks:>=2"),
        ("open PRs with no reviewers assigned", "is:open no:review-requested"),
        ("who has the largest number of open PRs", "is:open measure:count group:author"),
        ("who has the most stale PRs", "is:stale measure:count group:author"),
        ("how did the median time to merge of PRs change in 2025", "created:2025 median:time-to-merge group:created"),
        ("median time to merge, newcomers vs the rest", "median:time-to-merge vs:is:first-time vs:-is:first-time"),
        ("backlog on 2025-03-01 vs 2025-04-01", "measure:count vs:open-on:2025-03-01 vs:open-on:2025-04-01"),
        ("PRs involving jun-takeda", "involves:jun-takeda"),
        ("how many different reviewers per year?", "distinct:reviewed-by group:created/year"),
        ("PRs by jun and lucas", "author:jun-takeda,lucas-abara"),
        ("PRs by relay-deps", "author:relay-deps[bot]"),
        ("PRs by nobody-known", "author:nobody-known"),
        ("PRs labelled unicorn", "label:unicorn"),
        ("PRs labelled bug and security", "label:bug label:security"),
        ("PRs that are drafts or labelled docs", "is:draft OR label:docs"),
        ("PRs without the bug, docs and ci labels", "-label:bug -label:docs -label:ci"),
        ("everything merged in May, skip the docs stuff", "is:merged merged:2025-05 -label:docs"),
        ("all open PRs but drafts", "is:open -is:draft"),
        ("open PRs by anyone but jun-takeda labelled bug", "is:open -author:jun-takeda label:bug"),
        ("bug PRs by hana-novak or docs PRs by jun-takeda",
         "(label:bug author:hana-novak) OR (label:docs author:jun-takeda)"),
        ("PRs that didn't go into main", "-(is:merged base:main)"),
        ("api PRs that need a design", 'label:CLI/API label:"needs design 🎨"'),
        ("PRs labelled comment with no comments", "label:comment comments:0"),
        ("open PRs without any label or milestone", "is:open no:label no:milestone"),
        ("what's left for 1.6", "is:open milestone:v1.6"),
        ("what got backported to 1.4", "is:merged base:release-1.4"),
        ("feat PRs, no bots", "prefix:feat -is:bot"),
        ("fix(cli) PRs from first-time contributors", "prefix:fix(cli) is:first-time"),
        ('PRs whose title does not start with "ci:"', "-title-starts:ci:"),
        ("PRs with retry or jitter in the title", "title:retry,jitter"),
        ("how many open PRs are about idempotency", "is:open about:idempotency measure:count"),
        ("PRs that don't touch internal/", "-path:internal/"),
        ("PRs with over 2,000 changed lines and 3+ files", "size:>2000 files:>=3"),
        ("PRs of between 10 and 50 lines", "size:10..50"),
        ("open PRs not updated in the last 30 days", "is:open idle:>30"),
        ("drafts older than a year", "is:draft age:>365"),
        ("PRs merged within 2 days", "is:merged time-to-merge:<=48"),
        ("PRs merged after #112", "is:merged merged:>acme/relay#112"),
        ("how many PRs were open on 2025-03-01", "open-on:2025-03-01 measure:count"),
        ("label:bug, how many?", "label:bug measure:count"),
        ('PRs with title starting "ci:" and without the backport label', "title-starts:ci: -label:backport"),
        ("PRs opened in March that didn't land til April", "created:2025-03 is:merged merged:2025-04"),
        ("I just sent my first PR and I'm anxious! What is the median size of the docs PRs?", "label:docs median:size"),
        ("which three people opened the most PRs", "measure:count group:author limit:3"),
        ("I am new here too. How many PRs are open?", "is:open measure:count"),
        ("list the open PRs, my storage is on fire", "is:open"),
        ("open PRs, leave the drafts out", "is:open -is:draft"),
        ("bug n security PRs that are out of draft", "label:bug label:security -is:draft"),
        ("open PRs with the bug label, docs ones excluded", "is:open label:bug -label:docs"),
        ("how many chonky PRs, say over 500 lines", "size:>500 measure:count"),
        ("open PRs with no reply from anyone except the author (bots don't count)", "is:open is:unanswered"),
        ("bug AND security, both labels. list them", "label:bug label:security"),
        ("PRs merged before 2025 began", "is:merged merged:<2025"),
        ("median size in lines of docs PRs", "label:docs median:size"),
        ("how mny prs hav the bug label", "label:bug measure:count"),
        ("Backport-labelled PRs", "label:backport"),
        ("PRs that added more than 300 lines", "additions:>300"),
        ("PRs with 50+ lines removed", "deletions:>=50"),
        ("median days to merge, bug label", "label:bug is:merged median:time-to-merge"),
        ("who are the three people with the most merged PRs", "is:merged measure:count group:author limit:3"),
        ("PRs with over 9 comments or more than 5 commits", "comments:>9 OR commits:>5"),
        ("PRs that took under 3 days to merge", "is:merged time-to-merge:<=72"),
        ("is hana-novak the top author of 2025?", "created:2025 measure:count group:author"),
        ("top 3 authors of merged docs PRs", "is:merged label:docs measure:count group:author limit:3"),
        ("are there more open bug PRs than open docs PRs", "is:open measure:count vs:label:bug vs:label:docs"),
        ("PRs that wait for review of hana-novak", "is:open review-requested:hana-novak"),
        ("what can I merge today?", "is:ready"),
        ("bug PRs ready to merge with at least 2 approvals", "label:bug is:ready current-acks:>=2"),
        ("which of hana-novak's PRs are waiting on her", "author:hana-novak is:open is:waiting-on-author"),
        ("what is labelled for backport and has none?", "is:merged is:for-backport no:backported-in"),
        ("bug PRs without a backport", "label:bug is:merged no:backported-in"),
        ("what was backported in March", "is:merged has:backported-in merged:2025-03"),
        ("how many reverts in 2025", "has:reverts created:2025 measure:count"),
        ("PRs that were never reverted", "no:reverted-by"),
        ("open PRs, conflicting ones first", "is:open sort:is:conflicting"),
        ("PRs waiting on acme/core", "is:open review-requested:acme/core"),
        ("PRs by di.voss", "author:di.voss"),
        ("PRs that have ACKs but need a design", 'has:acked-by label:"needs design 🎨"'),
        ("what needs a design", 'label:"needs design 🎨"'),
        ("least recently updated open PRs", "is:open sort:updated-asc"),
        ("how many new contributors in 2025", "is:first-time created:2025 distinct:author"),
        ("bug backlog per month", "label:bug measure:count group:open-on/month"),
        ("who changed the most lines in 2025", "created:2025 sum:size group:author"),
        ("how many comments did bug PRs get", "label:bug sum:comments"),
        ("share of drafts among open PRs", "is:open share:is:draft"),
        ("fastest merged PR", "is:merged sort:time-to-merge-asc limit:1"),
        ("oldest open PR", "is:open sort:created-asc limit:1"),
        ("the 3 biggest merged PRs", "is:merged sort:size-desc limit:3"),
        ("who reviews the most storage PRs", "label:storage measure:count group:reviewed-by"),
        ("who has the most merged PRs", "is:merged measure:count group:author"),
        ("merged PRs per quarter", "is:merged measure:count group:merged/quarter"),
        ("how many different people opened a docs PR", "label:docs distinct:author"),
        ("how long do bug PRs take to merge on average", "label:bug is:merged mean:time-to-merge"),
        ("merge rate of feature PRs", "label:feature is:closed share:is:merged"),
        ("what percentage of open PRs are drafts", "is:open share:is:draft"),
        ("did hana-novak open more PRs than jun-takeda", "measure:count vs:author:hana-novak vs:author:jun-takeda"),
        ("is:open -label:bug retry", "is:open -label:bug text:retry"),
        ("I keep meeting hana-novak! How many PRs did they open?", "author:hana-novak measure:count"),
        ("I adore hana-novak. how many PRs do they have open", "author:hana-novak is:open measure:count"),
    ],
)  # fmt: skip
def test_a_question_is_planned_with_no_model(plan, question, query):
    made = plan(question)
    assert unordered(made) == unordered(parse(query)), show(made)


@pytest.mark.parametrize(
    ("turns", "query"),
    [
        (["top authors in 2025", "and 2024?"], "created:2024 measure:count group:author"),
        (["bug PRs merged in March", "and April?"], "label:bug is:merged merged:2025-04"),
        (["open bug PRs", "only the security ones"], "is:open label:bug label:security"),
        (["open bug PRs", "what about security"], "is:open label:security"),
        (["open bug PRs", "add docs too"], "is:open label:bug,docs"),
        (["open bug PRs", "swap bug for docs"], "is:open label:docs"),
        (["PRs merged in 2024", "and the year after?"], "is:merged merged:2025"),
        (["open PRs", "and the ones labelled bug, leave those out too"], "is:open -label:bug"),
        (["open bug PRs", "and the docs ones?"], "is:open label:docs"),
        (["open bug PRs", "remove the bug filter"], "is:open"),
        (["bug PRs by jun-takeda", "now the same from any author"], "label:bug"),
        (["open PRs sorted by size", "just the top 3"], "is:open sort:size-desc limit:3"),
        (["top 3 authors", "what about reviewers"], "measure:count group:reviewed-by limit:3"),
        (["median size of bug PRs", "mean instead", "vs docs"], "mean:size vs:label:bug vs:label:docs"),
        (["PRs merged in 2025", "how long did they take"], "is:merged merged:2025 median:time-to-merge"),
        (["open PRs", "no drafts", "actually include drafts"], "is:open"),
        (["PRs merged in 2025", "and the closed ones?"], "is:closed -is:merged closed:2025"),
        (["PRs merged in 2025", "any year"], "is:merged"),
        (["PRs reviewed by hana-novak", "same for jun-takeda"], "reviewed-by:jun-takeda"),
        (["PRs idle for 30 days", "make it 2 weeks"], "idle:>14"),
        (["docs PRs", "how many of those are open"], "label:docs is:open measure:count"),
        (["is:open label:bug", "only -is:draft"], "is:open label:bug -is:draft"),
        (["open bug PRs", "what got merged in May"], "is:merged merged:2025-05"),
    ],
)
def test_a_follow_up_edits_the_last_query(plan, turns, query):
    made = plan(*turns)
    assert unordered(made) == unordered(parse(query)), show(made)


@pytest.mark.parametrize(
    ("question", "words", "understood"),
    [
        ("open PRs by persons younger than 25 years", "persons", "is:open age:<=9125"),
        ("average PRs per author", "average", "measure:count group:author"),
        ("open PRs by people in Portugal", "people in Portugal", "is:open"),
        ("how many PRs were merged on tuesdays?", "tuesdays", "is:merged"),
        ("bug PRs written by students", "students", "label:bug"),
        ("how many open PRs are well written", "well", "is:open"),
        ("open database PRs", "database", "is:open"),
        ("open PRs that fix storage", "fix", "is:open label:storage"),
        ("open PRs that users like", "users", "is:open"),
        ("merged PRs that have a bug", "bug", "is:merged"),
        ("open PRs, easy ones", "easy", "is:open"),
        ("PRs by contributors who are older than 30 years", "contributors", "age:>10950"),
        ("merged PRs that need docs", "docs", "is:merged"),
        ("how many big PRs are open", "big", "is:open"),
        ("PRs that we should merge", "merge", "is:pr"),
        ("PRs reviewed by bots", "reviewed", "is:bot"),
        ("PRs that hana-novak reviewed in March", "in March", "reviewed-by:hana-novak created:2025-03"),
        ("are all the open PRs drafts?", "all", "is:open is:draft"),
        ("is the oldest open PR a draft?", "oldest", "is:open is:draft"),
        ("PRs that were open for over a week", "over a week", "is:open"),
        ("how many PRs do they have", "do they have", "is:pr"),
        ("PRs reverted in March", "in March", "has:reverted-by created:2025-03"),
        ("open PRs that got merged", "got merged", "is:open"),
    ],
)
def test_a_word_without_a_role_is_named_and_never_dropped(catalog, question, words, understood):
    made = ListReader(question, Context(), catalog, date(2025, 7, 10), []).plan()
    assert isinstance(made, NotUnderstood), made
    assert (words in made.words, unordered(made.partial)[0]) == (True, unordered(parse(understood))[0])


@pytest.mark.parametrize(
    ("question", "is_polar"),
    [
        ("hi, does hana-novak have any open PRs?", True),
        ("do you know which PRs are open?", False),
        ("any drafts?", True),
    ],
)
def test_a_list_may_be_asked_for_a_yes_or_a_no(plan, question, is_polar):
    assert plan(question).is_polar is is_polar


def test_a_message_may_ask_of_many_pulls_and_of_one(plan):
    count, lookup = plan("how many PRs are open, and also is #112 merged?").plans
    assert (count, lookup.pulls[0].value) == (parse("is:open measure:count"), "112")


def test_a_second_question_may_be_a_bare_noun(engine_over):
    answer = engine_over(merged(12), rest(34), vectors=False).answer("number of open PRs, and the merge date of #12")
    assert answer.text.startswith("1 open PR") and "#12 was merged" in answer.text


def test_two_questions_are_two_queries(plan):
    made = plan("how many PRs are open, and how many were merged?")
    assert made == Several((parse("is:open measure:count"), parse("is:merged measure:count")))


@pytest.mark.parametrize(
    ("question", "reason"),
    [("my open PRs", "who is me"), ("author:@me", "who is me"), ("is:open team:core", "bad query")],
)
def test_refusals(plan, question, reason):
    assert plan(question).reason == reason


def test_a_plan_survives_being_stored(plan):
    for question in ("bug or docs PRs merged in May, not by hana-novak", "did tomas ack #130 and is it a draft?"):
        context = Context(plan=plan(question))
        assert msgspec.json.decode(msgspec.json.encode(context), type=Context) == context


def test_buttons_on_the_answers_of_a_release_still_work(plan):
    def stored(**fields):
        return msgspec.json.decode(msgspec.json.encode(fields), type=Context)

    listed = stored(intents=["list"], text="list jun-takeda's PRs\nonly the open ones", more=5)
    assert plan(More(), context=listed) == msgspec.structs.replace(parse("author:jun-takeda is:open"), skip=5)
    assert plan("and hana-novak?", context=listed) == parse("is:open author:hana-novak")
    searched = plan(More(), context=stored(intents=["tried"], text="has anyone tried redis", more=2))
    assert (searched.wanted.words, searched.wanted.seeks, searched.skip) == ("redis", "attempt", 2)
    for intent, kind in (("author", "Lookup"), ("similar", "Similar"), ("releasing", "Await")):
        picked = plan(Pick("github.com/acme/relay#112"), context=stored(intents=[intent], choosing=True))
        assert (type(picked).__name__, picked.pulls[0].value) == (kind, "github.com/acme/relay#112")
    assert plan(More()) == Refusal("forgotten")
