"""A condition in words, and all that the asker should know of how it was applied."""

import calendar
import re
from collections.abc import Mapping
from datetime import date, timedelta

from prcite_bot.present.model import Line, Note
from prcite_bot.present.phrasing import on_day, short
from prcite_bot.present.wording import plural
from prcite_index.query.execute import Result, Stranger
from prcite_index.query.expr import And, Between, Expr, Has, Is, Not, Or, Versus, atoms, conditions_of, conjuncts
from prcite_index.query.fields import FIELDS, ISSUE, REASONS, Type
from prcite_index.query.spans import Resolved

Spans = Mapping[str, Resolved]

_MERGED, _CLOSED = Has("is:merged"), Has("is:closed")
_UNLANDED = (Has("is:closed"), Not(_MERGED))
_ADJECTIVES: dict[Expr, str] = {
    Has("is:open"): "open", _MERGED: "merged", Not(_MERGED): "unmerged", Has("is:closed"): "merged or closed",
    Has("is:draft"): "draft", Not(Has("is:draft")): "non-draft", Has("is:unanswered"): "unanswered",
}  # fmt: skip
_COMPARED = {
    Type.DATE: {"<": "before", "=": "on the same day as", ">": "after"},
    Type.NUMBER: {"<": "fewer", "=": "as many", ">": "more"},
}
_LINKED = {
    "backported-in": ("with a landed backport", "with no landed backport"),
    "backports": ("backporting another", "not backporting another"),
    "reverted-by": ("reverted wholly or in part", "with no landed revert"),
    "reverts": ("reverting another", "not reverting another"),
}
_MEANINGS = {
    "is:ready": "Ready means open, not a draft, and ACKed or approved on its latest push, with no NACK, request for"
    " changes, conflict, failing check, blocking label or open dependency in the data.",
    "is:waiting-on-author": "That means conflicts, failing checks, a label that says so, or a request for changes or"
    " a review comment with no push or reply since.",
    "reason:duplicate": "This goes by the reason that it was closed with, and not by what its comments say.",
    "linked:pr": "That means a PR in the data, open or not, that says it closes the issue.",
    "about": "This is approximate: it goes by the words in titles and descriptions.",
    **dict.fromkeys(_LINKED, "This goes by what PRs, their comments and any clone say of each other."),
}
_NO_SPANS: Spans = {}
_ORDER = list(FIELDS)
_LONGEST = 260  # characters, so that a first line has room for it


def describe(where: Expr, count: int = 0, spans: Spans = _NO_SPANS) -> str:
    """Such as "open PRs labelled bug", to follow a number."""
    parts = sorted(conjuncts(where), key=lambda part: _ORDER.index(next(atoms(part)).field))
    dated = {part.field for part in parts if isinstance(part, Between | Versus)}
    before, ending, noun = [], [], noun_of(where)
    if ISSUE in parts:
        has_reason = any(isinstance(part, Has) and part.field in REASONS for part in parts)
        before = ["closed"] if _CLOSED in parts and not (has_reason or "closed" in dated) else []
        parts = [part for part in parts if part not in (ISSUE, _CLOSED)]
    if set(_UNLANDED) <= set(parts):
        parts = [part for part in parts if part not in _UNLANDED]
        before, ending = [] if "closed" in dated else ["closed"], ["with no merge recorded"]
    before += [
        _ADJECTIVES[part] for part in parts if part in _ADJECTIVES and not (part == _MERGED and "merged" in dated)
    ]
    after = [phrase(part, spans) for part in parts if part not in _ADJECTIVES] + ending
    if ISSUE in conjuncts(where):  # "closed as completed in 2025"
        follows = zip(["", *after], after, strict=False)
        after = [words.removeprefix("closed ") if last.startswith("closed ") else words for last, words in follows]
    conditions = (", " if len(after) > 2 else " and " if _are_alike(parts) else " ").join(after)
    if re.match("either (?!with)", conditions):
        conditions = f"that {'is' if count == 1 else 'are'} {conditions}"
    words = [", ".join(before), noun if count == 1 else f"{noun}s", conditions or ("" if before else "in the index")]
    return short(worded_for(where, " ".join(filter(None, words))), _LONGEST)


def noun_of(where: Expr) -> str:
    return "issue" if ISSUE in conjuncts(where) else "PR"


def worded_for(where: Expr, words: str) -> str:
    """No issue is merged."""
    return words.replace(FIELDS[_CLOSED.field].says, "closed") if ISSUE in conjuncts(where) else words


def _are_alike(parts: list[Expr]) -> bool:
    fields = [next(atoms(part)).field for part in parts if part not in _ADJECTIVES]
    return len(set(fields)) < len(fields)


def phrase(expr: Expr, spans: Spans = _NO_SPANS) -> str:
    """To follow "PRs"."""
    match expr:
        case And(items) if set(items) == set(_UNLANDED):
            return "closed with no merge recorded"
        case And(items):
            return " and ".join(phrase(item, spans) for item in items)
        case Or(items):
            return _alternatives(items, spans)
        case Has(key) | Not(Has(key)) if key in _LINKED:
            return _LINKED[key][isinstance(expr, Not)]
        case Not(Has(key)) if FIELDS[key].type is not Type.FLAG:
            return (
                FIELDS[key].says.format("nobody") if FIELDS[key].type is Type.PERSON else f"with no {FIELDS[key].noun}"
            )
        case Not(item):
            inner = phrase(item, spans)
            if isinstance(item, And | Or):
                return f"not ({inner})"
            return f"without {inner.removeprefix('with ')}" if inner.startswith("with ") else f"not {inner}"
        case Is("release", value) if value in spans:
            return _between_versions(spans[value])
        case _:
            return _atom(expr)


def _alternatives(items: tuple[Expr, ...], spans: Spans) -> str:
    values = [item for item in items if isinstance(item, Is)]
    if len(values) == len(items) and len({item.field for item in values}) == 1:
        says = FIELDS[values[0].field].says
        return says.format(('" or "' if '"{}"' in says else " or ").join(item.value for item in values))
    sides = [
        f"({phrase(item, spans)})" if isinstance(item, And) and len(items) > 2 else phrase(item, spans)
        for item in items
    ]
    return f"either {' or '.join(sides)}"


def _atom(atom: Is | Between | Has | Versus) -> str:
    field = FIELDS[atom.field]
    match atom:
        case Is(value=value):
            return field.says.format(value)
        case Between() if field.type is Type.DATE:
            return field.says.format(period(atom))
        case Between():
            return field.says.format(_amount(atom, field.unit))
        case Versus(sign=sign, pull=pull, theirs=theirs) if field.type is Type.DATE:
            event = f"{pull} was {FIELDS[theirs].says.format('').strip()}" if theirs else pull
            return field.says.format(f"{_COMPARED[field.type][sign]} {event}")
        case Versus(sign=sign, pull=pull) if field.type is Type.NUMBER:
            amount = field.says.format(f"{_COMPARED[field.type][sign]} {field.unit}s")
            return f"{amount} {'as' if sign == '=' else 'than'} {pull}"
        case Versus(pull=pull):
            return f"with the same {field.noun} as {pull}"
    if field.type is Type.FLAG:
        return field.says
    return field.says.format("someone") if field.type is Type.PERSON else f"with any {field.noun}"


def period(days: Between) -> str:
    first, last = str(days.low or ""), str(days.high or "")
    if not first:
        return f"before {date.fromisoformat(min(last, '9999-12-30')) + timedelta(1)}"
    if not last:
        return f"since {first}"
    if (first, last) == (f"{first[:4]}-01-01", f"{first[:4]}-12-31"):
        return f"in {first[:4]}"
    if first[8:] == "01" and last == f"{first[:8]}{calendar.monthrange(int(first[:4]), int(first[5:7]))[1]}":
        return f"in {first[:7]}"
    return f"on {first}" if first == last else f"from {first} to {last}"


def _amount(amount: Between, unit: str) -> str:
    """With the round number, which is the one that was asked with."""
    low, high = (None if end is None else int(end) for end in (amount.low, amount.high))
    if low is not None and high is not None:
        return plural(low, unit) if low == high else f"{low:,} to {plural(high, unit)}"
    if low is not None:
        return (
            f"more than {plural(low - 1, unit)}"
            if low > 1 and (unit == "day" or low % 5 == 1)
            else f"at least {plural(low, unit)}"
        )
    assert high is not None
    return (
        f"fewer than {plural(high + 1, unit)}" if high % 5 == 4 and unit != "hour" else f"at most {plural(high, unit)}"
    )


def _between_versions(span: Resolved) -> str:
    where = f"{'on' if span.stop in span.history.tags.branches else 'in'} {short(span.stop.name)}"
    where += "" if span.asked.start else f" (tagged{on_day(span.stop.at)})"
    return f"{where} and not in {short(span.start.name)}" if span.start else f"{where}, the first release"


def silence(key: str, count: int, noun: str) -> str:
    if key == "is:merged":
        return f"the data doesn't say whether {plural(count, 'PR')} landed"
    return f"the data lacks the {FIELDS[key].noun} for {plural(count, noun)}"


def no_such(stranger: Stranger) -> str:
    field = FIELDS[stranger.atom.field]
    noun = (
        "login"
        if field.type is Type.PERSON
        else {"label": "label", "prefix": "title prefix"}.get(field.key, field.noun)
    )
    nearest = f"; the nearest is {short(stranger.nearest, 50)}" if stranger.nearest else ""
    return f'There is no {noun} "{short(stranger.atom.value, 50)}" in the data{nearest}.'


def caveats(result: Result) -> list[Line]:
    noun = noun_of(result.query.where)
    first, *rest = [silence(key, count, noun) for key, count in result.lacking.items()] or [""]
    gaps = [first, *(gap.removeprefix("the data lacks ") if "lacks" in first else gap for gap in rest)]
    notes = [f"This may be off: {' and '.join(filter(None, [', '.join(gaps[:-1]), gaps[-1]]))}."] if first else []
    named = [atom for expr in conditions_of(result.query) for atom in atoms(expr)]
    start = max(
        (str(atom.low or "") for atom in named if isinstance(atom, Between) and isinstance(atom.low, str)), default=""
    )
    for repo in result.repositories:
        since = (repo.sync.since or "")[:10] if repo.sync else ""
        if start < since:
            notes.append(f"This may be off: {repo.name} was synced without the {noun}s last updated before {since}.")
    notes += dict.fromkeys(_MEANINGS[atom.field] for atom in named if atom.field in _MEANINGS)
    for span in result.spans.values():
        if span.unnamed:
            notes.append(
                f"Besides, {plural(span.unnamed, 'commit')} there {'names' if span.unnamed == 1 else 'name'} no PR."
            )
    return [*map(Note, notes), *rebuild_note(result)]


def rebuild_note(result: Result) -> list[Line]:
    if not result.awaits_rebuild:
        return []
    return [Note("An older prcite built this index. `prcite rebuild` may fill that in; `index` and `serve` do it too.")]
