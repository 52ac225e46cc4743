"""Bind each name, person and other PR in a question to its field.

A value takes the field that the words beside it name, and the values of a list share one.
"""

import re
from collections.abc import Iterator
from typing import Literal

from prcite_bot.plan.lexicon import PERSON, Names, Role
from prcite_bot.plan.sentence import LINKS, NOUNS, OPEN, TO_A_BRANCH, Defaults, Sentence
from prcite_bot.plan.tokens import Token
from prcite_index.query.expr import Is, Versus
from prcite_index.query.fields import FIELDS, Type

_VERSION = re.compile(r"v?\d+(?:\.(?:\d+|x))+")


def _runs(sentence: Sentence, fits: Literal["names", "people"]) -> Iterator[list[Token]]:
    """Lists of values, such as "lsp, api or lua" and "ana but not bo"."""

    def is_member(token: Token) -> bool:
        return token.role is Role.VALUE and (PERSON in token.values) == (fits == "people")

    for first in sentence.having(Role.VALUE):
        run = [first] if is_member(first) else []
        while run and is_member(after := sentence.beside(run[-1], 1, LINKS)):
            is_linked = sentence.beside(run[-1], 1, (Role.OWNS,)) is not after
            if not is_linked or set(after.lead) - {"by", "from", "of", "the", "a", "to", "into", *first.lead}:
                break
            run.append(after)
        if run:
            yield run


def bind_names(sentence: Sentence) -> None:
    _admit_strangers(sentence)
    for run in _runs(sentence, "names"):
        if run[0].lead[-1:] in (("need",), ("needs",), ("needing",)) and sentence.beside(run[0], -1).role in NOUNS:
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
        cues = [cue for cue, between in ((before, token.lead), (after, after.lead)) if between in ((), ("as",))]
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
    for token in sentence.having(Role.VALUE):  # where a person stands, `acme/core` is a team and no path
        is_awaited = sentence.beside(token, -1).detail in ("wait", "request")
        if list(token.values) == ["path"] and (is_awaited or token.lead[-1:] == ("by",)):
            token.values = {PERSON: token.text}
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
    wants_branch = first.follows(*TO_A_BRANCH) or (has_landed and not first.follows("for"))
    preferred = ["base", "milestone"] if wants_branch else ["milestone", "base"] if is_version else []
    return next((field for field in preferred if field in readings), readings[0] if readings else "about")


def bind_people(sentence: Sentence, names: Names, defaults: Defaults) -> None:
    _admit_logins(sentence, names)
    for token in sentence.having(Role.HIS):  # "ana's PRs that wait on her"
        person = next((other for other in sentence.nearest(token) if PERSON in other.values), None)
        if person and sentence.beside(token, -1).detail == "wait":
            token.role, token.values = Role.VALUE, person.values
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
        is_awaited = before.detail in ("wait", "request", "assign") and token.lead[-1:] in (("on",), ("for",), ("to",))
        acts = is_awaited or bool(after.verb and after.verb.doer and token.lead[-1:] in (("did",), ("has",), ("does",)))
        is_listed = any(PERSON in sentence.beside(token, step, LINKS).values for step in (-1, 1))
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
    if after.detail == "wait" and (owns or after.text.lower().startswith("owe")):  # "ana's review pile"
        return "review-requested", [after, *(word for word in [sentence.beside(after, 1)] if word.detail == "review")]
    if after.detail == "review" and first.follows("need", "needs", "needing"):
        after.detail = "wait"
        return "review-requested", [after]
    if before.verb and before.verb.by and _is_passive(before, first) and not owns:
        return before.verb.by, [before]
    if after.verb and after.verb.doer and not first.follows("by", "from", "of"):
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
    return "author" if owns or first.follows("by", "from", "of") else "", []


def _is_passive(verb: Token, person: Token) -> bool:
    """ "Merged by ana", "an ACK from ana" and "assigned to ana"; but what is "merged from ana" is hers."""
    assert verb.verb
    return (
        person.follows("by")
        or verb.text.lower() in ("involving", "involve", "involves")
        or (person.follows("from", "to", "of") and not verb.verb.date)
    )


def _active_field(sentence: Sentence, person: Token, verb: Token, owns: bool) -> tuple[str, list[Token]]:
    """In "ana's merged PRs" and "ana merged PR count", the verb describes the PRs, which are hers."""
    assert verb.verb
    if not verb.verb.date:
        is_adjective = sentence.beside(verb, 1).role in NOUNS and owns
        return ("author", []) if is_adjective else (verb.verb.doer, [verb])
    is_subject = person.follows("did", "has", "does", "that", "was") or sentence.beside(person, -1).role in NOUNS
    is_passive = verb.follows("is", "are", "was", "were", "got", "get", "have", "had", "been")
    if owns or is_passive or not is_subject:
        return "author", []
    return ("closed-by" if verb.text.lower() == "close" else verb.verb.doer), [verb]


def bind_other_pulls(sentence: Sentence, others: list[str]) -> None:
    """ "Replaces #12", "merged before #12", "the same author as #12". `others` are the PRs that stand in it."""
    for token in sentence.having(Role.CONDITION):  # the same day as another PR, not as its own opening
        if others and token.detail == "is:merged-same-day":
            token.role, token.expr = Role.SAME_DAY, None
            sentence.tokens.insert(sentence.tokens.index(token), Token(Role.VERB, "merged", "merge"))
    for token, other in zip(sentence.having(Role.PULL_NAMED), others, strict=False):
        before = sentence.beside(token, -1)
        link = next((cue for cue in sentence.nearest(token) if cue.cue and cue.cue.type is Type.PULL), None)
        sign, _, field = re.sub(r"=(?=\w)", "|", before.detail).partition("|")
        if before.role is Role.COMPARISON and field:
            field = (_dated_by(sentence, token) or "merged") if field == "date" else field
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
        elif (same := next(sentence.having(Role.SAME_DAY), None)) and (day := _dated_by(sentence, same)):
            token.become(Versus(day, "=", other))
            sentence.drop(same, *sentence.having(Role.AND))


def _dated_by(sentence: Sentence, token: Token) -> str:
    return next((word.verb.date for word in sentence.nearest(token) if word.verb and word.verb.date), "")


def opposite(link: str) -> str:
    """A link's two rows stand together in the table, the active one first."""
    links = [key for key, row in FIELDS.items() if row.type is Type.PULL]
    return links[links.index(link) ^ 1]
