"""Who is for a PR and who against, why, and who changed their mind."""

from collections.abc import Sequence

from prcite_bot.present import outcomes, reviews
from prcite_bot.present.model import Claim, Evidence, Finding, Line, Note, Part, Status, not_recorded
from prcite_bot.present.phrasing import cite, cite_remark, on_day, quote_remark, series, short, voiced
from prcite_bot.present.wording import plural
from prcite_index.derive.stances import Position
from prcite_index.model.record import PullRequest
from prcite_index.threads.digest import MOST_QUOTES, latest
from prcite_index.threads.stands import OPPOSED, Lean, Stand, Turn, concerns, on_side, reasons, stands, views
from prcite_index.threads.thread import Excerpt, Thread

_ROLES = {Lean.FOR: "for", Lean.AGAINST: "against", Lean.DOUBTFUL: "doubtful", Lean.CHANGES: "asking for changes"}
_DEEDS = {
    Position.APPROVED: "approved {}",
    Position.ACK: "ACKed {}",
    Position.LGTM: "gave {} an LGTM",
    Position.CONCEPT_ACK: "gave {} a concept ACK",
    Position.CHANGES_REQUESTED: "requested changes on {}",
    Position.NACK: "NACKed {}",
    Lean.FOR: "spoke for {}",
    Lean.AGAINST: "spoke against {}",
    Lean.DOUBTFUL: "voiced doubts about {}",
    Lean.WITHDRAWN: "withdrew their verdict on {}",
}
_NAMES_LENGTH = 70
_VIEWS_SHOWN = 4
_MOST_PEOPLE = 3


def role_of(excerpt: Excerpt, everyone: list[Stand]) -> str:
    """The side that its writer took in that very remark, and is still on."""
    turns = (turn for stand in everyone for turn in stand.turns if turn.lean is stand.now.lean)
    return next((_ROLES.get(turn.lean, "") for turn in turns if turn.remark is excerpt.remark), "")


def roll_call(pull: PullRequest, everyone: list[Stand], leans: Sequence[Lean], quoted: list[Excerpt]) -> list[Part]:
    """ "Against (2): ana and bo." Those who are quoted come first, and their quote is their evidence."""
    proofs = {one.remark.author: cite_remark(pull, one.remark, one.words) for one in quoted if role_of(one, everyone)}
    parts: list[Part] = []
    for lean in leans:
        if side := sorted(on_side(everyone, [lean]), key=lambda stand: stand.person not in proofs):
            names: list[list[Part]] = [
                [short(stand.person, 45), proofs.get(stand.person) or _proof(pull, stand.now)] for stand in side
            ]
            label = f"{' ' if parts else ''}{_ROLES[lean].capitalize()} ({len(side)}): "
            parts += [label, *series(names, _NAMES_LENGTH), "."]
    return parts


def objections(pull: PullRequest) -> Finding:
    thread = Thread(pull)
    everyone = stands(thread)
    opposed = on_side(everyone, OPPOSED)
    given = reasons(thread, opposed, MOST_QUOTES - 1)
    others = concerns(thread, everyone, (3 if given else 4) - len(given), given)
    lines: list[Line] = [Claim(*voiced(pull, one, role_of(one, everyone))) for one in given + others]
    relented = [stand for stand in everyone if stand.came_round][:2]
    changed = [_change(pull, stand) for stand in relented]
    if opposed:
        tally = Claim(*roll_call(pull, everyone, OPPOSED, given))
        return Finding([*(lines[:1] if given else []), tally, *lines[1 if given else 0 :], *changed])
    if relented:
        past = [one for stand in relented for one in _views(thread, stand.person, stand, 1, True)]
        earlier = [Claim(*voiced(pull, one, "objecting at first")) for one in past if _is_objection(one, relented)]
        return Finding([*changed, *earlier, *lines[: MOST_QUOTES - 1 - len(earlier)]])
    if others:
        lead = ("I found no NACK or request for changes on ", pull, ". These words come nearest to objecting")
        return Finding([Claim(*lead, cite_remark(pull, others[0].remark, others[0].words), ":"), *lines])
    if not thread.remarks:
        return reviews.objectors(pull)
    silence = Note("I found no objection to ", pull, f" in its {plural(len(thread.remarks), 'comment')}.")
    return not_recorded(silence, *outcomes.outcome_line(pull))


def objectors(pull: PullRequest) -> Finding:
    """Those who gave a verdict against it, or else those who only said so."""
    in_words = not reviews.objections(pull) and on_side(stands(Thread(pull)), (Lean.AGAINST, Lean.DOUBTFUL))
    found = reviews.objectors(pull)
    if in_words or found.status is Status.NOT_RECORDED:
        other = objections(pull)
        return other if other.status is Status.ANSWERED else found
    return found


def _is_objection(excerpt: Excerpt, side: list[Stand]) -> bool:
    return any(turn.remark is excerpt.remark and turn.lean in OPPOSED for stand in side for turn in stand.turns)


def opinions(pull: PullRequest, people: Sequence[str], objecting: bool = False) -> Finding:
    """With `objecting`, what they had against it comes first, even if they have since come round."""
    thread, people = Thread(pull), people[:_MOST_PEOPLE]
    by_person = {stand.person.lower(): stand for stand in stands(thread)}
    count = max(_VIEWS_SHOWN // len(people), 1)
    found = [_opinion(thread, person, by_person.get(person.lower()), count, objecting) for person in people]
    lines = [line for told in found for line in told]
    unknown = [
        Note(f"The data holds nothing that {short(person, 45)} said on ", pull, ".")
        for person, told in zip(people, found, strict=True)
        if not told
    ]
    return Finding(lines + unknown) if lines else not_recorded(*unknown)


def _views(thread: Thread, person: str, stand: Stand | None, count: int, objecting: bool) -> list[Excerpt]:
    remarks = [remark for remark in thread.pull.remarks if (remark.author or "").lower() == person.lower()]
    return views(thread, remarks, stand, count, objecting)


def _opinion(thread: Thread, person: str, stand: Stand | None, count: int, objecting: bool) -> list[Line]:
    pull, quotes = thread.pull, _views(thread, person, stand, count, objecting)
    if not stand:
        if not quotes:
            return [line for line in reviews.activity(pull, person, "reviewed-by")[:1] if isinstance(line, Claim)]
        return [Claim(*voiced(pull, one)) for one in [quotes[0], *thread.in_order(quotes[1:])]]
    turns = [turn for turn in stand.turns if turn.lean in OPPOSED] if objecting else []
    turn = (turns or stand.turns)[-1]
    own = next((one for one in quotes if one.remark is turn.remark), None)
    changed = (stand.now.remark.at or "") if stand.before else ""
    rest = [
        Claim(*voiced(pull, one, "before that" if (one.remark.at or "") < changed else ""))
        for one in thread.in_order(one for one in quotes if one is not own)
    ]
    if stand.before and not turns:
        return [_change(pull, stand), *([Claim(*voiced(pull, own))] if own else []), *rest]
    words = own.words if own and (turn.position or turn.words in own.words) else None if turn.position else turn.words
    shown: list[Part] = [": ", quote_remark(pull, turn.remark, words)] if words else [_proof(pull, turn), "."]
    first = Claim(f"{short(stand.person, 45)} ", *_deed(turn, pull), *shown)
    return [first, *([_change(pull, stand)] if stand.before else []), *rest]


def reconsidered(pull: PullRequest, people: Sequence[str]) -> Finding:
    """Whether those who objected came round."""
    thread, wanted = Thread(pull), {person.lower() for person in people}
    everyone = [stand for stand in stands(thread) if not wanted or stand.person.lower() in wanted]
    changed = [stand for stand in everyone if stand.came_round]
    opposed = on_side(everyone, OPPOSED)
    if pull.author and wanted == {pull.author.value.lower()} and (last := _last_words(thread)):
        lead = f"{short(pull.author.value, 45)} is the author of "
        return Finding([Claim(lead, pull, cite(pull, "author", pull.author), ", and last said this:"), *last])
    if not (changed or opposed):
        who = short(people[0], 45) if people else "anyone"
        rest = opinions(pull, people).lines if people else outcomes.outcome_line(pull)
        return not_recorded(
            Note(f"I can't tell: I found no verdict by {who} against ", pull, ", standing or withdrawn."), *rest
        )
    lines: list[Line] = [_change(pull, stand) for stand in changed[:_MOST_PEOPLE]]
    lines += [
        _change(pull, stand)
        if stand.before
        else Claim(
            f"{short(stand.person, 45)} ",
            *_deed(stand.now, pull),
            _proof(pull, stand.now),
            ", and gave no other verdict since.",
        )
        for stand in opposed[:_MOST_PEOPLE]
    ]
    verdict = "Some did: " if changed and opposed else "Yes, " if changed else "Not as far as the thread shows: "
    if (more := len(changed) + len(opposed) - len(lines)) > 0:
        lines.append(Note(f"In all, {len(changed)} came round and {len(opposed)} did not; {more} are not shown."))
    quotes = [one for stand in (changed + opposed)[:2] for one in _views(thread, stand.person, stand, 1, False)]
    said = [Claim(*voiced(pull, one)) for one in quotes if one.says_something]
    return Finding([Claim(verdict, *lines[0].parts), *lines[1:], *said])


def _last_words(thread: Thread) -> list[Line]:
    """Its author gives no verdict that could change."""
    own = [remark for remark in thread.remarks if thread.is_authors(remark)]
    return [Claim(*voiced(thread.pull, one)) for one in latest(thread, own, 3)]


def _change(pull: PullRequest, stand: Stand) -> Line:
    before, now = stand.before, stand.now
    assert before
    later: list[Part] = [f"withdrew that{on_day(now.remark.at)}"] if now.lean is Lean.WITHDRAWN else _deed(now, "it")
    earlier = [*_deed(before, pull), _proof(pull, before)]
    return Claim(f"{short(stand.person, 45)} at first ", *earlier, ", but then ", *later, _proof(pull, now), ".")


def _deed(turn: Turn, subject: PullRequest | str) -> list[Part]:
    before, _, after = _DEEDS[turn.position or turn.lean].partition("{}")
    return [before, subject, f"{after}{on_day(turn.remark.at)}"]


def _proof(pull: PullRequest, turn: Turn) -> Evidence:
    """A bare "NACK" proves less than the words that go with it."""
    _, words, rest = turn.remark.body.partition(turn.words)
    return cite_remark(pull, turn.remark, (words + rest.partition("\n\n")[0]) if words else turn.words)
