"""Edits, deletions, threads, cards and odd messages."""

import asyncio
import sqlite3
import threading

import discord
import pytest

from prcite_bot.service.engine import Engine
from tests.builders import merged, rest
from tests.simulated import labels, said
from tests.stand_in import until


async def test_an_edited_question_keeps_one_answer_to_its_last_version(serving):
    async with serving() as bot:
        await bot.mention("who wrote #112?")
        await bot.member.edit(bot.question, bot.addressed("who opened the most PRs?"))
        await bot.restart()
        await bot.member.edit(bot.question, bot.addressed("who wrote https://github.com/acme/relay/pull/107"))
        (answer,) = bot.answers()
        assert ("jun-takeda" in said(answer), answer.attachments) == (True, [])
        sent = len(bot.env.http_requests)
        # A link's preview arrives as an update of the message, with the same text.
        question = bot.channel.history()[0]
        question.embeds = [discord.Embed(title="Pull Request #107")]
        await bot.client.on_raw_message_edit(discord.RawMessageUpdateEvent({}, question))
        assert len(bot.env.http_requests) == sent
        assert "jun-takeda" in said(await bot.mention("who opened it?"))


async def test_an_edit_is_asked_in_the_conversation_of_its_day(serving):
    async with serving() as bot:
        await bot.mention("what did #112 fix?")
        await bot.mention("who wrote #107?")
        mistake = bot.question
        await bot.mention("what did #115 do?")
        await bot.member.edit(mistake, bot.addressed("who wrote it?"))
        assert "priya-venkat" in said(bot.answers()[1])


async def test_an_edit_can_add_the_mention_or_take_it_away(serving):
    async with serving() as bot:
        message = await bot.member.send(bot.channel, "who wrote #112?")
        await bot.member.edit(message, bot.addressed("who wrote #112?"))
        assert ["priya-venkat" in said(answer) for answer in bot.answers()] == [True]
        await bot.member.edit(message, "never mind")
        assert bot.answers() == []


async def test_an_edit_past_the_rate_limit_leaves_the_answer(serving):
    async with serving(questions_per_minute=1) as bot:
        await bot.mention("who wrote #112?")
        await bot.member.edit(bot.question, bot.addressed("who wrote #107?"))
        answer, refusal = bot.answers()
        assert ("priya-venkat" in said(answer), "a minute" in said(refusal)) == (True, True)


async def test_a_reply_to_a_question_follows_up_its_answer(serving):
    async with serving() as bot:
        await bot.mention("what did #112 fix?")
        assert "priya-venkat" in said(await bot.mention("who wrote it?", reply_to=bot.question))


async def test_deleting_a_question_removes_its_answer_and_what_was_kept(serving):
    async with serving(feedback_days=30) as bot:
        kept = await bot.mention("who wrote #107?")
        await bot.mention("which PR stopped quokka connections from leaking?")
        regretted, later = bot.question, await bot.mention("who wrote #112?")
        await bot.restart()
        await bot.member.delete(regretted)
        assert [answer.id for answer in bot.answers()] == [kept.id, later.id]
        with sqlite3.connect(bot.settings.data / "state.db") as db:
            rows = [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("contexts", "exchanges", "feedback")]
        assert ("quokka" in str(rows), "who wrote" in str(rows)) == (False, True)


@pytest.mark.parametrize("deleted", [False, True])
async def test_a_change_while_the_answer_is_on_its_way_is_not_lost(serving, monkeypatch, deleted):
    began, released, answer = threading.Event(), threading.Event(), Engine.answer
    monkeypatch.setattr(Engine, "answer", lambda *given: began.set() or (released.wait(60) and answer(*given)))

    async def change():
        await until(began.is_set)
        message = bot.channel.history()[0]
        if deleted:
            handling = bot.client.on_raw_message_delete(discord.RawMessageDeleteEvent(raw(message)))
        else:
            message.content, message._edited_timestamp = bot.addressed("who wrote #107?"), discord.utils.utcnow()
            handling = bot.client.on_raw_message_edit(discord.RawMessageUpdateEvent({}, message))
        asyncio.get_running_loop().call_soon(released.set)
        await handling

    def raw(message):
        return {"id": message.id, "channel_id": message.channel.id}

    async with serving() as bot:
        await asyncio.gather(bot.mention("who wrote #112?"), change())
        assert ["jun-takeda" in said(answer) for answer in bot.answers()] == ([] if deleted else [True])


async def test_a_thread_keeps_its_own_context(serving):
    async with serving() as bot:
        from_answer = await bot.thread_from(await bot.mention("what did #112 fix?"))
        await bot.mention("what did #107 do?")
        from_question = await bot.thread_from(bot.question)
        unreadable = await bot.thread_from(await bot.member.send(bot.channel, "#112 broke my build"))
        assert "#112" in said(await bot.mention("who approved it?", from_answer))
        assert "#107" in said(await bot.mention("who approved it?", from_question))
        assert "Which PR" in said(await bot.mention("who approved it?", unreadable))


async def test_a_thread_is_one_conversation_but_for_private_questions(serving):
    async with serving() as bot:
        thread = await bot.thread_from(await bot.mention("what did #112 fix?"))
        await bot.mention("and #107?", thread)
        await bot.slash("ask", thread, question="what did #115 do?", private=True)
        assert "jun-takeda" in said(await bot.mention("who wrote it?", thread, bot.person("sam")))
        assert "#112" in said(await bot.mention("who wrote it?"))


async def test_odd_messages_get_a_short_useful_reply(serving):
    async with serving() as bot:
        assert "I answer questions" in said(await bot.mention(""))
        assert "attachments" in said(await bot.mention("", attachments=[("log.txt", b"Traceback")]))
        assert len(said(await bot.mention("zq " * 640))) < 400
        assert "I answer questions" in said(await bot.slash("ask", question=" "))


async def test_a_channel_that_is_deleted_meanwhile_costs_only_a_log_line(serving, caplog):
    async with serving() as bot:
        bot.env.inject_error("POST", "/channels/*/messages", status=404, code=10003, message="Unknown Channel")
        await bot.mention("who wrote #112?")
        assert ("Unknown Channel" in caplog.text, "Traceback" in caplog.text) == (True, False)
        assert "priya-venkat" in said(await bot.mention("who wrote #112?"))


async def test_cards_show_only_where_a_server_opts_in(serving, stock):
    async with serving(stock(merged(12), rest(34, "Cap it"), merged(1)), message_content=True) as bot:
        other = bot.guild.create_text_channel("other")
        await bot.slash("settings cards", who=bot.person("admin", manage_guild=True), enabled=True)
        await bot.member.send(other, "see #12")
        for quiet in (
            "my #1 problem",
            "`x = 1 #12`",
            "#999",
            "https://github.com/acme/relay/pull/12",
            "PR 12",
            "#12ab9f",
        ):
            await bot.member.send(bot.channel, quiet)
        assert bot.channel.last_message.content == "#12ab9f"
        assert [card for where in (bot.channel, other) for card in bot.answers(where) if not card.flags.ephemeral] == []
        message = await bot.member.send(bot.channel, "I think #12 did it, not #999")
        card = bot.channel.last_message
        assert (card.embeds[0].title, labels(card)) == ("Retry on timeout", ["Dismiss"])
        assert "was merged on 2024-02-01" in said(card)
        await bot.member.edit(message, "I think #34 or #12 did it")
        assert ("Cap it" in said(bot.channel.last_message), bot.channel.last_message.id) == (True, card.id)
        await bot.member.edit(message, "I think #999 did it")
        assert bot.channel.last_message.id == message.id
