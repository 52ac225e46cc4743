"""A question's tokens while the rules work on them."""

from collections.abc import Iterator
from dataclasses import dataclass

from prcite_bot.plan.lexicon import Role
from prcite_bot.plan.tokens import Token
from prcite_index.query.expr import Has

ASKER = "@me"
OPEN = Has("is:open")
LINKS = (Role.AND, Role.OR, Role.COMMA, Role.BUT, Role.NOT, Role.VERSUS, Role.EITHER, Role.BOTH, Role.OWNS)
NOUNS = (Role.PULL, Role.PULLS, Role.THOSE)
TO_A_BRANCH = ("into", "onto", "to", "against", "on")


@dataclass(frozen=True)
class Defaults:
    """The fields of values that name none. A follow-up takes them from the question before it."""

    person: str = "author"
    date: str = "created"
    number: str = ""
    measured: str = ""  # the field of the last median or mean
    is_ranking: bool = False
    knows_person: bool = False
    is_follow_up: bool = False


class Sentence:
    """Tokens, which the rules turn into conditions where they stand."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens

    def having(self, *roles: Role) -> Iterator[Token]:
        """A token that a rule has used meanwhile is passed over."""
        return (token for token in list(self.tokens) if token in self.tokens and token.role in roles)

    def beside(self, token: Token, step: int, over: tuple[Role, ...] = ()) -> Token:
        """The next token that way, or a full stop at the edge."""
        at = self.tokens.index(token)
        others = self.tokens[at + 1 :] if step > 0 else reversed(self.tokens[:at])
        return next((other for other in others if other.role not in over), Token(Role.STOP, ""))

    def drop(self, *tokens: Token) -> None:
        for token in tokens:
            if token in self.tokens:
                after = self.beside(token, 1)
                after.lead = (*token.lead, *after.lead)
                self.tokens.remove(token)

    def take(self, *roles: Role) -> list[Token]:
        self.drop(*(found := list(self.having(*roles))))
        return found

    def nearest(self, token: Token) -> list[Token]:
        """The others, those before it first, and each side from the nearest."""
        at = self.tokens.index(token)
        return self.tokens[:at][::-1] + self.tokens[at + 1 :]
