"""Other PRs that revert or mention a PR."""

import re
from collections.abc import Iterator

from prcite_bot.answer import outcomes
from prcite_bot.answer.model import Claim, Finding, Line, Note, Part, Quoted, not_recorded
from prcite_bot.answer.phrasing import cite, quote, series, short, silent_on
from prcite_bot.answer.sentences import sentences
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
        lines.append(Claim(pull, verb, other, cite(other, "revert", fact), *_which(other), "."))
    if pull.reverts:
        targets = [
            [f'"{short(fact.value, 100)}"' if " " in fact.value else short(fact.value), cite(pull, "revert", fact)]
            for fact in pull.reverts
        ]
        lines.append(Claim(pull, " is itself a revert, of " if lines else " reverts ", *series(targets), "."))
    return Finding(lines) if lines else not_recorded(silent_on(pull, "that", "was reverted, or reverts anything"))


def _which(pull: PullRequest) -> list[Part]:
    return [", which ", *parts] if (parts := outcomes.standing(pull, detailed=False)) else []


def related(pull: PullRequest, catalog: Catalog) -> Finding:
    """A mention may be a backport, a successor, blame or nothing, so it is quoted and not classified."""
    mention = re.compile(rf"(?:(?<![\w/])#|{re.escape(pull.repo or '')}(?:#|/pull/)){pull.number}\b", re.I)
    lines: list[Line] = []
    ids = catalog.holding([str(pull.number)], "title description")[:50] if pull.repo else []
    for other in (entry.pull for entry in catalog.by_ids(ids)):
        if other.repo_key == pull.repo_key and other.number > pull.number and (words := _mentioning(other, mention)):
            lines.append(Claim(pull, " is mentioned by the later ", other, *_which(other), ": ", words))
    if not lines:
        return not_recorded(Note("No later PR in the data mentions ", pull, " in its title or description."))
    more = [Note(f"{len(lines) - _SHOWN} more mention it.")] if len(lines) > _SHOWN else []
    return Finding([*lines[:_SHOWN], *more])


def _mentioning(pull: PullRequest, mention: re.Pattern[str]) -> Quoted | None:
    if pull.description:
        for sentence in sentences(pull.description.value):
            if found := mention.search(sentence.text):
                start = sentence.text.find(" ", found.start() - 120) + 1 if found.start() > 120 else 0
                return quote(pull, "description", sentence.text[start:], pull.description.source, limit=220)._replace(
                    starts_late=start > 0
                )
    return (
        quote(pull, "title", pull.title.quote, pull.title.source, limit=220)
        if pull.title and mention.search(pull.title.value)
        else None
    )
