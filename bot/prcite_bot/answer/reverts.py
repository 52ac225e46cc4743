"""Which PRs revert which."""

from collections.abc import Iterator

from prcite_bot.answer.model import Claim, Finding, Line, Note, Part, not_recorded
from prcite_bot.answer.outcomes import which_clause
from prcite_bot.answer.phrasing import cite, series, short, silent_on
from prcite_bot.answer.purpose import purpose
from prcite_index.record import Fact, Outcome, PullRequest, value_of
from prcite_index.store.catalog import Catalog
from prcite_index.store.terms import Term

_SHOWN = 4


def reverters(pull: PullRequest, catalog: Catalog) -> Iterator[tuple[PullRequest, Fact[str]]]:
    """Later PRs that say they revert this one, by its number, revision, merge commit or title."""
    names = [name for name in (f"#{pull.number}", value_of(pull.revision), value_of(pull.title)) if name]
    commit = value_of(pull.merge_commit)
    entries = catalog.by_term(Term.REVERTS, *names) + (catalog.by_hash(Term.REVERTS, commit) if commit else [])
    for other in {entry.key: entry.pull for entry in entries}.values():
        if other.repo and other.repo_key == pull.repo_key and other.number > pull.number:
            # A title may be shared by several PRs, so it counts only where the revert gives no number.
            numbered = any(fact.value.startswith("#") for fact in other.reverts)
            for fact in other.reverts:
                by_commit = commit and len(fact.value) >= 7 and commit.startswith(fact.value[: len(commit)])
                if by_commit or (fact.value in names and not (numbered and fact.value == value_of(pull.title))):
                    yield other, fact
                    break


def reverted_lines(pull: PullRequest, catalog: Catalog) -> list[Line]:
    """A fix that was taken out again must not be offered without saying so."""
    landed = [(other, fact) for other, fact in reverters(pull, catalog) if other.outcome is Outcome.MERGED]
    return [Claim("It was later reverted by ", other, cite(other, "revert", fact), ".") for other, fact in landed[:1]]


def reverts(pull: PullRequest, catalog: Catalog) -> Finding:
    lines: list[Line] = []
    for other, fact in list(reverters(pull, catalog))[:_SHOWN]:
        verb = " was reverted by " if other.outcome is Outcome.MERGED else " has a proposed revert in "
        lines.append(Claim(pull, verb, other, cite(other, "revert", fact), *which_clause(other), "."))
        lines += purpose(other).lines[:1] if other.description else []
    if pull.reverts:
        # A title only repeats what a number or a hash says.
        exact = [fact for fact in pull.reverts if " " not in fact.value]
        targets: list[list[Part]] = [[short(fact.value), cite(pull, "revert", fact)] for fact in exact or pull.reverts]
        lines.append(Claim(pull, " is itself a revert, of " if lines else " reverts ", *series(targets), "."))
    if pull.reverts and len(lines) == 1:
        lines.append(Note("The data shows no revert of it in turn."))
    return Finding(lines) if lines else not_recorded(silent_on(pull, "that", "was reverted, or reverts anything"))
