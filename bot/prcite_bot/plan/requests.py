"""Short requests that a control can make too, and the plans for what is typed into a command."""

import re

from msgspec.structs import replace

from prcite_bot.plan.plans import (
    Accept,
    Await,
    Card,
    Context,
    Event,
    Glance,
    More,
    NotUnderstood,
    Plan,
    Proposed,
    Refusal,
    Search,
    Similar,
    Which,
    by_key,
)
from prcite_bot.plan.references import Mention, find_references
from prcite_bot.plan.searches import wanted_by
from prcite_bot.plan.vocabulary import subject_words
from prcite_index.model.text import squash, storable

_LONGEST_MESSAGE, _MOST_REFERENCES, _LONGEST_REQUEST = 4000, 10, 400
_PRONOUN = r"it|(?:this|that)(?: one| pr| issue)?|the (?:fix|issue)"
_BY_TOPIC = r"the .{1,80} (?:pr|pull request|one)"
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
    rf"(?: to)?(?: (?:{_PRONOUN})| (?:pr )?(?P<pull>\S*\d|{_BY_TOPIC}))?\W*",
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
    rf"|{_BECOMES} (?:merged|landed|in|closed|done|fixed|resolved|solved|implemented|a fix)"
    r"|(?: finally)? (?:lands?|merges|goes in|makes it in|closes))\b",
    re.I,
)
_WATCH = re.compile(
    rf"(?:(?:hey|hi|ok|please|pls|can you|could you),? )*(?:watch|track|subscribe(?: me)? to|keep an eye on)"
    rf" (?P<pull>{_PRONOUN}|(?:pr |issue )?\S*\d|{_BY_TOPIC})(?:,? (?:please|pls|thanks|for me))?\W*",
    re.I,
)
_UNWATCH = re.compile(
    r"(?:(?:please|can you) )?(?:unwatch|unsubscribe|stop watching|(?:list |show |cancel |remove )?my watch(?:es)?"
    r"|what am i watching)\b",
    re.I,
)
_SEEKS = re.compile(r"(?:which|what) (?:pr|pull request)", re.I)
_ASSENT = re.compile(
    r"(?:yes|yeah|yep|sure|ok(?:ay)?|go ahead|do (?:it|that)|show (?:me )?(?:them|those))(?: please)?\W*", re.I
)
_KEY = re.compile(r"(?:[\w.:-]+/[\w.-]+/[\w.-]+|[0-9a-f]{12})#(?:issue#)?\d+")


def typed(text: str, context: Context) -> Plan | None:
    if len(text) > _LONGEST_REQUEST:
        return None
    text = squash(text.replace("’", "'")).lstrip(",:; ")
    if _UNWATCH.match(text):
        return Refusal("unwatch")
    if (similar := _SIMILAR.fullmatch(text)) and (similar["pull"] or context.plan):
        return _of_one(Similar(), similar["pull"] or "")
    wishes = _WISH.search(text) and not _SEEKS.search(text)
    if watch := _AWAITED.search(text) if wishes else _WATCH.fullmatch(text):
        pull = "" if re.fullmatch(_PRONOUN, watch["pull"], re.I) else watch["pull"]
        event = Event.RELEASING if watch.groupdict().get("release") else Event.LANDING
        return _of_one(Await(event=event), pull) if pull or context.plan else None
    if isinstance(context.plan, NotUnderstood | Proposed) and _ASSENT.fullmatch(text):
        return Accept()
    return More() if context.plan and _MORE.fullmatch(text) else None


def _mentions(text: str) -> list[Mention]:
    return [found for found in find_references(text) if found.kind != "branch"]


def _of_one(plan: Similar | Await | Card, text: str) -> Plan:
    if len(mentions := _mentions(text)) > 1:
        return Refusal("one at a time")
    if text and not mentions:
        if subject_words(text) and not isinstance(plan, Card):
            return Search(wanted_by(text), then=plan)
        return Which((), plan)
    return replace(plan, pulls=tuple(mention.reference for mention in mentions))


def card_for(text: str) -> Plan:
    """`text` is a PR's key, a reference or some words of its title. In "http 429 retries" the number is a word."""
    text = storable(text).strip()
    if _KEY.fullmatch(text):
        return Card(by_key(text))
    is_reference = any(found.certain or found.end - found.start == len(text) for found in _mentions(text))
    return _of_one(Card(), text) if is_reference else search_for(text)


def search_for(text: str) -> Search:
    """However the text reads."""
    return Search(wanted_by(storable(text).replace("\r", "").strip()))


def glance_at(text: str) -> Glance | None:
    """The `#1234`s in a message that is not for the bot. Discord previews links itself, and "#1" is mostly a rank."""
    numbers = (found for found in find_references(text[:_LONGEST_MESSAGE]) if found.kind == "number")
    hashed = (found for found in numbers if text.endswith(f"#{found.value}", 0, found.end))
    named = [found.reference for found in hashed if found.repo or len(found.value) > 1][:_MOST_REFERENCES]
    return Glance(tuple(named)) if named else None
