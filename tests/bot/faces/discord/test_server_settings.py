"""`/settings`."""

import discord
import pytest

from tests.builders import merged, rest, review
from tests.simulated import said


@pytest.fixture
def two_repos(stock):
    dock = {"repo": "acme/dock", "user": {"login": "dev-b"}}
    return stock(
        merged(12),
        merged(13),
        merged(12, "Retry on timeout in the crane", **dock),
        merged(20, "Paint the hull", **dock),
    )


async def test_a_default_repository_holds_for_the_server_and_a_channel(serving, two_repos):
    async with serving(two_repos) as bot:
        admin, docks = bot.person("admin", manage_guild=True), bot.guild.create_text_channel("docks")
        choices = await admin.autocomplete(bot.channel, "settings repository", "name", "DO")
        assert [choice["name"] for choice in choices] == ["acme/dock"]
        await bot.slash("settings repository", who=admin, name="relay")
        await bot.slash("settings repository", who=admin, name=choices[0]["value"], channel=docks)
        await bot.restart()
        shown = said(await bot.slash("settings show", who=admin))
        assert f"acme/relay for the server, acme/dock in <#{docks.id}>" in shown
        thread = await bot.thread_from(await bot.member.send(docks, "hello"), docks)
        for where, author in ((bot.channel, "dev-a"), (docks, "dev-b"), (thread, "dev-b")):
            assert author in said(await bot.mention("who wrote #12?", where))
        await bot.slash("settings repository", who=admin)
        assert "several PRs" in said(await bot.mention("who wrote #12?"))
        assert "not one repository" in said(await bot.slash("settings repository", who=admin, name="acme"))


async def test_a_server_sets_how_many_acks_make_a_pr_ready(serving, stock):
    def approved(number, *logins):
        reviews = [review(login, "APPROVED", day, commit_id="b" * 40) for day, login in enumerate(logins, 4)]
        return rest(number, reviews=reviews, head={"ref": "retry", "sha": "b" * 40})

    async with serving(stock(approved(12, "bo"), approved(13, "bo", "cy"))) as bot:
        before = said(await bot.mention("what's ready to merge?"))
        assert before.startswith("2 PRs ready to merge") and "latest push approved by bo" in before
        await bot.slash("settings acks", who=bot.person("admin", manage_guild=True), count=2)
        await bot.restart()
        after = said(await bot.mention("what's ready to merge?"))
        assert after.startswith("1 PR ready to merge with at least 2 ACKs") and "#12" not in after
        assert said(await bot.mention("PRs ready to merge with 1 ACK")).startswith("1 PR ready to merge with 1 ACK")


async def test_what_waits_on_its_author_says_why(serving, stock):
    async with serving(stock(rest(12, reviews=[review("bo", "CHANGES_REQUESTED")]), rest(13, reviews=[]))) as bot:
        text = said(await bot.mention("what's waiting on the author?"))
        assert text.startswith("1 PR waiting on the author") and "changes requested by bo" in text


async def test_it_speaks_only_where_it_is_told_to(serving):
    async with serving() as bot:
        admin, other = bot.person("admin", manage_guild=True), bot.guild.create_text_channel("other")
        await bot.slash("settings speak", who=admin, listed=True)
        thread = await bot.thread_from(await bot.mention("who wrote #112?"))
        assert "priya-venkat" in said(await bot.mention("who wrote #112?", thread))
        assert not (await bot.mention("who wrote #112?", other)).embeds
        aside = await bot.slash("ask", other, question="who wrote #112?")
        assert ("priya-venkat" in said(aside), aside.ephemeral) == (True, True)
        assert "every channel" in said(await bot.slash("settings reset", who=admin))
        assert (await bot.mention("who wrote #112?", other)).embeds


async def test_cards_say_what_the_host_must_do_first(serving):
    async with serving() as bot:
        told = await bot.slash("settings cards", who=bot.person("admin", manage_guild=True), enabled=True)
        assert ("PRCITE_MESSAGE_CONTENT" in said(told), told.ephemeral) == (True, True)


async def test_settings_take_manage_server_even_if_the_command_is_handed_out(serving):
    async with serving() as bot:
        command = bot.client.tree.get_command("settings")
        assert (command.default_permissions.manage_guild, command.guild_only) == (True, True)
        command.default_permissions = None
        await bot.client.tree.sync()
        assert "Manage Server" in said(await bot.slash("settings speak", listed=True))
        assert not bot.worker.servers.of(bot.guild.id).speaks
        assert [type(error) for error in bot.env.errors] == [discord.app_commands.CheckFailure]


async def test_settings_are_not_offered_in_direct_messages(serving):
    async with serving() as bot:
        (registered,) = [request.json for request in bot.env.http_requests if request.path.endswith("/commands")]
        contexts = {command["name"]: command["contexts"] for command in registered}
        assert (contexts["settings"], contexts["ask"]) == ([0], [0, 1])  # 0 is a server, and 1 a direct message
