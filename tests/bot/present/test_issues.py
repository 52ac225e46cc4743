"""Answers about one issue, about the issues of a PR, and about many."""

import csv
import re
from contextlib import closing

import pytest

from prcite_bot.plan.plans import Await, Card, Event, Glance, by_key
from prcite_bot.present.cards import News
from prcite_bot.present.model import FIRST_LINE_LIMIT
from prcite_index.query.lookup import Reference
from prcite_index.store.catalog import EVERY_REPOSITORY
from tests.builders import closed_issue, comment, converse, index, issue, jsonl, merged, rest, review, write
from tests.repos import Repo

FORM = (
    "### Version\n\nrelay 1.4, on Linux\n\n### Steps to reproduce\n\nStart two brokers and stop the first.\n\n"
    "### What happened?\n\nThe second broker loses every queued message.\n\n### Expected behaviour\n\nIt keeps them."
)
BUG, REPORTER = {"labels": [{"name": "wombat"}]}, {"user": {"login": "rin-abe"}}
ASKED, TOLD = "Is there a workaround?", "As a workaround, set `retries = 0` in the configuration."
ROWS = [
    closed_issue(701, title="Messages get lost on failover", body=FORM, **BUG, **REPORTER),
    merged(712, "Hand over the queue", body="Fixes #701", reviews=[review("rev-a", "APPROVED")], merge_commit_sha=None),
    closed_issue(702, "Duplicate of #701", reason="duplicate", labels=[]),
    issue(703, "Retries never end", comment_data=[comment("bo-lind", ASKED), comment("ana-ruiz", TOLD, 5)], **BUG),
    issue(704, "The log is too loud", labels=[], **REPORTER),
    rest(714, "Quieten the log", body="Closes #704"),
    closed_issue(705, "Closing, since email is out of scope for a broker.", reason="not_planned", labels=[]),
    closed_issue(706, labels=[]),
    merged(716, "Cache the routes", body="Fixes #706"),
    merged(717, "Take out the cache", body="Reverts #716", merged_at="2024-03-01T00:00:00Z"),
    issue(707, labels=[], updated_at="2024-04-01T00:00:00Z"),
    merged(718, "Mend half of it", body="Fixes #707"),
    closed_issue(708, labels=[]),
    closed_issue(709, "Should be fixed by #719", labels=[]),
    merged(719, "Tidy the clock"),
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory, make_engine):
    folder = tmp_path_factory.mktemp("issues")
    repo = Repo.new(folder / "relay")
    repo.squash("Hand over the queue (#712)")
    repo.tag("v1.2.0")
    index(folder / "data", repo.path, write(folder, "dump.jsonl", jsonl(*ROWS)))
    with closing(make_engine(folder / "data")) as engine:
        yield engine


def ask(engine, *questions, **named):
    answer = converse(engine, *questions, **named)
    assert len(answer.text.partition("\n")[0]) <= FIRST_LINE_LIMIT
    assert not any(pull.is_issue for pull in answer.pulls)
    return answer


def plain(answer):
    return re.sub(r" \[\d+\]", "", answer.text)


def numbers(records):
    return [record.number for record in records]


@pytest.mark.parametrize(
    ("turns", "start"),
    [
        (
            ["is #701 fixed?"],
            'Yes, issue #701 was fixed by #712 "Hand over the queue", merged on 2024-02-01, in v1.2.0.',
        ),
        (["did 702 ever get resolved"], "Yes, issue #702 is a duplicate of #701, which was fixed by #712"),
        (["is https://github.com/acme/relay/issues/703 solved?"], "No, issue #703 is still open."),
        (["is issue 704 fixed?"], "No, issue #704 is still open, and a fix is open: #714"),
        (["has a fix landed for #704?"], "No, issue #704"),
        (["is there a PR for #704?"], "Yes: issue #704 is still open, and a fix is open: #714"),
        (["is #703 fixed?", "is anyone working on it?"], "No open PR in the data says that it fixes issue #703."),
        (["is #705 fixed?"], "No fix is recorded: issue #705 was closed as not planned"),
        (["is #706 fixed?"], "No, issue #706 was closed as completed on 2024-02-01; its fix, #716"),
        (["is #707 fixed?"], "No, issue #707 is still open, although #718"),
        (["is #708 fixed?"], "Issue #708 was closed as completed on 2024-02-01, and the data names no PR"),
        (["is #709 fixed?"], "Issue #709 was probably fixed by #719"),
        (["is #701 still broken?"], "Issue #701 was fixed by #712"),
        (["is it true that #701 is not fixed?"], "Issue #701 was fixed by #712"),
        (["was #701 fixed in 2023?"], "No, issue #701 was closed on 2024-02-01"),
        (["is #701 fixed?", "and #703?"], "No, issue #703"),
        (["is #705 closed?"], "Yes, issue #705 was closed as not planned"),
        (["did #712 fix #701?"], "Yes, issue #701 was fixed by #712"),
        (["was #701 fixed by #719?"], "No, issue #701 was fixed by #712"),
        (["is #702 a duplicate of #701?"], "Yes, issue #702 is a duplicate of #701"),
        (["is #703 a duplicate?"], "No, issue #703 is not marked as a duplicate"),
        (["does #701 have duplicates?"], "Yes, issue #701 has 1 duplicate in the data: #702."),
        (["any workaround for #703?"], f'On issue #703, ana-ruiz wrote on 2024-01-05: "{TOLD}"'),
        (["who commented on #703?"], "Issue #703 has comments by bo-lind and ana-ruiz."),
        (["how long was #701 open?"], "Issue #701 was open for 29 days"),
        (["who reported #701?"], "Issue #701 was opened by rin-abe."),
        (["what labels does #701 have?"], "Issue #701 has the label wombat."),
        (["who approved #701?"], "#712 was approved by rev-a"),
        (["is #701 fixed?", "who wrote the fix?"], "#712 was opened by dev-a."),
        (["which PR fixed #701?", "who wrote it?"], "#712 was opened by dev-a."),
        (["what did #712 fix?", "who opened the issue?"], "Issue #701 was opened by rin-abe."),
        (["is #701 fixed in 1.2?"], "Yes, #712 is in v1.2.0."),
        (["was the fix for #706 merged?"], "No, issue #706"),
        (["who approved #703?"], "That can only be said of a PR, and the data has none that fixes issue #703."),
        (["did a PR close #704?"], "No, issue #704"),
        (["was #701 fixed by rin-abe?"], "#712 was opened by dev-a."),
        (["what is #705 asking for?"], 'Issue #705 "Messages get lost" was opened'),
        (["can you fix #703"], "I can't act"),
    ],
)
def test_answers_of_one_issue(engine, turns, start):
    assert plain(ask(engine, *turns)).startswith(start)


def test_an_issue_and_its_fix_are_listed_apart(engine):
    answer = ask(engine, "is #702 fixed?")
    assert (numbers(answer.issues), numbers(answer.pulls)) == ([702, 701], [712])


def test_why_closed_gives_the_closing_words(engine):
    assert "email is out of scope" in ask(engine, "why was #705 closed?").text


@pytest.mark.parametrize("question", ["what did #712 fix?", "which issues does #712 close?"])
def test_a_pr_that_only_names_its_issue_is_explained_by_the_issue(engine, question):
    answer = ask(engine, question)
    assert plain(answer).split("\n")[0] == (
        '#712 closes issue #701 "Messages get lost on failover", which reports: '
        '"The second broker loses every queued message."'
    )
    assert [cited.number for cited in answer.markers if cited.field == "description"] == [701]


@pytest.mark.parametrize("plan", [Card, Glance])
def test_cards_and_glances_call_an_issue_an_issue(engine, plan):
    answer = ask(engine, plan((Reference("number", "701"),)))
    assert answer.text.startswith("Issue #701") and "fixed by #712" in answer.text


@pytest.mark.parametrize(
    ("turns", "value", "query"),
    [
        (["how many issues are there?"], 9, "is:issue measure:count"),
        (["how many closed issues"], 6, "is:issue is:closed measure:count"),
        (["how many issues were closed as not planned?"], 1, "is:issue is:closed reason:not_planned measure:count"),
        (["how many issues did rin-abe report?"], 2, "is:issue author:rin-abe measure:count"),
        (["how many wombat issues", "only the open ones"], 1, "is:issue label:wombat is:open measure:count"),
        (["how many PRs are open?", "and issues?"], 3, "is:issue is:open measure:count"),
        (["open issues without a PR"], 1, "is:issue is:open -linked:pr"),
        (["how many issues were fixed?", "and open?"], 3, "is:issue is:open measure:count"),
        (["how many issues were fixed?", "and duplicates?"], 1, "is:issue reason:duplicate measure:count"),
        (["reason:duplicate"], 1, "is:issue reason:duplicate"),
        (["how long does it take to close an issue?"], 716.9, "is:issue is:closed median:time-to-close"),
    ],
)
def test_a_figure_of_issues_is_a_value_and_no_total(engine, turns, value, query):
    answer = ask(engine, *turns)
    assert (answer.value, answer.total, answer.pulls, answer.query) == (pytest.approx(value, abs=0.1), None, (), query)
    assert engine.answer(query).value == answer.value


@pytest.mark.parametrize(
    ("turns", "total"),
    [
        (["how many PRs are there?"], 6),
        (["PRs that close issues"], 4),
        (["how many open issues?", "and PRs?"], 1),
        (["how many PRs and issues are open?"], 1),
    ],
)
def test_a_count_of_prs_holds_no_issue(engine, turns, total):
    assert ask(engine, *turns).total == total


def test_issues_and_prs_get_a_figure_each(engine):
    assert plain(ask(engine, "how many issues and PRs are open?")).startswith("3 open issues.\n1 open PR.")


@pytest.mark.parametrize(
    "question",
    [
        "how many issues were merged?",
        "issues with more than 100 lines",
        "is:issue review:approved",
        "is:issue is:pr",
        "is:issue OR label:wombat",
        "how many issues were closed by PRs?",
        "how many issues are from Portugal?",
    ],
)
def test_what_no_issue_can_be_chosen_by_gets_no_figure(engine, question):
    answer = ask(engine, question)
    assert (answer.status, answer.value, answer.total) == ("unsupported", None, None)


def test_a_list_of_issues_is_a_file_too(engine):
    answer = engine.attach(ask(engine, "closed issues", "as csv"), EVERY_REPOSITORY)
    rows = list(csv.DictReader(answer.attachment.content.decode("utf-8-sig").splitlines()))
    assert (answer.attachment.name, len(rows)) == ("issues.csv", 6)
    assert {row["close_reason"] for row in rows} == {"completed", "duplicate", "not_planned"}


@pytest.mark.parametrize("question", ["how many open issues are there?", "is:issue"])
def test_data_with_no_issues_gives_no_zero(engine_over, question):
    answer = engine_over(rest(), vectors=False).answer(question)
    assert (answer.status, answer.value, "holds no issues" in answer.text) == ("not_recorded", None, True)


def test_issues_mark_no_newcomers_among_prs(engine_over):
    marked = issue(7, author_association="FIRST_TIME_CONTRIBUTOR")
    engine = engine_over(rest(author_association="NONE"), marked, vectors=False)
    assert engine.answer("is:first-time").total == 1


def test_an_issue_out_of_scope_is_neither_answered_nor_counted(engine_over):
    rows = (merged(12, body="Fixes acme/vault#7"), issue(3), issue(7, "The secret leaks", repo="acme/vault"))
    engine, scope = engine_over(*rows, vectors=False), frozenset({"github.com/acme/relay"})
    assert "secret" in engine.answer("what did #12 fix?").text
    assert not any("secret" in ask(engine, one, scope=scope).text for one in ("what did #12 fix?", "acme/vault#7"))
    assert ask(engine, "how many issues?", scope=scope).value == 1


def test_on_gitlab_a_hash_is_the_issue_and_a_bang_the_merge_request(engine_over):
    def row(kind, title, **fields):
        url = f"https://gitlab.example/acme/relay/-/{kind}/12"
        return {
            "iid": 12,
            "project_id": 1,
            "web_url": url,
            "title": title,
            "created_at": "2024-01-01T00:00:00Z",
        } | fields

    fix = row("merge_requests", "Send it again", state="merged", source_branch="again", description="Closes #12")
    engine = engine_over(fix, row("issues", "Messages get lost", state="closed"), vectors=False)
    assert plain(engine.answer("is #12 fixed?")).startswith("Yes, issue #12 was fixed by !12")
    assert plain(engine.answer("what is the title of !12?")) == '#12 is titled "Send it again".'


@pytest.mark.parametrize(
    ("number", "event", "is_due"),
    [
        (703, Event.LANDING, False),
        (704, Event.LANDING, False),
        (707, Event.LANDING, False),  # it was seen to outlive its fix
        (705, Event.LANDING, True),
        (701, Event.LANDING, True),
        (704, Event.RELEASING, False),
        (709, Event.RELEASING, False),
        (702, Event.RELEASING, True),
        (705, Event.RELEASING, True),
    ],
)
def test_a_watch_on_an_issue_is_due_once_it_is_fixed_or_closed(engine, number, event, is_due):
    news = ask(engine, Await(by_key(key := f"github.com/acme/relay#{number}"), event))
    assert (isinstance(news, News), news.is_due, news.key) == (True, is_due, key)


def test_a_watch_is_due_when_the_fix_is_newer_than_the_issue(engine_over):
    news = engine_over(issue(7), merged(12, body="Fixes #7"), vectors=False).answer("tell me when #7 is fixed")
    assert (news.is_due, numbers(news.pulls)) == (True, [12])


def test_completions_offer_issues(engine):
    assert numbers(entry.pull for entry in engine.complete("failover", 5, EVERY_REPOSITORY)) == [701]
