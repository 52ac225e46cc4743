"""One search from two: vectors and keywords, fused by standardised scores, with the evidence to decline on."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

from prcite_index.search import keywords
from prcite_index.search.embedder import Embedder
from prcite_index.search.words import phrases_in, search_words
from prcite_index.store.catalog import Catalog

if TYPE_CHECKING:
    from prcite_index.search.nearest import Nearest

_CANDIDATES = 100
_VECTOR_WEIGHT = 0.8
_VECTOR_WEIGHT_FOR_NAMES = 0.4  # an error message or a lone word is matched better by its letters
_MOST_WORDS = 40  # of a pasted log, the rarest are kept


@dataclass(frozen=True)
class Hit:
    id: int
    score: float  # orders the hits of one search, and means nothing beyond that
    cosine: float | None  # None while the PR has no vector
    held: frozenset[str]  # the question's words that the PR holds


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    rarities: dict[str, float]  # the question's words
    unseen: list[str]  # those that no PR holds
    total: int  # the PRs searched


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

    def search(self, catalog: Catalog, text: str, verbatim: Sequence[str] = (), limit: int = 20) -> Results:
        """`verbatim` are lines, such as error messages, that a PR may hold word for word."""
        db, nearest = catalog.db, self._nearest
        nearest.catch_up(catalog)
        # The model and SQLite each let go of the interpreter, so they work side by side.
        embedding = self._beside.submit(self._embedder.questions, [text]) if len(nearest) else None
        total, among = catalog.size(), catalog.visible_ids()
        words = search_words(text)[: 5 * _MOST_WORDS]
        frequencies = {word: keywords.frequency(db, word, among) for word in words if word}
        seen = sorted((word for word in frequencies if frequencies[word]), key=frequencies.__getitem__)[:_MOST_WORDS]
        unseen = [word for word in frequencies if not frequencies[word]]
        rarities = {word: keywords.rarity(frequencies[word], total) for word in seen + unseen}

        phrases = list(dict.fromkeys(phrase for line in verbatim for phrase in phrases_in(line)))[:_MOST_WORDS]
        matches = keywords.rank(db, seen + phrases, _CANDIDATES, among)
        cosines: dict[int, float] = {}
        if embedding:
            query = embedding.result()[0]
            cosines = nearest.search(catalog, query, _CANDIDATES)
            cosines |= nearest.cosines(catalog, query, [found for found in matches if found not in cosines])
        scores = _fuse(cosines, matches, _VECTOR_WEIGHT_FOR_NAMES if phrases or len(words) == 1 else _VECTOR_WEIGHT)
        best = sorted(scores, key=lambda found: (-scores[found], found))[:limit]
        holders = {word: keywords.holding(db, word, best) for word in seen}
        held = {found: frozenset(word for word in seen if found in holders[word]) for found in best}
        hits = [Hit(found, scores[found], cosines.get(found), held[found]) for found in best]
        return Results(hits, rarities, unseen, total)


def _fuse(cosines: Mapping[int, float], matches: Mapping[int, float], weight: float) -> dict[int, float]:
    candidates = list(dict.fromkeys([*cosines, *matches]))
    floor = min(matches.values()) if len(matches) == _CANDIDATES else 0.0
    by_words = dict(zip(candidates, _standardised([matches.get(found, floor) for found in candidates]), strict=True))
    by_meaning = dict(zip(cosines, _standardised(list(cosines.values())), strict=True))
    # A PR whose vector is still pending is ranked by its words alone.
    return {found: weight * by_meaning.get(found, score) + (1 - weight) * score for found, score in by_words.items()}


def _standardised(scores: Sequence[float]) -> list[float]:
    if not scores:
        return []
    mean = fmean(scores)
    spread = max(fmean([(score - mean) ** 2 for score in scores]) ** 0.5, 1e-9)
    return [(score - mean) / spread for score in scores]
