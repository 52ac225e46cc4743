"""Log in and stay connected, or say why that cannot be."""

import asyncio
import logging

import aiohttp
import discord

from prcite_index.errors import PrciteError

log = logging.getLogger(__name__)

BAD_TOKEN = "Discord refused the token. Reset it on the application's Bot page, and set DISCORD_TOKEN."

_FIRST_RETRY, _LONGEST_RETRY = 5, 300  # seconds


async def connect(client: discord.Client, token: str) -> None:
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
