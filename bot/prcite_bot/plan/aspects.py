"""The particulars of a question about one PR: which end of a link, which versions, which words to look for."""

import re
from collections.abc import Sequence

from prcite_bot.plan.intents import ABOUT_LINKS, PULL_MASK, Intent
from prcite_bot.plan.plans import Aspect, Direction
from prcite_bot.plan.versions import versions_in
from prcite_bot.plan.vocabulary import subject_words
from prcite_bot.plan.yes_no import is_polar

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
_RELANDING = re.compile(
    r"re-?land|re-?appl|\bagain\b.*\b(?:land|merg)|(?:land|merg)\w* again|(?:come|came|put|go|went|get|got) back\b",
    re.I,
)
_REVERTING = re.compile(r"^\W*(?:was|has|did|is)\b.*\brevert\w* (?:and|or)\b", re.I)
_REASON = re.compile(r"\b(?:fix|solv|resolv|why\b|problem|bug|motiv|reason|rationale|address)", re.I)
_BRANCH_VERSION = re.compile(r"\d+\.(?:\d+|x)")
_PLACE = re.compile(rf"\b(?:in|on|of|for|from|with|after) {PULL_MASK}\b|{PULL_MASK}'s")
_MOST_VERSIONS = 3


def aspect_of(intent: Intent, masked: str, people: Sequence[str] = (), otherwise: Intent | None = None) -> Aspect:
    readings = {intent, otherwise}
    link = next((one for one in (intent, otherwise) if one and one in ABOUT_LINKS | {Intent.STACK}), None)
    versions = versions_in(masked)[:_MOST_VERSIONS] if Intent.RELEASE in readings else []
    if link is Intent.BACKPORTS:
        versions = _BRANCH_VERSION.findall(masked)[:1]
    reads_thread = Intent.DETAIL in readings
    return Aspect(
        intent,
        otherwise,
        # The PR's number would match any comment that links to it.
        words=_PLACE.sub("", masked).replace(PULL_MASK, "it") if reads_thread else "",
        subjects=tuple(subject_words(masked)) if reads_thread else (),
        people=tuple(people),
        versions=tuple(versions),
        direction=_direction(masked, link) if link and masked.count(PULL_MASK) < 2 else None,
        is_polar=is_polar(masked) and masked.count(PULL_MASK) < 2,
        wants_reason=Intent.PURPOSE in readings and bool(_REASON.search(masked)),
        wants_reland=link is Intent.REVERTS and bool(_RELANDING.search(masked)) and not _REVERTING.search(masked),
        wants_person=bool(link and re.match(r"\W*who\b", masked, re.I)),
    )


def _direction(masked: str, intent: Intent) -> Direction | None:
    """ "Was #N reverted?" or "what does #N revert?"."""
    if intent is Intent.RELATED:
        return Direction.TO
    if intent in (Intent.DEPENDENCIES, Intent.STACK):
        if _RESTS_ON_IT.search(masked) and not _ITS_NEEDS.search(masked):
            return Direction.TO if intent is Intent.DEPENDENCIES or "stack of" not in masked else None
        return Direction.FROM if intent is Intent.DEPENDENCIES else None
    if _ITS_DEED.search(masked) and (intent is not Intent.REGRESSIONS or "blam" in masked):
        return Direction.FROM
    return Direction.TO if intent is Intent.REGRESSIONS or _DONE_TO_IT.search(masked) else None
