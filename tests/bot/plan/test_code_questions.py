"""Which questions go to git, and what they name."""

import msgspec
import pytest

from prcite_bot.plan.code_mentions import frames_in, mentions_in
from prcite_bot.plan.plans import Blame, Context, Diff, NameHistory
from prcite_index.model.code import Location


@pytest.mark.parametrize(
    ("text", "location"),
    [
        ("why is `src/pool.c:12` there?", Location("src/pool.c", 12, 12)),
        ("src/pool.c:12:5", Location("src/pool.c", 12, 12)),
        ("pool.c#L9-L12", Location("pool.c", 9, 12)),
        ("lines 9 to 12 of the file pool.c", Location("pool.c", 9, 12)),
        ("blame pool.c 9-12", Location("pool.c", 9, 12)),
        ("lines 9 and 90 of pool.c", Location("pool.c", 9, 9)),
        ("between lines 9 and 90 of pool.c", Location("pool.c", 9, 90)),
        ("who changed pool.c 2024-05-01", None),
        ("pool.c, line 12", Location("pool.c", 12, 12)),
        ("src\\pool.c(12,5)", Location("src\\pool.c", 12, 12)),
        ("<https://github.com/a/b/blob/v1/my%20a.c?plain=1#L3C2-L4C9>", Location("v1/my a.c", 3, 4, is_linked=True)),
        ("it fails on localhost:8080 at 12:30", None),
        ("see https://example.org/a.js:12", None),
    ],
)
def test_ways_to_name_lines(text, location):
    assert mentions_in(text, lambda _: False).locations == ([location] if location else [])


@pytest.mark.parametrize(
    "trace",
    [
        '  File "/x/b.py", line 9, in outer\n    inner()\n  File "/x/a.py", line 3, in inner\n    1 / 0',
        "    at Pool.inner (/x/a.js:3:7)\n    at async outer (file:///x/b.js:9:1)",
        "x/y.(*Pool).inner(0xc0, {0x1, 0x2})\n\t/x/a.go:3 +0x1d\nmain.outer()\n\t/x/b.go:9 +0x2",
        "  0: x::inner::h0123456789abcdef\n        at ./x/a.rs:3:5\n  1: x::outer\n        at ./x/b.rs:9:1",
        "#0  0x4a in inner (p=0x0) at x/a.c:3\n#1 0x4b in outer x/b.c:9:2",
        "\tat x.A.inner(A.java:3)\n\tat x.B.outer(B.java:9)",
        "\tx/a.lua:3: in function 'inner'\n\tx/b.lua:9: in upvalue 'outer'",
    ],
)
def test_frames_come_innermost_first(trace):
    assert [(frame.function, frame.line) for frame in frames_in(trace)] == [("inner", 3), ("outer", 9)]


@pytest.mark.parametrize(
    ("question", "kind", "number"),
    [
        ("who on earth wrote line 12 of pool.c", Blame, 204),
        ("why do we swallow the error at src/pool.c:12?", Blame, 204),
        ("who changed src/pool.c:12 before that", Blame, 203),
        ("who last modified pool_close()?", Blame, 204),
        ("I'm porting the build, any idea when drain_timeout showed up?", NameHistory, 203),
        ("which change introdcued `drain_timeout`", NameHistory, 203),
        ("what happened to --legacy-ack", NameHistory, 207),
        ("when was the main function added", NameHistory, 201),
        ("which PR created src/pool.c?", NameHistory, 202),
        ("204 diff pls", Diff, 204),
        ("what lines did 204 change?", Diff, 204),
        ("what does #204 actually change", Diff, 204),
        ("can I see the patch for https://github.com/acme/spool/pull/204", Diff, 204),
        ("is `pool_close` affected by #204?", Diff, 204),
        ("did #204 change the pool_close function", Diff, 204),
        ("did #209 change the main function", Diff, 209),
        ("any tests in #203?", Diff, 203),
    ],
)
def test_questions_for_git(spool, question, kind, number):
    answer = spool.answer(question)
    assert (type(answer.context.code), answer.pulls[0].number) == (kind, number)


@pytest.mark.parametrize(
    "question",
    [
        "which PR added a journal?",
        "which PR fixed `pool_close` on windows",
        "`pool_close` crashes, which PR introduced that?",
        "assertion failed at src/pool.c:12, is there a fix?",
        "PRs that mention `drain_timeout`",
        "what touched src/pool.c last?",
        "which PR added Node.js 204",
        "what's the diff between #203 and #204",
        "did the tests pass on #203",
        "what did #204 fix?",
        "give me an update on #204",
        "`pool_close` feels sluggish, who added that?",
        "is the patch in #204 merged?",
        "what is the patch #204 about?",
        "did #204 land in `main`?",
        "is #204 included in `main`?",
    ],
)
def test_questions_that_are_not(spool, question):
    assert spool.answer(question).context.code is None


def test_a_pasted_panic_is_no_question_about_its_line(spool):
    answer = spool.answer("thread 'main' panicked at src/pool.c:12:5:\nCannot drop a pool in this context.")
    assert not isinstance(answer.context.code, Blame)


def test_a_conversation(spool):
    answer = None
    for question, opening in [
        ("show me the diff", "Which PR do you mean?"),
        ("#204", "#204 adds 1 line and removes 1"),
        ("did it add tests?", "No, #204 changes no file of tests"),
        ("and #203?", "Yes, #203 adds to the tests"),
        ("does it touch `pool_get`?", "No, #203 doesn't touch `pool_get`"),
        ("when was `--legacy-ack` added?", "`--legacy-ack` first appears in #201"),
        ("who wrote it?", "#201 was opened by noor-haddad"),
        ("when was `--legacy-ack` added?", "`--legacy-ack` first appears in #201"),
        ("when was it removed?", "`--legacy-ack` was removed by #207"),
        ("is it still there?", "`--legacy-ack` was removed by #207"),
        ("what lines did it change?", "#207 adds 0 lines and removes 1"),
    ]:
        stored = answer and msgspec.json.decode(msgspec.json.encode(answer.context), type=Context)
        answer = spool.answer(question, stored)
        assert answer.text.startswith(opening), question


def test_the_diff_beside_another_question(spool):
    text = spool.answer("who wrote #204? and show me the diff").text
    assert ("```diff" in text, "opened by emeka-obi" in text) == (True, True)
