"""Open questions about one PR, answered by quoting the passage of its description or thread that fits best."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from prcite_bot.plan.plans import Aspect
from prcite_bot.present.model import Claim, Finding, Line, Note, Part, not_recorded
from prcite_bot.present.phrasing import quote, said, short
from prcite_bot.present.wording import plural
from prcite_index.model.record import PullRequest, Remark, value_of
from prcite_index.search.passages import Reranker
from prcite_index.search.words import stem, stems_in, topic_words
from prcite_index.threads.sentences import QUOTE_LENGTH, Sentence, run_from, sentences, substance, within_reach
from prcite_index.threads.thread import Thread, quoted_first

_SHOWN = 3
_SCORED = 40  # passages that the model reads; the rest are left out by their words
_WORDS_WEIGHED = 40
_PASSAGE_LENGTH = 500
_LEAST_IN_DESCRIPTION = -5.0
_SCORE_SPREAD = 5.0  # how far below the best a further passage may score


class Passage(NamedTuple):
    text: str
    parts: list[Sentence]
    remark: Remark | None  # None for the description

    @property
    def author(self) -> str | None:
        return self.remark.author if self.remark else None

    @property
    def in_context(self) -> str:
        """ "Yes, on slow disks" answers only together with the question that it quotes."""
        quoted = quoted_first(self.remark) if self.remark else ""
        return f"{quoted} {self.text}" if "?" in quoted else self.text


def passages_of(pull: PullRequest, is_wanted: Callable[[Remark], bool] = lambda _: True) -> Iterator[Passage]:
    """The description's come first. `is_wanted` is asked about each remark only when its turn has come."""
    wanted = (remark for remark in pull.remarks if not remark.bot and is_wanted(remark))
    return _passages(pull, chain([None], within_reach(wanted)))


def _passages(pull: PullRequest, remarks: Iterable[Remark | None]) -> Iterator[Passage]:
    for remark in remarks:
        run: list[Sentence] = []
        written = sentences(remark.body if remark else value_of(pull.description) or "")
        for sentence in [*(sentence for sentence in written if not sentence.is_bookkeeping), None]:
            if run and (not sentence or sum(len(part.text) for part in [*run, sentence]) > _PASSAGE_LENGTH):
                yield Passage(" ".join(part.text for part in run), run, remark)
                run = []
            run += [sentence] if sentence else []


def attributed(pull: PullRequest, passage: Passage, stems: set[str], length: int = QUOTE_LENGTH) -> list[Part]:
    """Who said it, and the stretch of the passage that shares most with the question."""
    words = _stretch(passage, stems, length)
    if passage.remark:
        return said(pull, passage.remark, words)
    assert pull.description
    return ["Description: ", quote(pull, "description", words, pull.description.source)]


def _stretch(passage: Passage, stems: set[str], length: int) -> str:
    runs = [run_from(sentence, passage.parts, length) for sentence in passage.parts]
    return max(runs, key=lambda run: (len(stems & stems_in(run[:length])), min(len(run), 60)))


def detail(pull: PullRequest, aspect: Aspect, reranker: Reranker) -> Finding:
    question, people = aspect.words, aspect.people
    if absent := _absent(pull, people):
        return absent
    stems = {stem(word) for word in topic_words(question)} - stems_in(" ".join(people))
    thread = [remark for remark in pull.remarks if not remark.bot]
    searched = _likeliest(thread, _closeness(thread, stems, people))
    passages = list(_passages(pull, [None, *searched]))
    likely = sorted(passages, key=lambda passage: -len(stems & stems_in(passage.text)) - 2 * (passage.author in people))
    texts = [f"{passage.author or value_of(pull.author) or ''}: {passage.in_context}" for passage in likely[:_SCORED]]
    scores = reranker.scores(question, texts) if texts else []
    ranked = sorted(zip(scores, likely, strict=False), key=lambda pair: -pair[0])
    asked = set(map(stem, aspect.subjects)) - stems_in(" ".join([*people, value_of(pull.title) or ""]))
    if not _is_answered(asked, ranked):
        share = f"the {len(searched):,} likeliest of " if len(searched) < len(thread) else ""
        read = f"'s description or {share}its {plural(len(thread), 'comment')}" if thread else "'s description"
        return not_recorded(Note("The data doesn't say: I found nothing on that in ", pull, f"{read}."))
    close = [passage for score, passage in ranked if score >= ranked[0][0] - _SCORE_SPREAD]
    close = [passage for passage in close if substance(passage.text) > 2] or close  # a bare "Yes." is no quote
    # Whoever is asked about is heard, if they said anything near it.
    close[1:1] = [passage for passage in close if passage.author in people and passage.remark][:1]
    return Finding(_quotes(pull, close, [passage for _, passage in ranked], stems))


def _quotes(pull: PullRequest, close: list[Passage], ranked: list[Passage], stems: set[str]) -> list[Line]:
    """The passage that fits best is often the same question, asked in the thread. Then its answer comes first."""
    best = close[0]
    replies = _replies(Thread(pull), best.remark, ranked) if best.remark else []
    is_question = bool(replies) and "?" in _stretch(best, stems, QUOTE_LENGTH)
    shown: dict[int, Passage] = {}
    for passage in [replies[0], best, *replies[1:], *close] if is_question else [*close[:2], *replies[:1], *close]:
        shown.setdefault(id(passage.remark), passage)
    lines: list[Line] = [Claim(*attributed(pull, passage, stems)) for passage in list(shown.values())[:_SHOWN]]
    if is_question:
        lines[1] = Claim("That came after ", *lines[1].parts)
    return lines


def _likeliest(remarks: list[Remark], merit: Callable[[Remark], float]) -> list[Remark]:
    """As many as one answer may read, in the thread's order. Of all but the longest threads, that is all."""
    if len(list(within_reach(remarks))) == len(remarks):
        return remarks
    chosen = set(map(id, within_reach(sorted(remarks, key=merit, reverse=True))))
    return [remark for remark in remarks if id(remark) in chosen]


def _closeness(thread: list[Remark], stems: set[str], people: Sequence[str]) -> Callable[[Remark], float]:
    """By the question's words, the rarer the better, with no parsing. A stem's last letter may be its own."""
    merits = {id(remark): float(remark.author in people) for remark in thread}
    bodies = {id(remark): remark.body.lower() for remark in thread}
    for start in sorted({found[:-1] if len(found) > 3 else found for found in stems})[:_WORDS_WEIGHED]:
        holders = [key for key, body in bodies.items() if start in body]
        for key in holders:
            merits[key] += math.log(len(thread) / len(holders))
    return lambda remark: merits[id(remark)]


def _replies(thread: Thread, asked: Remark, ranked: list[Passage]) -> list[Passage]:
    """Of each likely reply, the passage that fits the question best, or else its first."""
    found = (
        next(chain((one for one in ranked if one.remark is reply), _passages(thread.pull, [reply])), None)
        for reply in thread.replies(asked)[:_SHOWN]
    )
    return [passage for passage in found if passage and substance(passage.text) > 2][:2]


def _is_answered(asked: set[str], ranked: list[tuple[float, Passage]]) -> bool:
    """The model scores a passage on the right subject well even if it lacks what was asked, so words count too.

    A description is always on the subject, and so must hold the words. The weights for comments are those of a
    logistic regression on model-labelled questions.
    """

    def coverage(passages: list[Passage]) -> float:
        return (
            len(asked & stems_in(" ".join(passage.in_context for passage in passages))) / len(asked) if asked else 0.5
        )

    described = [(score, passage) for score, passage in ranked if not passage.remark][:1]
    if any(score > _LEAST_IN_DESCRIPTION and coverage([passage]) >= 0.75 for score, passage in described):
        return True
    scores = [score for score, passage in ranked if passage.remark]
    return bool(scores) and 1.0 + 0.4 * scores[0] + 2.3 * coverage([passage for _, passage in ranked[:_SHOWN]]) > 0


def _absent(pull: PullRequest, people: Sequence[str]) -> Finding | None:
    present = {
        (name or "").lower() for name in (value_of(pull.author), *(r.author for r in pull.remarks + list(pull.reviews)))
    }
    if people and not any(name.lower() in present for name in people):
        return not_recorded(Note(f"The data holds nothing that {short(people[0], 45)} said on ", pull, "."))
    return None
