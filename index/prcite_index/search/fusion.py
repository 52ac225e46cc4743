"""Gather the candidates of a search, by meaning and by words, each with the evidence to rank and to decline on."""

import json
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from prcite_index.search.embedder import Embedder
from prcite_index.search.keywords import Keywords, Mask
from prcite_index.search.wording import Wording, read_words, verbatim_shares
from prcite_index.search.words import phrases_in, words_in
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import ANY, Clause

if TYPE_CHECKING:
    from prcite_index.search.nearest import Nearest

_CANDIDATES, _KEPT = 100, 50
_VECTOR_WEIGHT = 0.8
_VECTOR_WEIGHT_FOR_NAMES = 0.4  # an error message or a lone word is matched better by its letters
_MOST_PHRASES = 40
_WELL_WORDED, _PROMINENT, _QUOTING = 300, 20, 10
_SPELLING_FROM = 30  # nearest titles


@dataclass(frozen=True)
class Hit:
    id: int
    score: float  # meaning and words together. Like the next two, it is in standard deviations of one search's hits.
    by_meaning: float
    by_words: float
    cosine: float | None  # None while the PR has no vector
    verbatim: float  # how much of a pasted line it holds word for word, from 0 to 1


@dataclass(frozen=True)
class Results:
    hits: list[Hit]  # by their scores
    text: str
    wording: Wording


class Searcher:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._beside = ThreadPoolExecutor(1, "query")

    @cached_property
    def _nearest(self) -> "Nearest":
        from prcite_index.search.nearest import Nearest  # a look-up has no use for FAISS

        return Nearest(self._embedder.name)

    def warm_up(self, catalog: Catalog) -> None:
        self._nearest.catch_up(catalog)

    def search(
        self, catalog: Catalog, text: str, verbatim: Sequence[str] = (), among: Collection[int] | None = None
    ) -> Results:
        """`verbatim` are lines, such as error messages, that a PR may hold word for word. `among` are ids."""
        nearest = self._nearest
        nearest.catch_up(catalog)
        # The model and SQLite each let go of the interpreter, so they work side by side.
        embedding = self._beside.submit(self._embedder.questions, [text]) if len(nearest) else None
        everywhere = Keywords(catalog.db, catalog.remembered("mask", lambda: _mask(catalog, catalog.ids())))
        keywords = everywhere if among is None else Keywords(catalog.db, _mask(catalog, among))
        wording = read_words(text, everywhere)
        phrases = list(dict.fromkeys(phrase for line in verbatim for phrase in phrases_in(line)))[:_MOST_PHRASES]
        quoting = verbatim_shares(verbatim or [text], keywords, is_pasted=bool(verbatim))
        worded = _best((sum(wording.shares) + quoting) * keywords.among, _WELL_WORDED)
        matches = keywords.rank(wording.spellings + phrases, worded, _CANDIDATES)

        query = embedding.result()[0] if embedding else None
        cosines = {} if query is None else nearest.search(catalog, query, _CANDIDATES, among)
        if wording.unseen:  # a model sees through a slip, so the nearest titles know what was meant
            wording = wording.mended(_title_words(catalog, [*cosines][:_SPELLING_FROM]), everywhere)
        notable = [*_prominent(catalog, wording, keywords.among), *_best(quoting, _QUOTING)]
        others = [*matches, *notable]
        if query is not None:
            cosines |= nearest.cosines(catalog, query, [found for found in others if found not in cosines])

        candidates = list(dict.fromkeys([*cosines, *others]))
        weight = _VECTOR_WEIGHT_FOR_NAMES if phrases or len(wording.words) == 1 else _VECTOR_WEIGHT
        hits = [
            Hit(found, weight * meaning + (1 - weight) * words, meaning, words, cosines.get(found), quoting[found])
            for found, (meaning, words) in _standings(candidates, cosines, matches).items()
        ]
        hits.sort(key=lambda hit: (-hit.score, hit.id))
        return Results(hits[:_KEPT] + [hit for hit in hits[_KEPT:] if hit.id in notable], text, wording)


def _mask(catalog: Catalog, ids: Collection[int]) -> Mask:
    mask = np.zeros(catalog.db.execute("SELECT coalesce(max(id), 0) + 1 FROM pulls").fetchone()[0], bool)
    mask[list(ids)] = True
    return mask


def _best(values: NDArray[np.float64], limit: int) -> list[int]:
    ids = np.flatnonzero(values)
    return list(ids[np.argsort(-values[ids], kind="stable")[:limit]].tolist())


def _prominent(catalog: Catalog, wording: Wording, among: Mask) -> list[int]:
    """The most discussed of those that have the words. BM25 buries them, since it counts length against a text."""
    worded = _best((wording.shares.title + wording.shares.anywhere) * among, _WELL_WORDED)
    wanted = [Clause(f"id IN {ANY}", [json.dumps(worded)])]
    return worded[:_PROMINENT] + [
        row[0] for row in catalog.select("id", wanted, f"ORDER BY comments DESC LIMIT {_PROMINENT}")
    ]


def _title_words(catalog: Catalog, ids: list[int]) -> set[str]:
    titles = catalog.select("title", [Clause(f"id IN {ANY}", [json.dumps(ids)])])
    return {word for (title,) in titles for word in words_in(title or "")}


def _standings(
    candidates: list[int], cosines: Mapping[int, float], matches: Mapping[int, float]
) -> dict[int, tuple[float, float]]:
    """By meaning and by words. A PR whose vector is still pending has its words' standing for both."""
    floor = min(matches.values()) if len(matches) == _CANDIDATES else 0.0
    by_words = dict(zip(candidates, _standardised([matches.get(found, floor) for found in candidates]), strict=True))
    by_meaning = dict(zip(cosines, _standardised(list(cosines.values())), strict=True))
    return {found: (by_meaning.get(found, score), score) for found, score in by_words.items()}


def _standardised(scores: Sequence[float]) -> list[float]:
    if not scores:
        return []
    mean = fmean(scores)
    spread = max(fmean([(score - mean) ** 2 for score in scores]) ** 0.5, 1e-9)
    return [(score - mean) / spread for score in scores]
