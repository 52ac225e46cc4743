"""While git works, other questions are answered."""

import asyncio
import os
import shutil
import sys

import pytest

from prcite_bot.service.conversations import Place
from prcite_bot.service.worker import Asking, Worker
from prcite_bot.settings import Settings
from tests.builders import index, rest, write
from tests.repos import Repo

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the slow git is a shell script")


@pytest.fixture
async def waiting(tmp_path, make_engine, monkeypatch):
    """A worker, and a question to it whose `git log` waits for the file "go"."""
    repo = Repo.new(tmp_path / "relay")
    repo.change("Drain the pool (#11)", {"pool.py": "drain_timeout = 1\n"})
    index(tmp_path / "data", repo.path, write(tmp_path, "dock.json", rest(5, repo="acme/dock")))
    hold = f'[ "$1" = log ] && touch {tmp_path}/began && until [ -e {tmp_path}/go ]; do sleep 0.05; done'
    write(tmp_path, "bin/git", f'#!/bin/sh\n{hold}\nexec {shutil.which("git")} "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    worker = Worker(lambda: make_engine(tmp_path / "data"), Settings(data=tmp_path / "state"))
    slow = asyncio.create_task(worker.ask(Asking("who added `drain_timeout`?", Place(1, 7))))
    while not ((tmp_path / "began").exists() or slow.done()):  # noqa: ASYNC110 (git tells by a file)
        await asyncio.sleep(0.02)
    yield worker, slow
    await asyncio.wait_for(worker.close(), 20)
    await asyncio.gather(slow, return_exceptions=True)


async def test_others_are_answered_meanwhile_and_closing_stops_git(waiting):
    worker, slow = waiting
    for user, question in [(7, "was #11 merged?"), (8, "diff of #11")]:
        reply = await asyncio.wait_for(worker.ask(Asking(question, Place(1, user))), 20)
        assert reply.answer.status == "answered"
    assert not slow.done()


@pytest.mark.parametrize("turns_private", [False, True])
async def test_access_is_checked_again_after_the_wait(waiting, tmp_path, turns_private):
    index(tmp_path / "data", write(tmp_path, "relay.json", rest(6, base={"repo": {"private": turns_private}})))
    write(tmp_path, "go", "")
    assert ("Drain the pool" in (await waiting[1]).answer.text) != turns_private
