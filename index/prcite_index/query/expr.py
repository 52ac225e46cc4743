"""Conditions on PRs, and the queries that hold them. Conversations store these: never rename a class or a member."""

from collections.abc import Iterable, Iterator
from typing import Literal, Union

from msgspec import Struct


class Node(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Is(Node, frozen=True):
    """The field has this value, or holds it among others."""

    field: str
    value: str


class Between(Node, frozen=True):
    """Numbers, or days as YYYY-MM-DD. Both ends are inside, and None is no end."""

    field: str
    low: int | str | None = None
    high: int | str | None = None


class Has(Node, frozen=True):
    """The field has any value; or for a flag, it is set."""

    field: str


class Versus(Node, frozen=True):
    """The field against the same field of another PR."""

    field: str
    sign: Literal["<", "=", ">"]
    pull: str  # "#12" or "owner/name#12"
    theirs: str = ""  # another date of that PR, in the place of the same


class And(Node, frozen=True):
    items: tuple["Expr", ...] = ()


class Or(Node, frozen=True):
    items: tuple["Expr", ...]


class Not(Node, frozen=True):
    item: "Expr"


Atom = Is | Between | Has | Versus
Expr = Union[Is, Between, Has, Versus, And, Or, Not]  # noqa: UP007

EVERY_PULL = And()

Measure = Literal["list", "count", "median", "mean", "sum", "distinct", "share", "notes"]
NOTES_GROUPS = ("prefix", "label", "author")  # what the sections of release notes can go by
Step = Literal["day", "week", "month", "quarter", "year"]


class Query(Node, frozen=True):
    """A list or a figure."""

    where: Expr = EVERY_PULL
    measure: Measure = "list"
    of: str | None = None  # the field of a median, mean, sum or distinct count
    part: Expr | None = None  # of a share
    by: str | None = None  # the field to group by
    step: Step | None = None  # where that is a date; None picks one that reads well
    sides: tuple[Expr, ...] = ()  # to compare
    sort: str | None = None
    ascending: bool = False
    limit: int | None = None
    skip: int = 0
    # It asks whether there are such PRs; with `sides`, whether the first has the higher figure (`ascending`: lower).
    is_polar: bool = False
    expected: tuple[int | None, int | None] = (1, None)  # the fewest and the most PRs for which that is a yes


def all_of(exprs: Iterable[Expr]) -> Expr:
    items = tuple(dict.fromkeys(item for expr in exprs for item in conjuncts(expr)))
    return items[0] if len(items) == 1 else And(items)


def any_of(exprs: Iterable[Expr]) -> Expr:
    items = tuple(dict.fromkeys(item for expr in exprs for item in (expr.items if isinstance(expr, Or) else (expr,))))
    return items[0] if len(items) == 1 else Or(items)


def negate(expr: Expr) -> Expr:
    return expr.item if isinstance(expr, Not) else Not(expr)


def conjuncts(expr: Expr) -> tuple[Expr, ...]:
    """The parts that must all hold."""
    return expr.items if isinstance(expr, And) else (expr,)


def atoms(expr: Expr) -> Iterator[Atom]:
    match expr:
        case And(items) | Or(items):
            for item in items:
                yield from atoms(item)
        case Not(item):
            yield from atoms(item)
        case _:
            yield expr


def conditions_of(query: Query) -> list[Expr]:
    return [query.where, *query.sides, *([query.part] if query.part else [])]
