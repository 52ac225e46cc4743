"""One PR's thread: who counts in it, what answers what, and which words of a remark are worth quoting."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from prcite_index.model.record import PullRequest, Remark, value_of
from prcite_index.model.text import fingerprint, own_words
from prcite_index.search.words import stem, topic_words
from prcite_index.threads.cues import Cue, plain
from prcite_index.threads.sentences import (
    FOLDED,
    GOES_ON,
    QUOTE_LENGTH,
    Sentence,
    sentences,
    substance,
    thought,
    within_reach,
)

Weights = Mapping[Cue, float]

_READ = 40  # remarks that are cut into sentences for one choice
_SENTENCES_READ, _LAST_READ = 30, 8  # of one remark: its start, and its conclusion
_FULL = 10  # words of substance, past which a sentence is no better
_SAYS_SOMETHING = 3
_ALIKE = 0.6  # of the shorter quote's words
_REPLIES_READ = 12
_QUOTED_START = 25  # letters; further on, a quoted link may have been shortened
_OPENING = 200  # characters
_SURELY_A_REPLY = 3
_ALWAYS: Weights = {Cue.COURTESY: -1.5, Cue.MINOR: -1.5}
_ADDRESS = re.compile(r"^(?:@[\w-]+[,:]? +)+(?=[A-Z])|^(?:@[\w-]+[,:] +)+")
# A paragraph that only says which commit or comment is meant.
_PLACE = re.compile(
    r"""(?:in |re:? )(?:commit )?(?>`?[0-9a-f]{7,40}`?|"[^"\n]+"|https?://\S+|[ ():_*]){1,12}\Z""", re.I
)
_ASIDE = re.compile(r"\(|(?:edit|update|ps|btw)\d?\b", re.I)
_POINTS_ON = re.compile(r"^(?:these|here)\b[^.]*:\Z|\b(?:the following|as follows|like this)\b[^.]*:\Z", re.I)
_QUOTED_LINE = re.compile(r"^[ \t]*>+ *(.{12,})", re.M)


class Excerpt(NamedTuple):
    remark: Remark
    words: str  # a slice of its body
    merit: float = 0.0

    def does(self, *cues: Cue) -> bool:
        return any(cue.is_in(self.words) for cue in cues)

    @property
    def says_something(self) -> bool:
        """Not so "It would help if:" or "These could go too:", whose point is in what follows."""
        if not self.words.endswith(":"):
            return substance(self.words) >= _SAYS_SOMETHING
        return substance(self.words) >= 2 * _SAYS_SOMETHING and not _POINTS_ON.search(self.words)


class Thread:
    """It lives for one answer, and parses only the remarks that may be quoted."""

    def __init__(self, pull: PullRequest) -> None:
        self.pull, self.author = pull, value_of(pull.author)
        self.remarks = [remark for remark in pull.remarks if not remark.bot]
        self._places = {id(remark): place for place, remark in enumerate(self.remarks)}
        self._sentences: dict[int, list[Sentence]] = {}
        self._said: dict[str | None, str] = {}

    def is_authors(self, remark: Remark) -> bool:
        return bool(self.author) and remark.author == self.author

    def weight(self, remark: Remark) -> int:
        """Of its writer's word: 2 for a maintainer, 0 for a passer-by, and otherwise 1."""
        return self._weights.get(remark.author, 1)

    @cached_property
    def _weights(self) -> dict[str | None, int]:
        """GitHub marks only some kinds of remark, so one mark holds for all of a person's."""
        said = self.pull.comments + self.pull.reviews + self.pull.code_comments
        weights = {remark.author: 0 for remark in said if remark.outsider}
        weights |= {remark.author: 1 for remark in said if remark.path}
        weights |= {remark.author: 2 for remark in said if remark.maintainer}
        return weights | {fact.value: 2 for fact in [self.pull.merged_by] if fact}

    def after(self, remark: Remark) -> list[Remark]:
        if (place := self._places.get(id(remark))) is None:  # a review with no words, or a bot's
            return [other for other in self.remarks if (other.at or "") > (remark.at or "9")]
        return self.remarks[place + 1 :]

    def lateness(self, remark: Remark) -> float:
        """From 0 at the thread's start to 1 at its end."""
        place = self._places.get(id(remark))
        return (len(self.remarks) - len(self.after(remark)) if place is None else place + 1) / max(len(self.remarks), 1)

    def topic(self, remark: Remark) -> str | None:
        """What the comments of one review thread share; None in the conversation. Some sources give only the file."""
        return remark.path and ((remark.thread or remark.anchor) if self._has_threads else remark.path)

    @cached_property
    def _has_threads(self) -> bool:
        return any(remark.thread or remark.resolved is not None for remark in self.pull.code_comments)

    def replies(self, asked: Remark, sure: bool = False) -> list[Remark]:
        """What others said to it, the likeliest first: by quoting it, by name, as the PR's author, or just next.

        With `sure`, only those that quote it, name its writer or are in its review thread.
        """
        topic = self.topic(asked)
        later = [other for other in self.after(asked) if other.author != asked.author and self.topic(other) == topic]
        if topic:
            return later[:_REPLIES_READ]
        words = fingerprint(own_words(asked.body))

        def likelihood(place: int, reply: Remark) -> float:
            quoted = [fingerprint(line)[:_QUOTED_START] for line in _QUOTED_LINE.findall(reply.body)[:_REPLIES_READ]]
            quotes_it = any(line and line in words for line in quoted)
            is_to_another = not quotes_it and (quoted or reply.body.startswith("@"))
            is_asked = f"@{reply.author}" in asked.body
            if quotes_it or f"@{asked.author}" in reply.body:
                return 4 + 2 * quotes_it - place / 4
            return 1 + 1.5 * (is_asked or self.is_authors(reply)) - 3 * bool(is_to_another) - place * 0.7

        weighed = [(likelihood(place, reply), reply) for place, reply in enumerate(later[:_REPLIES_READ])]
        return [
            reply
            for odds, reply in sorted(weighed, key=lambda pair: -pair[0])
            if odds > (_SURELY_A_REPLY if sure else 0)
        ]

    def is_for_another(self, remark: Remark, login: str | None) -> bool:
        """Whether it speaks to someone else than `login`, by name or by quoting them."""
        if f"@{login}" in remark.body:
            return False
        quoted = [fingerprint(line)[:_QUOTED_START] for line in _QUOTED_LINE.findall(remark.body)[:_REPLIES_READ]]
        if quoted and ">" in remark.body[:_OPENING]:
            return not any(line in self._all_said_by(login) for line in quoted)
        return remark.body.startswith("@")

    def _all_said_by(self, login: str | None) -> str:
        if login not in self._said:
            texts = [own_words(remark.body) for remark in self.remarks if remark.author == login]
            described = value_of(self.pull.description) if login == self.author else None
            self._said[login] = fingerprint(" ".join([described or "", *texts]))
        return self._said[login]

    def sentences(self, remark: Remark) -> list[Sentence]:
        if id(remark) not in self._sentences:
            found = [one for one in sentences(remark.body) if not (one.is_bookkeeping or _PLACE.match(one.block))]
            self._sentences[id(remark)] = found[:_SENTENCES_READ] + found[_SENTENCES_READ:][-_LAST_READ:]
        return self._sentences[id(remark)]

    def excerpt(self, remark: Remark, weights: Weights, doing: Sequence[Cue] = ()) -> Excerpt | None:
        """The thought in it that best does what `weights` ask for. People start with what matters.

        With `doing`, only a sentence that does one of those will do.
        """
        found, merits, carried = self.sentences(remark), {}, 0.0
        for at, sentence in enumerate(found):
            words = plain(sentence.text[:QUOTE_LENGTH])
            if not doing or any(cue.search(words) for cue in doing):
                merits[at] = _merit(sentence, words, {**_ALWAYS, **weights}) + carried - min(at, 10) / 6
            # The reason for a verdict stands with it, or right after it.
            is_bare = Cue.VERDICT in weights and substance(sentence.text) < 5 and Cue.VERDICT.search(words)
            carried = weights[Cue.VERDICT] if is_bare else 0
        if not merits:
            return None
        best = max(merits, key=merits.__getitem__)
        words = thought(found[best], found)
        return Excerpt(remark, _ADDRESS.sub("", words) or words, merits[best])

    def excerpts(
        self, remarks: Iterable[Remark], weights: Weights, bonus: Callable[[Remark], float], doing: Sequence[Cue] = ()
    ) -> list[Excerpt]:
        """Of the likeliest remarks, the best first. `bonus` is what a remark is worth, whatever it says."""
        bonuses = [(bonus(remark), remark) for remark in remarks]
        likely = sorted(bonuses, key=lambda pair: -pair[0] - min(len(own_words(pair[1].body)), 150) / 50)[:_READ]
        found = [
            excerpt._replace(merit=excerpt.merit + worth)
            for (worth, _), remark in zip(likely, within_reach(remark for _, remark in likely), strict=False)
            if (excerpt := self.excerpt(remark, weights, doing))
        ]
        return sorted(found, key=lambda excerpt: (not excerpt.says_something, -excerpt.merit))

    def is_opening(self, remark: Remark) -> bool:
        """Whether it is its writer's first in the conversation, which is where people say what they think."""
        return id(remark) in self._openings

    @cached_property
    def _openings(self) -> set[int]:
        return set({one.author: id(one) for one in reversed(self.remarks) if not one.path}.values())

    def in_order(self, excerpts: Iterable[Excerpt]) -> list[Excerpt]:
        return sorted(excerpts, key=lambda excerpt: (excerpt.remark.at or "", self.lateness(excerpt.remark)))


def _merit(sentence: Sentence, words: str, weights: Weights) -> float:
    """A lead-in, an aside, and what leans on earlier words or runs very long are less than a whole thought."""
    text, said = sentence.text, substance(sentence.text)
    flaws = 2 * sentence.leads_on + 1.5 * bool(_ASIDE.match(text)) + bool(GOES_ON.match(text)) / 2
    flaws += 1.5 * (len(text) > QUOTE_LENGTH) + 3 * (said < _SAYS_SOMETHING) + 8 * (sentence.section == FOLDED)
    cued = sum(weight * cue.strength(words) for cue, weight in weights.items())
    return 3 * min(said, _FULL) / _FULL + cued - flaws


def varied(ranked: Iterable[Excerpt], count: int, each: int = 2, besides: Sequence[Excerpt] = ()) -> list[Excerpt]:
    """The first that say something new, with at most `each` from one person."""
    chosen: list[Excerpt] = []
    spoken: Counter[str | None] = Counter()
    for excerpt in ranked:
        if len(chosen) >= count:
            break
        is_new = not any(_repeats(excerpt, other) for other in (*besides, *chosen))
        if is_new and excerpt.says_something and spoken[excerpt.remark.author] < each:
            chosen.append(excerpt)
            spoken[excerpt.remark.author] += 1
    return chosen


def _repeats(one: Excerpt, other: Excerpt) -> bool:
    ours, theirs = (set(map(stem, topic_words(excerpt.words))) for excerpt in (one, other))
    return one.remark is other.remark or len(ours & theirs) > _ALIKE * max(min(len(ours), len(theirs)), 4)


def quoted_first(remark: Remark) -> str:
    """The words that it opens by quoting, and so replies to."""
    found = _QUOTED_LINE.match(remark.body)
    return found[1][:_OPENING] if found else ""
