"""Decide which candidates in a question really name PRs: "is 1234 in?" does, "swift 12 won't link" doesn't."""

import re
from dataclasses import replace

from prcite_bot.plan.intents import SEARCHES, TALLIES
from prcite_bot.plan.judging import PASTED, SURE, Judge
from prcite_bot.plan.lookup import Match, in_repo, look_up, repo_words
from prcite_bot.plan.references import Reference, find_references, mask, word_before
from prcite_bot.plan.vocabulary import is_asking
from prcite_index.store.catalog import Catalog

_MOST_CANDIDATES = 20
_YEAR = re.compile(r"20[0-3]\d")
_BEFORE_A_YEAR = ("in", "during", "since", "before", "after", "until", "from")
_BEFORE_A_SUBJECT = ("did", "does", "was", "has")  # "did 118 slow it down?"
_SEEKING = re.compile(r"\W*(?:which|what) (?:pr|pull request) \w+ this\b", re.I)


def named_pulls(text: str, catalog: Catalog, judge: Judge) -> tuple[str, list[Match]]:
    """The text with its references masked, and what each of them means, once."""
    references = find_references(text)[:_MOST_CANDIDATES]
    found = {reference: look_up(reference, catalog) for reference in references}
    meant = [reference for reference in references if _is_meant(reference, found, text, judge)]
    distinct: dict[object, Match] = {}
    for match in (narrowed(found[reference], text) for reference in meant):
        distinct.setdefault(tuple(entry.key for entry in match.entries) or str(match.reference), match)
    return mask(text, meant), list(distinct.values())


def narrowed(match: Match, text: str) -> Match:
    """A repository's name anywhere in the text settles which #25 is meant."""
    written = repo_words(text)
    by_name = [entry for entry in match.entries if any(entry.pull.repo_key.endswith(f"/{word}") for word in written)]
    by_owner = [entry for entry in match.entries if any(in_repo(entry.pull.repo_key, word) for word in written)]
    return replace(match, entries=tuple(by_name or by_owner or match.entries))


def _is_meant(reference: Reference, found: dict[Reference, Match], text: str, judge: Judge) -> bool:
    known, pasted = bool(found[reference].entries), bool(PASTED.search(text))
    if _SEEKING.match(text) and len(judge.subjects(mask(text, [reference]))) > 1:
        return False  # "which PR fixed this: crash since #12" looks for another PR
    if reference.certain:
        is_rank = str(reference) == "#1" and _is_tally(text, judge)
        # In a pasted log, an unknown "#1" is part of the log.
        return not is_rank and (known or ((not pasted or "```" in text) and len(judge.subjects(text)) < 12))
    others = [other for other in found if other.kind != "branch" and other != reference]
    subjects = judge.subjects(mask(text, sorted([reference, *others], key=lambda other: other.start)))
    if pasted:
        return False
    if reference.kind == "commit":
        return len(subjects) <= 3 or (known and not judge.odds(mask(text, [reference])).mass(SEARCHES) > SURE)
    if reference.kind == "branch":
        announced = "branch" in text.lower() or "/" in reference.value
        return known and not others and len(subjects) <= announced and not _is_tally(text, judge)
    return _is_number_meant(reference, known, bool(others), len(subjects), text, judge)


def _is_number_meant(number: Reference, known: bool, has_others: bool, subjects: int, text: str, judge: Judge) -> bool:
    before, digits = word_before(text, number.start), len(number.value)
    # After a noun, a number is mostly that thing's: "error 1234". Five digits that name a PR are no coincidence.
    if before and not is_asking(before) and before not in judge.logins and not (digits > 4 and known):
        return False
    if known and before in _BEFORE_A_SUBJECT and not _YEAR.fullmatch(number.value):
        return digits > 2 or subjects < 2
    if _YEAR.fullmatch(number.value) or digits < 3:
        is_date = digits == 4 and before in _BEFORE_A_YEAR
        return not (subjects or is_date or (has_others and not known) or _is_tally(text, judge))
    if subjects < 2:
        return True
    if digits > 4 and known:
        return judge.odds(mask(text, [number])).mass(SEARCHES) < SURE
    return known and judge.odds(text).mass(SEARCHES) < (0.95 if digits > 3 else 0.5)


def _is_tally(text: str, judge: Judge) -> bool:
    return judge.odds(text).mass(TALLIES) > 0.4
