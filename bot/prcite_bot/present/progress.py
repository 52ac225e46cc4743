"""What holds an open PR up."""

import re
from collections.abc import Iterator

from prcite_bot.present import outcomes, reviews
from prcite_bot.present.links import proof
from prcite_bot.present.model import Claim, Finding, Line, Note, Part
from prcite_bot.present.phrasing import cite, series, short
from prcite_index.derive.conventions import check_outcome
from prcite_index.derive.stances import Position
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.links import links_from
from prcite_index.store.catalog import Catalog

_REBASE_LABEL = re.compile(r"rebase|conflict", re.I)
_FAILING_LABEL = re.compile(r"\b(?:ci|tests?|checks?)\W+fail|failing", re.I)
_WAITING_LABEL = re.compile(
    r"^(?:status\W+|S-)?(?:needs?|waiting|awaiting|blocked|on hold|do.not.merge|stale|wip)\b", re.I
)


def progress(pull: PullRequest, catalog: Catalog) -> Finding:
    if pull.outcome not in (Outcome.OPEN, Outcome.DRAFT):
        return outcomes.status(pull)
    holds, fresh = list(_obstacles(pull, catalog)), reviews.freshness(pull, length=50)
    first: list[Part] = [pull, " ", *outcomes.standing(pull)]
    rest: list[Line] = []
    room = 1 if fresh else 3
    if holds:
        first += [": it ", *series(holds[:room], length=400)]
        rest += [Claim("It also ", *series(holds[room:], length=800), ".")] if holds[room:] else []
    if fresh:
        first += ["; ", *fresh]
    elif pull.approvals:
        rest += reviews.approvers(pull).lines[:1]
    rest += reviews.objection_quotes(pull)[:1]
    if not holds:
        rest.append(Note("The data names nothing that holds it up."))
    return Finding([Claim(*first, "."), *rest])


def _obstacles(pull: PullRequest, catalog: Catalog) -> Iterator[list[Part]]:
    """Each is a predicate of "it ..."."""
    for link in links_from(pull, catalog, [Kind.DEPENDENCY]):
        if link.subject and link.subject.outcome in (Outcome.OPEN, Outcome.DRAFT):
            yield ["waits for ", link.subject, proof(link), ", which ", *outcomes.standing(link.subject)]
    if rebase := next((label for label in pull.labels if _REBASE_LABEL.search(label.value)), None):
        yield ["needs a rebase", cite(pull, "labels", rebase)]
    elif pull.mergeable and pull.mergeable.value.lower() in ("dirty", "conflicting"):
        yield ["has merge conflicts and needs a rebase", cite(pull, "mergeable", pull.mergeable)]
    for group in reviews.objections(pull):
        yield [
            "is NACKed by " if group[0].position is Position.NACK else "has changes requested by ",
            *reviews.names(pull, group, 60),
        ]
    if failing := next((label for label in pull.labels if _FAILING_LABEL.search(label.value)), None):
        yield ["has failing checks", cite(pull, "labels", failing)]
    elif pull.checks and check_outcome(pull) == "failure":
        yield ["has failing checks", cite(pull, "checks", pull.checks)]
    for label in pull.labels:
        if _WAITING_LABEL.search(label.value) and label not in (rebase, failing):
            yield [f"is labelled {short(label.value, 50)}", cite(pull, "labels", label)]
