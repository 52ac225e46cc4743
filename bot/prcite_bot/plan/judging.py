"""The classifier's odds for one question, with the logins in it masked."""

import re
from collections.abc import Collection
from functools import cache

from prcite_bot.plan.classifier import IntentClassifier
from prcite_bot.plan.intents import PULL_MASK, Intent
from prcite_bot.plan.people import mask_people
from prcite_bot.plan.vocabulary import plain_wordings, respelt, subject_words, wording_of
from prcite_index.store.catalog import Catalog

SURE = 0.6
PASTED = re.compile(r"```|\n.*\n")
ASKING_CLAUSE = re.compile(
    r"\W*(?:(?:but|so|and) )?(?:who|whos|when|what|whats|which|how|why|where|is|was|did|does|has|are|any\w*)\b", re.I
)
STATEMENT = re.compile(
    rf"\W*(?:{PULL_MASK}|it) (?:is|was|has|had|got|looks|looked|seems|seemed|shows|says|never|hasn'?t|died)\b", re.I
)
_CLAUSE_END = re.compile(r"[,;:.!?]+ +| - ")
_LONGEST = 300  # characters
_LONGEST_RESPELT = 8  # words
_LONGEST_PREAMBLE = 3  # subject words; with more, the other clauses are part of the question


def asking_clauses(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(text) if ASKING_CLAUSE.match(clause) and " " in clause]


def after_statement(text: str) -> list[str]:
    """What follows "#12 has 80 comments.", which asks even if it doesn't start as questions do."""
    first, *rest = _CLAUSE_END.split(text, maxsplit=1)
    return rest if STATEMENT.match(first) else []


class Odds(dict[Intent, float]):
    def best(self, among: Collection[Intent] = tuple(Intent)) -> Intent:
        return max(sorted(among), key=self.__getitem__)

    def mass(self, among: Collection[Intent]) -> float:
        return sum(self[intent] for intent in among)


class Judge:
    """Lives for one question, and remembers what it has classified."""

    def __init__(
        self, classifier: IntentClassifier, logins: dict[str, str], catalog: Catalog, knows_asker: bool = False
    ) -> None:
        self.knows_asker = knows_asker
        self._classifier, self.logins = cache(classifier.probabilities), logins
        self._is_in_a_title = cache(lambda word: bool(catalog.count_holding([word], "title", up_to=1)))

    @property
    def people(self) -> list[str]:
        """The logins that the question names, each once."""
        return list(dict.fromkeys(self.logins.values()))

    def _classify(self, masked: str) -> dict[Intent, float]:
        if plain := plain_wordings().get(wording_of(masked)):
            return {intent: float(intent is plain) for intent in Intent}
        return self._classifier(masked)

    def subjects(self, text: str) -> list[str]:
        return subject_words(mask_people(text, self.logins), self._is_in_a_title)

    def odds(self, text: str) -> Odds:
        """In "I was away, did it go in?" the clause that asks counts as much as the whole."""
        masked = mask_people(text[:_LONGEST], self.logins)
        # In a longer question, a word that is one slip from ours is more likely a subject than a typo.
        masked = respelt(masked, self._is_in_a_title) if len(masked.split()) <= _LONGEST_RESPELT else masked
        whole = self._classify(masked)
        clauses = [clause for clause in _CLAUSE_END.split(masked) if clause]
        asking = asking_clauses(masked)
        if len(clauses) < 2 or not asking or len(subject_words(masked)) > _LONGEST_PREAMBLE:
            return Odds(whole)
        part = self._classify(asking[-1])
        return Odds({intent: (whole[intent] + part[intent]) / 2 for intent in whole})
