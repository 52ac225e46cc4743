"""An answer: lines made of words and evidence. A claim cannot be built without evidence."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, Literal, NamedTuple

from prcite_bot.plan.question import Context
from prcite_bot.present.wording import UNPRINTABLE
from prcite_index.model.record import PullRequest, value_of

FIRST_LINE_LIMIT = 400

Field = Literal[
    "title", "description", "author", "outcome", "merge_commit", "merged_by", "created_at", "merged_at", "closed_at",
    "labels", "milestone", "branch", "size", "review", "comment", "commit", "files", "closes", "checks", "stack",
    "revision", "revert", "release", "event", "assignees", "mergeable",
]  # fmt: skip

_LIKE_A_MARKER = re.compile(r"(?<![\w\])])\[(\d+)\]")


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
    field: Field
    quote: str
    source: str
    url: str | None
    number: int


class Quoted(NamedTuple):
    """Evidence shown in full, and then its marker."""

    evidence: Evidence
    starts_late: bool = False
    ends_early: bool = False


Part = str | PullRequest | Evidence | Quoted


def evidence_in(parts: Iterable[Part]) -> list[Evidence]:
    return [
        part.evidence if isinstance(part, Quoted) else part for part in parts if isinstance(part, Evidence | Quoted)
    ]


class Line:
    def __init__(self, *parts: Part) -> None:
        self.parts = parts


class Claim(Line):
    """A statement about PRs."""

    def __init__(self, *parts: Part) -> None:
        if not evidence_in(parts):
            raise ValueError("a claim needs evidence")
        super().__init__(*parts)


class Heading(Claim):
    """Says which PR the answer is about. Discord shows it as the embed's title."""


class Note(Line):
    """Says what the data lacks, how a question was understood, or what to try."""


class Style(NamedTuple):
    """How one face writes each kind of part."""

    text: Callable[[str], str]
    pull: Callable[[PullRequest, str], str]


def printable(text: str) -> str:
    """One line with nothing that acts on a terminal. Our markers follow a space, so a PR's own " [1]" is spaced out."""
    return _LIKE_A_MARKER.sub(r"[ \1 ]", UNPRINTABLE.sub("", re.sub(r"\s+", " ", text)))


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
        return " · ".join(f"{label}: {count:,}{' (part)' * (at in self.partial)}" for at, (label, count) in points)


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

    def __post_init__(self) -> None:
        if self.status is Status.ANSWERED and self.total is None and not isinstance(self.lines[0], Claim):
            raise ValueError("an answer's first line must be a claim, or a count")

    @cached_property
    def markers(self) -> dict[Evidence, int]:
        cited = dict.fromkeys(evidence for line in self.lines for evidence in evidence_in(line.parts))
        return {evidence: marker for marker, evidence in enumerate(cited, start=1)}

    @cached_property
    def _spans_repos(self) -> bool:
        return len({pull.repo_key for pull in (*self.pulls, *(cited.pull for cited in self.markers))}) > 1

    def write(self, line: Line, style: Style = PLAIN) -> str:
        return "".join(self._pieces(line, style))

    def _pieces(self, line: Line, style: Style) -> Iterator[str]:
        several_repos = self._spans_repos or isinstance(line, Heading)
        for part in line.parts:
            match part:
                case str():
                    yield style.text(printable(part))
                case PullRequest():
                    yield style.pull(part, part.name if several_repos else f"#{part.number}")
                case Evidence():
                    yield f" [{self.markers[part]}]"
                case Quoted(evidence, starts_late, ends_early):
                    quote = style.text(printable(evidence.quote))
                    yield f'{"…" * starts_late}"{quote}"{"…" * ends_early} [{self.markers[evidence]}]'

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
            "citations": [
                {"marker": marker, "repo": cited.pull.repo, "number": cited.number, "field": cited.field,
                 "quote": cited.quote, "source": cited.source, "url": cited.url}
                for cited, marker in self.markers.items()
            ],
            "total": self.total,
            "as_of": self.as_of and self.as_of[:10],
        }  # fmt: skip


class Finding(NamedTuple):
    """What was found out about one PR."""

    lines: list[Line]
    status: Status = Status.ANSWERED
    as_of: str | None = None  # where it rests on more than the PR's record


def not_recorded(*lines: Line) -> Finding:
    return Finding(list(lines), Status.NOT_RECORDED)
