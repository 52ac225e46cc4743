"""What happened to a PR: where it stands, and then its story with dates."""

from collections.abc import Iterator
from typing import NamedTuple

from prcite_bot.present import closing, outcomes
from prcite_bot.present.aftermath import fate, pushed_revert
from prcite_bot.present.digest import last_words
from prcite_bot.present.links import done_to, one_for_each_pull, quoted
from prcite_bot.present.model import Claim, Finding, Line, Note, Part
from prcite_bot.present.phrasing import cite, short, titled
from prcite_bot.present.progress import status
from prcite_bot.present.tagging import cite_release
from prcite_index.model.links import Kind
from prcite_index.model.record import Fact, Outcome, PullRequest
from prcite_index.query.links import Link, links_to, with_relands
from prcite_index.query.releases import How, presence_of
from prcite_index.store.catalog import Catalog

_MOST_LINKS = 6
# The weightiest first, for when there are too many.
_TOLD = (
    Kind.REVERT, Kind.RELAND, Kind.SUCCESSOR, Kind.BLAME, Kind.BACKPORT, Kind.FAILED_BACKPORT, Kind.FOLLOW_UP,
    Kind.ALTERNATIVE, Kind.SPLIT,
)  # fmt: skip


class _Step(NamedTuple):
    at: str | None
    parts: list[Part]


def timeline(pull: PullRequest, catalog: Catalog) -> Finding:
    links = with_relands(links_to(pull, catalog, _TOLD), catalog)
    told = one_for_each_pull(sorted(links, key=lambda link: (not link.landed, _TOLD.index(link.kind))))
    steps = [*_own_steps(pull), *_release(pull, catalog), *map(_step_of, told[:_MOST_LINKS])]
    story: list[Line] = [
        Claim(f"• {step.at[:10] if step.at else 'Undated'}: ", *step.parts)
        for step in sorted(steps, key=lambda step: step.at or "9")
    ]
    if len(told) > _MOST_LINKS:
        story.append(Note(f"It has {len(told) - _MOST_LINKS} more links to other PRs."))
    standing = status(pull, catalog)
    first, *rest = standing.lines
    pushed = pushed_revert(pull, links, catalog)
    if isinstance(first, Claim) and (after := fate(pull, links, catalog)):
        if pull.is_open:
            rest = [Claim("It ", *after, "."), *rest]
        else:
            first = Claim(*first.parts, " It ", *after, ".")
    if pull.outcome is Outcome.CLOSED:
        rest += closing.background(pull)
    elif pull.is_open:
        rest += last_words(pull)
    # Its merge alone would only repeat the first line.
    return standing._replace(lines=[first, *pushed, *(story if len(steps) > 1 or not pull.merged_at else []), *rest])


def _own_steps(pull: PullRequest) -> Iterator[_Step]:
    if pull.created_at:
        by = _by(pull, "author", pull.author)
        yield _Step(pull.created_at.value, ["opened", cite(pull, "created_at", pull.created_at), *by])
    for event in [event for event in pull.events if event.kind == "reopened" and event.at][-1:]:
        yield _Step(event.at, ["reopened", cite(pull, "event", event.fact)])
    if pull.merged_at:
        by = _by(pull, "merged_by", pull.merged_by)
        yield _Step(pull.merged_at.value, ["merged", cite(pull, "merged_at", pull.merged_at), *by])
    elif pull.closed_at:
        reasons = closing.reasons(pull)[:1] if pull.outcome is Outcome.CLOSED else []
        why = [part for reason in reasons for part in ("; ", *reason)]
        yield _Step(pull.closed_at.value, ["closed", cite(pull, "closed_at", pull.closed_at), *why])


def _release(pull: PullRequest, catalog: Catalog) -> Iterator[_Step]:
    if (presence := presence_of(pull, catalog)) and presence.releases:
        found, verb = presence.releases[0], "included" if presence.history.summary.is_shallow else "first released"
        way = "" if found.step.how is How.OWN else ", as a backport" if found.step.how is How.COPY else ", as relanded"
        yield _Step(found.tag.at, [f"{verb} in {short(found.tag.name, 60)}", cite_release(pull, found), way])


def _by(pull: PullRequest, field: str, person: Fact[str] | None) -> list[Part]:
    return [f" by {short(person.value, 45)}", cite(pull, field, person)] if person else []


def _step_of(link: Link) -> _Step:
    """It is dated by the other PR's merge, or else by that PR's opening."""
    parts = done_to(link, auxiliary="")
    if actor := link.actor:
        if actor.title and link.kind not in (Kind.REVERT, Kind.RELAND, Kind.BACKPORT):
            parts += [",", *titled(actor, 70)[1:]]
        if actor.merged_at:
            parts.append(cite(actor, "merged_at", actor.merged_at))
        else:
            parts += [cite(actor, "created_at", actor.created_at)] if actor.created_at else []
            parts += outcomes.which_clause(actor)
    elif link.kind is Kind.BLAME:
        parts = [parts[0], ": ", quoted(link)]
    return _Step(link.at, parts)
