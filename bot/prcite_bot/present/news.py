"""What someone waits for: that a PR lands, or is released. Its being closed or reverted ends the wait too."""

from dataclasses import dataclass

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.requests import Want
from prcite_bot.present.cards import answer_about, lines_on
from prcite_bot.present.model import Answer
from prcite_bot.present.releases import NEEDS_A_CLONE
from prcite_index.model.record import Outcome
from prcite_index.query.links import landed_reverts
from prcite_index.query.releases import How, Presence, presence_of
from prcite_index.store.catalog import Catalog, Entry


@dataclass(frozen=True)
class News(Answer):
    """The PR as it stands. While `is_due` is false, there is something to wait for."""

    awaited: Want = Want.LANDING
    is_due: bool = False

    @property
    def key(self) -> str:
        return self.context.pulls[0]


def news(entry: Entry, awaited: Want, catalog: Catalog) -> Answer:
    pull = entry.pull
    lines, is_due = lines_on(pull, Intent.STATUS, catalog), pull.outcome in (Outcome.MERGED, Outcome.CLOSED)
    if awaited is Want.RELEASING and pull.outcome is not Outcome.CLOSED:
        if not (presence := presence_of(pull, catalog)):
            return answer_about([entry], [*lines, NEEDS_A_CLONE])
        is_due = is_due and (bool(presence.releases) or _is_undone(presence, catalog))
        if pull.outcome is Outcome.MERGED and (presence.releases or not is_due):
            lines = lines_on(pull, Intent.RELEASE, catalog)
    answer = answer_about([entry], lines if is_due else lines[:1])
    return News(
        answer.status,
        answer.lines,
        answer.pulls,
        as_of=answer.as_of,
        context=answer.context,
        awaited=awaited,
        is_due=is_due,
    )


def _is_undone(presence: Presence, catalog: Catalog) -> bool:
    """On the default branch, and for good so far. The dumps tell where the clone is too old to have the PR."""
    if step := presence.last_step(presence.history.tags.trunk):
        return step.how is How.REVERT
    return any(not (link.branch or link.partial) for link in landed_reverts(presence.pull, catalog))
