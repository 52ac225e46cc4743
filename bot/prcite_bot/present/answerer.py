"""Send each question to the part that answers it, and finish the answer: its subject, its date and its context."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from prcite_bot.plan.intents import OFF_TOPIC, SEARCHES, Intent
from prcite_bot.plan.lookup import Match
from prcite_bot.plan.question import Context, Question
from prcite_bot.present import commits, counting, declining, discussion, outcomes, routes
from prcite_bot.present.dispatch import from_record
from prcite_bot.present.model import Answer, Claim, Finding, Heading, Line, Note, Quoted, Status
from prcite_bot.present.phrasing import short, titled
from prcite_bot.present.searching import Finder, hit_lines, with_outcome
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.search.passages import Reranker
from prcite_index.store.catalog import Catalog
from prcite_index.store.terms import Term

_MOST_PULLS = 4


class Answerer:
    def __init__(self, finder: Finder, reranker: Reranker) -> None:
        self._finder, self._reranker = finder, reranker

    def answer(self, question: Question, catalog: Catalog) -> Answer:
        intent = question.intents[0]
        if intent in OFF_TOPIC:
            return declining.unsupported(intent, catalog)
        if question.tally:
            answer = counting.answer_tally(question.tally, intent, catalog)
        elif intent in SEARCHES or question.described:
            answer = self._search(question, catalog)
        else:
            answer = self._look_up(question, catalog)
        context = structs.replace(answer.context, intents=tuple(question.intents), text=question.text)
        return dated(replace(answer, context=context))

    def _search(self, question: Question, catalog: Catalog) -> Answer:
        attempts = question.intents[0] is Intent.TRIED
        found = self._finder.find(catalog, question.text, attempts, question.doubt)
        if not found.convincing:
            if question.doubt > 0.5:
                return declining.unsupported(Intent.CHATTER, catalog)
            return declining.no_match([Note("No PR in the data matches that.")], found.entries, catalog.as_of())
        pulls = tuple(entry.pull for entry in found.entries)
        lines = hit_lines(found, catalog, attempts)
        if question.described:
            finding = self._find_out(pulls[0], question.intents[0], question, catalog)
            best = Claim("That is the best match for your words: ", *with_outcome(pulls[0]), ".")
            lines = [*finding.lines, best] if finding.status is Status.ANSWERED else [*lines, *finding.lines[:1]]
        more = 0 if question.described or len(found.entries) == found.convincing else found.convincing
        shown = Context(tuple(entry.key for entry in found.entries[: found.convincing]), more=more)
        return Answer(Status.ANSWERED, tuple(lines), pulls, as_of=newest(pulls[: found.convincing]), context=shown)

    def _look_up(self, question: Question, catalog: Catalog) -> Answer:
        if not question.matches:
            return declining.which_pull()
        known = [match for match in question.matches if match.entries]
        missing = [match.reference for match in question.matches if not match.entries and match.reference]
        if not known:
            is_hash = missing[0].kind in ("commit", "revision")
            pushed = commits.without_pull(missing[0].value, catalog) if is_hash else None
            return pushed or declining.unknown(missing[0], catalog)
        if unclear := next((match for match in known if len(routes.likeliest(match)) > 1), None):
            return declining.which_one(unclear.reference, unclear.entries)
        entries = [routes.likeliest(match)[0] for match in known[:_MOST_PULLS]]
        pulls = [entry.pull for entry in entries]
        found = _joined(
            [self._about(match, pull, question, catalog) for match, pull in zip(known, pulls, strict=False)]
        )
        lines = found.lines + [Note(f"{short(reference)} is not in the data.") for reference in missing[:_MOST_PULLS]]
        lines += [Note(f"I answer for {_MOST_PULLS} PRs at a time, and left the rest out.")] * (
            len(known) > _MOST_PULLS
        )
        subject = Heading if len(pulls) == 1 else Claim
        untitled = [pull for pull in pulls if pull.title and not _shows_title(lines, pull)]
        lines += [subject(pull, " is titled", *titled(pull)[1:], ".") for pull in untitled]
        others = [part for line in lines for part in line.parts if isinstance(part, PullRequest)]
        named = tuple({(pull.repo_key, pull.number): pull for pull in pulls + others}.values())
        context = Context(tuple(entry.key for entry in entries))
        return Answer(
            found.status,
            tuple(lines),
            named,
            as_of=max(newest(named) or "", found.as_of or "") or None,
            context=context,
        )

    def _about(self, match: Match, pull: PullRequest, question: Question, catalog: Catalog) -> Finding:
        route = commits.route(match.cloned, pull) if match.cloned else routes.route(match, pull)
        if route and match.via is Term.REVERTS:  # what was asked of the reverted change says nothing of the revert
            return Finding([Claim(*route.parts[:-1], *outcomes.which_clause(pull), ".")])
        found = _joined([self._find_out(pull, intent, question, catalog) for intent in question.intents])
        if route and (question.intents[0] in (Intent.PURPOSE, Intent.LINK) or match.via is Term.CLOSES):
            return Finding([route, *found.lines])
        return found._replace(lines=[*found.lines, route]) if route else found

    def _find_out(self, pull: PullRequest, intent: Intent, question: Question, catalog: Catalog) -> Finding:
        def read_as(reading: Intent) -> Finding:
            if reading is Intent.DETAIL:
                return discussion.detail(pull, question.text, question.people, self._reranker)
            return from_record(pull, reading, question, catalog)

        found = read_as(intent)
        if found.status is Status.NOT_RECORDED and intent is Intent.AUTHOR:
            found = found._replace(lines=found.lines + commits.author_line(pull))
        if found.status is Status.NOT_RECORDED and question.otherwise:
            return other if (other := read_as(question.otherwise)).status is Status.ANSWERED else found
        return found


def _joined(findings: list[Finding]) -> Finding:
    """What is known comes first."""
    findings = sorted(findings, key=lambda finding: finding.status is not Status.ANSWERED)
    as_of = max((finding.as_of for finding in findings if finding.as_of), default=None)
    return Finding([line for finding in findings for line in finding.lines], findings[0].status, as_of)


def newest(pulls: Sequence[PullRequest]) -> str | None:
    return max(filter(None, (pull.as_of for pull in pulls)), default=None)


def _shows_title(lines: list[Line], pull: PullRequest) -> bool:
    quoted = (part.evidence for line in lines for part in line.parts if isinstance(part, Quoted))
    return any(cited.field == "title" and cited.pull is pull for cited in quoted)


def dated(answer: Answer) -> Answer:
    """With the data's date as its last line, but only where the answer could have changed since."""
    cited = {id(cited.pull): cited.pull for cited in answer.markers}.values()
    unsettled = any(pull.outcome in (None, Outcome.OPEN, Outcome.DRAFT) for pull in cited)
    if answer.as_of and (unsettled or answer.total is not None or answer.status is Status.NO_MATCH):
        return replace(answer, lines=(*answer.lines, Note(f"The data is as of {answer.as_of[:10]}.")))
    return answer
