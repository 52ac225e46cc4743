import logging
import time
from contextlib import closing

import pytest

from prcite_bot.service import conversations
from prcite_bot.service.conversations import Conversations, Place
from prcite_bot.service.logs import log_one_line_each
from prcite_bot.service.state import open_state
from prcite_bot.settings import Settings
from prcite_bot.understand.question import Context


def test_the_oldest_answers_are_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(conversations, "_KEPT_ROWS", 10)
    with closing(Conversations(tmp_path)) as memory, closing(open_state(tmp_path)) as db:
        for message in range(1, 31):
            memory.note_answer(message, Context(text=str(message)))
        assert [memory.context_at(Place(0, 0, message)) for message in (20, 21)] == [None, Context(text="21")]
        assert db.table("contexts").count == 10
        later = time.time() + 91 * 24 * 3600
        monkeypatch.setattr(time, "time", lambda: later)
        memory.note_answer(31, Context())
        assert db.table("contexts").count == 1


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
