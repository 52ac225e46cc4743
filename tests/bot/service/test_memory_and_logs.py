import logging
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from prcite_bot.plan.plans import Context
from prcite_bot.present.declining import refuse
from prcite_bot.service import conversations
from prcite_bot.service.conversations import Conversations, Place
from prcite_bot.service.failures import failures_in, save_failures
from prcite_bot.service.feedback import Feedback
from prcite_bot.service.logs import log_one_line_each
from prcite_bot.service.state import open_state
from prcite_bot.settings import Settings
from prcite_index.store.syncs import Failure


def test_the_oldest_answers_are_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(conversations, "_KEPT_ANSWERS", 5)
    with closing(Conversations(tmp_path)) as memory, closing(open_state(tmp_path)) as db:
        for message in range(1, 31):
            memory.note_answer(message, Context(text=str(message)))
        memory.expire()
        assert [memory.context_at(Place(0, 0, message)) for message in (20, 21)] == [None, Context(text="21")]
        assert db.table("contexts").count == 10
        later = time.time() + 91 * 24 * 3600
        monkeypatch.setattr(time, "time", lambda: later)
        memory.note_answer(31, Context())
        memory.expire()
        assert db.table("contexts").count == 1


def test_a_failed_sync_is_noted_though_another_writer_is_at_work(tmp_path):
    failures = {"acme/relay": Failure("2025-03-01T10:00:00Z", "The token has expired.")}
    with closing(open_state(tmp_path)) as db, ThreadPoolExecutor() as threads, db.atomic():
        db.execute("INSERT INTO starts VALUES (0)")
        wait([threads.submit(save_failures, tmp_path, failures)], timeout=0.3)
    assert failures_in(tmp_path) == failures


def test_feedback_is_kept_for_the_stated_time_or_until_the_host_opts_out(tmp_path, monkeypatch):
    with closing(open_state(tmp_path)) as db:
        feedback, start = Feedback(db, days=7), time.time()
        for day in (0, 5):
            monkeypatch.setattr(time, "time", lambda day=day: start + day * 24 * 3600)
            feedback.note(day, f"asked on day {day}", refuse("No."))
            feedback.vote(day, 1, liked=False)
        monkeypatch.setattr(time, "time", lambda: start + 8 * 24 * 3600)
        assert [complaint.question for complaint in feedback.complaints()] == ["asked on day 5"]
        for days, left in ((7, 1), (0, 0)):
            Feedback(db, days).expire()
            assert (db.table("feedback").count, db.table("votes").count) == (left, left)


@pytest.mark.parametrize("log_questions", [False, True])
def test_a_failure_is_one_line_that_hides_the_token_and_the_question(monkeypatch, capsys, log_questions):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler()])
    log_one_line_each(Settings(discord_token="hunter2", log_questions=log_questions))
    try:
        {}["my private question"]
    except KeyError:
        logging.getLogger("prcite_bot").exception("It failed\nwith hunter2\x1b[2J.")
    logging.captureWarnings(False)
    (line,) = capsys.readouterr().err.splitlines()
    assert "ERROR It failed with [token] [2J. KeyError" in line
    assert "test_memory_and_logs.py" in line
    assert ("my private question" in line) == log_questions
