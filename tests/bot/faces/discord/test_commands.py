"""Slash commands, the message menu, and charts."""

import io

import pytest
from PIL import Image

from tests.builders import merged, rest
from tests.simulated import labels, said


@pytest.mark.parametrize("which", ["112", "#112", "relay#112", "https://github.com/acme/relay/pull/112", "3de57f8"])
async def test_pr_shows_a_card(serving, which):
    async with serving() as bot:
        card = await bot.slash("pr", which=which)
        assert card.embeds[0].author.name == "acme/relay#112 · merged"
        assert [words in said(card) for words in ("priya-venkat", "never returned", "merged on")] == [True] * 3
        assert "approved" in said(await bot.follow_up(card, "who approved it?"))


async def test_pr_searches_for_words_and_declines_what_is_not_there(serving):
    async with serving() as bot:
        assert "#112" in said(await bot.slash("pr", which="connection pool leak"))
        assert "not in the data" in said(await bot.slash("pr", which="999"))
        assert "not in the data" in said(await bot.slash("pr", which="github.com/acme/relay#999"))


async def test_pr_offers_a_menu_of_cards(serving, stock):
    async with serving(stock(merged(12), merged(12, "Cap it", repo="acme/dock"))) as bot:
        await bot.member.select(await bot.slash("pr", which="12"), ["github.com/acme/dock#12"])
        (card,) = bot.answers()
        assert (card.embeds[0].title, "was opened by dev-a" in said(card)) == ("Cap it", True)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("12", [12, 1250, 129]),
        ("#12", [12, 1250, 129]),
        ("dock#12", [129]),
        ("configurat", [1250]),
        ("KEY cop", [129]),
        ("retry time", [12]),
        ('" OR *', []),
        ("sourdough", []),
    ],
)
async def test_pr_completes_numbers_and_titles(serving, stock, typed, expected):
    rows = (
        rest(12),
        rest(1250, "Reload the configuration " + "again " * 30),
        rest(129, "Copy keymaps", repo="acme/dock"),
    )
    async with serving(stock(*rows, rest(412, "Unrelated"))) as bot:
        choices = await bot.member.autocomplete(bot.channel, "pr", "which", typed)
        assert [int(choice["value"].rpartition("#")[2]) for choice in choices] == expected
        assert all(len(choice["name"]) <= 100 for choice in choices)
        for choice in choices[:1]:
            assert (await bot.slash("pr", which=choice["value"])).embeds[0].url.endswith(f"/{expected[0]}")


async def test_completion_starts_with_the_newest_and_stops_at_discords_limit(serving, stock):
    async with serving(stock(*(rest(number) for number in range(1, 41)))) as bot:
        choices = await bot.member.autocomplete(bot.channel, "pr", "which", "")
        assert (len(choices), choices[0]["name"]) == (25, "acme/relay#40 Retry on timeout")


async def test_help_and_status_are_for_the_asker_alone(serving, stock):
    async with serving(stock(rest(12), merged(13))) as bot:
        told, status = await bot.slash("help"), await bot.slash("status")
        assert ("#13" in said(told), "Find the PR" in said(told)) == (True, True)
        assert "acme/relay: 2, as of 2024-02-01" in said(status)
        assert (told.ephemeral, status.ephemeral, labels(told), labels(status)) == (True, True, [], [])


async def test_ask_can_answer_privately(serving):
    async with serving() as bot:
        answer = await bot.slash("ask", question="who wrote #112?", private=True)
        assert ("priya-venkat" in said(answer), answer.ephemeral, "Dismiss" in labels(answer)) == (True, True, False)
        assert not bot.channel.history(viewer=bot.person("sam"))


async def test_find_the_pr_searches_for_a_pasted_error(serving, stock):
    fix = merged(12, "Drain before closing", body="Shutdown raised:\n```\nPoolClosedError: lease was not returned\n```")
    async with serving(stock(fix, merged(13, "Water the flowers"))) as bot:
        pasted = await bot.person("sam").send(bot.channel, "help, since #13:\nPoolClosedError: lease was not returned")
        found = (await bot.member.context_menu(bot.channel, "Find the PR", pasted)).response
        assert found.embeds[0].url.endswith("/12")
        assert str(pasted.id) in found.content


async def test_find_the_pr_needs_text(serving):
    async with serving() as bot:
        picture = await bot.member.send(bot.channel, attachments=[("error.png", b"not really")])
        told = (await bot.member.context_menu(bot.channel, "Find the PR", picture)).response
        assert ("attachments" in said(told), told.ephemeral) == (True, True)


@pytest.mark.parametrize("way", ["mention", "slash"])
async def test_a_ranking_gets_a_chart_with_alt_text(serving, way):
    async with serving() as bot:
        question = "who opened the most PRs?"
        answer = await (bot.mention(question) if way == "mention" else bot.slash("ask", question=question))
        (picture,) = answer.attachments
        assert Image.open(io.BytesIO(await picture.read())).format == "PNG"
        assert "priya-venkat: " in picture.description
        assert "priya-venkat" in said(answer)
        assert answer.embeds[0].image.url.endswith("chart.png")


async def test_without_attach_files_the_figures_stand_alone(serving):
    async with serving() as bot:
        channel, question = bot.denying(attach_files=True), "merged PRs per month in 2025"
        for answer in (await bot.mention(question, channel), await bot.slash("ask", channel, question=question)):
            assert ("2025-03: 4" in said(answer), answer.attachments, answer.embeds[0].image.url) == (True, [], None)


async def test_an_answer_that_discord_refuses_leaves_no_one_waiting(serving):
    async with serving() as bot:
        bot.env.inject_error("PATCH", "/webhooks/*", status=400)
        assert "Sorry" in said(await bot.slash("ask", question="who wrote #112?"))


@pytest.mark.parametrize("status", [403, 413])
async def test_a_chart_that_discord_refuses_is_left_out(serving, status):
    async with serving() as bot:
        bot.env.inject_error("POST", "/channels/*/messages", status=status)
        answer = await bot.mention("merged PRs per month in 2025")
        assert ("2025-03: 4" in said(answer), answer.attachments, answer.embeds[0].image.url) == (True, [], None)


async def test_without_embeds_or_history_the_answer_is_plain(serving):
    async with serving() as bot:
        answer = await bot.mention("who wrote #112?", bot.denying(embed_links=True, read_message_history=True))
        assert "opened by priya-venkat [[1]](https://" in answer.content
        assert answer.content.startswith("**acme/relay#112 Fix connection pool leak")
        assert (answer.embeds, answer.reference) == ([], None)


async def test_where_it_cannot_speak_the_host_is_told(serving, caplog):
    async with serving() as bot:
        await bot.mention("who wrote #112?", channel := bot.denying(send_messages=True))
        assert bot.answers(channel) == []
        assert "It needs View Channel and Send Messages" in caplog.text
        assert "priya-venkat" in said(await bot.slash("ask", channel, question="who wrote #112?"))
