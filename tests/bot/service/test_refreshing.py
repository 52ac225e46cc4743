"""`serve` on its schedule, with stand-ins for GitHub and Discord, and real git."""

import json

import httpx

from tests.github_stand_in import TOKEN, GitHub, hour
from tests.repos import Repo
from tests.stand_in import until

QUICKLY = {"PRCITE_SYNC_MINUTES": "0.005"}


async def failures(host):
    return json.loads((await host.command("status", "--json"))[1])["failures"]


async def test_a_synced_change_brings_its_direct_message_and_an_expired_token_is_told(host):
    github = GitHub()
    pull = github.pull(github.repository("acme/dock"), 7)
    with github.on_loopback() as url:
        bot = await host.serve(PRCITE_SYNC="acme/dock", PRCITE_GITHUB_API=url, GITHUB_TOKEN=TOKEN, **QUICKLY)
        await host.discord.comes_to_say("direct message", "tell me when #7 lands", user=5)

        github.fault = lambda _: httpx.Response(401, json={"message": "Bad credentials"})
        await bot.comes_to_show("prcite_stalled 1.0")
        await until(lambda: any("GITHUB\\_TOKEN" in text for channel, text in host.discord.posts if channel == "77"))
        (failure,) = await failures(host)
        assert (failure["source"], "GITHUB_TOKEN" in failure["message"]) == ("acme/dock", True)
        assert "still open" in await host.discord.ask("did #7 land?")

        pull.update(state="MERGED", mergedAt=hour(30), closedAt=hour(30), updatedAt=hour(30))
        github.fault = lambda _: None
        await until(lambda: any("was merged" in text for channel, text in host.discord.posts if channel == "5"))
        await bot.comes_to_show("prcite_stalled 0.0")
        await bot.comes_to_show('prcite_watches_total{outcome="sent"} 1.0')
        assert await failures(host) == []
        assert "synced with GitHub on" in (await host.command("status"))[1]
    assert (bot.log.count("GITHUB_TOKEN"), TOKEN in bot.log) == (1, False)


async def test_a_listed_clone_is_fetched_and_its_release_ends_a_watch(host, tmp_path):
    upstream = Repo.new(tmp_path / "upstream")
    upstream.tag("v1.0.0")
    upstream.squash("Cap the queue (#40)")
    clone = upstream.clone(tmp_path / "github.com/acme/dock", "--bare", url=None)
    bot = await host.serve(PRCITE_CLONES=str(clone.path), **QUICKLY)
    await host.discord.comes_to_say("direct message when it is released", "tell me when #40 is released", user=5)
    upstream.tag("v1.1.0")
    await until(lambda: any("v1.1.0" in text for channel, text in host.discord.posts if channel == "5"))
    upstream.path.rename(tmp_path / "gone")
    await bot.comes_to_show('prcite_refreshes_total{outcome="failed"}')
    assert [failure["source"] for failure in await failures(host)] == [str(clone.path)]
    assert "v1.1.0" in await host.discord.ask("which release has #40?")
