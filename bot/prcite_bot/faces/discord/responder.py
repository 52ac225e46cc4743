"""The one path from any way in to an answer: admission, access, the worker, and the outlet."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import aiohttp
import discord

from prcite_bot.faces.discord.controls import controls_for
from prcite_bot.faces.discord.outlets import InteractionOutlet, Outlet
from prcite_bot.plan.plans import Plan
from prcite_bot.present.model import Status
from prcite_bot.service.admission import Admission, Refusal
from prcite_bot.service.conversations import Place
from prcite_bot.service.metrics import Metrics
from prcite_bot.service.worker import Asking, Reply, Worker
from prcite_bot.settings import Settings

log = logging.getLogger(__name__)

NOT_HERE = "I only answer in the servers that my host chose, and to their members."
FAILED = "Sorry, something went wrong with that. My host's log has the details."
SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

_MAY_NOT_SEND = " It needs View Channel and Send Messages there, or in a thread Send Messages in Threads."
_BUSY = "I'm busy with a lot of questions right now. Please ask again in a minute."
_REFUSALS = {
    Refusal.BUSY: _BUSY,
    Refusal.DROPPED: _BUSY,
    Refusal.TOO_FAST: "You're asking faster than I can keep up with. Please give me a minute.",
    Refusal.STOPPING: "I'm about to restart. Please ask again in a moment.",
}


@contextmanager
def delivering(channel: int) -> Iterator[None]:
    try:
        yield
    except SEND_ERRORS as error:
        hint = _MAY_NOT_SEND if isinstance(error, discord.Forbidden) else ""
        log.warning("Cannot reply in channel %d: %s.%s", channel, error, hint)


@dataclass(frozen=True)
class Responder:
    client: discord.Client
    worker: Worker
    settings: Settings
    admission: Admission
    metrics: Metrics

    def serves(self, guild: int) -> bool:
        return not self.settings.guilds or guild in self.settings.guilds

    async def admits(self, place: Place) -> bool:
        """Membership is asked each time, so that someone who leaves a server loses access at once."""
        if place.guild:
            return self.serves(place.guild)
        for guild in self.client.guilds:
            if self.serves(guild.id):
                with suppress(discord.NotFound, discord.Forbidden):
                    return bool(await guild.fetch_member(place.user))
        return False

    async def respond(self, asking: Asking, outlet: Outlet) -> bool:
        """Returns False if nobody asked, and there turned out to be nothing to say."""
        place, unasked = asking.place, asking.is_glance
        if asking.is_post:
            async with self.admission.lull(place.user) as has_turn:
                outcome = await self._suggest(asking, outlet) if has_turn else "dropped"
            self.metrics.questions.labels(f"post_{outcome}").inc()
            return outcome != "unsure"
        # Cards have an allowance of their own, so that talking about PRs never costs anyone a question.
        with self.admission.ticket(-place.user if unasked else place.user) as refusal, delivering(place.channel):
            if not refusal:
                return await self._answer(asking, outlet)
            if not unasked and (refusal is not Refusal.DROPPED or outlet.awaits_response):
                await outlet.say(_REFUSALS[refusal])
        return True

    async def _suggest(self, asking: Asking, outlet: Outlet) -> str:
        """Says nothing at all unless the search is sure. Returns what became of the post."""
        reply, outcome = await self._work_out(asking)
        if not (reply.answer.status is Status.ANSWERED and reply.answer.sure):
            return "failed" if outcome == "failed" else "unsure"
        with delivering(asking.place.channel):
            if delivered := await outlet.send(reply.answer, controls_for(reply, asking), self.settings.cache):
                await self.worker.remember(delivered, asking, reply)
                log.info("A post in channel %d got a suggestion.", asking.place.channel)
                return "answered"
        return "undelivered"

    async def _answer(self, asking: Asking, outlet: Outlet) -> bool:
        began, delivered = time.monotonic(), None
        await outlet.hold()
        reply, outcome = await self._work_out(asking)
        if asking.is_glance and reply.answer.status is not Status.ANSWERED:
            return False
        with delivering(asking.place.channel):
            delivered = await outlet.send(reply.answer, controls_for(reply, asking), self.settings.cache)
        if not delivered and outlet.awaits_response:
            with delivering(asking.place.channel):
                await outlet.say(FAILED)
        if delivered and outcome != "outsider":
            await self.worker.remember(delivered, asking, reply)
        outcome, seconds = outcome if delivered else "undelivered", time.monotonic() - began
        self.metrics.questions.labels(outcome).inc()
        self.metrics.answer_seconds.observe(seconds)
        # A card's message was not meant for the bot.
        said = f" It was: {asking.words(reply.context)}" if self.settings.log_questions and asking.is_question else ""
        log.info("A question in channel %d: %s, in %.2f s.%s", asking.place.channel, outcome, seconds, said)
        return True

    async def _work_out(self, asking: Asking) -> tuple[Reply, str]:
        try:
            if not await self.admits(asking.place):
                return Reply.notice(NOT_HERE), "outsider"
            reply = Reply.notice(asking.obstacle) if asking.obstacle else await self.worker.ask(asking)
        except Exception:
            log.exception("A question failed.")
            return Reply.notice(FAILED), "failed"
        return reply, reply.answer.status.value

    def place_of(self, interaction: discord.Interaction, private: bool = False) -> Place:
        """Where the bot doesn't speak, or isn't to be, only the asker sees its response."""
        answer = interaction.message.id if interaction.message else None
        parent, guild = getattr(interaction.channel, "parent_id", None), interaction.guild_id
        place = Place(interaction.channel_id or 0, interaction.user.id, answer, guild, parent)
        is_quiet = bool(guild and not (self.serves(guild) and self.worker.servers.of(guild).speaks_at(place)))
        return place._replace(private=private or is_quiet)

    async def interact(
        self,
        interaction: discord.Interaction,
        asked: str | Plan,
        *,
        private: bool = False,
        caption: str | None = None,
    ) -> None:
        place = self.place_of(interaction, private)
        await self.respond(Asking(asked, place), InteractionOutlet(interaction, place.private, caption))
