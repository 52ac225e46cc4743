"""A thread in a few quotes, chosen for their substance and for not repeating each other."""

from collections.abc import Sequence
from typing import NamedTuple

from prcite_index.model.record import Remark
from prcite_index.threads.cues import Cue
from prcite_index.threads.stands import ARGUING, OPPOSED, Lean, Stand, on_side, prominence, reasons
from prcite_index.threads.thread import Excerpt, Thread, varied

MOST_QUOTES = 5


class Debate(NamedTuple):
    against: list[Excerpt]
    in_favour: list[Excerpt]
    others: list[Excerpt]  # what else of weight was said, oldest first


def debate(thread: Thread, everyone: list[Stand], room: int, besides: Sequence[Excerpt] = ()) -> Debate:
    """Each side's best reason, a second for the larger side, and then whatever else says most."""
    opposed, content = on_side(everyone, OPPOSED), on_side(everyone, [Lean.FOR])
    against = varied(reasons(thread, opposed, 3), min(room, 1 + (room > 2)), besides=besides)
    in_favour = varied(reasons(thread, content, 3), min(room - len(against), 1 + (not against)), besides=besides)
    taken = [*besides, *against, *in_favour]
    # Words that their writer has since taken back would mislead.
    outdated = {stand.person: stand.now.remark.at or "" for stand in everyone if stand.before}
    current = [one for one in thread.remarks if (one.at or "") >= outdated.get(one.author or "", "")]
    return Debate(against, in_favour, highlights(thread, current, room - len(against) - len(in_favour), taken))


def highlights(thread: Thread, remarks: list[Remark], count: int, besides: Sequence[Excerpt] = ()) -> list[Excerpt]:
    """Oldest first."""
    if count <= 0:
        return []
    weights = {**ARGUING, Cue.REQUEST: 1}
    ranked = thread.excerpts(remarks, weights, lambda one: prominence(thread, one) + thread.is_authors(one) / 2)
    is_alone = len({remark.author for remark in remarks}) == 1
    return thread.in_order(varied(ranked, count, count if is_alone else 2, besides))


def between(remarks: list[Remark], first: str | None, last: str | None) -> list[Remark]:
    """Both days are inside. With neither, it is the last few."""
    if not (first or last):
        return remarks[-MOST_QUOTES:]
    return [remark for remark in remarks if remark.at and (first or "") <= remark.at[:10] <= (last or "9")]
