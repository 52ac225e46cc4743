"""Buttons, menus and the follow-up form."""

import re

import pytest
from click.testing import CliRunner

from prcite_bot.faces.cli.maintenance import feedback
from prcite_bot.service.worker import Worker
from prcite_index.store.database import writing
from prcite_index.updates import forgetting
from tests.builders import merged, rest
from tests.simulated import labels, said

UP, DOWN = "\N{THUMBS UP SIGN}", "\N{THUMBS DOWN SIGN}"


def numbers(message):
    return [int(number) for number in re.findall(r"^• \[\S*#(\d+)", said(message), re.M)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what did #112 fix?", ["Similar PRs", "Ask a follow-up"]),
        ("who wrote #135?", ["Tell me when it lands", "Ask a follow-up"]),
        ("which PR made disk writes faster?", ["Is it one of these?", "More results", "Ask a follow-up"]),
        ("how many PRs were merged?", ["Ask a follow-up", "Whole list"]),
        ("who wrote #999?", []),
        ("what's the weather like?", []),
    ],
)
async def test_buttons_appear_only_where_they_apply(serving, question, expected):
    async with serving() as bot:
        await bot.mention("list the merged PRs")  # its controls must not carry over
        assert labels(await bot.mention(question)) == [*expected, UP, DOWN, "Dismiss"]
        assert not bot.client.persistent_views


async def test_the_partial_reading_is_a_button_that_outlasts_a_restart(serving):
    async with serving() as bot:
        declined = await bot.mention("open PRs by people in Portugal")
        await bot.restart()
        assert said((await bot.press(declined, "Answer for open PRs")).response).startswith("9 open PRs")


@pytest.mark.parametrize("question", ["which PR compresses payloads?", "list the merged PRs", "tldr #135"])
async def test_the_buttons_keep_to_one_row(serving, question):
    async with serving() as bot:
        answer = await bot.mention(question)
        assert len(answer.components) == 1
        assert {"Ask a follow-up", DOWN, "Dismiss"} <= set(labels(answer))


async def test_more_pages_through_a_list_after_a_restart(serving, stock):
    async with serving(stock(*(rest(number) for number in range(20, 42)), merged(50))) as bot:
        await bot.mention("list the PRs by dev-a")
        pages = [await bot.mention("only the open ones")]
        await bot.restart()
        while "More results" in labels(pages[-1]):
            pages.append((await bot.press(pages[-1], "More results")).response)
        assert [number for page in pages for number in numbers(page)] == list(range(41, 19, -1))
        assert [page.ephemeral for page in pages[1:]] == [True, True]
        assert "11 to 20" in said(pages[1])


async def test_more_hits_of_a_search_are_new_and_called_guesses(serving):
    async with serving() as bot:
        first = await bot.mention("which PR stopped connections from leaking?")
        more = (await bot.press(first, "More results")).response
        assert "guesses" in said(more)
        assert len(numbers(more)) == 5
        assert [number for number in numbers(more) if f"#{number}]" in said(first)] == []


async def test_similar_prs_lead_with_the_nearest(serving, stock):
    data = stock(
        merged(12, "Retry a delivery on timeout", body="A timeout dropped the message, so it is sent again."),
        merged(13, "Water the flowers", body="They were dry."),
        merged(14, "Back off between retries", body="Sending a timed-out message again at once floods the endpoint."),
    )
    async with serving(data) as bot:
        answer = await bot.mention("who wrote #12?")
        assert numbers((await bot.press(answer, "Similar PRs")).response) == [14, 13]


@pytest.mark.parametrize("private", [False, True])
async def test_a_follow_up_is_asked_in_a_form_even_after_a_restart(serving, private):
    async with serving() as bot:
        answer = await bot.slash("ask", question="what did #112 fix?", private=private)
        await bot.mention("what did #107 do?")
        form = await bot.press(answer, "Ask a follow-up")
        await bot.restart()
        reply = (await bot.member.submit_modal(form, {"question": "who wrote *it*?"})).response
        assert "priya-venkat" in said(reply)
        assert (reply.content, reply.ephemeral) == ("-# Asked: who wrote \\*it\\*?", private)


async def test_an_ambiguous_answer_offers_a_menu(serving, stock):
    async with serving(stock(merged(12), merged(12, "Cap it", repo="acme/dock", user={"login": "dev-b"}))) as bot:
        menu = await bot.mention("who wrote #12?")
        options = {option.label: option.value for option in menu.components[0].children[0].options}
        assert list(options) == ["acme/dock#12 Cap it", "acme/relay#12 Retry on timeout"]
        await bot.restart()
        aside = (await bot.person("sam").select(menu, [options["acme/relay#12 Retry on timeout"]])).response
        assert ("dev-a" in said(aside), aside.ephemeral) == (True, True)
        await bot.member.select(menu, [options["acme/dock#12 Cap it"]])
        (answer,) = bot.answers()
        assert "opened by dev-b" in said(answer)
        assert "Which PR?" not in labels(answer)
        assert "2024-02-01" in said(await bot.mention("when was it merged?"))


async def test_a_button_for_a_pr_that_is_gone_says_so(serving, stock):
    async with serving(data := stock(merged(12), merged(13))) as bot:
        answer = await bot.mention("who wrote #12?")
        with writing(data) as db:
            forgetting.forget(db, "12")
        assert "not in the data" in said((await bot.press(answer, "Similar PRs")).response)
        assert "Which PR" in said(await bot.follow_up(answer, "who merged it?"))


async def test_a_button_on_an_answer_that_is_forgotten_says_so(serving, tmp_path):
    async with serving() as bot:
        found, about = await bot.mention("which PR made disk writes faster?"), await bot.mention("who wrote #112?")
        await bot.restart(data=tmp_path / "another")
        for answer, label in ((found, "More results"), (about, "Similar PRs")):
            assert "ask again" in said((await bot.press(answer, label)).response)


async def test_a_control_that_fails_still_responds(serving, monkeypatch, caplog):
    async with serving() as bot:
        answer = await bot.mention("who wrote #112?")
        monkeypatch.setattr(Worker, "vote", lambda *_: 1 / 0)
        assert "Sorry" in said((await bot.press(answer, UP)).response)
        assert "ZeroDivisionError" in caplog.text


async def test_only_the_asker_or_a_moderator_dismisses(serving):
    async with serving() as bot:
        first, second = await bot.mention("who wrote #112?"), await bot.slash("ask", question="who wrote #107?")
        await bot.restart()
        refused = (await bot.press(first, "Dismiss", bot.person("sam"))).response
        assert ("Only the one who asked" in said(refused), refused.ephemeral, len(bot.answers())) == (True, True, 2)
        await bot.press(first, "Dismiss")
        await bot.press(second, "Dismiss", bot.person("mod", manage_messages=True))
        assert bot.answers() == []
        await bot.member.edit(bot.question, bot.addressed("who merged #112?"))
        assert bot.answers() == []


def listed(bot, days="30"):
    arguments = ["--data", str(bot.settings.data)]
    return CliRunner(env={"PRCITE_FEEDBACK_DAYS": days}).invoke(feedback, arguments).stdout.splitlines()[::2]


async def test_the_host_who_opts_in_sees_the_disliked_and_the_declined(serving):
    async with serving(feedback_days=30) as bot:
        liked, disliked = await bot.mention("who wrote #112?"), await bot.mention("who wrote #107?")
        await bot.mention("who wrote #999?")
        await bot.mention("who wrote #998?")
        await bot.member.delete(bot.question)
        for answer, thumb in ((liked, DOWN), (liked, UP), (disliked, DOWN), (disliked, DOWN)):
            thanks = (await bot.press(answer, thumb)).response
        assert ("host will see" in said(thanks), thanks.ephemeral) == (True, True)
        assert [line[11:] for line in listed(bot)] == ["(1 down, 0 up) who wrote #107?", "(declined) who wrote #999?"]


async def test_otherwise_a_thumb_is_only_counted(serving):
    async with serving() as bot:
        assert "host" not in said((await bot.press(await bot.mention("who wrote #999?"), DOWN)).response)
        assert bot.metrics.registry.get_sample_value("prcite_votes_total", {"outcome": "down"}) == 1
        assert listed(bot) == []
