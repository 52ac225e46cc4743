"""Which end of a link a question's PR is at: "was #N reverted?" or "what does #N revert?"."""

import re
from enum import Enum, auto

from prcite_bot.plan.intents import PULL_MASK, Intent

_IT = rf"(?:{PULL_MASK}|\bit|\bthis(?: one| pr)?|\bthat(?: one| pr)?)"
_VERBS = r"(?:revert|undo|back(?:ing|s)? out|roll|replac|super[sc]e|backport|reland|follow|reviv|blam|obsolet)"
_ITS_DEED = re.compile(
    rf"\b(?:does|did|do) {_IT} (?:\w+ly |itself )?{_VERBS}|{_IT} {_VERBS}(?:s|es|des|ing|ding)\b(?!\W*$)"
    rf"|\b(?:is|was|what'?s) {_IT} (?:itself |just |only )?(?:(?:an?|the) |{_VERBS}\w*ing\b|split (?:\w+ )?from)"
    rf"|{_IT} is an? |\b(?:reverted|replaced|super[sc]eded|undone|backported|relanded) (?:by|in) {PULL_MASK}"
    r"|predecessor|original|(?:older|earlier|old) (?:pr|pull|one|attempt|change)|came before",
    re.I,
)
_DONE_TO_IT = re.compile(r"\b(?:was|were|has|have|get|got|been|any\w*|there|some\w+|stay|stick)\b|ed\W*$", re.I)
_RESTS_ON_IT = re.compile(
    rf"\b(?:on|upon|by|for|of|needs?|requires?|above|behind) {_IT}(?!\w)|dependents|dependants|unblock|downstream"
    rf"|{_IT} (?:block(?:s|ing)?|hold(?:s|ing)? up)\b|stacked (?:on top|above)",
    re.I,
)
_ITS_NEEDS = re.compile(rf"(?:dependenc\w+|deps|prereq\w*|base|parent)(?: prs?)? (?:of|for) {_IT}", re.I)


class Direction(Enum):
    TO = auto()  # what other PRs did to it
    FROM = auto()  # what it does to others


def direction_of(masked: str, intent: Intent) -> Direction | None:
    """None where the words leave it open."""
    if intent is Intent.RELATED:
        return Direction.TO
    if intent in (Intent.DEPENDENCIES, Intent.STACK):
        if _RESTS_ON_IT.search(masked) and not _ITS_NEEDS.search(masked):
            return Direction.TO if intent is Intent.DEPENDENCIES or "stack of" not in masked else None
        return Direction.FROM if intent is Intent.DEPENDENCIES else None
    if _ITS_DEED.search(masked) and (intent is not Intent.REGRESSIONS or "blam" in masked):
        return Direction.FROM
    return Direction.TO if intent is Intent.REGRESSIONS or _DONE_TO_IT.search(masked) else None
