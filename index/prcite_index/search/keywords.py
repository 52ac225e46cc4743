"""Keyword search with FTS5. Each word is quoted, so nothing in a question acts as an operator."""

import json
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from prcite_index.store.sql import ANY, quoted

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]  # by id

_WEIGHTS = "3.0, 1.0, 0.3"  # title, description, discussion


class Keywords:
    """Over the rows that `among` marks."""

    def __init__(self, db: Database, among: Mask) -> None:
        self._db, self.among = db, among

    def rank(self, phrases: Sequence[str], ids: Sequence[int], limit: int) -> dict[int, float]:
        """BM25 of the best of those rows, higher is better. Scoring every row with a common word takes too long."""
        if not (phrases and ids):
            return {}
        # The unary plus keeps SQLite from running the full-text query once for each id.
        rows = self._db.execute(
            f"SELECT rowid, -bm25(texts_fts, {_WEIGHTS}) AS score FROM texts_fts"
            f" WHERE texts_fts MATCH ? AND +rowid IN {ANY} ORDER BY score DESC LIMIT ?",
            [_any_of(phrases), json.dumps(ids), limit],
        )
        return dict(rows.fetchall())

    def holders(self, phrases: Sequence[str], columns: str = "") -> Ids:
        """The rows that hold any of the phrases, in those columns or in any."""
        query = f"{{{columns}}}: ({_any_of(phrases)})" if columns else _any_of(phrases)
        sql = "SELECT group_concat(rowid) FROM texts_fts WHERE texts_fts MATCH ?"
        ids = np.fromstring(self._db.execute(sql, [query]).fetchone()[0] or "", np.int64, sep=",")
        return ids[self.among[ids]]


def _any_of(phrases: Sequence[str]) -> str:
    return " OR ".join(map(quoted, phrases))


def rarity(frequency: int, total: int) -> float:
    return math.log((total + 1) / (frequency + 0.5))
