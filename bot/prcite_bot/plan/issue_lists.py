"""Lists and figures of issues. They are read as those of PRs are, with the words and the names that issues have."""

import re
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from prcite_bot.plan.intents import LISTS
from prcite_bot.plan.judging import PASTED, SURE, Judge
from prcite_bot.plan.lexicon import WORD, Role, phrases_of
from prcite_bot.plan.listing import ListPlan, ListReader, last_query, two_questions
from prcite_bot.plan.logic import slot
from prcite_bot.plan.one_or_many import is_of_one
from prcite_bot.plan.plans import Context, NotUnderstood, Several
from prcite_index.query.expr import Has, Not, Query, all_of, conjuncts
from prcite_index.query.fields import ISSUE, is_of_issues, only_of_pulls
from prcite_index.store.catalog import Catalog

_LONGEST_NOUN = 3  # words
_PAIRED = re.compile(r" ?(?:and|or|&|\+|/|vs\.?|versus|plus|than) ?", re.I)
_OF_THE_LAST = re.compile(r"\b(?:its?|this(?! (?:year|quarter|month|week))|that (?:one|pr|change)|did that)\b", re.I)
_OPEN, _UNLANDED = Has("is:open"), Not(Has("is:merged"))


class _Noun(NamedTuple):
    kind: str  # its key in the phrase file
    start: int
    end: int


def _nouns(text: str) -> list[_Noun]:
    words, kinds = list(WORD.finditer(text)), phrases_of("issues", "nouns")
    found: list[_Noun] = []
    for at, first in enumerate(words):
        runs = (words[at : at + size] for size in range(_LONGEST_NOUN, 0, -1))
        run = next((run for run in runs if tuple(word[0].lower() for word in run) in kinds), None)
        if run and not (found and first.start() < found[-1].end) and text[first.start() - 1 : first.start()] != ":":
            found.append(_Noun(kinds[tuple(word[0].lower() for word in run)], first.start(), run[-1].end()))
    return [noun for noun in found if noun.kind != "label"]


def names_issues(text: str) -> bool:
    """The first noun decides: "PRs that close issues" are PRs."""
    return any(noun.kind == "many" for noun in _nouns(text)[:1])


class IssueListReader(ListReader):
    def __init__(self, text: str, context: Context, catalog: Catalog, today: date, others: list[str]) -> None:
        super().__init__(text, context, catalog.issues, today, others)
        self._noun = next(iter(_nouns(text)), None)
        is_whole = self._noun and self._has(Role.COUNT, Role.LIST) and not self._has(Role.NARROW, Role.THOSE)
        if self.last and not is_of_issues(self.last) and is_whole:
            super().__init__(text, Context(), catalog.issues, today, others)  # the last list was of other things

    def _query(self) -> Query:
        query = super()._query()
        parts = conjuncts(query.where)
        kept = [part for part in parts if part != _UNLANDED or Has("is:closed") not in parts]  # "closed", of PRs
        if _OPEN in kept and (reasons := [part for part in kept if slot(part) == "reason"]) and self.last:
            earlier = set(conjuncts(self.last.where)) & {_OPEN, *reasons}  # which the follow-up contradicts
            kept = [part for part in kept if part not in earlier]
        return replace(query, where=all_of([ISSUE, *kept]))

    def _names_pulls(self) -> bool:
        return bool(self._noun and self._noun.kind in ("many", "loose"))

    def is_plain(self) -> bool:
        if self.last and not is_of_issues(self.last):  # "and issues?"
            return not self.reading.unknown
        return super().is_plain() and bool(self._catalog.size() or self.reading.is_asked or self._is_selective())

    def is_meant(self, judge: Judge) -> bool:
        """People describe their trouble with "issues" too, and that is a search."""
        if not self._noun:
            return super().is_meant(judge)
        if any(word.role is Role.COUNT and " " in word.text for word in self._words):
            return True
        as_of_pulls = f"{self._text[: self._noun.start]}PRs{self._text[self._noun.end :]}"  # which the classifier knows
        is_hard = self._is_selective(("comments", "path")) or self.reading.is_asked
        return is_hard and super().is_meant(judge) and judge.odds(as_of_pulls).mass(LISTS) > SURE


class _BackToPulls(ListReader):
    """ "And PRs?", after a question about issues."""

    def _query(self) -> Query:
        query = super()._query()
        parts = [part for part in conjuncts(query.where) if part != ISSUE]
        is_closed = self.last and Has("is:closed") in parts and Has("is:closed") in conjuncts(self.last.where)
        return replace(query, where=all_of([*parts, *([_UNLANDED] if is_closed else [])]))

    def plan(self) -> ListPlan:
        plan = super().plan()
        return NotUnderstood(("PRs",), Query()) if isinstance(plan, Query) and is_of_issues(plan) else plan

    def is_plain(self) -> bool:
        return not self.reading.unknown if self.last else super().is_plain()


def issue_list(
    text: str, context: Context, catalog: Catalog, today: date, judge: Judge
) -> tuple[ListPlan | Several, bool] | None:
    """The plan, and whether it edits the last query. None unless the words are of issues, or turn from them."""
    nouns, last = _nouns(text), last_query(context)
    follows_issues = bool(last and is_of_issues(last))
    if PASTED.search(text) or not (follows_issues or any(noun.kind != "pulls" for noun in nouns)):
        return None
    if both := _of_both(text, nouns, catalog, today):
        return both, False
    kind = nouns[0].kind if nouns else None
    if kind == "pulls":
        back = _BackToPulls(text, context, catalog, today, []) if follows_issues else None
        if back and back.reading.roles & {Role.COUNT, Role.LIST}:
            back = _BackToPulls(text, Context(), catalog, today, [])
        return (back.plan(), bool(back.last)) if back and back.is_plain() else None
    if kind and context.pulls and not last and _OF_THE_LAST.search(text):
        return None  # "which issues did it close?"
    reader = IssueListReader(text, context, catalog, today, [])
    if not (kind or reader.last) or is_of_one(text, reader, judge, catalog.both, today):
        return None
    is_bare = not (reader.last or reader.reading.is_asked or conjuncts(reader.reading.query.where))
    if (kind == "one" or context.pulls) and is_bare:
        return None  # "any issues?"
    if kind in ("loose", "one") and not follows_issues:
        is_unfit = only_of_pulls(reader.reading.query) or (reader.last and kind == "loose")
        if is_unfit or not catalog.issues.size() or (kind == "one" and context.pulls and not reader.reading.query.sort):
            return None
    if two := reader.as_two():
        return two, bool(reader.last)
    is_read = not reader.is_command(judge) if reader.is_plain() else reader.is_meant(judge)
    return (reader.plan(), bool(reader.last)) if is_read else None


def _of_both(text: str, nouns: list[_Noun], catalog: Catalog, today: date) -> Several | NotUnderstood | None:
    """ "How many issues and PRs are open?" is two questions, and each gets its own figure."""
    if len(nouns) != 2 or {noun.kind for noun in nouns} != {"many", "pulls"}:
        return None
    first, second = nouns
    parts = two_questions(text)
    if _PAIRED.fullmatch(text, first.end, second.start):
        parts = [text[: first.start] + text[noun.start : noun.end] + text[second.end :] for noun in nouns]
    if [len(_nouns(part)) for part in parts] != [1, 1]:
        return None
    readers = [
        (ListReader if noun.kind == "pulls" else IssueListReader)(part, Context(), catalog, today, [])
        for noun, part in zip(nouns, parts, strict=True)
    ]
    if not all(reader.is_plain() for reader in readers):
        return None
    return Several(tuple(reader.plan() for reader in readers))
