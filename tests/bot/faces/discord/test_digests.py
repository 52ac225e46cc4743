"""Digests, from the command to the post."""

import asyncio
import re
from datetime import UTC, datetime
from types import SimpleNamespace

import discord
import pytest

from prcite_bot.faces.discord.digest_posts import DigestPoster
from prcite_bot.faces.discord.outlets import ChannelOutlet
from prcite_bot.service.digests import MOST_DIGESTS, first_turn
from tests.builders import comment, merged, rest, review
from tests.simulated import said

VAULT = {"repo": "acme/vault"}


def at(day, hour=9):
    """In February 2024, whose fifth is a Monday."""
    return datetime(2024, 2, day, hour, tzinfo=UTC).timestamp()


def landed(number, day, **fields):
    return merged(number, **dict.fromkeys(("merged_at", "updated_at"), f"2024-02-{day:02}T08:00:00Z") | fields)


@pytest.fixture(autouse=True)
def early_on_the_first(monkeypatch):
    monkeypatch.setattr("prcite_bot.faces.discord.digest_commands.time", SimpleNamespace(time=lambda: at(1, 5)))


async def digest(bot, command="add", **options):
    if not hasattr(bot, "admin"):
        bot.admin = bot.person("admin", manage_guild=True)
    return await bot.slash(
        f"digest {command}", who=bot.admin, **({"every": "day"} if command == "add" else {}) | options
    )


async def posts(bot, now, where=None):
    """Those that one look at the clock brings."""
    before = len(bot.answers(where))
    await DigestPoster(bot.client.responder).post_due(now)
    return bot.answers(where)[before:]


def numbers(*messages):
    return [int(number) for message in messages for number in re.findall(r"^• \[\S*#(\d+)", said(message), re.M)]


@pytest.mark.parametrize(
    ("hour", "weekday", "expected"), [(9, None, at(1)), (5, None, at(2, 5)), (9, 0, at(5)), (5, 3, at(8, 5))]
)
def test_the_first_turn_is_the_next_such_hour(hour, weekday, expected):
    assert first_turn(at(1, 5), hour, weekday) == expected


async def test_each_landing_is_told_once_however_late_its_dump_and_across_restarts(serving, stock):
    old = merged(10, merged_at="2024-01-20T00:00:00Z", closed_at="2024-01-20T00:00:00Z")
    async with serving(stock(old, landed(11, 1, title="@everyone <@1>"), rest(12))) as bot:
        assert "every day at 09:00 UTC" in said(await digest(bot, about="landed"))
        assert await posts(bot, at(1, 8)) == []
        start = len(bot.env.http_requests)
        (post,) = await posts(bot, at(1))
        assert (numbers(post), post.content) == ([11], "-# Daily digest: what landed")
        assert '"allowed_mentions": {"parse": []}' in bot.sent_since(start)
        await bot.restart()
        assert (await posts(bot, at(1, 10)), await posts(bot, at(2))) == ([], [])
        assert "nothing to tell" in said(await digest(bot, "list"))
        stock(landed(12, 1), landed(13, 4))
        (post,) = await posts(bot, at(9, 12))  # a week of turns was missed
        assert (numbers(post), await posts(bot, at(9, 13))) == ([13, 12], [])
        assert "dev-a" in said(await bot.follow_up(post, "who wrote the first one?"))


async def test_a_pr_that_a_bot_landed_counts_from_its_closing(serving, monkeypatch):
    now = datetime(2025, 3, 31, 9, tzinfo=UTC).timestamp()
    monkeypatch.setattr("prcite_bot.faces.discord.digest_commands.time", SimpleNamespace(time=lambda: now - 1))
    async with serving() as bot:
        await digest(bot, about="landed")
        (post,) = await posts(bot, now)
        assert 119 in numbers(post)


async def test_many_landings_come_as_a_file_and_from_the_default_repository(serving, stock):
    async with serving(stock(*(landed(number, 2) for number in range(20, 32)), landed(7, 2, **VAULT))) as bot:
        assert "every Monday at 17:00" in said(await digest(bot, about="landed", every="Monday", hour=17))
        await bot.slash("settings repository", who=bot.admin, name="acme/relay")
        assert await posts(bot, at(5, 16)) == []
        (post,) = await posts(bot, at(5, 17))
        assert (said(post).startswith("12 newly"), bot.file_of(post)[1].count("/pull/")) == (True, 12)
        stock(landed(40, 6))
        assert (await posts(bot, at(11, 17)), numbers(*await posts(bot, at(12, 17)))) == ([], [40])


async def test_what_is_ready_who_is_unanswered_and_a_saved_question(serving, stock):
    approved = {"reviews": [review("rev-a", "APPROVED", commit_id="c" * 40)], "head": {"sha": "c" * 40}}
    quiet = {"comments": [], "reviews": [], "draft": False}
    rows = rest(12, **quiet | approved), rest(13, **quiet), rest(14, **quiet | {"comments": [comment("rev-a", "Why?")]})
    async with serving(stock(*rows)) as bot:
        for options in ({"about": "ready"}, {"about": "unanswered"}, {"question": "*open* PRs as csv"}):
            await digest(bot, **options)
        await digest(bot, question="merged PRs")
        ready, unanswered, saved = await posts(bot, at(1))
        assert (numbers(ready), numbers(unanswered), bot.file_of(saved)[0]) == ([12], [13], "prs.csv")
        assert saved.content == r"-# Daily digest: \*open\* PRs as csv"
        await bot.slash("settings acks", who=bot.admin, count=2)
        assert [post.content for post in await posts(bot, at(2))] == [unanswered.content, saved.content]


@pytest.mark.parametrize("options", [{"about": "landed"}, {"question": "merged PRs"}])
async def test_it_obeys_its_channels_rules_when_it_is_posted(serving, stock, options):
    async with serving(stock(landed(12, 1), landed(7, 1, **VAULT))) as bot:
        trusted = bot.guild.create_text_channel("trusted")
        await digest(bot, **options)
        await digest(bot, channel=trusted, **options)
        await bot.restart(access={"acme/vault": [trusted.id]})
        assert (numbers(*await posts(bot, at(1))), numbers(*bot.answers(trusted))) == ([12], [12, 7])
        stock(landed(13, 2))
        await bot.slash("settings speak", who=bot.admin, listed=True, channel=trusted)
        assert await posts(bot, at(2)) == []
        stock(landed(14, 3))
        await bot.restart(guilds=[1])
        assert await posts(bot, at(3), trusted) == []


async def test_a_deleted_channel_or_a_lost_permission_stops_no_other_and_loses_nothing(serving, stock, caplog):
    async with serving(stock(landed(12, 1))) as bot:
        gone, closed = (bot.guild.create_text_channel(name) for name in ("gone", "closed"))
        for channel in (gone, closed, bot.channel):
            await digest(bot, about="landed", channel=channel)
        bot.env.backend.delete_channel(gone.id)
        await bot.env.settle()
        bot.env.inject_error("POST", f"/channels/{closed.id}/messages", status=403, code=50013)
        assert numbers(*await posts(bot, at(1))) == [12]
        assert said(await digest(bot, "list")).count("couldn't post there") == 2
        assert (await posts(bot, at(1, 10), closed), numbers(*await posts(bot, at(2), closed))) == ([], [12])
        assert "Traceback" not in caplog.text


async def test_a_dropped_connection_is_tried_again_but_a_kill_is_not(serving, stock, monkeypatch):
    async with serving(stock(rest(12))) as bot:
        await digest(bot, question="open PRs")
        send, nonces, faults = discord.TextChannel.send, [], [ConnectionResetError()]

        async def dropping(channel, **payload):
            nonces.append(payload["nonce"])
            if faults:
                raise faults.pop()
            return await send(channel, **payload)

        monkeypatch.setattr(discord.TextChannel, "send", dropping)
        assert (len(await posts(bot, at(1))), len(await posts(bot, at(1, 10)))) == (0, 1)
        assert nonces[0] == nonces[1]  # by which Discord knows a repeat
        post = ChannelOutlet._post

        async def killed(*arguments):
            await post(*arguments)
            raise asyncio.CancelledError

        monkeypatch.setattr(ChannelOutlet, "_post", killed)
        with pytest.raises(asyncio.CancelledError):
            await posts(bot, at(2))
        await bot.restart()
        assert (await posts(bot, at(2, 10)), len(bot.answers())) == ([], 2)


async def test_what_could_never_be_posted_is_refused_at_once(serving, stock):
    async with serving(stock(rest(12))) as bot:
        await digest(bot, "list")
        await bot.slash("me", who=bot.admin, login="dev-a")
        for question in ("my PRs", "open PRs by people in Portugal", "tell me when #12 lands", "I'm dev-a", "help"):
            assert "Not scheduled" in said(await digest(bot, question=question))
        for options in ({}, {"about": "ready", "question": "open PRs"}):
            assert "either" in said(await digest(bot, **options))
        muted = {bot.admin: discord.PermissionOverwrite(send_messages=False)}
        for channel in (bot.denying(send_messages=True), bot.guild.create_text_channel("staff", overwrites=muted)):
            assert "can't post there" in said(await digest(bot, about="landed", channel=channel))
        assert ("no digests" in said(await digest(bot, "list")), await bot.worker.watches()) == (True, [])


async def test_digests_are_capped_listed_and_removed_by_managers_alone(serving, stock):
    async with serving(stock(rest(12))) as bot:
        await digest(bot, question="open PRs")
        await digest(bot, question="open PRs")
        replies = [
            await digest(bot, question=f"is:open size:<{n} " + "_ " * 4 + "is:open " * 30) for n in range(MOST_DIGESTS)
        ]
        assert ["Scheduled" in said(reply) for reply in replies] == [True] * (MOST_DIGESTS - 1) + [False]
        listed = await digest(bot, "list")
        options = listed.message.components[0].children[0].options
        assert (len(options), listed.ephemeral) == (MOST_DIGESTS, True)
        await bot.restart()
        await bot.worker.digests.remove(bot.guild.id + 1, [int(options[0].value)])  # as another server's menu would
        await bot.admin.select(listed, [option.value for option in options[1:]])
        assert (said(listed.message).count("every day"), numbers(*await posts(bot, at(1)))) == (1, [12])
        bot.client.tree.get_command("digest").default_permissions = None
        await bot.client.tree.sync()
        assert "Manage Server" in said(await bot.slash("digest add", every="day", about="landed"))
        assert [type(error) for error in bot.env.errors] == [discord.app_commands.CheckFailure]
