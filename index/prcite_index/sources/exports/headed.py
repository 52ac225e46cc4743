"""Rows of cells under a header, from a CSV file or a sheet. Each becomes an object, and is read like any export."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from prcite_index.model.text import squash
from prcite_index.sources.exports.cells import date_order, needs_order
from prcite_index.sources.exports.json_rows import NumberedRow, row_payloads
from prcite_index.sources.exports.spellings import TIMES, Row
from prcite_index.sources.payload import Payload, Skipped

LINES_ABOVE_HEADER = 20

_ROWS_FOR_DATES = 200  # held in memory, to find a date that tells whether the day comes first
_BESIDE_A_NUMBER = ("title", "author", "state", "merged_by", "additions", "base_branch", "head_branch", *TIMES)


def is_header(names: Sequence[str]) -> bool:
    """It names a number or a URL and some other field of a PR, or else an event's columns."""
    row = Row(dict.fromkeys(names))
    is_named = row.values("number") or row.values("url")
    return {"type", "payload"} <= row.keys.keys() or bool(is_named and any(map(row.values, _BESIDE_A_NUMBER)))


def why_no_header(names: Sequence[str]) -> str:
    row = Row(dict.fromkeys(names))
    lacking = "a PR's title, state or dates" if row.values("number") or row.values("url") else "a PR's number or URL"
    shown = ", ".join(squash(name)[:30] for name in names[:8] if name.strip())
    return f"it holds no pull request: the table has no column named for {lacking} (its first row: {shown})"


def table_payloads(rows: Iterable[NumberedRow | Skipped], source: str) -> Iterator[Payload | Skipped]:
    return row_payloads(_with_date_order(iter(rows), source), source)


def _with_date_order(rows: Iterator[NumberedRow | Skipped], source: str) -> Iterator[NumberedRow | Skipped]:
    """The order is written into each row that needs it, since a row is stored and read again on its own."""
    start = list(islice(rows, _ROWS_FOR_DATES))
    whole = [row[1] for row in start if not isinstance(row, Skipped)]
    columns = [name for name in (whole[0] if whole else ()) if any(map(Row({name: None}).values, TIMES))]
    order = date_order(cells.get(name) for cells in whole for name in columns)
    doubt = None
    for row in chain(start, rows):
        if isinstance(row, Skipped):
            yield row
            continue
        line, cells = row
        dates = [cells.get(name) for name in columns]
        order = order or date_order(dates)
        unsure = next(filter(needs_order, dates), None)
        if unsure and not order and not doubt:
            cause = f"dates such as {unsure}, whose day and month cannot be told apart; save them as YYYY-MM-DD"
            doubt = Skipped(source, cause, line, harmless=True)
        yield (line, cells | {"date_order": order}) if unsure and order else row
    if doubt:
        yield doubt
