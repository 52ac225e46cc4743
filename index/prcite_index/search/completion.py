"""The PRs and issues that someone may mean who has typed part of a number or of a title."""

import re

from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.sql import Clause, quoted

_NUMBERED = re.compile(r"(?:(?P<repo>[\w./-]*)#)?(?P<digits>[0-9]{0,9})")
_MOST_DIGITS, _MOST_WORDS = 9, 8
_STEM_KEEPS = 3  # letters; FTS5 holds stems, and half a word has none


def completions(catalog: Catalog, typed: str, limit: int, first_repo: str | None = None) -> list[Entry]:
    """The exact number first, then those of `first_repo`, then the newest."""
    catalog, exact = catalog.both, 0
    if numbered := _NUMBERED.fullmatch(typed.strip()):
        clauses = [Clause("instr(repo_key, ?)", [(numbered["repo"] or "").lower()])]
        if exact := int(numbered["digits"] or 0):
            scales = (10**extra for extra in range(_MOST_DIGITS - len(str(exact)) + 1))
            ranges = (f"number BETWEEN {exact * scale} AND {(exact + 1) * scale - 1}" for scale in scales)
            clauses.append(Clause(" OR ".join(ranges), []))
    elif words := re.findall(r"[^\W_]+", typed.lower())[:_MOST_WORDS]:
        starts = " AND ".join(f"{quoted(word[:_STEM_KEEPS].removesuffix('y') or word)}*" for word in words)
        clauses = [Clause("id IN (SELECT rowid FROM texts_fts WHERE texts_fts MATCH ?)", [f"title: ({starts})"])]
        titled = "EXISTS (SELECT 1 FROM texts WHERE texts.id = pulls.id AND instr(lower(texts.title), ?))"
        clauses += [Clause(titled, [word]) for word in words if word.isascii()]  # SQLite lowers nothing else
    else:
        return []
    is_first = f"repo_key = {catalog.db.quote(first_repo or '')}"
    rows = catalog.select("id", clauses, f"ORDER BY number = {exact} DESC, {is_first} DESC, number DESC LIMIT {limit}")
    return catalog.by_ids([row[0] for row in rows])
