"""What reading a file yields, and the limits on it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

MB = 1 << 20
RECORD_LIMIT = 32 * MB  # one PR or one page; the busiest real ones are a few MB
WHOLE_FILE_LIMIT = 64 * MB  # a larger file is streamed, and must be UTF-8
JSON_DEPTH_LIMIT = 100
HTML_DEPTH_LIMIT = 255
ARCHIVE_DEPTH_LIMIT = 4  # layers of compression and archiving
EXPANSION_LIMIT = 200  # unpacked bytes per byte on disk; dumps shrink 5 to 40 times
EXPANSION_ALLOWANCE = 256 * MB  # what any file may unpack to, however small it is
JUNK_LIMIT = 50_000  # blank, bad or next to empty rows in a file, beyond its good ones
PAGE_PARTS_LIMIT = 1_000_000  # lines and tags of one page

CANNOT_READ = "cannot be read"
TOO_LARGE = f"one record is larger than the limit of {RECORD_LIMIT // MB} MB"

Kind = Literal["export", "text", "html", "git"]


@dataclass(frozen=True)
class Payload:
    """The raw input for one PR. It is what the store keeps, so that a better reader can read it again."""

    kind: Kind
    text: str
    source: str
    line: int | None = None
    url: str | None = None  # where a crawler found the page
    identity: str | None = None  # its digest, where that is known without the text

    @cached_property
    def digest(self) -> str:
        return self.identity or digest_of(self.kind, self.text, self.url)


def digest_of(kind: Kind, text: str, url: str | None = None) -> str:
    return hashlib.sha256(f"{kind}\n{url or ''}\n{text}".encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True)
class Skipped:
    source: str
    reason: str
    line: int | None = None
    harmless: bool = False  # rows that are whole but no PRs, such as the pushes in a log of events

    def __str__(self) -> str:
        return f"{self.source}{f', line {self.line}' if self.line else ''}: {self.reason}"
