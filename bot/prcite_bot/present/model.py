"""An answer: lines made of words and evidence. A claim cannot be built without evidence."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from prcite_bot.plan.plans import Context, Export
from prcite_bot.present.wording import UNPRINTABLE
from prcite_index.model.record import PullRequest, value_of
from prcite_index.threads.sentences import QUOTE_LENGTH

FIRST_LINE_LIMIT = 400
LONGEST_QUOTE = 600  # a long sentence is quoted whole, except in the first line

_LIKE_A_MARKER = re.compile(r"(?<![\w\])])\[(\d+)\]")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]\n]{1,200})\]\(https?://[^()\s]*\)")
_LINK_TO_A_PULL = re.compile(
    r"https://github\.com/(?P<repo>[\w.-]+/[\w.-]+)/(?:pull|issues)/(?P<number>\d+)(?:[/#][\w/#-]*)?"
)
_EMPHASIS = re.compile(r"(?<![\w*`])\*\*(\w[^*`\n]{0,200})\*\*(?![\w*`])")


class Status(StrEnum):
    ANSWERED = auto()
    NOT_RECORDED = auto()
    NO_MATCH = auto()
    AMBIGUOUS = auto()
    UNSUPPORTED = auto()


@dataclass(frozen=True)
class Evidence:
    """Words that stand in a dump. In a line it is shown as its marker."""

    pull: PullRequest = field(compare=False, repr=False)
    field: str
    quote: str
    source: str
    url: str | None
    number: int


class Quoted(NamedTuple):
    """Evidence shown in full, and then its marker."""

    evidence: Evidence
    ends_early: bool = False


Part = str | PullRequest | Evidence | Quoted


def evidence_in(parts: Iterable[Part]) -> list[Evidence]:
    return [
        part.evidence if isinstance(part, Quoted) else part for part in parts if isinstance(part, Evidence | Quoted)
    ]


class Line:
    def __init__(self, *parts: Part) -> None:
        self.parts = parts

    def answering(self, holds: bool) -> Self:
        """With "Yes" or "No" before it."""
        first = self.parts[0]
        is_a_sentence = isinstance(first, str) and first.startswith(("The ", "On ", "No ", "It ", "Its "))
        return type(self)(f"{'Yes' if holds else 'No'}{'.' if is_a_sentence else ','} ", *self.parts)


class Claim(Line):
    """A statement about PRs."""

    def __init__(self, *parts: Part) -> None:
        if not evidence_in(parts):
            raise ValueError("a claim needs evidence")
        super().__init__(*parts)


class Paraphrase(Claim):
    """A language model's words, which are never shown without the quotes under them."""


class Note(Line):
    """Says what the data lacks, how a question was understood, or what to try."""


class Figures(Note):
    """A chart's points in words. Discord sets them as a table."""


class Code(Line):
    """Rows of a diff, which the line before it cites. Every face sets them as they are, in a block."""

    def __init__(self, text: str) -> None:
        self.text = "\n".join(UNPRINTABLE.sub("", row) for row in text.split("\n"))
        super().__init__(self.text)


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}diff\n{code}\n{fence}"


class Style(NamedTuple):
    """How one face writes each kind of part."""

    text: Callable[[str], str]
    pull: Callable[[PullRequest, str], str]
    marker: Callable[[Evidence, str], str] = lambda _, marker: f" {marker}"
    # For a quote that ends its line: what introduces it, and its words with their marker.
    block: Callable[[str, str], str] | None = None
    code: Callable[[str], str] = fenced


def printable(text: str) -> str:
    """One line with nothing that acts on a terminal. Our markers follow a space, so a PR's own " [1]" is spaced out."""
    return _LIKE_A_MARKER.sub(r"[ \1 ]", UNPRINTABLE.sub("", re.sub(r"\s+", " ", text)))


def plain_words(markdown: str) -> str:
    """A quote as its readers saw it, with no link left live. The citation keeps it raw."""
    text = _LINK_TO_A_PULL.sub(r"\g<repo>#\g<number>", _MARKDOWN_LINK.sub(r"\1", markdown))
    return _EMPHASIS.sub(r"\1", text)


def start_of(words: str, limit: int) -> str:
    words = words.strip()
    if len(words) <= limit:
        return words
    return words[: space if (space := words.rfind(" ", limit // 2, limit + 1)) > 0 else limit].rstrip()


def _shown(quoted: Quoted, style: Style, room: int) -> tuple[str, str]:
    """Its words, and an ellipsis if they are cut short."""
    whole = plain_words(quoted.evidence.quote).strip()
    words = start_of(whole, room)
    return style.text(printable(words)), "…" if quoted.ends_early or words != whole else ""


PLAIN = Style(text=lambda text: text, pull=lambda _, name: name)


@dataclass(frozen=True)
class Chart:
    """Figures that the answer's lines give too."""

    kind: Literal["trend", "ranking"]
    title: str
    points: tuple[tuple[str, int], ...]
    partial: frozenset[int] = frozenset()  # the points of a trend that the question or the data cuts short

    @property
    def figures(self) -> str:
        points = enumerate(self.points)
        return " · ".join(
            f"{label}: {count:,}{' (part)' if at in self.partial else ''}" for at, (label, count) in points
        )


class Attachment(NamedTuple):
    """A file that goes with an answer."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Answer:
    """`status`, `text` and `as_json()` are public; the rest may change."""

    status: Status
    lines: tuple[Line, ...]
    pulls: tuple[PullRequest, ...] = ()  # best first
    total: int | None = None
    as_of: str | None = None
    context: Context = field(default_factory=Context)
    chart: Chart | None = None
    value: float | None = None
    groups: tuple[tuple[str, float], ...] = ()
    query: str | None = None
    markdown: str | None = None  # a document that is ready to paste, which Discord gets as the attachment
    subject: PullRequest | None = None  # the one PR that it is about, which a face draws as its heading
    offer: str | None = None  # the partial reading of a question that was not understood
    is_dated: bool = False  # it rests on where the data ends
    attachment: Attachment | None = None
    export: Export | None = None  # the file that is still to be made
    issues: tuple[PullRequest, ...] = ()  # those that it names
    issue_total: int | None = None  # as `total`, where the query is of issues
    sure: bool | None = None  # of a search: whether it presents its first hit as the answer
    has_earlier: bool = False  # the line that it is about replaced another
    login: str | None = None  # what to keep as the asker's own; empty to erase it

    def __post_init__(self) -> None:
        # Programs rely on `pulls` holding no issue, whichever part put the answer together.
        parts = (part for line in self.lines for part in line.parts if isinstance(part, PullRequest))
        issues = {(one.project, one.number): one for one in (*self.issues, *self.pulls, *parts) if one.is_issue}
        object.__setattr__(self, "issues", tuple(issues.values()))
        object.__setattr__(self, "pulls", tuple(pull for pull in self.pulls if not pull.is_issue))
        needs_a_claim = self.status is Status.ANSWERED and self.matched is None and self.login is None
        if needs_a_claim and not isinstance(self.lines[0], Claim):
            raise ValueError("an answer's first line must be a claim, or a count")

    @property
    def matched(self) -> int | None:
        """How many PRs or issues its query is over."""
        return self.issue_total if self.total is None else self.total

    @cached_property
    def markers(self) -> dict[Evidence, int]:
        cited = dict.fromkeys(evidence for line in self.lines for evidence in evidence_in(line.parts))
        return {evidence: marker for marker, evidence in enumerate(cited, start=1)}

    @cached_property
    def _spans_repos(self) -> bool:
        return len({pull.repo_key for pull in (*self.pulls, *(cited.pull for cited in self.markers))}) > 1

    @property
    def quotes_its_title(self) -> bool:
        quoted = (part.evidence for line in self.lines for part in line.parts if isinstance(part, Quoted))
        return any(cited.field == "title" and cited.pull is self.subject for cited in quoted)

    def write(self, line: Line, style: Style = PLAIN) -> str:
        if isinstance(line, Code):
            return style.code(line.text)
        *lead, last = line.parts
        room = QUOTE_LENGTH if line is self.lines[0] else LONGEST_QUOTE
        if style.block and isinstance(last, Quoted) and last.evidence.field != "title":
            words = "".join([*_shown(last, style, LONGEST_QUOTE), self._piece(last.evidence, style, room)])
            return style.block("".join(self._piece(part, style, room) for part in lead), words)
        return "".join(self._piece(part, style, room) for part in line.parts)

    def _piece(self, part: Part, style: Style, room: int) -> str:
        match part:
            case str():
                return style.text(printable(part))
            case PullRequest():
                sign = "!" if part.is_merge_request and self.issues else "#"
                return style.pull(part, f"{(self._spans_repos and part.repo) or ''}{sign}{part.number}")
            case Evidence():
                return style.marker(part, f"[{self.markers[part]}]")
            case Quoted(evidence):
                words, ellipsis = _shown(part, style, room)
                return f'"{words}"{ellipsis}{self._piece(evidence, style, room)}'

    @property
    def text(self) -> str:
        return "\n".join(map(self.write, self.lines))

    def as_json(self) -> dict[str, Any]:
        return {
            "status": self.status.value,
            "text": self.text,
            "pull_requests": [
                {"repo": pull.repo, "number": pull.number, "title": value_of(pull.title),
                 "outcome": pull.outcome, "url": pull.url}
                for pull in self.pulls
            ],
            "issues": [
                {"repo": issue.repo, "number": issue.number, "title": value_of(issue.title),
                 "outcome": issue.outcome, "close_reason": value_of(issue.close_reason), "url": issue.url}
                for issue in self.issues
            ],
            "sure": self.sure,
            "citations": [
                {"marker": marker, "repo": cited.pull.repo, "number": cited.number, "field": cited.field,
                 "quote": cited.quote, "source": cited.source, "url": cited.url}
                for cited, marker in self.markers.items()
            ],
            "total": self.total,
            "value": self.value,
            "groups": [{"key": key, "value": value} for key, value in self.groups] or None,
            "query": self.query,
            "markdown": self.markdown,
            "as_of": self.as_of and self.as_of[:10],
        }  # fmt: skip


class Finding(NamedTuple):
    """What was found out about one PR."""

    lines: list[Line]
    status: Status = Status.ANSWERED
    as_of: str | None = None  # where it rests on more than the PR's record


def not_recorded(*lines: Line) -> Finding:
    return Finding(list(lines), Status.NOT_RECORDED)
