"""The arithmetic of figures: medians and shares, rankings, and steps of time."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta

from prcite_index.query.expr import Between, Query, Step, conjuncts
from prcite_index.query.table import Numbers, Places

Values = Numbers | Places  # one for each PR, or for each name that a PR has
Measurer = Callable[[Places], Values]  # of some PRs

STEP_LENGTHS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_STEP_NAMES: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": date.isoformat,
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}
_FIGURES: dict[str, Callable[[Values], Any]] = {
    "median": lambda values: median(values.tolist()) if len(values) < _MANY else np.median(values),
    "mean": np.mean,
    "share": np.mean,
    "sum": np.sum,
    "distinct": lambda values: len(set(values.tolist())),
}
_MANY = 200  # values; a ranking has thousands of smaller groups, for which numpy's median is the slower
_NONE = np.array([], int)
_AVERAGES = ("median", "mean", "share")
_RANKED, _MOST_STEPS = 10, 60
_EASILY_READ = 36  # steps, where the question leaves their length open
_FAIR_SAMPLE = 5  # PRs; with fewer, one lucky PR would lead a ranking by an average
_LAST_DAY = "9000-01-01"  # a step beyond a mistyped year 9999 cannot be computed


class Group(NamedTuple):
    key: str
    value: float | None  # None for an average of nothing
    size: int  # PRs
    is_partial: bool = False  # a step that the question or the data cuts short

    @classmethod
    def of(cls, key: str, measure: str, values: Values) -> "Group":
        return cls(key, figure(measure, values), len(values))


def figure(measure: str, values: Values) -> float | None:
    if measure in _AVERAGES and not len(values):
        return None
    value = float(_FIGURES.get(measure, len)(values))
    return int(value) if value.is_integer() and measure not in ("mean", "share") else value


def ranked(query: Query, values: Mapping[str, Values]) -> list[Group]:
    groups = [Group.of(key, query.measure, held) for key, held in values.items()]
    if query.measure in _AVERAGES:
        groups = [group for group in groups if group.size >= _FAIR_SAMPLE] or groups
    sign = 1 if query.ascending else -1
    return sorted(groups, key=lambda group: (sign * (group.value or 0), group.key.lower()))[: query.limit or _RANKED]


def start_of(step: str, day: date) -> date:
    starts = {
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "quarter": date(day.year, day.month - (day.month - 1) % 3, 1),
        "year": date(day.year, 1, 1),
    }
    return starts.get(step, day)


def _day(text: str) -> date:
    return date.fromisoformat(min(text, _LAST_DAY))


def over_time(
    query: Query, daily: Mapping[str, Places], values_of: Measurer, first_day: Callable[[], str], last_day: str
) -> tuple[list[Group], Step]:
    """The last steps that were asked about and that the data, from `first_day` to `last_day`, reaches."""
    ranges = (part for part in conjuncts(query.where) if isinstance(part, Between) and part.field == query.by)
    asked = next(ranges, Between(""))
    first = _day(max(str(asked.low), first_day()) if asked.low else min(daily))
    last = _day(max(max(daily), min(str(asked.high or _LAST_DAY), last_day)))
    steps: tuple[Step, ...] = ("day", "week", "month", "quarter")
    step = query.step or next((step for step in steps if first + STEP_LENGTHS[step] * _EASILY_READ > last), "year")
    length, buckets = STEP_LENGTHS[step], defaultdict[date, list[Places]](list)
    for day, places in daily.items():
        buckets[start_of(step, _day(day))].append(places)
    starts = [start_of(step, last)]
    while len(starts) < _MOST_STEPS and starts[0] > first:
        starts.insert(0, starts[0] - length)
    return [
        Group.of(_STEP_NAMES[step](start), query.measure, values_of(np.concatenate([_NONE, *buckets[start]])))._replace(
            is_partial=(bool(asked.low) and start < first) or start + length > last + timedelta(1)
        )
        for start in starts
    ], step


def backlog(query: Query, changes: Mapping[str, int], last_day: str) -> tuple[list[Group], Step]:
    """How many were open at the end of each step. `changes` has each day's openings less its endings."""
    groups, step = over_time(query, dict.fromkeys(changes, _NONE), np.asarray, lambda: min(changes), last_day)
    start, levels = start_of(step, _day(max(*changes, last_day))), []
    for back in reversed(range(len(groups))):
        end = (start + STEP_LENGTHS[step] * (1 - back)).isoformat()
        levels.append(sum(change for day, change in changes.items() if day < end))
    return [group._replace(value=level, size=level) for group, level in zip(groups, levels, strict=True)], step
