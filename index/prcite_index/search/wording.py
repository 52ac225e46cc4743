"""A question's words against the index: how much each tells, and how much of them each PR holds."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, filterfalse, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prcite_index.search.keywords import Ids, Keywords, are_in, rarity
from prcite_index.search.words import STOP_WORDS, misspelt, phrases_in, search_words, words_in

Shares = NDArray[np.float64]  # by id, from 0 to 1

_MOST_WORDS = 40  # of a pasted log, the rarest are kept
_MOST_JOINED = 12  # words; in a longer text one spelling more changes little
_SHORTEST_TYPO = 6
_TITLED = 0.02  # the share of a word's holders that have it in their title, at which it counts half
_RUN = 4  # words in a row, for a quotation
_FEWEST_RUNS, _MOST_RUNS = 3, 30
_FEW_QUOTE = 5  # PRs; a run that many more hold is boilerplate
_MOST_IDENTIFIERS = 8
_MOST_SCORED = 15_000  # holders of a question's rarest words, together
_USUAL_STEPS = 0.4, 0.9, 0.45  # what BM25 tends to give a word in the thread, and then more for each better place
_IDENTIFIER = re.compile(r"\b[a-z][a-z0-9]*(?:(?:[._]+|::)[a-z][a-z0-9]*)+\b")
_NUMBERED = re.compile(r"([a-z]{2,})([0-9]+)")


class Word(NamedTuple):
    spellings: tuple[str, ...]  # "bip 324" is "bip324" too
    anywhere: Ids  # of the rows that hold it
    description: Ids  # or title
    title: Ids
    rarity: float

    @property
    def weight(self) -> float:
        """Threads are full of "thanks" and "apparently". A word names a subject if titles have it too."""
        titled = len(self.title) + 0.5
        return self.rarity * titled / (titled + _TITLED * len(self.anywhere))


class Held(NamedTuple):
    """The share of the words' weight that each row holds in these places."""

    anywhere: Shares
    description: Shares
    title: Shares


@dataclass(frozen=True)
class Wording:
    words: dict[str, Word]
    total: int  # the rows searched
    size: int  # of an array by id

    @property
    def unseen(self) -> list[str]:
        return [text for text, word in self.words.items() if not len(word.anywhere)]

    @property
    def spellings(self) -> list[str]:
        return _spellings(self._seen)

    @property
    def _seen(self) -> list[Word]:
        return [word for word in self.words.values() if len(word.anywhere)]

    def bm25(self, phrases: Sequence[str], ids: list[int], keywords: Keywords) -> NDArray[np.float64]:
        """Of those rows. FTS5 passes over every holder of a word, so for the commonest the score is estimated."""
        seen = sorted(self._seen, key=lambda word: -word.rarity)
        scored = sum(rows <= _MOST_SCORED for rows in accumulate(len(word.anywhere) for word in seen))
        exact = keywords.bm25([*_spellings(seen[:scored]), *filterfalse(self.rules_out, phrases)], ids)
        estimate = np.zeros(self.size)
        for word in seen[scored:]:
            worth = max(math.log((self.total - len(word.anywhere) + 0.5) / (len(word.anywhere) + 0.5)), 0)
            for rows, step in zip((word.anywhere, word.description, word.title), _USUAL_STEPS, strict=True):
                estimate[rows] += step * worth
        return np.asarray(estimate[ids] + [exact.get(one, 0) for one in ids])

    def rules_out(self, phrase: str) -> bool:
        """No row has all of its words. That is known already, where looking for the phrase would take long."""
        known = sorted((self.words[text].anywhere for text in phrase.split() if text in self.words), key=len)
        return bool(known) and not len(reduce(lambda some, others: some[are_in(some, others)], known))

    @cached_property
    def shares(self) -> Held:
        held = Held(*np.zeros((3, self.size)))
        whole = sum(word.weight for word in self.words.values())
        for word in self.words.values():
            for shares, ids in zip(held, (word.anywhere, word.description, word.title), strict=True):
                shares[ids] += word.weight / whole
        return held

    def missing_from(self, pull_id: int) -> list[str]:
        return [text for text, word in self.words.items() if pull_id not in word.anywhere]

    def mended(self, known: Collection[str], keywords: Keywords) -> "Wording":
        """A word that no PR has may be a slip for one of those."""
        slips = {text: misspelt(text, known) for text in self.unseen if len(text) >= _SHORTEST_TYPO and text.isalpha()}
        if not any(slips.values()):
            return self  # with its shares, which are worked out already
        words = {text: word for text, word in self.words.items() if not slips.get(text)}
        words |= {meant: _word((meant,), keywords, self.total) for meant in slips.values() if meant}
        return Wording(words, self.total, self.size)


def _spellings(words: Iterable[Word]) -> list[str]:
    return list(dict.fromkeys(one for word in words for one in word.spellings))


def read_words(text: str, keywords: Keywords) -> Wording:
    total, typed = int(keywords.among.sum()), words_in(text)
    spellings = {word: [word] for word in search_words(text)[: 5 * _MOST_WORDS] if word}
    for word, others in spellings.items():
        others += [" ".join(parts.groups())] if (parts := _NUMBERED.fullmatch(word)) else []
    for pair in pairwise(typed):
        if len(typed) <= _MOST_JOINED or pair[1].isdigit():
            for word in spellings.keys() & pair if pair[0] not in STOP_WORDS else ():
                spellings[word].append("".join(pair))
    for name in _IDENTIFIER.findall(text.lower())[:_MOST_IDENTIFIERS]:  # its parts in a row tell more than each does
        spellings[name] = [name]
    words = {word: _word(tuple(others), keywords, total) for word, others in spellings.items()}
    seen = sorted((text for text in words if len(words[text].anywhere)), key=lambda text: -words[text].rarity)
    spare = set(seen[_MOST_WORDS:]) | {text for text in words.keys() - seen if _IDENTIFIER.fullmatch(text)}
    return Wording({text: word for text, word in words.items() if text not in spare}, total, len(keywords.among))


def _word(spellings: tuple[str, ...], keywords: Keywords, total: int) -> Word:
    holders = keywords.holders(spellings)
    return Word(spellings, *holders, max(rarity(len(holders.anywhere), total), 0.01))


def verbatim_shares(lines: Sequence[str], wording: Wording, keywords: Keywords, is_pasted: bool) -> Shares:
    """How much of one of the lines each row holds word for word. Of prose, only the whole counts.

    A description quotes the error that its PR fixes. A thread may as well report one that it caused, and counts half.
    """
    best, left = np.zeros(len(keywords.among)), _MOST_RUNS
    for line in lines:
        runs = phrases_in(line, _RUN if is_pasted else max(_RUN, len(phrases_in(line, 1))))[:left]
        found = (keywords.holders([run]) for run in dict.fromkeys(runs) if not wording.rules_out(run))
        holders, left = [rows for rows in found if len(rows.anywhere)], left - len(runs)
        if not holders:
            continue
        held = np.zeros_like(best)
        for rows in holders:
            worth = min(1, _FEW_QUOTE / len(rows.anywhere)) / 2
            held[rows.anywhere] += worth
            held[rows.description] += worth
        # Someone else's paths and numbers break the runs that no PR holds, so those don't count against any.
        best = np.maximum(best, held / (max(len(holders), _FEWEST_RUNS) if is_pasted else 1))
    return best
