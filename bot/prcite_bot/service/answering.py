"""Run a plan, and hand its result to the part that words it."""

from dataclasses import replace
from functools import partial

from msgspec import structs

from prcite_bot.plan.plans import (
    Await,
    Card,
    Check,
    CodePlan,
    Export,
    Glance,
    Identify,
    Lookup,
    NotUnderstood,
    OfPulls,
    Overview,
    Plan,
    Refusal,
    Search,
    Several,
    Similar,
    Which,
    by_key,
)
from prcite_bot.present import asker, cards, commits, declining, files, lists, lookups, notes, searching
from prcite_bot.present.model import Answer, Status
from prcite_bot.service.code_answers import CodeReader, from_code
from prcite_bot.service.code_reading import read_code
from prcite_index.query.execute import Verdict, execute
from prcite_index.query.expr import Has, Query, all_of
from prcite_index.query.fields import is_of_issues, only_of_pulls
from prcite_index.query.finding import Finder, Found
from prcite_index.query.lookup import Match, UnknownPull, look_up
from prcite_index.query.notes import notes_for
from prcite_index.query.spans import UnknownSpan
from prcite_index.search.embedder import Embedder
from prcite_index.search.passages import Reranker
from prcite_index.store.catalog import Catalog

_GLANCES = 3


class Answerer:
    def __init__(self, finder: Finder, embedder: Embedder, reranker: Reranker) -> None:
        self._finder, self._embedder, self._reranker = finder, embedder, reranker

    def answer(self, plan: Plan, scope: Catalog, git: CodeReader = read_code) -> Answer:
        """Its context holds the plan, for a follow-up to edit. A refusal and an overview leave none."""
        if isinstance(plan, Identify):
            then = self.answer(plan.then, scope, git) if plan.then else None
            return asker.identified(plan.login or "", then, scope)
        if isinstance(plan, CodePlan):
            return from_code(plan, scope, git, partial(self.answer, scope=scope), _not_one)
        if isinstance(plan, Export) and plan.query:
            return self._export(plan, plan.query, scope)
        if isinstance(plan, Search) and plan.then:
            return self._of_found(plan, plan.then, scope)
        try:
            answer = self._run(plan, scope)
        except UnknownSpan as error:
            answer = lists.unknown_span(error)
        except UnknownPull as error:
            answer = _not_one(error.match, scope)
        kept: Plan | None = plan.then if isinstance(plan, Which) else plan
        if isinstance(plan, Refusal | Overview):
            kept = None
        if isinstance(kept, OfPulls) and answer.status in (Status.AMBIGUOUS, Status.NO_MATCH):
            kept = structs.replace(kept, pulls=())  # it waits to hear which PR is meant
        return lookups.dated(replace(answer, context=structs.replace(answer.context, plan=kept)))

    def _export(self, plan: Export, query: Query, scope: Catalog) -> Answer:
        if query.measure == "notes":  # they come as Markdown already; in another format, their PRs are meant
            if plan.format == "md":
                return self.answer(query, scope)
            query = Query(all_of([Has("is:merged"), query.where]))
        answer = self.answer(files.summary_of(query), scope)
        has_rows = answer.matched if files.is_of_pulls(query) else answer.groups
        context = structs.replace(answer.context, plan=query)
        return replace(answer, context=context, export=structs.replace(plan, query=query) if has_rows else None)

    def _run(self, plan: Plan, scope: Catalog) -> Answer:
        match plan:
            case Query() if is_of_issues(plan) and (unfit := only_of_pulls(plan)):
                return lists.not_of_issues(unfit[0])
            case Query(measure="notes"):
                return notes.present(plan, notes_for(plan, scope), scope)
            case Query():
                return lists.present(execute(plan, scope), scope)
            case Search():
                return self._search(plan, scope)
            case Glance(pulls):
                # The number of an issue that the data lacks, or one that several repositories have, is passed over.
                matches = (look_up(reference, scope) for reference in pulls)
                named = {
                    match.entries[0].key: match.entries[0]
                    for match in matches
                    if len(match.entries) == 1 and not match.via
                }
                return cards.glance(list(named.values())[:_GLANCES], scope)
            case OfPulls():
                return self._of_pulls(plan, scope)
            case Several(plans):
                return lookups.in_turn([self._run(one, scope) for one in plans])
            case Overview():
                return cards.overview(scope, self._embedder.name)
            case Which(keys):
                return declining.which_one(None, [entry for key in keys if (entry := scope.both.by_key(key))])
            case NotUnderstood():
                return declining.not_understood(plan)
            case Refusal():
                return declining.refusal(plan, scope)
        raise ValueError(f"{plan} needs a conversation")

    def _of_pulls(self, plan: OfPulls, scope: Catalog) -> Answer:
        matches = [look_up(reference, scope) for reference in plan.pulls]
        known = [match for match in matches if match.entries]
        if unclear := next((match for match in known or matches if len(match.likeliest) != 1), None):
            return _not_one(unclear, scope)
        entry = known[0].likeliest[0]
        match plan:
            case Lookup(asks=asks):
                asked = [(match, lookups.with_verdicts(asks, match.likeliest[0], scope)) for match in known]
                if isinstance(first := asks[0], Check):  # the PR that settles "are both merged?" comes first
                    asked.sort(key=lambda pair: isinstance(pair[1][0], Verdict) and pair[1][0].holds != first.of_any)
                missing = [match.reference for match in matches if not match.entries]
                return lookups.present(asked, missing, scope, self._reranker)
            case Similar(where=where):
                return searching.similar(entry, where, self._finder.similar(entry, where, scope), scope)
            case Await(event=event):
                return cards.news(entry, event, scope)
        assert isinstance(plan, Card)
        return cards.card(entry, scope)

    def _find(self, plan: Search, scope: Catalog) -> tuple[Found, Catalog]:
        """In the default repository first. The answer names the repository, so one from elsewhere misleads nobody."""
        home = scope.within([plan.first_in]) if plan.first_in else scope
        found = self._finder.find(plan.wanted, home)
        return (found, home) if found.convincing or home is scope else (self._finder.find(plan.wanted, scope), scope)

    def _search(self, plan: Search, scope: Catalog) -> Answer:
        found, searched = self._find(plan, scope)
        if plan.skip:
            return searching.further(*self._finder.further(found, plan.skip, searched), plan.skip, scope)
        return searching.present(plan, found, scope, self._reranker)

    def _of_found(self, plan: Search, then: Similar | Await, scope: Catalog) -> Answer:
        """Nobody is set to wait for a guess."""
        found, _ = self._find(plan, scope)
        keys = tuple((lead.entry or lead.matched).key for lead in found.leads[: found.convincing])
        if not keys:
            return self.answer(structs.replace(plan, then=None), scope)
        return self.answer(structs.replace(then, pulls=by_key(*keys)) if found.is_sure else Which(keys, then), scope)


def _not_one(match: Match, scope: Catalog) -> Answer:
    reference = match.reference
    if match.entries:
        return declining.which_one(reference, match.entries)
    pushed = commits.without_pull(reference.value, scope) if reference.kind in ("commit", "revision") else None
    return pushed or declining.unknown(reference, scope)
