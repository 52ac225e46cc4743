"""Why a PR was closed, as far as its thread says."""

from typing import NamedTuple

from prcite_index.model.record import Remark, value_of
from prcite_index.model.text import URL, own_words
from prcite_index.threads.cues import Cue, plain
from prcite_index.threads.digest import MOST_QUOTES
from prcite_index.threads.remaining import authors_last_word, days, last_request, maintainers_word, requests
from prcite_index.threads.stands import Lean, Stand, concerns, on_side, reasons
from prcite_index.threads.thread import Excerpt, Thread, Weights, varied

_LOOKED_BACK = 6
_AT_THE_END, _LONG_BEFORE = 30, 365  # days
_RECENT = 10  # remarks from the end
_EXPLAINING: Weights = {
    Cue.CLOSING: 2.5, Cue.ENDING: 2, Cue.AGAINST: 2, Cue.REASON: 0.7, Cue.CONCERN: 0.7, Cue.WHOLE: 0.7,
    Cue.COURTESY: -0.5,
}  # fmt: skip
_OBJECTORS = (Lean.AGAINST, Lean.DOUBTFUL)


class Ending(NamedTuple):
    closing: list[Excerpt]  # what was said as it closed
    objections: list[Excerpt]  # that still stood, or else what a maintainer last said
    requests: list[Excerpt]  # the last before that
    last_words: list[Excerpt]  # the author's, if they tell why; else the thread's, if nothing was said as it closed


def ending(thread: Thread, everyone: list[Stand]) -> Ending:
    """ "Closing for now" explains little, so what stood against it is given too, unless the work went on elsewhere."""
    said, closed = closing_words(thread), value_of(thread.pull.closed_at)
    # Others may guess, but the author and the maintainers know.
    known = [one for one in said[1:] if one.does(Cue.CLOSING, Cue.ENDING) and _may_close(one.remark, thread)]
    closing = said[:1] + varied([one for one in known if days(one.remark.at, closed) < _AT_THE_END], 1, 1, said[:1])
    objections = varied(reasons(thread, on_side(everyone, _OBJECTORS), 3), 2, besides=closing)
    if closing and closing[0].does(Cue.HANDOVER):
        return Ending(closing[:1], objections, [], [])

    reviewers = {remark.author for remark in thread.pull.reviews + thread.pull.code_comments}

    def came_before(excerpt: Excerpt) -> bool:
        """And from someone whose word could have stopped it."""
        return (excerpt.remark.at or "") <= (closed or "9") and (
            thread.weight(excerpt.remark) > 1 or excerpt.remark.author in reviewers
        )

    worries = [one for one in concerns(thread, everyone, 4, closing + objections) if came_before(one)]
    objections += [one for one in worries if one.does(Cue.WHOLE) and not one.remark.path][: 2 - len(objections)]
    told = closing + objections
    request = last_request([one for one in requests(thread, everyone) if came_before(one.excerpt)])
    asked = varied([request] if request and len(thread.after(request.remark)) < _RECENT else [], 1, besides=told)
    # A bot, or "no activity", doesn't say what was waited for.
    word = None if objections or asked else maintainers_word(thread, closed or "9")
    objections += varied([word] if word else [], 1, besides=told)
    told = closing + objections
    last = authors_last_word(thread)
    is_telling = last and last.does(Cue.PROMISE, Cue.ENDING, Cue.BLOCKER)
    words = (
        [last] if is_telling else [] if closing else [thread.excerpt(one, _EXPLAINING) for one in thread.remarks[-1:]]
    )
    return Ending(
        closing,
        objections,
        asked,
        varied(filter(None, words), min(1, MOST_QUOTES - len(told + asked)), 1, told + asked),
    )


def is_a_reason(excerpt: Excerpt, thread: Thread) -> bool:
    """Whether words from its closing read as its cause, and are not merely of that time."""
    is_near = days(excerpt.remark.at, value_of(thread.pull.closed_at)) < _AT_THE_END
    return excerpt.does(Cue.CLOSING) or (is_near and excerpt.does(Cue.ENDING, Cue.AGAINST, Cue.CONCERN))


def closing_words(thread: Thread) -> list[Excerpt]:
    """The comments at its closing that read like a reason, or were made on that day, the likeliest first."""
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
        remark = excerpt.remark
        is_a_word = excerpt.says_something or (_may_close(remark, thread) and URL.search(excerpt.words))
        is_cued = _has(Cue.CLOSING, remark) or (
            _has(Cue.ENDING, remark) and days(remark.at, value_of(pull.closed_at)) < _LONG_BEFORE
        )
        return is_cued or bool(on_the_day(remark) and is_a_word)

    # "Superseded by #12" is short, and says it all.
    found = filter(fits, thread.excerpts(before + later[:2], _EXPLAINING, bonus))
    return sorted(found, key=lambda one: -one.merit - 3 * (not one.says_something and one.does(Cue.HANDOVER)))


def _has(cue: Cue, remark: Remark) -> bool:
    return bool(cue.search(plain(own_words(remark.body))))


def _may_close(remark: Remark, thread: Thread) -> bool:
    is_closer = remark.author and remark.author == value_of(thread.pull.closed_by)
    return bool(is_closer or remark.bot or thread.is_authors(remark) or thread.weight(remark) > 1)


def _is_a_bots_closing(remark: Remark, closed: str) -> bool:
    return (remark.at or "")[:10] == closed and len(remark.body) < 600 and _has(Cue.CLOSING, remark)
