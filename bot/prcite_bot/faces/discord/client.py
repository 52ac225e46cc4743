"""The connection to Discord, and which part hears of each event."""

import asyncio
import logging

import discord
from discord import app_commands

from prcite_bot.faces.discord.clicks import on_control
from prcite_bot.faces.discord.commands import add_commands
from prcite_bot.faces.discord.digest_commands import DigestCommands
from prcite_bot.faces.discord.messages import Messages
from prcite_bot.faces.discord.outlets import tell
from prcite_bot.faces.discord.rendering import render_report
from prcite_bot.faces.discord.responder import FAILED, SEND_ERRORS, Responder, delivering
from prcite_bot.faces.discord.server_settings import ServerSettings
from prcite_bot.service.admission import Admission
from prcite_bot.service.metrics import Metrics
from prcite_bot.service.worker import Worker
from prcite_bot.settings import Settings

log = logging.getLogger(__name__)

_PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)
_CONTROLS = (discord.InteractionType.component, discord.InteractionType.modal_submit)


class PrciteClient(discord.Client):
    def __init__(self, worker: Worker, settings: Settings, admission: Admission, metrics: Metrics) -> None:
        intents = discord.Intents(
            guilds=True, guild_messages=True, dm_messages=True, message_content=settings.message_content
        )
        super().__init__(intents=intents, allowed_mentions=discord.AllowedMentions.none(), max_messages=None)
        self._settings, self._admission = settings, admission
        self.responder = Responder(self, worker, settings, admission, metrics)
        self._messages = Messages(self.responder)
        self.is_connected = False
        metrics.connected.set_function(lambda: self.is_connected)
        self.tree = _Tree(
            self,
            allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=False),
        )
        add_commands(self.tree, self.responder)
        self.tree.add_command(ServerSettings(self.responder))
        self.tree.add_command(DigestCommands(self.responder))

    async def setup_hook(self) -> None:
        assert self.application
        log.info("Invite the bot: %s", discord.utils.oauth_url(self.application.id, permissions=_PERMISSIONS))
        if self.application.bot_public and not self._settings.guilds:
            log.warning(
                "Anyone can invite this bot and read its PRs. Set PRCITE_GUILDS, or turn Public Bot off on the"
                " application's Bot page."
            )
        try:
            await self.tree.sync()
        except discord.HTTPException as error:
            log.warning("Discord refused to register the commands (%s). Mentions still work.", error)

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
        await self._messages.posted(message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        await self._messages.edited(event.message)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._messages.deleted(event.message_id, event.channel_id)

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            await self._messages.deleted(message_id, event.channel_id)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type in _CONTROLS:
            try:
                await on_control(self.responder, interaction)
            except Exception as error:
                await _apologise(interaction, error)

    async def post_reports(self, channel_id: int, reports: asyncio.Queue[list[str]]) -> None:
        channel = self.get_partial_messageable(channel_id)
        while True:
            lines = await reports.get()
            while not self.is_connected:  # noqa: ASYNC110
                await asyncio.sleep(1)
            with delivering(channel_id):
                await channel.send(embed=render_report(lines))


class _Tree(app_commands.CommandTree):
    async def on_error(self, interaction: discord.Interaction, error: app_commands.AppCommandError) -> None:
        if not isinstance(error, app_commands.CheckFailure):  # the check has said why
            await _apologise(interaction, error.__cause__ or error)


async def _apologise(interaction: discord.Interaction, error: BaseException) -> None:
    if isinstance(error, SEND_ERRORS):
        log.warning("Cannot respond in channel %s: %s.", interaction.channel_id, error)
    else:
        log.error("A command or a control failed.", exc_info=error)
    with delivering(interaction.channel_id or 0):
        await tell(interaction, FAILED)
