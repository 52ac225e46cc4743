"""What the host keeps from a place leaks through nothing."""

import re

import pytest

from tests.builders import merged, rest, review
from tests.simulated import GUILD, labels, said

# Only the restricted repository has these words, and nothing that is asked below does.
SECRET = re.compile(r"vault|zeppelin|hydrogen|agent-x|agent-y|classified|2031|777", re.I)
VAULT = {
    "repo": "acme/vault",
    "user": {"login": "agent-x"},
    "labels": [{"name": "classified"}],
    "review_data": [review("agent-y", "APPROVED")],
    "updated_at": "2031-01-01T00:00:00Z",
}
PUBLIC = [
    merged(12),
    merged(13, "Water the flowers", user={"login": "dev-b"}),
    *(rest(number) for number in range(20, 26)),
]
QUESTIONS = [
    "help",
    "who wrote #12?",
    "who wrote #50?",
    "who wrote #9999?",
    "which PR fixed the airship gas leak?",
    "which PR retried on timeout?",
    "which PR added sourdough?",
    "how many PRs were merged?",
    "how many PRs were merged in all repos?",
    "list the merged PRs",
    "more",
    "what is the newest PR?",
    "top authors",
    "top reviewers",
    "top labels",
    "merged PRs per year",
    "was #12 reverted?",
    "what did #12 do?",
    "what happened to #12?",
    "did anything follow up on #12?",
    "which PR closed issue 99?",
    "PRs like #12",
    "which PR is 2300000?",
    "tell me when #50 lands",
]


def vault(**fields):
    body = "The hydrogen airship leaked gas. Reverts acme/relay#12, a follow-up to acme/relay#12. Fixes acme/relay#99."
    titles = {12: "Retry the zeppelin on timeout", 50: "Revert the zeppelin gas leak", 777: "Moor the zeppelin"}
    return [merged(number, title, body=body, **VAULT | fields) for number, title in titles.items()]


async def every_way_in(bot, where, old_answers):
    """Returns all that the bot sent, by the way in."""
    admin, sent = bot.person(f"admin-{len(bot.env.http_requests)}", administrator=True), {}

    async def through(way, action):
        start = len(bot.env.http_requests)
        result = await action
        sent[way] = sent.get(way, "") + bot.sent_since(start)
        return result

    await through("settings", bot.slash("settings cards", where, admin, enabled=True))
    thread = await bot.thread_from(await bot.member.send(where, "hello"), where)
    for question in QUESTIONS:
        answer = await through("mention", bot.mention(question, where))
        for label in {"More results", "Similar PRs", "Whole list"}.intersection(labels(answer)):
            await through("buttons", bot.press(answer, label))
        await through("ask", bot.slash("ask", where, question=question, private=True))
        await through("thread", bot.mention(question, thread))
        await through("direct", bot.member.send_dm(question))
    await through("edit", bot.member.edit(bot.question, bot.addressed("who wrote #50?")))
    await through("card", bot.member.send(where, "see #50 and #12"))
    for typed in ("", "5", "7", "zep", "retry"):
        await through("completion", bot.member.autocomplete(where, "pr", "which", typed))
    for which in ("12", "50", "gas leak", "github.com/acme/vault#50"):
        await through("pr", bot.slash("pr", where, which=which))
    await through("watches", bot.slash("watches", where))
    for command in ("help", "status"):
        await through(command, bot.slash(command, where))
    pasted = await bot.member.send(where, "the airship leaked gas")
    await through("menu", bot.member.context_menu(where, "Find the PR", pasted))
    await through("settings", admin.autocomplete(where, "settings repository", "name", ""))
    await through("settings", bot.slash("settings show", where, admin))
    about, listing, menu = old_answers
    await through("old button", bot.press(about, "Similar PRs"))
    await through("old button", bot.press(listing, "More results"))
    await through("old form", bot.follow_up(about, "who wrote it?"))
    await through("old reply", bot.mention("who wrote it?", where, reply_to=about))
    await through("old menu", admin.select(menu, ["github.com/acme/vault#12"]))
    await through("settings", bot.slash("settings repository", where, admin, name="acme/vault"))
    await through("after settings", bot.mention("who wrote #50?", where))
    await bot.slash("settings repository", where, admin)
    return sent


@pytest.mark.parametrize("how", ["restricted", "private"])
async def test_a_hidden_repository_leaks_through_no_way_in(serving, stock, how):
    data = stock(*PUBLIC, *vault(base={"repo": {"private": how == "private"}}))
    async with serving(data, message_content=True, access={"acme/vault": "everywhere"}) as bot:
        old = [await bot.mention(text) for text in ("what did #50 do?", "list the PRs", "who wrote #12?")]
        await bot.restart(access={"acme/vault": [bot.channel.id]})
        allowed = await every_way_in(bot, bot.channel, old)
        # So each way does reach the repository where it may, and the check below can fail.
        assert [way for way, sent in allowed.items() if not SECRET.search(re.sub(r"\d{15,}", "", sent))] == [
            "direct",
            "watches",
        ]
        admin = bot.person("owner", administrator=True)
        await bot.slash("settings repository", who=admin, name="acme/vault")
        elsewhere = bot.guild.create_text_channel("staff")
        await bot.restart(access={"ACME/Vault": [elsewhere.id]} if how == "restricted" else {})
        for way, sent in (await every_way_in(bot, bot.channel, old)).items():
            assert (way, SECRET.findall(re.sub(r"\d{15,}", "", sent))) == (way, [])
        assert "2 merged PRs" in said(await bot.mention("how many PRs were merged?"))


async def test_a_hidden_pr_reads_like_one_that_does_not_exist(serving, stock):
    questions = ["who wrote acme/vault#50?", "how many PRs in acme/vault?", "what did agent-x open?", "classified PRs"]
    async with serving(stock(*PUBLIC), access={"acme/vault": []}) as bot:
        absent = [(await bot.mention(text, who=bot.person(f"a{at}"))).embeds for at, text in enumerate(questions)]
        stock(*vault())
        assert [
            (await bot.mention(text, who=bot.person(f"b{at}"))).embeds for at, text in enumerate(questions)
        ] == absent


async def test_a_private_repository_that_arrives_while_serving_is_hidden_at_once(serving, stock):
    async with serving(stock(*PUBLIC)) as bot:
        assert "not in the data" in said(await bot.mention("who wrote #50?"))
        stock(*vault(base={"repo": {"private": True}}))
        assert "not in the data" in said(await bot.mention("who wrote #50?"))
        await bot.restart(access={"acme/vault": [GUILD]})
        assert "agent-x" in said(await bot.mention("who wrote #50?"))


async def test_another_server_gets_nothing_by_any_way_in(serving, stock):
    async with serving(stock(*PUBLIC, *vault()), message_content=True) as bot:
        old = [await bot.mention(text) for text in ("what did #50 do?", "list the PRs", "who wrote #12?")]
        await bot.slash("settings cards", who=bot.person("owner", administrator=True), enabled=True)
        await bot.restart(guilds={GUILD + 1})
        admin, start = bot.person("admin", administrator=True), len(bot.env.http_requests)
        await bot.member.send(bot.channel, "see #50")
        await bot.member.send_dm("who wrote #50?")
        await bot.member.autocomplete(bot.channel, "pr", "which", "")
        await admin.autocomplete(bot.channel, "settings repository", "name", "")
        await admin.select(old[2], ["github.com/acme/vault#12"])
        refusals = [
            await bot.mention("who wrote #50?"),
            await bot.slash("pr", which="50"),
            await bot.slash("help"),
            await bot.slash("status"),
            await bot.slash("watches"),
            await bot.slash("settings show", who=admin),
            await bot.follow_up(old[0], "who wrote it?"),
            (await bot.press(old[1], "More results")).response,
            (await bot.member.context_menu(bot.channel, "Find the PR", bot.question)).response,
        ]
        assert ["only answer in" in said(refusal) for refusal in refusals] == [True] * 9
        assert not re.search("acme|Retry|zeppelin|agent-x", bot.sent_since(start))
        assert len(bot.env.errors) == 1  # the check of /settings


@pytest.mark.parametrize("guilds", [set(), {GUILD}])
async def test_a_public_application_with_no_list_of_servers_is_warned_of(serving, caplog, guilds):
    async with serving(guilds=guilds) as bot:
        assert bot.client.application.bot_public
        assert ("Anyone can invite" in caplog.text) == (not guilds)
