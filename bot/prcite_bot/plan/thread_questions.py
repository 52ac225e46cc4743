"""Questions that ask for a reading of a PR's whole thread, and name no subject to look for in it."""

import re
from collections.abc import Collection
from datetime import date

from msgspec.structs import replace

from prcite_bot.plan.aspects import aspect_of
from prcite_bot.plan.intents import ABOUT_THE_THREAD, Intent
from prcite_bot.plan.judging import SURE, Judge, asking_clauses
from prcite_bot.plan.periods import find_periods
from prcite_bot.plan.plans import Aspect
from prcite_bot.plan.references import comment_linked
from prcite_bot.plan.vocabulary import unmasked
from prcite_index.model.record import PullRequest, value_of
from prcite_index.search.words import stem, stems_in, topic_words

_OF_A_COMMENT = re.compile(r"\b(?:comment|(?:this|that) review|reply|says?|said|means?|quote|show|read|see)\b", re.I)
# With a time, each of these asks what was said then.
_NARROWED_BY_TIME = ABOUT_THE_THREAD - {Intent.WHY_CLOSED, Intent.PROGRESS, Intent.RECONSIDERED} | {Intent.TIMELINE}


def thread_ask(asked: str, pull: PullRequest, judge: Judge, today: date) -> Aspect | None:
    """None unless the classifier is sure. What surrounds the one clause that asks is the asker's own remark."""
    people, title = list(dict.fromkeys(judge.logins.values())), stems_in(value_of(pull.title) or "")

    def read(text: str, intents: Collection[Intent]) -> Intent | None:
        if set(map(stem, judge.subjects(text))) - title:
            return None
        odds = judge.odds(text)
        return odds.best(intents) if odds.mass(intents) > SURE else None

    if period := next(find_periods(asked, today, judge.newest or today), None):
        rest = f"{asked[: period.span[0]].rstrip()} {asked[period.span[1] :].lstrip()}".strip()
        if read(rest, _NARROWED_BY_TIME):
            since, until = (day and day.isoformat() for day in (period.first, period.last))
            return replace(aspect_of(Intent.RECENT, rest, people), since=since, until=until)
    clauses = asking_clauses(asked)
    # What a named person is said to have said is a subject, even outside that clause.
    is_alone = len(clauses) == 1 and (not people or not judge.subjects(asked.replace(clauses[0], " ")))
    intent = read(asked, ABOUT_THE_THREAD) or (read(clauses[0], ABOUT_THE_THREAD) if is_alone else None)
    return aspect_of(intent, asked, people) if intent else None


def comment_ask(text: str, masked: str, judge: Judge) -> Aspect | None:
    """A link to a comment asks for that comment, unless the words ask something else: links get pasted whole."""
    if not (anchor := comment_linked(text)):
        return None
    words = topic_words(unmasked(masked))
    is_meant = not words or _OF_A_COMMENT.search(masked) or judge.odds(masked).best() is Intent.OPINION
    return Aspect(Intent.OPINION, anchor=anchor) if is_meant else None
