"""`/digest`, for those with Manage Server."""

import time
from datetime import UTC, datetime
from typing import Literal, get_args

import discord
from discord import app_commands

from prcite_bot.faces.discord.controls import CHOICE_LENGTH, Control, cancelling_menu
from prcite_bot.faces.discord.digest_posts import TOPICS, open_channel, place_of, subject
from prcite_bot.faces.discord.escaping import escape_within
from prcite_bot.faces.discord.outlets import tell
from prcite_bot.faces.discord.responder import Responder
from prcite_bot.faces.discord.server_settings import is_manager
from prcite_bot.present.phrasing import short
from prcite_bot.service.digesting import can_be_saved
from prcite_bot.service.digests import MOST_DIGESTS, Digest, Topic, Turn, first_turn
from prcite_index.model.text import storable

Every = Literal["day", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]

_WEEKDAYS = get_args(Every)[1:]
_SUBJECT = 55  # 25 lines fit an embed
_TURNS = {
    Turn.NONE_YET: "not due yet",
    Turn.BEGUN: "last time: interrupted",
    Turn.POSTED: "last time: posted",
    Turn.EMPTY: "last time: nothing to tell",
    Turn.UNANSWERED: "last time: I couldn't answer it",
    Turn.BLOCKED: "last time: I couldn't post there",
}
_NOT_SAVED = 'Not scheduled: a saved question must be about PRs and stand alone, with no "me" or "it".'
_CLOSED = (
    "I can't post there. A digest needs a text channel where both of us have View Channel and Send Messages,"
    " and that `/settings speak` allows."
)


@app_commands.guild_only()
@app_commands.allowed_contexts(guilds=True, dms=False, private_channels=False)  # or the tree's would apply
@app_commands.default_permissions(manage_guild=True)
class DigestCommands(app_commands.Group):
    def __init__(self, responder: Responder) -> None:
        super().__init__(name="digest", description="Posts that I make in a channel each day or each week")
        self._responder = responder

    async def interaction_check(self, interaction: discord.Interaction) -> bool:
        return await is_manager(self._responder, interaction)

    @app_commands.command(description="Schedule a digest")
    @app_commands.describe(
        every="Each day, or which day of the week",
        about="Leave it out to give a question",
        question="Any that I answer, such as: open PRs labelled bug",
        hour="In UTC; by default 9",
        channel="By default, this one",
    )
    @app_commands.choices(about=[app_commands.Choice(name=words, value=topic.value) for topic, words in TOPICS.items()])
    async def add(
        self,
        interaction: discord.Interaction,
        every: Every,
        about: str | None = None,
        question: app_commands.Range[str, 1, 300] | None = None,
        hour: app_commands.Range[int, 0, 23] = 9,
        channel: discord.TextChannel | None = None,
    ) -> None:
        here, now = self._responder.place_of(interaction), time.time()
        assert here.guild
        due = first_turn(now, hour, None if every == "day" else _WEEKDAYS.index(every))
        where, topic = channel.id if channel else here.parent or here.channel, Topic(about or Topic.QUESTION)
        digest = Digest(
            here.guild, where, topic, storable(question or "").strip(), 1 if every == "day" else 7, due, due
        )
        if obstacle := await self._obstacle(digest, interaction, now):
            await tell(interaction, obstacle)
        elif await self._responder.worker.digests.add(digest):
            await tell(interaction, f"Scheduled: {_in_words(digest)}. The first is due <t:{due}:f>, your time.")
        else:
            await tell(interaction, f"A server can have {MOST_DIGESTS} digests. Remove one with `/digest list`.")

    async def _obstacle(self, digest: Digest, interaction: discord.Interaction, now: float) -> str | None:
        if (digest.topic is Topic.QUESTION) != bool(digest.question):
            return "Give either `about` or `question`."
        channel, member = open_channel(self._responder, place_of(digest)), interaction.user
        # The trial below is answered as in that channel, so it is only for someone who could ask there.
        if not (channel and isinstance(member, discord.Member) and channel.permissions_for(member).send_messages):
            return _CLOSED
        trial = (
            (await self._responder.worker.edition(digest, place_of(digest), now)).answer if digest.question else None
        )
        if not trial or can_be_saved(trial):
            return None
        said = escape_within(trial.write(trial.lines[0]), 600)
        return f"{_NOT_SAVED} I would say:\n> {said}"

    @app_commands.command(name="list", description="List or remove this server's digests")
    async def show(self, interaction: discord.Interaction) -> None:
        await _show(self._responder, interaction)


async def remove_digests(responder: Responder, interaction: discord.Interaction, ids: list[int]) -> None:
    """In the place of the list whose menu was used."""
    if await is_manager(responder, interaction):
        await responder.worker.digests.remove(interaction.guild_id or 0, ids)
        await _show(responder, interaction)


async def _show(responder: Responder, interaction: discord.Interaction) -> None:
    digests = await responder.worker.digests.of(interaction.guild_id or 0)
    lines = [f"{at}. {_in_words(digest)} ({_TURNS[digest.last]})" for at, digest in enumerate(digests, start=1)]
    options = [
        discord.SelectOption(label=short(f"{at}. {subject(digest)}", CHOICE_LENGTH), value=str(digest.id))
        for at, digest in enumerate(digests, start=1)
    ]
    embed = discord.Embed(description="\n".join(lines) or "This server has no digests. `/digest add` schedules one.")
    await interaction.edit_original_response(embed=embed, view=cancelling_menu(options, Control.UNSCHEDULE))


def _in_words(digest: Digest) -> str:
    due = datetime.fromtimestamp(digest.due, UTC)
    when = f"every {'day' if digest.days == 1 else _WEEKDAYS[due.weekday()]} at {due:%H:%M} UTC"
    return f"{escape_within(subject(digest), _SUBJECT)}, in <#{digest.channel}>, {when}"
