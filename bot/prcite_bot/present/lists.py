"""A query's result as an answer. The evidence for a count is its filter, restated."""

from dataclasses import replace

from prcite_bot.plan.plans import Context
from prcite_bot.present import commits, figures, outcomes, queue, restating
from prcite_bot.present.model import Answer, Claim, Line, Note, Part, Status
from prcite_bot.present.phrasing import cite, evidence, on_day, series, short, titled
from prcite_bot.present.releases import NEEDS_A_CLONE
from prcite_bot.present.wording import plural
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query import syntax
from prcite_index.query.execute import Result
from prcite_index.query.expr import Between, Has, Is, conjuncts
from prcite_index.query.fields import FIELDS, ISSUE, Type
from prcite_index.query.spans import LATEST, UnknownSpan
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import is_within

_OF_ONE_STATE = (Has("is:open"), Has("is:merged"), Has("is:ready"), Has("is:waiting-on-author"))
# The highest first, and then the lowest.
_EXTREMES = {
    "size": ("largest", "smallest"),
    "comments": ("most discussed", "least discussed"),
    "idle": ("longest idle", "least idle"),
    "age": ("oldest", "newest"),
    "updated": ("most recently updated", "least recently updated"),
    "current-acks": ("with the most ACKs on the latest push", "with the fewest ACKs on the latest push"),
    "time-to-merge": ("slowest to merge", "quickest to merge"),
    "time-to-close": ("slowest to be closed", "quickest to be closed"),
    "time-to-response": ("slowest to be answered", "quickest to be answered"),
}


def present(result: Result, catalog: Catalog) -> Answer:
    query = result.query
    what = restating.describe(query.where, result.total, result.spans)
    noun = restating.noun_of(query.where)
    if result.blind_to == ISSUE.field:
        return Answer(Status.NOT_RECORDED, (Note("I can't tell: the data holds no issues for that, only PRs."),))
    if result.is_too_early:
        first = Note(f"I can't tell about {what}: the data ends before then.")
        return Answer(Status.NOT_RECORDED, (first,), as_of=result.as_of, is_dated=True)
    if result.blind_to:
        first = Note(f"I can't tell: {restating.silence(result.blind_to, result.lacking[result.blind_to], noun)}.")
        return Answer(Status.NOT_RECORDED, (first, *restating.rebuild_note(result)), as_of=result.as_of)
    has_figure = result.groups or result.value is not None
    answer = figures.present(result, what) if has_figure else _listed(result, what, catalog)
    if query.by and result.total and not has_figure:  # a bare count would pass for the ranking
        none = Note(f"The data holds no {FIELDS[query.by].noun} for the {result.total:,} {what}.")
        answer = replace(answer, lines=(none,))
    strangers = [Note(restating.no_such(stranger)) for stranger in result.strangers[:3]]
    lines = (*strangers, *answer.lines, *restating.caveats(result))
    if ISSUE in conjuncts(query.where):  # a total is always of PRs
        value = answer.value if has_figure else result.total
        answer = replace(answer, total=None, issue_total=result.total, value=value)
    return replace(answer, lines=lines, as_of=result.as_of, query=syntax.show(query))


def not_of_issues(key: str) -> Answer:
    """`key` is of a field that only PRs have."""
    field = FIELDS[key]
    lacked = f"is {field.says}" if field.type is Type.FLAG else f"can be chosen by its {field.noun}"
    first = Note(f"I can't tell: only a PR {lacked}, and this asks for issues.")
    others = Note("Issues go by state, close reason, linked PR, author, assignee, label, milestone, words and dates.")
    return Answer(Status.UNSUPPORTED, (first, others))


def _listed(result: Result, what: str, catalog: Catalog) -> Answer:
    query, total = result.query, result.total
    pulls, shown = tuple(entry.pull for entry in result.entries), query.skip + len(result.entries)
    extreme = extremes_of(result.order)[query.ascending]
    lines: list[Line]
    if query.limit == 1 and pulls and not query.skip:
        which = (
            f"the {'one ' if extreme.startswith('with') else ''}{extreme} of the {total:,} {what}"
            if total > 1
            else f"the only {what}"
        )
        proofs, later = _proofs(pulls[0], result, catalog)
        parts = [pulls[0], *proofs, *titled(pulls[0], 100)[1:], f" is {short(which, 170)}"]
        details = _details(pulls[0], result, catalog)
        lines = [Claim(*parts, *([": ", *details] if details else []), "."), *later]
    else:
        part = f"from the {extreme}, {query.skip + 1} to {shown}" if query.skip else f"the {shown} {extreme}"
        ending = f"; {part}:" if 0 < len(pulls) < total else ":" if pulls else "."
        amount = f"{'About ' if total and _has_topic(result) else ''}{total:,}"
        proofs = _proofs(pulls[0], result, catalog)[0] if pulls else []
        opening = _whether(result, amount) if query.is_polar and not query.skip else amount
        lines = [Note(f"{opening} {what}", *proofs, ending), *(_item(pull, result, catalog) for pull in pulls)]
    context = Context(tuple(entry.key for entry in result.entries), more=shown if pulls and shown < total else 0)
    return Answer(Status.ANSWERED, tuple(lines), pulls, total, context=context)


def extremes_of(key: str) -> tuple[str, str]:
    field = FIELDS[key]
    if field.type is Type.NUMBER:
        return _EXTREMES.get(key, (f"with the most {field.unit}s", f"with the fewest {field.unit}s"))
    if field.type is Type.DATE:
        return _EXTREMES.get(key, ("newest", "oldest"))
    return f"newest, those {restating.phrase(Has(key))} first", f"newest, those {restating.phrase(Has(key))} last"


def _whether(result: Result, amount: str) -> str:
    fewest, most = result.query.expected
    verdict = "Yes" if (fewest or 0) <= result.total <= (result.total if most is None else most) else "No"
    if not result.total:
        return f"{verdict}, the data shows 0"
    return f"{verdict}, there {'is' if result.total == 1 else 'are'} {amount.lower()}"


def _has_topic(result: Result) -> bool:
    return any(isinstance(part, Is) and part.field == "about" for part in conjuncts(result.query.where))


def _item(pull: PullRequest, result: Result, catalog: Catalog) -> Line:
    details = _details(pull, result, catalog)
    return Claim("• ", *titled(pull, 100), *([" ", *details] if details else []))


def _details(pull: PullRequest, result: Result, catalog: Catalog) -> list[Part]:
    """What helps to choose: who wrote it, what it was sorted by, and its state unless the filter fixes that."""
    parts = conjuncts(result.query.where)
    told: list[list[Part]] = []
    if pull.author and (
        result.query.limit == 1 or not any(isinstance(part, Is) and part.field == "author" for part in parts)
    ):
        told.append([f"by {short(pull.author.value, 40)}", cite(pull, "author", pull.author)])
    keys = [result.order, *(part.field for part in parts if getattr(part, "field", "") in ("size", "comments", "idle"))]  # type: ignore[union-attr]
    told += filter(None, (_measured(pull, key) for key in dict.fromkeys(keys)))
    asked = [result.order, *(part.field for part in parts if isinstance(part, Has | Between))]
    reasons = (queue.reason(pull, key, catalog) for key in dict.fromkeys(asked))
    told += {reason[0]: reason for reason in reasons if reason}.values()
    is_fixed = any(part in parts for part in _OF_ONE_STATE) or result.order in ("merged", "closed")
    is_a_surprise = pull.outcome is Outcome.DRAFT and Has("is:draft") not in parts
    if pull.state and pull.outcome and (is_a_surprise or not is_fixed):
        told.append(outcomes.in_a_word(pull))
    return [part for at, item in enumerate(told) for part in (*([", "] if at else []), *item)]


def _measured(pull: PullRequest, key: str) -> list[Part]:
    field = FIELDS[key]
    if key == "size" and pull.additions and pull.deletions:
        added, removed = (cite(pull, "size", fact) for fact in (pull.additions, pull.deletions))
        return [f"+{pull.additions.value}", added, f" −{pull.deletions.value}", removed, " lines"]
    if key == "comments":
        return [plural(len(pull.comments) + len(pull.code_comments), "comment")]
    if field.type not in (Type.DATE, Type.NUMBER) or not (fact := getattr(pull, field.record, None)):
        return []
    dated = next((row for row in FIELDS.values() if row.record == field.record and row.type is Type.DATE), None)
    words = dated.says.format("").strip() + on_day(fact.value) if dated else plural(fact.value, field.unit)
    return [words, cite(pull, field.cited_as, fact)]


def _proofs(pull: PullRequest, result: Result, catalog: Catalog) -> tuple[list[Part], list[Line]]:
    """Cite the file and the tag that the first PR is listed for."""
    query = result.query
    paths = [part.value for part in conjuncts(query.where) if isinstance(part, Is) and part.field == "path"]
    touched = [(path, file) for path in paths for file in pull.files if is_within(file.value, path)][:1]
    proofs: list[Part] = [cite(pull, "files", file) for _, file in touched]
    for span in result.spans.values():
        if span.stop.version:
            proofs.append(evidence(pull, "release", span.stop.name, span.history.summary.source))
    is_last = touched and result.order == "merged" and not (query.ascending or result.spans)
    return proofs, commits.later_pushes(pull, touched[0][0], catalog) if is_last else []


def unknown_span(error: UnknownSpan) -> Answer:
    if error.cause == "no clone":
        return Answer(Status.NOT_RECORDED, (Note("The data doesn't say which PRs a release holds."), NEEDS_A_CLONE))
    clone, name = error.clones[0], short(error.names[0])
    clones = series([[short(name)] for name in dict.fromkeys(history.name for history in error.clones)])
    if error.cause == "several":
        return Answer(Status.AMBIGUOUS, (Note("That fits ", *clones, ". Ask again with the repository's name."),))
    if error.cause == "shallow":
        first = Note(f"I can't tell what {name} added: the clone is shallow, and may lack some of its commits.")
        return Answer(Status.NOT_RECORDED, (first,), as_of=clone.summary.as_of)
    if len({history.repo_key for history in error.clones}) > 1:
        return Answer(Status.NO_MATCH, (Note(f"No clone has {name}."),))
    latest = clone.tags.latest(clone.tags.families()[0])
    lacks = "no release tags" if name == LATEST else f"no tag {name}"
    known = [Note(f"Its latest release is {short(latest.name)}.")] if latest else []
    lines = (Note(f"The clone of {short(clone.name)} has {lacks}."), *known)
    return Answer(Status.NO_MATCH, lines, as_of=clone.summary.as_of)
