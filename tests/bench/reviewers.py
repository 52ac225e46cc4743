"""How often a suggested reviewer did review: `python -m tests.bench.reviewers DATA_FOLDER [PRS] [SKIPPED]`.

Each PR is judged as on the day that it was opened, beside the people who had reviewed the most PRs just before.
"""

import sys
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from msgspec.structs import replace

from prcite_index.query.reviewers import SUGGESTED, may_review, reviews_of, suggest
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from prcite_index.store.sql import Clause

_BUSY_DAYS = (30, 90, 365)


def busiest(pull, history, days):
    now = pull.created_at.value
    since = str(date.fromisoformat(now[:10]) - timedelta(days))
    counts = Counter(login for at, login in history if since <= at < now and may_review(login, pull))
    return [login for login, _ in counts.most_common(SUGGESTED)]


def measure(catalog, count=1000, skipped=0):
    rows = catalog.select("id", [Clause("created_at IS NOT NULL")], "ORDER BY created_at DESC")
    history, reviewed = [], []
    for start in range(0, len(rows), 500):
        for entry in catalog.by_ids([row[0] for row in rows[start : start + 500]]):
            reviews = reviews_of(entry.pull)
            history += [(review.remark.at or "", login) for login, review in reviews.items()]
            if reviews and len(reviewed) < skipped + count:
                reviewed.append(entry.pull)
    scores, answered = Counter(), 0
    for pull in reviewed[skipped:]:
        # A dump's requests are those that were never met, which the day of opening didn't know.
        found = suggest(replace(pull, requested_reviewers=()), catalog, pull.created_at.value)
        if not found:
            continue
        answered += 1
        guesses = {"suggested": [one.login for one in found]}
        guesses |= {f"busiest in {days} days": busiest(pull, history, days) for days in _BUSY_DAYS}
        truth = reviews_of(pull).keys()
        for name, logins in guesses.items():
            scores[name, "the first"] += bool(truth & logins[:1])
            scores[name, "any"] += bool(truth & logins)
    print(f"{answered} of {len(reviewed) - skipped} reviewed PRs got a suggestion. Of those:")
    for (name, which), hits in scores.items():
        print(f"{name}, {which}: {hits / answered:.2f}")


if __name__ == "__main__":
    measure(Catalog(open_index(Path(sys.argv[1])), EVERY_REPOSITORY), *map(int, sys.argv[2:]))
