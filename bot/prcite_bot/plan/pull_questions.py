"""What a question asks of PRs that are named, or that the conversation is about."""

import re
from collections.abc import Collection

from prcite_bot.plan import people
from prcite_bot.plan.intents import ABOUT_LINKS, ABOUT_ONE_PULL, PULL_MASK, Intent
from prcite_bot.plan.judging import ASKING_CLAUSE, SURE, Judge
from prcite_bot.plan.lookup import Match
from prcite_bot.plan.question import Context, Question
from prcite_bot.plan.vocabulary import respelt, tokens, unmasked, words_of
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.search.words import stem, stems_in, topic_words

_PER_SUBJECT, _WEAK = 2, 0.35
_ALSO_DISCUSSED = frozenset({Intent.CHECKS, Intent.TEST_PLAN, Intent.WHY_CLOSED, Intent.COMMITS})
_ALSO_DISCUSSED |= ABOUT_LINKS - {Intent.REVERTS, Intent.BACKPORTS}
_MISTAKEN_FOR = {Intent.CLOSES: Intent.PURPOSE, Intent.CHECKS: Intent.STATUS}  # "issue" and "check" have two senses
_ABOUT_PEOPLE = frozenset({Intent.OPINION, Intent.APPROVERS, Intent.OBJECTORS, Intent.REVIEWERS, Intent.FRESH_ACKS})
_ABOUT_PEOPLE |= {Intent.AUTHOR, Intent.MERGED_BY, Intent.CLOSED_AT, Intent.ASSIGNEES, Intent.COMMITS, Intent.ACTION}
_SEVERAL = re.compile(rf"{PULL_MASK}(?:(?:,| and|, and| &| or) {PULL_MASK})+")
_COMPARING = re.compile(r"diff|compar|\bvs\b|versus|same", re.I)
_WHICH_PULL = re.compile(r"\b(?:which|wich|what|whats|find|to|from|of) (?:the |a )?(?:pr|pull request|pull)\b", re.I)
_WHY = re.compile(r"\b(?:why|how come|reason)\b|^y\b", re.I)
_CLOSING = re.compile(r"clos|reject|abandon|declin|drop|kill|(?:n'?t|not|never)\b.*\b(?:merge|land|accept|in\b)", re.I)
_SECOND_QUESTION = re.compile(
    r"(?:,? and|[,?;]|,? also|,? plus) +(?=(?:who|when|what|which|how|why|is|was|did|does|has)(?:'?s)?\b)", re.I
)
_ANSWERED_BY = {
    _WHY.pattern: {
        Intent.PURPOSE,
        Intent.PROGRESS,
        Intent.WHY_CLOSED,
        Intent.OPINION,
        Intent.REVERTS,
        Intent.BACKPORTS,
    },
    r"^\W*(?:but |and |so )?(?:since )?when\b|\b(?:what|which) (?:date|day)\b": {
        Intent.CREATED_AT,
        Intent.MERGED_AT,
        Intent.CLOSED_AT,
        Intent.RELEASE,
        Intent.COMMITS,
        Intent.PROGRESS,
        Intent.REVERTS,
        Intent.BACKPORTS,
        Intent.SUCCESSORS,
        Intent.APPROVERS,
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
    intent, otherwise = _readings(single, judge, allowed, pull)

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
        intent, otherwise = Intent.PURPOSE, None
    intents = _both(single, allowed, judge) or (intent,)
    logins = tuple(dict.fromkeys(judge.logins.values()))
    return Question(masked, intents, tuple(matches), logins, otherwise=otherwise if len(intents) == 1 else None)


def _readings(
    asked: str, judge: Judge, allowed: Collection[Intent], pull: PullRequest | None
) -> tuple[Intent, Intent | None]:
    """The likeliest intent, and the one to fall back on. The choice is mostly between a field and the thread."""
    clause = re.split(r"[,;.!?] +(?=\w+ )", asked)[-1]
    odds = judge.odds(asked)
    fitting = next((intents for word, intents in _ANSWERED_BY.items() if re.search(word, clause, re.I)), allowed)
    likely = set(allowed) & set(fitting) - {Intent.DETAIL}
    if pull and pull.outcome is not Outcome.CLOSED and not _CLOSING.search(asked):
        likely.discard(Intent.WHY_CLOSED)
        if pull.outcome is Outcome.MERGED and _WHY.search(clause):
            likely.discard(Intent.PROGRESS)  # "why did CI fail?" is not answered by "it was merged"
    if odds[Intent.ACTION] < 0.5:
        likely.discard(Intent.ACTION)
    field = odds.best(likely)
    title = stems_in(value_of(pull.title) or "") if pull else set()
    # A few words before the last clause are a preamble; many are part of the question.
    subjects = set(map(stem, judge.subjects(asked if len(judge.subjects(asked)) > 2 else clause))) - title
    if field is Intent.PURPOSE and (_WHY.search(asked) or judge.logins):
        # "Why was it needed?" asks for its purpose; "why did CI fail?" has words that such questions don't.
        foreign = set(topic_words(unmasked(respelt(clause)))) - words_of(field)
        if foreign or judge.logins:
            return Intent.DETAIL, None if subjects or judge.logins else field
    if field is Intent.TIMELINE and len(judge.subjects(asked)) > 1 and set(map(stem, judge.subjects(asked))) - title:
        return Intent.DETAIL, None  # "I tried it on ARM, what happened?" is not after its dates
    # Each subject that the question brings along makes the thread likelier.
    weak = (subjects and odds[field] < _WEAK * odds.mass(allowed)) or (judge.logins and field not in _ABOUT_PEOPLE)
    if weak or odds[Intent.DETAIL] * _PER_SUBJECT ** min(len(subjects), 3) > odds[field]:
        if _WHY.search(asked) and len(subjects) < 1 + bool(judge.logins):
            return Intent.DETAIL, Intent.OPINION if judge.logins else Intent.PURPOSE
        plausible = odds[field] > odds[Intent.DETAIL] / 2 or (field is Intent.OPINION and not subjects)
        return Intent.DETAIL, field if plausible and field is not Intent.ACTION else None
    # People tell in many ways who took a PR over, and only the thread knows why it wasn't backported.
    has_landed = pull and pull.outcome is Outcome.MERGED
    told_freely = (field is Intent.SUCCESSORS and not has_landed) or (field is Intent.BACKPORTS and _WHY.search(asked))
    discussed = told_freely or (field in _ALSO_DISCUSSED and subjects)
    if field in _MISTAKEN_FOR and odds[_MISTAKEN_FOR[field]] > odds[field] / 4:
        return field, _MISTAKEN_FOR[field]
    return field, Intent.DETAIL if discussed else None


def _both(asked: str, allowed: Collection[Intent], judge: Judge) -> tuple[Intent, ...]:
    """The two intents of a question such as "who wrote it and when was it merged?"."""
    clauses = [clause for clause in _SECOND_QUESTION.split(asked) if len(tokens(clause)) > 1][:3]
    if len(clauses) < 2 or not ASKING_CLAUSE.match(clauses[0]):
        return ()
    judged = [(odds.best(allowed), odds) for odds in map(judge.odds, clauses)]
    intents = tuple(dict.fromkeys(intent for intent, odds in judged if odds[intent] > SURE * odds.mass(allowed)))
    plain = {Intent.SAME, Intent.ACTION, Intent.COMPARE, Intent.DETAIL}.isdisjoint(intents)
    return intents if plain and len(intents) > 1 else ()
