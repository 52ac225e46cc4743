"""Which part answers each question about one PR."""

from collections.abc import Callable

from prcite_bot.answer import closing, discussion, facts, history, mentions, releases, reverts, reviews
from prcite_bot.answer.model import Finding
from prcite_bot.answer.progress import progress
from prcite_bot.answer.purpose import purpose
from prcite_bot.understand.intents import Intent
from prcite_bot.understand.question import Question
from prcite_index.record import Outcome, PullRequest
from prcite_index.store.catalog import Catalog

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


def from_record(pull: PullRequest, intent: Intent, question: Question, catalog: Catalog) -> Finding:
    if intent in facts.FACTS:
        return facts.state_fact(pull, intent)
    if intent in _FROM_RECORD:
        return _FROM_RECORD[intent](pull)
    match intent:
        case Intent.RELEASE:
            return releases.release(pull, question, catalog)
        case Intent.REVERTS:
            return reverts.reverts(pull, catalog)
        case Intent.RELATED:
            return mentions.related(pull, question.text, catalog)
        case Intent.OPINION:
            return discussion.opinion(pull, question.people)
        case Intent.WHY_CLOSED | Intent.PROGRESS if pull.outcome is Outcome.CLOSED:
            return closing.why_closed(pull)
        case Intent.STATUS | Intent.PROGRESS | Intent.WHY_CLOSED:
            found = progress(pull, catalog)
        case _:
            found = purpose(pull)
    successor = mentions.successor_lines(pull, catalog) if pull.outcome is Outcome.CLOSED else []
    return found._replace(lines=found.lines + reverts.reverted_lines(pull, catalog) + successor)
