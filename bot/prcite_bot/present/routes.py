"""How a hash, a revision, a branch or an issue leads to a PR."""

from collections.abc import Sequence

from prcite_bot.plan.lookup import Match
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.model import Claim, Field, Line
from prcite_bot.present.outcomes import which_clause
from prcite_bot.present.phrasing import cite, short
from prcite_index.model.record import Fact, Outcome, PullRequest
from prcite_index.model.text import same_commit
from prcite_index.query.links import landed_reverts
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import Term

_PHRASES: dict[Term, tuple[str, Field]] = {
    Term.MERGE_COMMIT: ("is the merge commit of", "merge_commit"),
    Term.COMMIT: ("is a commit of", "commit"),
    Term.REVISION: ("is the revision of", "revision"),
    Term.BRANCH: ("is the branch of", "branch"),
    Term.CLOSES: ("is the issue addressed by", "closes"),
    Term.REVERTS: ("is reverted by", "revert"),
}


def likeliest(match: Match) -> Sequence[Entry]:
    """Of the PRs that close one issue or hold one commit, the first that landed is the one meant."""
    landed = [entry for entry in match.entries if entry.pull.outcome is Outcome.MERGED]
    one_repo = len({entry.pull.repo_key for entry in match.entries}) == 1
    if landed and one_repo and match.via not in (None, Term.BRANCH):
        return [min(landed, key=lambda entry: entry.pull.number)]
    return match.entries


def later_fixes(match: Match, pull: PullRequest, catalog: Catalog) -> list[Line]:
    """Once the first fix of an issue is reverted, the fix that counts is a later one."""
    later = [entry.pull for entry in match.entries if entry.pull.number > pull.number]
    landed = [other for other in later if other.outcome is Outcome.MERGED and other.project == pull.project]
    if match.via is not Term.CLOSES or not match.reference or not landed or not landed_reverts(pull, catalog):
        return []
    last = max(landed, key=lambda other: other.number)
    closes = cite(last, "closes", _closing(last, match.reference.value))
    line = Claim("The issue is also addressed by ", last, closes, *which_clause(last), ".")
    return [line, *aftermath(last, catalog, also=())]


def _closing(pull: PullRequest, number: str) -> Fact[str]:
    return next(fact for fact in pull.closes if fact.value.endswith(f"#{number}"))


def route(match: Match, pull: PullRequest) -> Claim | None:
    if not match.via or not match.reference:
        return None
    written = match.reference.value.lower()
    if match.via is Term.CLOSES:
        fact = _closing(pull, written)
    else:
        fact = next(fact for fact in _names(pull, match.via) if fact and same_commit(fact.value.lower(), written))
    phrase, field = _PHRASES[match.via]
    name = written[:7] if match.via in (Term.MERGE_COMMIT, Term.COMMIT) else short(match.reference)
    return Claim(f"{name} {phrase} ", pull, cite(pull, field, fact), ".")


def _names(pull: PullRequest, term: Term) -> list[Fact[str] | None]:
    if term is not Term.COMMIT:
        return [*pull.reverts] if term is Term.REVERTS else [pull.merge_commit, pull.revision, pull.head_branch]
    pushes = [event for event in pull.events if event.kind == "push"]
    pushed = [Fact(sha, push.source, push.words) for push in pushes for sha in (push.before, push.after) if sha]
    return [pull.head_commit, *(Fact(commit.sha, commit.source) for commit in pull.commits if commit.sha), *pushed]
