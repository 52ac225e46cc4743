"""Post each digest when it is due."""

import asyncio
import logging
import sqlite3
import time

import discord

from prcite_bot.faces.discord.controls import controls_for
from prcite_bot.faces.discord.escaping import escape_within
from prcite_bot.faces.discord.outlets import ChannelOutlet
from prcite_bot.faces.discord.responder import SEND_ERRORS, Responder
from prcite_bot.plan.plans import Context
from prcite_bot.present.model import Answer, Status, printable
from prcite_bot.service.conversations import Place
from prcite_bot.service.digesting import is_empty
from prcite_bot.service.digests import Digest, Topic, Turn
from prcite_bot.service.worker import Asking, Reply
from prcite_index.errors import PrciteError

log = logging.getLogger(__name__)

TOPICS = {Topic.LANDED: "what landed", Topic.READY: "what is ready", Topic.UNANSWERED: "who is unanswered"}

_LOOK_EVERY = 20  # seconds
_LONGEST_WAIT = 3600  # seconds, for dumps that are being read


def subject(digest: Digest) -> str:
    return printable(TOPICS.get(digest.topic, digest.question))


def place_of(digest: Digest) -> Place:
    """Nobody asks, so nobody is "me", and only a moderator can dismiss it."""
    return Place(digest.channel, 0, guild=digest.guild)


def open_channel(responder: Responder, place: Place) -> discord.TextChannel | None:
    """None unless the host, the server's settings and the channel's permissions all let the bot post there now."""
    channel = responder.client.get_channel(place.channel)
    if not isinstance(channel, discord.TextChannel) or not responder.serves(channel.guild.id):
        return None
    may_post = not channel.guild.me or channel.permissions_for(channel.guild.me).send_messages
    return channel if may_post and responder.worker.servers.of(place.guild).speaks_at(place) else None


class DigestPoster:
    def __init__(self, responder: Responder) -> None:
        self._responder, self._worker, self._digests = responder, responder.worker, responder.worker.digests
        self._began = time.monotonic()

    async def run(self) -> None:
        while True:
            # Before it is ready the client knows no channel, and a first look at the dumps may bring the day's news.
            is_early = self._worker.is_reading() and time.monotonic() - self._began < _LONGEST_WAIT
            if self._responder.client.is_ready() and not is_early:
                await self.post_due(time.time())
                await asyncio.sleep(_LOOK_EVERY)
            await asyncio.sleep(1)

    async def post_due(self, now: float) -> None:
        try:
            for digest in await self._digests.due_at(now):
                guild = self._responder.client.get_guild(digest.guild)
                if guild and guild.unavailable:  # an outage, and its channels are unknown
                    continue
                # With a ticket, a bot that is stopping waits for the post, or doesn't begin it.
                with self._responder.admission.ticket(-digest.id) as refusal:
                    if not refusal and await self._digests.begin(digest, now):
                        await self._take_turn(digest, now)
        except (sqlite3.Error, OSError, PrciteError) as error:
            log.warning("Cannot look at the digests (%s); trying again.", error)

    async def _take_turn(self, digest: Digest, now: float) -> None:
        try:
            turn, told = await self._post(digest, now)
        except SEND_ERRORS as error:
            if not (isinstance(error, discord.HTTPException) and error.status < 500):
                log.warning("Cannot post a digest in channel %d (%s); trying again.", digest.channel, error)
                await self._digests.give_back(digest)
                return
            turn, told = Turn.BLOCKED, digest.told
        except Exception:  # one digest must not end the bot, or hold up the others
            log.exception("A digest failed.")
            turn, told = Turn.UNANSWERED, digest.told
        if turn is Turn.BLOCKED:
            log.warning("A digest was due in channel %d, which is gone or closed to the bot.", digest.channel)
        self._responder.metrics.digests.labels(turn).inc()
        await self._digests.end(digest, turn, told)

    async def _post(self, digest: Digest, now: float) -> tuple[Turn, tuple[str, ...]]:
        if not (channel := open_channel(self._responder, place_of(digest))):
            return Turn.BLOCKED, digest.told
        answer, told = await self._worker.edition(digest, place_of(digest), now)
        if not answer or is_empty(answer):
            return Turn.EMPTY, told
        if answer.status is not Status.ANSWERED:
            return Turn.UNANSWERED, told
        await self._send(digest, answer, channel)
        return Turn.POSTED, told

    async def _send(self, digest: Digest, answer: Answer, channel: discord.TextChannel) -> None:
        caption = f"-# {'Daily' if digest.days == 1 else 'Weekly'} digest: {escape_within(subject(digest), 300)}"
        outlet = ChannelOutlet(channel, caption, nonce=f"{digest.id}:{digest.due}")
        asking, reply = Asking("", place_of(digest)), Reply(answer, Context())
        if sent := await outlet.send(answer, controls_for(reply, asking), self._responder.settings.cache):
            await self._worker.remember(sent, asking, reply)
