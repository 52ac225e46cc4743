"""Bind each number, length of time and date in a question to its field."""

import math
import re

from prcite_bot.plan.lexicon import Role, keys_by_word
from prcite_bot.plan.sentence import LINKS, NOUNS, OPEN, Defaults, Sentence
from prcite_bot.plan.tokens import Token
from prcite_index.query.expr import Between, Is, atoms
from prcite_index.query.fields import FIELDS, Type

_CHANGED = ("path", "size", "files", "additions", "deletions")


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
        units = (unit, before) if is_bounded or (before.cue and set(token.lead) <= {"of", "is"}) else (unit,)
        named = next((other for other in units if _counted(other)), None)
        if field := (named and _counted(named)) or token.detail or (defaults.number if is_bounded else ""):
            sentence.drop(*filter(None, [named]))
            field = _kind_of_lines(sentence, token) if field == "size" else field
            _bound(sentence, token)
            low, high = token.low and math.ceil(token.low), token.high and math.floor(token.high)
            token.become(Between(field, None if low is None else int(low), None if high is None else int(high)))


def take_expected(sentence: Sentence) -> tuple[int | None, int | None] | None:
    """The number of PRs that a yes-or-no question names: "has ana more than 10 open PRs?"."""
    for token in sentence.having(Role.NUMBER):
        if sentence.beside(token, 1, (Role.CONDITION, Role.VERB)).role in NOUNS:
            sentence.drop(token)
            return None if token.low is None else math.ceil(token.low), None if token.high is None else int(token.high)
    return None


def _kind_of_lines(sentence: Sentence, token: Token) -> str:
    """ "Added 300 lines" counts no removed ones."""
    for verb in (sentence.beside(token, -1), sentence.beside(token, 1)):
        if field := keys_by_word("lines").get(verb.text.lower()):
            sentence.drop(verb)
            return field
    return "size"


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
    before, after = sentence.beside(token, -1), sentence.beside(token, 1)
    if before.expr == OPEN and before.follows("was", "were"):
        return "", []  # they may have been merged or closed since
    if token.detail == "age" or before.expr == OPEN:
        return "age", []
    field = ""
    for other in (before, after):
        if other.verb and other.verb.takes:  # "a day to merge" is no wish
            field, other.lead = other.verb.takes, tuple(word for word in other.lead if word != "to")
    return field, []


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
        field = "merged" if before.detail == "backports" and not verb else field
        earlier = sentence.beside(token, -1, LINKS)
        if earlier in dates and isinstance(earlier.expr, Between) and (not verb or earlier is not before):
            field = earlier.expr.field
        elif (
            verb is before and period.word in ("until", "till", "til") and sentence.beside(before, -1).role is Role.NOT
        ):
            sentence.drop(sentence.beside(before, -1))  # "not merged until 2025" is "merged in 2025"
            low = _start_of_last_step(token)
        elif period.word in ("until", "till", "til") and token.follows("took", "take", "waited"):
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
    has_object = any(atom.field in _CHANGED for one in sentence.tokens if one.expr for atom in atoms(one.expr)) or any(
        one.detail in _CHANGED for one in sentence.having(Role.CUE)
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
    describes_pulls = token.period.word == "from" or (not token.period.word and after.role in (*NOUNS, Role.CONDITION))
    is_free = later and later[0] not in dates and not any(other in dates for other in later[1:2])
    if is_free and sentence.beside(later[0], -1).role is not Role.NOT and not describes_pulls:
        return later[0]
    return None


def _binds_backlog(sentence: Sentence, token: Token) -> bool:
    """ "Open on 1 January" is of that day; "were open in 2020" could be several things."""
    assert token.period
    state = next((other for other in sentence.nearest(token) if other.expr == OPEN), None)
    earlier = sentence.beside(token, -1, LINKS).expr
    if isinstance(earlier, Is) and earlier.field == "open-on" and token.period.first == token.period.last:
        token.become(Is("open-on", str(token.period.last)))
        return True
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
