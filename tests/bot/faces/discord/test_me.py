"""Each person's own GitHub login."""

import pytest

from prcite_bot.service.logins import Logins
from tests.builders import merged, rest
from tests.simulated import said


@pytest.fixture
def data(stock):
    asked = {"user": {"login": "dev-b"}, "requested_reviewers": [{"login": "dev-a"}]}
    return stock(rest(12), merged(13), rest(14, **asked), rest(7, repo="acme/vault", user={"login": "dev-v"}))


async def test_it_is_said_once_and_holds_everywhere_until_it_is_erased(serving, data):
    async with serving(data) as bot:
        assert "I'm LOGIN" in said(await bot.mention("what needs my review?"))
        assert "dev-a" in said(await bot.mention("I'm DEV-A"))
        await bot.mention("I'm confused")
        await bot.restart()
        answer = await bot.mention("what needs my review?", bot.guild.create_text_channel("other"))
        assert ("#14" in said(answer), "review-requested:dev-a" in answer.embeds[0].footer.text) == (True, True)
        await bot.member.send_dm("my PRs")
        assert said(bot.member.user.dm_channel.last_message).startswith("2 PRs by dev-a")
        assert "no GitHub login" in said(await bot.mention("forget me"))
        assert "I'm LOGIN" in said(await bot.mention("my PRs"))


async def test_the_command_sets_shows_and_erases_it_in_private(serving, data):
    async with serving(data) as bot:
        assert "check its spelling" in said(await bot.slash("me", login="dev-z"))
        replies = [await bot.slash("me", login="@dev-b"), await bot.slash("me", login="@everyone *")]
        assert "no GitHub login" in said(replies[1])
        replies.append(await bot.slash("me"))
        assert "dev-b" in said(replies[2])
        await bot.restart(guilds=[1])  # the server is no longer served
        replies.append(await bot.slash("me", forget=True))
        await bot.restart(guilds=[])
        assert "I'm LOGIN" in said(await bot.slash("me"))
        assert all(reply.ephemeral for reply in replies)


async def test_me_never_comes_from_another_persons_conversation(serving, data):
    async with serving(data) as bot:
        first, sam = await bot.mention("I'm dev-a, how many PRs did I open?"), bot.person("sam")
        assert said(first).startswith("2 PRs by dev-a")
        thread = await bot.thread_from(first)
        assert "I'm LOGIN" in said(await bot.mention("and mine?", who=sam, reply_to=first))
        assert "I'm LOGIN" in said(await bot.mention("my PRs", thread, sam))
        await bot.slash("me", who=sam, login="dev-b")
        assert said(await bot.follow_up(first, "and mine?", sam)).startswith("1 PR by dev-b")
        assert said((await bot.press(first, "Whole list", sam)).response).startswith("2 PRs by dev-a")
        assert said(await bot.mention("my PRs")).startswith("2 PRs by dev-a")


async def test_it_grants_no_access_and_tells_of_no_hidden_person(serving, data):
    async with serving(data, access={"acme/vault": []}) as bot:
        for form in ("I'm {}", "I'm @{}"):
            stranger, hidden = [said(await bot.mention(form.format(login))) for login in ("dev-z", "dev-v")]
            assert hidden == stranger.replace("dev-z", "dev-v")
        assert "0 PRs by dev-v" in said(await bot.mention("my PRs"))


async def test_a_change_that_is_not_stored_is_not_promised(serving, data, monkeypatch):
    async with serving(data) as bot:
        monkeypatch.setattr(Logins, "keep", lambda *_: False)
        for reply in (await bot.mention("I'm dev-a"), await bot.slash("me", forget=True)):
            assert "can't store" in said(reply)
