"""What a question asks of one issue, where a PR could not be asked the same. The wordings are in `phrases.toml`."""

import re
from datetime import date

from msgspec.structs import replace

from prcite_bot.plan.aspects import aspect_of
from prcite_bot.plan.intents import ABOUT_ONE_PULL, PULL_MASK, Intent
from prcite_bot.plan.judging import SURE, Judge
from prcite_bot.plan.lexicon import Words, phrases_of, words_of
from prcite_bot.plan.periods import find_periods
from prcite_bot.plan.plans import Aspect, Concern, Lookup
from prcite_bot.plan.readings import WHY
from prcite_bot.plan.versions import versions_in
from prcite_bot.plan.yes_no import is_polar
from prcite_index.query.lookup import Match

ITS_ISSUE = re.compile(r"\b(?:the|that|this|its) (?:linked |original )?(?:issue|ticket|bug report)\b", re.I)

_ITS_FIX = re.compile(
    rf"\b(?:the|its|that|{PULL_MASK}'s) (?:fix|pr|patch|pull request)\b"
    rf"(?: (?:for|of|to|(?:that|which) (?:fix|clos|resolv|solv)\w+) (?:{PULL_MASK}|it|this))?",
    re.I,
)
_RELEASE = re.compile(r"\b(?:releas\w+|versions?|shipped|stable|nightly|upgrade|out yet)\b", re.I)
_WHO = re.compile(r"\W*(?:and )?who\b", re.I)
_WHO_OR_WHEN = re.compile(r"\b(?:who|when|whom|date|ago)\b", re.I)
_REPORTED = re.compile(r"\b(?:reported|logged)\b", re.I)
_DENYING = re.compile(r"\b(?:still|never|(?<!or )not)\b", re.I)
_FIXED_BY = re.compile(rf"\b(?:fixed|solved|resolved) by\b|\bdid \S+ (?:fix|solve|resolve) (?:{PULL_MASK}|it)", re.I)
_OPEN_QUESTION = re.compile(r"\b(?:wh\w+|how)\b(?<!whether)", re.I)
_COMMAND = re.compile(r"\W*(?:(?:please|pls|(?:can|could|will) you) )*(?:fix|resolve|solve|land) (?=#|it|this)", re.I)
_IS_OF_ITS_FIX = re.compile(rf"\W*(?:is|was|has|did) {_ITS_FIX.pattern}", re.I)
_ASKS_WHAT = re.compile(r"\b(?:do|does|did|change|about|explain|work)\b", re.I)
_ANY_DAY = date(2025, 1, 1)  # to tell whether words name a time, not which
_CLOSING = ("close", "closes", "closed", "address", "addresses", "for")
# Asked of a fix, these are answered by where the issue stands.
_OF_ITS_STATE = (Intent.STATUS, Intent.SAME, Intent.CLOSES, Intent.COMPARE)
# What each concern comes to, if "and #12?" then asks it of a PR.
_OF_A_PULL = {
    Concern.COMMENTERS: Intent.REVIEWERS,
    Concern.DUPLICATE: Intent.SUCCESSORS,
    Concern.DUPLICATES: Intent.RELATED,
}


def _phrases_in(masked: str) -> list[tuple[Words, Concern]]:
    """The reference may stand in the midst of one: "how was #12 fixed?"."""
    bare = re.sub("['’]", "", masked.replace(PULL_MASK, " "))
    said = f" {' '.join(words_of(bare))} "
    phrases = phrases_of("issues", "concerns").items()
    return [(words, Concern(key)) for words, key in phrases if f" {' '.join(words)} " in said]


def concern_in(masked: str) -> Concern | None:
    return next((concern for _, concern in _phrases_in(masked)), None)


def without_concerns(masked: str) -> str:
    ours = {word for words, _ in _phrases_in(masked) for word in words}
    return re.sub(r"\w+", lambda found: "" if found[0].lower() in ours else found[0], masked)


def as_of_a_pull(masked: str) -> str:
    """In the words that the classifier has learnt."""
    return _REPORTED.sub("opened", masked) if _WHO_OR_WHEN.search(masked) else masked


def goes_on(text: str, judge: Judge) -> bool:
    """Whether words that name nothing are about the issue of the last answer."""
    return bool(ask_of(text, judge)) and not re.search(r"\b(?:prs|issues|many|most)\b(?<!which issues)", text, re.I)


def asks_more_than_which(masked: str, judge: Judge) -> bool:
    """ "And the issue?" and "did it close the issue?" are asked of the PR."""
    is_of_the_pull = re.search(r"\b(?:it|that|this)\b", masked, re.I)
    return not is_of_the_pull and judge.odds(masked).best() not in (Intent.SAME, Intent.CLOSES) and " " in masked


def ask_of(masked: str, judge: Judge) -> Aspect | None:
    concern = concern_in(masked)
    if concern is Concern.WORKAROUND:
        return replace(aspect_of(Intent.DETAIL, masked, judge.people), concern=concern)
    if concern in _OF_A_PULL:
        return Aspect(_OF_A_PULL[concern], concern=concern, is_polar=is_polar(masked))
    return _of_its_fix(masked, concern, judge) or (_of_its_state(masked, concern, judge) if concern else None)


def _of_its_fix(masked: str, concern: Concern | None, judge: Judge) -> Aspect | None:
    """ "Which release has the fix?", "who reviewed the PR for #12?"."""
    of_fix = _ITS_FIX.sub(PULL_MASK, masked)
    if (concern or of_fix != masked) and (_RELEASE.search(masked) or versions_in(masked)):
        return replace(aspect_of(Intent.RELEASE, masked), of_fix=True)
    if of_fix == masked or (odds := judge.odds(of_fix)).mass(ABOUT_ONE_PULL) < SURE:
        return None
    intent = odds.best(ABOUT_ONE_PULL)
    is_which = intent in (Intent.PURPOSE, Intent.LINK) and concern is Concern.FIX and not _ASKS_WHAT.search(of_fix)
    if intent in _OF_ITS_STATE or is_which or odds[intent] < SURE / 2:
        return None
    return replace(aspect_of(intent, of_fix, judge.people), of_fix=True)


def _of_its_state(masked: str, concern: Concern, judge: Judge) -> Aspect | None:
    """None where the words ask for more: "did ana try it?", "was it fixed in May?", "who merged it?"."""
    subjects, is_open = judge.subjects(without_concerns(masked)), bool(_OPEN_QUESTION.search(masked))
    is_dated = any(find_periods(masked, _ANY_DAY, _ANY_DAY))
    if judge.people and _FIXED_BY.search(masked):
        return Aspect(Intent.AUTHOR, of_fix=True)
    if judge.people or len(subjects) > 1 or is_dated or (concern is Concern.LANDED and is_open):
        return None
    if _COMMAND.match(masked):
        return Aspect(Intent.ACTION)
    if WHY.search(masked):
        return Aspect(Intent.WHY_CLOSED)
    if _WHO.match(masked):
        return Aspect(Intent.AUTHOR, of_fix=True)
    if concern is Concern.FIX and is_polar(masked) and _IS_OF_ITS_FIX.match(masked):
        concern = Concern.FIXED  # "is the PR done?"
    # A yes would mean the opposite to "is it still broken?", and too much to "is it fixed on Windows?".
    is_plain = concern is Concern.ATTEMPT or not (subjects or _DENYING.search(masked))
    return Aspect(Intent.STATUS, concern=concern, is_polar=is_plain and concern is not Concern.FIX and not is_open)


def tie_asked(masked: str, matches: list[Match]) -> Lookup | None:
    """ "Did #12 fix #7?" and "is #9 a duplicate of #7?"."""
    if len(matches) != 2 or any(len(match.entries) != 1 or match.via for match in matches) or not is_polar(masked):
        return None
    subject, other = sorted(matches, key=lambda match: not match.is_of_an_issue)
    if not subject.is_of_an_issue:
        return None
    concern = concern_in(masked)
    if other.is_of_an_issue:
        concern = Concern.DUPLICATE if concern in (Concern.DUPLICATE, Concern.DUPLICATES) else None
    elif re.search(f"{PULL_MASK},? (?:and |or |& )?{PULL_MASK}", masked):
        concern = None  # it is asked of each
    elif concern or not set(_CLOSING).isdisjoint(words_of(masked)):
        concern = Concern.FIX
    ask = Aspect(Intent.STATUS, concern=concern, is_polar=True, other=other.entries[0].key)
    return Lookup((subject.reference,), (ask,)) if concern else None
