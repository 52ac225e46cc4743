"""What a control asks for, where a person would have to find the words. Two of them can be typed too."""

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


class Request(NamedTuple):
    want: Want
    text: str = ""


_LONGEST_MESSAGE, _MOST_REFERENCES = 4000, 10
_MORE = re.compile(
    r"(?:(?:show|give|list)(?: me)? |any |and )?"
    r"(?:(?:some )?more(?: results| prs| of them)?|(?:the )?next(?: page| ones)?)(?: please)?\W*",
    re.I,
)
_SIMILAR = re.compile(
    r"(?:(?:show|find|list)(?: me)? |(?:are there |is there )?any(?:thing)? |(?:what|which)(?:'s| is| are)? )?"
    r"(?:other )?"
    r"(?:similar (?:prs|pull requests|ones)|(?:(?:prs|pull requests) (?:that )?(?:are )?)?similar|(?:prs|more) like)"
    r"(?: to)?(?: (?:it|this|that)(?: one| pr)?| (?:pr )?(?P<pull>\S*\d))?\W*",
    re.I,
)


def text_of(asked: str | Request) -> str:
    return asked if isinstance(asked, str) else asked.text


def typed_request(text: str) -> Request | None:
    if similar := _SIMILAR.fullmatch(text):
        return Request(Want.SIMILAR, similar["pull"] or "")
    return Request(Want.MORE) if _MORE.fullmatch(text) else None


def passing_references(text: str) -> list[Reference]:
    """The `#1234`s in a message that is not for the bot. Discord previews links itself, and "#1" is mostly a rank."""
    numbers = (found for found in find_references(text[:_LONGEST_MESSAGE]) if found.kind == "number")
    hashed = (found for found in numbers if text.endswith(f"#{found.value}", 0, found.end))
    return [found for found in hashed if found.repo or len(found.value) > 1][:_MOST_REFERENCES]
