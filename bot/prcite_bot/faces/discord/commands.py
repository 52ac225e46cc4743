"""`/ask`, `/pr`, `/help`, `/status`, `/watches`, `/me`, and "Find the PR" on a message."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import discord
from discord import app_commands

from prcite_bot.faces.discord.controls import CHOICE_LENGTH, MOST_CHOICES, choice_label
from prcite_bot.faces.discord.escaping import asked_caption
from prcite_bot.faces.discord.messages import NO_ATTACHMENTS
from prcite_bot.faces.discord.outlets import InteractionOutlet, Payload, tell
from prcite_bot.faces.discord.responder import Responder
from prcite_bot.faces.discord.watching import show_watches
from prcite_bot.plan.asker import login_typed
from prcite_bot.plan.planner import QUESTION_LIMIT
from prcite_bot.plan.plans import Identify, Overview
from prcite_bot.plan.requests import card_for, search_for
from prcite_bot.present.asker import FORGOTTEN
from prcite_bot.present.model import Answer, Note
from prcite_bot.service.conversations import Place
from prcite_bot.service.worker import NOT_STORED, Asking

_COMPLETION_SECONDS = 2  # of Discord's three
_WAYS = (
    "Mention me or use /ask, and reply to an answer to follow it up. /pr shows a PR, and /status what I know.",
    "GitHub's search syntax works too: is:open label:bug -is:draft.",
    'For a pasted error, right-click the message and choose Apps, then "Find the PR".',
    'Say "tell me when #12 lands" or "is released" for a direct message then; /watches lists those.',
    'Say "I\'m LOGIN" or use /me, and "my PRs" works. End a list with "as csv" to get all of it as a file.',
    "Edit your question and I'll answer anew; delete it and my answer goes too.",
)

Choices = list[app_commands.Choice[str]]


def add_commands(tree: app_commands.CommandTree, responder: Responder) -> None:
    @tree.command(description="Ask about a pull request")
    @app_commands.describe(question="For example: what did #112 fix?", private="Only you see the answer")
    async def ask(
        interaction: discord.Interaction, question: app_commands.Range[str, 1, QUESTION_LIMIT], private: bool = False
    ) -> None:
        await responder.interact(interaction, question, private=private, caption=asked_caption(question))

    @tree.command(description="Show a pull request")
    @app_commands.describe(which="Its number, its link, or words of its title", private="Only you see it")
    async def pr(
        interaction: discord.Interaction, which: app_commands.Range[str, 1, 300], private: bool = False
    ) -> None:
        await responder.interact(interaction, card_for(which), private=private)

    @pr.autocomplete("which")
    async def complete(interaction: discord.Interaction, typed: str) -> Choices:
        async def find(place: Place) -> list[tuple[str, str]]:
            entries = await responder.worker.complete(typed, MOST_CHOICES, place)
            return [(choice_label(entry.pull), entry.key) for entry in entries]

        return await suggestions(responder, interaction, find)

    @tree.command(name="help", description="What I can answer, and how to ask")
    async def explain(interaction: discord.Interaction) -> None:
        await responder.respond(
            Asking("", responder.place_of(interaction, private=True)), _HelpOutlet(interaction, True)
        )

    @tree.command(description="What is indexed, and how fresh it is")
    async def status(interaction: discord.Interaction) -> None:
        await responder.interact(interaction, Overview(), private=True)

    @tree.command(description="List or cancel the PRs that you wait to hear of")
    async def watches(interaction: discord.Interaction) -> None:
        await show_watches(responder, interaction, cancelled=[])

    tree.add_command(_me_command(responder))

    @tree.context_menu(name="Find the PR")
    async def find_the_pr(interaction: discord.Interaction, message: discord.Message) -> None:
        # A CI's webhook puts its error in an embed, and a forward in a snapshot.
        parts = [message.content, *(forwarded.content for forwarded in message.message_snapshots)]
        parts += [
            part
            for embed in message.embeds
            if embed.type == "rich"
            for part in (embed.title, embed.description)
            if part
        ]
        if text := "\n".join(parts).strip()[:QUESTION_LIMIT]:
            await responder.interact(interaction, search_for(text), caption=f"-# For {message.jump_url}")
        else:
            await tell(interaction, NO_ATTACHMENTS if message.attachments else "That message has no text to look for.")


def _me_command(responder: Responder) -> app_commands.Command[Any, ..., None]:
    @app_commands.command(description='Set, show or erase the GitHub login that "me" and "my" mean')
    @app_commands.describe(login="Yours, on GitHub", forget="Erase the one that I keep")
    async def me(
        interaction: discord.Interaction, login: app_commands.Range[str, 1, 100] | None = None, forget: bool = False
    ) -> None:
        if forget:  # it shows no PR data, so it works even for someone who may no longer ask
            await interaction.response.defer(thinking=True, ephemeral=True)
            await tell(
                interaction, FORGOTTEN if await responder.worker.forget_login(interaction.user.id) else NOT_STORED
            )
        else:
            await responder.interact(interaction, login_typed(login) if login else Identify(None), private=True)

    return me


async def suggestions(
    responder: Responder, interaction: discord.Interaction, find: Callable[[Place], Awaitable[list[tuple[str, str]]]]
) -> Choices:
    """`find` gives labels with their values. None are offered late, or to someone who may not ask."""
    place = responder.place_of(interaction)
    with suppress(TimeoutError, discord.HTTPException):
        async with asyncio.timeout(_COMPLETION_SECONDS):
            found = (
                await find(place)
                if responder.admission.may_complete(place.user) and await responder.admits(place)
                else []
            )
            fitting = [(label, value) for label, value in found if len(value) <= CHOICE_LENGTH]
            return [
                app_commands.Choice(name=label[:CHOICE_LENGTH], value=value) for label, value in fitting[:MOST_CHOICES]
            ]
    return []


class _HelpOutlet(InteractionOutlet):
    def _payload(self, answer: Answer, controls: discord.ui.View | None) -> Payload:
        return super()._payload(replace(answer, lines=(*answer.lines, Note(""), *map(Note, _WAYS))), None)
