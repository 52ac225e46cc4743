"""The text between two marks of a timeline: a comment's body, table cells that hold comments, or commit messages."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from prcite_index.readers.page.furniture import CLOSER, HASH_LINE, STATE, TRIM
from prcite_index.readers.page.markup import Page

_TABLE_ROW = re.compile(r"\| ?\||\|[ :]*-{3}")
_CODE_OR_PATH = re.compile(r"@@ -\d|[\w./-]+[./][\w-]+$")


class Line(NamedTuple):
    text: str
    start: int
    end: int


def lines_between(page: Page, start: int, end: int) -> list[Line]:
    return [Line(found[0], *found.span()) for found in re.compile(r"\S(?:[^\n]*\S)?").finditer(page.text, start, end)]


def words(page: Page, lines: list[Line]) -> str:
    return page.words(lines[0].start, lines[-1].end) if lines else ""


def take_body(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The comment that the lines start with, and the lines after it."""
    end = next((at for at, line in enumerate(lines) if CLOSER.fullmatch(line.text)), len(lines))
    written = [at for at, line in enumerate(lines[:end]) if not TRIM.fullmatch(line.text)]
    return lines[written[0] : written[-1] + 1] if written else [], lines[end:]


def split_cells(lines: list[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Runs of lines, and whether each is a cell. Text extractors write a comment as "| text |", or lose the first bar."""
    run: list[Line] = []
    inside = False
    for line in lines:
        if _TABLE_ROW.match(line.text):
            continue
        opens, closes = (
            line.text.startswith("|") and not inside,
            line.text.endswith(" |") or (inside and line.text == "|"),
        )
        if opens or (closes and not inside):
            yield False, run
            run, inside = [], True
        text = line.text[opens : len(line.text) - closes]
        if text.strip():
            run.append(Line(text.strip(), line.start + opens, line.end - closes))
        if closes:
            yield True, run
            run, inside = [], False
    yield inside, run


def after_mentions(lines: list[Line]) -> list[Line]:
    """Skip the titles and states of the other PRs and issues that mention this one."""
    last = max((at for at, line in enumerate(lines) if re.fullmatch(rf"{STATE}|.*#\d+", line.text)), default=-1)
    return lines[last + 1 :]


def hashed_commits(page: Page, lines: list[Line]) -> Iterator[tuple[str, str]]:
    """Hash and message, from "subject, …, hash, body". The body shows only where the subject has that ellipsis."""
    kept = [line for line in lines if line.text == "…" or HASH_LINE.fullmatch(line.text) or not _is_furniture(line)]
    hashes = [at for at, line in enumerate(kept) if HASH_LINE.fullmatch(line.text)]
    subjects = [at - 1 - (at > 0 and kept[at - 1].text == "…") for at in hashes]
    for subject, at, end in zip(subjects, hashes, [*subjects[1:], len(kept)], strict=False):
        body = kept[at + 1 : end] if at - subject == 2 else []
        message = [words(page, [kept[subject]])] if subject >= 0 else []
        yield kept[at].text.strip("`"), "\n\n".join(message + _paragraphs(page, body))


def loose_message(page: Page, lines: list[Line]) -> str:
    """Text that an extractor left with no hash and no author. Lines of a diff are not a message."""
    kept = [line for line in lines if not _is_furniture(line)]
    if kept and _CODE_OR_PATH.match(kept[0].text):
        return ""
    return "\n\n".join(_paragraphs(page, kept)).replace("[ghstack-poisoned]", "\n\n").strip()


def _is_furniture(line: Line) -> bool:
    return bool(TRIM.fullmatch(line.text) or CLOSER.fullmatch(line.text))


def _paragraphs(page: Page, lines: list[Line]) -> list[str]:
    """Join lines only where nothing was dropped between them."""
    runs: list[list[Line]] = []
    for line in lines:
        if runs and not page.text[runs[-1][-1].end : line.start].strip():
            runs[-1].append(line)
        else:
            runs.append([line])
    return [words(page, run) for run in runs]
