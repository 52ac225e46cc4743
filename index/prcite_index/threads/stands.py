"""Where each person stands on a PR, over time, and the best reasons on each side."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import StrEnum, auto
from typing import NamedTuple

from prcite_index.derive.stances import Position, stance_in, withdrawal_in
from prcite_index.model.record import Remark, Verdict
from prcite_index.model.text import own_words
from prcite_index.threads.cues import Cue, plain
from prcite_index.threads.sentences import GOES_ON, QUOTE_LENGTH, substance, within_reach
from prcite_index.threads.thread import Excerpt, Thread, Weights, varied

OBJECTING: Weights = {
    Cue.AGAINST: 2.5, Cue.DOUBTFUL: 2, Cue.VERDICT: 1, Cue.CONCERN: 2, Cue.REASON: 0.7, Cue.WHOLE: 1, Cue.QUESTION: -0.5
}  # fmt: skip
SUPPORTING: Weights = {
    Cue.FOR: 1, Cue.VERDICT: 1, Cue.MERIT: 2, Cue.REASON: 1, Cue.WHOLE: 0.5, Cue.REQUEST: -1, Cue.CONCERN: -1,
    Cue.QUESTION: -2,
}  # fmt: skip
ARGUING: Weights = {
    Cue.AGAINST: 2, Cue.DOUBTFUL: 2, Cue.FOR: 1, Cue.VIEW: 1.5, Cue.CONCERN: 1.2, Cue.BLOCKER: 1.5, Cue.REASON: 0.5,
    Cue.WHOLE: 1.5, Cue.QUESTION: -0.5,
}  # fmt: skip


class Lean(StrEnum):
    FOR = auto()
    AGAINST = auto()
    DOUBTFUL = auto()
    CHANGES = auto()  # asks for them
    WITHDRAWN = auto()  # took an ACK or a NACK back, and gave no other


OPPOSED = (Lean.AGAINST, Lean.DOUBTFUL, Lean.CHANGES)

_LEANS = {Position.NACK: Lean.AGAINST, Position.CHANGES_REQUESTED: Lean.CHANGES}
_FORMAL = {Verdict.APPROVED: Position.APPROVED, Verdict.CHANGES_REQUESTED: Position.CHANGES_REQUESTED}
_IN_PROSE = {Cue.AGAINST: Lean.AGAINST, Cue.DOUBTFUL: Lean.DOUBTFUL, Cue.FOR: Lean.FOR}
# What words that are no verdict may replace. A passing "looks good" doesn't lift a NACK.
_LOOSE = (None, Position.CONCEPT_ACK, Position.LGTM)
_OF_THE_CODE = (Position.ACK, Position.APPROVED)
_SPREAD = 3  # how much less than the best a further quote may be worth
_A_REASON = 4  # words of substance, which "NACK, same as before" lacks
_NO_REASONS = (Cue.CONCERN, Cue.MINOR, Cue.QUESTION, Cue.SUGGESTION)  # to be for it
_DELETED = "ghost"  # GitHub's name for everyone whose account is gone
_PROSE_READ = 2000  # characters of a remark


class Turn(NamedTuple):
    lean: Lean
    remark: Remark
    words: str  # those that show it
    position: Position | None = None  # None where it is said in prose


class Stand(NamedTuple):
    person: str
    turns: list[Turn]  # oldest first

    @property
    def now(self) -> Turn:
        return self.turns[-1]

    @property
    def before(self) -> Turn | None:
        """The last that they said on the other side."""
        if self.person == _DELETED:
            return None
        if self.now.lean is Lean.WITHDRAWN:
            return next((turn for turn in reversed(self.turns) if turn.lean is not Lean.WITHDRAWN), None)
        other = (Lean.FOR,) if self.now.lean in OPPOSED else OPPOSED
        return next((turn for turn in reversed(self.turns) if turn.lean in other), None)

    @property
    def came_round(self) -> bool:
        return bool(self.before and self.before.lean in OPPOSED)


def stands(thread: Thread) -> list[Stand]:
    """Of all who took a side, those whose word counts most first. The PR's author and bots have none."""
    pull = thread.pull
    said = [one for one in pull.comments + pull.reviews if one.author and not one.bot and not thread.is_authors(one)]
    said.sort(key=lambda remark: remark.at or "")
    read = set(map(id, within_reach(reversed(said))))
    turns: dict[str, list[Turn]] = defaultdict(list)
    for remark in said:
        earlier = turns[remark.author or ""]
        if remark.verdict is Verdict.DISMISSED:  # it leaves no review, and revives no older one
            earlier[:] = [turn for turn in earlier if turn.position not in _FORMAL.values()]
        turn = _verdict_in(remark)
        if id(remark) in read and (not turn or (turn.lean is Lean.FOR and turn.position in _LOOSE)):
            turn = _first_of(turn, _lean_in(remark, thread))
        if turn and (not earlier or _replaces(turn, earlier[-1])):
            earlier.append(turn)
    found = [Stand(person, taken) for person, taken in turns.items() if taken]
    return sorted(found, key=lambda stand: (-thread.weight(stand.now.remark), not stand.now.position))


def _first_of(verdict: Turn | None, prose: Turn | None) -> Turn | None:
    """In "Concept ~0. … Concept ACK on the tests", the opening is of the PR."""
    if not (verdict and prose):
        return verdict or prose
    body = verdict.remark.body
    return prose if prose.lean in OPPOSED and body.find(prose.words) < body.find(verdict.words) else verdict


def _replaces(turn: Turn, earlier: Turn) -> bool:
    if turn.lean is Lean.WITHDRAWN:
        return True
    if not turn.position:
        return earlier.position is None or (earlier.position in _LOOSE and turn.lean is not earlier.lean)
    # Agreeing with the idea takes back neither an ACK of the code nor a request to change it.
    return turn.position not in _LOOSE or earlier.position not in (*_OF_THE_CODE, Position.CHANGES_REQUESTED)


def _verdict_in(remark: Remark) -> Turn | None:
    written = stance_in(remark, remark.author or "")
    formal = _FORMAL.get(remark.verdict) if remark.verdict else None
    if written and (not formal or written.position in (Position.NACK, Position.ACK)):
        return Turn(_LEANS.get(written.position, Lean.FOR), remark, written.words, written.position)
    if formal:
        return Turn(_LEANS.get(formal, Lean.FOR), remark, remark.verdict_words or remark.author or "", formal)
    withdrawal = withdrawal_in(remark)
    return Turn(Lean.WITHDRAWN, remark, withdrawal) if withdrawal else None


def _lean_in(remark: Remark, thread: Thread) -> Turn | None:
    """None too where it speaks for both sides."""
    whole = plain(own_words(remark.body[:_PROSE_READ]))
    cues = [cue for cue in _IN_PROSE if cue.search(whole)]
    found = list(_leans(remark, cues, thread)) if cues else []
    return found[0] if len({turn.lean is Lean.FOR for turn in found}) == 1 else None


def _leans(remark: Remark, cues: list[Cue], thread: Thread) -> Iterator[Turn]:
    for cue in cues:
        for sentence in thread.sentences(remark):
            words = plain(sentence.text)
            found = None if words.endswith("?") else cue.search(words)
            if found and found.end() < QUOTE_LENGTH:
                clause = re.split(r"\b(?:but|however)\b", words[: found.start()])[-1]
                if not Cue.HEDGE.search(clause) and not clause.count('"') % 2:
                    yield Turn(_IN_PROSE[cue], remark, sentence.text)


def on_side(everyone: list[Stand], leans: Collection[Lean]) -> list[Stand]:
    return [stand for stand in everyone if stand.now.lean in leans]


def reasons(thread: Thread, side: list[Stand], count: int) -> list[Excerpt]:
    """One for each person, from a remark in which they took the side that they are on now, or else argued for it."""
    leans = {id(turn.remark): turn.lean for stand in side for turn in stand.turns if turn.lean is stand.now.lean}
    remarks = [remark for remark in thread.remarks if id(remark) in leans]

    def bonus(remark: Remark) -> float:
        is_less = leans.get(id(remark)) in (None, Lean.CHANGES)
        return 1.5 * thread.weight(remark) + thread.lateness(remark) - 2.5 * is_less

    if Lean.FOR in leans.values():  # beside an ACK, people mostly say what they tested, or list nits
        ranked = thread.excerpts(remarks, SUPPORTING, bonus, [Cue.MERIT, Cue.FOR])
        full = (one for one in ranked if substance(one.words) > _A_REASON and not GOES_ON.match(one.words))
        return varied([one for one in full if not one.does(*_NO_REASONS)], count, 1)
    # "NACK, for the reasons above."
    steady = {stand.person for stand in side if stand.now.lean is Lean.AGAINST and not stand.before}
    argued = [one for one in thread.remarks if one.author in steady and not one.path and id(one) not in leans]
    ranked = thread.excerpts(remarks, OBJECTING, bonus)
    told = {one.remark.author for one in ranked if substance(one.words) > _A_REASON}
    ranked += thread.excerpts([one for one in argued if one.author not in told], OBJECTING, bonus, [Cue.CONCERN])
    best = sorted((one for one in ranked if substance(one.words) > _A_REASON), key=lambda one: -one.merit)
    return varied(best or ranked[:1], count, each=1)


def concerns(thread: Thread, everyone: list[Stand], count: int, besides: list[Excerpt]) -> list[Excerpt]:
    """Misgivings that their writer has not let go since, whether or not they took a side."""
    content = {stand.person: stand.now.remark.at or "9" for stand in on_side(everyone, (Lean.FOR, Lean.WITHDRAWN))}
    remarks = [
        one
        for one in thread.remarks
        if not thread.is_authors(one) and (one.author not in content or (one.at or "") > content[one.author or ""])
    ]

    def bonus(remark: Remark) -> float:
        """Whoever argues with another reviewer is as likely to be defending the PR."""
        return prominence(thread, remark) - 1.5 * thread.is_for_another(remark, thread.author)

    ranked = thread.excerpts(remarks, OBJECTING, bonus, [Cue.CONCERN, Cue.AGAINST, Cue.DOUBTFUL])
    # Most comments on code find some fault, and object to nothing.
    return varied(near_best([one for one in ranked if not (besides and one.remark.path)]), count, besides=besides)


def views(thread: Thread, remarks: list[Remark], stand: Stand | None, count: int, objecting: bool) -> list[Excerpt]:
    """What one person said, the most telling first. That is where they took their stand, or where they objected."""
    turns = [turn for turn in stand.turns if not objecting or turn.lean in OPPOSED] if stand else []
    # Their last word is where they ended up.
    decisive = {id(remark): 1.5 for remark in [one for one in remarks if not one.path][-1:]}
    decisive |= {id(turn.remark): 2.5 for turn in turns}
    is_opposed = objecting or (stand and stand.now.lean in OPPOSED)
    weights = {**ARGUING, Cue.REQUEST: 0.7, Cue.VERDICT: 1, **(OBJECTING if is_opposed else {})}
    ranked = thread.excerpts(remarks, weights, lambda one: prominence(thread, one) + decisive.get(id(one), 0))
    own = [excerpt for turn in turns[-1:] if (excerpt := thread.excerpt(turn.remark, weights))]
    return varied([*own, *near_best(ranked), *ranked[:3]], count, each=count) or ranked[:1]


def near_best(ranked: list[Excerpt]) -> list[Excerpt]:
    return [excerpt for excerpt in ranked if excerpt.merit > ranked[0].merit - _SPREAD]


def prominence(thread: Thread, remark: Remark) -> float:
    """A maintainer's word counts for more, as does a later one, and one on the whole PR rather than on a line."""
    return thread.weight(remark) + 1.5 * thread.lateness(remark) + thread.is_opening(remark) - 2.5 * bool(remark.path)
