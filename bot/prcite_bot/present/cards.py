"""What is shown unasked, or by a command: a PR in brief, the news that someone waits for, and what is indexed."""

from collections.abc import Sequence
from dataclasses import dataclass

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Aspect, Context, Event
from prcite_bot.present import facts, issue_lookups, issues, outcomes, wording
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.lookups import aftermath_of, freshness, from_record
from prcite_bot.present.model import Answer, Claim, Line, Note, Status, evidence_in
from prcite_bot.present.phrasing import identity, titled
from prcite_bot.present.releases import NEEDS_A_CLONE
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.query.issues import fate
from prcite_index.query.links import landed_reverts
from prcite_index.query.releases import How, Presence, presence_of
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.histories import histories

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
    if pull.is_issue:
        labels = [Claim("It ", *facts.stated(pull, "labels"), ".")] if pull.labels else []
        return _answer_about([entry], [*issue_lookups.summary(fate(pull, catalog), catalog), *labels], catalog)
    lines: list[Line] = [Claim(pull, " was ", *opened, ".")] if (opened := facts.opened(pull)) else []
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
        if pull.is_issue:
            named = titled(pull, 80) if len(entries) > 1 else [pull]
            lines.append(Claim("Issue ", *named, " ", *issues.predicate(fate(pull, catalog), catalog), "."))
            continue
        opened, standing = facts.opened(pull), outcomes.standing(pull, detailed=False)
        subject = titled(pull) if len(entries) > 1 or not (opened or standing) else [pull]
        told = [
            *([" was ", *opened] if opened else []),
            *([", and " if opened else " ", *standing] if standing else []),
        ]
        lines += [Claim(*subject, *told, "."), *aftermath(pull, catalog, also=())]
    return _answer_about(entries, lines, catalog)


def news(entry: Entry, awaited: Event, catalog: Catalog) -> Answer:
    pull = entry.pull
    lines, is_due = (_news_of_issue if pull.is_issue else _news_of_pull)(pull, awaited, catalog)
    answer = _answer_about([entry], lines[:1] if is_due is False else lines, catalog)
    if is_due is None:
        return answer
    return News(
        answer.status,
        answer.lines,
        answer.pulls,
        as_of=answer.as_of,
        context=answer.context,
        subject=pull,
        issues=answer.issues,
        awaited=awaited,
        is_due=is_due,
    )


def _news_of_pull(pull: PullRequest, awaited: Event, catalog: Catalog) -> tuple[list[Line], bool | None]:
    """Its lines, and whether the wait is over; None where that could never be told."""
    lines, is_due = _lines_on(pull, Intent.STATUS, catalog), pull.outcome in (Outcome.MERGED, Outcome.CLOSED)
    if awaited is Event.RELEASING and pull.outcome is not Outcome.CLOSED:
        if not (presence := presence_of(pull, catalog)):
            return [*lines, NEEDS_A_CLONE], None
        is_due = is_due and (bool(presence.releases) or _is_undone(presence, catalog))
        if pull.outcome is Outcome.MERGED and (presence.releases or not is_due):
            lines = _lines_on(pull, Intent.RELEASE, catalog)
    return lines, is_due


def _news_of_issue(issue: PullRequest, awaited: Event, catalog: Catalog) -> tuple[list[Line], bool | None]:
    """A fix that the issue was seen to outlive is no news. A release is awaited of the fix, even a duplicate's."""
    found = fate(issue, catalog)
    lines, fix = issues.status(found, catalog), found.fix
    is_fresh = fix and fix.stands and (value_of(fix.pull.merged_at) or "") > (found.original.as_of or "")
    if awaited is Event.LANDING:
        return lines, issue.outcome is Outcome.CLOSED or bool(is_fresh)
    if fix and (fix.settles or is_fresh):
        is_due = _news_of_pull(fix.pull, awaited, catalog)[1]
        return [*lines, *([NEEDS_A_CLONE] if is_due is None else [])], is_due
    if found.original.is_open and not any(history.is_of(issue) for history in histories(catalog)):
        return [*lines, NEEDS_A_CLONE], None
    return lines, not found.original.is_open


def _is_undone(presence: Presence, catalog: Catalog) -> bool:
    """On the default branch, and for good so far. The dumps tell where the clone is too old to have the PR."""
    if step := presence.last_step(presence.history.tags.trunk):
        return step.how is How.REVERT
    return any(not (link.branch or link.partial) for link in landed_reverts(presence.pull, catalog))


def overview(catalog: Catalog, model: str) -> Answer:
    """As far as the asker may see."""
    repositories, total = catalog.repositories(), catalog.size()
    lines = [Note(f"I know {wording.holdings(total, sum(repo.issues for repo in repositories))} here.")]
    for repo in repositories[:_REPOSITORIES_LISTED]:
        name, fresh = repo.name or "No known repository", wording.freshness(repo.as_of, repo.synced_at)
        failing = "; the latest sync failed" if repo.sync and repo.sync.failure else ""
        held = wording.holdings(repo.pull_requests, repo.issues) if repo.issues else f"{repo.pull_requests:,}"
        lines.append(Note(f"• {name}: {held}, {fresh}{failing}"))
    if len(repositories) > _REPOSITORIES_LISTED:
        lines.append(Note(f"• and {len(repositories) - _REPOSITORIES_LISTED:,} more"))
    if pending := total - catalog.embedded(model):
        lines.append(Note(f"Searches find {pending:,} of them by their words only, until their vectors are made."))
    return Answer(Status.ANSWERED, tuple(lines), total=total, query="is:pr measure:count")


def _lines_on(pull: PullRequest, intent: Intent, catalog: Catalog) -> list[Line]:
    return from_record(pull, Aspect(intent, wants_reason=True), catalog).lines + aftermath_of(pull, [intent], catalog)


def _answer_about(entries: Sequence[Entry], lines: list[Line], catalog: Catalog) -> Answer:
    pulls = tuple(entry.pull for entry in entries)
    first = next((line for line in lines if isinstance(line, Claim)), None) or Claim(
        *lines[0].parts, identity(pulls[0])
    )
    ordered = (first, *(line for line in lines if line.parts != first.parts[: len(line.parts)]))
    context = Context(tuple(entry.key for entry in entries), choosing=len(entries) > 1)
    subject = pulls[0] if len(pulls) == 1 else None
    fixes = (part for line in ordered for part in line.parts if isinstance(part, PullRequest) and part not in pulls)
    named = (*pulls, *({fix.name: fix for fix in fixes}.values() if pulls[0].is_issue else ()))
    return Answer(Status.ANSWERED, ordered, named, as_of=freshness(pulls, catalog), context=context, subject=subject)
