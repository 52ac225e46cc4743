"""Open questions about one PR, answered by quoting the passage of its description or thread that fits best."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from prcite_bot.answer import outcomes, reviews
from prcite_bot.answer.model import Claim, Finding, Line, Note, Part, not_recorded
from prcite_bot.answer.phrasing import QUOTE_LENGTH, plural, quote, said, short, silent_on
from prcite_bot.answer.sentences import Sentence, opening, run_from, sentences, substance
from prcite_bot.understand.intents import PULL_MASK
from prcite_bot.understand.vocabulary import subject_words
from prcite_index.record import Outcome, PullRequest, Remark, Verdict, value_of
from prcite_index.search.passages import Reranker
from prcite_index.search.words import stem, stems_in, topic_words

_SHOWN = 3
_SCORED = 40  # passages that the model reads; the rest are left out by their words
_PASSAGE_LENGTH = 500
LEAST_SCORE = -4.0
_SCORE_SPREAD = 5.0  # how far below the best a further passage may score
_CLOSING = re.compile(
    r"\bclos(?:e|ed|ing)\b|supersed|in favou?r of|replaced by|duplicate|no longer|up for grabs|abandon|won['’]?t|not going to|obsolete"
    r"|NACK|already|out of scope|don['’]t (?:think|want)|not worth|fixed (?:by|in)|included in",
    re.I,
)


class Passage(NamedTuple):
    text: str
    parts: list[Sentence]
    remark: Remark | None  # None for the description

    @property
    def author(self) -> str | None:
        return self.remark.author if self.remark else None


def passages_of(pull: PullRequest) -> Iterator[Passage]:
    remarks: list[Remark | None] = [None, *(remark for remark in pull.remarks if not remark.bot)]
    for remark in remarks:
        run: list[Sentence] = []
        for sentence in [*sentences(remark.body if remark else value_of(pull.description) or ""), None]:
            if run and (not sentence or sum(len(part.text) for part in [*run, sentence]) > _PASSAGE_LENGTH):
                yield Passage(" ".join(part.text for part in run), run, remark)
                run = []
            run += [sentence] if sentence else []


def attributed(pull: PullRequest, passage: Passage, stems: set[str], length: int = QUOTE_LENGTH) -> list[Part]:
    """Who said it, and the stretch of the passage that shares most with the question."""
    runs = [run_from(sentence, passage.parts, length) for sentence in passage.parts]
    words = max(runs, key=lambda run: (len(stems & stems_in(run[:length])), min(len(run), 60)))
    if passage.remark:
        return said(pull, passage.remark, words)
    assert pull.description
    return ["Its description says: ", quote(pull, "description", words, pull.description.source, limit=length)]


def detail(pull: PullRequest, masked: str, people: Sequence[str], reranker: Reranker) -> Finding:
    question = re.sub(
        rf"(?:\b(?:in|on|of|for|from|with|after) )?{PULL_MASK}(?:'s)?",
        lambda found: "it" if found[0] == PULL_MASK else "",
        masked,
    )
    passages = list(passages_of(pull))
    if absent := _absent(pull, people):
        return absent
    stems = {stem(word) for word in topic_words(question)} - {stem(name.lower()) for name in people}
    passages.sort(key=lambda passage: -len(stems & stems_in(passage.text)) - 2 * (passage.author in people))
    texts = [f"{passage.author or value_of(pull.author) or ''}: {passage.text}" for passage in passages[:_SCORED]]
    ranked = sorted(
        zip(reranker.scores(question, texts) if texts else [], passages, strict=False), key=lambda pair: -pair[0]
    )
    if not ranked or not _bears_on(pull, masked, people, *ranked[0]):
        read = plural(len([remark for remark in pull.remarks if not remark.bot]), "comment")
        return not_recorded(
            Note("The data doesn't say: I found nothing on that in ", pull, f"'s description or its {read}.")
        )
    best = {id(passage.remark): passage for score, passage in reversed(ranked) if score >= ranked[0][0] - _SCORE_SPREAD}
    shown = [passage for _, passage in ranked if best.get(id(passage.remark)) is passage][:_SHOWN]
    lines: list[Line] = [Claim(*attributed(pull, passage, stems)) for passage in shown]
    return Finding([Claim("Closest in ", pull, ": ", *lines[0].parts), *lines[1:]])


def _bears_on(pull: PullRequest, masked: str, people: Sequence[str], score: float, passage: Passage) -> bool:
    """The model scores a passage on the right subject well even if it lacks what was asked, so words count too."""
    asked = {stem(word) for word in subject_words(masked)} - {stem(name.lower()) for name in people}
    asked -= stems_in(value_of(pull.title) or "")
    thread = stems_in(
        " ".join([value_of(pull.description) or "", *(remark.body for remark in pull.remarks if not remark.bot)])
    )
    coverage = len(asked & thread) / len(asked) if asked else 0.5
    return score + 8 * (coverage - 0.75) >= LEAST_SCORE


def _absent(pull: PullRequest, people: Sequence[str]) -> Finding | None:
    present = {
        (name or "").lower() for name in (value_of(pull.author), *(r.author for r in pull.remarks + list(pull.reviews)))
    }
    if people and not any(name.lower() in present for name in people):
        return not_recorded(Note(f"The data holds nothing that {short(people[0], 45)} said on ", pull, "."))
    return None


def opinion(pull: PullRequest, people: Sequence[str]) -> Finding:
    if absent := _absent(pull, people):
        return absent
    wanted = {name.lower() for name in people}
    remarks = [
        remark for remark in pull.remarks if ((remark.author or "").lower() in wanted if wanted else not remark.bot)
    ]
    quotable = [(remark, words) for remark in remarks if (words := opening(remark.body, QUOTE_LENGTH))]
    if not quotable:
        verdicts = reviews.reviewers(pull).lines[:1] if pull.reviews else []
        return not_recorded(
            Note(f"The data holds no comment{f' by {short(people[0], 45)}' if people else ''} on ", pull, "."),
            *verdicts,
        )

    def weight(pair: tuple[Remark, str]) -> int:
        remark, words = pair
        objects = remark.verdict is Verdict.CHANGES_REQUESTED or "NACK" in remark.body
        return (
            20 * objects
            + min(substance(words), 12)
            - 4 * bool(remark.path)
            - 6 * (remark.author == value_of(pull.author))
        )

    shown = sorted(sorted(quotable, key=weight, reverse=True)[:_SHOWN], key=quotable.index)
    lines: list[Line] = [Claim(*said(pull, remark, words)) for remark, words in shown]
    more = (
        [Note(f"These are {len(shown)} of {plural(len(quotable), 'comment')}.")] if len(quotable) > len(shown) else []
    )
    return Finding([Claim("On ", pull, ", ", *lines[0].parts), *lines[1:], *more])


def closing_reason(pull: PullRequest) -> list[Part]:
    """The last comment before it was closed that reads like a reason."""
    closed = (value_of(pull.closed_at) or "9")[:10]
    remarks = [
        remark for remark in pull.remarks if not remark.path and not remark.bot and (remark.at or "")[:10] <= closed
    ]
    for remark in reversed(remarks[-4:]):
        found = sentences(remark.body)
        if telling := next((sentence for sentence in found if _CLOSING.search(sentence.text)), None):
            # "Closing." gives no reason; the sentences before it do.
            starts = [
                s
                for s in found
                if s.block is telling.block and s.start <= telling.start and len(s.through(telling)) <= QUOTE_LENGTH
            ]
            first = starts[0] if starts else telling
            return said(pull, remark, run_from(first, found, QUOTE_LENGTH))
    return []


def why_closed(pull: PullRequest) -> Finding:
    if pull.outcome is not Outcome.CLOSED:
        return outcomes.status(pull)
    if reason := closing_reason(pull):
        return Finding([Claim("Before ", pull, " was closed, ", *reason), *outcomes.outcome_line(pull)])
    last = [
        (remark, words) for remark in pull.remarks if not remark.bot and (words := opening(remark.body, QUOTE_LENGTH))
    ][-1:]
    lines = [Claim("Its last comment: ", *said(pull, remark, words)) for remark, words in last]
    return not_recorded(silent_on(pull, "why", "was closed"), *outcomes.status(pull).lines[:2], *lines)
