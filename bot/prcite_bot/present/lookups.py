"""Answers about PRs that are named or found: which part words each aspect, and how the parts are put together."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from msgspec import structs

from prcite_bot.plan.intents import ABOUT_LINKS, ABOUT_THE_THREAD, Intent
from prcite_bot.plan.plans import Aspect, Check, Concern, Context
from prcite_bot.present import (
    closing,
    commits,
    digest,
    discussion,
    facts,
    history,
    issue_lookups,
    outcomes,
    progress,
    releases,
    reviews,
    stands,
    verdicts,
)
from prcite_bot.present.aftermath import NEWS, WARNINGS, aftermath
from prcite_bot.present.comment import linked_comment
from prcite_bot.present.model import Answer, Claim, Finding, Line, Note, Quoted, Status, evidence_in
from prcite_bot.present.phrasing import short, titled
from prcite_bot.present.purpose import purpose, which_issues
from prcite_bot.present.relations import relations
from prcite_bot.present.suggestions import suggested_reviewers
from prcite_bot.present.timeline import timeline
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.execute import Verdict, check
from prcite_index.query.expr import Query
from prcite_index.query.fields import only_of_pulls
from prcite_index.query.issues import fate
from prcite_index.query.lookup import Match, Reference
from prcite_index.search.passages import Reranker
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import Term

MOST_PULLS = 4

Asked = Sequence[Aspect | Verdict | Check]  # a check comes with its verdict, unless it is for an issue's fix

_FROM_RECORD: dict[Intent, Callable[[PullRequest], Finding]] = {
    Intent.APPROVERS: reviews.approvers,
    Intent.OBJECTORS: stands.objectors,
    Intent.REVIEWERS: reviews.reviewers,
    Intent.FRESH_ACKS: reviews.fresh_acks,
    Intent.CHECKS: history.checks,
    Intent.TEST_PLAN: history.test_plan,
    Intent.COMMITS: history.commits,
    Intent.COMMENT_COUNT: history.comment_count,
    Intent.NAME: history.title,
    Intent.LINK: history.link,
}
# The answers that end with what became of the PR, and what they tell besides a revert or a successor.
_AFTERMATHS: dict[Intent, Collection[Kind]] = {
    **dict.fromkeys((Intent.PURPOSE, Intent.COMPARE, Intent.DIGEST), NEWS),
    **dict.fromkeys((Intent.STATUS, Intent.PROGRESS, Intent.WHY_CLOSED), ()),
}


def present(
    matches: Sequence[tuple[Match, Asked]], missing: Sequence[Reference], catalog: Catalog, reranker: Reranker
) -> Answer:
    entries = [match.likeliest[0] for match, _ in matches[:MOST_PULLS]]
    findings = [_about(match, asked, catalog, reranker) for match, asked in matches[:MOST_PULLS]]
    if len(entries) > 1:
        findings = [_introduced(entry.pull, found) for entry, found in zip(entries, findings, strict=True)]
    found = joined(findings)
    lines = found.lines + [Note(f"{short(reference)} is not in the data.") for reference in missing[:MOST_PULLS]]
    if len(matches) > MOST_PULLS:
        lines.append(Note(f"I answer for {MOST_PULLS} PRs at a time, and left the rest out."))
    pulls = [entry.pull for entry in entries]
    others = [part for line in lines for part in line.parts if isinstance(part, PullRequest)]
    named = tuple({(pull.repo_key, pull.number, pull.is_issue): pull for pull in pulls + others}.values())
    return Answer(
        found.status,
        tuple(lines),
        named,
        as_of=max(freshness(pulls, catalog) or "", found.as_of or "") or None,
        context=Context(tuple(entry.key for entry in _spoken_of(entries, matches[0][1], named[len(pulls) :], catalog))),
        subject=pulls[0] if len(pulls) == 1 else None,
    )


def _spoken_of(entries: list[Entry], asked: Asked, others: Sequence[PullRequest], catalog: Catalog) -> list[Entry]:
    """After "what replaced it?", a follow-up may speak of "that one". After "which PR fixed it?", "it" is the PR."""
    aspects = [ask for ask in asked if isinstance(ask, Aspect)]
    if len(entries) == 1 and entries[0].pull.is_issue:
        fix = fate(entries[0].pull, catalog).fix if any(ask.concern is Concern.FIX for ask in aspects) else None
        return [fix.entry] if fix else entries
    if len(others) != 1 or not any(ask.intent in ABOUT_LINKS for ask in aspects):
        return entries
    return entries + [entry for entry in catalog.by_number(others[0].number) if entry.pull == others[0]]


def with_verdicts(asks: Sequence[Aspect | Check], entry: Entry, catalog: Catalog) -> Asked:
    def is_for_a_fix(ask: Check) -> bool:
        return entry.pull.is_issue and bool(only_of_pulls(Query(ask.where)))

    return [
        check(ask.where, entry, catalog) if isinstance(ask, Check) and not is_for_a_fix(ask) else ask for ask in asks
    ]


def _introduced(pull: PullRequest, found: Finding) -> Finding:
    """Among several PRs, each quote needs its PR."""
    is_named = any(part is pull for part in found.lines[0].parts)
    return found if is_named else found._replace(lines=[Claim(*titled(pull), ":"), *found.lines])


def _about(match: Match, asked: Asked, catalog: Catalog, reranker: Reranker) -> Finding:
    pull = match.likeliest[0].pull
    if pull.is_issue:
        return _about_issue(pull, asked, catalog, reranker)
    route = commits.route(match, pull)
    if route and match.via is Term.REVERTS:  # what was asked of the reverted change says nothing of the revert
        return Finding([Claim(*route.parts[:-1], *outcomes.which_clause(pull), ".")])
    found = find_out(pull, asked, catalog, reranker, is_offered=match.via is Term.CLOSES)
    lines = found.lines + commits.later_fixes(match, pull, catalog)
    asks_which = isinstance(asked[0], Aspect) and asked[0].intent in (Intent.PURPOSE, Intent.LINK)
    if route and (asks_which or match.via is Term.CLOSES):
        return Finding([route, *lines])
    return found._replace(lines=[*lines, route] if route else lines)


def _about_issue(issue: PullRequest, asked: Asked, catalog: Catalog, reranker: Reranker) -> Finding:
    found = fate(issue, catalog)

    def of_fix(ask: Aspect | Check) -> Finding:
        assert found.fix
        settled = check(ask.where, found.fix.entry, catalog) if isinstance(ask, Check) else ask
        return find_out(found.fix.pull, [settled], catalog, reranker, is_offered=False)

    def answer(ask: Aspect | Verdict | Check) -> Finding:
        if isinstance(ask, Verdict):
            return verdicts.present(issue, ask, catalog)
        if isinstance(ask, Aspect):
            if own := issue_lookups.own(found, ask, catalog):
                return own
            if not ask.of_fix and (ask.intent in issue_lookups.ALIKE or ask.people):
                return alike(ask)
        return issue_lookups.of_its_fix(found, partial(of_fix, ask), catalog)

    def alike(ask: Aspect) -> Finding:
        if ask.intent is Intent.DETAIL:
            read = discussion.detail(issue, ask, reranker)
        else:
            read = from_record(
                issue,
                ask if ask.intent in issue_lookups.ALIKE else structs.replace(ask, intent=Intent.OPINION),
                catalog,
            )
        if read.status is Status.NOT_RECORDED and ask.otherwise and not ask.people:
            return issue_lookups.own(found, Aspect(ask.otherwise), catalog) or read
        return read

    told = joined([issue_lookups.called_an_issue(answer(ask), issue) for ask in asked], keeps_order=True)
    return told._replace(lines=_distinct(told.lines))


def find_out(pull: PullRequest, asked: Asked, catalog: Catalog, reranker: Reranker, is_offered: bool) -> Finding:
    """`is_offered` is for a PR that was found as the fix, whatever is asked of it."""

    def read(aspect: Aspect) -> Finding:
        if aspect.intent is Intent.DETAIL:
            return discussion.detail(pull, aspect, reranker)
        return from_record(pull, aspect, catalog)

    def answer(ask: Aspect | Verdict | Check) -> Finding:
        assert not isinstance(ask, Check)
        if isinstance(ask, Verdict):
            return verdicts.present(pull, ask, catalog)
        found = read(ask)
        if found.status is Status.NOT_RECORDED and ask.otherwise:
            other = read(structs.replace(ask, intent=ask.otherwise))
            return other if other.status is Status.ANSWERED else found
        return found

    found = joined([answer(ask) for ask in asked], keeps_order=True)
    intents = [ask.intent for ask in asked if isinstance(ask, Aspect)]
    return found._replace(lines=_distinct(found.lines + aftermath_of(pull, intents, catalog, is_offered)))


def aftermath_of(
    pull: PullRequest, intents: Sequence[Intent], catalog: Catalog, is_offered: bool = False
) -> list[Line]:
    wanted = [_AFTERMATHS[intent] for intent in intents if intent in _AFTERMATHS] + ([WARNINGS] if is_offered else [])
    if not wanted or {Intent.TIMELINE, Intent.REVERTS, Intent.SUCCESSORS} & set(intents):
        return []
    return aftermath(pull, catalog, {kind for kinds in wanted for kind in kinds})


def _distinct(lines: list[Line]) -> list[Line]:
    """Two answers often rest on one fact. A line that only says "It ..." of what is cited above is left out."""
    kept: list[Line] = []
    for line in lines:
        cited = {evidence for other in kept for evidence in evidence_in(other.parts)}
        is_repeat = line.parts[0] == "It " and set(evidence_in(line.parts)) <= cited
        quote = line.parts[-1]
        is_repeat |= isinstance(quote, Quoted) and any(other.parts[-1] == quote for other in kept)
        if not (is_repeat or any(line.parts == other.parts for other in kept)):
            kept.append(line)
    return kept


def from_record(pull: PullRequest, aspect: Aspect, catalog: Catalog) -> Finding:
    intent = aspect.intent
    if intent in ABOUT_LINKS or (intent is Intent.STACK and not pull.stack):
        return relations(pull, aspect, catalog)
    if intent is Intent.CLOSES and (closed := which_issues(pull, catalog)):
        return closed
    if intent in facts.FACTS:
        found = facts.state_fact(pull, intent)
        is_anonymous = intent is Intent.AUTHOR and found.status is Status.NOT_RECORDED
        return found._replace(lines=found.lines + commits.author_line(pull)) if is_anonymous else found
    if intent is Intent.OBJECTORS and aspect.people:
        return stands.opinions(pull, aspect.people, objecting=True)
    if intent in _FROM_RECORD:
        return _FROM_RECORD[intent](pull)
    if intent in ABOUT_THE_THREAD:
        return _from_thread(pull, aspect, catalog)
    match intent:
        case Intent.RELEASE:
            return releases.release(pull, list(aspect.versions), catalog)
        case Intent.SUGGESTED_REVIEWERS:
            return suggested_reviewers(pull, catalog)
        case Intent.TIMELINE:
            return timeline(pull, catalog)
        case Intent.STATUS:
            return progress.status(pull, catalog)
    return purpose(pull, catalog, with_title=not aspect.wants_reason)


def _from_thread(pull: PullRequest, aspect: Aspect, catalog: Catalog) -> Finding:
    if aspect.anchor:
        return linked_comment(pull, aspect.anchor)
    match aspect.intent:
        case Intent.OPINION | Intent.OBJECTIONS | Intent.DIGEST if aspect.people:
            return stands.opinions(pull, aspect.people, objecting=aspect.intent is Intent.OBJECTIONS)
        case Intent.OPINION:
            return digest.reception(pull)
        case Intent.OBJECTIONS:
            return stands.objections(pull)
        case Intent.RECONSIDERED:
            return stands.reconsidered(pull, aspect.people)
        case Intent.DIGEST:
            return digest.digest(pull, catalog)
        case Intent.RECENT:
            return digest.recent(pull, aspect)
    if pull.outcome is Outcome.CLOSED:
        return closing.why_closed(pull, catalog, as_news=aspect.intent is Intent.PROGRESS)
    return progress.progress(pull, catalog)


def joined(findings: list[Finding], keeps_order: bool = False) -> Finding:
    """What is known comes first, unless the questions' order matters and the first has its answer."""
    ordered = sorted(findings, key=lambda finding: finding.status is not Status.ANSWERED)
    if keeps_order and findings[0].status is Status.ANSWERED:
        ordered = findings
    as_of = max((finding.as_of for finding in findings if finding.as_of), default=None)
    return Finding([line for finding in ordered for line in finding.lines], ordered[0].status, as_of)


def in_turn(answers: list[Answer]) -> Answer:
    """Two answers as one. Its figures are the first's, and a follow-up goes on from the last."""
    first = next((answer for answer in answers if answer.status is Status.ANSWERED), answers[0])
    ordered = [first, *(answer for answer in answers if answer is not first)]
    return replace(
        first,
        lines=tuple(line for answer in ordered for line in answer.lines),
        pulls=tuple(pull for answer in ordered for pull in answer.pulls),
        issues=tuple(issue for answer in ordered for issue in answer.issues),
        context=answers[-1].context,
        subject=None,
    )


def freshness(pulls: Sequence[PullRequest], catalog: Catalog) -> str | None:
    """One date for each repository, whichever of its PRs an answer is about."""

    def date_of(pull: PullRequest) -> str | None:
        repositories = (catalog.issues if pull.is_issue else catalog).repositories()
        return next((repo.as_of for repo in repositories if repo.key and repo.key == pull.repo_key), None) or pull.as_of

    return max(filter(None, map(date_of, pulls)), default=None)


def dated(answer: Answer) -> Answer:
    """With the data's date as its last line, but only where the answer could have changed since."""
    about = [answer.subject] if answer.subject else []
    pulls = {id(pull): pull for pull in (*about, *(cited.pull for cited in answer.markers))}.values()
    is_unsettled = answer.is_dated or any(pull.outcome in (None, Outcome.OPEN, Outcome.DRAFT) for pull in pulls)
    if answer.as_of and (is_unsettled or answer.matched is not None or answer.status is Status.NO_MATCH):
        date = Note(f"The data is as of {answer.as_of[:10]}.")
        return replace(answer, lines=(*(line for line in answer.lines if line.parts != date.parts), date))
    return answer
