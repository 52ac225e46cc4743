"""Tell that a question is one of the examples but for its tense, its articles or a "please". It needs no model."""

from collections import defaultdict
from functools import cache

from prcite_bot.plan.intents import PULL_MASK, Intent, examples
from prcite_bot.plan.vocabulary import wording_of
from prcite_index.search.words import stem

_IDLE = frozenset({
    "a", "an", "the", "is", "are", "was", "were", "do", "does", "did", "has", "have", "had", "been", "get", "got",
    "please", "pls", "exactly", "actually",
})  # fmt: skip
_SAME = {
    "whats": "what", "which": "what", "whos": "who", "hows": "how", "wheres": "where", "on": "of", "for": "of",
    "status": "state",
}  # fmt: skip


def reworded_intent(masked: str) -> Intent | None:
    return _intents().get(_gist(masked))


@cache
def _intents() -> dict[tuple[str, ...], Intent]:
    found = defaultdict(set)
    for intent, lines in examples().items():
        for line in lines:
            found[_gist(line)].add(intent)
    return {gist: intent for gist, (intent, *others) in found.items() if not others and set(gist) - {PULL_MASK.lower()}}


def _gist(masked: str) -> tuple[str, ...]:
    words = [stem(_SAME.get(word, word)) for word in wording_of(masked) if word not in _IDLE]
    is_of_a_field = words[:1] == ["what"] and "of" in words  # "what is the status of" and "status of"
    return tuple(words[is_of_a_field:])
