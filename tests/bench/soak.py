"""`prcite serve` under a long run of questions, while dumps arrive."""

import asyncio
import random
import signal
import time
from statistics import median, quantiles

import psutil

from tests.bench.dumps import write_lines
from tests.bench.measuring import MB, prcite
from tests.stand_in import discord_on_loopback, until

_DUMPS, _PER_DUMP, _AT_ONCE = 50, 20, 4
_NO_ANSWER = ("Sorry, something went wrong", "I'm busy", "asking faster")


def measure(sheet, scratch, rows, searches, count):
    (dumps := scratch / "dumps").mkdir()
    prcite("index", write_lines(dumps / "first.jsonl", (row.line for row in rows)), "--data", scratch / "data")
    asyncio.run(_Soak(scratch, rows, searches, count).run(sheet))


class _Soak:
    def __init__(self, scratch, rows, searches, count):
        self._scratch, self._rows, self._searches, self._count = scratch, rows, searches, count
        self._chance, self._turns = random.Random(0), iter(range(count))
        self._answer_seconds, self._dump_seconds, self._usage, self._answered = [], [], [], 0

    async def run(self, sheet):
        async with discord_on_loopback() as (self._discord, start):
            bot = await start("serve", "--dumps", self._scratch / "dumps", "--data", self._scratch / "data")
            await bot.logs("Ready to answer")
            self._process = psutil.Process(bot.process.pid)
            await asyncio.gather(self._drop_dumps(), *(self._keep_asking() for _ in range(_AT_ONCE)))
            began = time.perf_counter()
            bot.process.send_signal(signal.SIGTERM)
            assert await bot.status() == 0, bot.log[-2000:]
            sheet.compare("stopping / 10 s", time.perf_counter() - began, 10, "s", 1.0)
        sheet.compare("questions asked / answered", self._count, self._answered, "", 1.0)
        # Children come and go with their pipes, so each figure is the median of a stretch.
        tenth, stretch = self._count // 10, self._count // 50
        early, late = self._usage[tenth - stretch : tenth], self._usage[-stretch:]
        for column, (name, unit) in enumerate((("memory", "MB"), ("open files", ""))):
            after, before = (median(usage[column] for usage in part) for part in (late, early))
            sheet.compare(f"{name} at the end / after the first tenth", after, before, unit, 1.1)
        sheet.compare("slowest new dump / 10 s", max(self._dump_seconds), 10, "s", 1.0)
        sheet.note("median new dump", median(self._dump_seconds), "s")
        sheet.note(f"p95 of answers, {_AT_ONCE} at once", 1000 * quantiles(self._answer_seconds, n=20)[-1], "ms")

    def _question(self):
        row = self._chance.choice(self._rows)
        name = f"{row.repo}#{row.number}"
        kinds = {
            f"who wrote {name}?": 4,
            f"what did {name} fix?": 4,
            f"did {name} land?": 3,
            f"how many PRs did {row.author} open?": 2,
            self._chance.choice(self._searches): 3,
            f"which PR was about {row.title}": 3,
            f"why was this approach chosen in {name}, and not a flag?": 1,
        }
        return self._chance.choices(list(kinds), list(kinds.values()))[0]

    async def _keep_asking(self):
        for _ in self._turns:
            began = time.perf_counter()
            answer = await self._discord.ask(self._question())
            self._answered += not any(words in answer for words in _NO_ANSWER)
            self._answer_seconds.append(time.perf_counter() - began)
            self._usage.append((self._process.memory_info().rss / MB, self._process.num_fds()))

    async def _drop_dumps(self):
        for number in range(_DUMPS):
            await until(lambda due=number * self._count // _DUMPS: len(self._usage) >= due)
            rows, repo = self._chance.sample(self._rows, min(_PER_DUMP, len(self._rows))), f"soak/dump-{number}"
            lines = (row.retitled(repo, f"Arrival {number}: {row.title}") for row in rows)
            write_lines(self._scratch / "dumps" / f"{number}.jsonl", lines)
            began = time.perf_counter()
            await self._discord.comes_to_say(f"Arrival {number}", f"what is the title of {repo}#{rows[0].number}?")
            self._dump_seconds.append(time.perf_counter() - began)
