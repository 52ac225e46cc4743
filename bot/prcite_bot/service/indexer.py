"""Run `prcite index` as a child at low priority, so that its memory and its CPU time are not the bot's."""

import asyncio
import logging
import os
import sys
from contextlib import suppress

from prcite_bot.settings import Settings

log = logging.getLogger(__name__)

_NICENESS = 10


async def run_indexer(settings: Settings, *arguments: str) -> None:
    """Cancelling stops the child; what it has committed stays."""
    environment = {name: value for name, value in os.environ.items() if name.upper() != "DISCORD_TOKEN"}
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "prcite_bot", *arguments),
        env=environment | {"PRCITE_DATA": str(settings.data), "PRCITE_MODEL": settings.model},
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
