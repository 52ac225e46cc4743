"""Cut JSON and JSONL into payloads, a row at a time, so that a large file never sits in memory whole."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import IO, Any

import ijson

from prcite_index.errors import Unreadable
from prcite_index.model.text import PULL_URL, squash
from prcite_index.sources.exports.shapes import (
    NO_ENVELOPE,
    Envelope,
    find_pulls,
    name_under,
    number_fault,
    page_in,
    stub_of,
    why_no_pull,
)
from prcite_index.sources.exports.spellings import PULL, plain_key
from prcite_index.sources.exports.tables import decode_cells, deeper_than, table_rows
from prcite_index.sources.junk import JunkCount, is_next_to_empty
from prcite_index.sources.pages.markup import page_payload
from prcite_index.sources.payload import JSON_DEPTH_LIMIT, MB, RECORD_LIMIT, TOO_LARGE, Payload, Skipped

_TOO_DEEP = f"the JSON is nested deeper than the limit of {JSON_DEPTH_LIMIT}"
_LONGEST_SKIPPED_LINE = 4 * RECORD_LIMIT
# Python writes a missing value of a table as NaN, which JSON lacks and ijson refuses.
_NOT_A_NUMBER = re.compile(rb'(?<=[^\\]":)(?: ?(?:NaN|-?Infinity))(?=\s*[,}])')
# Lists under these keys are parts of a PR, and stay inside it.
_PART_KEYS = {plain_key(path) for paths in PULL.values() for path in paths.split()} - {
    "repository",
    "repo",
    "type",
    "kind",
}
_PART_KEYS |= {"projectitems", "payload"}

NumberedRow = tuple[int | None, Any]


def jsonl_payloads(stream: IO[bytes], source: str) -> Iterator[Payload | Skipped]:
    return row_payloads(_lines(stream, source), source)


def json_payloads(stream: IO[bytes], source: str) -> Iterator[Payload | Skipped]:
    return row_payloads(_Values(stream, source).rows(), source)


def row_payloads(rows: Iterable[NumberedRow | Skipped], source: str) -> Iterator[Payload | Skipped]:
    """Rows that are whole but about something else are reported together: an event log is mostly those."""
    others, first_line, found, cause = 0, None, False, ""
    junk = JunkCount()
    for row in rows:
        if isinstance(row, Skipped):
            junk.note(True)
            yield row
            continue
        line, value = row
        payloads = list(_payloads(value, source, line))
        junk.note(not payloads and is_next_to_empty(value))
        yield from payloads
        found = found or bool(payloads)
        if not payloads and (fault := number_fault(value)):
            yield Skipped(source, fault, line)
        elif not payloads:
            others, first_line, cause = others + 1, first_line or line, cause or why_no_pull(value)
    if others and found:
        yield Skipped(
            source,
            f"{others:,} of its rows are not pull requests or issues (other events, confidential issues)",
            first_line,
            True,
        )
    elif others:
        yield Skipped(source, cause)


def _payloads(value: Any, source: str, line: int | None) -> Iterator[Payload]:
    if isinstance(value, dict) and (page := page_in(value)):
        if page[1] is None or PULL_URL.match(page[1]):
            yield page_payload(page[0], source, line, page[1])
    else:
        rows = [decode_cells(row) for row in table_rows(value)]
        for pull in find_pulls(rows, source):
            text = json.dumps(pull, sort_keys=True, separators=(",", ":"), default=float)
            yield Payload("export", text, source, line)


def _lines(stream: IO[bytes], source: str) -> Iterator[NumberedRow | Skipped]:
    blanks = JunkCount()
    for number, line in enumerate(iter(lambda: stream.readline(RECORD_LIMIT + 1), b""), start=1):
        blanks.note(line.isspace())
        if len(line) > RECORD_LIMIT:
            if not line.endswith(b"\n") and not _skip_line(stream):
                yield Skipped(source, f"{TOO_LARGE}; the rest of the file was not read", number)
                return
            yield Skipped(source, TOO_LARGE, number)
        elif line.strip():
            try:
                value = json.loads(line.decode("utf-8-sig", "replace").rstrip(", \t\r\n"), parse_constant=_nothing)
                if line.count(b"[") + line.count(b"{") > JSON_DEPTH_LIMIT and deeper_than(value, JSON_DEPTH_LIMIT):
                    raise RecursionError
            except RecursionError:
                yield Skipped(source, _TOO_DEEP, number)
            except ValueError as error:
                yield Skipped(source, f"not valid JSON, or cut short: {getattr(error, 'msg', error)}", number)
            else:
                yield number, value


def _skip_line(stream: IO[bytes]) -> bool:
    return any(stream.readline(MB)[-1:] in (b"\n", b"") for _ in range(_LONGEST_SKIPPED_LINE // MB))


def _nothing(_constant: str) -> None:
    return None


def _through_comma(stream: IO[bytes]) -> bytes:
    rest = b""
    while len(rest) < 256 and not rest.endswith(b",") and (byte := stream.read(1)):
        rest += byte
    return rest


class _Values:
    """Builds successive JSON values, handing over each item of a list of PRs as soon as it is whole."""

    def __init__(self, stream: IO[bytes], source: str) -> None:
        self._stream, self._source = stream, source
        self._open: list[tuple[str | None, Any]] = []  # each unfinished container, with its key in its parent
        self._held, self._junk = 0, JunkCount()  # both since the last row
        self._stubs: list[tuple[int, dict[str, Any]]] = []  # of the PRs handed over as not private, with their depth

    def read(self, size: int) -> bytes:
        if self._held > RECORD_LIMIT:
            raise Unreadable(TOO_LARGE)
        data = self._stream.read(size)
        if data:  # so that no NaN is cut in two
            data += _through_comma(self._stream)
        self._held += len(data)
        return _NOT_A_NUMBER.sub(b"null", data) if b"NaN" in data or b"Infinity" in data else data

    def rows(self) -> Iterator[NumberedRow | Skipped]:
        try:
            yield from self._build()
        except (ijson.JSONError, ValueError) as error:
            cause = squash(str(error).partition("\n")[0])[:100]
            yield Skipped(self._source, f"not valid JSON, or cut short ({cause}); what was whole before that was read")
        except Unreadable as error:
            yield Skipped(self._source, str(error))

    def _build(self) -> Iterator[NumberedRow]:
        key, handed_over = None, False
        for event, value in ijson.basic_parse(self, multiple_values=True, buf_size=MB):
            if event == "map_key":
                key = value
                continue
            if event in ("start_map", "start_array"):
                if len(self._open) >= JSON_DEPTH_LIMIT:
                    raise Unreadable(_TOO_DEEP)
                self._open.append((key, {} if event == "start_map" else []))
                key = None
                continue
            if event in ("end_map", "end_array"):
                key, value = self._open.pop()
                if event == "end_map" and self._stubs and self._stubs[-1][0] > len(self._open):
                    yield from ((None, stub) for stub in self._found_private(value))
                if event == "end_map" and (rows := self._detached(value)):
                    yield from (
                        (None, row)
                        for row in rows
                        if self._open or not handed_over or any(find_pulls(row, self._source))
                    )
                    self._held, self._junk, handed_over = 0, JunkCount(), bool(self._open)
                    continue
            self._attach(key, value)
            key = None

    def _attach(self, key: str | None, value: Any) -> None:
        """Put a finished value into its parent, and count it if it stands where a row would."""
        if self._open and isinstance(parent := self._open[-1][1], dict):
            parent[key] = value
            return
        if self._open:
            parent.append(value)
        if len(self._open) < 2 or (isinstance(value, dict) and not self._is_in_a_part()):
            self._junk.note(is_next_to_empty(value))

    def _is_in_a_part(self) -> bool:
        return any(key and plain_key(key) in _PART_KEYS for key, _ in self._open)

    def _detached(self, value: dict[str, Any]) -> list[Any]:
        """The rows that a finished object gives now; none if it belongs to the object around it."""
        objects = [container for _, container in self._open if isinstance(container, dict)]
        if not objects:
            return [value]
        if isinstance(self._open[-1][1], dict) or self._is_in_a_part():
            return []
        if page_in(value):
            return [value]
        envelope = reduce(Envelope.around, objects, NO_ENVELOPE)
        pulls = list(find_pulls(value, name_under([key for key, _ in self._open], self._source), envelope))
        self._stubs += [(len(self._open), stub_of(pull)) for pull in pulls if not pull.get("is_private")]
        return pulls

    def _found_private(self, value: dict[str, Any]) -> list[dict[str, Any]]:
        """An envelope may say "private" after its PRs were yielded. Each then gets a second row that says only that."""
        depth, envelope = len(self._open), NO_ENVELOPE.around(value)
        inside = []
        while self._stubs and self._stubs[-1][0] > depth:
            inside.append(self._stubs.pop()[1])
        if envelope.private:
            return [Envelope(stub.get("repo") or envelope.repo, True).stamp(stub) for stub in inside]
        self._stubs += [(depth, stub) for stub in inside if depth]
        return []
