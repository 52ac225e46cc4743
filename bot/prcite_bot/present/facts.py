"""Questions about one field. One table serves them all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from prcite_bot.plan.intents import Intent
from prcite_bot.present import outcomes
from prcite_bot.present.model import Claim, Finding, Line, Note, Part, not_recorded
from prcite_bot.present.phrasing import cite, end_of, identity, on_day, series, short, silent_on
from prcite_bot.present.wording import plural
from prcite_index.derive.people import co_authors
from prcite_index.model.record import Fact, Outcome, PullRequest


def _day(time: str) -> str:
    return time[:10]


@dataclass(frozen=True)
class Slot:
    """One field of the record, and the words around its value in "#12 ..."."""

    name: str
    field: str
    phrase: str
    show: Callable[[Any], str] = short
    none: str | None = None  # what to say when the dump states that there is none

    def parts(self, pull: PullRequest, length: int, only: str | None = None) -> list[Part]:
        held = getattr(pull, self.name)
        facts: tuple[Fact[Any], ...] = held if isinstance(held, tuple) else (held,) if held else ()
        facts = tuple(fact for fact in facts if only and str(fact.value).lower() == only.lower()) or facts
        if not facts:
            return [self.none, identity(pull)] if self.none and self.name in pull.complete else []
        values = series([[self.show(fact.value), cite(pull, self.field, fact)] for fact in facts], length)
        return [self.phrase.format(s="s" if len(facts) > 1 else ""), *values]


@dataclass(frozen=True)
class FactSpec:
    unknown: tuple[str, str]  # "The data doesn't say {0} #12 {1}."
    slots: tuple[Slot, ...]
    if_unlanded: str | None = None  # the field only exists once a PR has landed


FACTS = {
    Intent.AUTHOR: FactSpec(("who opened", ""), (Slot("author", "author", "was opened by "),)),
    Intent.CREATED_AT: FactSpec(("when", "was opened"), (Slot("created_at", "created_at", "was opened on ", _day),)),
    Intent.UPDATED_AT: FactSpec(
        ("when", "was last updated"), (Slot("updated_at", "updated_at", "was last updated on ", _day),)
    ),
    Intent.MERGED_AT: FactSpec(
        ("when", "was merged"), (Slot("merged_at", "merged_at", "was merged on ", _day),), "has no merge date"
    ),
    Intent.MERGED_BY: FactSpec(
        ("who merged", ""), (Slot("merged_by", "merged_by", "was merged by "),), "has no recorded merger"
    ),
    Intent.MERGE_COMMIT: FactSpec(
        ("which commit", "landed as"), (Slot("merge_commit", "merge_commit", "landed as "),), "has no merge commit"
    ),
    Intent.CLOSED_AT: FactSpec(
        ("when, or by whom,", "was closed"),
        (Slot("closed_at", "closed_at", "was closed on ", _day), Slot("closed_by", "event", "was closed by ")),
    ),
    Intent.LABELS: FactSpec(
        ("which labels", "has"), (Slot("labels", "labels", "has the label{s} ", none="has no labels"),)
    ),
    Intent.MILESTONE: FactSpec(
        ("which milestone", "is in"), (Slot("milestone", "milestone", "is in the milestone ", none="has no milestone"),)
    ),
    Intent.BRANCH: FactSpec(
        ("which branches", "is from or for"),
        (Slot("base_branch", "branch", "targets the branch "), Slot("head_branch", "branch", "comes from the branch ")),
    ),
    Intent.SIZE: FactSpec(
        ("how large", "is"),
        (
            Slot("additions", "size", "adds ", lambda count: f"{count} {'line' if count == 1 else 'lines'}"),
            Slot("deletions", "size", "removes ", str),
            Slot("changed_files", "size", "changes ", lambda count: plural(count, "file")),
            Slot("commit_count", "size", "has ", lambda count: plural(count, "commit")),
        ),
    ),
    Intent.FILES: FactSpec(
        ("which files", "touches"), (Slot("files", "files", "touches ", partial(end_of, limit=90)),)
    ),
    Intent.CLOSES: FactSpec(
        ("that", "closes any issue"), (Slot("closes", "closes", "says that it closes ", none="is linked to no issue"),)
    ),
    Intent.STACK: FactSpec(
        ("that", "is part of a stack"), (Slot("stack", "stack", "is in a stack of ", lambda number: f"#{number}"),)
    ),
    Intent.REVISION: FactSpec(
        ("that", "has a Differential Revision"), (Slot("revision", "revision", "has the Differential Revision "),)
    ),
    Intent.ASSIGNEES: FactSpec(
        ("who is assigned to", ""),
        (
            Slot("assignees", "assignees", "is assigned to ", none="is assigned to nobody"),
            Slot("requested_reviewers", "assignees", "awaits a review from "),
        ),
    ),
}
_ROOM = 300  # for the values in a first line


def stated(pull: PullRequest, attribute: str, only: str | None = None) -> list[Part]:
    """What the record has there, as a predicate; with `only`, just that one of its values."""
    slots = (slot for spec in FACTS.values() for slot in spec.slots if slot.name == attribute)
    return next((slot.parts(pull, _ROOM // 2, only) for slot in slots), [])


def opened(pull: PullRequest) -> list[Part]:
    by: list[Part] = [f" by {short(pull.author.value, 45)}", cite(pull, "author", pull.author)] if pull.author else []
    on: list[Part] = (
        [on_day(pull.created_at.value), cite(pull, "created_at", pull.created_at)] if pull.created_at else []
    )
    return ["opened", *by, *on] if by or on else []


def state_fact(pull: PullRequest, intent: Intent) -> Finding:
    spec = FACTS[intent]
    unknown = silent_on(pull, *spec.unknown)
    if spec.if_unlanded and pull.outcome is not Outcome.MERGED:
        if outcomes.is_unclear(pull):
            return not_recorded(unknown, *outcomes.outcome_line(pull))
        return Finding([Claim(pull, f" {spec.if_unlanded}: it ", *outcomes.standing(pull), ".")])
    if intent is Intent.CLOSED_AT and pull.is_open:
        return outcomes.status(pull)
    told = [parts for slot in spec.slots if (parts := slot.parts(pull, _ROOM // len(spec.slots)))]
    landing = outcomes.outcome_line(pull) if spec.if_unlanded or intent is Intent.CLOSED_AT else []
    if intent is Intent.AUTHOR and (helpers := co_authors(pull)):
        names = series([[short(name.value), cite(pull, place, name)] for name, place in helpers], _ROOM // 2)
        told.append(["co-authored by " if told else "was co-authored by ", *names])
    if not told:
        return not_recorded(unknown, *landing, *_nearest_known(pull, intent))
    return Finding([Claim(pull, " ", *series(told, length=2 * _ROOM), "."), *_caveats(pull, intent)])


def _nearest_known(pull: PullRequest, intent: Intent) -> list[Line]:
    if intent is Intent.FILES and pull.changed_files:
        count = pull.changed_files
        return [Claim(f"It only gives their number: {count.value}", cite(pull, "size", count), ".")]
    return []


def _caveats(pull: PullRequest, intent: Intent) -> list[Line]:
    if intent is Intent.CLOSED_AT and pull.outcome is Outcome.MERGED:
        return outcomes.outcome_line(pull)
    if intent is Intent.CLOSED_AT and not pull.closed_by:
        return [Note("The data doesn't say who closed it.")]
    if intent in (Intent.LABELS, Intent.FILES) and intent.value not in pull.complete:
        return [Note(f"The dump may not show all of its {intent.value}.")]
    return []
