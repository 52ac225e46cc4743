"""Where an answer goes: under a message, or to an interaction. Each does with the permissions that it has."""

import asyncio
import io
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import discord

from prcite_bot.faces import charts
from prcite_bot.faces.discord.rendering import render, render_plainly
from prcite_bot.present.declining import refuse
from prcite_bot.present.model import Answer, Chart, Note

_ALT_TEXT = 1024
_PICTURE = "chart.png"
_MAY_NOT_ATTACH = "I can't attach the file here: that takes the Attach Files permission."
_NOT_ATTACHED = "Discord refused the file, so it is not attached."

Payload = dict[str, Any]  # the arguments that all of discord.py's ways to send have in common


class Outlet(ABC):
    permissions: discord.Permissions
    caption: str | None = None
    awaits_response = False  # silence would show as a failure, or as thinking for good

    async def hold(self) -> None:  # noqa: B027
        """The answer may take a while."""

    @abstractmethod
    async def _post(self, payload: Payload, files: list[discord.File]) -> int | None:
        """Returns the message's id."""

    async def say(self, words: str) -> None:
        """In place of an answer."""
        await self._post(self._payload(refuse(words), None), [])

    async def send(self, answer: Answer, controls: discord.ui.View, cache: Path) -> int | None:
        if attachment := answer.attachment:
            if self.permissions.attach_files:
                file = discord.File(io.BytesIO(attachment.content), attachment.name)
                with suppress(discord.HTTPException):
                    return await self._post(self._payload(answer, controls), [file])
            # Second, since lines that don't fit are dropped from the end.
            why = Note(_NOT_ATTACHED if self.permissions.attach_files else _MAY_NOT_ATTACH)
            answer = replace(answer, lines=(answer.lines[0], why, *answer.lines[1:]))
        if answer.chart and self.permissions.attach_files and self.permissions.embed_links:
            picture, payload = await _picture(answer.chart, cache), self._payload(answer, controls)
            payload["embed"].set_image(url=picture.uri)
            with suppress(discord.HTTPException):  # the figures may still get through
                return await self._post(payload, [picture])
        return await self._post(self._payload(answer, controls), [])

    def _payload(self, answer: Answer, controls: discord.ui.View | None) -> Payload:
        if self.permissions.embed_links:
            return {"content": self.caption, "embed": render(answer), "view": controls}
        return {"content": render_plainly(answer, self.caption), "embed": None, "view": controls}


async def _picture(chart: Chart, cache: Path) -> discord.File:
    drawn = await asyncio.to_thread(charts.draw, chart, cache)
    return discord.File(io.BytesIO(drawn), _PICTURE, description=charts.alt_text(chart, _ALT_TEXT))


def _given(payload: Payload) -> Payload:
    """In an edit None clears a part; in a new message it must be left out."""
    return {name: value for name, value in payload.items() if value is not None}


class MessageOutlet(Outlet):
    """`replacing` is the answer to an earlier version of the message."""

    def __init__(
        self, message: discord.Message, replacing: discord.PartialMessage | None, caption: str | None = None
    ) -> None:
        self._message, self._replacing, self.caption = message, replacing, caption
        self.permissions = discord.Permissions.all()  # where they are unknown, Discord will say
        if message.guild and message.guild.me and not isinstance(message.channel, discord.PartialMessageable):
            with suppress(discord.ClientException):  # a thread whose parent is unknown
                self.permissions = message.channel.permissions_for(message.guild.me)

    async def say(self, words: str) -> None:
        """An earlier answer is worth more than this, and stays."""
        self._replacing = None
        await super().say(words)

    async def _post(self, payload: Payload, files: list[discord.File]) -> int | None:
        if self._replacing:
            with suppress(discord.NotFound):  # it was dismissed, and stays so
                return (await self._replacing.edit(**payload, attachments=files)).id
            return None
        if self.permissions.read_message_history:  # Discord refuses a reply without it
            payload = payload | {"reference": self._message.to_reference(fail_if_not_exists=False)}
        return (await self._message.channel.send(**_given(payload), files=files)).id


class DirectOutlet(Outlet):
    def __init__(self, channel: discord.DMChannel, caption: str) -> None:
        self._channel, self.caption, self.permissions = channel, caption, discord.Permissions.all()

    async def _post(self, payload: Payload, files: list[discord.File]) -> int | None:
        return (await self._channel.send(**_given(payload), files=files)).id


class ChannelOutlet(Outlet):
    """Of posts with the same `nonce` within a few minutes, Discord keeps one."""

    def __init__(self, channel: discord.TextChannel, caption: str, nonce: str) -> None:
        self._channel, self.caption, self._nonce = channel, caption, nonce
        self.permissions = channel.permissions_for(me) if (me := channel.guild.me) else discord.Permissions.all()

    async def _post(self, payload: Payload, files: list[discord.File]) -> int | None:
        return (await self._channel.send(**_given(payload), files=files, nonce=self._nonce)).id


class InteractionOutlet(Outlet):
    """`in_place` replaces the message whose control was used."""

    awaits_response = True

    def __init__(
        self, interaction: discord.Interaction, private: bool, caption: str | None = None, in_place: bool = False
    ) -> None:
        self._interaction, self._private, self._in_place = interaction, private, in_place
        self.caption = caption
        # An interaction's response may always hold an embed.
        self.permissions = interaction.app_permissions | discord.Permissions(embed_links=True)

    async def hold(self) -> None:
        """Discord allows three seconds to acknowledge; the first question may wait for the model."""
        await self._interaction.response.defer(thinking=not self._in_place, ephemeral=self._private)

    async def say(self, words: str) -> None:
        await tell(self._interaction, words)

    async def _post(self, payload: Payload, files: list[discord.File]) -> int | None:
        return (await self._interaction.edit_original_response(**payload, attachments=files)).id


async def tell(interaction: discord.Interaction, words: str) -> None:
    """A line for the one who acted. It is Markdown, so what is not ours must have been escaped."""
    send = interaction.followup.send if interaction.response.is_done() else interaction.response.send_message
    await send(embed=discord.Embed(description=words), ephemeral=True)
