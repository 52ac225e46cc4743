"""GitHub's search syntax, with our own fields, measures and groups: text to a query, and back."""

import calendar
import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import TYPE_CHECKING, Any, get_args

from prcite_index.errors import PrciteError
from prcite_index.query.columns import Terms
from prcite_index.query.expr import (
    EVERY_PULL,
    NOTES_GROUPS,
    And,
    Between,
    Expr,
    Has,
    Is,
    Not,
    Or,
    Query,
    Step,
    Versus,
    all_of,
    any_of,
    atoms,
    conditions_of,
    conjuncts,
    negate,
)
from prcite_index.query.fields import ALIASES, FIELDS, ISSUE, KEY_ALIASES, Field, Type, is_of_issues

if TYPE_CHECKING:
    from lark import Lark

MOST_CONDITIONS, MOST_LISTED = 50, 25

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_VALUE = rf'(?:{_QUOTED}|[^\s,()"]+(?:\([\w-]+\))?)'
QUALIFIER = re.compile(rf"(?P<key>[A-Za-z][A-Za-z_-]*):(?P<values>{_VALUE}(?:,{_VALUE})*)")
_GRAMMAR = rf"""
    any: all (_OR all)*
    all: term (_AND? term)*
    ?term: ("-" | _NOT) term -> negated | "(" any ")" | QUALIFIER | WORDS
    _OR.3: /OR(?=[\s(])/
    _AND.3: /AND(?=[\s(])/
    _NOT.3: /NOT(?=[\s(])/
    QUALIFIER.2: /[A-Za-z][A-Za-z_-]*:{_VALUE}(?:,{_VALUE})*/
    WORDS: /{_QUOTED}|[^\s()"-][^\s()"]*/
    %ignore /\s+/
"""
_PULL = r"(?:[\w./-]+)?#[0-9]{1,9}"
_RANGE = re.compile(r"(?P<sign>[<>]=?)?(?P<first>[^.<>=]+)(?:\.\.(?P<last>[^.]+))?")
_SEARCHED = {"title": "title", "body": "body", "comments": "discusses"}
_STATISTICS = ("median", "mean", "sum", "distinct")
_MODIFIERS = frozenset({"in", "sort", "limit", "measure", "share", "group", "vs", *_STATISTICS})
# GitHub has these, but no dump holds what they need.
_UNANSWERABLE = frozenset(
    {"archived", "interactions", "language", "project", "reactions", "team", "team-review-requested"}
)
KEYS = frozenset(
    {key.partition(":")[0] for key in (*FIELDS, *ALIASES, *KEY_ALIASES)} | {"no", "has"} | _MODIFIERS | _UNANSWERABLE
)


class BadQuery(PrciteError):
    """`part` is what was written, and `cause` why it cannot be used."""

    def __init__(self, part: str, cause: str) -> None:
        super().__init__(f"{part}: {cause}")
        self.part, self.cause = part, cause


@cache
def _parser() -> "Lark":
    from lark import Lark  # most questions hold no qualifier

    return Lark(_GRAMMAR, start="any", parser="lalr")


def parse(text: str) -> Query:
    from lark import UnexpectedInput

    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise BadQuery(text, "a bracket or a quotation mark is unmatched, or an operator lacks a side") from error
    reader = _Reader(text)
    try:
        query = Query(reader.read(tree), **reader.options)
    except RecursionError as error:
        raise BadQuery(text, "it is nested too deeply") from error
    if sum(1 for expr in conditions_of(query) for _ in atoms(expr)) > MOST_CONDITIONS:
        raise BadQuery(text, f"it has more than {MOST_CONDITIONS} conditions")
    if _mixes_kinds(query, text):
        raise BadQuery("is:issue", "a query is of issues or of PRs, and never of both")
    if query.by == "open-on" and (query.of or query.part or query.sides):
        raise BadQuery("group:open-on", "the backlog can only be counted")
    if query.measure == "notes" and (query.sides or query.part or query.of or query.by not in (None, *NOTES_GROUPS)):
        raise BadQuery("measure:notes", "release notes take no other figure, and group by prefix, label or author")
    return query


def _mixes_kinds(query: Query, text: str) -> bool:
    inner = [part for part in conjuncts(query.where) if part not in (ISSUE, Not(ISSUE))] + conditions_of(query)[1:]
    says_pulls = any(ALIASES.get(found[0].lower()) == "" for found in QUALIFIER.finditer(text))
    return any(ISSUE in atoms(part) for part in inner) or (says_pulls and is_of_issues(query))


@cache
def condition(text: str) -> Expr:
    """For the conditions that our own tables spell in the syntax."""
    return parse(text).where if text else EVERY_PULL


class _Reader:
    def __init__(self, text: str) -> None:
        self.options: dict[str, Any] = {}
        places = [
            place for found in QUALIFIER.finditer(text) if found["key"] == "in" for place in _values(found["values"])
        ]
        if unknown := set(places) - _SEARCHED.keys():
            raise BadQuery(f"in:{unknown.pop()}", "words can be looked for in title, body and comments")
        self._searched = [_SEARCHED[place] for place in places] or ["text"]

    def read(self, node: Any) -> Expr:
        if isinstance(node, str):
            if found := QUALIFIER.fullmatch(node):
                return self._qualifier(found["key"].lower(), _values(found["values"]), node)
            return any_of(Is(field, _unquoted(node)) for field in self._searched)
        items = [self.read(child) for child in node.children]
        if node.data == "all":
            return all_of(items)
        if EVERY_PULL in items and (node.data == "negated" or len(items) > 1):
            raise BadQuery("OR" if len(items) > 1 else "-", "it needs a condition")
        return negate(items[0]) if node.data == "negated" else any_of(items)

    def _qualifier(self, key: str, values: list[str], written: str) -> Expr:
        try:
            if key in _MODIFIERS:
                self._modify(key, ",".join(values))
                return EVERY_PULL
            return any_of(_condition(KEY_ALIASES.get(key, key), value) for value in values)
        except KeyError as error:
            cause = "the data doesn't hold that" if key in _UNANSWERABLE else "there is no such qualifier here"
            raise BadQuery(written, cause) from error
        except (ValueError, OverflowError) as error:
            raise BadQuery(written, "write a day as 2024-03-01, and a range as >5, <=5 or 5..10") from error

    def _modify(self, key: str, value: str) -> None:
        name, _, step = value.partition("/")
        match key:
            case "sort":
                name = value.removesuffix("-asc").removesuffix("-desc")
                self.options["sort"] = None if name == "value" else _sortable(name)
                self.options["ascending"] = value.endswith("-asc")
            case "limit":
                self.options["limit"] = min(max(int(value), 1), MOST_LISTED)
            case "measure":
                self.options["measure"] = {"count": "count", "list": "list", "notes": "notes"}[value]
            case "share":
                self.options |= {"measure": "share", "part": parse(value).where}
            case "vs":
                self.options["sides"] = (*self.options.get("sides", ()), parse(value).where)
            case "group" if FIELDS[name].is_groupable and (not step or step in get_args(Step)):
                self.options |= {"by": name, "step": step or None}
            case "distinct" if isinstance(FIELDS[value].source, Terms):
                self.options |= {"measure": key, "of": value}
            case "median" | "mean" | "sum":
                self.options |= {"measure": key, "of": _typed(value, Type.NUMBER).key}
            case "group" | "distinct":
                raise KeyError(value)


def _sortable(key: str) -> str:
    return key if FIELDS[key].may_be_absent else _typed(key, Type.DATE, Type.NUMBER, Type.FLAG).key


def _typed(key: str, *types: Type) -> Field:
    if FIELDS[key].type not in types:
        raise KeyError(key)
    return FIELDS[key]


def _values(written: str) -> list[str]:
    return [_unquoted(value) for value in re.findall(_VALUE, written)]


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value.startswith('"') else str(value)


def _condition(key: str, value: str) -> Expr:
    whole = f"{key}:{value.lower()}"
    if whole in ALIASES:
        return condition(ALIASES[whole])
    if whole in FIELDS:
        return Has(whole)
    if key in ("has", "no") or value == "*":
        field = FIELDS[key if value == "*" else value.lower()]
        if not field.may_be_absent:
            raise KeyError(field.key)
        return Not(Has(field.key)) if key == "no" else Has(field.key)
    field = FIELDS[key]
    other = re.fullmatch(rf"([<>=])({_PULL})(?:/(created|merged|closed|updated))?", value)
    if other and (field.type in (Type.DATE, Type.NUMBER) or (other[1] == "=" and isinstance(field.source, Terms))):
        return Versus(key, other[1], other[2], other[3] or "")  # type: ignore[arg-type]
    if field.type in (Type.DATE, Type.NUMBER):
        return _range(field, value)
    if field.type is Type.PULL or key == "closes":
        return Is(key, value if "#" in value else f"#{value}")
    if key == "open-on":
        return Is(key, date.fromisoformat(value).isoformat())
    return Is(key, value.removeprefix("@") if field.type is Type.PERSON and value != "@me" else value)


def _range(field: Field, written: str) -> Between:
    if not (found := _RANGE.fullmatch(written)) or (found["sign"] and found["last"]):
        raise ValueError(written)
    ends, step = (_days, timedelta(1)) if field.type is Type.DATE else (_numbers, 1)
    first: Any = ends(found["first"])
    low, high = first[0], ends(found["last"])[1] if found["last"] else first[1]
    match found["sign"]:
        case "<" | "<=" if low is not None:
            low, high = None, high if "=" in found["sign"] else first[0] - step
        case ">" | ">=" if low is not None:
            low, high = low if "=" in found["sign"] else first[1] + step, None
    if low is None and high is None:
        raise ValueError(written)
    return Between(field.key, *(end.isoformat() if isinstance(end, date) else end for end in (low, high)))


def _numbers(written: str) -> tuple[int | None, int | None]:
    if not re.fullmatch(r"\*|-?[0-9]{1,12}", written):
        raise ValueError(written)
    return (None, None) if written == "*" else (int(written), int(written))


def _days(written: str) -> tuple[date | None, date | None]:
    """The first and the last day of a year, a month or a day."""
    if written == "*":
        return None, None
    if not (found := re.fullmatch(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?", written)):
        raise ValueError(written)
    year, month, day = (int(part) if part else None for part in found.groups())
    first = date(year or 0, month or 1, day or 1)
    return first, date(first.year, month or 12, day or calendar.monthrange(first.year, month or 12)[1])


def show(query: Query) -> str:
    """Parsing it gives the same figures."""
    words = [_show(query.where, inner=isinstance(query.where, Or))]
    if query.part:
        words.append(f"share:{_quote(_show(query.part))}")
    elif query.measure != "list":
        words.append(f"{query.measure}:{query.of}" if query.of else f"measure:{query.measure}")
    words += [f"vs:{_quote(_show(side))}" for side in query.sides]
    if query.by:
        words.append(f"group:{query.by}/{query.step}" if query.step else f"group:{query.by}")
    if query.sort or query.ascending:
        words.append(f"sort:{query.sort or 'value'}-{'asc' if query.ascending else 'desc'}")
    if query.limit:
        words.append(f"limit:{query.limit}")
    return " ".join(words)


def _quote(value: str) -> str:
    return value if re.fullmatch(r'[^\s,()"\\]+', value) else '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'


def _joined(items: Iterable[Expr], joiner: str, inner: bool) -> str:
    text = joiner.join(_show(item, inner=True) for item in items)
    return f"({text})" if inner else text


def _show(expr: Expr, inner: bool = False) -> str:
    match expr:
        case And(items):
            return _joined(items, " ", inner) if items else "is:pr"
        case Or(items):
            return _joined(items, " OR ", inner)
        case Not(Has(field)) if FIELDS[field].type is not Type.FLAG:
            return f"no:{field}"
        case Not(item):
            return f"-{_show(item, inner=True)}"
        case Has(field):
            return field if FIELDS[field].type is Type.FLAG else f"has:{field}"
        case Is(field, value):
            return f"{field}:{_quote(value)}"
        case Versus(field, sign, pull, theirs):
            return f"{field}:{sign}{pull}/{theirs}".removesuffix("/")
        case Between(field, low, high) if low is None or high is None:
            return f"{field}:<={high}" if low is None else f"{field}:>={low}"
        case Between(field, low, high):
            return f"{field}:{low}" if low == high else f"{field}:{low}..{high}"
