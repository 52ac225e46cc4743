"""The buttons and menus under an answer.

A control's id holds all that it needs besides its message, so it works after a restart and nothing stays in memory.
"""

from enum import StrEnum, auto

import discord

from prcite_bot.answer.model import Answer, Status, printable
from prcite_bot.answer.phrasing import short
from prcite_bot.discord_app.rendering import subject_of
from prcite_bot.service.desk import Asking
from prcite_bot.understand.requests import Want
from prcite_index.record import PullRequest, value_of

MOST_CHOICES, CHOICE_LENGTH = 25, 100

_LINK_LENGTH = 512


class Control(StrEnum):
    """The values stand in messages that were sent long ago: never change one."""

    MORE = auto()
    SIMILAR = auto()
    FOLLOW_UP = auto()
    FOLLOWED_UP = auto()  # the modal
    PICK = auto()
    LIKE = auto()
    DISLIKE = auto()
    DISMISS = auto()

    def id(self, argument: int = 0) -> str:
        return f"{self}:{argument}"


def choice_label(pull: PullRequest) -> str:
    return short(printable(f"{pull.name} {value_of(pull.title) or ''}"), CHOICE_LENGTH)


def controls_for(answer: Answer, asking: Asking) -> discord.ui.View:
    view, asker = discord.ui.View(timeout=None), asking.place.user

    def button(control: Control, label: str | None, row: int, emoji: str | None = None) -> None:
        view.add_item(discord.ui.Button(label=label, emoji=emoji, custom_id=control.id(asker), row=row))

    if asking.want is not Want.GLANCE:
        if choices := _choices(answer):
            view.add_item(discord.ui.Select(custom_id=Control.PICK.id(asker), placeholder="Which PR?", options=choices))
        if pull := subject_of(answer):
            if pull.url and len(pull.url) <= _LINK_LENGTH:
                view.add_item(discord.ui.Button(label="Open on GitHub", url=pull.url, row=1))
            if pull.title:
                button(Control.SIMILAR, "Similar PRs", 1)
        if answer.status is Status.ANSWERED or answer.pulls:  # a refusal only carries on the context before it
            if answer.context.more:
                button(Control.MORE, "More results", 1)
            if answer.context.intents and not choices and asking.want is not Want.OVERVIEW:
                button(Control.FOLLOW_UP, "Ask a follow-up", 1)
        if asking.is_question and not choices:
            button(Control.LIKE, None, 2, "\N{THUMBS UP SIGN}")
            button(Control.DISLIKE, None, 2, "\N{THUMBS DOWN SIGN}")
    if not asking.place.private:  # Discord has its own for those
        button(Control.DISMISS, "Dismiss", 2)
    view.stop()  # or discord.py would keep it for good, to dispatch what `clicks` does
    return view


def _choices(answer: Answer) -> list[discord.SelectOption]:
    if answer.status is not Status.AMBIGUOUS:
        return []
    # The context has keys only for those that the text lists.
    keys = [
        *answer.context.pulls,
        *(f"{pull.repo_key}#{pull.number}" for pull in answer.pulls[len(answer.context.pulls) :]),
    ]
    offered = list(
        {key: pull for key, pull in zip(keys, answer.pulls, strict=False) if len(key) <= CHOICE_LENGTH}.items()
    )
    return [discord.SelectOption(label=choice_label(pull), value=key) for key, pull in offered[:MOST_CHOICES]]


def follow_up_form(longest: int) -> discord.ui.Modal:
    form = discord.ui.Modal(title="Ask a follow-up", custom_id=Control.FOLLOWED_UP.id())
    field = discord.ui.TextInput[discord.ui.Modal](
        custom_id="question", placeholder="For example: who approved it?", max_length=longest
    )
    form.add_item(discord.ui.Label(text="Your question", component=field))
    form.stop()
    return form
