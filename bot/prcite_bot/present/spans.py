"""The PRs between two versions, or the reason that they cannot be told."""

from collections.abc import Collection
from typing import NamedTuple

from prcite_bot.plan.spans import LATEST, Span, tags_named
from prcite_bot.present.model import Answer, Line, Note, Status
from prcite_bot.present.phrasing import on_day, series, short
from prcite_bot.present.releases import NEEDS_A_CLONE
from prcite_bot.present.wording import plural
from prcite_index.model.record import Outcome
from prcite_index.model.tags import Tag
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import StoredHistory, histories
from prcite_index.store.sql import Filter
from prcite_index.store.terms import Term


class Between(NamedTuple):
    ids: list[int]
    words: str  # to follow "PRs"
    stop: Tag
    history: StoredHistory
    notes: list[Line]


def resolve(span: Span, repos: Collection[str], catalog: Catalog) -> Between | Answer:
    cloned = [history for history in histories(catalog) if not repos or history.repo_key in repos]
    if not cloned:
        return Answer(Status.NOT_RECORDED, (Note("The data doesn't say which PRs a release holds."), NEEDS_A_CLONE))
    ends = [end for end in span if end]
    fitting = [history for history in cloned if all(tags_named(end, history) for end in ends)]
    if not fitting:
        return _untagged(cloned[0], ends) if len({history.repo_key for history in cloned}) == 1 else _nowhere(ends)
    if len(names := dict.fromkeys(history.name for history in fitting)) > 1:
        choices = series([[short(name)] for name in names])
        return Answer(Status.AMBIGUOUS, (Note("That fits ", *choices, ". Ask again with the repository's name."),))
    return _between(span, next((history for history in fitting if not history.summary.is_shallow), fitting[0]))


def on_trunk(wanted: Filter, catalog: Catalog) -> Between | None:
    """What touched a file last is not a backport to an old branch. None if the newest PR is none."""
    terms = {condition.term for condition in wanted.conditions}
    if Term.PATH not in terms or Term.BASE in terms or wanted.outcomes != {Outcome.MERGED}:
        return None
    for newest in catalog.listing(wanted, "merged_at", False, 1):
        history = next((history for history in histories(catalog) if history.is_of(newest.pull)), None)
        if history and newest.id in (aside := set(history.pulls_off_trunk())):
            ids, trunk = [pull_id for pull_id in catalog.ids(wanted) if pull_id not in aside], history.tags.trunk
            return Between(ids, f"on {short(trunk.name)}", trunk, history, []) if ids else None
    return None


def _between(span: Span, history: StoredHistory) -> Between | Answer:
    tags = history.tags
    named = [tags_named(end, history) if end else [] for end in span]
    # "Since 1.2" starts at 1.2.0, and "in 1.2.x" takes in the whole series.
    stop = named[1][-1 if (span.stop or "").lower().endswith(".x") else 0] if named[1] else tags.trunk
    start = named[0][0] if named[0] else tags.before(named[1][0])
    if start and start.version and stop.version and start.version.order > stop.version.order:
        start, stop = stop, start
    if history.summary.is_shallow and not (start and history.reaches(stop, start)):
        first = f"I can't tell what {short(stop.name)} added: the clone is shallow, and may lack some of its commits."
        return Answer(Status.NOT_RECORDED, (Note(first),), as_of=history.summary.as_of)
    ids, unnamed = history.pulls_between(start.bit if start else 0, stop.bit)
    where = f"{'on' if stop in tags.branches else 'in'} {short(stop.name)}"
    where += "" if span.start else f" (tagged{on_day(stop.at)})"
    words = f"{where} and not in {short(start.name)}" if start else f"{where}, the first release"
    notes: list[Line] = [Note(f"Besides, {plural(unnamed, 'commit')} there name{'s' * (unnamed == 1)} no PR.")]
    return Between(ids, words, stop, history, notes if unnamed else [])


def _untagged(history: StoredHistory, ends: list[str]) -> Answer:
    missing = next(end for end in ends if not tags_named(end, history))
    latest = history.tags.latest(history.tags.families()[0])
    lacks = "no release tags" if missing == LATEST else f"no tag {short(missing)}"
    known = [Note(f"Its latest release is {short(latest.name)}.")] if latest else []
    lines = (Note(f"The clone of {short(history.name)} has {lacks}."), *known)
    return Answer(Status.NO_MATCH, lines, as_of=history.summary.as_of)


def _nowhere(ends: list[str]) -> Answer:
    return Answer(Status.NO_MATCH, (Note("No clone has ", *series([[short(end)] for end in ends]), "."),))
