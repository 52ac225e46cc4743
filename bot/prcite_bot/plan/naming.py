"""Decide which candidates in a question really name PRs: "is 1234 in?" does, "swift 12 won't link" doesn't."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from prcite_bot.plan.intents import LISTS, SEARCHES
from prcite_bot.plan.judging import PASTED, SURE, Judge
from prcite_bot.plan.lexicon import meanings
from prcite_bot.plan.people import participant
from prcite_bot.plan.references import Mention, find_references, mask, word_before
from prcite_bot.plan.vocabulary import is_asking, subject_words
from prcite_index.model.record import PullRequest, value_of
from prcite_index.query.lookup import Match, in_repo, look_up
from prcite_index.search.words import stem, stems_in
from prcite_index.store.catalog import Catalog, Entry

_MOST_CANDIDATES = 20
_YEAR = re.compile(r"20[0-3]\d")
_BEFORE_A_YEAR = ("in", "during", "since", "before", "after", "until", "from")
_BEFORE_A_SUBJECT = ("did", "does", "was", "has")  # "did 118 slow it down?"
_SEEKING = re.compile(r"\W*(?:which|what) (?:pr|pull request) \w+ this\b", re.I)


def named_pulls(text: str, catalog: Catalog, judge: Judge, default_repo: str | None) -> tuple[str, list[Match]]:
    """The text with its references masked, and what each of them means, in order."""
    mentions = find_references(text)[:_MOST_CANDIDATES]
    found = {mention: look_up(mention.reference, catalog) for mention in mentions}
    meant = [mention for mention in mentions if _is_meant(mention, found, text, judge)]
    return mask(text, meant), [placed(found[mention], text, default_repo, catalog) for mention in meant]


def placed(match: Match, text: str, default_repo: str | None, catalog: Catalog) -> Match:
    """Another repository's #12 is never taken for the default one's."""
    named = narrowed(match.entries, text)
    repo = default_repo or (named[0].pull.repo if len(named) < len(match.entries) and _are_beside(named) else None)
    return look_up(replace(match.reference, repo=repo), catalog) if repo and not match.reference.repo else match


def _are_beside(entries: Sequence[Entry]) -> bool:
    return len({entry.pull.repo_key for entry in entries}) == 1


def narrowed(entries: Sequence[Entry], text: str) -> list[Entry]:
    """A repository's name anywhere in the text settles which #25 is meant."""
    written = [word.rstrip(".") for word in re.findall(r"[\w.-]+(?:/[\w.-]+)?", text.lower())]
    by_name = [entry for entry in entries if any(entry.pull.repo_key.endswith(f"/{word}") for word in written)]
    by_owner = [entry for entry in entries if any(in_repo(entry.pull.repo_key, word) for word in written)]
    return by_name or by_owner or list(entries)


def _is_meant(reference: Mention, found: dict[Mention, Match], text: str, judge: Judge) -> bool:
    known, pasted = bool(found[reference].entries), bool(PASTED.search(text))
    if _SEEKING.match(text) and len(judge.subjects(mask(text, [reference]))) > 1:
        return False  # "which PR fixed this: crash since #12" looks for another PR
    if reference.certain:
        is_rank = reference.text == "#1" and _is_list(text, judge)
        # In a pasted log, an unknown "#1" is part of the log.
        return not is_rank and (known or ((not pasted or "```" in text) and len(judge.subjects(text)) < 12))
    others = [other for other in found if other.kind != "branch" and other != reference]
    subjects = judge.subjects(mask(text, sorted([reference, *others], key=lambda other: other.start)))
    if pasted:
        return False
    if reference.kind == "commit":
        return len(subjects) <= 3 or (known and not judge.odds(mask(text, [reference])).mass(SEARCHES) > SURE)
    if reference.kind == "branch":
        if word_before(text, reference.start) in ("which", "what"):  # "which release branch?" asks for one
            return False
        announced = "branch" in text.lower() or "/" in reference.value
        return known and not others and len(subjects) <= announced and not _is_list(text, judge)
    pulls = [entry.pull for entry in found[reference].entries]  # in "did bo nack 12", bo is no subject but bo-lind
    subjects = [word for word in subjects if not any(participant(word, pull) for pull in pulls)]
    if len(reference.value) > 2 and any(_follows_its_title(reference, pull, text) for pull in pulls):
        return True
    return _is_number_meant(reference, known, bool(others), len(subjects), text, judge)


def _follows_its_title(number: Mention, pull: PullRequest, text: str) -> bool:
    """In "autoprune 4701" the word before the number is no coincidence."""
    title = value_of(pull.title) or ""
    before = subject_words(" ".join(text[: number.start].split()[-3:]))
    is_in_title = number.value in title or _YEAR.fullmatch(number.value)
    return not is_in_title and any(len(word) > 3 and stem(word) in stems_in(title) for word in before)


def _is_number_meant(number: Mention, known: bool, has_others: bool, subjects: int, text: str, judge: Judge) -> bool:
    before, digits = word_before(text, number.start), len(number.value)
    # After a noun, a number is mostly that thing's: "error 1234". Five digits that name a PR are no coincidence.
    if _YEAR.fullmatch(number.value) and before in _BEFORE_A_YEAR:
        return False
    if before and not is_asking(before) and before not in judge.logins and not (digits > 4 and known):
        if known and digits > 2 and (before,) in meanings():
            return not _is_list(text, judge) and subjects < 2
        return False
    if known and before in _BEFORE_A_SUBJECT and not _YEAR.fullmatch(number.value):
        return digits > 2 or subjects < 2
    if _YEAR.fullmatch(number.value) or digits < 3:
        return not (subjects or (has_others and not known) or _is_list(text, judge))
    if subjects < 2:
        return True
    if digits > 4 and known:
        return judge.odds(mask(text, [number])).mass(SEARCHES) < SURE
    return known and judge.odds(text).mass(SEARCHES) < (0.95 if digits > 3 else 0.5)


def _is_list(text: str, judge: Judge) -> bool:
    return judge.odds(text).mass(LISTS) > 0.4
