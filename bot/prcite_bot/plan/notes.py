"""When a list is wanted as release notes, and what a follow-up leaves of them."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from prcite_bot.plan.lexicon import Role, word_list
from prcite_bot.plan.logic import MERGED
from prcite_bot.plan.sentence import Sentence
from prcite_bot.plan.tokens import Token
from prcite_index.query.expr import EVERY_PULL, NOTES_GROUPS, Query, all_of

NOTES = "notes"

# Beside these, the notes are only the reason for asking, or the thing that a PR changed.
_OTHER_WISHES = frozenset({
    Role.COUNT, Role.WHO, Role.MOST, Role.LEAST, Role.STATISTIC, Role.SHARE, Role.MERGE_RATE, Role.HOW_LONG,
    Role.VERSUS, Role.COMPARE, Role.DISTINCT,
})  # fmt: skip


def asks_for_notes(tokens: Sequence[Token]) -> bool:
    """ "The changelog for May" does; "PRs for the changelog" and "the PR that fixed the changelog" don't."""
    at = next((at for at, token in enumerate(tokens) if token.role is Role.LIST and token.detail == NOTES), None)
    if at is None or any(token.role in _OTHER_WISHES or token.role is Role.PULL for token in tokens):
        return False
    after = [token.role for token in tokens[at + 1 :]]
    is_a_preamble = after[:1] in ([Role.COMMA], [Role.STOP]) and (Role.PULLS in after or Role.LIST in after)
    return not (is_a_preamble or tokens[at].follows("for"))


def are_new_notes(tokens: Sequence[Token]) -> bool:
    """With a filter of their own. "As release notes" goes on from the last question."""
    return asks_for_notes(tokens) and any(token.role in (Role.VALUE, Role.DATE, Role.CONDITION) for token in tokens)


def take_grouping(sentence: Sentence) -> str | None:
    """ "Grouped by label" is no chart here, and other steps or groups are not understood."""
    sentence.take(Role.CHART)
    sentence.drop(*(token for token in sentence.having(Role.UNKNOWN) if token.text.lower() in word_list(NOTES, "form")))
    by = None
    for token in sentence.having(Role.CUE, Role.UNKNOWN, Role.STEP):
        key = "prefix" if token.text.lower() in word_list(NOTES, "prefix") else token.detail
        is_split = token.lead[-1:] in (("by",), ("per",))
        if key in NOTES_GROUPS and (key == by or (is_split and not by)):  # "by type and scope"
            by = key
            sentence.drop(token)
        elif token.role is Role.STEP or (is_split and token.cue and token.cue.is_groupable):
            token.role, token.lead = Role.UNKNOWN, ()  # after "by" it would be taken for a login
    return by


def as_notes(query: Query, by: str | None) -> Query:
    if query.by or query.measure != "list":
        return query
    return replace(query, where=all_of([MERGED, query.where]), measure=NOTES, by=by, limit=_limit(query))


def _limit(query: Query) -> int | None:
    """ "The changelog, by size" names no PRs in the plural, and yet wants more than one."""
    return None if query.limit == 1 else query.limit


def edited_notes(last: Query, asked: Query, roles: Collection[Role]) -> Query | None:
    """ "By label" and "show only the fixes" keep the notes. None where something else is wanted of their PRs."""
    if not _OTHER_WISHES.isdisjoint(roles):
        return None
    if asked.by:
        return replace(last, by=asked.by) if asked.by in NOTES_GROUPS else None
    if asked.sort and Role.THOSE not in roles:
        return replace(last, sort=asked.sort, ascending=asked.ascending, limit=_limit(asked))
    return last if asked.measure == "list" and asked.where != EVERY_PULL and Role.NARROW in roles else None
