"""Real children, which hang or only take long."""

import asyncio
import logging
import os

import psutil
import pytest
from filelock import FileLock

from prcite_bot.service.children import run_child
from prcite_bot.settings import Settings
from prcite_index.errors import Hung
from tests.builders import write
from tests.stand_in import until

pytestmark = pytest.mark.slow

JOBS = """
import re, sys, time
from prcite_index.child_process import note_progress
from prcite_index.store import locks

def sleep(settings): time.sleep(600)
def spin(settings): re.match("(a+)+b", "a" * 99)  # it holds the GIL too
def shout(settings): print("x" * (3 << 20), "\\nheard", file=sys.stderr); return "done"

def work(settings, beats):
    for _ in range(beats):
        note_progress()
        time.sleep(0.1)
    return "done"

def wait(settings):
    with locks.holding(settings.data, "index"):
        return "done"
"""


@pytest.fixture(autouse=True)
def jobs(tmp_path, monkeypatch):
    site = write(tmp_path, "site/jobs.py", JOBS).parent
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")])))


@pytest.mark.parametrize("job", ["sleep", "spin"])
async def test_a_child_without_progress_is_killed(job):
    before = psutil.Process().children()
    with pytest.raises(Hung, match=r"Cannot read a\.json: it made no progress for 1 s"):
        await run_child("read a.json", f"jobs:{job}", Settings(stall_seconds=1))
    assert set(psutil.Process().children()) <= set(before)


@pytest.fixture
def extensions(monkeypatch):
    """The new deadlines that progress has earned, which tells more surely than a clock."""
    earned, reschedule = [], asyncio.Timeout.reschedule
    monkeypatch.setattr(asyncio.Timeout, "reschedule", lambda self, when: (earned.append(when), reschedule(self, when)))
    return earned


async def test_progress_extends_a_childs_time(extensions):
    assert await run_child("work", "jobs:work", Settings(), 12) == "done"
    assert extensions[-1] > extensions[0]


async def test_waiting_for_another_writer_is_no_hang(extensions, tmp_path):
    with FileLock(tmp_path / "index.lock"):
        child = asyncio.create_task(run_child("write", "jobs:wait", Settings(data=tmp_path)))
        await until(lambda: len(extensions) > 3)  # `until` has a deadline of its own
    assert await child == "done"


async def test_an_endless_line_of_output_does_not_end_the_job(caplog):
    with caplog.at_level(logging.INFO):
        assert await run_child("shout", "jobs:shout", Settings()) == "done"
    assert "indexer: heard" in caplog.text
