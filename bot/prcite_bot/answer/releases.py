"""Which releases hold a PR."""

from prcite_bot.answer import outcomes
from prcite_bot.answer.model import Claim, Finding, Line, not_recorded
from prcite_bot.answer.phrasing import cite, short, silent_on
from prcite_bot.understand.question import Question
from prcite_index.record import PullRequest
from prcite_index.store.catalog import Catalog


def release(pull: PullRequest, question: Question, catalog: Catalog) -> Finding:
    lines: list[Line] = [silent_on(pull, "which releases hold"), *outcomes.outcome_line(pull)]
    if pull.milestone:
        planned = cite(pull, "milestone", pull.milestone)
        lines.append(
            Claim(f"Its milestone is {short(pull.milestone.value)}", planned, ", which is a plan and not a release.")
        )
    return not_recorded(*lines)
