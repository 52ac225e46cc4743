"""Read a question about many PRs: which of them, and what is wanted of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from dataclasses import replace as changed
from datetime import date
from itertools import dropwhile, groupby, pairwise
from typing import Any

from msgspec.structs import replace

from prcite_bot.plan import amounts, logic, notes, rereading, values
from prcite_bot.plan.asides import without_asides
from prcite_bot.plan.lexicon import Names, Role
from prcite_bot.plan.logic import MERGED, slot
from prcite_bot.plan.measures import Asked, as_share, take_part, with_sides
from prcite_bot.plan.sentence import NOUNS, Defaults, Sentence
from prcite_bot.plan.tokens import Token, tokenise, without_fillers
from prcite_index.query.execute import date_field
from prcite_index.query.expr import Between, Expr, Has, Is, Query, all_of, atoms, conjuncts
from prcite_index.query.fields import FIELDS, Type
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import histories
from prcite_index.store.terms import Term

_EDITS = (Role.NARROW, Role.SWAP, Role.WIDEN, Role.LIFT)
_POLAR = ("did", "do", "does", "is", "are", "was", "were", "has", "have", "r")
_EXISTENTIAL = ("there", "any", "anything", "anyone", "anybody", "ever", "have", "hav", "a")
_UNDATED = ("reverted", "undone", "rolled back", "backed out")
_OF_A_CONDITION = ("filter", "condition", "restriction", "requirement", "constraint", "bit")
_UNSAYING = ("forget", "forget about", "never mind", "dont care about", "who cares about")
_RANKING = (Role.SORT, Role.MOST, Role.LEAST, Role.LIST)
_UNIVERSAL = ("all", "every", "each", "everything", "only")


@dataclass(frozen=True)
class Reading:
    query: Query  # of the words that were understood
    unknown: list[str]  # the others
    roles: frozenset[Role]  # of all the words
    is_asked: bool = False  # the words say what is wanted, and not only of which PRs
    is_among_those: bool = False  # "of those" narrows a follow-up, where "the docs ones" may replace a label
    unsays: bool = False  # "drop the docs filter" lifts a condition, where "drop docs" would add one
    shift: int = 0  # how far a follow-up moves the dates
    lifted: list[str] = field(default_factory=list)  # the slots that a follow-up frees


def prepare(tokens: list[Token]) -> Sentence:
    """The steps that need the filler, which is then dropped."""
    sentence = Sentence(tokens)
    rereading.bind_asker(sentence)
    sentence = Sentence(without_asides(sentence.tokens))
    rereading.bind_topics(sentence)
    rereading.reread_words(sentence)
    return sentence


def sentence_of(text: str, catalog: Catalog, today: date) -> Sentence:
    return Sentence(without_fillers(prepare(tokenise(text, catalog, today)).tokens))


def bind(sentence: Sentence, names: Names, defaults: Defaults, others: list[str]) -> None:
    for token in sentence.having(Role.CONDITION):
        # "Did ana and bo open" has a verb; "what did ana leave open" and "the open PRs" have a state.
        earlier = sentence.tokens[: sentence.tokens.index(token) + 1]
        is_done = any(other.follows("did") for other in earlier) and not any(other.verb for other in earlier)
        is_done = is_done or token.lead[-1:] in (("they",), ("we",)) or sentence.beside(token, -1).role is Role.HIS
        is_adjective = sentence.beside(token, 1).role is Role.PULLS and not sentence.beside(token, 1).lead
        is_held = token.follows("have", "still", "leave") or sentence.beside(token, -1).text.lower().endswith(" have")
        if token.text.lower() == "open" and is_done and not (is_held or is_adjective):
            token.role, token.detail, token.expr = Role.VERB, "open", None
    values.bind_other_pulls(sentence, others)
    amounts.bind_amounts(sentence, defaults)
    amounts.bind_durations(sentence, defaults)
    values.bind_names(sentence)
    values.bind_people(sentence, names, defaults)
    amounts.bind_dates(sentence, defaults)


def read_list(sentence: Sentence, catalog: Catalog, defaults: Defaults, others: list[str]) -> Reading:
    roles = frozenset(token.role for token in sentence.tokens)
    typed = {token: " ".join(token.lead) for token in sentence.tokens}
    said = {word for token in sentence.tokens for word in (*token.lead, token.text.lower())}
    is_polar = _wants_a_yes_or_no(sentence)
    for token in sentence.having(Role.LIFT):  # "without any label"
        if token.detail == "label" and (sentence.beside(token, -1).role is Role.NOT or token.follows("with", "have")):
            token.role = Role.CUE
    unsays = _unsays(sentence) if defaults.is_follow_up else False
    counts_people = _counts_newcomers(sentence)
    wants_notes = notes.asks_for_notes(sentence.tokens)
    sections = notes.take_grouping(sentence) if wants_notes else None
    defaults = changed(defaults, date="merged") if wants_notes else defaults
    edits = sentence.take(*_EDITS, *((Role.NOT_JUST, Role.SHIFT) if defaults.is_follow_up else ()))
    bind(sentence, Names.of(catalog), defaults, others)
    expected = amounts.take_expected(sentence) if is_polar and roles.isdisjoint(_RANKING) else None
    asked = Asked(sentence, defaults)
    options = asked.read()
    unclear = [] if options.get("by") else _dated_deeds(sentence)
    sentence.take(
        Role.PULL, Role.PULLS, Role.THOSE, *_implied(sentence, options, defaults), *([Role.SHARE] if asked.rate else [])
    )
    logic.settle_words(sentence)
    part = take_part(sentence, asked.share) if asked.share and not asked.rate else None
    where, left = logic.compose(sentence)
    query = Query(where, **options)
    if counts_people and query.measure == "count" and query.by in (None, "date"):
        query = replace(query, measure="distinct", of="author")
    if asked.share or asked.rate:
        query = as_share(query, part, asked)
        left += [] if part or asked.rate else asked.share
    if defaults.is_follow_up and sentence.tokens[:1] == asked.comparing[:1] != []:  # "vs docs"
        left.remove(asked.comparing[0])
    elif asked.comparing:
        query = with_sides(query, is_polar)
        left += [] if query.sides or query.by else asked.comparing
    elif is_polar and not (asked.share or asked.rate or Role.LIST in roles):
        query, untold = _for_a_yes_or_no(query, said, expected)
        left += [Token(Role.UNKNOWN, word) for word in untold]
    if wants_notes:
        query = notes.as_notes(query, sections)
    return Reading(
        _with_implications(query, catalog),
        _phrases(typed, [*left, *unclear, *asked.unused]),
        roles,
        is_asked=bool(options or asked.share or asked.rate or Role.LIST in roles),
        is_among_those=any(token.role is Role.THOSE and token.text.lower() != "ones" for token in typed),
        unsays=unsays,
        shift=sum(int(token.detail) for token in edits if token.role is Role.SHIFT),
        lifted=[token.detail for token in edits if token.role is Role.LIFT],
    )


def _unsays(sentence: Sentence) -> bool:
    nouns = [token for token in sentence.tokens if token.text.lower() in _OF_A_CONDITION]
    sentence.drop(*(nouns if any(sentence.having(Role.EXCEPT, Role.NOT)) else []))
    return any(token.text.lower() in _UNSAYING for token in sentence.tokens) or any(
        noun not in sentence.tokens for noun in nouns
    )


def _counts_newcomers(sentence: Sentence) -> bool:
    """ "How many newcomers" counts people, and "how many PRs from newcomers" doesn't."""
    return any(
        token.expr == Has("is:first-time")
        and not token.follows("by", "from")
        and sentence.beside(token, 1).role not in NOUNS
        and not any(other.role in NOUNS for other in sentence.tokens[: sentence.tokens.index(token)])
        for token in sentence.tokens
    )


def _for_a_yes_or_no(
    query: Query, said: set[str], expected: tuple[int | None, int | None] | None
) -> tuple[Query, list[str]]:
    """The query, and the words that it cannot settle: finding some shows neither that all are so, nor the oldest."""
    if query.by:  # "is ana the top author?" ranks everyone
        return replace(query, where=all_of(part for part in conjuncts(query.where) if slot(part) != query.by)), []
    if query.sort and query.limit == 1:
        return query, sorted(word for word in said if word.endswith("est") or word in ("first", "last", "most"))
    if query.measure != "list" or query.sort:
        return query, []
    untold = [word for word in _UNIVERSAL if word in said and "at" not in said]
    is_polar = bool(expected) or not said.isdisjoint(_EXISTENTIAL)
    return replace(query, is_polar=is_polar, expected=expected or query.expected), untold


def _wants_a_yes_or_no(sentence: Sentence) -> bool:
    """ "Hi, are there any ...?" wants a yes or a no, and "do you know which ...?" doesn't."""
    tokens = list(dropwhile(lambda token: token.role in (Role.COMMA, Role.STOP), sentence.tokens))
    leads = [word for token in tokens for word in token.lead]
    is_open = any(word.startswith(("wh", "how")) and word != "whether" for word in leads)
    if not tokens or is_open:
        return False
    asks_for_any = tokens[0].lead[:1] == ("any",) or ("got", "any") in pairwise(leads)
    return asks_for_any or not set(tokens[0].lead[:2]).isdisjoint(_POLAR)


def _implied(sentence: Sentence, options: dict[str, Any], defaults: Defaults) -> Iterator[Role]:
    """ "Recent" is met by a list's order or a date, "that year" by a date, and "his" by a person."""
    kinds = {FIELDS[atom.field].type for token in sentence.tokens if token.expr for atom in atoms(token.expr)}
    if (
        "measure" not in options
        or Type.DATE in kinds
        or any(token.detail == "ship" for token in sentence.tokens)
        or Type.TEXT in kinds
    ):
        yield Role.RECENT
    if Type.DATE in kinds or defaults.is_follow_up:
        yield Role.THEN
    if Type.PERSON in kinds or defaults.knows_person:
        yield Role.HIS


def _phrases(typed: dict[Token, str], unknown: list[Token]) -> list[str]:
    """In the order typed, with neighbours as one phrase. `typed` has the filler before each token."""
    phrases = []
    for is_unknown, run in groupby(typed, key=unknown.__contains__):
        first, *rest = run
        if is_unknown:
            phrases.append(
                " ".join(filter(None, [first.text, *(part for one in rest for part in (typed[one], one.text))]))
            )
    return list(dict.fromkeys(filter(None, phrases + [token.text for token in unknown if token not in typed])))


def _dated_deeds(sentence: Sentence) -> list[Token]:
    """The index doesn't hold when someone reviewed, so "reviewed by ana in May" cannot be told."""
    return [
        token
        for token in sentence.tokens
        if token.period and token.expr and slot(token.expr) == "created" and token.period.word != "from"
        if (before := sentence.beside(token, -1)).detail == "acted" or before.text.lower() in _UNDATED
    ]


def _with_implications(query: Query, catalog: Catalog) -> Query:
    """What goes without saying."""
    fields = {atom.field for atom in atoms(query.where)}
    has_state = any(slot(atom) == "state" for atom in atoms(query.where))
    is_last_change = "path" in fields and query.sort == "date" and not query.ascending and query.limit == 1
    implied: list[Expr] = []
    if not has_state and ("release" in fields or is_last_change or query.by == "merged-by"):
        implied.append(MERGED)  # a PR that is open or was dropped has changed nothing
    if is_last_change and not has_state and "base" not in fields and histories(catalog):
        implied.append(Has("is:on-trunk"))  # nor is a backport to an old branch a file's last change
    for own in (part for part in conjuncts(query.where) if isinstance(part, Is) and part.field == "author"):
        awaited = Is("review-requested", own.value)  # nobody is asked to review their own PR
        parts = [Has("is:waiting-on-author") if part == awaited else part for part in conjuncts(query.where)]
        query = replace(query, where=all_of(parts))
    if "is:ready" in fields:  # of which only the ACKs on the latest push count
        query = replace(query, where=all_of(map(_on_latest_push, conjuncts(query.where))))
    if "backported-in" in fields and not has_state:
        implied.append(MERGED)  # the others had nothing to backport
    parts = [_at_top(item, catalog) if is_last_change else item for item in conjuncts(query.where)]
    return replace(query, where=all_of([*implied, *parts]))


def _on_latest_push(expr: Expr) -> Expr:
    is_of_acks = isinstance(expr, Between) and expr.field in ("acks", "approvals")
    return replace(expr, field="current-acks") if is_of_acks else expr


def _at_top(expr: Expr, catalog: Catalog) -> Expr:
    """Of a repository's many README.md, the one at the top is meant."""
    if isinstance(expr, Is) and expr.field == "path" and "/" not in expr.value:
        return next((Is("path", f"./{path}") for path in catalog.known([Term.PATH], [expr.value])), expr)
    return expr


def dated(query: Query) -> Query:
    """With the date that its verb picks, where it sorts or groups by "date"."""
    key = date_field(query.where)
    return replace(query, sort=key if query.sort == "date" else query.sort, by=key if query.by == "date" else query.by)
