"""Which part answers each question about one PR."""

from collections.abc import Callable, Collection

from prcite_bot.plan.intents import ABOUT_LINKS, Intent
from prcite_bot.plan.question import Question
from prcite_bot.present import closing, discussion, facts, history, releases, reviews, routes
from prcite_bot.present.aftermath import NEWS, WARNINGS, aftermath
from prcite_bot.present.model import Finding
from prcite_bot.present.progress import progress
from prcite_bot.present.purpose import purpose
from prcite_bot.present.relations import relations
from prcite_bot.present.timeline import timeline
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.store.catalog import Catalog
from prcite_index.store.terms import Term

_FROM_RECORD: dict[Intent, Callable[[PullRequest], Finding]] = {
    Intent.APPROVERS: reviews.approvers,
    Intent.OBJECTORS: reviews.objectors,
    Intent.REVIEWERS: reviews.reviewers,
    Intent.FRESH_ACKS: reviews.fresh_acks,
    Intent.CHECKS: history.checks,
    Intent.TEST_PLAN: history.test_plan,
    Intent.COMMITS: history.commits,
    Intent.NAME: history.title,
    Intent.LINK: history.link,
}
# The answers that end with what became of the PR, and what they tell besides a revert or a successor.
_AFTERMATHS: dict[Intent, Collection[Kind]] = {
    **dict.fromkeys((Intent.PURPOSE, Intent.COMPARE), NEWS),
    **dict.fromkeys((Intent.STATUS, Intent.PROGRESS, Intent.WHY_CLOSED), ()),
}


def from_record(pull: PullRequest, intent: Intent, question: Question, catalog: Catalog) -> Finding:
    found = _asked(pull, intent, question, catalog)
    asked = question.intents if intent in question.intents else (intent,)
    if intent is not asked[-1] or Intent.TIMELINE in asked or Intent.REVERTS in asked:
        return found
    wanted = [_AFTERMATHS[each] for each in asked if each in _AFTERMATHS]
    # Whatever is asked of "the PR that fixed it", the PR is being offered as the fix.
    if question.described or any(match.via is Term.CLOSES for match in question.matches):
        wanted.append(WARNINGS)
    if not wanted:
        return found
    lines = aftermath(pull, catalog, {kind for kinds in wanted for kind in kinds})
    for match in question.matches:
        if any(entry.pull is pull for entry in match.entries):
            lines += routes.later_fixes(match, pull, catalog)
    return found._replace(lines=found.lines + lines)


def _asked(pull: PullRequest, intent: Intent, question: Question, catalog: Catalog) -> Finding:
    if intent in ABOUT_LINKS or (intent is Intent.STACK and not pull.stack):
        return relations(pull, intent, question, catalog)
    if intent in facts.FACTS:
        return facts.state_fact(pull, intent)
    if intent in _FROM_RECORD:
        return _FROM_RECORD[intent](pull)
    match intent:
        case Intent.RELEASE:
            return releases.release(pull, question, catalog)
        case Intent.TIMELINE:
            return timeline(pull, catalog)
        case Intent.OPINION:
            return discussion.opinion(pull, question.people)
        case Intent.WHY_CLOSED | Intent.PROGRESS if pull.outcome is Outcome.CLOSED:
            return closing.why_closed(pull)
        case Intent.STATUS | Intent.PROGRESS | Intent.WHY_CLOSED:
            return progress(pull, catalog)
    return purpose(pull)
