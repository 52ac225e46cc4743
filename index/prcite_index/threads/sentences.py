"""Cut what people wrote into sentences that can be quoted. Each is a slice of the text, word for word."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from sentencex import segment

from prcite_index.derive.conventions import TRAILER
from prcite_index.model.record import Remark
from prcite_index.model.text import URL
from prcite_index.search.words import topic_words
from prcite_index.threads.cues import Cue

QUOTE_LENGTH = 280  # with its introduction, a quote must fit the first line
FOLDED = "folded"  # the section of what its writer hid behind a click, such as a log or a signature

_LONGEST_TEXT = 20_000
_MOST_PARSED = 200_000  # characters of one thread for one answer, since everyone else waits meanwhile
_LEAST_COST = 200  # in characters, of parsing a short comment
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")
_LABEL = (
    r"(?:Problems?|Solutions?|Motivation|Rationale|Background|Context|Why|What|Fix|Issue|Cause|Description|Changes"
    r"|Analysis)"
)
_LABELS = re.compile(
    rf"(?:^|(?<=\n))[ \t]*[*_]*(?P<label>{_LABEL})[*_]*(?::[*_]*|[ \t]*(?=\n|$))|{TRAILER.pattern}", re.I
)
# A scrape runs paragraphs together: "in macro substitution.This should fix".
_GLUE = re.compile(
    r"(?<=[a-z)][.!?])(?=(?:This|The|It|We|I|Also|Fixes|Now|In|See|A|These|But)\s)|(?<=[.!?:])\n(?=[A-Z])|\n(?=[-*] )"
)
_MAIL_HEADER = re.compile(r"^On [^\n]{0,60}\d[^\n]{0,120}(?:\n[^\n]{0,80})?wrote:\s*\Z", re.M)
_STRUCK = re.compile(r"(?<![\w~])(~~?)(?=[A-Za-z@`#])[^~]+\1(?![\w~])")
GOES_ON = re.compile(
    r"(?:but|so|and|or|that|it|they|these|those|otherwise|however|instead|because|which|hence|thus|therefore|still"
    r"|furthermore|though|then|sure|yes|no)\b",
    re.I,
)
_LEADS_ON = re.compile(r"(?:[:,]|\b(?:was|is|are|like|as|with|e\.g\.|i\.e\.))\Z")
_PICTURE = re.compile(r"<img |<video |\[?!\[[^\]\n]{0,200}\]\(")
_FOLD = re.compile(r"<(/?)details\b", re.I)
_UNQUOTED = {"blockquote_open": 1, "blockquote_close": -1}


class Sentence(NamedTuple):
    text: str
    section: str  # the heading or label above it, in lower case
    block: str  # its paragraph
    start: int  # in its paragraph

    @property
    def is_bookkeeping(self) -> bool:
        """The value of a trailer such as "Differential Revision:"."""
        names = (found["name"].lower() for found in TRAILER.finditer(self.block))
        return self.section not in ("summary", "test plan") and self.section in names

    @property
    def leads_on(self) -> bool:
        """To code or a list, which a quote of it would lack."""
        is_last = self.start + len(self.text) >= len(self.block.rstrip())
        return is_last and bool(_LEADS_ON.search(self.text))

    def through(self, later: "Sentence") -> str:
        return self.block[self.start : later.start + len(later.text)]


def sentences(text: str) -> list[Sentence]:
    """The writer's prose: no headings, code, tables, checklists, quoted replies or what is struck out."""
    found, section = [], ""
    for block, is_heading in _blocks(text[:_LONGEST_TEXT]):
        if is_heading:
            section = block.lower()
            continue
        position, struck = 0, [found.span() for found in _STRUCK.finditer(block)]
        for label in [*_LABELS.finditer(block), None]:
            end = label.start() if label else len(block)
            spans = (span for span in _spans(block, position, end) if not any(a <= span[0] < b for a, b in struck))
            found += [Sentence(block[a:b], section, block, a) for a, b in spans]
            if label:
                section, position = (label["label"] or label["name"]).lower(), label.end()
    return found


def within_reach(remarks: Iterable[Remark]) -> Iterator[Remark]:
    """The first ones, as far as one answer may cut them into sentences."""
    room = _MOST_PARSED
    for remark in remarks:
        yield remark
        if (room := room - min(max(len(remark.body), _LEAST_COST), _LONGEST_TEXT)) <= 0:
            return


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    lines, quoted = text.split("\n"), 0
    tokens = _MARKDOWN.parse(text)
    for token, following in pairwise(tokens):
        quoted += _UNQUOTED.get(token.type, 0)
        if quoted or not token.map:
            continue
        if token.type == "heading_open":
            yield following.content, True
        elif token.type == "html_block" and (folds := _FOLD.findall(token.content)):
            yield "" if folds[-1] else FOLDED, True
        elif token.type == "paragraph_open":
            block = _MAIL_HEADER.sub("", _BULLET.sub("", "\n".join(lines[slice(*token.map)]).strip()))
            if re.fullmatch(r"\*\*[^*\n]{1,80}\*\*:?", block):
                yield block.strip("*: "), True
            elif not re.match(r"\[[ xX]\]|!\[|<|\[\^\w+\]:", block):
                yield _PICTURE.split(block)[0].rstrip(), False


def _spans(block: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for piece in _GLUE.split(block[start:end]):
        for sentence in filter(None, map(str.strip, segment("en", piece))):
            if (at := block.find(sentence, start, end)) >= 0:
                start = at + len(sentence)
                yield at + len(sentence) - len(_BULLET.sub("", sentence)), start


def substance(sentence: str) -> int:
    """How many words say something, leaving out links, hashes and PR numbers."""
    return len([word for word in topic_words(URL.sub(" ", sentence)) if not re.search(r"\d{3}|\d[a-f]\d", word)])


def opening(text: str, length: int) -> str | None:
    """The first sentences of a comment that say something, as far as they fit."""
    found = sentences(text)
    first = next((sentence for sentence in found if substance(sentence.text) > 2), found[0] if found else None)
    return first and run_from(first, found, length)


def thought(sentence: Sentence, found: list[Sentence], length: int = QUOTE_LENGTH) -> str:
    """A sentence with as much of its paragraph as fits: from the start if it can, else from what it leans on."""
    earlier = [
        one
        for one in found[: found.index(sentence)]
        if one.block is sentence.block and one.section == sentence.section and len(one.through(sentence)) <= length
    ]
    leans = GOES_ON.match(sentence.text) or substance(sentence.text) < 3
    if earlier and earlier[0].start and not leans:
        earlier = []
    return run_from(next((one for one in earlier if not _is_a_greeting(one)), sentence), found, length)


def _is_a_greeting(sentence: Sentence) -> bool:
    return substance(sentence.text) < 6 and Cue.COURTESY.is_in(sentence.text)


def run_from(first: Sentence, found: list[Sentence], length: int) -> str:
    """A sentence, with as many of those after it in its paragraph as fit."""
    text = first.text
    for later in found[found.index(first) + 1 :]:
        if later.block is not first.block or later.section != first.section or len(first.through(later)) > length:
            break
        if later.leads_on:
            break
        text = first.through(later)
    return text


def runs(found: list[Sentence]) -> list[str]:
    """All of a text's prose, in as few quotes as hold it."""
    quotes: list[str] = []
    for sentence in found:
        if not quotes or sentence.text not in quotes[-1]:
            quotes.append(run_from(sentence, found, QUOTE_LENGTH))
    return quotes
