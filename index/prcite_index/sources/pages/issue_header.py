"""What stands under an issue's title: the proof that it is one, and its state, author, labels and fix."""

import re
from typing import Any
from urllib.parse import unquote_plus

from prcite_index.model.record import Fact, Outcome
from prcite_index.model.text import LOGIN, NUMBER, REPO
from prcite_index.sources.dates import utc_time
from prcite_index.sources.pages.boilerplate import DATE, SIGN_UP, phrase
from prcite_index.sources.pages.markup import Page
from prcite_index.sources.pages.timeline import ending

_ZONE = 3000  # characters after the title; each label brings its description twice

ISSUE_TITLE = re.compile(
    rf"^(?:# |Title: )?(?P<title>[^\n]{{0,900}}?\S) +· Issue #(?P<number>{NUMBER}) · (?P<repo>{REPO})(?: · GitHub)?$",
    re.M,
)
# Above the description on the React page. An extractor may drop the name, the whole byline, or the button.
OPENING = re.compile(
    rf"Description\s*(?:@[\w-]{{1,39}}\s+)?(?P<byline>(?:(?P<who>{LOGIN})\s*)??opened\s*{DATE})"
    r"(?:[\s\S]{0,200}?Issue body actions|$)|Issue body actions",
    re.M,
)
_OPENED = re.compile(rf"^(?P<who>{LOGIN}?)(?:\s+[Bb]ot)?\s*{phrase('opened this issue')}(?:\s*{DATE})?", re.M)
_COMMENTS = re.compile(r"^(?:#{1,3} )?Comments$", re.M)
_FIRST_COMMENT = re.compile(r"commented|^\||\x01", re.M)
_STATE = phrase(
    r"(?P<state>Open|Closed)(?: as (?P<reason>completed|not planned|(?=duplicate))"
    rf"(?:duplicate(?: of (?P<original>#{NUMBER}))?)?)?"
)
# It is glued to its own copy or to the byline, but is not the first word of a sentence.
_BADGE = re.compile(rf"(?:\s|New issue|Copy link|Jump to bottom|Edit)*+{_STATE}(?![a-z]| [a-z]+ (?!opened))")
_BADGE_ABOVE = re.compile(rf"^{_STATE}(?=\s*\Z)", re.M)  # the title's second copy, where the first has lost its number
_STATE_LINE = re.compile(r"^(?P<state>Open|Closed)$", re.M)
_FIXED_BY = re.compile(phrase(rf"(?:Fixed|May be fixed) by (?P<closer>(?:{REPO})?#{NUMBER})\b"))
# In a scrape's text a label runs into its description, so only its link tells its name.
_LABEL_LINK = re.compile(
    r"\]\([^()\s]*?(?:/labels/(?P<path>[^()\s/]+)|label%3A(?:%22)?(?P<query>[^()\s]+?)(?:%22)?)[ )]"
)
_OF_A_PULL = re.compile(phrase(r"(?:mentioned|referenced) this pull request|merged commit|approved these changes"))


def read_issue_zone(page: Page, heading: re.Match[str], is_named: bool) -> tuple[int, dict[str, Any]] | None:
    """Where the header ends, and its fields. None unless the heading is surely an issue's.

    `is_named` says that the window's title calls it one.
    """
    text, source, start = page.text, page.source, heading.end()
    limit = start + _ZONE
    found = (end.search(text, start, limit) for end in (OPENING, _COMMENTS, _FIRST_COMMENT))
    first = min(filter(None, found), key=lambda one: one.start(), default=None)
    end, after = first.start() if first else limit, first.re if first else None
    opened = _OPENED.search(text, start, end)
    badge = _BADGE.match(text, start, end) or _STATE_LINE.search(text, start, end)
    badge = badge or _BADGE_ABOVE.search(text, max(0, heading.start() - 60), heading.start())
    # An extract keeps little more than the heading "Comments", where a PR's page has "Conversation".
    is_extract = after is _COMMENTS and SIGN_UP.search(text, end) and not _OF_A_PULL.search(text, end)
    is_react = first and after is OPENING and (badge or (first["byline"] and first[0].endswith("actions")))
    if not (is_named or is_react or (badge and (opened or is_extract))):
        return None
    fields: dict[str, Any] = {"is_issue": True}
    if badge:
        fields["state"] = Fact(Outcome(badge["state"].lower()), source, badge["state"])
        fields |= ending(badge, page.words(badge.start("state"), badge.end()), source)
    if fix := _FIXED_BY.search(text, start, end):
        fields |= ending(fix, page.words_of(fix), source)
    if opened:
        fields |= byline_fields(opened, page.words_of(opened), source)
    if labels := _linked_labels(page.words(start, end), source):
        fields["labels"] = labels
    return end if after in (OPENING, _COMMENTS) else start, fields


def byline_fields(found: re.Match[str], words: str, source: str) -> dict[str, Any]:
    values = {"author": found["who"], "created_at": utc_time(found["date"])}
    return {name: Fact(value, source, words) for name, value in values.items() if value}


def _linked_labels(written: str, source: str) -> tuple[Fact[str], ...]:
    quoted = dict.fromkeys(link["path"] or link["query"] for link in _LABEL_LINK.finditer(written))
    return tuple(Fact(name := unquote_plus(one), source, None if name in written else one) for one in quoted)
