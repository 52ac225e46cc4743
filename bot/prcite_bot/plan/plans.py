"""What is wanted, as plain data. A question becomes a plan, a button is one, and a conversation keeps the last.

They are stored in `state.db`: never rename a class or a member.
"""

from enum import StrEnum, auto
from typing import Literal, Union

from msgspec import Struct

from prcite_bot.plan.intents import Intent
from prcite_index.model.code import Frame, Location
from prcite_index.query.expr import EVERY_PULL, Expr, Node, Query
from prcite_index.query.finding import Wanted
from prcite_index.query.lookup import Reference


class Direction(StrEnum):
    TO = auto()  # what other PRs did to it
    FROM = auto()  # what it does to others


class Event(StrEnum):
    LANDING = auto()
    RELEASING = auto()


class Concern(StrEnum):
    """What is asked of an issue, and of no PR."""

    FIXED = auto()
    LANDED = auto()  # whether a fix is in
    FIX = auto()  # which PR
    ATTEMPT = auto()  # whether there is any PR
    DUPLICATE = auto()  # whether it is one
    DUPLICATES = auto()
    WORKAROUND = auto()
    DURATION = auto()  # how long it was open
    COMMENTERS = auto()
    PROBLEM = auto()


class Aspect(Node, frozen=True):
    """One thing about a PR: a field, its reviews, its links, or a reading of its thread."""

    intent: Intent
    otherwise: Intent | None = None  # another reading, for when the data doesn't answer the first
    words: str = ""  # what to look for in the thread
    subjects: tuple[str, ...] = ()  # those of the words that a passage should hold
    people: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    direction: Direction | None = None  # of a link; None where the words leave it open
    is_polar: bool = False  # it wants a yes or a no
    wants_reason: bool = False  # what it fixes or why it was made, and not what it is
    wants_reland: bool = False
    wants_person: bool = False  # who made the linked PR
    since: str | None = None  # the first and the last day of the thread that are wanted
    until: str | None = None
    anchor: str | None = None  # of the one comment that is wanted
    concern: Concern | None = None  # of an issue, in the place of `intent`
    of_fix: bool = False  # of an issue, it is asked of the PR that fixes it
    other: str | None = None  # the key of the PR or the issue that the concern is checked against


class Check(Node, frozen=True):
    """Whether a PR meets a condition."""

    where: Expr
    of_any: bool = False  # among several PRs, one that meets it makes a yes


Ask = Aspect | Check


class OfPulls(Node, frozen=True):
    pulls: tuple[Reference, ...] = ()  # none means the one that the conversation is about


class Lookup(OfPulls, frozen=True):
    asks: tuple[Ask, ...] = ()


class Card(OfPulls, frozen=True):
    """A PR in brief, for someone who asked nothing of it in particular."""


class Glance(OfPulls, frozen=True):
    """A line for each PR that a message happens to name."""


class Similar(OfPulls, frozen=True):
    where: Expr = EVERY_PULL


class Await(OfPulls, frozen=True):
    """To be told of an event."""

    event: Event = Event.LANDING


class Search(Node, frozen=True):
    wanted: Wanted
    asks: tuple[Ask, ...] = ()  # of the PR that is found
    first_in: str | None = None  # the key of the repository to look in first
    is_unasked: bool = False  # the words are a post, which nobody put to the bot
    skip: int = 0
    then: Similar | Await | None = None  # in the place of `asks`


Deed = Literal["added", "removed", "changed"]


class Blame(Node, frozen=True):
    """Why some lines are there."""

    location: Location
    repo: str | None = None
    back: int = 0  # how many PRs before the last one
    asks: tuple[Ask, ...] = ()  # of the PR that is found


class NameHistory(Node, frozen=True):
    """Which PR added, removed or last changed a name in the code; or with no name, the file."""

    name: str
    deed: Deed
    path: str = ""
    repo: str | None = None
    is_plain: bool = False  # the words can only mean code
    needs: Literal["prose", "code", "definition"] = "prose"  # the least that shows them to be no topic
    is_polar: bool = False
    asks: tuple[Ask, ...] = ()
    otherwise: "Plan | None" = None  # for when git cannot tell


class Diff(OfPulls, frozen=True):
    """What a PR changed, or whether it did a deed to a name, a path or the tests."""

    shows: Literal["diff", "files", "size", "functions", "tests"] = "diff"
    name: str = ""
    path: str = ""
    deed: Deed = "changed"
    is_polar: bool = False
    asks: tuple[Ask, ...] = ()
    otherwise: "Plan | None" = None


class Trace(Node, frozen=True):
    """A search for a stack trace, and what lately changed its frames."""

    frames: tuple[Frame, ...]
    otherwise: Search
    repo: str | None = None


CodePlan = Blame | NameHistory | Diff | Trace


class Overview(Node, frozen=True):
    """What is indexed."""


class Which(Node, frozen=True):
    """A question back: which of these PRs, or if there are none, which PR at all."""

    keys: tuple[str, ...]
    then: Lookup | Card | Similar | Await | Diff


class NotUnderstood(Node, frozen=True):
    words: tuple[str, ...]
    partial: Query  # what was understood


class Proposed(Node, frozen=True):
    """A language model's reading of a question. It runs only once it is accepted."""

    query: Query


class Refusal(Node, frozen=True):
    reason: Literal[
        "help", "action", "chatter", "too long", "bad query", "who is me", "unwatch", "one at a time", "no more",
        "forgotten", "which ones", "no such login", "not a login", "no list", "no subject", "by numbers",
    ]  # fmt: skip
    details: tuple[str, ...] = ()


class Several(Node, frozen=True):
    """Two questions in one message."""

    plans: tuple[Query | Lookup | NotUnderstood | Refusal, ...]


Format = Literal["csv", "md", "json"]


class Export(Node, frozen=True):
    """A list as a file."""

    format: Format = "csv"
    query: Query | None = None  # None is the last answer's
    is_whole: bool = False  # although its question was for the first few


class Identify(Node, frozen=True):
    """The asker's own login. An empty one erases it, and None asks what it is."""

    login: str | None
    then: "Plan | None" = None  # the question that came with it


# These four go on from the last answer, and the planner turns them into one of the others.
class More(Node, frozen=True):
    pass


class Pick(Node, frozen=True):
    key: str


class Earlier(Node, frozen=True):
    """The PR before the one that a line is from."""


class Accept(Node, frozen=True):
    """The reading that was offered."""


Plan = Union[  # noqa: UP007
    Query, Lookup, Card, Glance, Similar, Await, Search, Overview, Which, NotUnderstood, Refusal, Several, More, Pick,
    Accept, Export, Identify, Proposed, Blame, NameHistory, Diff, Trace, Earlier,
]  # fmt: skip


class Context(Struct, frozen=True, omit_defaults=True):
    """What a conversation remembers of its last answer."""

    pulls: tuple[str, ...] = ()  # the keys of those that it showed, in order
    intents: tuple[str, ...] = ()  # in the place of `plan`, in what storage formats 1 and 2 kept
    text: str = ""
    choosing: bool = False  # it asked which of `pulls` was meant
    more: int = 0  # how many results have been shown, if there are more
    plan: Plan | None = None
    code: CodePlan | None = None  # what was asked of git; `plan` is then about the PR that was found

    @property
    def is_empty(self) -> bool:
        return not (self.plan or self.intents)


def by_key(*keys: str) -> tuple[Reference, ...]:
    return tuple(Reference("key", key) for key in keys)
