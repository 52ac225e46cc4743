"""Answers to "which PR ...?": the best hits with what made them match, or a refusal with guesses."""

import re
from dataclasses import dataclass
from itertools import takewhile

from prcite_bot.plan.queries import query_of
from prcite_bot.present import closing, discussion, outcomes
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.conviction import Conviction, telling_gaps
from prcite_bot.present.model import Claim, Line, Note, Part
from prcite_bot.present.phrasing import quote, short, titled
from prcite_index.derive.links.titles import is_backport, without_backport_tag
from prcite_index.model.record import Outcome, PullRequest, Remark, value_of
from prcite_index.model.text import fingerprint
from prcite_index.search.fusion import Hit, Results, Searcher
from prcite_index.search.words import stem, stems_in
from prcite_index.store.catalog import Catalog, Entry

LISTED = 5
_SHOWN = 3
_NEARLY_AS_GOOD = 0.7  # in standard deviations
_REMARK_SHARE = 0.6  # of the weight that the same words would have in the description
_LANDED_BONUS, _UNLANDED_BONUS, _BACKPORT_PENALTY = 1.0, 0.6, 1.0
_WANTS_FIX = re.compile(r"\b(?:fix|solv|resolv)\w*|error|crash|fail|```", re.I)
_WANTS_DONE = re.compile(r"\b(?:which|what) pr \w+ed\b", re.I)  # "which PR added ...?" leans to landed ones too


@dataclass(frozen=True)
class Found:
    entries: list[Entry]  # best first
    convincing: int  # how many of them the evidence bears out
    results: Results
    lacks: list[str]  # rare words of the question that the best hit doesn't have


class Finder:
    def __init__(self, searcher: Searcher, conviction: Conviction) -> None:
        self._searcher, self._conviction = searcher, conviction

    def find(self, catalog: Catalog, text: str, attempts: bool, doubt: float) -> Found:
        results = self._searcher.search(catalog, *query_of(text))
        entries = {entry.id: entry for entry in catalog.by_ids([hit.id for hit in results.hits])}
        leaning = 1 if _WANTS_FIX.search(text) else 0.4 * bool(_WANTS_DONE.search(text))

        def merit(hit: Hit) -> float:
            pull = entries[hit.id].pull
            landed = pull.outcome is Outcome.MERGED
            bonus = _UNLANDED_BONUS * (not landed) if attempts else _LANDED_BONUS * landed * leaning
            return hit.score + bonus - _BACKPORT_PENALTY * is_backport(pull)

        hits = _without_backports(
            sorted((hit for hit in results.hits if hit.id in entries), key=merit, reverse=True), entries
        )
        close = [hit for hit in hits[:_SHOWN] if merit(hit) >= merit(hits[0]) - _NEARLY_AS_GOOD]
        sure = list(takewhile(lambda hit: self._conviction.holds(hit, entries[hit.id].pull, results, doubt), close))
        ranked = [entries[hit.id] for hit in hits[:LISTED]]
        lacks = telling_gaps(sure[0], ranked[0].pull, results) if sure and "\n" not in text else []
        return Found(ranked, len(sure), results, lacks)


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


def hit_lines(found: Found, catalog: Catalog, attempts: bool) -> list[Line]:
    best, *others = (entry.pull for entry in found.entries[: found.convincing])
    lines: list[Line] = [Claim("The best match is ", *with_outcome(best), "."), *_why(best, found.results, always=True)]
    lines += aftermath(best, catalog)
    if found.lacks:
        lacked = " or ".join(f'"{short(word, 30)}"' for word in found.lacks)
        lines.append(Note(f"It doesn't mention {lacked}, so check that it is the one you mean."))
    if attempts and best.outcome is Outcome.CLOSED and (reasons := closing.reasons(best)):
        lines.append(Claim("Before it was closed, ", *reasons[0]))
    for pull in others:
        lines += [
            Claim("Also close: ", *with_outcome(pull), "."),
            *_why(pull, found.results),
            *aftermath(pull, catalog),
        ]
    return lines


def with_outcome(pull: PullRequest) -> list[Part]:
    return [*titled(pull), *outcomes.which_clause(pull)]


def _why(pull: PullRequest, results: Results, always: bool = False) -> list[Line]:
    """The words that made it match, where they are not the title's."""
    weights = {stem(word): rarity for word, rarity in results.rarities.items()}

    def weight(text: str) -> float:
        return sum(weights[found] for found in stems_in(text) & weights.keys()) if ceiling(text) else 0

    def ceiling(text: str) -> float:
        """A cheap bound on the weight, which spares parsing most of a thread. A stem's last letter may be its own."""
        lowered = text.lower()
        return sum(rarity for found, rarity in weights.items() if (found[:-1] if len(found) > 2 else found) in lowered)

    title = value_of(pull.title) or ""
    titles_stems, best, most = stems_in(title), None, -1.0

    def may_be_better(remark: Remark) -> bool:
        return _REMARK_SHARE * ceiling(remark.body) > most

    for passage in discussion.passages_of(pull, may_be_better):
        merit = weight(passage.text) * (_REMARK_SHARE if passage.remark else 1)
        if merit > most and not stems_in(passage.text) <= titles_stems:
            best, most = passage, merit
    # An error message stands in a code block, which is no passage.
    logged = max(
        (line for line in (value_of(pull.description) or "").split("\n") if "](" not in line), key=weight, default=""
    )
    if pull.description and weight(logged) > 1.3 * max(weight(title), weight(best.text) if best else 0):
        return [
            Claim("Its description holds: ", quote(pull, "description", logged, pull.description.source, limit=200))
        ]
    if best and (weight(best.text) > weight(title) or (always and not best.remark)):
        return [Claim(*discussion.attributed(pull, best, set(weights), 200))]
    return []
