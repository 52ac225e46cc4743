"""From a reference to the PRs that it can mean."""

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from msgspec import Struct

from prcite_index.errors import PrciteError
from prcite_index.model.history import Tie
from prcite_index.model.record import Outcome
from prcite_index.store.catalog import Catalog, Entry, repository_names
from prcite_index.store.histories import histories
from prcite_index.store.terms import Term


class Reference(Struct, frozen=True, omit_defaults=True):
    """How someone names a PR. A `key` is our own name for one, which conversations keep."""

    kind: Literal["number", "issue", "commit", "revision", "branch", "key"]
    value: str
    repo: str | None = None
    is_pull: bool = False  # written as "PR 12" or "!12", which matters where an issue has that number too

    def __str__(self) -> str:
        return f"{self.repo or ''}#{self.value}" if self.kind in ("number", "issue") else self.value


class UnknownPull(PrciteError):
    def __init__(self, match: "Match") -> None:
        super().__init__(f"{match.reference} is not one PR of the index.")
        self.match = match


class Cloned(NamedTuple):
    """A commit that a clone ties to a PR."""

    sha: str
    source: str
    is_copy: bool


@dataclass(frozen=True)
class Match:
    reference: Reference
    entries: tuple[Entry, ...]
    via: Term | None = None  # what led to the PRs, if not their number
    cloned: Cloned | None = None

    @property
    def is_of_an_issue(self) -> bool:
        """Whether or not the data holds the issue itself."""
        return self.via is Term.CLOSES or any(entry.pull.is_issue for entry in self.entries[:1])

    @property
    def likeliest(self) -> tuple[Entry, ...]:
        """Of the PRs that close one issue or hold one commit, the first that landed is the one meant."""
        landed = [entry for entry in self.entries if entry.pull.outcome is Outcome.MERGED]
        one_repo = len({entry.pull.repo_key for entry in self.entries}) == 1
        if landed and one_repo and self.via not in (None, Term.BRANCH):
            return (min(landed, key=lambda entry: entry.pull.number),)
        return self.entries


def in_repo(repo_key: str, written: str) -> bool:
    return written.lower() in repository_names(repo_key)


def pull_written(written: str, catalog: Catalog) -> Entry:
    """The one PR that `#12`, `owner/name#12` or a key names. In a query of issues, it may be an issue."""
    repo, _, number = written.removeprefix("issue ").rpartition("#")
    if entry := catalog.by_key(written):
        return entry
    reference = Reference("number", number, repo or None, is_pull=catalog.holds == "pulls")
    match = look_up(reference, catalog) if re.fullmatch(r"[0-9]{1,9}", number) else Match(reference, ())
    is_other = bool(match.via) or (reference.is_pull and match.is_of_an_issue)
    if len(match.entries) != 1 or is_other:
        raise UnknownPull(Match(reference, () if is_other else match.entries))
    return match.entries[0]


def look_up(reference: Reference, catalog: Catalog) -> Match:
    """A number or a key may be an issue's. A hash is the same wherever it is, so its `repo` only chooses among PRs."""
    match = _anywhere(reference, catalog.pulls)
    own = tuple(entry for entry in match.entries if reference.repo and in_repo(entry.pull.repo_key, reference.repo))
    return replace(match, entries=own) if own else match


def _anywhere(reference: Reference, catalog: Catalog) -> Match:
    value = reference.value
    match reference.kind:
        case "number" | "issue":
            return _by_number(reference, catalog)
        case "key":
            return Match(reference, tuple(filter(None, [catalog.both.by_key(value)])))
        case "branch":
            # A PR from someone's own "master" is not what "the master branch" means.
            found = [] if catalog.known([Term.BASE], [value]) else catalog.by_term(Term.BRANCH, value)
            return Match(reference, tuple(found), Term.BRANCH)
    for term in (Term.REVISION, Term.MERGE_COMMIT, Term.COMMIT, Term.REVERTS):
        if term is Term.REVERTS and (cloned := _in_clones(reference, catalog)):
            return cloned
        if found := catalog.by_hash(term, value.lower()) if len(value) >= 7 else catalog.by_term(term, value):
            return Match(reference, tuple(found), term)
    return Match(reference, ())


def _in_clones(reference: Reference, catalog: Catalog) -> Match | None:
    """Any commit that came in with a PR, or that was cherry-picked from one."""
    for history in histories(catalog):
        if not (node := history.commit(reference.value.lower())):
            continue
        own = history.pull_of(node)
        sources = (history.pull_named(name) for name in sorted(history.targets(Tie.PICKS, [node.sha])))
        if entry := own or next(filter(None, sources), None):
            is_copy = not own or (not node.reach & 1 and node.gist.number == entry.pull.number)
            return Match(reference, (entry,), Term.COMMIT, Cloned(node.sha, history.summary.source, is_copy))
    return None


def _by_number(reference: Reference, catalog: Catalog) -> Match:
    def fits(repo_key: str) -> bool:
        return not reference.repo or in_repo(repo_key, reference.repo)

    def within(entries: list[Entry]) -> tuple[Entry, ...]:
        named = [entry for entry in entries if fits(entry.pull.repo_key)]
        exact = [entry for entry in named if entry.pull.repo_key.endswith(f"/{(reference.repo or '').lower()}")]
        return tuple(exact or named)

    pulls = within(catalog.by_number(int(reference.value), fits))
    issues = within(catalog.issues.by_number(int(reference.value), fits))
    if reference.is_pull:  # people do call an issue a PR, but GitLab's `!12` is never one
        issues = () if pulls else tuple(entry for entry in issues if not entry.pull.numbered_apart)
    if issues:
        taken = {entry.pull.project for entry in issues}
        others = [entry for entry in pulls if reference.kind == "number" and entry.pull.project not in taken]
        return Match(reference, within([*others, *issues]))
    if pulls and reference.kind == "number":
        return Match(reference, pulls)
    closers = within(catalog.by_term(Term.CLOSES, f"#{reference.value}"))
    closers += tuple(catalog.by_term(Term.CLOSES, str(reference)) if reference.repo else ())
    # Issues and PRs share one series of numbers, so "issue 12" is PR 12 if there is one and nothing closes it.
    return Match(reference, closers, Term.CLOSES) if closers else Match(reference, pulls)
