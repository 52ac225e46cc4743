"""Where an issue's thread sends its readers as it closes: to the issue that it duplicates, or to its fix."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from msgspec import structs

from prcite_index.derive.links.mentions import ELSEWHERE, HERE, mentions
from prcite_index.model.links import Name
from prcite_index.model.record import CloseReason, Fact, PullRequest, Remark, value_of


class Role(Enum):
    """Of what is referred to."""

    ORIGINAL = auto()
    SUCCESSOR = auto()  # the matter goes on there, though nobody calls this a duplicate
    FIX = auto()


class Referral(NamedTuple):
    role: Role
    name: Name
    words: Fact[str]
    remark: Remark | None = None  # None where a field of the record says it
    is_hedged: bool = False


_IT = rf":?(?: (?:the|issue|pr|mr|pull request|existing|older|[0-9a-f]{{7,40}})){{0,3}}:? ?[(<]?{HERE}"
_AUXILIARY = (
    r"is|was|has|have|been|being|got|be|to|now|already|also|just|indeed|in fact|\w+ly|should|will|may|might|must|could"
    r"|seems?|appears?|looks?|like|a|an|an exact"
)
# The subject must be this issue: "the next steps are tracked in #12" is of something else.
_THIS = (
    r"(?:^\W*|[,;:(-] |\b(?:closing|closed?)(?: this| it| now)?(?: issue| one)?(?: as| since| because)? "
    r"|\b(?:(?:this|it|that)(?:'s| one)?|(?:this|the) (?:issue|bug|problem|crash)|i think|i believe) )"
    rf"(?:(?:{_AUXILIARY}) ){{0,5}}"
)
_FIXED = r"fixed|resolved|solved|closed|addressed|implemented|done|completed|added"
_WORDINGS = {
    Role.ORIGINAL: rf"{_THIS}(?:(?:dupe?|duplicates?|duplicated)(?: of| with| to| by)?"
    rf"|(?:the )?same (?:issue |bug |problem )?as|reported (?:in|at|as)){_IT}",
    Role.SUCCESSOR: rf"(?:(?:^|clos\w+(?: \S+){{0,4}} )in favou?r of|{_THIS}(?:tracked|covered|continued|superseded"
    rf"|replaced|subsumed|merged|moved) (?:in|by|at|into|to)){_IT}",
    Role.FIX: rf"{_THIS}(?:{_FIXED})(?: (?:on|in) (?:master|main|nightly|head))?(?: now)? (?:by|in|via|with|through)"
    rf"{_IT}|^{HERE} (?:(?:{_AUXILIARY}) ){{0,3}}(?:{_FIXED}|fixes|resolves|solves) (?:this|it)(?: issue)?\W*$",
}
_PATTERNS = {role: re.compile(wording) for role, wording in _WORDINGS.items()}
# Under an issue that is marked as a duplicate, a bare reference says of what.
_POINTER = re.compile(rf"\W*(?:(?:please )?see:? )?{HERE}\W*")
_DUPLICATE_LABEL = re.compile(r"(?:\w+[:/-] ?|\W+)?(?<!not-)duplicate", re.I)
# Before the wording: it is denied, supposed, or only true of a part or of another issue.
_NOT_SO = re.compile(
    rf"\b(?:not|never|if|whether|unless|until|once|would|thought|part\w*|mostly|almost|nearly)\b|n't\b|{ELSEWHERE}"
)
_TAKEN_BACK = re.compile(r"\?|\b(?:but|except|however|though|although|partly|partially|in part)\b")
_HEDGE = re.compile(
    r"\b(?:probably|possibly|presumably|likely|hopefully|apparently|potentially|maybe|perhaps|may|might|could|should"
    r"|seems?|seemingly|appears?|looks?|think|believe|guess|assume|suspect)\b"
)
# How far from the closing a word still explains it, by its writer's weight. A passer-by's counts if it came with it.
_REACH = (timedelta(minutes=2), timedelta(days=1), timedelta(days=30))
_LAST_UNDATED = 2


def referrals(issue: PullRequest) -> list[Referral]:
    """The latest first, since a later word corrects an earlier one. An open issue has none."""
    if issue.is_open:
        return []
    counted = [remark for remark in reversed(issue.comments) if _explains_closing(remark, issue)]
    return [referral for remark in counted for referral in _in_remark(remark, issue)]


def _in_remark(remark: Remark, issue: PullRequest) -> Iterator[Referral]:
    for role, pattern in _PATTERNS.items():
        for mention in mentions(remark.body, _naming_pulls(issue) if role is Role.FIX else issue):
            found = pattern.search(mention.context)
            if not found and role is Role.ORIGINAL and _is_marked(issue):
                found = _POINTER.fullmatch(mention.context)
            if not found or _TAKEN_BACK.search(mention.context, found.end()):
                continue
            if not _NOT_SO.search(mention.context, 0, found.end()):
                words = Fact(mention.words, remark.source, anchor=remark.anchor)
                is_hedged = bool(_HEDGE.search(mention.context))
                yield from (Referral(role, name, words, remark, is_hedged) for name in mention.names)


def is_for_duplicates(label: str) -> bool:
    return bool(_DUPLICATE_LABEL.fullmatch(label))


def _is_marked(issue: PullRequest) -> bool:
    """As a duplicate."""
    is_labelled = any(is_for_duplicates(label.value) for label in issue.labels)
    return is_labelled or value_of(issue.close_reason) is CloseReason.DUPLICATE


def _naming_pulls(issue: PullRequest) -> PullRequest:
    """On GitLab a fix is written `!12`, which is read only in a merge request's text."""
    return structs.replace(issue, link="/merge_requests/", number=0) if issue.numbered_apart else issue


def _explains_closing(remark: Remark, issue: PullRequest) -> bool:
    could_close = remark.author and remark.author in (value_of(issue.closed_by), value_of(issue.author))
    weight = 2 if could_close or remark.maintainer else 0 if remark.bot or remark.outsider else 1
    if _is_marked(issue):
        weight = min(weight + 1, 2)  # whoever closed it agreed
    if not (remark.at and issue.closed_at):
        return weight > 0 and remark in issue.comments[-_LAST_UNDATED:]
    return apart(remark.at, issue.closed_at.value) <= _REACH[weight]


def apart(one: str, other: str) -> timedelta:
    """As finely as both times are known."""
    length = min(len(one), len(other), 19)
    return abs(datetime.fromisoformat(one[:length]) - datetime.fromisoformat(other[:length]))
