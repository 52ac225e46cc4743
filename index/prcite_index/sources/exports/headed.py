"""Rows of cells under a header, from a CSV file or a sheet. Each becomes an object, and is read like any export."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from prcite_index.model.text import squash
from prcite_index.sources.exports.cells import DateOrder, date_order, needs_order
from prcite_index.sources.exports.json_rows import NumberedRow, row_payloads
from prcite_index.sources.exports.kinds import without_issue_prefix
from prcite_index.sources.exports.spellings import TIMES, Row
from prcite_index.sources.payload import Payload, Skipped

LINES_ABOVE_HEADER = 20

_ROWS_FOR_DATES = 200  # held in memory, to find a date that tells whether the day comes first
_BESIDE_A_NUMBER = ("title", "author", "state", "merged_by", "additions", "base_branch", "head_branch", *TIMES)


def is_header(names: Sequence[str]) -> bool:
    """It names a number or a URL and some other field of a PR, or else an event's columns."""
    row = Row(dict.fromkeys(names))
    if row.values("issue_number"):
        row.keys |= Row(without_issue_prefix(dict.fromkeys(names))).keys
    is_named = row.values("number") or row.values("url")
    return {"type", "payload"} <= row.keys.keys() or bool(is_named and any(map(row.values, _BESIDE_A_NUMBER)))


def why_no_header(names: Sequence[str]) -> str:
    row = Row(dict.fromkeys(names))
    lacking = "a PR's title, state or dates" if row.values("number") or row.values("url") else "a PR's number or URL"
    shown = ", ".join(squash(name)[:30] for name in names[:8] if name.strip())
    return f"it holds no pull request: the table has no column named for {lacking} (its first row: {shown})"


def table_payloads(rows: Iterable[NumberedRow | Skipped], source: str) -> Iterator[Payload | Skipped]:
    return row_payloads(_Dates(source).ordered(rows), source)


@lru_cache(maxsize=16)
def _date_columns(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if any(map(Row({name: None}).values, TIMES))]


class _Dates:
    """Writes the order of day and month into each row that needs it, since a row is stored and read again alone."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._order: DateOrder | None = None
        self._waiting: list[NumberedRow] = []  # for a date that tells the order
        self._doubt: Skipped | None = None

    def ordered(self, rows: Iterable[NumberedRow | Skipped]) -> Iterator[NumberedRow | Skipped]:
        try:
            for row in rows:
                yield from [row] if isinstance(row, Skipped) else self._take(row)
        except Exception:  # what was whole before the damage is still read
            yield from self._release()
            raise
        yield from self._release()
        if self._doubt:
            yield self._doubt

    def _take(self, row: NumberedRow) -> Iterator[NumberedRow]:
        self._order = self._order or date_order(_dates(row))
        self._waiting.append(row)
        if self._order or not any(map(needs_order, _dates(self._waiting[0]))) or len(self._waiting) >= _ROWS_FOR_DATES:
            yield from self._release()

    def _release(self) -> Iterator[NumberedRow]:
        waiting, self._waiting = self._waiting, []
        for line, cells in waiting:
            unsure = next(filter(needs_order, _dates((line, cells))), None)
            if unsure and not self._order and not self._doubt:
                cause = f"dates such as {unsure}, whose day and month cannot be told apart; save them as YYYY-MM-DD"
                self._doubt = Skipped(self._source, cause, line, harmless=True)
            yield line, cells | {"date_order": self._order} if unsure and self._order else cells


def _dates(row: NumberedRow) -> list[object]:
    return [row[1][name] for name in _date_columns(tuple(row[1]))]
