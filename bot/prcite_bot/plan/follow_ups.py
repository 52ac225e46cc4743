"""A follow-up to a list or a figure is an edit of its query."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from msgspec.structs import replace

from prcite_bot.plan.lexicon import PERSON, Role
from prcite_bot.plan.lists import Reading
from prcite_bot.plan.logic import simplified, slot
from prcite_bot.plan.measures import with_sides
from prcite_bot.plan.notes import NOTES, are_new_notes, edited_notes
from prcite_bot.plan.sentence import ASKER, Defaults, Sentence
from prcite_index.query.execute import date_field
from prcite_index.query.expr import Between, Expr, Has, Is, Not, Or, Query, all_of, any_of, atoms, conjuncts, negate
from prcite_index.query.fields import FIELDS, Type

MARKERS = (
    Role.AND,
    Role.OR,
    Role.BUT,
    Role.NARROW,
    Role.SWAP,
    Role.WIDEN,
    Role.NOT,
    Role.EXCEPT,
    Role.LIFT,
    Role.NOT_JUST,
    Role.VERSUS,
)
_FIGURES = frozenset({Role.VERSUS, Role.MERGE_RATE, Role.MOST, Role.STATISTIC, Role.HOW_LONG, Role.SHARE})
_DATES = ("created", "merged", "closed")


def continues(sentence: Sentence) -> bool:
    """It opens with "and" or "only", speaks of "those", or is a fragment that names no PRs."""
    tokens = [token for token in sentence.tokens if token.role not in (Role.STOP, Role.COMMA)]
    roles = {token.role for token in tokens}
    if not tokens or (Role.THOSE in roles and Role.PULLS not in roles):
        return bool(tokens)
    first = tokens[0]
    if first.role in MARKERS or any(token.role is Role.THOSE and token.text != "ones" for token in tokens):
        return True
    is_whole = first.follows("what", "whats") and first.role in (Role.VERB, Role.CONDITION)
    is_whole = is_whole or bool(roles & _FIGURES and roles & {Role.VALUE, Role.DATE}) or are_new_notes(tokens)
    is_of_asker = any(token.values.get(PERSON) == ASKER for token in tokens) and bool(roles & {Role.VERB, Role.CUE})
    is_whole = is_whole or (first.follows("what", "whats") and is_of_asker)  # "what needs my review?"
    return not (roles & {Role.PULL, Role.PULLS} or is_whole) or tokens[-1].role in (Role.NARROW, Role.WIDEN)


def defaults_after(last: Query) -> Defaults:
    def field_of(kind: Type) -> str:
        fields = (atom.field for part in conjuncts(last.where) if not isinstance(part, Not) for atom in atoms(part))
        return next((key for key in fields if FIELDS[key].type is kind), "")

    return Defaults(
        field_of(Type.PERSON) or "author",
        date_field(last.where),
        field_of(Type.NUMBER),
        measured=last.of or "" if last.measure in ("median", "mean") else "",
        is_ranking=bool(last.by) and FIELDS[last.by or "author"].type is not Type.DATE,
        knows_person=bool(field_of(Type.PERSON)),
        is_follow_up=True,
    )


def edited(last: Query, reading: Reading, opener: Role) -> Query:
    roles, new = reading.roles, list(conjuncts(reading.query.where))
    lifted = {name for lift in reading.lifted for name in (_DATES if lift == "date" else [lift])}
    kept = [part for part in conjuncts(last.where) if slot(part) not in lifted]
    kept = [_shifted(part, reading.shift) for part in kept]
    if reading.lifted:  # "any year, not just that month"
        new = [part for part in new if slot(part) not in lifted]
    if reading.unsays:
        unsaid = {slot(part) for part in new if isinstance(part, Not) and isinstance(part.item, Has)}
        said = [part for part in kept if negate(part) in new or slot(part) in unsaid - {"state"}]
        kept, new = [part for part in kept if part not in said], [] if said else new
    if opener is Role.VERSUS:
        return with_sides(replace(last, where=_widened(kept, new), skip=0), is_polar=False)
    if opener is Role.OR or (roles & {Role.WIDEN, Role.NOT_JUST} and not roles & {Role.NARROW, Role.NOT_AFTER}):
        where = _widened(kept, new)
    else:
        narrows = Role.NARROW in roles or reading.is_among_those or not (Role.SWAP in roles or opener is Role.AND)
        where = _changed(kept, new, narrows and not (Role.SWAP in roles and Role.NARROW not in roles))
    where, asked = simplified(where), reading.query
    if not reading.is_asked or (asked.measure == "count" and last.by and not asked.by and Role.COUNT not in roles):
        query = replace(last, where=where, skip=0)
        query = query if last.sides else replace(query, is_polar=asked.is_polar, expected=asked.expected)
        return replace(query, by=date_field(where)) if last.by in _DATES else query
    if last.measure == NOTES:
        return replace(edited_notes(last, asked, roles) or asked, where=where)
    if asked == Query(asked.where, limit=asked.limit) and asked.limit and Role.LIST not in roles:  # "just the top 3"
        return replace(last, where=where, limit=asked.limit, skip=0)
    if asked.measure in ("median", "mean") and asked.of == last.of and not asked.by:
        return replace(last, where=where, measure=asked.measure)
    if asked.by and asked.measure == "count" and last.measure not in ("list", "count") and Role.MOST not in roles:
        return replace(last, where=where, by=asked.by, step=asked.step, sides=())  # "and per year?"
    return replace(asked, where=where, limit=asked.limit or (last.limit if asked.by and last.by else None))


def _shifted(part: Expr, steps: int) -> Expr:
    """ "And the year after?" moves a range by its own length."""
    if not (steps and isinstance(part, Between) and isinstance(part.low, str) and isinstance(part.high, str)):
        return part
    first, end = date.fromisoformat(part.low), date.fromisoformat(part.high) + timedelta(1)
    move = relativedelta(end, first) * steps
    return Between(part.field, str(first + move), str(end + move - timedelta(1)))


def _widened(kept: list[Expr], new: list[Expr]) -> Expr:
    """ "Add tui too" is another alternative, and "include drafts" lifts their exclusion."""
    for part in new:
        alike = next((old for old in kept if slot(old) == slot(part) and not isinstance(old, Not)), None)
        if negate(part) in kept:
            kept.remove(negate(part))
        elif part in kept:  # "not just the open ones"
            kept.remove(part)
        elif alike and not isinstance(part, Not):
            kept[kept.index(alike)] = any_of([alike, part])
        elif slot(part) not in ("is:draft", "is:bot") or isinstance(part, Not):  # those are in already
            kept.append(part)
    return all_of(kept)


def _changed(kept: list[Expr], new: list[Expr], narrows: bool) -> Expr:
    """A new value replaces the old one of its field, unless a PR can have both and the follow-up narrows."""
    replaced = {
        slot(part)
        for part in new
        if not isinstance(part, Not) and not (narrows and _can_add(part, [o for o in kept if slot(o) == slot(part)]))
    }
    old_date = date_field(all_of(kept))
    if not narrows and replaced & set(_DATES):
        replaced.add(old_date)
    kept = [
        part
        for part in kept
        if negate(part) not in new and (slot(part) not in replaced or (isinstance(part, Not) and slot(part) != "state"))
    ]
    if "state" in replaced and old_date != "created":  # "merged in 2025", and then "the closed ones?"
        moved = date_field(all_of(part for part in new if slot(part) == "state"))
        kept = [replace(part, field=moved) if _is_range_of(part, old_date) else part for part in kept]
    return all_of([*kept, *new])


def _is_range_of(part: Expr, key: str) -> bool:
    return isinstance(part, Between) and part.field == key


def _can_add(part: Expr, olds: list[Expr]) -> bool:
    if isinstance(part, Between):
        ends = [(old.low is None, old.high is None) for old in olds if isinstance(old, Between)]
        is_open_ended = part.low is None or part.high is None
        return is_open_ended and (part.low is None, part.high is None) not in ends
    return isinstance(part, Is | Or) and slot(part) in FIELDS and not FIELDS[slot(part)].single
