"""Mentions, direct messages, forum posts and `#1234`s. An answer follows its message's edits and deletion."""

import asyncio
import hashlib
import re
from contextlib import suppress
from datetime import timedelta
from weakref import WeakValueDictionary

import discord
from msgspec import structs

from prcite_bot.faces.discord.outlets import MessageOutlet
from prcite_bot.faces.discord.responder import Responder, delivering
from prcite_bot.plan.planner import QUESTION_LIMIT
from prcite_bot.plan.plans import Plan, Search
from prcite_bot.plan.requests import glance_at, search_for
from prcite_bot.service.conversations import Exchange, Place
from prcite_bot.service.worker import Asking

NO_ATTACHMENTS = "I can't read attachments. Paste the question or the error's lines as text."

_BLANKED = "Discord hides the text of that kind of reply from me. Mention me in it, or use the follow-up button."
_AUTOMATIC = "-# An automatic suggestion, which may be wrong."
_JUST_NOW = timedelta(minutes=1)


class Messages:
    def __init__(self, responder: Responder) -> None:
        self._responder, self._worker = responder, responder.worker
        # An edit or a deletion waits for the answer that is on its way.
        self._turns = WeakValueDictionary[int, asyncio.Lock]()

    async def posted(self, message: discord.Message) -> None:
        if askings := self._askings(message):
            async with self._turns.setdefault(message.id, asyncio.Lock()):
                # Discord may deliver an event twice, and nobody wants the same suggestion again.
                if not (askings[0].is_post and await self._worker.exchange(message.id)):
                    await self._respond(askings, message, None)

    async def edited(self, message: discord.Message) -> None:
        """A link's preview and a pin arrive as edits too."""
        if message.author.bot or not message.edited_at:
            return
        is_new_edit = discord.utils.utcnow() - message.edited_at < _JUST_NOW
        async with self._turns.setdefault(message.id, asyncio.Lock()):
            earlier, askings = await self._worker.exchange(message.id), self._askings(message)
            if earlier.digest == _digest(message) if earlier else not is_new_edit:
                return
            # Only a new post gets a first suggestion.
            askings = [asking for asking in askings if earlier or not asking.is_post]
            if not await self._respond(askings, message, earlier) and earlier:
                await self._withdraw(earlier, message.channel.id)

    async def _respond(self, askings: list[Asking], message: discord.Message, earlier: Exchange | None) -> bool:
        """To the first that has an answer. Returns whether one had."""
        replacing = self._answer_in(message.channel.id, earlier) if earlier else None
        for asking in askings:
            outlet = MessageOutlet(message, replacing, _AUTOMATIC if asking.is_post else None)
            if await self._responder.respond(asking._replace(earlier=earlier), outlet):
                return True
        return False

    async def deleted(self, message_id: int, channel_id: int) -> None:
        async with self._turns.setdefault(message_id, asyncio.Lock()):
            if exchange := await self._worker.exchange(message_id):
                await self._withdraw(exchange, channel_id)

    async def _withdraw(self, exchange: Exchange, channel_id: int) -> None:
        await self._worker.withdraw(exchange, channel_id)
        with delivering(channel_id), suppress(discord.NotFound):
            await self._answer_in(channel_id, exchange).delete()

    def _answer_in(self, channel_id: int, exchange: Exchange) -> discord.PartialMessage:
        return self._responder.client.get_partial_messageable(channel_id).get_partial_message(exchange.answer)

    def _askings(self, message: discord.Message) -> list[Asking]:
        """The ways to answer the message, best first. None if it is not for the bot."""
        me, place = self._responder.client.user, _place_of(message)
        preferences = self._worker.servers.of(place.guild)
        if message.author.bot or message.is_system() or not me or not preferences.speaks_at(place):
            return []
        origin = message.id, _digest(message)
        if place.guild and me not in message.mentions:
            if not self._responder.serves(place.guild):
                return []
            # Without the intent only a post's title shows, which is too little to be sure of.
            suggests = place.parent in preferences.forums and self._responder.settings.message_content
            plans: list[Plan | None] = [
                _search_for_post(message) if suggests else None,
                glance_at(message.content) if preferences.shows_cards_at(place) else None,
            ]
            return [Asking(plan, place, origin) for plan in plans if plan]
        text = re.sub(rf"<@!?{me.id}>", " ", message.content).strip()
        obstacle = _BLANKED if place.replied_to and not message.content else None
        return [Asking(text, place, origin, obstacle=NO_ATTACHMENTS if message.attachments and not text else obstacle)]


def _search_for_post(message: discord.Message) -> Search | None:
    """A post reports a problem, however it reads. Its first message has the id of its thread."""
    if not isinstance(thread := message.channel, discord.Thread) or message.id != thread.id:
        return None
    return structs.replace(search_for(f"{thread.name}\n{message.content}"[:QUESTION_LIMIT]), is_unasked=True)


def _place_of(message: discord.Message) -> Place:
    replied_to = (
        message.reference.message_id if message.reference and message.type is discord.MessageType.reply else None
    )
    guild, parent = message.guild.id if message.guild else None, getattr(message.channel, "parent_id", None)
    return Place(message.channel.id, message.author.id, replied_to, guild, parent)


def _digest(message: discord.Message) -> str:
    return hashlib.sha256(f"{message.id} {message.content}".encode(errors="replace")).hexdigest()[:16]
