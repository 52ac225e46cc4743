"""What answers say of a PR's links, asked and unasked."""

import re
from contextlib import closing

import pytest

from prcite_bot.plan.aspects import aspect_of
from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Direction
from prcite_bot.present.model import FIRST_LINE_LIMIT
from tests.builders import comment, index, merged, rest
from tests.repos import Repo

FIX = merged(12, "Stop the wombat leak", body="The wombats leaked on every timeout. Free them.\n\nFixes #7")
STABLE = {"base": {"ref": "release-1.4"}}


def later(number, title, body, **fields):
    return merged(number, title, body=body, merged_at=f"2024-03-{number - 20:02}T00:00:00Z", **fields)


REVERT = later(21, "Take out the last change", "Reverts #12. It made the broker hang at start-up.")
RELAND = later(22, "Try again", "Relands #12 with a lock.")
BLAME = later(23, "Fix a hang", "This hang is a regression from #12.")
FOLLOW_UP = later(24, "Add a test", "Follow-up to #12.")


@pytest.mark.parametrize(
    "question",
    [
        "what did #12 do?",
        "did #12 land?",
        "which PR fixed issue 7?",
        "who wrote the fix for issue 7?",
        "which PR fixed the wombat leak?",
        "who wrote the wombat leak PR?",
        "who wrote #12 and what does it do?",
    ],
)
def test_a_reverted_fix_is_never_offered_without_saying_so_once(engine_over, question):
    answer = engine_over(FIX, REVERT).answer(question)
    assert answer.pulls[0].number == 12
    assert answer.text.count("It was later reverted by #21") == 1


@pytest.mark.parametrize(
    ("others", "line"),
    [
        ([REVERT, RELAND, BLAME], "It was later reverted by #21, and relanded by #22."),
        (
            [REVERT, RELAND, later(25, "Out again", "Reverts #22")],
            "It was later reverted by #21, and relanded by #22, which in turn was reverted by #25.",
        ),
        ([RELAND], "It was presumably reverted, since it was later relanded by #22."),
        (
            [BLAME, FOLLOW_UP],
            'It was later blamed for a problem by #23, which says: "This hang is a regression from #12."',
        ),
        ([FOLLOW_UP], "It was followed up by #24."),
        ([rest(21, body="Reverts #12"), later(25, "Tidy up", "Similar to #12.")], None),
    ],
)
def test_the_one_line_on_what_came_later(engine_over, others, line):
    text = re.sub(r" \[\d+\]", "", engine_over(FIX, *others, vectors=False).answer("what did #12 do?").text)
    assert [said for said in text.split("\n") if re.search(r"#2\d", said)] == [line] * bool(line)


def test_a_revert_on_a_release_branch_is_said_to_be_there(engine_over):
    engine = engine_over(FIX | {"base": {"ref": "main"}}, REVERT | STABLE, vectors=False)
    assert "reverted on the branch release-1.4 by #21" in engine.answer("what did #12 do?").text


@pytest.mark.parametrize(("day", "words"), [("01-20", "on 2024-01-20, and landed again"), ("02-20", "later reverted")])
def test_a_bots_revert_and_a_second_landing(engine_over, day, words):
    notice = comment("mergebot", "@dev-a your PR has been successfully reverted.", created_at=f"2024-{day}T00:00:00Z")
    assert words in engine_over(FIX | {"comment_regular_data": [notice]}, vectors=False).answer("did #12 land?").text


@pytest.mark.parametrize(
    ("question", "status", "first_line"),
    [
        ("was #12 backported?", "answered", "Yes, #12 was backported to release-1.4 in #25"),
        ("was #12 backported to 1.3?", "answered", "No, #12 has a proposed backport to release-1.3 in #26.*was closed"),
        ("was #12 backported to 1.2?", "answered", "#12 could not be backported to release-1.2 automatically"),
        ("was #12 backported to 1.1?", "answered", "No, not to 1.1: #12 was backported to release-1.4"),
        ("what is #25 a backport of?", "answered", "#25 is a backport of #12"),
    ],
)
def test_backports_by_branch(engine_over, question, status, first_line):
    failures = [comment("porter[bot]", f"Backport failed for `release-1.{minor}`.", minor) for minor in (2, 4)]
    abandoned = rest(26, body="Backport of #12", state="closed", base={"ref": "release-1.3"})
    rows = FIX | {"comment_regular_data": failures}, later(25, "Wombats", "Backport of #12", **STABLE), abandoned
    answer = engine_over(*rows, vectors=False).answer(question)
    assert answer.status == status
    assert re.match(first_line, answer.text)
    assert "could not be backported to release-1.4" not in answer.text


def test_what_its_thread_says_of_the_backport_is_added(engine_over):
    said = [comment("dev-b", "This conflicts with #25."), comment("dev-c", "Going out in 25.", created_at="2024-02-05")]
    rows = FIX | {"comment_regular_data": said}, later(25, "1.4 backports", "- #12", **STABLE)
    text = engine_over(*rows, vectors=False).answer("was #12 backported?").text
    assert re.findall("On #12, (.*?) wrote", text) == ["dev-c"]


@pytest.mark.parametrize("question", ["what did #12 do?", "was #12 reverted?", "what happened to #12?"])
def test_a_revert_that_only_a_clone_knows(tmp_path, make_engine, question):
    repo = Repo.new(tmp_path / "relay")
    revert = repo.revert(repo.squash("Stop the wombat leak (#12)"))
    index(tmp_path / "data", repo.path)
    with closing(make_engine(tmp_path / "data")) as engine:
        assert f"#12 was reverted on 2024-01-10 by the commit {revert[:7]}" in engine.answer(question).text


def test_the_timeline_has_the_first_release(tmp_path, make_engine):
    repo = Repo.new(tmp_path / "relay")
    repo.squash("Stop the wombat leak (#12)")
    repo.tag("v1.4.0")
    index(tmp_path / "data", repo.path)
    with closing(make_engine(tmp_path / "data")) as engine:
        assert "• 2024-01-10: first released in v1.4.0" in engine.answer("what happened to #12?").text


@pytest.mark.parametrize("reverts", [[REVERT], []])
def test_the_next_fix_of_an_issue_is_told_if_the_first_was_reverted(engine_over, reverts):
    engine = engine_over(FIX, *reverts, later(25, "Pool the wombats", "Fixes #7"), vectors=False)
    assert ("The issue is also addressed by #25" in engine.answer("which PR fixed issue 7?").text) == bool(reverts)


def test_who_did_it(examples):
    assert "\n#121 was opened by " in examples.answer("who reverted #118?").text


def test_a_mention_is_told_as_no_more_than_that(engine_over):
    engine = engine_over(FIX, later(25, "Tidy up", "Uses the pool introduced in #12."), vectors=False)
    assert engine.answer("did #12 cause any regressions?").status == "not_recorded"
    assert engine.answer("which PRs mention #12?").text.startswith('#25 only mentions #12: "Uses the pool')


def test_a_successor_that_is_not_indexed(engine_over):
    closed = rest(12, state="closed", comment_regular_data=[comment("dev-b", "Superseded by #99.")])
    answer = engine_over(closed, vectors=False).answer("what replaced #12?")
    assert answer.text.startswith("#12 was superseded by #99 [1], which is not in the data.")


def test_the_timeline_is_in_order_and_its_first_line_tells_the_end(engine_over):
    text = engine_over(FIX, REVERT, RELAND, BLAME, vectors=False).answer("what happened to #12?").text
    assert re.match("#12 was merged on 2024-02-01.*reverted by #21.*relanded by #22", text)
    assert re.findall(r"• (\S+): (\w+)", text) == [
        ("2024-01-02", "opened"),
        ("2024-02-01", "merged"),
        ("2024-03-01", "reverted"),
        ("2024-03-02", "relanded"),
        ("2024-03-03", "blamed"),
    ]


@pytest.mark.parametrize("question", ["what happened to #12?", "did #12 break anything?", "PRs related to #12"])
def test_many_long_links_keep_the_answer_short(engine_over, question):
    blaming = [later(number, "Fix " + "x" * 240, f"A regression from #12 {'y ' * 400}") for number in range(21, 45)]
    lines = engine_over(FIX, *blaming, vectors=False).answer(question).text.split("\n")
    assert len(lines[0]) <= FIRST_LINE_LIMIT
    assert len(lines) < 14
    assert any(re.search(r"\d+ more", line) for line in lines)


def test_no_link_reveals_a_repository_outside_the_scope(engine_over):
    secret = later(23, "Secret fix", "A regression from acme/relay#12.", repo="acme/dock")
    engine = engine_over(FIX, secret, vectors=False)
    for question in ("what did #12 do?", "what happened to #12?", "did #12 break anything?", "what mentions #12?"):
        assert "acme/dock#23" in engine.answer(question).text
        hidden = engine.answer(question, scope=frozenset({"github.com/acme/relay"}))
        assert not re.search("dock|Secret|#23", str(hidden.as_json()))


@pytest.mark.parametrize(
    ("question", "intent", "direction"),
    [
        ("was #N reverted", Intent.REVERTS, Direction.TO),
        ("what does #N revert", Intent.REVERTS, Direction.FROM),
        ("what is reverted by #N", Intent.REVERTS, Direction.FROM),
        ("#N revert?", Intent.REVERTS, None),
        ("is there a backport of #N", Intent.BACKPORTS, Direction.TO),
        ("is it a backport", Intent.BACKPORTS, Direction.FROM),
        ("what did #N break", Intent.REGRESSIONS, Direction.TO),
        ("what depends on #N", Intent.DEPENDENCIES, Direction.TO),
        ("dependencies of #N", Intent.DEPENDENCIES, Direction.FROM),
        ("what does #N depend on", Intent.DEPENDENCIES, Direction.FROM),
    ],
)
def test_which_end_is_asked_for(question, intent, direction):
    assert aspect_of(intent, question).direction is direction


def test_the_quote_of_a_link_leaves_out_the_heading_above_its_sentence(engine_over):
    blame = later(23, "Fix a hang", "## Problem\nPR #12 introduced a regression at start-up.")
    assert 'says: "PR #12 introduced a regression' in engine_over(FIX, blame).answer("what did #12 fix?").text
