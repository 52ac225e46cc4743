"""The real discord.py client, against simcord's stand-in for Discord's servers."""

import asyncio
import threading

import discord

from prcite_bot.service.conversations import Place
from prcite_bot.service.engine import Engine
from prcite_bot.service.worker import Asking, Worker
from prcite_bot.settings import Settings
from prcite_index.search.embedder import SentenceEmbedder
from tests.builders import index, rest, write
from tests.simulated import GUILD, labels, said
from tests.stand_in import until


async def test_a_mention_gets_a_reply(serving):
    async with serving() as bot:
        reply = await bot.mention("what did #112 fix?")
        assert reply.reference.message_id == bot.channel.history()[0].id
        assert "never returned to the pool" in said(reply)
        assert reply.embeds[0].url == "https://github.com/acme/relay/pull/112"
        assert not bot.client.intents.message_content


async def test_ask_is_deferred_then_answered(serving):
    async with serving() as bot:
        result = await bot.member.slash(bot.channel, "ask", question="who wrote #112?")
        callback = next(request for request in bot.env.http_requests if request.path.endswith("/callback"))
        assert callback.json["type"] == discord.InteractionResponseType.deferred_channel_message.value
        assert "priya-venkat" in said(result.response)


async def test_a_reply_follows_up_that_answer_even_after_a_restart(serving):
    async with serving() as bot:
        older = await bot.mention("what did #112 fix?")
        await bot.mention("what did #107 do?")
        assert "jun-takeda" in said(await bot.mention("who wrote it?"))
        await bot.restart()
        assert "priya-venkat" in said(await bot.mention("who wrote it?", reply_to=older))


async def test_people_do_not_share_a_conversation(serving):
    async with serving() as bot:
        await bot.mention("what did #112 fix?")
        other = bot.guild.add_member(bot.env.create_user("sam"))
        assert "Which PR" in said(await bot.mention("who wrote it?", who=other))


async def test_chatter_and_bots_are_ignored(serving):
    async with serving() as bot:
        await bot.member.send(bot.channel, "what did #112 fix?")
        await bot.mention("what did #112 fix?", who=bot.guild.add_member(bot.env.create_user("robot", bot=True)))
        assert not any(message.embeds for message in bot.channel.history())


async def test_direct_messages_are_for_members(serving):
    async with serving() as bot:
        member, stranger = bot.env.create_user("kim"), bot.env.create_user("lee")
        bot.guild.add_member(member)
        for user in (member, stranger):
            await user.send_dm("who wrote #112?")
        assert ["priya-venkat" in said(user.dm_channel.last_message) for user in (member, stranger)] == [True, False]


async def test_other_servers_get_no_data(serving):
    async with serving(guilds={GUILD + 1}) as bot:
        asked = await bot.member.slash(bot.channel, "ask", question="who wrote #112?")
        assert "only answer in" in said(asked.response)
        refusal = await bot.mention("who wrote #112?")
        assert ("only answer in" in said(refusal), labels(refusal)) == (True, ["Dismiss"])


async def test_nobody_is_pinged(serving, tmp_path):
    index(
        tmp_path / "data",
        write(tmp_path, "pr.json", rest(body="Sockets leak, so tell @everyone <@&111> <@222> about it.")),
    )
    async with serving(tmp_path / "data") as bot:
        assert "everyone" in said(await bot.mention("what did #12 fix?"))
        await bot.member.slash(bot.channel, "ask", question="what did #12 fix?")
        sent = [
            request.json
            for request in bot.env.http_requests
            if isinstance(request.json, dict) and request.json.get("embeds")
        ]
        assert len(sent) == 2
        assert all(not any(payload["allowed_mentions"].values()) for payload in sent)


async def test_an_empty_index_and_a_failure_get_a_line_each(serving, tmp_path, monkeypatch, caplog):
    async with serving(tmp_path / "empty") as bot:
        assert "no PRs yet" in said(await bot.mention("who wrote #12?"))
        with monkeypatch.context() as broken:
            broken.setattr(Engine, "answer", lambda *_: 1 / 0)
            assert "Sorry" in said(await bot.mention("who wrote #12?"))
        assert "ZeroDivisionError" in caplog.text
        assert "no PRs yet" in said(await bot.mention("who wrote #12?"))


async def test_one_who_asks_too_fast_is_told_once_and_harms_nobody(serving):
    async with serving(questions_per_minute=2) as bot:
        replies = [await bot.mention("who wrote #112?") for _ in range(4)]
        assert ["priya-venkat" in said(reply) for reply in replies[:3]] == [True, True, False]
        assert "give me a minute" in said(replies[2])
        assert not replies[3].embeds
        asked = await bot.member.slash(bot.channel, "ask", question="who wrote #112?")
        assert ("in a minute" in said(asked.response), asked.response.ephemeral) == (True, True)
        other = bot.guild.add_member(bot.env.create_user("sam"))
        assert "priya-venkat" in said(await bot.mention("who wrote #112?", who=other))


async def test_ask_is_acknowledged_while_the_embedder_is_blocked(serving, monkeypatch):
    released, embed = threading.Event(), SentenceEmbedder.questions
    monkeypatch.setattr(SentenceEmbedder, "questions", lambda *given: released.wait(60) and embed(*given))

    async def release_once_acknowledged():  # on the event loop, which must be free to run it
        await until(lambda: any(request.path.endswith("/callback") for request in bot.env.http_requests))
        released.set()

    async with serving() as bot:
        asking = bot.member.slash(bot.channel, "ask", question="which PR stopped connections from leaking?")
        asked, _ = await asyncio.gather(asking, release_once_acknowledged())
        assert "#112" in said(asked.response)


async def test_the_event_loop_runs_while_an_answer_is_worked_out(tmp_path, make_engine, examples_data, examples):
    loop_ran = threading.Event()

    def slow_engine():
        assert loop_ran.wait(30)
        return make_engine(examples_data)

    worker = Worker(slow_engine, Settings(data=tmp_path))
    asyncio.get_running_loop().call_later(0.01, loop_ran.set)
    assert "priya-venkat" in (await worker.ask(Asking("who wrote #112?", Place(1, 2)))).answer.text
    await worker.close()
