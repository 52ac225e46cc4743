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
from prcite_index.derive.readiness import THE_AUTHORS, Cause, last_push
from prcite_index.derive.stances import Position
from prcite_index.model.record import Fact, PullRequest
from prcite_index.store.catalog import Catalog
from prcite_index.threads.digest import MOST_QUOTES, latest
from prcite_index.threads.remaining import Party, Remaining, remaining
from prcite_index.threads.stands import Lean, on_side, reasons, stands
from prcite_index.threads.thread import Excerpt, Thread, varied

_TURNS = {
    Party.AUTHOR: ", and waiting for its author",
    Party.REVIEWERS: ", and waiting for reviewers",
    Party.MAINTAINERS: ", and waiting for more review or a merge",
}
_TASKS_SHOWN = 4


def status(pull: PullRequest, catalog: Catalog) -> Finding:
    """Where it stands, with no quotes."""
    if not pull.is_open:
        return outcomes.status(pull)
    thread = Thread(pull)
    return Finding(standing_lines(pull, remaining(thread, stands(thread), catalog)))


def progress(pull: PullRequest, catalog: Catalog) -> Finding:
    if not pull.is_open:
        return outcomes.status(pull)
    thread = Thread(pull)
    everyone = stands(thread)
    left = remaining(thread, everyone, catalog)
    objections = reasons(thread, on_side(everyone, (Lean.AGAINST, Lean.DOUBTFUL)), 1 if len(left.unanswered) > 2 else 2)
    last_word = [left.last_word] if left.last_word else []
    asked = {id(one.excerpt.remark) for one in left.requests[:2]}
    word = varied([one for one in [left.maintainers_word] if one and id(one.remark) not in asked], 1, 1, objections)
    room = MOST_QUOTES - len(objections + last_word + word)
    awaited = [one for one in [left.awaited and thread.excerpt(left.awaited, {})] if one]  # the first line speaks of it
    unanswered = varied([*left.unanswered, *awaited], room, room, objections + word)
    answered = varied(left.answered, min(room, 3) - len(unanswered), room, objections + word + unanswered)
    roles = {
        **{id(one): "with no reply yet" for one in unanswered},
        **{id(one): role_of(one, everyone) for one in objections},
        **{id(one): "its author" for one in last_word},
    }
    shown = [*thread.in_order(unanswered), *objections, *thread.in_order(answered + word + last_word)]
    shown = shown or latest(thread, thread.remarks, 1)
    quotes = [Claim(*voiced(pull, one, roles.get(id(one), ""))) for one in shown]
    lines = [*standing_lines(pull, left), *_tasks(pull, left.tasks), *quotes]
    return Finding(lines + _caveats(thread, left, unanswered + objections, answered))


def standing_lines(pull: PullRequest, left: Remaining, in_brief: bool = False) -> list[Line]:
    """`in_brief` is for a digest, which gives the title, and tells the verdicts by itself."""
    holds = [*_obstacles(pull, left), *([] if in_brief else _objections(pull))]
    fresh = [] if in_brief else reviews.freshness(pull, length=50)
    first: list[Part] = [*(titled(pull, 100) if in_brief else [pull]), " ", *outcomes.standing(pull)]
    first += [_TURNS[left.turn]] if left.turn else []
    asked = _awaited(pull, left)
    # What follows "waiting for its author" must be theirs to do.
    leads = asked and not any(hold.cause in THE_AUTHORS for hold in left.holds) and (left.turn or not holds)
    room = 0 if leads else 1 if fresh or in_brief else 3
    first += [": ", *asked] if leads else [": it ", *series(holds[:room], length=220)] if holds else []
    rest: list[Line] = [Claim("Also, it ", *series(holds[room:], length=800), ".")] if holds[room:] else []
    rest += [Claim(*asked, ".")] if asked and not leads else []
    if fresh and leads:
        rest.append(Claim("So far, ", *fresh, "."))
    elif fresh:
        first += ["; ", *fresh]
    elif pull.approvals and not in_brief:
        rest += reviews.approvers(pull).lines[:1]
    return [Claim(*first, "."), *rest]


def _awaited(pull: PullRequest, left: Remaining) -> list[Part]:
    if not (remark := left.awaited):
        return []
    since = "replied or pushed" if last_push(pull) else "replied"
    words = [one.excerpt.words for one in left.requests if one.excerpt.remark is remark]
    proof = cite_remark(pull, remark, words[0]) if words else cite_start(pull, remark)
    return [f"{speaker(remark)} left feedback{on_day(remark.at)}", proof, f", and the author has not {since} since"]


def _objections(pull: PullRequest) -> Iterator[list[Part]]:
    for group in reviews.objections(pull):
        deed = "is NACKed by " if group[0].position is Position.NACK else "has changes requested by "
        yield [deed, *reviews.names(pull, group, 60)]


def _obstacles(pull: PullRequest, left: Remaining) -> Iterator[list[Part]]:
    """Each is a predicate of "it ..."."""
    for hold in left.holds:
        assert isinstance(hold.proof, Fact)
        yield [_in_words(hold.cause, hold.field, hold.proof), cite(pull, hold.field, hold.proof)]
    for link in left.bases:
        assert link.subject
        yield ["waits for ", link.subject, proof(link), ", which ", *outcomes.standing(link.subject)]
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
        since = "since the earlier requests" if standing else "since"
        return [Note(f"The author has responded {since}, but I can't tell what that settled.")]
    if standing:
        return [] if last_push(pull) else [Note("The data has no pushes for it, so some of this may be done already.")]
    if left.holds or left.bases or left.tasks or left.awaited:
        return []
    if thread.pull.responses:
        return [Note("I found no open request in its comments and reviews, but I can't tell whether it is ready.")]
    if {"comments", "reviews"} & pull.complete:
        return [Note("Nobody but its author has commented on it." if thread.remarks else "Nobody has commented on it.")]
    return [Note("The dump holds no comments or reviews of it, so I can't tell what is left.")]
