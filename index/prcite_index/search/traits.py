"""What sets a search's candidates apart: how well each fits the words, what it does, and its place on the subject."""

import json
import re
import sys
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prcite_index.derive.conventions import split_title
from prcite_index.derive.links.titles import without_backport_tag
from prcite_index.model.links import Name
from prcite_index.model.record import Outcome
from prcite_index.search.fusion import Results
from prcite_index.search.words import STOP_WORDS, stem, words_in
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import ANY, WITH_TERMS, Clause
from prcite_index.store.terms import Term

Traits = dict[str, NDArray[np.float64]]  # each has a value for every hit

# What a title says that its PR does.
_DEEDS = {
    "adds": "feat feature add implement introduce support new initial enable allow builtin",
    "removes": "remove removal drop delete deprecate kill disable rid retire",
    "fixes": "fix bugfix avoid prevent correct handle",
    "tends": "doc docs document documentation test qa fuzz ci bench typo comment lint chore refactor cleanup rename"
    " note followup follow nit move",
}
_DEED_STEMS = {deed: {stem(word) for word in words.split()} for deed, words in _DEEDS.items()}
_ANY_DEED = set[str]().union(*_DEED_STEMS.values())
_NAME = re.compile(r"(?<!\S)[`'\"]?([:$+-]+\w[\w-]*|\w+(?:(?:[._]|::)\w+)+)")
_NEARLY = 0.8  # of the best share of the words


class _Row(NamedTuple):
    id: int
    repo: str | None
    number: int
    title: str
    outcome: str | None
    comments: int
    size: int
    is_issue: bool


class _Title(NamedTuple):
    subject: tuple[str, ...]  # the stems after its prefix, but for those of deeds
    deeds: tuple[str, ...]
    is_backport: bool


def traits_of(results: Results, catalog: Catalog) -> Traits:
    ids = [hit.id for hit in results.hits]
    columns = "id, repo, number, coalesce(title, ''), outcome, coalesce(comments, 0), coalesce(size, 0), is_issue"
    found = {row[0]: _Row(*row) for row in catalog.select(columns, [Clause(f"id IN {ANY}", [json.dumps(ids)])])}
    rows = [found[one] for one in ids]
    titles = [_read(row.title) for row in rows]
    traits = _of_match(results, rows, titles) | _of_kind(results, rows, titles) | _of_standing(results, rows, catalog)
    return {name: np.asarray(values, float) for name, values in traits.items()}


@lru_cache(maxsize=5000)
def _read(title: str) -> _Title:
    """Tuples of shared strings, since sets would make the cache much larger."""
    kinds, _, _, words = split_title(own := without_backport_tag(title).strip())
    stems = [sys.intern(stem(word)) for word in words_in(words) if word not in STOP_WORDS]
    told = {*stems[:1], *stems[-1:], *(stem(kind.lower()) for kind in kinds)}
    deeds = [deed for deed, known in _DEED_STEMS.items() if not known.isdisjoint(stems if deed == "removes" else told)]
    return _Title(tuple(set(stems) - _ANY_DEED), tuple(deeds), own != title.strip())


def _of_match(results: Results, rows: list[_Row], titles: list[_Title]) -> dict[str, Any]:
    """How well it fits the words."""
    hits, shares, ids = results.hits, results.wording.shares, [row.id for row in rows]
    asked = [stem(word) for word in words_in(results.text) if word not in STOP_WORDS]
    names = set(_NAME.findall(results.text.lower()))
    usual = {stem(one) for one in results.wording.spellings}.union(asked)
    lowered = [row.title.lower() for row in rows]
    return {
        "meaning": [hit.by_meaning for hit in hits],
        "words": [hit.by_words for hit in hits],
        "verbatim": [hit.verbatim for hit in hits],
        "anywhere": shares.anywhere[ids],
        "in_description": shares.description[ids],
        "in_title": shares.title[ids],
        "fills_title": [len(usual.intersection(own.subject)) / max(len(own.subject), 1) for own in titles],
        "names_in_title": [sum(map(title.__contains__, names)) / (len(names) or 1) for title in lowered],
    }


def _of_kind(results: Results, rows: list[_Row], titles: list[_Title]) -> dict[str, Any]:
    """What it does, and what became of it."""
    asked = {stem(word) for word in words_in(results.text)}
    titles = [_read("") if row.is_issue else title for row, title in zip(rows, titles, strict=True)]
    deeds = {deed: [deed in title.deeds for title in titles] for deed in _DEEDS}
    if asked & _DEED_STEMS["tends"]:  # docs or tests are then what is sought
        deeds["tends"] = [False] * len(rows)
    outcomes = np.array([row.outcome or "" for row in rows], str)
    is_issue = np.array([row.is_issue for row in rows], bool)
    return deeds | {
        "backport": [title.is_backport for title in titles],
        "landed": outcomes == Outcome.MERGED,
        "open": ((outcomes == Outcome.OPEN) | (outcomes == Outcome.DRAFT)) & ~is_issue,
        "issue": is_issue,
        "open_issue": (outcomes == Outcome.OPEN) & is_issue,
    }


def _of_standing(results: Results, rows: list[_Row], catalog: Catalog) -> dict[str, Any]:
    """Its place among the PRs on the subject. An issue's is told by its thread and by its duplicates."""
    shares, ids = results.wording.shares, [row.id for row in rows]
    keys = {row.id: Name("number", str(row.number)).key(row.repo) for row in rows if not row.is_issue}
    naming = _holders(catalog, (Term.NAMED, Term.NAMED_IN_THREAD), [*keys.values()])
    mentions = [naming[key].keys() - {one} if (key := keys.get(one)) in naming else () for one in ids]
    issues = [f"#{row.number}" for row in rows if row.is_issue]
    referring = _holders(catalog, (Term.REFERRED_TO, Term.DUPLICATE_OF), issues)
    duplicates = [[*referring.get(f"#{row.number}", {}).values()].count(row.repo) for row in rows]
    fits = list(zip(rows, (shares.title[ids] + shares.description[ids]).tolist(), strict=True))
    best = max((fit for row, fit in fits if not row.is_issue), default=0)
    landed = sorted(row.number for row, fit in fits if fit >= _NEARLY * best > 0 and row.outcome == Outcome.MERGED)
    return {
        "comments": np.log1p([0 if row.is_issue else row.comments for row in rows]),
        "issue_comments": np.log1p([row.comments if row.is_issue else 0 for row in rows]),
        "duplicates": np.log1p(duplicates),
        "size": np.log1p([row.size for row in rows]),
        "mentions": np.log1p([*map(len, mentions)]),
        "mentions_on_subject": np.log1p([sum(shares.description[one] ** 2 for one in some) for some in mentions]),
        "later": np.log1p([bisect_left(landed, row.number) for row in rows]),
    }


def _holders(catalog: Catalog, kinds: Sequence[Term], values: list[str]) -> dict[str, dict[int, str | None]]:
    """By value, the ids of the records that have it, each with its repository."""
    found: dict[str, dict[int, str | None]] = {}
    wanted = Clause(f"kind IN {ANY} AND value IN {ANY}", [json.dumps(kinds), json.dumps(values)])
    for value, pull_id, repo in catalog.select("value, pull_id, repo", [wanted], joined=WITH_TERMS) if values else ():
        found.setdefault(value, {})[pull_id] = repo
    return found
