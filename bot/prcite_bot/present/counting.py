"""Counts, lists and rankings, exact, from SQL. Their evidence is the filter, restated."""

from dataclasses import replace

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.question import Context
from prcite_bot.plan.tallies import ASKER, Tally, is_conditional, time_field
from prcite_bot.present import commits, restating, spans, trends
from prcite_bot.present.declining import refuse
from prcite_bot.present.model import Answer, Chart, Claim, Line, Note, Part, Status
from prcite_bot.present.phrasing import cite, evidence, on_day, series, short, titled
from prcite_bot.present.searching import with_outcome
from prcite_bot.present.wording import plural
from prcite_index.model.record import PullRequest
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import EVERYTHING, Filter, Measure, TimeField, is_within
from prcite_index.store.terms import TERM_FIELDS, Term

_LISTED, _MOST_LISTED = 5, 10
_LEADS = {
    Term.AUTHOR: "opened", Term.MERGER: "merged", Term.REVIEWER: "reviewed", Term.APPROVER: "approved",
    Term.COMMENTER: "commented on", Term.LABEL: "is on", Term.MILESTONE: "holds", Term.PATH: "is touched by",
}  # fmt: skip
_RANKED = {
    Term.AUTHOR: "Top authors", Term.MERGER: "Top mergers", Term.REVIEWER: "Top reviewers",
    Term.APPROVER: "Top approvers", Term.COMMENTER: "Top commenters", Term.LABEL: "Top labels",
    Term.MILESTONE: "Top milestones", Term.PATH: "Most touched files",
}  # fmt: skip
_FILTERS = "I can go by author, reviewer, state, label, branch, milestone, release, path, repository, date and topic."
_FIGURES = 'I can count, list and rank PRs, and count them over time: try "merged PRs per month".'
_EXTREMES = {"size": ("largest", "smallest"), "remarks": ("most discussed", "least discussed")}
_MEASURED_FROM = {"size": "additions", "remarks": "comments"}


def answer_tally(tally: Tally, intent: Intent, catalog: Catalog) -> Answer:
    if any(ASKER in condition.values for condition in tally.filter.conditions):
        return refuse('I don\'t know your GitHub login. Ask again with it in place of "me".', Status.AMBIGUOUS)
    bounded = [period.field for period in tally.filter.periods if period.start and period.end]
    if tally.beyond or len(set(bounded)) < len(bounded):
        what = f'"{short(tally.beyond)}"' if tally.beyond else "two stretches of time at once"
        return Answer(Status.UNSUPPORTED, (Note(f"I can't work out {what}."), Note(_FIGURES)))
    between = spans.resolve(tally.span, tally.filter.repos, catalog) if tally.span else None
    if isinstance(between, Answer):
        return between
    between = between or (spans.on_trunk(tally.filter, catalog) if intent is Intent.LATEST else None)
    wanted = replace(tally.filter, ids=_chosen_ids(tally, between, catalog))
    total, as_of = catalog.count(wanted), between.history.summary.as_of if between else catalog.as_of(wanted.repos)
    what = restating.restate(tally, total, catalog, between.words if between else "")
    dated_by = wanted.periods[0].field if wanted.periods else time_field(wanted.outcomes)
    # The field that the answer itself is read from, besides those that the filter needs.
    asked = TERM_FIELDS[tally.ranked] if intent is Intent.RANKING else _MEASURED_FROM.get(tally.measure or "")
    asked = dated_by if tally.step else asked
    needed = dict.fromkeys(filter(None, [*(clause.needs for clause in wanted.clauses()), asked]))
    lacking = {field: count for field in needed if (count := catalog.lacking(field, wanted))}

    if any(map(is_conditional, tally.ignored)) or (
        tally.ignored and wanted == EVERYTHING and intent is not Intent.RANKING
    ):
        first = Note(f"""I can't filter by "{short(" ".join(tally.ignored))}".""")
        return Answer(Status.UNSUPPORTED, (first, Note(_FILTERS)))
    if any(period.start and as_of and period.start > as_of for period in wanted.periods):
        first = Note(f"I can't tell about {what}: the data ends before then.")
        return Answer(Status.NOT_RECORDED, (first,), total=total, as_of=as_of)
    if blind := _blinding(lacking, asked, total, catalog, wanted):
        first = Note(f"I can't tell: {restating.silence(blind, lacking[blind])}.")
        notes = restating.caveats(tally, {}, catalog)
        return Answer(Status.NOT_RECORDED, (first, *notes), total=total, as_of=as_of)

    if intent is Intent.RANKING and (leaders := catalog.tally(tally.ranked, wanted, max(_limit(tally), _LISTED))):
        chart = Chart("ranking", f"{_RANKED[tally.ranked]} of the {total:,} {what}", tuple(leaders))
        lines = _ranking(tally.ranked, leaders, f"{total:,} {what}")
        answer = Answer(Status.ANSWERED, tuple(lines), total=total, chart=chart if len(leaders) > 1 else None)
    elif tally.step and (found := trends.trend(wanted, dated_by, tally.step, f"{total:,} {what}", catalog)):
        answer = Answer(Status.ANSWERED, tuple(found[0]), total=total, chart=found[1])
    else:
        answer = _listed(replace(tally, filter=wanted), intent, tally.measure or dated_by, total, what, catalog)
        answer = _with_proofs(answer, tally, intent, between, catalog)
    notes = [*restating.caveats(tally, lacking, catalog), *(between.notes if between else ())]
    return replace(answer, lines=(*answer.lines, *notes), as_of=as_of)


def _chosen_ids(tally: Tally, between: spans.Between | None, catalog: Catalog) -> tuple[int, ...] | None:
    """What the clauses of a filter cannot say."""
    sets = [set(catalog.holding(tally.topic))] if tally.topic else []
    sets += [set(between.ids)] if between else []
    return tuple(set.intersection(*sets)) if sets else tally.filter.ids


def _with_proofs(
    answer: Answer, tally: Tally, intent: Intent, between: spans.Between | None, catalog: Catalog
) -> Answer:
    """Cite the tag and the file that the first PR is listed for."""
    if not answer.pulls:
        return answer
    pull, (first, *rest) = answer.pulls[0], answer.lines
    paths = [
        path
        for term, values, negated in tally.filter.conditions
        if term is Term.PATH and not negated
        for path in values
    ]
    touched = [(path, file) for path in paths for file in pull.files if is_within(file.value, path)]
    proofs = [cite(pull, "files", file) for _, file in touched[:1]]
    if between and between.stop.version:
        proofs.append(evidence(pull, "release", between.stop.name, between.history.summary.source))
    if touched and intent is Intent.LATEST and not (tally.oldest or tally.measure or tally.span):
        rest += commits.later_pushes(pull, touched[0][0], catalog)
    return replace(answer, lines=(type(first)(first.parts[0], *proofs, *first.parts[1:]), *rest))


def _limit(tally: Tally, usual: int = _LISTED) -> int:
    return min(tally.limit or usual, _MOST_LISTED)


def _listed(
    tally: Tally, intent: Intent, order: TimeField | Measure, total: int, what: str, catalog: Catalog
) -> Answer:
    limit = {Intent.LIST: _limit(tally), Intent.LATEST: _limit(tally, 1)}.get(intent, 0)
    entries = catalog.listing(tally.filter, order, tally.oldest, limit, tally.skip) if limit else []
    pulls, shown = tuple(entry.pull for entry in entries), tally.skip + len(entries)
    extreme = _EXTREMES.get(order, ("newest", "oldest"))[tally.oldest]
    lines: list[Line]
    if intent is Intent.LATEST and shown == 1:
        which = f"The {extreme} of the {total:,} {what}" if total > 1 else f"The only {what}"
        lines = [Claim(short(which, 160), " is ", *titled(pulls[0], 140), *_measured(pulls[0], order), ".")]
    else:
        amount = f"{'is' if total == 1 else 'are'} {'about ' * bool(tally.topic and total)}{total:,}"
        part = f"from the {extreme}, {tally.skip + 1} to {shown}" if tally.skip else f"the {shown} {extreme}"
        ending = f"; {part}:" if 0 < len(pulls) < total else ":" if pulls else "."
        lines = [Note(f"There {amount} {what}", ending), *(Claim("• ", *with_outcome(pull)) for pull in pulls)]
    context = Context(tuple(entry.key for entry in entries), more=shown if entries and shown < total else 0)
    return Answer(Status.ANSWERED, tuple(lines), pulls, total, context=context)


def _blinding(lacking: dict[str, int], asked: str | None, total: int, catalog: Catalog, wanted: Filter) -> str | None:
    """The field for lack of which "none" would mislead. Where most PRs carry it, a caveat is enough."""
    if asked and total and lacking.get(asked, 0) >= total and not catalog.any_carries(asked, wanted):
        return asked
    half = catalog.count(repos := Filter(wanted.repos)) / 2
    return next((field for field in lacking if not total and catalog.lacking(field, repos) >= half), None)


def _measured(pull: PullRequest, order: TimeField | Measure) -> list[Part]:
    match order:
        case "remarks":
            return [f", with {plural(len(pull.remarks), 'comment')}"]
        case "size" if pull.additions and pull.deletions:
            added, removed = (cite(pull, "size", fact) for fact in (pull.additions, pull.deletions))
            return [
                f", with {pull.additions.value} lines added",
                added,
                f" and {pull.deletions.value} removed",
                removed,
            ]
        case "created_at" | "merged_at" | "closed_at" if time := getattr(pull, order):
            return [f", {restating.VERBS[order]}{on_day(time.value)}", cite(pull, order, time)]
    return []


def _ranking(term: Term, leaders: list[tuple[str, int]], among: str) -> list[Line]:
    most = leaders[0][1]
    tied = [[short(name, 45)] for name, count in leaders if count == most]
    score = f"{most:,}{' each' * (len(tied) > 1)}"
    first = Note(*series(tied, 100), f" {_LEADS[term]} the most ({score}) of the {short(among, 230)}.")
    rest = [[f"{short(name, 45)} ({count:,})"] for name, count in leaders if count < most]
    return [first, *([Note("Then come ", *series(rest, 600), ".")] if rest else [])]
