"""Send each question to the part that answers it, and finish the answer: its subject, its date and its context."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs

from prcite_bot.answer import counting, declining, discussion, facts, history, outcomes, relations, reviews
from prcite_bot.answer.model import Answer, Claim, Field, Finding, Heading, Line, Note, Quoted, Status
from prcite_bot.answer.phrasing import cite, short, titled
from prcite_bot.answer.progress import progress
from prcite_bot.answer.purpose import purpose
from prcite_bot.answer.searching import Finder, hit_lines, with_outcome
from prcite_bot.understand.intents import OFF_TOPIC, SEARCHES, Intent
from prcite_bot.understand.lookup import Match
from prcite_bot.understand.question import Context, Question
from prcite_index.record import Fact, Outcome, PullRequest
from prcite_index.search.passages import Reranker
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import Term
from prcite_index.text import same_commit

_MOST_PULLS = 4
_FROM_RECORD: dict[Intent, Callable[[PullRequest], Finding]] = {
    Intent.APPROVERS: reviews.approvers,
    Intent.OBJECTORS: reviews.objectors,
    Intent.REVIEWERS: reviews.reviewers,
    Intent.FRESH_ACKS: reviews.fresh_acks,
    Intent.CHECKS: history.checks,
    Intent.TEST_PLAN: history.test_plan,
    Intent.COMMITS: history.commits,
    Intent.NAME: history.title,
    Intent.LINK: history.link,
    Intent.RELEASE: history.release,
    Intent.WHY_CLOSED: discussion.why_closed,
}
_ROUTES: dict[Term, tuple[str, Field]] = {
    Term.MERGE_COMMIT: ("is the merge commit of", "merge_commit"),
    Term.COMMIT: ("is a commit of", "commit"),
    Term.REVISION: ("is the revision of", "revision"),
    Term.BRANCH: ("is the branch of", "branch"),
    Term.CLOSES: ("is no PR in the data, but an issue that is said to be closed by", "closes"),
    Term.REVERTS: ("is what is reverted by", "revert"),
}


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
        return replace(answer, lines=answer.lines + _dateline(answer), context=context)

    def _search(self, question: Question, catalog: Catalog) -> Answer:
        attempts = question.intents[0] is Intent.TRIED
        found = self._finder.find(catalog, question.text, attempts)
        if not found.convincing:
            if question.doubtful:
                return declining.unsupported(Intent.CHATTER, catalog)
            return declining.no_match(
                [Note("No PR in the data matches that.")], found.entries, declining.newest_date(catalog)
            )
        pulls = tuple(entry.pull for entry in found.entries)
        lines = hit_lines(found, catalog, attempts)
        status, shown = Status.ANSWERED, found.entries[: found.convincing]
        if question.described:
            finding = self._find_out(pulls[0], question.intents[0], question, catalog)
            status, lines = (
                finding.status,
                [*finding.lines, Claim("That is the best match for your words: ", *with_outcome(pulls[0]), ".")],
            )
        as_of = max(entry.pull.as_of or "" for entry in shown) or None
        return Answer(status, tuple(lines), pulls, as_of=as_of, context=Context(tuple(entry.key for entry in shown)))

    def _look_up(self, question: Question, catalog: Catalog) -> Answer:
        if not question.matches:
            return declining.refuse(
                "Which PR do you mean? Give me its number or link, or describe it.", Status.AMBIGUOUS
            )
        known = [match for match in question.matches if match.entries]
        missing = [match.reference for match in question.matches if not match.entries and match.reference]
        if not known:
            return declining.unknown(missing[0], catalog)
        for match in known:
            if len(_likeliest(match)) > 1:
                what = (
                    f"{short(match.reference)} fits several PRs." if match.reference else "That could be several PRs."
                )
                return declining.which_one(what, match.entries)
        entries = [_likeliest(match)[0] for match in known[:_MOST_PULLS]]
        findings = [
            self._about(match, entry.pull, question, catalog) for match, entry in zip(known, entries, strict=False)
        ]
        lines = [
            line
            for finding in sorted(findings, key=lambda finding: finding.status is not Status.ANSWERED)
            for line in finding.lines
        ]
        lines += [Note(f"{short(reference)} is not in the data.") for reference in missing[:_MOST_PULLS]]
        lines += [Note(f"I answer for {_MOST_PULLS} PRs at a time, and left the rest out.")] * (
            len(known) > _MOST_PULLS
        )
        pulls = [entry.pull for entry in entries]
        lines += [
            (Heading if len(pulls) == 1 else Claim)(pull, " is titled", *titled(pull)[1:], ".")
            for pull in pulls
            if pull.title and not _shows_title(lines, pull)
        ]
        cited = [part for line in lines for part in line.parts if isinstance(part, PullRequest)]
        status = (
            Status.ANSWERED if any(finding.status is Status.ANSWERED for finding in findings) else Status.NOT_RECORDED
        )
        named = tuple({id(pull): pull for pull in pulls + cited}.values())
        as_of = max(pull.as_of or "" for pull in named) or None
        return Answer(status, tuple(lines), named, as_of=as_of, context=Context(tuple(entry.key for entry in entries)))

    def _about(self, match: Match, pull: PullRequest, question: Question, catalog: Catalog) -> Finding:
        findings = [self._find_out(pull, intent, question, catalog) for intent in question.intents]
        findings.sort(key=lambda finding: finding.status is not Status.ANSWERED)
        lines = [line for finding in findings for line in finding.lines]
        if not (route := _route(match, pull)):
            return Finding(lines, findings[0].status)
        if question.intents[0] is Intent.PURPOSE or match.via in (Term.CLOSES, Term.REVERTS):
            # What was asked about a reverted change says nothing of the revert.
            return Finding([route, *(outcomes.outcome_line(pull) if match.via is Term.REVERTS else lines)])
        return Finding([*lines, route], findings[0].status)

    def _find_out(self, pull: PullRequest, intent: Intent, question: Question, catalog: Catalog) -> Finding:
        if intent in facts.FACTS:
            return facts.state_fact(pull, intent)
        if intent in _FROM_RECORD:
            return _FROM_RECORD[intent](pull)
        match intent:
            case Intent.REVERTS:
                return relations.reverts(pull, catalog)
            case Intent.RELATED:
                return relations.related(pull, catalog)
            case Intent.OPINION:
                return discussion.opinion(pull, question.people)
            case Intent.DETAIL:
                return discussion.detail(pull, question.text, question.people, self._reranker)
            case Intent.PROGRESS if pull.outcome is Outcome.CLOSED:
                return discussion.why_closed(pull)
            case Intent.STATUS | Intent.PROGRESS:
                finding = progress(pull, catalog)
            case _:
                finding = purpose(pull)
        return finding._replace(lines=finding.lines + relations.reverted_lines(pull, catalog))


def _likeliest(match: Match) -> Sequence[Entry]:
    """Of the PRs that close one issue or hold one commit, the first that landed is the one meant."""
    landed = sorted(
        (entry for entry in match.entries if entry.pull.outcome is Outcome.MERGED), key=lambda entry: entry.pull.number
    )
    one_repo = len({entry.pull.repo_key for entry in match.entries}) == 1
    return landed[:1] if landed and one_repo and match.via not in (None, Term.BRANCH) else match.entries


def _route(match: Match, pull: PullRequest) -> Claim | None:
    """Says how a hash, a revision, a branch or an issue leads to the PR."""
    if not match.via or not match.reference:
        return None
    written = match.reference.value.lower()
    pushes = [
        Fact(sha, event.source, event.words)
        for event in pull.events
        if event.kind == "push"
        for sha in (event.before, event.after)
        if sha
    ]
    commits = [Fact(commit.sha, commit.source) for commit in pull.commits if commit.sha]
    held = {
        Term.MERGE_COMMIT: [pull.merge_commit],
        Term.COMMIT: [pull.head_commit, *commits, *pushes],
        Term.REVISION: [pull.revision],
        Term.BRANCH: [pull.head_branch],
        Term.CLOSES: [
            Fact(written, fact.source, fact.quote) for fact in pull.closes if fact.value.endswith(f"#{written}")
        ],
        Term.REVERTS: list(pull.reverts),
    }[match.via]
    fact = next(fact for fact in held if fact and same_commit(fact.value.lower(), written))
    phrase, field = _ROUTES[match.via]
    name = written[:7] if match.via in (Term.MERGE_COMMIT, Term.COMMIT) else short(match.reference)
    return Claim(f"{name} {phrase} ", pull, cite(pull, field, fact), ".")


def _shows_title(lines: list[Line], pull: PullRequest) -> bool:
    quoted = (part.evidence for line in lines for part in line.parts if isinstance(part, Quoted))
    return any(cited.field == "title" and cited.pull is pull for cited in quoted)


def _dateline(answer: Answer) -> tuple[Line, ...]:
    """Only where the answer could have changed since."""
    cited = {id(cited.pull): cited.pull for cited in answer.markers}.values()
    unsettled = any(pull.outcome in (None, Outcome.OPEN, Outcome.DRAFT) for pull in cited)
    if answer.as_of and (unsettled or answer.total is not None or answer.status is Status.NO_MATCH):
        return (Note(f"The data is as of {answer.as_of[:10]}."),)
    return ()
