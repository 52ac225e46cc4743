"""Cut a CSV file into payloads. A row becomes an object, and is read like any other export."""

import csv
import itertools
from collections.abc import Iterator
from typing import IO, NamedTuple

from prcite_index.errors import Unreadable
from prcite_index.sources.exports.json_rows import NumberedRow, row_payloads
from prcite_index.sources.exports.spellings import Row
from prcite_index.sources.junk import JunkCount
from prcite_index.sources.payload import RECORD_LIMIT, TOO_LARGE, Payload, Skipped

_LINES_ABOVE_HEADER = 20
_LONGEST_HEADER = 50_000  # characters; a flattened REST object has some 400 columns

csv.field_size_limit(RECORD_LIMIT)


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(start: str) -> Header | None:
    """The first line that names a title and a number or URL, or an event's columns. A heading may stand above it."""
    for number, line in enumerate(start.splitlines()[:_LINES_ABOVE_HEADER], start=1):
        try:
            delimiter = csv.Sniffer().sniff(line[:2000], ",;\t").delimiter
        except csv.Error:
            continue
        names = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True))
        row = Row(dict.fromkeys(names))
        events = {"type", "payload"} <= row.keys.keys()
        if events or (row.values("title") and (row.values("number") or row.values("url"))):
            return Header(number, delimiter, names)
    return None


def csv_payloads(stream: IO[str], header: Header, source: str) -> Iterator[Payload | Skipped]:
    return row_payloads(_rows(stream, header, source), source)


def _lines(stream: IO[str]) -> Iterator[str]:
    while line := stream.readline(RECORD_LIMIT + 1):
        if len(line) > RECORD_LIMIT:
            raise Unreadable(TOO_LARGE)
        yield line


def _rows(stream: IO[str], header: Header, source: str) -> Iterator[NumberedRow | Skipped]:
    lines = itertools.islice(_lines(stream), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width = max(position for position, name in enumerate(header.names, start=1) if name.strip())
    blanks = JunkCount()
    while True:
        line = header.line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except (csv.Error, Unreadable) as error:
            if isinstance(error, Unreadable) or "field limit" in str(error):
                yield Skipped(source, f"{TOO_LARGE}; the rest of the file was not read", line)
                return
            yield Skipped(source, f"not valid CSV, or cut short: {error}", line)
            continue
        try:
            blanks.note(is_blank := cells == header.names or not any(cell.strip() for cell in cells))
        except Unreadable as error:  # as a row, so that a caller that reads ahead keeps the earlier ones
            yield Skipped(source, str(error))
            return
        if is_blank:
            continue
        if len(cells) < width or any(cell.strip() for cell in cells[len(header.names) :]):
            yield Skipped(source, f"the row has {len(cells)} cells, but the header has {width}", line)
        else:
            yield line, {name: cell.strip() for name, cell in zip(header.names, cells, strict=False) if name.strip()}
