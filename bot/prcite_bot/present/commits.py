"""How a hash, a revision, a branch or an issue leads to a PR, and the commits that lead to none."""

from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.model import Answer, Claim, Line, Note, Status
from prcite_bot.present.outcomes import which_clause
from prcite_bot.present.phrasing import cite, evidence, short
from prcite_index.model.history import iso_time
from prcite_index.model.record import Fact, Outcome, PullRequest
from prcite_index.model.text import same_commit
from prcite_index.query.links import landed_reverts
from prcite_index.query.lookup import Match
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import histories
from prcite_index.store.terms import Term

_PHRASES: dict[Term, tuple[str, str]] = {
    Term.MERGE_COMMIT: ("is the merge commit of", "merge_commit"),
    Term.COMMIT: ("is a commit of", "commit"),
    Term.REVISION: ("is the revision of", "revision"),
    Term.BRANCH: ("is the branch of", "branch"),
    Term.CLOSES: ("is the issue addressed by", "closes"),
    Term.REVERTS: ("is reverted by", "revert"),
}


def later_fixes(match: Match, pull: PullRequest, catalog: Catalog) -> list[Line]:
    """Once the first fix of an issue is reverted, the fix that counts is a later one."""
    later = [entry.pull for entry in match.entries if entry.pull.number > pull.number]
    landed = [other for other in later if other.outcome is Outcome.MERGED and other.project == pull.project]
    if match.via is not Term.CLOSES or not landed or not landed_reverts(pull, catalog):
        return []
    last = max(landed, key=lambda other: other.number)
    closes = cite(last, "closes", _closing(last, match.reference.value))
    line = Claim("The issue is also addressed by ", last, closes, *which_clause(last), ".")
    return [line, *aftermath(last, catalog, also=())]


def _closing(pull: PullRequest, number: str) -> Fact[str]:
    return next(fact for fact in pull.closes if fact.value.endswith(f"#{number}"))


def route(match: Match, pull: PullRequest) -> Claim | None:
    if cloned := match.cloned:
        phrase = "is a cherry-pick from" if cloned.is_copy else "is a commit of"
        return Claim(f"{cloned.sha[:7]} {phrase} ", pull, evidence(pull, "commit", cloned.sha, cloned.source), ".")
    if not match.via:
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


def without_pull(sha: str, catalog: Catalog) -> Answer | None:
    """None unless a clone has the commit."""
    for history in histories(catalog):
        if (node := history.commit(sha.lower())) and not node.pull:
            tags = history.tags
            first = next((tag for tag in tags.releases(tags.families()[0]) if node.reach & tag.bit), None)
            released = f"the first release with it is {short(first.name)}" if first else "no release there has it"
            lines = (
                Note(f"The data doesn't say which PR {node.sha[:7]} is from: its message names none."),
                Note(f"The clone of {short(history.name)} has it, from {iso_time(node.gist.at)[:10]}, and {released}."),
            )
            return Answer(Status.NOT_RECORDED, lines, as_of=history.summary.as_of)
    return None


def later_pushes(pull: PullRequest, path: str, catalog: Catalog) -> list[Line]:
    """The last PR to touch a file need not be the last change to it."""
    history = next((history for history in histories(catalog) if history.is_of(pull)), None)
    landed = history.commit(pull.merge_commit.value) if history and pull.merge_commit else None
    if not history or not landed:
        return []
    pushed = next((node for node in history.pushes_to(path) if node.gist.at > landed.gist.at), None)
    if not pushed:
        return []
    day = iso_time(pushed.gist.at)[:10]
    return [Note(f"After it, the commit {pushed.sha[:7]} touched {short(path)} on {day}, and names no PR.")]


def author_line(pull: PullRequest) -> list[Line]:
    """For a PR whose author is unknown. The name on a merge commit is the merger's."""
    written = [commit for commit in pull.commits if commit.author and not commit.message.startswith("Merge")]
    return [
        Claim(
            f"Its commit {(commit.sha or '')[:7]} is by {short(commit.author)}",
            evidence(pull, "commit", commit.author or "", commit.source),
            ", which is a name in git and no login.",
        )
        for commit in written[:1]
    ]
