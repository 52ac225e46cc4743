"""Times that have not come yet, which a wrong clock or a placeholder puts in a dump."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec.structs import replace

from prcite_index.model.record import PullRequest, value_of

_SURELY_PAST = datetime(2026, 12, 1, tzinfo=UTC)
_CLOCK_SLACK = timedelta(days=1)  # a local time may be written with no zone
_TIMES = ("created_at", "updated_at", "merged_at", "closed_at")
_DATED_LISTS = ("comments", "code_comments", "reviews", "commits", "events")


def _horizon() -> str:
    """Later times are mistakes. A clock that runs behind must not make real ones look so."""
    return (max(datetime.now(UTC), _SURELY_PAST) + _CLOCK_SLACK).strftime("%Y-%m-%dT%H:%M:%SZ")


def latest_of(times: Iterable[str]) -> str:
    """Of those that have come; now if none has."""
    latest = _horizon()
    return max((time for time in times if time <= latest), default=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")


def without_future(pull: PullRequest) -> PullRequest:
    """A time in the future becomes unknown, or its sighting would outrank every later one."""
    if (pull.as_of or "") <= (latest := _horizon()):
        return pull
    changes: dict[str, Any] = {name: None for name in _TIMES if (value_of(getattr(pull, name)) or "") > latest}
    complete = pull.complete - changes.keys()
    for name in _DATED_LISTS:
        changes[name] = tuple(replace(one, at=None) if (one.at or "") > latest else one for one in getattr(pull, name))
    return replace(pull, **changes, complete=complete)
