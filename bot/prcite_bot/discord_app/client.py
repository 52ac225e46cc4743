"""The ways in: `/ask`, mentions, replies, threads and direct messages. None needs a privileged intent."""

import logging
from collections.abc import Collection
from contextlib import suppress

import discord
from discord import app_commands

from prcite_bot.answer.declining import refuse
from prcite_bot.answer.model import Answer
from prcite_bot.discord_app.rendering import render
from prcite_bot.engine import QUESTION_LIMIT
from prcite_bot.service.conversations import Place
from prcite_bot.service.desk import Desk

log = logging.getLogger(__name__)

_PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, embed_links=True, read_message_history=True, send_messages_in_threads=True
)
_NOT_HERE = "I only answer in the servers that my host chose, and to their members."
_BLANKED = "Discord hides the text of that kind of reply from me. Mention me in it, and I'll answer."
_FAILED = "Sorry, something went wrong with that question. My host's log has the details."


class PrciteClient(discord.Client):
    def __init__(self, desk: Desk, guilds: Collection[int] = ()) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, dm_messages=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )
        self._desk, self._allowed_guilds = desk, guilds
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

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.is_system() or (message.guild and self.user not in message.mentions):
            return
        replied_to = message.reference.message_id if message.reference else None
        place = Place(message.channel.id, message.author.id, replied_to)
        if replied_to and not message.content:
            answer = refuse(_BLANKED)
        else:
            answer = await self._answer(message.content, place, message.guild.id if message.guild else None)
        try:
            reference = message.to_reference(fail_if_not_exists=False)
            sent = await message.channel.send(embed=render(answer), reference=reference)
        except discord.HTTPException as error:
            hint = " It needs Send Messages, Embed Links and Read Message History." * isinstance(
                error, discord.Forbidden
            )
            log.warning("Cannot reply in channel %d: %s.%s", message.channel.id, error, hint)
        else:
            await self._desk.remember(sent.id, answer)

    async def _on_ask(self, interaction: discord.Interaction, question: str) -> None:
        # Discord allows three seconds to acknowledge; the first question may wait for the model.
        await interaction.response.defer(
            thinking=True, ephemeral=bool(interaction.guild_id and not self._serves(interaction.guild_id))
        )
        answer = await self._answer(
            question, Place(interaction.channel_id or 0, interaction.user.id), interaction.guild_id
        )
        sent = await interaction.followup.send(embed=render(answer), wait=True)
        await self._desk.remember(sent.id, answer)

    async def _answer(self, text: str, place: Place, guild_id: int | None) -> Answer:
        if not (self._serves(guild_id) if guild_id else await self._is_member(place.user)):
            return refuse(_NOT_HERE)
        try:
            return await self._desk.ask(text, place)
        except Exception:
            log.exception("A question failed.")
            return refuse(_FAILED)

    def _serves(self, guild_id: int) -> bool:
        return not self._allowed_guilds or guild_id in self._allowed_guilds

    async def _is_member(self, user_id: int) -> bool:
        """Asked each time, so that someone who leaves a server loses access at once."""
        for guild in self.guilds:
            if self._serves(guild.id):
                with suppress(discord.HTTPException):
                    return bool(await guild.fetch_member(user_id))
        return False
