"""Why a PR is in a list of the review queue, in a few words with their evidence."""

from collections.abc import Callable

from prcite_bot.present import reviews
from prcite_bot.present.links import proof
from prcite_bot.present.model import Part
from prcite_bot.present.phrasing import cite, cite_start, on_day, series, short, speaker
from prcite_index.derive.readiness import Cause, Obstacle, current_acks, owed_by_author
from prcite_index.derive.stances import Position, Stance, standing_stances
from prcite_index.model.record import PullRequest, Remark
from prcite_index.query.links import Link, backports, landed_reverts
from prcite_index.store.catalog import Catalog

_NAMES = 60  # characters
_STATES = {Cause.CONFLICTS: "has conflicts", Cause.FAILING_CHECKS: "fails its checks"}


def reason(pull: PullRequest, key: str, catalog: Catalog) -> list[Part]:
    """Empty where the field is none of the queue's, or the PR has nothing to show for it."""
    return _REASONS[key](pull, catalog) if key in _REASONS else []


def _by(words: str, pull: PullRequest, held: list[Stance]) -> list[Part]:
    each = list({stance.author: stance for stance in held}.values())
    return [f"{words} by ", *reviews.names(pull, each, _NAMES)] if held else []


def _holding(words: str, *positions: Position) -> Callable[[PullRequest, Catalog], list[Part]]:
    return lambda pull, _: _by(words, pull, [held for held in standing_stances(pull) if held.position in positions])


def _current(pull: PullRequest, _: Catalog) -> list[Part]:
    held = current_acks(pull, standing_stances(pull)) or []
    is_acked = any(stance.position is Position.ACK for stance in held)
    return _by(f"latest push {'ACKed' if is_acked else 'approved'}", pull, held)


def _owed(pull: PullRequest, _: Catalog) -> list[Part]:
    first_of_each = {found.cause: found for found in reversed(list(owed_by_author(pull)))}
    return series([_obstacle(pull, found) for found in reversed(first_of_each.values())][:2])


def _obstacle(pull: PullRequest, found: Obstacle) -> list[Part]:
    match found.proof:
        case Stance() as stance:
            return ["changes requested by ", *reviews.names(pull, [stance], _NAMES, dated=True)]
        case Remark() as remark:
            return [f"no reply to {speaker(remark)}'s review{on_day(remark.at)}", cite_start(pull, remark)]
        case fact:
            words = f"labelled {short(fact.value, 40)}" if found.field == "labels" else _STATES[found.cause]
            return [words, cite(pull, found.field, fact)]


def _linked(words: str, links: list[Link]) -> list[Part]:
    landed = [link for link in links if link.landed][:3]
    if landed and not landed[0].actor:
        return [words, proof(landed[0])]
    others: list[list[Part]] = [[link.actor, proof(link)] for link in landed if link.actor]
    return (
        [f"{'partly ' if all(link.partial for link in landed) else ''}{words} in ", *series(others)] if others else []
    )


_REASONS: dict[str, Callable[[PullRequest, Catalog], list[Part]]] = {
    "is:ready": _current,
    "current-acks": _current,
    "is:waiting-on-author": _owed,
    "acks": _holding("ACKed", Position.ACK, Position.APPROVED),
    "approvals": _holding("approved", Position.APPROVED),
    "review:approved": _holding("approved", Position.APPROVED),
    "review:changes_requested": _holding("changes requested", Position.CHANGES_REQUESTED),
    "nacked-by": _holding("NACKed", Position.NACK),
    "reverted-by": lambda pull, catalog: _linked("reverted", landed_reverts(pull, catalog)),
    "backported-in": lambda pull, catalog: _linked("backported", backports(pull, catalog)),
}
