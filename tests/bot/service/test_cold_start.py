"""Answers while the cache holds no export and no classifier."""

import asyncio
from contextlib import closing

import pytest

from prcite_bot.present.model import Status
from prcite_bot.service import worker as working
from prcite_bot.service.conversations import Place
from prcite_bot.service.worker import Asking, Worker
from prcite_bot.settings import Settings
from prcite_index.errors import ModelUnavailable
from prcite_index.search.models import loading
from tests.builders import ROOT, index
from tests.conftest import HostEngine
from tests.stand_in import until

STILL = "still preparing my models"
SEARCH = "which PR added the dead-letter queue?"


@pytest.fixture
def cold(tmp_path, monkeypatch):
    def refuse(spec):
        raise ModelUnavailable(f"{spec.name} was wanted")

    monkeypatch.setattr(loading, "prepare", refuse)
    index(tmp_path / "data", ROOT / "examples")
    with closing(HostEngine(Settings(data=tmp_path / "data", cache=tmp_path / "cache"))) as engine:
        yield engine


@pytest.fixture
def deferred(cold):
    assert cold.models.defer()
    return cold


@pytest.mark.parametrize(
    "question",
    [
        "what did #112 fix?",
        "what is the status of #112?",
        "who approved #112?",
        "did 115 land?",
        "list merged PRs",
        "how many PRs are open?",
        "median time to merge",
    ],
)
def test_plain_questions_need_no_model(cold, question):
    answer = cold.answer(question)
    assert answer.status is Status.ANSWERED
    assert STILL not in answer.text


def test_with_nobody_else_to_prepare_it_a_hard_question_waits_for_the_model(cold):
    with pytest.raises(ModelUnavailable):
        cold.answer("#112 from before")


def test_meanwhile_a_search_goes_by_its_words_and_is_never_sure(deferred):
    answer = deferred.answer(SEARCH)
    assert "dead-letter" in answer.pulls[0].title.value.lower()
    assert answer.sure is False
    assert STILL in answer.text


def test_meanwhile_a_question_that_the_letters_cannot_read_is_not_guessed_at(deferred):
    answer = deferred.answer("#112 from before")
    assert (answer.status, STILL in answer.text) == (Status.UNSUPPORTED, True)
    assert STILL not in deferred.answer("who approved it?", answer.context).text


def test_meanwhile_a_thread_is_not_said_to_lack_what_its_words_dont_show(deferred):
    answer = deferred.answer("why does #112 use a zeppelin and not a submarine?")
    assert answer.status is Status.UNSUPPORTED
    assert "can't read that thread closely yet" in answer.text


async def test_the_worker_answers_while_a_child_prepares_the_models(tmp_path, examples, examples_data, monkeypatch):
    """The cache fills when the test lets the child end."""
    cache, done = tmp_path / "cache", asyncio.Event()

    async def prepare(*_):
        await done.wait()
        cache.symlink_to(Settings().cache)

    async def ask():
        return (await worker.ask(Asking(SEARCH, Place(1, 2)))).answer

    monkeypatch.setattr(working, "run_child", prepare)
    worker = Worker(lambda: HostEngine(Settings(data=examples_data, cache=cache)), Settings(data=tmp_path))
    await worker.open()
    warming = asyncio.create_task(worker.warm_up())
    try:
        await until(lambda: worker.is_warm)
        assert STILL in (await ask()).text
        assert not cache.exists()
        done.set()
        await warming
        assert (await ask()).text == examples.answer(SEARCH).text
    finally:
        warming.cancel()
        await worker.close()
