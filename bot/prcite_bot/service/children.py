"""Run a job in a child at low priority, so that its memory, its CPU time and its crashes are not the bot's."""

import asyncio
import logging
import os
from asyncio.subprocess import PIPE
from contextlib import suppress
from pathlib import Path
from typing import Any

from prcite_index import child_process
from prcite_index.errors import PrciteError

log = logging.getLogger(__name__)

_NICENESS = 10
_LONGEST_LINE = 1 << 20


async def run_child(purpose: str, function: str, *arguments: Any) -> Any:
    """Cancelling kills the child; what it has committed stays."""
    try:
        child = await asyncio.create_subprocess_exec(
            *child_process.COMMAND,
            env=child_process.child_environment(),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            limit=_LONGEST_LINE,
            start_new_session=True,  # Ctrl-C is for the bot, and must not look like a crash of the child
        )
    except OSError as error:
        raise PrciteError(f"Cannot {purpose}: no process could be started ({error}).") from error
    assert child.stdin and child.stdout and child.stderr
    try:
        _make_expendable(child.pid)
        child.stdin.write(child_process.request(function, *arguments))
        reply, _ = await asyncio.gather(child.stdout.read(), _relay(child.stderr))
        return child_process.outcome(purpose, await child.wait(), reply)
    finally:
        child.stdin.close()
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()


def _make_expendable(pid: int) -> None:
    """It gets the CPU last, and is the first that Linux kills when memory runs out."""
    with suppress(AttributeError, OSError):  # other systems lack these, and the child may be done already
        os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)
        Path(f"/proc/{pid}/oom_score_adj").write_text("1000")


async def _relay(lines: asyncio.StreamReader) -> None:
    async for line in lines:
        log.info("indexer: %s", line.decode(errors="replace").rstrip())
