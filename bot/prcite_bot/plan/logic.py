"""Join a sentence's conditions into one expression, by its "and", "or" and "not"."""

import re

from prcite_bot.plan.lexicon import Role
from prcite_bot.plan.sentence import OPEN, Sentence
from prcite_bot.plan.tokens import Token
from prcite_bot.plan.values import opposite
from prcite_index.query.columns import Terms
from prcite_index.query.expr import (
    EVERY_PULL,
    And,
    Between,
    Expr,
    Has,
    Is,
    Not,
    Or,
    Versus,
    all_of,
    any_of,
    atoms,
    conjuncts,
    negate,
)
from prcite_index.query.fields import FIELDS, REASONS, Type
from prcite_index.query.syntax import condition

MERGED, CLOSED = Has("is:merged"), Has("is:closed")

_UNLANDED = And((CLOSED, Not(MERGED)))
_SLOTS = dict.fromkeys(("is:open", "is:merged", "is:closed"), "state") | dict.fromkeys(REASONS, "reason")
_JOINERS = (Role.AND, Role.OR, Role.COMMA, Role.VERSUS)
_GRAMMAR = (Role.AND, Role.BUT, Role.COMMA, Role.STOP, Role.EITHER, Role.BOTH)
_NAMED_BY = {
    "author": {"author", "is:bot", "is:first-time"},
    "title": {"title", "prefix", "title-starts"},
    "size": {"size", "files"},
}
_HAVING, _LACKING = ("has", "have", "had", "with", "got"), ("without", "lack", "missing")
_PARTICIPLE = re.compile(r"ed\b|undone", re.I)
_WISHES = ("should", "can", "could", "might", "would", "will", "to")


def slot(expr: Expr) -> str:
    """What a condition is about. Two of one slot are alternatives, and in a follow-up one replaces the other."""
    fields = {_SLOTS.get(atom.field, atom.field) for atom in atoms(expr)}
    return fields.pop() if len(fields) == 1 else ""


def _is_single(expr: Expr) -> bool:
    """Whether a PR can meet only one condition of this kind."""
    if isinstance(expr, Between):
        return expr.low is not None and expr.high is not None
    if slot(expr) in ("state", "reason"):
        return not isinstance(expr, Not)
    return isinstance(expr, Is) and FIELDS[expr.field].single


def settle_words(sentence: Sentence) -> None:
    """A verb or a field's name that no value took is a condition by itself: "merged", "with a milestone"."""
    join_lists(sentence)
    fields = {atom.field for token in sentence.tokens if token.expr for atom in atoms(token.expr)}
    for token in sentence.having(Role.VERB, Role.CUE):
        if token.role is Role.CUE:
            _settle_cue(sentence, token, fields)
        elif token.text.lower().endswith("ed") or not token.lead or token.lead[-1] not in _WISHES:  # "we should close"
            _settle_verb(sentence, token, fields)
    join_lists(sentence)


def _settle_verb(sentence: Sentence, token: Token, fields: set[str]) -> None:
    verb, after = token.verb, sentence.beside(token, 1)
    assert verb
    if not verb.date and after.expr and after.follows("by", "from"):
        return  # "reviewed by bots" is not "reviewed, and by a bot"
    if token.detail == "touch" and (token.text.lower() == "history" or token.follows("what", "whats")):
        token.become(MERGED)  # what is open or was dropped has changed nothing
    elif token.detail == "open" or (
        token.detail in ("touch", "ship") and fields & {"path", "size", "files", "release"}
    ):
        sentence.drop(token)
    elif verb.state:
        expr = condition(verb.state)
        # With what it governs, it is negated as one: "not merged into main".
        if after.expr and slot(after.expr) in (verb.date, verb.by, "base"):
            expr, token.text = all_of([expr, after.expr]), f"{token.text} {after.text}"
            sentence.drop(after)
        token.become(expr)


def _settle_cue(sentence: Sentence, token: Token, fields: set[str]) -> None:
    field, before = token.cue, sentence.beside(token, -1)
    assert field
    if field.key == "backports" and "base" in fields:
        token.role, token.detail = Role.VERB, "land"
        if token.text.lower().endswith("ed"):
            _settle_verb(sentence, token, fields)
        else:
            sentence.drop(token)
    elif field.type is Type.PULL:
        _settle_link(token, before)
    elif field.key == "base" or (before.role is not Role.NOT and fields & _NAMED_BY.get(field.key, {field.key})):
        sentence.drop(token)
    elif field.key == "idle":
        token.become(condition("is:stale"))
    elif isinstance(field.source, Terms) and field.key != "author":
        token.become(Has(field.key))


def _settle_link(token: Token, before: Token) -> None:
    """ "Reverted" and "without a backport" speak of what was done to a PR, and "backports" of what it is."""
    lacks = before.role is Role.NOT and (before.text.lower().startswith(_LACKING) or before.follows(*_HAVING))
    is_passive = bool(_PARTICIPLE.search(token.text)) or lacks or token.follows(*_HAVING)
    key = opposite(token.detail) if is_passive else token.detail
    if "label" in token.values and not is_passive:
        token.become(Is("label", token.values["label"]))
    elif FIELDS[key].may_be_absent and not token.follows("to", "need", "needs", "needing", "should"):
        token.become(Has(key))


def join_lists(sentence: Sentence) -> None:
    """ "a, b or c" is one condition. So is "by ana and bo", which is either, since a PR has one author."""
    for first in sentence.having(Role.CONDITION):
        assert first.expr
        run, links = [first], list[Token]()
        while (after := sentence.beside(run[-1], 1, _JOINERS)).expr and slot(after.expr) == slot(first.expr) != "":
            between = sentence.tokens[sentence.tokens.index(run[-1]) + 1 : sentence.tokens.index(after)]
            if not between or isinstance(after.expr, Not):
                break
            run, links = [*run, after], links + between
        exprs = [token.expr for token in run if token.expr]
        roles, before = {link.role for link in links}, sentence.beside(first, -1)
        is_two_clauses = roles == {Role.COMMA} and sentence.beside(run[-1], 1).role is Role.NOT_AFTER
        if not links or roles >= {Role.AND, Role.OR} or is_two_clauses:  # "with bug, docs excluded"
            continue
        # "Without a, b and c" rules out each of them.
        is_either = roles & {Role.OR, Role.VERSUS} or before.role in (Role.NOT, Role.EXCEPT, Role.EITHER)
        first.expr = any_of(exprs) if is_either or all(map(_is_single, exprs)) else all_of(exprs)
        first.text = " ".join(token.text for token in sorted(run + links, key=sentence.tokens.index))
        sentence.drop(*run[1:], *links)


def _negate(sentence: Sentence) -> None:
    for token in sentence.having(Role.NOT_AFTER):
        if (target := sentence.beside(token, -1, (Role.COMMA,))).expr:
            target.expr = negate(target.expr)
            sentence.drop(token)
    for token in sentence.having(Role.NOT, Role.EXCEPT):
        target = sentence.beside(token, 1, (Role.EITHER, Role.BOTH))
        if not target.expr or target.expr == EVERY_PULL:
            continue
        expr, is_exclusion = target.expr, token.role is Role.EXCEPT
        # "Except ana's docs PRs" is one exception, but "non-draft docs PRs" are two conditions.
        while is_exclusion and (after := sentence.beside(target, 1)).expr and not after.lead and _is_attribute(after):
            expr = all_of([expr, after.expr])
            sentence.drop(after)
        excluded = [expr]
        joiners = (Role.OR, Role.AND) if is_exclusion else (Role.OR,)
        while (link := sentence.beside(target, 1)).role in joiners and (after := sentence.beside(link, 1)).expr:
            if link.role is Role.AND and not _is_attribute(after):
                break
            excluded.append(after.expr)
            sentence.drop(link, after)
        target.expr = _none_of(any_of(excluded))
        if not is_exclusion and target.expr == Not(_UNLANDED) and target.text.lower() == "closed":
            target.expr = OPEN  # nobody calls a merged PR "not closed"
        sentence.drop(token)


def _is_attribute(token: Token) -> bool:
    return bool(token.expr) and slot(token.expr or EVERY_PULL) in ("label", "prefix", "author", "is:bot", "is:draft")


def _none_of(expr: Expr) -> Expr:
    if isinstance(expr, Or):
        return all_of(map(_none_of, expr.items))
    if isinstance(expr, Between) and (expr.low, expr.high) == (1, None):
        return Between(expr.field, 0, 0)
    return negate(expr)


def _alternatives(sentence: Sentence) -> None:
    """ "Or" joins its neighbours; but in "lsp PRs by ana or api PRs by bo" each side has the same slots."""
    for link in sentence.having(Role.OR):
        at = sentence.tokens.index(link)
        left = [token for token in sentence.tokens[:at] if token.expr or token.role is Role.EITHER]
        right = [token for token in sentence.tokens[at + 1 :] if token.expr]
        if not (
            left and right and sentence.beside(link, -1, _GRAMMAR).expr and sentence.beside(link, 1, _GRAMMAR).expr
        ):
            continue
        starts = [at for at, token in enumerate(left) if token.role is Role.EITHER or _slots(token) & _slots(right[0])]
        ours = [token for token in left[starts[-1] if starts else -1 :] if token.expr]
        shared, theirs = {name for token in ours[1:] for name in _slots(token)}, right[:1]
        for token in right[1:]:
            if not _slots(token) & shared or sentence.beside(token, -1).role is Role.OR:
                break
            theirs.append(token)
        # "a, b or c" of several fields
        while not starts and (comma := sentence.beside(ours[0], -1)).role is Role.COMMA and _is_list(sentence, comma):
            earlier = sentence.beside(comma, -1)
            ours[0].expr = any_of(filter(None, [earlier.expr, ours[0].expr]))
            sentence.drop(comma, earlier)
        ours[0].expr = any_of(all_of(token.expr for token in side if token.expr) for side in (ours, theirs))
        sentence.drop(*ours[1:], link, *theirs)


def _is_list(sentence: Sentence, comma: Token) -> bool:
    before, after = sentence.beside(comma, -1), sentence.beside(comma, 1)
    kinds = {slot(token.expr) if token.expr else "" for token in (before, after)}
    return not after.lead and kinds <= {"label", "prefix"}


def _slots(token: Token) -> set[str]:
    return {slot(atom) for atom in atoms(token.expr)} if token.expr else set()


def _pair_sides(sentence: Sentence) -> None:
    """In "did ana open more PRs than bo", bo belongs with ana."""
    for link in sentence.having(Role.VERSUS):
        at = sentence.tokens.index(link)
        said = [token.expr for token in sentence.tokens[:at] if token.expr]
        sentence.drop(*(token for token in sentence.tokens[at:] if token.expr in said))  # "than open docs PRs"
        right, before = sentence.beside(link, 1), sentence.beside(link, -1)
        if right.role is Role.REST and before.expr:  # "newcomers vs everyone else"
            before.expr = Or((before.expr, negate(before.expr)))
            sentence.drop(link, right)
            continue
        alike = (token for token in sentence.nearest(link) if token is not right and _slots(token) == _slots(right))
        if right.expr and (left := next(alike, None)) and left.expr:
            left.expr = any_of([left.expr, right.expr])
            sentence.drop(link, right)


def compose(sentence: Sentence) -> tuple[Expr, list[Token]]:
    """The expression, and the tokens that found no place in it."""
    for token in sentence.having(Role.COMPARISON):  # "under the docs label"
        if token.text.lower() in ("under", "within", "inside", "below", "over") and sentence.beside(token, 1).expr:
            sentence.drop(token)
    if sentence.tokens and sentence.tokens[0].role is Role.OR:  # which a follow-up may open with
        sentence.drop(sentence.tokens[0])
    _pair_sides(sentence)
    _negate(sentence)
    _alternatives(sentence)
    kept: list[Token] = []
    for token in sentence.having(Role.CONDITION):
        if any(_contradicts(token.expr or EVERY_PULL, other.expr or EVERY_PULL) for other in kept):
            token.role = Role.UNKNOWN
        else:
            kept.append(token)
    where = all_of(token.expr for token in kept if token.expr)
    return simplified(where), [token for token in sentence.tokens if token not in kept and token.role not in _GRAMMAR]


def _contradicts(one: Expr, other: Expr) -> bool:
    """Nobody asks for PRs that are both open and merged: such a reading has gone wrong."""
    pairs = ((ours, theirs) for ours in conjuncts(one) for theirs in conjuncts(other))
    return any(
        ours == negate(theirs)
        or (ours != theirs and slot(ours) == slot(theirs) and _is_single(ours) and _is_single(theirs))
        for ours, theirs in pairs
        if not (isinstance(ours, Between) or {ours, theirs} == {CLOSED, MERGED})
    )


def simplified(where: Expr) -> Expr:
    """Without what follows from the rest, so that the restating is short."""
    parts = conjuncts(where)
    if Not(MERGED) in parts and Not(_UNLANDED) in parts:
        parts = (OPEN, *(part for part in parts if slot(part) != "state"))
    has_value = {part.field for part in parts if isinstance(part, Is | Versus)}
    is_open = OPEN in parts
    return all_of(
        part
        for part in parts
        if not (isinstance(part, Has) and part.field in has_value and FIELDS[part.field].type is not Type.FLAG)
        and not (is_open and part == Not(MERGED))
    )
