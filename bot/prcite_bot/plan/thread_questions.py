"""Questions that ask for a reading of a PR's whole thread, and name no subject to look for in it."""

import re
from collections.abc import Collection
from datetime import date

from prcite_bot.plan.aspects import aspect_of
from prcite_bot.plan.intents import ABOUT_THE_THREAD, PULL_MASK, Intent
from prcite_bot.plan.judging import SURE, Judge, after_statement, asking_clauses
from prcite_bot.plan.periods import find_periods, newest_day
from prcite_bot.plan.plans import Aspect
from prcite_bot.plan.references import comment_linked
from prcite_bot.plan.vocabulary import subject_words, unmasked
from prcite_index.model.record import PullRequest, value_of
from prcite_index.model.text import fingerprint
from prcite_index.search.words import stem, stems_in, topic_words
from prcite_index.store.catalog import Catalog

_OF_A_SUBJECT = re.compile(rf"\b(?:about|regarding|concerning|re) (?!{PULL_MASK}|it\b|this\b)\w", re.I)
_ONWARDS = re.compile(r"\bsince(?: then)?\W*(?:\||$)|\bafter that\b", re.I)
_OF_A_COMMENT = re.compile(r"\b(?:comment|(?:this|that) review|reply|says?|said|means?|quote|show|read|see)\b", re.I)
# With a time, each of these asks what was said then.
_NARROWED_BY_TIME = ABOUT_THE_THREAD - {Intent.WHY_CLOSED, Intent.PROGRESS, Intent.RECONSIDERED}
_NARROWED_BY_TIME |= {Intent.TIMELINE}
_VAGUE = {Intent.STATUS, Intent.PURPOSE, Intent.PROGRESS}  # "what changed" shares its odds with these
_BEYOND_DOUBT = 0.8
_MOST_DESCRIBING = 6  # words
_DESCRIBED = re.compile(
    rf"(?P<words>(?:[\w.`'/:+-]+ ){{1,{_MOST_DESCRIBING}}}?)"
    r"(?P<noun>(?:pr|pull request|thread|thing|one|patch|proposal),? )?"
    rf"(?:(?P<bracket>\(){PULL_MASK}\)|{PULL_MASK})",
    re.I,
)
_GLOSSED = re.compile(rf"{PULL_MASK} \((?P<words>[^()?]{{1,80}})\)")


def without_title(masked: str, pull: PullRequest) -> str:
    """ "The ssh PR (#12)" and "#12 (ssh)" are just "#12": the words from its title ask nothing."""
    title = fingerprint(value_of(pull.title) or "")

    def is_titles(word: str) -> bool:
        return bool(topic_words(word)) and len(key := fingerprint(word)) > 2 and stem(key)[:-1] in title

    masked = _GLOSSED.sub(lambda found: PULL_MASK if any(map(is_titles, found["words"].split())) else found[0], masked)
    if masked.count(PULL_MASK) != 1 or not (found := _DESCRIBED.search(masked)):
        return masked
    words = masked[: found.start("noun") if found["noun"] else found.end("words")].split()
    # A noun or a bracket marks all the words back to "the" as a description; otherwise each must be the title's.
    is_marked, kept = bool(found["noun"] or found["bracket"]), len(words)
    while kept and len(words) - kept < _MOST_DESCRIBING and topic_words(word := words[kept - 1]):
        if not (is_titles(word) and (is_marked or subject_words(word))) and not (is_marked and subject_words(word)):
            break
        kept -= 1
    if not any(map(is_titles, words[kept:])):
        return masked
    kept -= kept > 0 and words[kept - 1].lower() in ("the", "that", "this")
    return " ".join([*words[:kept], PULL_MASK]) + masked[found.end() :]


def thread_ask(asked: str, pull: PullRequest, judge: Judge) -> Aspect | None:
    """None unless the classifier is sure. What surrounds the one clause that asks is the asker's own remark."""
    people, clauses = judge.people, asking_clauses(asked) or after_statement(asked)
    # What a named person is said to have said is a subject, even outside that clause.
    is_alone = len(clauses) == 1 and (not people or not judge.subjects(asked.replace(clauses[0], " ")))
    readings = (_read(text, ABOUT_THE_THREAD, pull, judge) for text in [asked, *(clauses if is_alone else [])])
    intent = next(filter(None, readings), None)
    if not intent and len(clauses) == 1:  # but before "did she come around?" it is only her old view
        intent = _read(clauses[0], {Intent.RECONSIDERED}, pull, judge)
    return aspect_of(intent, asked, people) if intent else None


def news_ask(asked: str, pull: PullRequest, judge: Judge, catalog: Catalog, today: date) -> Aspect | None:
    """What was said in a stretch of time."""
    if not (stretch := _stretch(asked, catalog, today)):
        return None
    rest, since, until = stretch
    readings = (_read(text, _NARROWED_BY_TIME | _VAGUE, pull, judge) for text in [rest, *asking_clauses(rest)[-1:]])
    is_bare = rest.strip("? ") == PULL_MASK and not until  # "#12 since June?"
    if not (is_bare or any(intent in _NARROWED_BY_TIME for intent in readings)):
        return None
    return Aspect(Intent.RECENT, people=tuple(judge.people), since=since, until=until)


def _read(text: str, intents: Collection[Intent], pull: PullRequest, judge: Judge) -> Intent | None:
    title = stems_in(value_of(pull.title) or "")
    named = {word for word in judge.subjects(text) if stem(word) in title}
    text = " ".join(word for word in text.split() if word.lower() not in named)
    subjects = [word for word in judge.subjects(text) if word not in named]
    # One word that nobody in the thread uses is the asker's own way to put it: "recap the saga".
    if subjects and (len(subjects) > 1 or _OF_A_SUBJECT.search(text) or is_spoken_of(subjects[0], pull)):
        return None
    odds = judge.odds(text)
    return odds.best(intents) if odds.mass(intents) > (_BEYOND_DOUBT if subjects else SURE) else None


def is_spoken_of(word: str, pull: PullRequest) -> bool:
    start = stem(word)[:-1] if len(word) > 4 else word
    return any(
        start in text.lower() for text in (value_of(pull.description) or "", *(one.body for one in pull.remarks))
    )


def _stretch(asked: str, catalog: Catalog, today: date) -> tuple[str, str | None, str | None] | None:
    """The question without its time, and the first and the last day of that."""
    if not (period := next(find_periods(asked, today, newest_day(catalog, today)), None)):
        return None
    before, after = asked[: period.span[0]].rstrip(), asked[period.span[1] :].lstrip()
    # "From May on", and "I last looked in May, what has happened since?"
    goes_on = period.first and (_ONWARDS.search(f"{before} | {after}") or (period.word == "from" and after[:2] == "on"))
    since, until = (day.isoformat() if day else None for day in (period.first, None if goes_on else period.last))
    return f"{before} {after}".strip(), since, until


def comment_ask(text: str, masked: str, judge: Judge) -> Aspect | None:
    """A link to a comment asks for that comment, unless the words ask something else: links get pasted whole."""
    if not (anchor := comment_linked(text)):
        return None
    words = topic_words(unmasked(masked))
    is_meant = not words or _OF_A_COMMENT.search(masked) or judge.odds(masked).best() is Intent.OPINION
    return Aspect(Intent.OPINION, anchor=anchor) if is_meant else None
