"""A count over time."""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from statistics import fmean

from dateutil.relativedelta import relativedelta

from prcite_bot.plan.periods import UNITS, start_of
from prcite_bot.plan.tally_words import OPEN, Step
from prcite_bot.present.model import Chart, Line, Note
from prcite_bot.present.phrasing import short
from prcite_bot.present.restating import VERBS
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Filter, TimeField

_MOST_STEPS = 60
_EASILY_READ = 36  # steps, where the question leaves their length open
_LABELS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": date.isoformat,
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


class Figures(Note):
    """A chart's points in words. Discord sets them as a table."""


def trend(wanted: Filter, field: TimeField, step: Step, what: str, catalog: Catalog) -> tuple[list[Line], Chart] | None:
    """`what` is the number of PRs with the restated filter. None if no PR has the date."""
    if not (daily := {date.fromisoformat(day): count for day, count in catalog.daily(wanted, field)}):
        return None
    first, last = _covered(wanted, field, min(daily), max(daily), catalog)
    fitting = (unit for unit in ("day", "week", "month", "quarter") if first + UNITS[unit] * _EASILY_READ > last)
    unit = next(fitting, "year") if step == "any" else step
    counts = Counter[date]()
    for day, count in daily.items():
        counts[start_of(unit, day)] += count
    starts = _starts(start_of(unit, first), last, UNITS[unit])
    shown, label = starts[-_MOST_STEPS:], _LABELS[unit]
    is_bounded = any(period.field == field and period.start for period in wanted.periods)
    cut = {0: is_bounded and first > shown[0]}
    cut[len(shown) - 1] = cut.get(len(shown) - 1, False) or last + timedelta(1) < shown[-1] + UNITS[unit]
    chart = Chart(
        "trend",
        f"{what}, by {unit}" + f" {VERBS[field]}" * (VERBS[field] not in what),
        tuple((label(start), counts[start]) for start in shown),
        frozenset(place for place, is_cut in cut.items() if is_cut),
    )
    peak, where = max(starts, key=counts.__getitem__), {"day": "on", "week": "in the week of"}.get(unit, "in")
    most = f"Of the {short(what, 260)}, the most were {VERBS[field]} {where} {label(peak)} ({counts[peak]:,})"
    whole = [count for place, (_, count) in enumerate(chart.points) if place not in chart.partial]
    span = f"the {'last ' * (shown != starts)}{len(whole)} {'whole ' * bool(chart.partial)}{unit}s"
    average = f"; the average of {span} is {fmean(whole):,.{int(fmean(whole) < 10)}f}" if len(whole) > 1 else ""
    lines: list[Line] = [Note(f"{most}{average}."), Figures(chart.figures)]
    if wanted.outcomes and wanted.outcomes <= OPEN:
        lines.append(Note("These are the PRs that are open now, not those that were open then."))
    return lines, chart


def _data_end(wanted: Filter, catalog: Catalog) -> date:
    return date.fromisoformat((catalog.as_of(wanted.repos) or date.min.isoformat())[:10])


def _covered(wanted: Filter, field: TimeField, first: date, last: date, catalog: Catalog) -> tuple[date, date]:
    """The days that were asked about and that the dumps reach. Outside them a zero would be no fact."""
    period = next((period for period in wanted.periods if period.field == field), None)
    if period and period.start:
        earliest = min(day for day, _ in catalog.daily(Filter(wanted.repos), field))
        first = date.fromisoformat(max(period.start, earliest))
    asked_end = date.fromisoformat(period.end) - timedelta(1) if period and period.end else date.max
    return first, max(last, min(asked_end, _data_end(wanted, catalog)))


def _starts(first: date, last: date, length: relativedelta) -> list[date]:
    starts = [first]
    while starts[-1] + length <= last:
        starts.append(starts[-1] + length)
    return starts
