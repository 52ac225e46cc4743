"""From a reference to the PRs that it can mean."""

import re
from dataclasses import dataclass

from prcite_bot.understand.references import Reference
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import Term


@dataclass(frozen=True)
class Match:
    reference: Reference | None  # None for a PR that the conversation was already about
    entries: tuple[Entry, ...]
    via: Term | None = None  # what led to the PRs, if not their number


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
        if found := catalog.by_hash(term, value.lower()) if len(value) >= 7 else catalog.by_term(term, value):
            return Match(reference, tuple(found), term)
    return Match(reference, ())


def _by_number(reference: Reference, catalog: Catalog) -> Match:
    def within(entries: list[Entry]) -> tuple[Entry, ...]:
        named = [entry for entry in entries if not reference.repo or in_repo(entry.pull.repo_key, reference.repo)]
        exact = [entry for entry in named if entry.pull.repo_key.endswith(f"/{(reference.repo or '').lower()}")]
        return tuple(exact or named)

    pulls = within(catalog.by_number(int(reference.value)))
    if pulls and reference.kind == "number":
        return Match(reference, pulls)
    closers = within(catalog.by_term(Term.CLOSES, f"#{reference.value}"))
    closers += tuple(catalog.by_term(Term.CLOSES, str(reference)) if reference.repo else ())
    # Issues and PRs share one series of numbers, so "issue 12" is PR 12 if there is one and nothing closes it.
    return Match(reference, closers, Term.CLOSES) if closers else Match(reference, pulls)
