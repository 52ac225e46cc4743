from contextlib import asynccontextmanager

import pytest
import simcord

from tests.builders import index, jsonl, write
from tests.simulated import Bot


@pytest.fixture
def serving(tmp_path, make_engine, examples_data, examples):
    @asynccontextmanager
    async def serve(data=examples_data, **settings):
        bot = Bot(lambda: make_engine(data), tmp_path / "state", settings)
        async with simcord.run(await bot.prepare(), settle_timeout=60) as env:
            bot.join(env)
            yield bot
        await bot.worker.close()

    return serve


@pytest.fixture
def stock(tmp_path, embedder):
    """Adds rows to the test's own index, and returns its folder."""

    def add(*rows):
        index(tmp_path / "data", write(tmp_path, "dumps/pulls.jsonl", jsonl(*rows)), embedder=embedder)
        return tmp_path / "data"

    return add
