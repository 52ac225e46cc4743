"""Find where a text names other PRs, and the sentence around each place."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from prcite_index.model.links import Name
from prcite_index.model.record import PullRequest
from prcite_index.model.text import NUMBER, REPO, own_words

HERE, ELSEWHERE = "¤", "§"  # in a mention's context: the PRs that it is about, and any others

_LONGEST_TEXT = 20_000
_MOST_MENTIONS = 200
_LEAD, _QUOTED = 160, 280  # characters: of a sentence before a reference, and of a quote
# Each way starts with a literal, which keeps the scan of a long thread quick.
_REFERENCE = re.compile(
    rf"https?://(?:www\.)?(?P<host>[\w.:-]{{1,90}})/(?P<repo>{REPO})/(?:pulls?|issues)/(?P<linked>{NUMBER})\b"
    rf"(?P<within>[/#?][\w/#?=&-]*)?|(?:#(?<!&#)|GH-|PR (?=\d{{3}}))(?P<number>{NUMBER})(?![\w-]|\.\d)",
    re.A,  # Chinese and Japanese put no space around a reference
)
_ON_GITLAB = re.compile(
    rf"https?://(?:www\.)?(?P<host>[\w.:-]{{1,90}})/(?P<repo>[\w./-]{{3,200}}?)/(?:-/)?merge_requests/(?P<linked>{NUMBER})\b"
    rf"(?P<within>[/#?][\w/#?=&-]*)?|!(?P<number>{NUMBER})(?![\w-]|\.\d)",
    re.A,
)
_OWNER = re.compile(rf"(?:(?P<repo>{REPO})|(?P<word>[\w.-]+))\Z", re.A)
_SIGNS = ("#", "/pull", "/issues/", "GH-", "PR ")
_LINK_TEXT = re.compile(r"\[[^\[\]\n]{0,120}\]\(\Z")
_JOINER = re.compile(r"\]?(?: ?\([^()\n]{0,80}\))?,?\s{0,2}(?:and\s|& |\+ |/ ?)?(?:PR ?)?\[?")
_STRUCK = re.compile(r"~~.{1,600}?~~|(?<!\S)~[^~\n]{1,300}~(?!\w)|<(s|del|strike)>.{1,600}?</\1>", re.S)
# Commit messages are wrapped, so a line that starts in lower case goes on with the sentence.
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n\s*\n\s*|(?<=[^a-z,\s])[ \t]*\n(?![a-z]+ )\s*"
    r"|\n(?=[A-Z]|\s*[-*+] |#+ |[\w-]+-id: )\s*|(?<=Summary:)\s+"
)
_BULLET = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+(?:\[[ xX]\][ \t]+)?)?(?:PR ?)?\[?")
_ITEM = re.compile(r"[ \t]*(?:[-*+] |\d+[.)] |#\d|https?://|$)")


class Mention(NamedTuple):
    names: tuple[Name, ...]  # "#1, #2 and #3" is one mention
    context: str  # its sentence, in lower case and without markup; a list's item follows the list's heading
    words: str  # a slice of the text
    listed: bool  # it opens a line
    within: bool  # it points at a comment or a commit of the PR


class _Span(NamedTuple):
    start: int
    end: int
    name: Name | None  # None for the PR itself, and for what is not on its host
    within: bool


def standing_words(text: str) -> str:
    """What the writer states and has not struck out."""
    return without_struck(own_words(text[:_LONGEST_TEXT]))


def without_struck(text: str) -> str:
    return _STRUCK.sub("\n\n", text) if "~" in text or "</" in text else text


def numbers_in(text: str, pull: PullRequest) -> list[Name]:
    return [span.name for span in _spans(text[:_LONGEST_TEXT], pull) if span.name] if _may_refer(text, pull) else []


def mentions(text: str, pull: PullRequest) -> Iterator[Mention]:
    if not _may_refer(text, pull):
        return
    text = standing_words(text)
    spans = _spans(text, pull)
    for run in _runs(text, spans):
        start, end = run[0].start, run[-1].end
        first, last = sentence_around(text, start, end)
        before, after = _masked(text, first, start, spans), _masked(text, end, last, spans)
        line = text.rfind("\n", 0, start) + 1
        listed = bool(_BULLET.fullmatch(text, line, start))
        if listed and _BULLET.fullmatch(before) and (heading := _heading(text, line)):
            before = f"{_masked(text, *heading, spans)} "
            if last - heading[0] < _QUOTED and "\n\n" not in text[heading[0] : last]:
                first = heading[0]
        context = " ".join(re.sub(r"[*`\[\]]", "", f"{before}{HERE}{after}").lower().replace("’", "'").split())
        names = tuple(span.name for span in run if span.name)
        yield Mention(names, context, text[first:last].strip(), listed, run[0].within)


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The sentence's bounds; for a long one, those of the whole words nearby."""
    low, high = max(0, start - _LEAD), min(len(text), end + _QUOTED)
    first = max((found.end() for found in _SENTENCE_END.finditer(text, low, start + 1)), default=None)
    if first is None:
        first = text.find(" ", low, start) + 1 or low if low else 0
    if following := _SENTENCE_END.search(text, end, high):
        return min(first, start), following.start()
    return min(first, start), high if high == len(text) else max(end, text.rfind(" ", end, high))


def _may_refer(text: str, pull: PullRequest) -> bool:
    return pull.is_merge_request or any(sign in text for sign in _SIGNS)


def _spans(text: str, pull: PullRequest) -> list[_Span]:
    spans: list[_Span] = []
    for found in (_ON_GITLAB if pull.is_merge_request else _REFERENCE).finditer(text):
        start, end, repo = found.start(), found.end(), found["repo"]
        foreign = bool(found["host"]) and found["host"].lower() != pull.host
        if text.endswith("](", 0, start) and (label := _LINK_TEXT.search(text, max(0, start - 125), start)):
            start, end = label.start(), end + text.startswith(")", end)
            spans = [span for span in spans if span.end <= start]  # "[#12](…/pull/12)" is one reference
        elif found[0][0] in "#!" and text[start - 1 : start].isalnum() and text[start - 1].isascii():
            low = max(0, start - 140)
            owner = _OWNER.search(text, max(low, text.rfind(" ", low, start)), start)
            assert owner
            start, repo = owner.start(), owner["repo"]
            foreign = not repo and owner["word"].lower() not in ("pr", (pull.repo or "").lower().partition("/")[2])
        repo = None if repo and repo.lower() == (pull.repo or "").lower() else repo
        number = found["linked"] or found["number"]
        name = None if foreign or (not repo and int(number) == pull.number) else Name("number", number, repo)
        spans.append(_Span(start, end, name, bool(re.search("#|commits/", found["within"] or ""))))
        if len(spans) == _MOST_MENTIONS:
            break
    return spans


def _runs(text: str, spans: list[_Span]) -> list[list[_Span]]:
    runs: list[list[_Span]] = []
    for span in spans:
        gap = text[runs[-1][-1].end : span.start] if runs else "\n\n"
        if span.name and "\n\n" not in gap and _JOINER.fullmatch(gap):
            runs[-1].append(span)
        elif span.name:
            runs.append([span])
    return runs


def _masked(text: str, start: int, end: int, spans: list[_Span]) -> str:
    pieces = []
    for span in spans:
        if span.end > start and span.start < end:
            pieces.append(text[start : max(start, span.start)].replace(HERE, "") + ELSEWHERE)
            start = span.end
    return "".join(pieces) + text[start:end].replace(HERE, "")


def _heading(text: str, line: int) -> tuple[int, int] | None:
    """The sentence that introduces the list which the line is in."""
    while line:
        end, line = line - 1, text.rfind("\n", 0, line - 1) + 1
        if not _ITEM.match(text, line, end):
            end = line + len(text[line:end].rstrip())
            return None if text[end - 1] in ".!?" else (sentence_around(text, end - 1, end)[0], end)
    return None
