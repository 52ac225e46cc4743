"""Send the direct messages that watches wait for, and let people see and cancel theirs."""

import asyncio
import logging
import sqlite3
import time

import discord

from prcite_bot.faces.discord.controls import cancelling_menu, choice_label, controls_for, event_in_words
from prcite_bot.faces.discord.escaping import escape, escape_within
from prcite_bot.faces.discord.outlets import DirectOutlet, tell
from prcite_bot.faces.discord.responder import NOT_HERE, SEND_ERRORS, Responder
from prcite_bot.plan.plans import Await, Context, Event, by_key
from prcite_bot.present.cards import News
from prcite_bot.service.conversations import Place
from prcite_bot.service.watches import Watch
from prcite_bot.service.worker import Asking, Reply, first_named

log = logging.getLogger(__name__)

_LOOK_EVERY, _RETRY_AFTER = 3, 60  # seconds
_LABEL = 120  # 25 lines fit an embed


class Notifier:
    def __init__(self, responder: Responder) -> None:
        self._responder, self._worker = responder, responder.worker
        self._told: set[int] = set()  # but not yet struck off, as on a full disk

    async def run(self) -> None:
        """It goes by the index, so news from any source counts, and from any process."""
        looked_at = None
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            # Before it is ready the client knows no server, and so nobody as a member.
            try:
                if self._responder.client.is_ready() and (version := await self._worker.version()) != looked_at:
                    began = time.monotonic()
                    looked_at = version if await self.tell_all() else None
                    await asyncio.sleep(4 * (time.monotonic() - began) if looked_at is not None else _RETRY_AFTER)
            except sqlite3.DatabaseError as error:
                log.warning("Cannot look at the watches (%s); trying again.", error)
                await asyncio.sleep(_RETRY_AFTER)

    async def tell_all(self) -> bool:
        """Returns whether all that are due were dealt with."""
        is_done, known = True, dict[tuple[str, Event], News | None]()
        for watch in await self._worker.watches():
            try:
                if (subject := (watch.pull, watch.awaited)) not in known:
                    known[subject] = await self._worker.news(watch)
                if (news := known[subject]) and news.is_due:
                    await self._tell(watch, news)
            except (*SEND_ERRORS, sqlite3.Error) as error:
                log.warning("Cannot deliver a watch (%s); trying again.", error)
                is_done = False
            except Exception:  # one record must not end the bot, or hold up other people's news
                log.exception("A watch failed.")
        return is_done

    async def _tell(self, watch: Watch, news: News) -> None:
        if watch.id not in self._told:
            self._responder.metrics.watches.labels(await self._send(watch, news)).inc()
            self._told.add(watch.id)
        await self._worker.unwatch(watch.user, [watch.id])
        self._told.remove(watch.id)

    async def _send(self, watch: Watch, news: News) -> str:
        asking = Asking(Await(by_key(watch.pull), watch.awaited), Place(0, watch.user))
        if not await self._responder.admits(asking.place):
            return "outsider"
        reply = Reply(news, Context())
        pull = first_named(news)
        caption = f"-# You asked to hear when {escape(pull.name)} {event_in_words(watch.awaited, pull)}."
        try:
            outlet = DirectOutlet(await self._responder.client.create_dm(discord.Object(watch.user)), caption)
            sent = await outlet.send(news, controls_for(reply, asking), self._responder.settings.cache)
        except (discord.Forbidden, discord.NotFound):
            log.info("A watch was due, but its owner takes no direct messages.")
            return "closed"
        if sent:
            await self._worker.remember(sent, asking, reply)
        return "sent"


async def show_watches(responder: Responder, interaction: discord.Interaction, cancelled: list[int]) -> None:
    """For the command, or in the place of the list whose menu was used."""
    await interaction.response.defer(thinking=not interaction.message, ephemeral=True)
    if not await responder.admits(responder.place_of(interaction)):
        await tell(interaction, NOT_HERE)
        return
    if cancelled:
        await responder.worker.unwatch(interaction.user.id, cancelled)
    lines, options = [], []
    for watch in await responder.worker.watches(interaction.user.id):
        pull = first_named(news) if (news := await responder.worker.news(watch)) else None
        when = f"when it {event_in_words(watch.awaited, pull)}"
        label = choice_label(pull) if pull else "A PR that I can no longer tell you of"
        lines.append(f"• {escape_within(label, _LABEL)}, {when}")
        options.append(discord.SelectOption(label=label, value=str(watch.id), description=when))
    words = "I'll send you a direct message about:" if lines else 'You have no watches. Try "tell me when #12 lands".'
    embed = discord.Embed(description="\n".join([words, *lines]))
    await interaction.edit_original_response(embed=embed, view=cancelling_menu(options))
