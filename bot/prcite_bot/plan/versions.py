"""Versions in a question: "is it in 0.9.4?", "between v1.2 and v1.3", "since the last release"."""

import re

from prcite_bot.plan.lexicon import Names, words_of
from prcite_index.query.spans import LATEST, Span, tags_named
from prcite_index.search.words import word_set
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import histories
from prcite_index.store.terms import Term

_SUFFIX = r"(?:[.-]?(?:rc|alpha|beta|dev|preview|pre|post|next|canary|a|b)(?:[.-]?\d+)?)?"
_VERSION = rf"(?:(?:@?[a-z][\w/-]{{0,60}}[@/_-])?v?\d{{1,4}}(?:[._](?:\d{{1,8}}|x)){{1,4}}|v\d{{1,4}}){_SUFFIX}"
_LATEST = r"(?:the )?(?:latest|last|newest|current|most recent)(?: stable| tagged)? (?:release|version|tag|stable)"
_NOW = r"main|master|trunk|develop|head|now|today|nightly"
_END = r"(?![\w@/-]|\.\w)"
_NAMED = re.compile(
    rf"(?<![\w#@/.-])(?:(?P<version>{_VERSION})|(?<=version )\d{{1,3}}|(?<=release )\d{{1,3}}"
    rf"|(?P<latest>{_LATEST}|(?<=in )(?:the )?(?:latest|stable))|(?P<moving>nightly|canary|edge)){_END}",
    re.I,
)


def _point(name: str, others: str = _LATEST) -> str:
    return rf"(?:(?:the )?(?:version|release|tag)s? |the )?\"?(?P<{name}>{_VERSION}|{others})\"?(?: releases?| tag)?"


_START, _STOP = _point("start"), _point("stop", f"{_LATEST}|{_NOW}")
_FORMS = {
    name: re.compile(rf"(?<![\w@/.-])(?:{pattern}){_END}", re.I)
    for name, pattern in {
        "between": rf"between {_START} (?:and|&|to) {_STOP}",
        "back": rf"(?:in )?{_STOP},? "
        rf"(?:since|(?:but|and|that (?:are|is|was|were)) ?(?:not|nt) in|compared (?:to|with)) {_START}",
        "from": rf"(?:from )?{_START}(?: ?\.\.\.? ?| ?(?:->|→) ?| (?:to|until|through|vs\.?|versus) ){_STOP}",
        "diff": rf"(?:diff|compare) {_START} (?:(?:and|with) )?{_STOP}",
        "since": rf"(?:since|after) {_START}",
        "next": r"unreleased|(?:not|(?:are|is|have|has)nt) (?:yet |been )*(?:released|shipped)(?: yet)?"
        r"|(?:coming |going )?(?:in|into) the (?:next|upcoming) (?:release|version)",
        "itself": rf"^(?:when|what|which)(?:'?s| is| was| did) {_point('stop')}"
        r"(?: released| tagged| out| come out| ship)?(?=\W*$)",
        "did": rf"(?:(?<=what did )|(?<=what does )|(?<=release notes )|(?<=changelog )){_point('stop')}",
        "in": rf"(?:(?:in|into|for|of|with|(?<=contributed )to|(?<=contributors )to|(?<=added )to"
        rf"|^(?:and|(?:what|how) about)) {_point('stop')}"
        rf"|{_point('alone')}(?= change ?log| release notes| changes))(?! branch| milestone)",
    }.items()
}
_CHANGES = (
    r"what(?:'?s| has| is| was| got| all)? (?:changed?|new|different|happened|shipped|landed|went|in|unreleased|coming)"
    r"|change ?log|release notes|differences?|diff|changes|fixes|(?:was|got|been) fixed"
    r"|what d(?:id|oes) \S+ (?:change|add|fix|bring|include|contain)"
)
_ASKS_CHANGES = re.compile(rf"\b(?:{_CHANGES})\b", re.I)
_NOT_OF_RELEASES = re.compile(
    r"\b(?:milestone\w*|open|left|remaining|drafts?|pending|closed|planned|slated|target\w*|branch\w*|backport\w*)\b",
    re.I,
)
_OF_RELEASES = re.compile(r"\b(?:release[sd]?|shipped|version|tag)\b", re.I)
_AGAIN = word_set("and or what how about in the version release ok okay so then")


def versions_in(text: str) -> list[str]:
    return list(dict.fromkeys(LATEST if found["latest"] else found[0] for found in _NAMED.finditer(text)))


def only_versions(text: str) -> bool:
    """As in "and 1.3?", which asks the last question again."""
    rest, count = _NAMED.subn("", text)
    return count > 0 and ".." not in text and set(re.findall(r"\w+", rest.lower())) <= _AGAIN


def find_span(text: str, catalog: Catalog) -> tuple[Span, tuple[int, int]] | None:
    """With its place in the text. Most versions in questions are other software's, or milestones."""
    for form, pattern in _FORMS.items():
        if found := pattern.search(text):
            groups = found.groupdict()
            start = LATEST if form == "next" else _spelt(groups.get("start"))
            span = Span(start, _spelt(groups.get("stop") or groups.get("alone")))
            return (span, found.span()) if _is_meant(span, form, text, catalog) else None
    return None


def _spelt(written: str | None) -> str | None:
    if not written or re.fullmatch(_NOW.removesuffix("|nightly"), written, re.I):
        return None
    return LATEST if re.fullmatch(_LATEST, written, re.I) else written


def _is_planned(version: str, catalog: Catalog) -> bool:
    return bool(Names.of(catalog).readings(words_of(version), version))


def _is_meant(span: Span, form: str, text: str, catalog: Catalog) -> bool:
    ends = [end for end in span if end]
    is_tagged = any(all(tags_named(end, history) for end in ends) for history in histories(catalog))
    asks_changes = bool(_ASKS_CHANGES.search(text))
    if form in ("itself", "did"):
        return is_tagged
    if catalog.known([Term.BASE], ends) and not is_tagged:
        return False
    if form != "in":
        return is_tagged or asks_changes or form not in ("from", "diff")
    if _NOT_OF_RELEASES.search(text) or catalog.known([Term.BASE], ends):
        return False
    if catalog.known([Term.MILESTONE], [ends[0], ends[0].removeprefix("v")]):
        return is_tagged and (asks_changes or bool(_OF_RELEASES.search(text)))
    return is_tagged or (asks_changes and not _is_planned(ends[0], catalog)) or ends == [LATEST]
