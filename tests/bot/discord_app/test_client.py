"""The real discord.py client, against simcord's stand-in for Discord's servers."""

import asyncio
import threading
from contextlib import asynccontextmanager
from types import SimpleNamespace

import discord
import pytest
import simcord

from prcite_bot.discord_app.client import PrciteClient
from prcite_bot.engine import Engine
from prcite_bot.service.admission import Admission
from prcite_bot.service.conversations import Place
from prcite_bot.service.desk import Desk
from prcite_bot.service.metrics import Metrics
from prcite_bot.settings import Settings
from prcite_index.search.embedder import SentenceEmbedder
from tests.builders import index, rest, write
from tests.stand_in import until

GUILD = 424242424242424242


def client_of(desk, **options):
    settings, metrics = Settings(**options), Metrics()
    return PrciteClient(desk, settings, Admission(settings.questions_per_minute, metrics), metrics)


@pytest.fixture
def serving(tmp_path, make_engine, examples_data, examples):
    @asynccontextmanager
    async def serve(data=examples_data, **settings):
        desk = Desk(lambda: make_engine(data), tmp_path)
        client = client_of(desk, **settings)
        async with simcord.run(client, settle_timeout=60) as env:
            guild = env.create_guild(id=GUILD)
            channel, member = guild.create_text_channel("dev"), guild.add_member(env.create_user("alex"))

            async def mention(text, where=channel, who=member, **options):
                await who.send(where, f"{client.user.mention} {text}", **options)
                return where.last_message

            yield SimpleNamespace(
                env=env, guild=guild, channel=channel, member=member, mention=mention, client=client, desk=desk
            )
        await desk.close()

    return serve


def said(message):
    return message.embeds[0].description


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
        await bot.env.restart_bot(client_of(bot.desk))
        assert "priya-venkat" in said(await bot.mention("who wrote it?", reply_to=older))


async def test_people_do_not_share_a_conversation(serving):
    async with serving() as bot:
        await bot.mention("what did #112 fix?")
        other = bot.guild.add_member(bot.env.create_user("sam"))
        assert "Which PR" in said(await bot.mention("who wrote it?", who=other))


async def test_a_thread_from_an_answer_is_about_its_pr(serving):
    async with serving() as bot:
        answer = await bot.mention("what did #112 fix?")
        await bot.client.get_channel(bot.channel.id).get_partial_message(answer.id).create_thread(name="pool")
        (thread,) = bot.channel.threads
        assert "priya-venkat" in said(await bot.mention("who wrote it?", where=thread))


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
        assert "only answer in" in said(await bot.mention("who wrote #112?"))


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

    desk = Desk(slow_engine, tmp_path)
    asyncio.get_running_loop().call_later(0.01, loop_ran.set)
    assert "priya-venkat" in (await desk.ask("who wrote #112?", Place(1, 2))).text
    await desk.close()
