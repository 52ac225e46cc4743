"""What a question asks of PRs that are named, or that the conversation is about."""

import re
from collections.abc import Collection

from prcite_bot.understand import people
from prcite_bot.understand.intents import ABOUT_ONE_PULL, PULL_MASK, Intent
from prcite_bot.understand.judging import ASKING_CLAUSE, SURE, Judge
from prcite_bot.understand.lookup import Match
from prcite_bot.understand.question import Context, Question
from prcite_bot.understand.vocabulary import tokens
from prcite_index.record import Outcome, PullRequest, value_of
from prcite_index.search.words import stem, stems_in

_SEVERAL = re.compile(rf"{PULL_MASK}(?:(?:,| and|, and| &| or) {PULL_MASK})+")
_COMPARING = re.compile(r"diff|compar|\bvs\b|versus|same", re.I)
_WHICH_PULL = re.compile(r"\b(?:which|wich|what|whats|find|to|from|of) (?:the |a )?(?:pr|pull request|pull)\b", re.I)
_WHY = re.compile(r"\b(?:why|how come|reason)\b", re.I)
_CLOSING = re.compile(r"clos|reject|abandon|declin|drop|kill|(?:n'?t|not|never)\b.*\b(?:merge|land|accept|in\b)", re.I)
_SECOND_QUESTION = re.compile(
    r"(?:,? and|[,?;]|,? also|,? plus) +(?=(?:who|when|what|which|how|why|is|was|did|does|has)(?:'?s)?\b)", re.I
)
_ANSWERED_BY = {
    _WHY.pattern: {Intent.PURPOSE, Intent.PROGRESS, Intent.WHY_CLOSED, Intent.OPINION, Intent.REVERTS, Intent.STATUS},
    r"^\W*(?:but |and |so )?(?:since )?when\b|\b(?:what|which) (?:date|day)\b": {
        Intent.CREATED_AT,
        Intent.MERGED_AT,
        Intent.CLOSED_AT,
        Intent.RELEASE,
        Intent.COMMITS,
        Intent.PROGRESS,
        Intent.REVERTS,
    },
}


def about_pulls(masked: str, matches: list[Match], context: Context, judge: Judge) -> Question:
    pull = matches[0].entries[0].pull if matches and matches[0].entries else None
    if pull:
        judge.logins |= people.participants_named(masked, pull)
    asked = re.sub(r"```.*?(?:```|\Z)", " ", masked, flags=re.S)
    # To the classifier, "who wrote #1 and #2" is the question "who wrote #1".
    single = asked if _COMPARING.search(asked) else _SEVERAL.sub(PULL_MASK, asked)
    allowed = (ABOUT_ONE_PULL | {Intent.ACTION}) - ({Intent.COMPARE} if single.count(PULL_MASK) < 2 else set())
    intent = _intent(single, judge, allowed, pull)

    earlier = tuple(Intent(name) for name in context.intents if name in ABOUT_ONE_PULL)
    only_names = not set(tokens(single)) - {PULL_MASK.lower(), "?"}
    if earlier and (intent is Intent.SAME or (only_names and (context.choosing or not context.pulls))):
        named = people.participants_named(context.text, pull) if pull else {}
        return Question(context.text, earlier, tuple(matches), tuple(named.values()))
    # "Which PR closed issue 5?" asks nothing of the PR but which it is.
    indirect = any(match.via or (match.reference and match.reference.kind != "number") for match in matches)
    if (
        intent is Intent.SAME
        or only_names
        or (indirect and _WHICH_PULL.search(single) and not re.match("who|when", single))
    ):
        intent = Intent.PURPOSE
    intents = _both(single, allowed, judge) or (intent,)
    logins = tuple(dict.fromkeys(judge.logins.values()))
    return Question(masked, intents, tuple(matches), logins, specific=bool(judge.subjects(single)))


def _intent(asked: str, judge: Judge, allowed: Collection[Intent], pull: PullRequest | None) -> Intent:
    """The likeliest intent that can answer the question word, and that makes sense for this PR."""
    likely = set(allowed)
    clause = re.split(r"[,;.!?] +(?=\w+ )", asked)[-1]
    fitting = next((intents for word, intents in _ANSWERED_BY.items() if re.search(word, clause, re.I)), None)
    likely &= {Intent.DETAIL, *fitting} if fitting else likely
    if not _CLOSING.search(asked):
        likely -= {Intent.STATUS} if _WHY.search(asked) else set()
        likely -= {Intent.WHY_CLOSED} if pull and pull.outcome is not Outcome.CLOSED else set()
    intent = judge.odds(asked).best(likely)
    if intent is Intent.DETAIL and pull and _WHY.search(asked) and not judge.logins:
        # "Why was the macro wrong?" names nothing that the title doesn't, so it asks what the PR is for.
        beyond_title = set(map(stem, judge.subjects(asked))) - stems_in(value_of(pull.title) or "")
        return intent if beyond_title else Intent.PURPOSE
    return intent


def _both(asked: str, allowed: Collection[Intent], judge: Judge) -> tuple[Intent, ...]:
    """The two intents of a question such as "who wrote it and when was it merged?"."""
    clauses = [clause for clause in _SECOND_QUESTION.split(asked) if len(tokens(clause)) > 1][:3]
    if len(clauses) < 2 or not ASKING_CLAUSE.match(clauses[0]):
        return ()
    judged = [(odds.best(allowed), odds) for odds in map(judge.odds, clauses)]
    intents = tuple(dict.fromkeys(intent for intent, odds in judged if odds[intent] > SURE * odds.mass(allowed)))
    plain = {Intent.SAME, Intent.ACTION, Intent.COMPARE, Intent.DETAIL}.isdisjoint(intents)
    return intents if plain and len(intents) > 1 else ()
