"""Put the rules and the classifier together, with the conversation so far."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date

from prcite_bot.understand import people
from prcite_bot.understand.classifier import IntentClassifier
from prcite_bot.understand.intents import ABOUT_ONE_PULL, OFF_TOPIC, PULL_MASK, SEARCHES, TALLIES, Intent
from prcite_bot.understand.lookup import Match, in_repo, look_up
from prcite_bot.understand.question import Context, Question
from prcite_bot.understand.references import Reference, find_references, mask, word_before
from prcite_bot.understand.tallies import read_tally
from prcite_bot.understand.vocabulary import example_words, is_asking, subject_words, tokens
from prcite_index.store.catalog import Catalog
from prcite_index.store.filters import EVERYTHING

Odds = dict[Intent, float]

_PRONOUN = re.compile(
    r"\b(?:its?|(?:this|that) (?:one|pr|change)|there|(?:this|that)\W*$|(?:was|is|did|does) (?:this|that))\b", re.I
)
_ORDINALS = {
    "first": 0,
    "1st": 0,
    "top": 0,
    "second": 1,
    "2nd": 1,
    "other": 1,
    "third": 2,
    "3rd": 2,
    "fourth": 3,
    "4th": 3,
    "fifth": 4,
    "5th": 4,
    "last": -1,
}
_ORDINAL = re.compile(
    rf"\b(?:the )?({'|'.join(_ORDINALS)})(?: (?:one|result|hit|match)\b|\W*$)|\bthe (second|third|fourth|fifth|other) pr\b",
    re.I,
)
_CONTINUATION = re.compile(
    r"\W*(?:(?:ok|okay|now),? )?(?:and|what about|how about|same for|only|just)\b|.*\bof (?:those|them|these)\b", re.I
)
_SECOND_QUESTION = re.compile(
    r"(?:,? and|[,?;]|,? also|,? plus) +(?=(?:who|when|what|which|how|why|is|was|did|does|has|by whom)(?:'?s)?\b)", re.I
)
_PASTED = re.compile(r"```|\n.*\n")
_OPEN_QUESTIONS = frozenset(
    {Intent.DETAIL, Intent.OPINION, Intent.PURPOSE, Intent.COMPARE, Intent.SAME, Intent.RELATED}
)
_SURE = 0.6
_MOST_SUBJECTS = 3  # a question with more names a topic, whatever pronoun it holds


def _best(odds: Odds, among: Collection[Intent]) -> Intent:
    return max(among, key=odds.__getitem__)


def _mass(odds: Odds, among: Collection[Intent]) -> float:
    return sum(odds[intent] for intent in among)


class Interpreter:
    def __init__(self, classifier: IntentClassifier, today: Callable[[], date]) -> None:
        self._odds, self._today = classifier.probabilities, today

    def understand(self, text: str, context: Context, catalog: Catalog) -> Question:
        logins = people.known_people(text, catalog, unless=example_words()) | people.addressed(text)
        found = [look_up(reference, catalog) for reference in find_references(text)[:20]]
        if matches := [
            match for match in found if match.reference and self._is_meant(match, match.reference, found, text, logins)
        ]:
            masked = mask(text, [match.reference for match in matches if match.reference])
            return self._about(masked, _distinct([_narrowed(match, text) for match in matches]), context, logins)
        shown = [entry for key in context.pulls if (entry := catalog.by_key(key))]
        if (ordinal := _ORDINAL.search(text)) and len(shown) > max(
            1, at := _ORDINALS[(ordinal[1] or ordinal[2]).lower()]
        ):
            return self._about(_ORDINAL.sub(PULL_MASK, text), [Match(None, (shown[at],))], context, logins)
        if (
            context.choosing
            and len((chosen := _narrowed(Match(None, tuple(shown)), text)).entries) == 1
            and len(tokens(text)) < 7
        ):
            return self._about(PULL_MASK, [chosen], context, logins)

        odds = self._odds(people.mask_people(text, logins))
        if tally := self._tally(text, odds, context, catalog):
            return tally
        intent, subjects = _best(odds, Intent), subject_words(people.mask_people(text, logins))
        if intent in OFF_TOPIC and (odds[intent] > 0.9 or not subjects) and not _PASTED.search(text):
            return Question(text, (intent,))
        if intent in ABOUT_ONE_PULL and not _PASTED.search(text):
            refers_back = _PRONOUN.search(text) or intent in (Intent.DETAIL, Intent.OPINION)
            if not subjects or (shown and refers_back and (len(subjects) <= _MOST_SUBJECTS or odds[intent] > _SURE)):
                entries = tuple(shown if context.choosing else shown[:1])
                return self._about(text, [Match(None, entries)] if entries else [], context, logins)
            if intent not in _OPEN_QUESTIONS and odds[intent] > _SURE:
                return Question(text, (intent,), described=True)
        return Question(text, (_best(odds, SEARCHES),), doubtful=intent in OFF_TOPIC)

    def _is_meant(
        self, match: Match, reference: Reference, found: list[Match], text: str, logins: Collection[str]
    ) -> bool:
        """Whether something that only may be a reference is one."""
        pasted = bool(_PASTED.search(text))
        if reference.certain:
            # In a pasted log or an issue's title, an unknown "#1" is part of the text, and so is a link to an issue.
            return bool(match.entries) or (not (pasted and "```" not in text) and len(subject_words(text)) < 12)
        others = [other.reference for other in found if other.reference and other.reference.kind != "branch"]
        masked = people.mask_people(mask(text, sorted({reference, *others}, key=lambda other: other.start)), logins)
        subjects = subject_words(masked)
        if reference.kind == "commit":
            return not pasted and (
                len(subjects) <= _MOST_SUBJECTS or (bool(match.entries) and "bisect" in text.lower())
            )
        if reference.kind == "branch":
            announced = "branch" in text.lower() or "/" in reference.value
            return (
                bool(match.entries) and not others and len(subjects) <= announced and not self._is_tally(text, logins)
            )
        before, digits = word_before(text, reference.start), len(reference.value)
        if pasted or (
            before
            and not is_asking(before)
            and before not in logins
            and not (digits > 4 and match.entries and len(subjects) < 3)
        ):
            return False
        if re.fullmatch(r"20[0-3]\d", reference.value) or digits < 3:
            dated = before in ("in", "during", "since", "before", "after", "until", "from")
            if (
                subjects
                or (others != [reference] and not match.entries)
                or (dated and digits == 4)
                or self._is_tally(text, logins)
            ):
                return False
        if len(subjects) < 2:
            return True
        return bool(match.entries) and _mass(self._odds(people.mask_people(text, logins)), SEARCHES) < (
            0.95 if digits > 3 else 0.5
        )

    def _is_tally(self, text: str, logins: Collection[str]) -> bool:
        return _mass(self._odds(people.mask_people(text, logins)), TALLIES) > _SURE

    def _about(self, masked: str, matches: list[Match], context: Context, logins: dict[str, str]) -> Question:
        """A question about PRs that are named, or that the conversation is about."""
        if matches and matches[0].entries:
            logins = people.participants_named(masked, matches[0].entries[0].pull) | logins
        asked = re.sub(r"```.*?(?:```|\Z)", " ", people.mask_people(masked, logins), flags=re.S)
        allowed = (ABOUT_ONE_PULL | {Intent.ACTION}) - ({Intent.COMPARE} if len(matches) < 2 else set())
        # To the classifier, "who wrote #1 and #2" is the question "who wrote #1".
        single = re.sub(rf"{PULL_MASK}(?:(?:,| and|, and| &| or) {PULL_MASK})+", PULL_MASK, asked)
        odds = self._odds(asked)
        intent = _best(odds, allowed)
        if single != asked and not (intent is Intent.COMPARE and re.search("diff|compar|vs|versus|same", asked, re.I)):
            intent = _best(odds := self._odds(single), allowed - {Intent.COMPARE})
        earlier = tuple(Intent(name) for name in context.intents if name in ABOUT_ONE_PULL)
        only_names = not set(tokens(single)) - {PULL_MASK.lower(), "?"}
        if earlier and (intent is Intent.SAME or (only_names and (context.choosing or not context.pulls))):
            named = (
                people.participants_named(context.text, matches[0].entries[0].pull)
                if matches and matches[0].entries
                else {}
            )
            return Question(context.text, earlier, tuple(matches), tuple(named.values()))
        intents = (Intent.PURPOSE,) if intent is Intent.SAME or only_names else self._both(single, allowed) or (intent,)
        return Question(masked, intents, tuple(matches), tuple(dict.fromkeys(logins.values())))

    def _both(self, asked: str, allowed: Collection[Intent]) -> tuple[Intent, ...]:
        """The intents of "who wrote it and when was it merged?"."""
        clauses = [clause for clause in _SECOND_QUESTION.split(asked) if len(tokens(clause)) > 1][:3]
        if len(clauses) < 2 or not re.match(r"\W*(?:wh|how|is|was|did|does|has)", clauses[0], re.I):
            return ()
        judged = [(_best(odds, allowed), odds) for odds in map(self._odds, clauses)]
        sure = [intent for intent, odds in judged if odds[intent] > _SURE * _mass(odds, allowed)]
        intents = tuple(
            intent for intent in dict.fromkeys(sure) if intent not in (Intent.SAME, Intent.ACTION, Intent.COMPARE)
        )
        return intents if len(intents) > 1 else ()

    def _tally(self, text: str, odds: Odds, context: Context, catalog: Catalog) -> Question | None:
        earlier = [Intent(name) for name in context.intents if name in TALLIES]
        continues = earlier and _CONTINUATION.match(text) and not _PRONOUN.search(text)
        if not (
            continues or _mass(odds, TALLIES) > max(_mass(odds, SEARCHES), odds[_best(odds, set(Intent) - TALLIES)])
        ) or _PASTED.search(text):
            return None
        intent = (
            earlier[0]
            if continues and not re.search(r"\b(?:many|which|list|who)\b", text, re.I)
            else _best(odds, TALLIES)
        )
        tally = read_tally(text, catalog, self._today(), intent is Intent.RANKING)
        if continues and (tally.filter != EVERYTHING or tally.topic or intent is not earlier[0]):
            for previous in reversed(context.text.split("\n")):
                tally = tally.over(read_tally(previous, catalog, self._today(), intent is Intent.RANKING))
            return Question("\n".join([*context.text.split("\n")[-5:], text]), (intent,), tally=tally)
        # "Which PRs deal with flaky shutdowns" is better served by a search, and a long topic is an issue's title.
        loose = len(tally.topic) + len(tally.ignored)
        if (
            (continues
            and not _mass(odds, TALLIES) > _SURE)
            or loose > _MOST_SUBJECTS + (intent is Intent.TOTAL)
            or (intent is Intent.LIST and tally.filter == EVERYTHING and loose)
        ):
            return None
        return Question(text.replace("\n", " "), (intent,), tally=tally)


def _narrowed(match: Match, text: str) -> Match:
    """ "#25 in monarch" settles which #25."""
    written = re.findall(r"[\w.-]+(?:/[\w.-]+)?", text)
    for test in (lambda key, word: key.endswith(f"/{word.lower()}"), in_repo):
        if named := [
            entry for entry in match.entries if any(test(entry.pull.repo_key, word.rstrip(".")) for word in written)
        ]:
            return replace(match, entries=tuple(named))
    return match


def _distinct(matches: list[Match]) -> list[Match]:
    first: dict[object, Match] = {}
    for match in matches:
        first.setdefault(tuple(entry.key for entry in match.entries) or str(match.reference), match)
    return list(first.values())
