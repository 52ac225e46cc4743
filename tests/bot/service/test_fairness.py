"""One person's questions must not keep another waiting."""

import asyncio

import pytest

from prcite_bot.service.admission import QUEUE_LIMIT, Admission
from prcite_bot.service.conversations import Place
from prcite_bot.service.metrics import Metrics
from prcite_bot.service.worker import Asking, Worker
from prcite_bot.settings import Settings
from prcite_index.threads import sentences
from tests.builders import comment, rest

FILLER = "Thanks for the update, this reads well to me now and the naming is fine as it stands. " * 4


async def test_people_take_turns(tmp_path, make_engine, examples_data, examples):
    worker, answered = Worker(lambda: make_engine(examples_data), Settings(data=tmp_path)), []

    async def ask(user):
        await worker.ask(Asking("who wrote #112?", Place(1, user)))
        answered.append(user)

    await asyncio.gather(*map(ask, [7] * 20 + [8, 9]))
    await worker.close()
    assert answered[:4] == [7, 8, 9, 7]


@pytest.fixture
def parsed(monkeypatch):
    texts, blocks = [], sentences._blocks
    monkeypatch.setattr(sentences, "_MOST_PARSED", 10_000)
    monkeypatch.setattr(sentences, "_blocks", lambda text: texts.append(text) or blocks(text))
    return texts


def test_one_answer_reads_a_bounded_part_of_a_long_thread_and_the_right_one(engine_over, parsed):
    thread = [comment(f"rev-{at % 9}", f"{FILLER}Is backport {at} due?", id=at + 1) for at in range(600)]
    thread[400]["body"] = "The jitter is capped at two seconds, because longer pauses trip the load balancer."
    thread[500]["body"] = "NACK, this doubles the traffic on every flaky link."
    engine = engine_over(rest(comment_regular_data=thread), vectors=False)
    for question, words in [
        ("why is the jitter capped at two seconds in #12?", "trip the load balancer"),
        ("what did people think of #12?", "doubles the traffic"),
        ("what did people think of #12?", "of 600 comments"),
        ("does #12 work with sourdough starters?", "likeliest of its 600 comments"),
        ("was #12 backported?", "backport 599"),
    ]:
        parsed.clear()
        assert words in engine.answer(question).text
        assert len(parsed) < 100


async def test_posts_wait_for_a_lull_and_take_no_place_of_a_question():
    admission, turns = Admission(1000, Metrics()), []

    async def post():
        async with admission.lull(7) as has_turn:
            turns.append(has_turn)

    with admission.ticket(8):
        posts = asyncio.gather(*(post() for _ in range(QUEUE_LIMIT)))
        await asyncio.sleep(0.1)
        with admission.ticket(7) as refusal:
            assert (refusal, set(turns)) == (None, {False})
    await posts
    assert turns.count(True) == 32


async def test_a_waiting_post_does_not_hold_up_stopping():
    admission = Admission(1000, Metrics())

    async def post():
        async with admission.lull(7) as has_turn:
            return has_turn

    with admission.ticket(8):
        waiting, stopping = asyncio.create_task(post()), asyncio.create_task(admission.drain())
        assert not await asyncio.wait_for(waiting, 5)
    await stopping
