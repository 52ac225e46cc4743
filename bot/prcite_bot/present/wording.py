"""Words and characters, for answers and for the command line alike."""

import re
from collections.abc import Mapping
from typing import Any

# Escape sequences and direction overrides would act on a terminal instead of showing.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def holdings(pulls: int, issues: int) -> str:
    return f"{plural(pulls, 'PR')} and {plural(issues, 'issue')}" if issues else plural(pulls, "PR")


def changes_in_words(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{counts.get(change, 0):,} {change}" for change in ("new", "updated", "unchanged"))


def freshness(as_of: str | None, synced_at: str | None) -> str:
    if synced_at:
        return f"synced with GitHub on {synced_at[:10]} at {synced_at[11:16]} UTC"
    return f"as of {as_of[:10] if as_of else 'an unknown date'}"
