"""Keyword search with FTS5. Each word is quoted, so nothing in a question acts as an operator."""

import json
import math
from collections.abc import Sequence

from sqlite_utils import Database

from prcite_index.store.sql import quoted

_WEIGHTS = "3.0, 1.0, 0.3"  # title, description, discussion
# The unary plus keeps SQLite from running the full-text query once for each id.
_AMONG = "(:among IS NULL OR +rowid IN (SELECT value FROM json_each(:among)))"


def _among(ids: Sequence[int] | None) -> str | None:
    return None if ids is None else json.dumps(list(ids))


def rank(db: Database, phrases: Sequence[str], limit: int, among: Sequence[int] | None) -> dict[int, float]:
    """BM25 of the PRs that hold any of the phrases, higher is better."""
    if not phrases:
        return {}
    rows = db.execute(
        f"SELECT rowid, -bm25(texts_fts, {_WEIGHTS}) AS score FROM texts_fts WHERE texts_fts MATCH :query AND {_AMONG}"
        " ORDER BY score DESC LIMIT :limit",
        {"query": " OR ".join(map(quoted, phrases)), "among": _among(among), "limit": limit},
    )
    return dict(rows.fetchall())


def holding(db: Database, phrase: str, among: Sequence[int]) -> set[int]:
    sql = f"SELECT rowid FROM texts_fts WHERE texts_fts MATCH :query AND {_AMONG}"
    return {row[0] for row in db.execute(sql, {"query": quoted(phrase), "among": _among(among)})}


def frequency(db: Database, phrase: str, among: Sequence[int] | None) -> int:
    sql = f"SELECT count(*) FROM texts_fts WHERE texts_fts MATCH :query AND {_AMONG}"
    return int(db.execute(sql, {"query": quoted(phrase), "among": _among(among)}).fetchone()[0])


def rarity(frequency: int, total: int) -> float:
    return math.log((total + 1) / (frequency + 0.5))
