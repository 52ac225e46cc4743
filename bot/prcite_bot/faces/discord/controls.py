"""The buttons and menus under an answer.

A control's id holds all that it needs besides its message, so it works after a restart and nothing stays in memory.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum, auto

import discord

from prcite_bot.faces.discord.rendering import subject_of
from prcite_bot.plan.plans import Event, Export, Format, Overview
from prcite_bot.present.cards import News
from prcite_bot.present.files import is_of_pulls
from prcite_bot.present.model import Answer, Status, printable
from prcite_bot.present.phrasing import short
from prcite_bot.service.watches import EVENTS
from prcite_bot.service.worker import Asking, Reply
from prcite_index.model.record import PullRequest, value_of
from prcite_index.query.expr import Query

MOST_CHOICES, CHOICE_LENGTH = 25, 100

_LABEL, _ROW = 80, 5

Item = discord.ui.Item[discord.ui.View]
Button = discord.ui.Button[discord.ui.View]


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
    WATCH = auto()
    UNWATCH = auto()
    ACCEPT = auto()  # the partial reading of a question
    CSV = auto()
    MARKDOWN = auto()
    JSON = auto()
    UNSCHEDULE = auto()
    GUESS = auto()  # a pick that leaves the other guesses in place
    EARLIER = auto()

    def id(self, asker: int = 0) -> str:
        return f"{self}:{asker}"


FILES: dict[Control, Format] = {Control.CSV: "csv", Control.MARKDOWN: "md", Control.JSON: "json"}

# What gives way, in this order, until the buttons fit one row. All but the thumb can be asked for in words.
_SPARED = (Control.SIMILAR, Control.LIKE, Control.WATCH, Control.CSV, Control.MORE)
_FORMAT_NAMES = {Control.CSV: "CSV", Control.MARKDOWN: "Markdown", Control.JSON: "JSON"}
_OF_ISSUES = {Event.LANDING: "is fixed or closed", Event.RELEASING: "is fixed in a release"}
_THUMBS = (Control.LIKE, "\N{THUMBS UP SIGN}"), (Control.DISLIKE, "\N{THUMBS DOWN SIGN}")


def choice_label(pull: PullRequest) -> str:
    return short(printable(f"{pull.name} {value_of(pull.title) or ''}"), CHOICE_LENGTH)


def event_in_words(event: Event, pull: PullRequest | None) -> str:
    return (_OF_ISSUES if pull and pull.is_issue else EVENTS)[event]


def controls_for(reply: Reply, asking: Asking) -> discord.ui.View:
    answer, asker, is_card = reply.answer, asking.place.user, asking.is_glance
    is_unclear = answer.status is Status.AMBIGUOUS
    choices = _choices(answer) if not is_card and (is_unclear or answer.sure is False) else []
    asks_back = is_unclear and choices
    exploring = [] if is_card or asks_back else list(_ways_on(reply, asker, isinstance(asking.asked, Overview)))
    judging = [
        Button(emoji=thumb, custom_id=vote.id()) for vote, thumb in _THUMBS if reply.takes_feedback and not asks_back
    ]
    if not asking.place.private:  # Discord has its own for those
        judging.append(Button(label="Dismiss", custom_id=Control.DISMISS.id(asker)))
    row = exploring + _files(answer, asking) + judging
    for spared in _SPARED:
        row = [button for button in row if len(row) <= _ROW or button.custom_id != spared.id()]
    control, prompt = (Control.PICK, "Which PR?") if is_unclear else (Control.GUESS, "Is it one of these?")
    prompt = "Which one?" if is_unclear and answer.issues else prompt
    return _view([_menu(control.id(asker), prompt, choices)] if choices else [], row)


def _ways_on(reply: Reply, asker: int, is_aside: bool) -> Iterator[Button]:
    answer = reply.answer
    if answer.offer:
        yield Button(label=short(printable(f"Answer for {answer.offer}"), _LABEL), custom_id=Control.ACCEPT.id(asker))
    if answer.has_earlier:
        yield Button(label="The PR before", custom_id=Control.EARLIER.id())
    if pull := subject_of(answer):
        if pull.title and not pull.is_issue:
            yield Button(label="Similar PRs", custom_id=Control.SIMILAR.id())
        if pull.is_open and reply.is_watchable and not isinstance(answer, News):
            yield Button(label=f"Tell me when it {event_in_words(Event.LANDING, pull)}", custom_id=Control.WATCH.id())
    # A refusal and `/status` only carry on the context before them.
    goes_on = answer.status is Status.ANSWERED and not answer.context.is_empty and not is_aside
    if answer.pulls or answer.issues or goes_on:
        if answer.context.more:
            yield Button(label="More results", custom_id=Control.MORE.id())
        yield Button(label="Ask a follow-up", custom_id=Control.FOLLOW_UP.id())


def _files(answer: Answer, asking: Asking) -> list[Button]:
    """A list offers one format, and that file offers the others."""
    if isinstance(asked := asking.asked, Export) and answer.attachment:
        others = (control for control, form in FILES.items() if form != asked.format)
        return [Button(label=f"As {_FORMAT_NAMES[control]}", custom_id=control.id()) for control in others]
    plan = answer.context.plan
    is_list = answer.query and isinstance(plan, Query) and is_of_pulls(plan) and (answer.matched or 0) > 1
    is_offered = is_list and not (answer.attachment or subject_of(answer))
    return [Button(label="Whole list", custom_id=Control.CSV.id())] if is_offered else []


def _menu(custom_id: str, placeholder: str, options: list[discord.SelectOption], most: int = 1) -> Item:
    return discord.ui.Select(custom_id=custom_id, placeholder=placeholder, options=options, max_values=most)


def _view(*rows: Sequence[Item]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for position, row in enumerate(rows):
        for item in row:
            item.row = position
            view.add_item(item)
    view.stop()  # or discord.py would keep it for good, to dispatch what `clicks` does
    return view


def cancelling_menu(options: list[discord.SelectOption], control: Control = Control.UNWATCH) -> discord.ui.View:
    return _view([_menu(control.id(), "Cancel…", options, len(options))] if options else [])


def _choices(answer: Answer) -> list[discord.SelectOption]:
    """Those that the text lists come first. Only the context has the key of one that names no repository."""
    named = (*answer.pulls, *answer.issues)
    keyed = {f"{pull.repo_key}#{pull.serial}": pull for pull in named if pull.repo}
    unplaced = (pull for pull in named if not pull.repo)
    listed = {key: keyed.get(key) or next(unplaced, None) for key in answer.context.pulls}
    return [
        discord.SelectOption(label=choice_label(pull), value=key, description="An issue" if pull.is_issue else None)
        for key, pull in (listed | keyed).items()
        if pull and len(key) <= CHOICE_LENGTH
    ][:MOST_CHOICES]


def follow_up_form(longest: int) -> discord.ui.Modal:
    form = discord.ui.Modal(title="Ask a follow-up", custom_id=Control.FOLLOWED_UP.id())
    field = discord.ui.TextInput[discord.ui.Modal](
        custom_id="question", placeholder="For example: who approved it?", max_length=longest
    )
    form.add_item(discord.ui.Label(text="Your question", component=field))
    form.stop()
    return form
