"""Run a search: the best hits, and how many of them the evidence bears out."""

from dataclasses import dataclass
from itertools import takewhile

from prcite_index.derive.links.titles import is_backport, without_backport_tag
from prcite_index.model.record import Outcome, value_of
from prcite_index.model.text import fingerprint
from prcite_index.query.expr import Node
from prcite_index.search.confidence import Confidence, telling_gaps
from prcite_index.search.fusion import Hit, Results, Searcher
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import texts_of

LISTED = 5

_SHOWN = 3
_NEARLY_AS_GOOD = 0.7  # in standard deviations
_LANDED_BONUS, _UNLANDED_BONUS, _BACKPORT_PENALTY = 1.0, 0.6, 1.0
_COMPARED = 400  # characters; beyond them a description's rare words drown its subject


class Wanted(Node, frozen=True):
    """The PR that someone describes."""

    words: str
    errors: tuple[str, ...] = ()  # the lines of a log that a PR may quote
    attempts: bool = False  # one that never landed will do, and is even likelier
    leaning: float = 0.0  # towards PRs that landed, from 0 to 1
    doubt: float = 0.0  # the odds that the words are chatter
    is_pasted: bool = False


@dataclass(frozen=True)
class Found:
    entries: list[Entry]  # best first
    convincing: int  # how many of them the evidence bears out
    results: Results
    lacks: list[str]  # rare words of the question that the best hit doesn't have


class Finder:
    def __init__(self, searcher: Searcher, confidence: Confidence) -> None:
        self._searcher, self._confidence = searcher, confidence

    def find(self, wanted: Wanted, scope: Catalog) -> Found:
        results = self._searcher.search(scope, wanted.words, wanted.errors)
        entries = {entry.id: entry for entry in scope.by_ids([hit.id for hit in results.hits])}

        def merit(hit: Hit) -> float:
            pull = entries[hit.id].pull
            landed = pull.outcome is Outcome.MERGED
            bonus = (
                (0 if landed else _UNLANDED_BONUS)
                if wanted.attempts
                else (wanted.leaning * _LANDED_BONUS if landed else 0)
            )
            return hit.score + bonus - (_BACKPORT_PENALTY if is_backport(pull) else 0)

        def is_borne_out(hit: Hit) -> bool:
            return self._confidence.holds(hit, entries[hit.id].pull, results, wanted.doubt)

        hits = _without_backports(
            sorted((hit for hit in results.hits if hit.id in entries), key=merit, reverse=True), entries
        )
        close = [hit for hit in hits[:_SHOWN] if merit(hit) >= merit(hits[0]) - _NEARLY_AS_GOOD]
        sure = list(takewhile(is_borne_out, close))
        ranked = [entries[hit.id] for hit in hits[:LISTED]]
        lacks = telling_gaps(sure[0], ranked[0].pull, results) if sure and not wanted.is_pasted else []
        return Found(ranked, len(sure), results, lacks)

    def further(self, found: Found, skip: int, scope: Catalog) -> tuple[list[Entry], bool]:
        """The hits after the first `skip`, and whether there are yet more."""
        ids = list(dict.fromkeys([*(entry.id for entry in found.entries), *(hit.id for hit in found.results.hits)]))
        return scope.by_ids(ids[skip : skip + LISTED]), skip + LISTED < len(ids)

    def similar(self, entry: Entry, scope: Catalog) -> list[Entry]:
        hits = self._searcher.search(scope, texts_of(entry.pull).gist[:_COMPARED]).hits if entry.pull.title else []
        # A backport has its original's title, and would only repeat it. The original is the older.
        distinct: dict[str, Entry] = {}
        for other in [entry, *scope.by_ids([hit.id for hit in hits])]:
            title = fingerprint(value_of(other.pull.title) or "")
            distinct[title] = min(distinct.get(title, other), other, key=lambda alike: alike.pull.number)
        return list(distinct.values())[1 : LISTED + 1]


def _without_backports(hits: list[Hit], entries: dict[int, Entry]) -> list[Hit]:
    """A PR and its backports are one hit, at the rank of the best of them."""

    def original(hit: Hit) -> Hit:
        pull = entries[hit.id].pull
        if not is_backport(pull):
            return hit
        title = fingerprint(without_backport_tag(value_of(pull.title) or ""))
        others = ((other, entries[other.id].pull) for other in hits)
        return next(
            (other for other, source in others if source.repo_key == pull.repo_key and not is_backport(source)
             and source.outcome is Outcome.MERGED and fingerprint(value_of(source.title) or "") == title),
            hit,
        )  # fmt: skip

    return list(dict.fromkeys(map(original, hits)))
