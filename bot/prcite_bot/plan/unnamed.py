"""Questions that name no PR and ask for no list: a pick, a follow-up, a search, a described PR, or none of ours."""

import re
from datetime import date

from prcite_bot.plan.aspects import aspect_of
from prcite_bot.plan.intents import ABOUT_LINKS, ABOUT_ONE_PULL, OFF_TOPIC, PULL_MASK, SEARCHES, Intent
from prcite_bot.plan.judging import SURE, Judge
from prcite_bot.plan.naming import narrowed
from prcite_bot.plan.plans import Aspect, Card, Lookup, Plan, Refusal, Search, by_key
from prcite_bot.plan.pull_questions import PullReader, clauses_of
from prcite_bot.plan.references import PRONOUN
from prcite_bot.plan.searches import has_subject, wanted_by
from prcite_bot.plan.thread_questions import is_spoken_of
from prcite_bot.plan.topics import of_bare_topic, search_of
from prcite_bot.plan.vocabulary import tokens
from prcite_index.search.words import topic_words
from prcite_index.store.catalog import Catalog

_ORDINALS = {"first": 0, "1st": 0, "top": 0, "second": 1, "2nd": 1, "other": 1, "third": 2, "3rd": 2, "last": -1}
_ORDINALS |= {"fourth": 3, "4th": 3, "fifth": 4, "5th": 4}
_ORDINAL = re.compile(rf"\b(?:the )?({'|'.join(_ORDINALS)})(?: (?:one|result|hit|match)\b|\W*$)", re.I | re.A)
_DESCRIBED = re.compile(r"\b(?:the|that) ((?:[\w.-]+ ){1,6})(?:pr|pull request|fix|patch|change|one)\b\W*$", re.I)
_SEEKS_PULL = re.compile(
    r"\b(?:there an?|any|which|what) (?:pr|pull request)\b(?! is (?:it|that))|\banything (?:about|on)\b|^\W*prs\b", re.I
)
_WHICH_RELEASE = re.compile(
    r"\W*(?:(?:in|since|from) )?(?:which|what) (?:release|version) (?:first )?"
    r"(?:(?:has|had|did|was|got|contains|includes|shipped) |(?=(?:added|fixed|introduced|removed|dropped) ))",
    re.I,
)
_RELATIVE = re.compile(r"\b(?:the|its) (?:backport|revert|reland|follow-?up|successor|replacement)\b", re.I)
_LINKED = re.compile(rf"{_RELATIVE.pattern}|\b(?:that|the new(?:er)?) one\b", re.I)
_THE_FIX = re.compile(r"\b(?:the|a) (?:fix|pr|patch|change)\b", re.I)
_WANTS_EXPLAINING = re.compile(r"\W*(?:(?:and|but|so),? )?(?:why|how|what(?:'?s| is| was| are| were| happens))\b", re.I)
_OF_WHAT_WAS_SAID = (Intent.DETAIL, Intent.OPINION, Intent.OBJECTIONS, Intent.RECONSIDERED)
_PLAIN_FIELDS = ABOUT_ONE_PULL - {Intent.DETAIL, Intent.OPINION, Intent.PURPOSE, Intent.COMPARE, Intent.SAME}
_PLAIN_FIELDS -= ABOUT_LINKS - {Intent.REVERTS}
_MOST_SUBJECTS = 3  # a question with more names a topic, whatever pronoun it holds


def chosen(text: str, pulls: PullReader) -> Plan | None:
    """A pick from the last answer's PRs: by place, as the one that was linked to, or by repository."""
    shown, ordinal, masked = pulls.shown, _ORDINAL.search(text), _ORDINAL.sub(PULL_MASK, text)
    place = _ORDINALS[ordinal[1].lower()] if ordinal else 0
    if ordinal and shown and (len(shown) > 1 or place > 0) and len(pulls.judge.subjects(masked)) < 2:
        return pulls.of_shown(masked, [shown[place]] if place < len(shown) else [])
    last = pulls.context.plan
    if isinstance(last, Lookup) and len(last.pulls) == 1 and len(shown) == 2 and (linked := _LINKED.search(text)):
        return pulls.of_shown(text.replace(linked[0], PULL_MASK, 1), shown[1:])
    named = narrowed(shown, text)
    if pulls.context.choosing and len(named) == 1 < len(shown) and len(tokens(text)) < 7:
        return pulls.of_shown(PULL_MASK, named)
    return None


def unnamed(text: str, pulls: PullReader, catalog: Catalog, today: date) -> Plan:
    judge, shown = pulls.judge, pulls.shown
    if shown and not pulls.context.choosing and (checked := pulls.check_of_shown(text)):
        return checked
    odds, subjects = judge.odds(text), judge.subjects(text)
    intent = odds.best()
    rival = odds[intent] / 2 if intent is Intent.CHATTER and PRONOUN.search(text) else odds[intent]  # "it" is the PR
    if shown and len(subjects) < 2 and odds.mass(ABOUT_ONE_PULL) > max(rival, 0.3):
        intent = odds.best(ABOUT_ONE_PULL)
    if (
        intent is Intent.CHATTER
        and subjects
        and subjects == tokens(text)
        and catalog.count_holding(subjects, "title", up_to=1)
    ):
        return search_of(text, catalog, today)  # a project's own jargon means nothing to the classifier
    if intent in OFF_TOPIC and (odds[intent] > 0.9 or not subjects):
        return Refusal("help" if intent is Intent.HELP else "action" if intent is Intent.ACTION else "chatter")
    if search := _of_described(text, judge):
        return search
    if intent in ABOUT_ONE_PULL and _refers_back(text, intent, pulls):
        is_of_a_relative = _RELATIVE.search(text) and intent not in ABOUT_LINKS | {Intent.DETAIL}
        # "Who approved the backport?" is not about the PR that was backported.
        return pulls.of_shown(text, [] if is_of_a_relative else shown if pulls.context.choosing else shown[:1])
    if _goes_into_the_last(text, pulls):
        return Lookup(by_key(shown[0].key), (aspect_of(Intent.DETAIL, text, judge.people),))
    if not has_subject(text):
        return Refusal("no subject")
    attempts = odds.best(SEARCHES) is Intent.TRIED and not re.match(r"\W*who\b", text, re.I)
    search = None if attempts and odds[Intent.TRIED] > 0.9 else of_bare_topic(text, pulls, catalog, today)
    return search or search_of(text, catalog, today, attempts, odds.mass(OFF_TOPIC))


def _refers_back(text: str, intent: Intent, pulls: PullReader) -> bool:
    odds, subjects = pulls.judge.odds(text), pulls.judge.subjects(text)
    is_anaphoric = PRONOUN.search(text) or intent in _OF_WHAT_WAS_SAID or len(subjects) < 2
    follows_up = pulls.shown and is_anaphoric and (len(subjects) <= _MOST_SUBJECTS or odds[intent] > SURE)
    is_rambling = len(topic_words(text)) > _MOST_SUBJECTS + 1 and odds[intent] < SURE
    seeks = not pulls.shown and (is_rambling or _SEEKS_PULL.search(text))
    described = _DESCRIBED.search(text) if subjects else None
    is_another = (
        described and pulls.judge.subjects(described[1]) and described[0].rstrip("?. ").endswith(("one", "pr", "PR"))
    )
    return bool(follows_up or not subjects) and not (seeks or is_another)


def _goes_into_the_last(text: str, pulls: PullReader) -> bool:
    """A why or a how, after an answer about one PR whose thread has its subjects, is no search."""
    last = pulls.context.plan
    is_one = isinstance(last, Lookup | Card) and len(last.pulls) == 1 and pulls.shown and not pulls.context.choosing
    if not (is_one and _WANTS_EXPLAINING.match(text)) or _SEEKS_PULL.search(text):
        return False
    spoken = [is_spoken_of(word, pulls.shown[0].pull) for word in pulls.judge.subjects(text)]
    return spoken.count(False) <= (len(spoken) >= _MOST_SUBJECTS)  # of several, one may be the asker's own word


def _of_described(text: str, judge: Judge) -> Search | None:
    """A field of a PR that the question describes instead of naming."""
    if not PRONOUN.search(text) and (asks := _WHICH_RELEASE.match(text)) and judge.subjects(text[asks.end() :]):
        return Search(wanted_by(text[asks.end() :]), (Aspect(Intent.RELEASE),))
    # "Scrolling jumps in split windows, did the fix land and who wrote it?"
    description, *questions = clauses_of(text) or [""]
    if len(questions) == 2 and len(judge.subjects(description)) >= _MOST_SUBJECTS:
        judged = [judge.odds(_THE_FIX.sub(PULL_MASK, question)) for question in questions]
        fields = [odds.best() for odds in judged if odds.best() in _PLAIN_FIELDS and odds[odds.best()] > SURE]
        if len(set(fields)) == 2:
            return Search(wanted_by(f"{description} fix"), tuple(map(Aspect, fields)))
    return None
