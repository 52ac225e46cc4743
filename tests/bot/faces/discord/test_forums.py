"""Suggestions for new posts in a support forum."""

import logging
import sqlite3
from contextlib import asynccontextmanager, closing
from dataclasses import replace

import discord
import pytest
from simcord.backend.models import Overwrite

from prcite_bot.plan.planner import QUESTION_LIMIT
from prcite_bot.plan.plans import Search
from tests.builders import merged
from tests.conftest import HostEngine
from tests.simulated import GUILD, labels, said

ERROR = "Assertion failed: frame_len <= MAX_FRAME in decode_frame"
TITLE, TEXT = "Crash when decoding an oversized frame", f"The relay crashes on an oversized frame:\n{ERROR}"


@pytest.fixture
def support(serving, stock):
    """A bot, and a forum in which suggestions are on."""

    @asynccontextmanager
    async def serve(**settings):
        data = stock(
            merged(12, "Fix the crash when decoding an oversized frame", body=TEXT),
            merged(13, "Paint the hull", body="It was rusty.", user={"login": "dev-b"}),
            merged(14, "Document the release steps", body="Nobody knew them."),
        )
        async with serving(data, **{"message_content": True} | settings) as bot:
            bot.admin, forum = bot.person("admin", manage_guild=True), bot.guild.create_forum_channel("support")
            bot.told = said(await bot.slash("settings forum", who=bot.admin, enabled=True, channel=forum))
            yield bot, forum

    return serve


@pytest.fixture
def searches(monkeypatch):
    """What the engine is asked."""
    asked, answer = [], HostEngine.answer
    monkeypatch.setattr(HostEngine, "answer", lambda self, *given: asked.append(given[0]) or answer(self, *given))
    return asked


async def is_met_with_silence(bot, forum, title=TITLE, text=TEXT, who=None):
    start = len(bot.env.http_requests)
    await bot.post(forum, title, text, who)
    return not bot.env.http_requests[start:]


async def test_a_new_post_gets_one_suggestion_and_a_reply_follows_it_up(support):
    async with support() as (bot, forum):
        assert f"new posts:** <#{forum.id}>" in bot.told and "intent" not in bot.told
        await bot.restart()
        thread = await bot.post(forum, TITLE, TEXT)
        (suggestion,) = bot.answers(thread)
        assert ("automatic suggestion" in suggestion.content, "#12" in said(suggestion)) == (True, True)
        await bot.member.send(thread, TEXT)
        await bot.restart()
        bot.env.backend.announce_message_create(bot.env.backend.get_message(thread.id, thread.id))
        await bot.env.settle()
        assert len(bot.answers(thread)) == 1
        reply = await bot.mention("who wrote it?", thread, bot.person("bo"), reply_to=suggestion)
        assert ("dev-a" in said(reply), reply.content) == (True, "")
        assert "Dismiss" in labels(suggestion)


@pytest.mark.parametrize("text", ["who wrote #13?", "how many PRs are merged?", "tell me when #13 lands", "help"])
async def test_a_post_is_never_read_as_a_question_and_is_not_kept(support, searches, text):
    async with support() as (bot, forum):
        assert await is_met_with_silence(bot, forum, "Sourdough will not rise", text)
        assert [(type(plan), plan.is_unasked) for plan in searches] == [(Search, True)]
        with closing(sqlite3.connect(bot.settings.data / "state.db")) as db:
            assert b"ourdough".hex() not in "".join(db.iterdump()).lower()


@pytest.mark.parametrize("sure", [False, None, "fails"])
async def test_it_keeps_silent_unless_it_is_sure(support, monkeypatch, sure):
    def doubting(self, *given, answer=HostEngine.answer):
        if sure == "fails":
            raise RuntimeError("the search broke")
        return replace(answer(self, *given), sure=sure)

    async with support() as (bot, forum):
        monkeypatch.setattr(HostEngine, "answer", doubting)
        assert await is_met_with_silence(bot, forum)


async def test_it_suggests_only_where_the_admins_and_the_host_allow(support):
    async with support() as (bot, forum):
        assert await is_met_with_silence(bot, bot.guild.create_forum_channel("ideas"))
        for rules in ({"guilds": [GUILD + 1]}, {"guilds": [], "access": {"acme/relay": [bot.channel.id]}}):
            await bot.restart(**rules)
            assert await is_met_with_silence(bot, forum)
        await bot.restart(access={"acme/relay": [forum.id]})
        assert not await is_met_with_silence(bot, forum)
        assert "I suggest nothing" in said(await bot.slash("settings speak", who=bot.admin, listed=True))
        assert await is_met_with_silence(bot, forum)
        await bot.slash("settings speak", who=bot.admin, listed=False)
        await bot.slash("settings forum", who=bot.admin, enabled=False, channel=forum)
        assert await is_met_with_silence(bot, forum)


async def test_without_the_intent_it_says_so_and_does_not_go_by_the_title(support, searches):
    async with support(message_content=False) as (bot, forum):
        assert "Message Content intent" in bot.told
        assert await is_met_with_silence(bot, forum) and not searches


async def test_bots_posts_and_old_threads_get_nothing(support, searches):
    async with support(message_content=False) as (bot, forum):
        old = await bot.post(forum, TITLE, TEXT)
        await bot.restart(message_content=True)
        for archived in (True, False):
            await (await bot.client.fetch_channel(old.id)).edit(archived=archived)
        await bot.member.send(old, TEXT)
        await bot.member.edit(old.history()[0], f"{TEXT} Still.")
        assert await is_met_with_silence(bot, forum, who=bot.client.user)
        assert (bot.answers(old), searches) == ([], [])


async def test_a_post_that_mentions_the_bot_gets_only_the_ordinary_answer(support):
    async with support() as (bot, forum):
        (answer,) = bot.answers(await bot.post(forum, TITLE, bot.addressed("who wrote #13?")))
        assert ("dev-b" in said(answer), answer.content) == (True, "")


async def test_a_card_comes_only_in_the_place_of_a_suggestion(support):
    async with support() as (bot, forum):
        await bot.slash("settings cards", who=bot.admin, enabled=True, channel=forum)
        (suggestion,) = bot.answers(await bot.post(forum, TITLE, f"{TEXT}\nSince #14"))
        thread = await bot.post(forum, "Sourdough will not rise", "Since #14")
        await bot.member.edit(thread.history()[0], "Since #13")
        (card,) = bot.answers(thread)
        assert (bool(suggestion.content), card.content, "#13" in said(card)) == (True, "", True)


async def test_a_suggestion_follows_its_post(support):
    async with support() as (bot, forum):
        edited, deleted = [await bot.post(forum, "Trouble", f"{TITLE}. {TEXT}") for _ in range(2)]
        await bot.member.edit(edited.history()[0], f"{TITLE}. {TEXT}\nThanks")
        assert [len(bot.answers(thread)) for thread in (edited, deleted)] == [1, 1]
        await bot.member.edit(edited.history()[0], "My sourdough will not rise.")
        await bot.member.delete(deleted.history()[0])
        assert bot.answers(edited) == bot.answers(deleted) == []


async def test_an_over_long_post_is_cut(support, searches):
    async with support() as (bot, forum):
        text = (f"{TEXT}\n" * 60)[: QUESTION_LIMIT - 10] + " sourdough"
        assert not await is_met_with_silence(bot, forum, text=text)
        assert "sourdough" not in searches[0].wanted.words


async def test_posts_are_limited_but_cost_nobody_a_question(support):
    async with support(questions_per_minute=1) as (bot, forum):
        assert [await is_met_with_silence(bot, forum) for _ in range(2)] == [False, True]
        assert "dev-b" in said(await bot.mention("who wrote #13?"))


async def deny(bot, forum, **permissions):
    overwrite = discord.PermissionOverwrite(**dict.fromkeys(permissions, False))
    bot.env.backend.set_overwrite(forum.id, Overwrite(bot.client.user.id, 1, 0, overwrite.pair()[1].value))
    await bot.env.settle()


async def test_a_missing_permission_is_one_line_in_the_log(support, caplog):
    async with support() as (bot, forum):
        await deny(bot, forum, send_messages_in_threads=True)
        caplog.clear()
        with caplog.at_level(logging.INFO, "prcite_bot"):
            thread = await bot.post(forum, TITLE, TEXT)
        (line,) = caplog.messages
        assert ("Send Messages in Threads" in line, bot.answers(thread)) == (True, [])


async def test_a_suggestion_in_plain_text_still_says_what_it_is(support):
    async with support() as (bot, forum):
        await deny(bot, forum, embed_links=True)
        (suggestion,) = bot.answers(await bot.post(forum, TITLE, TEXT))
        assert (suggestion.embeds, "automatic" in suggestion.content, "#12" in suggestion.content) == ([], True, True)
