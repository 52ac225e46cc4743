"""Numbers, dates and gaps as spreadsheets and data frames write them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from prcite_index.sources.dates import utc_time

DateOrder = Literal["day first", "month first"]

GAPS = frozenset({"None", "nan", "NaN", "NaT", "null", "NULL", "<NA>", "NA", "N/A", "n/a", "#N/A", "\\N", "-", "—"})

# "1.200" is no whole number unless its dot parts thousands. "1.000" may be either, and matches nothing.
_WHOLE = re.compile(
    r"""(?:'|="|(?:PR|MR)[ -]?)?[#!+]? ?(?:(?P<plain>[0-9]{1,18})(?:[.,]00?)?"""
    r"|(?![0-9]{1,3}\.000$)(?P<grouped>[1-9][0-9]{0,2}(?P<mark>[,.'’\s])(?:[0-9]{2,3}(?P=mark)){0,3}[0-9]{3})"
    r"""(?:(?!(?P=mark))[.,]00?)?)"?"""
)
_EXPONENT = re.compile(r"([1-9])[.,]([0-9]{1,9})[Ee]\+?([0-9]{1,2})")
_DECIMAL = re.compile(r"[0-9]{5,13}(?:[.,][0-9]{1,20})?")
_DAY_ZERO = datetime(1899, 12, 30)  # of Excel, LibreOffice and Google Sheets
_LAST_SERIAL = 100_000  # days; as seconds since 1970 it would be long before GitHub
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})\2((?:20)?[0-9]{2})(?![0-9]),?(.{0,30})")


def whole_number(cell: object) -> int | None:
    if type(cell) is int:
        return cell if 0 <= cell < 10**18 else None
    text = unicodedata.normalize("NFKC", str(cell)[:60]).strip()
    if (found := _EXPONENT.fullmatch(text)) and len(found[2]) == int(found[3]):  # "1.2E+03" has lost digits
        return int(found[1] + found[2])
    found = _WHOLE.fullmatch(text)
    return int(found["plain"] or re.sub(r"\D", "", found["grouped"])) if found else None


def date_order(cells: Iterable[object]) -> DateOrder | None:
    """One 20/03/2025 tells how to read the 04/03/2025 beside it."""
    dates = [found for cell in cells if isinstance(cell, str) and (found := _NUMERIC_DATE.fullmatch(cell))]
    day_first, month_first = (any(int(found[place]) > 12 for found in dates) for place in (1, 3))
    return None if day_first == month_first else "day first" if day_first else "month first"


def needs_order(cell: object) -> bool:
    return isinstance(cell, str) and bool(_NUMERIC_DATE.fullmatch(cell)) and not time_in(cell)


def time_in(cell: object, order: str | None = None) -> str | None:
    if isinstance(cell, bool) or (isinstance(cell, str) and cell[4:5] == "-"):
        return utc_time(cell)
    if _DECIMAL.fullmatch(text := str(cell).strip()) and not (len(text) == 8 and text.isdecimal()):  # 20250313
        if (number := float(text.replace(",", "."))) > _LAST_SERIAL:
            return utc_time(number)
        moment = _DAY_ZERO + timedelta(seconds=round(number * 86_400))
        return utc_time((moment.date() if number.is_integer() else moment).isoformat())
    if found := _NUMERIC_DATE.fullmatch(text):
        first, mark, second, year, clock = found.groups()
        # With dots, no country puts the month first.
        if order := date_order([text]) or order or ("day first" if mark == "." or first == second else None):
            month, day = (second, first) if order == "day first" else (first, second)
            return utc_time(f"20{year[-2:]}/{month}/{day}{clock}") if int(month) <= 12 else None
    return utc_time(text if isinstance(cell, int) else cell)
