"""Cut a CSV file into payloads. A row becomes an object, and is read like any other export."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from prcite_index.errors import Unreadable
from prcite_index.sources.exports.headed import LINES_ABOVE_HEADER, is_header, table_payloads, why_no_header
from prcite_index.sources.exports.json_rows import NumberedRow
from prcite_index.sources.junk import JunkCount
from prcite_index.sources.payload import RECORD_LIMIT, TOO_LARGE, Payload, Skipped

_DELIMITERS = ",;\t"
_LONGEST_HEADER = 50_000  # characters; a flattened REST object has some 400 columns
_JSON_BELOW = re.compile(r'(?:[^\n]{0,200}\n){1,3}(?:\[\s*)?\{\s*"')

csv.field_size_limit(RECORD_LIMIT)


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(start: str) -> Header | None:
    """A heading may stand above it."""
    for number, line in enumerate(start.splitlines()[:LINES_ABOVE_HEADER], start=1):
        delimiter = max(_DELIMITERS, key=line[:_LONGEST_HEADER].count)
        names = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True), [])
        if is_header(names):
            return Header(number, delimiter, names)
    return None


def why_no_export(text: str, source: str) -> str | None:
    """The cause to give for a text with no PR, if it was meant for an export and not for a page."""
    if _JSON_BELOW.match(text):
        return "it is JSON with other text before it: save the JSON alone"
    delimiter = max(_DELIMITERS, key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text[:_LONGEST_HEADER]), delimiter=delimiter)
    rows = list(itertools.islice(filter(None, reader), 5))
    is_even = len(rows) > 1 and len(rows[0]) > 1 and len(set(map(len, rows))) == 1
    return why_no_header(rows[0]) if rows and (is_even or re.search(r"\.[ct]sv\b", source, re.I)) else None


def csv_payloads(stream: IO[str], header: Header, source: str) -> Iterator[Payload | Skipped]:
    return table_payloads(_rows(stream, header, source), source)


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
