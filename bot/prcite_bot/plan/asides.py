"""Drop the clauses that set no condition, such as "for our yearly report," or "thanks, you're a star".

A clause in which every word is understood stays, unless it is the asker's own news. One that holds a value goes only if
the question stands alone.
"""

import re
from itertools import pairwise

from prcite_bot.plan.lexicon import PERSON, Role, word_list, words_of
from prcite_bot.plan.sentence import ASKER
from prcite_bot.plan.tokens import FILLERS, Token

Clause = list[Token]

_NAMING = frozenset({Role.PULL, Role.PULLS, Role.PULL_NAMED})
_ASKING = _NAMING | {Role.COUNT, Role.THOSE, Role.HOW_LONG, Role.MERGE_RATE, Role.STATISTIC, Role.SHARE, Role.WHO}
_VALUES = frozenset({Role.VALUE, Role.DATE, Role.NUMBER, Role.CONDITION})
_RESTRICTING = frozenset({Role.EXCEPT, Role.NOT_AFTER, Role.THOSE})
_CONTENT = _VALUES | _RESTRICTING | {Role.NOT, Role.COMPARISON, Role.VERB, Role.CUE, Role.NARROW, Role.SORT, Role.MOST}
_QUESTION = re.compile(r"(?:wh\w+|how|any\w*|is|was|were|are|did|does|has|have)\b", re.I)
_SPEAKERS = ("i", "im", "ive", "id", "ill", "my", "we", "our", "you", "me", "folks")
_POLITE = ("may", "might", "can", "could", "would", "do", "does", "please", "anyone")


def without_asides(tokens: list[Token]) -> list[Token]:
    clauses = _clauses(tokens)
    asking = [at for at, clause in enumerate(clauses) if _roles(clause) & _ASKING or _is_question(clause)]
    if not asking:  # a fragment, such as "gosh, and 2021?"
        return [token for clause in clauses if not _is_interjection(clause) for token in clause]
    clean = [at for at in asking if Role.UNKNOWN not in _roles(clauses[at])]
    question = [token for at in clean or asking[-1:] for token in clauses[at]]
    kept: list[Token] = []
    for at, clause in enumerate(clauses):
        if (at not in asking and _is_small_talk(clause)) or (at < asking[-1] and _is_own_news(clause, clauses[-1])):
            continue
        if at < asking[-1] and _only_introduces(clause, clauses[asking[-1]]):
            kept += _its_pulls(clause)
        elif Role.UNKNOWN not in _roles(clause) or (not clean and at == asking[-1]):
            kept += clause
        elif at < (clean or asking)[-1]:
            kept += _kept_of_preamble(clause, question)
        elif not _is_afterthought(clause, is_apart=clauses[at - 1][-1].role is Role.STOP):
            kept += clause
    return kept


def _clauses(tokens: list[Token]) -> list[Clause]:
    clauses: list[Clause] = [[]]
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        is_tag = token.role is Role.OR and after and after.text.lower() in ("am", "i", "are")  # "or am I wrong"
        if clauses[-1] and (is_tag or _starts_the_question(token, clauses[-1])):
            clauses.append([])
        clauses[-1].append(token)
        if token.role is Role.STOP or token.text == ",":
            clauses.append([])
    return list(filter(None, clauses))


def _starts_the_question(token: Token, before: Clause) -> bool:
    """An aside often lacks its comma: "for the report I need ...", "may I enquire how many ..."."""
    word, opener = token.text.lower(), before[0].text.lower()
    if opener == "for":
        return word == "i" or word.startswith(("how many", "can", "could", "what", "which", "please", "pls"))
    is_polite = opener in _POLITE or opener in word_list("asides", "openers") or before[0].role is Role.UNKNOWN
    return is_polite and word.startswith(("how many", "which")) and not _roles(before) & (_CONTENT | _NAMING)


def _roles(clause: Clause) -> set[Role]:
    return {token.role for token in clause}


def _words(clause: Clause) -> tuple[str, ...]:
    return words_of(" ".join(token.text for token in clause))


def _its_pulls(clause: Clause) -> Clause:
    """The clause, cut down to the PRs that it names."""
    return [*(token for token in clause if token.role is Role.PULL_NAMED), Token(Role.COMMA, "")]


def _is_question(clause: Clause) -> bool:
    first = next((word for word in _words(clause) if word not in ("so", "and", "but", "ok")), "")
    return bool(_QUESTION.match(first))


def _is_chatty(clause: Clause) -> bool:
    words = _words(clause)
    opens = bool(words) and words[0] in word_list("asides", "openers")
    return opens or clause[-1].text == "!" or any(word in _SPEAKERS for word in words)


def _is_small_talk(clause: Clause) -> bool:
    """ "I am new to reviewing." has only our words, and sets nothing."""
    is_of_asker = _words(clause)[:1] == ("im",) or _words(clause)[:2] == ("i", "am")
    return is_of_asker and clause[-1].role is Role.STOP and not _roles(clause) & (_VALUES | _RESTRICTING | {Role.NOT})


def _is_own_news(clause: Clause, last: Clause) -> bool:
    """ "I'm about to send my first PR." comes before a whole question that doesn't refer back to it."""
    is_told = _words(clause)[:1] in [("i",), ("im",), ("ive",)] and clause[-1].text in (".", "!")
    values = [
        token
        for before, token in pairwise(clause)
        if token.role in _VALUES and token.values.get(PERSON) != ASKER and _words([before])[-1:] != ("to",)  # "to open"
    ]
    refers_back = _roles(last) & {Role.THOSE, Role.HIS, Role.THEN} or not _roles(last) & _NAMING
    is_wish = _roles(clause) & (_RESTRICTING | {Role.NOT, Role.NARROW, Role.PULL_NAMED, Role.PULLS})
    return is_told and _is_question(last) and not (values or refers_back or is_wish)


def _only_introduces(clause: Clause, question: Clause) -> bool:
    """In "I saw #12 today, is it open?" the day is the asker's, and the question needs only the PR."""
    words, asked = set(_words(clause)), _roles(question)
    is_told = not (words.isdisjoint(_SPEAKERS) or words & {"if", "whether"} or _is_question(clause))
    is_whole = asked & (_VALUES | {Role.VERB}) and not asked & {Role.THEN, Role.HIS, Role.PULLS, Role.PULL_NAMED}
    return is_told and Role.PULL_NAMED in _roles(clause) and _is_question(question) and bool(is_whole)


def _is_interjection(clause: Clause) -> bool:
    return (
        Role.UNKNOWN in _roles(clause) and not _roles(clause) & _CONTENT and clause[-1].role in (Role.STOP, Role.COMMA)
    )


def _speaks_of_someone(clause: Clause) -> bool:
    return Role.HIS in _roles(clause) or not {"they", "their", "theirs"}.isdisjoint(_words(clause))


def _kept_of_preamble(clause: Clause, question: Clause) -> Clause:
    """All of it, none of it, or the person and the time that the question refers back to."""
    roles, asked = _roles(clause), _roles(question)
    first = next((token for token in clause if token.role not in FILLERS), clause[0])
    if roles & _RESTRICTING:
        return clause
    if Role.PULL_NAMED in roles - asked:  # "I lost track of #12, did it go in?"
        return _its_pulls(clause) if _is_chatty(clause) and not roles & _VALUES else clause
    if not roles & (_VALUES | _NAMING):
        return [] if _is_chatty(clause) or first.role not in (Role.VERB, Role.CUE, Role.NOT, Role.NARROW) else clause
    if not (_is_chatty(clause) or Role.PULL_NAMED in asked):
        return clause
    meant = [token for token in clause if PERSON in token.values and _speaks_of_someone(question)]
    meant += [token for token in clause if token.role is Role.DATE and Role.THEN in asked]
    stands_alone = asked & _NAMING and (asked & _VALUES or meant or not roles & _VALUES or Role.PULL_NAMED in asked)
    loses_a_date = Role.DATE in roles - asked and Role.THEN not in asked and Role.PULL_NAMED not in asked
    return [*meant, Token(Role.COMMA, "")] if stands_alone and not loses_a_date else clause


def _is_afterthought(clause: Clause, is_apart: bool) -> bool:
    roles = _roles(clause)
    if (_is_question(clause) and clause[0].role is not Role.OR) or roles & (_RESTRICTING | _NAMING | {Role.NARROW}):
        return False
    if _is_chatty(clause):
        # In "my plugin is on fire", a label's name is only a word.
        owned = [token for before, token in pairwise(clause) if before.role is Role.OWNS and not before.text]
        roles = _roles([token for token in clause if not (owned and (token in owned or token.text.lower() == "my"))])
        return not roles & _VALUES or (is_apart and Role.DATE not in roles)
    return is_apart and not roles & _CONTENT
