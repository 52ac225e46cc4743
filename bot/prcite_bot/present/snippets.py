"""Hunks as evidence and as blocks of code."""

import hashlib
from collections.abc import Sequence

from prcite_bot.present.model import Claim, Code, Evidence, Line, Part, start_of
from prcite_bot.present.phrasing import end_of
from prcite_index.model.code import Excerpt, Row
from prcite_index.model.record import PullRequest
from prcite_index.model.text import storable
from prcite_index.query.code.clones import Span

MOST_ROWS = 14  # of an excerpt

_WIDTH, _CONTEXT_WIDTH, _QUOTE_LENGTH = 160, 100, 600


def path_shown(path: str, limit: int = 90) -> str:
    return end_of(storable(path), limit)


def lines_shown(lines: range) -> str:
    return f"{lines[0]}-{lines[-1]}" if len(lines) > 1 else str(lines[0])


def name_shown(name: str) -> str:
    return f"`{name if len(name) <= 60 else f'{name[:59]}…'}`"


def changes_url(pull: PullRequest, span: Span | None = None) -> str | None:
    """One commit's own page numbers the lines as they landed."""
    if not pull.url:
        return None
    if span and not span.base and not pull.link:
        return f"https://{pull.host}/{pull.repo}/commit/{span.head}"
    return f"{pull.url}/{'diffs' if pull.is_merge_request else 'files'}"


def _file_url(pull: PullRequest, span: Span, path: str, row: Row | None = None) -> str | None:
    """GitHub knows a file in a diff by the hash of its path."""
    if not (url := changes_url(pull, span)) or pull.link:
        return url
    line = f"{'L' if row.sign == '-' else 'R'}{row.number}" if row else ""
    return f"{url}#diff-{hashlib.sha256(path.encode(errors='surrogateescape')).hexdigest()}{line}"


def cite_file(pull: PullRequest, span: Span, source: str, path: str, field: str = "diff") -> Evidence:
    return Evidence(pull, field, storable(path), source, _file_url(pull, span, path), pull.number)


def cite_hunk(pull: PullRequest, span: Span, source: str, excerpt: Excerpt) -> Evidence:
    """From its first changed row to its last, as git prints them."""
    changed = [at for at, row in enumerate(excerpt.rows) if row.sign != " "] or [0]
    words = "\n".join(row.sign + row.text for row in excerpt.rows[changed[0] : changed[-1] + 1])
    url = _file_url(pull, span, excerpt.path, _anchor(excerpt))
    return Evidence(pull, "diff", start_of(storable(words), _QUOTE_LENGTH), source, url, pull.number)


def _anchor(excerpt: Excerpt) -> Row:
    return next((row for row in excerpt.rows if row.sign == "+"), excerpt.first_change)


def place_shown(excerpt: Excerpt) -> str:
    return f"{path_shown(excerpt.path)}:{_anchor(excerpt).number}"


def block(rows: Sequence[Row], most: int = MOST_ROWS, width: int = _WIDTH) -> Code:
    """Without the indentation that all of its rows share, or blank context at its ends."""
    telling = [at for at, row in enumerate(rows) if row.sign != " " or row.text.strip()]
    rows = rows[telling[0] : telling[-1] + 1]
    texts = [storable(row.text).expandtabs(4).rstrip() for row in rows[:most]]
    shared = min((len(text) - len(text.lstrip()) for text in texts if text), default=0)

    def written(row: Row, text: str) -> str:
        room = _CONTEXT_WIDTH if row.sign == " " else width
        return row.sign + (text if len(text) <= room else f"{text[:room]}…")

    shown = [written(row, text[shared:]) for row, text in zip(rows, texts, strict=False)]
    return Code("\n".join([*shown, *(["…"] if len(rows) > most else [])]))


def hunk_lines(lead: Sequence[Part], cited: Evidence, excerpt: Excerpt) -> list[Line]:
    return [Claim(*lead, place_shown(excerpt), cited, ":"), block(excerpt.rows)]
