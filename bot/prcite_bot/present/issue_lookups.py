"""Answers about one issue: whether it is fixed, what it reports, its duplicates, and what only its fix can tell."""

from collections.abc import Callable

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Aspect, Concern
from prcite_bot.present import facts, issues, outcomes
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.digest import last_words
from prcite_bot.present.model import Claim, Finding, Line, Note, Part, Status, not_recorded
from prcite_bot.present.phrasing import cite, cite_start, identity, said, series, silent_on, speaker, titled, voiced
from prcite_bot.present.purpose import explained
from prcite_bot.present.wording import plural
from prcite_index.derive.links.referrals import apart, is_for_duplicates
from prcite_index.model.record import CloseReason, Outcome, PullRequest, value_of
from prcite_index.query.issues import Fate, State, duplicates_of
from prcite_index.store.catalog import Catalog
from prcite_index.threads.ending import closing_words, is_a_reason
from prcite_index.threads.thread import Thread
from prcite_index.threads.workarounds import workarounds

# An issue has these as a PR does.
ALIKE = frozenset({
    Intent.AUTHOR, Intent.CREATED_AT, Intent.UPDATED_AT, Intent.CLOSED_AT, Intent.LABELS, Intent.MILESTONE,
    Intent.ASSIGNEES, Intent.COMMENT_COUNT, Intent.NAME, Intent.LINK, Intent.DETAIL, Intent.OPINION, Intent.OBJECTIONS,
    Intent.OBJECTORS, Intent.RECONSIDERED, Intent.RECENT,
})  # fmt: skip
_STANDING = frozenset({Intent.STATUS, Intent.CLOSES, Intent.RELATED, Intent.SUCCESSORS})
_SUMMARIES = frozenset({Intent.PURPOSE, Intent.COMPARE, Intent.SAME})
_STORIES = frozenset({Intent.DIGEST, Intent.TIMELINE})
_UNFIXED = (State.OPEN, State.FIX_OPEN, State.OPEN_AFTER_FIX, State.REVERTED)
_LISTED = 5


def own(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding | None:
    """None where the issue is answered for as a PR would be, or its fix is."""
    intent = aspect.intent
    if aspect.concern:
        other = catalog.both.by_key(aspect.other) if aspect.other else None
        return _tied(fate, other.pull, catalog) if other else _CONCERNS[aspect.concern](fate, aspect, catalog)
    if aspect.of_fix or aspect.people:
        return None
    if intent in _SUMMARIES:
        return Finding(summary(fate, catalog))
    if intent in _STORIES:
        return Finding([*summary(fate, catalog), *last_words(fate.issue)])
    if intent in (Intent.WHY_CLOSED, Intent.PROGRESS):
        return _why(fate, catalog)
    return Finding(issues.status(fate, catalog)) if intent in _STANDING else None


def summary(fate: Fate, catalog: Catalog) -> list[Line]:
    issue, words = fate.issue, issues.problem(fate.issue)
    opened = facts.opened(issue)
    first = Claim("Issue ", *titled(issue), *([" was ", *opened] if opened else []), ".")
    state = Claim("It ", *issues.predicate(fate, catalog), ".")
    return [first, *([Claim("Problem: ", words)] if words else []), state, *issues.grounds(fate, catalog)]


def _why(fate: Fate, catalog: Catalog) -> Finding:
    """Why it was closed, or is not."""
    lines = issues.status(fate, catalog)
    if fate.issue.is_open:
        return Finding([*lines, *last_words(fate.issue)])
    if fate.chain:
        step = fate.chain[0]
        remark = step.referral.remark
        return Finding([lines[0], *([Claim(*said(step.issue, remark, step.referral.words.quote))] if remark else [])])
    if fate.fix or fate.absent:
        return Finding(lines)
    thread = Thread(fate.issue)
    words = closing_words(thread)[:2]
    first = Claim("Issue ", fate.issue, " ", *outcomes.state_of(fate.issue), ".")
    if not words:
        silence = Note("Nothing that was said as it closed tells why.")
        lines = [first, silence, *last_words(fate.issue)[-1:]]
        return Finding(lines) if fate.issue.close_reason else not_recorded(*lines)
    role = "" if is_a_reason(words[0], thread) else "as it closed"
    return Finding([first, *(Claim(*voiced(fate.issue, one, role)) for one in words)])


def _with_verdict(verdict: str, fate: Fate, catalog: Catalog) -> list[Line]:
    line = Claim(f"{verdict} issue ", fate.issue, " ", *issues.predicate(fate, catalog), ".")
    return [line, *issues.grounds(fate, catalog)]


def _fixed(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding:
    """To be closed as completed is not yet to be fixed: questions and mistakes are closed so too."""
    state = fate.state
    if state in (State.CLOSED, State.UNKNOWN) or (fate.chain and not fate.chain[-1].original and not fate.fix):
        return not_recorded(*issues.status(fate, catalog))
    if not aspect.is_polar or state is State.PROBABLY_FIXED:
        return Finding(issues.status(fate, catalog))
    if state is State.NOT_PLANNED:  # as are some that were fixed before they were reported
        return Finding(_with_verdict("No fix is recorded:", fate, catalog))
    return Finding(_with_verdict("No," if state in _UNFIXED else "Yes,", fate, catalog))


def _fix(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding:
    first, *rest = issues.status(fate, catalog)
    if not fate.fix:
        return Finding([first, *rest], Status.NOT_RECORDED if fate.state is State.CLOSED else Status.ANSWERED)
    return Finding([first, *explained(fate.fix.pull)[:2], *rest])


def _attempt(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding:
    if fate.state in (State.FIXED, State.FIX_OPEN) and aspect.is_polar:
        return Finding(_with_verdict("Yes:", fate, catalog))
    if fate.state is not State.OPEN:
        return _fix(fate, aspect, catalog)
    first, *rest = issues.status(fate, catalog)
    assigned = facts.stated(fate.original, "assignees") if fate.original.assignees else []
    none = Claim("No open PR in the data says that it fixes issue ", fate.original, identity(fate.original), ".")
    return Finding([none, first, *([Claim("It ", *assigned, ".")] if assigned else []), *rest])


def _duplicate(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding:
    issue = fate.issue
    if fate.chain or value_of(issue.close_reason) is CloseReason.DUPLICATE:
        is_sure = not fate.chain or fate.chain[0].is_certain
        first, *rest = (
            _with_verdict("Yes,", fate, catalog) if is_sure and aspect.is_polar else _why(fate, catalog).lines
        )
        return Finding([first, *rest])
    labels = [label for label in issue.labels if is_for_duplicates(label.value)]
    if labels:
        marked: list[Part] = [f" has the label {labels[0].value}", cite(issue, "labels", labels[0])]
        return Finding(
            [Claim("Issue ", issue, *marked, ", but the data names no original."), *issues.closing_lines(issue)]
        )
    lead = "No, issue " if aspect.is_polar else "Issue "
    line = Claim(lead, issue, " is not marked as a duplicate: it ", *issues.predicate(fate, catalog), ".")
    return Finding([line, *issues.grounds(fate, catalog)])


def _duplicates(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding:
    issue, steps = fate.issue, duplicates_of(fate.issue, catalog)
    if not steps:
        none = Note("No issue in the data was closed as a duplicate of issue ", issue, ".")
        return not_recorded(none, *issues.status(fate, catalog)[: len(fate.chain[:1])])
    named: list[list[Part]] = [[step.issue, issues.cite_duplicate(step)] for step in steps]
    lead = f"{'Yes, issue' if aspect.is_polar else 'Issue'} "
    first = Claim(lead, issue, f" has {plural(len(steps), 'duplicate')} in the data: ", *series(named), ".")
    return Finding([first, *(Claim("• ", *titled(step.issue, 100)) for step in steps[:_LISTED])])


def _workaround(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding:
    """A duplicate's original has the longer thread. Whether a workaround is still needed is told too."""
    threads = {id(issue): issue for issue in (fate.issue, fate.original)}.values()
    found = [(issue, excerpt) for issue in threads for excerpt in workarounds(Thread(issue))][:3]
    lines: list[Line] = [Claim("On issue ", issue, ", ", *voiced(issue, excerpt)) for issue, excerpt in found]
    state = issues.status(fate, catalog)[0]
    if lines:
        return Finding([*lines, state])
    return not_recorded(Note("I found no workaround in the comments on issue ", fate.issue, "."), state)


def _duration(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding:
    issue, lines = fate.issue, issues.status(fate, catalog)
    if not issue.created_at or not (issue.is_open or issue.closed_at):
        return not_recorded(silent_on(issue, "how long", "was open"), *lines)
    opened: list[Part] = [issue.created_at.value[:10], cite(issue, "created_at", issue.created_at)]
    if issue.is_open or not issue.closed_at:
        return Finding([Claim("Issue ", issue, " has been open since ", *opened, "."), *(lines if fate.fix else [])])
    days = apart(issue.created_at.value, issue.closed_at.value).days
    closed: list[Part] = [f" to {issue.closed_at.value[:10]}", cite(issue, "closed_at", issue.closed_at)]
    length = plural(days, "day") if days else "less than a day"
    return Finding([Claim("Issue ", issue, f" was open for {length}, from ", *opened, *closed, "."), *lines])


def _commenters(fate: Fate, aspect: Aspect, catalog: Catalog) -> Finding:
    issue = fate.issue
    first = {remark.author: remark for remark in reversed(Thread(issue).remarks) if remark.author}
    names: list[list[Part]] = [[speaker(remark), cite_start(issue, remark)] for remark in reversed(first.values())]
    if not names:
        return not_recorded(Note("The data holds no comment by a person on issue ", issue, "."))
    return Finding([Claim("Issue ", issue, " has comments by ", *series(names), ".")])


def _tied(fate: Fate, other: PullRequest, catalog: Catalog) -> Finding:
    """Whether that is its fix, or its original. Silence is no "no", unless another is named instead."""
    if other.is_issue:
        steps = [step for step in fate.chain if step.original == other]
        is_so, is_other = bool(steps) and all(step.is_certain for step in fate.chain), bool(fate.chain and not steps)
    else:
        fix = next((fix for fix in fate.candidates if fix.pull == other), None)
        if fix and not (fix.settles and not fix.tie.is_hedged):
            meant: list[Part] = [other, " is meant to fix issue ", fix.issue, issues.cite_tie(fix)]
            state = outcomes.standing(other, detailed=False)
            return Finding([Claim(*meant, *([", and ", *state] if state else []), "."), *issues.status(fate, catalog)])
        is_so, is_other, steps = bool(fix), fate.state is State.FIXED, []
    if is_so or is_other:
        return Finding(_with_verdict("Yes," if is_so else "No,", fate, catalog))
    silence = [] if steps else [Note("The data doesn't tie issue ", fate.issue, " to ", other, " in that way.")]
    return Finding([*silence, *issues.status(fate, catalog)], Status.ANSWERED if steps else Status.NOT_RECORDED)


_CONCERNS: dict[Concern, Callable[[Fate, Aspect, Catalog], Finding]] = {
    Concern.FIXED: _fixed,
    Concern.LANDED: _fixed,
    Concern.DURATION: _duration,
    Concern.COMMENTERS: _commenters,
    Concern.PROBLEM: lambda fate, _, catalog: Finding(summary(fate, catalog)),
    Concern.FIX: _fix,
    Concern.ATTEMPT: _attempt,
    Concern.DUPLICATE: _duplicate,
    Concern.DUPLICATES: _duplicates,
    Concern.WORKAROUND: _workaround,
}


def of_its_fix(fate: Fate, ask: Callable[[], Finding], catalog: Catalog) -> Finding:
    """Unless the fix settled the issue, where that stands comes first: no "Yes" may read as "it is fixed"."""
    fix, standing = fate.fix, issues.status(fate, catalog)
    if not fix:
        lacking = Note("That can only be said of a PR, and the data has none that fixes issue ", fate.issue, ".")
        return not_recorded(lacking, *standing)
    found = ask()
    if fate.state is not State.FIXED:
        lines = [standing[0], *(issues.of_pull(fix.pull, line) for line in found.lines), *standing[1:]]
        return found._replace(lines=lines)
    is_own = fix.issue is fate.issue
    copied: list[Part] = (
        [] if is_own else [", for which ", fate.issue, " was closed", issues.cite_duplicate(fate.chain[0])]
    )
    which = Claim(*issues.named_fix(fix), " is the fix of issue ", fix.issue, *copied, ".")
    after = aftermath(fix.pull, catalog) if fix.pull.outcome is Outcome.MERGED else []
    return found._replace(lines=[found.lines[0], which, *found.lines[1:], *after])


def called_an_issue(found: Finding, issue: PullRequest) -> Finding:
    """For lines that were worded for a PR."""
    first, *rest = found.lines
    parts = list(first.parts)
    at = next((at for at, part in enumerate(parts) if part is issue), None)
    if at is None:
        is_named = any(part is issue for line in rest for part in line.parts)
        rest += [] if is_named else [Claim("That is from ", *issues.introduced(issue), ".")]
    elif not (at and str(parts[at - 1]).lower().endswith("issue ")):
        parts.insert(at, "issue " if at else "Issue ")
    return found._replace(lines=[type(first)(*parts), *rest])
