"""The kinds of link, and one record's statement of a link."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal, NamedTuple

from prcite_index.model.record import Fact, Outcome, Remark
from prcite_index.model.text import fingerprint


class Kind(StrEnum):
    """What one PR, the actor, does to another, the subject."""

    REVERT = auto()
    RELAND = auto()
    BACKPORT = auto()
    FAILED_BACKPORT = auto()
    SUCCESSOR = auto()
    ALTERNATIVE = auto()
    SPLIT = auto()  # the actor was split out of the subject
    FOLLOW_UP = auto()
    BLAME = auto()
    DEPENDENCY = auto()
    STACK = auto()


# The same words mean something else, or nothing, for some outcomes of the subject: "Continues #12".
Unless = Mapping[Outcome, Kind | None]
_UNLANDED = (Outcome.CLOSED, Outcome.OPEN, Outcome.DRAFT)
LANDED_ONLY: Unless = dict.fromkeys(_UNLANDED)
OR_A_SUCCESSOR: Unless = dict.fromkeys(_UNLANDED, Kind.SUCCESSOR)


class Name(NamedTuple):
    """How a text names the other PR."""

    by: Literal["number", "commit", "revision", "title"]
    value: str
    repo: str | None = None  # where a number is of another repository than the text's

    def __str__(self) -> str:
        return f"{self.repo or ''}#{self.value}" if self.by == "number" else self.value

    def key(self, home: str | None) -> str:
        """Equal for all names that may mean one PR. `home` is the repository that the name was written in."""
        match self.by:
            case "number":
                return f"{self.repo or home or ''}#{self.value}".lower()
            case "commit":
                return self.value[:7]
            case "title":
                return fingerprint(self.value)[:60]
        return self.value.lower()


Place = Literal["title", "description", "commit", "comment", "branch", "stack", "closes"]


@dataclass(frozen=True)
class Statement:
    kind: Kind
    other: Name | None  # None where no PR did it: a bot's revert, a failed backport, a report of breakage
    words: Fact[str]
    place: Place
    passive: bool = False  # the record's PR is the subject: "Superseded by #12"
    unless: Unless = field(default_factory=dict)
    tentative: bool = False  # it holds only if the name is that of an indexed PR: "Closes #12" is mostly an issue
    partial: bool = False
    branch: str | None = None  # that a backport is for
    remark: Remark | None = None
