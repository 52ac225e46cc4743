"""Times as pages and exports write them."""

from datetime import UTC, datetime

from dateutil import parser

_MILLISECONDS_FROM = 10**11  # as seconds this is the year 5138; pandas writes milliseconds
_DEFAULTS = datetime(2001, 1, 1), datetime(2002, 2, 2)


def utc_time(raw: object) -> str | None:
    """ISO 8601 in UTC; the day alone if there is no time; None if the day cannot be told."""
    try:
        if isinstance(raw, int | float) and not isinstance(raw, bool):
            moment = datetime.fromtimestamp(raw / 1000 if raw > _MILLISECONDS_FROM else raw, UTC)
        elif not isinstance(raw, str) or len(raw) > 60:
            return None
        elif raw[4:5] == "-":
            moment = datetime.fromisoformat(raw.removesuffix(" UTC"))
        else:
            # "Nov 12" has no year and "01/02/2024" no sure month: both parse differently the second time.
            moment = parser.parse(raw, default=_DEFAULTS[0], ignoretz=True)
            if moment != parser.parse(raw, default=_DEFAULTS[1], ignoretz=True, dayfirst=not raw[:4].isdigit()):
                return None
        moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError, OSError):
        return None
    if moment.year < 2005:  # Go writes a missing time as the year 1
        return None
    if isinstance(raw, str) and len(raw) == 20 and raw[4::3] == "--T::Z":  # GitHub's own form is the one wanted
        return raw
    return (
        moment.date().isoformat()
        if isinstance(raw, str) and ":" not in raw
        else f"{moment.isoformat(timespec='seconds')}Z"
    )
