"""A clone's history without its texts: which commits it has, whose they are, and which tags and branches hold them."""

import time
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from msgspec import Struct


class Marker(IntEnum):
    """How a commit message names its PR. A higher value is more reliable."""

    NONE = 0
    SUBJECT = 1  # "Title (#12)", which people also write by hand
    TRAILER = 2
    SQUASH = 3  # the same, committed by GitHub
    MERGE = 4


class Gist(Struct, frozen=True, array_like=True):
    """The PRs and commits that one commit's message names. It is stored, so that the message is parsed only once."""

    at: int
    change: int  # a hash of the author, the date and the subject, which a cherry-pick keeps
    marker: Marker = Marker.NONE
    number: int = 0
    repo: str = ""  # where the message names one with the number
    picks: tuple[str, ...] = ()  # commits, and PRs as "#12"
    reverts: tuple[str, ...] = ()
    files: tuple[str, ...] | None = None  # only for a commit that was pushed to the default branch with no PR


class Tie(StrEnum):
    LANDS = auto()  # the target is "#12"
    PICKS = auto()  # a commit or "#12"
    REVERTS = auto()  # a commit


class Ref(Struct, frozen=True, omit_defaults=True):
    name: str
    sha: str
    at: str  # of the tag, or of the commit where the tag has none
    committed_at: str
    is_branch: bool = False


class Summary(Struct, frozen=True, omit_defaults=True):
    source: str
    repo_key: str
    root: str
    as_of: str
    refs: tuple[Ref, ...]  # the default branch is the first
    is_shallow: bool = False
    hint: str | None = None  # the `--repo` that it was read with


class Node(NamedTuple):
    sha: str
    pull: int | None
    is_merge: bool
    reach: int  # bit i is set if `refs[i]` holds the commit
    gist: Gist


class History(NamedTuple):
    summary: Summary
    nodes: list[Node]
    ties: list[tuple[str, Tie, str]]


def iso_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
