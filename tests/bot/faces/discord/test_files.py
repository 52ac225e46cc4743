"""Whole lists, as attachments."""

import asyncio
import csv
import io
import json
import threading

import pytest

from prcite_bot.present import files
from prcite_bot.service.conversations import Place
from prcite_bot.service.worker import Asking
from tests.builders import merged, rest
from tests.simulated import labels, said


@pytest.fixture
def data(stock):
    others = merged(50, "=1+1", user={"login": "dev-b"}), merged(7, "Moor the zeppelin", repo="acme/vault")
    return stock(*(rest(number) for number in range(20, 42)), *others)


def rows_of(bot, message):
    return list(csv.DictReader(io.StringIO(bot.file_of(message)[1])))


async def test_words_get_the_whole_list_in_its_order(serving, data):
    async with serving(data) as bot:
        answer = await bot.mention("open PRs as csv")
        assert [int(row["number"]) for row in rows_of(bot, answer)] == list(range(41, 19, -1))
        assert ("holds all 22" in said(answer), len(answer.components)) == (True, 1)
        assert rows_of(bot, await bot.mention("PRs by dev-b as csv"))[0]["title"] == "'=1+1"
        held = json.loads(bot.file_of(await bot.slash("ask", question="as json"))[1])
        assert (held["query"], held["total"], held["pull_requests"][0]["title"]) == ("author:dev-b", 1, "=1+1")
        assert not (await bot.mention("draft PRs by dev-b as csv")).attachments


@pytest.mark.parametrize("question", ["list the open PRs", "how many PRs are open?"])
async def test_so_does_a_button_in_the_one_row_even_after_a_restart(serving, data, question):
    async with serving(data) as bot:
        answer = await bot.mention(question)
        assert len(answer.components) == 1
        await bot.restart()
        whole = (await bot.press(answer, "Whole list")).response
        assert (len(rows_of(bot, whole)), whole.ephemeral) == (22, True)
        assert labels(whole) == ["Ask a follow-up", "As Markdown", "As JSON"]
        name, text = bot.file_of((await bot.press(whole, "As Markdown")).response)
        assert (name, text.count("](https://github.com/acme/relay/pull/")) == ("prs.md", 22)


async def test_a_ranking_comes_as_its_rows(serving, data):
    async with serving(data) as bot:
        answer = await bot.mention("top authors as csv")
        assert rows_of(bot, answer) == [{"key": "dev-a", "value": "23"}, {"key": "dev-b", "value": "1"}]


async def test_the_limit_is_stated(serving, data, monkeypatch):
    monkeypatch.setattr(files, "MOST_ROWS", 15)
    async with serving(data) as bot:
        answer = await bot.mention("open PRs as csv")
        assert (len(rows_of(bot, answer)), "limited to 15 PRs" in said(answer)) == (15, True)
        assert said(answer).startswith("22 open PRs")


async def test_a_file_obeys_the_rules_of_the_moment(serving, data):
    async with serving(data) as bot:
        old = await bot.mention("list the merged PRs")
        assert "zeppelin" in bot.file_of((await bot.press(old, "Whole list")).response)[1]
        await bot.restart(access={"acme/vault": []})
        for answer in ((await bot.press(old, "Whole list")).response, await bot.mention("merged PRs as csv")):
            assert [row["number"] for row in rows_of(bot, answer)] == ["50"]


async def test_the_answer_says_why_its_file_is_missing(serving, data):
    async with serving(data) as bot:
        denied = await bot.mention("open PRs as csv", bot.denying(attach_files=True))
        assert ("Attach Files" in said(denied), denied.attachments) == (True, [])
        bot.env.inject_error("POST", "/channels/*/messages", status=413, code=40005)
        assert "refused the file" in said(await bot.mention("open PRs as csv"))


async def test_others_are_answered_while_a_file_is_made(serving, data, monkeypatch):
    begun, may_end, make = threading.Event(), threading.Event(), files.pulls_file

    def held_up(*arguments):
        begun.set()
        may_end.wait(60)
        return make(*arguments)

    monkeypatch.setattr(files, "pulls_file", held_up)
    async with serving(data) as bot:
        making = asyncio.create_task(bot.worker.ask(Asking("open PRs as csv", Place(1, 1))))
        await asyncio.to_thread(begun.wait, 60)
        other = await bot.worker.ask(Asking("how many PRs are open?", Place(1, 2)))
        assert (other.answer.total, making.done()) == (22, False)
        may_end.set()
        assert (await making).answer.attachment
