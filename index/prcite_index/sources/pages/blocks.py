"""The text between two marks of a timeline: a comment's body, table cells that hold comments, or commit messages."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from prcite_index.sources.pages.boilerplate import CLOSER, HASH_LINE, NO_DESCRIPTION, STATE, TRIM
from prcite_index.sources.pages.markup import Page

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_TABLE_ROW = re.compile(r"\| ?\||\|[ :]*-{3}")
_ONE_COLUMN_HEAD = re.compile(r"\| ?(?:-{3} ?)?\|")
_CODE_OR_PATH = re.compile(r"@@ -\d|(?=[\w./-]++(?:Outdated|Resolved)?$).*[./][\w-]++$")
_UNDER_COMMENT = re.compile("went wrong|reacted with|All reactions|updated successfully")
_CAPTION = re.compile(r"@[\w-]+")  # of an avatar, in a copy from the browser
_SIGNATURE = re.compile("This commit was (?:signed|created)|No user is associated with the commit")
# A scrape breaks the line at a link, so a hash after these words is part of a sentence.
_LEADS_TO_HASH = re.compile(r"(?:\b(?:in|as|via|commit|by|at|to|of|with|see|and|from|on|is|through)|[:,(])$", re.I)


class Line(NamedTuple):
    text: str
    start: int
    end: int


def lines_between(page: Page, start: int, end: int) -> list[Line]:
    return [Line(found[0], *found.span()) for found in _LINE.finditer(page.text, start, end)]


def words(page: Page, lines: list[Line]) -> str:
    return page.words(lines[0].start, lines[-1].end) if lines else ""


def take_body(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The comment that the lines start with, and the lines after it."""
    start = next((at for at, line in enumerate(lines) if not _is_boilerplate(line)), len(lines))
    # For someone signed in, the comment's menu comes first, and holds the same lines that end a comment.
    if any(line.text == "Quote reply" for line in lines[:start]):
        lines = lines[start:]
    end = next((at for at, line in enumerate(lines) if CLOSER.fullmatch(line.text)), len(lines))
    # Older pages put nothing under a comment, so the line that ends it may be the next item's.
    if end == len(lines) or not _UNDER_COMMENT.search(lines[end].text):
        end = _first_commit(lines[:end])
    written = [at for at, line in enumerate(lines[:end]) if not TRIM.fullmatch(line.text)]
    return lines[written[0] : written[-1] + 1] if written else [], lines[end:]


def _first_commit(lines: list[Line]) -> int:
    """Where "subject, hash" starts. A signed commit has a note on its signature between the two."""
    kept = [at for at, line in enumerate(lines) if _SIGNATURE.match(line.text) or not _is_boilerplate(line)]
    if kept and NO_DESCRIPTION.fullmatch(lines[kept[0]].text):
        return kept[0] + 1
    for subject, at in pairwise(kept[1:]):
        stands_alone = is_hash(lines[at]) and not _LEADS_TO_HASH.search(lines[subject].text[-20:])
        if stands_alone or _SIGNATURE.match(lines[at].text):
            return subject - (subject - 1 > kept[0] and bool(_CAPTION.fullmatch(lines[subject - 1].text)))
    return len(lines)


def take_cell(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """Like `take_body`, for a comment that a Markdown converter wrote as a table of one cell; empty if not one."""
    rows = [line for line in lines[:3] if not _ONE_COLUMN_HEAD.fullmatch(line.text)]
    if len(rows) == len(lines[:3]) or not rows or not (rows[0].text.startswith("| ") and rows[0].text.endswith(" |")):
        return [], lines
    text, start, end = rows[0]
    return [Line(text[2:-2], start + 2, end - 2)], lines[lines.index(rows[0]) + 1 :]


def is_hash(line: Line) -> bool:
    return bool(HASH_LINE.fullmatch(line.text))


def split_cells(lines: list[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Runs of lines, and whether each is a cell. Extractors write a comment as "| text |", or lose the first bar."""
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
    last = max((at for at, line in enumerate(lines) if re.fullmatch(rf"{STATE}|.*#\d++", line.text)), default=-1)
    return lines[last + 1 :]


def hashed_commits(page: Page, lines: list[Line]) -> Iterator[tuple[str, str]]:
    """Hash and message, from "subject, …, hash, body". The body shows only where the subject has that ellipsis."""
    kept = [line for line in lines if line.text == "…" or is_hash(line) or not _is_boilerplate(line)]
    hashes = [at for at, line in enumerate(kept) if is_hash(line)]
    subjects = [at - 1 - (at > 0 and kept[at - 1].text == "…") for at in hashes]
    for subject, at, end in zip(subjects, hashes, [*subjects[1:], len(kept)], strict=False):
        body = kept[at + 1 : end] if at - subject == 2 or kept[subject].text.endswith(" …") else []
        message = [_subject(page, kept[subject])] if subject >= 0 else []
        yield kept[at].text.strip("` "), "\n\n".join(message + _paragraphs(page, body))


def _subject(page: Page, line: Line) -> str:
    """A subject is a link in code type. Its label is a slice of the page as it stands."""
    label = line.text.strip("` ")
    return label if label in (written := words(page, [line])) else written


def loose_message(page: Page, lines: list[Line]) -> str:
    """Text that an extractor left with no hash and no author. Lines of a diff are not a message."""
    kept = [line for line in lines if not _is_boilerplate(line)]
    if kept and _CODE_OR_PATH.match(kept[0].text):
        return ""
    return "\n\n".join(_paragraphs(page, kept)).replace("[ghstack-poisoned]", "\n\n").strip()


def _is_boilerplate(line: Line) -> bool:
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
