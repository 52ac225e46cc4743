"""What a control asks for, where a person would have to find the words. Some can be typed too."""

import re
from enum import StrEnum, auto
from typing import NamedTuple

from prcite_bot.understand.references import Reference, find_references


class Want(StrEnum):
    MORE = auto()  # of the last answer's results
    SIMILAR = auto()  # to the PR in `text`, or else the last answer's
    PICK = auto()  # `text` is the key of the PR that an ambiguous question meant
    CARD = auto()  # `text` is a PR's key, a reference or some words of its title
    GLANCE = auto()  # at the PRs that a message happens to name
    FIND = auto()  # `text` is searched for, however it reads
    OVERVIEW = auto()  # of what is indexed
    LANDING = auto()  # to be told of it, for the PR in `text` or else the last answer's.
    RELEASING = auto()  # the same. Watches store these two values
    UNWATCH = auto()


class Request(NamedTuple):
    want: Want
    text: str = ""


_LONGEST_MESSAGE, _MOST_REFERENCES = 4000, 10
_PULL = r"(?:it|(?:this|that)(?: one| pr)?|(?:(?:pr|pull request) )?(?P<pull>\S*\d))"
_MORE = re.compile(
    r"(?:(?:show|give|list)(?: me)? |any |and )?"
    r"(?:(?:some )?more(?: results| prs| of them)?|(?:the )?next(?: page| ones)?)(?: please)?\W*",
    re.I,
)
_SIMILAR = re.compile(
    r"(?:(?:show|find|list)(?: me)? |(?:are there |is there )?any(?:thing)? |(?:what|which)(?:'s| is| are)? )?"
    r"(?:other )?"
    r"(?:similar (?:prs|pull requests|ones)|(?:(?:prs|pull requests) (?:that )?(?:are )?)?similar|(?:prs|more) like)"
    rf"(?: to)?(?: {_PULL})?\W*",
    re.I,
)

_PLEASE = r"(?:(?:hey|ok|please|pls|can you|could you|would you|will you),? )*"
_THANKS = r"(?:,? (?:please|pls|thanks|thx|for me))?\W*"
_BECOMES = r"(?:(?: is|'s| gets| has been| has)(?: finally)?)"
# "Tell me when #12 was merged" and "tell me if #12 is merged" are questions, and stay so.
_WATCH = re.compile(
    rf"{_PLEASE}(?:(?:(?:ping|notify|dm|message|alert|remind) me|let me know"
    rf"|i(?:'d like| want) (?:to know|a (?:dm|ping)))"
    rf" (?:when|once|if|as soon as)|tell me (?:when|once|as soon as)) {_PULL}"
    rf"(?:(?P<release>{_BECOMES} (?:released|shipped|tagged|out)| ships"
    rf"| (?:is|lands|gets|makes it) in(?:to)? a(?:ny)? (?:\w+ )?(?:release|version))"
    rf"|{_BECOMES} (?:merged|landed|in|closed|done)|(?: finally)? (?:lands|merges|goes in|gets in|makes it in|closes))"
    rf"(?: or (?:is |gets )?(?:closed|closes))?{_THANKS}",
    re.I,
)
_WATCH_PLAINLY = re.compile(rf"{_PLEASE}(?:watch|track|subscribe(?: me)? to|keep an eye on) {_PULL}{_THANKS}", re.I)
_UNWATCH = re.compile(
    rf"{_PLEASE}(?:(?:unwatch|stop watching|unsubscribe(?: from)?)(?: {_PULL})?|(?:list |show |cancel )?my watches"
    rf"|what am i watching){_THANKS}",
    re.I,
)


def text_of(asked: str | Request) -> str:
    return asked if isinstance(asked, str) else asked.text


def typed_request(text: str) -> Request | None:
    text = text.replace("’", "'")
    if similar := _SIMILAR.fullmatch(text):
        return Request(Want.SIMILAR, similar["pull"] or "")
    if watch := _WATCH.fullmatch(text) or _WATCH_PLAINLY.fullmatch(text):
        return Request(Want.RELEASING if watch.groupdict().get("release") else Want.LANDING, watch["pull"] or "")
    if _UNWATCH.fullmatch(text):
        return Request(Want.UNWATCH, text)
    return Request(Want.MORE) if _MORE.fullmatch(text) else None


def passing_references(text: str) -> list[Reference]:
    """The `#1234`s in a message that is not for the bot. Discord previews links itself, and "#1" is mostly a rank."""
    numbers = (found for found in find_references(text[:_LONGEST_MESSAGE]) if found.kind == "number")
    hashed = (found for found in numbers if text.endswith(f"#{found.value}", 0, found.end))
    return [found for found in hashed if found.repo or len(found.value) > 1][:_MOST_REFERENCES]
