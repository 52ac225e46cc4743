"""The rules that need a question's filler: who "me" is, what is marked as a topic, and words in a second sense."""

import re

from prcite_bot.plan.lexicon import PERSON, Role, word_list
from prcite_bot.plan.periods import COUNTS
from prcite_bot.plan.sentence import ASKER, LINKS, NOUNS, OPEN, TO_A_BRANCH, Sentence
from prcite_bot.plan.tokens import FILLERS, Token
from prcite_index.query.expr import Expr, Is, all_of
from prcite_index.query.fields import FIELDS, Type
from prcite_index.query.syntax import condition
from prcite_index.search.words import word_set

_BEFORE_A_TOPIC = word_set("""
    the a an word does do is has have with contain contains containing include includes including : -
""")
_PREDICATES = ("need", "wait", "await", "fail", "up for")
_BEFORE_A_DEED = (*FILLERS, Role.NOT, Role.NARROW, Role.LIFT, Role.RECENT)  # "I haven't ever", "I just"
_TO_REVIEW = re.compile(r"(?:still )?(?:need|have(?: anything| any prs| prs| left)?) to review\W*", re.I)
_DUTY = re.compile(r"\b(?:should|must|(?:need|have|got) to)\b", re.I)
_REPLIES = ("reply", "comment", "review")
_INTRODUCTIONS = re.compile(r"\b(?:im|i am|this is|(?:name|login|handle|username) is) $", re.I)


def bind_asker(sentence: Sentence) -> None:
    """ "I'm ana" and "ana here" say who "me" is. In "show me" and "can I see" there is nobody."""
    asker, said = ASKER, ""
    for token in list(sentence.tokens):
        after = sentence.beside(token, 1)
        if PERSON in token.values and (_INTRODUCTIONS.search(said) or after.text.lower() == "here"):
            asker, token.role = token.values[PERSON], Role.FILLER
        said += f"{token.text} "
    for token in list(sentence.tokens):
        word, before = token.text.lower(), sentence.beside(token, -1)
        if _is_awaited(sentence, token):
            token.become(all_of([OPEN, Is("review-requested", asker)]))
        elif token.role is not Role.ME and word != "im":
            continue
        elif word == "me" and before.text.lower() in ("mention", "mentions", "mentioning", "mentioned"):
            token.become(Is("mentions", asker))
            sentence.tokens.remove(before)
        elif word == "i" and _is_a_duty(sentence, token):
            token.role = Role.UNKNOWN  # what I should review is not what I did review
        elif _means_asker(sentence, token):
            token.role, token.values = Role.VALUE, {PERSON: asker}
            if word == "my":
                sentence.tokens.insert(sentence.tokens.index(token) + 1, Token(Role.OWNS, ""))
        else:
            token.role, token.values = Role.FILLER, {}


def _is_awaited(sentence: Sentence, token: Token) -> bool:
    """ "Waiting for me", "PRs I have to review": elsewhere, "for me" and "to review" are filler."""
    at, word = sentence.tokens.index(token), token.text.lower()
    if word == "for me":
        return sentence.beside(token, -1).text.lower().endswith("waiting")
    return word == "i" and bool(_TO_REVIEW.fullmatch(" ".join(other.text for other in sentence.tokens[at + 1 :])))


def _is_a_duty(sentence: Sentence, token: Token) -> bool:
    """ "Should I review", "I still have to review"."""
    deed = sentence.beside(token, 1, _BEFORE_A_DEED)
    if deed.role is not Role.VERB:
        return False
    at = sentence.tokens.index(token)
    words = " ".join(other.text for other in sentence.tokens[max(0, at - 1) : sentence.tokens.index(deed) + 1])
    return bool(_DUTY.search(words))


def _means_asker(sentence: Sentence, token: Token) -> bool:
    before, after = (sentence.beside(token, step).text.lower() for step in (-1, 1))
    match token.text.lower():
        case "me":
            is_object = before.endswith(("waiting for", "waiting on")) or (before, after) == ("with", "as")
            return is_object or before in ("by", "from", "or") or sentence.beside(token, -1, FILLERS).role is Role.VERB
        case "my":  # in "did my #12 land?" it sets no condition
            return sentence.beside(token, 1, (Role.PULL, *FILLERS)).role is not Role.PULL_NAMED
        case "i" | "ive" | "im" as word:
            if after in ("can", "could", "should", "want", "need", "would") or before in (
                "may",
                "might",
                "can",
                "could",
            ):
                return False
            deed = sentence.beside(token, 1, _BEFORE_A_DEED)
            is_of_pulls = before in ("did", "am", "where") or sentence.beside(token, -1, FILLERS).role in NOUNS
            if is_of_pulls and deed.role in (Role.VERB, Role.CUE, Role.CONDITION):
                return True
            return (before, after) == ("do", "have") or (word != "im" and deed.role is Role.VERB)
    return True


def bind_topics(sentence: Sentence) -> None:
    """Words are a topic only where the sentence marks them: "about X", "X in the title"."""
    cues = [token for token in sentence.having(Role.CUE) if FIELDS[token.detail].type is Type.TEXT]
    for cue in reversed(cues):
        if cue not in sentence.tokens or cue.role is not Role.CUE:
            continue
        at, before = sentence.tokens.index(cue), sentence.beside(cue, -1, (*FILLERS, Role.NOT, Role.PULL_NAMED))
        said = [token.text.lower() for token in sentence.tokens[max(0, at - 2) : at]]
        if before.cue and before.cue.type is Type.TEXT and "in" not in said:  # "whose title mentions"
            cue.detail = cue.detail if cue.detail == "title-starts" else before.detail
            sentence.tokens.remove(before)
        if "in" in said and cue.detail in ("title", "body"):
            marks = sentence.tokens[at - said[::-1].index("in") - 1 : at]
            _read_topic(sentence, cue, marks[0], -1)
        else:
            _read_topic(sentence, cue, cue, 1)


def _read_topic(sentence: Sentence, cue: Token, edge: Token, step: int) -> None:
    def is_word(token: Token) -> bool:
        return token.role in (Role.UNKNOWN, Role.VALUE) and not (PERSON in token.values and step < 0)

    token = sentence.beside(edge, step)
    while token.text.lower() in _BEFORE_A_TOPIC or token.role in (Role.EITHER, Role.NOT):
        token = sentence.beside(token, step)
    if token.role in (Role.STOP, Role.DATE, Role.PULL_NAMED, Role.COUNT, Role.NUMBER, Role.COMMA, *NOUNS):
        cue.role = Role.FILLER if cue.detail == "about" and token.role in (Role.COUNT, Role.NUMBER) else cue.role
        return
    while True:
        run = [token]
        while is_word(other := sentence.beside(run[-1], step)) and "quoted" not in (token.detail, other.detail):
            run.append(other)
        colon = sentence.beside(run[-1], 1)
        if cue.text.lower() == "titled" and (token.text.endswith(":") or (colon.text == ":" and colon.is_joined)):
            cue.detail = "title-starts"
        ending = [colon] if colon.text == ":" and colon.is_joined and cue.detail == "title-starts" else []
        words = " ".join(part.text for part in run[::step]) + "".join(part.text for part in ending)
        sentence.tokens[:] = [part for part in sentence.tokens if part not in run[1:] + ending]
        token.text = words
        token.become(_topic(cue.detail, words, token.detail == "quoted"))
        link, after = sentence.beside(token, step), sentence.beside(token, step, (Role.OR, Role.AND, Role.COMMA))
        if link is after or not is_word(after) or (link.role is Role.COMMA and after.role is Role.VALUE and step < 0):
            break
        token = after
    marker = sentence.beside(token, -1, FILLERS)
    sentence.drop(cue, *([marker] if step < 0 and marker.detail == "about" else []))


def _topic(field: str, words: str, is_quoted: bool) -> Expr:
    words = {"cant": "can't", "dont": "don't", "doesnt": "doesn't", "wont": "won't"}.get(words, words)
    return all_of(Is(field, word) for word in words.split()) if field == "about" and not is_quoted else Is(field, words)


def reread_words(sentence: Sentence) -> None:
    """Where its neighbours rule out a word's usual role, it takes another."""
    _reread_phrases(sentence)
    _promote_words(sentence)
    _split_bounds(sentence)
    _reread_at_least_one(sentence)
    _demote_words(sentence)
    _reread_particles(sentence)
    _forgive_glossed(sentence)
    _drop_exchanged(sentence)
    _drop_definition_of_silence(sentence)


def _reread_phrases(sentence: Sentence) -> None:
    has_path = any("path" in token.values for token in sentence.tokens)
    has_span = any(isinstance(token.expr, Is) and token.expr.field == "release" for token in sentence.tokens)
    for token in sentence.having(Role.SORT, Role.UNKNOWN):
        after = sentence.beside(token, 1)
        if token.text.lower() == "last" and after.verb and after.verb.date == "updated" and not has_path:
            is_dated = any(sentence.having(Role.DATE, Role.TIME))  # "last updated in May" sorts nothing
            token.role, token.detail = (Role.FILLER, "") if is_dated else (Role.SORT, "updated-desc")
            after.role = after.role if is_dated else Role.FILLER
        elif token.role is Role.UNKNOWN and has_span and after.text.lower() == "changes":  # "wallet changes since 1.3"
            token.become(Is("about", token.text))
    if len(sentence.tokens) > 1 and sentence.tokens[0].text.lower() == "wait":
        sentence.tokens[0].role, sentence.tokens[0].text = Role.FILLER, ""
    _reread_the_present(sentence)
    _reread_beside_figures(sentence)
    for token in sentence.tokens[:3]:
        if token.text.lower() == "make it" and sentence.beside(token, -1).role in (Role.STOP, Role.SWAP, Role.COMMA):
            token.role = Role.SWAP
    for token in sentence.having(Role.BUT):  # "everything from May but docs"
        after = sentence.beside(token, 1, FILLERS)
        is_bare = sentence.beside(token, 1) is after or sentence.beside(token, 1).text == "the"
        is_bare = is_bare and not after.text.lower().startswith(_PREDICATES)  # "have ACKs but need a rebase"
        if token.text.lower() == "but" and is_bare and (after.role is Role.VALUE or after.text in ("drafts", "bots")):
            token.role = Role.EXCEPT if sentence.beside(after, 1).role is not Role.VERB else token.role


def _reread_the_present(sentence: Sentence) -> None:
    """ "What can I merge today?" and "how many are open today?" name no date of opening."""
    has_dated_verb = any(token.verb and token.verb.date for token in sentence.tokens)
    for token in sentence.having(Role.DATE, Role.SWAP):
        before = sentence.beside(token, -1, NOUNS)
        is_state = before.detail in ("is:open", "is:draft", "is:stale") and token.role is Role.DATE
        is_done = has_dated_verb or any(other.text.lower() in ("did", "new") for other in sentence.tokens)
        if token.text.lower() in ("today", "now") and (before.detail == "is:ready" or (is_state and not is_done)):
            token.role = Role.FILLER


def _reread_beside_figures(sentence: Sentence) -> None:
    """A figure that "changes" is a trend, and who has "the most stale PRs" has the most of them."""
    has_figure = any(
        token.role in (Role.STATISTIC, Role.MERGE_RATE) or token.detail.startswith("time-") for token in sentence.tokens
    )
    for token in sentence.having(Role.VERB, Role.SORT):
        at, word = sentence.tokens.index(token), token.text.lower()
        asks_how = any(other.text.lower() == "how" for other in sentence.tokens[:at])
        if word in ("change", "changed") and has_figure and asks_how and not any(sentence.having(Role.STEP)):
            token.role, token.detail = Role.STEP, ""
        elif word == "most stale" and any(sentence.having(Role.WHO, Role.CUE)):
            token.become(condition("is:stale"))
            sentence.tokens.insert(at, Token(Role.MOST, "most"))


def _demote_words(sentence: Sentence) -> None:
    """Filler that describes the PRs is a condition, and so is a label that stands as a verb: "PRs that test it"."""
    for token in sentence.having(*FILLERS, Role.VALUE):
        before, after = sentence.beside(token, -1), sentence.beside(token, 1)
        said = before.text.lower()
        if token.role is Role.VALUE:
            is_verb = (
                said in ("that", "which") and sentence.beside(before, -1).role in NOUNS and PERSON not in token.values
            )
            is_a_thing = said in ("a", "an") and after.role not in (*NOUNS, Role.VALUE)  # "on a weekend", "have a test"
            is_unclear = (is_verb or is_a_thing) and token.text.isalpha() and not after.cue
        else:
            is_governed = said in ("with", "are", "were", "that") and after.role not in (Role.DATE, Role.COUNT)
            describes = after.role in (Role.PULLS, Role.VERB) or "label" in after.values or is_governed
            describes = describes or (
                before.role in (Role.VERB, Role.NOT) and token.text.lower() not in ("date", "dates")
            )
            is_topic = isinstance(after.expr, Is) and FIELDS[after.expr.field].type is Type.TEXT  # 'with word "x"'
            is_unclear = describes and not is_topic and token.text.lower() in word_list("fillers", "weak")
        token.role = Role.UNKNOWN if is_unclear else token.role


def _reread_particles(sentence: Sentence) -> None:
    """ "Leave the bots out" excludes, but "split out" doesn't. "Made a review" is a review."""
    for token in sentence.having(Role.NOT_AFTER, Role.EXCEPT, Role.VERB):
        before = sentence.beside(token, -1, (*NOUNS, Role.WIDEN))
        is_last = sentence.beside(token, 1, FILLERS).role is Role.STOP
        if (
            token.role is Role.NOT_AFTER
            and token.text.lower() == "out"
            and before.role not in (Role.VALUE, Role.CONDITION)
        ):
            token.role = Role.FILLER
        elif token.role is Role.EXCEPT and is_last and before.role in (Role.VALUE, Role.CONDITION):
            token.role = Role.NOT_AFTER
        elif token.text.lower() in ("made", "make", "wrote", "write", "sent", "submitted"):
            deed = sentence.beside(token, 1, FILLERS).verb
            token.role = Role.FILLER if deed and not deed.date else token.role


def _forgive_glossed(sentence: Sentence) -> None:
    """In "chonky PRs, say over 500 lines" the asker has said what the strange word means."""
    for marker in sentence.having(Role.GLOSS, Role.COMMA):
        after = sentence.beside(marker, 1, FILLERS)
        is_amount = after.role in (Role.COMPARISON, Role.NUMBER)
        if is_amount and (marker.role is Role.GLOSS or marker.text == "(" or sentence.beside(marker, 1).text == "like"):
            strange = [
                token for token in sentence.tokens[: sentence.tokens.index(marker)] if token.role is Role.UNKNOWN
            ]
            for token in strange if len(strange) == 1 else ():
                token.role = Role.FILLER
    for marker in sentence.having(Role.GLOSS):
        marker.role = Role.FILLER


def _split_bounds(sentence: Sentence) -> None:
    """In "5 files or more than 50 lines", "or more" starts the next condition."""
    for token in sentence.having(Role.BOUND):
        link, _, word = token.text.lower().partition(" ")
        than = [after for after in [sentence.beside(token, 1)] if after.text.lower() == "than"]
        if word and sentence.beside((than or [token])[0], 1).role is Role.NUMBER:
            sentence.tokens.insert(sentence.tokens.index(token), Token(Role[link.upper()], link))
            token.role, token.text, token.detail = Role.COMPARISON, word, token.detail[0]
            sentence.drop(*than)


def _reread_at_least_one(sentence: Sentence) -> None:
    """Of what isn't counted, "at least one reviewer requested" is "a reviewer requested"."""
    for token in sentence.having(Role.COMPARISON):
        one = sentence.beside(token, 1)
        thing = sentence.beside(one, 1) if one.text.lower() in ("one", "1") else one
        is_counted = thing.verb.counts if thing.verb else not thing.cue or thing.cue.type is Type.NUMBER
        if token.detail == ">=" and thing is not one and not is_counted:
            token.role = one.role = Role.FILLER
            token.text, one.text = "", "a"


def _drop_exchanged(sentence: Sentence) -> None:
    """ "Swap docs for tests" is "tests instead"."""
    for token in sentence.having(Role.EXCHANGE):
        old = sentence.beside(token, 1, FILLERS)
        is_pair = old.role in (Role.VALUE, Role.DATE, Role.CONDITION)
        is_pair = is_pair and sentence.beside(old, 1).text.lower() in ("for", "with", "to", "out")
        token.role = Role.SWAP if is_pair else Role.UNKNOWN
        sentence.drop(*([old] if is_pair else []))


def _drop_definition_of_silence(sentence: Sentence) -> None:
    """A reply is never the author's or a bot's, so "no reply, except from the author or bots" adds nothing."""
    reply = next((token for token in sentence.tokens if token.detail in (*_REPLIES, "is:unanswered")), None)
    rest = sentence.tokens[sentence.tokens.index(reply) + 1 :] if reply else []
    said = [token for token in rest if token.role not in (*FILLERS, *LINKS, Role.STOP, Role.LIFT)]
    said = [token for token in said if token.detail not in _REPLIES]
    ruled_out = [token for token in said if token.detail in ("author", "is:bot")]
    markers = [token for token in said if token.role in (Role.EXCEPT, Role.NOT_AFTER)]
    is_all = all(token in ruled_out + markers or token.text.lower() == "own" for token in said)
    if reply and markers and is_all and any(token.detail == "author" for token in ruled_out):
        is_of_reviews = reply.detail == "review" and not any(token.detail in _REPLIES for token in rest)
        reply.detail = "reply" if reply.verb and not is_of_reviews else reply.detail
        sentence.drop(*rest)


def _promote_words(sentence: Sentence) -> None:
    """A word of ours is a name where a cue or a noun says so, and a number where a unit follows."""
    for token in list(sentence.tokens):
        before, after = sentence.beside(token, -1), sentence.beside(token, 1)
        hyphenated = sentence.beside(after, 1) if after.text == "-" and after.is_joined else after
        is_cued = any(other.cue and other.detail in token.values for other in (before, hyphenated))
        is_attribute = after.role in NOUNS and "label" in token.values and token.role in (Role.LIST_FILLER, Role.CUE)
        is_branch = "base" in token.values and before.text.lower() in (*TO_A_BRANCH, "in", "non")
        if (is_cued and token.role is not Role.FILLER) or is_attribute or is_branch:
            token.role = Role.VALUE if token.detail not in ("label", "base", "milestone") else token.role
        if count := COUNTS.get(token.text.lower()):
            unit = sentence.beside(token, 1, () if len(token.text) < 3 else (*FILLERS, Role.BOUND))
            is_counted = (unit.cue and unit.cue.type is Type.NUMBER) or (unit.verb and unit.verb.counts)
            is_limit = count > 1 and {unit.role, before.role} & {Role.SORT, Role.MOST, Role.PULLS, Role.CUE}
            if unit.role is Role.TIME or is_limit or (is_counted and len(token.text) > 2):
                token.role, token.low, token.high = Role.NUMBER, count, count
    for token in sentence.having(Role.TIME):
        if sentence.beside(token, -1, (*FILLERS, Role.AND, Role.BOUND)).role is not Role.NUMBER:
            is_aside = sentence.beside(token, -1).text.lower() in ("that", "calendar", "same", "whole")
            token.role = Role.LIST_FILLER if is_aside else Role.UNKNOWN
            if sentence.beside(token, 1).text.lower() in ("to", "until", "from") and token.text.endswith("s"):
                token.role = Role.HOW_LONG  # "median days to merge"
