"""Which repository a question means: the default one where it names none, and the present one for a former name."""

import re
from dataclasses import replace

from prcite_bot.understand.lookup import Match, in_repo, repo_words
from prcite_bot.understand.question import Question
from prcite_index.store.catalog import Catalog, Repository

_EVERYWHERE = re.compile(r"\b(?:all|any|every|across)(?: the| our)? (?:repos?|repositor(?:y|ies))\b", re.I)


def home_for(text: str, key: str | None, catalog: Catalog) -> Repository | None:
    """None where the default has no say: it is out of sight, it is all there is, or the text names another."""
    repositories = catalog.repositories()
    home = next((repository for repository in repositories if key in (repository.key, *repository.former_keys)), None)
    if not home or len(repositories) == 1 or _EVERYWHERE.search(text):
        return None
    words = [word for word in repo_words(text) if not in_repo(home.key, word)]
    return None if any(in_repo(other.key, word) for other in repositories for word in words) else home


def with_present_names(text: str, catalog: Catalog) -> str:
    """A former name may be an ordinary word, so without its owner it counts only before a number or after "in"."""
    repositories = catalog.repositories()
    for repository in repositories:
        for _, owner, name in (key.split("/") for key in repository.former_keys):
            is_taken = any(in_repo(other.key, name) for other in repositories)
            bare = (
                "" if is_taken else rf"|(?<![\w./-]){re.escape(name)}(?=#\d)|(?<=\bin ){re.escape(name)}(?![\w/-]|\.\w)"
            )
            pattern = rf"(?<![\w.-]){re.escape(f'{owner}/{name}')}(?![\w-]|\.\w){bare}"
            text = re.sub(pattern, repository.name or "", text, flags=re.I)
    return text


def at_home(question: Question, home: Repository) -> Question:
    if tally := question.tally:
        wanted = replace(tally.filter, repos=tally.filter.repos or (home.key,))
        return replace(question, tally=replace(tally, filter=wanted))
    return replace(question, matches=tuple(matched_at(match, home) for match in question.matches))


def matched_at(match: Match, home: Repository | None) -> Match:
    """Another repository's #12 is never taken for the home's. A hash is the same wherever it is."""
    if not home or not match.reference or match.reference.repo:
        return match
    own = tuple(entry for entry in match.entries if entry.pull.repo_key == home.key)
    if own or match.reference.kind not in ("number", "issue"):
        return replace(match, entries=own or match.entries)
    return replace(match, reference=replace(match.reference, repo=home.name), entries=())
