"""Counts, lists and rankings, exact, from SQL. Their evidence is the filter, restated."""

from dataclasses import replace
from datetime import date, timedelta

from prcite_bot.answer.model import Answer, Claim, Line, Note, Part, Status
from prcite_bot.answer.phrasing import cite, on_day, plural, series, short, titled
from prcite_bot.answer.searching import with_outcome
from prcite_bot.understand.intents import Intent
from prcite_bot.understand.question import Context
from prcite_bot.understand.tallies import Tally, time_field
from prcite_index.record import Outcome, PullRequest
from prcite_index.store.catalog import Catalog
from prcite_index.store.filters import Filter, Period
from prcite_index.store.terms import TERM_FIELDS, Term

_LISTED, _MOST_LISTED, _RANKED = 5, 10, 5
_CONDITIONS = {
    Term.AUTHOR: "by", Term.MERGER: "merged by", Term.REVIEWER: "reviewed by", Term.APPROVER: "approved by",
    Term.COMMENTER: "commented on by", Term.ASSIGNEE: "assigned to", Term.LABEL: "labelled",
    Term.MILESTONE: "in the milestone", Term.BASE: "targeting", Term.PATH: "touching",
}  # fmt: skip
_LEADS = {
    Term.AUTHOR: "opened", Term.MERGER: "merged", Term.REVIEWER: "reviewed", Term.APPROVER: "approved",
    Term.COMMENTER: "commented on", Term.LABEL: "is on", Term.MILESTONE: "holds", Term.PATH: "is touched by",
}  # fmt: skip
_OUTCOMES = {
    frozenset({Outcome.OPEN, Outcome.DRAFT}): "open",
    frozenset({Outcome.OPEN}): "open, non-draft",
    frozenset({Outcome.CLOSED}): "closed, unmerged",
    frozenset({Outcome.OPEN, Outcome.DRAFT, Outcome.CLOSED}): "unmerged",
}
_VERBS = {"created_at": "opened", "merged_at": "merged", "closed_at": "closed"}
_LACKS = {
    "author": "who opened them", "merged_by": "who merged them", "reviews": "who reviewed them", "comments": "who commented",
    "assignees": "who is assigned", "labels": "their labels", "milestone": "their milestone", "base_branch": "their branch",
    "files": "their files", "state": "their state", "landed": "whether they landed", "created_at": "when they were opened",
    "merged_at": "when they were merged", "closed_at": "when they were closed",
}  # fmt: skip


def answer_tally(tally: Tally, intent: Intent, catalog: Catalog) -> Answer:
    wanted = replace(tally.filter, ids=tuple(catalog.holding(tally.topic))) if tally.topic else tally.filter
    total = catalog.count(wanted)
    fields = [clause.needs for clause in wanted.clauses() if clause.needs]
    fields += [TERM_FIELDS[tally.ranked]] if intent is Intent.RANKING else []
    lacking = {field: count for field in dict.fromkeys(fields) if (count := catalog.lacking(field, wanted))}
    notes = _caveats(tally, wanted, lacking, catalog)
    as_of = (
        max(
            (repo.as_of or "" for repo in catalog.repositories() if not wanted.repos or repo.key in wanted.repos),
            default="",
        )
        or None
    )
    what = restate(tally, total, catalog)
    leaders = (
        catalog.tally(tally.ranked, wanted, limit=max(tally.limit or 0, _RANKED)) if intent is Intent.RANKING else []
    )
    if lacking and (not total or (intent is Intent.RANKING and not leaders)):
        field, count = max(lacking.items(), key=lambda item: item[1])
        # Where most PRs carry the field, none is a real answer, if a qualified one.
        if intent is Intent.RANKING or count >= catalog.count(Filter(wanted.repos)) / 2 or field == "landed":
            first = Note(f"I can't tell: for {plural(count, 'PR')} the data doesn't say {_LACKS[field]}.")
            rest = (
                []
                if total
                else [Note(f"Among the others there are no {what}.")] * (count < catalog.count(Filter(wanted.repos)))
            )
            return Answer(
                Status.NOT_RECORDED, (first, *rest, *_caveats(tally, wanted, {}, catalog)), total=total, as_of=as_of
            )

    by = wanted.periods[0].field if wanted.periods else time_field(wanted.outcomes)
    limit = {
        Intent.LIST: min(tally.limit or _LISTED, _MOST_LISTED),
        Intent.LATEST: min(tally.limit or 1, _MOST_LISTED),
    }.get(intent, 0)
    entries = catalog.listing(wanted, by, tally.oldest, limit) if limit else []
    pulls = [entry.pull for entry in entries]
    about = "About " if tally.topic and total else ""
    lines: list[Line]
    if leaders:
        lines = _ranking(tally.ranked, leaders, f"{total:,} {what}")
    elif intent is Intent.LATEST and len(pulls) == 1:
        which = (
            f"The {'oldest' if tally.oldest else 'newest'} of the {total:,} {what}" if total > 1 else f"The only {what}"
        )
        lines = [Claim(f"{short(which, 170)} is ", *titled(pulls[0]), *_when(pulls[0], by), ".")]
    else:
        shown = (
            f"; the {len(pulls)} {'oldest' if tally.oldest else 'newest'}:"
            if 0 < len(pulls) < total
            else ":"
            if pulls
            else "."
        )
        lines = [Note(f"There {'is' if total == 1 else 'are'} {about.lower()}{total:,} {what}{shown}")]
        lines += [Claim("• ", *with_outcome(pull)) for pull in pulls]
    context = Context(pulls=tuple(entry.key for entry in entries))
    return Answer(Status.ANSWERED, (*lines, *notes), tuple(pulls), total, as_of, context)


def _when(pull: PullRequest, by: str) -> list[Part]:
    time = getattr(pull, by)
    return [f", {_VERBS[by]}{on_day(time.value)}", cite(pull, by, time)] if time else []  # type: ignore[arg-type]


def _ranking(term: Term, leaders: list[tuple[str, int]], among: str) -> list[Line]:
    most = leaders[0][1]
    tied = [[short(name, 45)] for name, count in leaders if count == most]
    each = " each" if len(tied) > 1 else ""
    first = Note(
        *series(tied, 100), f" {_LEADS[term]} the most{each and ','} ({most:,}{each}) of the {short(among, 230)}."
    )
    rest = [[f"{short(name, 45)} ({count:,})"] for name, count in leaders if count < most]
    return [first, *([Note("Then come ", *series(rest, 600), ".")] if rest else [])]


def restate(tally: Tally, total: int, catalog: Catalog) -> str:
    wanted = tally.filter
    state = _OUTCOMES.get(wanted.outcomes) or " or ".join(sorted(wanted.outcomes))
    noun = "PR" if total == 1 else "PRs"
    words = [] if wanted.periods and _VERBS[wanted.periods[0].field] == state else [state]
    words.append(noun)
    words += [f"in {repo.name}" for repo in catalog.repositories() if repo.key in wanted.repos]
    words += [
        f"{'not ' * negated}{_CONDITIONS[term]} {' or '.join(values)}" for term, values, negated in wanted.conditions
    ]
    words += [f"{_VERBS[period.field]} {_stretch(period)}" for period in wanted.periods]
    words += [f'that mention{"s" * (total == 1)} "{" ".join(tally.topic)}"'] if tally.topic else []
    return short(" ".join(filter(None, words)) if words != ["", noun] else f"{noun} in the index", 300)


def _stretch(period: Period) -> str:
    start, end = period.start, period.end
    if not start or not end:
        return f"since {start}" if start else f"before {end}"
    last = (date.fromisoformat(end) - timedelta(1)).isoformat()
    if (start, last) == (f"{start[:4]}-01-01", f"{start[:4]}-12-31"):
        return f"in {start[:4]}"
    return f"on {start}" if start == last else f"from {start} to {last}"


def _caveats(tally: Tally, wanted: Filter, lacking: dict[str, int], catalog: Catalog) -> list[Line]:
    notes = [
        f"For {plural(count, 'PR')} the data doesn't say {_LACKS[field]}, so that is left out."
        for field, count in lacking.items()
    ]
    for term, values, _ in wanted.conditions:
        known = {value.lower() for value in catalog.known([term], values)}
        unknown = [value for value in values if value.lower() not in known and term is not Term.PATH]
        notes += [f"No PR in the data is {_CONDITIONS[term]} {short(value)}; check the spelling." for value in unknown]
    if tally.topic:
        notes.append("This is approximate: it goes by the words in titles and descriptions.")
    if tally.ignored:
        notes.append(f"""I didn't understand "{short(" ".join(tally.ignored))}", so I left it out.""")
    return [Note(note) for note in notes]
