"""A filter in words, and all that the asker should know of how it was applied."""

from datetime import date, timedelta

from prcite_bot.plan.people import ROLES
from prcite_bot.plan.tallies import Tally
from prcite_bot.present.model import Line, Note
from prcite_bot.present.phrasing import short
from prcite_bot.present.wording import plural
from prcite_index.model.record import Outcome
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Filter, Period
from prcite_index.store.terms import Term

VERBS = {"created_at": "opened", "merged_at": "merged", "closed_at": "closed"}

_CONDITIONS = {
    Term.AUTHOR: "by", Term.MERGER: "merged by", Term.REVIEWER: "reviewed by", Term.APPROVER: "approved by",
    Term.COMMENTER: "commented on by", Term.ASSIGNEE: "assigned to", Term.LABEL: "labelled",
    Term.MILESTONE: "in the milestone", Term.BASE: "targeting", Term.PATH: "touching",
}  # fmt: skip
_OUTCOMES = {
    frozenset({Outcome.OPEN, Outcome.DRAFT}): "open",
    frozenset({Outcome.OPEN}): "open, non-draft",
    frozenset({Outcome.CLOSED}): "closed",
    frozenset({Outcome.OPEN, Outcome.DRAFT, Outcome.CLOSED}): "open or closed",
}
_LACKS = {
    "author": "the author", "merged_by": "who merged", "reviews": "the reviews", "comments": "the comments",
    "assignees": "the assignees", "labels": "the labels", "milestone": "the milestone", "base_branch": "the branch",
    "additions": "the size", "files": "the files", "state": "the state", "created_at": "the date opened",
    "merged_at": "the date merged", "closed_at": "the date closed",
}  # fmt: skip


def restate(tally: Tally, total: int, catalog: Catalog, versions: str = "") -> str:
    wanted = tally.filter
    state = _OUTCOMES.get(wanted.outcomes) or " or ".join(sorted(wanted.outcomes))
    conditions = sorted(wanted.conditions, key=lambda condition: list(_CONDITIONS).index(condition.term))
    after = [f"in {repo.name}" for repo in catalog.repositories() if repo.key in wanted.repos]
    after += [f"{'not ' * negated}{_CONDITIONS[term]} {' or '.join(values)}" for term, values, negated in conditions]
    after += [versions] if versions else []
    after += [f"{VERBS[period.field]} {_stretch(period)}" for period in wanted.periods]
    after += [f'that mention{"s" * (total == 1)} "{" ".join(tally.topic)}"'] if tally.topic else []
    if Outcome.CLOSED in wanted.outcomes and Outcome.MERGED not in wanted.outcomes:
        after.append("with no merge recorded")
    before = [state] if state and not any(phrase.startswith(f"{state} ") for phrase in after) else []
    return short(" ".join([*before, "PR" if total == 1 else "PRs", *(after or ["in the index"] * (not before))]), 300)


def _stretch(period: Period) -> str:
    start, end = period.start, period.end
    if not start or not end:
        return f"since {start}" if start else f"before {end}"
    last = (date.fromisoformat(end) - timedelta(1)).isoformat()
    if (start, last) == (f"{start[:4]}-01-01", f"{start[:4]}-12-31"):
        return f"in {start[:4]}"
    return f"on {start}" if start == last else f"from {start} to {last}"


def silence(field: str, count: int) -> str:
    if field == "landed":
        return f"the data doesn't say whether {plural(count, 'PR')} landed"
    return f"the data lacks {_LACKS[field]} for {plural(count, 'PR')}"


def caveats(tally: Tally, lacking: dict[str, int], catalog: Catalog) -> list[Line]:
    notes = [f"This may be off: {silence(field, count)}." for field, count in lacking.items()]
    for term, values, _ in tally.filter.conditions:
        known = {value.lower() for value in catalog.known(ROLES if term in ROLES else [term], values)}
        unknown = [value for value in values if value.lower() not in known and term is not Term.PATH]
        if unknown and catalog.tally(term, limit=1):
            notes.append(f"No PR in the data is {_CONDITIONS[term]} {short(' or '.join(unknown))}; check the spelling.")
    if tally.filter.repos and not tally.span and (unplaced := catalog.count(Filter(repos=("",)))):
        notes.append(f"This may be off: the data lacks the repository for {plural(unplaced, 'PR')}.")
    starts = max((period.start or "" for period in tally.filter.periods), default="")
    for repo in catalog.repositories():
        since = (repo.sync.since or "")[:10] if repo.sync else ""
        if starts < since and repo.key in (tally.filter.repos or [repo.key]):
            notes.append(f"This may be off: {repo.name} was synced without the PRs last updated before {since}.")
    if tally.topic:
        notes.append("This is approximate: it goes by the words in titles and descriptions.")
    if tally.ignored:
        notes.append(f"""I didn't understand "{short(" ".join(tally.ignored))}", so I left it out.""")
    return [Note(note) for note in notes]
