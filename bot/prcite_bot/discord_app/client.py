"""The ways in: `/ask`, mentions, replies, threads and direct messages. None needs a privileged intent."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import aiohttp
import discord
from discord import app_commands

from prcite_bot.answer.declining import refuse
from prcite_bot.discord_app.rendering import render, render_report
from prcite_bot.engine import QUESTION_LIMIT
from prcite_bot.service.admission import Admission, Refusal
from prcite_bot.service.conversations import Place
from prcite_bot.service.desk import Desk
from prcite_bot.service.metrics import Metrics
from prcite_bot.settings import Settings

log = logging.getLogger(__name__)

_PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, embed_links=True, read_message_history=True, send_messages_in_threads=True
)
_NOT_HERE = "I only answer in the servers that my host chose, and to their members."
_BLANKED = "Discord hides the text of that kind of reply from me. Mention me in it, and I'll answer."
_FAILED = "Sorry, something went wrong with that question. My host's log has the details."
_TOO_FAST = "You're asking faster than I can keep up with. Please give me a minute."
_BUSY = "I'm busy with a lot of questions right now. Please ask again in a minute."
_REFUSALS = {
    Refusal.BUSY: _BUSY,
    Refusal.DROPPED: _BUSY,
    Refusal.TOO_FAST: _TOO_FAST,
    Refusal.STOPPING: "I'm about to restart. Please ask again in a moment.",
}
_SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

Send = Callable[[discord.Embed], Awaitable[discord.Message]]


class PrciteClient(discord.Client):
    def __init__(self, desk: Desk, settings: Settings, admission: Admission, metrics: Metrics) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, dm_messages=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )
        self._desk, self._settings, self._admission, self._metrics = desk, settings, admission, metrics
        self.is_connected = False
        metrics.connected.set_function(lambda: self.is_connected)
        self.tree = app_commands.CommandTree(
            self,
            allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=False),
        )

        @self.tree.command(description="Ask about a pull request")
        @app_commands.describe(question="For example: what did #112 fix?")
        async def ask(interaction: discord.Interaction, question: app_commands.Range[str, 1, QUESTION_LIMIT]) -> None:
            await self._on_ask(interaction, question)

    async def setup_hook(self) -> None:
        assert self.application_id
        log.info("Invite the bot: %s", discord.utils.oauth_url(self.application_id, permissions=_PERMISSIONS))
        try:
            await self.tree.sync()
        except discord.HTTPException as error:
            log.warning("Discord refused to register /ask (%s). Mentions still work.", error)

    async def on_ready(self) -> None:
        log.info("Connected as %s, in %d server(s).", self.user, len(self.guilds))

    async def on_connect(self) -> None:
        self.is_connected = True

    async def on_resumed(self) -> None:
        self.is_connected = True
        log.info("The connection to Discord is resumed.")

    async def on_disconnect(self) -> None:
        if self.is_connected and not self._admission.is_stopping:
            log.info("The connection to Discord dropped.")
        self.is_connected = False

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.is_system() or (message.guild and self.user not in message.mentions):
            return
        replied_to = message.reference.message_id if message.reference else None
        place = Place(message.channel.id, message.author.id, replied_to)

        async def send(embed: discord.Embed) -> discord.Message:
            return await message.channel.send(embed=embed, reference=message.to_reference(fail_if_not_exists=False))

        with self._admission.ticket(place.user) as refusal:
            if refusal is Refusal.DROPPED:
                return
            if refusal:
                await self._deliver(send, render(refuse(_REFUSALS[refusal])), place.channel)
            elif replied_to and not message.content:
                await self._deliver(send, render(refuse(_BLANKED)), place.channel)
            else:
                await self._respond(send, message.content, place, message.guild.id if message.guild else None)

    async def _on_ask(self, interaction: discord.Interaction, question: str) -> None:
        place, guild_id = Place(interaction.channel_id or 0, interaction.user.id), interaction.guild_id
        with self._admission.ticket(place.user) as refusal:
            if refusal:
                await interaction.response.send_message(embed=render(refuse(_REFUSALS[refusal])), ephemeral=True)
                return
            # Discord allows three seconds to acknowledge; the first question may wait for the model.
            await interaction.response.defer(thinking=True, ephemeral=bool(guild_id and not self._serves(guild_id)))
            await self._respond(
                lambda embed: interaction.followup.send(embed=embed, wait=True), question, place, guild_id
            )

    async def _respond(self, send: Send, text: str, place: Place, guild_id: int | None) -> None:
        began = time.monotonic()
        try:
            may_ask = self._serves(guild_id) if guild_id else await self._is_member(place.user)
            answer = await self._desk.ask(text, place) if may_ask else refuse(_NOT_HERE)
            embed, outcome = render(answer), answer.status.value if may_ask else "outsider"
        except Exception:
            log.exception("A question failed.")
            answer = refuse(_FAILED)
            embed, outcome = render(answer), "failed"
        if sent := await self._deliver(send, embed, place.channel):
            await self._desk.remember(sent.id, answer)
        outcome, seconds = outcome if sent else "undelivered", time.monotonic() - began
        self._metrics.questions.labels(outcome).inc()
        self._metrics.answer_seconds.observe(seconds)
        asked = f" It was: {text}" if self._settings.log_questions else ""
        log.info("A question in channel %d: %s, in %.2f s.%s", place.channel, outcome, seconds, asked)

    async def _deliver(self, send: Send, embed: discord.Embed, channel_id: int) -> discord.Message | None:
        try:
            return await send(embed)
        except _SEND_ERRORS as error:
            hint = " It needs Send Messages, Embed Links and Read Message History."
            log.warning(
                "Cannot reply in channel %d: %s.%s", channel_id, error, hint * isinstance(error, discord.Forbidden)
            )
            return None

    async def post_reports(self, channel_id: int, reports: asyncio.Queue[list[str]]) -> None:
        channel = self.get_partial_messageable(channel_id)
        while True:
            lines = await reports.get()
            while not self.is_connected:  # noqa: ASYNC110
                await asyncio.sleep(1)
            await self._deliver(lambda embed: channel.send(embed=embed), render_report(lines), channel_id)

    def _serves(self, guild_id: int) -> bool:
        return not self._settings.guilds or guild_id in self._settings.guilds

    async def _is_member(self, user_id: int) -> bool:
        """Asked each time, so that someone who leaves a server loses access at once."""
        for guild in self.guilds:
            if self._serves(guild.id):
                with suppress(discord.HTTPException):
                    return bool(await guild.fetch_member(user_id))
        return False
