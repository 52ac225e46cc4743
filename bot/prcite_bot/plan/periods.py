"""Stretches of time in a question: "in 2023", "since March", "last 30 days", "between May and July 2024"."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from prcite_index.query.figures import STEP_LENGTHS, start_of
from prcite_index.store.catalog import Catalog

COUNTS = {
    "a": 1, "an": 1, "one": 1, "single": 1, "two": 2, "couple": 2, "three": 3, "few": 3, "four": 4, "five": 5,
    "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10, "twelve": 12, "dozen": 12, "fifteen": 15, "twenty": 20,
    "thirty": 30, "fifty": 50, "sixty": 60, "ninety": 90, "hundred": 100, "thousand": 1000,
}  # fmt: skip

_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "last": 4}
_UNITS = STEP_LENGTHS | {"hour": relativedelta(hours=1)}
_MONTH, _UNIT, _COUNT = "|".join([*_MONTHS, "sept"]), "|".join(_UNITS), rf"\d{{1,3}}|{'|'.join(COUNTS)}"
_YEAR, _DAY = r"(?:19[89]|20\d)\d", r"\d\d?(?:st|nd|rd|th)?\b"
_OF_YEAR = rf"(?:,? (?:of )?{_YEAR})?"
_PART = rf"(?:the )?(?P<ordinal>{'|'.join(_ORDINALS)}) (?P<part>half|quarter)"
_POINT = (
    rf"(?:(?:the )?(?:start|beginning|end) of )?(?:the (?:year|month)(?: of)? |(?:calendar )?year |the )?"
    rf"(?:{_YEAR}[-/]\d\d?(?:[-/]\d\d?)?(?!\d)|[qh][1-4]{_OF_YEAR}|{_YEAR}[ -]?[qh][1-4]"
    rf"|{re.sub(r'[?]P<[a-z]+>', '?:', _PART)}(?: of)? {_YEAR}"
    rf"|(?:{_DAY} (?:of )?)?(?:{_MONTH})\b\.?(?: (?:the )?{_DAY})?{_OF_YEAR}|{_YEAR}(?: (?:{_MONTH}|year)\b)?"
    rf"|today|yesterday|(?:last|past|previous) (?:{_COUNT})(?: of)? (?:{_UNIT})s?"
    rf"|(?:this|last|past|previous) (?:{_UNIT})|(?:{_COUNT}) (?:{_UNIT})s? ago)"
)
# Which side of the time is meant, and whether the time itself is inside.
_SIDES = {
    "since": ">=", "on or after": ">=", "in or after": ">=", "starting": ">=", "starting from": ">=",
    "starting in": ">=", "no earlier than": ">=", "after": ">", "later than": ">", "newer than": ">", "post": ">",
    "before": "<", "prior to": "<", "earlier than": "<", "older than": "<", "pre": "<", "until": "<=", "till": "<=",
    "til": "<=", "up to": "<=", "up until": "<=", "through": "<=", "by": "<=", "on or before": "<=",
    "in or before": "<=", "since before": ">=",
    "no later than": "<=", "more than": "<=", "over": "<=", "at least": "<=", "less than": ">=", "under": ">=",
}  # fmt: skip
_ONLY_WITH_AGO = ("more than", "over", "at least", "less than", "under")
_ENDINGS = {
    "or later": ">=", "and later": ">=", "or after": ">=", "and after": ">=", "onwards": ">=", "onward": ">=",
    "or newer": ">=", "to now": ">=", "until now": ">=", "till now": ">=", "to date": ">=", "and now": ">=",
    "or earlier": "<=", "and earlier": "<=", "or before": "<=", "or older": "<=",
}  # fmt: skip
_WORDS = "|".join(sorted([*_SIDES, "between", "from", "in", "during", "on", "at", "as of", "within"], key=len)[::-1])
_PERIOD = re.compile(
    rf"(?<![\w./#-])(?:(?P<word>{_WORDS})[ -])?(?P<first>{_POINT}|(?:the )?{_DAY}(?=(?: ?[-–] ?| to | and ){_DAY}"
    rf" (?:of )?(?:{_MONTH})))"
    rf"(?:(?: (?P<joiner>and|or|to|through|thru|until|till?|up to) | ?(?:[-–]|\.\.|->) ?)"
    rf"(?P<last>{_POINT}|(?:the )?{_DAY}{_OF_YEAR})"
    rf"| (?P<ending>{'|'.join(_ENDINGS)})| (?:began|started|ended|was (?:over|out)))?"
    r"(?![\w/]|\.\d|-[a-z]|\+? (?:lines?|loc|comments|commits|files|days)\b)",
    re.I,
)
_RELATIVE = re.compile(r"(?:this|past|previous|last)(?! \w+(?: of)? \d{4})|ago|today|yesterday")


class Period(NamedTuple):
    first: date | None
    last: date | None
    span: tuple[int, int]
    word: str  # the preposition
    days_back: int | None = None  # for "the last 30 days"


def newest_day(catalog: Catalog, today: date) -> date:
    """The day on which the data ends."""
    return date.fromisoformat(as_of[:10]) if (as_of := catalog.as_of()) else today


def find_periods(text: str, today: date, newest: date) -> Iterator[Period]:
    """A "last month" counts from today, but "March" is the latest March that the data, which ends at `newest`, has."""
    position = 0
    while found := _PERIOD.search(text, position):
        try:
            period = _read(found, today, min(today, newest))
        except (ValueError, OverflowError):  # the 31st of February stays in the text, and is not understood
            period = None
        position = period.span[1] if period else found.end()
        if period:
            yield period


def _read(found: re.Match[str], today: date, newest: date) -> Period | None:
    word, first, last = ((found[name] or "").lower() for name in ("word", "first", "last"))
    if first in _MONTHS and not word and not last and (len(first) == 3 or first == "march"):
        return None  # "may" and "march" are verbs too
    if first in _MONTHS and len(first) == 3 and word in ("by", "from") and not last:
        return None  # and Jan and Jun are people
    start, end = found.span()
    first, last = _completed(first, last)
    days = _days(last, today, newest) if last else None
    is_pair = (found["joiner"] or "").lower() in ("and", "or") and word != "between"
    low, high = _days(first, today, days[1] if days else newest)
    if days and is_pair:  # two separate stretches
        return Period(low, high, (start, found.end("first")), word)
    if days:
        return Period(min(low, days[0]), max(high, days[1]), (start, end), word)
    side = _ENDINGS.get((found["ending"] or "").lower()) or _SIDES.get(word, "")
    if word in _ONLY_WITH_AGO and "ago" not in first:
        side = ""
    if "ago" in first and side:
        low = high = _days(f"past {first.removesuffix(' ago')}", today, today)[0]
    if word == "from" and low == high and not side:
        side = ">="
    one = timedelta(1)
    ends = {">=": (low, None), ">": (high + one, None), "<": (None, low - one), "<=": (None, high), "": (low, high)}
    days_back = (today - low).days if high == today and not side and re.search("last|past", first) else None
    return Period(*ends[side], (start, end), word, days_back)


def _completed(first: str, last: str) -> tuple[str, str]:
    """In "March 1-7" and "1 to 7 March", each end lends the other its month."""
    month = re.search(_MONTH, f"{first} {last}")
    if not month:
        return first, "" if re.fullmatch(rf"(?:the )?{_DAY}{_OF_YEAR}", last) else last
    first, last = (
        f"{month[0]} {end}" if re.fullmatch(rf"(?:the )?{_DAY}{_OF_YEAR}", end) else end for end in (first, last)
    )
    return first, last


def _days(point: str, today: date, newest: date) -> tuple[date, date]:
    """The first day and the last. Without a year, the latest such time that has begun by `newest`."""
    edge = re.match(r"(?:the )?(start|beginning|end) of ", point)
    rest = point[edge.end() :] if edge else point
    start, after = _relative(rest, today) if _RELATIVE.search(rest) else _named(rest, newest)
    last = after - timedelta(1)
    if edge:
        return (last, last) if edge[1] == "end" else (start, start)
    return start, last


def _relative(point: str, today: date) -> tuple[date, date]:
    tomorrow = today + timedelta(1)
    found = re.fullmatch(rf"(the )?(this|last|past|previous)? ?({_COUNT})?(?: of)? ?({_UNIT})s?( ago)?", point)
    if not found:
        return (today, tomorrow) if "today" in point else (today - timedelta(1), today)
    article, which, written, unit, ago = found.groups()
    count = COUNTS.get(written) or int(written or 1)
    if not ago and (written or which == "past" or (article and which == "last")):
        return today - _UNITS[unit] * count, tomorrow
    start = start_of(unit, today) - _UNITS[unit] * (0 if which == "this" else count)
    return start, start + _UNITS[unit]


def _named(point: str, newest: date) -> tuple[date, date]:
    if iso := re.search(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?", point):
        start = date(int(iso[1]), int(iso[2]), int(iso[3] or 1))
        return start, start + _UNITS["day" if iso[3] else "month"]
    if spelt := re.search(_PART, point):
        number = min(_ORDINALS[spelt["ordinal"]], 2 if spelt["part"] == "half" else 4)
        point = f"{spelt['part'][0]}{number}{point[spelt.end() :]}"
    year, day = re.search(_YEAR, point), re.search(r"(?<![\dqh])\d\d?(?!\d)", point)
    if part := re.search(r"(?<![a-z])([qh])([1-4])", point):
        months = 3 if part[1] == "q" else 6
        month, length = months * (int(part[2]) - 1) + 1, relativedelta(months=months)
    elif named := re.search(_MONTH, point):
        month, length = _MONTHS[named[0][:3]], _UNITS["day" if day else "month"]
    else:
        month, length = 1, _UNITS["year"]
    start = date(int(year[0]) if year else newest.year, month, int(day[0]) if day else 1)
    if not year and start > newest:
        start -= _UNITS["year"]
    return start, start + length
