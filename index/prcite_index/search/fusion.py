"""Gather the candidates of a search, by meaning and by words, each with the evidence to rank and to decline on."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prcite_index.search.embedder import Embedder
from prcite_index.search.keywords import Keywords, Mask, Postings
from prcite_index.search.wording import Shares, Wording, read_words, verbatim_shares
from prcite_index.search.words import phrases_in, words_in
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import ANY, Clause, integers

if TYPE_CHECKING:
    from prcite_index.search.nearest import Nearest

_CANDIDATES, _KEPT = 100, 50
_VECTOR_WEIGHT = 0.8
_VECTOR_WEIGHT_FOR_NAMES = 0.4  # an error message or a lone word is matched better by its letters
_MOST_PHRASES = 40
_WELL_WORDED, _PROMINENT, _QUOTING = 300, 20, 10
_SPELLING_FROM = 30  # nearest titles


class Hit(NamedTuple):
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
        self._postings: tuple[object, Postings] | None = None  # with the state of the index that they are of

    @cached_property
    def _nearest(self) -> "Nearest":
        from prcite_index.search.nearest import Nearest  # a look-up has no use for FAISS

        return Nearest(self._embedder.name)

    def warm_up(self, catalog: Catalog) -> None:
        self._nearest.catch_up(catalog)

    def search(
        self, catalog: Catalog, text: str, verbatim: Sequence[str] = (), among: Sequence[int] | None = None
    ) -> Results:
        """`verbatim` are lines, such as error messages, that a PR may hold word for word. `among` are ids."""
        nearest = self._nearest
        nearest.catch_up(catalog)
        # The model, FAISS and SQLite each let go of the interpreter, so they work side by side.
        scan = nearest.scanner(catalog, _CANDIDATES, among) if len(nearest) else None
        meaning = self._beside.submit(lambda: scan(self._embedder.questions([text])[0])) if scan else None
        postings = self._postings_of(catalog)
        seen, comments = catalog.remembered("searched rows", lambda: _rows(catalog))
        everywhere = Keywords(postings, seen)
        keywords = everywhere if among is None else Keywords(postings, _mask(len(seen), among))
        wording = read_words(text, everywhere)
        phrases = list(dict.fromkeys(phrase for line in verbatim for phrase in phrases_in(line)))[:_MOST_PHRASES]
        quoting = verbatim_shares(verbatim or [text], wording, keywords, is_pasted=bool(verbatim))
        worded = _best((sum(wording.shares) + quoting) * keywords.among, _WELL_WORDED)
        scores = wording.bm25(phrases, worded, keywords)
        matches = {worded[place]: float(scores[place]) for place in _best(scores, _CANDIDATES)}
        notable = _notable(comments, wording, quoting, keywords.among)
        stored = nearest.vectors_of(catalog, [*matches, *notable])

        near = meaning.result() if meaning else None
        cosines = near.best(catalog, _CANDIDATES, among) if near else {}
        # A model sees through a slip, so the nearest titles know what was meant.
        titled = _title_words(catalog, [*cosines][:_SPELLING_FROM]) if wording.unseen else set()
        if (mended := wording.mended(titled, everywhere)) is not wording:
            wording, notable = mended, _notable(comments, mended, quoting, keywords.among)
            stored = nearest.vectors_of(catalog, [*matches, *notable])
        if near:
            cosines |= stored.cosines(near.query)

        weight = _VECTOR_WEIGHT_FOR_NAMES if phrases or len(wording.words) == 1 else _VECTOR_WEIGHT
        return Results(_hits(cosines, matches, notable, quoting, weight), text, wording)

    def _postings_of(self, catalog: Catalog) -> Postings:
        if not self._postings or self._postings[0] != catalog.state():
            self._postings = catalog.state(), Postings(catalog.db)
        return self._postings[1]


def _rows(catalog: Catalog) -> tuple[Mask, NDArray[np.int32]]:
    """By id, whether the catalog sees a row, and its comments."""
    size = catalog.last_id() + 1
    (listed,) = catalog.select("group_concat(id), group_concat(coalesce(comments, 0))", [])
    ids, counts = (integers(column, np.int32) for column in listed)
    comments = np.zeros(size, np.int32)
    comments[ids] = counts
    return _mask(size, ids), comments


def _mask(size: int, ids: ArrayLike) -> Mask:
    mask = np.zeros(size, bool)
    mask[np.asarray(ids, int)] = True
    return mask


def _best(values: NDArray[np.float64], limit: int) -> list[int]:
    ids = np.flatnonzero(values > 0)
    if len(ids) > limit:  # sorting them all would take milliseconds
        ids = ids[values[ids] >= np.partition(values[ids], -limit)[-limit]]
    return list(ids[np.argsort(-values[ids], kind="stable")[:limit]].tolist())


def _notable(comments: NDArray[np.int32], wording: Wording, quoting: Shares, among: Mask) -> list[int]:
    """Those that have the words, the most discussed of them, and those that quote the question.

    BM25 buries them, since it counts length against a text.
    """
    worded = _best((wording.shares.title + wording.shares.anywhere) * among, _WELL_WORDED)
    ids = np.sort(np.array(worded, int))
    discussed = ids[np.argsort(-comments[ids], kind="stable")[:_PROMINENT]].tolist()
    return [*worded[:_PROMINENT], *discussed, *_best(quoting, _QUOTING)]


def _title_words(catalog: Catalog, ids: list[int]) -> set[str]:
    titles = catalog.select("title", [Clause(f"id IN {ANY}", [json.dumps(ids)])])
    return {word for (title,) in titles for word in words_in(title or "")}


def _hits(
    cosines: Mapping[int, float], matches: Mapping[int, float], notable: list[int], quoting: Shares, weight: float
) -> list[Hit]:
    """The best, and the notable. A PR whose vector is still pending has its words' standing for its meaning too."""
    ids = [*dict.fromkeys([*cosines, *matches, *notable])]  # those with a cosine come first
    floor = min(matches.values()) if len(matches) == _CANDIDATES else 0.0
    by_words = _standardised([matches.get(found, floor) for found in ids])
    by_meaning = np.concatenate([_standardised([*cosines.values()]), by_words[len(cosines) :]])
    scores = weight * by_meaning + (1 - weight) * by_words
    order, wanted = np.lexsort((np.array(ids), -scores)).tolist(), set(notable)
    kept = order[:_KEPT] + [place for place in order[_KEPT:] if ids[place] in wanted]
    figures = np.stack([scores, by_meaning, by_words, quoting[ids]], axis=1)[kept].tolist()
    return [
        Hit(ids[place], score, meaning, words, cosines.get(ids[place]), verbatim)
        for place, (score, meaning, words, verbatim) in zip(kept, figures, strict=True)
    ]


def _standardised(scores: Sequence[float]) -> NDArray[np.float64]:
    values = np.array(scores, float)
    return (values - values.mean()) / max(values.std(), 1e-9) if scores else values
