"""A question as understood, and what a conversation remembers of the one before."""

from dataclasses import dataclass

from msgspec import Struct

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.lookup import Match
from prcite_bot.plan.tallies import Tally


class Context(Struct, frozen=True, omit_defaults=True):
    """It is stored in `state.db`, so it holds keys that outlast a rebuild, and plain strings."""

    pulls: tuple[str, ...] = ()  # those that the last answer showed, in order
    intents: tuple[str, ...] = ()
    text: str = ""
    choosing: bool = False  # the last answer asked which of `pulls` was meant
    more: int = 0  # how many results have been shown, if there are more


@dataclass(frozen=True)
class Question:
    text: str  # references are masked
    intents: tuple[Intent, ...]
    matches: tuple[Match, ...] = ()
    people: tuple[str, ...] = ()
    tally: Tally | None = None
    described: bool = False  # it asks for a field of a PR that it describes instead of naming
    otherwise: Intent | None = None  # another reading, for when the data doesn't answer the first
    doubt: float = 0.0  # the odds that what is searched for is chatter
