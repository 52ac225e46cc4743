"""Going on from an answer: the hits after those shown, and the PRs that are like one."""

from collections.abc import Sequence

from msgspec import structs

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.question import Context
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.answerer import dated, newest
from prcite_bot.present.declining import refuse
from prcite_bot.present.model import Answer, Claim, Line, Note, Status
from prcite_bot.present.phrasing import titled
from prcite_bot.present.searching import LISTED, Finder, with_outcome
from prcite_index.model.record import value_of
from prcite_index.model.text import fingerprint
from prcite_index.search.fusion import Searcher
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import texts_of

NO_MORE = "There are no more results to show."

_COMPARED = 400  # characters; beyond them a description's rare words drown its subject


def further_hits(context: Context, finder: Finder, catalog: Catalog) -> Answer:
    """None of these was convincing, or it would have been in the answer."""
    found = finder.find(catalog, context.text, context.intents[0] == Intent.TRIED, 0)
    ranked = list(dict.fromkeys([*(entry.id for entry in found.entries), *(hit.id for hit in found.results.hits)]))
    entries, shown = catalog.by_ids(ranked[context.more : context.more + LISTED]), context.more + LISTED
    if not entries:
        return refuse(NO_MORE, Status.NO_MATCH)
    first = Note("These come next. They match less well, so take them as guesses:")
    return _listing(
        Status.NO_MATCH, first, entries, structs.replace(context, more=shown * (shown < len(ranked))), catalog
    )


def similar(entry: Entry, searcher: Searcher, catalog: Catalog) -> Answer:
    hits = searcher.search(catalog, texts_of(entry.pull).gist[:_COMPARED]).hits if entry.pull.title else []
    # A backport has its original's title, and would only repeat it. The original is the older.
    distinct: dict[str, Entry] = {}
    for other in [entry, *catalog.by_ids([hit.id for hit in hits])]:
        title = fingerprint(value_of(other.pull.title) or "")
        distinct[title] = min(distinct.get(title, other), other, key=lambda alike: alike.pull.number)
    if not (entries := list(distinct.values())[1 : LISTED + 1]):
        return Answer(Status.NO_MATCH, (Note("I found no PR like ", entry.pull, "."),))
    first = Claim("The PRs that read most like ", *titled(entry.pull), " are:")
    return _listing(Status.ANSWERED, first, entries, Context(intents=(Intent.SEARCH,)), catalog)


def _listing(status: Status, first: Line, entries: Sequence[Entry], context: Context, catalog: Catalog) -> Answer:
    pulls = tuple(entry.pull for entry in entries)
    lines = [line for pull in pulls for line in (Claim("• ", *with_outcome(pull)), *aftermath(pull, catalog, also=()))]
    context = structs.replace(context, pulls=tuple(entry.key for entry in entries), choosing=True)
    return dated(Answer(status, (first, *lines), pulls, as_of=newest(pulls), context=context))
