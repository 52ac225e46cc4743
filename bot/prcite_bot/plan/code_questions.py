"""Questions that a version or a path gives away, whatever the classifier makes of their other words."""

import re

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.spans import ASKS_CHANGES, find_span, only_versions
from prcite_bot.plan.tally_words import BREAKDOWN, LAST_CHANGE, WHAT_CHANGED
from prcite_index.store.catalog import Catalog

WHICH_RELEASE = re.compile(
    r"\W*(?:(?:in|since|from) )?(?:which|what) (?:release|version) (?:first )?"
    r"(?:(?:has|had|did|was|got|contains|includes|shipped) |(?=(?:added|fixed|introduced|removed|dropped) ))",
    re.I,
)

_LONGEST = 200  # characters
_SEVERAL = re.compile(r"\b(?:prs|pull requests|changes|contributors|who contributed)\b", re.I)
_ONE = re.compile(r"\b(?:which|what|the|that|an?) (?:pr|pull request)\b", re.I)
_WHO_USUALLY = re.compile(
    r"\bwho (?:\w+ ){0,2}(?:reviews?|approves?|merges?|acks?)\b|\b(?:usual|regular|top|main) reviewers?\b"
    r"|\bwho contributed\b|\bcontributors\b",
    re.I,
)


def kind_of(text: str, catalog: Catalog) -> Intent | None:
    """The tally that it would be, if the rest of it proves to be a path or versions."""
    if len(text) > _LONGEST or BREAKDOWN.search(text):
        return None
    if LAST_CHANGE.search(text) and not _SEVERAL.search(text):
        return Intent.LATEST
    if _WHO_USUALLY.search(text) and "how many" not in text.lower():
        return Intent.RANKING
    if _ONE.search(text):
        return None
    if not (found := find_span(text, catalog)):
        return Intent.LIST if WHAT_CHANGED.search(text) else None
    start, end = found[1]
    is_all = not re.search(r"\w", text[:start] + text[end:]) and not only_versions(text)
    return Intent.LIST if is_all or ASKS_CHANGES.search(text) or _SEVERAL.search(text) else None
