"""The lines with which GitHub announces each item of a timeline. They have outlived every change of layout."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from prcite_index.model.text import NUMBER, REPO, SHA
from prcite_index.sources.pages.boilerplate import (
    ANY_DATE,
    BIDIRECTIONAL,
    DATE,
    ROLE,
    SIGN_UP,
    STATE,
    SUGGESTIONS,
    phrase,
)

BODY = "\x01"  # starts a line that stands for a comment's body, where the HTML gave its exact bounds

# Buttons and avatars' captions that a scraper put before the name.
_LEAD = (
    rf"^(?:@(?P<caption>[\w-]{{1,39}})\n+(?:(?:{ROLE})\n+){{0,2}}(?=(?P=caption) ))?"
    r"(?P<heading>#{1,4} )?(?:(?:Hide details|View details|All reactions|@[\w-]{1,39}(?:\[bot\])?) ){0,4}"
)
# Where a scraper dropped the name, the word on the line above is not it.
_NO_NAME = rf"(?!(?:{ROLE}|{STATE}|Conversation|Outdated|Compare|Verified|Loading)\n)"
_NAME = rf"{_NO_NAME}(?P<who>[A-Za-z0-9][\w-]{{0,38}}?)(?P<badge>\[bot\]|\s+(?:[Bb]ot|AI)\b|Bot(?= ?left))?\s*+"
_WHO = _LEAD + _NAME
_MAYBE_WHO = rf"{_LEAD}(?:{_NAME})??"
_WHEN = rf"\s*{DATE}"
_MAYBE_WHEN = rf"(?:{_WHEN})?"
_EDITED = (
    r"(?:\s*via email)?(?:\s*•(?:\s*edited(?:\s*by\s+\S+(?: bot)?)?)?(?:\s*Loading)?"
    rf"(?:\s*Edited \d+ times?(?:\s+(?:\* @\S+ )?\S+\s+(?:edited|created)\s+{ANY_DATE}){{0,30}})?"
    r"(?:\s*(?:#+ )?Uh oh!\s*There was an error while loading\.\s*Please reload this page\s*\.)?)?"
)
_COMMENTED = phrase(r"(?:commented(?: on behalf of [\w-]{1,39}?)?|added a note)")
_HIDING = r"There was a problem hiding this comment\."
_VERDICT = phrase(
    r"(?P<stale>previously )?(?P<verdict>approved these changes|(?:requested|suggested) changes|reviewed)"
)
_BRANCH = r"`?(?:[\w.-]{1,39}\s*:\s*)?`?(?P<branch>[^\s:`]{1,255}?)`?"
_LABEL_LINES = r"(?:(?!and removed\n)[^\n]{1,120}\n+){1,30}?"
_DR_CI = r"CI (?:build )?failures summary and remediations|Helpful [Ll]inks"
_OTHER_VERBS = phrase(
    "requested (?:a )?review|review requested|(?:self-|un)?assigned|(?:deleted|restored) (?:the|a comment)"
    "|marked this|self-requested|(?:en|dis)abled auto-merge|(?:un)?locked|linked|removed|added|modified the"
    "|(?:temporarily )?deployed|had a problem deploying|changed the base|and others|moved this|converted this"
)


def _hash(name: str) -> str:
    return rf"`?(?P<{name}>{SHA})`?"


_REFERENCE = rf"(?:{REPO})?#{NUMBER}(?!\d)"
_DUPLICATE_OF = phrase("duplicate of ") + rf"(?:[^\n#]{{1,300}}\s)?(?P<original>{_REFERENCE})"
# Only an issue is closed "as" something. The words after "not planned" are its tooltip.
CLOSED_THIS = (
    phrase(r"closed this(?: as (?:an? )?(?P<reason>completed|not planned|(?=duplicate))")
    + rf"(?:\s*Won.t fix, can.t repro[a-z, ]{{0,20}}stale|{_DUPLICATE_OF}|duplicate)?)?"
    + phrase(rf"(?: in (?:{REPO}@)?(?:{_hash('sha')}|(?P<closer>{_REFERENCE})))?")
)
MARKED_DUPLICATE = phrase(r"marked this as a ") + _DUPLICATE_OF
_THIS_ONE = "this (?:pull request|issue)"

_PATTERNS = {
    "said": rf"{_MAYBE_WHO}{_COMMENTED}(?P<gap>\s*){DATE}{_EDITED}$",
    "review_body": _MAYBE_WHO + phrase("left a comment(?: left a comment (?P=who)$)?") + _EDITED + "$",
    "hiding": _HIDING,
    "review": rf"{_MAYBE_WHO}{_VERDICT}(?:{_WHEN}|(?<=changes)(?=\n)(?!\n+[\w-]{{1,39}}?(?: ?Bot)? ?{ANY_DATE}$))"
    r"(?=\s*View |$)",
    # Trafilatura's Markdown puts the verdict before the reviewer.
    "review_reversed": rf"^{_VERDICT}\n+{_NAME}(?<!\n){DATE}$",
    "dismissed": _WHO
    + phrase(r"dismissed (?:(?P<whose>[^’'\n]{1,80}?) [’']s?|their|his|her) (?:stale )?review")
    + rf"(?:\s*via\s*`?{SHA}`?)?{_MAYBE_WHEN}$",
    "merged": _WHO + phrase(rf"merged commit {_hash('sha')} into ") + rf"{_BRANCH}(?:{_WHEN}|(?!\S)(?!\s*:))",
    "merged_by_queue": _MAYBE_WHO
    + phrase(rf"(?(who)m|M)erged via the queue into {_BRANCH} with commit {_hash('sha')}")
    + _MAYBE_WHEN,
    "closed": _WHO + CLOSED_THIS + _MAYBE_WHEN + "$",
    "duplicate": _WHO + MARKED_DUPLICATE + _MAYBE_WHEN + "$",
    "reopened": _WHO + phrase("reopened this") + _MAYBE_WHEN + "$",
    "push": rf"(?:{_WHO}"
    + phrase(rf"force-pushed the {_BRANCH} branch (?:\d+ times, most recently )?from (?:to )?|^)")
    + phrase(rf"{_hash('before')}(?(branch) (?:to )?| to ){_hash('after')}(?: Compare)?")
    + _MAYBE_WHEN,
    "title": _WHO
    + phrase("changed the title")
    + rf"\s+(?P<titles>[^\n]+(?:\n+[^\n]{{1,600}}(?={_WHEN}$))?)(?:\s*{ANY_DATE}$)?",
    "label": _WHO
    + phrase(r"(?P<verb>added|removed) the(?:\n+| (?=[^\n]{1,200} label\b))")
    + rf"(?P<label>[^\n]{{1,60}}?)(?:(?:\n+[^\n]{{1,120}}?)??\s+label{_MAYBE_WHEN})?$",
    "labels": rf"{_WHO}added(?P<labels>\n+{_LABEL_LINES}| [^\n]{{1,300}}? )"
    + rf"(?:and removed(?:\n+{_LABEL_LINES}| [^\n]{{1,300}}? ))?labels{_MAYBE_WHEN}$",
    "milestone": _WHO + phrase(r"added this to the (?P<milestone>[^\n]{1,80}?) milestone") + _MAYBE_WHEN + "$",
    "commit": _WHO
    + phrase(rf"(?:pushed|added) (?:a commit|\d+ commits)(?: to (?P<repo>{REPO}?))? that referenced {_THIS_ONE}")
    + _MAYBE_WHEN,
    # A commit's author may have no account, and then shows with a full name.
    "commits": rf"(?:{_WHO}|^[^\n]{{1,60}}?\s)"
    + phrase(r"(?:and others )?added (?:\d+|some) commits?")
    + rf"{_MAYBE_WHEN}$",
    "mention": rf"(?:{_WHO}{phrase('(?:mentioned|referenced) ' + _THIS_ONE)}|^This was referenced){_MAYBE_WHEN}$",
    "deleted": _WHO + phrase(rf"(?:deleted|restored) the {_BRANCH} branch") + _MAYBE_WHEN + "$",
    "checks": rf"(?:(?:💊|🔗|\?) ?)?(?:{_DR_CI})(?:[^✅❌⏳❗💊|]{{0,600}}+(?:💊 ?(?:{_DR_CI})|(?=[✅❌⏳❗])))?\s*"
    rf"(?P<summary>(?:(?!{_DR_CI}).){{1,20000}}?)\s*This comment was automatically generated"
    r".{0,600}?(?:\|$|\n\n|(?:times?|minutes)\.$|\Z)",
    # Someone who is signed in gets a hidden form under each comment, with a second copy of its text.
    "editor": r"^Write\s+Preview$(?:(?!^Write\s+Preview$).){0,70000}?^Nothing to preview$"
    r"(?:\s*(?:Cancel|Update comment|Comment)\b){0,3}",
    "check_count": r"^(?P<summary>\d+(?: of \d+)? checks? (?:passed|failed))$",
    "signed": rf"{_WHO}(?<=\s){DATE}{_EDITED}$"
    rf"(?(heading)|(?=(?:\n+[^\n]{{0,40}}$){{0,6}}?\n+(?:{_HIDING}|{BODY})))",
    "other": rf"{_WHO}(?<=\s)(?:{_OTHER_VERBS})[^\n]{{0,200}}?(?:(?:\n++[^\n]{{1,120}}+){{0,7}}?\n++[^\n]{{0,120}}?)??"
    rf"{_WHEN}$",
    "undated": rf"{_WHO}(?<=\n)(?:{_OTHER_VERBS})\b[^\n]{{0,60}}$",
}
_MARKS = {kind: re.compile(pattern, re.M | re.S) for kind, pattern in _PATTERNS.items()}
_MARKS |= {"sign_up": SIGN_UP, "suggestions": SUGGESTIONS, "bidirectional": BIDIRECTIONAL}
SAID = _MARKS["said"]
# Above a moved description, where the extractor may have dropped the date.
BYLINE = re.compile(rf"{_WHO}{_COMMENTED}{_MAYBE_WHEN}{_EDITED}$", re.M)
_VAGUE = ("signed", "other", "undated")
# Trying each pattern on every line is slow. These are tried only just above their verb, where the name must be.
_VERBS = {
    kind: re.compile(phrase(verb))
    for kind, verb in {
        "said": "commented|added(?= a note)",
        "review_body": "left(?= a comment)",
        "review": "previously|approved|requested(?= changes)|suggested|reviewed",
        "review_reversed": "previously|approved|requested(?= changes)|suggested|reviewed",
        "dismissed": "dismissed",
        "merged": "merged(?= commit)",
        "merged_by_queue": "erged(?= via)",
        "closed": "closed(?= this)",
        "reopened": "reopened",
        "duplicate": "marked(?= this as a dup)",
        "title": "changed(?= the title)",
        "label": "added(?= the)|removed(?= the)",
        "labels": "added",
        "milestone": "added(?= this to)",
        "commit": r"pushed(?= [a\d])|added(?= (?:a commit|\d))",
        "commits": r"and(?= others)|added(?= (?:\d|some))",
        "mention": "mentioned|referenced",
        "deleted": "deleted|restored",
    }.items()
}
_LINES_TO_VERB = 6  # a caption, two roles, the name, a badge, and the verb's own
_LINE_START = re.compile(r"^(?=[^\n]*?\S)", re.M)
# These patterns read far ahead, so they are left out where a page lacks their last words.
_LAST_WORDS = {"labels": "labels", "editor": "Nothing to preview", "checks": "automatically generated"}


class Mark(NamedTuple):
    kind: str
    found: re.Match[str]


def find_marks(text: str, start: int, end: int) -> list[Mark]:
    """In page order. The vague patterns only get the stretches that the exact ones leave."""
    lines = [found.start() for found in _LINE_START.finditer(text, start, end)]

    def scan(kinds: Iterable[str], start: int, end: int) -> list[Mark]:
        return _without_overlaps(
            [Mark(kind, found) for kind in kinds for found in _matches(kind, text, start, end, lines)]
        )

    kinds = [kind for kind in _MARKS if kind not in _VAGUE and text.find(_LAST_WORDS.get(kind, ""), start, end) >= 0]
    exact = scan(kinds, start, end)
    bounds = [start, *(edge for mark in exact for edge in mark.found.span()), end]
    gaps = [(first, last) for first, last in zip(bounds[::2], bounds[1::2], strict=True) if text[first:last].strip()]
    vague = [mark for gap in gaps for mark in scan(["other", "undated"], *gap)]
    return _without_overlaps(exact + vague + scan(["signed"], start, end))


def _matches(kind: str, text: str, start: int, end: int, lines: list[int]) -> Iterator[re.Match[str]]:
    """What `finditer` gives. `lines` are the starts of those that are not blank."""
    pattern = _MARKS[kind]
    if kind not in _VERBS:
        yield from pattern.finditer(text, start, end)
        return
    tried = 0
    for verb in _VERBS[kind].finditer(text, start, end):
        below = bisect_right(lines, verb.start())
        for line in lines[max(tried, below - _LINES_TO_VERB) : below]:
            if line >= start and (found := pattern.match(text, line, end)):
                start = found.end()
                yield found
        tried = below


def _without_overlaps(marks: list[Mark]) -> list[Mark]:
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.found.start()):
        if not kept or mark.found.start() >= kept[-1].found.end():
            kept.append(mark)
    return kept
