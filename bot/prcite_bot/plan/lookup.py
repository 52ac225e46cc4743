"""From a reference to the PRs that it can mean."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from prcite_bot.plan.references import Reference
from prcite_index.model.history import Tie
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.histories import histories
from prcite_index.store.terms import Term


class Cloned(NamedTuple):
    """A commit that a clone ties to a PR."""

    sha: str
    source: str
    is_copy: bool


@dataclass(frozen=True)
class Match:
    reference: Reference | None  # None for a PR that the conversation was already about
    entries: tuple[Entry, ...]
    via: Term | None = None  # what led to the PRs, if not their number
    cloned: Cloned | None = None


def in_repo(repo_key: str, written: str) -> bool:
    """People write `owner/name`, `name`, or as in ghstack's trailers, `owner`."""
    parts = repo_key.split("/")[1:]
    return written.lower() in ("/".join(parts), *parts)


def repo_words(text: str) -> list[str]:
    """The words that could name a repository."""
    return [word.rstrip(".") for word in re.findall(r"[\w.-]+(?:/[\w.-]+)?", text.lower())]


def look_up(reference: Reference, catalog: Catalog) -> Match:
    value = reference.value
    match reference.kind:
        case "number" | "issue":
            return _by_number(reference, catalog)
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
    if pulls and reference.kind == "number":
        return Match(reference, pulls)
    closers = within(catalog.by_term(Term.CLOSES, f"#{reference.value}"))
    closers += tuple(catalog.by_term(Term.CLOSES, str(reference)) if reference.repo else ())
    # Issues and PRs share one series of numbers, so "issue 12" is PR 12 if there is one and nothing closes it.
    return Match(reference, closers, Term.CLOSES) if closers else Match(reference, pulls)
