"""Answers to "which PR ...?": the best hits with what made them match, or a refusal with guesses."""

from collections.abc import Sequence

from prcite_bot.plan.plans import Context, Refusal, Search
from prcite_bot.present import closing, declining, discussion, lookups, outcomes
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.model import Answer, Claim, Line, Note, Part, Status
from prcite_bot.present.phrasing import quote, short, titled
from prcite_index.model.record import Outcome, PullRequest, Remark, value_of
from prcite_index.query.finding import Found
from prcite_index.search.fusion import Results
from prcite_index.search.passages import Reranker
from prcite_index.search.words import stem, stems_in
from prcite_index.store.catalog import Catalog, Entry

_REMARK_SHARE = 0.6  # of the weight that the same words would have in the description


def present(plan: Search, found: Found, catalog: Catalog, reranker: Reranker) -> Answer:
    if not found.convincing:
        if plan.wanted.doubt > 0.5:
            return declining.refusal(Refusal("chatter"), catalog)
        return declining.no_match([Note("No PR in the data matches that.")], found.entries, catalog.as_of())
    pulls = tuple(entry.pull for entry in found.entries)
    lines = _hit_lines(found, catalog, plan.wanted.attempts)
    if plan.asks:
        finding = lookups.find_out(pulls[0], plan.asks, catalog, reranker, is_offered=True)
        best = Claim("That is the best match for your words: ", *_with_outcome(pulls[0]), ".")
        lines = [*finding.lines, best] if finding.status is Status.ANSWERED else [*lines, *finding.lines[:1]]
    more = 0 if plan.asks or len(found.entries) == found.convincing else found.convincing
    shown = Context(tuple(entry.key for entry in found.entries[: found.convincing]), more=more)
    as_of = lookups.freshness(pulls[: found.convincing], catalog)
    return Answer(Status.ANSWERED, tuple(lines), pulls, as_of=as_of, context=shown, subject=pulls[0], sure=True)


def further(entries: list[Entry], has_more: bool, skip: int, catalog: Catalog) -> Answer:
    """None of these was convincing, or it would have been in the answer."""
    if not entries:
        return declining.refusal(Refusal("no more"), catalog)
    first = Note("These come next. They match less well, so take them as guesses:")
    return _listing(Status.NO_MATCH, first, entries, skip + len(entries) if has_more else 0, catalog)


def similar(entry: Entry, alike: list[Entry], catalog: Catalog) -> Answer:
    if not alike:
        return Answer(Status.NO_MATCH, (Note("I found no PR like ", entry.pull, "."),))
    return _listing(
        Status.ANSWERED, Claim("The PRs that read most like ", *titled(entry.pull), " are:"), alike, 0, catalog
    )


def _listing(status: Status, first: Line, entries: Sequence[Entry], more: int, catalog: Catalog) -> Answer:
    pulls = tuple(entry.pull for entry in entries)
    lines = [line for pull in pulls for line in (Claim("• ", *_with_outcome(pull)), *aftermath(pull, catalog, also=()))]
    context = Context(tuple(entry.key for entry in entries), choosing=True, more=more)
    return Answer(status, (first, *lines), pulls, as_of=lookups.freshness(pulls, catalog), context=context)


def _hit_lines(found: Found, catalog: Catalog, attempts: bool) -> list[Line]:
    best, *others = (entry.pull for entry in found.entries[: found.convincing])
    lines: list[Line] = [
        Claim("The best match is ", *_with_outcome(best), "."),
        *_why(best, found.results, always=True),
    ]
    lines += aftermath(best, catalog)
    if found.lacks:
        lacked = " or ".join(f'"{short(word, 30)}"' for word in found.lacks)
        lines.append(Note(f"It doesn't mention {lacked}, so check that it is the one you mean."))
    if attempts and best.outcome is Outcome.CLOSED and (reasons := closing.reasons(best)):
        lines.append(Claim("Before it was closed, ", *reasons[0]))
    for pull in others:
        lines += [
            Claim("Also close: ", *_with_outcome(pull), "."),
            *_why(pull, found.results),
            *aftermath(pull, catalog),
        ]
    return lines


def _with_outcome(pull: PullRequest) -> list[Part]:
    return [*titled(pull), *outcomes.which_clause(pull)]


def _why(pull: PullRequest, results: Results, always: bool = False) -> list[Line]:
    """The words that made it match, where they are not the title's."""
    weights = {stem(word): rarity for word, rarity in results.rarities.items()}

    def weight(text: str) -> float:
        return sum(weights[found] for found in stems_in(text) & weights.keys()) if ceiling(text) else 0

    def ceiling(text: str) -> float:
        """A cheap bound on the weight, which spares parsing most of a thread. A stem's last letter may be its own."""
        lowered = text.lower()
        return sum(rarity for found, rarity in weights.items() if (found[:-1] if len(found) > 2 else found) in lowered)

    title = value_of(pull.title) or ""
    titles_stems, best, most = stems_in(title), None, -1.0

    def may_be_better(remark: Remark) -> bool:
        return _REMARK_SHARE * ceiling(remark.body) > most

    for passage in discussion.passages_of(pull, may_be_better):
        merit = weight(passage.text) * (_REMARK_SHARE if passage.remark else 1)
        if merit > most and not stems_in(passage.text) <= titles_stems:
            best, most = passage, merit
    # An error message stands in a code block, which is no passage.
    logged = max(
        (line for line in (value_of(pull.description) or "").split("\n") if "](" not in line), key=weight, default=""
    )
    if pull.description and weight(logged) > 1.3 * max(weight(title), weight(best.text) if best else 0):
        return [Claim("Description: ", quote(pull, "description", logged, pull.description.source, limit=200))]
    if best and (weight(best.text) > weight(title) or (always and not best.remark)):
        return [Claim(*discussion.attributed(pull, best, set(weights), 200))]
    return []
