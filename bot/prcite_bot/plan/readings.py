"""Weigh the classifier's odds for a question about one PR against its words: is a field wanted, or the thread?"""

import re
from collections.abc import Collection
from functools import cache

from prcite_bot.plan.intents import ABOUT_LINKS, ABOUT_ONE_PULL, ABOUT_THE_THREAD, PULL_MASK, Intent
from prcite_bot.plan.judging import SURE, Judge, Odds, asking_clauses
from prcite_bot.plan.references import PRONOUN
from prcite_bot.plan.thread_questions import is_spoken_of
from prcite_bot.plan.vocabulary import respelt, tokens, unmasked, words_of
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.search.words import stem, stems_in, topic_words

_PER_SUBJECT, WEAK = 2, 0.35
_ALSO_DISCUSSED = frozenset({Intent.CHECKS, Intent.TEST_PLAN, Intent.WHY_CLOSED, Intent.COMMITS})
_ALSO_DISCUSSED |= ABOUT_LINKS - {Intent.REVERTS, Intent.BACKPORTS}
_MISTAKEN_FOR = {Intent.CLOSES: Intent.PURPOSE, Intent.CHECKS: Intent.STATUS}  # "issue" and "check" have two senses
_ABOUT_PEOPLE = frozenset({Intent.OPINION, Intent.APPROVERS, Intent.OBJECTORS, Intent.REVIEWERS, Intent.FRESH_ACKS})
_ABOUT_PEOPLE |= {Intent.AUTHOR, Intent.MERGED_BY, Intent.CLOSED_AT, Intent.ASSIGNEES, Intent.COMMITS, Intent.ACTION}
_ABOUT_PEOPLE |= {Intent.OBJECTIONS, Intent.RECONSIDERED, Intent.RECENT, Intent.PROGRESS}
_WHATEVER_THE_SUBJECT = ABOUT_ONE_PULL - ABOUT_THE_THREAD - _ALSO_DISCUSSED - {Intent.DETAIL, Intent.PURPOSE}
_OF_ITS_FATE = frozenset({Intent.PROGRESS, Intent.WHY_CLOSED})
# "Does it need a rebase?" is a check first, but "where did ana land on it?" only looks like one.
BEFORE_A_CHECK = ABOUT_THE_THREAD - _OF_ITS_FATE
WHY = re.compile(r"\b(?:why|how come|reason)\b|^y\b", re.I)
_CLOSING = re.compile(r"clos|reject|abandon|declin|drop|kill|(?:n'?t|not|never)\b.*\b(?:merge|land|accept|in\b)", re.I)
_NAMES_A_FIELD = re.compile(r"\b(?:the (?:sha|hash)|(?:which|what) (?:sha|hash|branch|milestone|labels?))\b", re.I)
_WANTED = re.compile(
    r"\W*(?:(?:in|on|under|with) )?(?:which|what|wat|how many|how much) (?:[\w-]+ ){0,2}?(\w+)"
    r" (?:is|was|are|were|do|does|did|has|have|of)\b",
    re.I,
)
_ANSWERED_BY = {
    r"^\W*(?:which|what) (?:other )?pr (?!is\b|was\b)": ABOUT_LINKS | {Intent.STACK},  # another one than that named
    WHY.pattern: {
        Intent.PURPOSE,
        Intent.PROGRESS,
        Intent.WHY_CLOSED,
        Intent.OPINION,
        Intent.OBJECTIONS,
        Intent.REVERTS,
        Intent.BACKPORTS,
    },
    r"^\W*(?:but |and |so )?(?:since )?when\b|\b(?:what|which) (?:date|day)\b": {
        Intent.CREATED_AT,
        Intent.MERGED_AT,
        Intent.CLOSED_AT,
        Intent.UPDATED_AT,
        Intent.RELEASE,
        Intent.COMMITS,
        Intent.PROGRESS,
        Intent.REVERTS,
        Intent.BACKPORTS,
        Intent.SUCCESSORS,
        Intent.APPROVERS,
    },
}


def ruled_out(asked: str, judge: Judge) -> frozenset[Intent]:
    """Readings of the thread pool their odds, and so would win where a question plainly wants something else."""
    clause = (asking_clauses(asked) or [asked])[-1]
    if _NAMES_A_FIELD.search(clause):
        return ABOUT_THE_THREAD
    is_of_its_change = WHY.search(clause) and judge.subjects(clause) and not _CLOSING.search(asked)
    return frozenset([Intent.WHY_CLOSED] if is_of_its_change else [])  # "why was the macro wrong?"


@cache
def _stems_of(intents: frozenset[Intent]) -> frozenset[str]:
    return frozenset(stem(word) for intent in intents for word in words_of(intent))


def _names_a_subject(clause: str, pull: PullRequest, judge: Judge) -> bool:
    """One that its thread speaks of, and that is no mere word of its title or of such questions."""
    usual = stems_in(value_of(pull.title) or "") | _stems_of(_OF_ITS_FATE)
    return any(stem(word) not in usual and is_spoken_of(word, pull) for word in judge.subjects(clause))


def _without_preamble(asked: str, judge: Judge) -> str:
    """A clause that names the PR and plainly asks for a field needs none of the words around it."""
    clause, *others = asking_clauses(asked) or [asked]
    if others or clause == asked or PULL_MASK not in clause:
        return asked
    refers_back = PRONOUN.search(clause) or {"one", "ones", "them"} & set(tokens(clause))
    if refers_back or judge.subjects(clause):
        return asked
    odds = judge.odds(clause)
    return clause if odds[odds.best(_WHATEVER_THE_SUBJECT)] > SURE else asked


def _moot(asked: str, clause: str, pull: PullRequest | None, judge: Judge) -> frozenset[Intent]:
    """The readings that the PR's outcome leaves no room for. "Why did CI fail?" is not answered by "it was merged"."""
    if not pull or pull.outcome is Outcome.CLOSED:
        return frozenset()
    is_of_its_end = bool(_CLOSING.search(asked))
    if pull.outcome is Outcome.MERGED and WHY.search(clause) and (not is_of_its_end or len(judge.subjects(clause)) > 1):
        return _OF_ITS_FATE
    return frozenset([] if is_of_its_end else [Intent.WHY_CLOSED])


def _wants_something_else(clause: str, field: Intent, judge: Judge) -> bool:
    """ "What distro ...?" and "how many hours ...?" say what kind of thing the answer is, and the field is none."""
    wanted = _WANTED.match(clause)
    return bool(wanted and judge.subjects(wanted[1]) and wanted[1].lower() not in words_of(field))


def readings(
    asked: str, judge: Judge, allowed: Collection[Intent], pull: PullRequest | None, names_people: bool
) -> tuple[Intent, Intent | None]:
    """The likeliest intent, and the one to fall back on. The choice is mostly between a field and the thread."""
    asked = _without_preamble(asked, judge)
    clause = re.split(r"[,;.!?] +(?=\w+ )", asked)[-1]
    odds = judge.odds(asked)
    fitting = next((intents for word, intents in _ANSWERED_BY.items() if re.search(word, clause, re.I)), allowed)
    likely = set(allowed) & set(fitting) - {Intent.DETAIL} - ruled_out(asked, judge)
    likely -= _moot(asked, clause, pull, judge)
    unfit = set(allowed) - set(fitting) - {Intent.DETAIL, Intent.SAME, Intent.STATUS}
    if odds[Intent.ACTION] < 0.5:
        likely.discard(Intent.ACTION)
    field = odds.best(likely)
    if field in ABOUT_THE_THREAD:  # those readings are close to each other, and would split their odds
        odds[field] = odds.mass(ABOUT_THE_THREAD & likely)
    # "Why did CI fail?" and "when was it tested?" are near a field that can't tell why or when.
    if odds[field] < WEAK / 2 and odds.best() not in likely and (field in ABOUT_THE_THREAD or odds.best() in unfit):
        return Intent.DETAIL, None
    if _wants_something_else(clause, field, judge) and odds[field] < SURE:
        return Intent.DETAIL, None
    title = stems_in(value_of(pull.title) or "") if pull else set()
    # A few words before the last clause are a preamble; many are part of the question.
    subjects = set(map(stem, judge.subjects(asked if len(judge.subjects(asked)) > 2 else clause))) - title
    if field is Intent.PURPOSE and (WHY.search(asked) or names_people):
        # "Why was it needed?" asks for its purpose; "why did CI fail?" has words that such questions don't.
        foreign = set(map(stem, topic_words(unmasked(respelt(clause))))) - _stems_of(frozenset([field]))
        if foreign or names_people:
            return Intent.DETAIL, None if subjects or names_people else field
    if field is Intent.TIMELINE and len(judge.subjects(asked)) > 1 and set(map(stem, judge.subjects(asked))) - title:
        return Intent.DETAIL, None  # "I tried it on ARM, what happened?" is not after its dates
    # Each subject that the question brings along makes the thread likelier.
    weak = (subjects and odds[field] < WEAK * odds.mass(allowed)) or (names_people and field not in _ABOUT_PEOPLE)
    if field in _OF_ITS_FATE and pull and _names_a_subject(clause, pull, judge):
        return Intent.DETAIL, field  # "why is the lock needed?" is not "what is needed?"
    if weak or odds[Intent.DETAIL] * _PER_SUBJECT ** min(len(subjects), 3) > odds[field]:
        if WHY.search(asked) and len(subjects) < 1 + names_people:
            return Intent.DETAIL, Intent.OPINION if names_people else Intent.PURPOSE
        plausible = odds[field] > odds[Intent.DETAIL] / 2 or (field in BEFORE_A_CHECK and not subjects)
        return Intent.DETAIL, field if plausible and field is not Intent.ACTION else None
    return field, _failing_that(field, asked, odds, pull, bool(subjects))


def _failing_that(field: Intent, asked: str, odds: Odds, pull: PullRequest | None, has_subjects: bool) -> Intent | None:
    # People tell in many ways who took a PR over, and only the thread knows why it wasn't backported.
    has_landed = pull and pull.outcome is Outcome.MERGED
    told_freely = (field is Intent.SUCCESSORS and not has_landed) or (field is Intent.BACKPORTS and WHY.search(asked))
    discussed = told_freely or (field in _ALSO_DISCUSSED and has_subjects)
    if field in _MISTAKEN_FOR and odds[_MISTAKEN_FOR[field]] > odds[field] / 4:
        return _MISTAKEN_FOR[field]
    return Intent.DETAIL if discussed else None
