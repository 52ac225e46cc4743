"""Keyword search with FTS5. Each word is quoted, so nothing in a question acts as an operator."""

import json
import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from prcite_index.store.sql import ANY, integers, quoted

Ids = NDArray[np.int32]
Mask = NDArray[np.bool_]  # by id

_WEIGHTS = "3.0, 1.0, 0.3"  # title, description, discussion
_COMMON = 30  # rows
_MOST_WORDS, _MOST_ROWS = 1000, 3_000_000  # that are kept; the rows take about 16 MB


class Holders(NamedTuple):
    anywhere: Ids
    description: Ids  # or title
    title: Ids


class Postings:
    """The rows that hold a phrase, in every scope. Those of common words are slow to list, so the latest are kept."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._common: dict[str, Holders] = {}  # the last used comes last
        self._rows = 0

    def of(self, phrase: str) -> Holders:
        if found := self._common.pop(phrase, None):
            self._common[phrase] = found
        elif len((found := self._read(phrase)).anywhere) >= _COMMON:
            self._common[phrase], self._rows = found, self._rows + len(found.anywhere)
            while len(self._common) > _MOST_WORDS or self._rows > _MOST_ROWS:
                self._rows -= len(self._common.pop(next(iter(self._common))).anywhere)
        return found

    def _read(self, phrase: str) -> Holders:
        anywhere = self._matching(words := quoted(phrase))
        description = self._matching(f"{{title description}}: {words}") if len(anywhere) else anywhere
        return Holders(anywhere, description, self._matching(f"title: {words}") if len(description) else description)

    def _matching(self, query: str) -> Ids:
        sql = "SELECT group_concat(rowid) FROM texts_fts WHERE texts_fts MATCH ?"
        return integers(self.db.execute(sql, [query]).fetchone()[0], np.int32)


class Keywords:
    """Over the rows that `among` marks."""

    def __init__(self, postings: Postings, among: Mask) -> None:
        self._postings, self.among = postings, among

    def bm25(self, phrases: Sequence[str], ids: Sequence[int]) -> dict[int, float]:
        """Of those rows alone; higher is better. Scoring every row with a common word takes too long."""
        if not (phrases and ids):
            return {}
        # The unary plus keeps SQLite from running the full-text query once for each id.
        rows = self._postings.db.execute(
            f"SELECT rowid, -bm25(texts_fts, {_WEIGHTS}) FROM texts_fts WHERE texts_fts MATCH ? AND +rowid IN {ANY}",
            [" OR ".join(map(quoted, phrases)), json.dumps(ids)],
        )
        return dict(rows.fetchall())

    def holders(self, phrases: Sequence[str]) -> Holders:
        """The rows that hold any of the phrases."""
        places = (reduce(_either, place) for place in zip(*map(self._postings.of, phrases), strict=True))
        return Holders(*(ids[self.among[ids]] for ids in places))


def _either(some: Ids, others: Ids) -> Ids:
    return np.concatenate([some, others[~are_in(others, some)]]) if len(others) else some


def are_in(ids: Ids, others: Ids) -> Mask:
    """`np.isin` takes several times as long for a few."""
    marks = np.zeros(max(ids.max(initial=0), others.max(initial=0)) + 1, bool)
    marks[others] = True
    return marks[ids]


def rarity(frequency: int, total: int) -> float:
    return math.log((total + 1) / (frequency + 0.5))
