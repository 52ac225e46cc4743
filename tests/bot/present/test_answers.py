"""Answers from the real models, over a few invented PRs."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prcite_bot.present.model import FIRST_LINE_LIMIT, Answer, Claim, Note, Status
from prcite_index.errors import EmptyIndex
from tests.builders import FIXTURES, comment, converse, merged, page, rest, review

EXTRACT = (FIXTURES / "extract.txt").read_text("utf-8")


def first_line(answer):
    return answer.text.partition("\n")[0]


def test_no_claim_without_evidence():
    with pytest.raises(ValueError, match="evidence"):
        Claim("#12 was merged.")
    with pytest.raises(ValueError, match="claim"):
        Answer(Status.ANSWERED, (Note("#12 was merged."),))


def test_an_empty_index_says_what_to_do(engine_over):
    with pytest.raises(EmptyIndex, match="prcite index"):
        engine_over().answer("who wrote #12?")


@pytest.mark.parametrize(
    ("question", "status", "words", "field"),
    [
        ("what did #4821 fix?", "answered", "doubled the café's latency", "description"),
        ("did 4821 land", "answered", "landed as 99cc03e.*shows it as closed", "merge_commit"),
        ("why did relay#4821 get rejected?", "answered", "landed", "merge_commit"),
        ("who merged https://github.com/acme/relay/pull/4821/files", "answered", "noor-haddad", "merged_by"),
        ("who approved D31415926", "answered", "ines-duarte", "review"),
        ("what is 88bb02d", "answered", "88bb02d is a commit of #4821", "commit"),
        (f"99cc03e{'0' * 33}", "answered", "merge commit of #4821", "merge_commit"),
        ("which PR came from branch reuseSockets", "answered", "#4821", "branch"),
        ("was CI passing for #4821", "answered", "2 failed", "checks"),
        ("how was #4821 tested", "answered", "soak test", "commit"),
        ("was #4821 renamed?", "answered", "Keep sockets", "title"),
        ("what else is in #4821's stack", "answered", "#4820", "stack"),
        ("is anyone blocking #4821", "answered", "ines-duarte requested changes.*later approved", "review"),
        ("what did ines-duarte object to in #4821", "answered", "never closed", "review"),
        ("who wrote #4821", "not_recorded", "doesn't say who opened", None),
        ("when was #4821 merged", "not_recorded", "doesn't say when", "merge_commit"),
        ("is #4821 in v2.1", "not_recorded", "doesn't say which releases", "merge_commit"),
        ("what did pavel-ruzicka think of #4821", "not_recorded", "", None),
    ],
)
def test_questions_about_a_page(engine_over, question, status, words, field):
    answer = engine_over(EXTRACT, vectors=False).answer(question).as_json()
    assert (answer["status"], next((cited["field"] for cited in answer["citations"]), None)) == (status, field)
    assert re.search(words, answer["text"].partition("\n")[0])
    assert all(" ".join(cited["quote"].split()) in " ".join(EXTRACT.split()) for cited in answer["citations"])


def test_null_authors_are_indexed_and_not_guessed(engine_over):
    ghost = rest(2, user=None, review_data=[review(None, "APPROVED")], comment_regular_data=[comment(None, "Hello.")])
    engine = engine_over(rest(1), ghost, rest(3), vectors=False)
    assert engine.answer("how many PRs do you have?").total == 3
    assert engine.answer("who wrote #2?").status == "not_recorded"
    assert "None" not in engine.answer("who approved #2?").text


@pytest.mark.parametrize("title", ["Grow buf[7] by one", "See [7] and [1]"])
def test_markers_and_citations_match_one_to_one(engine_over, tmp_path, title):
    reviews = [review(f"rev-{letter}", "APPROVED", day) for day, letter in enumerate("abcdef", start=4)]
    answer = (
        engine_over(rest(title=title, review_data=reviews), vectors=False)
        .answer("who approved #12, and what is its title?")
        .as_json()
    )
    assert (
        re.findall(r" \[(\d+)\]", answer["text"])
        == [str(cited["marker"]) for cited in answer["citations"]]
        == list("1234567")
    )
    assert answer["pull_requests"][0]["title"] == title
    assert all(cited["quote"] in (tmp_path / "dumps" / cited["source"]).read_text() for cited in answer["citations"])
    assert answer["citations"][0]["url"].endswith("/pull/12#pullrequestreview-204")


def test_a_quote_never_spans_removed_text(engine_over):
    body = "The socket pool leaked <!-- say how --> whenever a request timed out."
    answer = engine_over(rest(body=body), vectors=False).answer("what did #12 fix?").as_json()
    assert all(cited["quote"] in body for cited in answer["citations"] if cited["field"] == "description")
    assert answer["citations"][0]["field"] == "description"


def test_a_body_of_only_comments_is_not_recorded(engine_over):
    assert (
        engine_over(rest(body="<!-- Say why. -->"), vectors=False).answer("what did #12 fix?").status == "not_recorded"
    )


def test_purpose_skips_the_template_the_checklist_and_the_title(engine_over):
    body = (
        "## Checklist\n- [x] I have read the contributing guide carefully\n\n## Summary\nRetry on timeout.\n\n"
        "## Problem\nA slow receiver lost the message for good.\n\n## Solution\nSend it again after one second.\n\n"
        "## Testing\nRan the whole integration suite locally."
    )
    answer = engine_over(rest(body=body), vectors=False).answer("what did #12 fix?").as_json()
    quotes = [cited["quote"] for cited in answer["citations"] if cited["field"] == "description"]
    assert quotes == ["A slow receiver lost the message for good.", "Send it again after one second."]


@pytest.mark.parametrize(
    "question",
    [
        "what did #12 fix",
        "labels on #12",
        "who approved #12",
        "who reviewed #12",
        "what's holding up #12",
        "which files does #12 touch",
        "what branch is #12 for",
        "what did people say on #12",
        "title of #12",
        "which PR is about wombats",
        "newest PR",
        "who nacked #12",
    ],
)
def test_the_first_line_stays_short_and_prints_safely(engine_over, question):
    long = "wombats \x1b[2J\u202e" + "x" * 240
    people = [f"{number}-{'r' * 36}" for number in range(10, 30)]
    row = rest(
        title=long,
        body=f"{long} " * 80,
        labels=[{"name": f"{number} {long}"[:50]} for number in range(40)],
        files=[{"filename": f"{number}/{long}"} for number in range(40)],
        base={"ref": long},
        head={"ref": long, "sha": "ab12" * 10},
        review_data=[
            review(name, ("APPROVED", "CHANGES_REQUESTED")[at % 2], body=long, commit_id="cd34" * 10)
            for at, name in enumerate(people)
        ],
        comment_regular_data=[comment(f"c{name}", f"ACK ab12ab1 {long}") for name in people],
    )
    answer = engine_over(row, vectors=False).answer(question)
    assert answer.status == "answered"
    assert len(first_line(answer)) <= FIRST_LINE_LIMIT
    assert not re.search("[\x1b\u202e]", answer.text)


def test_a_bare_number_in_two_repositories_asks_which(engine_over):
    engine = engine_over(
        rest(12), rest(12, "Dock faster", repo="acme/dock", user={"login": "dev-b"}), rest(34), vectors=False
    )
    asked = engine.answer("who wrote #12?")
    assert asked.status == "ambiguous"
    assert all(name in asked.text for name in ("acme/relay#12", "acme/dock#12"))
    for turns in (
        ["who wrote acme/dock#12?"],
        ["who wrote #12 in dock"],
        ["who wrote #12?", "dock"],
        ["who wrote #12?", "the first one"],
    ):
        assert "opened by dev-b" in first_line(converse(engine, *turns))
    assert engine.answer("who wrote #34?").status == "answered"


def test_a_scope_leaks_through_no_answer(engine_over):
    engine = engine_over(
        rest(12), rest(12, "Secret wombats", repo="acme/dock"), rest(56, "More wombats", repo="acme/dock")
    )
    scope = frozenset({"github.com/acme/relay"})
    for question in ("who wrote #12", "#56", "which PR is about wombats", "list the open PRs", "help"):
        assert not re.search("dock|wombats", str(engine.answer(question, scope=scope).as_json()), re.I)
    assert engine.answer("how many PRs", scope=scope).total == 1


def test_a_page_of_unknown_repository_is_only_a_guess_for_a_named_one(engine_over):
    answer = engine_over(page(), vectors=False).answer("who wrote acme/dock#12").as_json()
    assert (answer["status"], answer["citations"], answer["pull_requests"][0]["number"]) == ("no_match", [], 12)


def test_counts_are_exact_whatever_is_shown(engine_over):
    engine = engine_over(
        *(rest(number, user={"login": "dev-a" if number <= 137 else "dev-b"}) for number in range(1, 301)),
        vectors=False,
    )
    counted, listed = engine.answer("how many PRs did dev-a open?"), engine.answer("list dev-a's PRs")
    assert (counted.total, listed.total) == (137, 137)
    assert "137 PRs by dev-a" in first_line(counted)
    assert re.search(f"137 .* the {len(listed.pulls)} newest", first_line(listed))
    assert "as of 2024-01-03" in counted.text


def test_a_condition_is_never_dropped_silently(examples):
    assert 'didn\'t understand "tuesdays"' in examples.answer("how many PRs were merged tuesdays?").text
    assert "approximate" in examples.answer("how many PRs about retries?").text


def test_a_source_blind_to_merges(engine_over):
    engine = engine_over(
        *({"number": number, "title": "Retry", "state": "closed"} for number in (12, 34)), vectors=False
    )
    assert re.search("closed.*doesn't say whether it landed", first_line(engine.answer("did #12 land?")))
    counted = engine.answer("how many were merged?")
    assert counted.status == "not_recorded"
    assert "the data doesn't say whether 2 PRs landed" in first_line(counted)


@pytest.mark.parametrize("question", ["which PR added sourdough recipes?", "who wrote #999?"])
def test_nothing_is_found_that_is_not_there(engine_over, question):
    answer = engine_over(rest(12), merged(34, "Cap the queue")).answer(question).as_json()
    assert (answer["status"], answer["citations"], answer["as_of"]) == ("no_match", [], "2024-02-01")


def test_dismissed_reviews_block_nothing(engine_over):
    reviews = [review("rev-c", "DISMISSED"), review("rev-d", "APPROVED", 5), review("rev-d", "DISMISSED", 6)]
    assert "rev-" not in engine_over(rest(review_data=reviews), vectors=False).answer("what's blocking #12?").text


def test_quoted_replies_and_bots_are_not_a_commenters_words(engine_over):
    said = [
        comment("rev-a", "> The mutex is needed for the timer.\n\nI doubt that very much."),
        comment("tally-bot", "The mutex is needed.", 5),
    ]
    engine = engine_over(rest(comment_regular_data=said), vectors=False)
    assert "mutex" not in engine.answer("what did rev-a say on #12?").text
    assert engine.answer("why is the mutex needed for the timer in #12?").status == "not_recorded"


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        (["what did #112 fix?", "thanks!", "who approved it?"], "#112 was approved by tomas-lindqvist"),
        (["who wrote #112", "and #107?"], "#107 was opened by jun-takeda"),
        (["list jun-takeda's PRs", "who wrote the second one?"], "#136 was opened by"),
        (["how many PRs did jun-takeda open?", "and hana-novak?"], "4 PRs by hana-novak"),
        (["how many PRs by jun-takeda?", "how many of those are open?"], "2 open PRs by jun-takeda"),
        (["who wrote #112 and when was it merged?"], "(?s)priya-venkat.*2025-03-05"),
        (["who wrote the dead-letter queue PR?"], "^jun-takeda .*, in #107"),
        (["which PR fixed issue 98?"], "#112"),
        (["what did #118 do?"], "reverted by #121"),
        (["how many PRs were merged this month?"], "the data ends before then"),
        (["list my open PRs"], "your GitHub login"),
        (["was #112 backported?", "who approved the backport?"], "#116 was approved by"),
        (["who wrote #112?", "who wrote the second one?"], "Which PR"),
        (["who wrote #112?", "who wrote the redis one?"], "^dario-ferrante .*, in #105"),
        (["which PR fixed ssrf"], "^That is #124"),
        (["PRs with more than 120 lines"], "^18 PRs with more than 120 lines changed"),
        (["who approved it?"], "Which PR"),
        (["x" * 4001], "4,000 characters"),
        (["help"], r"what did #\d+ do\?"),
    ],
)
def test_conversations(examples, turns, words):
    assert re.search(words, converse(examples, *turns).text)


def test_the_examples_that_help_gives_can_be_answered(examples):
    questions = [line.removeprefix("• ") for line in examples.answer("help").text.split("\n") if line.startswith("•")]
    assert [examples.answer(question).status for question in questions] == ["answered"] * 7


FRAGMENTS = [
    "who",
    "how many",
    "PRs",
    "by",
    "label",
    "#112",
    "#105",
    "130",
    "@",
    "'s",
    '"',
    "`",
    "```",
    "\n",
    "\\",
    "(",
    "*",
]
FRAGMENTS += [
    "and",
    "not",
    "open",
    "merged",
    "since",
    "2025-13",
    "99999999999",
    "top 0",
    "the last one",
    "it",
    "D123456",
]
FRAGMENTS += [
    "jun-takeda",
    "acme/relay",
    "bug",
    "branch",
    "why",
    "\0",
    "\ud83d",
    "٣",
    "İ",
    "[1]",
    "abc1234",
    "999 years ago",
]


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=7).map(" ".join), min_size=1, max_size=4))
def test_no_conversation_breaks_an_answer(examples, turns):
    answer = converse(examples, *turns).as_json()
    assert set(re.findall(r" \[(\d+)\]", answer["text"])) == {str(cited["marker"]) for cited in answer["citations"]}
    assert 0 < len(answer["text"].partition("\n")[0]) <= FIRST_LINE_LIMIT


def test_a_subject_is_not_taken_for_a_typo(engine_over):
    engine = engine_over(merged(12, "Fix nested folds", labels=[{"name": "folds"}]), rest(34, "Cap the queue"))
    assert engine.answer("which PR broke folds").pulls[0].number == 12
    assert "dev-a" in engine.answer("athor of #34?").text
