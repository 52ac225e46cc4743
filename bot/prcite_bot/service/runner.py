"""Start the bot and its indexer, and stop both on a signal."""

import asyncio
import logging
import os
import signal
from contextlib import suppress

import aiohttp
import discord

from prcite_bot.discord_app.client import PrciteClient
from prcite_bot.engine import Engine
from prcite_bot.service.desk import Desk
from prcite_bot.service.indexer import run_indexer
from prcite_bot.settings import Settings
from prcite_index.errors import EmptyIndex, PrciteError

log = logging.getLogger(__name__)

_FIRST_RETRY, _LONGEST_RETRY = 5, 300  # seconds
_GRACE = 3  # seconds for the worker thread to finish


def run(settings: Settings, token: str) -> None:
    logging.getLogger("discord.client").addFilter(lambda record: "voice" not in str(record.msg))
    asyncio.run(_serve(settings, token))


async def _serve(settings: Settings, token: str) -> None:
    desk = Desk(lambda: Engine(settings), settings.data)
    client = PrciteClient(desk, settings.guilds)
    work = asyncio.gather(
        *(tasks := [asyncio.create_task(_connect(client, token)), asyncio.create_task(_prepare(desk, settings))])
    )
    for stop in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(stop, work.cancel)
    failure: Exception | None = None
    try:
        await work
    except asyncio.CancelledError:
        log.info("Stopping.")
    except Exception as error:
        failure = error
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, client.close(), return_exceptions=True)
    try:
        await asyncio.wait_for(desk.close(), _GRACE)
    except TimeoutError:
        # A thread that is loading a model cannot be interrupted, and Python would wait for it.
        if failure:
            log.error("%s", failure, exc_info=None if isinstance(failure, PrciteError) else failure)
        os._exit(1 if failure else 0)
    if failure:
        raise failure


async def _prepare(desk: Desk, settings: Settings) -> None:
    """Records first, so that look-ups work at once. Vectors wait for the model, so that it is downloaded only once."""
    if not settings.dumps:
        try:
            await desk.require_data()
        except EmptyIndex:
            log.warning("The index in %s is empty. Run `prcite index PATH`, or start with --dumps DIR.", settings.data)
    warming = asyncio.create_task(desk.warm_up())
    try:
        if settings.dumps:
            desk.reading = True
            await run_indexer(settings, "index", "--no-vectors", "--", str(settings.dumps))
            desk.reading = False
        await warming
    finally:
        warming.cancel()
    log.info("Ready to answer.")
    await run_indexer(settings, "embed")


async def _connect(client: PrciteClient, token: str) -> None:
    """discord.py reconnects by itself once it has logged in, but not before."""
    delay = _FIRST_RETRY
    try:
        while True:
            try:
                await client.login(token)
                break
            except (OSError, aiohttp.ClientError, discord.DiscordServerError) as error:
                log.warning("Cannot reach Discord (%s); trying again in %d s.", error, delay)
                await client.http.close()
                client.http.connector = discord.utils.MISSING  # closing the session closed it
                await asyncio.sleep(delay)
                delay = min(2 * delay, _LONGEST_RETRY)
        await client.connect()
    except (discord.LoginFailure, ValueError) as error:
        raise PrciteError(
            "Discord refused the token. Reset it on the application's Bot page, and set DISCORD_TOKEN."
        ) from error
    except discord.ConnectionClosed as error:
        remedy = "the token was reset; set DISCORD_TOKEN again" if error.code == 4004 else "upgrade prcite"
        raise PrciteError(f"Discord closed the connection for good (code {error.code}): {remedy}.") from error
    except discord.HTTPException as error:
        raise PrciteError(f"Discord refused the login: {error}") from error
