"""What holds an open PR up."""

import re
from collections.abc import Iterator

from prcite_bot.answer import outcomes, reviews
from prcite_bot.answer.model import Claim, Evidence, Finding, Line, Note, Part
from prcite_bot.answer.phrasing import cite, cite_remark, evidence, series, short
from prcite_index.record import Outcome, PullRequest, value_of
from prcite_index.stances import Position
from prcite_index.store.catalog import Catalog
from prcite_index.text import NUMBER, own_words

_REBASE_LABEL = re.compile(r"rebase|conflict", re.I)
_FAILING_LABEL = re.compile(r"\b(?:ci|tests?|checks?)\W+fail|failing", re.I)
_WAITING_LABEL = re.compile(
    r"^(?:status\W+|S-)?(?:needs?|waiting|awaiting|blocked|on hold|do.not.merge|stale|wip)\b", re.I
)
_PULL = rf"(?:PR )?(?:#|https://[\w.-]+/[\w.-]+/[\w.-]+/pull/){NUMBER}\b"
_DEPENDS = re.compile(
    rf"\b(?:depend(?:s|ent|ing)? (?:up)?on|based (?:up)?on(?: top of)?|(?:buil[dt]s?|rebased|stacked) (?:up)?on"
    rf"(?: top of)?|on top of|blocked (?:by|on)"
    rf"|requires|wait(?:s|ing) (?:for|on)|(?:draft|wip) (?:until|pending)|(?:merged?|reviewed) after):?\s+"
    rf"(?:[\w'-]+ ){{0,4}}?{_PULL}(?:(?:,| and|, and) {_PULL})*"
    rf"|\breview {_PULL} first",
    re.I,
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
    for other, proof in _dependencies(pull, catalog):
        yield ["waits for ", other, proof, ", which ", *outcomes.standing(other)]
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
    elif pull.checks and re.search(r"(?<![\d])[1-9]\d* (?:checks? )?fail|^(?:FAILURE|ERROR)$", pull.checks.value):
        yield ["has failing checks", cite(pull, "checks", pull.checks)]
    for label in pull.labels:
        if _WAITING_LABEL.search(label.value) and label not in (rebase, failing):
            yield [f"is labelled {short(label.value, 50)}", cite(pull, "labels", label)]


def _dependencies(pull: PullRequest, catalog: Catalog) -> Iterator[tuple[PullRequest, Evidence]]:
    """The PRs that its author says it depends on, as long as they are open."""
    stated: dict[int, Evidence] = {}
    author = value_of(pull.author)
    for remark in [None, *(remark for remark in pull.comments if author and remark.author == author)]:
        text = own_words(remark.body if remark else value_of(pull.description) or "")
        for found in _DEPENDS.finditer(re.sub(r"~~.*?~~", "\n\n", text)):
            if "\n\n" not in found[0]:
                source = pull.description.source if pull.description else ""
                proof = (
                    cite_remark(pull, remark, found[0]) if remark else evidence(pull, "description", found[0], source)
                )
                stated |= {
                    int(number): proof
                    for number in re.findall(r"(?:#|/pull/)(\d+)", found[0])
                    if int(number) not in stated
                }
    for number, proof in stated.items():
        for entry in catalog.by_number(number):
            if (
                entry.pull.repo_key == pull.repo_key
                and number != pull.number
                and entry.pull.outcome in (Outcome.OPEN, Outcome.DRAFT)
            ):
                yield entry.pull, proof
