"""Run `prcite index` as a child at low priority, so that its memory and its CPU time are not the bot's."""

import asyncio
import logging
import os
import sys
from contextlib import suppress

from prcite_bot.settings import Settings
from prcite_index.aside import child_environment

log = logging.getLogger(__name__)

_NICENESS = 10
_PASSED_ON = ("data", "cache", "model", "backend", "log_level")


async def run_indexer(settings: Settings, *arguments: str) -> None:
    """Cancelling stops the child; what it has committed stays."""
    environment = {f"PRCITE_{name.upper()}": str(getattr(settings, name)) for name in _PASSED_ON}
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "prcite_bot", *arguments),
        env=child_environment() | environment,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        limit=1 << 20,
    )
    try:
        with suppress(AttributeError, OSError):  # Windows has no such call, and the child may be done already
            os.setpriority(os.PRIO_PROCESS, child.pid, _NICENESS)
        assert child.stdout
        async for line in child.stdout:
            log.info("index: %s", line.decode(errors="replace").rstrip())
        if await child.wait():
            log.warning("Indexing ended with status %s; the bot answers from what is stored.", child.returncode)
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
