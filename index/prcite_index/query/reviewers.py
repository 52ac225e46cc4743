"""Who could review a PR: the people who lately reviewed the same files, or else the same labels."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from prcite_index.derive.changes import area_labels
from prcite_index.derive.stances import standing_stances
from prcite_index.model.record import Fact, PullRequest, Remark, value_of
from prcite_index.model.text import is_bot
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import ANY, WITH_TERMS, Clause
from prcite_index.store.terms import Term

SUGGESTED, LATELY = 3, 365  # people; days

_HALF_LIFE = 60  # days
_MOST_READ = 100  # PRs
_MOST_FILES = 300


class Review(NamedTuple):
    """One person's last review of one PR."""

    pull: PullRequest
    remark: Remark
    words: str | None = None  # of their stance, if they took one


class Precedent(NamedTuple):
    review: Review
    shared: Fact[str]  # the rarest file or label that the reviewed PR has in common with ours
    weight: float


class Suggestion(NamedTuple):
    login: str
    by: Term  # PATH or LABEL
    precedents: list[Precedent]  # the weightiest first


def reviews_of(pull: PullRequest, until: str = "9") -> dict[str, Review]:
    """By login: formal reviews, comments on code, and ACKs in comments. The author and bots give none."""
    given = [Review(pull, remark) for remark in pull.code_comments + pull.reviews]
    given += [Review(pull, stance.remark, stance.words) for stance in standing_stances(pull)]
    return {
        login: review
        for review in sorted(given, key=lambda review: review.remark.at or "")
        if (login := review.remark.author) and not review.remark.bot and may_review(login, pull)
        if (review.remark.at or "") <= until
    }


def may_review(login: str, pull: PullRequest) -> bool:
    return not is_bot(login) and login.lower() != (value_of(pull.author) or "").lower()


def suggest(pull: PullRequest, catalog: Catalog, now: str) -> list[Suggestion]:
    """The best first, by nothing that happened after `now`. Those who were asked or have reviewed are no news."""
    taken = {login.lower() for login in (*reviews_of(pull, now), *(asked.value for asked in pull.requested_reviewers))}
    found: list[Suggestion] = []
    for term in (Term.PATH, Term.LABEL):
        if len(found) >= SUGGESTED:
            break
        precedents = defaultdict(list)
        for login, precedent in _precedents(pull, term, catalog, now):
            if login.lower() not in taken and may_review(login, pull):
                precedents[login].append(precedent)
        for login in sorted(precedents, key=lambda login: (-sum(one.weight for one in precedents[login]), login)):
            found.append(Suggestion(login, term, sorted(precedents[login], key=lambda one: -one.weight)))
            taken.add(login.lower())
    return found[:SUGGESTED]


def _facts(pull: PullRequest, term: Term) -> Sequence[Fact[str]]:
    return pull.files if term is Term.PATH else area_labels(pull)


def _precedents(pull: PullRequest, term: Term, catalog: Catalog, now: str) -> Iterator[tuple[str, Precedent]]:
    today = date.fromisoformat(now[:10])
    since = str(max(today, date.min + timedelta(LATELY)) - timedelta(LATELY))
    rows = _sharing(pull, term, catalog, since, now)
    # A changelog or a lock file that every PR touches says little, so each file or label has one vote to share out.
    holders = Counter(value for _, value, _ in rows)
    likeness, recency = defaultdict[int, float](float), {}
    for pull_id, value, at in rows:
        likeness[pull_id] += 1 / holders[value]
        recency[pull_id] = _recency(at, today)
    nearest = sorted(likeness, key=lambda pull_id: -likeness[pull_id] * recency[pull_id])[:_MOST_READ]
    for entry in catalog.by_ids(nearest):
        common = (fact for fact in _facts(entry.pull, term) if fact.value.lower() in holders)
        if not (shared := min(common, key=lambda fact: holders[fact.value.lower()], default=None)):
            continue
        for login, review in reviews_of(entry.pull, now).items():
            if since <= (at := review.remark.at or entry.pull.as_of or "") <= now:
                yield login, Precedent(review, shared, likeness[entry.id] * _recency(at, today))


def _sharing(pull: PullRequest, term: Term, catalog: Catalog, since: str, now: str) -> list[tuple[int, str, str]]:
    """The reviewed PRs of its repository that have one of its files or labels: each id, that value, and a date."""
    values = [fact.value for fact in _facts(pull, term)[:_MOST_FILES]]
    if not pull.repo_key:  # PRs of no known repository may be of any
        return []
    clauses = [
        Clause(f"kind = ? AND terms.value IN {ANY}", [term, json.dumps(values)]),
        Clause("repo_key = ? AND number != ?", [pull.repo_key, pull.number]),
        Clause("coalesce(merged_at, closed_at, as_of) >= ? AND coalesce(created_at, as_of) <= ?", [since, now]),
        Clause("EXISTS (SELECT 1 FROM terms AS own WHERE own.pull_id = pulls.id AND +own.kind = ?)", [Term.REVIEWER]),
    ]
    columns = "pulls.id, terms.value, coalesce(created_at, as_of)"
    rows = catalog.select(columns, clauses, "ORDER BY number DESC", WITH_TERMS)
    return [(pull_id, value.lower(), at) for pull_id, value, at in rows]


def _recency(at: str, today: date) -> float:
    return float(0.5 ** ((today - date.fromisoformat(at[:10])).days / _HALF_LIFE))
