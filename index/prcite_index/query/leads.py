"""A search's hits as answers. A PR, its backports and the issues that it fixes are one, and pool their chances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prcite_index.derive.links.titles import is_backport, without_backport_tag
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.model.text import fingerprint
from prcite_index.query.issues import Fate, fate
from prcite_index.query.links import is_beside
from prcite_index.search.fusion import Hit
from prcite_index.search.ranking import Chances
from prcite_index.search.traits import Traits
from prcite_index.store.catalog import Catalog, Entry

_MOST_READ, _SLIGHT = 20, 0.002  # of issues: each takes some milliseconds to follow to its fix
_SPARE = 3  # PRs, since some turn out to be backports of others
_ALWAYS_LISTED = 3  # of the best matches, in case the question was a description after all
_ON_THE_SUBJECT = 0.8  # of the words, in the title
_MOST_ATTEMPTS = 2
_TOLD_BY_ISSUE = 0.25  # of a lead's chance


@dataclass(frozen=True)
class Lead:
    entry: Entry | None  # the PR; None for an issue with no fix
    chance: float
    hit: Hit  # the likeliest of those that make it up
    matched: Entry  # that hit's PR or issue
    issue: Entry | None = None  # the one that the words fit
    fate: Fate | None = None  # that issue's


def leads_of(hits: Sequence[Hit], traits: Traits, odds: Chances, pulls: int, scope: Catalog) -> list[Lead]:
    """The likeliest first, with that many PRs among them if there are so many."""
    order = np.argsort(-odds.overall, kind="stable").tolist()
    matches = np.argsort(-odds.described, kind="stable")[:_ALWAYS_LISTED].tolist()
    wanted = {*matches, *[place for place in order if not traits["issue"][place]][: pulls + _SPARE]}
    wanted.update(place for place in order[:_MOST_READ] if odds.overall[place] >= _SLIGHT and traits["issue"][place])
    places = [place for place in order if place in wanted]
    entries = scope.by_ids([hits[place].id for place in places])
    pooled: dict[object, list[Lead]] = {}
    for place, entry in zip(places, entries, strict=True):
        lead = _lead(entry, hits[place], float(odds.overall[place]), entries, scope)
        key = lead.fate.original.name if lead.fate and not lead.entry else (lead.entry or entry).id
        pooled.setdefault(key, []).append(lead)
    parted = sorted(pooled.values(), key=lambda parts: -sum(part.chance for part in parts))
    closest = {hits[place].id for place in matches}
    with_pulls = [parts for parts in parted if parts[0].entry]
    spare = sorted(with_pulls[1:], key=lambda parts: closest.isdisjoint(part.hit.id for part in parts))[pulls - 1 :]
    return [_pooled(parts) for parts in sorted(parted, key=spare.__contains__)]


def _lead(entry: Entry, hit: Hit, chance: float, others: list[Entry], scope: Catalog) -> Lead:
    if entry.pull.is_issue:
        told = fate(entry.pull, scope)
        return Lead(told.fix.entry if told.fix else None, chance, hit, entry, entry, told)
    originals = (other for other in others if _is_original(other.pull, entry.pull))
    return Lead(next(originals, entry) if is_backport(entry.pull) else entry, chance, hit, entry)


def _is_original(pull: PullRequest, backport: PullRequest) -> bool:
    title = fingerprint(without_backport_tag(value_of(backport.title) or ""))
    is_landed = pull.outcome is Outcome.MERGED and is_beside(pull, backport) and not is_backport(pull)
    return is_landed and fingerprint(value_of(pull.title) or "") == title


def _pooled(parts: list[Lead]) -> Lead:
    chance = sum(part.chance for part in parts)
    told = next((part for part in parts if part.fate and part.chance >= _TOLD_BY_ISSUE * chance), parts[0])
    return replace(parts[0], chance=chance, issue=told.issue, fate=told.fate)


def earlier_attempts(lead: Lead, hits: Sequence[Hit], traits: Traits, scope: Catalog) -> list[Entry]:
    """The closed PRs before it whose titles are about the same, and do the same. The most discussed come first."""
    if not lead.entry or lead.matched != lead.entry:
        return []
    pull, own = lead.entry.pull, hits.index(lead.hit)
    is_alike = (traits["in_title"] >= _ON_THE_SUBJECT) & (traits["fills_title"] >= traits["fills_title"][own] / 2)
    for trait in ("landed", "open", "issue", "backport"):
        is_alike &= traits[trait] == 0
    for deed in ("removes", "fixes", "tends"):
        is_alike &= traits[deed] == traits[deed][own]
    places = sorted(np.flatnonzero(is_alike).tolist(), key=lambda place: -traits["comments"][place])
    entries = scope.by_ids([hits[place].id for place in places[:_MOST_READ]])
    earlier = [entry for entry in entries if entry.pull.number < pull.number and is_beside(entry.pull, pull)]
    return [entry for entry in earlier if entry.pull.outcome is Outcome.CLOSED][:_MOST_ATTEMPTS]
