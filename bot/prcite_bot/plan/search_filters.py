"""The conditions in a search: "ana's closed PR about retries, from 2021".

A description is full of words that could be conditions, as in "crash when a closed file is open". So one counts only
where it hangs on the PR itself. The reader of lists then says what it means.
"""

import re
from collections.abc import Iterator
from datetime import date

from prcite_bot.plan.lexicon import PERSON, Names, Role
from prcite_bot.plan.listing import ListReader
from prcite_bot.plan.logic import slot
from prcite_bot.plan.plans import Context
from prcite_bot.plan.tokens import FILLERS, Token, tokenise
from prcite_index.query.expr import EVERY_PULL, Expr, Query, all_of
from prcite_index.query.fields import Type
from prcite_index.search.words import topic_words
from prcite_index.store.catalog import Catalog

_LONGEST = 300  # characters
_NOUN = re.compile(r"pr|pull|pull request|mr|patch|one|attempt|try|proposal|version|draft", re.I)
_OTHER_NOUN = re.compile(r"\b(?:attempt|proposal|try$|version(?= of))\b", re.I)
_BEFORE_AN_ADJECTIVE = ("", "the", "a", "an", "any", "that", "which", "what", "old", "still", "'s")
_BEFORE_A_PERSON = ("by", "from", "of")
_PREDICATE = re.compile(
    r"(?:,| (?:that|which))? (?:is|was|got)(?: still)? (open|closed|merged|a draft|rejected|abandoned)\W*$", re.I
)
_STATE = re.compile(r"open|closed|merged|unmerged|landed|draft|rejected|abandoned", re.I)
_OLD = re.compile(r"(?:old|earlier|early) ", re.I)


def with_filter(text: str, catalog: Catalog, today: date) -> tuple[str, Expr]:
    """The text without its conditions, and what they say together."""
    if len(text) > _LONGEST or "\n" in text:
        return text, EVERY_PULL
    rest, conditions = text, list[Expr]()
    for written, phrase in _phrases(text, catalog, today):
        plan = ListReader(phrase, Context(), catalog, today, []).plan()
        pattern = r"\W*".join(map(re.escape, written))
        left = re.sub(rf"(?<![\w-]){pattern}(?![\w-]) ?(?:{_OLD.pattern})?", "", rest, count=1, flags=re.I)
        if isinstance(plan, Query) and plan.where != EVERY_PULL and left != rest and topic_words(left):
            rest, conditions = left, [*conditions, plan.where]
    is_at_odds = len({slot(one) for one in conditions}) < len(conditions)
    return (text, EVERY_PULL) if is_at_odds or not conditions else (_OTHER_NOUN.sub("PR", rest), all_of(conditions))


def _phrases(text: str, catalog: Catalog, today: date) -> Iterator[tuple[list[str], str]]:
    """The words of each condition, and a question for the list of PRs that meet it."""
    tokens = tokenise(text.replace("’", "'"), catalog, today, with_spans=False)
    said = [token.text.lower() for token in tokens]
    nouns = [at for at, word in enumerate(said) if _NOUN.fullmatch(word)]
    for at, token in enumerate(tokens):
        before, after = (said[at - 1].rpartition(" ")[2] if at else ""), "".join(said[at + 1 : at + 2])
        if token.role is Role.CONDITION and ":" in token.text:
            yield [token.text], token.text
        elif after == "'s" and (login := token.values.get(PERSON) or (nouns and _nicknamed(token, catalog))):
            yield [token.text, after], f"PRs by @{login}"
        elif PERSON in token.values and not at and not catalog.count_holding([token.text], "title", up_to=1):
            yield [token.text], f"PRs by @{token.values[PERSON]}"
        elif _STATE.fullmatch(token.text) and before in _BEFORE_AN_ADJECTIVE and nouns and at < nouns[-1]:
            if before not in ("that", "which", "what") or at + 1 in nouns or not at - 1:
                yield [token.text], f"{token.text} PRs"
        elif words := _after_the_noun(tokens, at, before, has_noun=bool(nouns)):
            yield words, f"PRs {' '.join(words)}"
    if nouns and (state := _PREDICATE.search(text)):
        yield state[0].split(), f"{state[1].removeprefix('a ')} PRs"


def _nicknamed(token: Token, catalog: Catalog) -> str | None:
    return Names.of(catalog).nickname(token.text.lower()) if token.role is Role.UNKNOWN else None


def _after_the_noun(tokens: list[Token], at: int, before: str, has_noun: bool) -> list[str]:
    """ "Reviewed by ana", "from 2021" or "labelled docs", which ends with this token."""
    token = tokens[at]
    start = at - (PERSON in token.values)
    if token.role is Role.VALUE and at and (cue := tokens[at - 1].cue) and cue.type is Type.NAME:
        return [tokens[at - 1].text, token.text] if has_noun and tokens[at - 1].text.endswith("ed") else []
    is_person = PERSON in token.values and before in _BEFORE_A_PERSON and tokens[start].role in FILLERS
    is_time = token.role is Role.DATE and has_noun and re.search(r"\d{4}|ago|(?:last|this) (?:year|month)", token.text)
    if not (is_person or is_time):
        return []
    is_after_a_noun = any(_NOUN.fullmatch(one.text) for one in tokens[:start])
    verb = tokens[start - 1].verb if is_after_a_noun else None
    is_a_deed = verb and (verb.by if is_person else verb.date and verb.by)
    return [one.text for one in tokens[start - bool(is_a_deed) : at + 1]]
