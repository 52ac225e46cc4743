"""Answers to "which PR ...?": the one that is meant, or else the closest few, or a refusal with guesses."""

from collections.abc import Sequence

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Aspect, Context, Refusal, Search
from prcite_bot.present import closing, declining, issues, lookups, outcomes
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.links import proof
from prcite_bot.present.matches import why_it_matches
from prcite_bot.present.model import Answer, Claim, Line, Note, Part, Status
from prcite_bot.present.phrasing import cite, short, titled
from prcite_bot.present.purpose import explained
from prcite_bot.present.restating import describe
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.expr import EVERY_PULL, Expr
from prcite_index.query.finding import LISTED, Found
from prcite_index.query.leads import Lead
from prcite_index.query.links import links_from
from prcite_index.search.passages import Reranker
from prcite_index.search.ranking import Seeks
from prcite_index.store.catalog import Catalog, Entry

_TITLE_LENGTH = 100
_TITLED = 0.8  # of the words
_MOST_EARLIER = 2
_BEFORE = {Kind.SUCCESSOR: "It superseded ", Kind.RELAND: "It relanded "}
_TOLD_WITH_A_GUESS = (Intent.AUTHOR, Intent.MERGED_AT, Intent.STATUS, Intent.NAME, Intent.LINK)


def present(plan: Search, found: Found, catalog: Catalog, reranker: Reranker) -> Answer:
    if not found.convincing:
        return _nothing(plan, found, catalog)
    shown = found.leads[: found.convincing]
    lines = _the_one(plan, found, catalog, reranker) if found.is_sure else _the_closest(plan, found, catalog, reranker)
    if plan.wanted.where != EVERY_PULL and not found.breaks_filter:
        lines.append(Note(f"I looked among the {describe(plan.wanted.where)}."))
    # Where the answer is an issue with no fix, no PR may pass for it.
    pulls = [] if found.is_sure and not shown[0].entry else [entry.pull for entry in found.entries[:LISTED]]
    named = [lead.entry or lead.matched for lead in shown]
    offered = sum(bool(lead.entry) for lead in shown)
    return Answer(
        Status.ANSWERED,
        tuple(lines),
        tuple(pulls),
        as_of=lookups.freshness([entry.pull for entry in named], catalog),
        context=Context(tuple(entry.key for entry in named), more=0 if plan.asks or len(pulls) <= offered else offered),
        subject=named[0].pull if found.is_sure else None,
        sure=found.is_sure,
    )


def _nothing(plan: Search, found: Found, catalog: Catalog) -> Answer:
    if plan.wanted.doubt > 0.5:
        return declining.refusal(Refusal("chatter"), catalog)
    what = "PR or issue" if catalog.issues.size() else "PR"
    return declining.no_match([Note(f"No {what} in the data matches that.")], found.entries[:LISTED], catalog.as_of())


def _the_one(plan: Search, found: Found, catalog: Catalog, reranker: Reranker) -> list[Line]:
    lead = found.leads[0]
    if lead.fate and _is_told_by_issue(lead, plan):
        first = Claim("That is known: ", *_lead_parts(lead, plan, catalog), ".")
        return [first, *why_it_matches(lead.fate.issue, found.results, True), *issues.grounds(lead.fate, catalog)]
    assert lead.entry
    pull = lead.entry.pull
    named = Claim("That is ", *_lead_parts(lead, plan, catalog), ".")
    if plan.asks == (Aspect(Intent.AUTHOR),) and pull.author:
        author = short(pull.author.value, 45), cite(pull, "author", pull.author)
        named = Claim(*author, ", in ", *_with_outcome(pull), ".")
    elif plan.asks:
        finding = lookups.find_out(pull, lookups.with_verdicts(plan.asks, lead.entry, catalog), catalog, reranker, True)
        told, *rest = finding.lines
        if finding.status is Status.ANSWERED:
            return [told, Claim("I took that to be ", *titled(pull), "."), *rest, *_gaps(found)]
        return [named, told, *_gaps(found)]
    story = [*_earlier(pull, found.earlier, catalog), *aftermath(pull, catalog), *_why_closed(pull, plan)]
    return [named, *_gist(pull, found), *story, *_gaps(found)]


def _gist(pull: PullRequest, found: Found) -> list[Line]:
    """Where the title has the words, what the PR is for says more than where else they stand."""
    is_titled = found.signs["in_title"] >= _TITLED and not pull.is_issue and not found.signs["verbatim"]
    return (is_titled and explained(pull)[:1]) or why_it_matches(pull, found.results, always=True)


def _the_closest(plan: Search, found: Found, catalog: Catalog, reranker: Reranker) -> list[Line]:
    best, *others = found.leads[: found.convincing]
    opening = "I'm not sure which you mean. The closest is " if others else "I'm not sure that this is it: "
    if found.breaks_filter:
        opening = f"None of the {short(describe(plan.wanted.where))} comes close. Of the others, the closest is "
    lines: list[Line] = [Claim(opening, *_lead_parts(best, plan, catalog), ".")]
    asks = [ask for ask in plan.asks if not (isinstance(ask, Aspect) and ask.intent in _TOLD_WITH_A_GUESS)]
    if asks and best.entry:
        pull, asked = best.entry.pull, lookups.with_verdicts(asks, best.entry, catalog)
        first, *_ = lookups.find_out(pull, asked, catalog, reranker, is_offered=False).lines
        lines.append(type(first)("If you mean ", pull, ": ", *first.parts))
    else:
        told = best.issue if best.issue and _is_told_by_issue(best, plan) else best.entry or best.matched
        lines += _gist(told.pull, found)
    lines += _afterwards(best, catalog) + _gaps(found) + (_why_closed(best.entry.pull, plan) if best.entry else [])
    for lead in others:
        lines += [Claim("Also close: ", *_lead_parts(lead, plan, catalog), "."), *_afterwards(lead, catalog)]
    return lines


def _is_told_by_issue(lead: Lead, plan: Search) -> bool:
    """Someone with a symptom wants to know how its report stands. Someone who asks for a change wants the PR."""
    is_of_a_change = plan.asks or plan.wanted.seeks in (Seeks.ADDITION, Seeks.REMOVAL)
    return plan.wanted.of_issues or not (lead.entry and is_of_a_change)


def _lead_parts(lead: Lead, plan: Search, catalog: Catalog) -> list[Part]:
    if lead.fate and _is_told_by_issue(lead, plan):
        return ["issue ", *titled(lead.fate.issue, _TITLE_LENGTH), ", which ", *issues.predicate(lead.fate, catalog)]
    assert lead.entry
    pull = lead.entry.pull
    wants_author = any(isinstance(ask, Aspect) and ask.intent is Intent.AUTHOR for ask in plan.asks)
    by: list[Part] = []
    if wants_author and pull.author:
        by = [f" by {short(pull.author.value, 45)}", cite(pull, "author", pull.author)]
    return [*titled(pull), *by, *outcomes.which_clause(pull)]


def _afterwards(lead: Lead, catalog: Catalog) -> list[Line]:
    return aftermath(lead.entry.pull, catalog) if lead.entry else []


def _gaps(found: Found) -> list[Line]:
    lacked = " or ".join(f'"{short(word, 30)}"' for word in found.lacks)
    return [Note(f"It doesn't mention {lacked}, so check that it is the one you mean.")] if lacked else []


def _why_closed(pull: PullRequest, plan: Search) -> list[Line]:
    is_given_up = plan.wanted.seeks in (Seeks.ATTEMPT, Seeks.ONGOING) and pull.outcome is Outcome.CLOSED
    return [Claim("Before it was closed, ", *reason) for reason in closing.reasons(pull)[:1]] if is_given_up else []


def _earlier(pull: PullRequest, alike: list[Entry], catalog: Catalog) -> list[Line]:
    """The attempts that it is said to replace. Where nobody said so, the line claims no more than their titles do."""
    lines: dict[int, Line] = {}
    for link in links_from(pull, catalog, _BEFORE):
        if link.subject and link.landed and link.subject.number not in lines:
            other, *title = titled(link.subject, _TITLE_LENGTH)
            told = [other, proof(link), *title, *outcomes.which_clause(link.subject)]
            lines[link.subject.number] = Claim(_BEFORE[link.kind], *told, ".")
    for entry in alike:
        lines.setdefault(entry.pull.number, Claim("Earlier, on the same subject: ", *_with_outcome(entry.pull), "."))
    return list(lines.values())[:_MOST_EARLIER]


def further(entries: list[Entry], has_more: bool, skip: int, catalog: Catalog) -> Answer:
    """None of these was convincing, or it would have been in the answer."""
    if not entries:
        return declining.refusal(Refusal("no more"), catalog)
    first = Note("These come next. They match less well, so take them as guesses:")
    return _listing(Status.NO_MATCH, first, entries, skip + len(entries) if has_more else 0, catalog)


def similar(entry: Entry, where: Expr, alike: list[Entry], catalog: Catalog) -> Answer:
    which = "PRs" if where == EVERY_PULL else describe(where)
    like = "like issue " if entry.pull.is_issue else "like "
    if not alike:
        return Answer(Status.NO_MATCH, (Note(f"I found no {which} {like}", entry.pull, "."),))
    first = Claim(f"The {which} that read most {like}", *titled(entry.pull), " are:")
    return _listing(Status.ANSWERED, first, alike, 0, catalog)


def _listing(status: Status, first: Line, entries: Sequence[Entry], more: int, catalog: Catalog) -> Answer:
    pulls = tuple(entry.pull for entry in entries)
    lines = [line for pull in pulls for line in (Claim("• ", *_with_outcome(pull)), *aftermath(pull, catalog, also=()))]
    context = Context(tuple(entry.key for entry in entries), choosing=True, more=more)
    return Answer(status, (first, *lines), pulls, as_of=lookups.freshness(pulls, catalog), context=context)


def _with_outcome(pull: PullRequest) -> list[Part]:
    return [*titled(pull), *outcomes.which_clause(pull)]
