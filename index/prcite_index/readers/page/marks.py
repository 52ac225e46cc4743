"""The lines with which GitHub announces each item of a timeline. They have outlived every change of layout."""

import re
from typing import NamedTuple

from prcite_index.readers.page.furniture import BIDIRECTIONAL, DATE, SIGN_UP, SUGGESTIONS, phrase
from prcite_index.text import REPO, SHA

BODY = "\x01"  # starts a line that stands for a comment's body, where the HTML gave its exact bounds

_WHO = r"^(?P<heading>#{1,4} )?(?P<who>[A-Za-z0-9][\w-]{0,38}?)(?P<badge>\[bot\]|\s+(?:[Bb]ot|AI)\b)?\s*"
_WHEN = rf"\s*{DATE}"
_MAYBE_WHEN = rf"(?:{_WHEN})?"
_EDITED = (
    r"(?:\s*via email)?(?:\s*•\s*edited(?:\s*by\s+\S+(?: bot)?)?(?:\s*Loading)?"
    r"(?:\s*(?:#+ )?Uh oh!\s*There was an error while loading\.\s*Please reload this page\s*\.)?)?"
)
_HIDING = r"There was a problem hiding this comment\."
_HASH = rf"`?(?P<{{}}>{SHA.replace('{', '{{').replace('}', '}}')})`?"
_OTHER_VERBS = (
    "requested (?:a )?review|review requested|(?:self-|un)?assigned|(?:deleted|restored) (?:the|a comment)|marked this|self-requested"
    "|(?:en|dis)abled auto-merge|(?:un)?locked|linked|removed|added|modified the|(?:temporarily )?deployed|had a problem deploying"
    "|changed the base|and others|moved this|converted this"
)

_PATTERNS = {
    "said": _WHO + phrase(r"(?:commented(?: on behalf of [\w-]+?)?|added a note)(?P<gap>\s*)") + DATE + _EDITED + "$",
    "review_body": _WHO + phrase("left a comment") + _EDITED + "$",
    "hiding": _HIDING,
    "review": _WHO
    + phrase(r"(?P<stale>previously )?(?P<verdict>approved these changes|(?:requested|suggested) changes|reviewed)")
    + rf"(?:{_WHEN}|(?<=changes)(?=\n))(?=\s*View |$)",
    "dismissed": _WHO
    + phrase(r"dismissed (?:(?P<whose>[^’'\n]{1,80}?) [’']s?|their|his|her) (?:stale )?review")
    + rf"(?:\s*via\s*{SHA})?{_MAYBE_WHEN}$",
    "merged": _WHO
    + phrase(rf"merged commit {_HASH.format('sha')} into (?:[\w.-]+ : )?`?(?P<base>[^\s:`]+)`?")
    + _MAYBE_WHEN,
    "closed": _WHO + phrase(rf"closed this(?: in (?:{REPO}@)?(?:{_HASH.format('sha')}|#\d+))?") + _MAYBE_WHEN + "$",
    "reopened": _WHO + phrase("reopened this") + _MAYBE_WHEN + "$",
    "push": rf"(?:{_WHO}"
    + phrase(r"force-pushed the (?:[\w.-]+:)?`?(?P<branch>\S+?)`? branch (?:\d+ times, most recently )?from |^)")
    + phrase(rf"{_HASH.format('before')} to {_HASH.format('after')}(?: Compare)?")
    + _MAYBE_WHEN,
    "title": _WHO
    + phrase("changed the title")
    + rf"\s+(?P<titles>[^\n]+(?:\n+[^\n]+(?={_WHEN}$))?)(?:\s*{DATE.replace('?P<date>', '?:')}$)?",
    "label": _WHO
    + phrase(r"(?P<verb>added|removed) the(?:\n+| (?=[^\n]+ label\b))")
    + rf"(?P<label>[^\n]{{1,60}}?)(?:(?:\n+[^\n]{{1,120}}?)??\s+label{_MAYBE_WHEN})?$",
    "labels": _WHO
    + rf"added\n+(?P<labels>(?:[^\n]{{1,120}}\n+){{2,30}}?)(?:and removed\n+(?:[^\n]{{1,120}}\n+){{1,30}}?)?labels{_MAYBE_WHEN}$",
    "milestone": _WHO + phrase(r"added this to the (?P<milestone>[^\n]{1,80}?) milestone") + _MAYBE_WHEN + "$",
    "commit": _WHO
    + phrase(rf"(?:pushed|added) (?:a commit|\d+ commits)(?: to (?P<repo>{REPO}?))? that referenced this pull request")
    + _MAYBE_WHEN,
    "commits": _WHO + phrase(r"(?:and others )?added (?:\d+|some) commits?") + _MAYBE_WHEN + "$",
    "mention": rf"(?:{_WHO}{phrase('(?:mentioned|referenced) this pull request')}|^This was referenced){_MAYBE_WHEN}$",
    "deleted": _WHO + phrase(r"(?:deleted|restored) the `?(?:[\w.-]+:)?(?P<branch>\S+?)`? branch") + _MAYBE_WHEN + "$",
    "checks": r"(?:💊|\?)? ?CI (?:failures|build failures) summary and remediations\s*(?P<summary>.{1,20000}?)\s*This comment was automatically generated.{0,600}?(?:\|$|\n\n|times?\.$|\Z)",
    "check_count": r"^(?P<summary>\d+(?: of \d+)? checks? (?:passed|failed))$",
    "signed": _WHO + rf"(?<=\s){DATE}{_EDITED}$(?=(?:\n+[^\n]{{0,40}}){{0,6}}?\n+(?:{_HIDING}|{BODY}))",
    "other": _WHO + rf"(?<=\s)(?:{phrase(_OTHER_VERBS)})(?:[^\n]{{0,200}}?(?:\n+[^\n]{{1,120}}?){{0,8}}?{_WHEN}$)",
    "undated": _WHO + rf"(?<=\n)(?:{phrase(_OTHER_VERBS)})\b[^\n]{{0,60}}$",
}
_MARKS = {kind: re.compile(pattern, re.M | re.S) for kind, pattern in _PATTERNS.items()}
_MARKS |= {"sign_up": SIGN_UP, "suggestions": SUGGESTIONS, "bidirectional": BIDIRECTIONAL}
SAID = _MARKS["said"]
_VAGUE = ("signed", "other", "undated")


class Mark(NamedTuple):
    kind: str
    found: re.Match[str]


def find_marks(text: str, start: int, end: int) -> list[Mark]:
    """In page order. The vague patterns only get the stretches that the exact ones leave."""
    exact = _scan([kind for kind in _MARKS if kind not in _VAGUE], text, start, end)
    bounds = [start, *(edge for mark in exact for edge in mark.found.span()), end]
    vague = [
        mark for gap in zip(bounds[::2], bounds[1::2], strict=True) for mark in _scan(["other", "undated"], text, *gap)
    ]
    return _without_overlaps(exact + vague + _scan(["signed"], text, start, end))


def _scan(kinds: list[str], text: str, start: int, end: int) -> list[Mark]:
    return _without_overlaps([Mark(kind, found) for kind in kinds for found in _MARKS[kind].finditer(text, start, end)])


def _without_overlaps(marks: list[Mark]) -> list[Mark]:
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.found.start()):
        if not kept or mark.found.start() >= kept[-1].found.end():
            kept.append(mark)
    return kept
