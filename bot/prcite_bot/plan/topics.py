"""Searches, and questions about a PR that is named by its topic: "is the retry PR ready?".

The topic stands where a number would, so the rest of the question is read as if it did.
"""

import re
from datetime import date

from msgspec.structs import replace

from prcite_bot.plan.intents import PULL_MASK, SEARCHES, Intent
from prcite_bot.plan.judging import SURE, Judge
from prcite_bot.plan.lexicon import known_words
from prcite_bot.plan.listing import ListReader
from prcite_bot.plan.plans import Ask, Aspect, Check, Context, Lookup, Refusal, Search, Similar
from prcite_bot.plan.pull_questions import PullReader
from prcite_bot.plan.search_filters import with_filter
from prcite_bot.plan.searches import sought_by_frame, wanted_by
from prcite_bot.plan.vocabulary import words_of, words_only_of
from prcite_index.model.record import PullRequest
from prcite_index.query.expr import Query, atoms
from prcite_index.query.lookup import Match, Reference
from prcite_index.search.ranking import Seeks
from prcite_index.search.words import topic_words
from prcite_index.store.catalog import Catalog, Entry

_NOUN = r"(?:pr|pull request|mr|patch)"
_WORD = r"(?!(?:the|that|is|was|did|does|of|about|which|what)\b)[^\s,?]+"
_LOOSELY = r"(?:fix|change|one|thing|proposal|attempt)"
# "The retry PR", "ana's retry one", or "the PR that adds retries" to the end of its clause.
_NAMED = re.compile(
    rf"\b(?:the |[\w-]+['’]s )(?:(?:old|open|draft|\w+ed) )?{_NOUN} (?:that|which|to|for|about|on|\w+ing) [^,?]+"
    rf"|\b(?:(?:the|that) |(?=[\w-]+['’]s ))(?:{_WORD} ){{1,8}}?(?:{_NOUN}|{_LOOSELY}(?! {_NOUN}))\b"
    r"(?![\w-]| (?:that|which)\b)"
    rf"|(?:^|(?<=\bis )|(?<=\bwas )|(?<=\bdid )|(?<=\bof )|(?<=\bon ))(?:{_WORD} ){{1,3}}{_NOUN}\b(?= \w+)",
    re.I,
)
OPENS_A_QUESTION = re.compile(
    r"(?:.*[,.!:] +)?\W*(?:(?:so|and|but) )?"
    r"(?:wh\w+|how|is|was|were|are|did\w*|does\w*|has|any\w*|summari[sz]e|catch|tl;?dr|status|list|show)\b",
    re.I,
)
_GOES_ON = re.compile(rf"{PULL_MASK} (?:by|from|in|of|for|on|about|that|which|opened|labell?ed)\b", re.I)
SEEKS_PULL = re.compile(rf"\b(?:there an?|any|which|what) (?:\w+ )?(?:{_NOUN}|pull|one|change)\b", re.I)
_WHO_MADE = re.compile(r"(?:^|[,.?!] +)\W*(?:(?:so|and|but|ok) )?who(?:m|se?|'s)? (?P<verb>\w+)", re.I)
_OF_THE_ASKER = re.compile(rf"\b(?:i|my) {PULL_MASK}", re.I)  # "how do I ...?"
_LIKE = re.compile(
    r"(?P<which>.*?)(?<!['’]d)(?<!\bwould)(?<!\bi)(?<!\bwe),? "  # after those, "like" is a verb
    rf"(?:that (?:are|look|read) )?(?:like|similar to) {PULL_MASK}(?P<more>[^#]*)",
    re.I,
)
_TOPIC = rf"(?P<topic>\bthe (?:{_WORD} ){{1,4}}{_NOUN})\b"
_PAIRING, _ORDERING = r"(?:and|or|vs\.?|versus|compared to)", r"(?: \w+){0,2} (?:before|after|than)"
_BESIDE_A_NUMBER = [
    re.compile(rf"{first}(?: {_PAIRING}|{_ORDERING}) {second}", re.I)
    # With a verb of its own, the topic only sets the scene: "is #12 needed after the retry PR went in?"
    for first, second in ((_TOPIC, PULL_MASK), (PULL_MASK, rf"{_TOPIC}(?! \w)"))
]
# A search's own answer tells these.
_TOLD_ANYWAY = frozenset({Intent.PURPOSE, Intent.LINK, Intent.NAME, Intent.SAME, Intent.COMPARE, Intent.ACTION})
_OF_WORK_IN_HAND = frozenset({Intent.PROGRESS, Intent.FRESH_ACKS, Intent.SUGGESTED_REVIEWERS})
_OF_OTHER_PEOPLE = frozenset({Intent.APPROVERS, Intent.REVIEWERS, Intent.MERGED_BY, Intent.OBJECTORS, Intent.ASSIGNEES})
_LONGEST_TOPIC = 7  # words, where nothing marks its ends
_SOME_PULL = Match(Reference("key", ""), (Entry(0, "", PullRequest(number=0)),))


def search_of(text: str, catalog: Catalog, today: date, attempts: bool = False, doubt: float = 0.0) -> Search:
    """With the conditions that it sets, and with its author if it asks who."""
    wanted = wanted_by(text, attempts, doubt)
    if not wanted.errors and ": " not in text:  # what follows a colon is someone else's words
        rest, where = with_filter(text, catalog, today)
        wanted = replace(wanted_by(rest, attempts, doubt), seeks=wanted.seeks, where=where) if rest != text else wanted
    who = _WHO_MADE.search(text) if not wanted.is_pasted and wanted.seeks is not Seeks.ATTEMPT else None
    is_maker = who and (who["verb"].lower() not in words_only_of(_OF_OTHER_PEOPLE) or _is_a_deed(text[who.start() :]))
    return Search(wanted, (Aspect(Intent.AUTHOR),) if is_maker else ())


def _is_a_deed(frame: str) -> bool:
    """In "when did we drop ...?" the verb says what the PR did, and not what was done to it."""
    return sought_by_frame(re.sub(r"(?i)\b(?:merged|landed|go in|got? in)\b", "was", frame)) is not None


def of_named_topic(text: str, pulls: PullReader, catalog: Catalog, today: date) -> Search | None:
    """The question marks its topic as a PR's."""
    named = _NAMED.search(text)
    if not named or SEEKS_PULL.search(text) or not pulls.judge.subjects(named[0]):
        return None
    is_loose = not re.search(rf"\b{_NOUN}\b", named[0], re.I)
    if is_loose and pulls.shown and not named[0].lower().endswith("one"):  # "did the cache change help?"
        return None
    masked = text.replace(named[0], PULL_MASK, 1)
    is_a_fragment = masked.startswith(PULL_MASK) and not (_GOES_ON.match(masked) or pulls.judge.subjects(masked))
    if not (OPENS_A_QUESTION.match(masked) or is_a_fragment) or (is_loose and pulls.judge.subjects(masked)):
        return None
    asks = _asks_of(masked, pulls)
    is_vague = _intents(asks) == {Intent.DETAIL} and (is_loose or pulls.judge.odds(text).mass(SEARCHES) > SURE)
    return _search_with(named[0], asks, catalog, today) if asks and not is_vague else None


def of_bare_topic(text: str, pulls: PullReader, catalog: Catalog, today: date) -> Search | None:
    """ "Why was dark mode closed?" The topic runs from its first subject to its last, and no word may be left over."""
    words = text.replace(",", " ,").replace("?", " ?").split()
    subjects = [at for at, word in enumerate(words) if pulls.judge.subjects(word)]
    if not subjects or subjects[-1] - subjects[0] >= _LONGEST_TOPIC or SEEKS_PULL.search(text):
        return None
    start, end = subjects[0] - (words[subjects[0] - 1 : subjects[0]] == ["the"]), subjects[-1] + 1
    masked = " ".join([*words[:start], PULL_MASK, *words[end:]]).replace(" ,", ",").replace(" ?", "?")
    is_a_search = _is_a_deed(masked) or _OF_THE_ASKER.search(masked) or wanted_by(text).of_issues
    if is_a_search or not OPENS_A_QUESTION.match(masked):
        return None
    asks, odds = _asks_of(masked, pulls), pulls.judge.odds(masked)
    if not asks or Intent.DETAIL in _intents(asks) or not (isinstance(asks[0], Check) or odds[odds.best()] > SURE):
        return None
    if _intents(asks) <= {Intent.AUTHOR, Intent.CREATED_AT, Intent.MERGED_AT}:  # a plain search tells who and when
        search = search_of(text, catalog, today)
        is_any = search.wanted.seeks is Seeks.ANY
        return replace(search, wanted=replace(search.wanted, seeks=Seeks.ADDITION)) if is_any else search
    # A word that such questions don't use belongs to the topic, as "lines" does in "who merged virtual lines".
    usual = frozenset().union(*(words_of(ask.intent) if isinstance(ask, Aspect) else known_words() for ask in asks))
    strange = {at for at, word in enumerate(words) if set(topic_words(word)) - usual}
    while start - 1 in strange or end in strange:
        start, end = start - (start - 1 in strange), end + (end in strange)
    is_whole = not strange.difference(range(start, end)) or "," in words[:start]
    return _search_with(" ".join(words[start:end]), asks, catalog, today) if is_whole else None


def _asks_of(masked: str, pulls: PullReader) -> tuple[Ask, ...]:
    logins = dict(pulls.judge.logins)
    plan = pulls.read(masked, [_SOME_PULL])
    pulls.judge.logins = logins
    asks = plan.asks if isinstance(plan, Lookup) else ()
    return tuple(ask for ask in asks if isinstance(ask, Check) or ask.intent not in _TOLD_ANYWAY)


def _search_with(topic: str, asks: tuple[Ask, ...], catalog: Catalog, today: date) -> Search:
    wanted = search_of(topic, catalog, today).wanted
    return Search(replace(wanted, seeks=_implied_by(asks) if wanted.seeks is Seeks.ANY else wanted.seeks), asks)


def _intents(asks: tuple[Ask, ...]) -> set[Intent | None]:
    return {ask.intent if isinstance(ask, Aspect) else None for ask in asks}


def _implied_by(asks: tuple[Ask, ...]) -> Seeks:
    """Whoever asks whether it is ready means an open PR, and whoever asks why it was closed, a closed one."""
    fields = {atom.field for ask in asks if isinstance(ask, Check) for atom in atoms(ask.where)}
    if _intents(asks) & _OF_WORK_IN_HAND or fields & {"is:ready", "is:draft", "is:conflicting"}:
        return Seeks.ONGOING
    if Intent.WHY_CLOSED in _intents(asks):
        return Seeks.ATTEMPT
    is_landed = _intents(asks) & {Intent.MERGED_BY, Intent.MERGED_AT, Intent.MERGE_COMMIT, Intent.RELEASE}
    return Seeks.ADDITION if is_landed else Seeks.ANY


def beside_a_topic(masked: str, judge: Judge) -> Refusal | None:
    """ "Was the retry PR merged before #12?" would be answered for #12 alone."""
    found = next(filter(None, (pattern.search(masked) for pattern in _BESIDE_A_NUMBER)), None)
    is_paired = found and masked.count(PULL_MASK) == 1 and judge.subjects(found["topic"])
    return Refusal("by numbers", (found["topic"],)) if found and is_paired else None


def like_one(masked: str, matches: list[Match], catalog: Catalog, today: date) -> Similar | None:
    """ "Open PRs like #12 by ana"."""
    like = _LIKE.fullmatch(masked) if len(matches) == 1 else None
    reader = like and ListReader(f"{like['which']} {like['more']}", Context(), catalog, today, [])
    plan = reader.plan() if reader and reader.is_plain() else None
    is_a_list = isinstance(plan, Query) and plan.measure == "list" and not plan.by
    return Similar((matches[0].reference,), plan.where) if is_a_list and isinstance(plan, Query) else None
