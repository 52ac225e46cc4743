"""Put the rules and the classifier together, with the conversation so far."""

import re
from collections.abc import Callable
from datetime import date

from prcite_bot.plan import code_questions, people
from prcite_bot.plan.classifier import IntentClassifier
from prcite_bot.plan.intents import ABOUT_LINKS, ABOUT_ONE_PULL, OFF_TOPIC, PULL_MASK, SEARCHES, TALLIES, Intent
from prcite_bot.plan.judging import PASTED, SURE, Judge, Odds
from prcite_bot.plan.lookup import Match
from prcite_bot.plan.naming import named_pulls, narrowed
from prcite_bot.plan.pull_questions import about_pulls
from prcite_bot.plan.question import Context, Question
from prcite_bot.plan.spans import find_span, only_versions
from prcite_bot.plan.tallies import Tally, is_conditional, read_tally
from prcite_bot.plan.tally_words import BREAKDOWN, GROUPS, MEASURES
from prcite_bot.plan.vocabulary import example_words, tokens
from prcite_index.search.words import topic_words
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.sql import EVERYTHING
from prcite_index.store.terms import Term

_PRONOUN = re.compile(
    r"\b(?:its?|(?:this|that) (?:one|change)|this pr|there|(?:this|that)(?: pr)?\W*$|(?:was|is|did|does) "
    r"(?:this|that))\b",
    re.I,
)
_ORDINALS = {"first": 0, "1st": 0, "top": 0, "second": 1, "2nd": 1, "other": 1, "third": 2, "3rd": 2, "last": -1}
_ORDINALS |= {"fourth": 3, "4th": 3, "fifth": 4, "5th": 4}
_ORDINAL = re.compile(rf"\b(?:the )?({'|'.join(_ORDINALS)})(?: (?:one|result|hit|match)\b|\W*$)", re.I)
_DESCRIBED = re.compile(r"\b(?:the|that) ((?:[\w.-]+ ){1,6})(?:pr|pull request|fix|patch|change|one)\b\W*$", re.I)
_CONTINUATION = re.compile(
    r"\W*(?:(?:ok|okay|now),? )?(?:and|what about|how about|same for|only|just)\b|.*\bof (?:those|them|these)\b", re.I
)
_SEEKS_PULL = re.compile(
    r"\b(?:there an?|any|which|what) (?:pr|pull request)\b(?! is (?:it|that))|\banything (?:about|on)\b|^\W*prs\b", re.I
)
_WHO_MADE = re.compile(r"\W*who (?:added|fixed|made|wrote|implemented|introduced|removed|changed)\b", re.I)
_RANKING = re.compile(r"\bwho\b.*\b(?:most|highest|top|more than anyone|#1|leads?)\b(?! recent)", re.I)
_LEADERS = r"\b(?:top|who|leaderboard|(?:author|reviewer|contributor|approver|merger)s)\b"
_OF_PULLS = re.compile(r"\b(?:prs|pull requests|pr (?:count|volume|activity|trend)s?|contributions)\b", re.I)
_SEEKS_ONE = re.compile(
    r"\b(?:which|what|the|that|an?) (?:pr|pull request)\b(?! (?:count|volume|activity|trend))", re.I
)
_SUPERLATIVE = re.compile(r"\w\west\b|\b(?:most|last|first|recent)", re.I)
_RELATIVE = re.compile(r"\b(?:the|its) (?:backport|revert|reland|follow-?up|successor|replacement)\b", re.I)
_COUNTING = re.compile(r"\bhow (?:many|much)\b|\bcount\b|\bnumber of\b|\btotal\b", re.I)
_OPEN_QUESTIONS = frozenset(
    {Intent.DETAIL, Intent.OPINION, Intent.PURPOSE, Intent.COMPARE, Intent.SAME, *(ABOUT_LINKS - {Intent.REVERTS})}
)
_MOST_SUBJECTS = 3  # a question with more names a topic, whatever pronoun it holds
_LONGEST_PLAIN_TALLY = 14  # words


class Interpreter:
    def __init__(self, classifier: IntentClassifier, today: Callable[[], date]) -> None:
        self._classifier, self._today = classifier, today

    def understand(self, text: str, context: Context, catalog: Catalog) -> Question:
        logins = people.addressed(text) | people.known_people(text, catalog, unless=example_words())
        judge = Judge(self._classifier, logins, catalog)
        masked, matches = named_pulls(text, catalog, judge)
        if matches:
            return about_pulls(masked, matches, context, judge)
        if PASTED.search(text):
            return Question(text, (Intent.SEARCH,))
        shown = [entry for key in context.pulls if (entry := catalog.by_key(key))]
        if shown and context.intents == (Intent.RELEASE,) and only_versions(text):
            return Question(text, (Intent.RELEASE,), (Match(None, tuple(shown[:1])),))
        return (
            _choice(text, shown, context, judge)
            or self._tally(text, judge, context, catalog)
            or _unnamed(text, shown, context, judge)
        )

    def _tally(self, text: str, judge: Judge, context: Context, catalog: Catalog) -> Question | None:
        odds = judge.odds(text)
        earlier = [Intent(name) for name in context.intents if name in TALLIES]
        is_fragment = _CONTINUATION.match(text) or BREAKDOWN.fullmatch(text.strip("?.! "))  # such as "by week"
        continues = bool(earlier and is_fragment and not _PRONOUN.search(text))
        if not continues and (of_code := self._of_code(text.replace("\n", " "), catalog)):
            return of_code
        likely = odds.mass(TALLIES) > max(odds.mass(SEARCHES), odds[odds.best(set(Intent) - TALLIES)])
        # After an answer about a PR, "what day did we merge that?" is no count by the day.
        breaks_down = bool(BREAKDOWN.search(text)) and not (context.pulls and not earlier and _PRONOUN.search(text))
        is_short = len(tokens(text)) <= _LONGEST_PLAIN_TALLY
        if not (continues or likely or breaks_down or (is_short and odds.mass(TALLIES) > 0.01)):
            return None
        if re.match(r"\W*(?:who|when)\b", text, re.I) and _DESCRIBED.search(text) and not _SUPERLATIVE.search(text):
            return None  # "who wrote the taproot PR?"
        keeps_intent = continues and not re.search(r"\b(?:many|which|list|who)\b", text, re.I)
        intent = earlier[0] if keeps_intent and not breaks_down else _kind_of_tally(text, odds, breaks_down)
        text = text.replace("\n", " ")
        tally = self.tally_of(text, intent, catalog)
        loose = len(tally.topic) + sum(not is_conditional(word) for word in tally.ignored)
        has_conditions = tally.filter != EVERYTHING
        narrows = tally.topic or tally.span or (continues and tally.ignored and find_span(context.text, catalog))
        if continues and (has_conditions or narrows or breaks_down or intent is not earlier[0]):
            turns = "\n".join([*context.text.split("\n")[-5:], text])
            return Question(turns, (intent,), tally=self.tally_of(turns, intent, catalog))
        if (
            breaks_down
            and not ((tally.ignored and not tally.beyond) or _SEEKS_ONE.search(text))
            and (has_conditions or _OF_PULLS.search(text))
        ):
            return Question(text, (intent,), tally=tally)
        if _SEEKS_ONE.match(text) and tally.topic and not (has_conditions or _SUPERLATIVE.search(text)):
            return None  # one PR on a topic is searched for, and the search reads comments too
        if likely:
            # "Which PRs deal with flaky shutdowns" is better served by a search.
            is_search = loose > _MOST_SUBJECTS + 1 or (intent is not Intent.TOTAL and loose and not has_conditions)
            is_tally = not is_search or bool(intent is not Intent.LIST and loose < _MOST_SUBJECTS and tally.topic)
            is_tally = is_tally or odds.mass(TALLIES) > 0.9 > loose / (_MOST_SUBJECTS + 1)
        else:
            # Whatever the classifier thinks, words that are all conditions ask for the PRs that meet them.
            follows_up = _PRONOUN.search(text) or (context.pulls and odds.mass(ABOUT_ONE_PULL) > SURE)
            plural = re.search(r"prs|requests|drafts|count|what'?s (?:still|left)|anything", text, re.I)
            is_tally = bool(
                has_conditions
                and not (loose or tally.ignored)
                and plural
                and not follows_up
                and odds[Intent.ACTION] < SURE
            )
        return Question(text, (intent,), tally=tally) if is_tally else None

    def _of_code(self, text: str, catalog: Catalog) -> Question | None:
        if not (intent := code_questions.kind_of(text, catalog)):
            return None
        if intent is Intent.LIST:
            intent = Intent.RANKING if _RANKING.search(text) else Intent.TOTAL if _COUNTING.search(text) else intent
        tally = self.tally_of(text, intent, catalog)
        has_path = any(condition.term is Term.PATH for condition in tally.filter.conditions)
        is_plain = len(tally.topic) <= _MOST_SUBJECTS if tally.span else has_path and not (tally.topic or tally.ignored)
        return Question(text, (intent,), tally=tally) if is_plain else None

    def tally_of(self, turns: str, intent: Intent, catalog: Catalog) -> Tally:
        return read_tally(turns, catalog, self._today(), intent is Intent.RANKING)

    def about(self, entry: Entry, context: Context, catalog: Catalog) -> Question:
        """The question that was left open, now that the asker has picked its PR."""
        return about_pulls(PULL_MASK, [Match(None, (entry,))], context, Judge(self._classifier, {}, catalog))


def _kind_of_tally(text: str, odds: Odds, breaks_down: bool) -> Intent:
    if re.search(
        rf"\b(?:{'|'.join(MEASURES.values())}) (?:\w+ )?(?:prs|pull requests)\b", text, re.I
    ) and "who" not in tokens(text):
        return Intent.LIST
    if _RANKING.search(text) or (breaks_down and re.search("|".join([_LEADERS, *GROUPS.values()]), text, re.I)):
        return Intent.RANKING
    if breaks_down:
        return Intent.TOTAL
    return odds.best({Intent.TOTAL, Intent.RANKING} if _COUNTING.search(text) else TALLIES)


def _choice(text: str, shown: list[Entry], context: Context, judge: Judge) -> Question | None:
    """A pick from the last answer's PRs, by place or by repository."""
    ordinal, masked = _ORDINAL.search(text), _ORDINAL.sub(PULL_MASK, text)
    place = _ORDINALS[ordinal[1].lower()] if ordinal else 0
    if ordinal and shown and (len(shown) > 1 or place > 0) and len(judge.subjects(masked)) < 2:
        return about_pulls(masked, [Match(None, (shown[place],))] if place < len(shown) else [], context, judge)
    chosen = narrowed(Match(None, tuple(shown)), text)
    if context.choosing and len(chosen.entries) == 1 < len(shown) and len(tokens(text)) < 7:
        return about_pulls(PULL_MASK, [chosen], context, judge)
    return None


def _unnamed(text: str, shown: list[Entry], context: Context, judge: Judge) -> Question:
    """A follow-up, a search, a field of a PR that is only described, or none of ours."""
    odds, subjects = judge.odds(text), judge.subjects(text)
    intent = odds.best()
    if shown and len(subjects) < 2 and odds.mass(ABOUT_ONE_PULL) > max(odds[intent], 0.3):
        intent = odds.best(ABOUT_ONE_PULL)
    if intent in OFF_TOPIC and (odds[intent] > 0.9 or not subjects):
        return Question(text, (intent,))
    refers_back = _PRONOUN.search(text) or intent in (Intent.DETAIL, Intent.OPINION) or len(subjects) < 2
    follows_up = shown and refers_back and (len(subjects) <= _MOST_SUBJECTS or odds[intent] > SURE)
    described = subjects and _DESCRIBED.search(text)
    if described and not odds[Intent.SEARCH] > 0.98:
        asked = judge.odds(text[: described.start()] + PULL_MASK)
        if (
            (field := asked.best()) in ABOUT_ONE_PULL - _OPEN_QUESTIONS
            and asked[field] > SURE
            and judge.subjects(described[1])
        ):
            return Question(described[1], (field,), described=True)
    if (
        not _PRONOUN.search(text)
        and (asks := code_questions.WHICH_RELEASE.match(text))
        and judge.subjects(text[asks.end() :])
    ):
        return Question(text[asks.end() :], (Intent.RELEASE,), described=True)
    rambling = len(topic_words(text)) > _MOST_SUBJECTS + 1 and odds[intent] < SURE
    seeks = not shown and (rambling or _SEEKS_PULL.search(text))
    another = described and judge.subjects(described[1]) and described[0].rstrip("?. ").endswith(("one", "pr", "PR"))
    if intent in ABOUT_ONE_PULL and (follows_up or not subjects) and not (seeks or another):
        entries = tuple(shown if context.choosing else shown[:1])
        if _RELATIVE.search(text) and intent not in ABOUT_LINKS | {Intent.DETAIL}:
            entries = ()  # "who approved the backport?" is not about the PR that was backported
        return about_pulls(text, [Match(None, entries)] if entries else [], context, judge)
    if (
        intent in ABOUT_ONE_PULL - _OPEN_QUESTIONS
        and odds[intent] > SURE
        and re.match(r"\W*(?:who|when)\b", text, re.I)
    ):
        return Question(text, (intent,), described=True)
    if _WHO_MADE.match(text):
        return Question(text, (Intent.AUTHOR,), described=True, doubt=odds.mass(OFF_TOPIC))
    return Question(text, (odds.best(SEARCHES),), doubt=odds.mass(OFF_TOPIC))
