"""Tell a file's format from its content, and cut it into one payload for each PR."""

import io
import logging
import re
from collections.abc import Iterator
from typing import IO

from prcite_index.sources.exports.csv_rows import csv_payloads, find_header
from prcite_index.sources.exports.json_rows import json_payloads, jsonl_payloads, row_payloads
from prcite_index.sources.exports.printed import printed_rows
from prcite_index.sources.exports.sheets import PARQUET, WORKBOOKS, parquet_payloads, workbook_payloads
from prcite_index.sources.pages.markup import page_payload
from prcite_index.sources.payload import MB, RECORD_LIMIT, TOO_LARGE, WHOLE_FILE_LIMIT, Payload, Skipped

_SNIFFED = 1 << 20
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_BINARY_SHARE = 0.05  # of control bytes; random data has a tenth, and text a stray NUL at most
_JSON = re.compile(rb'\s*(?:\[\s*[\[{\]]|\{\s*["}])')
# An object that fills a line, unless the file opens as an array or as indented JSON. The first line may be junk.
_JSONL = re.compile(rb'\s*+(?!\[|\{\s*\n|---)(?:[^\n]*+\n\s*+(?<=\n)){1,2}\{ ?"[^\n]*(?:\}[ \t\r,]*+(?:\n|\Z)|\Z)')

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of binary files, which are reported by name


def split_file(stream: IO[bytes], source: str) -> Iterator[Payload | Skipped]:
    content = stream.read(WHOLE_FILE_LIMIT + 1)
    if not content.startswith((PARQUET, *WORKBOOKS)):
        return _split_text(content, stream, source)
    read = parquet_payloads if content.startswith(PARQUET) else workbook_payloads
    if len(content) <= WHOLE_FILE_LIMIT:
        return read(io.BytesIO(content), source)
    if read is parquet_payloads and stream.seekable():
        return read(stream, source)
    what = "a Parquet file inside an archive" if read is parquet_payloads else "the workbook"
    return iter([Skipped(source, f"{what} is larger than the limit of {WHOLE_FILE_LIMIT // MB} MB")])


def _split_text(content: bytes, stream: IO[bytes], source: str) -> Iterator[Payload | Skipped]:
    from bs4 import UnicodeDammit  # a tenth of a second, which a clone and an unchanged dump are spared

    if content and len(content) <= WHOLE_FILE_LIMIT:
        content = (UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or "").encode()
    content = content.removeprefix(b"\xef\xbb\xbf")
    head, start = content[:_SNIFFED], io.BytesIO(content)
    whole = io.BufferedReader(_Joined(start, stream), 1 << 16)
    if not content.strip():
        yield Skipped(source, "the file is empty")
    elif head.startswith(b"%PDF-"):
        yield Skipped(source, "it is a PDF, which is not read: save the page as HTML or as text")
    elif len(_CONTROL.findall(head[:4096])) > _BINARY_SHARE * len(head[:4096]):
        yield Skipped(source, "it is a binary file, not text")
    elif _JSONL.match(content):
        yield from jsonl_payloads(whole, source)
    elif _JSON.match(head):
        yield from json_payloads(whole, source)
    elif len(content) <= WHOLE_FILE_LIMIT and (rows := printed_rows(content.decode(), source)):
        yield from row_payloads(rows, source)
    elif header := find_header(head.decode(errors="replace")):
        yield from csv_payloads(io.TextIOWrapper(whole, "utf-8", "replace", newline=""), header, source)
    elif len(content) > RECORD_LIMIT:
        yield Skipped(source, TOO_LARGE)
    else:
        yield page_payload(content.decode(), source)


class _Joined(io.RawIOBase):
    """The bytes already read, then the rest of the file."""

    def __init__(self, start: IO[bytes], rest: IO[bytes]) -> None:
        self._start, self._rest = start, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
