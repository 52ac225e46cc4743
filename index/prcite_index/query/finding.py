"""Run a search: the likeliest PRs and issues, how many the evidence bears out, and whether the first is the answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from prcite_index.model.record import value_of
from prcite_index.model.text import fingerprint
from prcite_index.query.expr import EVERY_PULL, Expr, Node
from prcite_index.query.leads import Lead, earlier_attempts, leads_of
from prcite_index.query.matching import matching_ids
from prcite_index.search.confidence import Confidence, telling_gaps
from prcite_index.search.fusion import Results, Searcher
from prcite_index.search.ranking import Seeks, Weights, chance_of, chances, fitted
from prcite_index.search.traits import Traits, traits_of
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import texts_of

LISTED = 5

_SHOWN = 3
_SURE = 0.8  # the least chance; those that pass are right about nine times in ten
_SURE_BY_WORDS = 0.95  # the weights were fitted with vectors, and are too bold without
_WORTH_SHOWING = 0.05  # of the first one's chance
_LEEWAY = 2  # log-odds of evidence that the others may lack
_COMPARED = 400  # characters; beyond them a description's rare words drown its subject
_MOST_SIMILAR = 20
_MOST_EVIDENCE = 6  # log-odds, either way


class Wanted(Node, frozen=True):
    """The PR that someone describes."""

    words: str
    errors: tuple[str, ...] = ()  # the lines of a log that a PR may quote
    seeks: Seeks = Seeks.ANY
    doubt: float = 0.0  # the odds that the words are chatter
    is_pasted: bool = False
    where: Expr = EVERY_PULL
    of_issues: bool = False  # an issue is sought, and no PR


@dataclass(frozen=True)
class Found:
    results: Results
    leads: list[Lead] = field(default_factory=list)  # best first
    convincing: int = 0  # how many of them the evidence bears out
    signs: dict[str, float] = field(default_factory=dict)  # for and against the first one
    is_sure: bool = False
    lacks: list[str] = field(default_factory=list)  # rare words of the question that the first one doesn't have
    earlier: list[Entry] = field(default_factory=list)  # closed PRs on the first one's subject
    breaks_filter: bool = False  # nothing that meets the condition came close, so these were found without it

    @property
    def entries(self) -> list[Entry]:
        """The PRs."""
        return [lead.entry for lead in self.leads if lead.entry]


class Finder:
    def __init__(self, searcher: Searcher, confidence: Confidence, weights: Weights | None = None) -> None:
        self._searcher, self._confidence, self._weights = searcher, confidence, weights or fitted()

    def find(self, wanted: Wanted, scope: Catalog) -> Found:
        if wanted.where == EVERY_PULL:
            return self._among(None, wanted, scope.issues if wanted.of_issues and scope.issues.size() else scope.both)
        found = self._among(matching_ids(wanted.where, scope), wanted, scope)
        if found.convincing:
            return found
        others = self._among(None, wanted, scope)  # people misremember who and when
        return replace(others, is_sure=False, breaks_filter=True) if others.convincing or not found.leads else found

    def _among(self, ids: Sequence[int] | None, wanted: Wanted, scope: Catalog) -> Found:
        results = self._searcher.search(scope, wanted.words, wanted.errors, ids)
        return self.judge(results, traits_of(results, scope), wanted, scope)

    def judge(self, results: Results, traits: Traits, wanted: Wanted, scope: Catalog) -> Found:
        if not results.hits:
            return Found(results)
        wording = results.wording
        odds = chances(traits, len(wording.words), wanted.seeks, self._weights)
        leads = leads_of(results.hits, traits, odds, LISTED, scope)
        first, place = leads[0], results.hits.index(leads[0].hit)
        evidence = [self._confidence.evidence(lead.hit, wording, wanted.doubt) for lead in leads[:_SHOWN]]
        if evidence[0] < self._confidence.least:
            return Found(results, leads)
        gaps = [] if wanted.is_pasted else telling_gaps(first.hit, wording)
        signs = {
            "base": 1,
            "chance": math.log((first.chance + 0.005) / (1.005 - first.chance)),
            "evidence": max(-_MOST_EVIDENCE, min(evidence[0], _MOST_EVIDENCE)),
            "breadth": odds.breadth,
            wanted.seeks.value: 1,
        } | {name: float(values[place]) for name, values in traits.items()}
        is_named = odds.breadth > 0.5  # and then a rare word that it lacks is the very point
        least = _SURE_BY_WORDS if first.hit.cosine is None else _SURE
        is_sure = chance_of(signs, self._weights["sure"]) >= least and not (gaps and is_named)
        is_close = (
            lead.chance >= _WORTH_SHOWING * first.chance and shown >= self._confidence.least - _LEEWAY
            for lead, shown in zip(leads, evidence, strict=False)
        )
        return Found(
            results,
            leads,
            1 if is_sure else len(list(takewhile(bool, is_close))),
            signs,
            is_sure,
            gaps,
            earlier_attempts(first, results.hits, traits, scope) if is_sure and is_named else [],
        )

    def further(self, found: Found, skip: int, scope: Catalog) -> tuple[list[Entry], bool]:
        """The PRs after the first `skip`, and whether there are yet more."""
        hits = scope.keys_of([hit.id for hit in found.results.hits[:_MOST_SIMILAR]])
        ids = list(dict.fromkeys([*(entry.id for entry in found.entries), *hits]))
        return scope.by_ids(ids[skip : skip + LISTED]), skip + LISTED < len(ids)

    def similar(self, entry: Entry, where: Expr, scope: Catalog) -> list[Entry]:
        among = None if where == EVERY_PULL else matching_ids(where, scope)
        gist = texts_of(entry.pull).gist[:_COMPARED]
        hits = self._searcher.search(scope, gist, among=among).hits[:_MOST_SIMILAR] if entry.pull.title else []
        # A backport has its original's title, and would only repeat it. The original is the older.
        distinct: dict[str, Entry] = {}
        for other in [entry, *scope.by_ids([hit.id for hit in hits])]:
            title = fingerprint(value_of(other.pull.title) or "")
            distinct[title] = min(distinct.get(title, other), other, key=lambda alike: alike.pull.number)
        return list(distinct.values())[1 : LISTED + 1]
