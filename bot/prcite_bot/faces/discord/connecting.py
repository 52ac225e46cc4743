"""Log in and stay connected, or say why that cannot be."""

import asyncio
import logging
import time
from contextlib import suppress

import aiohttp
import discord

from prcite_bot.faces.discord.client import PrciteClient
from prcite_index.errors import PrciteError

log = logging.getLogger(__name__)

BAD_TOKEN = "Discord refused the token. Reset it on the application's Bot page, and set DISCORD_TOKEN."

_FIRST_RETRY, _LONGEST_RETRY = 5, 60  # seconds
# Discord resets a token at 1,000 logins a day, which is one in 87 s.
_LONGEST_RESUMING = 90  # seconds
_LOOK_EVERY, _GOODBYE = 1, 5  # seconds


async def connect(client: PrciteClient, token: str) -> None:
    """Returns once the client is closed."""
    try:
        await _log_in(client, token)
        await _stay_connected(client)
    except (discord.LoginFailure, ValueError) as error:
        raise PrciteError(BAD_TOKEN) from error
    except discord.PrivilegedIntentsRequired as error:
        raise PrciteError(
            "Discord refused the Message Content intent. Turn it on, on the application's Bot page, or unset"
            " PRCITE_MESSAGE_CONTENT."
        ) from error
    except discord.ConnectionClosed as error:
        remedy = "the token was reset; set DISCORD_TOKEN again" if error.code == 4004 else "upgrade prcite"
        raise PrciteError(f"Discord closed the connection for good (code {error.code}): {remedy}.") from error
    except discord.HTTPException as error:
        raise PrciteError(f"Discord refused the login: {error}") from error


async def _log_in(client: PrciteClient, token: str) -> None:
    delay = _FIRST_RETRY
    while True:
        try:
            return await client.login(token)
        except (OSError, aiohttp.ClientError, discord.DiscordServerError) as error:
            log.warning("Cannot reach Discord (%s); trying again in %d s.", error, delay)
            await client.http.close()
            client.http.connector = discord.utils.MISSING  # closing the session closed it
        await asyncio.sleep(delay)
        delay = min(2 * delay, _LONGEST_RETRY)


async def _stay_connected(client: PrciteClient) -> None:
    """discord.py resumes by itself, but at a dead host it does so for ever, and it cannot retry a first handshake."""
    delay = _FIRST_RETRY
    while not client.is_closed():
        try:
            await _hold_session(client)
        except AttributeError:
            if client.ws:  # it trips over the socket that it never got; any other is a bug
                raise
            log.warning("Cannot reach Discord's gateway; trying again in %d s.", delay)
            await asyncio.sleep(delay)
            delay = min(2 * delay, _LONGEST_RETRY)
        else:
            delay = _FIRST_RETRY


async def _hold_session(client: PrciteClient) -> None:
    """Returns when the client is closed, or has been without a connection for too long."""
    session, connected_at = asyncio.create_task(client.connect()), time.monotonic()
    try:
        while time.monotonic() - connected_at < _LONGEST_RESUMING:
            if (await asyncio.wait([session], timeout=_LOOK_EVERY))[0]:
                return session.result()
            if client.is_connected:
                connected_at = time.monotonic()
    finally:
        while session.cancel():  # `wait_for` may swallow one in Python 3.11
            await asyncio.wait([session], timeout=_LOOK_EVERY)
    log.warning("No connection to Discord for %d s; logging in afresh.", _LONGEST_RESUMING)
    if client.ws:
        with suppress(OSError, aiohttp.ClientError):
            await asyncio.wait_for(client.ws.close(), _GOODBYE)
    client.ws = None  # type: ignore[assignment]  # or a failed handshake would go back to the old session's host
    client.is_connected = False
    return None
