"""What a control asks for, where a person would have to find the words. Some can be typed too."""

import re
from enum import StrEnum, auto
from typing import NamedTuple

from prcite_bot.plan.references import Reference, find_references
from prcite_index.model.text import squash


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


_LONGEST_MESSAGE, _MOST_REFERENCES, _LONGEST_REQUEST = 4000, 10, 400
_PRONOUN = r"it|(?:this|that)(?: one| pr)?"
_MORE = re.compile(
    r"(?:(?:ok|okay|and|now) )?(?:(?:show|give|list)(?: me)? |any )?"
    r"(?:(?:some |\d+ |a few )?more(?: results| prs| of them)?|(?:the )?next(?: page| ones| \d\d?)?|page \d\d?"
    r"|the (?:rest|others))(?: please)?\W*",
    re.I,
)
_SIMILAR = re.compile(
    r"(?:(?:show|find|list)(?: me)? |(?:are there |is there )?any(?:thing)? |(?:what|which)(?:'s| is| are)? )?"
    r"(?:other )?"
    r"(?:similar (?:prs|pull requests|ones)|(?:(?:prs|pull requests) (?:that )?(?:are )?)?similar|(?:prs|more) like)"
    rf"(?: to)?(?: (?:{_PRONOUN})| (?:pr )?(?P<pull>\S*\d))?\W*",
    re.I,
)
_WISH = re.compile(
    r"\b(?:(?:ping|notify|dm|message|alert|remind) me|let me know|tell me(?! (?:if|whether))"
    r"|(?:want|like) (?:to be (?:notified|told|pinged)|to know(?! if)|an? (?:dm|ping|notification)))\b",
    re.I,
)
# Only the present tense: "tell me when #12 was merged" is a question.
_BECOMES = r"(?: is| are|'s| gets?| ha(?:s|ve)(?: been)?)(?: finally)?"
_AWAITED = re.compile(
    r"\b(?:when|once|if|as soon as) (?!(?:did|was|does|will)\b)(?P<pull>.{1,200}?)"
    rf"(?:(?P<release>{_BECOMES} (?:released|shipped|tagged|out)| ships?"
    r"| (?:is|lands|gets|makes it) in(?:to)? (?:an?y? (?:\w+ )?(?:release|version)|v?\d+\.\d+))"
    rf"|{_BECOMES} (?:merged|landed|in|closed|done)|(?: finally)? (?:lands?|merges|goes in|makes it in|closes))\b",
    re.I,
)
_WATCH = re.compile(
    rf"(?:(?:hey|hi|ok|please|pls|can you|could you),? )*(?:watch|track|subscribe(?: me)? to|keep an eye on)"
    rf" (?P<pull>{_PRONOUN}|(?:pr )?\S*\d)(?:,? (?:please|pls|thanks|for me))?\W*",
    re.I,
)
_UNWATCH = re.compile(
    r"(?:(?:please|can you) )?(?:unwatch|unsubscribe|stop watching|(?:list |show |cancel |remove )?my watch(?:es)?"
    r"|what am i watching)\b",
    re.I,
)
_SEEKS = re.compile(r"(?:which|what) (?:pr|pull request)", re.I)


def text_of(asked: str | Request) -> str:
    return asked if isinstance(asked, str) else asked.text


def typed_request(text: str) -> Request | None:
    if len(text) > _LONGEST_REQUEST:
        return None
    text = squash(text.replace("’", "'")).lstrip(",:; ")
    if similar := _SIMILAR.fullmatch(text):
        return Request(Want.SIMILAR, similar["pull"] or "")
    if _UNWATCH.match(text):
        return Request(Want.UNWATCH, text)
    wishes = _WISH.search(text) and not _SEEKS.search(text)
    if watch := _AWAITED.search(text) if wishes else _WATCH.fullmatch(text):
        pull = "" if re.fullmatch(_PRONOUN, watch["pull"], re.I) else watch["pull"]
        return Request(Want.RELEASING if watch.groupdict().get("release") else Want.LANDING, pull)
    return Request(Want.MORE) if _MORE.fullmatch(text) else None


def passing_references(text: str) -> list[Reference]:
    """The `#1234`s in a message that is not for the bot. Discord previews links itself, and "#1" is mostly a rank."""
    numbers = (found for found in find_references(text[:_LONGEST_MESSAGE]) if found.kind == "number")
    hashed = (found for found in numbers if text.endswith(f"#{found.value}", 0, found.end))
    return [found for found in hashed if found.repo or len(found.value) > 1][:_MOST_REFERENCES]
