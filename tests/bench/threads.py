"""Answers from the longest threads: `python -m tests.bench.threads DATA_FOLDER [PRS]`."""

import sys
from collections import Counter
from pathlib import Path

from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.bench.measuring import Sheet, ask_all

_LIMIT = 1000  # ms
_QUESTIONS = {
    "a digest": "catch me up on {pull}",
    "what is left": "what's left on {pull}",
    "why it was closed": "why was {pull} closed",
    "the objections": "why are people against {pull}",
    "one person's view": "what did @{person} think of {pull}",
    "who came round": "did they come around on {pull}",
    "what is new": "what's new on {pull} since {opened}",
    "an open question": "what did people say about memory use and the tests in {pull}",
}


def longest(catalog, count):
    """Of each outcome, since an open and a closed PR are read in other ways."""
    rows = catalog.select("id, outcome", [], "ORDER BY comments DESC")
    ids = [[row[0] for row in rows if row[1] == outcome][:count] for outcome in ("open", "closed", "merged")]
    return [entry.pull for some in ids for entry in catalog.by_ids(some) if entry.pull.responses]


def measure(sheet, data, count=10):
    pulls = longest(Catalog(open_index(data), EVERY_REPOSITORY), count)
    print(f"{len(pulls)} PRs, with up to {max(len(pull.remarks) for pull in pulls):,} comments")
    words = [
        {
            "pull": pull.name,
            "person": Counter(remark.author for remark in pull.responses).most_common(1)[0][0],
            "opened": pull.remarks[0].at[:10],
        }
        for pull in pulls
    ]
    for kind, question in _QUESTIONS.items():
        answers = ask_all(data, [question.format(**one) for one in words])
        sheet.note(f"{kind}, median ({answers.percent_answered:.0f}% answered)", answers.median, "ms")
        sheet.compare(f"{kind}, slowest", max(answers.milliseconds), _LIMIT, "ms", 1)
        sheet.note(f"{kind}, memory", answers.resident_mb, "MB")


if __name__ == "__main__":
    measure(sheet := Sheet(), Path(sys.argv[1]), *map(int, sys.argv[2:]))
    raise SystemExit(sheet.missed > 0)
