"""Watches, from the question to the direct message."""

import pytest

from prcite_bot.faces.discord.watching import Notifier
from prcite_bot.plan.plans import Await, Context, Event, Lookup, Refusal
from prcite_bot.plan.requests import typed
from prcite_bot.service.watches import MOST_WATCHES
from prcite_index.query.lookup import Reference
from tests.builders import closed_issue, index, issue, merged, rest
from tests.repos import Repo
from tests.simulated import labels, said

CLOSED = {"state": "closed", "closed_at": "2024-02-01T00:00:00Z", "updated_at": "2024-02-01T00:00:00Z"}


def awaiting(repo=None, event=Event.LANDING, is_pull=False):
    return Await((Reference("number", "12", repo, is_pull),), event)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tell me when #12 lands", awaiting()),
        ("Could you ping me once PR 12 gets merged, please?", awaiting(is_pull=True)),
        ("let me know when it’s in", Await()),
        ("tell me when #12 is fixed", awaiting()),
        ("notify me if relay#12 is merged or closed", awaiting("relay")),
        ("watch https://github.com/acme/relay/pull/12", awaiting("acme/relay", is_pull=True)),
        ("tell me when #12 is released", awaiting(event=Event.RELEASING)),
        ("dm me when this one makes it into a stable release", Await(event=Event.RELEASING)),
        (", hi, ping me  when #12 is merged into master. thanks!", awaiting()),
        ("when #12 in relay lands, ping me", awaiting()),
        ("I want to be notified when `#12` ships", awaiting(event=Event.RELEASING)),
        ("cancel my watch on #12", Refusal("unwatch")),
        ("which PR made it notify me when a job is done?", None),
        ("tell me when did #12 land", None),
        ("tell me when #12 was merged", None),
        ("tell me when #12 landed", None),
        ("tell me if #12 is merged", None),
        ("which PR made it watch files?", None),
    ],
)
def test_a_wish_is_told_from_a_question(text, expected):
    assert typed(text, Context(plan=Lookup())) == expected


async def direct_messages(bot, who=None):
    """After one look at the index."""
    await Notifier(bot.client.responder).tell_all()
    return [message for message in (who or bot.member).user.dm_channel.history() if message.embeds]


@pytest.mark.parametrize(
    ("later", "words"),
    [
        (merged(12), "was merged on 2024-02-01 [[1]](https://"),
        (rest(12, **CLOSED), "was closed on 2024-02-01 [[1]](https://"),
    ],
)
async def test_one_cited_message_comes_when_the_data_shows_it(serving, stock, later, words):
    async with serving(stock(rest(12), rest(13))) as bot:
        for _ in range(2):
            assert "direct message when it lands" in said(await bot.mention("tell me when #12 lands"))
        await bot.mention("tell me when #13 lands")
        assert await direct_messages(bot) == []
        await bot.restart()
        stock(later)
        await direct_messages(bot)
        (message,) = await direct_messages(bot)
        assert words in said(message)
        assert "acme/relay#12 lands" in message.content
        assert "dev-a" in said(await bot.follow_up(message, "who wrote it?", bot.member.user))


@pytest.mark.parametrize("subject", ['Revert "Cap the queue (#12)" (#13)', "Take the cap out again"])
async def test_a_revert_ends_the_wait_for_a_release_and_a_reland_lets_it_begin_again(serving, tmp_path, subject):
    repo = Repo.new(tmp_path / "clone")
    repo.tag("v1.0.0")
    landed = repo.squash("Cap the queue (#12)")
    index(tmp_path / "data", repo.path)
    async with serving(tmp_path / "data") as bot:
        assert "not released yet" in said(await bot.mention("tell me when #12 is released"))
        assert await direct_messages(bot) == []
        revert = repo.revert(landed, message=subject)
        index(tmp_path / "data", repo.path)
        (message,) = await direct_messages(bot)
        assert ("reverted" in said(message), ("#13" if "#" in subject else revert[:7]) in said(message)) == (True, True)
        repo.revert(revert, message="Bring the cap back (#14)")
        index(tmp_path / "data", repo.path)
        assert "direct message" in said(await bot.mention("tell me when #12 is released"))


async def test_a_watch_on_an_issue_tells_of_its_fix(serving, stock):
    async with serving(stock(issue(7), rest(12, body="Fixes #7"))) as bot:
        assert "direct message when it is fixed" in said(await bot.mention("tell me when #7 is fixed"))
        assert await direct_messages(bot) == []
        stock(closed_issue(7), merged(12, body="Fixes #7"))
        (message,) = await direct_messages(bot)
        assert "was fixed by" in said(message)


async def test_an_open_prs_answer_has_a_button(serving, stock):
    async with serving(stock(rest(12), merged(13))) as bot:
        assert "Tell me when it lands" not in labels(await bot.mention("who wrote #13?"))
        answer, sam = await bot.mention("who wrote #12?"), bot.person("sam")
        promise = (await bot.press(answer, "Tell me when it lands", sam)).response
        assert ("direct message" in said(promise), promise.ephemeral) == (True, True)
        stock(merged(12))
        assert (len(await direct_messages(bot, sam)), await direct_messages(bot)) == (1, [])


async def test_what_has_happened_or_cannot_be_known_is_said_at_once(serving, stock):
    async with serving(stock(rest(12), merged(13))) as bot:
        assert "was merged" in said(await bot.mention("tell me when #13 lands"))
        assert "git clone" in said(await bot.mention("tell me when #13 is released"))
        assert "not in the data" in said(await bot.mention("tell me when #99 lands"))
        assert await bot.worker.watches() == []


async def test_no_watch_is_set_on_a_pr_that_nobody_chose(serving, stock):
    nameless = {"number": 70, "title": "Cap the queue", "state": "OPEN", "isDraft": False}
    async with serving(stock(rest(12), rest(13), rest(12, repo="acme/dock"), nameless)) as bot:
        for earlier in ("list the open PRs", "which PR added sourdough?", "who wrote #999?"):
            await bot.mention(earlier)
            assert "Which" in said(await bot.mention("tell me when it lands"))
        assert "one PR at a time" in said(await bot.mention("tell me when #12 and #13 land"))
        assert "names no repository" in said(await bot.mention("tell me when #70 lands"))
        assert await bot.worker.watches() == []
        for choice in ("the first one", "relay"):
            assert "several PRs" in said(await bot.mention("tell me when #12 lands"))
            assert "direct message" in said(await bot.mention(choice))
        assert [watch.pull for watch in await bot.worker.watches()] == [
            "github.com/acme/dock#12",
            "github.com/acme/relay#12",
        ]


async def test_watches_are_capped_listed_and_cancelled(serving, stock):
    async with serving(stock(*(rest(number, "Long " * 50) for number in range(10, 11 + MOST_WATCHES)))) as bot:
        replies = [await bot.mention(f"watch #{number}") for number in range(10, 11 + MOST_WATCHES)]
        assert ["the limit" in said(reply) for reply in replies] == [False] * MOST_WATCHES + [True]
        await bot.mention("watch #10", who=(sam := bot.person("sam")))
        assert "/watches" in said(await bot.mention("stop watching #10"))
        listed = await bot.slash("watches")
        options = listed.message.components[0].children[0].options
        assert (len(options), listed.ephemeral) == (MOST_WATCHES, True)
        await bot.restart()
        await bot.member.select(listed, [option.value for option in options[:-1]])
        assert said(listed.message).count("•") == 1
        stock(merged(10))
        assert (await direct_messages(bot), len(await direct_messages(bot, sam))) == ([], 1)


async def test_the_access_rules_hold_when_a_watch_fires(serving, stock):
    async with serving(stock(rest(12), rest(7, "Moor the zeppelin", repo="acme/vault"))) as bot:
        await bot.mention("tell me when #7 lands")
        await bot.mention("tell me when #12 lands", who=(leaver := bot.person("lee")))
        await bot.restart(access={"acme/vault": [bot.channel.id]})
        assert "out of direct messages" in said(await bot.mention("tell me when #7 lands", who=bot.person("sam")))
        assert "Tell me when it lands" not in labels(await bot.mention("who wrote #7?"))
        bot.guild.remove_member(leaver)
        stock(merged(12), merged(7, "Moor the zeppelin", repo="acme/vault"))
        assert (await direct_messages(bot), await direct_messages(bot, leaver)) == ([], [])
        start = len(bot.env.http_requests)
        assert "no longer tell" in said(await bot.slash("watches"))
        assert "zeppelin" not in bot.sent_since(start)


@pytest.mark.parametrize(("status", "code", "retried"), [(403, 50007, False), (400, 0, True)])
async def test_closed_dms_end_a_watch_quietly_and_other_failures_are_tried_again(
    serving, stock, caplog, status, code, retried
):
    async with serving(stock(rest(12))) as bot:
        await bot.mention("tell me when #12 lands")
        stock(merged(12))
        caplog.clear()
        bot.env.inject_error("POST", "/channels/*/messages", status=status, code=code)
        assert await direct_messages(bot) == []
        assert (len(await direct_messages(bot)), "WARNING" in caplog.text) == (retried, retried)
        assert await bot.worker.watches() == []
