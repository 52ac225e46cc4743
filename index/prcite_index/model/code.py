"""Pieces of code: what a commit did to a file, and the ways in which people point at a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n", re.M)


class Location(Struct, frozen=True, omit_defaults=True):
    """As someone wrote it: the path may be the end of one, or start in a folder of their own."""

    path: str
    first: int
    last: int
    is_linked: bool = False  # the path starts with a commit, a branch or a tag, as in a permalink
    version: str = ""  # the tag, branch or commit that the question names beside it


class Frame(Struct, frozen=True, omit_defaults=True):
    """Of a stack trace."""

    path: str
    line: int = 0
    function: str = ""


class Row(NamedTuple):
    """A line of a diff. On the side that lacks it, its number is that of the next line."""

    sign: str  # "+", "-" or " "
    text: str
    old: int
    new: int

    @property
    def number(self) -> int:
        return self.old if self.sign == "-" else self.new


Hunk = tuple[Row, ...]


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str
    old_blob: str | None  # None for a new file
    new_blob: str | None
    is_submodule: bool = False
    patch: str = ""
    is_unread: bool = False  # the clone lacks its content, or it lies beyond the limit of one diff

    @cached_property
    def size(self) -> tuple[int, int]:
        return self.patch.count("\n+"), self.patch.count("\n-")

    @cached_property
    def hunks(self) -> list[Hunk]:
        """None for a binary file, a bare rename or a new mode."""
        heads = list(_HUNK.finditer(self.patch))
        ends = [head.start() for head in heads[1:]] + [len(self.patch)]
        return [tuple(_rows(head, self.patch[head.end() : end])) for head, end in zip(heads, ends, strict=False)]

    def rows(self, signs: str = "+-") -> Iterator[Row]:
        return (row for hunk in self.hunks for row in hunk if row.sign in signs)


def _rows(head: re.Match[str], body: str) -> Iterator[Row]:
    # An empty side is given by the line before it.
    old, new = int(head[1]) + (head[2] == "0"), int(head[3]) + (head[4] == "0")
    for line in body.split("\n"):
        if line[:1] in ("+", "-", " "):
            yield Row(line[0], line[1:], old, new)
            old, new = old + (line[0] != "+"), new + (line[0] != "-")


class Excerpt(NamedTuple):
    """Rows that follow one another in a file's diff."""

    path: str
    rows: Hunk

    @property
    def first_change(self) -> Row:
        return next((row for row in self.rows if row.sign != " "), self.rows[0])


def excerpt_at(file: FileChange, first: Row, last: Row | None = None, margin: int = 2) -> Excerpt:
    """As far as the hunk of the first row goes."""
    hunk = next(hunk for hunk in file.hunks if first in hunk)
    start = hunk.index(first)
    end = start if not last else hunk.index(last) if last in hunk else len(hunk)
    return Excerpt(file.path, hunk[max(start - margin, 0) : end + margin + 1])
