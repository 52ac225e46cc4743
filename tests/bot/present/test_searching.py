"""Which PR a search finds among its kin, and how sure the answer sounds."""

import pytest

from tests.builders import closed_issue, comment, index, issue, jsonl, merged, rest, write

_CHORES = ["Bump the linter", "Cache DNS answers", "Shorten log lines", "Pin the base image", "Sort the routes"]
OTHERS = [merged(900 + at, title, body=f"{title}, as agreed.") for at, title in enumerate(_CHORES)]
ASSERTION = "Assertion `leased <= capacity && idle.empty()' failed."


def talk(count):
    return {"comment_regular_data": [comment("rev-a", "Looks fine so far.", id=at) for at in range(count)]}


def by(login):
    return {"user": {"login": login}}


FAMILY = [
    rest(10, "Add zstd compression", state="closed", body="Compress payloads with zstd.", **talk(4), **by("lena-moss")),
    merged(20, "feat: zstd compression", body="Supersedes #10. Payloads shrink to a third.", **talk(40)),
    merged(21, "docs: describe zstd compression", body="Describes the zstd compression of #20."),
    merged(22, "test: cover zstd compression", body="Tests for the zstd compression of #20."),
    merged(23, "fix: zstd compression of empty payloads", body="After #20, zstd compression failed on no bytes."),
    merged(30, "Remove zstd compression", body="Nobody turned it on.", **talk(6), **by("omar-diaz")),
    rest(40, "Add brotli encoding", state="closed", body="Encode payloads with brotli.", **talk(20)),
    rest(41, "Add brotli encoding, second take", body="Encode payloads with brotli.", **talk(2)),
    merged(50, "Drain before resizing", body=f"Under load it ended with:\n\n```\npool.cc:88: {ASSERTION}\n```"),
    merged(51, "Fix a failed assertion on idle capacity", body="The leased count was empty, and the assertion failed."),
    merged(52, "Resize the pool when idle", comment_regular_data=[comment("rev-a", f"Now I get: {ASSERTION}")]),
    merged(60, "Speak RFC9421", body="Signs each request."),
    merged(61, "Speak RFC 7807", body="Errors get a type."),
    merged(70, "Retry on timeout for webhooks", **by("lena-moss")),
    merged(71, "Retry on timeout for queues", **by("omar-diaz")),
    *OTHERS,
]


@pytest.fixture(scope="module")
def ask(tmp_path_factory, make_engine, embedder):
    folder = tmp_path_factory.mktemp("family")
    index(folder / "data", write(folder, "pulls.jsonl", jsonl(*FAMILY)), embedder=embedder)
    engine = make_engine(folder / "data")
    yield engine.answer
    engine.close()


@pytest.mark.parametrize(
    ("question", "number"),
    [
        ("which PR added zstd compression?", 20),
        ("which PR removed zstd compression?", 30),
        ("which PR fixed zstd compression failing on an empty payload?", 23),
        ("is anyone working on brotli?", 41),
        ("lena-moss's PR about zstd", 10),
        ("the closed brotli PR", 40),
        (f"relay: src/pool.cc:91: {ASSERTION}", 50),
        ("which PR added brotlli encodng", 41),
        *((spelling, 60) for spelling in ("rfc 9421", "RFC-9421", "rfc9421")),
        ("rfc7807", 61),
    ],
)
def test_the_pr_that_is_meant_comes_first(ask, question, number):
    assert ask(question).pulls[0].number == number


def test_a_landmark_is_told_with_its_earlier_attempt(ask):
    answer = ask("which PR added zstd compression?")
    assert answer.as_json()["sure"] is True
    assert answer.text.startswith('That is #20 "feat: zstd compression"')
    assert "It superseded #10" in answer.text


def test_a_field_is_stated_only_of_a_pr_that_is_sure(ask):
    assert ask("who removed zstd compression?").text.startswith("omar-diaz [1], in #30")
    unsure = ask("who approved the retry on timeout PR?")
    first, second, *_ = unsure.text.split("\n")
    assert (unsure.status, unsure.sure, unsure.subject) == ("answered", False, None)
    assert first.startswith("I'm not sure") and second.startswith("If you mean #7")
    assert {pull.number for pull in unsure.pulls[:2]} == {70, 71} and len(unsure.pulls) == 5


def test_nobody_waits_for_a_guess(ask):
    answer = ask("tell me when the retry on timeout PR lands")
    assert (answer.status, answer.context.plan.pulls) == ("ambiguous", ())


def test_a_filter_is_restated_and_one_that_nothing_meets_is_owned_up_to(ask):
    assert "I looked among the PRs by lena-moss." in ask("lena-moss's PR about zstd").text
    answer = ask("omar-diaz's PR about brotli encoding")
    assert answer.sure is False and answer.text.startswith("None of the PRs by omar-diaz comes close")


def test_a_filter_that_no_pr_meets_still_gets_the_closest(ask):
    assert ask("the brotli PR from 2019").text.startswith("None of the PRs opened in 2019 comes close")


def test_similar_prs_take_a_filter(ask):
    assert [pull.number for pull in ask("open PRs like #40").pulls] == [41]


REPORTS = [
    closed_issue(1, title="Broker freezes when the disk is full", body="It stops answering once the disk fills up."),
    merged(2, "Check the result of fsync", body="Fixes #1"),
    issue(3, "Emoji in topic names are garbled", body="A topic named with an emoji shows up as question marks."),
    issue(4, "Timestamps ignore the time zone setting", body="Every timestamp is in UTC, whatever zone is set."),
    rest(5, "Pass the locale through", body="Fixes #4"),
    closed_issue(6, "Duplicate of #1", reason="not_planned", title="No heartbeat on a read-only volume", body="Dead."),
    *OTHERS,
]


@pytest.mark.parametrize(
    ("symptom", "told", "pull"),
    [
        ("the broker freezes when my disk is full, is there a fix?", "was fixed by #2", 2),
        ("emoji in my topic names are garbled, known issue?", "which is still open", None),
        ("emoji in topic names get garbled, any open issues?", "which is still open", None),
        ("is there a fix for this? timestamps ignore my time zone setting", "a fix is open: #5", 5),
        ("is there a fix for this? no heartbeat on a read-only volume", "a duplicate of #1", 2),
    ],
)
def test_a_symptom_is_answered_by_how_its_issue_stands(engine_over, symptom, told, pull):
    answer = engine_over(*REPORTS).answer(symptom)
    assert answer.sure and told in answer.text.partition("\n")[0]
    assert next((one.number for one in answer.pulls), None) == pull
    assert answer.issues and not any(one.is_issue for one in answer.pulls)


def test_a_question_for_an_issue_gets_no_pr(engine_over):
    engine = engine_over(issue(3, "Dark mode"), merged(4, "Dark mode"), *OTHERS)
    assert engine.answer("which PR added dark mode?").subject.number == 4
    assert engine.answer("is there an issue about dark mode?").subject.number == 3
