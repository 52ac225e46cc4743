"""Run a job in a child at low priority, so that its memory, its CPU time, its crashes and hangs are not the bot's."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import Any

from prcite_bot.settings import Settings
from prcite_index import child_process
from prcite_index.errors import Hung, PrciteError

log = logging.getLogger(__name__)

_NICENESS = 10
_LONGEST_LINE = 1 << 20

# In a group of its own, since Ctrl-C is for the bot and must not look like a crash of the child.
if sys.platform == "win32":
    _APART: dict[str, Any] = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    }
else:
    _APART: dict[str, Any] = {"start_new_session": True}


async def run_child(purpose: str, function: str, settings: Settings, *arguments: Any) -> Any:
    """The function gets the settings too. Cancelling kills the child; what it has committed stays."""
    try:
        child = await asyncio.create_subprocess_exec(
            *child_process.COMMAND,
            env=child_process.child_environment(),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            limit=_LONGEST_LINE,
            **_APART,
        )
    except OSError as error:
        raise PrciteError(f"Cannot {purpose}: no process could be started ({error}).") from error
    assert child.stdin and child.stderr
    relaying = asyncio.create_task(_relay(child.stderr))
    try:
        _make_expendable(child.pid)
        child.stdin.write(child_process.request(function, settings, *arguments))
        child.stdin.close()
        return child_process.outcome(purpose, *await _finish(child, settings.stall_seconds))
    except TimeoutError:
        raise Hung(f"Cannot {purpose}: it made no progress for {settings.stall_seconds:g} s.") from None
    finally:
        _kill(child)
        await child.wait()
        await relaying


async def _finish(child: Process, patience: float) -> tuple[int, bytes]:
    """Its exit status and its reply. Only progress extends its time, since a hung child may well be busy."""
    assert child.stdout
    async with asyncio.timeout(patience) as limit:
        while (beat := await child.stdout.read(1)) not in (child_process.REPLY, b""):
            if beat == child_process.PROGRESS and not limit.expired():
                limit.reschedule(asyncio.get_running_loop().time() + patience)
        reply = await child.stdout.read()
        return await child.wait(), reply


def _kill(child: Process) -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for one that has just ended
            if sys.platform == "win32":
                child.kill()
            else:
                os.killpg(child.pid, signal.SIGKILL)  # with the git that it may be stuck in


def _make_expendable(pid: int) -> None:
    """It gets the CPU last, and is the first that Linux kills when memory runs out."""
    if sys.platform != "win32":
        with suppress(OSError):  # macOS has no such file, and the child may be done already
            os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)
            Path(f"/proc/{pid}/oom_score_adj").write_text("1000")


async def _relay(lines: asyncio.StreamReader) -> None:
    while not lines.at_eof():
        with suppress(ValueError):  # a line past the limit is dropped
            if line := await lines.readline():
                log.info("indexer: %s", line.decode(errors="replace").rstrip())
