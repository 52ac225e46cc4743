"""In which order a list is wanted, and how much of it."""

from typing import Any

from prcite_bot.plan.lexicon import Role
from prcite_bot.plan.sentence import NOUNS, OPEN, Sentence
from prcite_bot.plan.tokens import Token
from prcite_index.query.expr import Has
from prcite_index.query.syntax import MOST_LISTED

SORTING = ("sorted", "sort", "ordered", "order")

_ORDERING = (Role.SORT, Role.MOST, Role.LEAST)
_ANY_FIELD = "*"  # of "ascending"
_DAYS_AGO = ("age", "idle")  # the oldest have the most


class Order:
    """Takes the words for a limit, and those that only mark an order, out of a sentence."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self.limit = self._take_limit()
        self.is_asked = any(token.follows(*SORTING) for token in sentence.tokens)
        self._by_flag = self._take_flag()
        self.is_asked |= self._take_first() or any(token.detail.startswith(_ANY_FIELD) for token in sentence.tokens)

    def _take_limit(self) -> int | None:
        sentence = self._sentence
        for token in sentence.having(Role.NUMBER):
            beside = {sentence.beside(token, step).role for step in (-1, 1)}
            is_asked = beside & {*_ORDERING, Role.LIST} or token.follows("which", "what")
            if sentence.beside(token, -1).role is Role.WHO:  # "who are the three people with the most"
                is_asked = any(sentence.having(Role.MOST, Role.LEAST))
            if token.low == token.high and is_asked:
                sentence.drop(token)
                return min(max(int(token.low or 1), 1), MOST_LISTED)
        return None

    def _take_flag(self) -> dict[str, Any]:
        """ "Sorted by conflicts" and "drafts first" leave no PR out."""
        sentence = self._sentence
        for token in sentence.having(Role.CONDITION):
            before, after = sentence.beside(token, -1, (Role.NOT,)), sentence.beside(token, 1, NOUNS)
            place = after.text.lower() if before.role is Role.COMMA and after.role is Role.SORT else ""
            is_placed = place in ("first", "last") and sentence.beside(after, 1).role is Role.STOP
            if isinstance(token.expr, Has) and (is_placed or (self.is_asked and token.lead[-1:] == ("by",))):
                negations = [other for other in [sentence.beside(token, -1)] if other.role is Role.NOT]
                sentence.drop(token, *negations, *([after] if is_placed else []))
                return {"sort": token.expr.field, "ascending": bool(negations) != (is_placed and place == "last")}
        return {}

    def _take_first(self) -> bool:
        """In "the most commented first", "first" asks for a whole list in that order, and not for the oldest."""
        sentence = self._sentence
        ordering = list(sentence.having(*_ORDERING))
        if len(ordering) < 2 or sentence.beside(ordering[-1], 1).role in NOUNS:
            return False
        word = ordering[-1].text.lower()
        if word == "last":
            ordering[-1].role = Role.UNKNOWN
        sentence.drop(*(ordering[-1:] if word == "first" else []))
        return word == "first"

    def options(self, sorts: list[Token], extremes: list[Token], number: str) -> dict[str, Any]:
        """`number` is the field that the question names, if any."""
        if self._by_flag:
            return self._by_flag
        tokens = self._sentence.tokens
        if sorts:
            keys, ways = zip(*(token.detail.rpartition("-")[::2] for token in sorts), strict=True)
            key = next((key for key in reversed(keys) if key not in ("", _ANY_FIELD)), number or "date")
            options = {"sort": key, "ascending": (ways[-1] == "asc") != (key in _DAYS_AGO and not keys[-1])}
        elif number:
            options = {"sort": number}
        elif any(token.text.lower() == "longest" for token in extremes) and any(one.expr == OPEN for one in tokens):
            options = {"sort": "created", "ascending": True}
        else:
            return {}
        is_plural = any(token.role is Role.PULLS or token.text.lower() in ("ones", "drafts") for token in tokens)
        is_plural |= any(" first" in token.text or " to " in token.text or token.follows("by") for token in sorts)
        return options if self.limit or self.is_asked or is_plural else options | {"limit": 1}
