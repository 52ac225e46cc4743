"""Where each reviewer stands: formal reviews, and the ACK, NACK and LGTM that some projects write in comments."""

import re
from enum import StrEnum
from typing import NamedTuple

from prcite_index.model.record import PullRequest, Remark, Verdict, value_of
from prcite_index.model.text import own_words, same_commit


class Position(StrEnum):
    APPROVED = "approved"
    CHANGES_REQUESTED = "requested changes"
    ACK = "ACK"
    LGTM = "LGTM"
    CONCEPT_ACK = "concept ACK"
    NACK = "NACK"


class Stance(NamedTuple):
    author: str
    position: Position
    remark: Remark
    words: str
    commit: str | None = None

    def is_current(self, pull: PullRequest) -> bool | None:
        """Whether it was given on the latest push; None if either commit is unknown."""
        return same_commit(self.commit, pull.head_commit.value) if self.commit and pull.head_commit else None


_HINT = re.compile("ACK|LGTM|[Ll]gtm|[Nn]ack|Ack|^ack")
_QUALIFIER = (
    r"(?i:concept|approach|concept/approach|strong|weak|light(?:ly)?|mild|slight|soft|(?:un)?tested|code|review|re"
    r"|post[ -]?(?:merge|humous)|cursory|partial|tentative|big|obvious|diff|and|otherwise|very|definite(?:ly)?)"
)
_STANCE = re.compile(
    rf"(?<![\w`\"'/#=])(?P<qualifiers>(?:{_QUALIFIER}[ -]){{0,4}})"
    r"(?P<word>(?i:re-?)?(?:ut|t|cr|c)?(?:ACK|Ack)|NACK|Nack|LGTM|(?i:^(?:n?ack|lgtm)))(?![\w'’?\"]|[`-]\w)"
    r"(?:(?:(?!ACK)[^\n]){0,120}?(?<![\w#-])(?P<sha>(?=[0-9]*[a-f]|[0-9]{7}\b)[0-9a-f]{6,40})\b)?",
    re.M,
)
# "Thanks for the ACK", "I won't NACK" and "will ACK once" speak of a stance without taking one.
_MENTIONED = re.compile(
    r"\b(?:an?|the|my|your|his|her|their|any|no|not|\w+n[’']t|never|one|two|more|of|for|with|will|would|can|could"
    r"|please|to|previous|last|prior|stale|than|before|\w+[’'](?:s|ll|d))\s+$|~~[^~\n]*$",
    re.I,
)
# In a network's code, ACK and NACK are things: "the server sends ACK", "a duplicate ACK", "ACK frames are lost".
_THING_BEFORE = re.compile(
    r"\b(?:(?:an?|the|my|your|his|her|their|its|each|every|that|this) (?:new|old|earlier|first|second|next|same|extra"
    r"|final|late|original|missing|lost|pending)|duplicate|delayed|cumulative|tcp|syn|fin|rst|mqtt|each|every|sen[dt]s?"
    r"|(?:send|receiv|drop+|await|expect|return|emit+|retransmit+|retract|withdraw|renam)(?:e?s|ed|ing|e)?)[ +-]$",
    re.I,
)
_THING_AFTER = re.compile(
    r" (?:(?:count(?:er)?|track(?:er|ing)|packet|message|frame|segment|flag|bit|byte|field|number|timeout|timer"
    r"|deadline|delay|window|queue|handler|callback|storm|response)s?|is|was|are|were|gets|arrives|means|retracted|withdrawn)\b"
    r"|/N?ACK"
)
# Inside a sentence, a noun after it makes it a name: "try out the shiny ACK widget".
_INSIDE = re.compile(r"\b(?:an?|the|our|my|your|this|that|some|its|their) [a-z-]+ $", re.I)
_NOUN_AFTER = re.compile(
    r" (?!(?:on|for|after|from|if|and|modulo|this|that|these|to|apart|with|without|otherwise|but|in|as|the|here|either"
    r"|any\w+|now|then|once|until|or|except|per|of|because|unless|besides|it|too|though|although|when|at"
    r"|https?|\w+ing)\b)[a-z]"
)
_OF_ANOTHER = re.compile(r"s?(?: (?:for|on|of|to) [\w ]{1,50})? (?:from|by):?\s+@")  # "a firm NACK from @ana"
_WITHDRAWN = re.compile(
    r"(?:(?<!not )(?<!n't )\b(?:rescind|withdraw|retract|tak(?:e|ing) back|remov(?:e|ing)(?= my))(?:ed|ing)?"
    r"(?: (?:my|this|the))? [\[\"]?(?:(?:previous|earlier|prior|concept|approach)\W{1,2}){0,2}(?:ut|t|N)?ACK"
    r"|\bN?ACK (?:retracted|withdrawn))\b(?! (?:on|from) (?:the previous|#))",
    re.I,
)
_LONGEST_LINE = 1000
_TENDING = re.compile(
    r"(?:(?:tend|going|have|inclined) to|(?:it|this|that)(?: i|[’'])s an?(?: \w+)?|(?:tend|lean)ing towards?)\s+$", re.I
)


def stances(pull: PullRequest) -> list[Stance]:
    """Each person's latest stance in words, oldest first. The PR's author and bots have none."""
    latest: dict[str, Stance] = {}
    for remark in pull.remarks:
        if remark.author and not remark.bot and not remark.path and remark.author != value_of(pull.author):
            if withdrawal_in(remark):
                latest.pop(remark.author, None)
            stance = stance_in(remark, remark.author)
            earlier = latest.get(remark.author)
            # A later "concept ACK" doesn't take back an ACK of the code.
            if stance and not (
                stance.position is Position.CONCEPT_ACK and earlier and earlier.position is Position.ACK
            ):
                latest.pop(remark.author, None)
                latest[remark.author] = stance
    return list(latest.values())


def formal_stances(pull: PullRequest) -> list[Stance]:
    positions = {Verdict.APPROVED: Position.APPROVED, Verdict.CHANGES_REQUESTED: Position.CHANGES_REQUESTED}
    return [
        Stance(review.author, positions[review.verdict], review, review.verdict_words or review.author, review.commit)
        for review in pull.verdicts
        if review.author and review.verdict
    ]


def standing_stances(pull: PullRequest) -> list[Stance]:
    """Formal and written. An ACK takes back its writer's earlier request for changes, as a NACK does an approval."""
    written = {stance.author: stance for stance in stances(pull)}

    def is_overruled(formal: Stance) -> bool:
        later = written.get(formal.author)
        opposed = later and later.position is (Position.NACK if formal.position is Position.APPROVED else Position.ACK)
        return bool(later and opposed and (later.remark.at or "") > (formal.remark.at or ""))

    return [stance for stance in formal_stances(pull) if not is_overruled(stance)] + list(written.values())


def _is_a_thing(found: re.Match[str], before: str) -> bool:
    text, end = found.string, found.end("word")
    lead = text[max(0, found.start() - _LONGEST_LINE) : found.start()].rpartition("\n")[2]
    if lead.count("`") % 2 and "`" in text[end : end + _LONGEST_LINE].partition("\n")[0]:  # it is in code
        return True
    if found["qualifiers"] or (found["sha"] and found.start("sha") - end < 4):
        return False
    is_named = _INSIDE.search(before) and _NOUN_AFTER.match(text, end)
    return bool(is_named or _THING_BEFORE.search(before) or _THING_AFTER.match(text, end))


def withdrawal_in(remark: Remark) -> str | None:
    """The words with which its writer takes back an ACK or a NACK."""
    found = _WITHDRAWN.search(own_words(remark.body)) if "ACK" in remark.body else None
    return found[0] if found else None


def stance_in(remark: Remark, author: str) -> Stance | None:
    if not _HINT.search(remark.body):
        return None
    text, taken = own_words(remark.body), []
    withdrawn = _WITHDRAWN.search(text)
    for found in _STANCE.finditer(text, withdrawn.end() if withdrawn else 0):
        before = text[max(0, found.start() - 60) : found.start()]
        word, qualifiers = found["word"].upper(), found["qualifiers"].lower()
        if _MENTIONED.search(before) and not (word == "NACK" and _TENDING.search(before)):
            continue
        if _is_a_thing(found, before) or _OF_ANOTHER.match(text, found.end("word")):
            continue
        if word in ("NACK", "LGTM"):
            position = Position(word)
        else:
            in_principle = word == "CACK" or "concept" in qualifiers or "approach" in qualifiers
            position = (
                Position.CONCEPT_ACK if in_principle and not re.search("code|tested", qualifiers) else Position.ACK
            )
        sha = found["sha"] if position is Position.ACK else None
        words = found[0] if sha else text[found.start() : found.end("word")]
        taken.append(Stance(author, position, remark, words, sha))
    # In "NACK. So much for the new ACK tracker", a later ACK that names no commit is only a word.
    if taken and taken[0].position is Position.NACK and text.lstrip().startswith(taken[0].words):
        taken = [stance for stance in taken if stance is taken[0] or stance.commit]
    # "Concept ACK, and utACK abc1234" is an ACK.
    order = [Position.ACK, Position.NACK, Position.LGTM, Position.CONCEPT_ACK]
    return min(taken, key=lambda stance: (order.index(stance.position), not stance.commit), default=None)
