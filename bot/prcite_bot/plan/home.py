"""Which repository a question means: the default one where it names none, and the present one for a former name."""

import re
from dataclasses import replace

from prcite_bot.plan.lookup import Match, in_repo, look_up
from prcite_bot.plan.question import Question
from prcite_bot.plan.references import Reference
from prcite_index.store.catalog import Catalog, Repository

_EVERYWHERE = re.compile(
    r"\b(?:all|any|every|each|both|across)(?: of)?(?: the| our)? (?:repos?|repositor(?:y|ies))\b|\beverywhere\b", re.I
)
_NAME = r"[\w-]+(?:\.\w+)*"
# "Docs" and "api" are words too, so a name without its owner counts only where a repository would stand.
_PLACE = re.compile(
    rf"(?<![\w./-])({_NAME}/{_NAME})(?![\w./#-]*[/#]\d)|\b(?:in|from|repo:?) (?:the )?({_NAME})(?![\w/#-])"
    rf"|({_NAME})(?:'s)? (?:repo|repository|prs?|pull requests?|#\d+)\b",
    re.I,
)


def default_among(key: str | None, catalog: Catalog) -> Repository | None:
    """None where it has no say: it is out of sight, or it is all there is."""
    repositories = catalog.repositories()
    named = (repository for repository in repositories if key and catalog.present_key(key) == repository.key)
    return next(named, None) if len(repositories) > 1 else None


def looks_elsewhere(text: str, home: Repository, catalog: Catalog) -> bool:
    places = [name for found in _PLACE.findall(text) for name in found if name and not in_repo(home.key, name)]
    is_named = any(in_repo(other.key, name) for other in catalog.repositories() for name in places)
    return is_named or bool(_EVERYWHERE.search(text))


def with_present_names(text: str, catalog: Catalog) -> str:
    """A former name may be an ordinary word, so without its owner it counts only before a number or after "in"."""
    repositories = catalog.repositories()
    for repository in (repository for repository in repositories if repository.former_keys):
        for _, owner, name in (key.split("/") for key in repository.former_keys if catalog.present_key(key) != key):
            is_taken = any(in_repo(other.key, name) for other in repositories)
            bare = (
                "" if is_taken else rf"|(?<![\w./-]){re.escape(name)}(?=#\d)|(?<=\bin ){re.escape(name)}(?![\w/-]|\.\w)"
            )
            pattern = rf"(?<![\w.-]){re.escape(f'{owner}/{name}')}(?![\w-]|\.\w){bare}"
            text = re.sub(pattern, repository.name or "", text, flags=re.I)
    return text


def at_home(question: Question, home: Repository, catalog: Catalog) -> Question:
    if tally := question.tally:
        wanted = replace(tally.filter, repos=tally.filter.repos or (home.key,))
        return replace(question, tally=replace(tally, filter=wanted))
    matches = (matched_at(match.reference, home, catalog) if match.reference else match for match in question.matches)
    return replace(question, matches=tuple(matches))


def matched_at(reference: Reference, home: Repository | None, catalog: Catalog) -> Match:
    """Another repository's #12 is never taken for the home's. A hash is the same wherever it is."""
    match = look_up(reference, catalog)
    if not home or reference.repo:
        return match
    own = tuple(entry for entry in match.entries if entry.pull.repo_key == home.key)
    if own or reference.kind not in ("number", "issue"):
        return replace(match, entries=own or match.entries)
    return Match(replace(reference, repo=home.name), ())
