"""What is left before an open PR can go in, and whose turn it is."""

from collections.abc import Iterator

from prcite_bot.present import outcomes, reviews
from prcite_bot.present.links import proof
from prcite_bot.present.model import Claim, Finding, Line, Note, Part
from prcite_bot.present.phrasing import (
    cite,
    cite_remark,
    cite_start,
    on_day,
    quote,
    series,
    short,
    speaker,
    titled,
    voiced,
)
from prcite_bot.present.stands import role_of
from prcite_bot.present.wording import plural
from prcite_index.derive.readiness import Cause, last_push
from prcite_index.derive.stances import Position
from prcite_index.model.record import Fact, Outcome, PullRequest
from prcite_index.store.catalog import Catalog
from prcite_index.threads.digest import MOST_QUOTES
from prcite_index.threads.remaining import Party, Remaining, remaining
from prcite_index.threads.stands import OPPOSED, on_side, reasons, stands
from prcite_index.threads.thread import Excerpt, Thread, varied

_TURNS = {Party.AUTHOR: ", and waiting for its author", Party.REVIEWERS: ", and waiting for reviewers"}
_TASKS_SHOWN = 4


def is_open(pull: PullRequest) -> bool:
    return pull.outcome in (Outcome.OPEN, Outcome.DRAFT)


def status(pull: PullRequest, catalog: Catalog) -> Finding:
    """Where it stands, with no quotes."""
    if not is_open(pull):
        return outcomes.status(pull)
    thread = Thread(pull)
    return Finding(standing_lines(pull, remaining(thread, stands(thread), catalog)))


def progress(pull: PullRequest, catalog: Catalog) -> Finding:
    if not is_open(pull):
        return outcomes.status(pull)
    thread = Thread(pull)
    everyone = stands(thread)
    left = remaining(thread, everyone, catalog)
    opposed = on_side(everyone, OPPOSED)
    objections = reasons(thread, opposed, 1 if left.unanswered else 2)
    last_word = [left.last_word] if left.last_word else []
    room = MOST_QUOTES - len(objections) - len(last_word)
    unanswered = varied(left.unanswered, room, room, objections)
    answered = varied(left.answered, min(room, 3) - len(unanswered), room, objections + unanswered)
    quotes = [
        *(voiced(pull, one, "not yet answered") for one in unanswered),
        *(voiced(pull, one, role_of(one, everyone)) for one in objections),
        *(voiced(pull, one, "asked earlier") for one in thread.in_order(answered)),
        *(voiced(pull, one, "its author") for one in last_word),
    ]
    lines = [*standing_lines(pull, left), *_tasks(pull, left.tasks), *(Claim(*parts) for parts in quotes)]
    return Finding(lines + _caveats(thread, left, unanswered + objections, answered))


def standing_lines(pull: PullRequest, left: Remaining, with_title: bool = False) -> list[Line]:
    holds, fresh = list(_obstacles(pull, left)), reviews.freshness(pull, length=50)
    first: list[Part] = [*(titled(pull, 100) if with_title else [pull]), " ", *outcomes.standing(pull)]
    first += [_TURNS[left.turn]] if left.turn else []
    rest: list[Line] = []
    room = 1 if fresh else 3
    if holds:
        room = 1 if with_title else room
        first += [": it ", *series(holds[:room], length=220)]
        rest += [Claim("It also ", *series(holds[room:], length=800), ".")] if holds[room:] else []
    if asked := _awaited(pull, left):
        if holds or fresh:
            rest.append(Claim(*asked, "."))
        else:
            first += [": ", *asked]
    if fresh and with_title:
        rest.append(Claim("So far, ", *fresh, "."))
    elif fresh:
        first += ["; ", *fresh]
    elif pull.approvals:
        rest += reviews.approvers(pull).lines[:1]
    return [Claim(*first, "."), *rest]


def _awaited(pull: PullRequest, left: Remaining) -> list[Part]:
    if not (asked := left.awaited):
        return []
    remark, since = asked.remark, "replied or pushed" if last_push(pull) else "replied"
    proof = cite_remark(pull, remark, asked.words)
    return [f"{speaker(remark)} left feedback{on_day(remark.at)}", proof, f", and the author has not {since} since"]


def _obstacles(pull: PullRequest, left: Remaining) -> Iterator[list[Part]]:
    """Each is a predicate of "it ..."."""
    for link in left.bases:
        assert link.subject
        yield ["waits for ", link.subject, proof(link), ", which ", *outcomes.standing(link.subject)]
    for hold in left.holds:
        assert isinstance(hold.proof, Fact)
        yield [_in_words(hold.cause, hold.field, hold.proof), cite(pull, hold.field, hold.proof)]
    for group in reviews.objections(pull):
        yield [
            "is NACKed by " if group[0].position is Position.NACK else "has changes requested by ",
            *reviews.names(pull, group, 60),
        ]
    if left.unresolved:
        yield [f"has {plural(len(left.unresolved), 'unresolved review thread')}", cite_start(pull, left.unresolved[-1])]


def _in_words(cause: Cause, field: str, fact: Fact[str]) -> str:
    match cause:
        case Cause.CONFLICTS:
            return "needs a rebase" if field == "labels" else "has merge conflicts and needs a rebase"
        case Cause.FAILING_CHECKS:
            return "has failing checks"
        case Cause.UNFINISHED:
            return "is marked as unfinished in its title"
    return f"is labelled {short(fact.value, 50)}"


def _tasks(pull: PullRequest, tasks: list[str]) -> list[Line]:
    if not (tasks and pull.description):
        return []
    source = pull.description.source
    shown: list[list[Part]] = [[quote(pull, "description", task, source, limit=120)] for task in tasks]
    return [Claim("Unticked in its description: ", *series(shown, length=_TASKS_SHOWN * 110), ".")]


def _caveats(thread: Thread, left: Remaining, standing: list[Excerpt], answered: list[Excerpt]) -> list[Line]:
    """Silence in the data is never taken to mean that nothing is left."""
    pull = thread.pull
    if answered:
        return [Note("The author has responded since the earlier requests; I can't tell whether that settled them.")]
    if standing:
        return [] if last_push(pull) else [Note("The data has no pushes for it, so some of this may be done already.")]
    if left.holds or left.bases or left.tasks or left.awaited:
        return []
    if thread.pull.responses:
        return [Note("I found no open request in its comments and reviews, but I can't tell whether it is ready.")]
    if {"comments", "reviews"} & pull.complete:
        return [Note("Nobody but its author has commented on it." if thread.remarks else "Nobody has commented on it.")]
    return [Note("The dump holds no comments or reviews of it, so I can't tell what is left.")]
