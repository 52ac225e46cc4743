"""Health means that answers work."""

import asyncio
import shutil
import threading
from contextlib import asynccontextmanager, closing, suppress
from types import SimpleNamespace

import pytest
from sqlite_utils import Database

from prcite_bot.service import health, jobs
from prcite_bot.service.conversations import Place
from prcite_bot.service.engine import Engine
from prcite_bot.service.metrics import Metrics
from prcite_bot.service.reports import Reporter
from prcite_bot.service.worker import Asking, Worker
from prcite_bot.settings import Settings
from prcite_index import PrciteError
from tests.builders import ROOT, index
from tests.stand_in import PATIENCE, until


@pytest.fixture
def watched(tmp_path, make_engine, examples, monkeypatch):
    monkeypatch.setattr(health, "_LOOK_EVERY", 0.01)

    @asynccontextmanager
    async def watch(**changes):
        index(data := tmp_path / "data", ROOT / "examples")
        settings, reporter = Settings(data=data, **changes), Reporter(Metrics())
        worker = Worker(lambda: make_engine(data), settings)
        await worker.open()
        await worker.warm_up()
        check = health.Health(settings, worker, reporter)
        running = asyncio.create_task(check.run())
        await until(lambda: check._scan_seconds)

        async def ask(question):
            with suppress(Exception):
                return (await worker.ask(Asking(question, Place(1, 2)))).answer.text

        def becomes(trouble):
            return until(lambda: check.trouble() == trouble)

        try:
            await becomes(None)
            yield SimpleNamespace(settings=settings, ask=ask, becomes=becomes, posts=reporter.outbox, running=running)
        finally:
            running.cancel()
            await worker.close()

    return watch


async def test_a_folder_that_is_moved_away_is_told_and_not_made_anew(watched, tmp_path):
    async with watched() as bot:
        moved = bot.settings.data.rename(tmp_path / "moved")
        await bot.becomes("index.db is gone from the data folder")
        assert "I cannot answer: index.db is gone" in (await bot.posts.get())[0]
        with pytest.raises(PrciteError, match="There is no index"):
            jobs.read(bot.settings, [ROOT / "examples"])
        assert not bot.settings.data.exists()
        moved.rename(bot.settings.data)
        await bot.becomes(None)


async def test_another_index_in_its_place_ends_the_bot(watched, tmp_path):
    async with watched() as bot:
        shutil.copytree(bot.settings.data.rename(tmp_path / "moved"), tmp_path / "copy").rename(bot.settings.data)
        with pytest.RaisesGroup(pytest.RaisesExc(PrciteError, match="was replaced while the bot ran")):
            await bot.running


async def test_a_damaged_page_is_found_once_a_question_meets_it(watched):
    async with watched() as bot:
        with closing(Database(path := bot.settings.data / "index.db")) as db:
            (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'idx_pulls_number'").fetchone()
            db.execute("INSERT INTO meta VALUES ('any', 'write')")  # which empties the readers' caches
            with path.open("r+b") as file:
                file.seek((page - 1) * 4096)
                file.write(b"\xff" * 4096)
        assert await bot.ask("who wrote #112?") is None
        await bot.becomes("index.db is damaged")


async def test_health_follows_a_trial_question_and_not_one_persons_failure(watched, monkeypatch):
    async with watched(rescan_seconds=3600) as bot:
        with monkeypatch.context() as broken:
            broken.setattr(Engine, "answer", lambda *_: 1 / 0)
            await bot.ask("who wrote #112?")
            await bot.becomes("questions fail")
        answer = Engine.answer
        monkeypatch.setattr(Engine, "answer", lambda *given: 1 / 0 if given[1] == "bug" else answer(*given))
        assert await bot.ask("bug") is None
        await bot.becomes(None)


async def test_an_answer_that_hangs_is_told(watched, monkeypatch):
    released = threading.Event()
    async with watched(stall_seconds=1) as bot:
        monkeypatch.setattr(Engine, "answer", lambda *_: released.wait(PATIENCE))
        asking = asyncio.create_task(bot.ask("who wrote #112?"))
        await bot.becomes("an answer hangs")
        released.set()
        await asking
        await bot.becomes(None)
