"""How an answer about an issue, or one that is not sure, is drawn."""

from dataclasses import replace

import pytest

from prcite_bot.faces.discord.controls import controls_for
from prcite_bot.faces.discord.rendering import render, render_plainly
from prcite_bot.faces.discord.watching import Notifier
from prcite_bot.plan.plans import Card, Context
from prcite_bot.present.model import Answer, Claim, Status
from prcite_bot.present.phrasing import evidence
from prcite_bot.service.conversations import Place
from prcite_bot.service.worker import Asking, Reply
from prcite_index.model.record import CloseReason, Fact, Outcome, PullRequest
from tests.builders import merged, rest
from tests.conftest import HostEngine
from tests.simulated import labels, said


def record(number, state=Outcome.OPEN, **fields):
    facts = {"title": Fact("Frames are lost", "dump"), "state": Fact(state, "dump")}
    return PullRequest(number=number, repo="acme/relay", **facts | fields)


def answer_on(first, *keys, **fields):
    line = Claim(first, " is known.", evidence(first, "outcome", "open", "dump"))
    return Answer(Status.ANSWERED, (line,), context=Context(keys, plan=Card()), **fields)


def controls(answer):
    return controls_for(Reply(answer, Context(), True, True), Asking("why?", Place(1, 2))).children


@pytest.mark.parametrize("is_subject", [True, False])
@pytest.mark.parametrize(
    ("state", "reason", "words", "colour"),
    [
        (Outcome.OPEN, None, "open issue", 0x1F883D),
        (Outcome.CLOSED, CloseReason.COMPLETED, "issue closed as completed", 0x8250DF),
        (Outcome.CLOSED, CloseReason.NOT_PLANNED, "issue closed as not planned", 0x6E7781),
        (Outcome.CLOSED, None, "closed issue", 0x6E7781),
    ],
)
def test_an_issue_heads_its_answer_and_has_no_buttons_of_a_pr(is_subject, state, reason, words, colour):
    issue = record(7, state, is_issue=True, close_reason=reason and Fact(reason, "dump"))
    answer = answer_on(issue, issues=(issue,), subject=issue if is_subject else None)
    embed = render(answer)
    assert (embed.title, embed.url) == ("Frames are lost", "https://github.com/acme/relay/issues/7")
    assert (embed.author.name, embed.colour.value) == (f"acme/relay#7 · {words}", colour)
    assert render_plainly(answer).startswith("**acme/relay#7 Frames are lost")
    watch = ["Tell me when it is fixed or closed"] if state is Outcome.OPEN else []
    assert [button.label for button in controls(answer) if button.label] == [*watch, "Ask a follow-up", "Dismiss"]


def test_a_list_of_issues_has_no_heading():
    issues = (record(7, is_issue=True), record(8, is_issue=True))
    assert render(answer_on(issues[0], issues=issues)).title is None


def test_guesses_head_nothing_and_are_offered_in_the_order_shown():
    pulls, issue = (record(12), record(13)), record(7, is_issue=True)
    keys = [f"github.com/acme/relay#{number}" for number in (7, 12, 13)]
    answer = answer_on(issue, *keys[:2], pulls=pulls, issues=(issue,), subject=pulls[0], sure=False)
    assert (render(answer).title, render(answer).url, render_plainly(answer)[:4]) == (None, None, "[#7]")
    menu, *buttons = controls(answer)
    assert [(option.value, option.label.split()[0]) for option in menu.options] == [(key, key[11:]) for key in keys]
    assert "Similar PRs" not in [button.label for button in buttons]


async def test_an_issue_is_listed_in_a_file_and_watched_by_its_buttons(serving, stock):
    def issue(number, **fields):
        row = rest(number, "Frames are lost", html_url=f"https://github.com/acme/relay/issues/{number}", **fields)
        return {key: value for key, value in row.items() if not key.startswith("merge")}

    async with serving(stock(merged(12), issue(7), issue(8))) as bot:
        whole = await bot.press(await bot.mention("list open issues"), "Whole list")
        assert bot.file_of(whole.response)[1].count("/issues/") == 2
        await bot.press(await bot.mention("who opened #7?"), "Tell me when it is fixed or closed")
        assert "relay#7 Frames are lost, when it is fixed or closed" in said(await bot.slash("watches"))
        stock(issue(7, state="closed", updated_at="2024-03-01T00:00:00Z"))
        start = len(bot.env.http_requests)
        await Notifier(bot.client.responder).tell_all()
        assert "when acme/relay#7 is fixed or closed" in bot.sent_since(start)


async def test_a_picked_guess_is_answered_and_the_others_stay(serving, stock, monkeypatch):
    def doubting(self, *given, answer=HostEngine.answer):
        found = answer(self, *given)
        return replace(found, sure=False) if found.sure else found

    monkeypatch.setattr(HostEngine, "answer", doubting)
    async with serving(stock(merged(12), merged(13, "Paint the hull", body="It was rusty all over."))) as bot:
        guesses = await bot.mention("which PR retries on a timeout?")
        for who, is_private in ((bot.member, False), (bot.person("bo"), True)):
            picked = (await who.select(guesses, ["github.com/acme/relay#12"])).response
            assert ("A timeout dropped the message" in said(picked), picked.ephemeral) == (True, is_private)
        assert labels(bot.answers()[0])[:3] == ["Is it one of these?", "More results", "Ask a follow-up"]
