"""How a hash, a revision, a branch or an issue leads to a PR."""

from collections.abc import Sequence

from prcite_bot.answer.model import Claim, Field
from prcite_bot.answer.phrasing import cite, short
from prcite_bot.understand.lookup import Match
from prcite_index.record import Fact, Outcome, PullRequest
from prcite_index.store.catalog import Entry
from prcite_index.store.terms import Term
from prcite_index.text import same_commit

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


def route(match: Match, pull: PullRequest) -> Claim | None:
    if not match.via or not match.reference:
        return None
    written = match.reference.value.lower()
    if match.via is Term.CLOSES:
        fact = next(fact for fact in pull.closes if fact.value.endswith(f"#{written}"))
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
