"""Stretches of time in a question: "in 2023", "since March", "last 30 days", "between May and July 2024"."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_MONTH = "|".join([*_MONTHS, "sept"])
_COUNTS = {
    "a": 1,
    "one": 1,
    "two": 2,
    "couple": 2,
    "three": 3,
    "few": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "ten": 10,
    "twelve": 12,
}
UNITS = {
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_UNIT, _COUNT, _YEAR, _DAY = "|".join(UNITS), rf"\d{{1,3}}|{'|'.join(_COUNTS)}", r"20\d\d", r"\d\d?(?:st|nd|rd|th)?"
_POINT = (
    rf"{_YEAR}-\d\d(?:-\d\d)?|[qh][1-4](?: (?:of )?{_YEAR})?|{_YEAR} q[1-4]|(?:{_DAY} (?:of )?)?(?:{_MONTH})\b"
    rf"(?: {_DAY}\b)?(?:,? (?:of )?{_YEAR})?"
    rf"|(?:year )?{_YEAR}|today|yesterday|(?:the )?(?:last|past|previous) (?:{_COUNT})(?: of)? (?:{_UNIT})s?"
    rf"|(?:the )?(?:this|last|past|previous) (?:{_UNIT})|(?:{_COUNT}) (?:{_UNIT})s? ago"
)
_RELATIVE = re.compile("this|last|past|previous|ago|day")
_PERIOD = re.compile(
    rf"(?<![\w./-])(?:(?P<word>between|from|since|after|before|until|prior to|in|during|on|for|of|over"
    rf"|within) )?(?P<first>{_POINT})"
    rf"(?:(?: (?P<joiner>and|or|to|through|until) | ?[-–] ?)(?P<last>{_POINT}))?(?![\w/]|\.\d)"
    rf"|\b(?P<age>older|newer|more|less) than (?P<count>{_COUNT}) (?P<unit>{_UNIT})s?(?: old| ago)?",
    re.I,
)


class Stretch(NamedTuple):
    start: date | None
    end: date | None  # excluded
    span: tuple[int, int]


def find_periods(text: str, today: date, newest: date) -> Iterator[Stretch]:
    """A "last month" counts from today, but "March" is the latest March that the data, which ends at `newest`, has."""
    for found in _PERIOD.finditer(text):
        if found["age"]:
            edge = today - UNITS[found["unit"].lower()] * _count(found["count"])
            older = found["age"].lower() in ("older", "more")
            yield Stretch(None if older else edge, edge if older else None, found.span())
            continue
        word, first, last = (found["word"] or "").lower(), found["first"].lower(), (found["last"] or "").lower()
        if first in _MONTHS and not word and not last and (len(first) == 3 or first == "march"):
            continue  # "may" and "march" are verbs too
        try:
            start, end = _days(first, today if _RELATIVE.search(first) else min(today, newest))
            if last:
                later, last_end = _days(last, today if _RELATIVE.search(last) else min(today, newest))
                if found["joiner"] in ("and", "or") and word != "between" and later != end:
                    continue  # two separate stretches
                end = last_end
                start = (
                    _days(first, end - timedelta(1))[0] if not re.search(r"\d{4}|last|past|ago|day", first) else start
                )
        except ValueError:  # the 31st of February stays in the text, and is reported as not understood
            continue
        if word == "since" and not last:
            yield Stretch(start, None, found.span())
        elif word == "after":
            yield Stretch(end, None, found.span())
        elif word in ("before", "prior to", "until"):
            yield Stretch(None, end if word == "until" else start, found.span())
        else:
            yield Stretch(start, end, found.span())


def _count(written: str) -> int:
    return _COUNTS.get(written.lower()) or int(written)


def _days(point: str, today: date) -> tuple[date, date]:
    """The first day, and the day after the last. Without a year, the latest such time that has begun."""
    tomorrow = today + timedelta(1)
    if point in ("today", "yesterday"):
        return (today, tomorrow) if point == "today" else (today - timedelta(1), today)
    if relative := re.fullmatch(rf"(the )?(this|last|past|previous)? ?({_COUNT})?(?: of)? ?({_UNIT})s?( ago)?", point):
        article, which, count, unit, ago = relative.groups()
        if not ago and (count or which == "past" or (article and which == "last")):
            return today - UNITS[unit] * _count(count or "1"), tomorrow
        start = start_of(unit, today) - UNITS[unit] * (_count(count or "1") if which != "this" else 0)
        return start, start + UNITS[unit]
    if iso := re.fullmatch(r"(\d{4})-(\d\d)(?:-(\d\d))?", point):
        start = date(int(iso[1]), int(iso[2]), int(iso[3] or 1))
        return start, start + UNITS["day" if iso[3] else "month"]
    year, day = re.search(_YEAR, point), re.search(r"(?<![\dqh])\d\d?(?!\d)", point)
    if part := re.search(r"\b([qh])([1-4])", point):
        months = 3 if part[1] == "q" else 6
        month, length = months * (int(part[2]) - 1) + 1, relativedelta(months=months)
    elif named := re.search(_MONTH, point):
        month, length = _MONTHS[named[0][:3]], UNITS["day" if day else "month"]
    else:
        month, length = 1, UNITS["year"]
    start = date(int(year[0]) if year else today.year, month, int(day[0]) if day else 1)
    start -= UNITS["year"] * (not year and start > today)
    return start, start + length


def start_of(unit: str, today: date) -> date:
    starts = {
        "week": today - timedelta(today.weekday()),
        "month": today.replace(day=1),
        "quarter": date(today.year, today.month - (today.month - 1) % 3, 1),
        "year": date(today.year, 1, 1),
    }
    return starts.get(unit, today)
