"""What is shown unasked, or by a command: a PR in brief, the news that someone waits for, and what is indexed."""

from collections.abc import Sequence
from dataclasses import dataclass

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Aspect, Context, Event
from prcite_bot.present import facts, outcomes, wording
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.lookups import aftermath_of, freshness, from_record
from prcite_bot.present.model import Answer, Claim, Line, Note, Part, Status, evidence_in
from prcite_bot.present.phrasing import cite, identity, on_day, short, titled
from prcite_bot.present.releases import NEEDS_A_CLONE
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.links import landed_reverts
from prcite_index.query.releases import How, Presence, presence_of
from prcite_index.store.catalog import Catalog, Entry

_REPOSITORIES_LISTED = 25


@dataclass(frozen=True)
class News(Answer):
    """The PR as it stands. While `is_due` is false, there is something to wait for."""

    awaited: Event = Event.LANDING
    is_due: bool = False

    @property
    def key(self) -> str:
        return self.context.pulls[0]


def card(entry: Entry, catalog: Catalog) -> Answer:
    pull = entry.pull
    lines: list[Line] = [Claim(pull, " was ", *opened, ".")] if (opened := _opened(pull)) else []
    told = _lines_on(pull, Intent.PURPOSE, catalog)
    only_title = [cited.field for cited in evidence_in(told[0].parts)] == ["title"]  # which the heading has
    lines += told[1:] if only_title and lines else told
    for intent in (Intent.SIZE, Intent.LABELS) if pull.labels else (Intent.SIZE,):
        if (found := facts.state_fact(pull, intent)).status is Status.ANSWERED:
            lines.append(Claim("It", *found.lines[0].parts[1:]))
    return _answer_about([entry], lines, catalog)


def glance(entries: Sequence[Entry], catalog: Catalog) -> Answer:
    """A line each, since nobody asked."""
    if not entries:
        return Answer(Status.NO_MATCH, (Note("That names no PR in the data."),))
    lines: list[Line] = []
    for pull in (entry.pull for entry in entries):
        opened, standing = _opened(pull), outcomes.standing(pull, detailed=False)
        subject = titled(pull) if len(entries) > 1 or not (opened or standing) else [pull]
        told = [
            *([" was ", *opened] if opened else []),
            *([", and " if opened else " ", *standing] if standing else []),
        ]
        lines += [Claim(*subject, *told, "."), *aftermath(pull, catalog, also=())]
    return _answer_about(entries, lines, catalog)


def news(entry: Entry, awaited: Event, catalog: Catalog) -> Answer:
    pull = entry.pull
    lines, is_due = _lines_on(pull, Intent.STATUS, catalog), pull.outcome in (Outcome.MERGED, Outcome.CLOSED)
    if awaited is Event.RELEASING and pull.outcome is not Outcome.CLOSED:
        if not (presence := presence_of(pull, catalog)):
            return _answer_about([entry], [*lines, NEEDS_A_CLONE], catalog)
        is_due = is_due and (bool(presence.releases) or _is_undone(presence, catalog))
        if pull.outcome is Outcome.MERGED and (presence.releases or not is_due):
            lines = _lines_on(pull, Intent.RELEASE, catalog)
    answer = _answer_about([entry], lines if is_due else lines[:1], catalog)
    return News(
        answer.status,
        answer.lines,
        answer.pulls,
        as_of=answer.as_of,
        context=answer.context,
        subject=pull,
        awaited=awaited,
        is_due=is_due,
    )


def _is_undone(presence: Presence, catalog: Catalog) -> bool:
    """On the default branch, and for good so far. The dumps tell where the clone is too old to have the PR."""
    if step := presence.last_step(presence.history.tags.trunk):
        return step.how is How.REVERT
    return any(not (link.branch or link.partial) for link in landed_reverts(presence.pull, catalog))


def overview(catalog: Catalog, model: str) -> Answer:
    """As far as the asker may see."""
    repositories, total = catalog.repositories(), catalog.size()
    lines = [Note(f"I know {wording.plural(total, 'PR')} here.")]
    for repo in repositories[:_REPOSITORIES_LISTED]:
        name, fresh = repo.name or "No known repository", wording.freshness(repo.as_of, repo.synced_at)
        failing = "; the latest sync failed" if repo.sync and repo.sync.failure else ""
        lines.append(Note(f"• {name}: {repo.pull_requests:,}, {fresh}{failing}"))
    if len(repositories) > _REPOSITORIES_LISTED:
        lines.append(Note(f"• and {len(repositories) - _REPOSITORIES_LISTED:,} more"))
    if pending := total - catalog.embedded(model):
        lines.append(Note(f"Searches find {pending:,} of them by their words only, until their vectors are made."))
    return Answer(Status.ANSWERED, tuple(lines), total=total, query="is:pr measure:count")


def _lines_on(pull: PullRequest, intent: Intent, catalog: Catalog) -> list[Line]:
    return from_record(pull, Aspect(intent, wants_reason=True), catalog).lines + aftermath_of(pull, [intent], catalog)


def _opened(pull: PullRequest) -> list[Part]:
    by: list[Part] = [f" by {short(pull.author.value, 45)}", cite(pull, "author", pull.author)] if pull.author else []
    on: list[Part] = (
        [on_day(pull.created_at.value), cite(pull, "created_at", pull.created_at)] if pull.created_at else []
    )
    return ["opened", *by, *on] if by or on else []


def _answer_about(entries: Sequence[Entry], lines: list[Line], catalog: Catalog) -> Answer:
    pulls = tuple(entry.pull for entry in entries)
    first = next((line for line in lines if isinstance(line, Claim)), None) or Claim(
        *lines[0].parts, identity(pulls[0])
    )
    ordered = (first, *(line for line in lines if line.parts != first.parts[: len(line.parts)]))
    context = Context(tuple(entry.key for entry in entries), choosing=len(entries) > 1)
    subject = pulls[0] if len(pulls) == 1 else None
    return Answer(Status.ANSWERED, ordered, pulls, as_of=freshness(pulls, catalog), context=context, subject=subject)
