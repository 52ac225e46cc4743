"""Catching up on a thread, from the question to the answer."""

from contextlib import closing
from functools import partial

import pytest

from prcite_bot.present.model import FIRST_LINE_LIMIT
from tests.builders import comment, converse, index, jsonl, merged, rest, review, write

URL = "https://github.com/acme/relay/pull"
CLOSED = {"state": "closed", "closed_at": "2024-01-20T00:00:00Z"}


def by_maintainer(body, day, **fields):
    return comment("mira", body, day, author_association="MEMBER", **fields)


def talk(*comments, code=(), reviews=()):
    return {"comment_regular_data": list(comments), "comment_data": list(code), "review_data": list(reviews)}


DEBATE = talk(
    comment("hana", "Concept ACK. Smaller logs would help everyone who pays for disks by the gigabyte.", 3),
    comment("TheRealLucas", "NACK. This makes cgo a requirement for everyone, to save bytes for a few.", 4),
    comment("jun", "NACK, the decoder has no size limit and could exhaust the broker's memory.", 5),
    comment("passer", "Any news? Thanks!", 6, author_association="NONE"),
    comment("dev-a", "I capped the decoder at 16 MB in the latest commit.", 7),
    comment("jun", "ACK 1a2b3c4, the cap settles my worry about memory.", 8),
    by_maintainer("Could you measure it on 4 kB payloads before we merge?", 9),
)
ROWS = [
    rest(201, "Compress payloads with zstd", body="Large payloads fill the disk.\n\n- [ ] Document the flag", **DEBATE),
    rest(202, **talk(code=[comment("bo", "Please close the socket on this path too.", 5, path="src/pool.go")])),
    rest(
        203,
        **talk(by_maintainer("Please add a test for the timeout path.", 4), comment("dev-a", "Added one for it.", 5)),
    ),
    rest(204, head={"sha": "1a2b3c4" * 5 + "00000"}, **talk(comment("bo", "ACK 1a2b3c4"))),
    rest(205, **talk()),
    rest(
        206, "Rewrite the scheduler", **CLOSED, **talk(comment("dev-a", "Closing, this thread has grown too long.", 20))
    ),
    merged(207, "Rewrite the scheduler", body="", **talk()),
    merged(
        208,
        "Release the pool's lock",
        body="A restart fails while a reader holds the lock. Fixes #98",
        base={"ref": "main"},
        milestone={"title": "v1.5"},
    ),
    merged(
        209, "[Backport release-1.4] Release the pool's lock", body="Backport of #208.", base={"ref": "release-1.4"}
    ),
    rest(
        210,
        **talk(
            comment("hana", "Why is the default grace period 25 seconds?", 4),
            comment("bo", "@lucas the build is green again after the rerun.", 5),
            comment(
                "dev-a", "> Why is the default grace period 25 seconds?\n\nKubernetes kills a pod after thirty.", 6
            ),
            reviews=[review("mira", "APPROVED", 7)],
        ),
    ),
]


@pytest.fixture(scope="module")
def ask(tmp_path_factory, make_engine):
    folder = tmp_path_factory.mktemp("threads")
    index(folder / "data", write(folder, "pulls.jsonl", jsonl(*ROWS)))
    with closing(make_engine(folder / "data")) as engine:
        yield partial(converse, engine)


@pytest.mark.parametrize(
    ("turns", "first", "rest_of_it"),
    [
        (
            ["why are people against 201"],
            'TheRealLucas, against, on 2024-01-04: "NACK. This makes cgo',
            "jun at first NACKed",
        ),
        (["what's lucas's take on 201"], "TheRealLucas NACKed #201", ""),
        (["did jun come around on 201?"], "Yes, jun at first NACKed #201 on 2024-01-05 [1], but then ACKed it", ""),
        (["what did lucas say on #201", "did he change his mind?"], "Not as far as the thread shows: TheRealLucas", ""),
        (
            ["catch me up on the zstd pr (201)"],
            '#201 "Compress payloads with zstd" [1] is still open',
            "Last asked for, by mira",
        ),
        (
            ["201 has an ack, what's left?"],
            "it is NACKed by TheRealLucas",
            'Unticked in its description: "Document the flag"',
        ),
        (["who wrote #201", "what's left?"], "#201 is still open", "mira, with no reply yet, on 2024-01-09"),
        (["what's new on 201 since 2024-01-07"], "#201 has had 3 comments since 2024-01-07", "4 kB payloads"),
        (["has jun replied on #201 since 2024-01-07?"], "#201 has had 1 comment since 2024-01-07, from jun", ""),
        (["anything new on #201 since February 2024?"], "#201 has had no comment since 2024-02-01", "4 kB payloads"),
        (["what's left on #202"], "waiting for its author: bo left feedback on 2024-01-05", "at pool.go"),
        (["what's left on #203"], "waiting for reviewers", "I can't tell what that settled"),
        (["what's left on #205"], "#205 is still open", "Nobody has commented on it."),
        (["what's left on #206"], "#206 was closed on 2024-01-20", "grown too long"),
        (["what's left on #207"], "#207 was merged", ""),
        (["why was #206 closed?"], "grown too long", "It was followed by #207, with the same title"),
        (["what replaced #206?"], "#206 was followed by #207, with the same title", ""),
        (["what did #208 fix?"], 'Problem: "A restart fails while a reader holds the lock."', "It closes #98"),
        (["what did #209 fix?"], "#209 is a backport, to release-1.4, of #208", "#208 closes #98"),
        (
            ["which release has #208?"],
            "The data doesn't say which releases",
            "backported to the branch release-1.4 in #209",
        ),
        (["which release has #208?"], "The data doesn't say which releases", "Its milestone is v1.5"),
        (["why is the grace period 25 seconds in #210?"], "Kubernetes kills a pod", "Why is the default"),
        (["204 has acks, is it ready or open?"], "#204", ""),
        (["remind me which branch #208 ended up in"], "main", ""),
        (["#210", "why does Kubernetes kill the pod?"], "Kubernetes kills a pod", ""),
        (["#210", "which PR compresses payloads?"], "#201", ""),
        (["why does the author of #201 say a decoder cap is needed?"], "decoder", ""),
        (["back from a trip, anything happen on #201 after 2024-01-08?"], "#201 has had 1 comment since", ""),
        (["Last week jun was unhappy about memory in #201. Did he come around?"], "Yes, jun at first NACKed", ""),
        (["did dev-a come around on #206?"], "dev-a is the author of #206", "grown too long"),
        ([f"{URL}/210#issuecomment-104"], 'hana wrote on 2024-01-04: "Why is the default', "dev-a, in reply"),
        ([f"what does this comment say? {URL}/202/files#r105"], 'at pool.go: "Please close the socket', ""),
        ([f"{URL}/210#pullrequestreview-207"], "mira approved #210", ""),
        ([f"{URL}/210#issuecomment-1"], "The data doesn't hold that comment on #210", ""),
        ([f"who wrote {URL}/210#issuecomment-104"], "#210 was opened by dev-a", ""),
    ],
)
def test_a_thread_is_read(ask, turns, first, rest_of_it):
    line, _, others = ask(*turns).text.partition("\n")
    assert first in line
    assert rest_of_it in others


def test_a_digest_gives_both_sides_in_five_quotes_that_stand_in_the_thread(ask):
    answer = ask("tl;dr #201")
    assert "For (2): hana" in answer.text
    assert "Against (1): TheRealLucas" in answer.text
    assert 3 < answer.text.count(': "') <= 5
    assert "Any news" not in answer.text
    assert "no size limit" not in answer.text  # jun has taken that back
    bodies = [row["body"] for row in DEBATE["comment_regular_data"]]
    assert all(any(cited.quote in body for body in bodies) for cited in answer.markers if cited.field == "comment")


@pytest.mark.parametrize(
    ("query", "words"),
    [("is:waiting-on-author", "waiting for its author"), ("is:ready", "waiting for more review or a merge")],
)
def test_whose_turn_it_is_agrees_with_the_review_queue(ask, query, words):
    listed = {pull.number for pull in ask(query).pulls}
    assert listed == {row["number"] for row in ROWS if words in ask(f"what's left on #{row['number']}").text} != set()


def test_unresolved_review_threads_are_told_where_the_source_marks_them(engine_over):
    def thread(is_resolved, number, body):
        first = {"databaseId": number, "author": {"login": "bo"}, "body": body, "path": "pool.go"}
        return {"isResolved": is_resolved, "comments": {"nodes": [first | {"createdAt": "2024-01-04T00:00:00Z"}]}}

    threads = [
        thread(True, 1, "Please rename the retry counter."),
        thread(False, 2, "The socket stays open on errors."),
    ]
    text = engine_over(rest(reviewThreads={"nodes": threads}), vectors=False).answer("what's left on #12").text
    assert "has 1 unresolved review thread" in text
    assert "The socket stays open" in text
    assert "retry counter" not in text


def test_a_long_sentence_is_quoted_whole_except_in_the_first_line(engine_over):
    def long(subject):
        return f"NACK, {subject}" + ", and it slows down every single reader of the log" * 7 + ", for good."

    said = [comment("bo", long("it needs cgo"), 4), comment("jun", "NACK, I dislike hidden global state here.", 5)]
    engine = engine_over(rest(comment_regular_data=said), vectors=False)
    assert f'"{long("it needs cgo")}" [' in engine.answer("tl;dr #12").text
    first = engine.answer("what did bo think of #12?").text.partition("\n")[0]
    assert ('"…' in first, len(first) <= FIRST_LINE_LIMIT) == (True, True)


def test_what_is_folded_away_or_struck_out_is_no_view(engine_over):
    signed = (
        "ACK 1a2b3c4\n\n<details><summary>Signature</summary>\n\nSigned with the key from the old laptop.\n\n</details>"
    )
    said = [comment("bo", signed, 4), comment("jun", "~#9 has to land before we merge this.~ Looks fine to me now.", 5)]
    engine = engine_over(rest(comment_regular_data=said), vectors=False)
    assert "laptop" not in engine.answer("what did bo think of #12?").text
    assert "has to land" not in engine.answer("what did jun think of #12?").text


def test_misgivings_are_not_passed_off_as_a_verdict(engine_over):
    said = [by_maintainer("My concern with this change is the maintenance burden of a second parser.", 4)]
    first, quoted, *_ = (
        engine_over(rest(comment_regular_data=said)).answer("why are people against #12").text.split("\n")
    )
    assert first.startswith("I found no NACK")
    assert "maintenance burden" in quoted


def test_a_sentence_that_drops_its_i_is_no_request(engine_over):
    said = [by_maintainer("Don't have older numbers, but the broker ran fine on this branch overnight.", 4)]
    assert "asked for" not in engine_over(rest(comment_regular_data=said), vectors=False).answer("tl;dr #12").text


def test_a_why_about_a_closed_prs_change_is_not_why_it_was_closed(engine_over):
    row = rest(12, "Fix the macro", body="The macro was wrong because it expands its argument twice.", **CLOSED)
    assert "argument twice" in engine_over(row, vectors=False).answer("why was the macro wrong in #12").text


def test_a_chore_that_lands_again_and_again_is_no_successor(engine_over):
    rows = [rest(12, "Update translations", **CLOSED), *(merged(number, "Update translations") for number in (13, 14))]
    assert "#13" not in engine_over(*rows, vectors=False).answer("was #12 merged?").text
