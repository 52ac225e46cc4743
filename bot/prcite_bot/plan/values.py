"""Bind each value in a question to its field: a topic, a name, a person, an amount or a date.

A value takes the field that the words beside it name, and the values of a list share one.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from prcite_bot.plan.lexicon import PERSON, Names, Role
from prcite_bot.plan.periods import COUNTS
from prcite_bot.plan.tokens import FILLERS, Token
from prcite_index.query.expr import Between, Expr, Has, Is, Versus, all_of, atoms
from prcite_index.query.fields import FIELDS, Type
from prcite_index.search.words import word_set

ASKER = "@me"
OPEN = Has("is:open")

_LINKS = (Role.AND, Role.OR, Role.COMMA, Role.BUT, Role.NOT, Role.VERSUS, Role.EITHER, Role.BOTH, Role.OWNS)
_NOUNS = (Role.PULL, Role.PULLS, Role.THOSE)
_BEFORE_A_TOPIC = word_set("""
    the a an word does do is has have with contain contains containing include includes including : -
""")
_INTRODUCTIONS = re.compile(r"\b(?:im|i am|this is|(?:name|login|handle|username) is) $", re.I)
_VERSION = re.compile(r"v?\d+(?:\.(?:\d+|x))+")
_TO_A_BRANCH = ("into", "onto", "to", "against", "on")


@dataclass(frozen=True)
class Defaults:
    """The fields of values that name none. A follow-up takes them from the question before it."""

    person: str = "author"
    date: str = "created"
    number: str = ""
    knows_person: bool = False


class Sentence:
    """Tokens, which the rules turn into conditions where they stand."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens

    def having(self, *roles: Role) -> Iterator[Token]:
        """A token that a rule has used meanwhile is passed over."""
        return (token for token in list(self.tokens) if token in self.tokens and token.role in roles)

    def beside(self, token: Token, step: int, over: tuple[Role, ...] = ()) -> Token:
        """The next token that way, or a full stop at the edge."""
        at = self.tokens.index(token)
        others = self.tokens[at + 1 :] if step > 0 else reversed(self.tokens[:at])
        return next((other for other in others if other.role not in over), Token(Role.STOP, ""))

    def drop(self, *tokens: Token) -> None:
        for token in tokens:
            if token in self.tokens:
                after = self.beside(token, 1)
                after.lead = (*token.lead, *after.lead)
                self.tokens.remove(token)

    def take(self, *roles: Role) -> list[Token]:
        self.drop(*(found := list(self.having(*roles))))
        return found

    def nearest(self, token: Token) -> list[Token]:
        """The others, those before it first, and each side from the nearest."""
        at = self.tokens.index(token)
        return self.tokens[:at][::-1] + self.tokens[at + 1 :]


# Before the filler is dropped


def bind_asker(sentence: Sentence) -> None:
    """ "I'm ana" and "ana here" say who "me" is. In "show me" and "can I see" there is nobody."""
    asker, said = ASKER, ""
    for token in list(sentence.tokens):
        after = sentence.beside(token, 1)
        if PERSON in token.values and (_INTRODUCTIONS.search(said) or after.text.lower() == "here"):
            asker, token.role = token.values[PERSON], Role.FILLER
        said += f"{token.text} "
    for token in sentence.having(Role.ME):
        before, after = sentence.beside(token, -1), sentence.beside(token, 1)
        word, acts = token.text.lower(), sentence.beside(token, 1, FILLERS).role is Role.VERB
        is_meant = {
            "me": before.text.lower() in ("by", "from") or sentence.beside(token, -1, FILLERS).role is Role.VERB,
            "i": acts and after.text.lower() not in ("can", "could", "should", "want", "need", "would"),
            "ive": acts,
        }.get(word, True)
        token.role = Role.VALUE if is_meant else Role.FILLER
        token.values = {PERSON: asker} if is_meant else {}
        if word == "my":
            sentence.tokens.insert(sentence.tokens.index(token) + 1, Token(Role.OWNS, ""))


def bind_topics(sentence: Sentence) -> None:
    """Words are a topic only where the sentence marks them: "about X", "X in the title"."""
    cues = [token for token in sentence.having(Role.CUE) if FIELDS[token.detail].type is Type.TEXT]
    for cue in reversed(cues):
        if cue not in sentence.tokens or cue.role is not Role.CUE:
            continue
        at, before = sentence.tokens.index(cue), sentence.beside(cue, -1, (*FILLERS, Role.NOT, Role.PULL_NAMED))
        said = [token.text.lower() for token in sentence.tokens[max(0, at - 2) : at]]
        if before.cue and before.cue.type is Type.TEXT and "in" not in said:  # "whose title mentions"
            cue.detail = cue.detail if cue.detail == "title-starts" else before.detail
            sentence.tokens.remove(before)
        if "in" in said and cue.detail in ("title", "body"):
            marks = sentence.tokens[at - said[::-1].index("in") - 1 : at]
            _read_topic(sentence, cue, marks[0], -1)
        else:
            _read_topic(sentence, cue, cue, 1)


def _read_topic(sentence: Sentence, cue: Token, edge: Token, step: int) -> None:
    def is_word(token: Token) -> bool:
        return token.role in (Role.UNKNOWN, Role.VALUE) and not (PERSON in token.values and step < 0)

    token = sentence.beside(edge, step)
    while token.text.lower() in _BEFORE_A_TOPIC or token.role in (Role.EITHER, Role.NOT):
        token = sentence.beside(token, step)
    if token.role in (Role.STOP, Role.DATE, Role.PULL_NAMED, Role.COUNT, Role.NUMBER, Role.COMMA, *_NOUNS):
        cue.role = Role.FILLER if cue.detail == "about" and token.role in (Role.COUNT, Role.NUMBER) else cue.role
        return
    while True:
        run = [token]
        while is_word(other := sentence.beside(run[-1], step)) and token.detail != "quoted":
            run.append(other)
        colon = sentence.beside(run[-1], 1)
        ending = [colon] if colon.text == ":" and colon.is_joined and cue.detail == "title-starts" else []
        words = " ".join(part.text for part in run[::step]) + "".join(part.text for part in ending)
        sentence.tokens[:] = [part for part in sentence.tokens if part not in run[1:] + ending]
        token.text = words
        token.become(_topic(cue.detail, words, token.detail == "quoted"))
        link, after = sentence.beside(token, step), sentence.beside(token, step, (Role.OR, Role.AND, Role.COMMA))
        if link is after or not is_word(after) or (link.role is Role.COMMA and after.role is Role.VALUE and step < 0):
            break
        token = after
    marker = sentence.beside(token, -1, FILLERS)
    sentence.drop(cue, *([marker] if step < 0 and marker.detail == "about" else []))


def _topic(field: str, words: str, is_quoted: bool) -> Expr:
    words = {"cant": "can't", "dont": "don't", "doesnt": "doesn't", "wont": "won't"}.get(words, words)
    return all_of(Is(field, word) for word in words.split()) if field == "about" and not is_quoted else Is(field, words)


def reread_words(sentence: Sentence) -> None:
    """Where its neighbours rule out a word's usual role, it takes another."""
    _reread_phrases(sentence)
    _promote_words(sentence)


def _reread_phrases(sentence: Sentence) -> None:
    has_path = any("path" in token.values for token in sentence.tokens)
    has_span = any(isinstance(token.expr, Is) and token.expr.field == "release" for token in sentence.tokens)
    for token in sentence.having(Role.SORT, Role.UNKNOWN):
        after = sentence.beside(token, 1)
        if token.text.lower() == "last" and after.verb and after.verb.date == "updated" and not has_path:
            is_dated = any(sentence.having(Role.DATE, Role.TIME))  # "last updated in May" sorts nothing
            token.role, token.detail = (Role.FILLER, "") if is_dated else (Role.SORT, "updated-desc")
            after.role = after.role if is_dated else Role.FILLER
        elif token.role is Role.UNKNOWN and has_span and after.text.lower() == "changes":  # "wallet changes since 1.3"
            token.become(Is("about", token.text))
    for token in sentence.tokens[:3]:
        if token.text.lower() == "make it" and sentence.beside(token, -1).role in (Role.STOP, Role.SWAP, Role.COMMA):
            token.role = Role.SWAP
    for token in sentence.having(Role.BUT):  # "everything from May but docs"
        after = sentence.beside(token, 1, FILLERS)
        is_bare = sentence.beside(token, 1) is after or sentence.beside(token, 1).text == "the"
        if token.text.lower() == "but" and is_bare and (after.role is Role.VALUE or after.text in ("drafts", "bots")):
            token.role = Role.EXCEPT if sentence.beside(after, 1).role is not Role.VERB else token.role


def _promote_words(sentence: Sentence) -> None:
    """A word of ours is a name where a cue or a noun says so, and a number where a unit follows."""
    for token in list(sentence.tokens):
        before, after = sentence.beside(token, -1), sentence.beside(token, 1)
        is_cued = any(other.cue and other.detail in token.values for other in (before, after))
        is_attribute = after.role in _NOUNS and "label" in token.values and token.role in (Role.LIST_FILLER, Role.CUE)
        is_branch = "base" in token.values and before.text.lower() in (*_TO_A_BRANCH, "in", "non")
        if (is_cued and token.role is not Role.FILLER) or is_attribute or is_branch:
            token.role = Role.VALUE if token.detail not in ("label", "base", "milestone", "backports") else token.role
        if count := COUNTS.get(token.text.lower()):
            unit = sentence.beside(token, 1, () if len(token.text) < 3 else FILLERS)
            is_counted = (unit.cue and unit.cue.type is Type.NUMBER) or (unit.verb and unit.verb.counts)
            is_limit = count > 1 and {unit.role, before.role} & {Role.SORT, Role.MOST, Role.PULLS}
            if unit.role is Role.TIME or is_limit or (is_counted and len(token.text) > 2):
                token.role, token.low, token.high = Role.NUMBER, count, count
    for token in sentence.having(Role.TIME):
        if sentence.beside(token, -1, (*FILLERS, Role.AND, Role.BOUND)).role is not Role.NUMBER:
            is_aside = sentence.beside(token, -1).text.lower() in ("that", "calendar", "same", "whole")
            token.role = Role.LIST_FILLER if is_aside else Role.UNKNOWN


# After


def bind_amounts(sentence: Sentence, defaults: Defaults) -> None:
    for token in sentence.having(Role.NUMBER):
        is_bounded = _bound(sentence, token)
        before, unit = sentence.beside(token, -1), sentence.beside(token, 1)
        if unit.detail in ("touch", "ship"):  # "500 changed lines"
            unit = sentence.beside(unit, 1)
        if unit.role is Role.TIME:
            token.role, token.text = Role.DURATION, f"{token.text} {unit.text}"
            token.low, token.high = (end and end * int(unit.detail) for end in (token.low, token.high))
            sentence.drop(unit)
            _bound(sentence, token)
            continue
        units = (unit, before) if is_bounded or before.cue else (unit,)
        named = next((other for other in units if _counted(other)), None)
        if field := (named and _counted(named)) or token.detail or (defaults.number if is_bounded else ""):
            sentence.drop(*filter(None, [named]))
            _bound(sentence, token)
            low, high = token.low and math.ceil(token.low), token.high and math.floor(token.high)
            token.become(Between(field, None if low is None else int(low), None if high is None else int(high)))


def _counted(token: Token) -> str:
    if token.cue and token.cue.type is Type.NUMBER and token.cue.unit not in ("day", "hour"):
        return token.detail
    return token.verb.counts if token.verb and not token.text.lower().endswith("ed") else ""


def _bound(sentence: Sentence, token: Token) -> bool:
    """Take in the comparison around a number. A strict bound is nudged, so that rounding leaves its end out."""
    before, after = sentence.beside(token, -1), sentence.beside(token, 1)
    other = sentence.beside(token, 1, (Role.AND,))
    if token.role is Role.NUMBER:
        token.detail = token.detail if token.detail in FIELDS else ""
    if other.role is Role.NUMBER and (token.follows("between") or other.follows("to") or other.is_joined):
        token.high = other.high
        sentence.drop(after, other)
        return True
    if after.role is Role.BOUND or (after.text == "+" and after.is_joined):
        sign, marker = ("<=" if after.detail == "<=" else ">="), after
    elif before.role is Role.COMPARISON:
        sign, _, field = re.sub(r"=(?=\w)", "|", before.detail).partition("|")
        token.detail, marker = field if field in FIELDS else "", before
    else:
        return False
    amount = (token.low or 0) + {">": 1e-6, "<": -1e-6}.get(sign, 0)
    token.low, token.high = (amount, None) if ">" in sign else (None, amount)
    token.text = f"{marker.text} {token.text}" if marker is before else f"{token.text} {marker.text}"
    sentence.drop(marker)
    return True


def bind_durations(sentence: Sentence, defaults: Defaults) -> None:
    for token in sentence.having(Role.DURATION):
        field, used = _timed_field(sentence, token)
        if not (field := field or (defaults.number if defaults.number in ("idle", "age") else "")):
            continue
        hours = 24 if FIELDS[field].unit == "day" else 1
        low, high = (end and round(end / hours) for end in (token.low, token.high))
        if low == high:  # "idle for a month" is longer than that; "merged in a day" and "updated in a week" are less
            low, high = (None, high) if field.startswith("time") or "recent" in token.detail else (low, None)
        sentence.drop(*used)
        is_days_after = hours > 1 and low is not None and high is None
        token.become(Between(field, int(low or 0) + 1 if is_days_after else low and int(low), high and int(high)))  # type: ignore[arg-type]


def _timed_field(sentence: Sentence, token: Token) -> tuple[str, list[Token]]:
    """The field that a length of time is of, and the words that say so."""
    others = sentence.nearest(token)
    others.sort(key=lambda other: other is not sentence.beside(token, 1) or not other.cue)
    for other in others:
        if other.cue and other.cue.unit in ("day", "hour"):
            return other.detail, [other]
        if other.verb and other.verb.date == "updated":
            negation = sentence.beside(other, -1)
            token.detail = "" if negation.role is Role.NOT or token.high is None else "recent"
            return "idle", [other, negation] if negation.role is Role.NOT else [other]
        if other.detail == "is:stale":
            other.expr = OPEN
            return "idle", []
    if token.detail == "age" or sentence.beside(token, -1).expr == OPEN:
        return "age", []
    merging = (other for other in (sentence.beside(token, -1), sentence.beside(token, 1)) if other.verb)
    return ("time-to-merge", []) if any(other.verb and other.verb.date == "merged" for other in merging) else ("", [])


def _runs(sentence: Sentence, fits: Literal["names", "people"]) -> Iterator[list[Token]]:
    """Lists of values, such as "lsp, api or lua" and "ana but not bo"."""

    def is_member(token: Token) -> bool:
        return token.role is Role.VALUE and (PERSON in token.values) == (fits == "people")

    for first in sentence.having(Role.VALUE):
        run = [first] if is_member(first) else []
        while run and is_member(after := sentence.beside(run[-1], 1, _LINKS)):
            is_linked = sentence.beside(run[-1], 1, (Role.OWNS,)) is not after
            if not is_linked or set(after.lead) - {"by", "the", "a", "to", "into", *first.lead}:
                break
            run.append(after)
        if run:
            yield run


def bind_names(sentence: Sentence) -> None:
    _admit_strangers(sentence)
    for run in _runs(sentence, "names"):
        if run[0].lead[-1:] in (("need",), ("needs",), ("needing",)) and sentence.beside(run[0], -1).role in _NOUNS:
            continue  # "PRs that need tests" are not those labelled so
        before, after = (
            sentence.beside(run[0], -1, (Role.NOT, Role.EITHER, Role.BOTH, Role.EXCEPT)),
            sentence.beside(run[-1], 1),
        )
        cues = [cue for cue in (before, after) if cue.cue and cue.cue.type is Type.NAME]
        # "targeting 0.13" and "tagged 1.6" may speak of a milestone.
        fitting = [cue for cue in cues if any(cue.detail in token.values for token in run)] or cues[:1]
        for token in run:
            field = _name_field(token, [cue.detail for cue in fitting], run[0], before)
            token.become(Is(field, token.values.get(field, token.text)))
        sentence.drop(*fitting)
        run[0].lead += tuple(cue.text for cue in fitting)
        if (colon := sentence.beside(run[-1], 1)).text == ":" and colon.is_joined:
            sentence.drop(colon)


def _admit_strangers(sentence: Sentence) -> None:
    """After "labelled", a word that nothing has is a label all the same. So is a version after "for" a milestone."""
    for token in sentence.having(Role.UNKNOWN, Role.NUMBER):
        before, after = sentence.beside(token, -1), sentence.beside(token, 1)
        cues = [before] * (not token.lead or token.lead == ("as",)) + [after] * (not after.lead)
        is_cued = any(cue.cue and cue.cue.type is Type.NAME for cue in cues)
        if token.role is Role.NUMBER:
            is_cued = bool(token.values) and (is_cued or token.follows("for"))
        if is_cued and Role.UNKNOWN not in (before.role, after.role):
            token.role = Role.VALUE
        elif _VERSION.fullmatch(token.text) and (token.follows("for") or before.cue):
            token.role, token.values = Role.VALUE, {"milestone": token.text}
        elif (
            token.lead[-1:] in (("into",), ("against",)) and re.search(r"\d", token.text) and token.role is Role.UNKNOWN
        ):
            token.role, token.values = Role.VALUE, {"base": token.text}
    for token in sentence.having(Role.VALUE):  # `release/2.4` is no path there
        if list(token.values) == ["path"] and token.follows("into", "against") and re.search(r"/v?\d", token.text):
            token.values = {"base": token.text}


def _name_field(token: Token, cued: list[str], first: Token, before: Token) -> str:
    readings = list(token.values)
    if field := next((field for field in cued if field in readings), None):
        return field
    is_version = bool(readings) and set(readings) <= {"base", "milestone"}
    if cued and not (is_version and cued[0] != "milestone") and (first is token or not readings):
        return cued[0]
    has_landed = before.detail == "backports" or (before.verb and before.verb.date == "merged")
    wants_branch = first.follows(*_TO_A_BRANCH) or (has_landed and not first.follows("for"))
    preferred = ["base", "milestone"] if wants_branch else ["milestone", "base"] if is_version else []
    return next((field for field in preferred if field in readings), readings[0] if readings else "about")


def bind_people(sentence: Sentence, names: Names, defaults: Defaults) -> None:
    _admit_logins(sentence, names)
    for run in _runs(sentence, "people"):
        field, used = _person_field(sentence, run)
        if not (field or defaults.person):
            continue
        for token in run:
            token.become(Is(field or defaults.person, token.values[PERSON]))
            if (mark := sentence.beside(token, 1)).role is Role.OWNS:
                sentence.drop(mark)
        _spend(sentence, used, run)
    sentence.take(Role.OWNS)


def _spend(sentence: Sentence, used: list[Token], run: list[Token]) -> None:
    """A verb that gave a person's field stays only for what else it says: a state, or the field of a date."""
    for word in used:
        if word.detail == "wait":
            word.become(OPEN)
        elif not (word.verb and word.verb.date):
            negation = sentence.beside(word, -1)
            if negation.role is Role.NOT and sentence.beside(negation, -1) is run[-1]:  # "ana hasn't reviewed"
                sentence.tokens.remove(negation)
                sentence.tokens.insert(sentence.tokens.index(run[0]), negation)
            run[-1].detail = "acted"
            sentence.drop(word)


def _admit_logins(sentence: Sentence, names: Names) -> None:
    """Where a person stands, an unknown word may be a nickname, or a login that no PR has. "Women" is neither."""
    for token in sentence.having(Role.UNKNOWN):
        before, after = sentence.beside(token, -1), sentence.beside(token, 1)
        is_marked = token.lead[-1:] == ("by",) or after.role is Role.OWNS
        acts = any(other.verb and other.verb.doer for other in (before, after)) and token.follows(
            "did", "has", "does", "on", "for", "to"
        )
        is_listed = any(PERSON in sentence.beside(token, step, _LINKS).values for step in (-1, 1))
        if not (is_marked or acts or is_listed or token.follows("from")) or Role.UNKNOWN in (before.role, after.role):
            continue
        word = token.text.lower()
        is_odd = not word.isalpha() or not (word.endswith(("s", "men")) or names.is_a_word(word))
        if login := names.nickname(word) or (token.text if is_odd and (is_marked or acts) else None):
            token.role, token.values = Role.VALUE, {PERSON: login}


def _person_field(sentence: Sentence, run: list[Token]) -> tuple[str, list[Token]]:
    """What these people did, and the words that say so."""
    first, last = run[0], run[-1]
    before = sentence.beside(first, -1, (Role.NOT, Role.EITHER, Role.BOTH, Role.EXCEPT))
    after = sentence.beside(last, 1, (Role.NOT, Role.OWNS, Role.BOTH))
    owns = sentence.beside(last, 1).role is Role.OWNS
    if before.detail in ("wait", "request") and not (first.follows("by", "from") and before.text.endswith("ing")):
        named = [after] if after.detail in ("review", "reviewed-by") else []
        return ("", []) if owns and not named else ("review-requested", [before, *named])
    if after.detail == "review" and first.follows("need", "needs", "needing"):
        after.detail = "wait"
        return "review-requested", [after]
    if before.verb and before.verb.by and _is_passive(before, first) and not owns:
        return before.verb.by, [before]
    if after.verb and after.verb.doer and not first.follows("by", "from"):
        return _active_field(sentence, first, after, owns)
    deed = sentence.beside(first, -1, (Role.COUNT,))
    if (
        deed.verb
        and deed.verb.by
        and first.follows("did", "does", "has", "for")
        and not (owns or deed.text.endswith("ed"))
    ):
        return deed.verb.by, [deed]  # "how many reviews did ana do"
    nouns = (noun for noun in (before, after) if noun.cue and noun.cue.type is Type.PERSON and not owns)
    if noun := next(nouns, None):
        return noun.detail, [noun]
    return "author" if owns or first.follows("by", "from") else "", []


def _is_passive(verb: Token, person: Token) -> bool:
    """ "Merged by ana", "an ACK from ana" and "assigned to ana"; but what is "merged from ana" is hers."""
    assert verb.verb
    return person.follows("by") or (person.follows("from", "to", "of") and not verb.verb.date)


def _active_field(sentence: Sentence, person: Token, verb: Token, owns: bool) -> tuple[str, list[Token]]:
    """In "ana's merged PRs" and "ana merged PR count", the verb describes the PRs, which are hers."""
    assert verb.verb
    if not verb.verb.date:
        is_adjective = sentence.beside(verb, 1).role in _NOUNS and owns
        return ("author", []) if is_adjective else (verb.verb.doer, [verb])
    is_subject = person.follows("did", "has", "does", "that", "was") or sentence.beside(person, -1).role in _NOUNS
    is_passive = verb.follows("was", "were", "got", "get", "have", "had", "been")
    if owns or is_passive or not is_subject:
        return "author", []
    return ("closed-by" if verb.text.lower() == "close" else verb.verb.doer), [verb]


def bind_other_pulls(sentence: Sentence, others: list[str]) -> None:
    """ "Replaces #12", "merged before #12", "the same author as #12". `others` are the PRs that stand in it."""
    for token, other in zip(sentence.having(Role.PULL_NAMED), others, strict=False):
        before = sentence.beside(token, -1)
        link = next((cue for cue in sentence.nearest(token) if cue.cue and cue.cue.type is Type.PULL), None)
        sign, _, field = re.sub(r"=(?=\w)", "|", before.detail).partition("|")
        if before.role is Role.COMPARISON and field:
            verb = next((word.verb for word in sentence.nearest(token) if word.verb and word.verb.date), None)
            field = (verb.date if verb else "merged") if field == "date" else field
            if field == "age":
                field, sign = "created", "<" if sign == ">" else ">"
            theirs = sentence.beside(token, 1)  # "before #12 was merged"
            their_field = theirs.verb.date if theirs.verb and FIELDS[field].type is Type.DATE else ""
            sentence.drop(*([theirs] if their_field else []))
            token.become(Versus(field, "<" if sign == "<" else ">", other, "" if their_field == field else their_field))
            sentence.drop(before)
        elif link:
            is_passive = token.follows("by", "in", "with", "via") and not link.text.lower().startswith("stacked")
            token.become(Is(opposite(link.detail) if is_passive else link.detail, other))
            sentence.drop(link)
        elif same := next(sentence.having(Role.SAME), None):
            noun = sentence.beside(same, 1)
            if noun.cue and noun.cue.single and noun.cue.type in (Type.PERSON, Type.NAME):
                token.become(Versus(noun.detail, "=", other))
                sentence.drop(same, noun, *sentence.having(Role.AND))


def opposite(link: str) -> str:
    """A link's two rows stand together in the table, the active one first."""
    links = [key for key, row in FIELDS.items() if row.type is Type.PULL]
    return links[links.index(link) ^ 1]


def bind_dates(sentence: Sentence, defaults: Defaults) -> None:
    """The verb picks the field: the nearest before the date, or else the next one after it."""
    dates = list(sentence.having(Role.DATE))
    for token in dates:
        period, before = token.period, sentence.beside(token, -1)
        assert period
        low, high = (end.isoformat() if end else None for end in (period.first, period.last))
        if _binds_backlog(sentence, token) or _binds_idleness(sentence, token):
            continue
        verb = _dating_verb(sentence, token, dates)
        field = verb.verb.date if verb and verb.verb else defaults.date
        earlier = sentence.beside(token, -1, _LINKS)
        if earlier in dates and isinstance(earlier.expr, Between) and (not verb or earlier is not before):
            field = earlier.expr.field
        elif verb is before and period.word in ("until", "till") and sentence.beside(before, -1).role is Role.NOT:
            sentence.drop(sentence.beside(before, -1))  # "not merged until 2025" is "merged in 2025"
            low = _start_of_last_step(token)
        elif period.word in ("until", "till") and token.follows("took", "take", "waited"):
            low = _start_of_last_step(token)
        token.become(Between(field, low, high))
        if verb and verb.verb and verb.verb.date == "updated":
            sentence.drop(verb)
        elif verb is before:
            _share_date(sentence, before, Between(field, low, high))


def _start_of_last_step(token: Token) -> str:
    last = str(token.period and token.period.last)
    if re.fullmatch(r"\w+ \d{4}", token.text):
        return f"{last[:4]}-01-01"
    return last if re.search(r"\b\d\d?\b(?<!\d{4}-\d\d)", token.text) else f"{last[:7]}-01"


def _share_date(sentence: Sentence, verb: Token, days: Between) -> None:
    """ "Opened and merged in 2022" dates both."""
    link = sentence.beside(verb, -1)
    other = sentence.beside(link, -1) if link.role in (Role.AND, Role.OR) else link
    if other is not link and other.verb and other.verb.date:
        shared = Token(Role.CONDITION, "", expr=Between(other.verb.date, days.low, days.high))
        sentence.tokens.insert(sentence.tokens.index(link), shared)


def _dating_verb(sentence: Sentence, token: Token, dates: list[Token]) -> Token | None:
    assert token.period
    # To touch a file, or to change 50 lines, is no update.
    has_object = any(
        atom.field in ("path", "size", "files") for one in sentence.tokens if one.expr for atom in atoms(one.expr)
    )
    dating = [
        one
        for one in sentence.tokens
        if one in dates or (one.verb and one.verb.date and not (has_object and one.detail == "touch"))
    ]
    earlier, later = dating[: dating.index(token)], dating[dating.index(token) + 1 :]
    # "Closed without merging in 2022" is dated by the closing.
    affirmed = [verb for verb in earlier if verb in dates or sentence.beside(verb, -1).role is not Role.NOT]
    if earlier and earlier[-1] not in dates:
        return affirmed[-1] if affirmed and affirmed[-1].detail == "close" else earlier[-1]
    after = sentence.beside(token, 1)
    describes_pulls = token.period.word == "from" or (not token.period.word and after.role in (*_NOUNS, Role.CONDITION))
    is_free = later and later[0] not in dates and not any(other in dates for other in later[1:2])
    if is_free and sentence.beside(later[0], -1).role is not Role.NOT and not describes_pulls:
        return later[0]
    return None


def _binds_backlog(sentence: Sentence, token: Token) -> bool:
    """ "Open on 1 January" is of that day; "were open in 2020" could be several things."""
    assert token.period
    state = next((other for other in sentence.nearest(token) if other.expr == OPEN), None)
    if not state or any(other.verb and other.verb.date for other in sentence.tokens):
        return False
    is_day = token.period.first == token.period.last and token.period.word in ("on", "at", "as of")
    if is_day:
        sentence.drop(*(other for other in sentence.tokens if other.expr == OPEN))
        token.become(Is("open-on", str(token.period.last)))
    return is_day or (state.follows("were", "was") and sentence.beside(state, 1) is token)


def _binds_idleness(sentence: Sentence, token: Token) -> bool:
    """ "Idle since March", and "not updated in the last 30 days", which counts from the end of the data."""
    period, before = token.period, sentence.beside(token, -1)
    assert period
    is_negated = bool(before.verb and before.verb.date == "updated") and sentence.beside(before, -1).role is Role.NOT
    if not (before.detail == "idle" or is_negated) or not period.first:
        return False
    if period.days_back:
        token.become(Between("idle", period.days_back + 1))
    elif period.last is None:
        token.become(Between("updated", None, period.first.fromordinal(period.first.toordinal() - 1).isoformat()))
    else:
        return False
    sentence.drop(*([sentence.beside(before, -1)] if is_negated else []), before)
    return True
