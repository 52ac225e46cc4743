"""A thread in a few quotes, chosen for their substance and for not repeating each other."""

from collections.abc import Sequence
from typing import NamedTuple

from prcite_index.model.record import Remark
from prcite_index.threads.cues import Cue
from prcite_index.threads.stands import ARGUING, OPPOSED, Lean, Stand, near_best, on_side, prominence, reasons
from prcite_index.threads.thread import Excerpt, Thread, varied

MOST_QUOTES = 5

_LATEST = 6
_VIEWS = (Cue.AGAINST, Cue.DOUBTFUL, Cue.FOR, Cue.VIEW, Cue.CONCERN, Cue.BLOCKER)


class Debate(NamedTuple):
    against: list[Excerpt]
    in_favour: list[Excerpt]
    others: list[Excerpt]  # what else of weight was said, oldest first


def debate(thread: Thread, everyone: list[Stand], room: int, besides: Sequence[Excerpt] = ()) -> Debate:
    """Each side's best reason, a second for the objectors, and then whatever else says most of the whole PR."""
    opposed, content = on_side(everyone, OPPOSED), on_side(everyone, [Lean.FOR])
    against = varied(reasons(thread, opposed, 3), min(room, 1 + (room > 2)), besides=besides)
    in_favour = varied(reasons(thread, content, 3), min(room - len(against), 1), besides=besides)
    taken = [*besides, *against, *in_favour]
    # Words that their writer has since taken back would mislead.
    outdated = {stand.person: stand.now.remark.at or "" for stand in everyone if stand.before}
    current = [one for one in thread.remarks if (one.at or "") >= outdated.get(one.author or "", "")]
    quoted = {one.remark.author for one in taken}

    def bonus(remark: Remark) -> float:
        """Each new voice adds more than a second word from the same, and the author has had the description."""
        return prominence(thread, remark) - (remark.author in quoted) - 1.5 * thread.is_authors(remark)

    ranked = near_best(thread.excerpts(current, ARGUING, bonus, [*_VIEWS, Cue.WHOLE]))
    # Of the author's and a passer-by's words, only a view is wanted.
    ranked = [
        one for one in ranked if one.does(*_VIEWS) or (thread.weight(one.remark) and not thread.is_authors(one.remark))
    ]
    others = varied([*varied(ranked, room, 1, taken), *ranked], room - len(against) - len(in_favour), 2, taken)
    return Debate(against, in_favour, thread.in_order(others))


def highlights(thread: Thread, remarks: list[Remark], count: int) -> list[Excerpt]:
    """Of a stretch of the thread, oldest first. The conversation's last word is always one of them."""
    weights = {cue: weight / 2 for cue, weight in ARGUING.items()} | {Cue.REQUEST: 1, Cue.PROMISE: 1, Cue.VERDICT: 1}
    ranked = thread.excerpts(remarks, weights, lambda one: prominence(thread, one) + thread.is_authors(one) / 2)
    talk = [remark for remark in remarks if not remark.path] or remarks
    last = [excerpt for remark in talk[-1:] if (excerpt := thread.excerpt(remark, weights))]
    chosen = varied(varied(ranked, count, 2) + ranked, count - len(last), count, last)
    return thread.in_order([*chosen, *last])


def latest(thread: Thread, remarks: list[Remark], count: int) -> list[Excerpt]:
    """The highlights of the last few."""
    return highlights(thread, remarks[-_LATEST:], count)


def between(remarks: list[Remark], first: str | None, last: str | None) -> list[Remark]:
    """Both days are inside. With neither, it is the last few."""
    if not (first or last):
        return remarks[-_LATEST:]
    return [remark for remark in remarks if remark.at and (first or "") <= remark.at[:10] <= (last or "9")]
