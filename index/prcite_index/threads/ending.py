"""Why a PR was closed, as far as its thread says."""

from typing import NamedTuple

from prcite_index.model.record import Remark, value_of
from prcite_index.model.text import own_words
from prcite_index.threads.cues import Cue, plain
from prcite_index.threads.remaining import authors_last_word, requests
from prcite_index.threads.stands import OPPOSED, Stand, on_side, reasons
from prcite_index.threads.thread import Excerpt, Thread, Weights, varied

_LOOKED_BACK = 6
_RECENT = 10  # remarks from the end
_EXPLAINING: Weights = {Cue.CLOSING: 2.5, Cue.ENDING: 2, Cue.REASON: 1, Cue.CONCERN: 0.5, Cue.COURTESY: -0.5}


class Ending(NamedTuple):
    closing: list[Excerpt]  # what was said as it closed
    objections: list[Excerpt]  # that still stood
    requests: list[Excerpt]  # the last before that
    last_words: list[Excerpt]  # only where nothing was said as it closed


def ending(thread: Thread, everyone: list[Stand]) -> Ending:
    """ "Closing for now" explains little, so what stood against it is given too."""
    first, *others = closing_words(thread) or [None]
    closing = [first] if first else []
    objections = varied(reasons(thread, on_side(everyone, OPPOSED), 3), 2, besides=closing)
    # Others may guess, but the author and the maintainers know.
    known = [one for one in others if one and one.does(Cue.CLOSING, Cue.ENDING) and _may_close(one.remark, thread)]
    last_word = authors_last_word(thread)
    known += [last_word] if last_word and last_word.does(Cue.PROMISE, Cue.ENDING, Cue.BLOCKER) else []
    closing += varied(known, 2, besides=closing + objections) if first else []
    told = closing + objections
    recent = [one.excerpt for one in requests(thread, everyone) if len(thread.after(one.excerpt.remark)) < _RECENT]
    asked = varied(recent, min(4 - len(told), 1 + (not objections)), besides=told)
    last = [] if closing else [thread.excerpt(remark, _EXPLAINING) for remark in thread.remarks[-1:]]
    return Ending(closing, objections, asked, varied(filter(None, last), 1, besides=told + asked))


def closing_words(thread: Thread, sure: bool = False) -> list[Excerpt]:
    """The comments at its closing that read like a reason, or were made on that day, the likeliest first.

    With `sure`, only those that are both: nobody asked, so a guess would be noise.
    """
    pull = thread.pull
    closed = (value_of(pull.closed_at) or "9")[:10]
    said = [remark for remark in pull.remarks if not remark.bot or _is_a_bots_closing(remark, closed)]
    talk = [remark for remark in said if not remark.path] or said
    before = [remark for remark in talk if (remark.at or "")[:10] <= closed][-_LOOKED_BACK:]
    # Whoever closed it may explain that days later.
    later = [one for one in talk if (one.at or "")[:10] > closed and _has(Cue.CLOSING, one) and _may_close(one, thread)]
    distances = {id(remark): distance for distance, remark in enumerate(reversed(before))}

    def on_the_day(remark: Remark) -> bool:
        return (remark.at or "")[:10] == closed and not remark.path

    def bonus(remark: Remark) -> float:
        closes = on_the_day(remark) and _may_close(remark, thread)
        says_so = _has(Cue.CLOSING, remark) and (closes or id(remark) not in distances)
        return (
            on_the_day(remark) + 2 * closes + 3 * says_so + thread.weight(remark) / 2 - distances.get(id(remark), 1) / 2
        )

    def fits(excerpt: Excerpt) -> bool:
        is_cued, is_timely = (
            _has(Cue.CLOSING, excerpt.remark) or _has(Cue.ENDING, excerpt.remark),
            on_the_day(excerpt.remark),
        )
        return is_cued and is_timely if sure else is_cued or (is_timely and excerpt.says_something)

    return list(filter(fits, thread.excerpts(before + later[:2], _EXPLAINING, bonus)))


def _has(cue: Cue, remark: Remark) -> bool:
    return bool(cue.find(plain(own_words(remark.body))))


def _may_close(remark: Remark, thread: Thread) -> bool:
    is_closer = remark.author and remark.author == value_of(thread.pull.closed_by)
    return bool(is_closer or remark.bot or thread.is_authors(remark) or thread.weight(remark) > 1)


def _is_a_bots_closing(remark: Remark, closed: str) -> bool:
    return (remark.at or "")[:10] == closed and len(remark.body) < 600 and _has(Cue.CLOSING, remark)
